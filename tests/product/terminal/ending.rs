//! However the notebook ends or stops, the terminal is left as it was and progress is kept.

use std::time::Duration;

use downhill::tui::terminal::Terminal;
use rustix::process::Signal;

use super::{Bowl, CLEAN};
use crate::pty::{self, DOWNHILL, Pty};

fn has_mouse(pty: &mut Pty) -> bool {
    pty.left_behind().contains(&"mouse")
}

#[test]
fn the_mouse_is_captured_only_while_the_start_is_moved_and_not_while_suspended() {
    let bowl = Bowl::new();
    let mut shell = bowl.in_shell(|launch| launch);
    assert!(!has_mouse(&mut shell));
    shell.send("v").wait_until("the capture", has_mouse).send("\x1b[<0;15;10M\x1b[<0;15;10m").wait_for("r resets");
    assert_eq!(shell.send("\x1a").wait_for("Stopped").left_behind(), CLEAN);
    shell.send("fg\r").wait_until("the capture", has_mouse).send("\r").wait_until("the release", |pty| !has_mouse(pty));
}

#[test]
fn a_drag_that_is_still_on_its_way_is_not_typed_into_the_shell() {
    let bowl = Bowl::new();
    let mut shell = bowl.in_shell(|launch| launch.link(1_000_000, Duration::from_millis(150)));
    shell.send("v").wait_until("the capture", has_mouse).pass(Duration::from_millis(500)).send("q");
    shell.pass(Duration::from_millis(100)).send("\x1b[<32;15;10M");
    shell.wait_until("the prompt", |shell| shell.text().trim_end().ends_with("\nshell>"));
    shell.send("echo $((6*7))\r").wait_for("shell> echo $((6*7))\n42");
}

#[test]
fn quitting_and_signals_restore_the_terminal_and_save_progress() {
    let endings: [fn(&mut Pty) -> &mut Pty; 6] = [
        |pty| pty.send("q"),
        |pty| pty.send("\x03"),
        |pty| pty.signal(Signal::TERM),
        |pty| pty.signal(Signal::INT),
        |pty| pty.signal(Signal::QUIT),
        |pty| pty.signal(Signal::HUP),
    ];
    let bowl = Bowl::new();
    for (step, end) in (0..).zip(endings) {
        let mut pty = bowl.open();
        pty.wait_for_step(step).send(" ").wait_for_step(step + 1).send("v").wait_until("the capture", has_mouse);
        end(&mut pty).exit_code();
        assert_eq!(pty.left_behind(), CLEAN, "ending {step}");
    }
    bowl.open().wait_for_step(6);
}

#[test]
fn a_hangup_ends_the_program_with_progress_saved() {
    let bowl = Bowl::new();
    assert_eq!(bowl.open().wait_for_step(0).send("   ").wait_for_step(3).hang_up().exit_code(), 0);
    bowl.open().wait_for_step(3);
}

#[test]
fn a_hangup_is_noticed_even_if_no_signal_comes() {
    let bowl = Bowl::new();
    // The shell leads the session, so the signal is its own, and it ignores it.
    let mut pty = bowl.run("sh", &["-c", "trap '' HUP; \"$0\" bowl.toml; exit $?", DOWNHILL]).spawn();
    assert_eq!(pty.wait_for_step(0).send(" ").wait_for_step(1).hang_up().exit_code(), 0);
    bowl.open().wait_for_step(1);
}

#[test]
fn a_terminal_that_takes_no_output_does_not_keep_a_signal_from_ending_the_program() {
    let bowl = Bowl::new();
    let mut pty = bowl.open();
    pty.wait_for_step(0).stop_output().send(" ").pass(Duration::from_millis(200));
    assert_eq!(pty.step(), Some(0));
    assert_eq!(pty.signal(Signal::TERM).exit_code(), 128 + 15);
    assert!(!pty.left_behind().contains(&"raw mode"));
    bowl.open().wait_for_step(1);
}

#[test]
fn ctrl_z_gives_the_shell_its_terminal_and_fg_takes_it_back() {
    let bowl = Bowl::new();
    let mut shell = bowl.in_shell(|launch| launch);
    shell.send(" ").wait_for_step(1).send("\x1a").wait_for("Stopped");
    assert_eq!(shell.left_behind(), CLEAN);
    shell.send("fg\r").wait_for_step(1).send(" ").wait_for_step(2);
    shell.send("q").wait_until("the shell", |shell| shell.left_behind().is_empty());
}

#[test]
fn a_suspended_notebook_can_be_killed() {
    let bowl = Bowl::new();
    let mut shell = bowl.in_shell(|launch| launch);
    shell.send("\x1a").wait_for("Stopped");
    shell.send("pid=$(jobs -p); kill %1; while kill -0 $pid; do sleep 0.05; done; echo gone $((6*7))\r");
    assert_eq!(shell.wait_for("gone 42").left_behind(), CLEAN);
}

#[test]
fn ctrl_z_does_not_freeze_a_session_that_has_no_shell() {
    let bowl = Bowl::new();
    bowl.open().wait_for_step(0).send("\x1a ").wait_for_step(1);
}

