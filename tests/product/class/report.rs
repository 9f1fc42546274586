//! What the teacher is told of the learners' work.

use std::fs;

use serde_json::{Value, json};

use super::classroom::Classroom;
use crate::pty::DOWN;

#[test]
fn the_report_shows_progress_who_is_stuck_and_the_commonest_first_wrong_answers() {
    let mut room = classroom!();
    let logins = ["=Ada", "Alan", "Grace", "Emmy"].map(|name| room.roster("add", name));
    room.serve(&[]);
    for (login, answers) in logins.iter().zip(["32", "21", "23"]) {
        let mut learner = room.join(login);
        learner.wait_for_step(0).send(DOWN).wait_for("cell 2 of 2").send(answers);
        if login.name == "alan" {
            learner.send(DOWN).wait_for("Get there").send("-f").wait_for_step(10);
        }
        assert_eq!(learner.send("q").exit_code(), 0);
    }

    insta::assert_snapshot!(room.teacher(&["report"]), @r"
    learner  at   1    2
    =Ada     1.2  0/1  -
    Alan     2.1  ✓    0/1
    Grace    1.2  0/1  -
    Emmy     -    -    -

    at: lesson.cell   2/3: exercises solved   ✓: all done   -: not started
    1 Slopes, 2 Rates

    Where most are stuck

    1.2 quiz `direction`: 2 stuck, 3 wrong at first, of 3 who tried
        Which way is down?
        2 first answered: =With the slope
        1 first answered: Sideways
        Stuck: =Ada and Grace

    2.1 challenge `arrive`: 1 stuck, 1 wrong at first, of 1 who tried
        Get there.
        1 first answered: rate 0.03
        Stuck: Alan
    ");
    let learners = room.teacher(&["report", "course", "--format", "csv"]);
    assert_eq!(learners.lines().nth(1).unwrap(), "'=Ada,ada,1,Slopes,2,2,true,0,1");
    let questions = room.teacher(&["report", "--questions", "--format", "csv"]);
    assert_eq!(questions.lines().nth(1).unwrap(), "1,2,direction,quiz,Which way is down?,3,2,'=With the slope,2");
    let report: Value = serde_json::from_str(&room.teacher(&["report", "--format", "json"])).unwrap();
    assert_eq!(report["questions"][0]["stuck"], json!(["=Ada", "Grace"]));
    assert_eq!(report["learners"][1]["lessons"][0]["solved"], 1);
}

#[test]
fn a_learners_file_is_shown_as_text_and_left_as_it_is() {
    let room = Classroom::new();
    let folder = room.path("state/class/learners/guest-1");
    let mut guest = crate::pty::downhill(&["--kiosk", "course"]).folder(&room.path("")).state(&folder).spawn();
    guest.wait_for_step(0).send(DOWN).wait_for("cell 2 of 2").send("3q").exit_code();
    let files = || fs::read_dir(&folder).unwrap().map(|entry| entry.unwrap().path());
    let file = files().find(|path| path.extension().is_some_and(|extension| extension == "toml")).unwrap();

    fs::write(&file, fs::read_to_string(&file).unwrap().replace("Sideways", r"Side\u001b[2J\u009bways")).unwrap();
    for format in ["table", "csv", "json"] {
        let report = room.teacher(&["report", "course", "--questions", "--format", format]);
        assert!(report.contains("Side") && !report.contains(['\x1b', '\u{9b}']), "{report}");
    }

    fs::write(&file, "damaged").unwrap();
    let before = files().count();
    let warning = String::from_utf8(room.downhill(&["report", "course"]).stderr).unwrap();
    assert!(warning.contains("guest-1") && warning.contains("damaged"), "{warning}");
    assert_eq!((fs::read_to_string(&file).unwrap().as_str(), files().count()), ("damaged", before));
}
