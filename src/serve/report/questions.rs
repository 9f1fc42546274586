//! How the whole class fared on one question.

use std::cmp::Reverse;

use indexmap::IndexMap;
use serde::Serialize;

use super::wording::{as_counted, kind, plain};
use crate::lesson::References;
use crate::progress::{History, Judge, Outcome};

#[derive(Debug, Serialize)]
pub struct Question {
    pub lesson: usize,
    pub cell: usize,
    pub id: String,
    pub kind: &'static str,
    pub text: String,
    pub tried: usize,
    /// The names of those who have tried it, or asked for a hint, and not solved it. A shown answer is not solved.
    pub stuck: Vec<String>,
    /// The commonest first.
    pub first_wrong_answers: Vec<WrongAnswer>,
}

#[derive(Debug, Serialize)]
pub struct WrongAnswer {
    pub answer: String,
    pub learners: usize,
}

impl Question {
    /// `histories` are by the learners' names. `None` if nobody has tried the cell.
    pub(super) fn new(
        lesson: usize,
        index: usize,
        judge: &Judge,
        references: &References,
        histories: &[(&str, &History)],
    ) -> Option<Self> {
        let cell = &judge.outline().cells[index];
        let (mut tried, mut stuck, mut wrong_answers) = (0, Vec::new(), IndexMap::new());
        for (name, history) in histories {
            let outcome = judge.outcome(index, history);
            if outcome == Outcome::NotTried {
                continue;
            }
            tried += 1;
            if !outcome.is_solved() {
                stuck.push((*name).to_owned());
            }
            if let Some(first) = history.attempts.first().filter(|first| !judge.is_right(index, first)) {
                *wrong_answers.entry(as_counted(judge, index, first, references)).or_insert(0) += 1;
            }
        }
        wrong_answers.sort_by_key(|_, count| Reverse(*count));
        (tried > 0).then(|| Self {
            lesson: lesson + 1,
            cell: index + 1,
            id: cell.id.clone(),
            kind: kind(cell),
            text: plain(&cell.prompt, references),
            tried,
            stuck,
            first_wrong_answers: wrong_answers
                .into_iter()
                .map(|(answer, learners)| WrongAnswer { answer, learners })
                .collect(),
        })
    }

    pub fn wrong_at_first(&self) -> usize {
        self.first_wrong_answers.iter().map(|wrong| wrong.learners).sum()
    }
}
