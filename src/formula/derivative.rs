//! Exact derivatives, by the chain rule from the result back to the inputs. They are nodes of the same graph, so a
//! second derivative is the derivative of a first.

use std::collections::HashMap;
use std::f64::consts::{LN_2, LN_10};

use super::graph::Kind;
use super::{Graph, Node, Op};

impl Graph {
    /// The slope of `root` along each of the first `parameters` inputs.
    pub fn gradient(&mut self, root: Node, parameters: usize) -> Vec<Node> {
        let mut moves = vec![false; root.0 + 1];
        let nodes = self.under(&[root]);
        for node in &nodes {
            moves[node.0] = match self.kinds[node.0] {
                Kind::Constant(_) => false,
                Kind::Input(index) => index < parameters,
                Kind::Apply(_, a, b) => moves[a.0] || moves[b.0],
            };
        }
        let mut shares = HashMap::from([(root, vec![self.constant(1.0)])]);
        for &node in nodes.iter().rev() {
            let Kind::Apply(op, a, b) = self.kinds[node.0] else { continue };
            let Some(outer) = shares.remove(&node).map(|shares| self.total(&shares)) else { continue };
            if let Some(share) = moves[b.0].then(|| self.along_second(op, node, a, b, outer)).flatten() {
                shares.entry(b).or_default().push(share);
            }
            if let Some(share) = moves[a.0].then(|| self.along_first(op, node, a, b, outer)).flatten() {
                shares.entry(a).or_default().push(share);
            }
        }
        let slope = |index| {
            let shares = shares.remove(&self.input(index));
            self.total(&shares.unwrap_or_default())
        };
        (0..parameters).map(slope).collect()
    }

    /// Shares arrive last term first, and are added in the formula's own order.
    fn total(&mut self, shares: &[Node]) -> Node {
        shares.iter().rev().fold(self.constant(0.0), |total, share| self.plus(total, *share))
    }

    /// `outer` times the slope of `value`, which is `op(a, b)`, along `a`; `None` where it is flat.
    fn along_first(&mut self, op: Op, value: Node, a: Node, b: Node, outer: Node) -> Option<Node> {
        let one = self.constant(1.0);
        let slope = match op {
            Op::Add | Op::Subtract => one,
            Op::Negate => self.constant(-1.0),
            Op::Multiply => b,
            Op::Square => self.scaled(2.0, a),
            Op::Power | Op::WholePower => {
                // Where the exponent is 0 it stays 0, so that the slope of 0⁰ is 0 × 1.
                let zero = self.constant(0.0);
                let drop = self.binary(Op::Unequal, b, zero);
                let lower = self.binary(Op::Subtract, b, drop);
                let power = self.binary(Op::Power, a, lower);
                self.times(b, power)
            }
            Op::Min => self.share_of_lesser(a, b),
            Op::Max => self.share_of_lesser(b, a),
            Op::Sin => self.unary(Op::Cos, a),
            Op::Cos => {
                let sine = self.unary(Op::Sin, a);
                self.scaled(-1.0, sine)
            }
            Op::Tan | Op::Tanh => {
                let square = self.unary(Op::Square, value);
                self.binary(if op == Op::Tan { Op::Add } else { Op::Subtract }, one, square)
            }
            Op::Sinh => self.unary(Op::Cosh, a),
            Op::Cosh => self.unary(Op::Sinh, a),
            Op::Exp => value,
            Op::Abs => self.unary(Op::Sign, a),
            Op::Softplus => self.unary(Op::Sigmoid, a),
            Op::Sigmoid => {
                let rest = self.binary(Op::Subtract, one, value);
                self.times(value, rest)
            }
            Op::Divide => return Some(self.over(outer, 1.0, b)),
            Op::Ln | Op::LnOfBase => return Some(self.over(outer, 1.0, a)),
            Op::Log2 => return Some(self.over(outer, LN_2, a)),
            Op::Log10 => return Some(self.over(outer, LN_10, a)),
            Op::Sqrt => return Some(self.over(outer, 2.0, value)),
            Op::Floor | Op::Sign | Op::Tail | Op::And | Op::Or => return None,
            Op::Less | Op::AtMost | Op::Greater | Op::AtLeast | Op::Equal | Op::Unequal => return None,
        };
        Some(self.times(outer, slope))
    }

