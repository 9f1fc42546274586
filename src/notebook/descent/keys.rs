//! What each key does in a descent.

use super::inspector::Inspector;
use super::ladder::Ladder;
use super::mode::Mode;
use super::state::OpenDescent;
use super::step_table::StepTable;
use crate::descent::Changes;
use crate::notebook::command::{Action, CANCEL, CONFIRM};
use crate::notebook::field::{Field, starts_number};
use crate::notebook::key::Key;
use crate::notebook::notice::Notice;
use crate::notebook::response::{Effect, Response};

/// Where a run's state takes more bytes than this, the ladder needs the memory of the run that was last replaced.
const LARGE_STATE: usize = 500_000;

impl OpenDescent {
    /// Takes the key if it stops long work or belongs to the current mode.
    pub fn mode_key(&mut self, key: Key, is_counting: bool) -> Response {
        let action = Action::of(key);
        if self.runs.is_long_job() && action != Some(Action::Quit) && !self.mode.is_adjusting() {
            self.runs.stop();
            self.player.pause();
            if matches!(action, Some(Action::Step | Action::Back | Action::Play | Action::Finish) | None) {
                return Notice::Stopped.into();
            }
        }
        match self.mode {
            Mode::Stepping => self.stepping_key(key, is_counting),
            Mode::Guessing(_) => self.guess_key(key),
            Mode::Editing(_) => self.editor_key(key),
            Mode::Ladder(_) => self.ladder_key(key),
            Mode::Moving(_) => self.moving_key(key),
            Mode::Passes(_) => self.passes_key(key),
            Mode::Saving(_) | Mode::PickingEntry(_) => self.name_key(key),
        }
    }

    /// Carries out a command. `count` is the number that was typed ahead of it.
    pub fn act(&mut self, action: Action, count: Option<u64>) -> Response {
        use Action::*;
        let steps = count.unwrap_or(self.descent.display.stride);
        match action {
            RateUp | RateDown | Ladder | Edit | MoveStart | StartHere | Save if self.hidden().settings => {
                Notice::Hidden.into()
            }
            Save if self.runs.shown().iter().any(|shown| self.withholds(shown.run.settings())) => {
                Notice::WorkingHidden.into()
            }
            RateUp | RateDown | Ladder if self.settings().keys.rate.is_none() => Notice::NoRate.into(),
            Step | Finish | Play if self.is_by_hand() && !self.is_comparison() => Notice::NoSteps.into(),
            Step if count.is_none() && self.is_due_to_guess() => self.guess(true),
            Step | Finish if self.runs.is_at_end() => Notice::AtEnd.into(),
            Back | Start if self.runs.place() == 0 => Notice::AtStart.into(),
            Step => self.pause_at(self.runs.origin().saturating_add(steps)),
            Back => self.pause_at(self.runs.origin().saturating_sub(steps)),
            Finish => self.pause_at(u64::MAX),
            Start => self.pause_at(0),
            Play => self.play_or_pause(),
            Slower | Faster => {
                let presses = self.player.change_speed(if action == Faster { 1 } else { -1 });
                Notice::PlaySpeed { steps: presses.saturating_mul(self.descent.display.stride) }.into()
            }
            Guess => self.guess(false),
            Passes => self.open_passes(0),
            NextNote => self.next_note(),
            Hint => self.next_hint(),
            FollowAdvice => self.follow_advice(),
            UseSolution => self.use_solution(),
            RateUp | RateDown => self.move_rate(action == RateUp),
            Ladder => self.open_ladder(),
            Edit => self.open_editor(),
            MoveStart => self.start_moving(),
            StartHere => self.start_here(),
            Reset => self.reset(),
            Save if self.is_kiosk => Notice::NoFiles.into(),
            Save => self.ask_for_name(Mode::Saving),
            PickEntry => self.ask_for_name(Mode::PickingEntry),
            NextRun | Inspect | Charts | Zoom | Table => self.change_view(action),
            TurnLeft => self.turn(-1),
            TurnRight => self.turn(1),
            Ascii | Down | Up | PageDown | PageUp | Menu | Help | Quit | Suspend | Redraw => Response::Ignored,
        }
    }

    fn stepping_key(&mut self, key: Key, is_counting: bool) -> Response {
        match key {
            _ if starts_number(key) && !is_counting && self.is_due_to_guess() => {
                self.open_guess(true);
                return self.guess_key(key);
            }
            CONFIRM if self.is_due_to_guess() => self.open_guess(true),
            CANCEL if !is_counting && self.hint.is_some() && self.inspector.is_none() => self.hint = None,
            CANCEL if !is_counting => (self.charts.is_zoomed, self.table, self.inspector) = (false, None, None),
            _ => return Response::Ignored,
        }
        Response::Handled
    }

    fn pause_at(&mut self, position: u64) -> Response {
        self.player.pause();
        self.go_to(position);
        Response::Handled
    }

