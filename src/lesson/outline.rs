//! What progress needs to know of a lesson: its cells' keys and the answers to its exercises.
//!
//! An outline comes from the TOML alone. No table is read and no descent is set up, so it is quick for any lesson.

use std::collections::HashSet;
use std::path::{Path, PathBuf};

use serde::Serialize;

use super::digest::{digest, short_digest};
use super::quiz::Answer;
use super::raw;
use crate::files::Stamp;

#[derive(Debug, Default)]
pub struct Outline {
    pub cells: Vec<CellOutline>,
    /// The files that its tables are read from.
    pub table_files: Vec<PathBuf>,
}

#[derive(Debug)]
pub struct CellOutline {
    pub id: String,
    /// What progress knows it by: its own `id`, or else a digest of its text, which inserting cells leaves alone.
    pub key: String,
    /// Its question, or else its text, in Markdown.
    pub prompt: String,
    /// A digest of its text, question and formula. A lesson is recognised by these when its file has another name.
    pub wording: u32,
    pub exercise: Option<Exercise>,
}

#[derive(Debug)]
pub enum Exercise {
    Quiz(Answer),
    Challenge {
        /// A digest of all that decides which settings meet the goal.
        version: u32,
        hints: usize,
    },
}

impl Outline {
    /// Table files are relative to `folder`.
    pub(super) fn new(lesson: &raw::Lesson, folder: &Path) -> Self {
        let recipes = lesson.data.iter().flat_map(|tables| tables.values());
        let table_files: Vec<PathBuf> = recipes.filter_map(|recipe| Some(folder.join(recipe.file.as_ref()?))).collect();
        let has_challenge = lesson.cell.iter().any(|cell| cell.challenge.is_some());
        let tables = if has_challenge { tables_version(lesson, &table_files) } else { 0 };

        let (mut cells, mut keys) = (Vec::new(), HashSet::new());
        for (index, raw) in lesson.cell.iter().enumerate() {
            let mut cell = CellOutline::new(raw, index, tables);
            if !keys.insert(cell.key.clone()) {
                cell.key = format!("{}-{index}", cell.key);
            }
            cells.push(cell);
        }
        Self { cells, table_files }
    }

    /// The outline of a lesson's text, unless that is too faulty to have one.
    pub(super) fn parse(text: &str, folder: &Path) -> Option<Self> {
        let lesson: raw::Lesson = toml::from_str(&text.replace("\r\n", "\n").replace('\r', "\n")).ok()?;
        (!lesson.cell.is_empty()).then(|| Self::new(&lesson, folder))
    }

    /// The index of the cell with this key.
    pub fn position(&self, key: &str) -> Option<usize> {
        self.cells.iter().position(|cell| cell.key == key)
    }
}

impl CellOutline {
    pub fn challenge_version(&self) -> Option<u32> {
        if let Some(Exercise::Challenge { version, .. }) = self.exercise { Some(version) } else { None }
    }

    fn new(cell: &raw::Cell, index: usize, tables_version: u32) -> Self {
        let text = cell.text.as_deref().unwrap_or_default();
        let question = cell.quiz.as_ref().map(|quiz| quiz.question.as_str());
        let settings = cell.descent.as_ref().map(|descent| &descent.keys);
        let formula = settings.and_then(|keys| keys.function.as_ref().or(keys.model.as_ref()));
        let exercise = match (&cell.quiz, &cell.challenge) {
            (Some(quiz), _) => Answer::new(quiz).map(Exercise::Quiz),
            (None, Some(challenge)) => Some(Exercise::Challenge {
                version: digest_of(&(
                    settings,
                    &challenge.goal,
                    challenge.hold,
                    &challenge.adjust,
                    &challenge.solution,
                    tables_version,
                )),
                hints: challenge.hints.as_ref().map_or(0, Vec::len),
            }),
            (None, None) => None,
        };
        Self {
            id: cell.id.clone().unwrap_or_else(|| format!("cell-{}", index + 1)),
            key: cell.id.clone().unwrap_or_else(|| format!("text-{:016x}", digest(text.as_bytes()))),
            prompt: question.unwrap_or(text).to_owned(),
            wording: digest_of(&(text, question, formula)),
            exercise,
        }
    }
}

/// A digest that changes when any of the lesson's tables does.
fn tables_version(lesson: &raw::Lesson, files: &[PathBuf]) -> u32 {
    let stamps: Vec<_> = files.iter().map(|file| Stamp::of(file).map(|stamp| (stamp.length, stamp.modified))).collect();
    digest_of(&(&lesson.data, stamps))
}

fn digest_of(value: &impl Serialize) -> u32 {
    short_digest(&serde_json::to_vec(value).unwrap_or_default())
}
