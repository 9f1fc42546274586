//! The console on Windows, where keys come as records and not as bytes, and crossterm reads them.

use std::io::{self, Write};
use std::time::{Duration, Instant};

use crossterm::event::{self, KeyCode, KeyEventKind, KeyModifiers, MouseButton, MouseEventKind};

use super::event::{Event, Interrupt, key_for, with_paste_joined};
use super::modes;
use crate::notebook::Key;

#[derive(Default)]
pub struct Device {
    /// Those that have been read and not yet taken.
    events: Vec<Event>,
    interrupt: Option<Interrupt>,
    has_mouse: bool,
}

impl Device {
    pub fn open() -> io::Result<Self> {
        // Asking is what turns escape sequences on.
        if !crossterm::ansi_support::supports_ansi() {
            return Err(io::Error::other("it has no escape sequences"));
        }
        crossterm::terminal::enable_raw_mode()?;
        let mut device = Self::default();
        device.send(modes::ENTER)?;
        Ok(device)
    }

    /// A write to a console returns when it is shown, so there is never a backlog.
    pub fn ready(&self) -> bool {
        true
    }

    /// A console reads Unicode, and gives each box line one column.
    pub fn send_sample_first(&mut self, _: bool) {}

    pub fn awaits_measure(&self) -> bool {
        false
    }

    pub fn is_fast(&self) -> bool {
        true
    }

    pub fn send(&mut self, frame: &str) -> io::Result<()> {
        // The console returns to the left edge at a line feed, and not at an index.
        io::stdout().write_all(frame.replace('\n', "\x1bD").as_bytes())?;
        io::stdout().flush()
    }

    pub fn capture_mouse(&mut self, is_wanted: bool) -> io::Result<()> {
        match (std::mem::replace(&mut self.has_mouse, is_wanted), is_wanted) {
            (false, true) => crossterm::execute!(io::stdout(), event::EnableMouseCapture),
            (true, false) => crossterm::execute!(io::stdout(), event::DisableMouseCapture),
            _ => Ok(()),
        }
    }

    pub fn wait(&mut self, timeout: Option<Duration>) -> Vec<Event> {
        let end = timeout.and_then(|timeout| Instant::now().checked_add(timeout));
        self.read(if self.events.is_empty() { end } else { Some(Instant::now()) });
        std::mem::take(&mut self.events)
    }

    /// Reads what has come without waiting, and keeps it for [`Device::wait`]. Returns the first interrupt so far.
    pub fn check_for_interrupt(&mut self) -> Option<Interrupt> {
        if modes::entered() {
            self.read(Some(Instant::now()));
        }
        self.interrupt
    }

    pub fn leave(&mut self) {
        let _ = self.capture_mouse(false);
        modes::leave();
    }

    fn read(&mut self, end: Option<Instant>) {
        let events = queued(end).unwrap_or_else(|_| vec![Event::Quit(None)]);
        if events.iter().any(|event| matches!(event, Event::Quit(_) | Event::Key(Key::Ctrl('c')))) {
            self.interrupt.get_or_insert_with(|| Interrupt { at: Instant::now(), signal: None });
        }
        self.events.extend(with_paste_joined(events));
    }

    /// Windows has no job control.
    pub fn suspend(&mut self) -> io::Result<()> {
        Ok(())
    }
}

fn queued(end: Option<Instant>) -> io::Result<Vec<Event>> {
    let mut events = Vec::new();
    loop {
        let timeout = if events.is_empty() { end.map(|end| end - Instant::now()) } else { Some(Duration::ZERO) };
        if !timeout.map_or(Ok(true), event::poll)? {
            return Ok(events);
        }
        events.extend(match event::read()? {
            event::Event::Key(key) if key.kind != KeyEventKind::Release => {
                // AltGr, which types ordinary characters, is reported as Ctrl with Alt.
                let control = key.modifiers - KeyModifiers::SHIFT == KeyModifiers::CONTROL;
                key_for!(key.code, KeyCode::Esc, control).map(Event::Key)
            }
            event::Event::Mouse(mouse) => {
                let is_held = matches!(
                    mouse.kind,
                    MouseEventKind::Down(MouseButton::Left) | MouseEventKind::Drag(MouseButton::Left)
                );
                is_held.then_some(Event::Click((mouse.column, mouse.row).into()))
            }
            event::Event::Resize(..) => Some(Event::Resize),
            _ => None,
        });
    }
}