    fn play_or_pause(&mut self) -> Response {
        if self.player.is_playing() {
            self.player.pause();
        } else {
            self.go_to(if self.runs.is_at_end() { 0 } else { self.runs.origin() });
            self.player.play();
        }
        Response::Handled
    }

    fn guess(&mut self, is_asked: bool) -> Response {
        if self.run().next_step().is_none() {
            return Notice::NothingToGuess.into();
        }
        self.open_guess(is_asked);
        Response::Handled
    }

    fn change_view(&mut self, action: Action) -> Response {
        match action {
            Action::NextRun if !self.is_comparison() => return Notice::OnlyOneRun.into(),
            Action::NextRun => {
                (self.runs.focus, self.verdict) = ((self.runs.focus + 1) % self.descent.runs.len(), None)
            }
            Action::Inspect if self.inspector.take().is_some() => {}
            Action::Inspect => (self.inspector, self.charts.is_zoomed) = (Some(Inspector::new(self.run())), false),
            Action::Zoom => (self.charts.is_zoomed, self.inspector) = (!self.charts.is_zoomed, None),
            Action::Table if self.table.is_none() => (self.table, self.inspector) = (Some(StepTable::default()), None),
            _ if self.table.take().is_some() => {}
            _ => {
                self.charts.chosen = self.charted().next_choice();
                return Notice::Showing { kinds: self.charted().kinds(), is_own: self.charts.chosen.is_none() }.into();
            }
        }
        Response::Handled
    }

    /// Moves whatever is on show and can be moved sideways: the inspector's entry, the table's columns or a chart.
    fn turn(&mut self, by: isize) -> Response {
        let settings = self.settings().clone();
        if let Some(inspector) = self.inspector.as_mut().filter(|_| Inspector::shows_one_entry(&settings)) {
            inspector.move_by(by, &settings);
        } else if let Some(table) = &mut self.table {
            table.first_column = table.first_column.saturating_add_signed(by).min(settings.names().len());
        } else if let Some((_, turns)) = self.charted().turning() {
            self.charts.turn = self.charts.turn.saturating_add(by as i32).clamp(*turns.start(), *turns.end());
        } else {
            return Notice::NothingTurns.into();
        }
        Response::Handled
    }

    fn ask_for_name(&mut self, mode: fn(Field) -> Mode) -> Response {
        self.enter_mode(mode(Field::default()));
        Response::Handled
    }

    /// A key in the field for a file's name or an entry's.
    fn name_key(&mut self, key: Key) -> Response {
        match (key, &mut self.mode) {
            (CANCEL, _) => self.mode = Mode::Stepping,
            (CONFIRM, Mode::Saving(field)) if !field.is_empty() => {
                return Response::Effect(Effect::Save(field.text().trim().to_owned()));
            }
            (CONFIRM, Mode::PickingEntry(field)) if !field.is_empty() => {
                let run = self.runs.focused();
                let mut inspector = Inspector::new(run);
                match inspector.pick(field.text(), run.settings()) {
                    Ok(()) => (self.mode, self.inspector) = (Mode::Stepping, Some(inspector)),
                    Err(fault) => field.set_fault(fault),
                }
            }
            (_, mode) => _ = mode.field().map(|field| field.key(key)),
        }
        Response::Handled
    }

    fn open_ladder(&mut self) -> Response {
        if self.run().state().bytes() > LARGE_STATE {
            self.runs.set_replaced(None);
        }
        self.permit("rate").map(|()| self.enter_mode(Mode::Ladder(Box::new(Ladder::new(self.settings()))))).into()
    }

    /// A key that the ladder has no use for closes it.
    fn ladder_key(&mut self, key: Key) -> Response {
        let Mode::Ladder(ladder) = &mut self.mode else { return Response::Ignored };
        match (key, Action::of(key)) {
            (CANCEL, _) | (_, Some(Action::Ladder)) => self.mode = Mode::Stepping,
            (_, Some(Action::Quit | Action::Help | Action::Ascii | Action::Menu)) => return Response::Ignored,
            _ if ladder.runs.is_long_job() => ladder.runs.stop(),
            (CONFIRM | Key::Char(' '), _) => {
                let rate = ladder.runs.focused().settings().keys.rate.clone();
                self.mode = Mode::Stepping;
                return self.change(&Changes { rate, ..Changes::default() }).into();
            }
            (_, Some(Action::Down | Action::Step | Action::RateUp)) => ladder.move_by(1),
            (_, Some(Action::Up | Action::Back | Action::RateDown)) => ladder.move_by(-1),
            (_, Some(Action::NextRun)) => ladder.runs.focus = (ladder.runs.focus + 1) % ladder.runs.shown().len(),
            _ => {
                self.mode = Mode::Stepping;
                return Response::Ignored;
            }
        }
        Response::Handled
    }
}
