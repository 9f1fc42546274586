//! The state of a descent in focus.

use std::collections::BTreeSet;
use std::sync::Arc;

use super::charts::{ChartView, Charted};
use super::inspector::Inspector;
use super::mode::Mode;
use super::player::Player;
use super::runs::Runs;
use super::step_table::StepTable;
use super::tutor_state::Tutoring;
use crate::descent::{Run, Settings};
use crate::lesson::{CellOutline, Challenge, Descent, Goal, GoalCheck, Hidden, Labelled};
use crate::notebook::command::Action;
use crate::progress::{CellRecord, Outcome};
use crate::prose::{Prose, escape_markdown};
use crate::tutor::Verdict;

pub struct OpenDescent {
    /// As the lesson gives it.
    pub descent: Arc<Descent>,
    pub runs: Runs,
    /// Its `step` and `run` are not kept up to date here, since `runs` has those.
    pub record: CellRecord,
    /// The cell keeps this up to date with the record.
    pub outcome: Outcome,
    pub mode: Mode,
    pub player: Player,
    pub charts: ChartView,
    /// While it takes the charts' place.
    pub table: Option<StepTable>,
    pub inspector: Option<Inspector>,
    /// What became of the last guess, until the runs move or change.
    pub verdict: Option<Verdict>,
    /// The judging of a challenge. That of a condition lasts while the main run stands at its end.
    pub goal_check: Option<GoalCheck>,
    /// A challenge's hints, of which the solution is the last.
    pub hints: Vec<Prose>,
    /// The hint that stands in for the prose.
    pub hint: Option<usize>,
    /// The notes that have been on the screen.
    pub(super) notes_seen: BTreeSet<usize>,
    /// The last of them. It stays while the settings are being adjusted, though it was written for the old ones.
    pub(super) last_note: Option<usize>,
    /// Where numbers vary, a digest of those that are shown. It is saved with each attempt at the challenge.
    pub numbers_shown: Option<u32>,
    /// Whether the last change was one of a quick run of them, which all share one replaced run.
    pub(super) was_sliding: bool,
    /// It is saved with each attempt at the challenge.
    pub(super) challenge_version: Option<u32>,
    pub has_exercise: bool,
    pub(super) is_kiosk: bool,
    pub(super) tutoring: Tutoring,
}

impl OpenDescent {
    pub fn new(descent: Arc<Descent>, mut record: CellRecord, outline: &CellOutline, is_kiosk: bool) -> Self {
        let mut labelled = descent.runs.clone();
        record.state.changes.retain(|label, changes| {
            let Some(run) = labelled.iter_mut().find(|run| run.label == *label) else { return false };
            let changed = match &descent.challenge {
                Some(challenge) => challenge.settings_after(&run.settings, changes),
                None => run.settings.changed(changes).ok(),
            };
            // A change that no longer fits the lesson is let go.
            changed.map(|settings| run.settings = Arc::new(settings)).is_some()
        });
        let mut runs = Runs::new(labelled, descent.display.axis, record.state.run);
        runs.resume(record.state.step);
        Self {
            hints: descent.challenge.as_ref().map(hints).unwrap_or_default(),
            notes_seen: (0..descent.notes.len())
                .filter(|note| descent.notes[*note].step <= record.state.step)
                .collect(),
            descent,
            runs,
            record,
            outcome: Outcome::default(),
            mode: Mode::Stepping,
            player: Player::new(),
            charts: ChartView::default(),
            table: None,
            inspector: None,
            verdict: None,
            goal_check: None,
            hint: None,
            last_note: None,
            numbers_shown: None,
            was_sliding: false,
            challenge_version: outline.challenge_version(),
            has_exercise: outline.exercise.is_some(),
            is_kiosk,
            tutoring: Tutoring::default(),
        }
    }

    pub fn record(&self) -> CellRecord {
        let mut record = self.record.clone();
        (record.state.step, record.state.run) = (self.runs.place_to_save(), self.runs.focus);
        record
    }

