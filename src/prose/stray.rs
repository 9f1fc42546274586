//! Finds LaTeX that is left outside any maths, where it would be shown as typed.

use std::ops::Range;

use pulldown_cmark::{Event, Tag, TagEnd};

use super::events;
use crate::diagnostic::Diagnostic;

/// The first such place in the text. Beside a `$` it is broken maths; by itself it might be meant, as in a path.
pub(super) fn find(source: &str) -> Option<Diagnostic> {
    let mut in_code = false;
    let plain = |(event, span): (Event, Range<usize>)| {
        in_code =
            matches!(event, Event::Start(Tag::CodeBlock(_))) || (in_code && event != Event::End(TagEnd::CodeBlock));
        (matches!(event, Event::Text(_)) && !in_code).then_some(span)
    };
    let (mut dollar, mut latex) = (None, None);
    for at in events::spanned(source).filter_map(plain).flatten().filter(|at| source.is_char_boundary(*at)) {
        let (before, rest) = source.split_at(at);
        let is_price = |after: &str| {
            after.starts_with(|c: char| c.is_ascii_digit()) || before.ends_with(|c: char| c.is_ascii_digit())
        };
        let letters =
            rest.strip_prefix('\\').map_or(0, |rest| rest.bytes().take_while(u8::is_ascii_alphabetic).count());
        if rest.strip_prefix('$').is_some_and(|after| !is_price(after)) && !before.ends_with('\\') {
            dollar = dollar.or(Some(at..at + 1));
        }
        if (letters > 1 && !before.ends_with(|c: char| c.is_alphabetic() || c == ':'))
            || ["^{", "_{", "$$"].iter().any(|mark| rest.starts_with(mark))
        {
            latex = latex.or(Some(at..at + 1 + letters.max(1)));
        }
    }
    let latex = latex?;
    Some(match dollar {
        Some(dollar) => Diagnostic::error("this `$` starts no maths that can be shown")
            .at(dollar)
            .help("close each { and each $, leave no space just inside the $ marks, and write \\$ for a dollar"),
        None => {
            Diagnostic::warning(format!("`{}` is outside any maths, so it is shown as typed", &source[latex.clone()]))
                .at(latex)
                .help("put maths between $ marks, or between $$ for a line of its own")
        }
    })
}
