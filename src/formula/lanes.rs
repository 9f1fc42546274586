//! Evaluates a tape over many rows, a block at a time, so that each instruction is one loop that vectorises.

use std::ops::Range;
use std::sync::{Arc, LazyLock, Mutex};
use std::thread;

use super::Tape;
use super::fused::Form;
use super::kernels::{self, Values};
use super::plan::{Place, Plan, Task};

/// The most rows in a block: a handful of lanes this wide stay in the processor's nearest cache.
const WIDEST: usize = 512;
/// A sum over no more rows than this, which a learner might check by hand, uses `libm` as a single point does.
const FEW_ROWS: usize = 16;
/// The numbers in a line of the cache. A vector that straddles two lines takes twice as long to move.
const LINE: usize = 8;
/// A long sum is cut into parts of at least so many rows, and into at most so many parts.
const PARTS: (usize, usize) = (8192, 64);
/// A thread pays for its start once it has so many of a row's tasks to do.
const TASKS_PER_THREAD: usize = 250_000;
static MOST_THREADS: LazyLock<usize> = LazyLock::new(|| thread::available_parallelism().map_or(1, usize::from).min(8));

type Kernel = fn(Form, &[Values; 3], &mut [f64]);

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

/// A tape with room for blocks of rows. Its inputs are the parameters, which all rows share, and then the columns.
#[derive(Clone, Debug)]
pub struct Lanes {
    plan: Plan,
    shared: Vec<f64>,
    room: Vec<f64>,
}

impl Lanes {
    pub fn new(tape: &Tape, parameters: usize) -> Self {
        let (plan, mut shared) = (Plan::new(tape, parameters), tape.registers());
        shared.resize(plan.registers, 0.0);
        Self { plan, shared, room: Vec::new() }
    }

    /// Writes each output's sum over the rows to `totals`.
    pub fn sum(&mut self, parameters: &[f64], columns: &[Arc<Vec<f64>>], rows: Rows, totals: &mut [f64]) {
        totals.fill(0.0);
        self.prepare(parameters, rows);
        if rows.count() <= PARTS.0 {
            self.add(columns, rows, 0..rows.count(), totals);
        } else {
            for part in self.part_sums(columns, rows).chunks(totals.len()) {
                kernels::add_scaled(totals, 1.0, part);
            }
        }
        totals.iter_mut().zip(&self.plan.scales).for_each(|(total, scale)| *total *= scale);
    }

    /// The sums of each part of the rows, shared out among threads. The parts depend on the rows alone, so the bits
    /// are the same on any number of cores.
    fn part_sums(&mut self, columns: &[Arc<Vec<f64>>], rows: Rows) -> Vec<f64> {
        let (count, outputs) = (rows.count(), self.plan.scales.len());
        let size = count.div_ceil(PARTS.1).max(PARTS.0).next_multiple_of(self.width(rows));
        let mut sums = vec![0.0; count.div_ceil(size) * outputs];
        let parts = Mutex::new((0..count).step_by(size).zip(sums.chunks_mut(outputs)));
        let work = |lanes: &mut Self| {
            // Neighbouring parts share lines of the cache, so each is written only once.
            let mut totals = vec![0.0; outputs];
            while let Some((start, sums)) = parts.lock().ok().and_then(|mut parts| parts.next()) {
                totals.fill(0.0);
                lanes.add(columns, rows, start..count.min(start + size), &mut totals);
                sums.copy_from_slice(&totals);
            }
        };
        thread::scope(|scope| {
            for _ in 1..MOST_THREADS.min(count.saturating_mul(self.plan.tasks.len()) / TASKS_PER_THREAD) {
                let mut lanes = self.clone();
                // A thread that cannot start leaves its parts to the others.
                thread::Builder::new().spawn_scoped(scope, move || work(&mut lanes)).ok();
            }
            work(self);
        });
        sums
    }

    /// Adds each output's sum over a part of the rows, which starts where a block does.
    fn add(&mut self, columns: &[Arc<Vec<f64>>], rows: Rows, part: Range<usize>, totals: &mut [f64]) {
        let kernel = if rows.count() > FEW_ROWS { kernels::approximate } else { kernels::apply };
        for start in part.step_by(self.width(rows)) {
            self.block(kernel, columns, rows, start, |output, values, times| {
                totals[output] += times.map_or_else(|| kernels::sum(values), |times| kernels::dot(values, times));
            });
        }
    }

    fn prepare(&mut self, parameters: &[f64], rows: Rows) {
        self.shared[..parameters.len()].copy_from_slice(parameters);
        self.room.resize(self.room.len().max(self.plan.lanes * self.width(rows) + LINE), 0.0);
    }

