//! One quantity of a run against the step, reduced to about as many points as a chart can show.

use std::cell::RefCell;
use std::collections::HashMap;
use std::ops::RangeInclusive;
use std::rc::Rc;

use super::budget::affordable_values;
use crate::descent::{Bucket, Evaluator, Measure, Objective, Run, State};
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
    /// These two are percentages.
    Accuracy,
    HoldoutAccuracy,
    Parameter(usize),
    Rate,
    /// A formula, by the number that the run's cache gave it.
    Tracked(usize),
}

impl Quantity {
    pub fn is_held_out(self) -> bool {
        matches!(self, Self::Holdout | Self::HoldoutAccuracy)
    }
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
pub struct Interval {
    step: u64,
    value: f64,
    extent: Extent,
}

/// The intervals of one run that are already complete, by quantity and width. Steps taken never change, so an interval is
/// worked out once, and a frame costs the same however long the run is.
#[derive(Default)]
pub struct Traces {
    intervals: HashMap<(Quantity, u64), Vec<Interval>>,
    /// The quantities that were last drawn with some intervals missing, each with the width of its intervals.
    pub unfinished: HashMap<Quantity, u64>,
}

/// Values by their quantity and step.
pub type KnownValues = RefCell<HashMap<(Quantity, u64), f64>>;

/// Reads one quantity from a run's states.
pub struct Reader<'a> {
    pub quantity: Quantity,
    pub run: &'a Run,
    /// Gives the costs and accuracies that the run did not compute.
    pub objective: &'a Objective,
    /// The formula of a tracked quantity, if it means something for this run.
    pub measure: Option<Rc<Measure>>,
    /// Roughly how long one value takes, unless the run has recorded them all.
    pub nanos: Option<usize>,
    /// Where values are kept, if they are slow enough to be worth it.
    pub known: Option<&'a KnownValues>,
    pub evaluator: Option<Evaluator<'a>>,
}

impl ValueRange {
    pub fn of(values: impl IntoIterator<Item = f64>) -> Self {
        values.into_iter().fold(Self::default(), Self::with)
    }

    /// The values that a run has taken over these steps, searched in intervals of `width` steps.
    pub fn along(mut reader: Reader, width: u64, steps: &RangeInclusive<u64>) -> Self {
        let run = reader.run;
        let history = &run.history()[..run.history().partition_point(|bucket| bucket.start.step <= *steps.end())];
        let history = &history[history.partition_point(|bucket| bucket.start.step < *steps.start())..];
        let intervals = stretches(history, width).map(|buckets| reader.interval(buckets));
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
    /// Works out more of the run's complete intervals, for about so long. Returns those that are known, and the step at
    /// which the last interval, which is not yet complete, starts.
    pub fn extend(&mut self, reader: &mut Reader, width: u64, nanos: usize) -> (&[Interval], u64) {
        let (history, quantity) = (reader.run.history(), reader.quantity);
        let open = history.last().map_or(0, |bucket| bucket.start.step / width * width);
        let intervals = self.intervals.entry((quantity, width)).or_default();
        let next = intervals.last().map_or(0, |interval| (interval.step / width + 1) * width);
        let [next, end] = [next.min(open), open].map(|step| history.partition_point(|bucket| bucket.start.step < step));

        let (mut missing, mut spent) = (stretches(&history[next..end], width).peekable(), 0);
        while let Some(buckets) = missing.next_if(|_| spent < nanos) {
            spent += reader.nanos_at(buckets[0].start.step);
            intervals.push(reader.interval(buckets));
        }
        match missing.next() {
            Some(_) => self.unfinished.insert(quantity, width),
            None => self.unfinished.remove(&quantity),
        };
        (&intervals[..intervals.partition_point(|interval| interval.step < open)], open)
    }

    /// Points of step and value, from the start to where the run stands, in intervals of `width` steps. An interval keeps its
    /// extremes, so that a bounce shows as a band. The line has a gap where `nanos` did not suffice.
    pub fn points(&mut self, mut reader: Reader, width: u64, nanos: usize) -> Vec<Point> {
        let (run, history) = (reader.run, reader.run.history());
        let (past, open) = self.extend(&mut reader, width, nanos);
        let mut past = past.to_vec();
        if let Some(last) = past.last().filter(|_| self.unfinished.contains_key(&reader.quantity)) {
            past.push(Interval { step: last.step + 1, value: f64::NAN, extent: Extent::default() });
        }
        let now = history.partition_point(|bucket| bucket.start.step < open);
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

/// The buckets of each interval.
fn stretches(buckets: &[Bucket], width: u64) -> impl Iterator<Item = &[Bucket]> {
    buckets.chunk_by(move |a, b| a.start.step / width == b.start.step / width)
}

impl Reader<'_> {
    pub fn read(&mut self, state: &State) -> f64 {
        match self.known {
            Some(known) => {
                *known.borrow_mut().entry((self.quantity, state.step)).or_insert_with(|| self.compute(state))
            }
            None => self.compute(state),
        }
    }

    /// Roughly how long it would take to read the value at this step.
    fn nanos_at(&self, step: u64) -> usize {
        let is_known = self.known.is_some_and(|known| known.borrow().contains_key(&(self.quantity, step)));
        self.nanos.filter(|_| !is_known).unwrap_or(0)
    }

    fn compute(&mut self, state: &State) -> f64 {
        let percentage = |share: Option<f64>| share.map_or(f64::NAN, |share| 100.0 * share);
        match self.quantity {
            Quantity::Accuracy => percentage(self.objective.fit().and_then(|fit| fit.accuracy(&state.parameters))),
            Quantity::HoldoutAccuracy => {
                percentage(self.objective.fit().and_then(|fit| fit.holdout_accuracy(&state.parameters)))
            }
            Quantity::Tracked(_) => {
                let value = self.measure.as_ref().map(|measure| measure.value(self.run.settings(), state));
                value.filter(|value| value.is_finite()).unwrap_or(f64::NAN)
            }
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
            Quantity::Holdout | Quantity::Accuracy | Quantity::HoldoutAccuracy | Quantity::Tracked(_) => None,
            Quantity::Cost | Quantity::Excess => bucket
                .extremes
                .cost
                .map(|cost| Range { low: self.cost_or_excess(cost.low), high: self.cost_or_excess(cost.high) }),
        }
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
            let probes = (affordable_values(self.nanos.unwrap_or(1)) / 512).clamp(1, MOST_PROBES);
            Extent::of(buckets.iter().take(probes).skip(1).map(|bucket| self.read(&bucket.start)))
        };
        Interval { step: buckets[0].start.step, value, extent }
    }
}
