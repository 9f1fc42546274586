//! The notebook on any terminal and any link.

mod clients;
mod ending;
mod keys;
mod links;
mod output;

use std::fs;

use tempfile::TempDir;

use crate::pty::{self, DOWNHILL, Launch, Pty};

const CLEAN: [&str; 0] = [];

/// A lesson of one long descent, in a folder that also keeps its progress.
pub struct Bowl(pub TempDir);

impl Bowl {
    pub fn new() -> Self {
        let folder = TempDir::new().unwrap();
        let lesson = "title = 'A bowl'\n[[cell]]\ntext = 'Größe: $\\theta^2$ is **low** at 0. 勾配'\n\
            [cell.descent]\nfunction = 'x^2'\nstart = { x = 1 }\nrate = 0.01\nsteps = 5000\n";
        fs::write(folder.path().join("bowl.toml"), lesson).unwrap();
        Self(folder)
    }

    fn run(&self, program: &str, arguments: &[&str]) -> Launch {
        pty::command(program, arguments).folder(self.0.path()).state(&self.0.path().join("state"))
    }

    fn launch(&self) -> Launch {
        self.run(DOWNHILL, &["bowl.toml"])
    }

    pub fn open(&self) -> Pty {
        self.launch().spawn()
    }

    /// An interactive shell, with job control, that has just been told to open the lesson.
    fn in_shell(&self, launch: impl FnOnce(Launch) -> Launch) -> Pty {
        let mut shell = launch(self.run("bash", &["--norc", "--noediting", "-i"]).env("PS1", "shell> ")).spawn();
        shell.wait_for("shell>").send(format!("'{DOWNHILL}' bowl.toml\r")).wait_for_step(0);
        shell
    }
}
