//! Finds the activation functions in a model, which make it a network however it is written.

use super::nodes::{Graph, Kind, Node};
use crate::formula::Op;

/// One use of an activation function: a unit for each entry of its input.
#[derive(Clone, Copy, Debug)]
pub struct Activation {
    pub op: Op,
    pub input: Node,
    pub output: Node,
    /// 1 for the first layer, 2 for one that reads the first, and so on.
    pub layer: usize,
}

impl Graph {
    /// The activations under `root` whose input depends on both a row and the parameters. `max(0, z)` counts as
    /// `relu`, and `exp` is here for a sigmoid that is written out.
    pub fn activations(&self, root: Node) -> Vec<Activation> {
        let (mut layers, mut found) = (vec![0; root.0 + 1], Vec::new());
        let degrees = self.degrees(root);
        for node in self.under(&[root]) {
            layers[node.0] = self.operands(node).iter().map(|operand| layers[operand.0]).max().unwrap_or(0);
            let (op, input) = match (self.kind(node), self.operands(node)) {
                (Kind::Apply(op @ (Op::Tanh | Op::Sigmoid | Op::Relu | Op::Softplus | Op::Exp)), &[a, _]) => (op, a),
                (Kind::Apply(Op::Max), &[a, b]) if self.number(a) == Some(0.0) => (Op::Relu, b),
                (Kind::Apply(Op::Max), &[a, b]) if self.number(b) == Some(0.0) => (Op::Relu, a),
                _ => continue,
            };
            if self.is_per_row(input) && degrees[input.0] != Some(0) {
                layers[node.0] += 1;
                found.push(Activation { op, input, output: node, layer: layers[node.0] });
            }
        }
        found
    }
}
