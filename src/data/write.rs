//! CSV output that a spreadsheet or a terminal takes for nothing but data.

use std::borrow::Cow;

use crate::notation::printable;

/// One field of CSV output, free of control characters, and behind a `'` if a spreadsheet would run it as a formula.
/// Quoting is left to the CSV writer.
pub fn spreadsheet_safe(text: &str) -> Cow<'_, str> {
    let text = printable(text);
    let starts_formula = text.trim_start().starts_with(['=', '+', '-', '@', '＝', '＋', '－', '＠']);
    if starts_formula && !text.parse().is_ok_and(f64::is_finite) { format!("'{text}").into() } else { text }
}
