//! Works out how an exercise went, from the saved answers and the lesson as it is now. The screen, the menu, `list` and
//! `report` all ask here, so a corrected answer key changes them all alike.

use std::cell::{Cell, LazyCell, RefCell};
use std::collections::HashMap;
use std::rc::Rc;
use std::sync::Arc;

use serde::Serialize;

use super::choices::{every_wrong_choice_was_tried, picks};
use super::record::{Attempt, History, Time};
use crate::descent::{Changes, Run, SLICE};
use crate::lesson::{self, Answer, Exercise, Lesson, LessonFile, Outline};

/// The work, in estimated nanoseconds, that may go into running attempts again after a challenge has been edited.
#[derive(Clone, Copy)]
pub struct Budget {
    /// For one learner's attempts at one challenge.
    for_one: usize,
    /// For a whole class in one lesson.
    for_all: usize,
}

impl Budget {
    /// Someone is waiting for a screen.
    const SCREEN: Self = Self { for_one: 100 * SLICE, for_all: 2000 * SLICE };
    /// Right marks are worth a wait.
    pub const MARKS: Self = Self { for_one: SLICE.saturating_mul(20_000), for_all: SLICE.saturating_mul(120_000) };
}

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

/// The cells that have a challenge, by their indices. There are none if the lesson will not open.
type Challenges = HashMap<usize, lesson::Cell>;

/// A cell's index and, if its numbers vary, their seed and the digest of those that were shown.
type Asked = (usize, Option<u32>, Option<u32>);

/// Judges answers to one lesson, for any number of learners.
pub struct Judge {
    outline: Arc<Outline>,
    /// Needed only for a challenge that has been edited since it was tried.
    challenges: LazyCell<Challenges, Box<dyn FnOnce() -> Challenges>>,
    /// The quizzes' keys, which are slow to work out where numbers vary.
    answers: RefCell<HashMap<Asked, Option<Rc<Answer>>>>,
    /// What came of each typed answer, and of each attempt that was run again. Many learners give the same one.
    verdicts: RefCell<HashMap<(Asked, String), Option<bool>>>,
    work_for_one: usize,
    work_left: Cell<usize>,
    ran_out_of_work: Cell<bool>,
}

impl Judge {
    pub fn of_lesson(lesson: &Lesson) -> Self {
        let challenges = challenges(lesson);
        Self::new(lesson.outline.clone(), Box::new(|| challenges))
    }

    /// `None` if the file is too faulty to have an outline.
    pub fn of_file(file: &LessonFile) -> Option<Self> {
        let (outline, file) = (file.outline()?.clone(), file.clone());
        Some(Self::new(outline, Box::new(move || file.open().as_ref().map(challenges).unwrap_or_default())))
    }

    fn new(outline: Arc<Outline>, challenges: Box<dyn FnOnce() -> Challenges>) -> Self {
        Self {
            outline,
            challenges: LazyCell::new(challenges),
            answers: RefCell::default(),
            verdicts: RefCell::default(),
            work_for_one: Budget::SCREEN.for_one,
            work_left: Cell::new(Budget::SCREEN.for_all),
            ran_out_of_work: Cell::new(false),
        }
    }

    pub fn with_budget(self, budget: Budget) -> Self {
        Self { work_for_one: budget.for_one, work_left: Cell::new(budget.for_all), ..self }
    }

    /// Whether an attempt has kept its old verdict because running it again would take too long.
    pub fn ran_out_of_work(&self) -> bool {
        self.ran_out_of_work.get()
    }

    /// A quiz's key, for the numbers that this attempt was asked with. `None` if it would have other numbers now.
    pub fn answer(&self, cell: usize, attempt: &Attempt) -> Option<Rc<Answer>> {
        let (draw, shown) = (attempt.draw, attempt.numbers_shown());
        let work_out = || self.outline.cells[cell].answer(draw, shown).map(Rc::new);
        self.answers.borrow_mut().entry((cell, draw, shown)).or_insert_with(work_out).clone()
    }

    pub fn outline(&self) -> &Outline {
        &self.outline
    }

    /// How the cell at this index went.
    pub fn outcome(&self, cell: usize, history: &History) -> Outcome {
        self.assess(cell, history).outcome
    }

    pub fn assess(&self, cell: usize, history: &History) -> Assessment {
        let mut work = self.work_for_one;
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
        let answer = self.answer(cell, right).filter(|_| !wrong.is_empty());
        let Some(choices) = answer.as_deref().and_then(Answer::choices) else { return false };
        match choices.needs_all {
            // So many tries are enough to test each choice that was on offer by itself.
            true if right.offered.is_empty() => wrong.len() >= choices.list.len(),
            true => wrong.len() >= right.offered.len(),
            false => every_wrong_choice_was_tried(&choices.list, wrong, right),
        }
    }

    pub fn is_right(&self, cell: usize, attempt: &Attempt) -> bool {
        let mut work = self.work_for_one;
        self.judge(cell, attempt, &mut work)
    }

    fn judge(&self, cell: usize, attempt: &Attempt, work: &mut usize) -> bool {
        match (&self.outline.cells[cell].exercise, &attempt.changes) {
            (Some(Exercise::Quiz(_) | Exercise::VariedQuiz), _) => match self.answer(cell, attempt).as_deref() {
                Some(Answer::Choices(choices)) => {
                    picks(choices, attempt).is_some_and(|picks| choices.mark(&picks).is_right)
                }
                Some(typed) => self.remembered(cell, attempt, || Some(typed.accepts(&attempt.text()))),
                None => attempt.marked_right,
            },
            (Some(Exercise::Challenge { version, .. }), Some(changes)) if attempt.version != Some(*version) => {
                self.remembered(cell, attempt, || self.rerun(cell, attempt, changes, work))
            }
            // The cell was something else when this was answered.
            (Some(Exercise::Challenge { .. }), None) if !attempt.offered.is_empty() => false,
            _ => attempt.marked_right,
        }
    }

    /// The verdict on an answer, which is found only once. Where there is none, the old one stands.
    fn remembered(&self, cell: usize, attempt: &Attempt, find: impl FnOnce() -> Option<bool>) -> bool {
        let asked = (cell, attempt.draw, attempt.numbers_shown());
        self.verdicts.borrow_mut().entry((asked, attempt.text())).or_insert_with(find).unwrap_or(attempt.marked_right)
    }

    /// Whether the changes meet the challenge's goal. `None` if finding out takes more work than is left, or if the
    /// learner had other numbers than they would have now, since their settings then say nothing.
    fn rerun(&self, cell: usize, attempt: &Attempt, changes: &Changes, work: &mut usize) -> Option<bool> {
        let mut spend = |amount: usize| {
            *work = work.saturating_sub(amount);
            self.work_left.set(self.work_left.get().saturating_sub(amount));
            let has_more = *work > 0 && self.work_left.get() > 0;
            self.ran_out_of_work.set(self.ran_out_of_work.get() || !has_more);
            has_more.then_some(())
        };
        spend(0)?;
        let asked = self.challenges.get(&cell)?.with_draw(attempt.draw.unwrap_or_default());
        let numbers = asked.drawn.as_ref().map(|drawn| (drawn.seed, drawn.shown)).unzip();
        if numbers != (attempt.draw, attempt.numbers_shown()) {
            return None;
        }
        let descent = asked.descent()?;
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

fn challenges(lesson: &Lesson) -> Challenges {
    let cells = lesson.cells.iter().enumerate().filter(|(_, cell)| cell.has_challenge());
    cells.map(|(index, cell)| (index, cell.clone())).collect()
}
