//! The terminal: events in, whole screens out, in few bytes and no faster than the link can carry them.

mod backend;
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
use device::Device;
pub use environment::charset;
pub use event::Event;
use ratatui::Frame;
use ratatui::layout::Size;
use watchdog::Watchdog;

use crate::diagnostic::Diagnostic;
use crate::notation::{Colours, Theme};

/// The terminal, in raw mode. Dropping it, or a panic, leaves it as it was found. From the moment that it is opened,
/// Ctrl-C, a signal or a hang-up ends the program within a second.
pub struct Terminal {
    watchdog: Watchdog,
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
        let watchdog = Device::open().and_then(Watchdog::start);
        let watchdog = watchdog.map_err(|error| refusal(&format!("this one cannot be set up: {error}")))?;
        Ok(Self { watchdog, screen: blank_screen(), colours: environment::colours() })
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
        if events.contains(&Event::Resize) {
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
        let Ok(_) = self.screen.draw(render);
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
