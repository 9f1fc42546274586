//! The methods that ask the whole cost more than its gradient before they move.

use super::state::{State, distance};
use crate::descent::objective::Programs;
use crate::descent::{MAX_SIZE, Search, Settings};

/// The most points that one step tries. Halving goes from the largest number to the smallest in fewer.
const MAX_TRIES: u32 = 2200;

/// Moves θ, and returns the length of the step that was tried. θ is left with no value where the step has none.
pub fn search(method: Search, settings: &Settings, state: &mut State, programs: &mut Programs) -> f64 {
    let mut line =
        Line { settings, programs, theta: &state.parameters, gradient: &state.gradient, cost: state.known_cost };
    let (rate, refused) = match method {
        _ if !line.gradient.iter().all(|slope| slope.is_finite()) => (f64::NAN, 0),
        Search::Newton => (state.rate, 0),
        Search::DoubleHalve => (state.rate, u32::from(line.cost_at(state.rate) >= line.cost)),
        Search::Backtracking => line.backtrack(state.rate),
        Search::Exact => (line.first_minimum(state.rate), 0),
    };
    let to = match method {
        Search::Newton => {
            let direction =
                settings.objective.curvature(line.theta).and_then(|curvature| curvature.divide(line.gradient));
            settings.stepped(line.theta, &direction.unwrap_or_else(|| vec![f64::NAN; line.theta.len()]), rate)
        }
        _ => line.point(rate),
    };
    let length = distance(&state.parameters, &to);
    if method != Search::DoubleHalve || refused == 0 {
        state.parameters = to;
    }
    (state.rate, state.refused) = (if rate.is_nan() { state.rate } else { rate }, refused);
    length
}

/// The fall in cost that backtracking asks of a step: armijo × η‖g‖², less any part of the step that a bound cuts off.
pub fn required_fall(settings: &Settings, theta: &[f64], gradient: &[f64], to: &[f64]) -> f64 {
    let promised: f64 = gradient.iter().zip(theta.iter().zip(to)).map(|(g, (from, to))| g * (from - to)).sum();
    settings.method_key("armijo").unwrap_or(0.0) * promised
}

/// The points θ − ηg, kept within the bounds, for each rate η.
struct Line<'a> {
    settings: &'a Settings,
    programs: &'a mut Programs,
    theta: &'a [f64],
    gradient: &'a [f64],
    cost: f64,
}

/// A rate, with the cost there and its slope along the line.
#[derive(Clone, Copy)]
struct Sample {
    rate: f64,
    cost: f64,
    slope: f64,
}

impl Line<'_> {
    fn point(&self, rate: f64) -> Vec<f64> {
        self.settings.stepped(self.theta, self.gradient, rate)
    }

    /// A point with no value counts as a rise.
    fn cost_at(&mut self, rate: f64) -> f64 {
        let cost = self.programs.cost(&self.settings.objective, &self.point(rate));
        if cost.is_finite() { cost } else { f64::INFINITY }
    }

    /// The first rate at which the cost falls enough, and how many were refused before it. If there is none, the rate
    /// is one that moves nothing.
    fn backtrack(&mut self, mut rate: f64) -> (f64, u32) {
        let (shrink, unmoved) = (self.settings.method_key("shrink").unwrap_or(0.5), self.point(0.0));
        for refused in 0..MAX_TRIES {
            let to = self.point(rate);
            if to == unmoved
                || self.cost_at(rate) <= self.cost - required_fall(self.settings, self.theta, self.gradient, &to)
            {
                return (rate, refused);
            }
            rate *= shrink;
        }
        (0.0, MAX_TRIES)
    }

    fn sample(&mut self, rate: f64) -> Sample {
        let (to, mut there) = (self.point(rate), self.gradient.to_vec());
        let cost = self.programs.both(&self.settings.objective, &to, None, &mut there);
        // An entry that a bound holds does not move along the line.
        let is_free = |entry: &usize| to[*entry] == self.theta[*entry] - rate * self.gradient[*entry];
        let slope = -(0..to.len()).filter(is_free).map(|entry| there[entry] * self.gradient[entry]).sum::<f64>();
        Sample { rate, cost: if cost.is_finite() { cost } else { f64::INFINITY }, slope }
    }

    /// Doubles the rate until a minimum lies behind it, and then closes in on that from both sides.
    fn first_minimum(&mut self, first_rate: f64) -> f64 {
        // Near a minimum, costs differ by less than their rounding, while slopes still show the way.
        let is_before =
            |next: Sample, last: Sample| next.slope < 0.0 && next.cost <= last.cost + 1e-12 * last.cost.abs();
        let (mut low, mut high) = (self.sample(0.0), self.sample(first_rate));
        if low.slope == 0.0 {
            return first_rate;
        }
        while is_before(high, low) {
            if self.point(high.rate).iter().any(|value| value.abs() > MAX_SIZE) || high.rate > f64::MAX / 2.0 {
                return high.rate;
            }
            (low, high) = (high, self.sample(2.0 * high.rate));
        }
        for attempt in 0..MAX_TRIES {
            // Where the slope would reach 0 if it changed evenly. Every other try halves, so that both ends close in.
            let secant = low.rate + (high.rate - low.rate) * low.slope / (low.slope - high.slope);
            let is_inside = |rate: f64| low.rate < rate && rate < high.rate;
            let middle = low.rate + (high.rate - low.rate) / 2.0;
            let is_settled = high.slope > 0.0 && !is_inside(secant) && high.cost <= low.cost.max(self.cost);
            if is_settled || !is_inside(middle) || self.point(low.rate) == self.point(high.rate) {
                break;
            }
            let next =
                self.sample(if attempt % 2 == 0 && high.slope > 0.0 && is_inside(secant) { secant } else { middle });
            if is_before(next, low) { low = next } else { high = next }
        }
        let is_high_nearer = high.slope.abs() < low.slope.abs() && high.cost <= low.cost + 1e-12 * low.cost.abs();
        if is_high_nearer { high.rate } else { low.rate }
    }
}
