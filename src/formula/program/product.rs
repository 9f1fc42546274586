//! The matrix product. A tile of the result stays in the processor's registers while its sums are built up. Each entry
//! is a sum in plain order, whatever the tiles.

use fearless_simd::prelude::*;
use fearless_simd::{Level, dispatch, f64x8};

use super::instruction::LANES;
use super::sums::dot_with;

/// The rows of a tile.
const TILE_ROWS: usize = 4;

/// A matrix that may be stored in any order.
#[derive(Clone, Copy)]
pub struct Matrix<'a> {
    pub values: &'a [f64],
    pub rows: usize,
    pub columns: usize,
    /// How far on the next row is, and the next column.
    pub steps: [usize; 2],
}

/// What a product is added to.
#[derive(Clone, Copy)]
pub enum Onto<'a> {
    Nothing,
    /// A number for each row of the result.
    Biases(&'a [f64]),
    /// What the result already holds.
    Result,
}

/// The right side and the result are stored row by row, with so many columns.
pub struct Product<'a> {
    pub left: Matrix<'a>,
    pub right: &'a [f64],
    pub columns: usize,
    pub onto: Onto<'a>,
}

impl Product<'_> {
    pub fn write(&self, result: &mut [f64]) {
        dispatch!(Level::new(), simd => self.write_with(simd, result));
    }

    #[inline(always)]
    fn write_with<S: Simd>(&self, simd: S, result: &mut [f64]) {
        let left = self.left;
        if self.columns == 1 && left.steps[1] == 1 {
            for (row, entry) in result.iter_mut().enumerate() {
                let sum = dot_with(simd, &left.values[row * left.steps[0]..][..left.columns], self.right);
                *entry = self.finished(simd, row, f64x8::splat(simd, sum), std::slice::from_ref(entry))[0];
            }
            return;
        }
        // Only processors with the widest vectors have registers enough for wide tiles.
        let mut done = 0;
        if S::f64s::LEN == LANES {
            done = self.strips::<S, 4>(simd, done, result);
            done = self.strips::<S, 3>(simd, done, result);
            done = self.strips::<S, 2>(simd, done, result);
        }
        done = self.strips::<S, 1>(simd, done, result);
        if done < self.columns {
            for top in (0..left.rows).step_by(TILE_ROWS) {
                self.tile::<S, TILE_ROWS, 1, false>(simd, top, done, result);
            }
        }
    }

    /// Does as many strips of so many vectors as fit, from the column `first` on, and returns where they end.
    #[inline(always)]
    fn strips<S: Simd, const VECTORS: usize>(&self, simd: S, mut first: usize, result: &mut [f64]) -> usize {
        while first + VECTORS * LANES <= self.columns {
            let mut top = 0;
            while top + 1 < self.left.rows {
                self.tile::<S, TILE_ROWS, VECTORS, true>(simd, top, first, result);
                top += TILE_ROWS;
            }
            if top < self.left.rows {
                self.tile::<S, 1, VECTORS, true>(simd, top, first, result);
            }
            first += VECTORS * LANES;
        }
        first
    }

    /// A tile may reach past the last row, and unless it is `WHOLE` past the last column. Those sums are dropped.
    #[inline(always)]
    fn tile<S: Simd, const ROWS: usize, const VECTORS: usize, const WHOLE: bool>(
        &self,
        simd: S,
        top: usize,
        first: usize,
        result: &mut [f64],
    ) {
        let Matrix { values, rows, columns: inner, steps: [down, across] } = self.left;
        let width = if WHOLE { VECTORS * LANES } else { self.columns - first };
        // With rows of one length, one check of an index serves them all.
        let mut left = [values; ROWS];
        for (row, left) in left.iter_mut().enumerate() {
            *left = &values[(top + row).min(rows - 1) * down..][..(inner - 1) * across + 1];
        }
        let mut sums = [[f64x8::splat(simd, 0.0); VECTORS]; ROWS];
        for k in 0..inner {
            let right = &self.right[k * self.columns + first..];
            let right = if WHOLE { &right[..width] } else { right };
            for row in 0..ROWS {
                let factor = f64x8::splat(simd, left[row][k * across]);
                for (vector, sum) in sums[row].iter_mut().enumerate() {
                    *sum = factor.mul_add(load(simd, &right[vector * LANES..]), *sum);
                }
            }
        }
        for (row, sums) in (top..rows).zip(sums) {
            let result = &mut result[row * self.columns + first..][..width];
            for (entries, sum) in result.chunks_mut(LANES).zip(sums) {
                let finished = self.finished(simd, row, sum, entries);
                entries.copy_from_slice(&finished[..entries.len()]);
            }
        }
    }

    #[inline(always)]
    fn finished<S: Simd>(&self, simd: S, row: usize, sums: f64x8<S>, before: &[f64]) -> [f64; LANES] {
        match self.onto {
            Onto::Nothing => sums,
            Onto::Biases(biases) => sums + biases[row],
            Onto::Result => sums + load(simd, before),
        }
        .to_array()
    }
}

/// The first values, with zeros after them if they are too few.
#[inline(always)]
fn load<S: Simd>(simd: S, values: &[f64]) -> f64x8<S> {
    match values.first_chunk() {
        Some(first) => f64x8::load_array_ref(simd, first),
        None => f64x8::load_array(simd, padded(values)),
    }
}

#[cold]
fn padded(values: &[f64]) -> [f64; LANES] {
    std::array::from_fn(|lane| values.get(lane).copied().unwrap_or(0.0))
}

/// Transposes so many lines of `width` numbers into lines of `length`, whose padding repeats their last number. Both
/// are multiples of [`LANES`].
pub fn transpose(values: &[f64], lines: usize, width: usize, result: &mut [f64], length: usize) {
    let (values, width) = (values.as_chunks::<LANES>().0, width / LANES);
    let (result, length) = (result.as_chunks_mut::<LANES>().0, length / LANES);
    dispatch!(Level::new(), simd => {
        for target in 0..length {
            let mut sources = [values; LANES];
            for (lane, source) in sources.iter_mut().enumerate() {
                *source = &values[(target * LANES + lane).min(lines - 1) * width..][..width];
            }
            for vector in 0..width {
                let mut square = [f64x8::splat(simd, 0.0); LANES];
                for lane in 0..LANES {
                    square[lane] = f64x8::load_array_ref(simd, &sources[lane][vector]);
                }
                let targets = &mut result[vector * LANES * length..][..LANES * length];
                for (line, turned) in riffle(riffle(riffle(square))).into_iter().enumerate() {
                    turned.store_array(&mut targets[line * length + target]);
                }
            }
        }
    });
}

/// Interleaves the first half of the numbers with the second. Three times over, that transposes them.
#[inline(always)]
fn riffle<S: Simd>(square: [f64x8<S>; LANES]) -> [f64x8<S>; LANES] {
    let mut riffled = square;
    for row in 0..LANES / 2 {
        (riffled[2 * row], riffled[2 * row + 1]) = square[row].interleave(square[row + LANES / 2]);
    }
    riffled
}
