//! Learners at work: their progress, their terminals, and what they cannot do to each other.

use rustix::process::Signal;

use super::classroom::Classroom;

#[test]
fn a_learner_who_is_cut_off_resumes_and_another_cannot_take_their_place() {
    let mut room = classroom!();
    let [ada, alan] = ["Ada Lovelace", "Alan"].map(|name| room.roster("add", name));
    room.serve(&[]);
    room.cut_off(room.join(&ada).wait_for_step(0).send("  ").wait_for_step(2).wait_for("0.64"));

    let folder = std::fs::read_dir(room.path("state/class/learners")).unwrap().next().unwrap().unwrap().path();
    assert!(!folder.ends_with("ada.lovelace"));
    let redirect = format!("-oSetEnv=DOWNHILL_STATE_DIR={}", folder.display());
    room.cut_off(room.terminal(&alan, &[&redirect]).spawn().wait_for_step(0).send("9 ").wait_for_step(9));

    let mut resumed = room.join(&ada);
    assert_eq!(resumed.wait_for_step(2).send("q").exit_code(), 0);
    assert_eq!(resumed.left_behind(), [""; 0]);
}

#[test]
fn a_restart_keeps_the_host_key_the_logins_and_the_last_step() {
    let mut room = classroom!();
    let ada = room.roster("add", "Ada");
    room.serve(&[]);
    let mut learner = room.join(&ada);
    learner.wait_for_step(0).send("7 ").wait_for_step(7);
    assert!(room.stop(Signal::TERM).success());
    learner.wait_for("server is stopping").exit_code();
    assert_eq!(learner.left_behind(), [""; 0]);

    room.serve(&[]);
    room.terminal(&ada, &["-oStrictHostKeyChecking=yes"]).spawn().wait_for_step(7);
}

#[test]
fn the_window_its_resizing_and_the_locale_carry_over() {
    let mut room = classroom!();
    let ada = room.roster("add", "Ada");
    room.serve(&[]);
    let footer_on =
        |row| move |pty: &mut crate::pty::Pty| pty.text().lines().nth(row).is_some_and(|row| row.contains("quit"));
    let mut learner = room.terminal(&ada, &[]).size(100, 30).spawn();
    learner.wait_until("30 rows", footer_on(29)).wait_for("┃");
    learner.resize(120, 40).wait_until("40 rows", footer_on(39));
    assert!(room.terminal(&ada, &[]).env("LANG", "C").spawn().wait_for_step(0).output().is_ascii());
}

#[test]
fn an_idle_notebook_closes_and_a_full_class_says_so() {
    let mut room = classroom!();
    let [ada, alan] = ["Ada", "Alan"].map(|name| room.roster("add", name));
    room.serve(&["--max-learners", "1"]);
    let mut first = room.join(&ada);
    first.wait_for_step(0);
    room.join(&alan).wait_for("class is full");
    room.join(&ada).wait_for_step(0);
    first.wait_for("somewhere else");

    room.stop(Signal::TERM);
    room.serve(&["--idle-minutes", "0.01"]);
    assert_eq!(room.join(&alan).wait_for("No key was pressed").exit_code(), 1);
}

/// These look at processes through `/proc`.
#[cfg(target_os = "linux")]
mod processes {
    use std::fs::read_to_string;
    use std::io::Write;
    use std::process::Stdio;

    use rustix::process::{Pid, kill_process};

    use super::*;

    /// Ctrl-L, and the answer that a terminal gives once it has shown the frame.
    const REDRAW: &[u8] = b"\x0c\x1b[1;1R";

    fn notebooks(room: &Classroom) -> Vec<Pid> {
        let server = u64::from(room.server().as_raw_pid().cast_unsigned());
        let all =
            std::fs::read_dir("/proc").unwrap().filter_map(|entry| entry.ok()?.file_name().to_str()?.parse().ok());
        all.filter_map(Pid::from_raw).filter(|process| figure(*process, "status", "PPid:") == Some(server)).collect()
    }

