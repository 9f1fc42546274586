//! The elementary functions in plain arithmetic with no branch, so that a loop over rows vectorises. They are within a
//! few units in the last place of the true value.
//!
//! Each covers the usual arguments only. For any other it gives NaN, and the caller asks `libm`.
//!
//! The coefficients are Chebyshev fits over the reduced argument's range, lowest power first.

use std::f64::consts::{FRAC_1_SQRT_2, FRAC_2_PI, LN_2, LOG2_E, SQRT_2};

use fearless_simd::prelude::*;

/// Adding this rounds to a whole number, and leaves that number in the sum's lowest bits.
const ROUNDER: f64 = (3_u64 << 51) as f64;
/// Constants as sums whose leading parts have so few bits that their products with a whole number are exact.
const LN_2_PARTS: [f64; 2] = [0.6931471803691238, 1.9082149292705877e-10];
const QUARTER_TURN_PARTS: [f64; 3] = [1.5707963267341256, 6.077100506303966e-11, 2.0222662487959506e-21];

/// a × b + c. With a fused multiply-add that is one operation, with one rounding.
#[inline(always)]
fn multiply_add<S: Simd>(a: f64, b: f64, c: f64) -> f64 {
    let is_fused = S::f64s::LEN > 2 || cfg!(target_arch = "aarch64");
    if is_fused { a.mul_add(b, c) } else { a * b + c }
}

#[inline(always)]
pub fn exp<S: Simd>(_: S, x: f64) -> f64 {
    let (scale, excess) = exp_parts::<S>(x);
    if x.abs() <= 708.0 { multiply_add::<S>(scale, excess, scale) } else { f64::NAN }
}

/// `tail` is exp(−|x|).
#[inline(always)]
pub fn sigmoid(x: f64, tail: f64) -> f64 {
    (if x < 0.0 { tail } else { 1.0 }) / (1.0 + tail)
}

#[inline(always)]
pub fn tanh<S: Simd>(_: S, x: f64) -> f64 {
    // From 20 on, tanh rounds to 1.
    let size = if x.abs() > 20.0 { 20.0 } else { x.abs() };
    let (scale, excess) = exp_parts::<S>(2.0 * size);
    let less_one = multiply_add::<S>(scale, excess, scale - 1.0);
    (less_one / (less_one + 2.0)).copysign(x)
}

/// ln(1 + eˣ), where `tail` is exp(−|x|).
#[inline(always)]
pub fn softplus<S: Simd>(_: S, x: f64, tail: f64) -> f64 {
    let (halved, excess) = if tail > SQRT_2 - 1.0 { (LN_2, 0.5 * (tail - 1.0)) } else { (0.0, tail) };
    (if x > 0.0 { x } else { 0.0 }) + (halved + ln_near_one::<S>(excess))
}

#[inline(always)]
pub fn ln<S: Simd>(_: S, x: f64) -> f64 {
    // x = 2ᵏ × m, with m between √½ and √2.
    let bits = x.to_bits().wrapping_add(1_f64.to_bits() - FRAC_1_SQRT_2.to_bits());
    let k = f64::from_bits(ROUNDER.to_bits() | bits >> 52) - (ROUNDER + 1023.0);
    let m = f64::from_bits((bits & ((1 << 52) - 1)) + FRAC_1_SQRT_2.to_bits());
    let value = k * LN_2_PARTS[0] + (k * LN_2_PARTS[1] + ln_near_one::<S>(m - 1.0));
    if (f64::MIN_POSITIVE..=f64::MAX).contains(&x) { value } else { f64::NAN }
}

/// Its error grows with the result's logarithm, as the effect of rounding the exponent does.
#[inline(always)]
pub fn power<S: Simd>(simd: S, base: f64, exponent: f64) -> f64 {
    exp(simd, exponent * ln(simd, base))
}

#[inline(always)]
pub fn sin<S: Simd>(_: S, x: f64) -> f64 {
    sine_ahead::<S>(x, 0)
}

