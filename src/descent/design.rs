//! The design matrix of a model that is linear in its parameters, laid out row by row for batched steps.

use wide::f64x2;

use super::{Loss, Objective};
use crate::formula::Op;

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

impl Objective {
    pub(super) fn design(&self) -> Option<Design<'_>> {
        let (fit, parameters) = (self.fit()?, self.names().len());
        let (linear, rows, width) = (fit.model.linear.as_ref()?, &fit.data.rows, parameters + 2);
        let values = fit.data.design.get_or_init(|| {
            let mut values = Vec::with_capacity(rows.count * width);
            linear.each_block(&vec![0.0; parameters], &rows.columns, rows.all(), |outputs| {
                let start = values.len();
                values.resize(start + outputs[0].len() * width, 0.0);
                for (place, output) in outputs.iter().enumerate() {
                    values[start..].chunks_exact_mut(width).zip(output).for_each(|(row, value)| row[place] = *value);
                }
            });
            values
        });
        Some(Design { values, loss: fit.loss() })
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
