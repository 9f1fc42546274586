//! The loops over a block of rows. Each is compiled for several widths of vector, of which the processor's widest is
//! used. The order of the arithmetic is fixed here, so the bits are the same whichever that is.

use super::fused::Form;
use super::{Op, elementary};

/// One operand for a block of rows.
#[derive(Clone, Copy)]
pub(super) enum Values<'a> {
    Shared(f64),
    Each(&'a [f64]),
}

impl Values<'_> {
    pub fn at(self, row: usize) -> f64 {
        match self {
            Self::Shared(value) => value,
            Self::Each(values) => values[row],
        }
    }
}

macro_rules! vectorised {
    ($($function:item)*) => {$(
        #[multiversion::multiversion(targets("x86_64+avx512f+avx512dq+avx512vl", "x86_64+avx2"))]
        $function
    )*};
}

/// Writes the value for each row, in which each operand's name stands for its number there. Every mix of shared and
/// unshared operands gets a loop of its own.
macro_rules! each_row {
    ($result:ident, $row:ident, [] $($read:ident)*, $value:expr) => {
        for $row in 0..$result.len() {
            $(let $read = $read($row);)*
            $result[$row] = $value;
        }
    };
    ($result:ident, $row:ident, [$operand:ident $($rest:ident)*] $($read:ident)*, $value:expr) => {
        match $operand {
            Values::Shared(value) => {
                let $operand = |_| value;
                each_row!($result, $row, [$($rest)*] $operand $($read)*, $value)
            }
            Values::Each(values) => {
                let values = &values[..$result.len()];
                let $operand = |row: usize| values[row];
                each_row!($result, $row, [$($rest)*] $operand $($read)*, $value)
            }
        }
    };
}

vectorised! {
    /// [`Form::apply`] on each row.
    pub(super) fn apply(form: Form, operands: &[Values; 3], result: &mut [f64]) {
        let [a, b, c] = *operands;
        // Naming an operation gives it a loop of its own, with no choice left inside.
        macro_rules! loops {
            ($($unary:ident)*; $($binary:ident)*; $($pair:ident)*; $($triple:ident)*) => {
                match form {
                    $(Form::Other(Op::$unary) => each_row!(result, row, [a], Op::$unary.inlined(a, a)),)*
                    $(Form::Other(Op::$binary) => each_row!(result, row, [a b], Op::$binary.inlined(a, b)),)*
                    $(Form::$pair => each_row!(result, row, [a b], Form::$pair.apply(a, b, b)),)*
                    $(Form::$triple => each_row!(result, row, [a b c], Form::$triple.apply(a, b, c)),)*
                    Form::Other(op) => each_row!(result, row, [], op.apply(a.at(row), b.at(row))),
                }
            };
        }
        loops!(Negate Abs Sqrt Sign; Divide Min Max; Sum Difference Product; ProductPlus ProductMinus MinusProduct)
    }

    /// [`apply`], several times quicker for the elementary functions, whose last digit may then differ.
    pub(super) fn approximate(form: Form, operands: &[Values; 3], result: &mut [f64]) {
        let (Form::Other(op), [a, b, _]) = (form, *operands) else { return apply(form, operands, result) };
        let has_gaps = match (op, a, b) {
            (Op::Exp, Values::Each(a), _) => each(a, a, result, |a, _| elementary::exp(a)),
            (Op::Tail, Values::Each(a), _) => each(a, a, result, |a, _| elementary::exp(-a.abs())),
            (Op::Tanh, Values::Each(a), _) => each(a, a, result, |a, _| elementary::tanh(a)),
            (Op::Ln | Op::LnOfBase, Values::Each(a), _) => each(a, a, result, |a, _| elementary::ln(a)),
            (Op::Sin, Values::Each(a), _) => each(a, a, result, |a, _| elementary::sin(a)),
            (Op::Cos, Values::Each(a), _) => each(a, a, result, |a, _| elementary::cos(a)),
            (Op::Sigmoid, Values::Each(a), Values::Each(tail)) => each(a, tail, result, elementary::sigmoid),
            (Op::Softplus, Values::Each(a), Values::Each(tail)) => each(a, tail, result, elementary::softplus),
            (Op::Power, ..) => {
                each_row!(result, row, [a b], elementary::power(a, b));
                sum(result).is_nan()
            }
            (Op::WholePower, Values::Each(a), Values::Shared(exponent @ 1.0..)) => {
                result.copy_from_slice(a);
                for bit in (0..(exponent as u32).ilog2()).rev() {
                    let is_set = exponent as u32 >> bit & 1 == 1;
                    result.iter_mut().zip(a).for_each(|(power, a)| *power *= if is_set { *power * a } else { *power });
                }
                false
            }
            _ => return apply(form, operands, result),
        };
        if has_gaps {
            for (row, gap) in result.iter_mut().enumerate().filter(|(_, value)| value.is_nan()) {
                *gap = op.apply(a.at(row), b.at(row));
            }
        }
    }

    pub fn sum(values: &[f64]) -> f64 {
        total(values, values, |value, _| value)
    }

    pub fn dot(a: &[f64], b: &[f64]) -> f64 {
        total(a, b, |a, b| a * b)
    }

    /// Adds `factor` times each value to each total.
    pub fn add_scaled(totals: &mut [f64], factor: f64, values: &[f64]) {
        totals.iter_mut().zip(values).for_each(|(total, value)| *total += factor * value);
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
    let mut sums = [0.0; 16];
    for (a, b) in a.iter().zip(b) {
        for lane in 0..16 {
            sums[lane] += term(a[lane], b[lane]);
        }
    }
    let halves: [f64; 8] = std::array::from_fn(|lane| sums[lane] + sums[lane + 8]);
    let mut total = halves.iter().sum();
    for (a, b) in a_rest.iter().zip(b_rest) {
        total += term(*a, *b);
    }
    total
}
