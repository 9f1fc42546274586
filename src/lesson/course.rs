//! Finds lessons: the built-in course, a folder of files, or one file. A lesson is read only when it is wanted.

use std::borrow::Cow;
use std::cell::OnceCell;
use std::path::{Path, PathBuf};

use include_dir::{Dir, include_dir};

use super::{Depth, Lesson, MAX_FILE_BYTES, Reading, read};
use crate::data::{decode, read_regular};
use crate::diagnostic::{Diagnostic, Source};
use crate::notation::list;

static BUILT_IN: Dir = include_dir!("$CARGO_MANIFEST_DIR/lessons");

#[derive(Debug)]
pub struct Course {
    /// `None` for the built-in course.
    folder: Option<PathBuf>,
    /// Every lesson in the folder, in order.
    files: Vec<File>,
    /// The files that make up the course: all of them, or the one that was named.
    lessons: std::ops::Range<usize>,
    /// The built-in lesson that was asked for by number or name.
    pub chosen: Option<usize>,
}

#[derive(Debug)]
struct File {
    name: PathBuf,
    heading: OnceCell<Heading>,
}

#[derive(Debug, Default, serde::Deserialize)]
#[serde(default)]
struct Heading {
    title: String,
    summary: String,
}

impl Course {
    /// The course that a path, or a built-in lesson's number or name, leads to. With none, the built-in course.
    pub fn find(wanted: Option<&Path>) -> Result<Self, Diagnostic> {
        let built_in = || {
            Self::new(
                None,
                BUILT_IN.files().map(|file| file.path().to_owned()).filter(|name| is_lesson(name)).collect(),
            )
        };
        let Some(path) = wanted else { return Ok(built_in()) };
        let fault = |message: String| Diagnostic::error(message).within(&Source::new(path.display().to_string(), ""));
        if path.is_dir() {
            let names = listing(path).map_err(|error| fault(format!("cannot read this folder: {error}")))?;
            if !names.is_empty() {
                return Ok(Self::new(Some(path.to_owned()), names));
            }
        } else if let Some((folder, name)) =
            path.parent().zip(path.file_name()).filter(|_| path.extension().is_some() || path.exists())
        {
            let mut names = listing(folder).unwrap_or_default();
            names.retain(|other| other != name);
            let mut course = Self::new(Some(folder.to_owned()), names.into_iter().chain([name.into()]).collect());
            let index = course.files.iter().position(|file| file.name == name).unwrap_or(0);
            course.lessons = index..index + 1;
            return Ok(course);
        }
        let mut course = built_in();
        let word = path.to_string_lossy().to_lowercase().replace(' ', "-");
        let names: Vec<String> = course.files.iter().map(|file| file.bare_name().to_owned()).collect();
        let by_number =
            word.parse::<usize>().ok().and_then(|number| number.checked_sub(1)).filter(|index| *index < names.len());
        let is_named = |index: &usize| names[*index] == word || course.files[*index].stem() == word;
        let by_title = || (0..names.len()).find(|index| course.title(*index).to_lowercase().replace(' ', "-") == word);
        course.chosen = by_number.or_else(|| (0..names.len()).find(is_named)).or_else(by_title);
        match course.chosen {
            Some(_) => Ok(course),
            None if path.is_dir() => Err(fault("this folder has no lessons".to_owned())
                .help("a course is a folder of .toml files; `downhill new` writes one")),
            None => {
                let near: Vec<&String> = names.iter().filter(|name| word.len() > 2 && name.contains(&word)).collect();
                let help = match near.is_empty() {
                    true => format!(
                        "give a .toml file, a folder of them, or a number from 1 to {}; `downhill list` shows the lessons",
                        names.len()
                    ),
                    false => format!("did you mean {}?", list(near.iter().map(|name| format!("`{name}`")), "or")),
                };
                Err(Diagnostic::error(format!("there is no lesson `{}`", path.display()))
                    .help(help)
                    .suggest(&word, names.iter().map(String::as_str)))
            }
        }
    }

    fn new(folder: Option<PathBuf>, mut names: Vec<PathBuf>) -> Self {
        names.sort_by_cached_key(|name| (in_number_order(&name.to_string_lossy()), name.clone()));
        let files: Vec<File> = names.into_iter().map(|name| File { name, heading: OnceCell::new() }).collect();
        Self { folder, lessons: 0..files.len(), files, chosen: None }
    }

    /// The index of each lesson.
    pub fn all(&self) -> std::ops::Range<usize> {
        0..self.lessons.len()
    }

    /// The lessons that were asked for: the chosen one, or else all.
    pub fn asked(&self) -> std::ops::Range<usize> {
        self.chosen.map_or(self.all(), |index| index..index + 1)
    }

    /// What progress knows the course by. A file by itself counts as part of its folder.
    pub fn identity(&self) -> String {
        let absolute = |folder: &PathBuf| Path::new(".").join(folder).canonicalize().unwrap_or_else(|_| folder.clone());
        self.folder
            .as_ref()
            .map_or_else(|| "built-in".to_owned(), |folder| absolute(folder).to_string_lossy().into_owned())
    }

