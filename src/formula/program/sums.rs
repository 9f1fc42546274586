//! Sums of many numbers. The order of the additions is fixed here, so the bits are the same on every processor.

use fearless_simd::prelude::*;
use fearless_simd::{Level, dispatch, f64x8};

use super::instruction::LANES;

/// Fewer terms than this are simply added in order, as a learner would add them.
const FEW_TERMS: usize = 16;

/// Adds to each total the sum of the first `count` numbers of its own line of the values.
pub fn add_sums(totals: &mut [f64], values: &[f64], step: usize, count: usize) {
    dispatch!(Level::new(), simd => {
        for (line, sum) in totals.iter_mut().enumerate() {
            let line = &values[line * step..][..count];
            *sum += total::<_, false>(simd, line, line);
        }
    });
}

/// Adds to each total the dot product of a line from each side. `steps` say how far on each side's next line is.
pub fn add_dots(totals: &mut [f64], sides: [&[f64]; 2], steps: [usize; 2], count: usize) {
    dispatch!(Level::new(), simd => {
        for (line, sum) in totals.iter_mut().enumerate() {
            *sum += dot_with(simd, &sides[0][line * steps[0]..][..count], &sides[1][line * steps[1]..]);
        }
    });
}

pub fn dot(a: &[f64], b: &[f64]) -> f64 {
    dispatch!(Level::new(), simd => dot_with(simd, a, b))
}

#[inline(always)]
pub fn dot_with<S: Simd>(simd: S, a: &[f64], b: &[f64]) -> f64 {
    total::<S, true>(simd, a, b)
}

/// The sum of `a`, or with `PRODUCTS` of each number in `a` times the one in `b`.
#[inline(always)]
fn total<S: Simd, const PRODUCTS: bool>(simd: S, a: &[f64], b: &[f64]) -> f64 {
    let (count, b) = (a.len(), &b[..a.len()]);
    if count < FEW_TERMS {
        return a.iter().zip(b).fold(0.0, |total, (a, b)| total + if PRODUCTS { a * b } else { *a });
    }
    // Two running sums, since an addition must wait for the one before it.
    let zeros = f64x8::splat(simd, 0.0);
    let (mut first, mut second) = (zeros, zeros);
    for (a, b) in a.as_chunks::<LANES>().0.iter().zip(b.as_chunks::<LANES>().0) {
        (first, second) = (second, first + terms::<S, PRODUCTS>(simd, a, b));
    }
    if count % LANES > 0 {
        let lanes = f64x8::load_array(simd, [7.0, 6.0, 5.0, 4.0, 3.0, 2.0, 1.0, 0.0]);
        let last = terms::<S, PRODUCTS>(simd, &a[count - LANES..], &b[count - LANES..]);
        first += lanes.simd_lt((count % LANES) as f64).select(last, zeros);
    }
    (first + second).reduce_sum()
}

#[inline(always)]
fn terms<S: Simd, const PRODUCTS: bool>(simd: S, a: &[f64], b: &[f64]) -> f64x8<S> {
    if PRODUCTS { f64x8::from_slice(simd, a) * f64x8::from_slice(simd, b) } else { f64x8::from_slice(simd, a) }
}
