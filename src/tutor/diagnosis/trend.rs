//! What the cost has done lately, read from a run's history with no replay.

use super::landscape::Probe;
use crate::descent::{Bucket, Run, State};
use crate::formula::Range;

/// A batched run has so many of its costs worked out for each doubling of the steps.
pub const SAMPLES: usize = 8;
/// A window with so many turns between rising and falling holds whole swings.
pub const SOME_TURNS: usize = 4;

/// The cost over a stretch of steps.
#[derive(Clone, Copy, Debug)]
pub struct Window {
    pub step: f64,
    /// Halfway between the quartiles. Unlike the median, this holds still when the cost hops between two values.
    pub typical: f64,
    pub range: Range,
}

/// Two stretches that follow each other, the second up to where the run stands.
pub struct Trend {
    pub before: Window,
    pub after: Window,
    /// The costs that are known in the last half of the run, and how many are clearly above and below the one before.
    pub late_costs: Vec<f64>,
    pub rises: usize,
    pub falls: usize,
    pub turns: usize,
}

/// The index of the bucket that holds the step.
pub fn bucket_at(run: &Run, step: u64) -> usize {
    run.history().partition_point(|bucket| bucket.start.step <= step) - 1
}

pub fn state_at(run: &Run, step: u64) -> &State {
    &run.history()[bucket_at(run, step)].start
}

/// Kept states from the latest back, [`SAMPLES`] to each doubling. They stay the same as the run goes on, so that a
/// verdict holds still. They are unevenly spaced, so that rows taken in a cycle cannot keep step with them.
pub fn spaced_states(run: &Run) -> impl Iterator<Item = &State> {
    let spacing = |step: u64| ((1 << step.max(1).ilog2()) / SAMPLES as u64).max(1);
    let rounded = move |step: u64| step - step % spacing(step);
    let steps = std::iter::successors(Some(rounded(run.step())), move |step| Some(rounded(step.checked_sub(1)?)));
    steps.map(move |step| {
        let offset = (step / spacing(step) % 4).min(spacing(step) / 2);
        &run.history()[bucket_at(run, step).saturating_sub(offset as usize)].start
    })
}

impl Trend {
    /// Changes within `rounding` count as none.
    pub fn new(run: &Run, probe: &mut Probe, rounding: f64) -> Self {
        if run.settings().batching.is_some() {
            Self::of_batches(run, probe, rounding)
        } else {
            Self::of_all_rows(run, rounding)
        }
    }

    fn of_batches(run: &Run, probe: &mut Probe, rounding: f64) -> Self {
        let mut cost = |state: &State| match probe.is_sampled() {
            true => probe.cost(&state.parameters),
            false => state.cost(run.objective()),
        };
        let mut costs: Vec<(u64, f64)> = spaced_states(run).take(2 * SAMPLES).map(|at| (at.step, cost(at))).collect();
        costs.reverse();
        let (before, after) = costs.split_at(costs.len() / 2);
        Self::of([before, after].map(|costs| Window::of(costs, Range::EMPTY)), after, rounding)
    }

    fn of_all_rows(run: &Run, rounding: f64) -> Self {
        let (step, history) = (run.step(), run.history());
        let buckets = |from: u64, to: u64| &history[bucket_at(run, from)..=bucket_at(run, to)];
        let costs = |buckets: &[Bucket]| -> Vec<(u64, f64)> {
            buckets.iter().map(|bucket| (bucket.start.step, bucket.start.cost(run.objective()))).collect()
        };
        let window = |from: u64, to: u64| {
            let ranges = buckets(from, to).iter().filter_map(|bucket| bucket.extremes.cost);
            Window::of(&costs(buckets(from, to)), ranges.fold(Range::EMPTY, Range::join))
        };
        let split = |from: u64, middle: u64| [window(from, middle), window(middle + 1, step)];
        let mut late = costs(buckets(step / 2, step));
        // Kept states can all fall on one side of a zigzag. The last step shows both.
        if let Some(last) = run.last_step().filter(|last| late.iter().all(|(step, _)| *step != last.before.step)) {
            late.extend([&last.before, &last.after].map(|state| (state.step, state.cost(run.objective()))));
            late.sort_by_key(|(step, _)| *step);
        }
        let recent = Self::of(split(step / 2, step * 3 / 4), &late, rounding);
        let has_slow_swings = (1..2 * SOME_TURNS).contains(&recent.turns);
        if has_slow_swings { Self::of(split(step / 4, step / 2), &late, rounding) } else { recent }
    }

    fn of([before, after]: [Window; 2], late: &[(u64, f64)], rounding: f64) -> Self {
        let late_costs: Vec<f64> = late.iter().map(|(_, cost)| *cost).collect();
        let changes = late_costs.windows(2).map(|pair| pair[1] - pair[0]).filter(|change| change.abs() > rounding);
        let is_rise: Vec<bool> = changes.map(|change| change > 0.0).collect();
        let rises = is_rise.iter().filter(|is_rise| **is_rise).count();
        let turns = is_rise.windows(2).filter(|pair| pair[0] != pair[1]).count();
        Self { before, after, late_costs, rises, falls: is_rise.len() - rises, turns }
    }

    /// The steps from the middle of one window to the middle of the other.
    pub fn steps(&self) -> f64 {
        (self.after.step - self.before.step).max(1.0)
    }

    pub fn fall(&self) -> f64 {
        self.before.typical - self.after.typical
    }

    /// Whether each quarter of the last half of the run peaks clearly nearer to `lowest` than the one before.
    pub fn do_peaks_fall(&self, lowest: f64) -> bool {
        let quarters = self.late_costs.chunks(self.late_costs.len().div_ceil(4));
        let peaks: Vec<f64> = quarters.map(|costs| Range::of(costs.iter().copied()).high - lowest).collect();
        peaks.len() > 2 && peaks.windows(2).all(|pair| pair[1] < 0.98 * pair[0])
    }

    /// The share of the way to `lowest` that a step covers. Near a bottom, the cost goes as the square of the way left.
    pub fn pace(&self, lowest: f64) -> f64 {
        let pace =
            |before: f64, after: f64| ((before - after) / (after - lowest).max(0.0)).ln_1p() / self.steps() / 2.0;
        pace(self.before.typical, self.after.typical).max(pace(self.before.range.high, self.after.range.high))
    }
}

impl Window {
    fn of(costs: &[(u64, f64)], between_them: Range) -> Self {
        let mut sorted: Vec<f64> = costs.iter().map(|(_, cost)| *cost).collect();
        sorted.sort_by(f64::total_cmp);
        Self {
            step: costs.iter().map(|(step, _)| *step as f64).sum::<f64>() / costs.len() as f64,
            typical: sorted[sorted.len() / 4].midpoint(sorted[sorted.len() - 1 - sorted.len() / 4]),
            range: between_them.join(Range::of(sorted)),
        }
    }
}
