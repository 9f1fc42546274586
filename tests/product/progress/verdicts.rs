//! After a lesson is corrected, the screen, the menu, `list` and `report` all judge the saved answers alike.

use super::desk::{DESCENT, Desk, quit};

const CHOICE: &str = "[[cell]]\nid = 'q'\nquiz = { question = 'Which?', choices = [{ text = 'Left' }, { text = 'Right on', correct = true }] }";
const NUMBER: &str = "[[cell]]\nid = 'q'\nquiz = { question = 'How far?', answer = 0.64 }";

/// With rate 0.3 and 5 steps x is 0.4^5, and the cost is 1.05e-4.
fn challenge(goal: &str) -> String {
    let descent = DESCENT.replace("rate = 0.1", "rate = 0.1, steps = 5");
    format!("{descent}id = 'q'\nchallenge = {{ goal = '{goal}', adjust = ['rate'], solution = {{ rate = 0.5 }} }}")
}

#[test]
fn a_corrected_key_changes_the_verdict_everywhere() {
    let choices = "[{ text = 'Left' }, { text = 'Right on', correct = true }]";
    let swapped_key = "[{ text = 'Left', correct = true }, { text = 'Right on' }]";
    let reordered_and_reworded = "[{ text = 'Onward', correct = true }, { text = 'To the left' }]";
    // The cell, the learner's keys, the author's edit, and then the screen and whether it is solved.
    let cases = [
        (CHOICE.to_owned(), "1", (choices, swapped_key), "Right.", true),
        (CHOICE.to_owned(), "2", (choices, swapped_key), "Not quite", false),
        (CHOICE.to_owned(), "2", (choices, reordered_and_reworded), "✓ 1  Onward", true),
        (CHOICE.to_owned(), "1", (choices, reordered_and_reworded), "✗ 2  To the left", false),
        (NUMBER.to_owned(), "0.8\r", ("0.64", "0.8"), "Right.", true),
        (NUMBER.to_owned(), "0.64\r", ("0.64", "0.8"), "Not quite", false),
        (challenge("cost < 1e-6"), "+f", ("1e-6", "1e-3"), "✓ Solved", true),
        (challenge("cost < 1e-3"), "+f", ("1e-3", "1e-6"), "✗ Not met\n", false),
        (
            challenge("cost < 1e-3"),
            "+f",
            ("adjust = ['rate'], solution = { rate = 0.5 }", "solution = { steps = 50 }"),
            "✗ Not met\n",
            false,
        ),
    ];
    for (cell, keys, (old, new), screen, is_solved) in cases {
        let desk = Desk::new();
        desk.write("course/1-walk.toml", &format!("title = 'Walk'\n{cell}"));
        desk.play("course", keys);
        desk.edit("course/1-walk.toml", old, new);
        let standing = if is_solved { "done, 1 of 1 solved" } else { "seen, 0 of 1 solved" };
        assert_eq!(desk.standings("course"), [standing], "{cell} with {new}");
        if cfg!(feature = "serve") {
            desk.shell("mkdir -p class/learners; cp -r state class/learners/guest-1");
            let report = desk.printed(&["report", "course", "--class", "class", "--format", "json"]);
            let report: serde_json::Value = serde_json::from_str(&report).unwrap();
            assert_eq!(report["learners"][0]["lessons"][0]["solved"], usize::from(is_solved));
            assert_eq!(report["questions"][0]["stuck"].as_array().unwrap().is_empty(), is_solved);
        }
        quit(desk.start(&["course"]).wait_for(screen).send("m").wait_for(standing));
    }
}

#[test]
fn a_shown_answer_stays_unsolved_after_a_restart() {
    let desk = Desk::new();
    desk.write("course/1-walk.toml", &format!("title = 'Walk'\n{NUMBER}"));
    desk.play("course", "1\rhr");
    quit(desk.start(&["course"]).wait_for("Your answer").send("0.64\r").wait_for("does not count"));
    assert_eq!(desk.standings("course"), ["seen, 0 of 1 solved, 1 shown"]);
}
