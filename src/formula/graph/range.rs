//! Interval arithmetic: bounds on a formula's value while each input stays within a range.

use super::nodes::{Graph, Kind, Node};
use crate::formula::Op;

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
    fn range(self, a: Range, b: Range) -> Range {
        let corners =
            [(a.low, b.low), (a.low, b.high), (a.high, b.low), (a.high, b.high)].map(|(a, b)| self.apply(a, b));
        let ends = Range::of(corners);
        match self {
            // That an index from the data is whole is checked when the rows are read.
            Self::Index if a.low >= 0.0 && a.high < b.low => a,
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

impl Graph {
    /// A range that holds every entry of `root`, in every row. `inputs` gives a range for the input that starts at a
    /// place, and `columns` has one for each column.
    pub fn range(&self, root: Node, inputs: impl Fn(usize) -> Range, columns: &[Range]) -> Range {
        self.ranges(root, inputs, columns)[root.0]
    }

    /// The same for each node under `root`.
    pub(super) fn ranges(&self, root: Node, inputs: impl Fn(usize) -> Range, columns: &[Range]) -> Vec<Range> {
        let mut ranges = vec![Range::UNKNOWN; root.0 + 1];
        for node in self.under(&[root]) {
            let operands = self.operands(node);
            let operand = |position: usize| ranges[operands[position].0];
            let sum_of = |terms: usize, each: Range| Op::Multiply.range(each, Range { low: 0.0, high: terms as f64 });
            let entries = || self.shape(operands[0]).size();
            ranges[node.0] = match self.kind(node) {
                Kind::Constant(bits) => Range::point(f64::from_bits(bits)),
                Kind::ConstantArray(index) => Range::of(self.array(index).iter().copied()),
                Kind::Input(first) => inputs(first),
                Kind::Column(index) => columns[index],
                Kind::Apply(op) => op.range(operand(0), operand(1)),
                _ if operand(0).low.is_nan() => Range::UNKNOWN,
                Kind::LogSumExp => Op::Add.range(operand(0), Range { low: 0.0, high: (entries() as f64).ln() }),
                Kind::Softmax => Range { low: 0.0, high: 1.0 },
                _ if (0..operands.len()).any(|position| operand(position).low.is_nan()) => Range::UNKNOWN,
                Kind::If => operand(1).join(operand(2)),
                Kind::Product => sum_of(self.shape(operands[0]).sides()[1], Op::Multiply.range(operand(0), operand(1))),
                Kind::View(_) | Kind::Take | Kind::Greatest => operand(0),
                Kind::Spread(_) | Kind::Put => sum_of(entries(), operand(0)),
                Kind::Stack => (0..operands.len()).map(operand).fold(Range::EMPTY, Range::join),
                Kind::SumRows => sum_of(u32::MAX as usize, operand(0)),
            };
        }
        ranges
    }
}
