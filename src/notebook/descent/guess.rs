//! Guess, then step: the learner types each parameter's next value before seeing it.

use super::mode::{Guess, Mode};
use super::state::OpenDescent;
use crate::notebook::command::{Action, CANCEL, CONFIRM};
use crate::notebook::field::{Field, starts_number};
use crate::notebook::key::Key;
use crate::notebook::notice::Notice;
use crate::notebook::response::Response;
use crate::progress::Attempt;
use crate::tutor::judge;

impl OpenDescent {
    /// Whether the lesson asks for a guess at this step.
    pub fn is_due_to_guess(&self) -> bool {
        (self.record.state.guessed..self.descent.display.predict).contains(&self.run().step())
            && self.run().next_step().is_some()
            && !self.runs.is_busy()
            && !self.player.is_playing()
    }

    /// Opens the field if a guess is due, unless the learner is looking at something else, such as the last verdict.
    pub(super) fn ask_for_guess(&mut self) {
        let is_free = matches!(self.mode, Mode::Stepping) && self.verdict.is_none() && !self.charts.is_zoomed;
        if is_free && self.is_due_to_guess() {
            self.open_guess(true);
        }
    }

    pub(super) fn open_guess(&mut self, is_asked: bool) {
        self.verdict = None;
        self.enter_mode(Mode::Guessing(Guess { typed: Vec::new(), field: Field::default(), is_asked }));
    }

    pub(super) fn guess_key(&mut self, key: Key) -> Response {
        let parameters = self.settings().names().len();
        let Mode::Guessing(guess) = &mut self.mode else { return Response::Ignored };
        let (is_empty, is_untouched) = (guess.field.is_empty(), guess.is_untouched());
        let goes_on = key == CONFIRM || Action::of(key) == Some(Action::Step);
        match key {
            CANCEL => {
                if guess.is_asked {
                    self.record.state.guessed = self.record.state.guessed.max(self.descent.display.predict);
                }
                self.mode = Mode::Stepping;
            }
            _ if goes_on && is_untouched => self.take_guessed_step(),
            _ if goes_on && is_empty => self.submit_guess(),
            CONFIRM | Key::Tab if !is_empty => {
                guess.typed.push(std::mem::take(&mut guess.field).text().to_owned());
                if guess.typed.len() == parameters {
                    self.submit_guess();
                }
            }
            Key::Backspace if is_empty && !is_untouched => {
                guess.field = Field::new(&guess.typed.pop().unwrap_or_default());
            }
            _ if is_untouched && !starts_number(key) && (guess.is_asked || !matches!(key, Key::Char(_))) => {
                // It opens again if the key leaves the run at a step that is due a guess.
                self.mode = Mode::Stepping;
                return Response::Ignored;
            }
            _ if guess.field.key(key) => {}
            _ => return Notice::FieldIsOpen.into(),
        }
        Response::Handled
    }

    fn submit_guess(&mut self) {
        let Mode::Guessing(guess) = &mut self.mode else { return };
        match judge(self.runs.focused(), &guess.typed) {
            Ok(verdict) => {
                // In a cell with an exercise, the history is that exercise's.
                if !self.has_exercise {
                    let answer = format!("step {}: {}", self.runs.focused().step() + 1, guess.typed.join(", "));
                    self.record.history.attempt(Attempt::new(answer, verdict.right));
                }
                self.take_guessed_step();
                self.verdict = Some(verdict);
            }
            Err((index, fault)) => {
                guess.field = Field::new(&guess.typed[index]);
                guess.field.set_fault(fault);
                guess.typed.truncate(index);
            }
        }
    }

    fn take_guessed_step(&mut self) {
        let next = self.run().step() + 1;
        if next <= self.descent.display.predict {
            self.record.state.guessed = self.record.state.guessed.max(next);
        }
        self.mode = Mode::Stepping;
        self.go_to(self.runs.position_of(self.run(), next));
    }
}
