//! Guess, then step: the learner types each parameter's next value before seeing it.

use super::{Experiment, Mode};
use crate::notebook::field::{Field, starts_number};
use crate::notebook::{Key, Reply, say};
use crate::progress::Attempt;
use crate::tutor::judge;

pub struct Guess {
    /// The guesses for the parameters before the one in the field.
    pub typed: Vec<String>,
    pub field: Field,
    /// Whether the lesson opened the field. Then every key but a number keeps its usual meaning until one is typed.
    pub asked: bool,
}

impl Experiment {
    /// Whether the lesson asks for a guess at this step.
    pub fn is_due_to_guess(&self) -> bool {
        let step = self.run().step();
        (self.record.state.guessed..self.descent.display.predict).contains(&step)
            && self.run().next_step().is_some()
            && !self.runs.is_busy()
            && !self.is_playing()
    }

    /// Opens the field if a guess is due, once the verdict on the last one has been read.
    pub(super) fn ask_for_guess(&mut self) {
        if matches!(self.mode, Mode::Stepping)
            && self.verdict.is_none()
            && !self.view_state.zoom
            && self.is_due_to_guess()
        {
            self.open_guess(true);
        }
    }

    pub(super) fn open_guess(&mut self, asked: bool) {
        self.view_state.zoom = false;
        (self.mode, self.playing, self.verdict) =
            (Mode::Guessing(Guess { typed: Vec::new(), field: Field::default(), asked }), None, None);
    }

    pub(super) fn guess_key(&mut self, key: Key) -> Reply {
        let parameters = self.settings().names().len();
        let Mode::Guessing(guess) = &mut self.mode else { return Reply::Pass };
        let (empty, untouched) = (guess.field.is_empty(), guess.field.is_empty() && guess.typed.is_empty());
        match key {
            Key::Esc => {
                self.record.state.guessed =
                    self.record.state.guessed.max(if guess.asked { self.descent.display.predict } else { 0 });
                self.mode = Mode::Stepping;
            }
            Key::Enter | Key::Right | Key::Char(' ') if untouched => self.take_guessed_step(),
            Key::Enter | Key::Char(' ') if empty => self.submit(),
            Key::Enter | Key::Tab if !empty => {
                guess.typed.push(std::mem::take(&mut guess.field).text().to_owned());
                if guess.typed.len() == parameters {
                    self.submit();
                }
            }
            Key::Backspace if empty && !untouched => guess.field = Field::new(&guess.typed.pop().unwrap_or_default()),
            _ if untouched && !starts_number(key) && (guess.asked || !matches!(key, Key::Char(_))) => {
                // It opens again if the key leaves the run at a step that is due a guess.
                self.mode = Mode::Stepping;
                return Reply::Pass;
            }
            _ if guess.field.key(key) => {}
            _ => return say("Enter checks your guess, and Esc cancels it."),
        }
        Reply::Done
    }

    fn submit(&mut self) {
        let Mode::Guessing(guess) = &mut self.mode else { return };
        let mut typed = guess.typed.clone();
        typed.resize(self.runs.focused().parameters().len(), String::new());
        match judge(self.runs.focused(), &typed) {
            Ok(verdict) => {
                if self.descent.challenge.is_none() {
                    let answer = format!("step {}: {}", self.runs.focused().step() + 1, guess.typed.join(", "));
                    self.record.history.attempt(Attempt::new(answer, verdict.right));
                }
                self.take_guessed_step();
                self.verdict = Some(verdict);
            }
            Err((index, fault)) => {
                guess.field = Field::new(&typed[index]);
                guess.field.fault = Some(fault);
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
        self.go(self.runs.position_of(self.run(), next));
    }
}
