//! The terminal device on Unix. One `poll` waits for keys, signals and room to write, so nothing else ever blocks:
//! a stalled link cannot keep a signal from being heard.

use std::io::{self, stdin, stdout};
use std::os::unix::net::UnixStream;
use std::time::{Duration, Instant};

use crossterm::terminal::{disable_raw_mode, enable_raw_mode};
use rustix::event::{PollFd, PollFlags, poll};
use rustix::io::{Errno, ioctl_fionbio};
use rustix::process::{self, Signal};
use rustix::termios::{QueueSelector, tcflush};
use signal_hook::consts::{SIGCONT, SIGHUP, SIGINT, SIGQUIT, SIGTERM, SIGTSTP, SIGWINCH};
use signal_hook::iterator::backend::SignalDelivery;
use signal_hook::iterator::exfiltrator::SignalOnly;

use super::characters::SAMPLE;
use super::event::{Event, Interrupt};
use super::input::Input;
use super::modes;
use super::pace::{Pace, QUESTION};
use crate::notebook::Key;

/// The longest that leaving waits for a link that has stalled, and the longest from an interrupt until it has left.
const LEAVING: Duration = Duration::from_millis(750);
/// The events that are kept while the main thread is too busy to take them.
const MOST_EVENTS: usize = 1 << 16;
/// The reads that one wait makes before it returns, so that a flood of input cannot starve the screen.
const MOST_READS: usize = 16;

pub struct Device {
    signals: SignalDelivery<UnixStream, SignalOnly>,
    input: Input,
    pace: Pace,
    /// What the kernel has had no room for yet.
    unsent: Vec<u8>,
    /// Changes only in `send` and `wait`, so that whoever has seen it false is sure to get [`Event::Ready`].
    ready: bool,
    /// As [`Device::wait`] last found the link.
    was_fast: bool,
    /// The terminal has hung up.
    gone: bool,
    /// The signal that has asked the program to end.
    signal: Option<i32>,
    interrupt: Option<Interrupt>,
    /// Whether the terminal has been switched to the notebook's screen, which waits for the first frame.
    on_screen: bool,
    has_mouse: bool,
    /// Whether the [`SAMPLE`] is still to go before the first frame.
    has_sample: bool,
}

impl Device {
    pub fn open() -> io::Result<Self> {
        let (read, write) = UnixStream::pair()?;
        let handled = [SIGHUP, SIGINT, SIGQUIT, SIGTERM, SIGTSTP, SIGCONT, SIGWINCH];
        let mut device = Self {
            signals: SignalDelivery::with_pipe(read, write, SignalOnly, handled)?,
            input: Input::default(),
            pace: Pace::new(Instant::now()),
            unsent: Vec::new(),
            ready: true,
            was_fast: Pace::new(Instant::now()).is_fast(),
            gone: false,
            signal: None,
            interrupt: None,
            on_screen: false,
            has_mouse: false,
            has_sample: false,
        };
        device.enter()?;
        Ok(device)
    }

    pub fn ready(&self) -> bool {
        self.ready
    }

    /// The first frame does not wait for the answer, which comes as [`Event::Measured`].
    pub fn send_sample_first(&mut self, is_wanted: bool) {
        self.has_sample = is_wanted && !self.on_screen;
    }

    pub fn awaits_measure(&self) -> bool {
        self.input.awaits_measure && !self.pace.is_silent()
    }

    pub fn is_fast(&self) -> bool {
        self.pace.is_fast()
    }

    pub fn send(&mut self, frame: &str) -> io::Result<()> {
        if !modes::entered() {
            return Ok(());
        }
        if !std::mem::replace(&mut self.on_screen, true) {
            self.pace = Pace::new(Instant::now());
            self.input.awaits_measure = std::mem::take(&mut self.has_sample);
            let sample = if self.input.awaits_measure { SAMPLE } else { "" };
            self.unsent.extend([modes::ENTER, sample, QUESTION].concat().as_bytes());
        }
        self.unsent.extend(frame.as_bytes());
        if self.pace.send(frame.len(), Instant::now()) {
            self.unsent.extend(QUESTION.as_bytes());
        }
        self.flush();
        self.ready = self.can_send();
        Ok(())
    }

