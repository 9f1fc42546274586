//! What is sent to each kind and size of terminal.

use std::time::Duration;

use super::Bowl;
use crate::pty::Pty;

fn has_braille(pty: &Pty) -> bool {
    pty.text().contains(|c| ('\u{2801}'..='\u{28ff}').contains(&c))
}

/// The parameters and final letter of each control sequence that has been sent.
fn sequences(pty: &Pty) -> Vec<(String, char)> {
    let split = |text: &str| {
        let (end, letter) = text.char_indices().find(|(_, c)| c.is_ascii_alphabetic())?;
        Some((text[..end].to_owned(), letter))
    };
    String::from_utf8_lossy(pty.output()).split("\x1b[").skip(1).filter_map(split).collect()
}

/// Every attribute and colour that has been set.
fn renditions(pty: &Pty) -> Vec<u8> {
    let codes = |(codes, _): (String, char)| codes.split(';').filter_map(|code| code.parse().ok()).collect::<Vec<_>>();
    sequences(pty).into_iter().filter(|(_, letter)| *letter == 'm').flat_map(codes).collect()
}

/// The notebook after some steps, the help and a quit, and whether it showed Braille.
fn tour(name: &str, value: &str) -> (Pty, bool) {
    let bowl = Bowl::new();
    let mut pty = bowl.launch().env(name, value).spawn();
    let braille = has_braille(pty.wait_for_step(0).send("25 ").wait_for_step(25).wait_for("quit"));
    pty.send("?").wait_until("help", |pty| pty.step().is_none()).send("\x03").exit_code();
    (pty, braille)
}

#[test]
fn each_terminal_gets_only_what_it_can_show() {
    let cases = [
        ("TERM", "xterm-256color", true, true),
        ("TERM", "screen", true, true),
        ("TERM", "tmux", true, true),
        ("TERM", "linux", false, true),
        ("TERM", "vt100", false, false),
        ("LANG", "C", false, true),
        ("LC_ALL", "POSIX", false, true),
        ("NO_COLOR", "1", true, false),
        ("NO_COLOR", "", true, true),
    ];
    for (name, value, unicode, colour) in cases {
        let (pty, braille) = tour(name, value);
        let codes = renditions(&pty);
        let seen = (braille, !pty.output().is_ascii(), codes.iter().any(|code| *code > 7));
        assert_eq!(seen, (unicode, unicode, colour), "{name}={value}");
        assert!(codes.contains(&1), "{name}={value} has no bold");
        // No background, and none of black, yellow, white and grey, each of which some theme hides.
        assert!(codes.iter().all(|code| [1, 2, 4, 7, 31, 32, 35, 36, 39, 94].contains(code)), "{codes:?}");
        assert!(sequences(&pty).iter().all(|(_, letter)| "ABCDHJKhlmnr".contains(*letter)), "beyond a VT100");
    }
}

#[test]
fn one_key_switches_to_ascii_and_is_remembered() {
    let bowl = Bowl::new();
    let mut pty = bowl.open();
    pty.wait_until("Braille", |pty| has_braille(pty))
        .send("a")
        .wait_until("ASCII", |pty| pty.text().replace("勾配", "").is_ascii());
    pty.send("q").exit_code();
    let mut pty = bowl.open();
    assert!(String::from_utf8_lossy(pty.wait_for_step(0).output()).replace(['勾', '配'], "").is_ascii());
    pty.send("a").wait_until("Braille", |pty| has_braille(pty));
}

#[test]
fn a_phone_is_enough_and_anything_smaller_asks_for_room() {
    let bowl = Bowl::new();
    let mut pty = bowl.launch().size(40, 15).spawn();
    pty.wait_for_step(0).send(" ").wait_for_step(1).resize(30, 8).wait_for("40");
    assert_eq!(pty.step(), None);
    for (columns, rows) in [(1, 1), (2, 200), (200, 2), (0, 0), (0, 5), (3000, 1000)] {
        let before = pty.output().len();
        pty.resize(columns, rows).wait_until("a frame", |pty| pty.output().len() > before);
    }
    pty.resize(80, 24).wait_for_step(1).send(" ").wait_for_step(2);
}

#[test]
fn a_terminal_that_reports_no_size_is_taken_for_80_by_24() {
    let bowl = Bowl::new();
    let mut pty = bowl.launch().size(0, 0).spawn();
    pty.wait_for_step(0)
        .wait_until("the footer", |pty| pty.text().lines().nth(23).is_some_and(|row| row.contains("quit")));
}

#[test]
fn the_changes_add_up_to_what_ctrl_l_draws_afresh() {
    let bowl = Bowl::new();
    let mut pty = bowl.open();
    for step in 0..40 {
        pty.wait_for_step(step).send(" ");
    }
    let patched = pty.wait_for_step(40).pass(Duration::from_millis(100)).text();
    let before = pty.output().len();
    pty.send("\x0c").wait_until("the same screen", |pty| pty.output().len() > before + 500 && pty.text() == patched);
}

/// A count that Linux keeps for the process.
#[cfg(target_os = "linux")]
fn counted(pty: &Pty, file: &str, name: &str) -> u64 {
    let text = std::fs::read_to_string(format!("/proc/{}/{file}", pty.id())).unwrap();
    text.lines().find_map(|line| line.strip_prefix(name)).unwrap().trim().parse().unwrap()
}

#[test]
#[cfg(target_os = "linux")]
fn an_idle_screen_sends_nothing_and_never_wakes() {
    let mut pty = crate::pty::downhill(&["try", "x^2", "--start", "x=1", "--rate", "0.1"]).spawn();
    pty.wait_for_step(0).send(" ").wait_for_step(1).wait_until("a second of sleep", |pty| {
        let activity = |pty: &Pty| {
            let switches = ["voluntary_ctxt_switches:", "nonvoluntary_ctxt_switches:"];
            (pty.output().len(), switches.map(|name| counted(pty, "status", name)))
        };
        activity(pty) == activity(pty.pass(Duration::from_secs(1)))
    });
}

#[test]
#[cfg(target_os = "linux")]
fn a_frame_is_one_write() {
    let mut pty = crate::pty::downhill(&["try", "x^2", "--start", "x=1", "--rate", "0.01", "--steps", "60"]).spawn();
    let before = counted(pty.wait_for_step(0), "io", "syscw:");
    for step in 1..=50 {
        pty.send(" ").wait_for_step(step);
    }
    assert_eq!(counted(&pty, "io", "syscw:") - before, 50);
}
