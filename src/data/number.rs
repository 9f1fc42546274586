//! Numbers as people and spreadsheets write them, and why a field is not one.
//!
//! ```text
//! number = [sign] whole [mark digits] [("e" | "E") [sign] digits]
//! whole  = digits, perhaps grouped by one of , . ' or a space: 1,234,567 or 12,34,567
//! ```

use super::name::quote;
use crate::diagnostic::Diagnostic;

/// What a column means by a point and by a comma.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum DecimalMark {
    /// `1,234.5`
    Point,
    /// `1.234,5`
    Comma,
    /// A point is the decimal mark, but nothing shows that a comma is not one too.
    LikelyPoint,
    /// Only a number with one possible reading is read.
    Unknown,
}

/// A field's value if its decimal mark is a point, and if it is a comma.
#[derive(Clone, Copy, Debug)]
pub struct Readings {
    pub point: Option<f64>,
    pub comma: Option<f64>,
}

const GROUP_MARKS: [char; 8] = [',', '.', ' ', '\u{a0}', '\u{202f}', '\u{2009}', '\'', '’'];
const MINUS_SIGNS: [char; 3] = ['-', '−', '–'];
/// Longer than any float that is written out in full.
const MAX_LENGTH: usize = 1200;

/// `?`, and the marks that pandas' `read_csv` takes for a missing value.
const GAPS: [&str; 20] = [
    "", "?", "NA", "N/A", "n/a", "<NA>", "#NA", "#N/A", "#N/A N/A", "NaN", "nan", "-NaN", "-nan", "NULL", "null",
    "None", "1.#IND", "-1.#IND", "1.#QNAN", "-1.#QNAN",
];
/// These may mean a missing value too, or else 0 or a mistake, so a used column may not hold them.
const LIKELY_GAPS: [&str; 12] = ["na", "n/a", "n.a.", "nan", "null", "none", "missing", ".", "-", "--", "–", "—"];

/// What a field looks like, before its column is known.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    Number,
    /// A missing value, or something that stands where a value failed.
    Gap,
    Text,
}

impl Kind {
    pub fn of(text: &str) -> Self {
        match parse(text, '.').or_else(|| parse(text, ',')) {
            Some(_) => Self::Number,
            None if is_gap(text) || is_likely_gap(text) || is_spreadsheet_error(text) => Self::Gap,
            None => Self::Text,
        }
    }
}

pub fn is_gap(text: &str) -> bool {
    GAPS.contains(&text)
}

fn is_likely_gap(text: &str) -> bool {
    LIKELY_GAPS.iter().any(|word| text.eq_ignore_ascii_case(word))
}

/// 1 for True and 0 for False, in capitals or not.
pub fn truth_value(text: &str) -> Option<f64> {
    ["false", "true"].iter().position(|word| text.eq_ignore_ascii_case(word)).map(|value| value as f64)
}

/// `#DIV/0!`, `#NAME?`, and the like in other languages.
fn is_spreadsheet_error(text: &str) -> bool {
    let shouted = text.starts_with('#') && text.ends_with(['!', '?']) && !text.contains(char::is_lowercase);
    shouted || matches!(text, "#NV" | "#N/D")
}

impl Readings {
    pub fn of(text: &str) -> Self {
        Self { point: parse(text, '.'), comma: parse(text, ',') }
    }

    pub fn any(self) -> Option<f64> {
        self.point.or(self.comma)
    }
}

impl DecimalMark {
    #[inline]
    pub fn read(self, text: &str) -> Option<f64> {
        match self {
            Self::Point => parse(text, '.'),
            Self::Comma => parse(text, ','),
            Self::LikelyPoint if !text.contains(',') => parse(text, '.'),
            Self::LikelyPoint | Self::Unknown => match Readings::of(text) {
                Readings { point: Some(point), comma: Some(comma) } if point != comma => None,
                Readings { point, .. } if self == Self::LikelyPoint => point,
                readings => readings.any(),
            },
        }
        .filter(|value| value.is_finite())
    }
}

#[inline]
fn parse(text: &str, mark: char) -> Option<f64> {
    // Most numbers are written as programs write them. Ending in a digit rules out `inf` and `nan`.
    let could_be_plain = text.ends_with(|c: char| c.is_ascii_digit()) && (mark == '.' || !text.contains('.'));
    could_be_plain.then(|| fast_float2::parse(text).ok()).flatten().or_else(|| parse_with_marks(text, mark))
}

fn parse_with_marks(text: &str, mark: char) -> Option<f64> {
    let unsigned = text.strip_prefix(MINUS_SIGNS);
    let digits = unsigned.or_else(|| text.strip_prefix('+')).unwrap_or(text);
    if text.len() > MAX_LENGTH || !digits.starts_with(|c: char| c.is_ascii_digit() || c == mark) {
        return None;
    }
    let (whole, rest) = digits.split_at(digits.find([mark, 'e', 'E']).unwrap_or(digits.len()));
    let group_mark = whole.chars().find(|c| !c.is_ascii_digit());
    let mut plain = String::with_capacity(digits.len());
    match group_mark {
        None => plain.push_str(whole),
        Some(group_mark) if is_grouped(whole, group_mark) => plain.extend(whole.split(group_mark)),
        Some(_) => return None,
    }
    plain.extend(rest.chars().map(|c| match c {
        '−' => '-',
        c if c == mark => '.',
        '.' => ',',
        c => c,
    }));
    let size: f64 = fast_float2::parse(plain).ok()?;
    Some(if unsigned.is_some() { -size } else { size })
}

