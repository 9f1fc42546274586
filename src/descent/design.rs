//! The design matrix of a model that is linear in its parameters, laid out row by row for batched steps.

use std::sync::{Mutex, OnceLock, PoisonError};

use wide::f64x2;

use super::{Fit, Loss, Objective};
use crate::formula::{Op, Rows, Tape};

#[derive(Clone, Copy)]
pub(super) struct Design<'a> {
    /// For each row: what multiplies each parameter, the model's value at θ = 0, and the target.
    pub values: &'a [f64],
    pub loss: Loss,
}

/// A design of more values than this does not fit a processor's own cache.
const CACHED: usize = 1 << 17;
/// The rows that are fetched from memory together.
const FETCHED: usize = 512;
/// The first steps read too few rows to pay for a larger design, and take theirs from the table. This step starts a
/// bucket, so no walk passes over it.
const STEPS_WITHOUT: u64 = 8192;

/// A design's values, which are laid out a slice at a time.
#[derive(Debug, Default)]
pub(super) struct Layout {
    begun: Mutex<Vec<f64>>,
    done: OnceLock<Vec<f64>>,
}

impl Objective {
    /// The design, if the batched step after so many uses one.
    pub(super) fn design(&self, steps: u64) -> Option<Design<'_>> {
        while self.lay_out(steps) {}
        let (fit, _) = self.linear_after(steps)?;
        Some(Design { values: fit.data.design.done.get()?, loss: fit.loss() })
    }

    /// Lays out a slice more of the design that the batched step after so many needs, and says whether any is left.
    pub(super) fn lay_out(&self, steps: u64) -> bool {
        let unfinished = self.linear_after(steps).filter(|(fit, _)| fit.data.design.done.get().is_none());
        let Some((Fit { data, .. }, linear)) = unfinished else { return false };
        let (parameters, width) = (self.names().len(), self.names().len() + 2);
        let values = &mut *data.design.begun.lock().unwrap_or_else(PoisonError::into_inner);
        values.reserve_exact(data.rows.count * width - values.len());
        let rows: Vec<u32> =
            (values.len() / width..data.rows.count).take(CACHED / width).map(|row| row as u32).collect();
        linear.each_block(&vec![0.0; parameters], &data.rows.columns, Rows::Listed(&rows), |outputs| {
            let start = values.len();
            values.resize(start + outputs[0].len() * width, 0.0);
            for (place, output) in outputs.iter().enumerate() {
                values[start..].chunks_exact_mut(width).zip(output).for_each(|(row, value)| row[place] = *value);
            }
        });
        let is_left = values.len() < data.rows.count * width;
        if !is_left {
            data.design.done.get_or_init(|| std::mem::take(values));
        }
        is_left
    }

    /// Roughly the nanoseconds that a batch spends on each row, for a linear model.
    pub(super) fn linear_row_work(&self) -> Option<usize> {
        let fit = self.fit().filter(|fit| fit.is_linear())?;
        let sigmoid = if fit.loss() == Loss::Logistic { 25 } else { 0 };
        Some(4 + self.names().len() / 2 + sigmoid + if self.is_cached(fit) { 0 } else { 15 })
    }

    fn linear_after(&self, steps: u64) -> Option<(Fit<'_>, &Tape)> {
        let fit = self.fit().filter(|fit| steps >= STEPS_WITHOUT || self.is_cached(*fit))?;
        Some((fit, fit.model.linear.as_ref()?))
    }

    fn is_cached(&self, fit: Fit) -> bool {
        fit.data.rows.count * (self.names().len() + 2) <= CACHED
    }
}

impl Design<'_> {
    /// Sets `gradient` to that of the row's loss, or with `adding` adds to it. The work is spelled out in pairs, which
    /// every processor takes at once, since each step waits on the one before.
    #[inline(always)]
    pub fn gradient(self, theta: &[f64], row: u32, gradient: &mut [f64], adding: bool) {
        let width = theta.len();
        let values = self.row(row, width);
        let (offset, target) = (values[width], values[width + 1]);
        let ((pairs, odd), (theta, odd_theta)) = (values[..width].as_chunks::<2>(), theta.as_chunks::<2>());

        // Several running sums shorten the chain of additions. Adding to −0 costs nothing.
        let mut sums = [f64x2::splat(-0.0); 3];
        sums[2] = f64x2::from([odd.first().map_or(-0.0, |factor| factor * odd_theta[0]), offset]);
        for (pair, theta) in pairs.iter().zip(theta) {
            sums = [sums[1], sums[2], sums[0] + f64x2::from(*pair) * f64x2::from(*theta)];
        }
        let halves = sums[0] + sums[1] + sums[2];
        let [left, right] = halves.to_array();
        let slope = match self.loss {
            Loss::Squared => halves + f64x2::from([right, left]) - target,
            Loss::Absolute => f64x2::splat(Op::Sign.apply(left + right - target, 0.0)),
            Loss::Logistic => f64x2::splat(Op::Sigmoid.apply(left + right, 0.0) - target),
        };

        let (totals, odd_total) = gradient[..width].as_chunks_mut::<2>();
        for (total, pair) in totals.iter_mut().zip(pairs) {
            *total = (f64x2::from(if adding { *total } else { [-0.0; 2] }) + slope * f64x2::from(*pair)).to_array();
        }
        for (total, factor) in odd_total.iter_mut().zip(odd) {
            *total = if adding { *total } else { -0.0 } + slope.to_array()[0] * factor;
        }
    }

    /// Brings the first of these scattered rows into the cache, and says how many are there. Steps wait on each
    /// other, so left to themselves they would wait on memory once for every row.
    pub fn fetch(self, rows: &[u32], batch: usize, parameters: usize) -> usize {
        if self.values.len() <= CACHED {
            return rows.len();
        }
        let rows = &rows[..FETCHED.next_multiple_of(batch).min(rows.len())];
        let touch = |seen: u64, row: &u32| {
            let values = self.row(*row, parameters);
            seen ^ values[0].to_bits() ^ values[values.len() / 2].to_bits() ^ values[values.len() - 1].to_bits()
        };
        std::hint::black_box(rows.iter().fold(0, touch));
        rows.len()
    }

    #[inline(always)]
    fn row(&self, row: u32, parameters: usize) -> &[f64] {
        &self.values[row as usize * (parameters + 2)..][..parameters + 2]
    }
}
