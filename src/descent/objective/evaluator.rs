//! Computes an objective's cost and gradient.

use std::sync::PoisonError;

use super::cost::{Data, Objective};
use super::observations::Observations;
use super::term::{Amount, Term, Wanted};
use crate::formula::{Breakdown, Precision, Program, RowUse, Rows, add_scaled, copy, divide};

/// Up to this many rows, least squares is summed plainly: the factored form would turn a learner's 85000 into
/// 84999.99999999997.
const SMALL_TABLE: usize = 1000;

/// One objective's programs, each with memory to run in once it has been used.
#[derive(Clone, Debug, Default)]
pub struct Programs {
    summed: [[Option<Program>; 3]; 3],
    whole: [Option<Program>; 3],
    /// Whether even a small least-squares table is factored, where speed matters more than the last digit.
    pub is_quick: bool,
}

/// For evaluating a cost again and again, without allocating.
#[derive(Debug)]
pub struct Evaluator<'a> {
    objective: &'a Objective,
    programs: Programs,
}

impl Programs {
    /// The cost over all rows: NaN where it has no value, and infinite where it overflows.
    pub fn cost(&mut self, objective: &Objective, theta: &[f64]) -> f64 {
        self.evaluate(objective, theta, None, Wanted::Cost, &mut [])
    }

    /// The cost over a batch, or else over all rows, with its gradient.
    #[inline(always)]
    pub fn both(&mut self, objective: &Objective, theta: &[f64], batch: Option<&[u32]>, gradient: &mut [f64]) -> f64 {
        self.evaluate(objective, theta, batch, Wanted::Both, gradient)
    }

    pub fn batch_gradient(&mut self, objective: &Objective, theta: &[f64], batch: &[u32], gradient: &mut [f64]) {
        self.evaluate(objective, theta, Some(batch), Wanted::Gradient, gradient);
    }

    #[inline(always)]
    fn evaluate(
        &mut self,
        objective: &Objective,
        theta: &[f64],
        batch: Option<&[u32]>,
        wanted: Wanted,
        gradient: &mut [f64],
    ) -> f64 {
        let mut cost = 0.0;
        if let Some(data) = &objective.data {
            cost = self.over_rows(objective, data, theta, batch, wanted, gradient);
        }
        if let Some(term) = &objective.whole {
            let program = self.whole[wanted as usize]
                .get_or_insert_with(|| term.program(&objective.graph, wanted, Amount::Few).clone());
            program.set_inputs(0, theta);
            program.run_without_data();
            cost += match objective.data {
                Some(_) => read_outputs(program, wanted, gradient, |totals, slopes| add_scaled(totals, 1.0, slopes)),
                None => read_outputs(program, wanted, gradient, copy),
            };
        }
        cost
    }

    fn over_rows(
        &mut self,
        objective: &Objective,
        data: &Data,
        theta: &[f64],
        batch: Option<&[u32]>,
        wanted: Wanted,
        gradient: &mut [f64],
    ) -> f64 {
        let rows = batch.map_or(data.rows.all(), Rows::Listed);
        let divisor = data.divisor(rows.count());
        let is_factored = batch.is_none() && (self.is_quick || rows.count() > SMALL_TABLE);
        if let Some(factor) = is_factored.then(|| objective.factor()).flatten() {
            let cost = factor.cost(theta, gradient);
            gradient.iter_mut().for_each(|slope| *slope /= divisor);
            return cost / divisor;
        }
        let amount = data.term.amount(rows.count());
        let program = self.summed[wanted as usize][amount as usize]
            .get_or_insert_with(|| data.term.program(&objective.graph, wanted, amount).clone());
        program.set_inputs(0, theta);
        run(program, amount, theta.len(), &data.rows, rows);
        read_outputs(program, wanted, gradient, |slopes, sums| divide(slopes, sums, divisor)) / divisor
    }
}

/// Runs a program that has been given a θ of this size.
fn run(program: &mut Program, amount: Amount, size: usize, data: &Observations, rows: Rows) {
    if amount == Amount::One {
        let row = if let Rows::Listed(rows) = rows { rows[0] as usize } else { 0 };
        program.inputs()[size..].iter_mut().zip(data.row(row)).for_each(|(input, value)| *input = value);
    }
    program.run(&data.columns, rows);
}

