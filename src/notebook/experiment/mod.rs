//! A descent cell in focus: its runs, the learner's changes to them, and what is on show.

mod change;
mod editor;
mod guess;
mod ladder;
mod runs;
mod table;
mod view_state;

use std::sync::Arc;
use std::time::{Duration, Instant};

pub(super) use change::sentence;
pub(super) use editor::Editor;
pub(super) use guess::Guess;
pub(super) use ladder::Ladder;
pub(super) use runs::Runs;
use table::Table;
pub(super) use view_state::ViewState;

use super::command::Action;
use super::field::Field;
use super::{Effect, Key, Reply, say};
use crate::descent::{Run, Settings};
use crate::diagnostic::Diagnostic;
use crate::lesson::{Challenge, Descent, GoalCheck, Labelled};
use crate::notation::plural;
use crate::plot::ChartRenderer;
use crate::progress::{Attempt, CellRecord, Outcome};
use crate::prose::{Prose, escape_markdown};
use crate::tutor::Verdict;

pub(super) struct Experiment {
    pub descent: Arc<Descent>,
    pub runs: Runs,
    /// Its `step` is not kept up to date here, since `runs` has that.
    pub record: CellRecord,
    /// The notebook keeps this up to date with the record.
    pub outcome: Outcome,
    pub mode: Mode,
    pub view_state: ViewState,
    renderer: ChartRenderer,
    pub table: Table,
    /// What became of the last guess, until the next action.
    pub verdict: Option<Verdict>,
    /// A challenge's hints, of which the solution is the last, and the one that stands in for the prose.
    pub hints: Vec<Prose>,
    pub hint: Option<usize>,
    /// Whether the challenge is met, while the main run stands at its end.
    pub met: Option<bool>,
    /// The work towards `met`, while it is under way.
    goal_check: Option<GoalCheck>,
    /// Of the challenge, to be saved with each attempt at it.
    version: Option<u32>,
    /// While playing, how much of the next key press has fallen due.
    playing: Option<f64>,
    /// An index into [`SPEEDS`].
    speed: usize,
    kiosk: bool,
}

pub(super) enum Mode {
    Stepping,
    Guessing(Guess),
    Editing(Editor),
    Ladder(Box<Ladder>),
    /// Each arrow key moves a parameter's start by its amount.
    Moving {
        amounts: Vec<f64>,
        moved: bool,
    },
    Saving(Field),
}

/// Play's speeds, in key presses a second.
const SPEEDS: [u32; 10] = [1, 2, 4, 8, 15, 30, 100, 300, 1000, 10_000];
/// The slices of work done within the key press that asks for it. What is left over is done between keys.
const AT_ONCE: usize = 8;

impl Experiment {
    pub fn new(descent: Arc<Descent>, mut record: CellRecord, version: Option<u32>, kiosk: bool) -> Self {
        // A change that no longer fits the lesson is let go.
        let changed = |run: &Labelled| {
            let changes = record.state.changes.get(&run.label)?;
            match &descent.challenge {
                Some(challenge) => challenge.settings_after(&run.settings, changes).map(Arc::new),
                None => run.settings.changed(changes).ok().map(Arc::new),
            }
        };
        let settings: Vec<_> = descent.runs.iter().map(changed).collect();
        record.state.changes.retain(|label, _| {
            descent.runs.iter().zip(&settings).any(|(run, settings)| run.label == *label && settings.is_some())
        });
        let runs = descent.runs.iter().zip(settings).map(|(run, settings)| Labelled {
            label: run.label.clone(),
            settings: settings.unwrap_or(run.settings.clone()),
        });
        let mut runs = Runs::new(runs, descent.display.axis, record.state.run);
        runs.resume(record.state.step);
        let (mode, view_state, renderer) = (Mode::Stepping, ViewState::default(), ChartRenderer::default());
        let mut experiment = Self {
            hints: descent.challenge.as_ref().map(hints).unwrap_or_default(),
            descent,
            runs,
            record,
            mode,
            view_state,
            renderer,
            table: Table::default(),
            verdict: None,
            hint: None,
            met: None,
            goal_check: None,
            version,
            outcome: Outcome::default(),
            playing: None,
            speed: 3,
            kiosk,
        };
        // The first frame does not wait for a long replay.
        if experiment.runs.place() <= experiment.settings().steps_per_slice() {
            experiment.work();
        }
        experiment
    }