fn is_grouped(whole: &str, mark: char) -> bool {
    let groups: Vec<&str> = whole.split(mark).collect();
    let [first, middle @ .., last] = groups.as_slice() else { return false };
    let in_lakhs = mark == ',' && first.len() <= 2 && middle.iter().all(|group| group.len() == 2);
    GROUP_MARKS.contains(&mark)
        && groups.iter().all(|group| group.bytes().all(|byte| byte.is_ascii_digit()))
        && (1..=3).contains(&first.len())
        && !first.starts_with('0')
        && (in_lakhs || middle.iter().all(|group| group.len() == 3))
        && last.len() == 3
}

/// Why this text, in the column of this name, was not read as a number.
pub fn fault(text: &str, column: &str) -> Diagnostic {
    let (value, column) = (quote(text), quote(column));
    let error = |cause: &str| Diagnostic::error(format!("{value} in the column {column} {cause}"));
    let is_number = |text: &str| Readings::of(text.trim()).any().is_some();
    let infinite = text.trim_start_matches(MINUS_SIGNS) == "∞" || text.parse().is_ok_and(f64::is_infinite);
    match Readings::of(text) {
        readings if infinite || readings.any().is_some_and(f64::is_infinite) => {
            error("is too large to compute with").help("write a number below 1e308, or NA to leave the row out")
        }
        Readings { point: Some(point), comma: Some(comma) } => {
            let (decimal, whole) = if point.abs() < comma.abs() { (point, comma) } else { (comma, point) };
            let clear = text.replace(',', ".");
            error(&format!("is ambiguous: it could be {whole} or {decimal}"))
                .help(format!("write {whole} with no thousands separator, or {clear}0 with a fourth decimal"))
        }
        Readings { point: Some(_), .. } => {
            error("has a decimal point, where other numbers have a comma").help("use one decimal mark throughout")
        }
        Readings { comma: Some(_), .. } => {
            error("has a decimal comma, where other numbers have a point").help("use one decimal mark throughout")
        }
        _ if is_spreadsheet_error(text) => {
            error("is a spreadsheet's error").help("mend that cell, or write NA to leave the row out")
        }
        _ if is_likely_gap(text) => error("is not a number").help("for a missing value, write NA or nothing"),
        _ if text.strip_suffix('%').is_some_and(is_number) => {
            error("is a percentage").help("save the column as plain numbers: 50% as either 50 or 0.5")
        }
        _ if is_number(text.trim_start_matches('(').trim_end_matches([')', '-'])) => {
            error("is not a plain number").help("write a negative number with a minus sign in front")
        }
        _ if is_number(text.trim_matches(|c: char| !c.is_ascii_digit())) => {
            error("is not a plain number").help("keep only the number: a unit or a currency belongs in the header")
        }
        _ if text.starts_with(char::is_numeric) && !text.contains(|c: char| c.is_ascii_digit()) => {
            error("is not a plain number").help("write it with the ordinary digits 0 to 9")
        }
        _ => error("is not a number").help("write a number there, or NA to leave the row out"),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn grouped_and_signed_numbers_have_their_values() {
        let cases = [
            ("1,234,567.5", DecimalMark::Point, 1234567.5),
            ("12,34,567", DecimalMark::Point, 1234567.0),
            ("1'234.5", DecimalMark::Unknown, 1234.5),
            ("1.234", DecimalMark::LikelyPoint, 1.234),
            ("1.234", DecimalMark::Comma, 1234.0),
            ("-1.234.567,25", DecimalMark::Comma, -1234567.25),
            ("1\u{202f}234,5", DecimalMark::Comma, 1234.5),
            ("0,234", DecimalMark::Unknown, 0.234),
            ("1234,567", DecimalMark::Unknown, 1234.567),
            ("−1,5E−03", DecimalMark::Comma, -0.0015),
            ("+.5", DecimalMark::Point, 0.5),
        ];
        for (text, mark, value) in cases {
            assert_eq!(mark.read(text), Some(value), "{text}");
        }
    }

    #[test]
    fn near_numbers_are_not_read() {
        for text in
            ["1,2,3", "31.01.2024", "192.168.1.1", "1 2", "--1", "-+1", "1e", "1e999", "inf", "nan", "0x10", "."]
        {
            for mark in [DecimalMark::Point, DecimalMark::Comma, DecimalMark::LikelyPoint, DecimalMark::Unknown] {
                assert_eq!(mark.read(text), None, "{text}");
            }
        }
        assert_eq!(DecimalMark::Comma.read("2.5"), None);
        assert_eq!(DecimalMark::Point.read("2,5"), None);
        assert_eq!(DecimalMark::LikelyPoint.read("1,234"), None);
        assert_eq!(DecimalMark::Unknown.read("1.234"), None);
    }
}