/// Hands each parameter's part of the gradient to `write`, along with its slopes, and returns the cost.
#[inline(always)]
fn read_outputs(
    program: &Program,
    wanted: Wanted,
    mut gradient: &mut [f64],
    write: impl Fn(&mut [f64], &[f64]),
) -> f64 {
    let mut output = usize::from(wanted != Wanted::Gradient);
    while !gradient.is_empty() {
        let slopes = program.output(output);
        let part;
        (part, gradient) = gradient.split_at_mut(slopes.len());
        write(part, slopes);
        output += 1;
    }
    if wanted == Wanted::Gradient { f64::NAN } else { program.output(0)[0] }
}

impl<'a> Evaluator<'a> {
    /// One that factors even a small least-squares table, where speed matters more than the last digit.
    pub fn quick(objective: &'a Objective) -> Self {
        Self { objective, programs: Programs { is_quick: true, ..Programs::default() } }
    }

    /// The cost over all rows: NaN where it has no value, and infinite where it overflows.
    pub fn cost(&mut self, theta: &[f64]) -> f64 {
        self.programs.cost(self.objective, theta)
    }

    pub fn cost_and_gradient(&mut self, theta: &[f64], gradient: &mut [f64]) -> f64 {
        self.programs.both(self.objective, theta, None, gradient)
    }
}

