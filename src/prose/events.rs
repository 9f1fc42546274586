//! Markdown as a stream of events that is safe to show: no raw HTML, images, script links or control characters.
//!
//! As in Jupyter, each formula is taken out before the Markdown is parsed, and put back after. So is each HTML tag.

use pulldown_cmark::{CodeBlockKind, CowStr, Event, HeadingLevel, LinkType, Options, Parser, Tag, TagEnd};

use super::delimiters::Formula;
use super::maths::Macros;
use super::pieces::{Piece, pieces};
use super::tags::{Effect, HtmlTag};
use crate::notation::printable;

/// Stands on each side of the offset of a piece that was taken out. Unicode reserves it for a program's own use.
const MARK: char = '\u{fdd0}';

/// Calls `write` with each event of the text.
pub fn for_each(source: &str, macros: &Macros, write: impl FnMut(Event<'static>)) {
    let masked = masked(source);
    let mut stream = Stream {
        source,
        macros: macros.clone(),
        write,
        links: Vec::new(),
        open_tag: None,
        is_in_code: false,
        has_words: false,
        is_break_due: false,
    };
    pulldown_cmark::TextMergeStream::new(Parser::new_ext(&masked, Options::ENABLE_TABLES))
        .for_each(|event| stream.pass_on(event));
}

/// The text with a placeholder for each formula and tag.
fn masked(source: &str) -> String {
    let mut masked = String::with_capacity(source.len());
    for piece in pieces(source) {
        match piece {
            Piece::Maths(Formula { span, .. }) | Piece::Tag(span) => masked += &format!("{MARK}{}{MARK}", span.start),
            Piece::Verbatim(span) => masked += &source[span].replace(MARK, "\u{fffd}"),
            Piece::Markdown(span) => push_markdown(&mut masked, &source[span].replace(MARK, "\u{fffd}")),
        }
    }
    masked
}

/// CommonMark sees no emphasis in `**注意：**减去`, where the stars lie between punctuation and a letter. An empty
/// placeholder, which counts as a letter, goes between the stars and the punctuation.
fn push_markdown(masked: &mut String, mut text: &str) {
    while let Some(start) = text.find('*') {
        let after = text[start..].trim_start_matches('*');
        let stars = &text[start..text.len() - after.len()];
        *masked += &text[..start];
        let (left, right) = (masked.chars().last().unwrap_or(' '), after.chars().next().unwrap_or(' '));
        let is_punctuation = |c: char| !c.is_alphanumeric() && !c.is_whitespace() && !matches!(c, '\\' | MARK);
        let is_letter = |c: char| c.is_alphanumeric() || c == MARK;
        let has_no_spaces = [left, right].iter().any(|c| !c.is_ascii() && *c != MARK);
        // At the end of this piece, a formula or a tag may follow.
        let letter_follows = is_letter(right) && has_no_spaces || after.is_empty() && stars.len() > 1;
        match (is_punctuation(left) && letter_follows, is_letter(left) && is_punctuation(right) && has_no_spaces) {
            (true, _) => *masked += &format!("{MARK}{MARK}{stars}"),
            (_, true) => *masked += &format!("{stars}{MARK}{MARK}"),
            _ => *masked += stars,
        }
        text = after;
    }
    *masked += text;
}

struct Stream<'a, F> {
    source: &'a str,
    macros: Macros,
    write: F,
    /// For each link or image that is open, whether it is kept as a link.
    links: Vec<bool>,
    /// What an HTML tag has started. It ends, at the latest, where any Markdown starts or ends.
    open_tag: Option<TagEnd>,
    is_in_code: bool,
    /// Whether the block has shown anything since it started or had a display formula.
    has_words: bool,
    /// Breaks wait for the next words, so that a run of tags leaves no empty lines.
    is_break_due: bool,
}

