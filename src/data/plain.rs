//! The fast path for a row as programs write it: bare numbers, one separator between them, and nothing else. It finds a
//! field's end by reading its number. Any other row is left to `rows` and `number`, which define the result.

use std::ops::Range;

use super::layout::Layout;
use super::number::DecimalMark;
use super::rows::Separator;

/// The place and the value of each field.
pub type PlainRow = Vec<(Range<usize>, f64)>;

/// Fills `row` from the line that starts here, and returns where the next line starts, unless this one is not plain.
pub fn read_row(layout: &Layout, mut at: usize, row: &mut PlainRow) -> Option<usize> {
    let Separator::Byte(separator) = layout.sample.separator else { return None };
    let text = layout.sample.text.as_bytes();
    row.clear();
    for heading in &layout.columns {
        if !row.is_empty() {
            (text.get(at) == Some(&separator)).then_some(())?;
            at += 1;
        }
        let (value, length) = fast_float2::parse_partial::<f64, _>(text.get(at..)?).ok()?;
        let written = &text[at..at + length];
        let is_clear =
            matches!(heading.decimal_mark, DecimalMark::Point | DecimalMark::LikelyPoint) || !written.contains(&b'.');
        (is_clear && value.is_finite() && written.last()?.is_ascii_digit()).then_some(())?;
        row.push((at..at + length, value));
        at += length;
    }
    match text[at..] {
        [b'\n', ..] => Some(at + 1),
        [b'\r', b'\n', ..] => Some(at + 2),
        _ => None,
    }
}
