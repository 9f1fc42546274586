//! The folders that release 0.1.0 wrote open whole.

use std::fs;

use super::desk::{Desk, quit};
use crate::pty::DOWN;

/// The old release counted the shown answer in the first lesson as solved, and gave the next two lessons one record.
const STANDINGS: [&str; 5] = [
    "done, 2 of 3 solved, 1 shown",
    "done, 1 of 1 solved",
    "done, 1 of 1 solved",
    "done, 1 of 1 solved",
    "seen, 0 of 1 solved",
];

/// The fixtures, as if they had been made where they now are.
fn released() -> Desk {
    let desk = Desk::new();
    let fixtures = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/fixtures/format-1");
    desk.shell(&format!(
        r#"rm -r course; cp -r '{fixtures}'/* .; mv learner state
        for file in state/*.toml class/last_course class/learners/*/*.toml; do
            printf %s "$(sed "s|/tmp/course|$(pwd -P)/course|" "$file")" > "$file"
        done"#
    ));
    desk
}

#[test]
fn a_learners_place_settings_and_answers_are_all_there_before_and_after_the_first_save() {
    let desk = released();
    let old = fs::read(desk.path("state/progress-3103afdebdd36f29.toml")).unwrap();
    assert_eq!(desk.standings("course"), STANDINGS);
    assert!(!desk.path("state/progress-2.toml").exists());
    for _ in 0..2 {
        let mut notebook = desk.start(&["course"]);
        notebook.wait_for("Walking down").wait_for("✗ 1  With").wait_for("✓ 2  Against").wait_for("✗ 3  Sideways");
        notebook.send("k").wait_for_step(2).wait_for("rate 0.3");
        notebook.send(DOWN.repeat(2)).wait_for("✓ 0.64");
        quit(notebook.send(DOWN).wait_for_step(10).wait_for("✓ Solved").send("kk").wait_for("cell 2"));
        assert_eq!(desk.standings("course"), STANDINGS);
    }
    for answer in ["step 1: 0.8", "0.5", "rate 0.03"] {
        assert!(desk.saved().contains(&format!("answer = [\"{answer}\"]")), "{answer}");
    }
    assert_eq!(fs::read(desk.path("state/progress-3103afdebdd36f29.migrated-1")).unwrap(), old);
    assert!(desk.printed(&["list"]).lines().next().unwrap().contains("cell 2 of"));
}

#[test]
fn every_mark_from_the_released_course_still_stands_in_todays() {
    let desk = Desk::new();
    desk.shell("mkdir -p state");
    desk.write("state/progress-f3952d33f632a565.toml", include_str!("../../fixtures/progress-1-whole-course.toml"));
    let listed = desk.printed(&["list"]);
    let solved = listed.lines().filter_map(|line| line.split_once("done, ")?.1.split(' ').next()?.parse().ok());
    // These are the counts that the old release lists.
    assert_eq!(solved.collect::<Vec<u32>>(), [3, 4, 3, 4, 4, 3, 4, 4, 4, 3, 3, 3, 5, 5, 4]);
}

#[test]
fn old_progress_is_found_though_the_course_changed_before_the_upgrade() {
    let desk = released();
    desk.shell("cp course/week2.toml course/week4.toml; mv course/1-walk.toml course/1-stroll.toml; mv course moved");
    desk.edit("moved/week3.toml", "Week 3", "Weeks 3");
    desk.edit("moved/1-stroll.toml", "Against the slope", "Down the slope");
    assert_eq!(desk.standings("moved"), [&STANDINGS[..], &["not started"]].concat());
}

#[test]
fn old_answers_are_judged_by_a_corrected_key() {
    let desk = released();
    desk.edit("course/1-walk.toml", "1e-6", "1e-9");
    desk.edit("course/week3.toml", "answer = 6", "answer = 1");
    let standings = desk.standings("course");
    assert_eq!([&standings[0], &standings[4]], ["done, 1 of 3 solved, 1 shown", "done, 1 of 1 solved"]);
}

#[test]
fn a_reset_forgets_old_progress_for_good() {
    let desk = released();
    desk.printed(&["reset", "course/week2.toml", "--yes"]);
    desk.play("course", "");
    assert_eq!(desk.standings("course"), [&STANDINGS[..3], &["not started"], &STANDINGS[4..]].concat());
}

#[cfg(feature = "serve")]
#[test]
fn a_class_has_the_same_report_before_and_after_its_learners_come_back() {
    use serde_json::{Value, json};

    let desk = released();
    let report =
        || serde_json::from_str::<Value>(&desk.printed(&["report", "--class", "class", "--format", "json"])).unwrap();
    let before = report();
    let [ada, alan, grace] = [0, 1, 2].map(|index| &before["learners"][index]);
    let first_time = json!({ "way": "right-first-time", "far": "right-first-time", "arrive": "right-first-time" });
    assert_eq!((&ada["lesson"], &ada["lessons"][0]["outcomes"]), (&json!(2), &first_time));
    assert_eq!((&ada["lessons"][1]["outcomes"], &ada["lessons"][2]["cell"]), (&json!({ "sum": "tried" }), &json!(0)));
    assert_eq!(alan["lessons"][0]["outcomes"], json!({ "way": "shown", "far": "tried", "arrive": "shown" }));
    assert_eq!(grace["lesson"], Value::Null);

    for folder in fs::read_dir(desk.path("class/learners")).unwrap() {
        let kiosk = crate::pty::downhill(&["--kiosk", "course"]).folder(desk.0.path());
        quit(kiosk.state(&folder.unwrap().path()).spawn().wait_for("quit"));
    }
    assert_eq!(report(), before);
}
