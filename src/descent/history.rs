//! What a run remembers of its steps: one bucket per step at first, then a fixed number for each doubling. A bucket
//! keeps its first state, so that any step can be replayed, and each series' extremes, so that a bounce still shows.

use super::State;
use crate::formula::Range;

const BUCKETS_PER_DOUBLING: u64 = 256;

/// The steps from `start` up to the next bucket's start, or up to where the run stands.
#[derive(Clone, Debug)]
pub struct Bucket {
    pub start: State,
    pub reach: Reach,
}

/// The least and greatest values over some steps.
#[derive(Clone, Debug, PartialEq)]
pub struct Reach {
    pub parameters: Vec<Range>,
    /// `None` for a batched run, whose costs come from [`State::cost`] on demand.
    pub cost: Option<Range>,
    pub rate: Range,
}

impl Reach {
    pub(super) fn of(state: &State, batched: bool) -> Self {
        Self {
            parameters: state.parameters.iter().copied().map(Range::point).collect(),
            cost: state.cost.get().copied().filter(|_| !batched).map(Range::point),
            rate: Range::point(state.rate),
        }
    }

    pub(super) fn join(&mut self, other: &Self) {
        self.parameters.iter_mut().zip(&other.parameters).for_each(|(range, other)| *range = range.join(*other));
        self.cost = self.cost.zip(other.cost).map(|(range, other)| range.join(other));
        self.rate = self.rate.join(other.rate);
    }
}

#[derive(Clone, Debug)]
pub(super) struct History {
    buckets: Vec<Bucket>,
    batched: bool,
}

impl History {
    pub fn new(start: &State, batched: bool) -> Self {
        Self { buckets: vec![Bucket { start: start.clone(), reach: Reach::of(start, batched) }], batched }
    }

    /// The first step after this one that starts a bucket.
    pub fn next_start(step: u64) -> u64 {
        let size = (1 << step.max(1).ilog2()) / BUCKETS_PER_DOUBLING;
        (step + 1).next_multiple_of(size.max(1))
    }

    pub fn buckets(&self) -> &[Bucket] {
        &self.buckets
    }

    /// Adds steps that reach so far on their way to `state`, and stay within one bucket until then.
    pub fn record(&mut self, way: &Reach, state: &State) {
        let reach = Reach::of(state, self.batched);
        let Some(open) = self.buckets.last_mut() else { return };
        open.reach.join(way);
        if state.step == Self::next_start(open.start.step) {
            self.buckets.push(Bucket { start: state.clone(), reach });
        } else {
            open.reach.join(&reach);
        }
    }

    /// The last state kept that is not past the step.
    pub fn before(&self, step: u64) -> &State {
        &self.buckets[self.index(step)].start
    }

    /// Forgets everything after the state that [`History::before`] gives, and returns that state.
    pub fn rewind(&mut self, step: u64) -> State {
        let index = self.index(step);
        self.buckets.truncate(index + 1);
        let open = &mut self.buckets[index];
        open.reach = Reach::of(&open.start, self.batched);
        open.start.clone()
    }

    fn index(&self, step: u64) -> usize {
        self.buckets.partition_point(|bucket| bucket.start.step <= step) - 1
    }
}
