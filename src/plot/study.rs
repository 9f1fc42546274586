//! What is worked out once for a run's settings: above all a short look ahead, which lets axes hold still.

use std::cell::RefCell;
use std::collections::HashMap;
use std::sync::Arc;

use super::chart::{Point, Room};
use super::extent::Extent;
use super::price::{affordable_costs, cheaper};
use super::trace::{Quantity, Spread, Traces};
use crate::descent::{Evaluator, Objective, Run, Settings, State};

/// The nanoseconds that one cost may take before a chart of history estimates it from a sample of the rows.
const DEAREST_COST: usize = 10_000;
/// The look ahead takes about a millisecond, and at most so many steps.
const MOST_AHEAD: u64 = 6000;
/// The slots in which a stretch of a run is searched for its extremes.
const SLOTS: u64 = 128;

pub struct Study {
    pub settings: Arc<Settings>,
    /// The objective, or a sample of it if its costs are dear.
    gauge: Arc<Objective>,
    /// A run of the same settings, some way ahead. `None` where steps are too dear for that.
    ahead: Option<Run>,
    /// The last step to make room for, if the run flies off after it.
    pub runaway: Option<u64>,
    traces: RefCell<Traces>,
    foreseen: RefCell<HashMap<(Quantity, u64), Spread>>,
    costs: RefCell<HashMap<u64, f64>>,
    /// The last scenery that each spatial chart drew.
    scenery: RefCell<HashMap<&'static str, (Setting, Vec<Point>)>>,
}

/// Everything besides the objective that a piece of scenery depends on.
pub type Setting = (Room, [Extent; 2], i32);

impl Study {
    pub fn new(settings: &Arc<Settings>) -> Self {
        let sample = cheaper(&settings.objective, DEAREST_COST).map(Arc::new);
        let mut scout = Settings::clone(settings);
        if let (Some(sample), None) = (&sample, settings.batching) {
            scout.objective = sample.clone();
        }
        let steps = scout.steps_per_slice().min(MOST_AHEAD);
        let ahead = (steps > 2).then(|| {
            let mut run = Run::new(Arc::new(scout));
            run.seek(steps);
            run
        });
        Self {
            settings: settings.clone(),
            gauge: sample.unwrap_or_else(|| settings.objective.clone()),
            runaway: ahead.as_ref().and_then(|run| runaway(run, settings)),
            ahead,
            traces: RefCell::default(),
            foreseen: RefCell::default(),
            costs: RefCell::default(),
            scenery: RefCell::default(),
        }
    }

    /// Whether the chart of this quantity's history is an estimate from a sample of the rows.
    pub fn estimates(&self, quantity: Quantity) -> bool {
        self.must_compute(quantity) && self.gauge.rows() != self.settings.objective.rows()
    }

    /// Whether each value takes a pass over the rows, since the run itself had no need of it.
    fn must_compute(&self, quantity: Quantity) -> bool {
        match quantity {
            Quantity::Cost | Quantity::Excess => self.settings.batching.is_some(),
            _ => quantity == Quantity::Holdout,
        }
    }

    /// The steps in each of at most so many slots: a power of two, so that few widths are ever kept.
    fn slot_width(&self, quantity: Quantity, steps: u64, slots: u64) -> u64 {
        let slots = if self.must_compute(quantity) { slots.min(affordable_costs(&self.gauge) as u64) } else { slots };
        (steps / slots.max(1) + 1).next_power_of_two()
    }

    /// The cost at a state on the run's way. Those of a batched run are computed once, from the gauge.
    pub fn cost(&self, run: &Run, state: &State) -> f64 {
        if self.settings.batching.is_none() {
            return state.cost(run.objective());
        }
        let compute = || Evaluator::quick(&self.gauge).cost(&state.parameters);
        if state.step == run.step() {
            compute()
        } else {
            *self.costs.borrow_mut().entry(state.step).or_insert_with(compute)
        }
    }

    pub fn gauge(&self) -> &Objective {
        &self.gauge
    }

    /// The last step, as far as can be told.
    pub fn last_step(&self) -> u64 {
        let ended = self.ahead.as_ref().filter(|run| run.ending().is_some());
        ended.map_or(self.settings.steps, Run::step)
    }

    /// Where the run is heading: the exact minimum, or else as far as it was followed.
    pub fn destination(&self) -> &[f64] {
        match (self.settings.exact(), &self.ahead) {
            (Ok(exact), _) => &exact.parameters,
            (_, Some(ahead)) if self.runaway.is_none() => ahead.parameters(),
            _ => self.settings.start(),
        }
    }

    /// The run so far, in about so many slots up to the step `horizon`.
    pub fn trace(&self, run: &Run, quantity: Quantity, horizon: u64, slots: u64) -> Vec<Point> {
        self.traces.borrow_mut().points(run, &self.gauge, quantity, self.slot_width(quantity, horizon, slots))
    }

    /// The values that the quantity has taken so far.
    pub fn seen(&self, run: &Run, quantity: Quantity) -> Spread {
        Spread::of(self.trace(run, quantity, run.step(), SLOTS / 8).into_iter().map(|[_, value]| value))
    }

    /// The values that the quantity will take up to this step, as far as the look ahead reaches.
    pub fn foreseen(&self, quantity: Quantity, until: u64) -> Spread {
        let Some(ahead) = &self.ahead else {
            return Spread::of(if let Quantity::Parameter(index) = quantity {
                Some(self.settings.start()[index])
            } else {
                None
            });
        };
        let until = until.min(ahead.step());
        *self.foreseen.borrow_mut().entry((quantity, until)).or_insert_with(|| {
            Spread::along(ahead, &self.gauge, quantity, self.slot_width(quantity, until, SLOTS), until)
        })
    }

    /// The same, but leaving out a flight to infinity.
    pub fn tame(&self, quantity: Quantity, until: u64) -> Spread {
        self.foreseen(quantity, self.runaway.map_or(until, |last| last.min(until)))
    }

    /// The points that `make` gave the last time that this scenery was drawn in the same setting, or else gives now.
    pub fn scenery(&self, name: &'static str, setting: Setting, make: impl FnOnce() -> Vec<Point>) -> Vec<Point> {
        if let Some((_, points)) = self.scenery.borrow().get(name).filter(|(known, _)| *known == setting) {
            return points.clone();
        }
        let points = make();
        self.scenery.borrow_mut().insert(name, (setting, points.clone()));
        points
    }
}

/// The last step before the run has flown far off at a growing pace, if it does.
fn runaway(ahead: &Run, settings: &Settings) -> Option<u64> {
    let start = settings.start();
    let distance = |to: &[f64]| to.iter().zip(start).map(|(to, from)| (to - from).abs()).fold(0.0, f64::max);
    let home = distance(&vec![0.0; start.len()]).max(settings.exact().map_or(1.0, |exact| distance(&exact.parameters)));
    let history = ahead.history();
    let farthest: Vec<f64> = history
        .iter()
        .scan(0.0, |farthest: &mut f64, bucket| {
            *farthest = farthest.max(distance(&bucket.start.parameters));
            Some(*farthest)
        })
        .collect();
    let halfway =
        |index: usize| history.partition_point(|bucket| bucket.start.step <= history[index].start.step / 2) - 1;
    let flying =
        |index: usize| index > 1 && farthest[index] > 5.0 * home && farthest[index] > 3.0 * farthest[halfway(index)];
    let last = (0..history.len()).rfind(|index| !flying(*index))?;
    (last + 1 < history.len()).then(|| history[last].start.step)
}
