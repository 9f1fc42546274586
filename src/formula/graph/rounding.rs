//! How far the limits of double precision may have moved a value.

use super::evaluate::Values;
use super::nodes::{Graph, Node};
use crate::formula::Op;

impl Graph {
    /// An estimate of the rounding error in these numbers together. Each operation may be off in its last digit, and the
    /// slope along it says how much that matters.
    pub fn rounding_error(&mut self, roots: &[Node]) -> Node {
        let mut total = self.constant(0.0);
        for &root in roots {
            let nodes = self.under(&[root]);
            for (node, slope) in nodes.iter().zip(self.gradient(root, &nodes)) {
                let effect = self.binary(Op::Multiply, *node, slope);
                let size = self.unary(Op::Abs, effect);
                let size = self.sum(size);
                total = self.binary(Op::Add, total, size);
            }
        }
        let last_digit = self.constant(f64::EPSILON);
        self.binary(Op::Multiply, last_digit, total)
    }

    /// Whether any value on the way to `root` was too large to hold, or came to exactly 0.
    pub fn overflows_or_vanishes(&self, root: Node, values: &Values) -> bool {
        let computed = self.under(&[root]).into_iter().filter(|node| self.number(*node).is_none());
        computed.flat_map(|node| &values.of(node).values).any(|value| value.is_infinite() || *value == 0.0)
    }
}
