//! Evaluates the cost for a diagnosis: within the bounds, within a budget, and on a sample if the table is large.

use crate::descent::{Evaluator, Objective};
use crate::formula::Range;
use crate::tutor::vector::{between, dot, moved};

/// A gradient that takes more nanoseconds than this is estimated from a sample, which has at least so many rows.
const SLOW_GRADIENT: usize = 100_000;
const FEWEST_ROWS: usize = 200;
/// The nanoseconds that an evaluation takes besides its arithmetic.
const OVERHEAD: usize = 150;

#[derive(Clone, Debug, PartialEq)]
pub struct Point {
    pub theta: Vec<f64>,
    pub cost: f64,
    pub gradient: Vec<f64>,
}

impl Point {
    pub fn has_value(&self) -> bool {
        self.cost.is_finite() && self.gradient.iter().all(|slope| slope.is_finite())
    }

    /// How far rounding, of the cost and of θ, may have moved the cost.
    pub fn rounding(&self) -> f64 {
        let through_theta: f64 = self.theta.iter().zip(&self.gradient).map(|(x, slope)| (x * slope).abs()).sum();
        16.0 * f64::EPSILON * (self.cost.abs() + through_theta)
    }
}

/// The sample that stands in for an objective, if that is too slow to evaluate often.
pub fn sample_for(objective: &Objective) -> Option<Objective> {
    let (rows, nanos) = (objective.rows()?, objective.estimated_nanos(None));
    let wanted = (rows * SLOW_GRADIENT / nanos).max(FEWEST_ROWS);
    if 2 * wanted < rows { objective.sample(wanted) } else { None }
}

pub struct Probe<'a> {
    pub objective: &'a Objective,
    evaluator: Evaluator<'a>,
    bounds: Option<&'a [Range]>,
    /// For a sample: the whole table's cost and gradient less the sample's, at one point.
    correction: Option<Point>,
    pub gradient_nanos: usize,
    pub nanos_left: usize,
}

impl<'a> Probe<'a> {
    pub fn new(objective: &'a Objective, bounds: Option<&'a [Range]>) -> Self {
        let gradient_nanos = objective.estimated_nanos(None) + OVERHEAD + objective.names().len();
        Self { objective, evaluator: objective.evaluator(), bounds, correction: None, gradient_nanos, nanos_left: 0 }
    }

    /// Shifts and tilts a sample's cost so that it agrees with the whole table's at this point, in slope too.
    pub fn agree_with(&mut self, whole: &Point) {
        let own = self.at(whole.theta.clone());
        let gradient = between(&own.gradient, &whole.gradient);
        self.correction = Some(Point { theta: own.theta, cost: whole.cost - own.cost, gradient });
    }

    pub fn is_sampled(&self) -> bool {
        self.correction.is_some()
    }

    pub fn spend(&mut self, nanos: usize) {
        self.nanos_left = self.nanos_left.saturating_sub(nanos);
    }

    pub fn is_spent(&self) -> bool {
        self.nanos_left == 0
    }

    pub fn cost(&mut self, theta: &[f64]) -> f64 {
        self.evaluator.cost(theta) + self.correction_at(theta)
    }

    pub fn at(&mut self, theta: Vec<f64>) -> Point {
        self.spend(self.gradient_nanos);
        let mut gradient = vec![0.0; theta.len()];
        let cost = self.evaluator.cost_and_gradient(&theta, &mut gradient) + self.correction_at(&theta);
        if let Some(correction) = &self.correction {
            gradient = moved(&gradient, &correction.gradient, 1.0);
        }
        Point { theta, cost, gradient }
    }

    fn correction_at(&self, theta: &[f64]) -> f64 {
        self.correction.as_ref().map_or(0.0, |at| at.cost + dot(&at.gradient, &between(&at.theta, theta)))
    }

    pub fn bound(&self, entry: usize) -> Range {
        self.bounds.map_or(Range::ALL, |bounds| bounds[entry])
    }

    /// The point `from + times × direction`, kept within the bounds, and the cost's slope there as `times` grows.
    pub fn along(&mut self, from: &[f64], direction: &[f64], times: f64) -> (Point, f64) {
        let unbounded = moved(from, direction, times);
        let within = |(entry, value): (usize, &f64)| value.clamp(self.bound(entry).low, self.bound(entry).high);
        let point = self.at(unbounded.iter().enumerate().map(within).collect());
        let free = (0..from.len()).filter(|entry| point.theta[*entry] == unbounded[*entry]);
        let slope = free.map(|entry| point.gradient[entry] * direction[entry]).sum();
        (point, slope)
    }

    /// Whether the entry rests on a bound that its slope pushes it against.
    pub fn is_held(&self, point: &Point, entry: usize) -> bool {
        let (value, slope, bound) = (point.theta[entry], point.gradient[entry], self.bound(entry));
        (value <= bound.low && slope > 0.0) || (value >= bound.high && slope < 0.0)
    }

    /// Against the gradient, in the entries that no bound holds.
    pub fn downhill(&self, point: &Point) -> Vec<f64> {
        let part = |entry| if self.is_held(point, entry) { 0.0 } else { -point.gradient[entry] };
        (0..point.theta.len()).map(part).collect()
    }
}
