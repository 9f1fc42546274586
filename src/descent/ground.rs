//! The ways in which the descent loop feels the slope under it.

use super::design::Design;
use super::evaluator::{Evaluator, Scratch};
use super::{Loss, Objective};
use crate::formula::{Rows, Tape};

pub(super) trait Ground {
    /// A batched ground gives the next batch's gradient, and no cost. Any other gives both over all rows.
    const BATCHED: bool;
    /// Whether the descent is known to be plain, with no bounds. With no other choice left in the loop, the compiler
    /// keeps θ in registers.
    const PLAIN: bool = false;
    /// Whether the rate is known to be fixed.
    const STEADY: bool = false;

    fn feel(&mut self, theta: &[f64], gradient: &mut [f64]) -> f64;

    /// The cost alone, for a search.
    fn cost(&mut self, theta: &[f64]) -> f64 {
        self.feel(theta, &mut vec![0.0; theta.len()])
    }
}

/// A formula with no data. A bare descent is both plain and steady.
pub(super) struct Function<'a, const BARE: bool> {
    pub tape: &'a Tape,
    pub registers: Vec<f64>,
}

impl<const BARE: bool> Ground for Function<'_, BARE> {
    const BATCHED: bool = false;
    const PLAIN: bool = BARE;
    const STEADY: bool = BARE;

    #[inline(always)]
    fn feel(&mut self, theta: &[f64], gradient: &mut [f64]) -> f64 {
        self.registers[..theta.len()].copy_from_slice(theta);
        self.tape.run(&mut self.registers);
        (0..theta.len()).for_each(|index| gradient[index] = self.tape.output(&self.registers, 1 + index));
        self.tape.output(&self.registers, 0)
    }
}

/// All of the rows.
impl Ground for &mut Evaluator<'_> {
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

/// Batches of a model that is linear in its parameters.
pub(super) struct LinearRows<'a> {
    pub design: Design<'a>,
    pub mean: bool,
    pub batches: Batches<'a>,
    /// The penalty's gradient, with its registers.
    pub penalty: Option<(&'a Tape, Vec<f64>)>,
}

impl Ground for LinearRows<'_> {
    const BATCHED: bool = true;

    #[inline(always)]
    fn feel(&mut self, theta: &[f64], gradient: &mut [f64]) -> f64 {
        let batch = self.batches.next();
        self.design.gradient(theta, batch[0], gradient, false);
        if batch.len() > 1 {
            for row in &batch[1..] {
                self.design.gradient(theta, *row, gradient, true);
            }
            if self.mean {
                gradient.iter_mut().for_each(|total| *total /= batch.len() as f64);
            }
        }
        if let Some((tape, registers)) = &mut self.penalty {
            registers[..theta.len()].copy_from_slice(theta);
            tape.run(registers);
            (0..theta.len()).for_each(|index| gradient[index] += tape.output(registers, index));
        }
        f64::NAN
    }
}

/// Stochastic descent at its plainest: least squares, a row at a time, with no penalty.
pub(super) struct OneRow<'a, const STEADY: bool> {
    pub design: Design<'a>,
    pub rows: std::slice::Iter<'a, u32>,
}

impl<const STEADY: bool> Ground for OneRow<'_, STEADY> {
    const BATCHED: bool = true;
    const PLAIN: bool = true;
    const STEADY: bool = STEADY;

    #[inline(always)]
    fn feel(&mut self, theta: &[f64], gradient: &mut [f64]) -> f64 {
        let row = self.rows.next().copied().unwrap_or_default();
        // Naming the loss here leaves the compiler no other to provide for.
        Design { loss: Loss::Squared, ..self.design }.gradient(theta, row, gradient, false);
        f64::NAN
    }
}
