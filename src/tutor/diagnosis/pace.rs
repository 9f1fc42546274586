//! Whether a run that is going downhill is slow, and what holds it back.

use super::ground::Ground;
use super::motion::{inertia, is_adaptive};
use super::trend::{milestone, state_at};
use super::way::End;
use super::{Case, Finding};
use crate::descent::{Reduce, Scale, Search, rung_below};
use crate::tutor::diagnosis::method::{KindOfMethod, Method, Rule};
use crate::tutor::vector::{dot, length};

/// A run is slow when each step covers less than this share of the way left …
const SLOW: f64 = 0.01;
/// … or less than this share, if its steps are too few to get most of the way.
const UNHURRIED: f64 = 0.03;

#[derive(Clone, Debug, PartialEq)]
pub enum Brake {
    SmallRate,
    /// The rate has come down too soon.
    Decay,
    /// AdaGrad's sum of squares has grown too large.
    Squares,
    /// The ground is steeper further on.
    Plateau,
    /// The ground is nearly level, and curves up one way and down another.
    Saddle,
    /// The slope fades faster than the distance, as that of x⁴ does.
    FlatBottom,
    /// A search can take no step from a corner that is not the bottom.
    Corner,
    /// A bound cuts Newton's step short along one parameter, and so spoils it for the others.
    Clamp,
    /// The walls curve over so many times more sharply than the floor.
    Valley {
        ratio: f64,
    },
    /// A valley that these columns of the model make.
    Scale {
        features: Vec<usize>,
    },
}

impl Case<'_> {
    /// The share of the way left that a step covers. On a parabola it is rate × curvature.
    pub fn pace(&self) -> f64 {
        let (settings, ground, gain) = (self.settings(), &self.ground, self.way.gain);
        let slope = length(&ground.gradient);
        if settings.kind_of_method() == Method::PLAIN && settings.batching.is_none() {
            // A slope that does not fade takes the run all the way, not just ever closer.
            let steady = if ground.sharpest() == 0.0 { 6.0 } else { 1.0 };
            return steady * self.run.rate() * slope * (slope / gain) / 2.0;
        }
        let end = milestone(self.run.step(), 3);
        if settings.batching.is_some()
            && let Some((high, low)) = self.unfinished(end / 2).zip(self.unfinished(end))
        {
            return (high / low).ln() / end as f64;
        }
        let [from, to] = [end / 2, end].map(|step| state_at(self.run, step));
        let lowest = ground.terrain.cost(self.state) - gain;
        let [high, low] = [from, to].map(|state| ground.terrain.cost(state) - lowest);
        let warmed_up = match settings.kind_of_method() {
            Method::Rule(Rule::Momentum { momentum } | Rule::Nesterov { momentum }) if momentum < 1.0 => {
                1.0 - momentum.powf(0.75 * end as f64)
            }
            _ => 1.0,
        };
        (high / low).ln() / (2.0 * (to.step - from.step) as f64 * warmed_up)
    }

    /// The share of the way left that the rate should cover in a step, on ground of this curvature. An adaptive
    /// method's rate says nothing of that.
    pub fn pull(&self, curvature: f64) -> f64 {
        let (method, rate) = (self.settings().kind_of_method(), self.state.rate * self.batch_share());
        if is_adaptive(method) {
            0.0
        } else {
            (rate * curvature / (1.0 - inertia(method))).min((1.0 - inertia(method)) / 2.0)
        }
    }

    /// The share of the whole gradient that a step follows on average. A summed batch is not scaled up.
    pub fn batch_share(&self) -> f64 {
        let summed = self.settings().batching.filter(|_| self.run.objective().reduce() == Reduce::Sum);
        summed.map_or(1.0, |batching| batching.size as f64 / batching.rows as f64)
    }

    /// The curvature along the way that is left.
    fn floor(&self) -> f64 {
        -dot(&self.ground.gradient, &self.way.to) / length(&self.way.to).powi(2)
    }

    /// The curvature along the gradient.
    fn bend_ahead(&self) -> f64 {
        let slope = length(&self.ground.gradient);
        self.ground.axes.iter().map(|axis| axis.curvature * (axis.slope / slope).powi(2)).sum()
    }

    fn is_cornered(&self) -> bool {
        let terrain = self.ground.terrain;
        self.settings().kind_of_method().seeks_its_rate()
            && terrain.has_corners
            && self.way.end == End::Bottom
            && self.way.gain < 1e-6 * (self.first_cost() - terrain.cost(self.state))
            && self.ground.newton(true).is_none_or(|step| length(&step) > 100.0 * length(&self.way.to))
    }

    pub fn slowness(&self) -> Option<Finding> {
        let (settings, pace) = (self.settings(), self.pace());
        let is_slow = match settings.batching {
            None if self.is_cornered() => true,
            // Where the ground falls away, short steps soon grow long.
            None if settings.kind_of_method() == Method::PLAIN && self.run.rate() * self.bend_ahead() < -0.25 => false,
            // A few batches say little, and each is cheap.
            Some(_) if self.run.step() < 16 => false,
            Some(_) => {
                // Noise can hide a healthy pace, so the rate must be too small for the ground as well.
                let pace = pace.max(self.pull(self.floor()));
                let steps = if self.is_rate_falling() { 2 * self.state.step } else { settings.steps };
                pace * (steps as f64) < 0.5 && pace < SLOW / 3.0
            }
            None if settings.kind_of_method() != Method::PLAIN && self.state.step < 8 => pace < SLOW / 5.0,
            // Adam's steps keep their length, and so take the run all the way.
            None if is_adaptive(settings.kind_of_method()) => pace < SLOW / 3.0,
            None => pace < SLOW || (pace < UNHURRIED && pace * (settings.steps as f64) < 1.0),
        };
        let is_finding_its_rate =
            settings.kind_of_method() == Method::Search(Search::DoubleHalve) && self.run.step() < 24;
        (is_slow && !is_finding_its_rate).then(|| Finding::Slow(self.brake()))
    }

    pub fn brake(&self) -> Brake {
        let (settings, ground, terrain) = (self.settings(), &self.ground, self.ground.terrain);
        let is_newton = settings.kind_of_method() == Method::Search(Search::Newton);
        let ratio = ground.axes.last().map_or(1.0, |wall| wall.curvature / self.floor());
        let is_valley = ground.axes.len() > 1 && ratio > 30.0 && !is_newton;
        let has_faded = || {
            let is_far = ground.newton(true).is_some_and(|step| length(&self.way.to) > 1.8 * length(&step));
            is_far
                && length(&ground.gradient) < (0.2 * length(&terrain.objective().gradient(settings.start()))).min(1.0)
        };
        // How near the rate is to the most that the walls allow.
        let strain =
            self.state.rate * self.batch_share() * ground.sharpest() / (1.0 - inertia(settings.kind_of_method()));
        // A higher rate runs again from the start, so the walls there must allow it too.
        let has_room = || {
            let at_start = || terrain.objective().max_stable_rate(settings.start());
            !is_adaptive(settings.kind_of_method())
                && ((strain < 0.03 && ratio < 1e3) || (strain < 0.5 && ratio < 100.0))
                && at_start().is_none_or(|limit| 3.0 * self.state.rate * self.batch_share() < limit)
        };
        let features = if is_valley { badly_scaled(ground) } else { Vec::new() };
        // The skirt of a dip curves both ways too, but hardly at all along its rim.
        let is_saddle = ground.axes.first().zip(ground.axes.last()).is_some_and(|(down, up)| {
            // Twin parameters get the same slopes, so the gradient never points along the way that parts them.
            let is_unseen = down.slope.abs() < 1e-6 * length(&ground.gradient);
            -down.curvature > up.curvature * if is_unseen { 1e-6 } else { 0.02 }
                && up.curvature > 0.3 * down.curvature.abs()
        });
        if self.is_cornered() {
            Brake::Corner
        } else if self.is_clamped() {
            Brake::Clamp
        } else if is_saddle && strain > 0.03 {
            Brake::Saddle
        } else if self.way.steepening > 5.0 && !is_newton && !is_adaptive(settings.kind_of_method()) {
            Brake::Plateau
        } else if self.way.end == End::Bottom && has_faded() && !self.is_rate_falling() && features.is_empty() {
            Brake::FlatBottom
        } else if is_valley && !has_room() {
            if features.is_empty() { Brake::Valley { ratio: rung_below(ratio) } } else { Brake::Scale { features } }
        } else if self.is_rate_falling() && self.run.rate() < 0.3 * settings.rate.at(0, 0) {
            Brake::Decay
        } else if matches!(settings.kind_of_method(), Method::Rule(Rule::Adagrad { .. })) {
            Brake::Squares
        } else {
            Brake::SmallRate
        }
    }
}

