//! A class with a small course, its server on loopback, and real OpenSSH clients that reach nothing else.

use std::fs;
use std::io::{BufRead, BufReader};
use std::os::unix::fs::PermissionsExt;
use std::path::PathBuf;
use std::process::{Child, Command, Output, Stdio};

use rustix::process::{Pid, Signal, kill_process};
use tempfile::TempDir;

use crate::pty::{self, DOWNHILL, Launch, Pty};

const SLOPES: &str = r#"title = "Slopes"
[[cell]]
text = "Walk down."
descent = { function = "x^2", start = { x = 1 }, rate = 0.1, steps = 1000 }
[[cell]]
id = "direction"
text = "A question."
[cell.quiz]
question = "Which way is down?"
choices = [{ text = "Against the slope", correct = true }, { text = "=With the slope" }, { text = "Sideways" }]
"#;
const RATES: &str = r#"title = "Rates"
[[cell]]
id = "arrive"
text = "Get there."
descent = { function = "x^2", start = { x = 1 }, rate = 0.1, steps = 10 }
challenge = { goal = "cost < 1e-6", adjust = ["rate"], solution = { rate = 0.3 } }
"#;

#[derive(Clone)]
pub struct Login {
    pub name: String,
    pub passphrase: String,
}

impl Login {
    pub fn new(name: &str, passphrase: &str) -> Self {
        Self { name: name.into(), passphrase: passphrase.into() }
    }
}

pub struct Classroom {
    folder: TempDir,
    server: Option<Child>,
    /// What the server printed as it started.
    pub announcement: String,
    pub port: String,
}

impl Classroom {
    pub fn new() -> Self {
        let room =
            Self { folder: TempDir::new().unwrap(), server: None, announcement: String::new(), port: "0".into() };
        fs::create_dir(room.path("course")).unwrap();
        room.write("course/1-slopes.toml", SLOPES);
        room.write("course/2-rates.toml", RATES);
        room.write("askpass", "#!/bin/sh\necho \"$PASSPHRASE\"");
        fs::set_permissions(room.path("askpass"), fs::Permissions::from_mode(0o700)).unwrap();
        room
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.folder.path().join(name)
    }

    pub fn write(&self, name: &str, text: &str) {
        fs::write(self.path(name), text).unwrap();
    }

    pub fn command(&self, program: &str) -> Command {
        let mut command = Command::new(program);
        command.current_dir(&self.folder).env("DOWNHILL_STATE_DIR", self.path("state")).stdin(Stdio::null());
        command
    }

    pub fn downhill(&self, arguments: &[&str]) -> Output {
        self.command(DOWNHILL).args(arguments).output().unwrap()
    }

    /// The output of a command that must succeed.
    pub fn teacher(&self, arguments: &[&str]) -> String {
        let output = self.downhill(arguments);
        assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
        String::from_utf8(output.stdout).unwrap()
    }

    /// Runs `roster add` or `roster reset`.
    pub fn roster(&self, action: &str, name: &str) -> Login {
        let handout = self.teacher(&["roster", action, name, "--format", "json"]);
        let handout: serde_json::Value = serde_json::from_str(&handout).unwrap();
        Login::new(handout[0]["login"].as_str().unwrap(), handout[0]["passphrase"].as_str().unwrap())
    }

    /// Makes a key pair in NAME and NAME.pub.
    pub fn make_key(&self, name: &str, kind: &str) {
        assert!(self.command("ssh-keygen").args(["-q", "-N", "", "-t", kind, "-f", name]).status().unwrap().success());
    }

    pub fn serve(&mut self, options: &[&str]) {
        let mut command = self.command(DOWNHILL);
        command.args(["serve", "course", "--port", "0"]).args(options).stdout(Stdio::piped());
        let server = self.server.insert(command.stderr(fs::File::create(self.path("log")).unwrap()).spawn().unwrap());
        let lines = BufReader::new(server.stdout.as_mut().unwrap()).lines().map(Result::unwrap);
        self.announcement = lines.take_while(|line| !line.contains("Ctrl-C")).collect::<Vec<_>>().join("\n");
        self.port = self.announced("ssh -p");
    }

    /// The word that follows a label in the server's announcement.
    pub fn announced(&self, label: &str) -> String {
        let (_, rest) = self.announcement.split_once(label).unwrap_or_else(|| panic!("no {label}: {}", self.log()));
        rest.split_whitespace().next().unwrap().to_owned()
    }

    pub fn log(&self) -> String {
        fs::read_to_string(self.path("log")).unwrap()
    }

    pub fn server(&self) -> Pid {
        Pid::from_child(self.server.as_ref().unwrap())
    }

    pub fn stop(&mut self, signal: Signal) -> std::process::ExitStatus {
        kill_process(self.server(), signal).unwrap();
        self.server.take().unwrap().wait().unwrap()
    }

    /// Options that keep a client from the user's own keys and settings. It remembers the first host key that it meets.
    fn options(&self, login: &Login) -> Vec<String> {
        let (port, user) = (format!("Port={}", self.port), format!("User={}", login.name));
        let settings = [
            "UserKnownHostsFile=known_hosts",
            "StrictHostKeyChecking=accept-new",
            "HostKeyAlias=class",
            "IdentityAgent=none",
            "IdentityFile=none",
            "NumberOfPasswordPrompts=1",
            "SendEnv=LANG",
            &port,
            &user,
        ];
        settings.iter().map(|setting| format!("-o{setting}")).chain(["-F/dev/null".into()]).collect()
    }

    fn askpass(&self, login: &Login) -> [(&str, PathBuf); 3] {
        let passphrase = ("PASSPHRASE", login.passphrase.as_str().into());
        [("SSH_ASKPASS", self.path("askpass")), ("SSH_ASKPASS_REQUIRE", "force".into()), passphrase]
    }

    /// `ssh` or `sftp` with no terminal. The host is still to be named.
    pub fn client(&self, program: &str, login: &Login) -> Command {
        let mut command = self.command(program);
        command.args(self.options(login)).envs(self.askpass(login));
        command
    }

    /// `ssh` in a terminal. The given options win over the usual ones.
    pub fn terminal(&self, login: &Login, options: &[&str]) -> Launch {
        let usual = self.options(login);
        let arguments = [options, &usual.iter().map(String::as_str).collect::<Vec<_>>(), &["127.0.0.1"]].concat();
        let launch = pty::command("ssh", &arguments).folder(self.folder.path());
        self.askpass(login).into_iter().fold(launch, |launch, (name, value)| launch.env(name, value))
    }

    pub fn join(&self, login: &Login) -> Pty {
        self.terminal(login, &[]).spawn()
    }

    /// Drops the link with no goodbye, and waits for the server to have closed the notebook.
    pub fn cut_off(&self, learner: &mut Pty) {
        let departures = || self.log().matches(" left").count();
        let before = departures();
        learner.signal(Signal::KILL).wait_until("the server to notice", |_| departures() > before);
    }
}

impl Drop for Classroom {
    fn drop(&mut self) {
        if self.server.is_some() {
            self.stop(Signal::TERM);
        }
    }
}
