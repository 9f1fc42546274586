//! Exact derivatives, by the chain rule from the result back to the inputs. They are nodes of the same graph, so a
//! second derivative is the derivative of a first.

use std::collections::HashMap;
use std::f64::consts::{LN_2, LN_10};

use super::nodes::{Graph, Kind, Node};
use crate::formula::{Op, Shape};

/// What one use of a node adds to the slope of the result along that node.
#[derive(Clone, Copy)]
struct Share {
    /// It has the node's shape, or is one number that stands for every entry.
    value: Node,
    /// Inside a branch of an `if`: not 0 where that branch is taken. Elsewhere the share is 0, whatever `value` is.
    taken: Option<Node>,
}

impl Graph {
    /// The slope of the number `root` along each of the `wanted` nodes, in that node's shape. Where `root` has a value
    /// for each row, so do the slopes.
    pub fn gradient(&mut self, root: Node, wanted: &[Node]) -> Vec<Node> {
        let nodes = self.under(&[root]);
        let (mut varies, mut may_fail) = (vec![false; root.0 + 1], vec![false; root.0 + 1]);
        wanted.iter().filter(|node| **node <= root).for_each(|node| varies[node.0] = true);
        for &node in &nodes {
            let any_operand = |flags: &[bool]| self.operands(node).iter().any(|operand| flags[operand.0]);
            varies[node.0] |= any_operand(&varies);
            may_fail[node.0] = self.may_have_no_value(node) || any_operand(&may_fail);
        }

        let whole = Share { value: self.constant(1.0), taken: None };
        let (mut shares, mut totals) = (HashMap::from([(root, vec![whole])]), HashMap::new());
        for &node in nodes.iter().rev() {
            let Some(mut outer) = shares.remove(&node).map(|shares| self.total(&shares)) else { continue };
            if !may_fail[node.0] {
                outer = Share { value: self.where_taken(outer), taken: None };
            }
            totals.insert(node, outer);
            for (position, operand) in self.operands(node).to_vec().into_iter().enumerate().rev() {
                let Some(mut share) = varies[operand.0].then(|| self.share(node, position, outer)).flatten() else {
                    continue;
                };
                if self.is_per_row(node) && !self.is_per_row(operand) && !self.is_per_row(root) {
                    share = self.summed(share, Self::sum_rows);
                }
                shares.entry(operand).or_default().push(share);
            }
        }
        let zero = self.constant(0.0);
        let slope = |node: &Node| {
            let slope = totals.get(node).map_or(zero, |total| self.where_taken(*total));
            self.broadcast(slope, self.shape(*node))
        };
        wanted.iter().map(slope).collect()
    }

    /// Whether the node's own operation can turn ordinary numbers into no value, or into too large a one.
    fn may_have_no_value(&self, node: Node) -> bool {
        let Kind::Apply(op) = self.kind(node) else { return false };
        match op {
            Op::Divide => self.number(self.operands(node)[1]).is_none_or(|divisor| divisor == 0.0),
            Op::Power | Op::WholePower | Op::Sqrt | Op::Exp | Op::Sinh | Op::Cosh | Op::Index => true,
            _ => matches!(op, Op::Ln | Op::Log2 | Op::Log10 | Op::LnOfBase),
        }
    }

    /// Shares arrive last term first, and are added in the formula's own order.
    fn total(&mut self, shares: &[Share]) -> Share {
        let same_branch = shares.iter().all(|share| share.taken == shares[0].taken);
        let mut total = Share { value: self.constant(0.0), taken: shares[0].taken };
        for &share in shares.iter().rev() {
            let value = if same_branch { share.value } else { self.where_taken(share) };
            total.value = self.plus(total.value, value);
            total.taken = total.taken.zip(share.taken).map(|(a, b)| if a == b { a } else { self.binary(Op::Or, a, b) });
        }
        total
    }

    fn where_taken(&mut self, share: Share) -> Node {
        let zero = self.constant(0.0);
        share.taken.map_or(share.value, |taken| self.choose(taken, share.value, zero))
    }

    /// The share added up over entries or over rows. Its branch then counts as taken if it was taken in any.
    fn summed(&mut self, share: Share, sum: impl Fn(&mut Self, Node) -> Node) -> Share {
        let value = self.where_taken(share);
        Share { value: sum(self, value), taken: share.taken.map(|taken| sum(self, taken)) }
    }

