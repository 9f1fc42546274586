//! What progress needs to know of a lesson: its cells' keys and the answers to its exercises.
//!
//! An outline comes from the TOML alone. No table is read and no descent is set up, so it is quick for any lesson.

use std::collections::HashSet;
use std::path::PathBuf;

use serde::{Deserialize, Serialize};

use super::answer::Answer;
use super::digest::{digest, short_digest};
use super::document::{Place, parse};
use super::parts::Parts;
use super::raw;
use super::vary::Draw;
use crate::files::Stamp;
use crate::prose::fill_in;

/// Gives the path to read for a table's `file`.
pub(super) type Locate<'a> = &'a dyn Fn(&str) -> PathBuf;

#[derive(Debug, Default)]
pub struct Outline {
    pub cells: Vec<CellOutline>,
    /// The files that its tables are read from.
    pub table_files: Vec<PathBuf>,
    /// A digest that changes when any of its tables does.
    pub tables_version: u32,
}

#[derive(Clone, Debug, Default)]
pub struct CellOutline {
    pub id: String,
    /// What progress knows it by: its own `id`, or else a digest of its text, which inserting cells leaves alone.
    pub key: String,
    /// Its question, or else its text, in Markdown. A number that varies is its name, as in ‹x0›.
    pub prompt: String,
    /// A digest of its text, question and formula. A lesson is recognised by these when its file has another name.
    pub wording: u32,
    pub exercise: Option<Exercise>,
    /// Its TOML, if each learner has numbers of their own.
    pub(super) varied: Option<Box<str>>,
    pub is_for_practice: bool,
}

#[derive(Clone, Debug)]
pub enum Exercise {
    Quiz(Answer),
    /// A quiz whose numbers vary.
    VariedQuiz,
    Challenge {
        /// A digest of all that decides which settings meet the goal.
        version: u32,
        hints: usize,
    },
}

/// An outline while its cells are being read.
pub(super) struct OutlineBuilder {
    pub outline: Outline,
    /// The digests of the keys so far.
    keys: HashSet<u64>,
}

impl OutlineBuilder {
    /// Starts with the lesson's tables and none of its cells.
    pub fn new(lesson: &raw::Lesson, locate: Locate) -> Self {
        let recipes = lesson.data.iter().flat_map(|tables| tables.values());
        let table_files: Vec<PathBuf> = recipes.filter_map(|recipe| recipe.file.as_deref().map(locate)).collect();
        let tables_version = tables_version(lesson, &table_files);
        Self { outline: Outline { cells: Vec::new(), table_files, tables_version }, keys: HashSet::new() }
    }

    pub fn push(&mut self, raw: &raw::Cell) -> &CellOutline {
        let index = self.outline.cells.len();
        let mut cell = CellOutline::new(raw, index, self.outline.tables_version);
        if !self.keys.insert(digest(cell.key.as_bytes())) {
            cell.key = [&cell.key, "-", &index.to_string()].concat();
        }
        self.outline.cells.push(cell);
        &self.outline.cells[index]
    }
}

impl Outline {
    /// The outline of a lesson's text, unless that is too faulty to have one.
    pub(super) fn parse(text: &str, locate: Locate) -> Option<Self> {
        #[derive(Deserialize)]
        struct LaterPart {
            cell: Vec<raw::Cell>,
        }
        let text = text.replace("\r\n", "\n").replace('\r', "\n");
        let mut parts = Parts::new(&text).ok()?;
        let first = parts.text(0);
        let mut lesson: raw::Lesson = toml::from_str(&first).ok()?;
        if lesson.data.iter().flatten().any(|(_, recipe)| recipe.columns.is_some()) {
            parts.restore_columns(&mut lesson, &Place::root(&text, &parse(&first).0?));
        }
        let mut builder = OutlineBuilder::new(&lesson, locate);
        lesson.cell.iter().for_each(|cell| _ = builder.push(cell));
        for part in 1..parts.count() {
            toml::from_str::<LaterPart>(&parts.text(part)).ok()?.cell.iter().for_each(|cell| _ = builder.push(cell));
        }
        (!lesson.cell.is_empty()).then_some(builder.outline)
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

    pub fn varies(&self) -> bool {
        self.varied.is_some()
    }

    /// A quiz's answer for an attempt that was made with this draw, and this digest of the numbers that it showed.
    /// `None` if the question had other numbers then than it would have now.
    pub fn answer(&self, draw: Option<u32>, shown: Option<u32>) -> Option<Answer> {
        match (self.exercise.as_ref()?, draw) {
            (Exercise::Quiz(answer), None) => Some(answer.clone()),
            (Exercise::VariedQuiz, Some(seed)) => Answer::new(&self.drawn(seed, shown?)?.quiz?).ok(),
            _ => None,
        }
    }

    /// The text and the question as such an attempt saw them, with the learner's own numbers.
    pub fn prompt_as_drawn(&self, draw: Option<u32>, shown: Option<u32>) -> Option<String> {
        let cell = self.drawn(draw?, shown?)?;
        let parts: Vec<String> = cell.text.into_iter().chain(cell.quiz.map(|quiz| quiz.question)).collect();
        Some(parts.join("\n\n"))
    }

    /// The cell with the numbers of this seed written in, if those that it shows still have this digest.
    fn drawn(&self, seed: u32, shown: u32) -> Option<raw::Cell> {
        let cell: raw::Cell = toml::from_str(self.varied.as_ref()?).ok()?;
        let draw = Draw::new(cell.vary.as_ref()?, seed).ok().filter(|draw| draw.digest_of_shown(&cell) == shown)?;
        draw.written_into(&cell)?.try_into().ok()
    }

    fn new(cell: &raw::Cell, index: usize, tables_version: u32) -> Self {
        let text = cell.text.as_deref().unwrap_or_default();
        let question = cell.quiz.as_ref().map(|quiz| quiz.question.as_str());
        let settings = cell.descent.as_ref().map(|descent| &descent.keys);
        let formula = settings.and_then(|keys| keys.function.as_ref().or(keys.model.as_ref()));
        let exercise = match (&cell.quiz, &cell.challenge) {
            (Some(_), _) if cell.vary.is_some() => Some(Exercise::VariedQuiz),
            (Some(quiz), _) => Answer::new(quiz).ok().map(Exercise::Quiz),
            (None, Some(challenge)) => Some(Exercise::Challenge {
                version: digest_of(&(
                    settings,
                    (&cell.vary, &challenge.goal, &challenge.matches, &challenge.forbid),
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
            prompt: fill_in(question.unwrap_or(text), |name, is_maths| {
                let blank = format!("‹{}›", name.replace('_', r"\_"));
                let blank = if is_maths { format!(r"\text{{{blank}}}") } else { blank };
                cell.vary.as_ref()?.contains_key(name).then_some(blank)
            }),
            wording: digest_of(&(text, question, formula)),
            varied: cell.vary.as_ref().and_then(|_| toml::to_string(cell).ok()).map(String::into_boxed_str),
            is_for_practice: exercise.is_some() && cell.practice != Some(false),
            exercise,
        }
    }
}

fn tables_version(lesson: &raw::Lesson, files: &[PathBuf]) -> u32 {
    let stamps: Vec<_> = files.iter().map(|file| Stamp::of(file).map(|stamp| (stamp.length, stamp.modified))).collect();
    digest_of(&(&lesson.data, stamps))
}

fn digest_of(value: &impl Serialize) -> u32 {
    short_digest(&serde_json::to_vec(value).unwrap_or_default())
}
