//! Cuts a text into maths, HTML tags, code and the rest, before Markdown can take a `*` or a `|` in a formula for its own.

use std::ops::Range;

use pulldown_cmark::{Event, LinkType, Parser, Tag};

use super::delimiters::Formula;
use super::tags::HtmlTag;

/// The Markdown parser takes up to 60 times the memory of its input, so a huge text is searched this much at a time.
const WINDOW_BYTES: usize = 1 << 18;

pub enum Piece {
    Maths(Formula),
    Tag(Range<usize>),
    /// Code, or a link's address.
    Verbatim(Range<usize>),
    Markdown(Range<usize>),
}

/// The pieces in order, which together are the whole text.
pub fn pieces(text: &str) -> impl Iterator<Item = Piece> {
    let mut verbatim = verbatim_parts(text).into_iter().peekable();
    let mut at = 0;
    std::iter::from_fn(move || {
        // What only looked like code or a link may have been inside the last formula.
        while verbatim.next_if(|part| part.start < at).is_some() {}
        let rest = text.get(at..).filter(|rest| !rest.is_empty())?;
        let piece = if let Some(part) = verbatim.next_if(|part| part.start == at) {
            Piece::Verbatim(part)
        } else if let Some(formula) = Formula::at(text, at) {
            Piece::Maths(formula)
        } else if let Some(tag) = HtmlTag::starting(rest) {
            Piece::Tag(at..at + tag.length)
        } else {
            // An escape such as `\$`, and an unclosed `$$`, are passed over whole.
            let first = if rest.starts_with('\\') || rest.starts_with("$$") { 2 } else { 1 };
            let limit = verbatim.peek().map_or(text.len(), |part| part.start);
            let from = text.ceil_char_boundary(at + first).min(limit);
            Piece::Markdown(at..text[from..limit].find(['$', '\\', '<']).map_or(limit, |distance| from + distance))
        };
        let (Piece::Maths(Formula { span, .. }) | Piece::Tag(span) | Piece::Verbatim(span) | Piece::Markdown(span)) =
            &piece;
        at = span.end;
        Some(piece)
    })
}

/// The places of code and of links' addresses, in order.
fn verbatim_parts(text: &str) -> Vec<Range<usize>> {
    let could_have_any = ["`", "~~~", "    ", "\t", "](", "://"].iter().any(|sign| text.contains(sign));
    let (mut parts, mut start) = (Vec::new(), 0);
    while could_have_any && start < text.len() {
        let end = text.floor_char_boundary(start + WINDOW_BYTES);
        let found = verbatim_parts_of_window(&text[start..end]);
        // The window's end may have cut its last part short, so the next window starts with that part.
        let last = found.last().map(|part| start + part.start).filter(|last| *last > start && end < text.len());
        let next = last.unwrap_or(end);
        parts.extend(found.iter().map(|part| start + part.start..start + part.end).filter(|part| part.start < next));
        start = next;
    }
    parts
}

fn verbatim_parts_of_window(text: &str) -> Vec<Range<usize>> {
    let verbatim = |(event, span): (Event, Range<usize>)| match event {
        Event::Code(_) | Event::Start(Tag::CodeBlock(_) | Tag::Link { link_type: LinkType::Autolink, .. }) => {
            Some(span)
        }
        Event::Start(Tag::Link { .. } | Tag::Image { .. }) => {
            Some(span.start + text[span.clone()].rfind("](")?..span.end)
        }
        _ => None,
    };
    let mut parts: Vec<Range<usize>> = Parser::new(text).into_offset_iter().filter_map(verbatim).collect();
    parts.retain(|part| !part.is_empty());
    parts.sort_by_key(|part| part.start);
    parts
}
