//! `downhill check`: every fault and false claim in some lessons.

use std::path::PathBuf;

use super::{Console, Failure, Outcome};
use crate::diagnostic::Diagnostic;
use crate::lesson::{Course, Depth};
use crate::notation::plural;

#[derive(clap::Args)]
pub struct Arguments {
    /// Lesson files, folders of them, or built-in lessons' numbers or names
    #[arg(required = true, value_name = "LESSON")]
    lessons: Vec<PathBuf>,
    /// Fail on a warning too
    #[arg(long)]
    strict: bool,
}

pub fn main(arguments: Arguments, console: &mut Console) -> Outcome {
    let mut passed = true;
    for path in &arguments.lessons {
        let Ok(course) = Course::find(Some(path)).map_err(|fault| console.report(&[fault])) else {
            passed = false;
            continue;
        };
        // A built-in lesson in a teacher's course is not theirs to mend.
        for index in course.asked().filter(|index| course.is_built_in() || !course.file(*index).is_built_in()) {
            let reading = course.read(index, Depth::Check(&mut |run| console.watch(run)));
            console.report(&reading.faults);
            let errors = reading.faults.iter().filter(|fault| Diagnostic::is_error(fault)).count();
            let warnings = reading.faults.len() - errors;
            let cells = reading.lesson.map_or(0, |lesson| lesson.cells.len());
            let counts = [
                (cells, "cell"),
                (if errors == 0 { reading.claims } else { 0 }, "claim"),
                (errors, "error"),
                (warnings, "warning"),
            ];
            let counts: Vec<String> = counts
                .into_iter()
                .filter(|(count, _)| *count > 0)
                .map(|(count, noun)| plural(count as u64, noun))
                .collect();
            let good = errors == 0 && !(arguments.strict && warnings > 0);
            let name =
                course.path(index).map_or_else(|| course.title(index).to_owned(), |path| path.display().to_string());
            console.line(&format!("{} {name}: {}", if good { "ok    " } else { "FAILED" }, counts.join(", ")))?;
            passed &= good;
        }
        if let Some(list) = course.list_file() {
            console.line(&format!("ok     {}: {}", list.display(), plural(course.all().len() as u64, "lesson")))?;
        }
    }
    if passed { Ok(()) } else { Err(Failure::Faults(Vec::new())) }
}
