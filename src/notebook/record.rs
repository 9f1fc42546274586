//! What a learner has done in a lesson. These types are saved, so each field keeps its name and meaning for good.

use std::collections::{BTreeMap, BTreeSet};

use serde::{Deserialize, Serialize};

use crate::descent::Changes;
use crate::lesson::Lesson;

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct LessonRecord {
    /// The key of the cell in focus.
    pub place: String,
    /// Its index, for when that key is gone.
    pub index: usize,
    /// The lesson's number of cells and the keys of its exercises, so that a menu need not open it.
    pub length: usize,
    pub exercises: Vec<String>,
    /// Whether the last cell has been reached.
    pub finished: bool,
    /// By key.
    pub cells: BTreeMap<String, CellRecord>,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct CellRecord {
    #[serde(skip_serializing_if = "is_default")]
    pub step: u64,
    /// The index of the run that the numbers belong to.
    #[serde(skip_serializing_if = "is_default")]
    pub run: usize,
    /// The learner's changes to each run, by its label.
    #[serde(skip_serializing_if = "is_default")]
    pub changes: BTreeMap<String, Changes>,
    /// How many of the first steps have been guessed or skipped.
    #[serde(skip_serializing_if = "is_default")]
    pub guessed: u64,
    /// The answers on screen, which a reset clears.
    #[serde(skip_serializing_if = "is_default")]
    pub answers: Vec<String>,
    /// Every different answer, guess or try at a challenge, from the first on. A reset keeps them.
    #[serde(skip_serializing_if = "is_default")]
    pub attempts: Vec<Attempt>,
    /// How many hints have been shown. The solution, or a quiz's answer, counts as the last.
    #[serde(skip_serializing_if = "is_default")]
    pub hints: usize,
    #[serde(skip_serializing_if = "is_default")]
    pub solved: bool,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Attempt {
    pub answer: String,
    pub right: bool,
}

/// Later attempts than these are not kept.
const MAX_ATTEMPTS: usize = 30;

fn is_default<T: Default + PartialEq>(value: &T) -> bool {
    *value == T::default()
}

impl LessonRecord {
    /// Notes the cell in focus, and says whether that is news.
    pub(super) fn visit(&mut self, lesson: &Lesson, index: usize) -> bool {
        let before = self.only(&BTreeSet::new());
        (self.place, self.index, self.length) = (lesson.cells[index].key.clone(), index, lesson.cells.len());
        self.exercises = lesson.cells.iter().filter(|cell| cell.is_exercise()).map(|cell| cell.key.clone()).collect();
        self.finished |= index + 1 == self.length;
        self.only(&BTreeSet::new()) != before
    }

    pub(super) fn only(&self, keys: &BTreeSet<String>) -> Self {
        let cells = keys.iter().filter_map(|key| Some((key.clone(), self.cells.get(key)?.clone()))).collect();
        Self { place: self.place.clone(), exercises: self.exercises.clone(), cells, ..*self }
    }

    /// Takes in later changes, which may come from another terminal. Where one stands is replaced; what has been
    /// answered, solved or finished is only ever added to.
    pub fn merge(&mut self, later: Self) {
        let mut cells = std::mem::take(&mut self.cells);
        for (key, later) in later.cells {
            cells.entry(key).or_default().merge(later);
        }
        *self = Self { finished: self.finished || later.finished, cells, ..later };
    }

    pub fn solved(&self) -> usize {
        self.exercises.iter().filter(|key| self.cells.get(*key).is_some_and(|cell| cell.solved)).count()
    }

    /// How far the learner has come, in a few words.
    pub fn standing(&self) -> String {
        let place =
            if self.finished { "done".to_owned() } else { format!("cell {} of {}", self.index + 1, self.length) };
        match (self.length, self.exercises.len()) {
            (0, _) => "not started".to_owned(),
            (_, 0) => place,
            (_, exercises) => format!("{place}, {} of {exercises} solved", self.solved()),
        }
    }
}

impl CellRecord {
    pub(super) fn attempt(&mut self, answer: String, right: bool) {
        let attempt = Attempt { answer, right };
        if self.attempts.len() < MAX_ATTEMPTS && !self.attempts.contains(&attempt) {
            self.attempts.push(attempt);
        }
    }

    fn merge(&mut self, mut later: Self) {
        std::mem::take(&mut later.attempts).into_iter().for_each(|attempt| self.attempt(attempt.answer, attempt.right));
        let attempts = std::mem::take(&mut self.attempts);
        *self = Self { attempts, hints: self.hints.max(later.hints), solved: self.solved || later.solved, ..later };
    }
}