    pub fn capture_mouse(&mut self, is_wanted: bool) -> io::Result<()> {
        if modes::entered() && std::mem::replace(&mut self.has_mouse, is_wanted) != is_wanted {
            self.unsent.extend(if is_wanted { modes::CAPTURE_MOUSE } else { modes::RELEASE_MOUSE }.as_bytes());
        }
        Ok(())
    }

    pub fn wait(&mut self, timeout: Option<Duration>) -> Vec<Event> {
        let end = timeout.and_then(|timeout| Instant::now().checked_add(timeout));
        loop {
            let now = Instant::now();
            let due = self.ending().is_some() || !self.input.events.is_empty() || (!self.ready && self.can_send());
            let deadlines = [end, due.then_some(now), self.input.deadline(), self.pace.deadline(now)];
            self.exchange(deadlines.into_iter().flatten().min());
            self.handle_signals();
            if modes::entered() && self.on_screen && self.pace.probe(Instant::now()) {
                self.unsent.extend(QUESTION.as_bytes());
            }
            let mut events = std::mem::take(&mut self.input.events);
            if !events.is_empty() {
                self.pace.prompt(Instant::now());
            }
            let (was_ready, ready) = (self.ready, self.can_send());
            self.ready = ready;
            events.extend((ready && !was_ready).then_some(Event::Ready));
            let was_fast = std::mem::replace(&mut self.was_fast, self.pace.is_fast());
            events.extend((self.was_fast != was_fast).then_some(Event::LinkSpeed));
            events.extend(self.ending());
            if !events.is_empty() || end.is_some_and(|end| end <= Instant::now()) {
                return events;
            }
        }
    }

    /// Reads what has come without waiting, and keeps it for [`Device::wait`]. Returns the first interrupt so far.
    pub fn check_for_interrupt(&mut self) -> Option<Interrupt> {
        if modes::entered() {
            self.exchange(Some(Instant::now()));
            self.input.events.truncate(MOST_EVENTS);
            self.handle_signals();
        } else {
            self.take_signals();
        }
        self.interrupt
    }

    pub fn suspend(&mut self) -> io::Result<()> {
        // A shell with job control gives each job its own process group. Without one, as under `ssh -t host
        // downhill`, nobody could type `fg`.
        if process::getsid(None)? != process::getpgrp() {
            self.leave();
            process::kill_current_process_group(Signal::STOP)?;
            self.handle_signals();
        }
        Ok(())
    }

    fn can_send(&self) -> bool {
        self.unsent.is_empty() && self.pace.ready(Instant::now())
    }

    fn ending(&self) -> Option<Event> {
        (self.gone || self.signal.is_some()).then(|| Event::Quit(self.signal.filter(|signal| *signal != SIGHUP)))
    }

    /// Puts the terminal in raw mode.
    fn enter(&mut self) -> io::Result<()> {
        // After a SIGSTOP the shell has reset the modes, while crossterm believes that they are still raw.
        disable_raw_mode()?;
        enable_raw_mode()?;
        // A SIGSTOP leaves the mouse captured, so it is let go before it may be captured afresh.
        self.capture_mouse(false)?;
        (self.pace, self.on_screen) = (Pace::new(Instant::now()), false);
        Ok(())
    }

    /// Gives the terminal back, after collecting the answers that would otherwise be typed into the shell.
    pub fn leave(&mut self) {
        if modes::entered() && self.on_screen {
            self.leave_screen();
        }
        let _ = disable_raw_mode();
    }

