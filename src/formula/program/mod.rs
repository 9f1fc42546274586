//! The fast way to evaluate a graph. It is compiled to a list of instructions, each of which is one loop over a block
//! of rows. Tests hold it to the plain evaluation in `graph`.
//!
//! The order of the arithmetic depends on the program and the rows alone, so a result's bits do not depend on the
//! number of cores or on the width of the processor's vectors. Only a fused multiply-add, which is used where there is
//! one, changes them.

mod allocate;
mod compile;
mod elementary;
mod execute;
mod folding;
mod instruction;
mod kernels;
mod load;
mod memory;
mod product;
mod sums;
mod tape;
mod threads;

use std::ops::Range;
use std::sync::Arc;

pub use self::compile::{Precision, RowUse};
use self::execute::Block;
pub use self::execute::Rows;
use self::instruction::{Code, Stage};
pub use self::kernels::{add_scaled, add_scaled_quotients, copy, divide, range_of};
pub use self::load::Columns;
use self::memory::Memory;
pub use self::sums::dot;
pub use self::tape::{Slot, Tape};
use super::{Graph, Node};

/// Compiled code, with memory of its own to run in. A clone shares the code.
#[derive(Clone, Debug)]
pub struct Program {
    code: Arc<Code>,
    memory: Memory,
}

impl Program {
    /// A program that computes the outputs from so many numbers of input.
    pub fn new(graph: &Graph, inputs: usize, outputs: &[Node], rows: RowUse, precision: Precision) -> Self {
        let code = allocate::allocate(compile::compile(graph, inputs, outputs, rows, precision));
        Self { code: Arc::new(code), memory: Memory::default() }
    }

    /// The inputs, for the caller to set. They start at 0, and keep their values from run to run.
    #[inline(always)]
    pub fn inputs(&mut self) -> &mut [f64] {
        if self.memory.is_empty() {
            self.reserve_memory();
        }
        &mut self.memory[..self.code.inputs]
    }

    /// Sets the inputs from `first` on.
    #[inline(always)]
    pub fn set_inputs(&mut self, first: usize, values: &[f64]) {
        copy(&mut self.inputs()[first..first + values.len()], values);
    }

    #[cold]
    fn reserve_memory(&mut self) {
        self.memory = Memory::zeros(self.code.shared_size + self.code.row_size * self.code.block_rows);
        self.memory[self.code.inputs..][..self.code.constants.len()].copy_from_slice(&self.code.constants);
    }

    /// Computes the outputs. Any sums are over these rows.
    #[inline(always)]
    pub fn run(&mut self, columns: &Columns, rows: Rows) {
        self.inputs();
        let (code, memory) = (&*self.code, &mut *self.memory);
        for stage in &code.stages {
            Block::new(code, columns, Rows::First(1), 0, 1).run_steps(&stage.shared, memory);
            if !stage.sums.is_empty() {
                sum_rows(code, stage, memory, columns, rows);
            }
        }
    }

    /// [`Program::run`], for formulas that use no data.
    #[inline(always)]
    pub fn run_without_data(&mut self) {
        self.run(&[], Rows::First(1));
    }

    /// One output of the last run.
    #[inline(always)]
    pub fn output(&self, index: usize) -> &[f64] {
        &self.memory[self.code.outputs[index].clone()]
    }

    /// The inputs, together with the outputs of the last run, which [`Program::has_separate_outputs`] must allow.
    #[inline(always)]
    pub fn inputs_and_outputs(&mut self) -> (&mut [f64], impl Iterator<Item = &[f64]>) {
        let (inputs, rest) = self.memory.split_at_mut(self.code.inputs);
        let (rest, first) = (&*rest, inputs.len());
        (inputs, self.code.outputs.iter().map(move |output| &rest[output.start - first..output.end - first]))
    }

    /// Whether no output is simply one of the inputs, whose memory it would share.
    pub fn has_separate_outputs(&self) -> bool {
        self.code.outputs.iter().all(|output| output.start >= self.code.inputs)
    }

    /// Visits each block of the rows, for a program of [`RowUse::Each`]. `visit` gets a slice for each entry of each
    /// output, with that entry's value in each row of the block.
    pub fn each_block(&mut self, columns: &Columns, rows: Rows, mut visit: impl FnMut(&[&[f64]])) {
        self.run(columns, rows);
        let (code, memory) = (&*self.code, &mut *self.memory);
        let Some(stage) = code.stages.last() else { return };
        for block in blocks(code, columns, rows, 0..rows.count()) {
            block.run(&stage.each_row, memory);
            let entries = code.outputs.iter().flat_map(Range::clone);
            let values = |entry: usize| &memory[code.shared_size + entry * block.width..][..block.count];
            visit(&entries.map(values).collect::<Vec<_>>());
        }
    }

    /// The outputs' entries for each of the rows in turn, for a program of [`RowUse::Each`].
    pub fn table(&mut self, columns: &Columns, rows: Rows) -> Vec<f64> {
        let mut table = Vec::with_capacity(rows.count() * self.code.outputs.iter().map(Range::len).sum::<usize>());
        self.each_block(columns, rows, |entries| match entries {
            [only] => table.extend_from_slice(only),
            _ => (0..entries[0].len()).for_each(|row| table.extend(entries.iter().map(|values| values[row]))),
        });
        table
    }

    /// Roughly the nanoseconds that a run over so many rows takes on one core.
    pub fn estimated_nanos(&self, rows: usize) -> usize {
        self.code.estimated_nanos(rows)
    }
}

fn blocks<'a>(
    code: &'a Code,
    columns: &'a Columns,
    rows: Rows<'a>,
    part: Range<usize>,
) -> impl Iterator<Item = Block<'a>> {
    let end = part.end;
    part.step_by(code.block_rows)
        .map(move |first| Block::new(code, columns, rows, first, code.block_rows.min(end - first)))
}

/// Runs the stage's instructions for each block of rows, which add to its sums.
fn sum_rows(code: &Code, stage: &Stage, memory: &mut [f64], columns: &Columns, rows: Rows) {
    threads::sum_rows(code, stage.sums.clone(), memory, rows.count(), &|memory, part| {
        memory[stage.sums.clone()].fill(0.0);
        blocks(code, columns, rows, part).for_each(|block| block.run(&stage.each_row, memory));
    });
}
