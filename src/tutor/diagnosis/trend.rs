//! What the history of a run says of its cost. Each window opens at a milestone, so a verdict holds between them.

use crate::descent::{Bucket, Run, State};
use crate::formula::Range;

/// The step rounded down to so many binary digits: with three, 8, 10, 12, 14, 16, 20 … A bucket starts at each.
pub fn milestone(step: u64, digits: u32) -> u64 {
    let dropped = (step.max(1).ilog2() + 1).saturating_sub(digits);
    step >> dropped << dropped
}

/// The milestones from this step back to the start.
pub fn milestones(step: u64, digits: u32) -> impl Iterator<Item = u64> {
    std::iter::successors(Some(milestone(step, digits)), move |step| Some(milestone(step.checked_sub(1)?, digits)))
}

/// The place in the history of the bucket that holds the step.
pub fn place(run: &Run, step: u64) -> usize {
    run.history().partition_point(|bucket| bucket.start.step <= step) - 1
}

pub fn state_at(run: &Run, milestone: u64) -> &State {
    &run.history()[place(run, milestone)].start
}

/// The costs that a run over all rows took on in these buckets.
fn costs(buckets: &[Bucket]) -> Range {
    buckets.iter().filter_map(|bucket| bucket.extremes.cost).fold(Range::EMPTY, Range::join)
}

/// The last quarter or so of a run over all rows, beside what came before it.
pub struct Trend {
    pub before: Range,
    /// A stretch as long as the recent one, just before it.
    pub earlier: Range,
    pub recent: Range,
    /// How many times the cost rose of late, and by how much at most.
    pub rises: usize,
    pub rise: f64,
    /// The highest cost so far: now, and two, four and six buckets ago, as far back as the start.
    pub records: Vec<f64>,
}

impl Trend {
    /// The recent stretch has at least so many steps, if the run does.
    pub fn of(run: &Run, least: u64) -> Self {
        let (history, end) = (run.history(), milestone(run.step(), 3));
        let steps = (end / 4).max(least);
        let [first, middle] = [2 * steps, steps].map(|back| place(run, end.saturating_sub(back)));
        let (mut rises, mut rise, mut last) = (0, 0.0, f64::INFINITY);
        for bucket in &history[middle..] {
            let (cost, reach) = (bucket.start.cost(run.objective()), costs(std::slice::from_ref(bucket)));
            let climb = reach.high - last.min(cost);
            if climb > 1e-12 * cost.abs() {
                (rises, rise) = (rises + 1, climb.max(rise));
            }
            last = reach.low;
        }
        // An open bucket of several steps would make the last gap shorter than the others.
        let closed = history.len() - usize::from(history.len() as u64 <= run.step());
        let settled = closed.saturating_sub(7);
        let old = costs(&history[..settled]).high;
        let mut ends: Vec<usize> = (0..4).map(|back| closed.saturating_sub(2 * back).max(1)).collect();
        ends.dedup();
        Self {
            before: costs(&history[..=middle]),
            earlier: costs(&history[first..=middle]),
            recent: costs(&history[(middle + 1).min(history.len() - 1)..]),
            rises,
            rise,
            records: ends.iter().map(|end| costs(&history[settled..*end]).high.max(old)).collect(),
        }
    }

    /// Whether the cost keeps breaking its record, by margins that do not shrink.
    pub fn is_running_away(&self) -> bool {
        let gain = |pair: &[f64]| pair[0] - pair[1];
        self.records.windows(2).all(|pair| gain(pair) > 1e-9 * pair[0].abs())
            && self.records.windows(3).all(|three| gain(three) >= gain(&three[1..]))
    }
}