#[inline(always)]
pub fn cos<S: Simd>(_: S, x: f64) -> f64 {
    sine_ahead::<S>(x, 1)
}

/// A power of two and an excess, such that eˣ = power × (1 + excess), for an x of size 708 or less.
#[inline(always)]
fn exp_parts<S: Simd>(x: f64) -> (f64, f64) {
    /// (eʳ − 1 − r)/r², in r.
    const CURVE: [f64; 10] = [
        0.5000000000000001,
        0.16666666666666669,
        0.04166666666662413,
        0.008333333333330062,
        0.0013888888917213717,
        0.00019841269863053618,
        2.4801521295954376e-5,
        2.7557268459997064e-6,
        2.7620088445409746e-7,
        2.510038549551032e-8,
    ];
    let rounded = multiply_add::<S>(x, LOG2_E, ROUNDER + 1023.0);
    let k = rounded - (ROUNDER + 1023.0);
    let r = multiply_add::<S>(k, -LN_2_PARTS[1], multiply_add::<S>(k, -LN_2_PARTS[0], x));
    (f64::from_bits(rounded.to_bits() << 52), multiply_add::<S>(r * r, polynomial::<S, _>(&CURVE, r), r))
}

/// ln(1 + f), for 1 + f between √½ and √2. With s = f/(2 + f), that is 2 atanh(s).
#[inline(always)]
fn ln_near_one<S: Simd>(f: f64) -> f64 {
    /// (2 atanh(s) − 2s)/s³, in s².
    const CURVE: [f64; 7] = [
        0.666666666666667,
        0.39999999999899505,
        0.28571428625975487,
        0.2222221113479508,
        0.18182889125261723,
        0.15331721600556042,
        0.14616449685043406,
    ];
    let s = f / (2.0 + f);
    f - s * (f - s * s * polynomial::<S, _>(&CURVE, s * s))
}

/// The sine, so many quarter turns past x.
#[inline(always)]
fn sine_ahead<S: Simd>(x: f64, quarters: u64) -> f64 {
    /// (sin(r) − r)/r³, in r².
    const SINE: [f64; 6] = [
        -0.16666666666666666,
        0.008333333333330946,
        -0.0001984126983675497,
        2.755731610068303e-6,
        -2.5051131455427946e-8,
        1.591810123027412e-10,
    ];
    /// (cos(r) − 1 + r²/2)/r⁴, in r².
    const COSINE: [f64; 6] = [
        0.041666666666666664,
        -0.0013888888888887395,
        2.4801587298763433e-5,
        -2.7557317270560326e-7,
        2.0876146024689747e-9,
        -1.1382614868556325e-11,
    ];
    let rounded = x * FRAC_2_PI + ROUNDER;
    let (k, quarters) = (rounded - ROUNDER, rounded.to_bits().wrapping_add(quarters));
    let r = x - k * QUARTER_TURN_PARTS[0] - k * QUARTER_TURN_PARTS[1] - k * QUARTER_TURN_PARTS[2];
    let square = r * r;
    let sine = r + r * square * polynomial::<S, _>(&SINE, square);
    let cosine = 1.0 - square * (0.5 - square * polynomial::<S, _>(&COSINE, square));
    let size = if quarters & 1 == 0 { sine } else { cosine };
    let value = if quarters & 2 == 0 { size } else { -size };
    if x.abs() <= 1e6 { value } else { f64::NAN }
}

/// Horner's rule on pairs of terms, which halves the chain of operations that wait on each other.
#[inline(always)]
fn polynomial<S: Simd, const TERMS: usize>(coefficients: &[f64; TERMS], x: f64) -> f64 {
    let pair = |first: usize| multiply_add::<S>(coefficients[first + 1], x, coefficients[first]);
    let mut left = TERMS - 2 + TERMS % 2;
    let mut total = if TERMS % 2 == 1 { coefficients[left] } else { pair(left) };
    while left > 0 {
        left -= 2;
        total = multiply_add::<S>(total, x * x, pair(left));
    }
    total
}
