//! `downhill run` and `downhill data`: a lesson's descents and tables, with no terminal.

use std::path::{Path, PathBuf};

use super::results::{self, Format};
use super::{Console, Failure, Outcome};
use crate::descent::MAX_STEPS;
use crate::diagnostic::Diagnostic;
use crate::lesson::{Course, Lesson};
use crate::notation::list;

#[derive(clap::Args)]
pub struct Arguments {
    /// A built-in lesson's number or name, or a .toml file
    lesson: PathBuf,
    /// Run only this cell
    #[arg(long, value_name = "ID")]
    cell: Option<String>,
    /// Take at most this many steps, instead of the lesson's own number
    #[arg(long, value_name = "N", value_parser = |text: &str| count_of_steps(text, 0))]
    steps: Option<u64>,
    /// Print every Nth step, as well as the first and the last
    #[arg(long, value_name = "N", value_parser = |text: &str| count_of_steps(text, 1))]
    every: Option<u64>,
    #[arg(long, value_enum, default_value_t = Format::Table)]
    format: Format,
}

#[derive(clap::Args)]
pub struct DataArguments {
    /// A built-in lesson's number or name, or a .toml file
    lesson: PathBuf,
    /// The table's name, as in [data.NAME]
    name: String,
}

/// Takes `1e6` as well as `1000000`.
pub fn count_of_steps(text: &str, least: u64) -> Result<u64, String> {
    let number = text
        .parse::<f64>()
        .ok()
        .filter(|number| number.fract() == 0.0 && (least as f64..=MAX_STEPS as f64).contains(number));
    number
        .map(|number| number as u64)
        .ok_or_else(|| format!("give a whole number from {least} to the limit of 1,000,000,000"))
}

pub fn main(arguments: Arguments, console: &mut Console) -> Outcome {
    let lesson = one_lesson(&arguments.lesson)?;
    let descents = lesson.cells.iter().filter(|cell| cell.has_descent());
    let cells: Vec<_> =
        descents.clone().filter(|cell| arguments.cell.as_ref().is_none_or(|id| cell.id == *id)).collect();
    if let Some(id) = arguments.cell.as_ref().filter(|_| cells.is_empty()) {
        return Err(missing("descent in a cell", id, &descents.map(|cell| cell.id.as_str()).collect::<Vec<_>>()));
    }
    results::print(&lesson.title, &cells, (arguments.steps, arguments.every), arguments.format, console)
}

pub fn data(arguments: DataArguments, console: &mut Console) -> Outcome {
    let lesson = one_lesson(&arguments.lesson)?;
    let names: Vec<&str> = lesson.tables.keys().map(String::as_str).collect();
    let table = lesson.tables.get(&arguments.name).ok_or_else(|| missing("table", &arguments.name, &names))?;
    Ok(table.write_csv(&mut console.output)?)
}

fn one_lesson(path: &Path) -> Result<Lesson, Failure> {
    let course = Course::find(Some(path))?;
    match course.asked() {
        asked if asked.len() == 1 => Ok(course.open(asked.start)?),
        _ => {
            Err(Failure::usage(format!("`{}` is a course of several lessons", path.display()), "name one of its files"))
        }
    }
}

fn missing(what: &str, name: &str, known: &[&str]) -> Failure {
    let help = if known.is_empty() {
        "it has none".to_owned()
    } else {
        format!("it has {}", list(known.iter().take(30), "and"))
    };
    Diagnostic::error(format!("this lesson has no {what} called `{name}`"))
        .help(help)
        .suggest(name, known.iter().copied())
        .into()
}
