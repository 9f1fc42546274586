//! Keys arrive split, joined and mixed with the terminal's own replies.

use std::time::Duration;

use super::{Bowl, CLEAN};
use crate::pty::{self, RIGHT};

#[test]
fn an_arrow_split_across_packets_is_one_arrow() {
    let bowl = Bowl::new();
    let mut pty = bowl.open();
    pty.wait_for_step(0);
    let splits = [("\x1b", 20, "[C"), ("\x1b[", 300, "C"), ("\x1b", 300, "[C"), ("\x1bO", 20, "C")];
    for (step, (first, gap, second)) in (1..).zip(splits) {
        pty.send(first).pass(Duration::from_millis(gap)).send(second).wait_for_step(step);
    }
    pty.send("\x1b").send(RIGHT).wait_for_step(5);
}

#[test]
fn esc_alone_closes_a_dialog() {
    let bowl = Bowl::new();
    let mut pty = bowl.open();
    pty.wait_for_step(0).send("?").wait_until("help", |pty| pty.step().is_none()).send("\x1b").wait_for_step(0);
}

#[test]
fn half_a_sequence_neither_stops_play_nor_eats_a_later_key() {
    let bowl = Bowl::new();
    let mut pty = bowl.open();
    pty.wait_for_step(0).send("p\x1b[").wait_until("play", |pty| pty.step() > Some(2));
    assert_eq!(pty.pass(Duration::from_secs(2)).send("q").exit_code(), 0);
}

#[test]
fn stray_replies_and_pastes_trigger_no_command() {
    let bowl = Bowl::new();
    let strays = "\x1b[?62;4c\x1b[>0;276;0c\x1b[12;40R\x1b]11;rgb:ffff/ffff/ffff\x07\x1bP>|tmux 3.3\x1b\\\
        \x1b[I\x1b[O\x1b[<0;10;5M\x1b[M qq\x1b[200~ff q\r\x1b[201~";
    let mut pty = bowl.open();
    pty.wait_for_step(0).send(strays).send(" ").wait_for_step(1);
    let other = Bowl::new();
    let mut undisturbed = other.open();
    undisturbed.wait_for_step(0).send(" ").wait_for_step(1);
    pty.wait_until("the same screen", |pty| pty.text() == undisturbed.pass(Duration::from_millis(5)).text());
}

#[test]
fn ctrl_c_gets_through_an_unfinished_paste() {
    let bowl = Bowl::new();
    let mut pty = bowl.open();
    pty.wait_for_step(0).send("\x1b[200~abc\x03").exit_code();
    assert_eq!(pty.left_behind(), CLEAN);
}

#[test]
fn a_burst_of_keys_is_applied_whole_in_a_few_frames() {
    let bowl = Bowl::new();
    let mut pty = bowl.open();
    let before = pty.wait_for_step(0).output().len();
    pty.send(" ".repeat(3000)).wait_for_step(3000).send(pty::LEFT.repeat(1000)).wait_for_step(2000);
    assert!(pty.output().len() - before < 20_000, "{} bytes", pty.output().len() - before);
}

#[test]
fn home_and_end_work_as_each_terminal_sends_them() {
    let bowl = Bowl::new();
    let mut pty = bowl.open();
    for (end, home) in [(pty::END, pty::HOME), ("\x1bOF", "\x1bOH"), ("\x1b[4~", "\x1b[1~"), ("\x1b[8~", "\x1b[7~")] {
        pty.wait_for_step(0).send(end).wait_for_step(5000).send(home);
    }
}

#[test]
fn both_forms_of_backspace_erase() {
    let bowl = Bowl::new();
    bowl.open().wait_for_step(0).send("g4321").wait_for("4321").send("\x7f\x0899").wait_for("4399");
}

#[test]
fn letters_that_are_on_no_known_layout_do_nothing() {
    let bowl = Bowl::new();
    bowl.open().wait_for_step(0).send("ъñ勾 ").wait_for_step(1).send(b"\xe9 ").wait_for_step(2);
}
