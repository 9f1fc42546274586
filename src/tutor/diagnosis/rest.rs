//! Whether a run has come to rest, and on what.

use super::evidence::Evidence;
use super::finding::{Finding, Proof};
use super::landscape::{LineEnd, LocalShape, Point, Probe, Search, SearchEnd, Unstable};
use crate::descent::{Ending, State};
use crate::formula::Range;
use crate::tutor::vector::between;

/// A run has arrived when this share of its way is left, in each parameter and in the cost.
const ARRIVED: f64 = 1e-3;
/// A run only lingers by a saddle, so it counts as there with this share of the cost's fall left.
const LINGERING: f64 = 1e-4;
/// Below this share of the way that it has come, a number is as good as 0.
const ZERO: f64 = 1e-6;
/// A run that can swing or hop must have stayed for so many steps, or for a quarter of all.
const STAY: u64 = 20;

impl Evidence<'_> {
    pub fn rest(&mut self) -> Option<Finding> {
        if !self.here.has_value() {
            return None;
        }
        let at_bottom = match self.ahead.end {
            SearchEnd::StrictBottom if self.has_arrived(&self.ahead.lowest) => Some(self.minimum(Proof::CurvesUp)),
            SearchEnd::StrictBottom | SearchEnd::Level => self.on_level_ground(),
            SearchEnd::Line(LineEnd::Edge) => {
                self.is_near(self.run.state(), &self.ahead.lowest).then_some(Finding::Edge)
            }
            SearchEnd::Line(_) => None,
        };
        // For a run that was thrown up onto a flat, the throw is the news.
        at_bottom.filter(|finding| *finding != Finding::Flat || !self.is_above_start()).or_else(|| self.on_saddle())
    }

    /// Noise must be finer before it goes unmentioned, and a run that `tolerance` stopped is judged more kindly.
    fn share_allowed(&self) -> f64 {
        match self.run.ending() {
            Some(Ending::Converged) => 5.0 * ARRIVED,
            _ if self.is_batched() => ARRIVED / 10.0,
            _ => ARRIVED,
        }
    }

    /// How far an entry of θ may be from a point that the run has arrived at.
    fn margin(&self, entry: usize) -> f64 {
        self.share_allowed() * self.travelled[entry] + 1e3 * f64::EPSILON * self.here.theta[entry].abs()
    }

    fn is_near(&self, state: &State, point: &Point) -> bool {
        (0..point.theta.len()).all(|entry| (state.parameters[entry] - point.theta[entry]).abs() <= self.margin(entry))
    }

    /// The states that must all be near a point for the run to be staying there, and not passing through.
    fn recent_states(&self) -> impl Iterator<Item = &State> {
        let can_swing = self.has_memory() || self.is_batched() || self.objective().has_corners();
        let has_stopped = self.run.ending() == Some(&Ending::Converged);
        let count = if can_swing && !has_stopped { self.run.step().div_ceil(4).min(STAY) } else { 0 };
        let kept = self.run.history().iter().rev().take(count as usize).map(|bucket| &bucket.start);
        kept.chain([self.run.state()])
    }

    fn has_arrived(&self, bottom: &Point) -> bool {
        let (share, gain) = (self.share_allowed(), self.here.cost - bottom.cost);
        let entries = || 0..bottom.theta.len();
        let agrees = |theta: &[f64], entry: usize, share: f64| {
            (theta[entry] - bottom.theta[entry]).abs() <= share * bottom.theta[entry].abs()
        };
        let (is_rounding, cost_agrees) = (gain <= self.here.rounding(), gain <= share * bottom.cost.abs());

        // A run that starts at the bottom has come no way at all, so only its digits can tell.
        let digits = if is_rounding { ZERO } else { ZERO * ARRIVED };
        let has_same_digits = |state: &State| entries().all(|entry| agrees(&state.parameters, entry, digits));
        if (is_rounding || cost_agrees) && self.recent_states().all(has_same_digits) {
            return true;
        }
        // From a start that is very far off, a small share of the way can still be all that matters.
        let is_zero = |entry: usize| bottom.theta[entry].abs() <= ZERO * self.travelled[entry];
        let looks_the_same =
            cost_agrees || entries().all(|entry| agrees(&self.here.theta, entry, share) || is_zero(entry));
        looks_the_same
            && (is_rounding || gain <= share * self.fall().abs())
            && self.recent_states().all(|state| self.is_near(state, bottom))
    }

    fn minimum(&self, proof: Proof) -> Finding {
        match (0..self.here.theta.len()).find(|entry| self.probe.is_held(&self.here, *entry)) {
            Some(entry) => Finding::Boundary { entry, value: self.here.theta[entry] },
            None if self.objective().is_convex() => Finding::Minimum(Proof::Convex),
            None if self.goes_to_zero() => Finding::Minimum(Proof::Zero),
            None => Finding::Minimum(proof),
        }
    }

    fn goes_to_zero(&self) -> bool {
        let lowest = self.ahead.lowest.cost;
        (lowest == 0.0 || lowest <= ZERO * self.here.cost) && self.objective().is_never_negative()
    }

    /// The search ended where the curvature does not tell what the ground is, or at one of many points as low.
    fn on_level_ground(&mut self) -> Option<Finding> {
        let level = self.nearest_level_point()?;
        let objective = self.objective();
        let is_zero = self.goes_to_zero();
        let (scales, error) = (self.scales.clone(), between(&self.here.theta, &level.theta));
        let Some(shape) = LocalShape::at(self.fresh_probe(), &level, &scales, &error) else {
            return self.probe.downhill(&self.here).iter().all(|part| *part == 0.0).then_some(Finding::Flat);
        };
        let is_held = (0..scales.len()).any(|entry| self.probe.is_held(&self.here, entry));
        let is_level = shape.has_level_side || shape.has_level_line;
        match shape.lower {
            Some(_) if objective.is_convex() || is_held => None,
            Some(lower) => Some(unstable(lower, shape.rises, is_level)),
            // A smooth cost that is level on one side only has a slope there, too small for a number to hold.
            None if shape.has_level_side && !objective.has_corners() => {
                Some(if objective.is_convex() { Finding::Fades } else { Finding::Flat })
            }
            None if objective.is_convex() || is_zero => Some(self.minimum(Proof::Zero)),
            None if is_level || shape.curves_down => Some(Finding::Flat),
            None => Some(self.minimum(Proof::LinesRise)),
        }
    }

    /// A point that the run has arrived at and that is as low as the search's own, which may lie far along a level floor.
    fn nearest_level_point(&mut self) -> Option<Point> {
        if self.ahead.end == SearchEnd::Level && self.has_arrived(&self.ahead.lowest) {
            return Some(self.ahead.lowest.clone());
        }
        if self.objective().is_quadratic() && self.settings.exact().is_ok() || self.probe.is_sampled() {
            return None;
        }
        if self.ahead.end == SearchEnd::StrictBottom || self.gain() > ZERO * self.fall() {
            return None;
        }
        let nearby = |entry: usize| {
            let (bound, value, margin) = (self.probe.bound(entry), self.here.theta[entry], self.margin(entry) / 2.0);
            Range { low: bound.low.max(value - margin), high: bound.high.min(value + margin) }
        };
        let bounds: Vec<Range> = (0..self.scales.len()).map(nearby).collect();
        let mut probe = Probe::new(self.objective(), Some(&bounds));
        probe.nanos_left = self.fresh_probe().nanos_left;
        let near = Search::new(&mut probe, &self.here, &self.scales).lowest;
        let is_as_low = near.cost - self.ahead.lowest.cost <= ZERO * self.gain() + self.here.rounding();
        (is_as_low && self.recent_states().all(|state| self.is_near(state, &near))).then_some(near)
    }

    pub fn unstable_nearby(&mut self) -> Option<Unstable> {
        let here = self.here.clone();
        (!self.objective().is_convex() && !self.probe.is_sampled())
            .then(|| Unstable::near(self.fresh_probe(), &here))?
    }

    /// A saddle or a maximum that the search rolled off.
    fn on_saddle(&mut self) -> Option<Finding> {
        let allowed = LINGERING * self.fall().abs();
        let is_staying = |state: &State| (self.cost(state) - self.here.cost).abs() <= allowed;
        let is_just_there = self.run.last_step().is_some_and(|last| self.is_batched() || !is_staying(&last.before));
        if is_just_there && self.settings.search().is_none() || !self.recent_states().all(is_staying) {
            return None;
        }
        let Unstable { level, height } = self.unstable_nearby()?;
        let is_there = height <= allowed.min(LINGERING * self.gain()) + self.here.rounding();
        let scales = self.scales.clone();
        let shape =
            is_there.then(|| LocalShape::at(self.fresh_probe(), &level, &scales, &vec![0.0; scales.len()]))??;
        Some(unstable(shape.lower?, shape.rises, shape.has_level_line || shape.has_level_side))
    }
}

fn unstable(lower: Point, rises: bool, is_level: bool) -> Finding {
    match (rises, lower.theta.len()) {
        (true, 2..) => Finding::Saddle(lower),
        (false, _) if !is_level => Finding::Maximum(lower),
        _ => Finding::Ledge(lower),
    }
}
