//! Carries out instructions for one block of rows.

use std::sync::Arc;

use super::instruction::{Action, Code, Combine, Form, Instruction, NumberInstruction, Place, Step};
use super::kernels::{self, Lines};
use super::product::{self, Matrix};
use crate::formula::Op;
use crate::formula::array::Strides;

/// The data, column by column.
pub type Columns = [Arc<Vec<f64>>];

/// The rows of the data to evaluate.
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

/// So many of the rows, from `first` on.
pub struct Block<'a> {
    pub code: &'a Code,
    pub columns: &'a Columns,
    pub rows: Rows<'a>,
    pub first: usize,
    pub count: usize,
}

/// The memory on both sides of a result, which is where its operands are.
struct Around<'a> {
    before: &'a [f64],
    after: &'a [f64],
    after_start: usize,
}

impl<'a> Around<'a> {
    #[inline(always)]
    fn split(memory: &'a mut [f64], start: usize, length: usize) -> (Self, &'a mut [f64]) {
        let (before, rest) = memory.split_at_mut(start);
        let (result, after) = rest.split_at_mut(length);
        (Self { before, after, after_start: start + length }, result)
    }

    /// The memory from this place on.
    #[inline(always)]
    fn from(&self, start: usize) -> &'a [f64] {
        if start < self.after_start { &self.before[start..] } else { &self.after[start - self.after_start..] }
    }
}

