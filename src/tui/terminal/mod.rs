//! The terminal: events in, whole screens out, in few bytes and no faster than the link can carry them.

mod backend;
mod characters;
#[cfg_attr(unix, path = "unix.rs")]
#[cfg_attr(windows, path = "windows.rs")]
mod device;
mod encoder;
mod environment;
mod event;
#[cfg(unix)]
mod input;
mod modes;
#[cfg(unix)]
mod pace;
mod scroll;
mod watchdog;

use std::io::{self, IsTerminal};
use std::time::Duration;

use backend::CompactBackend;
use characters::Characters;
use device::Device;
pub use event::Event;
use ratatui::Frame;
use ratatui::buffer::Buffer;
use ratatui::layout::Size;
use ratatui::style::{Color, Modifier};
use watchdog::Watchdog;

use crate::diagnostic::Diagnostic;
use crate::notation::{Charset, Colours, Theme};

/// The terminal, in raw mode. Dropping it, or a panic, leaves it as it was found. From the moment that it is opened,
/// Ctrl-C, a signal or a hang-up ends the program within a second.
pub struct Terminal {
    watchdog: Watchdog,
    screen: ratatui::Terminal<CompactBackend>,
    colours: Colours,
    has_dim: bool,
    characters: Characters,
    /// Whether the last frame had `?` for letters that the terminal may not read.
    has_hidden_letters: bool,
}

/// The character set for printing lines, which goes by the environment alone.
pub fn charset() -> Charset {
    environment::characters().charset()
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
        let watchdog = Device::open().and_then(Watchdog::start);
        let watchdog = watchdog.map_err(|error| refusal(&format!("this one cannot be set up: {error}")))?;
        let mut terminal = Self {
            watchdog,
            screen: blank_screen(),
            colours: environment::colours(),
            has_dim: environment::has_dim(),
            characters: environment::characters(),
            has_hidden_letters: false,
        };
        terminal.choose_charset(None);
        Ok(terminal)
    }

    /// The character set to draw in. It may change with [`Event::Measured`].
    pub fn charset(&self) -> Charset {
        self.characters.charset()
    }

    /// The character set for a user who has made no choice.
    pub fn detected_charset(&self) -> Charset {
        self.characters.detected()
    }

    pub fn choose_charset(&mut self, choice: Option<Charset>) {
        self.characters.choice = choice;
        self.watchdog.device().send_sample_first(self.characters.needs_sample());
        // A terminal that misread the old characters has left debris that no difference between frames would clear.
        self.redraw();
    }

    /// Whether the screen has `?` for some letters, and nothing that the terminal has yet to say can change that.
    pub fn has_hidden_letters(&self) -> bool {
        self.has_hidden_letters && !self.watchdog.device().awaits_measure()
    }

    /// Sets what to do, in the time that it is given, if the program has to be ended while its main thread is busy.
    pub fn before_forced_exit(&self, last_act: impl Fn(Duration) + Send + Sync + 'static) {
        self.watchdog.before_exit(Box::new(last_act));
    }

    /// Columns and rows, each at least 1.
    pub fn size(&self) -> (usize, usize) {
        let area = self.screen.backend().area();
        (area.width.into(), area.height.into())
    }

    /// How to draw on this terminal. It changes as the speed of the link becomes known.
    pub fn theme(&self) -> Theme {
        Theme { colours: self.colours, has_fast_link: self.watchdog.device().is_fast() }
    }

    /// Blocks until something happens, and returns all that has. Nothing is returned only when the time is up.
    pub fn wait(&mut self, timeout: Option<Duration>) -> Vec<Event> {
        let events = self.watchdog.device().wait(timeout);
        let before = (self.charset(), self.characters.reads_utf8);
        for event in &events {
            if let Event::Measured(columns) = event {
                self.characters.measure(*columns);
            }
        }
        if events.contains(&Event::Resize) || before != (self.charset(), self.characters.reads_utf8) {
            self.redraw();
        }
        events
    }

    /// Whether to draw now. While earlier frames are still on their way it is better to wait for [`Event::Ready`].
    pub fn ready(&self) -> bool {
        self.watchdog.device().ready()
    }

    /// Draws a frame. Only what has changed is sent, in one write.
    pub fn draw(&mut self, render: impl FnOnce(&mut Frame)) -> io::Result<()> {
        self.screen.backend_mut().sends_words_first = !self.theme().has_fast_link;
        let Ok(_) = self.screen.draw(|frame| {
            render(frame);
            self.has_hidden_letters = self.characters.hide_unreadable(frame.buffer_mut());
            if !self.has_dim {
                grey_for_dim(frame.buffer_mut(), self.colours);
            }
        });
        let frame = self.screen.backend_mut().take_output();
        if frame.is_empty() { Ok(()) } else { self.watchdog.device().send(&frame) }
    }

    /// Has the terminal report clicks and drags, or gives the mouse back to it for selecting text.
    pub fn capture_mouse(&mut self, is_wanted: bool) -> io::Result<()> {
        self.watchdog.device().capture_mouse(is_wanted)
    }

    /// Makes the next frame paint everything.
    pub fn redraw(&mut self) {
        self.screen = blank_screen();
    }

    /// Hands the terminal back to the shell until `fg`. Does nothing where there is no shell to go back to.
    pub fn suspend(&mut self) -> io::Result<()> {
        self.watchdog.device().suspend()
    }
}

impl Drop for Terminal {
    fn drop(&mut self) {
        self.watchdog.device().leave();
    }
}

/// A middle grey shows on both light and dark backgrounds.
fn grey_for_dim(screen: &mut Buffer, colours: Colours) {
    let grey = match colours {
        Colours::None => return,
        Colours::Sixteen => Color::DarkGray,
        Colours::Indexed | Colours::Rgb => Color::Indexed(244),
    };
    let faint = screen.content.iter_mut().filter(|cell| cell.modifier.contains(Modifier::DIM));
    faint.filter(|cell| cell.fg == Color::Reset).for_each(|cell| cell.fg = grey);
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
