//! A run that can stand at any of its steps. However it got there, everything that it shows is the same.

use std::sync::{Arc, OnceLock};

use super::ending::{Ending, Failure};
use super::fast::FastStepper;
use super::history::{Bucket, Extremes, History};
use super::state::{State, Step};
use super::stepper::Stop;
use crate::descent::{MAX_SIZE, Objective, Settings};

#[derive(Clone, Debug)]
pub struct Run {
    settings: Arc<Settings>,
    history: History,
    here: State,
    last: Option<Step>,
    next: Option<Step>,
    /// Where and why the run ends, as far as is known.
    end: (u64, Ending),
    /// The most steps in the next slice of work.
    stride: u64,
    stepper: FastStepper,
    gradient: OnceLock<Vec<f64>>,
}

impl Run {
    pub fn new(settings: Arc<Settings>) -> Self {
        let mut run = Self::unstarted(settings);
        run.seek(0);
        run
    }

    /// A run that has done no work, and so has yet to arrive even at step 0.
    pub fn unstarted(settings: Arc<Settings>) -> Self {
        Self::unstarted_among(settings, 1)
    }

    /// The same, as one of so many runs that share the memory for their histories.
    pub fn unstarted_among(settings: Arc<Settings>, runs: usize) -> Self {
        Self {
            history: History::new(State::first(&settings), settings.steps, settings.batching.is_some(), runs),
            here: State::first(&settings),
            last: None,
            next: None,
            end: (settings.steps, Ending::Finished),
            stride: settings.steps_per_slice(),
            stepper: FastStepper::new(&settings),
            gradient: OnceLock::new(),
            settings,
        }
    }

    /// Goes to the step, or to the run's end if that comes first.
    pub fn seek(&mut self, step: u64) {
        self.seek_watched(step, &mut |_| {});
    }

    /// The same, calling `watch` after each slice of work that leaves more to do.
    pub fn seek_watched(&mut self, step: u64, watch: &mut dyn FnMut(&Self)) {
        while !self.work_towards(step) {
            watch(self);
        }
    }

    /// Does about a millisecond of [`Run::seek`], and says whether it has arrived.
    pub fn work_towards(&mut self, step: u64) -> bool {
        let target = step.min(self.end.0);
        let mut undone = None;
        if target < self.here.step {
            undone = self.last.take().filter(|last| last.before.step == target);
            self.here = self.history.rewind(target.saturating_sub(1));
            (self.last, self.next, self.gradient) = (None, None, OnceLock::new());
        }
        let slice = self.steps_per_slice();
        let mut budget = slice;
        while self.here.step < target.min(self.end.0) && budget > 0 {
            if self.stepper.prepare(&self.settings, self.here.step + 1) {
                return false;
            }
            let next_bucket = self.history.next_start(self.here.step);
            let until = target.min(self.end.0).min(next_bucket).min(self.here.step + self.stride);
            // Each stretch also pays for its bookkeeping, and one that is cut short for care pays for the whole cost.
            let work = (until - self.here.step) + if 4 * self.stride < slice { slice / 4 } else { slice / 500 };
            let known = self.next.take().map(|next| (Extremes::of(&self.here, self.is_batched()), next));
            budget = budget.saturating_sub(if known.is_some() { 0 } else { work });
            if let Some((on_the_way, step)) = known.or_else(|| self.attempt(until)) {
                self.history.record(&on_the_way, &step.after, 2 * slice);
                (self.here, self.gradient) = (step.after.clone(), OnceLock::new());
                self.last = Some(step);
            }
        }
        // Only trying the next step shows whether the run ends here.
        if self.here.step == target && target < self.end.0 && self.next.is_none() {
            if budget == 0 && undone.is_none() {
                return false;
            }
            self.next = undone.or_else(|| self.attempt(target + 1).map(|(_, step)| step));
        }
        self.here.step == step.min(self.end.0)
    }

    fn steps_per_slice(&self) -> u64 {
        self.settings.steps_per_slice() * self.stepper.speed(self.here.step)
    }

