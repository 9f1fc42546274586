//! Keeps the tutor's sentences short enough for the screen.

use crate::notation::{Charset, Line, width};

/// Whether the text fits the two lines under a descent at 80 columns, however it is spelled.
pub fn fits(text: &str) -> bool {
    [Charset::Unicode, Charset::Ascii].into_iter().all(|charset| Line::plain(text).wrapped(77, charset).len() <= 2)
}

/// A name, cut short if it would crowd a sentence.
pub fn brief(name: &str) -> String {
    const ROOM: usize = 22;
    let is_short = |text: &str| width(&Charset::Ascii.spell(text)).max(width(text)) <= ROOM;
    let cuts = name.char_indices().take(ROOM).map(|(end, _)| format!("{}…", &name[..end]));
    if is_short(name) { name.to_owned() } else { cuts.take_while(|cut| is_short(cut)).last().unwrap_or_default() }
}
