//! Columns' names and values, as they are compared and as messages show them.

use unicode_normalization::UnicodeNormalization;

/// The most characters of a value that a message shows.
const SHOWN: usize = 40;
const UNITS: &str = "mm cm m km ft mi mg g kg lb lbs oz ms s sec min hr hrs yr yrs ml mol kpa hz kw kwh deg rad \
    usd eur gbp m2 m3 m² m³ m/s km/h mph seconds minutes hours days years metres meters grams dollars euros percent";

/// Whether the text could name a column, unlike `(cm)`, `$` or `kg`.
pub fn is_name(text: &str) -> bool {
    text.starts_with(char::is_alphabetic) && !UNITS.split_whitespace().any(|unit| text.eq_ignore_ascii_case(unit))
}

/// One spelling for all that look the same: accents composed, and single plain spaces between words.
pub fn normal_name(name: &str) -> String {
    name.split_whitespace().collect::<Vec<_>>().join(" ").nfc().collect()
}

/// Whether a name with unreadable bytes could be this one, saved in an encoding other than UTF-8.
pub fn is_garbled(held: &str, wanted: &str) -> bool {
    let outline = |name: &str| {
        let mut outline: Vec<Option<char>> = name.chars().map(|c| c.is_ascii().then_some(c)).collect();
        outline.dedup_by(|a, b| a.is_none() && b.is_none());
        outline
    };
    held.contains(char::REPLACEMENT_CHARACTER) && outline(held) == outline(wanted)
}

/// The start of a text that may be very long.
pub fn clip(text: &str) -> String {
    text.char_indices().nth(SHOWN).map_or_else(|| text.to_owned(), |(end, _)| format!("{}…", &text[..end]))
}

pub fn quote(text: &str) -> String {
    format!("`{}`", clip(text))
}
