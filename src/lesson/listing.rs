//! Lists the built-in lessons, or those in a folder, in the order of their names.

use std::io;
use std::path::{Path, PathBuf};

use super::file::{BUILT_IN, LessonFile};
use super::references::BUILT_IN_PREFIX;
use crate::diagnostic::Diagnostic;
use crate::notation::list;

pub fn built_in() -> Vec<LessonFile> {
    let names = in_order(BUILT_IN.files().map(|file| file.path().to_owned()));
    names.into_iter().map(LessonFile::built_in).collect()
}

pub fn in_folder(folder: &Path) -> io::Result<Vec<LessonFile>> {
    let entries = Path::new(".").join(folder).read_dir()?.flatten();
    Ok(LessonFile::all_in(folder, in_order(entries.map(|entry| entry.file_name().into()))))
}

/// Editors keep their backups and locks in hidden files.
pub fn is_lesson(path: &Path) -> bool {
    path.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("toml"))
        && path.file_name().is_some_and(|name| !name.to_string_lossy().starts_with('.'))
}

/// The index of the built-in lesson that has this number, name or title.
pub fn find_built_in(files: &[LessonFile], given: &str) -> Result<usize, Diagnostic> {
    let as_word = |text: &str| text.trim().to_lowercase().replace(' ', "-");
    let word = as_word(given.strip_prefix(BUILT_IN_PREFIX).unwrap_or(given));
    let by_number = word.parse::<usize>().ok().and_then(|number| number.checked_sub(1));
    let found = by_number
        .filter(|index| *index < files.len())
        .or_else(|| files.iter().position(|file| file.bare_name() == word || file.stem() == word))
        .or_else(|| files.iter().position(|file| as_word(file.title()) == word));
    found.ok_or_else(|| {
        let names = || files.iter().map(LessonFile::bare_name);
        let near: Vec<&str> = names().filter(|name| word.len() > 2 && name.contains(&word)).collect();
        let help = match near.is_empty() {
            true => format!(
                "give a .toml file, a folder of them, or a number from 1 to {}; `downhill list` shows the lessons",
                files.len()
            ),
            false => format!("did you mean {}?", list(near.iter().map(|name| format!("`{name}`")), "or")),
        };
        Diagnostic::error(format!("there is no lesson `{given}`")).help(help).suggest(&word, names())
    })
}

fn in_order(names: impl Iterator<Item = PathBuf>) -> Vec<PathBuf> {
    let mut names: Vec<PathBuf> = names.filter(|name| is_lesson(name)).collect();
    names.sort_by_cached_key(|name| (with_padded_numbers(&name.to_string_lossy()), name.clone()));
    names
}

/// So that 2 sorts before 10.
fn with_padded_numbers(name: &str) -> Vec<u8> {
    let mut padded = Vec::new();
    for run in name.as_bytes().chunk_by(|a, b| a.is_ascii_digit() == b.is_ascii_digit()) {
        if run[0].is_ascii_digit() {
            padded.extend(std::iter::repeat_n(b'0', 20_usize.saturating_sub(run.len())));
        }
        padded.extend(run);
    }
    padded
}
