//! The loops over many numbers. Each is compiled for several widths of vector, of which the processor's widest is
//! used. The order of the arithmetic is fixed here, so the bits are the same whichever that is.

use super::elementary;
use super::instruction::Form;
use crate::formula::{Op, Range};

/// An operand of a result that is computed a line at a time.
#[derive(Clone, Copy)]
pub struct Lines<'a> {
    pub values: &'a [f64],
    /// How far on the next line starts.
    pub step: usize,
    /// Whether a line has a number for each of the result's, and not one for them all.
    pub is_each: bool,
}

impl Lines<'_> {
    fn at(&self, line: usize, index: usize) -> f64 {
        self.values[line * self.step + if self.is_each { index } else { 0 }]
    }
}

macro_rules! vectorised {
    ($($function:item)*) => {$(
        #[multiversion::multiversion(targets("x86_64+avx512f+avx512dq+avx512vl+fma", "x86_64+avx2+fma"))]
        $function
    )*};
}
pub(super) use vectorised;

/// Writes the value for each number of each line, in which an operand's name stands for its number there. Every mix
/// of operands that are one number and operands that are many gets a loop of its own.
macro_rules! each_number {
    ($result:ident, $length:ident, [] $($read:ident)*, $value:expr) => {
        for (_line, results) in $result.chunks_mut($length).enumerate() {
            $(let $read = $read(_line, results.len());)*
            for index in 0..results.len() {
                $(let $read = $read(index);)*
                results[index] = $value;
            }
        }
    };
    ($result:ident, $length:ident, [$operand:ident $($rest:ident)*] $($read:ident)*, $value:expr) => {{
        let Lines { values, step, is_each } = $operand;
        if is_each {
            let $operand = |line: usize, length: usize| {
                let values = &values[line * step..][..length];
                move |index: usize| values[index]
            };
            each_number!($result, $length, [$($rest)*] $operand $($read)*, $value)
        } else {
            let $operand = |line: usize, _| {
                let value = values[line * step];
                move |_| value
            };
            each_number!($result, $length, [$($rest)*] $operand $($read)*, $value)
        }
    }};
}

vectorised! {
    /// [`Form::apply`] on each number of the result, whose lines have this length.
    pub fn apply(form: Form, operands: &[Lines; 3], length: usize, result: &mut [f64]) {
        let [a, b, c] = *operands;
        // Naming an operation gives it a loop of its own, with no choice left inside.
        macro_rules! loops {
            ($($unary:ident)*; $($binary:ident)*; $($pair:ident)*; $($triple:ident)*) => {
                match form {
                    $(Form::Other(Op::$unary) => each_number!(result, length, [a], Op::$unary.inlined(a, a)),)*
                    $(Form::Other(Op::$binary) => each_number!(result, length, [a b], Op::$binary.inlined(a, b)),)*
                    $(Form::$pair => each_number!(result, length, [a b], Form::$pair.apply(a, b, b)),)*
                    $(Form::$triple => each_number!(result, length, [a b c], Form::$triple.apply(a, b, c)),)*
                    Form::Copy => each_number!(result, length, [a], a),
                    _ => one_at_a_time(form, operands, length, result, |_| true),
                }
            };
        }
        loops!(
            Negate Abs Sqrt Sign Relu;
            Min Max Greater Less;
            Sum Difference Product Quotient;
            ProductPlus ProductMinus MinusProduct If
        )
    }

    /// [`apply`], several times quicker for the elementary functions, whose last digit may then differ.
    pub fn approximate(op: Op, operands: &[Lines; 3], length: usize, result: &mut [f64]) {
        let [first, second, _] = *operands;
        let is_flat = |operand: Lines| operand.is_each && length == result.len();
        let (a, b) = (first.values, second.values);
        let has_gaps = match op {
            Op::Power => {
                each_number!(result, length, [first second], elementary::power(first, second));
                total(result, result, |value, _| value).is_nan()
            }
            _ if !is_flat(first) => return apply(Form::Other(op), operands, length, result),
            Op::Exp => each(a, a, result, |a, _| elementary::exp(a)),
            Op::Tail => each(a, a, result, |a, _| elementary::exp(-a.abs())),
            Op::Tanh => each(a, a, result, |a, _| elementary::tanh(a)),
            Op::Ln | Op::LnOfBase => each(a, a, result, |a, _| elementary::ln(a)),
            Op::Sin => each(a, a, result, |a, _| elementary::sin(a)),
            Op::Cos => each(a, a, result, |a, _| elementary::cos(a)),
            Op::Sigmoid => each(a, b, result, elementary::sigmoid),
            Op::Softplus => each(a, b, result, elementary::softplus),
            Op::WholePower if b[0] >= 1.0 => {
                let exponent = b[0] as u32;
                result.copy_from_slice(&a[..length]);
                for bit in (0..exponent.ilog2()).rev() {
                    let is_set = exponent >> bit & 1 == 1;
                    result.iter_mut().zip(a).for_each(|(power, a)| *power *= if is_set { *power * a } else { *power });
                }
                false
            }
            _ => return apply(Form::Other(op), operands, length, result),
        };
        if has_gaps {
            one_at_a_time(Form::Other(op), operands, length, result, f64::is_nan);
        }
    }

    /// Adds to each total the sum of its own line of the values.
    pub fn add_sums(totals: &mut [f64], values: &[f64], length: usize) {
        for (sum, line) in totals.iter_mut().zip(values.chunks(length)) {
            *sum += total(line, line, |value, _| value);
        }
    }

    /// Adds to each total the dot product of a line from each side. `steps` say how far on each side's next line is.
    pub fn add_dots(totals: &mut [f64], sides: [&[f64]; 2], steps: [usize; 2], length: usize) {
        for (line, sum) in totals.iter_mut().enumerate() {
            *sum += total(&sides[0][line * steps[0]..][..length], &sides[1][line * steps[1]..], |a, b| a * b);
        }
    }

    pub fn dot(a: &[f64], b: &[f64]) -> f64 {
        total(a, b, |a, b| a * b)
    }

    /// Adds `factor` times each value to each total.
    pub fn add_scaled(totals: &mut [f64], factor: f64, values: &[f64]) {
        totals.iter_mut().zip(values).for_each(|(total, value)| *total += factor * value);
    }

    /// Writes each value over the divisor.
    pub fn divide(results: &mut [f64], values: &[f64], divisor: f64) {
        let pairs = results.iter_mut().zip(values);
        match exact_reciprocal(divisor) {
            Some(reciprocal) => pairs.for_each(|(result, value)| *result = value * reciprocal),
            None => pairs.for_each(|(result, value)| *result = value / divisor),
        }
    }

    /// A range about 0 that holds all of the values. Its ends are NaN if any value is.
    pub fn range_of(values: &[f64]) -> Range {
        // Without their signs, the order of numbers is that of their bits, and NaN is above them all.
        let size = f64::from_bits(values.iter().fold(0, |most, value| most.max(value.abs().to_bits())));
        Range { low: -size, high: size }
    }
}

