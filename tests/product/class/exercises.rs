//! Marks and reports for exercises with numbers that vary, several right choices or long runs, and for practice.

use super::classroom::{Classroom, Login};
use crate::pty::{self, DOWN, Pty};

const LESSON: &str = "course/1-slopes.toml";

/// Serves a first lesson of these cells, and lets Ada in.
fn teach(room: &mut Classroom, cells: &str) -> (Login, Pty) {
    room.write(LESSON, &format!("title = 'Slopes'\n[[cell]]\nid = 'first'\n{cells}"));
    let login = room.roster("add", "Ada");
    room.serve(&[]);
    let mut ada = room.join(&login);
    ada.wait_for("Slopes");
    (login, ada)
}

fn mark(room: &Classroom) -> u64 {
    let report: serde_json::Value = serde_json::from_str(&room.teacher(&["report", "--format", "json"])).unwrap();
    report["learners"][0]["lessons"][0]["mark"].as_u64().unwrap()
}

#[test]
fn a_learners_work_has_the_numbers_that_each_answer_was_given_to() {
    let mut room = classroom!();
    let cell = "vary = { x_0 = 'choice(21, 34)' }\n\
        quiz = { question = 'Double $x = {{x_0}}$, that is {{x_0}}.', answer = '2*x_0' }";
    let (_, mut ada) = teach(&mut room, cell);
    let (first, second) = if ada.wait_for("Double").text().contains("21") { (21, 34) } else { (34, 21) };
    ada.send(format!("{}\r", 2 * first)).wait_for("Right").send("r").wait_for(&format!("x = {second}"));
    assert_eq!(ada.send("5\r").wait_for("Not quite").send("\x03").exit_code(), 0);

    let work = room.teacher(&["report", "--learner", "ada"]);
    let question = |number| format!("Double x = {number}, that is {number}.");
    let expected = [question(first), format!("✓ {}", 2 * first), question(second), "✗ 5".to_owned()];
    assert!(work.lines().skip(4).zip(&expected).all(|(line, end)| line.ends_with(end)), "{work}");
    let questions = room.teacher(&["report", "--questions", "--format", "csv"]);
    assert!(questions.contains("Double x = ‹x_0›, that is ‹x_0›."), "{questions}");
}

#[test]
fn a_corrected_goal_is_judged_again_with_the_learners_own_numbers_unless_those_have_changed() {
    let mut room = classroom!();
    // With rate 0.3 each step multiplies x by 0.4, so the cost ends at 1.05e-4 of where it began.
    let cell = "vary = { x0 = 'integer(2, 9)' }\n\
        descent = { function = 'x^2', start = { x = 'x0' }, rate = 0.1, steps = 5 }\n\
        challenge = { goal = 'cost < 1.0e-4*x0^2', solution = { rate = 0.5 } }";
    let (_, mut ada) = teach(&mut room, cell);
    assert_eq!(ada.send("+f").wait_for("Not met").send("q").exit_code(), 0);
    assert_eq!(mark(&room), 0);
    room.edit(LESSON, "1.0e-4", "1.1e-4");
    assert_eq!(mark(&room), 1);
    room.edit(LESSON, "integer(2, 9)", "integer(12, 19)");
    assert_eq!(mark(&room), 0);
}

#[test]
fn the_report_runs_an_attempt_again_that_is_too_long_for_a_screen_to_wait_for() {
    let mut room = classroom!();
    // At rate 0.003 the cost is 0.988^steps.
    let cell = "descent = { function = 'x^2', start = { x = 1 }, rate = 0.001, steps = 5 }\n\
        challenge = { goal = 'cost < 1e-6', solution = { rate = 0.5 } }";
    let (_, mut ada) = teach(&mut room, cell);
    assert_eq!(ada.send("+f").wait_for("Not met").send("q").exit_code(), 0);
    room.edit(LESSON, "steps = 5", "steps = 5_000_000");
    assert_eq!(mark(&room), 1);
}

#[test]
fn a_choice_that_is_added_later_gives_no_mark_to_one_who_tested_each_choice() {
    let mut room = classroom!();
    let cell = "[cell.quiz]\nquestion = 'Which?'\nselect = 'all'\n\
        choices = [{ text = 'Flat', correct = true }, { text = 'Timid', correct = true }, { text = 'High' }]";
    let (_, mut ada) = teach(&mut room, cell);
    // A wrong answer leaves its ticks, so these are 1, 2, 3, and then 1 with 2.
    ada.send("1\r12\r23\r312\r").wait_for("earns no mark").send("q").exit_code();
    room.edit(LESSON, "{ text = 'High' }", "{ text = 'High' }, { text = 'Noisy' }");
    assert_eq!(mark(&room), 0);
}

#[test]
fn the_watch_follows_a_learner_into_practice_and_back() {
    let mut room = classroom!();
    let cells = "quiz = { question = 'How far?', answer = 1 }\n[[cell]]\nid = 'last'\ntext = 'The end.'";
    let (_, mut ada) = teach(&mut room, cells);
    let mut watch = pty::downhill(&["report", "--watch"]).state(&room.path("state")).spawn();
    ada.send("7\r").wait_for("Not quite").send(DOWN).wait_for("cell 2 of 2");
    watch.wait_for("1.2 last").wait_for("0 stuck");
    ada.send("mp").wait_for("Practice from").send("8\r9\r");
    watch.wait_for("3 wrong: 9").wait_for("1.1 in practice").wait_for("1 stuck");
    ada.send("m2\r").wait_for("Get there");
    watch.wait_for("2.1 arrive").wait_for("0 stuck");
}
