//! Runs that step together. Their position counts steps or, on an axis of rows, the main run's steps.

use std::sync::Arc;

use crate::descent::{Run, Settings};
use crate::lesson::Labelled;
use crate::plot::{Axis, Shown};

pub struct Runs {
    runs: Vec<(String, Run)>,
    /// The run that the last change replaced, and the step below which it does not follow the others back.
    replaced: Option<(String, Run, u64)>,
    axis: Axis,
    /// The run that the numbers, and changes, belong to.
    pub focus: usize,
    /// Where the runs are going. A change of settings keeps it, even if the new run ends sooner.
    target: u64,
    /// Whether the target was set by moving, and so should come to rest where the runs do.
    moved: bool,
    busy: bool,
    /// The slices of work done towards the target.
    pub slices: usize,
}

impl Runs {
    pub fn new(runs: impl IntoIterator<Item = Labelled>, axis: Axis, focus: usize) -> Self {
        let runs: Vec<_> = runs.into_iter().map(|run| (run.label, Run::new(run.settings))).collect();
        Self {
            focus: focus.min(runs.len() - 1),
            runs,
            replaced: None,
            axis,
            target: 0,
            moved: false,
            busy: false,
            slices: 0,
        }
    }

    pub fn main(&self) -> &Run {
        &self.runs[0].1
    }

    pub fn focused(&self) -> &Run {
        &self.runs[self.focus].1
    }

    pub fn shown(&self) -> Vec<Shown<'_>> {
        self.runs.iter().map(|(label, run)| Shown { label, run }).collect()
    }

    pub fn replaced(&self) -> Option<Shown<'_>> {
        self.replaced.as_ref().map(|(label, run, _)| Shown { label, run })
    }

    pub fn labelled(&self) -> Vec<Labelled> {
        self.runs
            .iter()
            .map(|(label, run)| Labelled { label: label.clone(), settings: run.settings().clone() })
            .collect()
    }

    pub fn go(&mut self, target: u64) {
        (self.target, self.moved, self.busy, self.slices) = (target, true, true, 0);
    }

    /// Runs new settings from the start to the same step, and returns the run that they replace.
    pub fn swap(&mut self, index: usize, settings: Arc<Settings>) -> Run {
        (self.target, self.moved, self.busy, self.slices) = (self.place(), false, true, 0);
        std::mem::replace(&mut self.runs[index].1, Run::new(settings))
    }

    pub fn set_replaced(&mut self, replaced: Option<(String, Run)>) {
        self.replaced = replaced.map(|(label, run)| {
            let step = run.step();
            (label, run, step)
        });
    }

    /// Does one slice of work on each run that has yet to arrive.
    pub fn work(&mut self) {
        let (main, target, axis) = (self.main().settings().clone(), self.target, self.axis);
        let step = |run: &Run| match axis {
            Axis::Rows => run.settings().steps_within(main.rows_read(target)),
            Axis::Steps => target,
        };
        let runs = self
            .runs
            .iter_mut()
            .map(|(_, run)| (run, 0))
            .chain(self.replaced.iter_mut().map(|(_, run, floor)| (run, *floor)));
        self.busy = runs.fold(false, |busy, (run, floor)| !run.work_towards(step(run).max(floor)) || busy);
        self.slices += 1;
        if !self.busy && self.moved && self.is_at_end() {
            self.target = self.target.min(self.reached());
        }
    }

    /// Gives up on the target, and comes to rest where the slowest run stands.
    pub fn stop(&mut self) {
        let going = self
            .runs
            .iter()
            .filter(|(_, run)| run.ending().is_none())
            .map(|(_, run)| self.position_of(run, run.step()));
        self.go(going.min().unwrap_or(self.reached()).min(self.target));
        self.replaced.iter_mut().for_each(|(_, run, floor)| *floor = run.step().min(*floor));
    }

    pub fn is_busy(&self) -> bool {
        self.busy
    }

    /// Whether the work has no end in sight, or has gone on long enough for a key to mean "stop".
    pub fn is_long_at_work(&self) -> bool {
        self.busy && (self.target == u64::MAX || self.slices > 400)
    }

    pub fn is_at_end(&self) -> bool {
        self.runs.iter().all(|(_, run)| run.ending().is_some())
    }

    /// The position at which a run has taken so many steps.
    pub fn position_of(&self, run: &Run, step: u64) -> u64 {
        let (main, rows) = (self.main().settings(), run.settings().rows_read(step));
        match (self.axis, main.steps_within(rows)) {
            (Axis::Steps, _) => step,
            (Axis::Rows, within) => within + u64::from(main.rows_read(within) < rows),
        }
    }

    /// The position of the run that has come furthest.
    pub fn reached(&self) -> u64 {
        self.runs.iter().map(|(_, run)| self.position_of(run, run.step())).max().unwrap_or(0)
    }

    /// The position to come back to.
    pub fn place(&self) -> u64 {
        if self.target == u64::MAX { self.reached() } else { self.target }
    }

    /// The position that a step forward or back counts from.
    pub fn origin(&self) -> u64 {
        if !self.busy && self.is_at_end() { self.reached() } else { self.place() }
    }
}
