//! Progress and live reloading, through the real program in a terminal.

use std::fs;
use std::path::Path;

use rustix::process::Signal;

use self::desk::{DESCENT, Desk, quit, quiz};
use crate::pty::{self, DOWN};

mod desk;
mod format_1;
mod identity;
mod practice;
mod verdicts;

#[test]
fn in_lesson_one_space_steps_and_the_left_arrow_goes_back() {
    let mut notebook = pty::downhill(&[]).spawn();
    notebook.wait_for("cell 1 of").send(" ").wait_for_step(0).send(" ").wait_for("= 0.8").send(" ").wait_for("= 0.64");
    notebook.send("\x1b[D").wait_for_step(1).wait_for("= 0.8");
    quit(&mut notebook);
}

#[test]
fn a_kill_loses_neither_the_step_nor_the_settings() {
    let desk = Desk::new();
    let mut notebook = desk.start(&["course"]);
    notebook.wait_for_step(0).send("2 +").wait_until("the save", |_| desk.saved().contains("0.3")).signal(Signal::KILL);
    desk.start(&["course"]).wait_for_step(2).wait_for("rate 0.3").wait_for("= 0.16");
}

#[test]
fn two_terminals_lose_nothing_of_each_others() {
    let desk = Desk::new();
    let (mut one, mut other) = (desk.start(&["course"]), desk.start(&["course"]));
    other.wait_for_step(0);
    one.wait_for_step(0).send(format!("7 {DOWN}12")).wait_for("Right");
    quit(&mut one);
    other.send(format!("{DOWN}2{DOWN}2")).wait_for("cell 3").wait_for("Right");
    quit(&mut other);
    assert!(desk.listed("course").contains("2 of 2 solved"));
    assert!(desk.saved().contains("answer = [\"no\"]"));
    desk.start(&["course"]).wait_for("cell 3").send("kk").wait_for_step(7);
}

#[test]
fn a_step_in_one_terminal_keeps_an_edit_made_in_another_on_the_same_cell() {
    let desk = Desk::new();
    let (mut one, mut other) = (desk.start(&["course"]), desk.start(&["course"]));
    other.wait_for_step(0);
    quit(one.wait_for_step(0).send("+").wait_for("rate 0.3"));
    quit(other.send(" ").wait_for_step(1));
    desk.start(&["course"]).wait_for_step(1).wait_for("rate 0.3");
}

#[test]
fn an_answer_shown_in_one_terminal_is_not_solved_in_another() {
    let desk = Desk::new();
    let (mut one, mut other) = (desk.start(&["course"]), desk.start(&["course"]));
    other.wait_for_step(0).send(DOWN).wait_for("cell 2");
    quit(one.wait_for("quit").send(format!("kk{DOWN}1h")).wait_for("The answer is 2"));
    quit(other.send("2").wait_for("does not count"));
    assert_eq!(desk.standings("course"), ["cell 2 of 3, 0 of 2 solved, 1 shown"]);
}

#[test]
fn a_reset_holds_in_an_open_notebook_and_later_work_counts() {
    let desk = Desk::new();
    let mut notebook = desk.start(&["course"]);
    notebook.wait_for_step(0).send(format!("7 +{DOWN}2{DOWN}2kk")).wait_for("rate 0.3");
    notebook.wait_until("a save", |_| desk.file("toml").is_some());
    desk.printed(&["reset", "course", "--yes"]);
    notebook.send(" ").wait_for_step(1).wait_for("rate 0.1").send(format!("{DOWN}2")).wait_for("Right");
    quit(&mut notebook);
    assert_eq!(desk.standings("course"), ["cell 2 of 3, 1 of 2 solved"]);
}

#[test]
fn a_damaged_or_newer_file_is_kept_aside() {
    for (contents, extension, words) in
        [("version = 1\n[progr", "damaged-1", "is damaged"), ("version = 3\n", "newer-1", "newer")]
    {
        let desk = Desk::new();
        quit(desk.start(&["course"]).wait_for_step(0));
        fs::write(desk.file("toml").unwrap(), contents).unwrap();
        quit(desk.start(&["course"]).wait_for(words).send(" ").wait_for_step(1));
        assert_eq!(fs::read_to_string(desk.file(extension).unwrap()).unwrap(), contents);
        assert!(desk.saved().contains("step = 1"));
    }
}

#[test]
fn a_full_disk_gives_one_notice_and_spares_the_old_file() {
    let desk = Desk::new();
    quit(desk.start(&["course"]).wait_for_step(0).send("3 ").wait_for_step(3));
    let before = desk.saved();
    let mut notebook = desk.start_on_a_full_disk(&["course"]);
    quit(notebook.wait_for_step(3).send(" ").wait_for("cannot be saved").send(" ").wait_for_step(5));
    assert_eq!(String::from_utf8_lossy(notebook.output()).matches("cannot").count(), 1);
    assert_eq!(desk.saved(), before);
}

