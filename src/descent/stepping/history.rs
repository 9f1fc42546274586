//! What a run remembers of its steps: one bucket per step at first, then a fixed number for each doubling. A bucket
//! keeps its first state, so that any step can be replayed, and each series' extremes, so that a bounce still shows.

use super::state::{State, all_within};
use crate::descent::{FEW_PARAMETERS, MAX_SIZE};
use crate::formula::{Range, range_of};

const MOST_BUCKETS_PER_DOUBLING: u64 = 256;
/// A run with large states has fewer buckets, so that it keeps about so many bytes at its end. More than two runs
/// that are kept together share twice as many.
const BUDGET_BYTES: usize = 32 << 20;

/// The steps from `start` up to the next bucket's start, or up to where the run stands.
#[derive(Clone, Debug)]
pub struct Bucket {
    pub start: State,
    pub extremes: Extremes,
}

/// The least and greatest values over some steps.
#[derive(Clone, Debug, PartialEq)]
pub struct Extremes {
    /// One for each entry of θ. Past [`FEW_PARAMETERS`] there is just one, which holds them all.
    pub(super) parameters: Vec<Range>,
    /// `None` for a batched run, whose costs come from [`State::cost`] on demand.
    pub cost: Option<Range>,
    pub rate: Range,
}

impl Extremes {
    pub(super) fn of(state: &State, batched: bool) -> Self {
        let ranges = if state.parameters.len() <= FEW_PARAMETERS { state.parameters.len() } else { 1 };
        let mut extremes = Self {
            parameters: vec![Range::EMPTY; ranges],
            cost: (!batched).then_some(Range::EMPTY),
            rate: Range::EMPTY,
        };
        extremes.include(state);
        extremes
    }

    /// The range of one entry of θ, where the entries are few enough for each to have its own.
    pub fn parameter(&self, entry: usize, state: &State) -> Option<Range> {
        (self.parameters.len() == state.parameters.len()).then(|| self.parameters[entry])
    }

    #[inline(always)]
    pub(super) fn include(&mut self, state: &State) {
        self.include_parameters(&state.parameters);
        self.cost = self.cost.map(|range| range.with(state.known_cost));
        self.rate = self.rate.with(state.rate);
    }

    /// Takes in θ, and says whether all of it is within [`MAX_SIZE`].
    #[inline(always)]
    pub(super) fn include_parameters(&mut self, theta: &[f64]) -> bool {
        if theta.len() <= FEW_PARAMETERS {
            self.parameters.iter_mut().zip(theta).for_each(|(range, value)| *range = range.with(*value));
            return all_within(theta, MAX_SIZE);
        }
        let range = range_of(theta);
        self.parameters[0] = self.parameters[0].join(range);
        range.is_within(MAX_SIZE)
    }

    fn join(&mut self, other: &Self) {
        self.parameters.iter_mut().zip(&other.parameters).for_each(|(range, other)| *range = range.join(*other));
        self.cost = self.cost.zip(other.cost).map(|(range, other)| range.join(other));
        self.rate = self.rate.join(other.rate);
    }
}

#[derive(Clone, Debug)]
pub(super) struct History {
    buckets: Vec<Bucket>,
    /// States within the last bucket, each with that bucket's extremes so far, so that a step back replays little of a
    /// long bucket. They are closer together the nearer they are to where the run stands.
    recent: Vec<Bucket>,
    buckets_per_doubling: u64,
    batched: bool,
}

impl History {
    /// The history of a run of at most so many steps, which is one of so many runs.
    pub fn new(start: State, steps: u64, batched: bool, runs: usize) -> Self {
        let bytes = |per_doubling: u64| {
            let buckets = steps.min(per_doubling * u64::from(2 + (steps / per_doubling).max(1).ilog2()));
            buckets as usize * start.bytes()
        };
        let mut buckets_per_doubling = MOST_BUCKETS_PER_DOUBLING;
        while buckets_per_doubling > 1 && bytes(buckets_per_doubling) > 2 * BUDGET_BYTES / runs.max(2) {
            buckets_per_doubling /= 2;
        }
        let first = Bucket { extremes: Extremes::of(&start, batched), start };
        Self { buckets: vec![first], recent: Vec::new(), buckets_per_doubling, batched }
    }

    /// The first step after this one that starts a bucket.
    pub fn next_start(&self, step: u64) -> u64 {
        let size = (1 << step.max(1).ilog2()) / self.buckets_per_doubling;
        (step + 1).next_multiple_of(size.max(1))
    }

    pub fn buckets(&self) -> &[Bucket] {
        &self.buckets
    }

    /// Adds steps with these extremes on their way to `state`, which stay within one bucket until then. A state is worth
    /// keeping as a recent one if it is `spacing` steps past the last.
    pub fn record(&mut self, on_the_way: &Extremes, state: &State, spacing: u64) {
        let last_kept = self.before(state.step).step;
        let next_start = self.next_start(last_kept);
        let Some(open) = self.buckets.last_mut() else { return };
        open.extremes.join(on_the_way);
        if state.step == next_start {
            self.buckets.push(Bucket { start: state.clone(), extremes: Extremes::of(state, self.batched) });
            return self.recent.clear();
        }
        open.extremes.include(state);
        if state.step >= last_kept + spacing {
            self.recent.push(Bucket { start: state.clone(), extremes: open.extremes.clone() });
            // Going back to a state costs as much as it took to come from the one before, so gaps may grow with distance.
            let step = |index: usize| self.recent[index].start.step;
            let needless =
                (1..self.recent.len() - 1).find(|&at| step(at + 1) - step(at - 1) <= state.step - step(at + 1));
            needless.map(|index| self.recent.remove(index));
        }
    }

    /// The last state kept that is not past the step.
    pub fn before(&self, step: u64) -> &State {
        let recent = self.recent.iter().rfind(|recent| recent.start.step <= step);
        &recent.unwrap_or(&self.buckets[self.index(step)]).start
    }

    /// Forgets everything after the state that [`History::before`] gives, and returns that state.
    pub fn rewind(&mut self, step: u64) -> State {
        let index = self.index(step);
        self.buckets.truncate(index + 1);
        self.recent.retain(|recent| recent.start.step <= step);
        let open = &mut self.buckets[index];
        open.extremes =
            self.recent.last().map_or_else(|| Extremes::of(&open.start, self.batched), |last| last.extremes.clone());
        self.before(step).clone()
    }

    fn index(&self, step: u64) -> usize {
        self.buckets.partition_point(|bucket| bucket.start.step <= step) - 1
    }
}
