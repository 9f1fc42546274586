//! The notebook through a real OpenSSH server, which each test starts on loopback.

use std::fs;
use std::net::{TcpListener, TcpStream};
use std::process::{Child, Command, Stdio};
use std::time::{Duration, Instant};

use rustix::process::Signal;
use tempfile::TempDir;

use crate::pty::{self, DOWNHILL, LEFT, Pty};
use crate::terminal::Bowl;

const SSHD: &str = "/usr/sbin/sshd";

struct Server {
    process: Child,
    port: u16,
    folder: TempDir,
}

impl Server {
    /// A server that admits this user with a fresh key, with `settings` added to its configuration.
    fn start(settings: &str) -> Option<Self> {
        if !crate::has(&["test", "-x", SSHD]) {
            return None;
        }
        // The server insists on this folder when it is run by root, who can make it.
        let _ = fs::create_dir_all("/run/sshd");
        let folder = TempDir::new().unwrap();
        for key in ["host", "user"] {
            let mut keygen = Command::new("ssh-keygen");
            keygen.args(["-q", "-t", "ed25519", "-N", "", "-f", key]).current_dir(&folder);
            assert!(keygen.status().unwrap().success());
        }
        let port = TcpListener::bind("127.0.0.1:0").unwrap().local_addr().unwrap().port();
        let path = folder.path().display();
        let configuration = format!(
            "ListenAddress 127.0.0.1:{port}\nHostKey {path}/host\nAuthorizedKeysFile {path}/user.pub\nPidFile none\n\
             StrictModes no\nUsePAM no\nPasswordAuthentication no\nLogLevel ERROR\n\
             SetEnv DOWNHILL_STATE_DIR={path}/state LANG=C.UTF-8\n{settings}\n"
        );
        let file = folder.path().join("sshd_config");
        fs::write(&file, configuration).unwrap();
        let process = Command::new(SSHD).args(["-D", "-e", "-f"]).arg(file).stderr(Stdio::null()).spawn().unwrap();
        let server = Self { process, port, folder };
        let end = Instant::now() + Duration::from_secs(30);
        while TcpStream::connect(("127.0.0.1", port)).is_err() {
            assert!(Instant::now() < end, "sshd did not start");
            std::thread::sleep(Duration::from_millis(10));
        }
        Some(server)
    }

    /// `ssh` in a terminal, with these options and this command.
    fn connect(&self, options: &[&str], command: &str) -> Pty {
        let fixed = format!(
            "-F /dev/null -i user -o IdentitiesOnly=yes -o BatchMode=yes -o UserKnownHostsFile=known \
             -o StrictHostKeyChecking=accept-new -p {} 127.0.0.1",
            self.port
        );
        let arguments: Vec<&str> = options.iter().copied().chain(fixed.split(' ')).chain([command]).collect();
        pty::command("ssh", &arguments).folder(self.folder.path()).spawn()
    }
}

impl Drop for Server {
    fn drop(&mut self) {
        let _ = self.process.kill();
        let _ = self.process.wait();
    }
}

fn opening(bowl: &Bowl) -> String {
    format!("'{DOWNHILL}' '{}/bowl.toml'", bowl.0.path().display())
}

#[test]
fn a_learner_steps_resizes_and_quits_over_ssh() {
    let Some(server) = Server::start("") else { return };
    let bowl = Bowl::new();
    let mut ssh = server.connect(&["-t"], &opening(&bowl));
    // Each step multiplies x by 1 − 2 × 0.01.
    ssh.wait_for_step(0).send("  ").wait_for("0.9604").send(LEFT).wait_for_step(1);
    ssh.resize(120, 40)
        .wait_until("a footer on row 40", |ssh| ssh.text().lines().nth(39).is_some_and(|row| row.contains("quit")));
    assert_eq!(ssh.send("\x1a ").wait_for_step(2).send("q").exit_code(), 0);
    assert_eq!(ssh.left_behind(), [""; 0]);
}

#[test]
fn a_learner_who_is_cut_off_comes_back_to_the_same_step() {
    let Some(server) = Server::start("") else { return };
    let bowl = Bowl::new();
    let ended = bowl.0.path().join("ended");
    let mut ssh = server.connect(&["-t"], &format!("trap : HUP; {}; touch '{}'", opening(&bowl), ended.display()));
    ssh.wait_for_step(0).send("7 ").wait_for_step(7).signal(Signal::KILL);
    ssh.wait_until("the notebook to end", |_| ended.exists());
    server.connect(&["-t"], &opening(&bowl)).wait_for_step(7);
}

#[test]
fn ssh_without_a_terminal_is_told_to_ask_for_one() {
    let Some(server) = Server::start("") else { return };
    let mut ssh = server.connect(&[], &format!("'{DOWNHILL}'"));
    assert_eq!(ssh.wait_for("`ssh -t`").exit_code(), 1);
}

#[test]
fn the_recipe_for_a_schools_own_sshd_gives_the_course_and_nothing_else() {
    let page = include_str!("../../docs/class.md");
    let recipe = page.split("```").find_map(|block| block.strip_prefix("text\nMatch Group learners")).unwrap();
    let group = String::from_utf8(Command::new("id").arg("-gn").output().unwrap().stdout).unwrap();
    let settings = format!("Match Group {}{}", group.trim(), recipe.replace("/usr/local/bin/downhill", DOWNHILL));
    let Some(server) = Server::start(&settings) else { return };

    let made = server.folder.path().join("made");
    let mut ssh = server.connect(&["-t"], &format!("touch '{}'", made.display()));
    assert_eq!(ssh.wait_for("Rolling downhill").send("q").exit_code(), 0);
    assert!(!made.exists());

    let mut tunnel = server.connect(&["-W", &format!("127.0.0.1:{}", server.port)], "");
    assert_eq!(tunnel.wait_for("administratively prohibited").exit_code(), 255);
}