#[test]
fn a_stop_from_outside_restores_the_terminal_until_the_program_continues() {
    let bowl = Bowl::new();
    let mut pty = bowl.open();
    pty.wait_for_step(0).signal(Signal::TSTP).wait_until("a clean terminal", |pty| pty.left_behind().is_empty());
    pty.wait_until("the notebook", |pty| pty.signal(Signal::CONT).step().is_some()).send(" ").wait_for_step(1);
}

#[test]
fn answers_still_on_their_way_are_not_typed_into_the_shell() {
    let bowl = Bowl::new();
    let mut shell = bowl.in_shell(|launch| launch.link(1_000_000, Duration::from_millis(300)));
    shell.send("\x0c").pass(Duration::from_millis(100)).send("q");
    shell.wait_until("the prompt", |shell| shell.text().trim_end().ends_with("\nshell>"));
    shell.send("echo $((6*7))\r").wait_for("shell> echo $((6*7))\n42");
}

/// Nothing is known to make the notebook panic, so this test runs itself in a terminal and panics there.
#[test]
fn a_panic_restores_the_terminal_and_its_message_can_be_read() {
    if std::env::var_os("PANIC_IN_TERMINAL").is_some() {
        let mut terminal = Terminal::open().unwrap();
        terminal.capture_mouse(true).unwrap();
        terminal.draw(|frame| frame.render_widget("press a key", frame.area())).unwrap();
        panic!("a fault after {:?}", terminal.wait(None));
    }
    let arguments = ["--nocapture", "a_panic_restores_the_terminal"];
    let mut pty = pty::command(std::env::current_exe().unwrap(), &arguments)
        .env("PANIC_IN_TERMINAL", "1")
        .env("LANG", "C")
        .spawn();
    assert!(pty.wait_for("press a key").left_behind().contains(&"raw mode") && has_mouse(&mut pty));
    assert_eq!(pty.send("x").exit_code(), 101);
    assert!(pty.text().contains("\na fault after [Key(Char('x'))]"), "{}", pty.text());
    assert_eq!(pty.left_behind(), CLEAN);
}

/// The test runs itself in a terminal, where its main thread never comes back to read a key.
#[test]
fn every_interrupt_ends_a_program_that_is_stuck_after_its_last_act() {
    if let Some(marker) = std::env::var_os("STUCK_IN_TERMINAL") {
        let mut terminal = Terminal::open().unwrap();
        terminal.before_forced_exit(move |_| std::fs::write(&marker, "").unwrap());
        terminal.draw(|frame| frame.render_widget("stuck", frame.area())).unwrap();
        loop {
            std::thread::park();
        }
    }
    type Interrupt = fn(&mut Pty) -> &mut Pty;
    let interrupts: [(Interrupt, i32); 5] = [
        (|pty| pty.send("some keys and\x03"), 0),
        (|pty| pty.signal(Signal::TERM), 128 + 15),
        (|pty| pty.signal(Signal::INT), 128 + 2),
        (|pty| pty.signal(Signal::HUP), 0),
        (|pty| pty.hang_up(), 0),
    ];
    for (index, (interrupt, status)) in interrupts.into_iter().enumerate() {
        let folder = tempfile::tempdir().unwrap();
        let marker = folder.path().join("saved");
        let arguments = ["--nocapture", "every_interrupt_ends_a_program"];
        let mut pty =
            pty::command(std::env::current_exe().unwrap(), &arguments).env("STUCK_IN_TERMINAL", &marker).spawn();
        pty.wait_until("its screen", |pty| pty.screen().alternate_screen());
        assert_eq!(interrupt(&mut pty).exit_code(), status, "interrupt {index}");
        assert!(marker.exists());
        // A terminal that has hung up cannot be looked at.
        assert!(index == 4 || pty.left_behind() == CLEAN);
    }
}

#[test]
fn ctrl_c_does_not_wait_for_the_keys_before_it_and_saves_those_that_were_applied() {
    let bowl = Bowl::new();
    let mut pty = bowl.open();
    // Each `+` and `-` runs 5,000 steps again, so that together they take far longer than a test waits.
    pty.wait_for_step(0).send("f").wait_for_step(5000).send("b").send("+-".repeat(25_000)).send("\x03");
    assert_eq!((pty.exit_code(), pty.left_behind()), (0, CLEAN.into()));
    bowl.open().wait_for_step(4999);
}

#[test]
fn with_no_terminal_the_error_says_what_to_do_instead() {
    let bowl = Bowl::new();
    for script in ["\"$0\" bowl.toml </dev/null", "\"$0\" bowl.toml >/dev/null", "TERM=dumb \"$0\" bowl.toml"] {
        let mut pty = bowl.run("sh", &["-c", script, DOWNHILL]).size(200, 24).spawn();
        assert_eq!(pty.exit_code(), 1, "{script}");
        assert!(pty.text().contains("`ssh -t`") && pty.text().contains("`downhill run"), "{}", pty.text());
    }
}
