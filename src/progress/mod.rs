//! What a learner has done, kept between runs: one file for each course, in the state folder.

mod saver;
mod store;

use std::collections::BTreeMap;
use std::path::PathBuf;

use etcetera::BaseStrategy;
pub use saver::Saver;
use serde::{Deserialize, Serialize};
pub use store::Store;

use crate::diagnostic::Diagnostic;
use crate::lesson::Course;
use crate::notebook::{LessonRecord, MenuEntry};

/// A learner's progress in one course, or some changes to it.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Progress {
    /// The key of the lesson last open.
    pub last: Option<String>,
    /// By key.
    pub lessons: BTreeMap<String, LessonRecord>,
}

impl Progress {
    /// The changes made in one lesson.
    pub fn of(key: String, record: LessonRecord) -> Self {
        Self { last: Some(key.clone()), lessons: [(key, record)].into() }
    }

    pub fn merge(&mut self, later: Self) {
        self.last = later.last.or(self.last.take());
        for (key, record) in later.lessons {
            self.lessons.entry(key).or_default().merge(record);
        }
    }

    pub fn lesson(&self, key: &str) -> LessonRecord {
        self.lessons.get(key).cloned().unwrap_or_default()
    }

    /// The index of the lesson last open, if the course still has it.
    pub fn last_open(&self, course: &Course) -> Option<usize> {
        let last = self.last.as_ref()?;
        course.all().find(|index| course.key(*index) == *last)
    }

    pub fn overview(&self, course: &Course) -> Vec<MenuEntry> {
        let entry = |index| MenuEntry {
            title: course.title(index).to_owned(),
            summary: course.summary(index).to_owned(),
            record: self.lesson(&course.key(index)),
        };
        course.all().map(entry).collect()
    }
}

/// `DOWNHILL_STATE_DIR`, or the platform's folder for a program's state.
pub fn state_dir() -> Result<PathBuf, Diagnostic> {
    if let Some(folder) = std::env::var_os("DOWNHILL_STATE_DIR").filter(|folder| !folder.is_empty()) {
        return Ok(folder.into());
    }
    let homeless =
        |_| Diagnostic::error("there is no home folder to keep progress in").help("set DOWNHILL_STATE_DIR to a folder");
    let folders = etcetera::base_strategy::choose_native_strategy().map_err(homeless)?;
    Ok(folders.state_dir().unwrap_or_else(|| folders.data_dir()).join("downhill"))
}