    pub fn record(&self) -> CellRecord {
        let mut record = self.record.clone();
        (record.state.step, record.state.run) = (self.runs.place_to_save(), self.runs.focus);
        record
    }

    pub fn run(&self) -> &Run {
        self.runs.focused()
    }

    pub fn settings(&self) -> &Arc<Settings> {
        self.run().settings()
    }

    pub fn is_changed(&self) -> bool {
        !self.record.state.changes.is_empty()
    }

    pub fn is_playing(&self) -> bool {
        self.playing.is_some()
    }

    pub fn is_solved(&self) -> bool {
        self.outcome.is_solved()
    }

    pub fn is_checking_goal(&self) -> bool {
        self.goal_check.is_some()
    }

    pub fn field(&mut self) -> Option<&mut Field> {
        match &mut self.mode {
            Mode::Guessing(guess) => Some(&mut guess.field),
            Mode::Editing(editor) => Some(editor.field.get_or_insert_default()),
            Mode::Saving(field) => Some(field),
            _ => None,
        }
    }

    /// Takes the key if it stops long work or belongs to the current mode.
    pub fn key(&mut self, key: Key, action: Option<Action>, counting: bool) -> Reply {
        let moves = matches!(action, Some(Action::Step | Action::Back | Action::Play | Action::Finish) | None);
        if self.runs.is_long_at_work() && action != Some(Action::Quit) {
            self.runs.stop();
            self.playing = None;
            if moves {
                return say("Stopped. End goes on.");
            }
        }
        let due = self.is_due_to_guess();
        match &mut self.mode {
            Mode::Stepping if due && !counting && super::field::starts_number(key) => {
                self.open_guess(true);
                self.guess_key(key)
            }
            Mode::Stepping if due && key == Key::Enter => {
                self.open_guess(true);
                Reply::Done
            }
            Mode::Stepping if key == Key::Esc && (self.view_state.zoom || self.view_state.table) => {
                (self.view_state.zoom, self.view_state.table) = (false, false);
                Reply::Done
            }
            Mode::Stepping => Reply::Pass,
            Mode::Guessing(_) => self.guess_key(key),
            Mode::Editing(_) => self.editor_key(key),
            Mode::Ladder(_) => self.ladder_key(key, action),
            Mode::Moving { .. } => self.moving_key(key),
            Mode::Saving(field) if key == Key::Enter && !field.is_empty() => {
                Reply::Effect(Effect::Save(field.text().trim().to_owned()))
            }
            Mode::Saving(field) => {
                if !field.key(key) && key == Key::Esc {
                    self.mode = Mode::Stepping;
                }
                Reply::Done
            }
        }
    }

    pub fn act(&mut self, action: Action, count: Option<u64>) -> Reply {
        let steps = count.unwrap_or(self.descent.display.stride);
        let due = self.is_due_to_guess() && count.is_none();
        match action {
            Action::Step if due => self.open_guess(true),
            Action::Step | Action::Finish if self.runs.is_at_end() => {
                return say("The run ends here. ↓ goes on, and Home returns to the start.");
            }
            Action::Back | Action::Start if self.runs.place() == 0 => {
                return say("This is the start. Space takes a step, and ↑ goes to the cell before.");
            }
            Action::Step => self.go(self.runs.origin().saturating_add(steps)),
            Action::Back => self.go(self.runs.origin().saturating_sub(steps)),
            Action::Finish => self.go(u64::MAX),
            Action::Start => self.go(0),
            Action::Play if self.playing.take().is_some() => {}
            Action::Play => {
                self.go(if self.runs.is_at_end() { 0 } else { self.runs.origin() });
                self.playing = Some(0.9);
            }
            Action::Slower | Action::Faster => {
                self.speed = self
                    .speed
                    .saturating_add_signed(if action == Action::Faster { 1 } else { -1 })
                    .min(SPEEDS.len() - 1);
                return say(format!(
                    "Play takes {} a second.",
                    plural(u64::from(SPEEDS[self.speed]).saturating_mul(self.descent.display.stride), "step")
                ));
            }
            Action::Guess if self.run().next_step().is_none() => {
                return say("There is no next step to guess. ← goes back.");
            }
            Action::Guess => self.open_guess(false),
            Action::Hint => return self.next_hint(),
            Action::NextRun if self.descent.runs.len() == 1 => return say("This cell has only one run."),
            Action::NextRun => {
                (self.runs.focus, self.verdict) = ((self.runs.focus + 1) % self.descent.runs.len(), None)
            }
            Action::Save if self.kiosk => {
                return say("Files cannot be written from here. Your progress is kept anyway.");
            }
            Action::Save => (self.mode, self.playing) = (Mode::Saving(Field::default()), None),
            Action::Charts | Action::Zoom | Action::Table | Action::TurnLeft | Action::TurnRight => {
                return self.look(action);
            }
            _ => return self.experiment(action),
        }
        Reply::Done
    }