    /// The share that the operand in this position gets from `node`. `None` where the node is flat along it.
    fn share(&mut self, node: Node, position: usize, outer: Share) -> Option<Share> {
        let (operands, shape) = (self.operands(node), self.shape(node));
        let (first, operand) = (operands[0], operands[position]);
        let share = match (self.kind(node), position) {
            (Kind::Apply(op), 0) => {
                Share { value: self.along_first(op, node, first, operands[1], outer.value)?, ..outer }
            }
            (Kind::Apply(op), _) => Share { value: self.along_second(op, node, first, operand, outer.value)?, ..outer },
            (Kind::If, 0) => return None,
            (Kind::If, _) => {
                let zero = self.constant(0.0);
                let here = self.binary(if position == 1 { Op::Unequal } else { Op::Equal }, first, zero);
                let taken = outer.taken.map_or(here, |outside| self.choose(outside, here, zero));
                Share { value: outer.value, taken: Some(taken) }
            }
            _ => {
                let by_entry = outer.taken.filter(|taken| self.shape(*taken) != Shape::Number);
                let value = if by_entry.is_some() { self.where_taken(outer) } else { outer.value };
                let taken = outer.taken.map(|taken| self.sum(taken));
                return Some(Share { value: self.along_array(node, position, value)?, taken });
            }
        };
        if self.shape(operand) == shape {
            return Some(share);
        }
        Some(self.summed(share, |graph, part| {
            let every_entry = graph.broadcast(part, shape);
            graph.sum(every_entry)
        }))
    }

    /// `outer` carried back through an operation on whole arrays.
    fn along_array(&mut self, node: Node, position: usize, outer: Node) -> Option<Node> {
        let operands = self.operands(node);
        let (first, last, shape) = (operands[0], operands[operands.len() - 1], self.shape(operands[position]));
        let filled = self.broadcast(outer, self.shape(node));
        Some(match (self.kind(node), position) {
            (Kind::Product, 0) => {
                let turned = self.transpose(last);
                self.matrix_product(filled, turned)
            }
            (Kind::Product, _) => {
                let turned = self.transpose(first);
                self.matrix_product(turned, filled)
            }
            (Kind::View(strides), _) => self.spread(filled, strides, shape),
            (Kind::Spread(_), _) if self.shape(node) == Shape::Number => outer,
            (Kind::Spread(strides), _) => self.view(filled, strides, shape),
            (Kind::Stack, _) => {
                let before = self.operands(node)[..position].iter().map(|part| self.shape(*part).size()).sum();
                self.slice(filled, before, shape)
            }
            (Kind::Take, 0) => self.node(Kind::Put, vec![filled, last], shape),
            (Kind::Put, 0) => self.node(Kind::Take, vec![filled, last], shape),
            // As in PyTorch, a tie is split evenly.
            (Kind::Greatest, _) => {
                let is_greatest = self.binary(Op::Equal, first, node);
                let ties = self.sum(is_greatest);
                let each = self.over(outer, 1.0, ties);
                self.times(each, is_greatest)
            }
            (Kind::LogSumExp, 0) => {
                let probabilities = self.softmax(first);
                self.times(outer, probabilities)
            }
            (Kind::Softmax, 0) => {
                let weighted = self.times(filled, node);
                let mean = self.sum(weighted);
                let centred = self.binary(Op::Subtract, filled, mean);
                self.times(node, centred)
            }
            (Kind::SumRows, _) => outer,
            _ => return None,
        })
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
            Op::Atan => {
                let square = self.unary(Op::Square, a);
                let divisor = self.binary(Op::Add, one, square);
                self.binary(Op::Divide, one, divisor)
            }
            Op::Sinh => self.unary(Op::Cosh, a),
            Op::Cosh => self.unary(Op::Sinh, a),
            Op::Exp => value,
            Op::Abs => self.unary(Op::Sign, a),
            Op::Relu => {
                let zero = self.constant(0.0);
                self.binary(Op::Greater, value, zero)
            }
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
            Op::Floor | Op::Sign | Op::Tail | Op::Index | Op::And | Op::Or => return None,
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
        let (Kind::Apply(Op::Divide), &[a, b]) = (self.kind(node), self.operands(node)) else { return None };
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
        match (self.kind(node), self.operands(node)) {
            (Kind::Constant(bits), _) => (f64::from_bits(bits), None),
            (Kind::Apply(Op::Negate), &[a, _]) => (-1.0, Some(a)),
            (Kind::Apply(Op::Multiply), &[a, b]) if let Some(factor) = self.number(a) => (factor, Some(b)),
            _ => (1.0, Some(node)),
        }
    }
}
