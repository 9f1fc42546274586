//! `downhill new`: a working lesson for an author to start from.

use std::path::{Path, PathBuf};
use std::{fs, io};

use super::{Console, Outcome};
use crate::diagnostic::Diagnostic;
use crate::files;
use crate::notation::printable;

const TEMPLATE: &str = include_str!("new.toml");
const TITLE: &str = "\"My first lesson\"";

#[derive(clap::Args)]
pub struct Arguments {
    /// The file to write, such as my-lesson.toml. It must not exist yet
    path: PathBuf,
}

pub fn main(Arguments { path }: Arguments, console: &mut Console) -> Outcome {
    let name = path.display();
    write(&path).map_err(|error| match path.symlink_metadata() {
        Ok(_) if path.is_dir() => Diagnostic::error(format!("`{name}` is a folder"))
            .help(format!("name a file in it, such as `{}`", path.join("my-lesson.toml").display())),
        Ok(_) if error.kind() == io::ErrorKind::AlreadyExists => {
            Diagnostic::error(format!("`{name}` already exists")).help("choose another name; nothing was changed")
        }
        _ => Diagnostic::error(format!("cannot write `{name}`: {error}")).help("choose a file that you may write"),
    })?;
    console.line(&format!("Wrote {name}. Open it in an editor, and beside that:"))?;
    console.line(&format!("  downhill {name}          shows it, and follows each save"))?;
    console.line(&format!("  downhill check {name}    finds its faults and tests its claims"))
}

fn write(path: &Path) -> io::Result<()> {
    path.parent().map_or(Ok(()), fs::create_dir_all)?;
    let text = title(path).map_or(TEMPLATE.into(), |title| TEMPLATE.replacen(TITLE, &title.to_string(), 1));
    files::create(path, text.as_bytes())
}

/// "Plant growth" for `02-plant-growth.toml`.
fn title(path: &Path) -> Option<toml::Value> {
    let words = printable(path.file_stem()?.to_str()?).replace(['-', '_'], " ");
    let mut letters = words.trim_start_matches(|c: char| !c.is_alphabetic()).chars();
    Some(letters.next()?.to_uppercase().chain(letters).collect::<String>().into())
}
