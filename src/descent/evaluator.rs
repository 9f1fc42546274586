//! Computes an objective's cost and gradient again and again, without allocating.

use super::Objective;
use super::least_squares::Factor;
use super::objective::Data;
use crate::formula::{Lanes, Rows, Tape};

/// Up to this many rows, least squares is summed plainly: the factored form would turn a learner's 85000 into
/// 84999.99999999997.
const SMALL_TABLE: usize = 1000;

#[derive(Debug)]
pub struct Evaluator<'a> {
    objective: &'a Objective,
    factor: Option<&'a Factor>,
    pub(super) scratch: Scratch,
    /// The cost and then the gradient.
    totals: Vec<f64>,
}

/// Registers for the tapes of one objective.
#[derive(Clone, Debug, Default)]
pub(super) struct Scratch {
    /// For the cost alone, the cost with its gradient, and a batch's gradient, once each is asked for.
    value: Option<Lanes>,
    both: Option<Lanes>,
    batch: Option<Lanes>,
    registers: Vec<f64>,
}

impl<'a> Evaluator<'a> {
    pub(super) fn new(objective: &'a Objective) -> Self {
        Self::with(objective, false, Scratch::default())
    }

    /// One that factors even a small least-squares table, where speed matters more than the last digit.
    pub fn quick(objective: &'a Objective) -> Self {
        Self::with(objective, true, Scratch::default())
    }

    pub(super) fn with(objective: &'a Objective, is_quick: bool, scratch: Scratch) -> Self {
        let parameters = objective.names().len();
        let data = objective.data.as_ref().filter(|data| is_quick || data.rows.count > SMALL_TABLE);
        let factor = data.and_then(|data| data.factor(parameters));
        Self { objective, factor, scratch, totals: vec![0.0; 1 + parameters] }
    }

    pub(super) fn is_factored(data: &Data, parameters: usize) -> bool {
        data.rows.count > SMALL_TABLE && data.factor(parameters).is_some()
    }

    /// The cost over all rows: NaN where it has no value, and infinite where it overflows.
    pub fn cost(&mut self, theta: &[f64]) -> f64 {
        self.evaluate(theta, 1)[0]
    }

    pub fn cost_and_gradient(&mut self, theta: &[f64], gradient: &mut [f64]) -> f64 {
        let totals = self.evaluate(theta, 1 + theta.len());
        gradient.copy_from_slice(&totals[1..]);
        totals[0]
    }

    /// The cost, and the gradient too if `wanted` has room for it.
    fn evaluate(&mut self, theta: &[f64], wanted: usize) -> &[f64] {
        let totals = &mut self.totals[..wanted];
        totals.fill(0.0);
        if let Some(data) = &self.objective.data {
            let Scratch { value, both, .. } = &mut self.scratch;
            let (tape, lanes) = if wanted == 1 { (&data.term.value, value) } else { (&data.term.both, both) };
            match self.factor {
                Some(factor) => factor.add_to(theta, totals),
                None => {
                    let lanes = lanes.get_or_insert_with(|| Lanes::new(tape, theta.len()));
                    lanes.sum(theta, &data.rows.columns, data.rows.all(), totals);
                }
            }
            totals.iter_mut().for_each(|total| *total /= data.divisor(data.rows.count));
        }
        if let Some(term) = &self.objective.whole {
            self.scratch.add(if wanted == 1 { &term.value } else { &term.both }, theta, totals);
        }
        totals
    }
}

impl Scratch {
    pub fn batch_gradient(&mut self, objective: &Objective, theta: &[f64], rows: Rows, gradient: &mut [f64]) {
        let Some(data) = &objective.data else { return };
        if let Rows::Listed(&[row]) = rows {
            gradient.fill(0.0);
            self.add_at(&data.term.gradient, theta.iter().copied().chain(data.rows.row(row as usize)), gradient);
        } else {
            let lanes = self.batch.get_or_insert_with(|| Lanes::new(&data.term.gradient, theta.len()));
            lanes.sum(theta, &data.rows.columns, rows, gradient);
            gradient.iter_mut().for_each(|total| *total /= data.divisor(rows.count()));
        }
        if let Some(term) = &objective.whole {
            self.add(&term.gradient, theta, gradient);
        }
    }

    fn add(&mut self, tape: &Tape, theta: &[f64], totals: &mut [f64]) {
        self.add_at(tape, theta.iter().copied(), totals);
    }

    fn add_at(&mut self, tape: &Tape, inputs: impl Iterator<Item = f64>, totals: &mut [f64]) {
        tape.load(inputs, &mut self.registers);
        tape.run(&mut self.registers);
        totals.iter_mut().zip(tape.outputs(&self.registers)).for_each(|(total, output)| *total += output);
    }
}

impl Objective {
    /// The gradient that a step on just these rows would follow.
    pub fn batch_gradient(&self, theta: &[f64], rows: &[u32]) -> Vec<f64> {
        let mut gradient = theta.to_vec();
        Scratch::default().batch_gradient(self, theta, Rows::Listed(rows), &mut gradient);
        gradient
    }
}
