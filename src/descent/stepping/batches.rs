//! Which rows each step uses. The order of a pass depends only on the seed and the pass's number.

use std::sync::{Arc, Mutex, PoisonError, Weak};

use rand::Rng;

use crate::data::stream;
use crate::descent::{Batching, Order};

/// The order of the rows in the pass most recently asked for.
#[derive(Clone, Debug, Default)]
pub struct Pass {
    number: Option<u64>,
    rows: Arc<Vec<u32>>,
}

impl Pass {
    /// The rows that are still to come in the current pass, after so many steps.
    pub fn rest(&mut self, batching: Batching, taken: u64) -> &[u32] {
        let (number, batches) = (taken / batching.steps_per_pass(), taken % batching.steps_per_pass());
        if self.number != Some(number) && !(batching.order == Order::Cycle && self.number.is_some()) {
            match number {
                0 => self.rows = first_pass(batching),
                _ => put_in_order(batching, number, Arc::make_mut(&mut self.rows)),
            }
            self.number = Some(number);
        }
        &self.rows[batches as usize * batching.size..]
    }

    /// The rows of the next step after so many, unless it uses all, and the number of passes that are done.
    #[inline(always)]
    pub fn batch(&mut self, batching: Option<Batching>, taken: u64) -> (Option<&[u32]>, u64) {
        let Some(batching) = batching else { return (None, taken) };
        let rest = self.rest(batching, taken);
        (Some(&rest[..batching.size.min(rest.len())]), taken / batching.steps_per_pass())
    }
}

/// Runs that start together mostly differ in rate or method alone, so they share one order of the rows.
fn first_pass(batching: Batching) -> Arc<Vec<u32>> {
    static LAST: Mutex<Option<(Batching, Weak<Vec<u32>>)>> = Mutex::new(None);
    let mut last = LAST.lock().unwrap_or_else(PoisonError::into_inner);
    let known = last.as_ref().filter(|(ordered, _)| *ordered == batching).and_then(|(_, rows)| rows.upgrade());
    known.unwrap_or_else(|| {
        let mut rows = Arc::default();
        put_in_order(batching, 0, Arc::make_mut(&mut rows));
        *last = Some((batching, Arc::downgrade(&rows)));
        rows
    })
}

fn put_in_order(batching: Batching, pass: u64, rows: &mut Vec<u32>) {
    // Counting down keeps these streams apart from those of generated columns with the same seed.
    let mut stream = stream(batching.seed, !pass);
    // The top of a 128-bit product: any bias is under one part in 10¹¹, and no library update can change the rows.
    let mut below = |limit: usize| ((u128::from(stream.next_u64()) * limit as u128) >> 64) as usize;
    rows.clear();
    rows.extend(0..batching.rows as u32);
    match batching.order {
        Order::Cycle => {}
        Order::Shuffle => (1..rows.len()).rev().for_each(|last| rows.swap(last, below(last + 1))),
        Order::Random => rows.fill_with(|| below(batching.rows) as u32),
    }
}
