//! Gathers what the verdicts rest on: where the run stands, the lowest point ahead of it, and what its steps do.

use super::finding::Heading;
use super::landscape::{LineEnd, LineProbe, Point, Probe, Search, SearchEnd};
use super::trend::{spaced_states, state_at};
use crate::descent::{Objective, Run, Settings, State};
use crate::formula::Range;
use crate::tutor::vector::{between, dot};

/// The nanoseconds that each search may take while a run is under way, and at its end. However slow the cost is, it
/// gets so many gradients.
const NANOS_UNDER_WAY: usize = 100_000;
const NANOS_AT_END: usize = 1_500_000;
const FEWEST_GRADIENTS: usize = 8;
/// A run that lately gained under this share of its whole fall may be at rest, which is worth more work to confirm.
const SETTLING: f64 = 1e-3;
/// A step has gone past the bottom if it ends on a slope that is this share of the one that it began on.
const PAST: f64 = 0.05;

pub struct Evidence<'a> {
    pub run: &'a Run,
    pub settings: &'a Settings,
    pub probe: Probe<'a>,
    pub here: Point,
    pub first_cost: f64,
    /// How far each parameter has ranged.
    pub travelled: Vec<f64>,
    /// A typical move for each, which is never 0.
    pub scales: Vec<f64>,
    pub ahead: Search,
    budget: usize,
}

impl<'a> Evidence<'a> {
    /// `sample` stands in for the run's objective in all searches.
    pub fn new(run: &'a Run, sample: Option<&'a Objective>) -> Self {
        let settings = &**run.settings();
        let gradient = run.gradient().map_or_else(|| vec![f64::NAN; run.parameters().len()], <[f64]>::to_vec);
        let here = Point { theta: run.parameters().to_vec(), cost: run.cost(), gradient };
        let mut probe = Probe::new(sample.unwrap_or(run.objective()), settings.bounds.as_deref());
        if sample.is_some() {
            probe.agree_with(&here);
        }
        let travelled = travelled(run);
        let scales = scales(run, &here, &travelled);
        let ahead = Search { lowest: here.clone(), end: SearchEnd::Line(LineEnd::Unknown) };
        let first_cost = run.history()[0].start.cost(run.objective());
        let mut evidence = Self { run, settings, probe, here, first_cost, travelled, scales, ahead, budget: 0 };
        evidence.budget = evidence.budget();
        evidence.search_ahead();
        evidence
    }

    fn budget(&self) -> usize {
        let usual = if self.run.ending().is_some() { NANOS_AT_END } else { NANOS_UNDER_WAY };
        let lately = self.run.last_step().filter(|_| !self.is_batched()).map(|last| self.cost(&last.before));
        let is_settling =
            lately.is_some_and(|cost| (cost - self.here.cost).abs() <= SETTLING.powi(2) * self.fall().abs());
        let to_confirm =
            if is_settling || self.run.ending().is_some() { Search::nanos_to_confirm(&self.probe) } else { 0 };
        usual.max(to_confirm).max(FEWEST_GRADIENTS * self.probe.gradient_nanos)
    }

