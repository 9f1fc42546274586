//! `downhill list` and `downhill reset`: a learner's progress.

use std::io::{self, Write};
use std::path::PathBuf;

use super::{Console, Outcome};
use crate::diagnostic::Diagnostic;
use crate::lesson::Course;
use crate::notation::{plural, printable};
use crate::progress::{Progress, Store, state_dir};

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
    let stored = state_dir().map_or_else(|_| Ok(Progress::default()), |folder| Store::new(&folder, &course).read());
    let progress = stored.unwrap_or_else(|error| {
        console.remark(&format!("No progress is shown: {error}."));
        Progress::default()
    });
    let entries = progress.overview(&course);
    let row = |index: usize| {
        vec![format!("{:>2}", index + 1), entries[index].title.clone(), entries[index].record.standing()]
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
    let forget = |progress: &mut Progress| {
        for key in asked.map(|index| course.key(index)) {
            progress.lessons.remove(&key);
            progress.last.take_if(|last| *last == key);
        }
    };
    let (_, notice) = Store::new(&state_dir()?, &course)
        .update(forget)
        .map_err(|error| Diagnostic::error(format!("cannot change the progress file: {error}")))?;
    notice.iter().for_each(|notice| console.remark(notice));
    console.line(&format!("Your progress in {what} is forgotten."))
}
