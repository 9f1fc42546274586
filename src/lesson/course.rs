//! Finds lessons: the built-in course, a folder of files, the lessons that a `course.toml` lists, or one file.

use std::cell::OnceCell;
use std::collections::HashMap;
use std::io;
use std::ops::Range;
use std::path::{Path, PathBuf};

use indexmap::IndexMap;

use super::Lesson;
use super::course_file::{About, COURSE_FILE, CourseFile};
use super::file::LessonFile;
use super::listing::{self, is_lesson};
use super::read::Reading;
use super::reader::Depth;
use super::references::{BUILT_IN_PREFIX, References, Target};
use crate::diagnostic::{Diagnostic, Source};

#[derive(Debug, Default)]
pub struct Course {
    /// The folder or the file, as the user named it. `None` for the built-in course.
    origin: Option<PathBuf>,
    pub(super) about: About,
    /// The course's lessons, and those beside them that it leaves out.
    pub(super) files: Vec<LessonFile>,
    /// The index in `files` of each lesson of the course, in order.
    pub(super) offered: Vec<usize>,
    /// The built-in lesson that was asked for by number or name.
    pub chosen: Option<usize>,
    /// The index in `files` of the first file with each `id`.
    first_with_id: OnceCell<HashMap<String, usize>>,
}

impl Course {
    /// The course that a path, or a built-in lesson's number or name, leads to. With none, the built-in course.
    pub fn find(wanted: Option<&Path>) -> Result<Self, Diagnostic> {
        let Some(path) = wanted else { return Ok(Self::built_in()) };
        let fault = |message: String| Diagnostic::error(message).within(&Source::new(path.display().to_string(), ""));
        if path.is_dir() {
            let files = listing::in_folder(path).map_err(|error| fault(format!("cannot read this folder: {error}")))?;
            if let Some(list) = CourseFile::read(path)? {
                return Self::listed(path, path, list);
            } else if !files.is_empty() {
                return Ok(Self::of_all(Some(path), files));
            }
        } else if let (Some(folder), Some(name)) = (path.parent(), path.file_name())
            && (path.extension().is_some() || path.exists())
        {
            return match CourseFile::read(folder) {
                Ok(Some(list)) if name == COURSE_FILE => Self::listed(path, folder, list),
                Err(fault) if name == COURSE_FILE => Err(fault),
                list => Ok(Self::of_one(path, folder, name.as_ref(), list.ok().flatten())),
            };
        }
        let mut course = Self::built_in();
        match listing::find_built_in(&course.files, &path.to_string_lossy()) {
            Ok(index) => course.chosen = Some(index),
            Err(_) if path.is_dir() => {
                return Err(fault("this folder has no lessons".to_owned())
                    .help("a course is a folder of .toml files; `downhill new` writes one"));
            }
            Err(fault) => return Err(fault),
        }
        Ok(course)
    }

    /// All the lessons in a folder, of which there may be none, whatever a `course.toml` says.
    pub fn in_folder(folder: &Path) -> io::Result<Self> {
        Ok(Self::of_all(Some(folder), listing::in_folder(folder)?))
    }

    fn built_in() -> Self {
        Self::of_all(None, listing::built_in())
    }

    pub(super) fn of_all(origin: Option<&Path>, files: Vec<LessonFile>) -> Self {
        Self { origin: origin.map(Path::to_owned), offered: (0..files.len()).collect(), files, ..Self::default() }
    }

    fn of_one(origin: &Path, folder: &Path, name: &Path, list: Option<CourseFile>) -> Self {
        let mut course = Self::of_all(Some(origin), listing::in_folder(folder).unwrap_or_default());
        course.offered = vec![course.include(LessonFile::new(folder, name))];
        course.about = list.map(|list| list.about).unwrap_or_default();
        course
    }

    fn listed(origin: &Path, folder: &Path, list: CourseFile) -> Result<Self, Diagnostic> {
        let mut files = listing::built_in();
        let built_in = 0..files.len();
        files.extend(listing::in_folder(folder).into_iter().flatten().filter(|file| file.name() != COURSE_FILE));
        let mut course = Self { about: list.about, offered: Vec::new(), ..Self::of_all(Some(origin), files) };
        for (name, span) in list.lessons {
            let here = |fault: Diagnostic| fault.at(span.clone()).within(&list.source);
            let index = if name.starts_with(BUILT_IN_PREFIX) {
                listing::find_built_in(&course.files[built_in.clone()], &name).map_err(here)?
            } else if is_lesson(name.as_ref()) && name != COURSE_FILE {
                course.include(LessonFile::new(folder, name.as_ref()))
            } else {
                let help = format!("write \"{name}.toml\" for a file, or \"builtin:{name}\" for a built-in lesson");
                return Err(here(Diagnostic::error(format!("`{name}` is not the name of a lesson")).help(help)));
            };
            if course.offered.contains(&index) {
                return Err(here(Diagnostic::error("this lesson is listed twice").help("keep one of the two")));
            }
            course.offered.push(index);
        }
        Ok(course)
    }

