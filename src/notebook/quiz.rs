//! A quiz in focus: the answers given so far, and the keys that give one.

use std::collections::BTreeSet;
use std::sync::Arc;

use super::command::{Action, CANCEL, CONFIRM};
use super::field::{Field, starts_number};
use super::key::Key;
use super::notice::Notice;
use super::response::Response;
use crate::lesson::{Answer, Cell, Choices, Quiz};
use crate::progress::{Assessment, Attempt, CellRecord, picks};
use crate::tutor::Mark;

/// The most answers that stay on the screen.
const MAX_ANSWERS: usize = 9;

pub struct OpenQuiz {
    pub quiz: Arc<Quiz>,
    pub record: CellRecord,
    /// The cell keeps this up to date with the record.
    pub assessment: Assessment,
    /// The answers since the question was last asked, oldest first.
    pub submissions: Vec<Submission>,
    /// The answer that is being typed. While it is open it takes every key.
    pub field: Option<Field>,
    /// The choices that are ticked, where all of the right ones must be.
    pub ticked: BTreeSet<usize>,
    /// How many hints are on show, and whether the last of them came after the last answer.
    pub hints: usize,
    pub is_hint_newest: bool,
    /// What each attempt is saved with, in a cell whose numbers vary.
    blank_attempt: Attempt,
    /// Beside a descent, digits count steps and Space takes them.
    has_descent: bool,
}

/// One of the learner's answers.
pub struct Submission {
    pub text: String,
    /// The indices of the choices, if it is made of those.
    pub picks: Vec<usize>,
    pub mark: Mark,
}

impl OpenQuiz {
    pub fn new(quiz: Arc<Quiz>, cell: &Cell, record: CellRecord) -> Self {
        let (draw, version) = cell.drawn.as_ref().map(|drawn| (drawn.seed, drawn.shown)).unzip();
        let mut open = Self {
            hints: record.history.hints.min(quiz.hints.len()),
            is_hint_newest: false,
            quiz,
            record,
            assessment: Assessment::default(),
            submissions: Vec::new(),
            field: None,
            ticked: BTreeSet::new(),
            blank_attempt: Attempt { draw, version, ..Attempt::default() },
            has_descent: cell.has_descent(),
        };
        let saved = open.record.state.answers.iter().filter_map(|answer| open.record.history.find(answer, draw));
        open.submissions = saved.filter_map(|attempt| open.submission(attempt)).collect();
        open.ticked = open.submissions.last().into_iter().flat_map(|last| last.picks.clone()).collect();
        open
    }

    fn submission(&self, attempt: &Attempt) -> Option<Submission> {
        let (picks, mark) = match &self.quiz.answer {
            Answer::Choices(choices) => picks(choices, attempt).map(|picks| (picks.clone(), choices.mark(&picks)))?,
            typed => (Vec::new(), typed.mark(&attempt.text()).ok()?),
        };
        Some(Submission { text: attempt.text(), picks, mark })
    }

    /// Whether the learner has asked for the answer, since the question was last asked.
    pub fn is_revealed(&self) -> bool {
        self.record.state.revealed && self.has_answered()
    }

    pub fn has_answered(&self) -> bool {
        !self.submissions.is_empty()
    }

    pub fn is_found(&self) -> bool {
        self.submissions.iter().any(|given| given.mark.is_right)
    }

    /// Whether there is nothing left to find out.
    pub fn is_over(&self) -> bool {
        self.is_revealed() || self.is_found()
    }

    pub fn has_more_hints(&self) -> bool {
        self.hints < self.quiz.hints.len()
    }

    /// Whether asking again gives other numbers.
    pub fn renews(&self) -> bool {
        self.blank_attempt.draw.is_some() && !self.has_descent && self.is_over()
    }

    /// `None` if its answer is typed.
    pub fn choices(&self) -> Option<&Choices> {
        self.quiz.answer.choices()
    }

    pub fn key(&mut self, key: Key) -> Response {
        if self.field.is_some() {
            return self.field_key(key);
        }
        let is_over = self.is_over();
        let is_answerable = !(is_over && self.has_descent);
        match (key, Action::of(key), self.choices().map(|choices| choices.needs_all)) {
            (Key::Char(digit @ '0'..='9'), _, Some(_)) if is_answerable => return self.choose(digit),
            (CONFIRM, _, Some(true)) if !is_over && self.has_new_ticks() => self.submit_choices(),
            (_, _, None) if self.starts_answer(key) => _ = self.field.insert(Field::default()).key(key),
            (CONFIRM, _, None) if !is_over => self.field = Some(Field::default()),
            (CONFIRM, ..) if !is_over => return self.how_to_answer().into(),
            (_, Some(Action::Step), _) if !self.has_answered() && !self.has_descent => {
                return self.how_to_answer().into();
            }
            (_, Some(Action::Reset), _) if self.has_answered() || !self.has_descent => return self.ask_again(),
            (_, Some(Action::Hint), _) => return self.hint_or_reveal(),
            _ => return Response::Ignored,
        }
        Response::Handled
    }