    /// The probe, with a whole budget for one more search.
    pub fn fresh_probe(&mut self) -> &mut Probe<'a> {
        self.probe.nanos_left = self.budget;
        &mut self.probe
    }

    fn search_ahead(&mut self) {
        if let Some(exact) = self.objective().is_quadratic().then(|| self.settings.exact().ok()).flatten() {
            let lowest =
                Point { theta: exact.parameters.clone(), cost: exact.cost, gradient: vec![0.0; self.scales.len()] };
            self.ahead = Search { lowest, end: SearchEnd::StrictBottom };
            return;
        }
        if !self.here.has_value() {
            return;
        }
        self.fresh_probe();
        let mut ahead = Search::new(&mut self.probe, &self.here, &self.scales);
        if ahead.end == SearchEnd::Line(LineEnd::Unknown) && self.run.step() > 0 {
            let own = self.own_line().lowest;
            if own.cost < ahead.lowest.cost {
                ahead.lowest = own;
            }
        }
        if self.probe.is_sampled() {
            // A sample only suggests a point. The whole table must bear it out.
            let cost = self.objective().cost(&ahead.lowest.theta);
            if cost.is_nan() || cost > self.here.cost + 1e3 * self.here.rounding() {
                return;
            }
            ahead.lowest.cost = cost;
            if let SearchEnd::Line(end) = &mut ahead.end {
                *end = LineEnd::Unknown;
            }
        }
        self.ahead = ahead;
    }

    /// The cost straight on from here, the way that the run has lately been going. Its unit is the last quarter's move.
    pub fn own_line(&mut self) -> LineProbe {
        let direction = between(&self.earlier().parameters, &self.here.theta);
        self.fresh_probe();
        LineProbe::new(&mut self.probe, &self.here, &direction)
    }

    /// The state before the last quarter of the steps.
    pub fn earlier(&self) -> &'a State {
        state_at(self.run, self.run.step() * 3 / 4)
    }

    pub fn objective(&self) -> &'a Objective {
        &self.settings.objective
    }

    pub fn is_batched(&self) -> bool {
        self.settings.batching.is_some()
    }

    /// Whether the rule carries anything, such as a velocity, from step to step.
    pub fn has_memory(&self) -> bool {
        !self.run.state().memory.is_empty()
    }

    pub fn cost(&self, state: &State) -> f64 {
        state.cost(self.objective())
    }

    /// How far the cost has fallen since the start.
    pub fn fall(&self) -> f64 {
        self.first_cost - self.here.cost
    }

    /// How much lower the lowest point ahead is.
    pub fn gain(&self) -> f64 {
        (self.here.cost - self.ahead.lowest.cost).max(0.0)
    }

    pub fn is_above_start(&self) -> bool {
        -self.fall() > self.here.rounding()
    }

    /// Which way the last step went. A batched step does not know the whole cost's slopes.
    pub fn last_heading(&self) -> Heading {
        let last = self.run.last_step().filter(|_| !self.is_batched());
        last.map_or(Heading::Unknown, |last| self.heading(&last.before, &last.after))
    }

    pub fn heading(&self, from: &State, to: &State) -> Heading {
        let step = between(&from.parameters, &to.parameters);
        let [first, last] = [from, to].map(|state| dot(state.gradient(), &step));
        let has_risen = self.cost(to) - self.cost(from) > 16.0 * f64::EPSILON * self.cost(from).abs();
        match first {
            _ if first > 0.0 => Heading::Uphill,
            _ if first < 0.0 && (has_risen || last > -PAST * first) => Heading::PastBottom,
            _ if first < 0.0 => Heading::Downhill,
            _ => Heading::Unknown,
        }
    }
}

/// A wild swing above the first cost is no part of the way. With batches the costs are not known, so only the ends count.
fn travelled(run: &Run) -> Vec<f64> {
    let mut ranges: Vec<Range> = run.parameters().iter().map(|value| Range::point(*value)).collect();
    let early = run.history().iter().take(3).map(|bucket| &bucket.start);
    let (objective, first) = (run.objective(), &run.history()[0].start);
    let is_on_the_way = |state: &&State| {
        state.step == 0 || (run.settings().batching.is_none() && state.cost(objective) <= first.cost(objective))
    };
    for state in early.chain(spaced_states(run).step_by(3)).filter(is_on_the_way) {
        ranges.iter_mut().zip(&state.parameters).for_each(|(range, value)| *range = range.with(*value));
    }
    ranges.iter().map(|range| range.high - range.low).collect()
}

fn scales(run: &Run, here: &Point, travelled: &[f64]) -> Vec<f64> {
    // A run that is back at its start but for rounding has ranged over nothing that a search could see.
    let is_usable = |size: f64, value: f64| size.is_normal() && size > 1e6 * f64::EPSILON * value.abs();
    let scale = |(range, value): (&f64, &f64)| [*range, value.abs()].into_iter().find(|size| is_usable(*size, *value));
    let scales: Vec<f64> = travelled.iter().zip(&here.theta).map(|pair| scale(pair).unwrap_or(1.0)).collect();
    if !run.objective().has_corners() {
        return scales;
    }
    // No curvature gives the units here, and a parameter that has hardly moved may have far to go. So each gets the
    // scale that changes the cost as much as any other's does.
    let first = run.history()[0].start.gradient();
    let slopes: Vec<f64> = first.iter().zip(&here.gradient).map(|(first, now)| first.abs().max(now.abs())).collect();
    let change = scales.iter().zip(&slopes).map(|(scale, slope)| scale * slope).fold(0.0, f64::max);
    let matched = |(scale, slope): (&f64, &f64)| Some(change / slope).filter(|new| new.is_normal()).unwrap_or(*scale);
    scales.iter().zip(&slopes).map(matched).collect()
}
