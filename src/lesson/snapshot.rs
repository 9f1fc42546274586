//! The last good version of a course: its list of lessons, and copies of each lesson and its tables.
//!
//! A class's server writes it whenever the teacher saves, and the learners' notebooks read nothing else. So they never
//! meet half a save, a lesson with a fault or a folder that has been moved.

use std::collections::HashSet;
use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::{fs, io};

use serde::{Deserialize, Serialize};

use super::copies::Copies;
use super::course::Course;
use super::course_file::{About, COURSE_FILE};
use super::file::LessonFile;
use crate::diagnostic::Diagnostic;
use crate::files::{self, Readers};

#[derive(Clone, Debug)]
pub struct Snapshot {
    folder: PathBuf,
}

/// A course as it is now, but with the last good version in place of anything that has a fault.
pub struct Review {
    pub course: Course,
    pub faulty: Vec<FaultyFile>,
    /// The lessons that have been edited since the snapshot, and are sound.
    pub edited: Vec<usize>,
    /// The files whose saving may change the review.
    pub sources: Vec<PathBuf>,
}

#[derive(PartialEq)]
pub struct FaultyFile {
    /// The lesson's index, or `None` if the fault is in the list of lessons.
    pub lesson: Option<usize>,
    pub faults: Vec<Diagnostic>,
    pub has_good_version: bool,
}

impl FaultyFile {
    /// What has the fault, in words.
    pub fn subject(&self, course: &Course) -> String {
        let lesson = |index: usize| format!("lesson {}, `{}`", index + 1, course.file(index).name().display());
        self.lesson.map_or("the course".to_owned(), lesson)
    }
}

/// Made again whenever it cannot be read, so its form may change between releases.
#[derive(Serialize, Deserialize)]
struct Index {
    about: About,
    files: Vec<IndexedFile>,
    offered: Vec<usize>,
}

#[derive(Serialize, Deserialize)]
struct IndexedFile {
    /// `None` for a built-in lesson.
    folder: Option<OsString>,
    name: OsString,
    copies: Option<Copies>,
}

impl Snapshot {
    pub fn at(folder: PathBuf) -> Self {
        Self { folder }
    }

    pub fn folder(&self) -> &Path {
        &self.folder
    }

    /// The file that changes whenever the snapshot does.
    pub fn index_file(&self) -> PathBuf {
        self.folder.join("index.json")
    }

    pub fn read(&self) -> Result<Course, Diagnostic> {
        let read = || io::Result::Ok(serde_json::from_slice::<Index>(&fs::read(self.index_file())?)?);
        let index = read().map_err(|error| Diagnostic::error(format!("cannot read the class's course: {error}")))?;
        let file = |IndexedFile { folder, name, mut copies }: IndexedFile| {
            copies.iter_mut().for_each(|copies| copies.folder.clone_from(&self.folder));
            match folder {
                Some(folder) => LessonFile::new(folder.as_ref(), name.as_ref()).with_copies(copies),
                None => LessonFile::built_in(name.into()),
            }
        };
        let mut course = Course::of_all(Some(&self.folder), index.files.into_iter().map(file).collect());
        (course.about, course.offered) = (index.about, index.offered);
        Ok(course)
    }

    /// Reviews the course at an absolute path, and changes nothing.
    pub fn review(&self, path: &Path) -> Result<Review, Diagnostic> {
        self.review_with(path, |file| Ok(file.unread()))
    }

    /// Reviews the course at an absolute path, and makes the result the snapshot. Its folder must exist.
    pub fn update(&self, path: &Path) -> Result<Review, Diagnostic> {
        let review = self.review_with(path, |file| {
            let copies = Copies::make(file.sources(), &self.folder).map_err(|error| self.unwritable(&error))?;
            Ok(file.with_copies(Some(copies)))
        })?;
        self.write(&review.course).map_err(|error| self.unwritable(&error))?;
        Ok(review)
    }

    /// `settle` gives the version of an edited lesson that is to be tested and then used.
    fn review_with(
        &self,
        path: &Path,
        settle: impl Fn(&LessonFile) -> Result<LessonFile, Diagnostic>,
    ) -> Result<Review, Diagnostic> {
        let (previous, sources) = (self.read(), vec![path.to_owned(), path.join(COURSE_FILE)]);
        let gone = || Diagnostic::error(format!("the course is no longer at `{}`", path.display()));
        let course = match if path.exists() { Course::find(Some(path)) } else { Err(gone()) } {
            Ok(course) => course,
            Err(fault) => {
                let course = previous.map_err(|_| fault.clone())?;
                let faulty = vec![FaultyFile { lesson: None, faults: vec![fault], has_good_version: true }];
                return Ok(Review { course, faulty, edited: Vec::new(), sources });
            }
        };
        let previous = previous.unwrap_or_default();
        let mut review = Review { sources, course, faulty: Vec::new(), edited: Vec::new() };
        for index in review.course.all() {
            let file = review.course.file(index).clone();
            if file.is_built_in() {
                continue;
            }
            let good = previous.files.iter().find(|old| old.is_same(&file)).and_then(|old| old.copies.clone());
            let good = good.filter(Copies::are_whole);
            review.sources.extend(file.sources());
            let mut version = file.with_copies(good.clone());
            if !good.as_ref().is_some_and(Copies::are_current) {
                let edited = settle(&file)?;
                match edited.open() {
                    Ok(_) => {
                        version = edited;
                        review.edited.push(index);
                    }
                    Err(faults) => {
                        // The original's faults name the teacher's own files.
                        let faults = file.open().err().unwrap_or(faults);
                        review.faulty.push(FaultyFile {
                            lesson: Some(index),
                            faults,
                            has_good_version: good.is_some(),
                        });
                    }
                }
            }
            let known = review.course.known_index(index);
            review.course.files[known] = version;
        }
        Ok(review)
    }

    fn write(&self, course: &Course) -> io::Result<()> {
        let indexed = |file: &LessonFile| IndexedFile {
            folder: file.folder().map(Into::into),
            name: file.name().into(),
            copies: file.copies.clone(),
        };
        let files = course.files.iter().map(indexed).collect();
        let index = serde_json::to_vec(&Index { about: course.about.clone(), files, offered: course.offered.clone() })?;
        if fs::read(self.index_file()).is_ok_and(|old| old == index) {
            return Ok(());
        }
        // A notebook may not have seen the new index yet, so the copies in the old one stay until next time.
        let previous = self.read().unwrap_or_default();
        let in_use = course.files.iter().chain(&previous.files).flat_map(|file| &file.copies).flat_map(Copies::paths);
        let in_use: HashSet<PathBuf> = in_use.chain([self.index_file()]).collect();
        files::replace(&self.index_file(), &index, Readers::Owner)?;
        let unused = fs::read_dir(&self.folder)?.flatten().filter(|entry| !in_use.contains(&entry.path()));
        unused.for_each(|entry| drop(fs::remove_file(entry.path())));
        Ok(())
    }

    fn unwritable(&self, error: &io::Error) -> Diagnostic {
        Diagnostic::error(format!("cannot keep a copy of the course in `{}`: {error}", self.folder.display()))
            .help("make room on that disk, or name another folder with `--class`")
    }
}
