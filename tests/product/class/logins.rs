//! Who gets in, and what they may ask for.

use std::fs;
use std::io::Read;
use std::net::TcpStream;
use std::process::{Command, Output};
use std::time::{Duration, Instant};

use rustix::process::Signal;

use super::classroom::{Classroom, Login};

fn assert_fails(output: Output, status: i32, cause: &str) {
    let said = String::from_utf8_lossy(&output.stderr);
    assert!(output.status.code() == Some(status) && said.contains(cause), "{}: {said}", output.status);
}

fn assert_denied(room: &Classroom, login: &Login, options: &[&str]) {
    let output = room.client("ssh", login).args(options).arg("127.0.0.1").output().unwrap();
    assert_fails(output, 255, "Permission denied (publickey,password)");
}

#[test]
fn one_command_serves_guests_on_loopback_until_there_is_a_roster() {
    let mut room = classroom!();
    room.serve(&[]);
    assert!(room.announcement.contains(&format!("ssh -p {} NAME@127.0.0.1\n", room.port)), "{}", room.announcement);
    let [guest, other, again] = ["grace", "emmy", "Grace"].map(|name| Login::new(name, &room.announced("Passphrase:")));
    room.join(&guest).wait_for_step(0).send("3 q").exit_code();
    room.join(&other).wait_for_step(0).send("q").exit_code();
    let mut first = room.join(&again);
    first.wait_for_step(3);
    assert!(room.teacher(&["report"]).starts_with("learner  at   1    2\nemmy     1.1  0/1  -\ngrace "));

    let seen = Command::new("ssh-keygen").arg("-lf").arg(room.path("known_hosts")).output().unwrap().stdout;
    assert!(String::from_utf8(seen).unwrap().contains(&room.announced("Host key:")));

    let ada = room.roster("add", "Ada");
    first.wait_for("no longer works");
    assert_denied(&room, &guest, &[]);
    assert_denied(&room, &Login::new("ada", &guest.passphrase), &[]);
    room.join(&ada).wait_for_step(0);
}

#[test]
fn a_list_of_names_gives_passphrases_once_and_brings_back_nobody_who_was_removed() {
    let mut room = classroom!();
    room.write("names.txt", "\u{feff}Zoë O'Neil\r\n\r\nAlan Turing\r\nalan turing\r\n");
    room.serve(&["--roster", "names.txt"]);
    let zoe = Login::new("zoe.oneil", &room.announced("zoe.oneil"));
    assert!(room.log().contains("also on line 3"), "{}", room.log());

    room.stop(Signal::INT);
    room.teacher(&["roster", "remove", "Alan Turing"]);
    room.serve(&["--roster", "names.txt"]);
    assert!(room.announcement.starts_with("Learners type:"), "{}", room.announcement);
    let listed = room.teacher(&["roster", "list", "--format", "csv"]);
    assert_eq!(listed, "\u{feff}name,login,logs in with\nZoë O'Neil,zoe.oneil,passphrase\n");
    room.join(&zoe).wait_for_step(0);
}

#[test]
fn wrong_credentials_are_refused_slowly_and_all_alike() {
    let mut room = classroom!();
    let [ada, alan] = ["Ada", "Alan"].map(|name| room.roster("add", name));
    room.serve(&[]);
    for name in ["ada", "nobody", "../learners"] {
        let began = Instant::now();
        assert_denied(&room, &Login::new(name, &alan.passphrase), &[]);
        assert!(began.elapsed() >= Duration::from_secs(1));
    }
    assert_denied(&room, &ada, &["-oPreferredAuthentications=none,keyboard-interactive"]);
    assert!(!room.log().contains("nobody") && !room.log().contains("../"), "{}", room.log());
    room.join(&ada).wait_for_step(0);
}

#[test]
fn a_mistyped_passphrase_can_be_typed_again() {
    let mut room = classroom!();
    let ada = room.roster("add", "Ada");
    room.serve(&[]);
    room.write("askpass", &format!("#!/bin/sh\n[ -e tried ] && echo {} || echo typo | tee tried", ada.passphrase));
    room.terminal(&ada, &["-oNumberOfPasswordPrompts=2"]).spawn().wait_for_step(0);
    assert!(room.log().contains("login refused for ada"));
}