impl<F: FnMut(Event<'static>)> Stream<'_, F> {
    fn pass_on(&mut self, event: Event) {
        if matches!(event, Event::Start(_) | Event::End(_)) {
            self.close_tag();
        }
        match event {
            Event::Text(code) if self.is_in_code => {
                let code = self.restored(&code);
                (self.write)(Event::Text(code));
            }
            Event::Html(text) | Event::InlineHtml(text) | Event::Text(text) => self.text(&text),
            Event::Code(code) => self.inline(Event::Code(self.restored(&code))),
            Event::SoftBreak if self.is_break_due || !self.has_words => {}
            Event::SoftBreak => (self.write)(Event::SoftBreak),
            Event::HardBreak => self.is_break_due = true,
            Event::Start(Tag::Link { link_type, dest_url, .. } | Tag::Image { link_type, dest_url, .. }) => {
                let is_kept = self.start_link(link_type, &self.restored(&dest_url));
                self.links.push(is_kept);
            }
            Event::End(TagEnd::Link | TagEnd::Image) => {
                if self.links.pop() == Some(true) {
                    (self.write)(Event::End(TagEnd::Link));
                }
            }
            Event::Start(Tag::Emphasis | Tag::Strong) => self.inline(event.into_static()),
            Event::End(TagEnd::Emphasis | TagEnd::Strong) => (self.write)(event.into_static()),
            block => self.block(block),
        }
    }

    fn block(&mut self, event: Event) {
        self.is_in_code = matches!(event, Event::Start(Tag::CodeBlock(_)));
        (self.has_words, self.is_break_due) = (false, false);
        (self.write)(match event {
            // The first level belongs to the lesson's title.
            Event::Start(Tag::Heading { level, .. }) => {
                let (id, classes, attrs) = Default::default();
                Event::Start(Tag::Heading { level: level.max(HeadingLevel::H2), id, classes, attrs })
            }
            Event::End(TagEnd::Heading(level)) => Event::End(TagEnd::Heading(level.max(HeadingLevel::H2))),
            Event::Start(Tag::CodeBlock(CodeBlockKind::Fenced(info))) => {
                let language: String = info.chars().take_while(char::is_ascii_alphanumeric).collect();
                Event::Start(Tag::CodeBlock(CodeBlockKind::Fenced(language.into())))
            }
            Event::Start(Tag::HtmlBlock) => Event::Start(Tag::Paragraph),
            Event::End(TagEnd::HtmlBlock) => Event::End(TagEnd::Paragraph),
            other => other.into_static(),
        });
    }

    fn inline(&mut self, event: Event<'static>) {
        if std::mem::take(&mut self.is_break_due) && self.has_words {
            (self.write)(Event::HardBreak);
        }
        self.has_words = true;
        (self.write)(event);
    }

    /// Text in which words and placeholders take turns.
    fn text(&mut self, text: &str) {
        for (index, part) in text.split(MARK).enumerate() {
            let words = if self.is_break_due || !self.has_words { part.trim_start() } else { part };
            match part.parse().ok().filter(|at| self.source.is_char_boundary(*at)) {
                Some(at) if index % 2 == 1 => self.put_back(at),
                _ if words.is_empty() => {}
                _ => self.inline(Event::Text(cleaned(words))),
            }
        }
    }

    /// Code or an address, with any formula or tag in it as it was typed.
    fn restored(&self, text: &str) -> CowStr<'static> {
        let typed = |part: &str| {
            let at = part.parse().ok().filter(|at| self.source.is_char_boundary(*at))?;
            let tag = || Some(at..at + HtmlTag::starting(&self.source[at..])?.length);
            Some(&self.source[Formula::at(self.source, at).map(|formula| formula.span).or_else(tag)?])
        };
        let parts = text.split(MARK).enumerate();
        cleaned(&parts.map(|(index, part)| typed(part).filter(|_| index % 2 == 1).unwrap_or(part)).collect::<String>())
    }

    fn put_back(&mut self, at: usize) {
        if let Some(formula) = Formula::at(self.source, at) {
            let typed = formula.latex(self.source);
            match self.macros.expand(&typed).unwrap_or(typed) {
                latex if latex.trim().is_empty() => {}
                latex if formula.is_display => {
                    (self.write)(Event::DisplayMath(latex.into()));
                    self.is_break_due = false;
                }
                latex => self.inline(Event::InlineMath(latex.into())),
            }
        } else if let Some(tag) = HtmlTag::starting(&self.source[at..]) {
            self.apply(tag.effect);
        }
    }

    fn apply(&mut self, effect: Effect) {
        if !matches!(effect, Effect::Nothing | Effect::Text(_)) {
            self.close_tag();
        }
        self.is_break_due |= matches!(effect, Effect::LineBreak | Effect::StartHeading | Effect::EndHeading);
        match effect {
            Effect::Nothing | Effect::LineBreak | Effect::End | Effect::EndHeading => {}
            Effect::Text(text) => self.inline(Event::Text(text.into())),
            Effect::StartStrong | Effect::StartHeading | Effect::StartEmphasis => {
                let tag = if effect == Effect::StartEmphasis { Tag::Emphasis } else { Tag::Strong };
                self.open_tag = Some(tag.to_end());
                self.inline(Event::Start(tag));
            }
            Effect::StartLink(address) => {
                self.open_tag = self.start_link(LinkType::Inline, address).then_some(TagEnd::Link)
            }
            Effect::Image { address, description } => {
                self.apply(Effect::StartLink(address));
                self.inline(Event::Text(cleaned(if description.is_empty() { "image" } else { description })));
                self.close_tag();
            }
        }
    }

    fn close_tag(&mut self) {
        if let Some(end) = self.open_tag.take() {
            (self.write)(Event::End(end));
        }
    }

    /// Starts a link, unless it is inside another or could do harm, and says whether it did.
    fn start_link(&mut self, link_type: LinkType, address: &str) -> bool {
        let is_kept = self.links.is_empty() && is_harmless(address);
        if is_kept {
            let (dest_url, title, id) = (address.to_owned().into(), "".into(), "".into());
            self.inline(Event::Start(Tag::Link { link_type, dest_url, title, id }));
        }
        is_kept
    }
}

/// The text without control characters, but for its line breaks, which a block of code needs.
fn cleaned(text: &str) -> CowStr<'static> {
    let line = |line: &str| printable(&line.trim_end_matches('\r').replace('\t', "    ")).into_owned();
    text.split('\n').map(line).collect::<Vec<_>>().join("\n").into()
}

/// Whether the address is a web page, a mailbox or a neighbouring file.
fn is_harmless(address: &str) -> bool {
    let scheme = address.split_once(':').map(|(scheme, _)| scheme.to_ascii_lowercase());
    printable(address) == address && matches!(scheme.as_deref(), None | Some("http" | "https" | "mailto"))
}
