//! What can happen at a terminal.

use std::time::Instant;

use ratatui::layout::Position;

use crate::notebook::Key;

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Event {
    Key(Key),
    /// Pasted text as it came, control characters included.
    Paste(String),
    /// The mouse's main button is pressed, or dragged, on this cell.
    Click(Position),
    /// The screen must be drawn again: its size has changed, or the program has been resumed.
    Resize,
    /// The terminal has said that the sample of characters took so many columns.
    Measured(u16),
    /// The link can take a frame again.
    Ready,
    /// The link has proved fast or slow, so the theme has changed.
    LinkSpeed,
    /// The number of the signal that ends the program, or none if the terminal has gone.
    Quit(Option<i32>),
}

/// Ctrl-C, a signal that ends the program, or a hang-up.
#[derive(Clone, Copy, Debug)]
pub struct Interrupt {
    /// When it was noticed.
    pub at: Instant,
    /// `None` for Ctrl-C and for a hang-up, which are ordinary ways to leave.
    pub signal: Option<i32>,
}

/// ASCII for the full-width forms that Chinese and Japanese input methods type, and for Arabic and Persian digits.
pub fn plain_form(character: char) -> char {
    let counted_from = |zero: char, ascii: u8| char::from(ascii + (u32::from(character) - u32::from(zero)) as u8);
    match character {
        '！'..='～' => counted_from('！', b'!'),
        '٠'..='٩' => counted_from('٠', b'0'),
        '۰'..='۹' => counted_from('۰', b'0'),
        '。' | '٫' => '.',
        '\u{3000}' => ' ',
        other => other,
    }
}

/// A Windows console hands over a paste as ordinary keys, all at once. Nobody types so many different ones so fast.
#[cfg(any(windows, test))]
pub fn with_paste_joined(events: Vec<Event>) -> Vec<Event> {
    let typed = |event: &Event| match event {
        Event::Key(Key::Char(character)) => Some(*character),
        Event::Key(Key::Enter) => Some('\n'),
        Event::Key(Key::Tab) => Some('\t'),
        _ => None,
    };
    let mut joined = Vec::new();
    for run in events.chunk_by(|a, b| typed(a).is_some() && typed(b).is_some()) {
        match run.len() >= 3 && run.iter().any(|event| *event != run[0]) {
            true => joined.push(Event::Paste(run.iter().filter_map(typed).collect())),
            false => joined.extend_from_slice(run),
        }
    }
    joined
}

/// The [`Key`] for a key code. The Unix and Windows readers have separate types with the same variants.
macro_rules! key_for {
    ($code:expr, $escape:pat, $control:expr) => {
        match $code {
            KeyCode::Char(character) if $control => Some(Key::Ctrl(character.to_ascii_lowercase())),
            KeyCode::Char(character) if !character.is_control() => {
                Some(Key::Char($crate::tui::terminal::event::plain_form(character)))
            }
            KeyCode::Enter => Some(Key::Enter),
            KeyCode::Tab => Some(Key::Tab),
            KeyCode::BackTab => Some(Key::BackTab),
            KeyCode::Backspace => Some(Key::Backspace),
            KeyCode::Delete => Some(Key::Delete),
            KeyCode::Up => Some(Key::Up),
            KeyCode::Down => Some(Key::Down),
            KeyCode::Left => Some(Key::Left),
            KeyCode::Right => Some(Key::Right),
            KeyCode::Home => Some(Key::Home),
            KeyCode::End => Some(Key::End),
            KeyCode::PageUp => Some(Key::PageUp),
            KeyCode::PageDown => Some(Key::PageDown),
            $escape => Some(Key::Esc),
            _ => None,
        }
    };
}

pub(super) use key_for;

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn keys_that_come_at_once_are_a_paste_unless_one_is_held_down() {
        let keys = |text: &str| text.chars().map(|character| Event::Key(Key::Char(character))).collect::<Vec<_>>();
        assert_eq!(with_paste_joined(keys("quit")), [Event::Paste("quit".to_owned())]);
        for typed in ["      ", "5 "] {
            assert_eq!(with_paste_joined(keys(typed)), keys(typed));
        }
    }
}
