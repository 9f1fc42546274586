//! Interval arithmetic: bounds on a formula's value while each input stays within a range.

use super::tape::Instruction;
use super::{Op, Tape};

/// The least and the greatest value. NaN ends mean that there may be no value.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Range {
    pub low: f64,
    pub high: f64,
}

impl Range {
    pub const ALL: Self = Self { low: f64::NEG_INFINITY, high: f64::INFINITY };
    /// Holds nothing until it is widened.
    pub const EMPTY: Self = Self { low: f64::INFINITY, high: f64::NEG_INFINITY };
    const UNKNOWN: Self = Self::point(f64::NAN);

    pub const fn point(value: f64) -> Self {
        Self { low: value, high: value }
    }

    /// The range of the values, passing over NaN.
    pub fn of(values: impl IntoIterator<Item = f64>) -> Self {
        values.into_iter().fold(Self::EMPTY, Self::with)
    }

    /// The range widened to hold the value, unless that is NaN.
    #[inline(always)]
    #[must_use]
    pub fn with(self, value: f64) -> Self {
        self.join(Self::point(value))
    }

    #[inline(always)]
    #[must_use]
    pub fn join(self, other: Self) -> Self {
        // Comparisons compile to one instruction each, where `f64::min` takes several.
        Self {
            low: if other.low < self.low { other.low } else { self.low },
            high: if other.high > self.high { other.high } else { self.high },
        }
    }

    pub fn contains(self, value: f64) -> bool {
        self.low <= value && value <= self.high
    }

    /// Whether every value is known to be no larger than `size`.
    pub fn is_within(self, size: f64) -> bool {
        -size <= self.low && self.high <= size
    }
}

impl Op {
    pub(super) fn range(self, a: Range, b: Range) -> Range {
        let corners =
            [(a.low, b.low), (a.low, b.high), (a.high, b.low), (a.high, b.high)].map(|(a, b)| self.apply(a, b));
        let ends = Range::of(corners);
        match self {
            _ if corners.iter().any(|corner| corner.is_nan()) => Range::UNKNOWN,
            _ if self.is_condition() => Range { low: 0.0, high: 1.0 },
            Self::Sin | Self::Cos => Range { low: -1.0, high: 1.0 },
            // No floating-point number is near enough to a pole for more.
            Self::Tan => Range { low: -1e19, high: 1e19 },
            Self::Divide if b.contains(0.0) => Range::UNKNOWN,
            Self::Power | Self::WholePower if a.contains(0.0) && b.low < 0.0 => Range::UNKNOWN,
            Self::Power if a.low < 0.0 => Range::UNKNOWN,
            Self::LnOfBase if a.contains(0.0) => ends.with(-745.0),
            Self::Square | Self::Abs | Self::Cosh | Self::WholePower if a.contains(0.0) => {
                ends.with(self.apply(0.0, b.low))
            }
            _ => ends,
        }
    }
}

impl Tape {
    /// The range of the first output.
    pub fn range(&self, inputs: impl IntoIterator<Item = Range>) -> Range {
        let mut registers: Vec<Range> = inputs.into_iter().take(self.inputs).collect();
        registers.extend(self.constants.iter().copied().map(Range::point));
        for &Instruction { op, a, b } in &self.code {
            registers.push(op.range(registers[a as usize], registers[b as usize]));
        }
        registers[self.outputs[0]]
    }
}
