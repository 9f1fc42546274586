//! Progress and live reloading, through the real program in a terminal.

use std::fs;
use std::path::{Path, PathBuf};

use rustix::process::Signal;
use tempfile::TempDir;

use crate::pty::{self, Pty};

const DOWN: &str = "\x1b[B";
const DESCENT: &str = "[[cell]]\ntext = 'Walk.'\ndescent = { function = 'x^2', start = { x = 1 }, rate = 0.1 }\n";

fn quiz(id: &str) -> String {
    format!(
        "[[cell]]\nid = '{id}'\nquiz = {{ question = 'Ask {id}', choices = [{{ text = 'no' }}, {{ text = 'yes', correct = true }}] }}\n"
    )
}

/// A course of one lesson, and a learner's state folder.
struct Desk(TempDir);

impl Desk {
    fn new() -> Self {
        let desk = Self(tempfile::tempdir().unwrap());
        fs::create_dir_all(desk.path("course")).unwrap();
        desk.write("course/1-walk.toml", &format!("title = 'Walk'\n{DESCENT}{}{}", quiz("first"), quiz("second")));
        desk
    }

    fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    fn write(&self, name: &str, text: &str) {
        fs::write(self.path(name), text).unwrap();
    }

    fn start(&self, arguments: &[&str]) -> Pty {
        pty::downhill(arguments).folder(self.0.path()).state(&self.path("state")).spawn()
    }

    fn listed(&self, course: &str) -> String {
        let mut list = self.start(&["list", course]);
        assert_eq!(list.exit_code(), 0);
        list.text()
    }

    fn file(&self, extension: &str) -> Option<PathBuf> {
        let files = fs::read_dir(self.path("state")).into_iter().flatten().flatten().map(|entry| entry.path());
        { files }.find(|path| path.extension().is_some_and(|found| found == extension))
    }

    fn saved(&self) -> String {
        self.file("toml").and_then(|path| fs::read_to_string(path).ok()).unwrap_or_default()
    }
}

fn quit(notebook: &mut Pty) {
    assert_eq!(notebook.send("q").exit_code(), 0);
}

#[test]
fn in_lesson_one_space_steps_and_the_left_arrow_goes_back() {
    let mut notebook = pty::downhill(&[]).spawn();
    notebook
        .wait_for("cell 1 of")
        .send(" ")
        .wait_for_step(0)
        .send(" ")
        .wait_for("x 0.8 ")
        .send(" ")
        .wait_for("x 0.64 ");
    notebook.send("\x1b[D").wait_for_step(1).wait_for("x 0.8 ");
    quit(&mut notebook);
}

#[test]
fn a_kill_loses_neither_the_step_nor_the_settings() {
    let desk = Desk::new();
    let mut notebook = desk.start(&["course"]);
    notebook.wait_for_step(0).send("2 +").wait_until("the save", |_| desk.saved().contains("0.3")).signal(Signal::KILL);
    desk.start(&["course"]).wait_for_step(2).wait_for("rate 0.3").wait_for("x 0.16 ");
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
    let saved: toml::Table = desk.saved().parse().unwrap();
    assert_eq!(saved["progress"]["lessons"]["walk"]["cells"]["first"]["attempts"][0]["answer"].as_str(), Some("no"));
    desk.start(&["course"]).wait_for("cell 3").send("kk").wait_for_step(7);
}

#[test]
fn a_damaged_or_newer_file_is_kept_aside() {
    for (contents, extension, words) in
        [("version = 1\n[progr", "damaged-1", "is damaged"), ("version = 2\n", "newer-1", "newer")]
    {
        let desk = Desk::new();
        quit(desk.start(&["course"]).wait_for_step(0));
        fs::write(desk.file("toml").unwrap(), contents).unwrap();
        quit(desk.start(&["course"]).wait_for(words).send(" ").wait_for_step(1));
        assert_eq!(fs::read_to_string(desk.file(extension).unwrap()).unwrap(), contents);
        assert!(desk.saved().contains("step = 1"));
    }
}

#[cfg(target_os = "linux")]
#[test]
fn a_full_disk_gives_one_notice_and_spares_the_old_file() {
    let desk = Desk::new();
    quit(desk.start(&["course"]).wait_for_step(0).send("3 ").wait_for_step(3));
    let before = desk.saved();
    std::os::unix::fs::symlink("/dev/full", desk.file("toml").unwrap().with_extension("new")).unwrap();
    let mut notebook = desk.start(&["course"]);
    quit(notebook.wait_for_step(3).send(" ").wait_for("cannot be saved").send(" ").wait_for_step(5));
    assert_eq!(String::from_utf8_lossy(notebook.output()).matches("cannot").count(), 1);
    assert_eq!(desk.saved(), before);
}

#[test]
fn renumbering_and_inserting_keep_progress_and_another_course_has_none() {
    let desk = Desk::new();
    quit(desk.start(&["course"]).wait_for_step(0).send(format!("4 {DOWN}2k")).wait_for("cell 1").wait_for_step(4));
    fs::create_dir(desk.path("other")).unwrap();
    fs::rename(desk.path("course/1-walk.toml"), desk.path("other/1-walk.toml")).unwrap();
    desk.write("course/01-new.toml", "title = 'New'\n[[cell]]\ntext = 'Hello.'");
    desk.write(
        "course/02-walk.toml",
        &format!("title = 'Walk'\n[[cell]]\ntext = 'Inserted.'\n{DESCENT}{}", quiz("first")),
    );
    desk.start(&["course"]).wait_for("cell 2 of 3").wait_for_step(4).send(DOWN).wait_for("Right");
    assert!(desk.listed("other").contains("not started"));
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
    notebook.send("k").wait_for_step(2).wait_for("rate 0.25").wait_for("x 1 ");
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
    notebook.wait_for("Stride.").wait_for_step(2).wait_for("x 0.25 ");
}

#[test]
fn a_saved_data_file_reloads_its_lesson() {
    let desk = Desk::new();
    desk.write("d.csv", "x,y\n1,2\n2,4\n");
    desk.write("a.toml", "title = 'Fit'\ndata.d.file = 'd.csv'\n[[cell]]\ndescent = { data = 'd', model = 'w*x', target = 'y', start = { w = 0 }, rate = 0.1 }");
    let mut notebook = desk.start(&["a.toml"]);
    notebook.wait_for("2 rows").send(" ").wait_for_step(1);
    desk.write("d.csv", "x,y\n1,3\n2,6\n3,9\n");
    notebook.wait_for("3 rows").wait_for("exact w = 3").wait_for_step(1);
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
    desk.start(&["taken2.toml"]).wait_for_step(0).send("f").wait_for("x 0.16 ");
}