    /// The same along `b`.
    fn along_second(&mut self, op: Op, value: Node, a: Node, b: Node, outer: Node) -> Option<Node> {
        let slope = match op {
            Op::Add | Op::Multiply | Op::Min | Op::Max => return self.along_first(op, value, b, a, outer),
            Op::Subtract => self.constant(-1.0),
            Op::Divide => {
                let ratio = self.over(value, 1.0, b);
                self.scaled(-1.0, ratio)
            }
            Op::Power => {
                let logarithm = self.unary(Op::LnOfBase, a);
                self.times(value, logarithm)
            }
            _ => return None,
        };
        Some(self.times(outer, slope))
    }

    /// 1 where `a` is less than `b`, ½ at a tie, else 0.
    fn share_of_lesser(&mut self, a: Node, b: Node) -> Node {
        let negated = self.scaled(-1.0, a);
        let gap = self.plus(b, negated);
        let (sign, one) = (self.unary(Op::Sign, gap), self.constant(1.0));
        let twice = self.binary(Op::Add, one, sign);
        self.scaled(0.5, twice)
    }

    // The arithmetic below keeps each term as a number times the rest. That is quicker to evaluate, and it reads as
    // a person would write the derivative.

    fn plus(&mut self, a: Node, b: Node) -> Node {
        match (self.split(a), self.split(b)) {
            ((0.0, None), _) => b,
            (_, (0.0, None)) => a,
            ((first, Some(rest)), (second, Some(same))) if rest == same => self.scaled(first + second, rest),
            (_, (factor, _)) if factor < 0.0 => {
                let positive = self.scaled(-1.0, b);
                self.binary(Op::Subtract, a, positive)
            }
            ((-1.0, Some(rest)), _) => self.binary(Op::Subtract, b, rest),
            _ => self.binary(Op::Add, a, b),
        }
    }

    fn times(&mut self, a: Node, b: Node) -> Node {
        let ((first, a), (second, b)) = (self.split(a), self.split(b));
        let rest = match (a, b) {
            (Some(a), Some(b)) if a == b => self.unary(Op::Square, a),
            (Some(a), Some(b)) => match self.reciprocal_of(a) {
                Some(divisor) => self.binary(Op::Divide, b, divisor),
                None => self.binary(Op::Multiply, a, b),
            },
            (Some(only), None) | (None, Some(only)) => only,
            (None, None) => self.constant(1.0),
        };
        self.scaled(first * second, rest)
    }

    /// `a / (factor × b)`.
    fn over(&mut self, a: Node, factor: f64, b: Node) -> Node {
        if let Some(divisor) = self.number(b).filter(|divisor| divisor.is_normal()) {
            return self.scaled(1.0 / (factor * divisor), a);
        }
        let (above, rest) = self.split(a);
        let numerator = rest.unwrap_or_else(|| self.constant(1.0));
        let quotient = self.binary(Op::Divide, numerator, b);
        self.scaled(above / factor, quotient)
    }

    /// The `b` of `1/b`.
    fn reciprocal_of(&self, node: Node) -> Option<Node> {
        let Kind::Apply(Op::Divide, a, b) = self.kinds[node.0] else { return None };
        (self.number(a) == Some(1.0)).then_some(b)
    }

    fn scaled(&mut self, factor: f64, a: Node) -> Node {
        let (inner, rest) = self.split(a);
        match (factor * inner, rest) {
            (0.0, _) => self.constant(0.0),
            (product, None) => self.constant(product),
            (1.0, Some(rest)) => rest,
            (-1.0, Some(rest)) => self.unary(Op::Negate, rest),
            (product, Some(rest)) => {
                let product = self.constant(product);
                self.binary(Op::Multiply, product, rest)
            }
        }
    }

    /// The node as a number times the rest, if there is any.
    fn split(&self, node: Node) -> (f64, Option<Node>) {
        match self.kinds[node.0] {
            Kind::Constant(bits) => (f64::from_bits(bits), None),
            Kind::Apply(Op::Negate, a, _) => (-1.0, Some(a)),
            Kind::Apply(Op::Multiply, a, b) => self.number(a).map_or((1.0, Some(node)), |factor| (factor, Some(b))),
            _ => (1.0, Some(node)),
        }
    }
}
