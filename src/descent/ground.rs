//! The ways in which the descent loop feels the slope under it.

use super::evaluator::{Evaluator, Scratch};
use super::{Loss, Objective};
use crate::formula::{Op, Rows, Tape};

pub(super) trait Ground {
    /// A batched ground gives the next batch's gradient, and no cost. Any other gives both over all rows.
    const BATCHED: bool;

    fn feel(&mut self, theta: &[f64], gradient: &mut [f64]) -> f64;

    /// The cost alone, for a search.
    fn cost(&mut self, theta: &[f64]) -> f64 {
        self.feel(theta, &mut vec![0.0; theta.len()])
    }
}

/// A formula with no data.
pub(super) struct Function<'a> {
    pub tape: &'a Tape,
    pub registers: Vec<f64>,
}

impl Ground for Function<'_> {
    const BATCHED: bool = false;

    #[inline(always)]
    fn feel(&mut self, theta: &[f64], gradient: &mut [f64]) -> f64 {
        self.registers[..theta.len()].copy_from_slice(theta);
        self.tape.run(&mut self.registers);
        let mut outputs = self.tape.outputs(&self.registers);
        let cost = outputs.next().unwrap_or(f64::NAN);
        gradient.iter_mut().zip(outputs).for_each(|(slope, output)| *slope = output);
        cost
    }
}

/// All of the rows.
impl Ground for Evaluator<'_> {
    const BATCHED: bool = false;

    fn feel(&mut self, theta: &[f64], gradient: &mut [f64]) -> f64 {
        self.cost_and_gradient(theta, gradient)
    }

    fn cost(&mut self, theta: &[f64]) -> f64 {
        Evaluator::cost(self, theta)
    }
}

/// The batches that are left in a pass.
pub(super) struct Batches<'a> {
    pub rest: &'a [u32],
    pub size: usize,
}

impl<'a> Batches<'a> {
    #[inline(always)]
    fn next(&mut self) -> &'a [u32] {
        let batch;
        (batch, self.rest) = self.rest.split_at(self.size.min(self.rest.len()));
        batch
    }
}

/// Batches of any cost.
pub(super) struct AnyRows<'a> {
    pub objective: &'a Objective,
    pub scratch: &'a mut Scratch,
    pub batches: Batches<'a>,
}

impl Ground for AnyRows<'_> {
    const BATCHED: bool = true;

    fn feel(&mut self, theta: &[f64], gradient: &mut [f64]) -> f64 {
        self.scratch.batch_gradient(self.objective, theta, Rows::Listed(self.batches.next()), gradient);
        f64::NAN
    }
}

/// Batches of a model that is linear in its parameters, with no penalty.
pub(super) struct LinearRows<'a> {
    /// For each row: what multiplies each parameter, the model's value at θ = 0, and the target.
    pub design: &'a [f64],
    pub loss: Loss,
    pub mean: bool,
    pub batches: Batches<'a>,
}

impl LinearRows<'_> {
    /// The row's factors, and the slope of its loss along its prediction.
    #[inline(always)]
    fn row(&self, theta: &[f64], row: u32) -> (&[f64], f64) {
        let width = theta.len();
        let values = &self.design[row as usize * (width + 2)..][..width + 2];
        let (factors, offset, target) = (&values[..width], values[width], values[width + 1]);
        // Four running sums shorten the chain of additions that each step waits on. Adding to −0 costs nothing.
        let mut sums = [-0.0, -0.0, -0.0, offset];
        for (index, (factor, theta)) in factors.iter().zip(theta).enumerate() {
            sums[index % 4] += factor * theta;
        }
        let prediction = (sums[0] + sums[1]) + (sums[2] + sums[3]);
        let slope = match self.loss {
            Loss::Squared => prediction - target,
            Loss::Absolute => Op::Sign.apply(prediction - target, 0.0),
            Loss::Logistic => Op::Sigmoid.apply(prediction, 0.0) - target,
        };
        (factors, slope)
    }
}

impl Ground for LinearRows<'_> {
    const BATCHED: bool = true;

    #[inline(always)]
    fn feel(&mut self, theta: &[f64], gradient: &mut [f64]) -> f64 {
        let batch = self.batches.next();
        let (factors, slope) = self.row(theta, batch[0]);
        gradient.iter_mut().zip(factors).for_each(|(total, factor)| *total = slope * factor);
        if batch.len() > 1 {
            for row in &batch[1..] {
                let (factors, slope) = self.row(theta, *row);
                gradient.iter_mut().zip(factors).for_each(|(total, factor)| *total += slope * factor);
            }
            if self.mean {
                gradient.iter_mut().for_each(|total| *total /= batch.len() as f64);
            }
        }
        f64::NAN
    }
}
