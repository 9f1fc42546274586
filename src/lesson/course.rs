//! Finds lessons: the built-in course, a folder of files, or one file.

use std::cell::OnceCell;
use std::collections::HashMap;
use std::io;
use std::ops::Range;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::Lesson;
use super::file::{BUILT_IN, LessonFile};
use super::read::Reading;
use super::reader::Depth;
use crate::diagnostic::{Diagnostic, Source};
use crate::files::canonical_folder;
use crate::notation::list;

#[derive(Debug)]
pub struct Course {
    /// As the user named it. `None` for the built-in course.
    folder: Option<Arc<Path>>,
    /// Every lesson in the folder, in order.
    files: Vec<LessonFile>,
    /// The index in `files` of the one that was named, which is then the whole course.
    only: Option<usize>,
    /// The built-in lesson that was asked for by number or name.
    pub chosen: Option<usize>,
    canonical_folder: OnceCell<Option<PathBuf>>,
    /// The index in `files` of the first with each `id`.
    first_with_id: OnceCell<HashMap<String, usize>>,
}

impl Course {
    /// The course that a path, or a built-in lesson's number or name, leads to. With none, the built-in course.
    pub fn find(wanted: Option<&Path>) -> Result<Self, Diagnostic> {
        let Some(path) = wanted else { return Ok(Self::built_in()) };
        let fault = |message: String| Diagnostic::error(message).within(&Source::new(path.display().to_string(), ""));
        if path.is_dir() {
            let course = Self::in_folder(path).map_err(|error| fault(format!("cannot read this folder: {error}")))?;
            if !course.files.is_empty() {
                return Ok(course);
            }
        } else if let (Some(folder), Some(name)) = (path.parent(), path.file_name())
            && (path.extension().is_some() || path.exists())
        {
            let (mut course, index) = Self::around(folder, name.as_ref());
            course.only = Some(index);
            return Ok(course);
        }
        let mut course = Self::built_in();
        let word = path.to_string_lossy().to_lowercase().replace(' ', "-");
        course.chosen = course.position_by_word(&word);
        match course.chosen {
            Some(_) => Ok(course),
            None if path.is_dir() => Err(fault("this folder has no lessons".to_owned())
                .help("a course is a folder of .toml files; `downhill new` writes one")),
            None => Err(course.no_such_lesson(path, &word)),
        }
    }

    /// The lessons in a folder, of which there may be none.
    pub fn in_folder(folder: &Path) -> io::Result<Self> {
        Ok(Self::new(Some(folder.into()), listing(folder)?))
    }

    /// The course as its folder is now, and the index there of the lesson at `index` here. That one is kept even if its
    /// file is gone.
    pub fn listed_again(&self, index: usize) -> (Self, usize) {
        let Some(folder) = &self.folder else { return (Self::built_in(), index) };
        let (mut course, position) = Self::around(folder, self.file(index).name());
        course.only = self.only.map(|_| position);
        (course, if self.only.is_some() { 0 } else { position })
    }

    fn built_in() -> Self {
        let names = BUILT_IN.files().map(|file| file.path().to_owned());
        Self::new(None, names.filter(|name| is_lesson(name)).collect())
    }

    /// A file and the lessons beside it, and its index among them.
    fn around(folder: &Path, name: &Path) -> (Self, usize) {
        let mut names = listing(folder).unwrap_or_default();
        names.retain(|other| other != name);
        names.push(name.to_owned());
        let course = Self::new(Some(folder.into()), names);
        let index = course.files.iter().position(|file| file.name() == name).unwrap_or(0);
        (course, index)
    }

    fn new(folder: Option<Arc<Path>>, mut names: Vec<PathBuf>) -> Self {
        names.sort_by_cached_key(|name| (in_number_order(&name.to_string_lossy()), name.clone()));
        let files = names.into_iter().map(|name| LessonFile::new(folder.clone(), name)).collect();
        let (canonical_folder, first_with_id) = Default::default();
        Self { folder, files, only: None, chosen: None, canonical_folder, first_with_id }
    }

    /// The lesson that has this number, name or title, written in lower case with hyphens.
    fn position_by_word(&self, word: &str) -> Option<usize> {
        let by_number = word.parse::<usize>().ok().and_then(|number| number.checked_sub(1));
        by_number
            .filter(|index| *index < self.files.len())
            .or_else(|| self.files.iter().position(|file| file.bare_name() == word || file.stem() == word))
            .or_else(|| self.files.iter().position(|file| file.title().to_lowercase().replace(' ', "-") == word))
    }

