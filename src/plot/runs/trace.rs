//! One quantity of a run against the step, reduced to about as many points as a chart can show.

use std::collections::HashMap;
use std::ops::RangeInclusive;

use super::budget::affordable_costs;
use crate::descent::{Bucket, Evaluator, Objective, Run, State};
use crate::formula::Range;
use crate::plot::chart::Point;
use crate::plot::scale::Extent;

/// The most costs that are computed for one interval, to show how noisy it is.
const MOST_PROBES: usize = 4;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Quantity {
    Cost,
    /// The cost above the exact minimum.
    Excess,
    Holdout,
    Parameter(usize),
    Rate,
}

/// The values that a series takes.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct ValueRange {
    pub all: Extent,
    /// Those above zero, which a log scale can show.
    pub positive: Extent,
}

/// A stretch of steps: the first of them, its value, and the extremes of them all.
#[derive(Clone, Copy, Debug)]
struct Interval {
    step: u64,
    value: f64,
    extent: Extent,
}

/// The intervals of one run that are already complete, by quantity and width. Steps taken never change, so an interval is
/// worked out once, and a frame costs the same however long the run is.
#[derive(Default)]
pub struct Traces(HashMap<(Quantity, u64), Vec<Interval>>);

/// Reads one quantity from a run's states.
struct Reader<'a> {
    quantity: Quantity,
    run: &'a Run,
    objective: &'a Objective,
    evaluator: Option<Evaluator<'a>>,
}

impl ValueRange {
    pub fn of(values: impl IntoIterator<Item = f64>) -> Self {
        values.into_iter().fold(Self::default(), Self::with)
    }

    /// The values that a run has taken over these steps, searched in intervals of `width` steps.
    pub fn along(
        run: &Run,
        objective: &Objective,
        quantity: Quantity,
        width: u64,
        steps: &RangeInclusive<u64>,
    ) -> Self {
        let mut reader = Reader { quantity, run, objective, evaluator: None };
        let history = &run.history()[..run.history().partition_point(|bucket| bucket.start.step <= *steps.end())];
        let history = &history[history.partition_point(|bucket| bucket.start.step < *steps.start())..];
        let intervals = reader.intervals(history, width);
        Self::of(intervals.flat_map(|interval| [interval.value, interval.extent.low, interval.extent.high]))
    }

    #[must_use]
    pub fn with(self, value: f64) -> Self {
        Self {
            all: self.all.with(value),
            positive: if value > 0.0 { self.positive.with(value) } else { self.positive },
        }
    }

    #[must_use]
    pub fn union(self, other: Self) -> Self {
        Self { all: self.all.union(other.all), positive: self.positive.union(other.positive) }
    }
}

impl Traces {
    /// Points of step and value, from the start to where the run stands, in intervals of `width` steps. An interval keeps its
    /// extremes, so that a bounce shows as a band. `objective` gives the costs that the run did not compute.
    pub fn points(&mut self, run: &Run, objective: &Objective, quantity: Quantity, width: u64) -> Vec<Point> {
        let mut reader = Reader { quantity, run, objective, evaluator: None };
        let history = run.history();
        let open = history.last().map_or(0, |bucket| bucket.start.step / width * width);
        let intervals = self.0.entry((quantity, width)).or_default();
        let done = intervals.last().map_or(0, |interval| (interval.step / width + 1) * width);
        let [done, now] = [done.min(open), open].map(|step| history.partition_point(|bucket| bucket.start.step < step));
        intervals.extend(reader.intervals(&history[done..now], width));

        let past = &intervals[..intervals.partition_point(|interval| interval.step < open)];
        let here = Interval { step: run.step(), value: reader.read(run.state()), extent: Extent::default() };
        let open = (history[now].start.step < here.step).then(|| reader.interval(&history[now..]));
        let intervals = past.iter().copied().chain(open).chain([here]);
        let mut points = Vec::with_capacity(past.len() + 4);
        for (interval, next) in intervals.clone().zip(intervals.skip(1)) {
            points.push([interval.step as f64, interval.value]);
            let (middle, straight) =
                ((interval.step + next.step) as f64 / 2.0, Extent::of([interval.value, next.value]));
            let outliers = [interval.extent.low, interval.extent.high]
                .into_iter()
                .filter(|end| end.is_finite() && !straight.holds(*end));
            points.extend(outliers.map(|value| [middle, value]));
        }
        points.push([here.step as f64, here.value]);
        points
    }
}

impl Reader<'_> {
    fn read(&mut self, state: &State) -> f64 {
        match self.quantity {
            Quantity::Parameter(index) => state.parameters[index],
            Quantity::Rate => state.rate,
            Quantity::Holdout => self
                .objective
                .holdout(&state.parameters)
                .or_else(|| state.holdout(self.run.objective()))
                .unwrap_or(f64::NAN),
            Quantity::Cost | Quantity::Excess => {
                let cost = match self.run.settings().batching {
                    Some(_) => {
                        self.evaluator.get_or_insert_with(|| Evaluator::quick(self.objective)).cost(&state.parameters)
                    }
                    None => state.cost(self.run.objective()),
                };
                self.cost_or_excess(cost)
            }
        }
    }

    /// The cost or its excess, whichever is being read. An excess that is only the cost's rounding counts as none.
    fn cost_or_excess(&self, cost: f64) -> f64 {
        match (self.quantity == Quantity::Excess).then(|| self.run.settings().exact()) {
            Some(Ok(exact)) if cost - exact.cost > 1e-14 * exact.cost.abs() => cost - exact.cost,
            Some(_) => 0.0,
            None => cost,
        }
    }

    /// The extremes that the history itself has kept.
    fn recorded_extremes(&self, bucket: &Bucket) -> Option<Range> {
        match self.quantity {
            Quantity::Parameter(index) => bucket.extremes.parameter(index, &bucket.start),
            Quantity::Rate => Some(bucket.extremes.rate),
            Quantity::Holdout => None,
            Quantity::Cost | Quantity::Excess => bucket
                .extremes
                .cost
                .map(|cost| Range { low: self.cost_or_excess(cost.low), high: self.cost_or_excess(cost.high) }),
        }
    }

    fn intervals(&mut self, buckets: &[Bucket], width: u64) -> impl Iterator<Item = Interval> {
        buckets.chunk_by(move |a, b| a.start.step / width == b.start.step / width).map(|buckets| self.interval(buckets))
    }

    fn interval(&mut self, buckets: &[Bucket]) -> Interval {
        let value = self.read(&buckets[0].start);
        let extent = if self.recorded_extremes(&buckets[0]).is_some() {
            Extent::of(
                buckets
                    .iter()
                    .filter_map(|bucket| self.recorded_extremes(bucket))
                    .flat_map(|range| [range.low, range.high]),
            )
        } else {
            let probes = (affordable_costs(self.objective) / 512).clamp(1, MOST_PROBES);
            Extent::of(buckets.iter().take(probes).skip(1).map(|bucket| self.read(&bucket.start)))
        };
        Interval { step: buckets[0].start.step, value, extent }
    }
}
