//! Formulas as a graph in which equal parts are one node, so that derivatives stay small.

use std::collections::HashMap;

use super::Op;

/// A value in a [`Graph`]. Operands always come before the nodes that use them.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Node(pub(super) usize);

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) enum Kind {
    /// The bits of a number.
    Constant(u64),
    Input(usize),
    /// An operation on one value holds it twice.
    Apply(Op, Node, Node),
}

#[derive(Clone, Debug, Default)]
pub struct Graph {
    pub(super) kinds: Vec<Kind>,
    known: HashMap<Kind, Node>,
}

impl Graph {
    pub fn constant(&mut self, value: f64) -> Node {
        self.node(Kind::Constant(value.to_bits()))
    }

    pub fn input(&mut self, index: usize) -> Node {
        self.node(Kind::Input(index))
    }

    pub fn unary(&mut self, op: Op, a: Node) -> Node {
        self.binary(op, a, a)
    }

    /// The operation as written: only constants are folded, so that `0*ln(x)` still has no value below 0.
    pub fn binary(&mut self, op: Op, a: Node, b: Node) -> Node {
        match (op, self.number(a), self.number(b)) {
            (Op::Power, _, Some(1.0)) => a,
            (Op::Power, _, Some(2.0)) => self.unary(Op::Square, a),
            (Op::Power, _, Some(power)) if power.fract() == 0.0 && power.abs() <= 64.0 => {
                self.binary(Op::WholePower, a, b)
            }
            (_, Some(a), Some(b)) if op.apply(a, b).is_finite() => self.constant(op.apply(a, b)),
            _ => self.node(Kind::Apply(op, a, b)),
        }
    }

    /// The node's value, if it is a constant.
    pub fn number(&self, node: Node) -> Option<f64> {
        match self.kinds[node.0] {
            Kind::Constant(bits) => Some(f64::from_bits(bits)),
            _ => None,
        }
    }

    /// The nodes that the roots are computed from, the roots too, operands first.
    pub(super) fn under(&self, roots: &[Node]) -> Vec<Node> {
        let mut needed = vec![false; roots.iter().max().map_or(0, |last| last.0 + 1)];
        for root in roots {
            needed[root.0] = true;
        }
        for index in (0..needed.len()).rev() {
            if let (true, Kind::Apply(_, a, b)) = (needed[index], self.kinds[index]) {
                (needed[a.0], needed[b.0]) = (true, true);
            }
        }
        (0..needed.len()).filter(|index| needed[*index]).map(Node).collect()
    }

    fn node(&mut self, kind: Kind) -> Node {
        *self.known.entry(kind).or_insert_with(|| {
            self.kinds.push(kind);
            Node(self.kinds.len() - 1)
        })
    }
}