/// The reciprocal of a power of two. Multiplying by it gives the bits that dividing does, far more quickly.
#[inline(always)]
pub fn exact_reciprocal(divisor: f64) -> Option<f64> {
    (divisor.is_normal() && divisor.to_bits() << 12 == 0).then(|| 1.0 / divisor)
}

/// Copies numbers. For one or two, the call that `copy_from_slice` makes takes longer than a step's arithmetic.
#[inline(always)]
pub fn copy(to: &mut [f64], from: &[f64]) {
    match (to, from) {
        ([], _) => {}
        ([to], [from]) => *to = *from,
        ([first, second], [a, b]) => (*first, *second) = (*a, *b),
        (to, from) => to.copy_from_slice(from),
    }
}

/// Computes again each number of the result that `is_wanted` picks.
#[inline(never)]
fn one_at_a_time(form: Form, [a, b, c]: &[Lines; 3], length: usize, result: &mut [f64], is_wanted: fn(f64) -> bool) {
    for (line, results) in result.chunks_mut(length).enumerate() {
        for (index, result) in results.iter_mut().enumerate().filter(|(_, result)| is_wanted(**result)) {
            *result = form.apply(a.at(line, index), b.at(line, index), c.at(line, index));
        }
    }
}

/// Says whether any result is NaN.
#[inline(always)]
fn each(a: &[f64], b: &[f64], result: &mut [f64], function: impl Fn(f64, f64) -> f64) -> bool {
    let mut has_gaps = false;
    for (result, (a, b)) in result.iter_mut().zip(a.iter().zip(b)) {
        *result = function(*a, *b);
        has_gaps |= result.is_nan();
    }
    has_gaps
}

/// The sum of a term of each pair, in sixteen running sums. A few terms are simply added in order.
#[inline(always)]
fn total(a: &[f64], b: &[f64], term: impl Fn(f64, f64) -> f64) -> f64 {
    let ((a, a_rest), (b, b_rest)) = (a.as_chunks::<16>(), b[..a.len()].as_chunks::<16>());
    let mut total = 0.0;
    if !a.is_empty() {
        let mut sums = [0.0; 16];
        for (a, b) in a.iter().zip(b) {
            for lane in 0..16 {
                sums[lane] += term(a[lane], b[lane]);
            }
        }
        let halves: [f64; 8] = std::array::from_fn(|lane| sums[lane] + sums[lane + 8]);
        total = halves.iter().sum();
    }
    for (a, b) in a_rest.iter().zip(b_rest) {
        total += term(*a, *b);
    }
    total
}
