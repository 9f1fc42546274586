//! `downhill list` and `downhill reset`: a learner's progress.

use std::io::{self, Write};
use std::path::PathBuf;

use super::{Console, Outcome};
use crate::diagnostic::Diagnostic;
use crate::lesson::Course;
use crate::notation::{plural, printable};
use crate::progress::{Change, CourseProgress, Edit, Store, Stored, state_dir};

#[derive(clap::Args)]
pub struct ListArguments {
    /// A folder of lessons. Without it, the built-in course
    course: Option<PathBuf>,
}

#[derive(clap::Args)]
pub struct ResetArguments {
    /// A built-in lesson's number or name, a .toml file, or a folder of them. Without it, the whole built-in course
    lesson: Option<PathBuf>,
    /// Do not ask first
    #[arg(short, long)]
    yes: bool,
}

pub fn list(arguments: ListArguments, console: &mut Console) -> Outcome {
    let course = Course::find(arguments.course.as_deref())?;
    let stored = state_dir().map_or_else(|_| Ok(Stored::default()), |folder| Store::new(&folder).read());
    let stored = stored.unwrap_or_else(|error| {
        console.remark(&format!("No progress is shown: {error}."));
        Stored::default()
    });
    for file in &stored.unusable {
        console.remark(&format!("Some progress may not be shown: a {file}."));
    }
    let progress = CourseProgress::new(stored, &course);
    let row = |index: usize| {
        vec![format!("{:>2}", index + 1), course.title(index).to_owned(), progress.standing(index).to_string()]
    };
    console.table(&course.asked().map(row).collect::<Vec<_>>())
}

pub fn reset(arguments: ResetArguments, console: &mut Console) -> Outcome {
    let course = Course::find(arguments.lesson.as_deref())?;
    let asked = course.asked();
    let what = if asked.len() == 1 {
        format!("\"{}\"", course.title(asked.start))
    } else {
        format!("all {}", plural(asked.len() as u64, "lesson"))
    };
    if !arguments.yes {
        let _ = write!(io::stderr(), "Forget your progress in {}? [y/N] ", printable(&what));
        let mut answer = String::new();
        if io::stdin().read_line(&mut answer).unwrap_or(0) == 0 {
            console.remark("");
            return Err(Diagnostic::error("there was no answer, so nothing is forgotten")
                .help("add --yes to go ahead without asking")
                .into());
        }
        if !matches!(answer.trim().to_lowercase().as_str(), "y" | "yes") {
            return console.line("Nothing is forgotten.");
        }
    }
    let store = Store::new(&state_dir()?);
    let failure = |error| Diagnostic::error(format!("cannot change the progress file: {error}"));
    let progress = CourseProgress::new(store.read().map_err(failure)?, &course);
    let mut changes = progress.updates();
    let started = asked.filter(|index| progress.record(*index).is_some());
    changes.extend(started.map(|index| Change::new(&progress.reference(index), Edit::Reset)));
    if let Some(notice) = store.save(&changes, None).map_err(failure)?.notice {
        console.remark(&notice.to_string());
    }
    console.line(&format!("Your progress in {what} is forgotten."))
}