    /// What progress knows a lesson by, which renumbering the files leaves alone: its file's name without the leading
    /// number or, where numbers are all that tells the names apart, its title.
    pub fn key(&self, index: usize) -> String {
        let file = self.file(index);
        let (name, mut others) = (file.bare_name(), self.files.iter().filter(|other| other.name != file.name));
        if !name.is_empty()
            && !name.contains(|c: char| c.is_ascii_digit())
            && others.clone().all(|other| other.bare_name() != name)
        {
            return name.to_owned();
        }
        let title = &self.heading(file).title;
        if others.any(|other| self.heading(other).title == *title) {
            format!("{title} ({})", file.stem())
        } else {
            title.clone()
        }
    }

    /// The title, or the file's name where that cannot be read.
    pub fn title(&self, index: usize) -> &str {
        Some(self.heading(self.file(index)).title.as_str())
            .filter(|title| !title.is_empty())
            .unwrap_or(self.file(index).stem())
    }

    pub fn summary(&self, index: usize) -> &str {
        &self.heading(self.file(index)).summary
    }

    /// Has titles and summaries read afresh, after a file has changed.
    pub fn forget_titles(&mut self) {
        self.files.iter_mut().for_each(|file| file.heading = OnceCell::new());
    }

    /// The lesson's file, unless it is built in.
    pub fn path(&self, index: usize) -> Option<PathBuf> {
        Some(self.folder.as_ref()?.join(&self.file(index).name))
    }

    pub fn read(&self, index: usize, depth: Depth) -> Reading {
        let name = self.path(index).unwrap_or_else(|| self.file(index).name.clone()).display().to_string();
        match self.text(self.file(index)) {
            Ok(text) => read(&name, &text, self.folder.as_deref().unwrap_or(Path::new("")), depth),
            Err(fault) => Reading { lesson: None, faults: vec![fault], claims: 0, files: Vec::new() },
        }
    }

    /// The lesson, or its errors.
    pub fn open(&self, index: usize) -> Result<Lesson, Vec<Diagnostic>> {
        self.read(index, Depth::Open).opened()
    }

    fn file(&self, index: usize) -> &File {
        &self.files[self.lessons.start + index]
    }

    fn heading<'a>(&self, file: &'a File) -> &'a Heading {
        // Only what comes before the first table, so that a fault further down leaves the title readable.
        file.heading.get_or_init(|| {
            self.text(file).ok().and_then(|text| toml::from_str(text.split("\n[").next()?).ok()).unwrap_or_default()
        })
    }

    fn text(&self, file: &File) -> Result<Cow<'static, str>, Diagnostic> {
        let Some(folder) = &self.folder else {
            return Ok(BUILT_IN.get_file(&file.name).and_then(|file| file.contents_utf8()).unwrap_or_default().into());
        };
        let path = folder.join(&file.name);
        let text = decode(&read_regular(&path, MAX_FILE_BYTES)?).into_owned();
        match text.find(char::REPLACEMENT_CHARACTER) {
            None => Ok(text.into()),
            Some(at) => Err(Diagnostic::error("this file is not UTF-8 text")
                .at(at..at + 3)
                .help("save it as UTF-8")
                .within(&Source::new(path.display().to_string(), text))),
        }
    }
}

impl Reading {
    /// The lesson, or its errors.
    pub fn opened(self) -> Result<Lesson, Vec<Diagnostic>> {
        self.lesson.ok_or_else(|| self.faults.into_iter().filter(Diagnostic::is_error).collect())
    }
}

impl File {
    fn stem(&self) -> &str {
        self.name.file_stem().and_then(|stem| stem.to_str()).unwrap_or_default()
    }

    fn bare_name(&self) -> &str {
        self.stem().trim_start_matches(|c: char| c.is_ascii_digit() || "-_. ".contains(c))
    }
}

/// Editors keep their backups and locks in hidden files.
fn is_lesson(name: &Path) -> bool {
    name.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("toml"))
        && !name.to_string_lossy().starts_with('.')
}

fn listing(folder: &Path) -> std::io::Result<Vec<PathBuf>> {
    let names = Path::new(".").join(folder).read_dir()?.flatten().map(|entry| PathBuf::from(entry.file_name()));
    Ok(names.filter(|name| is_lesson(name)).collect())
}

/// The name with its numbers padded, so that 2 sorts before 10.
fn in_number_order(name: &str) -> Vec<u8> {
    let runs = name.as_bytes().chunk_by(|a, b| a.is_ascii_digit() == b.is_ascii_digit());
    runs.flat_map(|run| {
        std::iter::repeat_n(b'0', if run[0].is_ascii_digit() { 20_usize.saturating_sub(run.len()) } else { 0 })
            .chain(run.iter().copied())
    })
    .collect()
}