#[test]
fn a_key_of_any_usual_kind_admits_its_own_learner_and_no_other() {
    let mut room = classroom!();
    room.serve(&[]);
    for kind in ["ed25519", "ecdsa", "rsa"] {
        room.make_key(kind, kind);
        room.teacher(&["roster", "add", kind, "--key", &format!("{kind}.pub")]);
        room.terminal(&Login::new(kind, ""), &["-oBatchMode=yes", "-i", "ed25519", "-i", kind])
            .spawn()
            .wait_for_step(0);
    }
    assert_denied(&room, &Login::new("ecdsa", ""), &["-i", "ed25519"]);
}

#[test]
fn removing_or_resetting_a_learner_ends_their_notebook_and_their_passphrase() {
    let mut room = classroom!();
    let [ada, alan] = ["Ada", "Alan"].map(|name| room.roster("add", name));
    room.serve(&[]);
    let mut notebooks = [&ada, &alan].map(|login| room.join(login));
    for notebook in &mut notebooks {
        notebook.wait_for_step(0).send("4 ").wait_for_step(4);
    }
    let renewed = room.roster("reset", "ada");
    notebooks[0].wait_for("no longer works");
    notebooks[1].send(" ").wait_for_step(5);
    room.teacher(&["roster", "remove", "alan"]);
    for (notebook, login) in notebooks.iter_mut().zip([&ada, &alan]) {
        assert_eq!(notebook.wait_for("no longer works").exit_code(), 1);
        assert_eq!(notebook.left_behind(), [""; 0]);
        assert_denied(&room, login, &[]);
    }
    room.join(&renewed).wait_for_step(4);
}

#[test]
fn commands_file_transfer_and_forwarding_are_refused() {
    let mut room = classroom!();
    let ada = room.roster("add", "Ada");
    room.serve(&[]);
    let own_port = format!("127.0.0.1:{}", room.port);
    let ssh = |arguments: &[&str]| room.client("ssh", &ada).args(arguments).output().unwrap();
    assert_fails(ssh(&["127.0.0.1", "touch made"]), 255, "exec request failed");
    assert_fails(ssh(&["-tt", "127.0.0.1", "touch made"]), 255, "exec request failed");
    assert!(!room.path("made").exists());
    assert_fails(room.client("sftp", &ada).arg("127.0.0.1").output().unwrap(), 255, "subsystem request failed");
    assert_fails(ssh(&["-W", &own_port, "127.0.0.1"]), 255, "administratively prohibited");
    let remote = ["-N", "-oExitOnForwardFailure=yes", "-R", &format!("127.0.0.1:0:{own_port}"), "127.0.0.1"];
    assert_fails(ssh(&remote), 255, "remote port forwarding failed");
    assert_fails(ssh(&["-T", "127.0.0.1"]), 1, "ssh -t");
}

#[test]
fn a_client_that_never_logs_in_is_dropped() {
    let mut room = Classroom::new();
    room.serve(&["--login-seconds", "0.2"]);
    let mut silent = TcpStream::connect(format!("127.0.0.1:{}", room.port)).unwrap();
    silent.set_read_timeout(Some(Duration::from_secs(30))).unwrap();
    let mut heard = String::new();
    silent.read_to_string(&mut heard).unwrap();
    assert_eq!(heard, "SSH-2.0-downhill\r\n");
}

#[test]
fn a_teachers_slips_are_explained_and_change_nothing() {
    let mut room = Classroom::new();
    room.write("names.txt", "Ada\n");
    assert_fails(room.downhill(&["roster", "add", "names.txt"]), 2, "--from");
    assert_fails(room.downhill(&["roster", "add", "Ada", "--key", "names.txt"]), 1, "not an SSH public key");
    assert_fails(room.downhill(&["roster", "remove", "Ada"]), 1, "not on the roster");

    room.serve(&[]);
    let taken = room.downhill(&["serve", "course", "--port", &room.port, "--roster", "names.txt"]);
    assert_fails(taken, 1, "choose another port");
    room.write("course/3-broken.toml", "title = 3");
    assert_fails(room.downhill(&["serve", "course", "--port", "0"]), 1, "3-broken.toml:1");
    assert!(!fs::exists(room.path("state/class/roster.json")).unwrap());
}
