//! What a formula's structure proves about it as a function of its parameters: its degree, and whether it is convex.

use super::graph::Kind;
use super::{Graph, Node, Op, Range};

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
    /// The degree of `root` as a polynomial in the first `parameters` inputs, if it is one.
    pub fn degree(&self, root: Node, parameters: usize) -> Option<u32> {
        self.degrees(root, parameters)[root.0]
    }

    /// Whether `root` may have a corner or a jump as the first `parameters` inputs change.
    pub fn has_corners(&self, root: Node, parameters: usize) -> bool {
        let degrees = self.degrees(root, parameters);
        let breaks = |op: Op| op.is_condition() || matches!(op, Op::Abs | Op::Min | Op::Max | Op::Floor);
        let is_corner = |node: &Node| matches!(self.kinds[node.0], Kind::Apply(op, ..) if breaks(op));
        self.under(&[root]).iter().any(|node| is_corner(node) && degrees[node.0] != Some(0))
    }

    fn degrees(&self, root: Node, parameters: usize) -> Vec<Option<u32>> {
        let mut degrees: Vec<Option<u32>> = Vec::with_capacity(root.0 + 1);
        for kind in &self.kinds[..=root.0] {
            degrees.push(match *kind {
                Kind::Constant(_) => Some(0),
                Kind::Input(index) => Some(u32::from(index < parameters)),
                Kind::Apply(op, a, b) => degrees[a.0].zip(degrees[b.0]).and_then(|degrees| match (op, degrees) {
                    (_, (0, 0)) => Some(0),
                    (Op::Add | Op::Subtract | Op::Negate, (a, b)) => Some(a.max(b)),
                    (Op::Multiply | Op::Square, (a, b)) => a.checked_add(b),
                    (Op::Divide, (a, 0)) => Some(a),
                    (Op::WholePower, (a, _)) => a.checked_mul(self.number(b).filter(|power| *power >= 0.0)? as u32),
                    _ => None,
                }),
            });
        }
        degrees
    }

    /// Whether the rules for composing convex functions prove `root` convex in the first `parameters` inputs.
    /// `columns` holds the ranges of the other inputs.
    pub fn is_convex(&self, root: Node, parameters: usize, columns: &[Range]) -> bool {
        let degrees = self.degrees(root, parameters);
        let mut known = vec![(Bend::STRAIGHT, Range::ALL); root.0 + 1];
        for node in self.under(&[root]) {
            known[node.0] = match self.kinds[node.0] {
                Kind::Constant(bits) => (Bend::STRAIGHT, Range::point(f64::from_bits(bits))),
                Kind::Input(index) if index < parameters => (Bend::STRAIGHT, Range { low: -1e30, high: 1e30 }),
                Kind::Input(index) => (Bend::STRAIGHT, columns[index - parameters]),
                Kind::Apply(op, a, b) => {
                    let fixed = [a, b].map(|operand| degrees[operand.0] == Some(0));
                    (bend(op, known[a.0], known[b.0], fixed), op.range(known[a.0].1, known[b.0].1))
                }
            };
        }
        known[root.0].0.convex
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
        (Op::Exp | Op::Softplus | Op::Max, _) => convex(a.convex && b.convex),
        (Op::Ln | Op::Log2 | Op::Log10 | Op::Sqrt | Op::Min, _) => concave(a.concave && b.concave),
        _ => convex(false),
    }
}
