//! How one learner went about one exercise.

use serde::Serialize;

use super::wording::{as_given, kind};
use crate::lesson::References;
use crate::progress::{Attempt, History, Judge, Outcome};

/// Times are in UTC, and are `None` where they are not known.
#[derive(Debug, Serialize)]
pub struct Work {
    pub lesson: usize,
    pub cell: usize,
    pub id: String,
    pub kind: &'static str,
    pub outcome: Outcome,
    pub by_elimination: bool,
    pub mark: usize,
    pub hints: usize,
    /// When the first answer was given, or the first hint shown.
    pub started: Option<String>,
    pub solved: Option<String>,
    pub shown: Option<String>,
    /// How many attempts came before the answer was shown.
    #[serde(skip)]
    pub shown_after: usize,
    pub attempts: Vec<JudgedAttempt>,
}

#[derive(Debug, Serialize)]
pub struct JudgedAttempt {
    pub answer: String,
    pub right: bool,
    /// The hints that had been shown by then.
    pub hints: usize,
    pub at: Option<String>,
    /// Where numbers vary, their seed and the digest of those that were shown.
    #[serde(skip)]
    pub numbers: (Option<u32>, Option<u32>),
}

impl Work {
    pub(super) fn new(lesson: usize, index: usize, judge: &Judge, references: &References, history: &History) -> Self {
        let (cell, assessment) = (&judge.outline().cells[index], judge.assess(index, history));
        let judged = |attempt: &Attempt| JudgedAttempt {
            answer: as_given(judge, index, attempt, references),
            right: judge.is_right(index, attempt),
            hints: attempt.hints,
            at: attempt.at.in_utc(),
            numbers: (attempt.draw, attempt.numbers_shown()),
        };
        Self {
            lesson: lesson + 1,
            cell: index + 1,
            id: cell.id.clone(),
            kind: kind(cell),
            outcome: assessment.outcome,
            by_elimination: assessment.by_elimination,
            mark: assessment.mark(),
            hints: history.hints,
            started: history.times().min().and_then(|time| time.in_utc()),
            solved: assessment.solved_at.and_then(|time| time.in_utc()),
            shown: history.shown.and_then(|time| time.in_utc()),
            shown_after: history.unaided().count(),
            attempts: history.attempts.iter().map(judged).collect(),
        }
    }
}
