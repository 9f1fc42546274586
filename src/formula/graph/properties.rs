//! What a formula's structure proves about it as a function of its inputs: its degree, and whether it is convex.

use super::nodes::{Graph, Kind, Node};
use super::range::Range;
use crate::formula::Op;

/// Wide enough for any parameter, and narrow enough that its powers do not overflow.
const ANY_INPUT: Range = Range { low: -1e30, high: 1e30 };

/// Which ways a value is known to bend. Both, for a straight line.
#[derive(Clone, Copy)]
struct Bend {
    convex: bool,
    concave: bool,
}

impl Bend {
    const STRAIGHT: Self = Self { convex: true, concave: true };

    fn and(self, other: Self) -> Self {
        Self { convex: self.convex && other.convex, concave: self.concave && other.concave }
    }

    fn flipped(self) -> Self {
        Self { convex: self.concave, concave: self.convex }
    }

    fn times(self, factor: Range) -> Self {
        match factor {
            _ if factor.low >= 0.0 => self,
            _ if factor.high <= 0.0 => self.flipped(),
            _ => self.and(self.flipped()),
        }
    }
}

impl Graph {
    /// The degree of `root` as a polynomial in the inputs, if it is one.
    pub fn degree(&self, root: Node) -> Option<u32> {
        self.degrees(root)[root.0]
    }

    /// Whether `root` may have a corner or a jump as the inputs change.
    pub fn has_corners(&self, root: Node) -> bool {
        let (degrees, nodes) = (self.degrees(root), self.under(&[root]));
        // The greatest entry inside a softmax only keeps it from overflowing.
        let is_smoothed = |array: Node| {
            let is_smooth = |node: &&Node| matches!(self.kind(**node), Kind::LogSumExp | Kind::Softmax);
            nodes.iter().filter(is_smooth).any(|node| self.operands(*node)[0] == array)
        };
        let is_corner = |node: Node| match self.kind(node) {
            Kind::Apply(Op::Abs | Op::Min | Op::Max | Op::Floor | Op::Relu | Op::Sign) => true,
            Kind::Apply(op) => op.is_condition(),
            Kind::If => degrees[self.operands(node)[0].0] != Some(0),
            Kind::Greatest => !is_smoothed(self.operands(node)[0]),
            _ => false,
        };
        nodes.iter().any(|node| degrees[node.0] != Some(0) && is_corner(*node))
    }

    /// Whether `root` is sure never to be below 0, whatever the inputs are.
    pub fn is_never_negative(&self, root: Node, columns: &[Range]) -> bool {
        self.range(root, |_| ANY_INPUT, columns).low >= 0.0
    }

    /// Whether `root` stays between 0 and 1 whatever the inputs are, because it ends in a sigmoid or a softmax.
    pub fn is_probability(&self, root: Node, columns: &[Range]) -> bool {
        let range = self.range(root, |_| ANY_INPUT, columns);
        let is_odds_over_one_more = match (self.kind(root), self.operands(root)) {
            (Kind::Apply(Op::Divide), &[odds, below]) if self.kind(odds) == Kind::Apply(Op::Exp) => {
                let is_odds_or_one = |term: &Node| *term == odds || self.number(*term) == Some(1.0);
                self.kind(below) == Kind::Apply(Op::Add) && self.operands(below).iter().all(is_odds_or_one)
            }
            _ => false,
        };
        self.degree(root).is_none() && (is_odds_over_one_more || (range.low >= 0.0 && range.high <= 1.0))
    }

    pub(super) fn degrees(&self, root: Node) -> Vec<Option<u32>> {
        let mut degrees: Vec<Option<u32>> = vec![None; root.0 + 1];
        for node in self.under(&[root]) {
            let operands: Option<Vec<u32>> = self.operands(node).iter().map(|operand| degrees[operand.0]).collect();
            degrees[node.0] = operands.and_then(|operands| self.degree_from(node, &operands));
        }
        degrees
    }

