//! A term: a roster from a gradebook, learners who work well and badly, a corrected key, and the marks.

use std::fs;

use rustix::process::Signal;
use serde_json::{Value, json};

use super::classroom::{Classroom, Login};
use crate::pty::{self, DOWN};

const CANVAS: &str = "Student,ID,SIS User ID,SIS Login ID,Section,Essay (41)\n    Points Possible,,,,,20\n\
    \"Roy, Zoë\",7,A07,zroy,Tue,18\n\"Kim, Min\",8,A08,mkim,Tue,11\n\"Kim, Min\",9,A09,mkim4,Fri,\n";
const MOODLE: &str = "First name,Last name,ID number,Email address,Course total (Real)\nZoë,Roy,7,zroy@example.edu,-\n";

fn enrol(room: &Classroom, gradebook: &str) -> Vec<Login> {
    room.write("gradebook.csv", gradebook);
    let handout = room.teacher(&["roster", "add", "--from", "gradebook.csv", "--format", "json"]);
    let login = |row: Value| Login::new(row["login"].as_str().unwrap(), row["passphrase"].as_str().unwrap());
    serde_json::from_str::<Vec<Value>>(&handout).unwrap().into_iter().map(login).collect()
}

/// Presses these keys in the quiz, and then in the challenge.
fn study(room: &Classroom, login: &Login, [in_quiz, in_challenge]: [&str; 2]) {
    let mut learner = room.join(login);
    learner.wait_for_step(0).send(DOWN).wait_for("Which way").send(in_quiz).send(DOWN).wait_for("Get there");
    assert_eq!(learner.send(in_challenge).wait_for_step(10).send("q").exit_code(), 0);
}

#[test]
fn a_shown_answer_and_the_last_choice_left_earn_nothing_and_a_corrected_key_changes_the_marks() {
    let mut room = classroom!();
    let logins = enrol(&room, CANVAS);
    room.serve(&[]);
    for (login, keys) in logins.iter().zip([["31", "+f"], ["231", "-f"], ["3h1", "fhuf"]]) {
        study(&room, login, keys);
    }
    let sheet = |marks: [&str; 3]| {
        format!(
            "\u{feff}Student,ID,SIS User ID,SIS Login ID,Section,Slopes - downhill,Rates - downhill\n\
             Points Possible,,,,,1,1\n\"Roy, Zoë\",7,A07,zroy,Tue,{}\n\"Kim, Min\",8,A08,mkim,Tue,{}\n\
             \"Kim, Min\",9,A09,mkim4,Fri,{}\n",
            marks[0], marks[1], marks[2]
        )
    };
    assert_eq!(room.teacher(&["report", "--gradebook", "canvas"]), sheet(["1,1", "0,0", "0,0"]));
    room.join(&logins[0]).wait_for_step(10).send("m").wait_for("mark 1/1").wait_for("2 marks");
    room.join(&logins[1]).wait_for_step(10).send("m1\r").wait_for("only choice left, so it earns no mark");
    let work = room.teacher(&["report", "--learner", "mkim"]);
    assert!(work.contains("mark 0, by elimination") && work.contains("✗ Sideways"), "{work}");
    let work: Value =
        serde_json::from_str(&room.teacher(&["report", "--learner", "mkim4", "--format", "json"])).unwrap();
    let quiz = &work["learners"][0]["exercises"][0];
    assert_eq!([&quiz["outcome"], &quiz["attempts"][1]["right"]], [&json!("shown"), &json!(true)]);
    assert!(quiz["started"].as_str().unwrap().starts_with("20") && quiz["solved"].is_null());

    // With no choice marked right the lesson has a fault, and the old key holds.
    room.edit("course/1-slopes.toml", ", correct = true", "");
    assert_eq!(room.teacher(&["report", "--gradebook", "canvas"]), sheet(["1,1", "0,0", "0,0"]));
    room.edit("course/1-slopes.toml", "With the slope\"", "With the slope\", correct = true");
    room.stop(Signal::TERM);
    fs::rename(room.path("course"), room.path("moved")).unwrap();
    assert_eq!(room.teacher(&["report", "moved", "--gradebook", "canvas"]), sheet(["0,1", "1,0", "0,0"]));
}

#[test]
fn moodle_gets_percentages_and_no_row_that_would_stop_its_import() {
    let mut room = classroom!();
    room.write("course/2-rates.toml", "title = '=Sums'");
    let quiz = |id| format!("\n[[cell]]\nid = '{id}'\nquiz = {{ question = '{id}?', answer = 1 }}");
    room.edit("course/2-rates.toml", "Sums'", &format!("Sums'{}", ["a", "b", "c"].map(quiz).concat()));
    let zoe = &enrol(&room, MOODLE)[0];
    room.roster("add", "Visitor");
    room.serve(&[]);
    let mut learner = room.join(zoe);
    learner.wait_for_step(0).send([DOWN, DOWN].concat()).wait_for("a?").send("1/2\r1\r").send(DOWN).wait_for("b?");
    assert_eq!(learner.send("1\r").send("\x03").exit_code(), 0);

    let sheet = "\u{feff}name,login,First name,Last name,ID number,Email address,Slopes - downhill,'=Sums - downhill\n\
        Zoë Roy,zroy,Zoë,Roy,7,zroy@example.edu,0,66.67\n";
    assert_eq!(room.teacher(&["report", "--gradebook", "moodle"]), sheet);
    assert!(room.teacher(&["report", "--exercises", "--format", "csv"]).contains(",“1/2” “1”\n"));
    assert!(room.teacher(&["report", "--questions", "--format", "csv"]).contains(",0.5,1\n"));
}

