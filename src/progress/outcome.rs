//! Works out how an exercise went, from the saved answers and the lesson as it is now. The screen, the menu, `list` and
//! `report` all ask here, so a corrected answer key changes them all alike.

use std::cell::{Cell, LazyCell, RefCell};
use std::collections::HashMap;
use std::sync::Arc;

use serde::Serialize;

use super::choices::{every_wrong_choice_was_tried, picks};
use super::record::{Attempt, History, Time};
use crate::descent::{Changes, Run, SLICE};
use crate::lesson::{Answer, Exercise, Lesson, LessonFile, Outline, StoredDescent};

/// The work, in estimated nanoseconds, that may go into running attempts again after a challenge has been edited: for
/// one learner's attempts at one challenge, and for a whole class in one lesson.
const WORK_FOR_ONE: usize = 100 * SLICE;
const WORK_FOR_ALL: usize = 2000 * SLICE;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum Outcome {
    #[default]
    NotTried,
    /// There are only wrong answers, or hints.
    Tried,
    /// The answer was shown before the learner found it. Giving it afterwards changes nothing.
    Shown,
    /// Solved after a wrong answer or a hint.
    SolvedLater,
    RightFirstTime,
}

impl Outcome {
    pub fn is_solved(self) -> bool {
        matches!(self, Self::SolvedLater | Self::RightFirstTime)
    }

    /// As it is in JSON.
    pub fn name(self) -> String {
        crate::descent::word(&self)
    }
}

/// How an exercise went, and what it earns.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Assessment {
    pub outcome: Outcome,
    /// When the answer that solved it was given.
    pub solved_at: Option<Time>,
    /// That answer was the only one left, after every wrong one had been tried.
    pub by_elimination: bool,
}

impl Assessment {
    /// The rule for a mark: one for an exercise that is solved, unless by elimination. An answer that was shown is
    /// not solved, and hints and other wrong answers cost nothing.
    pub fn mark(self) -> usize {
        usize::from(self.outcome.is_solved() && !self.by_elimination)
    }
}

/// Each cell's descent, if it has one. The list is empty if the lesson will not open.
type Descents = Vec<Option<Arc<StoredDescent>>>;

/// Judges answers to one lesson, for any number of learners.
pub struct Judge {
    outline: Arc<Outline>,
    /// Needed only for a challenge that has been edited since it was tried.
    descents: LazyCell<Descents, Box<dyn FnOnce() -> Descents>>,
    /// What came of running attempts again, by cell and answer. Many learners try the same rate.
    reruns: RefCell<HashMap<(usize, String), Option<bool>>>,
    work_left: Cell<usize>,
}

impl Judge {
    pub fn of_lesson(lesson: &Lesson) -> Self {
        let descents = descents(lesson);
        Self::new(lesson.outline.clone(), Box::new(|| descents))
    }

    /// `None` if the file is too faulty to have an outline.
    pub fn of_file(file: &LessonFile) -> Option<Self> {
        let (outline, file) = (file.outline()?.clone(), file.clone());
        Some(Self::new(outline, Box::new(move || file.open().as_ref().map(descents).unwrap_or_default())))
    }

    fn new(outline: Arc<Outline>, descents: Box<dyn FnOnce() -> Descents>) -> Self {
        Self {
            outline,
            descents: LazyCell::new(descents),
            reruns: RefCell::default(),
            work_left: Cell::new(WORK_FOR_ALL),
        }
    }

    pub fn outline(&self) -> &Outline {
        &self.outline
    }

    /// How the cell at this index went.
    pub fn outcome(&self, cell: usize, history: &History) -> Outcome {
        self.assess(cell, history).outcome
    }