    fn degree_from(&self, node: Node, operands: &[u32]) -> Option<u32> {
        let highest = operands.iter().copied().max().unwrap_or(0);
        match (self.kind(node), operands) {
            (Kind::Input(_), _) => Some(1),
            _ if highest == 0 => Some(0),
            (Kind::Apply(Op::Add | Op::Subtract | Op::Negate), _) => Some(highest),
            (Kind::View(_) | Kind::Spread(_) | Kind::Stack | Kind::SumRows, _) => Some(highest),
            (Kind::Apply(Op::Divide) | Kind::Take | Kind::Put, [_, 0]) | (Kind::If, [0, ..]) => Some(highest),
            (Kind::Apply(Op::Multiply | Op::Square) | Kind::Product, [a, b]) => a.checked_add(*b),
            (Kind::Apply(Op::WholePower), [base, _]) => {
                base.checked_mul(self.number(self.operands(node)[1]).filter(|power| *power >= 0.0)? as u32)
            }
            _ => None,
        }
    }

    /// Whether the rules for composing convex functions prove `root` convex in the inputs.
    pub fn is_convex(&self, root: Node, columns: &[Range]) -> bool {
        let (degrees, ranges) = (self.degrees(root), self.ranges(root, |_| ANY_INPUT, columns));
        let mut bends = vec![Bend::STRAIGHT; root.0 + 1];
        for node in self.under(&[root]).into_iter().filter(|node| degrees[node.0].is_none_or(|degree| degree > 1)) {
            let operands = self.operands(node);
            let is_fixed = |position: usize| degrees[operands[position].0] == Some(0);
            let known = |position: usize| (bends[operands[position].0], ranges[operands[position].0]);
            let pair = |op| bend(op, known(0), known(1), [is_fixed(0), is_fixed(1)]);
            let all = operands.iter().fold(Bend::STRAIGHT, |all, operand| all.and(bends[operand.0]));
            bends[node.0] = match self.kind(node) {
                Kind::Apply(op) => pair(op),
                Kind::Product => pair(Op::Multiply),
                Kind::View(_) | Kind::Spread(_) | Kind::Stack | Kind::SumRows => all,
                Kind::Take | Kind::Put if is_fixed(1) => all,
                Kind::If if is_fixed(0) => all,
                Kind::Greatest | Kind::LogSumExp => Bend { convex: known(0).0.convex, concave: false },
                _ => Bend { convex: false, concave: false },
            };
        }
        bends[root.0].convex
    }
}

fn bend(op: Op, (a, a_range): (Bend, Range), (b, b_range): (Bend, Range), fixed: [bool; 2]) -> Bend {
    let (convex, concave) = (|convex| Bend { convex, concave: false }, |concave| Bend { convex: false, concave });
    let valley = convex(a.times(a_range).convex);
    match (op, fixed) {
        (_, [true, true]) => Bend::STRAIGHT,
        (Op::Add, _) => a.and(b),
        (Op::Subtract, _) => a.and(b.flipped()),
        (Op::Negate, _) => a.flipped(),
        (Op::Multiply, [true, _]) => b.times(a_range),
        (Op::Multiply | Op::Divide, [_, true]) => a.times(b_range),
        (Op::Square | Op::Abs | Op::Cosh, _) => valley,
        (Op::WholePower, _) if b_range.low > 0.0 && (b_range.low % 2.0 == 0.0 || a_range.low >= 0.0) => valley,
        (Op::Power, [_, true]) if b_range.low >= 1.0 && a_range.low >= 0.0 => valley,
        (Op::Exp | Op::Softplus | Op::Relu | Op::Max, _) => convex(a.convex && b.convex),
        (Op::Ln | Op::Log2 | Op::Log10 | Op::Sqrt | Op::Min, _) => concave(a.concave && b.concave),
        _ => convex(false),
    }
}
