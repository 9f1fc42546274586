//! The work that keys ask for: stepping the runs, judging a challenge, tutoring, and filling in a ladder, a table or a chart.
//! It comes in slices of about a millisecond, so that the keyboard is never kept waiting.

use std::time::{Duration, Instant};

use super::kiosk;
use super::mode::Mode;
use super::runs::Runs;
use super::state::OpenDescent;
use crate::plot::Scene;
use crate::progress::Attempt;

/// The slices of work done within the key press that asks for it. What is left over is done between keys.
const AT_ONCE: usize = 8;

impl OpenDescent {
    pub fn is_busy(&self) -> bool {
        self.runs.is_busy()
            || self.is_checking_goal()
            || self.has_tutoring_to_do()
            || match (&self.mode, &self.table) {
                (Mode::Ladder(ladder), _) => {
                    ladder.is_busy() || self.charts.renderer.has_work(&[], &self.scene_on_show())
                }
                (_, Some(table)) => table.is_busy(self.run()),
                (_, None) => self.charted().has_work(),
            }
    }

    /// Goes back to the saved step, unless that would hold up the first frame.
    pub fn replay_if_quick(&mut self) {
        if self.runs.place() <= self.settings().steps_per_slice() {
            self.work();
        }
    }

    /// Does as much as may be done before the next frame.
    pub fn start_work(&mut self) {
        while self.busy_runs().is_some_and(|runs| runs.can_work_within(AT_ONCE)) {
            self.work();
        }
        if !self.runs.is_busy() {
            self.start_goal_check();
        }
        self.mark_note_as_seen();
        self.ask_for_guess();
    }

    /// Does one slice.
    pub fn work(&mut self) {
        let is_kiosk = self.is_kiosk;
        if let Some(runs) = self.busy_runs() {
            runs.work();
            if is_kiosk && runs.slices > kiosk::MOST_SLICES && !runs.is_catching_up() {
                runs.stop();
            }
            if !self.runs.is_busy() {
                self.on_arrival();
            }
        } else if self.is_checking_goal() {
            self.check_goal(Duration::from_millis(1));
        } else if self.has_tutoring_to_do() {
            self.tutor();
        } else if let Mode::Ladder(ladder) = &mut self.mode
            && ladder.is_busy()
        {
            ladder.diagnose_next();
        } else if let Some(table) = &mut self.table
            && !matches!(self.mode, Mode::Ladder(_))
        {
            table.work(self.runs.focused());
        } else {
            self.charts.renderer.work(&self.scene_on_show());
        }
    }

    fn scene_on_show(&self) -> Scene<'_> {
        let mut charted = self.charted();
        if let Mode::Ladder(ladder) = &self.mode {
            charted.runs = &ladder.runs;
        }
        charted.scene()
    }

    /// Lets play take the steps that fall due. Steps that cannot keep up set the pace.
    pub fn tick(&mut self, elapsed: Duration) {
        if self.runs.is_busy() {
            return;
        }
        let steps = self.player.presses(elapsed).saturating_mul(self.descent.display.stride);
        if steps > 0 {
            self.go_to(self.runs.origin().saturating_add(steps));
            self.start_work();
        }
    }

    /// The cell's runs or else the ladder's, if they have steps to take.
    fn busy_runs(&mut self) -> Option<&mut Runs> {
        match &mut self.mode {
            _ if self.runs.is_busy() => Some(&mut self.runs),
            Mode::Ladder(ladder) if ladder.runs.is_busy() => Some(&mut ladder.runs),
            _ => None,
        }
    }

    /// What follows from standing at a new step.
    fn on_arrival(&mut self) {
        if self.runs.is_at_end() {
            self.player.pause();
        }
        self.start_goal_check();
        self.mark_note_as_seen();
        self.ask_for_guess();
    }

    /// A run is judged at its end, and a learner's match as soon as it is made.
    fn start_goal_check(&mut self) {
        let main = self.runs.main();
        if self.goal_check.is_none() && (main.ending().is_some() || (self.is_matching() && self.is_changed())) {
            self.goal_check = self.descent.challenge.as_ref().map(|challenge| challenge.check(main));
            self.check_goal(Duration::from_millis(AT_ONCE as u64));
        }
    }

    /// Goes on judging the challenge for about so long, and records the attempt once there is a verdict.
    fn check_goal(&mut self, time: Duration) {
        let (Some(challenge), Some(check)) = (&self.descent.challenge, &mut self.goal_check) else { return };
        let end = Instant::now() + time;
        challenge.advance(check);
        while check.verdict().is_none() && Instant::now() < end {
            challenge.advance(check);
        }
        if let Some(is_met) = check.verdict() {
            self.record_attempt(is_met);
        }
    }

    fn record_attempt(&mut self, is_met: bool) {
        let changes = self.record.state.changes.get(&self.descent.runs[0].label);
        // Watching the lesson's own settings fail is no attempt, and a drag's many misses count as one.
        let is_repeat = self.mode.is_sliding() && !self.record.history.attempts.is_empty();
        if is_met {
            // Success may have a note of its own. The hints are still there to ask for.
            self.hint = None;
        } else if changes.is_none() || is_repeat {
            return;
        }
        let changes = changes.cloned().unwrap_or_default();
        let (version, draw) = (self.challenge_version, self.record.state.draw);
        let attempt = Attempt { version, draw, numbers: self.numbers_shown, ..Attempt::new(changes.summary(), is_met) };
        self.record.history.attempt(Attempt { changes: Some(Box::new(changes)), ..attempt });
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::lesson::{Depth, read};
    use crate::notebook::command::Action;
    use crate::notebook::key::Key;
    use crate::progress::CellRecord;

    const SAVED_STEP: u64 = 2_000_000;

    /// A kiosk that is replaying to its saved step, and has used up the work that one key may ask for.
    fn replaying() -> OpenDescent {
        let text =
            "title = 'T'\n[[cell]]\ndescent = { function = 'x^2', start = { x = 1 }, rate = 1e-9, steps = 9000000 }";
        let lesson = read("test", text, "".as_ref(), Depth::Open).opened().unwrap();
        let mut record = CellRecord::default();
        record.state.step = SAVED_STEP;
        let mut open = OpenDescent::new(lesson.cells[0].descent().unwrap(), record, &lesson.outline.cells[0], true);
        open.runs.slices = kiosk::MOST_SLICES;
        open.work();
        open
    }

    fn finish_work(open: &mut OpenDescent) {
        while open.is_busy() {
            open.work();
        }
    }

    #[test]
    fn a_kiosks_cap_on_work_does_not_cut_short_the_replay_to_a_saved_step() {
        let mut open = replaying();
        finish_work(&mut open);
        assert_eq!((open.run().step(), open.record().state.step), (SAVED_STEP, SAVED_STEP));
    }

    #[test]
    fn stopping_a_replay_keeps_the_saved_step_until_the_learner_moves() {
        let mut open = replaying();
        open.mode_key(Key::Down, false);
        finish_work(&mut open);
        assert!(open.run().step() < SAVED_STEP);
        assert_eq!(open.record().state.step, SAVED_STEP);
        open.act(Action::Start, None);
        assert_eq!(open.record().state.step, 0);
    }
}
