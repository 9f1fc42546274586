//! Prose as Markdown again, written afresh from its safe events so that no viewer finds markup hidden in it.

use std::mem::take;

use pulldown_cmark::{Alignment, CodeBlockKind, Event, LinkType, Tag, TagEnd};

use super::events;
use super::margin::Page;
use crate::notation::{Line, printable};

pub fn write(text: &str) -> String {
    let mut writer = Writer {
        page: Page::new(40, "- ", "> "),
        words: String::new(),
        address: String::new(),
        language: None,
        alignments: Vec::new(),
    };
    pulldown_cmark::TextMergeStream::new(events::safe(text)).for_each(|event| writer.write(event));
    writer.page.finish().iter().map(Line::text).collect::<Vec<_>>().join("\n")
}

/// Plain text, with each character that Markdown could take for markup made literal.
pub fn escape(text: &str) -> String {
    let text = printable(text);
    // A list, a rule or a heading's underline can only be the first thing on a line.
    let opening = text.trim_start_matches(|c: char| c == ' ' || c.is_ascii_digit());
    let ends_number = opening.len() < text.trim_start().len() && matches!(opening.get(1..2), None | Some(" "));
    let mut escaped = String::with_capacity(text.len());
    for (index, character) in text.char_indices() {
        let opens = index == text.len() - opening.len();
        match character {
            '<' => escaped.push_str("&lt;"),
            '>' => escaped.push_str("&gt;"),
            '&' => escaped.push_str("&amp;"),
            '\\' | '`' | '*' | '_' | '[' | ']' | '$' | '|' | '#' | '~' => escaped.extend(['\\', character]),
            '-' | '+' | '=' if index == 0 => escaped.extend(['\\', character]),
            '.' | ')' if opens && ends_number => escaped.extend(['\\', character]),
            _ => escaped.push(character),
        }
    }
    escaped
}

/// A block of code, in a fence that nothing in it can close.
pub fn fenced(code: &str, language: &str) -> String {
    let fence = backticks(code, 3);
    let lines: String = code.lines().map(|line| format!("{}\n", printable(line))).collect();
    format!("{fence}{language}\n{lines}{fence}")
}

/// Code within a line.
pub fn code_span(code: &str) -> String {
    let (ticks, pad) = (backticks(code, 1), if code.contains('`') { " " } else { "" });
    format!("{ticks}{pad}{}{pad}{ticks}", printable(code))
}

fn backticks(code: &str, fewest: usize) -> String {
    let longest = code.split(|c| c != '`').map(str::len).max().unwrap_or(0);
    "`".repeat(fewest.max(longest + 1))
}

/// The same LaTeX, with nothing that a viewer that knows no maths would take for a tag, a link or code.
fn inert(latex: &str) -> String {
    let latex = printable(latex).replace('<', "\\lt ").replace("](", "] (").replace('`', "'").trim().to_owned();
    // Either would keep the closing dollar sign from closing.
    if latex.is_empty() || latex.ends_with('\\') { format!("{latex} {{}}").trim().to_owned() } else { latex }
}

struct Writer {
    page: Page,
    words: String,
    /// Of the open link.
    address: String,
    /// Of the open block of code.
    language: Option<String>,
    /// Of the open table.
    alignments: Vec<Alignment>,
}

impl Writer {
    fn write(&mut self, event: Event) {
        match event {
            Event::Text(code) if self.language.is_some() => self.words += &code,
            Event::Text(text) if self.words.is_empty() => self.words += &escape(text.trim_start()),
            Event::Text(text) => self.words += &escape(&text),
            Event::SoftBreak if self.words.is_empty() => {}
            Event::SoftBreak => self.words += " ",
            Event::HardBreak => {
                self.words += "\\";
                self.flush();
            }
            Event::Code(code) => self.verbatim(&code_span(&code)),
            Event::DisplayMath(latex) if self.alignments.is_empty() => {
                self.flush();
                self.page.gap();
                self.page.push(&Line::plain(format!("$${}$$", inert(&latex))));
                self.page.gap();
            }
            Event::InlineMath(latex) | Event::DisplayMath(latex) => self.verbatim(&format!("${}$", inert(&latex))),
            Event::Start(Tag::Emphasis) | Event::End(TagEnd::Emphasis) => self.words += "*",
            Event::Start(Tag::Strong) | Event::End(TagEnd::Strong) => self.words += "**",
            Event::Start(Tag::Link { link_type, dest_url, .. }) => {
                let scheme = if link_type == LinkType::Email { "mailto:" } else { "" };
                self.address = format!("{scheme}{}", encoded(&dest_url));
                // After an exclamation mark, a link would be an image.
                if self.words.ends_with('!') {
                    self.words.insert(self.words.len() - 1, '\\');
                }
                self.words += "[";
            }
            Event::End(TagEnd::Link) => self.words += &format!("]({})", self.address),
            Event::Start(Tag::TableHead | Tag::TableRow) => self.words += "|",
            Event::Start(Tag::TableCell) => self.words += " ",
            Event::End(TagEnd::TableCell) => self.words += " |",
            Event::End(TagEnd::TableRow) => self.flush(),
            Event::End(TagEnd::TableHead) => {
                let rule = |alignment: &Alignment| match alignment {
                    Alignment::None | Alignment::Left => "---|",
                    Alignment::Center => ":-:|",
                    Alignment::Right => "--:|",
                };
                self.words += "\n|";
                self.words.extend(self.alignments.iter().map(rule));
                self.flush();
            }
            block => self.block(block),
        }
    }

    fn block(&mut self, event: Event) {
        if let Some(language) = self.language.take() {
            self.words = fenced(&self.words, &language);
        }
        self.flush();
        self.page.follow(&event);
        match event {
            Event::Start(Tag::Heading { level, .. }) => self.words = "#".repeat(level as usize) + " ",
            Event::Start(Tag::CodeBlock(CodeBlockKind::Indented)) => self.language = Some(String::new()),
            Event::Start(Tag::CodeBlock(CodeBlockKind::Fenced(language))) => {
                self.language = Some(language.into_string());
            }
            Event::Start(Tag::Table(alignments)) => self.alignments = alignments,
            Event::End(TagEnd::Table) => self.alignments.clear(),
            Event::Rule => {
                self.page.push(&Line::plain("***"));
                self.page.gap();
            }
            _ => {}
        }
    }

    /// Adds code or maths, in which only a table's bar needs escaping.
    fn verbatim(&mut self, text: &str) {
        // Two spans that touched would run their delimiters together.
        if self.words.ends_with(['`', '$']) {
            self.words += " ";
        }
        self.words += &if self.alignments.is_empty() { text.to_owned() } else { text.replace('|', "\\|") };
    }

    fn flush(&mut self) {
        take(&mut self.words).trim_end().lines().for_each(|line| self.page.push(&Line::plain(line)));
    }
}

/// An address with nothing in it that could end a link early or spell a scheme in entities.
fn encoded(address: &str) -> String {
    let encode = |character| match character {
        '&' => "&amp;".to_owned(),
        ' ' | '(' | ')' | '<' | '>' | '\\' | '`' | '|' | '"' | '$' => format!("%{:02X}", u32::from(character)),
        _ => character.to_string(),
    };
    address.chars().map(encode).collect()
}
