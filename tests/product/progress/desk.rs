//! A learner with a small course and a state folder.

use std::fs;
use std::path::PathBuf;

use tempfile::TempDir;

use crate::pty::{self, Pty};

pub const DESCENT: &str = "[[cell]]\ntext = 'Walk.'\ndescent = { function = 'x^2', start = { x = 1 }, rate = 0.1 }\n";

pub fn quiz(id: &str) -> String {
    format!(
        "[[cell]]\nid = '{id}'\nquiz = {{ question = 'Ask {id}', choices = [{{ text = 'no' }}, {{ text = 'yes', correct = true }}] }}\n"
    )
}

/// A course of one lesson, and a learner's state folder.
pub struct Desk(pub TempDir);

impl Desk {
    pub fn new() -> Self {
        let desk = Self(tempfile::tempdir().unwrap());
        fs::create_dir_all(desk.path("course")).unwrap();
        desk.write("course/1-walk.toml", &format!("title = 'Walk'\n{DESCENT}{}{}", quiz("first"), quiz("second")));
        desk
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    pub fn write(&self, name: &str, text: &str) {
        fs::write(self.path(name), text).unwrap();
    }

    pub fn start(&self, arguments: &[&str]) -> Pty {
        pty::downhill(arguments).folder(self.0.path()).state(&self.path("state")).spawn()
    }

    /// No file can grow past 0 bytes.
    pub fn start_on_a_full_disk(&self, arguments: &[&str]) -> Pty {
        let arguments = [&["-c", "trap '' XFSZ; ulimit -f 0; exec \"$0\" \"$@\"", pty::DOWNHILL], arguments].concat();
        pty::command("sh", &arguments).folder(self.0.path()).state(&self.path("state")).spawn()
    }

    /// Opens a lesson, types the keys and quits.
    pub fn play(&self, lesson: &str, keys: &str) {
        quit(self.start(&[lesson]).wait_for("quit").send(keys));
    }

    /// What a command that must succeed prints.
    pub fn printed(&self, arguments: &[&str]) -> String {
        let mut command = std::process::Command::new(pty::DOWNHILL);
        command.args(arguments).current_dir(self.0.path()).env("DOWNHILL_STATE_DIR", self.path("state"));
        let output = command.output().unwrap();
        assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
        String::from_utf8(output.stdout).unwrap()
    }

    pub fn listed(&self, course: &str) -> String {
        self.printed(&["list", course])
    }

    /// The last column of `list`.
    pub fn standings(&self, course: &str) -> Vec<String> {
        self.listed(course).lines().map(|line| line.rsplit("  ").next().unwrap().to_owned()).collect()
    }

    /// Runs a shell script, as an author would to rename and edit files.
    pub fn shell(&self, script: &str) {
        assert!(
            std::process::Command::new("sh").args(["-ec", script]).current_dir(&self.0).status().unwrap().success()
        );
    }

    /// Replaces some text in a file, saving it as editors do that write a new file and rename it.
    pub fn edit(&self, name: &str, old: &str, new: &str) {
        let text = fs::read_to_string(self.path(name)).unwrap();
        assert!(text.contains(old), "no {old} in {text}");
        self.write("edited", &text.replace(old, new));
        fs::rename(self.path("edited"), self.path(name)).unwrap();
    }

    pub fn file(&self, extension: &str) -> Option<PathBuf> {
        let files = fs::read_dir(self.path("state")).into_iter().flatten().flatten().map(|entry| entry.path());
        { files }.find(|path| path.extension().is_some_and(|found| found == extension))
    }

    pub fn saved(&self) -> String {
        fs::read_to_string(self.path("state/progress-2.toml")).unwrap_or_default()
    }
}

pub fn quit(notebook: &mut Pty) {
    assert_eq!(notebook.send("q").exit_code(), 0);
}