    fn go(&mut self, step: u64) {
        self.runs.go(step);
        self.playing = None;
        self.forget_verdicts();
    }

    /// Drops what was said of the runs where they stood.
    fn forget_verdicts(&mut self) {
        (self.verdict, self.met, self.goal_check) = (None, None, None);
    }

    pub fn is_busy(&self) -> bool {
        self.runs.is_busy()
            || self.is_checking_goal()
            || matches!(&self.mode, Mode::Ladder(ladder) if ladder.runs.is_busy())
            || (self.view_state.table && self.table.is_busy(self.run()))
            || (!self.view_state.table && self.charts_have_work())
    }

    pub fn start_work(&mut self) {
        while self.at_work().is_busy() && self.at_work().can_work_within(AT_ONCE) {
            self.work();
        }
        self.ask_for_guess();
    }

    fn at_work(&mut self) -> &mut Runs {
        match &mut self.mode {
            Mode::Ladder(ladder) if !self.runs.is_busy() => &mut ladder.runs,
            _ => &mut self.runs,
        }
    }

    pub fn work(&mut self) {
        let (kiosk, is_checking_goal, runs) = (self.kiosk, self.is_checking_goal(), self.at_work());
        if !runs.is_busy() && is_checking_goal {
            return self.check_goal(1);
        } else if !runs.is_busy() {
            return if self.view_state.table { self.table.work(self.runs.focused()) } else { self.work_on_charts() };
        }
        runs.work();
        if kiosk && runs.slices > change::KIOSK_SLICES && !runs.is_catching_up() {
            runs.stop();
        }
        if !self.runs.is_busy() {
            self.arrive();
        }
    }

    /// What follows from standing at a new step.
    fn arrive(&mut self) {
        if self.runs.is_at_end() {
            self.playing = None;
        }
        let main = self.runs.main();
        if self.met.is_none() && self.goal_check.is_none() && main.ending().is_some() {
            self.goal_check = self.descent.challenge.as_ref().map(|challenge| challenge.check(main));
            self.check_goal(AT_ONCE as u64);
        }
        self.ask_for_guess();
    }

    /// Goes on judging the challenge for about so long, and records the attempt once there is a verdict.
    fn check_goal(&mut self, milliseconds: u64) {
        let (Some(challenge), Some(check)) = (&self.descent.challenge, &mut self.goal_check) else { return };
        let end = Instant::now() + Duration::from_millis(milliseconds);
        challenge.advance(check);
        while check.verdict().is_none() && Instant::now() < end {
            challenge.advance(check);
        }
        let Some(met) = check.verdict() else { return };
        (self.met, self.goal_check) = (Some(met), None);
        // Success may have a note of its own. The hints are still there for h.
        self.hint.take_if(|_| met);
        // Watching the lesson's own settings fail is not an attempt.
        let changes = self.record.state.changes.get(&self.descent.runs[0].label).cloned();
        if let Some(changes) = changes.or_else(|| met.then(Default::default)) {
            let attempt = Attempt::new(changes.summary(), met);
            self.record.history.attempt(Attempt { version: self.version, changes: Some(Box::new(changes)), ..attempt });
        }
    }

    pub fn next_tick(&self) -> Option<Duration> {
        self.playing.map(|due| Duration::from_secs_f64(((1.0 - due) / f64::from(SPEEDS[self.speed])).max(1.0 / 30.0)))
    }

