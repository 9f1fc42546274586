//! The table of a run's latest steps. On a large data table a row is dear, so each is worked out once, and those that
//! a frame cannot afford are filled in between keys.

use std::collections::BTreeMap;
use std::ops::Range;
use std::sync::{Arc, Weak};

use crate::descent::{Run, SLICE, Settings};

#[derive(Default)]
pub struct Table {
    /// How many steps were last asked for.
    length: u64,
    /// Each step's parameters and then its cost, under these settings.
    rows: BTreeMap<u64, Vec<f64>>,
    settings: Weak<Settings>,
}

impl Table {
    /// So many of the latest steps, with the numbers of those that are known.
    pub fn latest(&mut self, run: &Run, length: usize) -> impl Iterator<Item = (u64, Option<&[f64]>)> {
        self.length = length as u64;
        self.fill(run, 8 * SLICE / price(run));
        self.steps(run).map(|step| (step, self.rows.get(&step).map(Vec::as_slice)))
    }

    pub fn is_busy(&self, run: &Run) -> bool {
        !self.is_of(run) || self.steps(run).any(|step| !self.rows.contains_key(&step))
    }

    pub fn work(&mut self, run: &Run) {
        self.fill(run, (SLICE / price(run)).max(1));
    }

    fn fill(&mut self, run: &Run, most: usize) {
        let (steps, is_same) = (self.steps(run), self.is_of(run));
        self.rows.retain(|step, _| is_same && steps.contains(step));
        self.settings = Arc::downgrade(run.settings());
        let missing: Vec<u64> = steps.filter(|step| !self.rows.contains_key(step)).take(most).collect();
        for state in run.replay(missing) {
            self.rows.insert(state.step, [&state.parameters[..], &[state.cost(run.objective())]].concat());
        }
    }

    fn steps(&self, run: &Run) -> Range<u64> {
        (run.step() + 1).saturating_sub(self.length)..run.step() + 1
    }

    fn is_of(&self, run: &Run) -> bool {
        self.settings.as_ptr() == Arc::as_ptr(run.settings())
    }
}

/// Roughly the nanoseconds that a row takes: its step, or for a batch the whole cost.
fn price(run: &Run) -> usize {
    run.settings().step_nanos().max(run.objective().estimated_nanos(None))
}