    fn no_such_lesson(&self, path: &Path, word: &str) -> Diagnostic {
        let names = || self.files.iter().map(LessonFile::bare_name);
        let near: Vec<&str> = names().filter(|name| word.len() > 2 && name.contains(word)).collect();
        let help = match near.is_empty() {
            true => format!(
                "give a .toml file, a folder of them, or a number from 1 to {}; `downhill list` shows the lessons",
                self.files.len()
            ),
            false => format!("did you mean {}?", list(near.iter().map(|name| format!("`{name}`")), "or")),
        };
        Diagnostic::error(format!("there is no lesson `{}`", path.display())).help(help).suggest(word, names())
    }

    /// The index of each lesson.
    pub fn all(&self) -> Range<usize> {
        0..self.offered().len()
    }

    /// The lessons that were asked for: the chosen one, or else all.
    pub fn asked(&self) -> Range<usize> {
        self.chosen.map_or(self.all(), |index| index..index + 1)
    }

    /// The folder's absolute path. `None` for the built-in course.
    pub fn folder(&self) -> Option<&Path> {
        self.canonical_folder.get_or_init(|| self.folder.as_deref().map(canonical_folder)).as_deref()
    }

    /// Every lesson in the folder, even where the course is only one of them.
    pub fn files_in_folder(&self) -> &[LessonFile] {
        &self.files
    }

    /// Which of [`Course::files_in_folder`] make up the course.
    pub fn offered(&self) -> Range<usize> {
        self.only.map_or(0..self.files.len(), |index| index..index + 1)
    }

    pub fn file(&self, index: usize) -> &LessonFile {
        &self.files[self.offered()][index]
    }

    pub fn title(&self, index: usize) -> &str {
        self.file(index).title()
    }

    /// The lesson's file, unless it is built in.
    pub fn path(&self, index: usize) -> Option<PathBuf> {
        self.file(index).path()
    }

    pub fn read(&self, index: usize, depth: Depth) -> Reading {
        let is_checking = matches!(depth, Depth::Check(_));
        let mut reading = self.file(index).read(depth);
        if is_checking {
            reading.faults.extend(self.repeated_id(self.file(index)));
        }
        reading
    }

    /// The lesson, or its errors.
    pub fn open(&self, index: usize) -> Result<Lesson, Vec<Diagnostic>> {
        self.file(index).open()
    }

    /// A warning if an earlier lesson in the folder has this one's `id`, as happens when a file is copied.
    fn repeated_id(&self, file: &LessonFile) -> Option<Diagnostic> {
        let (id, path) = (file.id()?, file.path()?);
        let first_with_id = self.first_with_id.get_or_init(|| {
            let last_to_first = self.files.iter().enumerate().rev();
            last_to_first.filter_map(|(index, file)| Some((file.id()?.to_owned(), index))).collect()
        });
        let first = self.files[*first_with_id.get(id)?].name();
        (first != file.name()).then(|| {
            Diagnostic::warning(format!("`{}` has the id `{id}` too", first.display()))
                .help("give each lesson an id of its own, so that progress can tell them apart")
                .within(&Source::new(path.display().to_string(), ""))
        })
    }
}

/// Editors keep their backups and locks in hidden files.
fn is_lesson(name: &Path) -> bool {
    name.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("toml"))
        && !name.to_string_lossy().starts_with('.')
}

fn listing(folder: &Path) -> io::Result<Vec<PathBuf>> {
    let names = Path::new(".").join(folder).read_dir()?.flatten().map(|entry| PathBuf::from(entry.file_name()));
    Ok(names.filter(|name| is_lesson(name)).collect())
}

/// The name with its numbers padded, so that 2 sorts before 10.
fn in_number_order(name: &str) -> Vec<u8> {
    let mut padded = Vec::new();
    for run in name.as_bytes().chunk_by(|a, b| a.is_ascii_digit() == b.is_ascii_digit()) {
        if run[0].is_ascii_digit() {
            padded.extend(std::iter::repeat_n(b'0', 20_usize.saturating_sub(run.len())));
        }
        padded.extend(run);
    }
    padded
}