    fn figure(process: Pid, file: &str, label: &str) -> Option<u64> {
        let text = read_to_string(format!("/proc/{process}/{file}")).ok()?;
        text.split_once(label)?.1.split_whitespace().next()?.parse().ok()
    }

    #[test]
    fn a_killed_server_takes_its_notebooks_with_it_and_loses_no_step() {
        let mut room = classroom!();
        let ada = room.roster("add", "Ada");
        room.serve(&[]);
        let mut learner = room.join(&ada);
        learner.wait_for_step(0).send("5 ").wait_for_step(5);
        let notebook = notebooks(&room)[0];
        room.stop(Signal::KILL);
        learner.wait_until("the notebook to end", |_| figure(notebook, "status", "VmRSS:").is_none());
        room.serve(&[]);
        room.join(&ada).wait_for_step(5);
    }

    #[test]
    fn a_kiosk_is_held_to_a_gigabyte_and_a_quarter_hour_of_work() {
        let room = Classroom::new();
        let mut kiosk = crate::pty::downhill(&["--kiosk", "course"]).folder(&room.path("")).spawn();
        let process = Pid::from_raw(kiosk.wait_for_step(0).id().cast_signed()).unwrap();
        assert_eq!(figure(process, "limits", "Max data size"), Some(1_073_741_824));
        assert_eq!(figure(process, "limits", "Max cpu time"), Some(900));
    }

    #[test]
    fn a_crashed_notebook_restores_its_learners_terminal_and_disturbs_no_other() {
        let mut room = classroom!();
        let [ada, alan] = ["Ada", "Alan"].map(|name| room.roster("add", name));
        room.serve(&[]);
        let mut unlucky = room.join(&ada);
        unlucky.wait_for_step(0);
        let notebook = notebooks(&room)[0];
        let mut other = room.join(&alan);
        other.wait_for_step(0);
        kill_process(notebook, Signal::KILL).unwrap();
        assert_eq!(unlucky.wait_for("notebook failed").exit_code(), 1);
        assert_eq!(unlucky.left_behind(), [""; 0]);
        other.send(" ").wait_for_step(1);
    }

    #[test]
    fn a_client_that_stops_reading_neither_delays_the_others_nor_grows_the_server() {
        let mut room = classroom!();
        let [ada, alan] = ["Ada", "Alan"].map(|name| room.roster("add", name));
        room.serve(&[]);
        let mut deaf = room.client("ssh", &ada);
        deaf.args(["-tt", "-oSetEnv=LANG=C.UTF-8", "127.0.0.1"]).stdin(Stdio::piped()).stdout(Stdio::piped());
        let mut deaf = deaf.stderr(Stdio::null()).spawn().unwrap();
        let mut other = room.join(&alan);
        other.wait_for_step(0).wait_until("both notebooks", |_| notebooks(&room).len() == 2);
        let memory = || figure(room.server(), "status", "RssAnon:").unwrap();
        let before = memory();

        // The notebook draws until the megabyte that `ssh` will hold is spent.
        let (mut keys, both) = (deaf.stdin.take().unwrap(), notebooks(&room));
        let written = || both.iter().filter_map(|notebook| figure(*notebook, "io", "wchar:")).max().unwrap();
        for part in 1..=16 {
            other.wait_until("the link to fill", |_| {
                keys.write_all(REDRAW).unwrap();
                written() > part << 16
            });
        }
        let mut redraws = 0;
        other.wait_until("as many redraws again", |_| {
            keys.write_all(REDRAW).unwrap();
            redraws += 1;
            redraws == 600
        });
        assert!(written() < 1_400_000, "{} bytes were queued", written());
        for step in 1..=20 {
            keys.write_all(&[0x0c; 1000]).unwrap();
            other.send(" ").wait_for_step(step);
        }
        assert!(memory() < before + 700, "{before} kB grew to {} kB", memory());

        deaf.kill().unwrap();
        deaf.wait().unwrap();
        other.wait_until("the stalled notebook to end", |_| notebooks(&room).len() == 1);
    }
}