    /// The file's index in `files`, to which it is added if it is new.
    fn include(&mut self, file: LessonFile) -> usize {
        self.files.iter().position(|known| known.is_same(&file)).unwrap_or_else(|| {
            self.files.push(file);
            self.files.len() - 1
        })
    }

    /// The course as its files are now.
    pub fn find_again(&self) -> Result<Self, Diagnostic> {
        Self::find(self.origin.as_deref())
    }

    /// The index here of a lesson of an earlier listing. If it has gone meanwhile, it is put back at the end.
    pub fn keep_offering(&mut self, file: &LessonFile) -> usize {
        let known = self.include(file.unread());
        self.offered.iter().position(|offered| *offered == known).unwrap_or_else(|| {
            self.offered.push(known);
            self.offered.len() - 1
        })
    }

    pub fn is_built_in(&self) -> bool {
        self.origin.is_none()
    }

    /// What `course.toml` gives as the course's `id`.
    pub fn id(&self) -> Option<&str> {
        self.about.id.as_deref()
    }

    /// What `course.toml` gives as the course's `title`.
    pub fn name(&self) -> Option<&str> {
        self.about.title.as_deref()
    }

    /// The terms of `course.toml`, with their meanings in Markdown.
    pub fn glossary(&self) -> &IndexMap<String, String> {
        &self.about.glossary
    }

    /// The index of each lesson.
    pub fn all(&self) -> Range<usize> {
        0..self.offered.len()
    }

    /// The lessons that were asked for: the chosen one, or else all.
    pub fn asked(&self) -> Range<usize> {
        self.chosen.map_or(self.all(), |index| index..index + 1)
    }

    /// The course's lessons, and those beside them that it leaves out.
    pub fn known_files(&self) -> &[LessonFile] {
        &self.files
    }

    /// The index in [`Course::known_files`] of a lesson of the course.
    pub fn known_index(&self, index: usize) -> usize {
        self.offered[index]
    }

    pub fn file(&self, index: usize) -> &LessonFile {
        &self.files[self.offered[index]]
    }

    pub fn title(&self, index: usize) -> &str {
        self.file(index).title()
    }

    /// The lesson's file, unless it is built in.
    pub fn path(&self, index: usize) -> Option<PathBuf> {
        self.file(index).path()
    }

    /// The `course.toml` that lists its lessons, if one does.
    pub fn list_file(&self) -> Option<PathBuf> {
        let origin = self.origin.as_ref().filter(|_| self.files.iter().any(LessonFile::is_built_in))?;
        Some(if origin.ends_with(COURSE_FILE) { origin.clone() } else { origin.join(COURSE_FILE) })
    }

    pub fn read(&self, index: usize, depth: Depth) -> Reading {
        let is_checking = matches!(depth, Depth::Check(_));
        let mut reading = self.file(index).read(self.references(index), depth);
        if is_checking {
            reading.faults.extend(self.repeated_id(self.file(index)));
        }
        reading
    }

    /// The lesson, or its errors.
    pub fn open(&self, index: usize) -> Result<Lesson, Vec<Diagnostic>> {
        self.read(index, Depth::Open).opened()
    }

    /// Where the lesson's links to other lessons lead in this course.
    pub fn references(&self, index: usize) -> References {
        let from = self.file(index);
        References::new(&from.text().unwrap_or_default(), |address| self.target(from, address))
    }

    fn target(&self, from: &LessonFile, address: &str) -> Option<Target> {
        let wanted = if address.starts_with(BUILT_IN_PREFIX) {
            let mut built_in = listing::built_in();
            built_in.swap_remove(listing::find_built_in(&built_in, address).ok()?)
        } else {
            LessonFile::new(from.folder()?, address.as_ref())
        };
        let position = |is_wanted: &dyn Fn(&LessonFile) -> bool| self.all().find(|index| is_wanted(self.file(*index)));
        match position(&|file| file.is_same(&wanted)).or_else(|| position(&|file| file.is_copy_of(&wanted))) {
            Some(index) => Some(Target::Offered(index + 1)),
            None => wanted.text().is_ok().then(|| Target::LeftOut(wanted.title().to_owned())),
        }
    }

    /// A warning if an earlier file has this one's `id`, as happens when a file is copied.
    fn repeated_id(&self, file: &LessonFile) -> Option<Diagnostic> {
        let (id, path) = (file.id()?, file.path()?);
        let first_with_id = self.first_with_id.get_or_init(|| {
            let last_to_first = self.files.iter().enumerate().rev().filter(|(_, file)| !file.is_built_in());
            last_to_first.filter_map(|(index, file)| Some((file.id()?.to_owned(), index))).collect()
        });
        let first = &self.files[*first_with_id.get(id)?];
        (!first.is_same(file)).then(|| {
            Diagnostic::warning(format!("`{}` has the id `{id}` too", first.name().display()))
                .help("give each lesson an id of its own, so that progress can tell them apart")
                .within(&Source::new(path.display().to_string(), ""))
        })
    }
}