impl Block<'_> {
    #[inline(always)]
    pub fn run_steps(&self, steps: &[Step], memory: &mut [f64]) {
        for step in steps {
            match step {
                Step::Arrays(instruction) => self.run(std::slice::from_ref(instruction), memory),
                Step::Numbers(instructions) => {
                    for NumberInstruction { form, operands: [a, b, c], result } in instructions {
                        let read = |place: &u32| memory[*place as usize];
                        memory[*result as usize] = form.apply(read(a), read(b), read(c));
                    }
                }
            }
        }
    }

    #[inline(never)]
    pub fn run(&self, instructions: &[Instruction], memory: &mut [f64]) {
        for instruction in instructions {
            let (result, [a, b, spare]) = (&instruction.result, &instruction.operands);
            if instruction.action == Action::SumOuterProducts && !self.is_thin(a, b) {
                let (around, turned) = Around::split(memory, self.start(spare), b.shape.size() * self.count);
                product::transpose(around.from(self.start(b)), self.count, turned);
            }
            let (around, values) = Around::split(memory, self.start(result), result.extent() * self.width(result));
            self.carry_out(instruction, &around, values);
        }
    }

    #[inline(always)]
    fn carry_out(&self, instruction: &Instruction, around: &Around, result: &mut [f64]) {
        let Instruction { action, operands: [a, b, c], result: to } = instruction;
        let read = |place: &Place| around.from(self.start(place));
        let count = self.count;
        match *action {
            Action::Load(column) => self.load(&self.columns[column], result),
            Action::Map(form) => self.map(form, instruction, around, result),
            Action::Move(combine) => self.combine(combine, (a, read(a)), (to, result)),
            Action::Product => {
                let [rows, inner] = a.shape.sides();
                product::add_or_set(
                    Matrix { values: read(a), rows, inner, steps: a.strides.steps },
                    read(b),
                    result,
                    false,
                );
            }
            Action::RowProduct => self.row_product((a, read(a)), (b, read(b)), result),
            Action::Take => {
                let (values, source) = (read(a), self.indexer(a));
                self.each_index(b, read(b), |entry, row, place| {
                    result[self.indexer(to)(entry, row)] = place.map_or(f64::NAN, |place| values[source(place, row)]);
                });
            }
            Action::Put => {
                let (values, source) = (read(a), self.indexer(a));
                self.each_index(b, read(b), |entry, row, place| {
                    let value = if place.is_some() { values[source(entry, row)] } else { f64::NAN };
                    result[self.indexer(to)(place.unwrap_or(0), row)] += value;
                });
            }
            Action::Sum => kernels::add_sums(result, read(a), count),
            Action::SumProducts => kernels::add_dots(result, [read(a), read(b)], [count, count], count),
            Action::SumOuterProducts if self.is_thin(a, b) => {
                for (totals, factor) in result.chunks_mut(b.shape.size()).zip(read(a).chunks(count)) {
                    kernels::add_dots(totals, [factor, read(b)], [0, count], count);
                }
            }
            Action::SumOuterProducts => {
                let left = Matrix { values: read(a), rows: a.shape.size(), inner: count, steps: [count, 1] };
                product::add_or_set(left, read(c), result, true);
            }
        }
    }

    /// Whether a sum of outer products has so few entries that a dot product for each is the quickest way.
    fn is_thin(&self, a: &Place, b: &Place) -> bool {
        a.shape.size().min(b.shape.size()) <= self.count / 32 + 1
    }

    fn load(&self, column: &[f64], result: &mut [f64]) {
        match self.rows {
            Rows::First(_) => result.copy_from_slice(&column[self.first..][..result.len()]),
            Rows::Listed(rows) => {
                result.iter_mut().zip(&rows[self.first..]).for_each(|(value, row)| *value = column[*row as usize]);
            }
        }
    }

    /// One long loop where all operands allow it, and else a loop over the block's rows for each entry.
    #[inline(always)]
    fn map(&self, form: Form, instruction: &Instruction, around: &Around, result: &mut [f64]) {
        let (to, operands) = (&instruction.result, &instruction.operands);
        let steps = [0, 1, 2].map(|index| operands[index].step().unwrap_or(0));
        let is_each = |index: usize| if to.per_row { operands[index].per_row } else { steps[index] == 1 };
        let is_flat = to.shape.size() == 1 || (0..3).all(|index| steps[index] == usize::from(is_each(index)));
        let lines = [0, 1, 2].map(|index| Lines {
            values: around.from(self.start(&operands[index])),
            step: steps[index] * self.width(&operands[index]),
            is_each: is_each(index),
        });
        let length = if is_flat { result.len() } else { self.count };
        match form {
            Form::Other(op) if self.code.is_quick => kernels::approximate(op, &lines, length, result),
            _ => kernels::apply(form, &lines, length, result),
        }
    }

    fn combine(&self, combine: Combine, (from, values): (&Place, &[f64]), (to, result): (&Place, &mut [f64])) {
        let (from_width, to_width) = (self.width(from), self.width(to));
        if combine == Combine::Replace && from.per_row == to.per_row && from.is_in_order() {
            return result.copy_from_slice(&values[..result.len()]);
        }
        if combine == Combine::Add && !to.per_row && result.len() == 1 && from.is_in_order() {
            return kernels::add_sums(result, values, from.shape.size());
        }
        let entries = |place: &Place| Strides { first: 0, ..place.strides }.places(from.shape);
        for (source, target) in entries(from).zip(entries(to)) {
            let (values, result) = (&values[source * from_width..], &mut result[target * to_width..][..to_width]);
            match combine {
                Combine::Replace if !from.per_row => result.fill(values[0]),
                Combine::Replace => result.copy_from_slice(&values[..to_width]),
                Combine::Add => result.iter_mut().zip(values).for_each(|(total, value)| *total += value),
                Combine::Greater => {
                    result.iter_mut().zip(values).for_each(|(most, value)| *most = Op::Max.inlined(*most, *value));
                }
            }
        }
    }

    fn row_product(&self, (a, left): (&Place, &[f64]), (b, right): (&Place, &[f64]), result: &mut [f64]) {
        let [inner, columns] = b.shape.sides();
        let start = |place: &Place, row: usize, column: usize| {
            (row * place.strides.steps[0] + column * place.strides.steps[1]) * self.count
        };
        result.fill(0.0);
        for (entry, totals) in result.chunks_mut(self.count).enumerate() {
            for k in 0..inner {
                let factors = left[start(a, entry / columns, k)..].iter().zip(&right[start(b, k, entry % columns)..]);
                totals.iter_mut().zip(factors).for_each(|(total, (a, b))| *total += a * b);
            }
        }
    }

    /// Visits each entry of an array of indices in each row, with the place that it names, unless it has no value.
    #[inline(always)]
    fn each_index(&self, indices: &Place, values: &[f64], mut visit: impl FnMut(usize, usize, Option<usize>)) {
        let index = self.indexer(indices);
        for entry in 0..indices.shape.size() {
            for row in 0..self.count {
                let place = values[index(entry, row)];
                visit(entry, row, (!place.is_nan()).then_some(place as usize));
            }
        }
    }

    /// Gives the place of an entry's value in a row, for an array that is in order.
    #[inline(always)]
    fn indexer(&self, place: &Place) -> impl Fn(usize, usize) -> usize + use<> {
        let (entry_step, row_step) = (self.width(place), usize::from(place.per_row));
        move |entry, row| entry * entry_step + row * row_step
    }

    /// The numbers that each entry has.
    #[inline(always)]
    fn width(&self, place: &Place) -> usize {
        if place.per_row { self.count } else { 1 }
    }

    #[inline(always)]
    fn start(&self, place: &Place) -> usize {
        if place.per_row { self.code.shared_size + place.strides.first * self.count } else { place.strides.first }
    }
}
