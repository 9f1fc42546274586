//! Terminals that say little of themselves, draw differently, or type in another script.

use std::time::Duration;

use tempfile::TempDir;

use crate::has;
use crate::pty::{self, DOWNHILL, Launch, Pty};

const PROSE: &str = "沿着斜坡往下走。";
const NOTICE: &str = "letter that this terminal may not have";

fn chinese_lesson() -> TempDir {
    let folder = TempDir::new().unwrap();
    let descent = "descent = { function = 'x^2', start = { x = 1 }, rate = 0.1 }";
    let quiz = "[[cell]]\nid = 'q'\nquiz = { question = 'How far?', answer = 0.8, why = 'Just so.' }";
    std::fs::write(folder.path().join("a.toml"), format!("title = 'A'\n[[cell]]\ntext = '{PROSE}'\n{descent}\n{quiz}"))
        .unwrap();
    folder
}

fn notebook(folder: &TempDir, locale: &str) -> Launch {
    pty::downhill(&["a.toml"]).folder(folder.path()).state(folder.path()).env("LANG", locale)
}

fn has_braille(pty: &Pty) -> bool {
    pty.text().contains(|character| ('\u{2801}'..='\u{28ff}').contains(&character))
}

#[test]
fn with_no_locale_the_terminal_is_asked_whether_it_reads_utf8() {
    let folder = chinese_lesson();
    let mut modern = notebook(&folder, "").spawn();
    assert!(!modern.wait_for(PROSE).wait_until("Braille", |pty| has_braille(pty)).text().contains(NOTICE));
    let mut far = notebook(&folder, "").link(1_000_000, Duration::from_millis(1500)).spawn();
    far.wait_for(NOTICE).wait_for(PROSE).wait_for("quit");
    for old in [notebook(&folder, "").latin_1(), notebook(&folder, "").silent()] {
        assert!(old.spawn().wait_for(NOTICE).text().is_ascii());
    }
}

#[test]
fn a_terminal_in_utf8_mode_gets_unicode_though_it_has_no_locale_and_never_answers() {
    let folder = chinese_lesson();
    let shell = pty::command("sh", &["-c", "stty iutf8; exec \"$0\" a.toml", DOWNHILL]).folder(folder.path());
    shell.env("LANG", "").silent().spawn().wait_for(PROSE).wait_until("Braille", |pty| has_braille(pty));
}

#[test]
fn prose_is_transliterated_only_for_the_ascii_flag_and_a_is_remembered_both_ways() {
    let folder = chinese_lesson();
    pty::downhill(&["--ascii", "a.toml"]).folder(folder.path()).spawn().wait_for("Xie Po");

    let mut in_c = notebook(&folder, "C").spawn();
    assert!(in_c.wait_for(NOTICE).output().is_ascii() && !in_c.text().contains("Xie Po"));
    in_c.send("a").wait_for(PROSE).send("q").exit_code();
    notebook(&folder, "C").spawn().wait_for(PROSE).send("q").exit_code();

    let mut in_utf8 = notebook(&folder, "C.UTF-8").spawn();
    in_utf8.wait_for(PROSE).send("a").wait_for("<-").wait_for(PROSE).send("q").exit_code();
    assert!(!has_braille(notebook(&folder, "C.UTF-8").spawn().wait_for_step(0).wait_for(PROSE)));
}

#[test]
fn letter_keys_work_on_other_layouts_and_full_width_digits_are_digits() {
    let folder = chinese_lesson();
    let mut learner = notebook(&folder, "C.UTF-8").spawn();
    // The keys f, s and b, in Russian, Greek and Hebrew.
    learner
        .wait_for_step(0)
        .send("а")
        .wait_for_step(100)
        .send("σ")
        .wait_for_step(0)
        .send("５\u{3000}נ")
        .wait_for_step(4);
    assert_eq!(learner.send(pty::DOWN).send("０．８\r").wait_for("Just so.").send("й").exit_code(), 0);
}

#[test]
fn gnu_screen_with_wide_box_lines_gets_ascii_charts_and_the_prose_as_written() {
    if !has(&["sh", "-c", "command -v screen"]) {
        return;
    }
    let folder = chinese_lesson();
    for (width, is_wide) in [("cjkwidth on", true), ("cjkwidth off", false)] {
        std::fs::write(folder.path().join("screenrc"), format!("startup_message off\n{width}\n")).unwrap();
        let screen = pty::command("screen", &["-U", "-c", "screenrc", DOWNHILL, "a.toml"]).folder(folder.path());
        let mut learner = screen.env("SCREENDIR", folder.path().join("sockets")).spawn();
        learner.wait_for(PROSE).send("  ").wait_for_step(2).wait_for(if is_wide { "<-" } else { "←" });
        let text = learner.pass(Duration::from_millis(200)).text().replace(PROSE, "");
        assert_eq!(text.is_ascii(), is_wide, "{text}");
        assert_eq!(learner.send("q").exit_code(), 0);
    }
}

#[test]
fn under_mosh_which_drops_dim_the_replaced_run_is_grey() {
    if !has(&["mosh-server", "--version"]) {
        return;
    }
    let folder = chinese_lesson();
    // This is what `mosh` does over SSH: start a server, and hand its port and key to a client.
    let script = "set -- $(MOSH_SERVER_NETWORK_TMOUT=20 mosh-server new -c 256 -i 127.0.0.1 -- \"$0\" \"$PWD/a.toml\" 2>&1 \
        | grep CONNECT | tr -d '\\r'); MOSH_KEY=$4 exec mosh-client 127.0.0.1 $3";
    let mut learner = pty::command("sh", &["-c", script, DOWNHILL]).folder(folder.path()).spawn();
    learner.wait_for(PROSE).send("9 ").wait_for_step(9).send("+").wait_for("0.3");
    let is_grey_braille = |cell: &vt100::Cell| {
        cell.fgcolor() == vt100::Color::Idx(244)
            && cell.contents().starts_with(|c| ('\u{2801}'..='\u{28ff}').contains(&c))
    };
    learner.wait_until("a grey run", |pty| {
        (0..24).any(|row| (0..80).any(|column| pty.screen().cell(row, column).is_some_and(is_grey_braille)))
    });
    assert_eq!(learner.send("q").exit_code(), 0);
}
