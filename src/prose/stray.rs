//! Finds LaTeX that is left outside any maths, where it would be shown as typed.

use super::pieces::{Piece, pieces};
use crate::diagnostic::Diagnostic;

/// The first such place in the text. After a lone `$` it is broken maths; by itself it might be meant, as in a path.
pub(super) fn find(source: &str) -> Option<Diagnostic> {
    let markdown = pieces(source).filter_map(|piece| if let Piece::Markdown(span) = piece { Some(span) } else { None });
    let is_digit = |c: char| c.is_ascii_digit();
    let (mut dollar, mut latex) = (None, None);
    for at in markdown.flatten().filter(|at| matches!(source.as_bytes()[*at], b'$' | b'\\' | b'^' | b'_')) {
        let (before, rest) = source.split_at(at);
        let is_price = rest[1..].starts_with(is_digit) || before.ends_with(is_digit);
        if rest.starts_with('$') && !is_price && !before.ends_with('\\') {
            dollar = dollar.or(Some(at..at + 1));
        }
        let letters =
            rest.strip_prefix('\\').map_or(0, |rest| rest.bytes().take_while(u8::is_ascii_alphabetic).count());
        let is_command = letters > 1 && !before.ends_with(|c: char| c.is_alphabetic() || c == ':' || c == '\\');
        if is_command || !before.ends_with('\\') && ["^{", "_{", "$$"].iter().any(|mark| rest.starts_with(mark)) {
            latex = latex.or(Some(at..at + 1 + letters.max(1)));
        }
    }
    let latex = latex?;
    Some(match dollar {
        Some(dollar) => Diagnostic::error("this `$` starts no maths that can be shown")
            .at(dollar)
            .help("close each $ before the paragraph ends, and write \\$ for a dollar"),
        None => {
            Diagnostic::warning(format!("`{}` is outside any maths, so it is shown as typed", &source[latex.clone()]))
                .at(latex)
                .help("put maths between $ marks, or between $$ for a line of its own")
        }
    })
}
