//! `downhill export`: a handout from a lesson or a course.

use std::fs::{self, File};
use std::io::{self, Read, Write};
use std::path::{Path, PathBuf};

use super::{Console, Failure, Outcome};
use crate::diagnostic::Diagnostic;
use crate::export::{Answers, Form, Html, Markdown, chapter};
use crate::files::{self, Readers};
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
    /// Make a sheet to work from: no answers, hints, solutions, notes or results
    #[arg(long)]
    no_answers: bool,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum Format {
    /// Text charts, and LaTeX between dollar signs
    #[value(alias = "md")]
    Markdown,
    /// One self-contained page
    Html,
}

pub fn main(Arguments { lesson, format, output, no_answers }: Arguments, console: &mut Console) -> Outcome {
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
    if let Some(path) = output {
        refuse_course_file(path, &course)?;
    }
    let answers = if no_answers { Answers::LeftOut } else { Answers::Folded };
    let mut chapters = Vec::new();
    for index in course.asked() {
        chapters.push(chapter(&course.open(index)?, form, answers, &mut |run| console.watch(run)));
    }
    let handout = form.document(course.name(), &chapters);
    console.clear_progress();
    let Some(path) = output else { return Ok(console.output.write_all(handout.as_bytes())?) };
    write(path, &handout)
}

/// Refuses any lesson in the course's folder or the output's, and any of their tables, under whatever name.
fn refuse_course_file(output: &Path, course: &Course) -> Outcome {
    if has_extension(output, "toml") {
        return Err(refusal(output, "has a lesson's kind of name, and a handout is not a lesson"));
    }
    if !output.is_file() {
        return Ok(());
    }
    let beside = output.parent().and_then(|folder| Course::in_folder(folder).ok());
    let mut lessons = course.known_files().iter().chain(beside.iter().flat_map(Course::known_files));
    match lessons.any(|lesson| lesson.depends_on(output)) {
        true => Err(refusal(output, "is a lesson or its data, which the handout would replace")),
        false => Ok(()),
    }
}

fn write(path: &Path, handout: &str) -> Outcome {
    let is_stream = path == Path::new("/dev/stdout") || path.starts_with("/dev/fd");
    let written = if is_stream || path.metadata().is_ok_and(|found| !found.is_file()) {
        fs::write(path, handout)
    } else if path.is_file() && !is_old_handout(path, handout) {
        return Err(refusal(path, "exists and is not a handout, so it is left as it is"));
    } else {
        files::replace(path, handout.as_bytes(), Readers::Usual)
    };
    written.map_err(|error| {
        let fault = Diagnostic::error(format!("cannot write `{}`: {error}", path.display()));
        fault.help("name a file in a folder that exists, has room, and that you may write to").into()
    })
}

/// Whether the file is named like a handout, is empty, or starts as this handout does. Any other file could be some
/// lesson's table, in a folder that nothing here knows of.
fn is_old_handout(path: &Path, handout: &str) -> bool {
    let target = path.canonicalize().unwrap_or_else(|_| path.to_owned());
    if ["md", "markdown", "html", "htm"].iter().any(|extension| has_extension(&target, extension)) {
        return true;
    }
    // A title and a blank line, or the first two lines of a page.
    let opening: String = handout.split_inclusive('\n').take(2).collect();
    let mut found = Vec::new();
    let read = File::open(path).and_then(|file| file.take(opening.len() as u64).read_to_end(&mut found));
    read.is_ok() && (found.is_empty() || found == opening.as_bytes())
}

fn refusal(output: &Path, reason: &str) -> Failure {
    Failure::usage(format!("`{}` {reason}", output.display()), "give --output another name, such as handout.html")
}

fn has_extension(path: &Path, wanted: &str) -> bool {
    path.extension().is_some_and(|extension| extension.eq_ignore_ascii_case(wanted))
}
