//! Fills in blanks such as `{{rate}}`.

use super::pieces::{Piece, pieces};

/// The text with each `{{name}}` replaced by what `value` gives for it, if anything. `value` is told whether the blank
/// is in maths.
pub fn fill_in(text: &str, mut value: impl FnMut(&str, bool) -> Option<String>) -> String {
    if !text.contains("{{") {
        return text.to_owned();
    }
    let maths =
        pieces(text).filter_map(|piece| if let Piece::Maths(formula) = piece { Some(formula.span) } else { None });
    let mut maths = maths.peekable();
    let (mut filled, mut done, mut from) = (String::new(), 0, 0);
    while let Some(start) = text[from..].find("{{").map(|distance| from + distance) {
        from = start + 1;
        let inside = &text[start + 2..];
        let Some(length) = inside.find(['{', '}']).filter(|length| inside[*length..].starts_with("}}")) else {
            continue;
        };
        while maths.next_if(|span| span.end <= start).is_some() {}
        let is_maths = maths.peek().is_some_and(|span| span.contains(&start));
        if let Some(value) = value(inside[..length].trim(), is_maths) {
            filled += &text[done..start];
            filled += &value;
            (done, from) = (start + length + 4, start + length + 4);
        }
    }
    filled + &text[done..]
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_known_names_are_filled_in_and_maths_is_told_apart() {
        let value = |name: &str, is_maths: bool| (name == "a").then(|| if is_maths { "M" } else { "T" }.to_owned());
        let cases = [
            ("{{a}}, {{ a }} and {{b}}", "T, T and {{b}}"),
            (r"$\frac{{a}}{{{a}}}$ `{{a}}`", r"$\fracM{M}$ `T`"),
            ("$x = {{a}}$ {{a} {{", "$x = M$ {{a} {{"),
        ];
        for (text, filled) in cases {
            assert_eq!(fill_in(text, value), filled);
        }
    }
}