    /// Whether the key opens the field and goes into it. A formula may start with any letter that has no other use here.
    fn starts_answer(&self, key: Key) -> bool {
        let is_formula = matches!(self.quiz.answer, Answer::Formula(_)) && !self.is_over();
        let is_spare_letter = matches!(key, Key::Char(letter) if letter.is_alphabetic())
            && Action::of(key).is_none_or(Action::needs_descent);
        !self.has_descent && (starts_number(key) || (is_formula && is_spare_letter))
    }

    /// Pasted text opens the field of a typed answer.
    pub fn field_for_paste(&mut self) -> Option<&mut Field> {
        self.choices().is_none().then(|| self.field.get_or_insert_default())
    }

    fn how_to_answer(&self) -> Notice {
        match &self.quiz.answer {
            Answer::Choices(choices) if choices.needs_all => Notice::TickFirst { choices: choices.list.len() },
            _ if self.has_answered() => Notice::TryAgain { has_hint: self.has_more_hints() },
            Answer::Choices(choices) => Notice::ChooseFirst { choices: choices.list.len() },
            Answer::Numbers(_) => Notice::TypeFirst,
            Answer::Formula(_) => Notice::OpenFieldFirst,
        }
    }

    pub fn has_new_ticks(&self) -> bool {
        !self.ticked.is_empty() && self.submissions.last().is_none_or(|last| !last.picks.iter().eq(&self.ticked))
    }

    fn choose(&mut self, digit: char) -> Response {
        let Some((count, needs_all)) = self.choices().map(|choices| (choices.list.len(), choices.needs_all)) else {
            return Response::Ignored;
        };
        let index = (digit as usize).wrapping_sub('1' as usize);
        if index >= count {
            return Notice::ChooseFirst { choices: count }.into();
        } else if !needs_all {
            self.ticked = [index].into();
            self.submit_choices();
        } else if self.is_over() {
            return Notice::AnswerIsShown.into();
        } else if !self.ticked.remove(&index) {
            self.ticked.insert(index);
        }
        Response::Handled
    }

    fn submit_choices(&mut self) {
        let Answer::Choices(choices) = &self.quiz.answer else { return };
        let picks = Vec::from_iter(self.ticked.iter().copied());
        let (attempt, mark) = (Attempt::of_choices(&choices.list, &picks), choices.mark(&picks));
        self.submit(attempt, picks, mark);
    }

    fn field_key(&mut self, key: Key) -> Response {
        let Some(mut field) = self.field.take() else { return Response::Ignored };
        let response = match (key, self.submissions.last()) {
            (CANCEL, _) => return Response::Handled,
            (CONFIRM, _) if field.is_empty() => return Notice::NothingTyped.into(),
            (CONFIRM, _) => match self.quiz.answer.mark(field.text()) {
                Ok(mark) => {
                    self.submit(Attempt::new(field.text().trim().to_owned(), mark.is_right), Vec::new(), mark);
                    return Response::Handled;
                }
                Err(fault) => {
                    field.set_fault(fault);
                    Response::Handled
                }
            },
            (Key::Up, Some(last)) if field.is_empty() => {
                field = Field::new(&last.text);
                Response::Handled
            }
            _ if field.key(key) => Response::Handled,
            _ => Notice::FieldIsOpen.into(),
        };
        self.field = Some(field);
        response
    }

    fn submit(&mut self, attempt: Attempt, picks: Vec<usize>, mark: Mark) {
        let Attempt { draw, version, .. } = self.blank_attempt;
        let (text, answers) = (attempt.text(), &mut self.record.state.answers);
        answers.retain(|earlier| *earlier != attempt.answer);
        answers.push(attempt.answer.clone());
        answers.drain(..answers.len().saturating_sub(MAX_ANSWERS));
        self.record.history.attempt(Attempt { draw, version, marked_right: mark.is_right, ..attempt });
        self.submissions.retain(|earlier| earlier.text != text);
        self.submissions.push(Submission { text, picks, mark });
        self.submissions.drain(..self.submissions.len().saturating_sub(MAX_ANSWERS));
        self.is_hint_newest = false;
    }

    fn ask_again(&mut self) -> Response {
        let response = if self.renews() { Response::NewNumbers } else { Response::Handled };
        (self.record.state.answers, self.record.state.revealed) = (Vec::new(), false);
        (self.submissions, self.ticked, self.hints) = (Vec::new(), BTreeSet::new(), 0);
        response
    }

    fn hint_or_reveal(&mut self) -> Response {
        if self.is_over() {
            return Notice::AnswerIsShown.into();
        } else if self.has_more_hints() {
            (self.hints, self.is_hint_newest) = (self.hints + 1, true);
            self.record.history.give_hints(self.hints);
        } else if self.has_answered() {
            self.record.state.revealed = true;
            self.record.history.show();
        } else {
            return Notice::TryBeforeSeeing.into();
        }
        Response::Handled
    }
}
