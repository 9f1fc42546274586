//! A program in a pseudo-terminal, with an emulator at the other end that keeps the screen and answers questions.
//! Output is read only while a test waits for something, and every wait fails with the screen after a time.

use std::collections::VecDeque;
use std::ffi::OsStr;
use std::os::unix::process::ExitStatusExt;
use std::path::Path;
use std::process::Child;
use std::time::{Duration, Instant};

use pty_process::Size;
use pty_process::blocking::Command;
use rustix::event::{PollFd, PollFlags, poll};
use rustix::fs::{Mode, OFlags};
use rustix::io::Errno;
use rustix::process::{Pid, Signal, kill_process};
use rustix::pty::ptsname;
use rustix::termios::{Action, LocalModes, tcflow, tcgetattr};
use tempfile::TempDir;

pub const DOWNHILL: &str = env!("CARGO_BIN_EXE_downhill");

pub const UP: &str = "\x1b[A";
pub const DOWN: &str = "\x1b[B";
pub const RIGHT: &str = "\x1b[C";
pub const LEFT: &str = "\x1b[D";
pub const HOME: &str = "\x1b[H";
pub const END: &str = "\x1b[F";

const PATIENCE: Duration = Duration::from_secs(30);
const TICK: Duration = Duration::from_millis(5);

/// How to start a program: by default at 80×24 in a UTF-8 xterm, with a state folder of its own.
pub struct Launch {
    command: Command,
    size: (u16, u16),
    state: TempDir,
    emulator: Emulator,
    link: Link,
}

/// `downhill` with these arguments.
pub fn downhill(arguments: &[&str]) -> Launch {
    command(DOWNHILL, arguments)
}

pub fn command(program: impl AsRef<OsStr>, arguments: &[&str]) -> Launch {
    let state = TempDir::new().unwrap();
    let command = Command::new(program)
        .args(arguments)
        .env_clear()
        .env("PATH", std::env::var_os("PATH").unwrap())
        .env("HOME", state.path())
        .env("DOWNHILL_STATE_DIR", state.path())
        .envs([("TERM", "xterm-256color"), ("LANG", "C.UTF-8")]);
    Launch { command, size: (80, 24), state, emulator: Emulator::default(), link: Link::default() }
}

impl Launch {
    pub fn env(self, name: &str, value: impl AsRef<OsStr>) -> Self {
        Self { command: self.command.env(name, value), ..self }
    }

    /// Keeps progress in a folder that outlives the program.
    pub fn state(self, folder: &Path) -> Self {
        self.env("DOWNHILL_STATE_DIR", folder)
    }

    pub fn folder(self, folder: &Path) -> Self {
        Self { command: self.command.current_dir(folder), ..self }
    }

    pub fn size(self, columns: u16, rows: u16) -> Self {
        Self { size: (columns, rows), ..self }
    }

    /// A terminal that answers no questions.
    pub fn silent(mut self) -> Self {
        self.emulator.silent = true;
        self
    }

    /// A terminal that takes each byte for a Latin-1 character.
    pub fn latin_1(mut self) -> Self {
        self.emulator.is_latin_1 = true;
        self
    }

    /// A link that holds any amount of output, as sshd and a network do, and delivers it slowly and late.
    pub fn link(self, baud: u32, round_trip: Duration) -> Self {
        let per_byte = Duration::from_secs(10) / baud;
        Self { link: Link { per_byte, delay: round_trip / 2, ..Link::default() }, ..self }
    }

    pub fn spawn(self) -> Pty {
        let (columns, rows) = self.size;
        let (master, slave) = pty_process::blocking::open().unwrap();
        master.resize(Size::new(rows, columns)).unwrap();
        rustix::io::ioctl_fionbio(&master, true).unwrap();
        let (rows, columns) = emulated(columns, rows);
        Pty {
            child: self.command.spawn(slave).unwrap(),
            master: Some(master),
            parser: vt100::Parser::new_with_callbacks(rows, columns, 0, self.emulator),
            link: self.link,
            output: Vec::new(),
            _state: self.state,
        }
    }
}