    /// Takes the steps up to `until` without moving the run, and returns the extremes on the way and the last step.
    /// With `None` it has found a nearer end, or that it must go more carefully.
    fn attempt(&mut self, mut until: u64) -> Option<(Extremes, Step)> {
        let settings = &*self.settings;
        let (on_the_way, step, mut stop) = loop {
            let (mut on_the_way, mut before) = (Extremes::of(&self.here, self.is_batched()), self.here.clone());
            if self.stepper.steps(settings, &mut before, until - 1, &mut on_the_way).is_some() {
                until = before.step;
                continue;
            }
            let mut after = before.clone();
            let stop = self.stepper.steps(settings, &mut after, until, &mut on_the_way);
            let rows = self.stepper.plain.pass.batch(settings.batching, before.step).0.map(<[u32]>::to_vec);
            break (on_the_way, Step { before, after, rows }, stop);
        };
        if self.is_batched() && !is_safe(&settings.objective, &on_the_way, &step.after) {
            if until - self.here.step > 1 {
                self.stride = (until - self.here.step) / 2;
                return None;
            }
            if !(step.after.is_sound(None) && step.after.cost(&settings.objective).is_finite()) {
                stop = Some(Stop::Failed);
            }
        }
        self.stride = (2 * self.stride).min(self.steps_per_slice());
        match stop {
            Some(Stop::Failed) => self.end = (until - 1, Ending::Failed(Failure::of(settings, &step))),
            Some(Stop::Converged) => self.end = (until, Ending::Converged),
            None => {}
        }
        (stop != Some(Stop::Failed)).then_some((on_the_way, step))
    }

    pub fn settings(&self) -> &Arc<Settings> {
        &self.settings
    }

    pub fn objective(&self) -> &Objective {
        &self.settings.objective
    }

    pub fn state(&self) -> &State {
        &self.here
    }

    pub fn step(&self) -> u64 {
        self.here.step
    }

    pub fn parameters(&self) -> &[f64] {
        &self.here.parameters
    }

    /// The cost over all rows, which always has a value.
    pub fn cost(&self) -> f64 {
        self.here.cost(self.objective())
    }

    /// The gradient of the cost over all rows, if it has a value here.
    pub fn gradient(&self) -> Option<&[f64]> {
        let gradient = match self.is_batched() {
            true => self.gradient.get_or_init(|| self.objective().gradient(self.parameters())),
            false => self.here.gradient(),
        };
        gradient.iter().all(|slope| slope.is_finite()).then_some(gradient)
    }

    pub fn rate(&self) -> f64 {
        self.here.next_rate(&self.settings)
    }

    /// Why the run goes no further, if it stands at its end.
    pub fn ending(&self) -> Option<&Ending> {
        (self.here.step == self.end.0).then_some(&self.end.1)
    }

    /// The step that led here. `None` at the start, and for a moment while going back.
    pub fn last_step(&self) -> Option<&Step> {
        self.last.as_ref()
    }

    /// The step that comes next, once the run has arrived and unless it ends here.
    pub fn next_step(&self) -> Option<&Step> {
        self.next.as_ref()
    }

    /// The steps so far, up to and including the current one: a bucket each for the first 512, and a few thousand
    /// buckets in all. A run with very many parameters has fewer.
    pub fn history(&self) -> &[Bucket] {
        self.history.buckets()
    }

    /// The states at these rising steps, as far as the run has come. Each replays at most one bucket.
    pub fn replay(&self, steps: impl IntoIterator<Item = u64>) -> impl Iterator<Item = State> {
        let mut state = self.history.before(0).clone();
        let (mut stepper, mut unused) = (self.stepper.clone(), Extremes::of(&state, true));
        steps.into_iter().take_while(|step| *step <= self.here.step).map(move |step| {
            let kept = if step == self.here.step { &self.here } else { self.history.before(step) };
            if kept.step > state.step {
                state = kept.clone();
            }
            stepper.steps(&self.settings, &mut state, step, &mut unused);
            state.clone()
        })
    }

    fn is_batched(&self) -> bool {
        self.settings.batching.is_some()
    }
}

/// Whether the whole cost is sure to have a value at every point on the way, without computing it at any.
fn is_safe(objective: &Objective, on_the_way: &Extremes, end: &State) -> bool {
    let mut all = on_the_way.clone();
    all.include(end);
    end.is_sound(None)
        && all.parameters.iter().all(|range| range.is_within(MAX_SIZE))
        && objective.is_defined_within(&all.parameters)
}