    pub fn tick(&mut self, elapsed: Duration) {
        // Steps that cannot keep up set the pace, and a pause in the process is not made up for.
        let Some(due) = self.playing.filter(|_| !self.runs.is_busy()) else { return };
        let due = due + elapsed.as_secs_f64().min(1.0) * f64::from(SPEEDS[self.speed]);
        if due >= 1.0 {
            self.go(self.runs.origin().saturating_add((due as u64).saturating_mul(self.descent.display.stride)));
        }
        self.playing = Some(due.fract());
        self.start_work();
    }

    /// What stands above the charts: a hint, the latest note for these settings, or the cell's own text.
    pub fn prose<'a>(&'a self, text: &'a Prose) -> &'a Prose {
        if let Some(hint) = self.hint {
            return &self.hints[hint];
        }
        let main = self.runs.main().settings();
        let applies = |note: &&crate::lesson::Note| {
            note.when.as_ref().map_or(!self.is_changed(), |(_, settings)| change::is_same(settings, main))
        };
        self.descent
            .notes
            .iter()
            .filter(|note| note.step <= self.runs.reached())
            .rfind(applies)
            .map_or(text, |note| &note.text)
    }

    /// Goes round the hints, the solution and the cell's own text.
    fn next_hint(&mut self) -> Reply {
        let Some(challenge) = &self.descent.challenge else {
            return say("Hints belong to challenges, and this cell has none.");
        };
        self.hint = self.hint.map_or(Some(0), |hint| (hint < challenge.hints.len()).then_some(hint + 1));
        let history = &mut self.record.history;
        match self.hint {
            Some(hint) if hint < challenge.hints.len() => history.hints = history.hints.max(hint + 1),
            Some(_) => history.show(),
            None => {}
        }
        Reply::Done
    }

    /// Closes the field and returns a notice, or shows the fault in it.
    pub fn saved(&mut self, outcome: Result<String, Diagnostic>) -> Option<String> {
        match outcome {
            Ok(path) => {
                self.mode = Mode::Stepping;
                return Some(format!("Saved. Open it with: downhill {path}"));
            }
            Err(fault) => self.field()?.fault = Some(fault),
        }
        None
    }
}

/// Each hint under its number, and then the solution.
fn hints(challenge: &Challenge) -> Vec<Prose> {
    let hints = (1..).zip(&challenge.hints).map(|(n, hint)| hint.prefixed(&format!("**Hint {n}:** ")));
    let solution = format!("**Solution:** {}. Press **u** to use it.", escape_markdown(&challenge.solution.summary()));
    hints.chain([Prose::new(&solution)]).collect()
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::lesson::{Depth, read};

    const SAVED_STEP: u64 = 2_000_000;

    /// A kiosk that is replaying to its saved step, and has used up the work that one key may ask for.
    fn replaying() -> Experiment {
        let text =
            "title = 'T'\n[[cell]]\ndescent = { function = 'x^2', start = { x = 1 }, rate = 1e-9, steps = 9000000 }";
        let lesson = read("test", text, "".as_ref(), Depth::Open).opened().unwrap();
        let mut record = CellRecord::default();
        record.state.step = SAVED_STEP;
        let mut experiment = Experiment::new(lesson.cells[0].descent().unwrap(), record, None, true);
        experiment.runs.slices = change::KIOSK_SLICES;
        experiment.work();
        experiment
    }

    fn finish_work(experiment: &mut Experiment) {
        while experiment.is_busy() {
            experiment.work();
        }
    }

    #[test]
    fn a_kiosks_cap_on_work_does_not_cut_short_the_replay_to_a_saved_step() {
        let mut experiment = replaying();
        finish_work(&mut experiment);
        assert_eq!((experiment.run().step(), experiment.record().state.step), (SAVED_STEP, SAVED_STEP));
    }

    #[test]
    fn stopping_a_replay_keeps_the_saved_step_until_the_learner_moves() {
        let mut experiment = replaying();
        experiment.key(Key::Down, Some(Action::Down), false);
        finish_work(&mut experiment);
        assert!(experiment.run().step() < SAVED_STEP);
        assert_eq!(experiment.record().state.step, SAVED_STEP);
        experiment.act(Action::Start, None);
        assert_eq!(experiment.record().state.step, 0);
    }
}
