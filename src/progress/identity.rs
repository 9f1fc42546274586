//! What a record remembers of its lesson, so that it can find the lesson again after a rename, an edit or a move.

use std::ffi::OsString;
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};

use crate::files::Stamp;
use crate::lesson::{Course, LessonFile, short_digest};

/// So many cells are enough to recognise a lesson by.
const MAX_CELLS: usize = 64;

/// A built-in lesson has only its `id`, which never changes.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Identity {
    pub id: Option<String>,
    /// The `id` of the course that the lesson's file is part of.
    pub course: Option<String>,
    /// The lesson's file, as an absolute path.
    pub path: Option<SavedPath>,
    pub title: String,
    /// Of the file's text.
    pub digest: u32,
    /// See [`file_number`].
    pub file_number: Option<u32>,
    /// See [`wordings`].
    pub wordings: Vec<u32>,
}

/// TOML holds only Unicode, and a path can be any bytes.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(untagged)]
pub enum SavedPath {
    Text(PathBuf),
    Bytes(OsString),
}

impl Identity {
    pub fn of(file: &LessonFile, course: &Course) -> Self {
        let id = file.id().map(str::to_owned);
        let Some(folder) = file.canonical_folder() else { return Self { id, ..Self::default() } };
        let path = folder.join(file.name());
        Self {
            id,
            course: course.id().map(str::to_owned),
            path: Some(if path.to_str().is_some() { SavedPath::Text(path) } else { SavedPath::Bytes(path.into()) }),
            title: file.title().to_owned(),
            digest: file.digest(),
            file_number: file.stamp().and_then(file_number),
            wordings: wordings(file),
        }
    }

    /// Whether [`Identity::of`] would give the same again. This does not parse the file's cells, so it is quicker.
    pub fn is_up_to_date(&self, file: &LessonFile, course: &Course) -> bool {
        file.is_built_in()
            || (self.folder() == file.canonical_folder()
                && self.course.as_deref() == course.id()
                && self.is_unchanged(file)
                && self.file_number == file.stamp().and_then(file_number))
    }

    /// Whether the file has the same name and the same text.
    pub fn is_unchanged(&self, file: &LessonFile) -> bool {
        self.name() == Some(file.name()) && self.digest == file.digest()
    }

    /// Whether this is the very same file on the disk, whatever its name and text are now.
    pub fn is_same_file(&self, stamp: Option<Stamp>) -> bool {
        self.file_number.is_some() && self.file_number == stamp.and_then(file_number)
    }

    pub fn path(&self) -> Option<&Path> {
        match self.path.as_ref()? {
            SavedPath::Text(path) => Some(path),
            SavedPath::Bytes(path) => Some(Path::new(path)),
        }
    }

    pub fn folder(&self) -> Option<&Path> {
        self.path()?.parent()
    }

    pub fn name(&self) -> Option<&Path> {
        self.path()?.file_name().map(Path::new)
    }
}

/// A number that a file keeps when it is renamed, and that a copy of it does not have. An inode alone would not do,
/// since a new file often gets that of one just deleted.
pub fn file_number(stamp: Stamp) -> Option<u32> {
    let created = stamp.created?.duration_since(std::time::UNIX_EPOCH).ok()?;
    Some(short_digest(format!("{} {}", stamp.inode, created.as_nanos()).as_bytes()))
}

/// The digests of the cells' wording, in rising order. In a very long lesson the lowest serve as a sample.
pub fn wordings(file: &LessonFile) -> Vec<u32> {
    let mut wordings: Vec<u32> =
        file.outline().iter().flat_map(|outline| &outline.cells).map(|cell| cell.wording).collect();
    wordings.sort_unstable();
    wordings.dedup();
    wordings.truncate(MAX_CELLS);
    wordings
}

/// Whether two titles are the same but for a typo. "Week 1" and "Week 2" are not.
pub fn are_near_titles(first: &str, second: &str) -> bool {
    let digits = |title: &str| title.chars().filter(|c| c.is_numeric()).collect::<String>();
    let start = |title: &str| title.chars().take(200).flat_map(char::to_lowercase).collect::<String>();
    let allowed = (first.chars().count() / 5).clamp(1, 3);
    digits(first) == digits(second) && strsim::osa_distance(&start(first), &start(second)) <= allowed
}