    /// Only a tape that needs thousands of lanes gets narrow ones, to bound its memory.
    fn width(&self, rows: Rows) -> usize {
        ((1 << 20) / self.plan.lanes).min(rows.count()).clamp(1, WIDEST).next_multiple_of(LINE)
    }

    fn block(
        &mut self,
        kernel: Kernel,
        columns: &[Arc<Vec<f64>>],
        rows: Rows,
        start: usize,
        mut deliver: impl FnMut(usize, &[f64], Option<&[f64]>),
    ) {
        let width = self.width(rows);
        let count = width.min(rows.count() - start);
        let aligned = self.room.as_ptr().align_offset(size_of::<[f64; LINE]>()).min(LINE);
        let room = &mut self.room[aligned..];
        if let Rows::Listed(rows) = rows {
            for (lane, column) in room.chunks_mut(width).zip(&columns[..self.plan.columns]) {
                lane.iter_mut().zip(&rows[start..]).for_each(|(to, row)| *to = column[*row as usize]);
            }
        }
        let spare = self.plan.columns;
        for task in &self.plan.tasks {
            let written = if let Task::Compute { result: Place::Lane(lane), .. } = task { *lane } else { spare };
            let (before, rest) = room.split_at_mut(written * width);
            let (lane, after) = rest.split_at_mut(width);
            let lane = &mut lane[..count];
            let slice = |at: usize| match rows {
                Rows::First(_) if at < spare => &columns[at][start..start + count],
                _ if at < written => &before[at * width..][..count],
                _ => &after[(at - written - 1) * width..][..count],
            };
            let read = |place| match place {
                Place::Shared(register) => Values::Shared(self.shared[register]),
                Place::Lane(at) => Values::Each(slice(at)),
            };
            match *task {
                Task::Compute { form, operands: [a, b, c], result: Place::Lane(_) } => {
                    kernel(form, &[read(a), read(b), read(c)], lane);
                }
                Task::Compute { form, operands: [a, b, c], result: Place::Shared(register) } => {
                    self.shared[register] = form.apply(read(a).at(0), read(b).at(0), read(c).at(0));
                }
                Task::Deliver { output, from: Place::Lane(at), times } => deliver(output, slice(at), times.map(slice)),
                Task::Deliver { output, from: Place::Shared(register), .. } => {
                    lane.fill(self.shared[register]);
                    deliver(output, lane, None);
                }
            }
        }
    }
}

impl Tape {
    /// Visits each block of the rows, with each output's values. They are those of [`Tape::at`], bit for bit.
    pub fn each_block(
        &self,
        parameters: &[f64],
        columns: &[Arc<Vec<f64>>],
        rows: Rows,
        visit: impl FnMut(&mut [Vec<f64>]),
    ) {
        self.blocks(kernels::apply, parameters, columns, rows, visit);
    }

    fn blocks(
        &self,
        kernel: Kernel,
        parameters: &[f64],
        columns: &[Arc<Vec<f64>>],
        rows: Rows,
        mut visit: impl FnMut(&mut [Vec<f64>]),
    ) {
        let (mut lanes, mut outputs) = (Lanes::new(self, parameters.len()), vec![Vec::new(); self.outputs.len()]);
        lanes.prepare(parameters, rows);
        for start in (0..rows.count()).step_by(lanes.width(rows)) {
            lanes.block(kernel, columns, rows, start, |output, values, times| {
                values.clone_into(&mut outputs[output]);
                outputs[output].iter_mut().zip(times.unwrap_or_default()).for_each(|(value, times)| *value *= times);
            });
            for (values, scale) in outputs.iter_mut().zip(&lanes.plan.scales).filter(|(_, scale)| **scale != 1.0) {
                values.iter_mut().for_each(|value| *value *= scale);
            }
            visit(&mut outputs);
        }
    }

    /// The first output, for each of the rows.
    pub fn column(&self, parameters: &[f64], columns: &[Arc<Vec<f64>>], rows: Rows) -> Vec<f64> {
        self.first_output(kernels::apply, parameters, columns, rows)
    }

    /// [`Tape::column`] with no parameters, several times quicker where the last digit may differ.
    pub fn quick_column(&self, columns: &[Arc<Vec<f64>>], rows: Rows) -> Vec<f64> {
        self.first_output(kernels::approximate, &[], columns, rows)
    }

    fn first_output(&self, kernel: Kernel, parameters: &[f64], columns: &[Arc<Vec<f64>>], rows: Rows) -> Vec<f64> {
        let mut values = Vec::with_capacity(rows.count());
        self.blocks(kernel, parameters, columns, rows, |outputs| values.extend_from_slice(&outputs[0]));
        values
    }
}