    /// The run that the numbers, and changes, belong to.
    pub fn run(&self) -> &Run {
        self.runs.focused()
    }

    pub fn settings(&self) -> &Arc<Settings> {
        self.run().settings()
    }

    /// The lesson's own label and settings for that run.
    pub fn own_run(&self) -> &Labelled {
        &self.descent.runs[self.runs.focus]
    }

    pub fn is_comparison(&self) -> bool {
        self.descent.runs.len() > 1
    }

    pub fn is_changed(&self) -> bool {
        !self.record.state.changes.is_empty()
    }

    /// With no steps to take, the learner lowers the cost by moving the start.
    pub fn is_by_hand(&self) -> bool {
        self.settings().steps == 0
    }

    /// Whether the learner may change this key, or this part of one. A challenge frees only some.
    pub fn allows(&self, key: &str) -> bool {
        !self.hidden().settings && self.descent.challenge.as_ref().is_none_or(|challenge| challenge.allows(key))
    }

    pub fn hidden(&self) -> Hidden {
        let hidden = if self.is_settled() { Hidden::default() } else { self.descent.display.hidden };
        let is_withheld = self.withholds(self.settings());
        Hidden { working: hidden.working || is_withheld, diagnosis: hidden.diagnosis || is_withheld, ..hidden }
    }

    fn is_settled(&self) -> bool {
        self.has_exercise && (self.outcome.is_solved() || self.outcome == Outcome::Shown)
    }

    /// Whether these settings have the very rule that the learner is still to write.
    pub(super) fn withholds(&self, settings: &Settings) -> bool {
        !self.is_settled() && self.descent.challenge.as_ref().is_some_and(|challenge| challenge.withholds(settings))
    }

    /// Whether the challenge is to match another run. That is judged by the settings, wherever the run stands.
    pub fn is_matching(&self) -> bool {
        matches!(self.descent.challenge, Some(Challenge { goal: Goal::Matches { .. }, .. }))
    }

    /// Why the learner's own change misses the goal, where that can be told.
    pub fn miss(&self) -> Option<&str> {
        let is_own = self.record.state.changes.contains_key(&self.descent.runs[0].label);
        if let (Some(GoalCheck::Missed(reason)), true) = (&self.goal_check, is_own) { Some(reason) } else { None }
    }

    pub fn charted(&self) -> Charted<'_> {
        Charted { view: &self.charts, runs: &self.runs, display: &self.descent.display, hidden: self.hidden() }
    }

    /// Whether the challenge's goal is met, once the main run has ended and been judged.
    pub fn is_goal_met(&self) -> Option<bool> {
        self.goal_check.as_ref()?.verdict()
    }

    pub fn is_checking_goal(&self) -> bool {
        self.goal_check.as_ref().is_some_and(|check| check.verdict().is_none())
    }

    /// Sends the runs towards a position.
    pub(super) fn go_to(&mut self, position: u64) {
        self.runs.go(position);
        let goal_check = self.goal_check.take().filter(|_| self.is_matching());
        (self.verdict, self.goal_check) = (None, goal_check);
    }

    /// Drops what was said of the runs where they stood.
    pub(super) fn forget_verdicts(&mut self) {
        (self.verdict, self.goal_check) = (None, None);
    }

    pub(super) fn enter_mode(&mut self, mode: Mode) {
        self.player.pause();
        self.charts.is_zoomed &= matches!(mode, Mode::Moving(_));
        (self.mode, self.was_sliding) = (mode, false);
    }
}

/// Each hint under its number, and then the solution.
fn hints(challenge: &Challenge) -> Vec<Prose> {
    let hints = (1..).zip(&challenge.hints).map(|(n, hint)| hint.prefixed(&format!("**Hint {n}:** ")));
    let changes = escape_markdown(&challenge.solution.summary());
    let solution = format!("**Solution:** {changes}. Press **{}** to use it.", Action::UseSolution);
    hints.chain([Prose::new(&solution)]).collect()
}
