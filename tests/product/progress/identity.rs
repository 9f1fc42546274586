//! Each lesson keeps its own progress, whatever its author does to the files.

use super::desk::{Desk, quit};

const DONE: &str = "done, 1 of 1 solved";
const NEW: &str = "not started";

/// Every lesson here has the same exercise id, the same choices and the same first cell, as those from a template do.
fn lesson(title: &str, topic: &str) -> String {
    format!(
        "title = '{title}'\n[[cell]]\ntext = 'Welcome.'\n[[cell]]\nid = 'q1'\n\
         quiz = {{ question = 'On {topic}?', choices = [{{ text = 'no' }}, {{ text = 'yes', correct = true }}] }}\n"
    )
}

/// A folder `c` in which `week1.toml` is solved and `week5.toml` is not started.
fn started() -> Desk {
    let desk = Desk::new();
    desk.shell("mkdir c");
    desk.write("c/week1.toml", &lesson("Gradeints", "slopes"));
    desk.write("c/week5.toml", &lesson("Rates", "rates"));
    desk.play("c/week1.toml", "j2");
    desk
}

/// `list` must agree before and after a notebook has saved what it found.
#[track_caller]
fn assert_standings(desk: &Desk, course: &str, expected: &[&str]) {
    assert_eq!(desk.standings(course), expected);
    if expected.contains(&DONE) {
        quit(desk.start(&[course]).wait_for("Right."));
        assert_eq!(desk.standings(course), expected);
    }
}

#[test]
fn progress_follows_a_lesson_through_renames_copies_and_moves() {
    let cases: [(&str, &str, &[&str]); 13] = [
        ("cp c/week1.toml c/week2.toml", "c", &[DONE, NEW, NEW]),
        ("cp c/week1.toml c/week0.toml", "c", &[NEW, DONE, NEW]),
        ("cp c/week1.toml c/week2.toml", "c/week2.toml", &[NEW]),
        ("mv c/week1.toml c/z.toml", "c", &[NEW, DONE]),
        ("cp c/week1.toml c/z.toml; rm c/week1.toml", "c", &[NEW, DONE]),
        ("cd c; mv week1.toml x; mv week5.toml week1.toml; mv x week5.toml", "c", &[NEW, DONE]),
        ("cd c; cp week1.toml x; cp week5.toml week1.toml; cp x week5.toml", "c", &[NEW, DONE]),
        ("rm c/week1.toml", "c", &[NEW]),
        ("mv c/week5.toml c/week1.toml", "c", &[NEW]),
        ("mv c d", "d", &[DONE, NEW]),
        ("mv c d; ln -s d c", "c", &[DONE, NEW]),
        ("cp -r c d; rm -r c", "d", &[DONE, NEW]),
        ("mv c/week1.toml course/9.toml", "course", &[NEW, DONE]),
    ];
    for (script, course, expected) in cases {
        let desk = started();
        desk.shell(script);
        println!("after {script}");
        assert_standings(&desk, course, expected);
    }
}

#[test]
fn a_copied_folder_starts_afresh_and_takes_nothing_from_the_original() {
    let desk = started();
    desk.shell("cp -r c d");
    desk.edit("c/week1.toml", "Welcome", "Hello");
    desk.play("d", "");
    assert_standings(&desk, "d", &["cell 1 of 2, 0 of 1 solved", NEW]);
    assert_standings(&desk, "c", &[DONE, NEW]);
}

#[test]
fn edits_keep_progress_even_beside_a_copy_or_after_a_rename() {
    let edits = [("Gradeints", "Gradients"), ("On slopes", "On tilts"), ("Welcome", "Hello")];
    for (old, new) in edits {
        let desk = started();
        desk.shell("cp c/week1.toml c/week2.toml");
        desk.edit("c/week1.toml", old, new);
        assert_standings(&desk, "c", &[DONE, NEW, NEW]);
    }
    let desk = started();
    desk.shell("mv c d; mv d/week1.toml d/z.toml");
    desk.edit("d/z.toml", "Gradeints", "Another title");
    assert_standings(&desk, "d", &[NEW, DONE]);
}

#[test]
fn a_copy_that_is_opened_and_then_made_a_lesson_of_its_own_keeps_its_progress() {
    let desk = started();
    desk.shell("cp c/week5.toml c/week6.toml");
    desk.play("c/week6.toml", "j2");
    desk.edit("c/week6.toml", "Rates", "Momentum");
    assert_standings(&desk, "c", &[DONE, NEW, DONE]);
}

#[test]
fn lessons_of_one_name_or_title_have_a_record_each() {
    let desk = Desk::new();
    desk.shell("mkdir c");
    desk.write("c/02-review.toml", &lesson("Review", "slopes"));
    desk.write("c/1-basics.toml", &lesson("First", "sums"));
    desk.play("c/02-review.toml", "j2");
    desk.play("c/1-basics.toml", "j2");
    desk.write("c/04-review.toml", &lesson("Review", "rates"));
    desk.write("c/week9.toml", &lesson("basics", "products"));
    assert_standings(&desk, "c", &[DONE, DONE, NEW, NEW]);
}

#[test]
fn a_lesson_with_a_fault_keeps_its_record_until_it_is_mended() {
    let desk = started();
    desk.shell("cp c/week1.toml c/week2.toml");
    desk.edit("c/week1.toml", "'Welcome.'", "'Welcome.");
    desk.play("c/week2.toml", "");
    assert_eq!(desk.standings("c")[0], "started; its file has a fault");
    desk.edit("c/week1.toml", "'Welcome.", "'Welcome.'");
    assert_eq!(desk.standings("c")[0], DONE);
}

#[test]
fn an_id_can_be_added_and_then_outlasts_a_rewrite_under_another_name() {
    let desk = started();
    desk.edit("c/week1.toml", "title", "id = 'slopes'\ntitle");
    assert_standings(&desk, "c", &[DONE, NEW]);
    desk.write("c/z.toml", &format!("id = 'slopes'\n{}", lesson("Les pentes", "pentes").replace("Welcome", "Salut")));
    desk.shell("rm c/week1.toml");
    assert_standings(&desk, "c", &[NEW, DONE]);

    desk.shell("cp c/z.toml c/y.toml; cp c/z.toml course");
    assert_standings(&desk, "c", &[NEW, NEW, DONE]);
    assert_standings(&desk, "course", &[NEW, NEW]);
    assert_eq!(desk.start(&["check", "--strict", "c"]).wait_for("has the id `slopes` too").exit_code(), 1);
}

#[cfg(target_os = "linux")]
#[test]
fn folders_whose_names_are_not_unicode_are_told_apart() {
    let desk = started();
    desk.shell(r#"mv c "$(printf 'a\351')"; ln -s a* c; cp -r c/ "$(printf 'a\350')"; ln -s "$(printf 'a\350')" d"#);
    assert_standings(&desk, "c", &[DONE, NEW]);
    assert_standings(&desk, "d", &[NEW, NEW]);
}

#[test]
fn ten_thousand_numbered_lessons_are_listed_with_the_right_one_solved() {
    let desk = started();
    (6..=10_003).for_each(|week| desk.write(&format!("c/week{week}.toml"), &lesson("Week", "anything")));
    desk.shell("mv c/week1.toml c/z.toml");
    let standings = desk.standings("c");
    assert_eq!((standings.len(), standings.iter().position(|it| it != NEW)), (10_000, Some(9999)));
    desk.start(&["c"]).wait_for("Right.").send("m").wait_for(DONE);
}
