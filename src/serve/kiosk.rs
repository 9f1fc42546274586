//! One learner's notebook: a `downhill --kiosk` process in a pty, with nothing of the server's environment.

use std::collections::BTreeMap;
use std::ffi::OsString;
use std::io;
use std::path::{Path, PathBuf};
use std::process::ExitStatus;

use pty_process::{Command, Pty, Size};
use rustix::process::{Pid, Signal};
use rustix::termios::{self, InputModes, OptionalActions};
use tokio::process::Child;

use super::class::make_private;
use super::limits::{COLUMNS, GRACE, ROWS};

const LOCALE: [&str; 3] = ["LANG", "LC_ALL", "LC_CTYPE"];

/// What a client may say about its terminal.
#[derive(Debug, Default)]
pub struct Terminal {
    /// None unless the client asked for a pty.
    pub size: Option<Size>,
    /// The terminal mode IUTF8, which PuTTY sends although it sends no locale.
    pub is_utf8: bool,
    variables: BTreeMap<&'static str, String>,
}

impl Terminal {
    pub fn set_kind(&mut self, term: String) {
        self.set("TERM", term);
    }

    /// Keeps the variable if it is one that names the locale.
    pub fn set_locale(&mut self, name: &str, value: String) {
        if let Some(name) = LOCALE.into_iter().find(|known| *known == name) {
            self.set(name, value);
        }
    }

    fn set(&mut self, name: &'static str, value: String) {
        if value.len() <= 64 && value.chars().all(|c| c.is_ascii_alphanumeric() || "-_.+@".contains(c)) {
            self.variables.insert(name, value);
        }
    }
}

/// A client's window, within bounds. Zero means that the client does not know.
pub fn window(columns: u32, rows: u32) -> Size {
    let clamp = |given: u32, usual, most: u16| if given == 0 { usual } else { given.min(most.into()) as u16 };
    Size::new(clamp(rows, 24, ROWS), clamp(columns, 80, COLUMNS))
}

/// How to start a notebook on the class's course.
#[derive(Clone, Debug)]
pub struct Launcher {
    pub program: PathBuf,
    /// What names the course, after `--kiosk`.
    pub arguments: Vec<OsString>,
}

impl Launcher {
    /// A new pty is briefly inheritable, so two of these must never run at once.
    pub fn launch(&self, terminal: &Terminal, progress: &Path) -> io::Result<Kiosk> {
        make_private(progress)?;
        let (pty, pts) = pty_process::open().map_err(io::Error::other)?;
        pty.resize(terminal.size.unwrap_or(window(0, 0))).map_err(io::Error::other)?;

        // Keys that arrive before the notebook has started wait for it, unechoed and unchanged.
        let mut modes = termios::tcgetattr(&pts)?;
        let output_modes = modes.output_modes;
        modes.make_raw();
        modes.output_modes = output_modes;
        modes.input_modes.set(InputModes::IUTF8, terminal.is_utf8);
        termios::tcsetattr(&pts, OptionalActions::Now, &modes)?;

        let command = Command::new(&self.program).arg("--kiosk").args(&self.arguments).kill_on_drop(true);
        let command = command.env_clear().envs(&terminal.variables).env("DOWNHILL_STATE_DIR", progress);
        // With one heap for all of its threads, the saver reuses the memory in which the progress was first read.
        let command = command.env("MALLOC_ARENA_MAX", "1");
        Ok(Kiosk { pty, process: Process(command.spawn(pts).map_err(io::Error::other)?) })
    }
}

pub struct Kiosk {
    pub pty: Pty,
    pub process: Process,
}

impl Kiosk {
    /// Hangs up, which has the notebook save and leave. One that does not is killed.
    pub async fn close(self) {
        let Self { pty, mut process } = self;
        drop(pty);
        process.exit().await;
    }
}

pub struct Process(Child);

impl Process {
    /// Asks the notebook to save, put the learner's terminal back and leave.
    pub fn interrupt(&self) {
        if let Some(pid) = self.0.id().and_then(|id| Pid::from_raw(id.cast_signed())) {
            rustix::process::kill_process(pid, Signal::TERM).ok();
        }
    }

    /// How the process ended, if it does so soon.
    pub async fn exit(&mut self) -> Option<ExitStatus> {
        tokio::time::timeout(GRACE, self.0.wait()).await.ok()?.ok()
    }
}

#[cfg(test)]
mod tests {
    use std::os::unix::fs::PermissionsExt;

    use tokio::io::AsyncReadExt;

    use super::*;

    #[tokio::test]
    async fn a_notebook_gets_a_bounded_window_its_terminal_and_its_locale_and_nothing_else() {
        let folder = tempfile::tempdir().unwrap();
        let program = folder.path().join("notebook");
        std::fs::write(&program, "#!/bin/sh\necho \"$@\"; stty size; env | grep -Ev '^(PWD|SHLVL|_)=' | sort").unwrap();
        std::fs::set_permissions(&program, std::fs::Permissions::from_mode(0o700)).unwrap();

        let mut terminal = Terminal { size: Some(window(1 << 16, 0)), ..Terminal::default() };
        terminal.set_kind("vt100".into());
        for (name, value) in [("LANG", "de_DE.UTF-8"), ("LC_ALL", "../x"), ("DOWNHILL_STATE_DIR", "x"), ("TZ", "x")] {
            terminal.set_locale(name, value.into());
        }
        let launcher = Launcher { program, arguments: vec!["course".into()] };
        let mut shown = Vec::new();
        launcher.launch(&terminal, folder.path()).unwrap().pty.read_to_end(&mut shown).await.ok();

        let state = format!("DOWNHILL_STATE_DIR={}", folder.path().display());
        let expected = ["--kiosk course", "24 320", &state, "LANG=de_DE.UTF-8", "MALLOC_ARENA_MAX=1", "TERM=vt100"];
        assert_eq!(String::from_utf8(shown).unwrap().lines().collect::<Vec<_>>(), expected);
    }
}
