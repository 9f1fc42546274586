//! Lessons: TOML is parsed to a `document`, made to `conform` to the `raw` schema, and validated into these types.

mod challenge;
mod claim;
mod complete;
mod conform;
mod copies;
mod course;
mod course_file;
mod descent;
mod digest;
mod display;
mod document;
mod file;
mod listing;
mod outline;
mod parts;
mod quiz;
mod raw;
mod read;
mod reader;
mod references;
mod snapshot;
mod stored;
mod tables;
mod watch;
mod write;

use std::path::{Path, PathBuf};
use std::sync::Arc;

use indexmap::IndexMap;

pub use challenge::{Challenge, GoalCheck};
pub use complete::{complete, names_in_words, with_new_parameters};
pub use course::Course;
pub use course_file::{COURSE_FILE, course_schema};
pub use descent::{Descent, Labelled, Note};
pub use digest::{digest, short_digest};
pub use display::{Display, Hidden};
pub use file::LessonFile;
pub use outline::{CellOutline, Exercise, Outline};
pub use quiz::{Answer, Choice, Quiz, typed_number};
pub use raw::{BuiltIn, Data as Recipe, Display as DisplayKeys, schema, schema_for_editors};
pub use read::{Reading, read};
pub use reader::Depth;
pub use references::References;
pub use snapshot::{FaultyFile, Review, Snapshot};
pub use stored::StoredDescent;
pub use watch::Watch;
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
    /// What progress needs to know of the same cells.
    pub outline: Arc<Outline>,
    pub tables: Arc<Tables>,
    pub recipes: IndexMap<String, LocatedRecipe>,
}

/// How a table is made.
#[derive(Debug)]
pub struct LocatedRecipe {
    keys: Recipe,
    /// Its file's absolute path, which need not be text.
    path: Option<PathBuf>,
}

impl LocatedRecipe {
    pub fn new(keys: Recipe, path: Option<&Path>) -> Self {
        Self { keys, path: path.map(|path| std::path::absolute(path).unwrap_or_else(|_| path.to_owned())) }
    }
}

#[derive(Debug)]
pub struct Cell {
    pub id: String,
    pub text: Prose,
    pub stored_descent: Option<Arc<StoredDescent>>,
    /// In a cell that has a descent too, it asks about that descent.
    pub quiz: Option<Arc<Quiz>>,
    /// A digest of all of its keys, which tells whether an edit touched it.
    pub digest: u64,
}

impl Lesson {
    /// A lesson of one descent.
    pub fn single(title: String, text: &str, descent: Descent, recipes: IndexMap<String, LocatedRecipe>) -> Self {
        let (id, tables) = ("cell-1".to_owned(), descent.runs[0].settings.tables.clone());
        let outlined =
            CellOutline { id: id.clone(), key: id.clone(), prompt: text.to_owned(), wording: 0, exercise: None };
        let outline = Arc::new(Outline { cells: vec![outlined], ..Outline::default() });
        let cell = Cell {
            id,
            text: Prose::new(text),
            stored_descent: Some(Arc::new(StoredDescent::built(descent))),
            quiz: None,
            digest: 0,
        };
        Self { title, summary: String::new(), cells: vec![cell], outline, tables, recipes }
    }
}

impl Cell {
    /// Builds its descent, unless that is in use already.
    pub fn descent(&self) -> Option<Arc<Descent>> {
        self.stored_descent.as_ref().map(|descent| descent.get())
    }

    pub fn has_descent(&self) -> bool {
        self.stored_descent.is_some()
    }

    pub fn has_challenge(&self) -> bool {
        self.stored_descent.as_ref().is_some_and(|descent| descent.has_challenge)
    }
}