/// Rows and columns for the emulator. A terminal that reports no size still has one.
fn emulated(columns: u16, rows: u16) -> (std::num::NonZeroU16, std::num::NonZeroU16) {
    let or = |size: u16, usual: u16| (if size == 0 { usual } else { size }).try_into().unwrap();
    (or(rows, 24), or(columns, 80))
}

#[derive(Default)]
struct Emulator {
    silent: bool,
    is_latin_1: bool,
    answers: Vec<u8>,
}

impl vt100::Callbacks for Emulator {
    fn unhandled_csi(&mut self, screen: &mut vt100::Screen, _: Option<u8>, _: Option<u8>, codes: &[&[u16]], c: char) {
        if c == 'n' && codes == [[6]] && !self.silent {
            let (row, column) = screen.cursor_position();
            self.answers.extend(format!("\x1b[{};{}R", row + 1, column + 1).bytes());
        }
    }
}

/// The bytes on their way in each direction, with when they arrive.
#[derive(Default)]
struct Link {
    per_byte: Duration,
    delay: Duration,
    down: VecDeque<(Instant, u8)>,
    up: VecDeque<(Instant, u8)>,
}

impl Link {
    fn carry_down(&mut self, bytes: &[u8]) {
        let earliest = Instant::now() + self.delay;
        for byte in bytes {
            let free = self.down.back().map_or(earliest, |(last, _)| earliest.max(*last));
            self.down.push_back((free + self.per_byte, *byte));
        }
    }

    fn carry_up(&mut self, bytes: &[u8]) {
        let arrival = Instant::now() + self.delay;
        self.up.extend(bytes.iter().map(|byte| (arrival, *byte)));
    }
}

fn arrived(queue: &VecDeque<(Instant, u8)>) -> Vec<u8> {
    let now = Instant::now();
    queue.iter().take_while(|(arrival, _)| *arrival <= now).map(|(_, byte)| *byte).collect()
}

pub struct Pty {
    child: Child,
    master: Option<pty_process::blocking::Pty>,
    parser: vt100::Parser<Emulator>,
    link: Link,
    output: Vec<u8>,
    _state: TempDir,
}

impl Pty {
    /// Types the bytes, in one packet.
    pub fn send(&mut self, keys: impl AsRef<[u8]>) -> &mut Self {
        self.link.carry_up(keys.as_ref());
        self.deliver_keys();
        self
    }

    pub fn wait_for(&mut self, text: &str) -> &mut Self {
        self.wait_until(&format!("`{text}`"), |pty| pty.text().contains(text))
    }

    pub fn wait_for_step(&mut self, step: u64) -> &mut Self {
        self.wait_until(&format!("step {step}"), |pty| pty.step() == Some(step))
    }

    /// The number that the notebook's status line starts with.
    pub fn step(&self) -> Option<u64> {
        let number = |row: &str| {
            let status = row.trim_start_matches([' ', '┃', '|']).strip_prefix("step ")?;
            status.split(' ').next()?.parse().ok()
        };
        self.text().lines().find_map(number)
    }

    pub fn wait_until(&mut self, what: &str, mut done: impl FnMut(&mut Self) -> bool) -> &mut Self {
        let end = Instant::now() + PATIENCE;
        while !done(self) {
            assert!(Instant::now() < end, "waited in vain for {what}:\n{}", self.text());
            self.exchange();
        }
        self
    }

    /// Goes on being a terminal for a while: for a gap between packets, or to see that nothing happens.
    pub fn pass(&mut self, time: Duration) -> &mut Self {
        let end = Instant::now() + time;
        self.wait_until("time to pass", |_| Instant::now() >= end)
    }

    /// The screen's rows, without trailing spaces.
    pub fn text(&self) -> String {
        let rows = self.screen().rows(0, self.screen().size().1.get());
        rows.map(|row| row.trim_end().to_owned()).collect::<Vec<_>>().join("\n")
    }

    pub fn screen(&self) -> &vt100::Screen {
        self.parser.screen()
    }

    /// Every byte that has reached the terminal.
    pub fn output(&self) -> &[u8] {
        &self.output
    }

    /// The bytes that the program has written and the link has yet to deliver.
    pub fn backlog(&self) -> usize {
        self.link.down.len()
    }

