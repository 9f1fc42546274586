//! The matrix product. A tile of the result stays in the processor's registers while its sums are built up.
//!
//! Each entry is a sum in plain order, whatever the tiles. Processors with a fused multiply-add use it, and so all give
//! the same bits; older ones round each product first.

use multiversion::target::target_cfg_f;

use super::kernels::{dot, vectorised};

/// The left side of a product, which may be stored in any order.
#[derive(Clone, Copy)]
pub struct Matrix<'a> {
    pub values: &'a [f64],
    pub rows: usize,
    pub inner: usize,
    /// How far on the next row is, and the next column.
    pub steps: [usize; 2],
}

/// A product in the making. The right side and the result are stored row by row, with so many columns.
struct Work<'a> {
    left: Matrix<'a>,
    right: &'a [f64],
    result: &'a mut [f64],
    columns: usize,
    adding: bool,
}

vectorised! {
    /// Sets the result to `left` times `right`, or with `adding` adds that to it.
    pub fn add_or_set(left: Matrix, right: &[f64], result: &mut [f64], adding: bool) {
        const FUSED: bool = target_cfg_f!(any(target_feature = "fma", target_arch = "aarch64"));
        const HAS_MANY_REGISTERS: bool = target_cfg_f!(target_feature = "avx512f");
        let columns = result.len() / left.rows;
        if columns == 1 && left.steps[1] == 1 && !adding {
            let row = |row: usize| &left.values[row * left.steps[0]..][..left.inner];
            return result.iter_mut().enumerate().for_each(|(index, entry)| *entry = dot(row(index), right));
        }
        let (mut work, mut done) = (Work { left, right, result, columns, adding }, 0);
        if HAS_MANY_REGISTERS {
            done = work.strips::<32, FUSED>(done);
            done = work.strips::<16, FUSED>(done);
        }
        done = work.strips::<8, FUSED>(done);
        done = work.strips::<4, FUSED>(done);
        done = work.strips::<2, FUSED>(done);
        work.strips::<1, FUSED>(done);
    }

    /// Writes the matrix whose rows have this length column by column.
    pub fn transpose(values: &[f64], length: usize, result: &mut [f64]) {
        let rows = result.len() / length;
        let whole = rows / 4 * 4;
        for first in (0..whole).step_by(4) {
            let [a, b, c, d] = [0, 1, 2, 3].map(|row| &values[(first + row) * length..][..length]);
            for (column, turned) in result.chunks_exact_mut(rows).enumerate().take(length) {
                turned[first..first + 4].copy_from_slice(&[a[column], b[column], c[column], d[column]]);
            }
        }
        for row in whole..rows {
            result.chunks_exact_mut(rows).zip(&values[row * length..]).for_each(|(turned, value)| turned[row] = *value);
        }
    }
}

impl Work<'_> {
    /// Does as many strips of so many columns as fit, from the column `first` on, and returns where they end.
    #[inline(always)]
    fn strips<const COLUMNS: usize, const FUSED: bool>(&mut self, mut first: usize) -> usize {
        while first + COLUMNS <= self.columns {
            let whole = self.left.rows / 4 * 4;
            for row in (0..whole).step_by(4) {
                self.tile::<4, COLUMNS, FUSED>(row, first);
            }
            for row in whole..self.left.rows {
                self.tile::<1, COLUMNS, FUSED>(row, first);
            }
            first += COLUMNS;
        }
        first
    }

    #[inline(always)]
    fn tile<const ROWS: usize, const COLUMNS: usize, const FUSED: bool>(&mut self, top: usize, first: usize) {
        let Matrix { values, inner, steps: [down, across], .. } = self.left;
        let start = |row: usize| (top + row) * self.columns + first;
        let mut sums = [[0.0; COLUMNS]; ROWS];
        if self.adding {
            for (row, sums) in sums.iter_mut().enumerate() {
                sums.copy_from_slice(&self.result[start(row)..][..COLUMNS]);
            }
        }
        for k in 0..inner {
            let right = &self.right[k * self.columns + first..][..COLUMNS];
            for (row, sums) in sums.iter_mut().enumerate() {
                let factor = values[(top + row) * down + k * across];
                for (sum, value) in sums.iter_mut().zip(right) {
                    *sum = if FUSED { factor.mul_add(*value, *sum) } else { factor * value + *sum };
                }
            }
        }
        for (row, sums) in sums.iter().enumerate() {
            self.result[start(row)..][..COLUMNS].copy_from_slice(sums);
        }
    }
}
