//! Rounds of practice, from the command line and from the menu.

use super::desk::{Desk, quit, quiz};
use crate::pty::DOWN;

/// A second lesson beside the desk's own. Its first exercise was missed, and all the others were right.
fn desk_after_two_lessons() -> Desk {
    let desk = Desk::new();
    let apart = quiz("apart").replace("id =", "practice = false\nid =");
    desk.write("course/2-run.toml", &format!("title = 'Run'\n{}{apart}{}", quiz("missed"), quiz("untried")));
    desk.play("course/2-run.toml", &format!("1{DOWN}2"));
    desk.play("course/1-walk.toml", &format!("{DOWN}2{DOWN}2"));
    desk
}

#[test]
fn there_is_nothing_to_practise_in_a_lesson_that_was_only_seen() {
    let desk = Desk::new();
    desk.play("course", &format!("{DOWN}{DOWN}"));
    assert_eq!(desk.standings("course"), ["seen, 0 of 2 solved"]);
    assert_eq!(desk.start(&["practice", "course"]).wait_for("nothing to practise").exit_code(), 1);
}

#[test]
fn a_round_starts_with_what_was_missed_and_leaves_the_learner_in_their_lesson() {
    let desk = desk_after_two_lessons();
    let mut round = desk.start(&["practice", "course"]);
    round.wait_for("Practice from lesson 2, Run").wait_for("Ask missed").wait_for("cell 1 of 4");
    quit(round.send(format!("{DOWN}{DOWN}1")).wait_for("Ask second").wait_for("Not quite"));
    assert_eq!(desk.standings("course"), ["done, 2 of 2 solved", "cell 2 of 3, 1 of 3 solved"]);

    // The miss in practice now comes ahead of the exercise that was right in its lesson.
    let mut notebook = desk.start(&["--kiosk", "course"]);
    notebook.wait_for("1 Walk").send("m").wait_for("p practice").send("p").wait_for("Ask missed");
    notebook.send(DOWN).wait_for("Ask second").send(DOWN.repeat(2)).wait_for("That is the round");
    quit(notebook.send("m2\r").wait_for("2 Run"));
}

#[test]
fn an_answer_that_is_shown_in_practice_earns_nothing_in_its_lesson() {
    let desk = desk_after_two_lessons();
    quit(desk.start(&["practice", "course"]).wait_for("Ask missed").send("1h").wait_for("The answer is 2"));
    assert_eq!(desk.standings("course")[1], "cell 2 of 3, 1 of 3 solved, 1 shown");
}
