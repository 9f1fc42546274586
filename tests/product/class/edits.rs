//! The teacher edits the course while the class is in it.

use std::fs;

use rustix::process::Signal;

use super::classroom::Classroom;
use crate::pty::DOWN;

impl Classroom {
    pub fn edit(&self, name: &str, old: &str, new: &str) {
        let text = fs::read_to_string(self.path(name)).unwrap();
        assert!(text.contains(old), "{text}");
        self.write(name, &text.replace(old, new));
    }
}

#[test]
fn an_edit_reaches_open_notebooks_and_each_learner_keeps_their_place_and_their_changes() {
    let mut room = classroom!();
    let [ada, alan] = ["Ada", "Alan"].map(|name| room.roster("add", name));
    room.serve(&[]);
    let (mut ada, mut alan) = (room.join(&ada), room.join(&alan));
    ada.wait_for_step(0).send("+3 ").wait_for_step(3);
    alan.wait_for_step(0).send(DOWN).wait_for("Which way");

    room.edit("course/1-slopes.toml", "Which way is down?", "Where is down?");
    alan.wait_for("Where is down?");
    room.edit("course/1-slopes.toml", "Walk down.", "Stroll down.");
    // At rate 0.3 each step multiplies x by 0.4.
    ada.wait_for("Stroll down.").wait_for_step(3).wait_for("0.064");
    alan.pass(std::time::Duration::from_millis(1200)).wait_for("cell 2 of 2");

    room.write("course/course.toml", "lessons = ['builtin:momentum', '1-slopes.toml']");
    alan.wait_for("2 Slopes").send("m").wait_for("Momentum");
    assert!(!alan.text().contains("Rates") && !alan.text().contains("Modern methods"));
}

#[test]
fn a_fault_in_a_lesson_its_table_or_the_list_is_logged_and_the_class_keeps_the_last_good_version() {
    let mut room = classroom!();
    let ada = room.roster("add", "Ada");
    room.write("course/course.toml", "lessons = ['fit.toml']");
    room.write("course/rows.csv", "x,y\n1,2\n2,4\n");
    let descent = "descent = { data = 't', model = 'w*x', target = 'y', start = { w = 0 }, rate = 0.1 }";
    room.write("course/fit.toml", &format!("title = 'Fit'\ndata.t.file = 'rows.csv'\n[[cell]]\n{descent}"));
    room.serve(&[]);
    room.join(&ada).wait_for_step(0).send("2 q").exit_code();
    let mut learner = room.join(&ada);
    learner.wait_for_step(2);

    let faults = [("rows.csv", "x,y", "a,b", "fit.toml:4"), ("fit.toml", "rate", "raet", "unknown key `raet`")];
    for (file, old, new, cause) in faults.into_iter().chain([("course.toml", "]", "", "course.toml:1")]) {
        room.edit(&format!("course/{file}"), old, new);
        learner.wait_until(cause, |_| room.log().contains(cause));
        assert_eq!(room.join(&ada).wait_for_step(2).send("q").exit_code(), 0);
        assert!(room.teacher(&["report"]).contains("1 Fit"));
    }
    assert!(room.log().contains("keeps the last good version of lesson 1"), "{}", room.log());
    learner.send(" ").wait_for_step(3);

    room.stop(Signal::TERM);
    room.serve(&[]);
    fs::rename(room.path("course"), room.path("moved")).unwrap();
    room.join(&ada).wait_for_step(3).wait_until("the log", |_| room.log().contains("no longer at"));
}
