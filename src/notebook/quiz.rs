//! Answering a quiz.

use super::command::Action;
use super::field::{Field, starts_number};
use super::{Key, Reply, say};
use crate::lesson::{Answer, Quiz, typed_number};
use crate::progress::{Attempt, CellRecord, CellState, Outcome, answered_number};

/// The most answers that stay on the screen.
const MAX_ANSWERS: usize = 9;

pub(super) struct Answering {
    pub record: CellRecord,
    /// The notebook keeps this up to date with the record.
    pub outcome: Outcome,
    pub typed: Field,
}

impl Answering {
    pub fn new(record: CellRecord) -> Self {
        Self { record, outcome: Outcome::default(), typed: Field::default() }
    }

    /// Whether the learner has asked for the answer, since the question was last asked.
    pub fn is_revealed(&self) -> bool {
        self.record.state.revealed
    }

    pub fn has_answered(&self) -> bool {
        !self.record.state.answers.is_empty()
    }

    pub fn field(&mut self) -> Option<&mut Field> {
        Some(&mut self.typed)
    }

    /// The answers on screen, oldest first, each with its number and whether it is right.
    pub fn answers<'a>(&'a self, quiz: &'a Quiz) -> impl Iterator<Item = (String, f64, bool)> {
        self.record.state.answers.iter().filter_map(|answer| {
            let attempt = self.record.history.find(answer)?;
            let number = answered_number(&quiz.answer, attempt)?;
            Some((attempt.text(), number, quiz.answer.accepts(number)))
        })
    }

    /// Whether there is nothing left to find out.
    pub fn is_over(&self, quiz: &Quiz) -> bool {
        self.is_revealed() || self.answers(quiz).any(|(.., right)| right)
    }

    pub fn key(&mut self, quiz: &Quiz, key: Key, action: Option<Action>) -> Reply {
        let typing = !self.typed.text().is_empty();
        match (&quiz.answer, key, action) {
            (Answer::Choices(choices), Key::Char(digit @ '0'..='9'), _) => {
                let index = (digit as usize).wrapping_sub('1' as usize);
                if index >= choices.len() {
                    return say(format!("Choose from 1 to {}.", choices.len()));
                }
                self.answer(Attempt::of_choice(choices, index));
            }
            (Answer::Number { .. }, Key::Enter, _) if typing => match typed_number(self.typed.text()) {
                Ok(number) => {
                    let typed = std::mem::take(&mut self.typed);
                    self.answer(Attempt::new(typed.text().trim().to_owned(), quiz.answer.accepts(number)));
                }
                Err(fault) => self.typed.fault = Some(fault),
            },
            // One Enter too many after a wrong answer is no wish to leave.
            (_, Key::Enter, _) if self.has_answered() && !self.is_over(quiz) => {
                return say("Try again, press h for the answer, or press ↓ to go on.");
            }
            (_, Key::Esc, _) if typing => self.typed = Field::default(),
            (Answer::Number { .. }, ..) if (typing || starts_number(key)) && self.typed.key(key) => {}
            (.., Some(Action::Reset)) => self.record.state = CellState::default(),
            (.., Some(Action::Hint)) if !self.has_answered() => {
                return say("Have a go first: a wrong answer costs nothing. Then h shows the answer.");
            }
            (.., Some(Action::Hint)) if self.is_over(quiz) => {
                return say("The answer is on the screen. r asks the question again.");
            }
            (.., Some(Action::Hint)) => {
                self.record.state.revealed = true;
                self.record.history.show();
            }
            (Answer::Choices(choices), _, Some(Action::Step)) if !self.has_answered() => {
                return say(format!("Press a number from 1 to {} to answer, or ↓ to skip.", choices.len()));
            }
            (.., Some(Action::Step)) if !self.has_answered() => {
                return say("Type a number and press Enter, or press ↓ to skip.");
            }
            _ => return Reply::Pass,
        }
        Reply::Done
    }

    fn answer(&mut self, attempt: Attempt) {
        let answers = &mut self.record.state.answers;
        answers.retain(|earlier| *earlier != attempt.answer);
        if answers.len() >= MAX_ANSWERS {
            answers.remove(0);
        }
        answers.push(attempt.answer.clone());
        self.record.history.attempt(attempt);
    }
}
