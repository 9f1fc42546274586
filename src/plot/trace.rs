//! One quantity of a run against the step, boiled down to about as many points as a chart can show.

use std::collections::HashMap;

use super::chart::Point;
use super::extent::Extent;
use super::price::affordable_costs;
use crate::descent::{Bucket, Evaluator, Objective, Run, State};
use crate::formula::Range;

/// The most costs that are computed for one slot, to show how noisy it is.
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
pub struct Spread {
    pub all: Extent,
    /// Those above zero, which a log scale can show.
    pub positive: Extent,
}

/// A stretch of steps: the first of them, its value, and the extremes of them all.
#[derive(Clone, Copy, Debug)]
struct Slot {
    step: u64,
    value: f64,
    extent: Extent,
}

/// The slots of one run that are already complete, by quantity and width. Steps taken never change, so a slot is
/// worked out once, and a frame costs the same however long the run is.
#[derive(Default)]
pub struct Traces(HashMap<(Quantity, u64), Vec<Slot>>);

/// Reads one quantity from a run's states.
struct Meter<'a> {
    quantity: Quantity,
    run: &'a Run,
    gauge: &'a Objective,
    evaluator: Option<Evaluator<'a>>,
}

impl Spread {
    pub fn of(values: impl IntoIterator<Item = f64>) -> Self {
        values.into_iter().fold(Self::default(), Self::with)
    }

    /// The values that a run has taken up to the step `until`, searched in slots of `width` steps.
    pub fn along(run: &Run, gauge: &Objective, quantity: Quantity, width: u64, until: u64) -> Self {
        let mut meter = Meter { quantity, run, gauge, evaluator: None };
        let history = &run.history()[..run.history().partition_point(|bucket| bucket.start.step <= until)];
        let slots = meter.slots(history, width);
        Self::of(slots.flat_map(|slot| [slot.value, slot.extent.low, slot.extent.high]))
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
    /// Points of step and value, from the start to where the run stands, in slots of `width` steps. A slot keeps its
    /// extremes, so that a bounce shows as a band. `gauge` stands in for the objective where costs are not known.
    pub fn points(&mut self, run: &Run, gauge: &Objective, quantity: Quantity, width: u64) -> Vec<Point> {
        let mut meter = Meter { quantity, run, gauge, evaluator: None };
        let history = run.history();
        let open = history.last().map_or(0, |bucket| bucket.start.step / width * width);
        let slots = self.0.entry((quantity, width)).or_default();
        let done = slots.last().map_or(0, |slot| (slot.step / width + 1) * width);
        let [done, now] = [done.min(open), open].map(|step| history.partition_point(|bucket| bucket.start.step < step));
        slots.extend(meter.slots(&history[done..now], width));

        let past = &slots[..slots.partition_point(|slot| slot.step < open)];
        let here = Slot { step: run.step(), value: meter.read(run.state()), extent: Extent::default() };
        let open = (history[now].start.step < here.step).then(|| meter.slot(&history[now..]));
        let slots = past.iter().copied().chain(open).chain([here]);
        let mut points = Vec::with_capacity(past.len() + 4);
        for (slot, next) in slots.clone().zip(slots.skip(1)) {
            points.push([slot.step as f64, slot.value]);
            let (middle, straight) = ((slot.step + next.step) as f64 / 2.0, Extent::of([slot.value, next.value]));
            let strays =
                [slot.extent.low, slot.extent.high].into_iter().filter(|end| end.is_finite() && !straight.holds(*end));
            points.extend(strays.map(|value| [middle, value]));
        }
        points.push([here.step as f64, here.value]);
        points
    }
}

impl Meter<'_> {
    fn read(&mut self, state: &State) -> f64 {
        match self.quantity {
            Quantity::Parameter(index) => state.parameters[index],
            Quantity::Rate => state.rate,
            Quantity::Holdout => self
                .gauge
                .holdout(&state.parameters)
                .or_else(|| state.holdout(self.run.objective()))
                .unwrap_or(f64::NAN),
            Quantity::Cost | Quantity::Excess => {
                let cost = match self.run.settings().batching {
                    Some(_) => {
                        self.evaluator.get_or_insert_with(|| Evaluator::quick(self.gauge)).cost(&state.parameters)
                    }
                    None => state.cost(self.run.objective()),
                };
                self.above_floor(cost)
            }
        }
    }

    /// An excess that is only the cost's own rounding counts as none.
    fn above_floor(&self, cost: f64) -> f64 {
        match (self.quantity == Quantity::Excess).then(|| self.run.settings().exact()) {
            Some(Ok(exact)) if cost - exact.cost > 1e-14 * exact.cost.abs() => cost - exact.cost,
            Some(_) => 0.0,
            None => cost,
        }
    }

    /// The extremes that the history itself has kept.
    fn kept(&self, bucket: &Bucket) -> Option<Range> {
        match self.quantity {
            Quantity::Parameter(index) => Some(bucket.reach.parameters[index]),
            Quantity::Rate => Some(bucket.reach.rate),
            Quantity::Holdout => None,
            Quantity::Cost | Quantity::Excess => bucket
                .reach
                .cost
                .map(|cost| Range { low: self.above_floor(cost.low), high: self.above_floor(cost.high) }),
        }
    }

    fn slots(&mut self, buckets: &[Bucket], width: u64) -> impl Iterator<Item = Slot> {
        buckets.chunk_by(move |a, b| a.start.step / width == b.start.step / width).map(|buckets| self.slot(buckets))
    }

    fn slot(&mut self, buckets: &[Bucket]) -> Slot {
        let value = self.read(&buckets[0].start);
        let extent = if self.kept(&buckets[0]).is_some() {
            Extent::of(buckets.iter().filter_map(|bucket| self.kept(bucket)).flat_map(|range| [range.low, range.high]))
        } else {
            let probes = (affordable_costs(self.gauge) / 512).clamp(1, MOST_PROBES);
            Extent::of(buckets.iter().take(probes).skip(1).map(|bucket| self.read(&bucket.start)))
        };
        Slot { step: buckets[0].start.step, value, extent }
    }
}