/// The model's columns that lie far from 0 or spread far more or less than 1, the worst first.
fn badly_scaled(ground: &Ground) -> Vec<usize> {
    let settings = ground.terrain.settings;
    let Some(fit) = settings.objective.fit().filter(|_| settings.keys.standardize != Some(true)) else {
        return Vec::new();
    };
    // Only a polynomial with an intercept is the same model once its columns are standardized.
    let factors = (0..ground.theta.len()).map(|index| settings.objective.prediction_slope_formula(index, 200));
    let factors: Vec<String> = factors.collect::<Option<_>>().unwrap_or_default();
    let has = |wanted: &str| factors.iter().any(|factor| factor == wanted);
    let is_power = |factor: &str| {
        fit.features().iter().any(|feature| {
            has(&feature.name) && factor.trim_end_matches(['²', '³', '⁴', '⁵', '⁶', '⁷', '⁸', '⁹']) == feature.name
        })
    };
    if !has("1") || !factors.iter().all(|factor| factor == "1" || is_power(factor)) {
        return Vec::new();
    }
    let badness = |feature: usize| {
        let column = fit.column(feature);
        let spread: Vec<f64> = column.iter().step_by(column.len() / 500 + 1).copied().collect();
        let Scale { mean, sd } = Scale::of(&spread);
        let is_flag = spread.iter().all(|value| *value == 0.0 || *value == 1.0);
        if sd > 0.0 && !is_flag { (mean.hypot(sd) / sd).max(1.0 / sd / 2.0).max(mean.hypot(sd)) } else { 0.0 }
    };
    let mut features: Vec<(usize, f64)> = (0..fit.features().len()).map(|index| (index, badness(index))).collect();
    features.sort_by(|a, b| b.1.total_cmp(&a.1));
    features.into_iter().filter(|(_, badness)| *badness > 3.0).map(|(index, _)| index).collect()
}