    pub fn resize(&mut self, columns: u16, rows: u16) -> &mut Self {
        self.master.as_ref().unwrap().resize(Size::new(rows, columns)).unwrap();
        let (rows, columns) = emulated(columns, rows);
        self.parser.set_size(rows, columns);
        self
    }

    pub fn id(&self) -> u32 {
        self.child.id()
    }

    pub fn signal(&mut self, signal: Signal) -> &mut Self {
        kill_process(Pid::from_child(&self.child), signal).unwrap();
        self
    }

    /// Takes no more output, so that a write would block.
    pub fn stop_output(&mut self) -> &mut Self {
        let name = ptsname(self.master.as_ref().unwrap(), Vec::new()).unwrap();
        let slave = rustix::fs::open(name, OFlags::RDWR | OFlags::NOCTTY | OFlags::CLOEXEC, Mode::empty()).unwrap();
        tcflow(slave, Action::OOff).unwrap();
        self
    }

    /// Closes the terminal, as a lost connection does.
    pub fn hang_up(&mut self) -> &mut Self {
        self.master = None;
        self
    }

    pub fn has_ended(&mut self) -> bool {
        self.child.try_wait().unwrap().is_some()
    }

    /// Waits for the program to end and for its last output. A death by signal is 128 plus its number, as in a shell.
    pub fn exit_code(&mut self) -> i32 {
        self.wait_until("the program to end", |pty| pty.has_ended() && !pty.exchange() && pty.backlog() == 0);
        let status = self.child.wait().unwrap();
        status.code().or(status.signal().map(|signal| 128 + signal)).unwrap()
    }

    /// The ways in which the terminal is not as a shell expects it.
    pub fn left_behind(&self) -> Vec<&'static str> {
        let modes = tcgetattr(self.master.as_ref().unwrap()).unwrap().local_modes;
        let screen = self.screen();
        let styled = screen.bold() || screen.dim() || screen.underline() || screen.inverse();
        let faults = [
            (!modes.contains(LocalModes::ICANON | LocalModes::ECHO | LocalModes::ISIG), "raw mode"),
            (screen.alternate_screen(), "alternate screen"),
            (screen.hide_cursor(), "hidden cursor"),
            (screen.bracketed_paste(), "bracketed paste"),
            (screen.mouse_protocol_mode() != vt100::MouseProtocolMode::None, "mouse"),
            (screen.mouse_protocol_encoding() != vt100::MouseProtocolEncoding::Default, "mouse encoding"),
            (styled || screen.fgcolor() != vt100::Color::Default, "attributes"),
        ];
        faults.into_iter().filter(|(found, _)| *found).map(|(_, fault)| fault).collect()
    }

    /// Moves what is due in both directions, and says whether the program had written anything.
    fn exchange(&mut self) -> bool {
        let mut bytes = [0; 4096];
        let read = self.master.as_ref().map_or(Err(Errno::IO), |master| {
            let _ = poll(&mut [PollFd::new(master, PollFlags::IN)], Some(&TICK.try_into().unwrap()));
            rustix::io::read(master, &mut bytes)
        });
        if read == Err(Errno::IO) {
            std::thread::sleep(TICK);
        }
        let count = read.unwrap_or(0);
        self.link.carry_down(&bytes[..count]);
        let shown = arrived(&self.link.down);
        self.link.down.drain(..shown.len());
        match self.parser.callbacks_mut().is_latin_1 {
            true => self.parser.process(shown.iter().copied().map(char::from).collect::<String>().as_bytes()),
            false => self.parser.process(&shown),
        }
        self.output.extend(shown);
        self.link.carry_up(&std::mem::take(&mut self.parser.callbacks_mut().answers));
        self.deliver_keys();
        // A large frame comes in pieces, and half of one is not worth looking at.
        if count >= 1024 {
            self.exchange();
        }
        count > 0
    }

    fn deliver_keys(&mut self) {
        let keys = arrived(&self.link.up);
        if let (Some(master), false) = (&self.master, keys.is_empty()) {
            self.link.up.drain(..rustix::io::write(master, &keys).unwrap_or(0));
        }
    }
}

impl Drop for Pty {
    fn drop(&mut self) {
        let _ = self.child.kill();
        let _ = self.child.wait();
    }
}
