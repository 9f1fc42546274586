//! `downhill export`: a handout from a lesson or a course.

use std::io::{self, Write};
use std::path::{Path, PathBuf};

use super::{Console, Failure, Outcome};
use crate::diagnostic::Diagnostic;
use crate::export::{Form, Html, Markdown, chapter};
use crate::lesson::Course;
use crate::notation::Charset;

#[derive(clap::Args)]
pub struct Arguments {
    /// A built-in lesson's number or name, a .toml file, or a folder of them
    lesson: PathBuf,
    /// Without it: html if --output ends in .html, and else markdown
    #[arg(long, value_enum)]
    format: Option<Format>,
    /// Write to this file instead of standard output
    #[arg(long, short, value_name = "FILE")]
    output: Option<PathBuf>,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum Format {
    /// Text charts, and LaTeX between dollar signs
    #[value(alias = "md")]
    Markdown,
    /// One self-contained page
    Html,
}

pub fn main(Arguments { lesson, format, output }: Arguments, console: &mut Console) -> Outcome {
    let course = Course::find(Some(&lesson))?;
    let output = output.as_deref();
    let is_page = output.is_some_and(|path| has_extension(path, "html") || has_extension(path, "htm"));
    let charset = match output {
        Some(_) if !console.ascii => Charset::Unicode,
        _ => console.charset(&io::stdout()),
    };
    let form: &dyn Form = match format.unwrap_or(if is_page { Format::Html } else { Format::Markdown }) {
        Format::Html => &Html,
        Format::Markdown => &Markdown(charset),
    };
    let mut chapters = Vec::new();
    for index in course.asked() {
        let lesson = course.open(index)?;
        if let Some(output) = output {
            spare(output, course.path(index).into_iter().chain(lesson.files()))?;
        }
        chapters.push(chapter(&lesson, form, &mut |run| console.watch(run)));
    }
    let handout = form.document(&chapters);
    console.clear_progress();
    match output {
        None => Ok(console.output.write_all(handout.as_bytes())?),
        Some(path) => std::fs::write(path, handout).map_err(|error| {
            let fault = Diagnostic::error(format!("cannot write `{}`: {error}", path.display()));
            fault.help("name a file in a folder that exists and that you may write to").into()
        }),
    }
}

/// Refuses an output that is a lesson, or that is one of the sources under any name.
fn spare(output: &Path, mut sources: impl Iterator<Item = PathBuf>) -> Outcome {
    let is_source = |source| same_file::is_same_file(output, source).unwrap_or(false);
    if output.is_file() && (has_extension(output, "toml") || sources.any(is_source)) {
        let message = format!("`{}` is a lesson or its data, which the handout would replace", output.display());
        return Err(Failure::usage(message, "give --output another name, such as handout.html"));
    }
    Ok(())
}

fn has_extension(path: &Path, wanted: &str) -> bool {
    path.extension().is_some_and(|extension| extension.eq_ignore_ascii_case(wanted))
}