    fn leave_screen(&mut self) {
        self.unsent.extend(modes::LEAVE.as_bytes());
        // Reports of a drag may still be on their way, and the answer to this comes after the last of them.
        if std::mem::take(&mut self.has_mouse) {
            self.pace.ask(Instant::now());
            self.unsent.extend(QUESTION.as_bytes());
        }
        self.flush();
        let stalled_at = Instant::now() + LEAVING;
        while !self.gone {
            let sending = (!self.unsent.is_empty()).then_some(stalled_at);
            let Some(end) = self.pace.owed_until().max(sending) else { break };
            let end = self.interrupt.map_or(end, |interrupt| end.min(interrupt.at + LEAVING));
            if end <= Instant::now() {
                break;
            }
            self.exchange(Some(end));
            self.take_signals();
        }
        if !self.unsent.is_empty() {
            // Frames that nobody is reading make way for the sequences that matter.
            let _ = tcflush(stdout(), QueueSelector::OFlush);
            self.unsent = modes::LEAVE.into();
            self.flush();
            self.unsent.clear();
        }
    }

    /// The signals that have come. One that ends the program is noted.
    fn take_signals(&mut self) -> Vec<i32> {
        let signals: Vec<i32> = self.signals.pending().collect();
        self.signal = self.signal.or(signals.iter().copied().find(|signal| ends_the_program(*signal)));
        if let Some(Event::Quit(signal)) = self.ending() {
            self.note_interrupt(signal);
        }
        signals
    }

    fn note_interrupt(&mut self, signal: Option<i32>) {
        self.interrupt.get_or_insert_with(|| Interrupt { at: Instant::now(), signal });
    }

    fn handle_signals(&mut self) {
        let signals = self.take_signals();
        if self.ending().is_some() {
            return;
        }
        if signals.contains(&SIGCONT) {
            self.gone = self.enter().is_err();
        } else if signals.contains(&SIGTSTP) {
            self.leave();
            let _ = process::kill_process(process::getpid(), Signal::STOP);
            return self.handle_signals();
        }
        if signals.contains(&SIGCONT) || signals.contains(&SIGWINCH) {
            self.input.events.push(Event::Resize);
        }
    }

    /// Sleeps until there is something to do or the deadline comes, then reads and writes what it can.
    fn exchange(&mut self, deadline: Option<Instant>) {
        let mut timeout = deadline.map(|deadline| deadline - Instant::now());
        for _ in 0..MOST_READS {
            if !self.poll(timeout) || !self.read() {
                break;
            }
            timeout = Some(Duration::ZERO);
        }
        if self.input.events.contains(&Event::Key(Key::Ctrl('c'))) {
            self.note_interrupt(None);
        }
        self.flush();
        let now = Instant::now();
        for _ in 0..std::mem::take(&mut self.input.answers) {
            self.pace.answer(now);
        }
        self.input.expire(now);
        self.pace.expire(now);
    }

    /// Whether there is input, or an end of input, to read.
    fn poll(&self, timeout: Option<Duration>) -> bool {
        let (keys, screen) = (stdin(), stdout());
        let mut watched = [
            PollFd::new(&keys, PollFlags::IN),
            PollFd::new(self.signals.get_read(), PollFlags::IN),
            PollFd::new(&screen, PollFlags::OUT),
        ];
        let count = if self.unsent.is_empty() { 2 } else { 3 };
        let timeout = timeout.and_then(|timeout| timeout.try_into().ok());
        poll(&mut watched[..count], timeout.as_ref()).is_ok() && !watched[0].revents().is_empty()
    }

    /// Whether the terminal is still there.
    fn read(&mut self) -> bool {
        let mut bytes = [0; 4096];
        match rustix::io::read(stdin(), &mut bytes) {
            Ok(count @ 1..) => self.input.feed(&bytes[..count], Instant::now()),
            Err(Errno::INTR | Errno::AGAIN) => {}
            _ => self.gone = true,
        }
        !self.gone
    }

    fn flush(&mut self) {
        if self.unsent.is_empty() {
            return;
        }
        // The shell shares this flag, so it is set only for the length of the write.
        let written = ioctl_fionbio(stdout(), true).and_then(|()| rustix::io::write(stdout(), &self.unsent));
        let _ = ioctl_fionbio(stdout(), false);
        match written {
            Ok(count) => drop(self.unsent.drain(..count)),
            Err(Errno::INTR | Errno::AGAIN) => {}
            Err(_) => self.gone = true,
        }
    }
}

fn ends_the_program(signal: i32) -> bool {
    matches!(signal, SIGHUP | SIGINT | SIGQUIT | SIGTERM)
}
