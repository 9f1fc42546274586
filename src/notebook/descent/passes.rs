//! Stepping within a step: the forward pass and then the backward pass, one value for each key.

use super::mode::{Mode, OpenPasses};
use super::state::OpenDescent;
use crate::notebook::command::{Action, CANCEL, CONFIRM};
use crate::notebook::field::{Field, starts_number};
use crate::notebook::key::Key;
use crate::notebook::notice::Notice;
use crate::notebook::response::Response;
use crate::progress::Attempt;
use crate::tutor::Walk;

impl OpenDescent {
    /// Starts the passes if the lesson asks for that, and the run has yet to take a step.
    pub fn open_on_passes(&mut self) {
        if self.descent.display.opens_on_passes && self.runs.place() == 0 {
            self.open_passes(0);
        }
    }

    /// Starts the passes of the next step, for the row at this place in its batch.
    pub(super) fn open_passes(&mut self, place: usize) -> Response {
        if self.hidden().working {
            return Notice::WorkingHidden.into();
        }
        let Some(walk) = Walk::new(self.run(), place) else { return Notice::NothingToGuess.into() };
        (self.verdict, self.table, self.inspector) = (None, None, None);
        self.enter_mode(Mode::Passes(Box::new(OpenPasses { walk, place, done: 0, field: None, mark: None })));
        Response::Handled
    }

    pub(super) fn passes_key(&mut self, key: Key) -> Response {
        let Mode::Passes(passes) = &mut self.mode else { return Response::Ignored };
        let (stages, is_over) = (passes.walk.stages.len(), passes.done == passes.walk.stages.len());
        match (key, Action::of(key), &mut passes.field) {
            (CANCEL, _, field @ Some(_)) => *field = None,
            (CONFIRM, _, Some(field)) if !field.is_empty() => self.submit_pass_guess(),
            (_, action, Some(field)) if field.is_empty() && (key == CONFIRM || action == Some(Action::Step)) => {
                passes.go_to(passes.done + 1);
            }
            (_, _, Some(field)) => return if field.key(key) { Response::Handled } else { Notice::FieldIsOpen.into() },
            (_, _, field) if starts_number(key) && !is_over => _ = field.insert(Field::default()).key(key),
            (CONFIRM, _, field) | (_, Some(Action::Guess), field) if !is_over => *field = Some(Field::default()),
            (CANCEL, ..) | (_, Some(Action::Passes), _) => self.mode = Mode::Stepping,
            (_, Some(Action::Step), _) if !is_over => passes.go_to(passes.done + 1),
            (_, Some(Action::Back), _) => passes.go_to(passes.done.saturating_sub(1)),
            (_, Some(Action::Finish), _) if !is_over => passes.go_to(stages),
            (_, Some(Action::Start | Action::Reset), _) => passes.go_to(0),
            (_, Some(Action::NextRun), _) if passes.walk.row_number.is_some() => {
                let place = passes.place + 1;
                return self.open_passes(place);
            }
            (_, Some(action), _) if !action.needs_descent() && action != Action::Step => return Response::Ignored,
            // Any other command belongs to the whole run, as does the step that comes after the passes.
            (_, Some(_), _) => {
                self.mode = Mode::Stepping;
                return Response::Ignored;
            }
            (_, None, _) => return Response::Ignored,
        }
        Response::Handled
    }

    fn submit_pass_guess(&mut self) {
        let Mode::Passes(passes) = &mut self.mode else { return };
        let Some(field) = &mut passes.field else { return };
        match passes.walk.mark(passes.done, field.text()) {
            Err(fault) => field.set_fault(fault),
            Ok(mark) => {
                // In a cell with an exercise, the history is that exercise's.
                if !self.has_exercise {
                    let subject = passes.walk.working(passes.walk.stages[passes.done]).subject;
                    let answer = format!("step {}, {subject}: {}", self.runs.focused().step() + 1, field.text().trim());
                    self.record.history.attempt(Attempt::new(answer, mark.is_right));
                }
                passes.go_to(passes.done + 1);
                passes.mark = Some(mark);
            }
        }
    }
}