impl Objective {
    pub fn evaluator(&self) -> Evaluator<'_> {
        Evaluator { objective: self, programs: Programs::default() }
    }

    /// The cost over all rows: NaN where it has no value, and infinite where it overflows.
    pub fn cost(&self, theta: &[f64]) -> f64 {
        self.evaluator().cost(theta)
    }

    pub fn gradient(&self, theta: &[f64]) -> Vec<f64> {
        self.cost_and_gradient(theta, None).1
    }

    /// The cost and the gradient over a batch of the rows, or else over all.
    pub fn cost_and_gradient(&self, theta: &[f64], batch: Option<&[u32]>) -> (f64, Vec<f64>) {
        let mut gradient = theta.to_vec();
        (Programs::default().both(self, theta, batch, &mut gradient), gradient)
    }

    /// The program that takes θ and gives the cost and then the gradient, for a cost with no data.
    pub(in crate::descent) fn formula_program(&self) -> Option<&Program> {
        let term = self.whole.as_ref().filter(|_| self.data.is_none())?;
        Some(term.program(&self.graph, Wanted::Both, Amount::Few))
    }

    /// The program that gives the gradient's sums over a batch, if there is no penalty and one program serves both
    /// sizes of batch. Its inputs start with θ.
    pub(in crate::descent) fn batch_program(&self, size: usize, other_size: usize) -> Option<&Program> {
        let term = &self.data.as_ref().filter(|_| self.whole.is_none())?.term;
        let amount = term.amount(size);
        (amount == term.amount(other_size)).then(|| term.program(&self.graph, Wanted::Gradient, amount))
    }

    /// Runs that program on a batch, and returns what its sums are to be divided by.
    pub(in crate::descent) fn run_on_batch(&self, program: &mut Program, batch: &[u32]) -> f64 {
        let Some(data) = &self.data else { return 1.0 };
        run(program, data.term.amount(batch.len()), self.names.len(), &data.rows, Rows::Listed(batch));
        data.divisor(batch.len())
    }

    /// The cost and gradient where a run starts.
    pub(in crate::descent) fn at_start(&self, theta: &[f64]) -> (f64, Vec<f64>) {
        let (known, cost, gradient) = &mut *self.start.lock().unwrap_or_else(PoisonError::into_inner);
        if !known.iter().map(|value| value.to_bits()).eq(theta.iter().map(|value| value.to_bits())) {
            (*known, (*cost, *gradient)) = (theta.to_vec(), self.cost_and_gradient(theta, None));
        }
        (*cost, gradient.clone())
    }

    /// The loss on the held-out rows, without the penalty, if there are any and the loss has a value.
    pub fn holdout(&self, theta: &[f64]) -> Option<f64> {
        let data = self.data.as_ref()?;
        let rows = data.holdout.as_ref()?;
        let amount = data.term.amount(rows.count);
        let mut program = data.term.program(&self.graph, Wanted::Cost, amount).clone();
        program.set_inputs(0, theta);
        run(&mut program, amount, theta.len(), rows, rows.all());
        Some(program.output(0)[0] / data.divisor(rows.count)).filter(|loss| loss.is_finite())
    }

    /// Each held-out row's own loss.
    pub fn holdout_losses(&self, theta: &[f64]) -> Option<Vec<f64>> {
        let data = self.data.as_ref()?;
        let rows = data.holdout.as_ref()?;
        let mut program = Program::new(&self.graph, theta.len(), &[data.term.of_row], RowUse::Each, Precision::Quick);
        program.set_inputs(0, theta);
        Some(program.table(&rows.columns, rows.all()))
    }

    /// The penalty's part of the gradient, where there is one.
    pub fn penalty_gradient(&self, theta: &[f64]) -> Option<Vec<f64>> {
        let slopes = &self.whole.as_ref().filter(|_| self.has_penalty())?.slopes;
        let values = self.graph.evaluate(slopes, theta, &[]);
        Some(slopes.iter().flat_map(|slope| values.of(*slope).values.iter().copied()).collect())
    }

    /// Whether the penalty, if there is one, is a polynomial of degree two or less.
    pub(in crate::descent) fn has_quadratic_penalty(&self) -> bool {
        self.whole.as_ref().is_none_or(|term| term.degree.is_some_and(|degree| degree <= 2))
    }

    /// Roughly the nanoseconds that a gradient takes, over a batch or else over all rows.
    pub fn estimated_nanos(&self, batch: Option<usize>) -> usize {
        let of = |term: &Term, wanted, rows: usize| {
            term.program(&self.graph, wanted, term.amount(rows)).estimated_nanos(rows)
        };
        let whole = self.whole.as_ref().map_or(0, |term| of(term, Wanted::Both, 2));
        let summed = self.data.as_ref().map_or(0, |data| match batch {
            Some(rows) => of(&data.term, Wanted::Gradient, rows),
            None if self.is_least_squares() && data.rows.count > SMALL_TABLE => self.names().len().pow(2),
            None => of(&data.term, Wanted::Both, data.rows.count),
        });
        10 + self.names().len() / 4 + whole + summed
    }

    /// The operation, and the row, at which the cost or else its slope stops being finite.
    pub(in crate::descent) fn breakdown(&self, theta: &[f64], with_slopes: bool) -> Option<(Breakdown, Option<usize>)> {
        let roots = |term: &Term| [&[term.root][..], if with_slopes { &term.slopes[..] } else { &[] }].concat();
        let in_a_row = self.data.as_ref().and_then(|data| {
            let row = self.first_failing_row(data, theta, with_slopes)?;
            let values: Vec<f64> = data.rows.row(row).collect();
            Some((self.graph.breakdown(&roots(&data.term), theta, &values)?, Some(row)))
        });
        in_a_row.or_else(|| Some((self.graph.breakdown(&roots(self.whole.as_ref()?), theta, &[])?, None)))
    }

    /// Halves the rows until one is left whose own cost, or gradient, is not finite.
    fn first_failing_row(&self, data: &Data, theta: &[f64], with_slopes: bool) -> Option<usize> {
        let outputs = [&[data.term.root][..], if with_slopes { &data.term.slopes[..] } else { &[] }].concat();
        let mut program = Program::new(&self.graph, theta.len(), &outputs, RowUse::Sum, Precision::Quick);
        program.set_inputs(0, theta);
        let mut fails = |rows: &[u32]| {
            program.run(&data.rows.columns, Rows::Listed(rows));
            (0..outputs.len()).any(|output| program.output(output).iter().any(|value| !value.is_finite()))
        };
        let all: Vec<u32> = (0..data.rows.count as u32).collect();
        let mut rows = fails(&all).then_some(&all[..])?;
        while rows.len() > 1 {
            let (first, second) = rows.split_at(rows.len() / 2);
            rows = if fails(first) { first } else { second };
        }
        Some(rows[0] as usize)
    }
}
