//! The ground at one point: its slope, and how it bends along each principal direction.

use crate::descent::{Objective, Settings, State};
use crate::tutor::vector::{dot, length, moved};

/// The nanoseconds that a diagnosis may spend on evaluating the cost. A larger table is judged by a sample.
const BUDGET: usize = 3_000_000;
/// About how many gradients a diagnosis takes, besides the curvature, which takes one for each parameter.
const GRADIENTS: usize = 40;
/// The most rows in a sample.
const SAMPLE: usize = 2000;

/// The cost as the diagnosis evaluates it: the run's own, or else its estimate from a sample of the rows.
pub struct Terrain<'a> {
    pub settings: &'a Settings,
    sample: Option<Objective>,
    pub has_corners: bool,
}

impl<'a> Terrain<'a> {
    pub fn new(settings: &'a Settings) -> Self {
        let (objective, parameters) = (&settings.objective, settings.names().len());
        // A quadratic cost has one curvature and an exact minimum, so there is no way down to feel out.
        let gradients = if objective.is_quadratic() { 3 } else { GRADIENTS + parameters };
        let excess = objective.estimated_nanos(None) as f64 * gradients as f64 / BUDGET as f64;
        // Once exactness is given up, more rows buy little.
        let enough = |rows: usize| ((rows as f64 / excess / 4.0) as usize).min(SAMPLE).max(3 * parameters);
        let rows = objective.rows().filter(|_| excess > 1.0).map(enough);
        Self { settings, sample: rows.and_then(|rows| objective.sample(rows)), has_corners: objective.has_corners() }
    }

    pub fn objective(&self) -> &Objective {
        self.sample.as_ref().unwrap_or(&self.settings.objective)
    }

    pub fn is_sampled(&self) -> bool {
        self.sample.is_some()
    }

    /// Steps over all rows know their cost already, so only batched ones have it estimated.
    pub fn cost(&self, state: &State) -> f64 {
        let sample = self.sample.as_ref().filter(|_| self.settings.batching.is_some());
        sample.map_or_else(|| state.cost(&self.settings.objective), |sample| sample.cost(&state.parameters))
    }

    pub fn allows(&self, theta: &[f64]) -> bool {
        self.settings.bounds.iter().flatten().zip(theta).all(|(range, value)| range.contains(*value))
    }

    /// The gradient, less each part that pushes a parameter against a bound that it rests on.
    pub fn free(&self, theta: &[f64], gradient: &[f64]) -> Vec<f64> {
        (0..theta.len()).map(|index| if self.pins(index, theta, gradient) { 0.0 } else { gradient[index] }).collect()
    }

    fn pins(&self, index: usize, theta: &[f64], gradient: &[f64]) -> bool {
        let (value, slope) = (theta[index], gradient[index]);
        let range = self.settings.bounds.as_ref().map(|bounds| bounds[index]);
        range.is_some_and(|range| (value == range.low && slope > 0.0) || (value == range.high && slope < 0.0))
    }
}

/// A principal direction, with the cost's curvature and slope along it.
pub struct Axis {
    pub direction: Vec<f64>,
    pub curvature: f64,
    pub slope: f64,
}

pub struct Ground<'a> {
    pub terrain: &'a Terrain<'a>,
    pub theta: &'a [f64],
    pub gradient: Vec<f64>,
    /// The parameters that a bound holds. The gradient and the axes leave them out.
    pub pinned: Vec<usize>,
    /// From least curvature to greatest. Empty where the curvature has no value.
    pub axes: Vec<Axis>,
}

impl<'a> Ground<'a> {
    pub fn new(terrain: &'a Terrain<'a>, theta: &'a [f64], gradient: &[f64]) -> Self {
        let (pinned, free): (Vec<usize>, Vec<usize>) =
            (0..theta.len()).partition(|index| terrain.pins(*index, theta, gradient));
        let curvature = terrain.objective().curvature(theta).filter(|_| !free.is_empty());
        let curvature = curvature.and_then(|all| if pinned.is_empty() { Some(all) } else { all.along(&free) });
        let axes = curvature.iter().flat_map(|curvature| curvature.values.iter().zip(&curvature.directions));
        let axis = |(curvature, parts): (&f64, &Vec<f64>)| {
            let mut direction = vec![0.0; theta.len()];
            free.iter().zip(parts).for_each(|(index, part)| direction[*index] = *part);
            Axis { slope: dot(gradient, &direction), curvature: *curvature, direction }
        };
        Self { terrain, theta, gradient: terrain.free(theta, gradient), pinned, axes: axes.map(axis).collect() }
    }

    pub fn is_level(&self) -> bool {
        self.gradient.iter().all(|slope| *slope == 0.0)
    }

    /// The largest curvature, of either sign.
    pub fn sharpest(&self) -> f64 {
        self.axes.iter().fold(0.0, |sharpest, axis| axis.curvature.abs().max(sharpest))
    }

    /// The axes whose slope is more than rounding error.
    pub fn tilted(&self) -> impl Iterator<Item = &Axis> {
        let noise = 1e-14 * (length(&self.gradient) + self.sharpest() * length(self.theta));
        self.axes.iter().filter(move |axis| axis.slope.abs() > noise)
    }

    /// Newton's step to where the slope would be 0, or with `downhill` the same distances, each taken downhill.
    /// `None` where the ground does not bend.
    pub fn newton(&self, downhill: bool) -> Option<Vec<f64>> {
        let flat = Some(1e-14 * self.sharpest()).filter(|flat| *flat > 0.0)?;
        let add = |step: Vec<f64>, axis: &Axis| {
            let sign = if downhill { 1.0 } else { axis.curvature.signum() };
            moved(&step, &axis.direction, -sign * axis.slope / axis.curvature.abs().max(flat))
        };
        Some(self.tilted().fold(vec![0.0; self.theta.len()], add)).filter(|step| length(step).is_finite())
    }
}
