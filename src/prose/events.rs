//! Markdown as a stream of events that is safe to show: no raw HTML, images, script links or control characters.

use std::ops::Range;

use pulldown_cmark::{CodeBlockKind, CowStr, Event, HeadingLevel, Options, Parser, Tag, TagEnd};

use crate::notation::printable;

pub fn safe(text: &str) -> impl Iterator<Item = Event<'_>> {
    spanned(text).map(|(event, _)| event)
}

/// Each event with its place in the text.
pub fn spanned(text: &str) -> impl Iterator<Item = (Event<'_>, Range<usize>)> {
    // For each link or image that is open, whether it is kept as a link.
    let mut links: Vec<bool> = Vec::new();
    let parser = Parser::new_ext(text, Options::ENABLE_MATH | Options::ENABLE_TABLES);
    parser.into_offset_iter().filter_map(move |(event, span)| {
        let event = match event {
            Event::Start(Tag::Link { link_type, dest_url, id, .. } | Tag::Image { link_type, dest_url, id, .. }) => {
                let kept = links.is_empty() && is_harmless(&dest_url);
                links.push(kept);
                kept.then_some(Event::Start(Tag::Link { link_type, dest_url, id, title: "".into() }))?
            }
            Event::End(TagEnd::Link | TagEnd::Image) => links.pop()?.then_some(Event::End(TagEnd::Link))?,
            // The first level belongs to the lesson's title.
            Event::Start(Tag::Heading { level, id, classes, attrs }) => {
                Event::Start(Tag::Heading { level: level.max(HeadingLevel::H2), id, classes, attrs })
            }
            Event::End(TagEnd::Heading(level)) => Event::End(TagEnd::Heading(level.max(HeadingLevel::H2))),
            Event::Start(Tag::CodeBlock(CodeBlockKind::Fenced(info))) => {
                let language: String = info.chars().take_while(char::is_ascii_alphanumeric).collect();
                Event::Start(Tag::CodeBlock(CodeBlockKind::Fenced(language.into())))
            }
            Event::Start(Tag::HtmlBlock) => Event::Start(Tag::Paragraph),
            Event::End(TagEnd::HtmlBlock) => Event::End(TagEnd::Paragraph),
            Event::Html(words) | Event::InlineHtml(words) | Event::Text(words) => Event::Text(cleaned(&words)),
            Event::Code(code) => Event::Code(cleaned(&code)),
            // As in "$5-$10": a dollar sign before a digit starts a price and ends no formula.
            Event::InlineMath(latex) if text[span.end..].starts_with(|c: char| c.is_ascii_digit()) => {
                Event::Text(cleaned(&format!("${latex}$")))
            }
            other => other,
        };
        Some((event, span))
    })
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
