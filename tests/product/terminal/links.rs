//! Slow links, and terminals that do not say how fast theirs is.

use std::time::Duration;

use super::{Bowl, CLEAN};
use crate::pty::Pty;

/// What a 9,600 baud link carries in a second and a half, of which 0.15 s is its delay.
const NO_BACKLOG: usize = 1440;

fn slow(bowl: &Bowl) -> Pty {
    let mut pty = bowl.launch().link(9600, Duration::from_millis(300)).spawn();
    pty.wait_for_step(0).wait_until("the first frame", |pty| pty.backlog() == 0);
    pty
}

#[test]
fn play_on_a_slow_link_drops_frames_and_builds_no_backlog() {
    let bowl = Bowl::new();
    let mut pty = slow(&bowl);
    let before = pty.output().len();
    pty.send("p>>>>").wait_until("four seconds of frames", |pty| {
        assert!(pty.backlog() < NO_BACKLOG, "{} bytes are queued", pty.backlog());
        pty.output().len() > before + 4000
    });
}

#[test]
fn a_held_key_on_a_slow_link_builds_no_backlog_and_loses_no_press() {
    let bowl = Bowl::new();
    let mut pty = slow(&bowl);
    for _ in 0..90 {
        pty.send(" ").pass(Duration::from_millis(30));
        assert!(pty.backlog() < NO_BACKLOG, "{} bytes are queued", pty.backlog());
    }
    pty.wait_for_step(90);
}

#[test]
fn a_terminal_that_never_answers_still_steps_plays_and_quits() {
    let bowl = Bowl::new();
    let mut pty = bowl.launch().silent().spawn();
    for step in 0..30 {
        pty.wait_for_step(step).send(" ");
    }
    assert_eq!(pty.send("p").wait_until("play", |pty| pty.step() > Some(35)).send("q").exit_code(), 0);
    assert_eq!(pty.left_behind(), CLEAN);
}

#[test]
fn a_map_is_filled_on_a_fast_link_however_long_and_keeps_to_lines_on_a_slow_one() {
    let is_filled = |pty: &mut Pty| pty.screen().cell(6, 20).unwrap().bgcolor() != vt100::Color::Default;
    let open = |baud| {
        let launch = crate::pty::downhill(&["try", "x^2 + 5*y^2", "--start", "x=3,y=1", "--rate", "0.01"]);
        launch.link(baud, Duration::from_millis(300)).spawn()
    };
    open(10_000_000).wait_until("a filled map", is_filled);
    let mut pty = open(9600);
    for step in 0..4 {
        pty.wait_for_step(step).send(" ");
    }
    assert!(!is_filled(&mut pty) && pty.text().contains(":: low"), "{}", pty.text());
}
