//! Where a run stands after some steps, and one step between two such states.

use std::sync::OnceLock;

use super::{Objective, Settings};

/// Everything needed to go on from a step.
#[derive(Clone, Debug)]
pub struct State {
    pub step: u64,
    pub parameters: Vec<f64>,
    /// The rate of the step that led here; at step 0, the first rate.
    pub rate: f64,
    /// The points that a search refused during the step that led here.
    pub refused: u32,
    /// Each parameter's velocity, or Adam's running mean of its gradient.
    pub velocity: Vec<f64>,
    /// Each parameter's sum, or running mean, of squared gradients.
    pub squares: Vec<f64>,
    /// With all rows, the gradient here. With batches, the gradient of the batch that led here.
    pub(super) gradient: Vec<f64>,
    /// Where the current pass began, which `tolerance` measures from.
    pub(super) anchor: Vec<f64>,
    /// Batched steps never compute the whole cost, so it waits until it is asked for.
    pub(super) cost: OnceLock<f64>,
    pub(super) holdout: OnceLock<Option<f64>>,
}

impl State {
    pub(super) fn first(parameters: Vec<f64>, cost: f64, gradient: Vec<f64>, rate: f64) -> Self {
        let zeros = vec![0.0; parameters.len()];
        Self {
            step: 0,
            rate,
            refused: 0,
            velocity: zeros.clone(),
            squares: zeros,
            gradient,
            anchor: parameters.clone(),
            parameters,
            cost: cost.into(),
            holdout: OnceLock::new(),
        }
    }

    /// With all rows, the gradient here. With batches, the gradient of the batch that led here.
    pub fn gradient(&self) -> &[f64] {
        &self.gradient
    }

    /// The cost over all rows. With batches the first call computes it.
    pub fn cost(&self, objective: &Objective) -> f64 {
        *self.cost.get_or_init(|| objective.cost(&self.parameters))
    }

    /// The loss on the held-out table, if there is one and the loss has a value. The first call computes it.
    pub fn holdout(&self, objective: &Objective) -> Option<f64> {
        *self.holdout.get_or_init(|| objective.holdout(&self.parameters))
    }
}

#[derive(Clone, Debug)]
pub struct Step {
    pub before: State,
    pub after: State,
    /// The batch, as indices into the objective's rows. `None` for all rows.
    pub rows: Option<Vec<u32>>,
}

impl Step {
    /// The gradient that the step followed, at the parameters before it.
    pub fn gradient(&self) -> &[f64] {
        if self.rows.is_some() { &self.after.gradient } else { &self.before.gradient }
    }

    /// Where a plain step at this step's rate lands: the point that double-halve tried, whether or not it moved.
    pub fn tried(&self, settings: &Settings) -> Vec<f64> {
        settings.stepped(&self.before.parameters, self.gradient(), self.after.rate)
    }

    /// How far the parameters moved.
    pub fn length(&self) -> f64 {
        distance(&self.before.parameters, &self.after.parameters)
    }
}

#[inline(always)]
pub(super) fn distance(from: &[f64], to: &[f64]) -> f64 {
    from.iter().zip(to).map(|(from, to)| (to - from) * (to - from)).sum::<f64>().sqrt()
}
