//! Lessons: TOML is parsed to a `document`, made to `conform` to the `raw` schema, and validated into these types.

mod answer;
mod cell;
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
mod vary;
mod watch;
mod write;

use std::path::{Path, PathBuf};
use std::sync::Arc;

use indexmap::IndexMap;

pub use answer::{Answer, Choice, Choices};
pub use cell::Cell;
pub use challenge::{Challenge, Goal, GoalCheck};
pub use complete::{complete, names_in_words, with_new_parameters};
pub use course::Course;
pub use course_file::{COURSE_FILE, course_schema};
pub use descent::{Descent, Labelled, Note};
pub use digest::{digest, short_digest};
pub use display::{Display, Hidden};
pub use file::LessonFile;
pub use outline::{CellOutline, Exercise, Outline};
pub use quiz::Quiz;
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

impl Lesson {
    /// A lesson of one descent.
    pub fn single(title: String, text: &str, descent: Descent, recipes: IndexMap<String, LocatedRecipe>) -> Self {
        let (id, tables) = ("cell-1".to_owned(), descent.runs[0].settings.tables.clone());
        let outlined =
            CellOutline { id: id.clone(), key: id.clone(), prompt: text.to_owned(), ..CellOutline::default() };
        let outline = Arc::new(Outline { cells: vec![outlined], ..Outline::default() });
        let cell = Cell {
            id,
            text: Prose::new(text),
            stored_descent: Some(Arc::new(StoredDescent::built(descent))),
            quiz: None,
            digest: 0,
            drawn: None,
        };
        Self { title, summary: String::new(), cells: vec![cell], outline, tables, recipes }
    }

    /// A lesson of cells from other lessons, and a last one of text. It has no tables, since each cell has its own.
    pub fn gathered(title: &str, cells: Vec<(Cell, CellOutline)>, ending: &str) -> Self {
        let (mut cells, mut outlines): (Vec<Cell>, Vec<CellOutline>) = cells.into_iter().unzip();
        cells.push(Cell { text: Prose::new(ending), ..Cell::default() });
        outlines.push(CellOutline::default());
        outlines.iter_mut().enumerate().for_each(|(index, outline)| outline.key = index.to_string());
        let outline = Arc::new(Outline { cells: outlines, ..Outline::default() });
        Self {
            title: title.to_owned(),
            summary: String::new(),
            cells,
            outline,
            tables: Arc::default(),
            recipes: IndexMap::new(),
        }
    }
}
