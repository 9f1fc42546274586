//! The terminal: events in, whole screens out, in few bytes and no faster than the link can carry them.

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

mod backend;
#[cfg_attr(unix, path = "unix.rs")]
#[cfg_attr(windows, path = "windows.rs")]
mod device;
mod encoder;
mod environment;
#[cfg(unix)]
mod input;
mod modes;
#[cfg(unix)]
mod pace;
mod scroll;

use std::io::{self, IsTerminal};
use std::time::Duration;

use backend::CompactBackend;
use device::Device;
pub use environment::charset;
use ratatui::Frame;
use ratatui::layout::Size;

use crate::diagnostic::Diagnostic;
use crate::notation::{Colours, Theme};
use crate::notebook::Key;

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Event {
    Key(Key),
    /// Pasted text as it came, control characters included.
    Paste(String),
    /// The screen must be drawn again: its size has changed, or the program has been resumed.
    Resize,
    /// The link can take a frame again.
    Ready,
    /// The link has proved fast or slow, so [`Terminal::theme`] has changed.
    LinkSpeed,
    /// The number of the signal that ends the program, or none if the terminal has gone.
    Quit(Option<i32>),
}

/// The terminal, in raw mode. Dropping it, or a panic, leaves it as it was found.
pub struct Terminal {
    device: Device,
    screen: ratatui::Terminal<CompactBackend>,
    colours: Colours,
}

impl Terminal {
    pub fn open() -> Result<Self, Diagnostic> {
        let refusal = |reason: &str| {
            Diagnostic::error(format!("the notebook needs a terminal, and {reason}"))
                .help("over SSH, connect with `ssh -t`; to print a lesson's results instead, use `downhill run LESSON`")
        };
        if !io::stdin().is_terminal() {
            return Err(refusal("standard input is not one"));
        }
        if !io::stdout().is_terminal() {
            return Err(refusal("standard output is not one"));
        }
        if environment::is_dumb() {
            return Err(refusal("TERM=dumb says that this one cannot move its cursor"));
        }
        modes::restore_on_panic();
        let device = Device::open().map_err(|error| refusal(&format!("this one cannot be set up: {error}")))?;
        Ok(Self { device, screen: blank_screen(), colours: environment::colours() })
    }

    /// Columns and rows, each at least 1.
    pub fn size(&self) -> (usize, usize) {
        let area = self.screen.backend().area();
        (area.width.into(), area.height.into())
    }

    /// How to draw on this terminal. It changes as the speed of the link becomes known.
    pub fn theme(&self) -> Theme {
        Theme { colours: self.colours, has_fast_link: self.device.is_fast() }
    }

    /// Blocks until something happens, and returns all that has. Nothing is returned only when the time is up.
    pub fn wait(&mut self, timeout: Option<Duration>) -> Vec<Event> {
        let events = self.device.wait(timeout);
        if events.contains(&Event::Resize) {
            self.redraw();
        }
        events
    }

    /// Whether to draw now. While earlier frames are still on their way it is better to wait for [`Event::Ready`].
    pub fn ready(&self) -> bool {
        self.device.ready()
    }

    /// Draws a frame. Only what has changed is sent, in one write.
    pub fn draw(&mut self, render: impl FnOnce(&mut Frame)) -> io::Result<()> {
        let Ok(_) = self.screen.draw(render);
        let frame = self.screen.backend_mut().take_output();
        if frame.is_empty() { Ok(()) } else { self.device.send(&frame) }
    }

    /// Makes the next frame paint everything.
    pub fn redraw(&mut self) {
        self.screen = blank_screen();
    }

    /// Hands the terminal back to the shell until `fg`. Does nothing where there is no shell to go back to.
    pub fn suspend(&mut self) -> io::Result<()> {
        self.device.suspend()
    }
}

fn blank_screen() -> ratatui::Terminal<CompactBackend> {
    let Ok(screen) = ratatui::Terminal::new(CompactBackend::new(measure()));
    screen
}

/// The size to draw at. A serial line, or a terminal that nobody has sized, reports zero.
fn measure() -> Size {
    let (columns, rows) = crossterm::terminal::size().unwrap_or_default();
    let sane = |reported: u16, usual, most| if reported == 0 { usual } else { reported.min(most) };
    Size::new(sane(columns, 80, 500), sane(rows, 24, 200))
}