    pub fn assess(&self, cell: usize, history: &History) -> Assessment {
        let mut work = WORK_FOR_ONE;
        let solving = history.unaided().enumerate().find(|(_, attempt)| self.judge(cell, attempt, &mut work));
        let outcome = match solving {
            Some((0, Attempt { hints: 0, .. })) => Outcome::RightFirstTime,
            Some(_) => Outcome::SolvedLater,
            None if history.shown.is_some() => Outcome::Shown,
            None if history.hints > 0 || !history.attempts.is_empty() => Outcome::Tried,
            None => Outcome::NotTried,
        };
        let by_elimination =
            solving.is_some_and(|(at, right)| self.was_last_left(cell, &history.attempts[..at], right));
        Assessment { outcome, solved_at: solving.map(|(_, attempt)| attempt.at), by_elimination }
    }

    /// Whether the wrong attempts had used up every wrong answer on offer. Only choices can be used up.
    fn was_last_left(&self, cell: usize, wrong: &[Attempt], right: &Attempt) -> bool {
        let answer = self.outline.cells[cell].answer(right.draw, right.version).filter(|_| !wrong.is_empty());
        let Some(choices) = answer.as_deref().and_then(Answer::choices) else { return false };
        match choices.needs_all {
            // So many tries are enough to test each choice by itself.
            true => wrong.len() >= choices.list.len(),
            false => every_wrong_choice_was_tried(&choices.list, wrong, right),
        }
    }

    pub fn is_right(&self, cell: usize, attempt: &Attempt) -> bool {
        let mut work = WORK_FOR_ONE;
        self.judge(cell, attempt, &mut work)
    }

    fn judge(&self, cell: usize, attempt: &Attempt, work: &mut usize) -> bool {
        match (&self.outline.cells[cell].exercise, &attempt.changes) {
            (Some(Exercise::Quiz(_) | Exercise::VariedQuiz(_)), _) => {
                match self.outline.cells[cell].answer(attempt.draw, attempt.version).as_deref() {
                    Some(Answer::Choices(choices)) => {
                        picks(choices, attempt).is_some_and(|picks| choices.mark(&picks).is_right)
                    }
                    Some(typed) => typed.accepts(&attempt.text()),
                    None => attempt.marked_right,
                }
            }
            // An edit may have changed the learner's own numbers too, and then their settings say nothing.
            _ if attempt.draw.is_some() || self.outline.cells[cell].varies => attempt.marked_right,
            (Some(Exercise::Challenge { version, .. }), Some(changes)) if attempt.version != Some(*version) => {
                let mut reruns = self.reruns.borrow_mut();
                let rerun = reruns.entry((cell, attempt.text())).or_insert_with(|| self.rerun(cell, changes, work));
                rerun.unwrap_or(attempt.marked_right)
            }
            // The cell was something else when this was answered.
            (Some(Exercise::Challenge { .. }), None) if !attempt.offered.is_empty() => false,
            _ => attempt.marked_right,
        }
    }

    /// Whether the changes meet the challenge's goal. `None` if finding out takes more work than is left.
    fn rerun(&self, cell: usize, changes: &Changes, work: &mut usize) -> Option<bool> {
        let mut spend = |amount: usize| {
            *work = work.saturating_sub(amount);
            self.work_left.set(self.work_left.get().saturating_sub(amount));
            (*work > 0 && self.work_left.get() > 0).then_some(())
        };
        spend(0)?;
        let descent = self.descents.get(cell)?.as_ref()?.get();
        let challenge = descent.challenge.as_ref()?;
        let Some(settings) = challenge.settings_after(&descent.runs[0].settings, changes) else { return Some(false) };
        spend(settings.objective.estimated_nanos(None))?;
        let slice = settings.step_nanos().max(SLICE);
        let mut run = Run::unstarted(Arc::new(settings));
        while !run.work_towards(u64::MAX) {
            spend(slice)?;
        }
        let mut check = challenge.check(&run);
        while check.verdict().is_none() {
            spend(challenge.advance(&mut check))?;
        }
        check.verdict()
    }
}

fn descents(lesson: &Lesson) -> Descents {
    lesson.cells.iter().map(|cell| cell.stored_descent.clone()).collect()
}
