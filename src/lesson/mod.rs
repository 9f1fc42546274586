//! Lessons: TOML is parsed to a `document`, made to `conform` to the `raw` schema, and validated into these types.

mod challenge;
mod claim;
mod complete;
mod condition;
mod conform;
mod course;
mod descent;
mod document;
mod quiz;
mod raw;
mod read;
mod tables;
mod write;

use std::path::PathBuf;
use std::sync::Arc;

use indexmap::IndexMap;

pub use challenge::Challenge;
pub use complete::{complete, with_new_parameters};
pub use course::Course;
pub use descent::{Descent, Display, Labelled, Note};
pub use quiz::{Answer, Choice, Quiz};
pub use raw::{Data as Recipe, Display as DisplayKeys, schema};
pub use read::{Depth, Reading, read};
pub use write::to_toml;

use crate::descent::Tables;
use crate::prose::Prose;

/// The newest `format` that this release reads.
pub const FORMAT: u64 = 1;
pub const MAX_FILE_BYTES: u64 = 4 << 20;
pub const MAX_RUNS: usize = 12;
/// The room for a descent's prose or note on an 80×24 screen.
pub const PROSE_ROWS: usize = 3;
pub const PROSE_COLUMNS: usize = 77;

#[derive(Debug)]
pub struct Lesson {
    pub title: String,
    pub summary: String,
    /// At least one.
    pub cells: Vec<Cell>,
    pub tables: Arc<Tables>,
    /// How each table is made, with any file as an absolute path.
    pub recipes: IndexMap<String, Recipe>,
}

#[derive(Debug)]
pub struct Cell {
    pub id: String,
    /// What progress knows it by: its own `id`, or else a digest of its text, which inserting cells leaves alone.
    pub key: String,
    pub text: Prose,
    pub activity: Activity,
    /// A digest of all of its keys, which tells whether an edit touched it.
    pub digest: u64,
}

#[derive(Debug)]
pub enum Activity {
    Reading,
    Descent(Arc<Descent>),
    Quiz(Quiz),
}

impl Lesson {
    /// A lesson of one descent.
    pub fn single(title: String, text: &str, descent: Descent, recipes: IndexMap<String, Recipe>) -> Self {
        let (id, tables) = ("cell-1".to_owned(), descent.runs[0].settings.tables.clone());
        let cell = Cell {
            key: id.clone(),
            id,
            text: Prose::new(text),
            activity: Activity::Descent(Arc::new(descent)),
            digest: 0,
        };
        Self { title, summary: String::new(), cells: vec![cell], tables, recipes }
    }

    /// The data files that it reads.
    pub fn files(&self) -> impl Iterator<Item = PathBuf> {
        self.recipes.values().filter_map(|recipe| recipe.file.as_ref().map(PathBuf::from))
    }
}

impl Cell {
    pub fn descent(&self) -> Option<&Arc<Descent>> {
        if let Activity::Descent(descent) = &self.activity { Some(descent) } else { None }
    }

    pub fn quiz(&self) -> Option<&Quiz> {
        if let Activity::Quiz(quiz) = &self.activity { Some(quiz) } else { None }
    }

    pub fn challenge(&self) -> Option<&Challenge> {
        self.descent()?.challenge.as_ref()
    }

    /// Whether it is a quiz or a challenge, which a learner can solve.
    pub fn is_exercise(&self) -> bool {
        self.quiz().is_some() || self.challenge().is_some()
    }
}

/// FNV-1a. Saved progress holds these digests, so they never change.
pub fn digest(bytes: &[u8]) -> u64 {
    bytes.iter().fold(0xcbf2_9ce4_8422_2325, |hash, byte| (hash ^ u64::from(*byte)).wrapping_mul(0x0100_0000_01b3))
}
