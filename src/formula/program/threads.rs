//! Shares a long sum among the processor's cores. How it is cut into parts, and the order in which those are added, do
//! not depend on the number of cores.

use std::cell::Cell;
use std::ops::Range;
use std::sync::LazyLock;

use rayon_core::{ThreadPool, ThreadPoolBuilder};

use super::instruction::{Code, LANES};
use super::kernels::add_scaled;
use super::memory::Memory;

/// A part pays for waking a thread, and for its own copy of the inputs and the sums, if it has so much work.
const LEAST_PART_NANOS: usize = 9_000;
const LEAST_PART_ROWS: usize = 48;
/// Beyond two, parts only balance the load, so they are longer.
const LONG_PART_NANOS: usize = 80_000;
const MOST_PARTS: usize = 16;

/// The thread that first needs the pool is one of its members, so that it works too, and need not be woken when the
/// others are done. There is no pool on one core, or where no thread can be started.
static POOL: LazyLock<Option<ThreadPool>> = LazyLock::new(|| {
    ThreadPoolBuilder::new().use_current_thread().build().ok().filter(|pool| pool.current_num_threads() > 1)
});

// These are kept from sum to sum, since getting memory from the system can take longer than a sum does.
thread_local! {
    static PART_SUMS: Cell<Vec<f64>> = Cell::default();
    static WORKSPACE: Cell<Memory> = Cell::default();
}

/// Sets the sums in a memory to those over some of the rows.
pub type SumPart<'a> = dyn Fn(&mut [f64], Range<usize>) + Sync + 'a;

/// Sets the sums in the memory to those over so many rows.
pub fn sum_rows(code: &Code, sums: Range<usize>, memory: &mut [f64], rows: usize, sum_part: &SumPart) {
    if rows < 2 * LEAST_PART_ROWS || code.estimated_nanos(rows) < 2 * LEAST_PART_NANOS {
        return sum_part(memory, 0..rows);
    }
    let wanted = (code.estimated_nanos(rows) / LONG_PART_NANOS).min(rows / code.block_rows);
    let parts = 1 << wanted.clamp(2, MOST_PARTS).ilog2();
    let mut part_sums = PART_SUMS.take();
    part_sums.resize(parts * sums.len(), 0.0);

    let sum = Sum { code, sums: sums.clone(), memory, sum_part };
    match &*POOL {
        Some(pool) => pool.install(|| sum.add_up(0..rows, &mut part_sums)),
        None => sum.add_up(0..rows, &mut part_sums),
    }
    memory[sums.clone()].copy_from_slice(&part_sums[..sums.len()]);
    PART_SUMS.set(part_sums);
}

struct Sum<'a> {
    code: &'a Code,
    sums: Range<usize>,
    memory: &'a [f64],
    sum_part: &'a SumPart<'a>,
}

impl Sum<'_> {
    /// Halves the rows until each part has its own share of `part_sums`, and leaves the totals in the first share.
    fn add_up(&self, rows: Range<usize>, part_sums: &mut [f64]) {
        if part_sums.len() == self.sums.len() {
            return self.sum_one_part(rows, part_sums);
        }
        let middle = rows.end.min(rows.start + (rows.len() / 2).next_multiple_of(LANES));
        let (first, second) = part_sums.split_at_mut(part_sums.len() / 2);
        let mut add_first = || self.add_up(rows.start..middle, first);
        let mut add_second = || self.add_up(middle..rows.end, second);
        if POOL.is_some() {
            rayon_core::join(add_first, add_second);
        } else {
            add_first();
            add_second();
        }
        add_scaled(&mut first[..self.sums.len()], 1.0, second);
    }

    fn sum_one_part(&self, rows: Range<usize>, sums: &mut [f64]) {
        let mut own = WORKSPACE.take();
        if own.len() < self.memory.len() {
            own = Memory::zeros(self.memory.len());
        }
        for shared in [0..self.sums.start, self.sums.end..self.code.shared_size] {
            own[shared.clone()].copy_from_slice(&self.memory[shared]);
        }
        (self.sum_part)(&mut own, rows);
        sums.copy_from_slice(&own[self.sums.clone()]);
        WORKSPACE.set(own);
    }
}
