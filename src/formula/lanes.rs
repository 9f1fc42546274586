//! Evaluates a tape over many rows, a block at a time, so that each instruction is one loop that vectorises.

use std::sync::Arc;

use super::tape::Instruction;
use super::{Op, Tape};

/// The rows of some columns to evaluate.
#[derive(Clone, Copy, Debug)]
pub enum Rows<'a> {
    First(usize),
    Listed(&'a [u32]),
}

impl Rows<'_> {
    pub fn count(self) -> usize {
        match self {
            Self::First(count) => count,
            Self::Listed(rows) => rows.len(),
        }
    }
}

/// Room for one tape's registers, each as wide as a block of rows.
#[derive(Clone, Debug, Default)]
pub struct Lanes(Vec<f64>);

/// The outputs for one block of rows.
pub struct Block<'a> {
    tape: &'a Tape,
    lanes: &'a [f64],
    width: usize,
    rows: usize,
}

impl Block<'_> {
    /// Each output's values, a row each.
    pub fn outputs(&self) -> impl Iterator<Item = &[f64]> {
        self.tape.outputs.iter().map(|register| &self.lanes[register * self.width..][..self.rows])
    }
}

impl Tape {
    /// Evaluates each block of the rows. The inputs are the parameters, which all rows share, and then the columns.
    pub fn each_block(
        &self,
        lanes: &mut Lanes,
        parameters: &[f64],
        columns: &[Arc<Vec<f64>>],
        rows: Rows,
        mut visit: impl FnMut(Block),
    ) {
        // A long tape gets narrow blocks, so that its registers stay in the cache.
        let width = ((1 << 16) / self.size().max(1)).clamp(1, 256).min(rows.count()).max(1);
        let lanes = &mut lanes.0;
        lanes.resize(lanes.len().max(self.size() * width), 0.0);
        let shared = parameters.iter().enumerate().chain((self.inputs..).zip(&self.constants));
        for (register, value) in shared {
            lanes[register * width..][..width].fill(*value);
        }
        for start in (0..rows.count()).step_by(width) {
            let count = width.min(rows.count() - start);
            for (register, column) in (parameters.len()..self.inputs).zip(columns) {
                let lane = &mut lanes[register * width..][..count];
                match rows {
                    Rows::First(_) => lane.copy_from_slice(&column[start..start + count]),
                    Rows::Listed(rows) => {
                        lane.iter_mut().zip(&rows[start..]).for_each(|(to, row)| *to = column[*row as usize])
                    }
                }
            }
            for (result, &Instruction { op, a, b }) in (self.first_result()..).zip(&self.code) {
                let (earlier, result) = lanes.split_at_mut(result * width);
                apply(op, &earlier[a as usize * width..], &earlier[b as usize * width..], &mut result[..count]);
            }
            visit(Block { tape: self, lanes, width, rows: count });
        }
    }

    /// Writes each output's sum over the rows to `totals`.
    pub fn sum(
        &self,
        lanes: &mut Lanes,
        parameters: &[f64],
        columns: &[Arc<Vec<f64>>],
        rows: Rows,
        totals: &mut [f64],
    ) {
        totals.fill(0.0);
        self.each_block(lanes, parameters, columns, rows, |block| {
            totals.iter_mut().zip(block.outputs()).for_each(|(total, values)| *total += sum(values));
        });
    }

    /// The first output, for each of the rows.
    pub fn column(&self, parameters: &[f64], columns: &[Arc<Vec<f64>>], rows: Rows) -> Vec<f64> {
        let mut values = Vec::with_capacity(rows.count());
        self.each_block(&mut Lanes::default(), parameters, columns, rows, |block| {
            values.extend_from_slice(block.outputs().next().unwrap_or_default());
        });
        values
    }
}

fn apply(op: Op, a: &[f64], b: &[f64], result: &mut [f64]) {
    #[inline(always)]
    fn each(op: Op, a: &[f64], b: &[f64], result: &mut [f64]) {
        result.iter_mut().zip(a.iter().zip(b)).for_each(|(result, (a, b))| *result = op.apply(*a, *b));
    }
    // Naming an operation gives it a loop of its own, with no choice left inside.
    match op {
        Op::Add => each(Op::Add, a, b, result),
        Op::Subtract => each(Op::Subtract, a, b, result),
        Op::Multiply => each(Op::Multiply, a, b, result),
        Op::Divide => each(Op::Divide, a, b, result),
        Op::Negate => each(Op::Negate, a, b, result),
        Op::Square => each(Op::Square, a, b, result),
        Op::Abs => each(Op::Abs, a, b, result),
        Op::Sqrt => each(Op::Sqrt, a, b, result),
        op => each(op, a, b, result),
    }
}

/// Eight running sums, in a fixed order: quick, and the same on every platform.
fn sum(values: &[f64]) -> f64 {
    let (chunks, rest) = values.as_chunks::<8>();
    let sums = chunks.iter().fold([0.0; 8], |sums, chunk| std::array::from_fn(|lane| sums[lane] + chunk[lane]));
    sums.iter().chain(rest).sum()
}
