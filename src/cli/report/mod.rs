//! `downhill report`: how far each learner has come, where the class is stuck, and the marks.

mod marks;
mod overview;
mod watch;
mod work;

use std::path::{Path, PathBuf};

use super::results::Format;
use super::roster::Folder;
use super::serve::own_course;
use super::{Console, Outcome};
use crate::diagnostic::Diagnostic;
use crate::lesson::{Course, Review};
use crate::serve::{Class, Report, find_member, members};
use marks::{Gradebook, Marks};

#[derive(clap::Args)]
pub struct Arguments {
    /// A .toml file or a folder of them [default: the course that the class was last served]
    course: Option<PathBuf>,
    #[command(flatten)]
    folder: Folder,
    /// Follow the room live: who is connected, where they are, and who has been stuck the longest
    #[arg(long, group = "view", conflicts_with_all = ["format", "learner"])]
    watch: bool,
    /// Report only on the questions, and on all of them. In CSV, this is the second table
    #[arg(long, group = "view")]
    questions: bool,
    /// Each learner's outcome on each exercise, with attempts, hints and times
    #[arg(long, group = "view")]
    exercises: bool,
    /// A row for each learner, with their mark in each lesson
    #[arg(long, group = "view")]
    marks: bool,
    /// The marks as a CSV file that this gradebook imports as it is
    #[arg(long, value_enum, group = "view", conflicts_with = "format")]
    gradebook: Option<Gradebook>,
    /// One learner's work, answer by answer. Give their login or name
    #[arg(long, value_name = "WHO")]
    learner: Option<String>,
    /// Read the learners of your own sshd, whose home folders are in this one
    #[arg(long, value_name = "FOLDER", value_hint = clap::ValueHint::DirPath)]
    homes: Option<PathBuf>,
    #[arg(long, value_enum, default_value_t = Format::Table)]
    format: Format,
}

pub fn main(arguments: Arguments, console: &mut Console) -> Outcome {
    let (class, homes, format) = (arguments.folder.class()?, arguments.homes.as_deref(), arguments.format);
    let path = match &arguments.course {
        Some(named) => own_course(Some(named))?,
        // The room goes by the class's copy, wherever the folder is now. Marks need the teacher's latest keys.
        None if arguments.watch => class.course()?,
        None => last_served(&class)?,
    };
    let mut members = members(&class, homes)?;
    let review = || review(&class, path.as_deref());
    if arguments.watch {
        return watch::main(&review, &|| crate::serve::members(&class, homes), console);
    }
    if let Some(who) = &arguments.learner {
        members = vec![find_member(&members, who)?];
    }
    let review = review()?;
    let report = Report::gather(members, &review.course, arguments.exercises || arguments.learner.is_some());
    console.report(&[lesson_warnings(&review), report.warnings()].concat());
    match (&arguments, format) {
        (Arguments { gradebook: Some(gradebook), .. }, _) => {
            Marks::new(&report, &review).print_for(*gradebook, console)
        }
        (Arguments { marks: true, .. }, _) => {
            Marks::new(&report, &review).print(format, console)?;
            if format == Format::Table {
                console.line("").and_then(|()| overview::print_titles(&report, console))
            } else {
                Ok(())
            }
        }
        (Arguments { questions: true, .. }, _) => overview::print_questions(&report, format, console),
        (_, Format::Json) => console.json(&report, false),
        (Arguments { exercises: true, .. }, _) | (Arguments { learner: Some(_), .. }, Format::Csv) => {
            work::rows(&report, format).print(format, console)
        }
        (Arguments { learner: Some(_), .. }, _) => work::print_learner(&report.learners[0], &review.course, console),
        _ => overview::print(&report, format, console),
    }
}

fn last_served(class: &Class) -> Result<Option<PathBuf>, Diagnostic> {
    match class.course()? {
        Some(path) if !path.exists() => {
            Err(Diagnostic::error(format!("the course is no longer at `{}`", path.display()))
                .help("name its new place, as in `downhill report FOLDER`; the class's progress follows it"))
        }
        path => Ok(path),
    }
}

/// The course at this path, or else the built-in one.
fn review(class: &Class, path: Option<&Path>) -> Result<Review, Diagnostic> {
    match path {
        Some(path) => class.snapshot(path).review(path),
        None => Ok(Review { course: Course::find(None)?, faulty: Vec::new(), edited: Vec::new(), sources: Vec::new() }),
    }
}

fn lesson_warnings(review: &Review) -> Vec<Diagnostic> {
    let warning = |file: &crate::lesson::FaultyFile| {
        let consequence = match file.has_good_version {
            true => "its last good version is used",
            false => "its answers may be misjudged or missing, and it is left out of any sheet of marks",
        };
        Diagnostic::warning(format!("{} has a fault, so {consequence}", file.subject(&review.course)))
            .help("`downhill check` shows where; nobody's progress is lost")
    };
    review.faulty.iter().map(warning).collect()
}
