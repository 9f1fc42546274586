//! Which characters to draw with: what the environment suggests, what the terminal answers, and what the user chose.

use ratatui::buffer::Buffer;

use crate::notation::{Charset, width};

/// Printed at the top left before the first question about the cursor, whose answer then shows how it was read. In
/// UTF-8, `ã` takes one column, and `─` one or, in a CJK terminal, two. Read as single bytes they come to an even number.
#[cfg(unix)]
pub const SAMPLE: &str = "\x1b[Hã──";
const NARROW: u16 = 3;
const WIDE: u16 = 5;

#[derive(Clone, Copy, Debug, Default)]
pub struct Characters {
    /// Whether the locale names UTF-8. `None` where there is no locale, as with PuTTY, Dropbear and Windows.
    pub(super) locale_is_utf8: Option<bool>,
    /// Whether the terminal is taken to read UTF-8.
    pub(super) reads_utf8: bool,
    /// The Linux console has none, and no Chinese, Japanese or Korean either.
    pub(super) has_braille: bool,
    /// Box lines and markers, whose width Unicode leaves open, take two columns.
    pub(super) is_wide: bool,
    pub(super) choice: Option<Charset>,
}

impl Characters {
    pub fn charset(self) -> Charset {
        self.choice.unwrap_or(self.detected())
    }

    /// The character set for a user who has made no choice.
    pub fn detected(self) -> Charset {
        let is_allowed = self.reads_utf8 && self.locale_is_utf8 != Some(false);
        if is_allowed && self.has_braille && !self.is_wide { Charset::Unicode } else { Charset::AsciiSymbols }
    }

    /// Whether anything could be learnt from sending the [`SAMPLE`].
    pub(super) fn needs_sample(self) -> bool {
        match (self.locale_is_utf8, self.choice) {
            (Some(false), _) | (_, Some(Charset::Ascii)) => false,
            (Some(true), choice) => choice.is_none() && self.has_braille,
            (None, _) => true,
        }
    }

    /// Takes in how many columns the [`SAMPLE`] moved the cursor.
    pub(super) fn measure(&mut self, columns: u16) {
        self.is_wide = columns == WIDE;
        if self.locale_is_utf8.is_none() && columns > 0 {
            self.reads_utf8 = matches!(columns, NARROW | WIDE);
        }
    }

    /// Puts `?` for each letter that the terminal is not known to read, and says whether there was any.
    pub(super) fn hide_unreadable(self, screen: &mut Buffer) -> bool {
        if self.charset() != Charset::AsciiSymbols {
            return false;
        }
        let is_readable = |text: &str| text.is_ascii() || (self.reads_utf8 && (self.has_braille || width(text) < 2));
        let unreadable = screen.content.iter_mut().filter(|cell| !is_readable(cell.symbol()));
        unreadable.map(|cell| _ = cell.set_char('?')).count() > 0
    }
}
