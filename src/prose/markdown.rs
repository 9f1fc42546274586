//! Prose as Markdown again, written afresh from its safe events so that no viewer finds markup hidden in it.

use std::mem::take;

use pulldown_cmark::{Alignment, CodeBlockKind, Event, LinkType, Tag, TagEnd, TextMergeStream};

use super::events;
use super::margins::IndentedLines;
use super::maths::Macros;
use crate::notation::{Charset, Line, printable};

pub fn write(text: &str, macros: &Macros, charset: Charset) -> String {
    let mut writer = Writer {
        lines: IndentedLines::new(40, "- ", "> "),
        words: String::new(),
        address: String::new(),
        language: None,
        alignments: Vec::new(),
        emphasis_starts: Vec::new(),
        is_one_line: false,
    };
    // What needs escaping depends on a text's neighbours, so texts that touch are written as one.
    let mut events = Vec::new();
    events::for_each(text, macros, |event| events.push(spelled(event, charset)));
    TextMergeStream::new(events.into_iter()).for_each(|event| writer.write(event));
    writer.lines.finish().iter().map(Line::text).collect::<Vec<_>>().join("\n")
}

fn spelled(event: Event<'static>, charset: Charset) -> Event<'static> {
    let spell = |text: &str| text.split('\n').map(|line| charset.spell(line)).collect::<Vec<_>>().join("\n").into();
    match event {
        Event::Text(text) => Event::Text(spell(&text)),
        Event::Code(code) => Event::Code(spell(&code)),
        Event::InlineMath(latex) => Event::InlineMath(spell(&latex)),
        Event::DisplayMath(latex) => Event::DisplayMath(spell(&latex)),
        other => other,
    }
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
fn safe_latex(latex: &str) -> String {
    let latex = printable(latex).replace('<', "\\lt ").replace("](", "] (").replace('`', "'");
    let latex = latex.replace("\\%", "%").replace('%', "\\%").trim().to_owned();
    // Either would keep the closing dollar sign from closing.
    if latex.is_empty() || latex.ends_with('\\') { format!("{latex} {{}}").trim().to_owned() } else { latex }
}

struct Writer {
    lines: IndentedLines,
    /// The paragraph, heading or table row so far.
    words: String,
    /// Of the open link.
    address: String,
    /// Of the open block of code.
    language: Option<String>,
    /// Of the open table.
    alignments: Vec<Alignment>,
    /// Where in `words` each open emphasis starts.
    emphasis_starts: Vec<usize>,
    /// In a heading or a table, which a line break would end.
    is_one_line: bool,
}

impl Writer {
    fn write(&mut self, event: Event) {
        match event {
            Event::Text(code) if self.language.is_some() => self.words += &code,
            Event::Text(text) if self.words.is_empty() => self.words += &escape(text.trim_start()),
            Event::Text(text) => self.push_text(&escape(&text)),
            Event::SoftBreak if self.words.is_empty() => {}
            Event::SoftBreak => self.words += " ",
            Event::HardBreak if self.is_one_line => self.words += " ",
            Event::HardBreak if self.words.is_empty() => {}
            Event::HardBreak => {
                self.words += "\\";
                self.flush();
            }
            Event::Code(code) => self.verbatim(&code_span(&code)),
            Event::DisplayMath(latex) if self.alignments.is_empty() => {
                self.flush();
                self.lines.blank_line();
                self.lines.push(&Line::plain(format!("$${}$$", safe_latex(&latex))));
                self.lines.blank_line();
            }
            Event::InlineMath(latex) | Event::DisplayMath(latex) => {
                // Viewers disagree on what `\|` means in a table.
                let without_bars = || latex.replace(r"\|", r"\Vert ").replace('|', r"\vert ");
                let latex = if self.alignments.is_empty() { latex.to_string() } else { without_bars() };
                self.verbatim(&format!("${}$", safe_latex(&latex)));
            }
            Event::Start(Tag::Emphasis | Tag::Strong) => self.emphasis_starts.push(self.words.len()),
            Event::End(TagEnd::Emphasis) => self.emphasise("*"),
            Event::End(TagEnd::Strong) => self.emphasise("**"),
            Event::Start(Tag::Link { link_type, dest_url, .. }) => {
                let scheme = if link_type == LinkType::Email { "mailto:" } else { "" };
                self.address = format!("{scheme}{}", encoded(&dest_url));
                // After an exclamation mark, a link would be an image.
                let starts_emphasis = self.emphasis_starts.last() == Some(&self.words.len());
                if self.words.ends_with('!') && !starts_emphasis {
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
        self.lines.start_or_end_block(&event);
        self.is_one_line = matches!(event, Event::Start(Tag::Heading { .. } | Tag::Table(_)));
        match event {
            Event::Start(Tag::Heading { level, .. }) => self.words = "#".repeat(level as usize) + " ",
            Event::Start(Tag::CodeBlock(CodeBlockKind::Indented)) => self.language = Some(String::new()),
            Event::Start(Tag::CodeBlock(CodeBlockKind::Fenced(language))) => {
                self.language = Some(language.into_string());
            }
            Event::Start(Tag::Table(alignments)) => self.alignments = alignments,
            Event::End(TagEnd::Table) => self.alignments.clear(),
            Event::Rule => {
                self.lines.push(&Line::plain("***"));
                self.lines.blank_line();
            }
            _ => {}
        }
    }

    fn push_text(&mut self, text: &str) {
        let before_stars = self.words.trim_end_matches('*');
        let ends_emphasis = before_stars.len() < self.words.len() && !before_stars.ends_with('\\');
        if ends_emphasis && !before_stars.ends_with(char::is_alphanumeric) && text.starts_with(char::is_alphanumeric) {
            self.words += " ";
        }
        self.words += text;
    }

    /// Puts stars around the words since the emphasis started. Stars count only if they touch those words, and need a
    /// space on their other side where they touch punctuation.
    fn emphasise(&mut self, stars: &str) {
        let start = self.emphasis_starts.pop().unwrap_or_default();
        let inside = self.words.split_off(self.words.floor_char_boundary(start));
        let words = inside.trim();
        let needs_space = self.words.ends_with(char::is_alphanumeric) && !words.starts_with(char::is_alphanumeric);
        if !self.words.is_empty() && (needs_space || inside.starts_with(' ')) {
            self.words += " ";
        }
        if !words.is_empty() {
            self.words.extend([stars, words, stars, if inside.ends_with(' ') { " " } else { "" }]);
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
        self.emphasis_starts.fill(0);
        take(&mut self.words).trim_end().lines().for_each(|line| self.lines.push(&Line::plain(line)));
    }
}

/// An address in ASCII, with nothing in it that could end a link early or spell a scheme in entities.
fn encoded(address: &str) -> String {
    let encode = |byte: u8| match byte {
        b'&' => "&amp;".to_owned(),
        _ if !byte.is_ascii() || b" ()<>\\`|\"$".contains(&byte) => format!("%{byte:02X}"),
        _ => char::from(byte).to_string(),
    };
    address.bytes().map(encode).collect()
}
