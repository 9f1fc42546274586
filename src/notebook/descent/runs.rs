//! Runs that step together. Their position counts steps or, on an axis of rows, the main run's steps.

use std::collections::VecDeque;
use std::sync::Arc;

use crate::descent::{Run, SLICE, Settings};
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
    /// The saved position that the runs were sent back to, until the learner moves them or changes a setting.
    resumed: Option<u64>,
    /// The saved position, for as long as the settings are those that reached it.
    reached_before: u64,
    tasks: VecDeque<Task>,
    /// The slices of work done towards the target.
    pub slices: usize,
}

/// Work on the run with this index. One past the last is the replaced run.
#[derive(Clone, Copy)]
enum Task {
    Step(usize),
    /// Batched steps leave the whole cost until it is asked for, and on a large table that is work too.
    Cost(usize),
}

impl Runs {
    pub fn new(runs: Vec<Labelled>, axis: Axis, focus: usize) -> Self {
        let count = runs.len();
        let runs: Vec<_> = runs.into_iter().map(|run| (run.label, Run::unstarted_among(run.settings, count))).collect();
        Self {
            focus: focus.min(runs.len() - 1),
            runs,
            replaced: None,
            axis,
            target: 0,
            moved: false,
            resumed: None,
            reached_before: 0,
            tasks: VecDeque::new(),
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
        (self.target, self.moved, self.resumed, self.slices) = (target, true, None, 0);
        self.tasks = (0..=self.runs.len()).map(Task::Step).collect();
    }

    /// Replays to a saved position. That stays the one to save, even if the replay is stopped part of the way.
    pub fn resume(&mut self, position: u64) {
        self.go(position);
        (self.resumed, self.reached_before) = (Some(position), position);
    }

    pub fn place_to_save(&self) -> u64 {
        self.resumed.unwrap_or(self.place())
    }

    /// Whether the work is only getting back to where the learner has been.
    pub fn is_catching_up(&self) -> bool {
        self.slowest().is_some_and(|position| position < self.reached_before)
    }

    /// The position of the slowest run that has not ended.
    fn slowest(&self) -> Option<u64> {
        let going = self.runs.iter().filter(|(_, run)| run.ending().is_none());
        going.map(|(_, run)| self.position_of(run, run.step())).min()
    }

    /// Runs new settings from the start to the same step, and returns the run that they replace.
    pub fn swap(&mut self, index: usize, settings: Arc<Settings>) -> Run {
        self.go(self.place());
        (self.moved, self.reached_before) = (false, 0);
        let new = Run::unstarted_among(settings, self.runs.len());
        std::mem::replace(&mut self.runs[index].1, new)
    }

    pub fn set_replaced(&mut self, replaced: Option<(String, Run)>) {
        self.replaced = replaced.map(|(label, run)| {
            let step = run.step();
            (label, run, step)
        });
    }

    /// Does about a slice of work, or one step if that is more, on the runs that have yet to arrive, each in its turn.
    pub fn work(&mut self) {
        let (main, mut spent) = (self.main().settings().clone(), 0);
        while spent < SLICE
            && let Some(task) = self.tasks.pop_front()
        {
            let (Task::Step(index) | Task::Cost(index)) = task;
            let replaced = self.replaced.as_mut().map(|(_, run, floor)| (run, *floor));
            let Some((run, floor)) = self.runs.get_mut(index).map(|(_, run)| (run, 0)).or(replaced) else { continue };
            if let Task::Cost(_) = task {
                spent += run.objective().estimated_nanos(None);
                run.cost();
                continue;
            }
            let step = floor.max(match self.axis {
                Axis::Rows => run.settings().steps_within(main.rows_read(self.target)),
                Axis::Steps => self.target,
            });
            let (from, is_batched) = (run.step(), run.settings().batching.is_some());
            let has_arrived = run.work_towards(step);
            let steps = run.step().abs_diff(from).clamp(1, run.settings().steps_per_slice());
            spent += (steps as usize * run.settings().step_nanos()).max(if has_arrived { 0 } else { SLICE });
            match has_arrived {
                false => self.tasks.push_back(task),
                true => self.tasks.extend((is_batched && index < self.runs.len()).then_some(Task::Cost(index))),
            }
        }
        self.slices += spent.div_ceil(SLICE);
        if !self.is_busy() && self.moved && self.is_at_end() {
            self.target = self.target.min(self.reached());
        }
    }

    /// A run's cost, unless work is under way and a frame that computed each run's would keep a key waiting.
    pub fn cost(&self, run: &Run) -> Option<f64> {
        let is_slow =
            run.settings().batching.is_some() && self.runs.len() * run.objective().estimated_nanos(None) > 15 * SLICE;
        (!is_slow || !self.is_busy()).then(|| run.cost())
    }

    /// Gives up on the target, and comes to rest where the slowest run stands.
    pub fn stop(&mut self) {
        let resumed = self.resumed;
        self.go(self.slowest().unwrap_or(self.reached()).min(self.target));
        self.resumed = resumed;
        self.replaced.iter_mut().for_each(|(_, run, floor)| *floor = run.step().min(*floor));
    }

    pub fn is_busy(&self) -> bool {
        !self.tasks.is_empty()
    }

    /// Whether more work would keep the total within so many slices.
    pub fn can_work_within(&self, slices: usize) -> bool {
        self.slices + self.focused().settings().step_nanos().div_ceil(SLICE) <= slices
    }

    /// Whether the work has no end in sight, or has gone on long enough for a key to mean "stop".
    pub fn is_long_job(&self) -> bool {
        self.is_busy() && (self.target == u64::MAX || self.slices > 400)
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
        if !self.is_busy() && self.is_at_end() { self.reached() } else { self.place() }
    }
}
