//! The fast way to evaluate a graph. It is compiled to a list of instructions, each of which is one loop over a block
//! of rows. Tests hold it to the plain evaluation in `graph`.
//!
//! The order of the arithmetic depends on the program and the rows alone, so a result's bits do not depend on the
//! number of cores or on the width of the processor's vectors.

mod allocate;
mod compile;
mod elementary;
mod execute;
mod instruction;
mod kernels;
mod product;

use std::ops::Range;
use std::sync::Arc;

use rayon::prelude::*;

pub use self::compile::{Precision, RowUse};
use self::execute::Block;
pub use self::execute::{Columns, Rows};
use self::instruction::{Code, Stage};
pub use self::kernels::{add_scaled, copy, divide, dot, range_of};
use super::{Graph, Node};

/// The numbers in a line of the cache. A vector that straddles two lines takes twice as long to move.
const CACHE_LINE: usize = 8;
/// A long sum is cut into parts of at least so many nanoseconds, and into at most so many parts, for threads to share.
const LEAST_PART_NANOS: usize = 40_000;
const MOST_PARTS: usize = 16;

/// Compiled code, with memory of its own to run in. A clone shares the code.
#[derive(Debug)]
pub struct Program {
    code: Arc<Code>,
    memory: Vec<f64>,
    /// Where the memory that is in use starts, which is at a line of the cache.
    start: usize,
}

impl Clone for Program {
    fn clone(&self) -> Self {
        Self { code: self.code.clone(), memory: Vec::new(), start: 0 }
    }
}

impl Program {
    /// A program that computes the outputs from so many numbers of input.
    pub fn new(graph: &Graph, inputs: usize, outputs: &[Node], rows: RowUse, precision: Precision) -> Self {
        let code = allocate::allocate(compile::compile(graph, inputs, outputs, rows, precision));
        Self { code: Arc::new(code), memory: Vec::new(), start: 0 }
    }

    /// The inputs, for the caller to set. They start at 0, and keep their values from run to run.
    #[inline(always)]
    pub fn inputs(&mut self) -> &mut [f64] {
        if self.memory.is_empty() {
            self.reserve_memory();
        }
        &mut self.memory[self.start..self.start + self.code.inputs]
    }

    /// Sets the inputs from `first` on.
    #[inline(always)]
    pub fn set_inputs(&mut self, first: usize, values: &[f64]) {
        copy(&mut self.inputs()[first..first + values.len()], values);
    }

    #[cold]
    fn reserve_memory(&mut self) {
        self.memory = vec![0.0; self.code.shared_size + self.code.row_size * self.code.block_rows + CACHE_LINE];
        self.start = self.memory.as_ptr().align_offset(size_of::<[f64; CACHE_LINE]>()).min(CACHE_LINE);
        self.memory[self.start + self.code.inputs..][..self.code.constants.len()].copy_from_slice(&self.code.constants);
    }

    /// Computes the outputs. Any sums are over these rows.
    #[inline(always)]
    pub fn run(&mut self, columns: &Columns, rows: Rows) {
        self.inputs();
        let (code, memory) = (&*self.code, &mut self.memory[self.start..]);
        for stage in &code.stages {
            Block { code, columns, rows, first: 0, count: 1 }.run_steps(&stage.shared, memory);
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
        &self.memory[self.start..][self.code.outputs[index].clone()]
    }

    /// Visits each block of the rows, for a program of [`RowUse::Each`]. `visit` gets a slice for each entry of each
    /// output, with that entry's value in each row of the block.
    pub fn each_block(&mut self, columns: &Columns, rows: Rows, mut visit: impl FnMut(&[&[f64]])) {
        self.run(columns, rows);
        let (code, memory) = (&*self.code, &mut self.memory[self.start..]);
        let Some(stage) = code.stages.last() else { return };
        for block in blocks(code, columns, rows, 0..rows.count()) {
            block.run(&stage.each_row, memory);
            let entries = code.outputs.iter().flat_map(Range::clone);
            let values = |entry: usize| &memory[code.shared_size + entry * block.count..][..block.count];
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
    part.step_by(code.block_rows).map(move |first| Block {
        code,
        columns,
        rows,
        first,
        count: code.block_rows.min(end - first),
    })
}

/// Runs the stage's instructions for each block of rows, which add to its sums.
fn sum_rows(code: &Code, stage: &Stage, memory: &mut [f64], columns: &Columns, rows: Rows) {
    let count = rows.count();
    let sum_part = |memory: &mut [f64], part: Range<usize>| {
        memory[stage.sums.clone()].fill(0.0);
        blocks(code, columns, rows, part).for_each(|block| block.run(&stage.each_row, memory));
    };
    let parts = if count <= code.block_rows { 1 } else { code.estimated_nanos(count) / LEAST_PART_NANOS };
    if parts < 4 {
        return sum_part(memory, 0..count);
    }
    let part_rows = count.div_ceil(parts.min(MOST_PARTS)).next_multiple_of(code.block_rows);
    let own_memory = || {
        let mut own = vec![0.0; memory.len() + CACHE_LINE];
        let start = own.as_ptr().align_offset(size_of::<[f64; CACHE_LINE]>()).min(CACHE_LINE);
        own[start..][..code.shared_size].copy_from_slice(&memory[..code.shared_size]);
        (own, start)
    };
    let part_sums: Vec<Vec<f64>> = (0..count.div_ceil(part_rows))
        .into_par_iter()
        .map_init(own_memory, |(own, start), part| {
            sum_part(&mut own[*start..], part * part_rows..count.min((part + 1) * part_rows));
            own[*start..][stage.sums.clone()].to_vec()
        })
        .collect();
    let sums = &mut memory[stage.sums.clone()];
    sums.fill(0.0);
    part_sums.iter().for_each(|part| add_scaled(sums, 1.0, part));
}
