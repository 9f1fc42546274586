//! A quiz in focus: the answers given so far, and the keys that give one. Each kind of answer is an arm of [`Answer`].

use std::sync::Arc;

use super::command::{Action, CANCEL, CONFIRM};
use super::field::{Field, starts_number};
use super::key::Key;
use super::notice::Notice;
use super::response::Response;
use crate::diagnostic::Diagnostic;
use crate::lesson::{Answer, Quiz, typed_number};
use crate::progress::{Assessment, Attempt, CellRecord, answered_number};

/// The most answers that stay on the screen.
const MAX_ANSWERS: usize = 9;

pub struct OpenQuiz {
    pub quiz: Arc<Quiz>,
    pub record: CellRecord,
    /// The cell keeps this up to date with the record.
    pub assessment: Assessment,
    /// The answer that is being typed. While it is open it takes every key.
    pub field: Option<Field>,
    /// Beside a descent, digits count steps and Space takes them.
    has_descent: bool,
}

/// One of the learner's answers.
pub struct Submission {
    pub text: String,
    /// The number typed, or the number of the choice.
    pub number: f64,
    pub is_right: bool,
}

impl OpenQuiz {
    pub fn new(quiz: Arc<Quiz>, record: CellRecord, has_descent: bool) -> Self {
        Self { quiz, record, assessment: Assessment::default(), field: None, has_descent }
    }

    /// Whether the learner has asked for the answer, since the question was last asked.
    pub fn is_revealed(&self) -> bool {
        self.record.state.revealed
    }

    pub fn has_answered(&self) -> bool {
        !self.record.state.answers.is_empty()
    }

    /// Whether there is nothing left to find out.
    pub fn is_over(&self) -> bool {
        self.is_revealed() || self.submissions().iter().any(|given| given.is_right)
    }

    /// The answers since the question was last asked, oldest first.
    pub fn submissions(&self) -> Vec<Submission> {
        let submission = |answer: &Vec<String>| {
            let attempt = self.record.history.find(answer)?;
            let number = answered_number(&self.quiz.answer, attempt)?;
            Some(Submission { text: attempt.text(), number, is_right: self.quiz.answer.accepts(number) })
        };
        self.record.state.answers.iter().filter_map(submission).collect()
    }

    /// How many choices it has. `None` if its answer is typed.
    pub fn choices(&self) -> Option<usize> {
        match &self.quiz.answer {
            Answer::Choices(choices) => Some(choices.len()),
            Answer::Number { .. } => None,
        }
    }

    pub fn key(&mut self, key: Key) -> Response {
        if self.field.is_some() {
            return self.field_key(key);
        }
        let is_over = self.is_over();
        let is_answerable = !(is_over && self.has_descent);
        match (key, Action::of(key), self.choices()) {
            (Key::Char(digit @ '0'..='9'), _, Some(_)) if is_answerable => return self.choose(digit),
            (_, _, None) if starts_number(key) && !self.has_descent => _ = self.field.insert(Field::default()).key(key),
            (CONFIRM, _, None) if !is_over => self.field = Some(Field::default()),
            (CONFIRM, ..) if !is_over => return self.how_to_answer().into(),
            (_, Some(Action::Step), _) if !self.has_answered() && !self.has_descent => {
                return self.how_to_answer().into();
            }
            (_, Some(Action::Reset), _) if self.has_answered() || !self.has_descent => {
                (self.record.state.answers, self.record.state.revealed) = (Vec::new(), false);
            }
            (_, Some(Action::Hint), _) => return self.reveal(),
            _ => return Response::Ignored,
        }
        Response::Handled
    }

    /// Pasted text opens the field of a typed answer.
    pub fn field_for_paste(&mut self) -> Option<&mut Field> {
        self.choices().is_none().then(|| self.field.get_or_insert_default())
    }

    fn how_to_answer(&self) -> Notice {
        match self.choices() {
            _ if self.has_answered() => Notice::TryAgain,
            Some(choices) => Notice::ChooseFirst { choices },
            None => Notice::TypeFirst,
        }
    }

    fn choose(&mut self, digit: char) -> Response {
        let Answer::Choices(choices) = &self.quiz.answer else { return Response::Ignored };
        let index = (digit as usize).wrapping_sub('1' as usize);
        if index >= choices.len() {
            return Notice::ChooseFirst { choices: choices.len() }.into();
        }
        self.submit(Attempt::of_choice(choices, index));
        Response::Handled
    }

    fn field_key(&mut self, key: Key) -> Response {
        let Some(mut field) = self.field.take() else { return Response::Ignored };
        let response = match key {
            CANCEL => return Response::Handled,
            CONFIRM if field.is_empty() => return Notice::NothingTyped.into(),
            CONFIRM => match self.read(field.text()) {
                Ok(attempt) => {
                    self.submit(attempt);
                    return Response::Handled;
                }
                Err(fault) => {
                    field.set_fault(fault);
                    Response::Handled
                }
            },
            _ if field.key(key) => Response::Handled,
            _ => Notice::FieldIsOpen.into(),
        };
        self.field = Some(field);
        response
    }

    /// The attempt that typed text makes. A fault in the typing costs no attempt.
    fn read(&self, text: &str) -> Result<Attempt, Diagnostic> {
        Ok(Attempt::new(text.trim().to_owned(), self.quiz.answer.accepts(typed_number(text)?)))
    }

    fn submit(&mut self, attempt: Attempt) {
        let answers = &mut self.record.state.answers;
        answers.retain(|earlier| *earlier != attempt.answer);
        if answers.len() >= MAX_ANSWERS {
            answers.remove(0);
        }
        answers.push(attempt.answer.clone());
        self.record.history.attempt(attempt);
    }

    fn reveal(&mut self) -> Response {
        if !self.has_answered() {
            return Notice::TryBeforeSeeing.into();
        }
        if self.is_over() {
            return Notice::AnswerIsShown.into();
        }
        self.record.state.revealed = true;
        self.record.history.show();
        Response::Handled
    }
}
