//! The loops that work entry by entry. `dispatch!` compiles each for several widths of vector, and uses the widest that
//! the processor has.

use fearless_simd::{Level, Simd, dispatch};

use super::elementary;
use super::instruction::{Combine, FEW_ENTRIES, Form, NumberPlaces};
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

/// The same for one line, of operands that are all many numbers. It says whether any result is NaN.
macro_rules! each {
    ($result:ident, [$($operand:ident)*], $value:expr) => {{
        $(let $operand = &$operand[..$result.len()];)*
        let mut has_gaps = false;
        for index in 0..$result.len() {
            $(let $operand = $operand[index];)*
            let value = $value;
            $result[index] = value;
            has_gaps |= value.is_nan();
        }
        has_gaps
    }};
}

/// [`Form::apply`] on each number of the result, whose lines have this length.
pub fn apply(form: Form, operands: &[Lines; 3], length: usize, result: &mut [f64]) {
    dispatch!(Level::new(), _ => apply_inlined(form, operands, length, result));
}

#[inline(always)]
fn apply_inlined(form: Form, operands: &[Lines; 3], length: usize, result: &mut [f64]) {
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
        Min Max Greater Less Index;
        Sum Difference Product Quotient;
        ProductPlus ProductMinus MinusProduct If
    )
}

/// [`apply`], several times quicker for the elementary functions, whose last digit may then differ.
pub fn approximate(op: Op, operands: &[Lines; 3], length: usize, result: &mut [f64]) {
    match dispatch!(Level::new(), simd => approximate_with(simd, op, operands, length, result)) {
        None => apply(Form::Other(op), operands, length, result),
        Some(true) => one_at_a_time(Form::Other(op), operands, length, result, f64::is_nan),
        Some(false) => {}
    }
}

/// Says whether any result is NaN, or with `None` that there is no quicker way.
#[inline(always)]
fn approximate_with<S: Simd>(
    simd: S,
    op: Op,
    operands: &[Lines; 3],
    length: usize,
    result: &mut [f64],
) -> Option<bool> {
    let [first, second, _] = *operands;
    let (a, b) = (first.values, second.values);
    Some(match op {
        Op::Power => {
            each_number!(result, length, [first second], elementary::power(simd, first, second));
            result.iter().fold(false, |any, value| any | value.is_nan())
        }
        _ if !first.is_each || length < result.len() => return None,
        Op::Exp => each!(result, [a], elementary::exp(simd, a)),
        Op::Tail => each!(result, [a], elementary::exp(simd, -a.abs())),
        Op::Tanh => each!(result, [a], elementary::tanh(simd, a)),
        Op::Ln | Op::LnOfBase => each!(result, [a], elementary::ln(simd, a)),
        Op::Sin => each!(result, [a], elementary::sin(simd, a)),
        Op::Cos => each!(result, [a], elementary::cos(simd, a)),
        Op::Sigmoid => each!(result, [a b], elementary::sigmoid(a, b)),
        Op::Softplus => each!(result, [a b], elementary::softplus(simd, a, b)),
        Op::WholePower if b[0] >= 1.0 => {
            let exponent = b[0] as u32;
            result.copy_from_slice(&a[..length]);
            for bit in (0..exponent.ilog2()).rev() {
                let is_set = exponent >> bit & 1 == 1;
                result.iter_mut().zip(a).for_each(|(power, a)| *power *= if is_set { *power * a } else { *power });
            }
            false
        }
        _ => return None,
    })
}

/// [`Form::apply`] on single numbers in the memory.
#[inline(always)]
pub fn apply_singly<P: Copy + Into<u32>>(form: Form, operations: &[NumberPlaces<P>], memory: &mut [f64]) {
    macro_rules! each_operation {
        ($form:expr, $a:literal $b:literal $c:literal) => {
            for NumberPlaces { operands, result } in operations {
                let read = |position: usize| memory[operands[position].into() as usize];
                memory[(*result).into() as usize] = $form.apply(read($a), read($b), read($c));
            }
        };
    }
    match form {
        Form::Sum => each_operation!(Form::Sum, 0 1 1),
        Form::Difference => each_operation!(Form::Difference, 0 1 1),
        Form::Product => each_operation!(Form::Product, 0 1 1),
        Form::Quotient => each_operation!(Form::Quotient, 0 1 1),
        Form::ProductPlus => each_operation!(Form::ProductPlus, 0 1 2),
        Form::MinusProduct => each_operation!(Form::MinusProduct, 0 1 2),
        Form::Other(Op::Sqrt) => each_operation!(Form::Other(Op::Sqrt), 0 1 1),
        Form::Other(op) => each_operation!(Form::Other(op), 0 1 1),
        _ => each_operation!(form, 0 1 2),
    }
}

/// Combines so many lines of the values, of this length, with those of the result. `steps` say how far on the next line
/// is, in the values and in the result.
pub fn combine_lines(
    combine: Combine,
    values: &[f64],
    result: &mut [f64],
    steps: [usize; 2],
    [lines, length]: [usize; 2],
) {
    dispatch!(Level::new(), _ => {
        for line in 0..lines {
            let pairs = result[line * steps[1]..][..length].iter_mut().zip(&values[line * steps[0]..]);
            match combine {
                Combine::Replace => pairs.for_each(|(result, value)| *result = *value),
                Combine::Add => pairs.for_each(|(total, value)| *total += value),
                Combine::Greater => pairs.for_each(|(most, value)| *most = Op::Max.inlined(*most, *value)),
            }
        }
    });
}

/// Adds `factor` times each value to each total.
#[inline(always)]
pub fn add_scaled(totals: &mut [f64], factor: f64, values: &[f64]) {
    each_pair(totals, values, move |total, value| total + factor * value);
}

/// [`divide`] and then [`add_scaled`], in one pass.
#[inline(always)]
pub fn add_scaled_quotients(totals: &mut [f64], factor: f64, values: &[f64], divisor: f64) {
    match exact_reciprocal(divisor) {
        Some(reciprocal) => each_pair(totals, values, move |total, value| total + factor * (value * reciprocal)),
        None => each_pair(totals, values, move |total, value| total + factor * (value / divisor)),
    }
}

/// Replaces each result with a function of it and its value.
#[inline(always)]
fn each_pair(results: &mut [f64], values: &[f64], function: impl Fn(f64, f64) -> f64) {
    let pairs = results.iter_mut().zip(values);
    if pairs.len() <= FEW_ENTRIES {
        pairs.for_each(|(result, value)| *result = function(*result, *value));
    } else {
        dispatch!(Level::new(), _ => pairs.for_each(|(result, value)| *result = function(*result, *value)));
    }
}

/// Writes each value over the divisor.
pub fn divide(results: &mut [f64], values: &[f64], divisor: f64) {
    match exact_reciprocal(divisor) {
        Some(reciprocal) => each_pair(results, values, move |_, value| value * reciprocal),
        None => each_pair(results, values, move |_, value| value / divisor),
    }
}

/// A range about 0 that holds all of the values. Its ends are NaN if any value is.
pub fn range_of(values: &[f64]) -> Range {
    // Without their signs, the order of numbers is that of their bits, and NaN is above them all.
    let bits = dispatch!(Level::new(), _ => values.iter().fold(0, |most, value| most.max(value.abs().to_bits())));
    Range { low: -f64::from_bits(bits), high: f64::from_bits(bits) }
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
        // The two have just been written singly. Reading them as one vector would wait for those writes to finish.
        ([first, second], [a, b]) => (*first, *second) = (*a, *std::hint::black_box(b)),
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
