//! Columns' names and values, as they are compared and as messages show them.

use unicode_normalization::UnicodeNormalization;

const SHOWN: usize = 40;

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
