//! Carries out instructions for one block of rows.

use super::instruction::{Action, Code, Combine, Form, Instruction, LANES, Place, Step};
use super::kernels::{self, Lines};
use super::load::{self, Columns};
use super::product::{self, Matrix, Onto, Product};
use super::sums;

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

/// So many of the rows, from `first` on. The work that all rows share is done by a block of one.
pub struct Block<'a> {
    code: &'a Code,
    columns: &'a Columns,
    rows: Rows<'a>,
    first: usize,
    pub count: usize,
    /// The numbers that each entry has. Those past `count` repeat the last row, so that loops run on whole vectors, and
    /// are left out of sums.
    pub width: usize,
    /// Whether the rows follow each other and need no padding, so that a column can be read where it is.
    is_direct: bool,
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

impl<'a> Block<'a> {
    #[inline(always)]
    pub fn new(code: &'a Code, columns: &'a Columns, mut rows: Rows<'a>, mut first: usize, count: usize) -> Self {
        // Rows that follow each other are quicker to copy as a range.
        if let Rows::Listed(listed) = rows
            && let listed = &listed[first..][..count]
            && count >= LANES
            && listed.iter().zip(listed[0]..).all(|(row, next)| *row == next)
        {
            (rows, first) = (Rows::First(listed[0] as usize + count), listed[0] as usize);
        }
        let width = if count > 1 { count.next_multiple_of(LANES) } else { count };
        Self { code, columns, rows, first, count, width, is_direct: matches!(rows, Rows::First(_)) && width == count }
    }

    #[inline(always)]
    pub fn run_steps(&self, steps: &[Step], memory: &mut [f64]) {
        for step in steps {
            match step {
                Step::Arrays(instruction) => self.run(std::slice::from_ref(instruction), memory),
                Step::Numbers(form, operations) => kernels::apply_singly(*form, operations, memory),
            }
        }
    }

    #[inline(never)]
    pub fn run(&self, instructions: &[Instruction], memory: &mut [f64]) {
        for instruction in instructions {
            let (result, [a, b, spare]) = (&instruction.result, &instruction.operands);
            if self.is_direct && result.column.is_some() {
                continue;
            }
            if instruction.action == Action::SumOuterProducts && !self.is_thin(a, b) {
                self.turn(b, spare, memory);
            }
            let (around, values) = Around::split(memory, self.start(result), result.extent() * self.width(result));
            self.carry_out(instruction, &around, values);
        }
    }

    #[inline(always)]
    fn carry_out(&self, instruction: &Instruction, around: &Around, result: &mut [f64]) {
        let Instruction { action, operands: [a, b, c], result: to } = instruction;
        let read = |place: &Place| self.read(place, around);
        let (count, width) = (self.count, self.width);
        match *action {
            Action::Load(first) => self.load(&self.columns[first..][..to.shape.size()], result),
            Action::Map(form) => self.map(form, instruction, around, result),
            Action::Move(combine) => self.combine(combine, (a, read(a)), (to, result)),
            Action::Product | Action::ProductPlus => {
                let [rows, columns] = a.shape.sides();
                let left = Matrix { values: read(a), rows, columns, steps: a.strides.steps };
                let onto = if *action == Action::Product { Onto::Nothing } else { Onto::Biases(read(c)) };
                Product { left, right: read(b), columns: b.shape.sides()[1] * self.width(b), onto }.write(result);
            }
            Action::RowProduct => self.row_product((a, read(a)), (b, read(b)), result),
            Action::Take => {
                let (values, source, target) = (read(a), self.indexer(a), self.indexer(to));
                self.each_index(b, read(b), width, |entry, row, place| {
                    result[target(entry, row)] = place.map_or(f64::NAN, |place| values[source(place, row)]);
                });
            }
            Action::Put => {
                let (values, source, target) = (read(a), self.indexer(a), self.indexer(to));
                self.each_index(b, read(b), if to.per_row { width } else { count }, |entry, row, place| {
                    let value = if place.is_some() { values[source(entry, row)] } else { f64::NAN };
                    result[target(place.unwrap_or(0), row)] += value;
                });
            }
            Action::Sum => sums::add_sums(result, read(a), width, count),
            Action::SumProducts => sums::add_dots(result, [read(a), read(b)], [width, width], count),
            Action::SumOuterProducts if self.is_thin(a, b) => {
                for (totals, factor) in result.chunks_mut(c.shape.size()).zip(read(a).chunks(width)) {
                    sums::add_dots(&mut totals[..b.shape.size()], [factor, read(b)], [0, width], count);
                }
            }
            Action::SumOuterProducts => {
                let left = Matrix { values: read(a), rows: a.shape.size(), columns: count, steps: [width, 1] };
                Product { left, right: read(c), columns: c.shape.size(), onto: Onto::Result }.write(result);
            }
        }
    }

