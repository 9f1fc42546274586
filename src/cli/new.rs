//! `downhill new`: a working lesson for an author to start from.

use std::path::{Path, PathBuf};
use std::{fs, io};

use super::{Console, Failure, Outcome};
use crate::diagnostic::Diagnostic;
use crate::files;
use crate::lesson::{COURSE_FILE, Course};
use crate::notation::printable;

const TEMPLATE: &str = include_str!("new.toml");
const TITLE: &str = "\"My first lesson\"";

#[derive(clap::Args)]
pub struct Arguments {
    /// The file to write, such as my-lesson.toml. It must not exist yet
    path: PathBuf,
    /// Copy the built-in lesson with this number or name, to adapt it
    #[arg(long, value_name = "LESSON")]
    from: Option<String>,
}

pub fn main(Arguments { path, from }: Arguments, console: &mut Console) -> Outcome {
    let (name, folder) = (path.display(), path.parent().unwrap_or(Path::new("")));
    let text = match from {
        Some(lesson) => copy_of_built_in(&lesson, folder)?,
        None => title(&path).map_or(TEMPLATE.into(), |title| TEMPLATE.replacen(TITLE, &title.to_string(), 1)),
    };
    let written = fs::create_dir_all(folder).and_then(|()| files::create(&path, text.as_bytes()));
    written.map_err(|error| match path.symlink_metadata() {
        Ok(_) if path.is_dir() => Diagnostic::error(format!("`{name}` is a folder"))
            .help(format!("name a file in it, such as `{}`", path.join("my-lesson.toml").display())),
        Ok(_) if error.kind() == io::ErrorKind::AlreadyExists => {
            Diagnostic::error(format!("`{name}` already exists")).help("choose another name; nothing was changed")
        }
        _ => Diagnostic::error(format!("cannot write `{name}`: {error}")).help("choose a file that you may write"),
    })?;
    console.line(&format!("Wrote {name}. Open it in an editor, and beside that:"))?;
    console.line(&format!("  downhill {name}          shows it, and follows each save"))?;
    console.line(&format!("  downhill check {name}    finds its faults and tests its claims"))?;
    if Course::find(Some(&Path::new(".").join(folder))).is_ok_and(|course| course.list_file().is_some()) {
        console.line(&format!("The course offers it once {COURSE_FILE} lists it."))?;
    }
    Ok(())
}

/// The first copy in a folder takes the built-in lesson's name as its `id`, so that links to that lesson lead to it.
fn copy_of_built_in(lesson: &str, folder: &Path) -> Result<String, Failure> {
    if Path::new(lesson).is_file() {
        return Err(Failure::usage("--from takes a built-in lesson", "copy a lesson of your own like any other file"));
    }
    let course = Course::find(Some(format!("builtin:{}", lesson.trim_start_matches("builtin:")).as_ref()))?;
    let original = course.file(course.asked().start);
    let (id, mut text) = (original.bare_name(), original.text()?.into_owned());
    if let Some(part) = original.part() {
        text = text.replacen(&format!("part = \"{part}\"\n"), "", 1);
    }
    let is_taken = |beside: Course| beside.known_files().iter().any(|file| file.id() == Some(id));
    match Course::in_folder(folder).is_ok_and(is_taken) {
        true => Ok(text),
        false => Ok(format!("id = \"{id}\"\n{text}")),
    }
}

/// "Plant growth" for `02-plant-growth.toml`.
fn title(path: &Path) -> Option<toml::Value> {
    let words = printable(path.file_stem()?.to_str()?).replace(['-', '_'], " ");
    let mut letters = words.trim_start_matches(|c: char| !c.is_alphabetic()).chars();
    Some(letters.next()?.to_uppercase().chain(letters).collect::<String>().into())
}