#[test]
fn a_sheet_warns_of_learners_whom_its_gradebook_does_not_know() {
    let room = Classroom::new();
    let sheet = |gradebook| {
        let output = room.downhill(&["report", "course", "--gradebook", gradebook]);
        [output.stdout, output.stderr].map(|bytes| String::from_utf8(bytes).unwrap())
    };
    room.roster("add", "Visitor");
    assert!(sheet("moodle")[1].contains("only by their logins"));
    enrol(&room, "Student,ID,SIS User ID,SIS Login ID,Section\nMin Kim,8,A08,mkim,Tue\n");
    enrol(&room, MOODLE);
    let [rows, warning] = sheet("moodle");
    assert!(rows.contains("Zoë") && !rows.contains("Kim") && warning.contains("Visitor and Min Kim"), "{warning}");
    let [rows, warning] = sheet("canvas");
    assert!(rows.contains("Visitor") && warning.contains("IDs: Visitor and Zoë Roy"), "{warning}");
}

#[test]
fn after_the_folder_has_moved_the_watch_goes_on_and_marks_ask_for_its_new_place() {
    let mut room = classroom!();
    let ada = room.roster("add", "Ada");
    room.serve(&[]);
    fs::rename(room.path("course"), room.path("moved")).unwrap();
    let mut ada = room.join(&ada);
    ada.wait_for_step(0).send(DOWN).wait_for("Which way").send("3");
    pty::downhill(&["report", "--watch"]).state(&room.path("state")).spawn().wait_for("1 wrong: Sideways");
    assert!(String::from_utf8_lossy(&room.downhill(&["report", "--marks"]).stderr).contains("name its new place"));
}

#[test]
fn a_fresh_export_of_the_gradebook_adds_newcomers_and_disturbs_nobody() {
    let mut room = classroom!();
    let logins = enrol(&room, CANVAS);
    room.serve(&[]);
    let mut learner = room.join(&logins[2]);
    learner.wait_for_step(0).send("4 ").wait_for_step(4);
    let newcomers = enrol(&room, &format!("{}\"Kim, Min\",10,,,Fri,\n", CANVAS.replace("mkim4,Fri", "mkim4,Tue")));
    assert_eq!(newcomers.iter().map(|login| &login.name).collect::<Vec<_>>(), ["kim.min"]);
    room.join(&newcomers[0]).wait_for_step(0);
    learner.send(" ").wait_for_step(5);
    assert!(
        room.teacher(&["roster", "list", "--format", "csv"]).contains("mkim4,passphrase,\"Kim, Min\",9,A09,mkim4,Tue")
    );
}

#[test]
fn the_learners_of_a_schools_own_sshd_are_read_from_their_home_folders() {
    let room = Classroom::new();
    for account in ["zroy", "mkim", "staff"] {
        fs::create_dir_all(room.path("home").join(account)).unwrap();
    }
    let kiosk = pty::downhill(&["--kiosk", "course"]).folder(&room.path("")).env("DOWNHILL_STATE_DIR", "");
    let mut learner = kiosk.env("HOME", room.path("home/zroy")).spawn();
    learner.wait_for_step(0).send(DOWN).wait_for("Which way").send("1q").exit_code();

    let marks = || room.teacher(&["report", "course", "--homes", "home", "--marks"]);
    assert!(marks().starts_with("name    login  1  2  total\nzroy    zroy   1  0  1\nout of         1  1  2\n"));
    enrol(&room, CANVAS);
    assert!(marks().contains("Roy, Zoë  zroy   1  0  1\nKim, Min  mkim   0  0  0\nout of"), "{}", marks());
}

#[test]
fn the_watch_shows_who_is_connected_and_puts_the_longest_stuck_first() {
    let mut room = classroom!();
    let [ada, alan, grace, _] = ["Ada", "Alan", "Grace", "Emmy"].map(|name| room.roster("add", name));
    room.serve(&[]);
    let mut watch = pty::downhill(&["report", "--watch"]).state(&room.path("state")).spawn();
    watch.wait_for("0 of 4 connected");
    let [mut ada, mut alan, mut grace] = [ada, alan, grace].map(|login| room.join(&login));
    ada.wait_for_step(0);
    grace.wait_for_step(0).send(DOWN).wait_for("Which way").send("3");
    watch.wait_for("1 stuck");
    alan.wait_for_step(0).send([DOWN, DOWN].concat()).wait_for("Get there").send("-f").wait_for_step(10);
    watch.wait_for("3 of 4 connected, 2 stuck");
    let rows = [
        ["Grace", "stuck", "Sideways"],
        ["Alan", "2.1 arrive", "rate 0.03"],
        ["Ada", "working", "1.1"],
        ["Emmy", "away", ""],
    ];
    for (row, parts) in watch.text().lines().skip(3).zip(rows) {
        assert!(parts.iter().all(|part| row.contains(part)), "{}", watch.text());
    }

    room.edit("course/1-slopes.toml", "\"Sideways\"", "\"Sideways\", correct = true");
    watch.wait_for("3 of 4 connected, 1 stuck");
    room.stop(Signal::KILL);
    assert_eq!(watch.wait_for("0 of 4 connected, 0 stuck").send("q").exit_code(), 0);
    assert_eq!(watch.left_behind(), [""; 0]);
}
