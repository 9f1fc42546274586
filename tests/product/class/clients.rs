//! The SSH clients that a class brings, other than OpenSSH with its usual settings. None of them sends a locale.

use std::fs;

use super::classroom::{Classroom, Login};
use crate::has;
use crate::pty::{self, Launch};

const CHINESE: &str = "title = '梯度下降'\n[[cell]]\ntext = '沿着斜坡往下走。'\n\
    descent = { function = 'x^2', start = { x = 1 }, rate = 0.1 }";

fn class_in_chinese() -> (Classroom, Login) {
    let mut room = Classroom::new();
    room.write("course/1-slopes.toml", CHINESE);
    let login = room.roster("add", "Ada");
    room.serve(&[]);
    (room, login)
}

fn assert_works_in_unicode(client: Launch) {
    let mut learner = client.spawn();
    learner.wait_for("沿着斜坡往下走。").wait_for("←").send("  ").wait_for_step(2);
    assert_eq!(learner.send("q").exit_code(), 0);
}

#[test]
fn putty_gets_unicode_and_logs_in_with_a_key_from_puttygen() {
    if !has(&["plink", "-V"]) {
        return;
    }
    let (room, login) = class_in_chinese();
    let plink = |options: &[&str]| {
        let host_key = room.announced("Host key:");
        let usual = ["-batch", "-no-antispoof", "-noagent", "-hostkey", &host_key, "-P", &room.port, "ada@127.0.0.1"];
        pty::command("plink", &[options, &usual].concat()).folder(&room.path(""))
    };
    assert_works_in_unicode(plink(&["-pw", &login.passphrase]));

    for arguments in ["-t ed25519 --new-passphrase /dev/null -o ada.ppk", "ada.ppk -O public -o ada.pub"] {
        assert!(room.command("puttygen").args(arguments.split(' ')).status().unwrap().success());
    }
    let refusal = room.downhill(&["roster", "reset", "ada", "--key", "ada.ppk"]).stderr;
    assert!(String::from_utf8(refusal).unwrap().contains("this is a private key"));
    room.teacher(&["roster", "reset", "ada", "--key", "ada.pub"]);
    plink(&["-i", "ada.ppk"]).spawn().wait_for_step(2);
}

#[test]
fn dropbear_gets_unicode() {
    if !has(&["dbclient", "-V"]) {
        return;
    }
    let (room, login) = class_in_chinese();
    let client = pty::command("dbclient", &["-y", "-p", &room.port, "ada@127.0.0.1"]);
    assert_works_in_unicode(client.env("DROPBEAR_PASSWORD", &login.passphrase));
}

#[test]
fn paramiko_gets_in_at_its_first_attempt() {
    const SCRIPT: &str = "import sys, paramiko
link = paramiko.Transport(('127.0.0.1', int(sys.argv[1])))
link.connect(username='ada', password=sys.argv[2])
shell = link.open_session()
shell.get_pty('xterm')
shell.invoke_shell()
shell.settimeout(30)
shell.send('7 q')
shell.makefile('rb').read()
sys.exit(shell.recv_exit_status())";
    if !has(&["/usr/bin/python3", "-c", "import paramiko"]) || !has(&["ssh", "-V"]) {
        return;
    }
    let (room, login) = class_in_chinese();
    let mut python = room.command("/usr/bin/python3");
    assert!(python.args(["-c", SCRIPT, &room.port, &login.passphrase]).status().unwrap().success());
    room.join(&login).wait_for_step(7);
}

#[test]
fn a_client_with_only_nist_curves_gets_in_and_one_with_nothing_in_common_is_logged() {
    let mut room = classroom!();
    let ada = room.roster("add", "Ada");
    room.serve(&[]);
    let like_jsch = ["KexAlgorithms=ecdh-sha2-nistp256", "HostKeyAlgorithms=ecdsa-sha2-nistp256", "Ciphers=aes128-ctr"];
    let mut learner = room.terminal(&ada, &like_jsch.map(|option| ["-o", option]).concat()).spawn();
    learner.wait_for_step(0);
    let seen = room.command("ssh-keygen").args(["-lf", "known_hosts"]).output().unwrap().stdout;
    assert!(String::from_utf8(seen).unwrap().contains(&room.announced("or:")));

    room.client("ssh", &ada).args(["-oKexAlgorithms=diffie-hellman-group1-sha1", "127.0.0.1"]).output().unwrap();
    learner.wait_until("the log", |_| room.log().contains("127.0.0.1 has no kex algorithm in common"));
}

#[test]
fn a_dsa_key_is_refused_since_it_could_never_log_in() {
    if !has(&["puttygen", "-V"]) {
        return;
    }
    let room = Classroom::new();
    for arguments in ["-q -t dsa -b 1024 --new-passphrase /dev/null -o ada.ppk", "ada.ppk -L -o ada.pub"] {
        assert!(room.command("puttygen").args(arguments.split(' ')).output().unwrap().status.success());
    }
    let refusal = room.downhill(&["roster", "add", "Ada", "--key", "ada.pub"]).stderr;
    assert!(String::from_utf8(refusal).unwrap().contains("a DSA key"));
    assert!(!fs::exists(room.path("state/class/roster.json")).unwrap());
}

#[cfg(target_os = "linux")]
#[test]
fn a_file_system_with_no_locks_keeps_the_roster_and_the_progress() {
    if !has(&["strace", "-V"]) {
        return;
    }
    let room = Classroom::new();
    let without_locks = |arguments: &[&str]| {
        let strace = ["-f", "-o", "trace", "-e", "trace=flock", "-e", "inject=flock:error=ENOLCK", pty::DOWNHILL];
        pty::command("strace", &[&strace, arguments].concat()).folder(&room.path("")).state(&room.path("state")).spawn()
    };
    assert_eq!(without_locks(&["roster", "add", "Ada"]).exit_code(), 0);
    assert_eq!(without_locks(&["course"]).wait_for_step(0).send("3 q").exit_code(), 0);
    assert!(fs::read_to_string(room.path("trace")).unwrap().contains("ENOLCK"));
    without_locks(&["course"]).wait_for_step(3).send("q").exit_code();
}