#[test]
fn a_full_disk_spares_an_old_handout_and_leaves_no_empty_file() {
    let desk = Desk::new();
    desk.write("course/old.md", "old");
    for command in [&["export", "course", "-o", "course/old.md"][..], &["new", "course/new.toml"]] {
        assert_eq!(desk.start_on_a_full_disk(command).wait_for("cannot write").exit_code(), 1);
    }
    desk.start_on_a_full_disk(&["try", "x^2"]).wait_for_step(0).send("wcourse/mine\r").wait_for("cannot write");
    assert_eq!(fs::read_to_string(desk.path("course/old.md")).unwrap(), "old");
    assert_eq!(fs::read_dir(desk.path("course")).unwrap().count(), 2);
}

#[test]
fn inserting_cells_keeps_the_place_and_the_answers() {
    let desk = Desk::new();
    desk.play("course", &format!("4 {DOWN}2k"));
    desk.edit("course/1-walk.toml", "title = 'Walk'\n", "title = 'Walk'\n[[cell]]\ntext = 'Inserted.'\n");
    desk.start(&["course"]).wait_for("cell 2 of 4").wait_for_step(4).send(DOWN).wait_for("Right");
}

#[test]
fn reset_asks_before_it_forgets() {
    let desk = Desk::new();
    quit(desk.start(&["course"]).wait_for_step(0));
    for (answer, standing) in [("\r", "cell 1 of 3"), ("y\r", "not started")] {
        assert_eq!(desk.start(&["reset", "course"]).wait_for("[y/N]").send(answer).exit_code(), 0);
        assert!(desk.listed("course").contains(standing));
    }
}

/// Every later release must open this file whole.
#[test]
fn progress_of_version_one_opens_whole() {
    let desk = Desk::new();
    quit(desk.start(&["course"]).wait_for_step(0));
    fs::copy(Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/fixtures/progress-1.toml"), desk.file("toml").unwrap())
        .unwrap();
    let mut notebook = desk.start(&["course"]);
    notebook.wait_for("cell 2 of 3").wait_for("✗ 1  no").wait_for("✓ 2  yes");
    notebook.send("k").wait_for_step(2).wait_for("rate 0.25").wait_for("= 1");
}

#[test]
fn a_saved_lesson_reloads_at_the_edited_cell_and_keeps_its_step() {
    let desk = Desk::new();
    let lesson = |descent: &str| format!("title = 'Walk'\n{descent}{}", quiz("first"));
    desk.write("a.toml", &lesson(DESCENT));
    let mut notebook = desk.start(&["a.toml"]);
    notebook.wait_for_step(0).send(format!("2 {DOWN}")).wait_for("cell 2");
    desk.write("a.toml", &lesson(&DESCENT.replace("x^2", "x^^2")));
    notebook.wait_for("a.toml:4:");
    desk.write("renamed", &lesson(&DESCENT.replace("0.1", "0.25").replace("Walk.", "Stride.")));
    fs::rename(desk.path("renamed"), desk.path("a.toml")).unwrap();
    notebook.wait_for("Stride.").wait_for_step(2).wait_for("= 0.25");
}

#[test]
fn an_open_notebook_follows_its_lesson_through_a_renumbering() {
    let desk = Desk::new();
    let mut notebook = desk.start(&["course"]);
    notebook.wait_for_step(0).send("3 ").wait_for_step(3);
    desk.write("new", "title = 'New'\n[[cell]]\ntext = 'Hello.'");
    desk.shell("mv course/1-walk.toml course/2-walk.toml; mv new course/1-walk.toml");
    quit(notebook.wait_for("2 Walk").wait_for_step(3));
    assert_eq!(desk.standings("course"), ["not started", "cell 1 of 3, 0 of 2 solved"]);
}

#[test]
fn a_saved_data_file_reloads_its_lesson() {
    let desk = Desk::new();
    desk.write("d.csv", "x,y\n1,2\n2,4\n");
    desk.write("a.toml", "title = 'Fit'\ndata.d.file = 'd.csv'\n[[cell]]\ndescent = { data = 'd', model = 'w*x', target = 'y', start = { w = 0 }, rate = 0.1 }");
    let mut notebook = desk.start(&["a.toml"]);
    notebook.wait_for("cost 5 ").send(" ").wait_for_step(1);
    desk.write("d.csv", "x,y\n1,3\n2,6\n3,9\n");
    notebook.wait_for_step(1).wait_for("w ← 0 − 0.1 × (-14) = 1.4");
}

#[test]
fn a_saved_experiment_reproduces_itself_and_overwrites_nothing() {
    let desk = Desk::new();
    desk.write("taken.toml", "mine");
    desk.write("d.csv", "y\n0\n");
    let mut notebook = desk.start(&["try", "(x - y)^2", "--data", "d.csv", "--rate", "0.1", "--steps", "2"]);
    notebook.wait_for_step(0).send("+wtaken\r").wait_for("exists already").send("2\r").wait_for("Saved");
    assert_eq!(fs::read_to_string(desk.path("taken.toml")).unwrap(), "mine");
    assert!(fs::read_to_string(desk.path("taken2.toml")).unwrap().contains("file = \"d.csv\""));
    desk.start(&["taken2.toml"]).wait_for_step(0).send("f").wait_for("= 0.16");
}