    /// Copies an array that is in order to the spare memory, row by row.
    fn turn(&self, from: &Place, spare: &Place, memory: &mut [f64]) {
        let (entries, length) = (from.shape.size(), spare.shape.size());
        let (around, turned) = Around::split(memory, self.start(spare), length * self.width);
        let values = self.read(from, &around);
        match self.width {
            1 => turned[..entries].copy_from_slice(&values[..entries]),
            width => product::transpose(values, entries, width, turned, length),
        }
    }

    /// Whether a sum of outer products has so few entries that a dot product for each is the quickest way.
    fn is_thin(&self, a: &Place, b: &Place) -> bool {
        self.count >= 16 && a.shape.size().min(b.shape.size()) <= (self.count / 32 + 1).min(4)
    }

    fn load(&self, columns: &Columns, result: &mut [f64]) {
        match self.rows {
            Rows::First(_) => load::range(columns, self.first..self.first + self.count, self.width, result),
            Rows::Listed(rows) => load::listed(columns, &rows[self.first..][..self.count], self.width, result),
        }
    }

    /// One long loop where all operands allow it, and else a loop over the block's rows for each entry.
    #[inline(always)]
    fn map(&self, form: Form, instruction: &Instruction, around: &Around, result: &mut [f64]) {
        let Instruction { operands: [a, b, c], result: to, .. } = instruction;
        let lines = [self.lines(a, to, around), self.lines(b, to, around), self.lines(c, to, around)];
        let is_flat = |lines: &Lines| lines.step == if lines.is_each { self.width(to) } else { 0 };
        let length = if lines.iter().all(is_flat) { result.len() } else { self.width };
        match form {
            Form::Other(op) if self.code.is_quick => kernels::approximate(op, &lines, length, result),
            _ => kernels::apply(form, &lines, length, result),
        }
    }

    #[inline(always)]
    fn lines<'v>(&'v self, operand: &Place, result: &Place, around: &Around<'v>) -> Lines<'v> {
        let step = operand.strides.steps[1];
        Lines {
            values: self.read(operand, around),
            step: step * self.width(operand),
            is_each: if result.per_row { operand.per_row } else { step == 1 },
        }
    }

    fn combine(&self, combine: Combine, (from, values): (&Place, &[f64]), (to, result): (&Place, &mut [f64])) {
        let (from_width, to_width) = (self.width(from), self.width(to));
        let [rows, columns] = from.shape.sides();
        let ([from_down, from_across], [to_down, to_across]) = (from.strides.steps, to.strides.steps);
        if from.per_row == to.per_row && (from_across, to_across) == (1, 1) {
            let steps = [from_down * from_width, to_down * to_width];
            return kernels::combine_lines(combine, values, result, steps, [rows, columns * to_width]);
        }
        for row in 0..rows {
            let (values, result) = (&values[row * from_down * from_width..], &mut result[row * to_down * to_width..]);
            let steps = [from_across * from_width, to_across * to_width];
            match (from_across, to_across) {
                // A shared value is only ever copied to each row.
                _ if from.per_row != to.per_row => (0..columns).for_each(|column| {
                    result[column * steps[1]..][..to_width].fill(values[column * steps[0]]);
                }),
                (1, 0) if combine == Combine::Add && to_width == 1 => {
                    sums::add_sums(&mut result[..1], values, 0, columns);
                }
                _ => kernels::combine_lines(combine, values, result, steps, [columns, to_width]),
            }
        }
    }

    fn row_product(&self, (a, left): (&Place, &[f64]), (b, right): (&Place, &[f64]), result: &mut [f64]) {
        let [inner, columns] = b.shape.sides();
        let start = |place: &Place, row: usize, column: usize| {
            (row * place.strides.steps[0] + column * place.strides.steps[1]) * self.width
        };
        result.fill(0.0);
        for (entry, totals) in result.chunks_mut(self.width).enumerate() {
            for k in 0..inner {
                let factors = left[start(a, entry / columns, k)..].iter().zip(&right[start(b, k, entry % columns)..]);
                totals.iter_mut().zip(factors).for_each(|(total, (a, b))| *total += a * b);
            }
        }
    }

    /// Visits each entry of an array of indices in so many rows, with the place that it names, unless it has no value.
    #[inline(always)]
    fn each_index(
        &self,
        indices: &Place,
        values: &[f64],
        rows: usize,
        mut visit: impl FnMut(usize, usize, Option<usize>),
    ) {
        let index = self.indexer(indices);
        for entry in 0..indices.shape.size() {
            for row in 0..rows {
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

    /// The numbers from this place on.
    #[inline(always)]
    fn read<'v>(&'v self, place: &Place, around: &Around<'v>) -> &'v [f64] {
        match place.column {
            Some(column) if self.is_direct => &self.columns[column as usize][self.first..][..self.count],
            _ => around.from(self.start(place)),
        }
    }

    #[inline(always)]
    fn width(&self, place: &Place) -> usize {
        if place.per_row { self.width } else { 1 }
    }

    #[inline(always)]
    fn start(&self, place: &Place) -> usize {
        if place.per_row { self.code.shared_size + place.strides.first * self.width } else { place.strides.first }
    }
}
