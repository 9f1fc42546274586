//! The table of a run's latest steps. On a large data table a row is slow to work out, so each is kept, and those that
//! a frame has no time for are filled in between keys.

use std::cell::RefCell;
use std::collections::BTreeMap;
use std::ops::Range;
use std::sync::{Arc, Weak};

use crate::descent::{Run, SLICE, Settings};

/// More columns than any terminal has room for.
const MOST_COLUMNS: usize = 24;

#[derive(Default)]
pub struct StepTable {
    /// The first column on show. The columns are the entries of θ and then the cost.
    pub first_column: usize,
    cache: RefCell<Cache>,
}

#[derive(Default)]
struct Cache {
    /// How many steps were last asked for.
    length: u64,
    /// The numbers in some columns of each step, under these settings.
    rows: BTreeMap<u64, Vec<f64>>,
    columns: Range<usize>,
    settings: Weak<Settings>,
}

impl StepTable {
    /// So many of the latest steps, each with its numbers in these columns if they are known yet.
    pub fn latest(&self, run: &Run, length: usize, columns: Range<usize>) -> Vec<(u64, Vec<f64>)> {
        let mut cache = self.cache.borrow_mut();
        if columns.start < cache.columns.start || columns.end > cache.columns.end {
            cache.columns = columns.start.saturating_sub(MOST_COLUMNS)..columns.end + MOST_COLUMNS;
            cache.rows.clear();
        }
        cache.length = length as u64;
        cache.fill(run, 8 * SLICE / nanos_for_a_row(run));
        let numbers = |step| {
            let known = cache.rows.get(&step).into_iter().flatten().copied();
            (step, known.skip(columns.start - cache.columns.start).take(columns.len()).collect())
        };
        cache.steps(run).map(numbers).collect()
    }

    pub fn is_busy(&self, run: &Run) -> bool {
        let cache = self.cache.borrow();
        !cache.is_of(run) || cache.steps(run).any(|step| !cache.rows.contains_key(&step))
    }

    pub fn work(&mut self, run: &Run) {
        self.cache.get_mut().fill(run, (SLICE / nanos_for_a_row(run)).max(1));
    }
}

impl Cache {
    fn fill(&mut self, run: &Run, most_rows: usize) {
        let (steps, is_same) = (self.steps(run), self.is_of(run));
        self.rows.retain(|step, _| is_same && steps.contains(step));
        self.settings = Arc::downgrade(run.settings());
        let missing: Vec<u64> = steps.filter(|step| !self.rows.contains_key(step)).take(most_rows).collect();
        for state in run.replay(missing) {
            let all = state.parameters.iter().copied().chain(std::iter::once_with(|| state.cost(run.objective())));
            self.rows.insert(state.step, all.skip(self.columns.start).take(self.columns.len()).collect());
        }
    }

    fn steps(&self, run: &Run) -> Range<u64> {
        (run.step() + 1).saturating_sub(self.length)..run.step() + 1
    }

    fn is_of(&self, run: &Run) -> bool {
        self.settings.as_ptr() == Arc::as_ptr(run.settings())
    }
}

/// A row takes its step or, for a batch, the whole cost.
fn nanos_for_a_row(run: &Run) -> usize {
    run.settings().step_nanos().max(run.objective().estimated_nanos(None))
}
