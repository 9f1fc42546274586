//! Whether a run is slow, and what holds it back.

use super::evidence::Evidence;
use super::finding::{Cause, Column};
use super::landscape::{LineEnd, LineProbe, SearchEnd};
use super::terms::Terms;
use super::trend::Trend;
use crate::descent::{Feature, Reduce, Scale, State};
use crate::tutor::response::step_per_slope;
use crate::tutor::vector::{between, dot, length};

/// A run is slow if each step covers under the first share of the way left while most of the cost is still to lose,
/// or under the second while as many steps again would not cover nine tenths of it.
const SLOW: [f64; 2] = [0.01, 0.03];
/// A cause is named if it makes a difference of this factor.
const MUCH: f64 = 10.0;
/// The walls of a narrow valley curve so many times as sharply as its floor. At the second, no rate is quick.
const VALLEY: [f64; 2] = [30.0, 1e4];

impl Evidence<'_> {
    pub fn is_slow(&self, trend: &Trend) -> bool {
        let pace = trend.pace(self.ahead.lowest.cost);
        let has_far_to_go = self.gain() > SLOW[0] * self.fall();
        let falls_short = pace * (self.settings.steps as f64) < MUCH.ln();
        let is_measured = self.gain() > self.here.rounding() && (!self.is_batched() || self.run.step() >= 8);
        // A classifier or a network seldom has a bottom to reach. It does well while each doubling of the steps pays.
        let has_no_bottom = self.ahead.end != SearchEnd::StrictBottom && self.is_classifier_or_network();
        let is_paying = trend.fall() / trend.steps() * self.run.step() as f64 > self.here.cost / MUCH.sqrt();
        is_measured
            && !(has_no_bottom && is_paying)
            && (pace.is_nan() || (pace < SLOW[0] && has_far_to_go) || (pace < SLOW[1] && falls_short))
    }

    pub fn cause_of_slowness(&mut self) -> Cause {
        let line = self.own_line();
        let steps = (self.run.step() - self.earlier().step) as f64;
        let share = 1.0 / (line.distance * steps + 1.0);
        let are_steps_short = share < 1.0 / MUCH;
        let strain = self.strain(self.run.state());
        let has_room = strain.is_some_and(|strain| strain < 1.0 / MUCH);

        if let Some(cause) = self.stuck() {
            return cause;
        }
        if !has_room
            && self.unstable_nearby().is_some_and(|saddle| saddle.height < self.gain() / MUCH.powi(2))
            && self.scales.len() > 1
        {
            return Cause::NearSaddle;
        }
        // Only a very slight slope holds back a rule that divides by the slope's size.
        let steepening = self.steepening(&line);
        if steepening > if step_per_slope(self.settings).is_some() { MUCH } else { MUCH.powi(6) } {
            return Cause::Plateau { steepening };
        }
        let rates = self.run.history().iter().map(|bucket| bucket.extremes.rate.high);
        let decay = self.run.rate() / rates.fold(0.0, f64::max);
        let has_decayed = self.settings.rate.fixed().is_none() && decay < 1.0 / MUCH.sqrt();
        // A higher rate runs again from the start, so the start must allow it too.
        let start = &self.run.history()[0].start;
        let start_has_room = self.strain(start).is_none_or(|strain| strain < 1.0 / MUCH) || has_decayed;
        let is_capped = if strain.is_some() { !(has_room && start_has_room) } else { !are_steps_short };
        if let Some(ratio) = self.valley_ratio().filter(|ratio| *ratio > VALLEY[usize::from(!is_capped)])
            && (is_capped || (strain.is_some() && self.objective().is_quadratic()))
        {
            return Cause::Valley { ratio, column: self.badly_scaled_column(ratio) };
        }
        if has_decayed && are_steps_short {
            return Cause::Decay { share: decay };
        }
        let faded = length(&self.probe.downhill(&self.here)) / length(start.gradient());
        if has_room && faded < 1.0 / MUCH && !start_has_room {
            return Cause::FadedSlope { share: faded };
        }
        let is_still = self.run.last_step().is_some_and(|last| last.before.parameters == self.here.theta);
        match self.shrinking() {
            _ if is_still && self.earlier().parameters == self.here.theta => Cause::Unmoved,
            Some(share) if share < 1.0 / MUCH.sqrt() && strain.is_none() => Cause::ShrunkSteps { share },
            _ if are_steps_short => Cause::ShortSteps { share, is_rate: has_room && !self.is_batched() },
            _ if self.here.cost - line.lowest.cost < self.gain() / MUCH => Cause::OffCourse,
            _ => Cause::Unknown,
        }
    }

    /// How many times steeper the cost gets, straight on or else the way that it curves down most.
    fn steepening(&mut self, own: &LineProbe) -> f64 {
        let of = |line: &LineProbe| if line.end == LineEnd::Edge { 1.0 } else { line.steepening };
        if of(own) > MUCH || self.objective().is_convex() {
            return of(own);
        }
        let here = self.here.clone();
        let Some(other) = LineProbe::curving_down(self.fresh_probe(), &here) else { return 1.0 };
        // A line along the top of a ridge starts level however steep the ground is, so it is the whole slope that counts.
        let way = between(&here.theta, &other.lowest.theta);
        let share_of_slope = dot(&here.gradient, &way).abs() / length(&here.gradient) / length(&way);
        let steepening = of(&other) * share_of_slope;
        let is_worthwhile = here.cost - other.lowest.cost > self.gain() / MUCH.powi(2);
        if steepening > MUCH.powi(3) && is_worthwhile { steepening } else { 1.0 }
    }

    fn stuck(&self) -> Option<Cause> {
        let entries = || 0..self.scales.len();
        let downhill = self.probe.downhill(&self.here);
        let lately = between(&self.earlier().parameters, &self.here.theta);
        let has_stopped = entries().all(|entry| lately[entry].abs() <= 1e-6 * self.travelled[entry]);
        let is_on_bound = |entry: usize| {
            let bound = self.probe.bound(entry);
            [bound.low, bound.high].contains(&self.here.theta[entry])
        };
        let is_frozen = |entry: &usize| {
            let step = self.run.rate() * downhill[*entry];
            self.travelled[*entry] == 0.0 && self.here.theta[*entry] + step / MUCH != self.here.theta[*entry]
        };
        match self.settings.search() {
            Some(_) if has_stopped && self.objective().has_corners() => Some(Cause::StuckOnCorner),
            Some(_) if has_stopped && entries().any(is_on_bound) => Some(Cause::StuckOnBound),
            _ if self.settings.built_in().is_none() && !self.is_batched() && self.run.step() > 1 => {
                entries().find(is_frozen).map(Cause::Frozen)
            }
            _ => None,
        }
    }

    /// The sharpest curvature at a point.
    fn sharpest(&self, theta: &[f64]) -> Option<f64> {
        let is_affordable = self.run.ending().is_some() || theta.len() * self.probe.gradient_nanos < 100_000;
        let limit =
            (is_affordable && !self.objective().has_corners()).then(|| self.probe.objective.curvature(theta))??;
        Some(limit.greatest().max(0.0))
    }

    /// The state's rate as a share of the most that plain descent could take there, for steps in proportion to the slope.
    fn strain(&self, state: &State) -> Option<f64> {
        let summed_batch = self.settings.batching.filter(|_| self.objective().reduce() == Reduce::Sum);
        let batch_share = summed_batch.map_or(1.0, |batching| batching.size as f64 / batching.rows as f64);
        Some(step_per_slope(self.settings)? * state.rate * batch_share * self.sharpest(&state.parameters)? / 2.0)
    }

    /// The sharpest curvature here, over that of a parabola down to the lowest point ahead.
    fn valley_ratio(&self) -> Option<f64> {
        let floor = 2.0 * self.gain() / length(&between(&self.here.theta, &self.ahead.lowest.theta)).powi(2);
        let ratio = self.sharpest(&self.here.theta).filter(|_| self.scales.len() > 1)? / floor;
        let curvature = self.probe.objective.curvature(&self.here.theta)?;
        let flattest = curvature.values.iter().fold(f64::INFINITY, |flattest, value| value.abs().min(flattest));
        Some(ratio.min(curvature.greatest() / flattest)).filter(|ratio| ratio.is_finite())
    }

    /// The column of a linear model whose distance from 0, or whose spread, accounts for most of a valley's narrowness.
    fn badly_scaled_column(&self, ratio: f64) -> Option<Column> {
        let fit = self.probe.objective.fit().filter(|fit| fit.is_linear())?;
        let terms = Terms::of(fit, self.scales.len());
        let column = |(index, feature): (usize, &Feature)| {
            let values = fit.column(index);
            let spread: Vec<f64> = values.iter().step_by(values.len() / 1000 + 1).copied().collect();
            let Scale { mean, sd } = terms.rescaled(values, Scale::of(&spread));
            Column { name: feature.name.clone(), mean, sd }
        };
        // The ratio of the curvatures for a line in this column alone.
        let own_ratio = |column: &Column| (1.0 + column.mean.powi(2) + column.sd.powi(2)).powi(2) / column.sd.powi(2);
        let columns = fit.features().iter().enumerate().map(column).filter(|column| column.sd > 0.0);
        let worst = columns.max_by(|a, b| own_ratio(a).total_cmp(&own_ratio(b)))?;
        (own_ratio(&worst) > VALLEY[0].max(ratio / MUCH.powi(2))).then_some(worst)
    }

    /// The last step over the first, each for a slope of 1.
    fn shrinking(&self) -> Option<f64> {
        let per_slope = |from: &State, to: &State| {
            let slope = length(from.gradient());
            -dot(from.gradient(), &between(&from.parameters, &to.parameters)) / slope / slope
        };
        let (history, last) = (self.run.history(), self.run.last_step().filter(|_| !self.is_batched())?);
        let first = per_slope(&history[0].start, &history[1].start);
        (first > 0.0).then(|| per_slope(&last.before, &last.after).abs() / first)
    }
}
