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

/// The [`Key`] for a key code. The Unix and Windows readers have separate types with the same variants.
macro_rules! key_for {
    ($code:expr, $escape:pat, $control:expr) => {
        match $code {
            KeyCode::Char(character) if $control => Some(Key::Ctrl(character.to_ascii_lowercase())),
            KeyCode::Char(character) if !character.is_control() => Some(Key::Char(character)),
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
