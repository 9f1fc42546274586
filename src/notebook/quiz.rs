//! Answering a quiz.

use super::command::Action;
use super::field::{Field, starts_number};
use super::{CellRecord, Key, Reply, say};
use crate::formula::calculate;
use crate::lesson::{Answer, Quiz};

pub(super) struct Answering {
    /// A choice is recorded by its text, so that reordering the choices keeps the answers.
    pub record: CellRecord,
    pub typed: Field,
    /// Whether the learner has asked for the answer.
    pub revealed: bool,
}

impl Answering {
    pub fn new(record: CellRecord) -> Self {
        Self { revealed: record.hints > 0 && !record.answers.is_empty(), record, typed: Field::default() }
    }

    pub fn field(&mut self) -> Option<&mut Field> {
        Some(&mut self.typed)
    }

    /// The answers on screen, oldest first, each with its number and whether it is right.
    pub fn answers<'a>(&'a self, quiz: &'a Quiz) -> impl Iterator<Item = (&'a str, f64, bool)> {
        self.record.answers.iter().filter_map(|answer| {
            let number = match &quiz.answer {
                Answer::Choices(choices) => {
                    1.0 + choices.iter().position(|choice| choice.text.source() == answer)? as f64
                }
                Answer::Number { .. } => number(answer).ok()?,
            };
            Some((answer.as_str(), number, quiz.answer.accepts(number)))
        })
    }

    /// Whether there is nothing left to find out.
    pub fn is_over(&self, quiz: &Quiz) -> bool {
        self.revealed || self.answers(quiz).any(|(.., right)| right)
    }

    pub fn key(&mut self, quiz: &Quiz, key: Key, action: Option<Action>) -> Reply {
        let typing = !self.typed.text().is_empty();
        match (&quiz.answer, key, action) {
            (Answer::Choices(choices), Key::Char(digit @ '0'..='9'), _) => {
                let number = digit as usize - '0' as usize;
                let Some(choice) = choices.get(number.wrapping_sub(1)) else {
                    return say(format!("Choose from 1 to {}.", choices.len()));
                };
                self.answer(quiz, choice.text.source().to_owned(), number as f64);
            }
            (Answer::Number { .. }, Key::Enter, _) if typing => match number(self.typed.text()) {
                Ok(number) => {
                    let typed = std::mem::take(&mut self.typed);
                    self.answer(quiz, typed.text().trim().to_owned(), number);
                }
                Err(fault) => self.typed.fault = Some(fault),
            },
            // One Enter too many after a wrong answer is no wish to leave.
            (_, Key::Enter, _) if !self.record.answers.is_empty() && !self.is_over(quiz) => {
                return say("Try again, press h for the answer, or press ↓ to go on.");
            }
            (_, Key::Esc, _) if typing => self.typed = Field::default(),
            (Answer::Number { .. }, ..) if (typing || starts_number(key)) && self.typed.key(key) => {}
            (.., Some(Action::Reset)) => (self.record.answers, self.revealed) = (Vec::new(), false),
            (.., Some(Action::Hint)) if self.record.answers.is_empty() => {
                return say("Have a go first: a wrong answer costs nothing. Then h shows the answer.");
            }
            (.., Some(Action::Hint)) if self.is_over(quiz) => {
                return say("The answer is on the screen. r asks the question again.");
            }
            (.., Some(Action::Hint)) => (self.revealed, self.record.hints) = (true, 1),
            (Answer::Choices(choices), _, Some(Action::Step)) if self.record.answers.is_empty() => {
                return say(format!("Press a number from 1 to {} to answer, or ↓ to skip.", choices.len()));
            }
            (.., Some(Action::Step)) if self.record.answers.is_empty() => {
                return say("Type a number and press Enter, or press ↓ to skip.");
            }
            _ => return Reply::Pass,
        }
        Reply::Done
    }

    fn answer(&mut self, quiz: &Quiz, answer: String, number: f64) {
        let right = quiz.answer.accepts(number);
        // Reading the other choices' reasons after the right one is not a wrong answer.
        if !self.answers(quiz).any(|(.., right)| right) {
            self.record.attempt(answer.clone(), right);
        }
        self.record.solved |= right;
        self.record.answers.retain(|earlier| *earlier != answer);
        if self.record.answers.len() >= 9 {
            self.record.answers.remove(0);
        }
        self.record.answers.push(answer);
    }
}

/// Arithmetic, or a number with a decimal comma where that cannot be a thousands mark.
fn number(text: &str) -> Result<f64, crate::diagnostic::Diagnostic> {
    let decimal_comma = text
        .trim()
        .split_once(',')
        .is_some_and(|(whole, rest)| rest.len() != 3 || whole.trim_start_matches('-') == "0");
    calculate(text)
        .or_else(|fault| text.trim().replacen(',', ".", 1).parse().ok().filter(|_| decimal_comma).ok_or(fault))
}
