//! The graph itself. Equal parts are one node, so that derivatives stay small.

use indexmap::IndexSet;

use crate::formula::array::Strides;
use crate::formula::{Array, Op, Shape};

/// A value in a [`Graph`]. Operands always come before the nodes that use them.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Node(pub(in crate::formula) usize);

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Kind {
    /// The bits of a number.
    Constant(u64),
    /// An index into the graph's constant arrays.
    ConstantArray(usize),
    /// Where its values start among the inputs, which are the same for all rows.
    Input(usize),
    /// A column of the data. Every node that uses one has a value for each row.
    Column(usize),
    /// Entry by entry, on two operands that are numbers or have its shape. An operation on one value holds it twice.
    Apply(Op),
    /// Entry by entry: the second operand where the first is not 0, and else the third.
    If,
    /// The product of two matrices.
    Product,
    /// Entries picked from the operand. This reshapes, transposes, broadcasts and slices.
    View(Strides),
    /// The reverse of a view: zeros, with each entry of the operand added at its place. This also sums.
    Spread(Strides),
    /// The operands' entries, one after another.
    Stack,
    /// The first operand's entries at the places that the second gives.
    Take,
    /// The reverse of that: zeros, with each entry of the first operand added at the place that the second gives.
    Put,
    /// The greatest entry.
    Greatest,
    /// These two are functions of the first operand. The second is the same value, spelled out in simpler nodes.
    LogSumExp,
    Softmax,
    /// The sum over the rows.
    SumRows,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
struct Definition {
    kind: Kind,
    operands: Vec<Node>,
    shape: Shape,
}

#[derive(Clone, Debug, Default)]
pub struct Graph {
    definitions: IndexSet<Definition>,
    per_row: Vec<bool>,
    arrays: Vec<Vec<f64>>,
    largest_input: usize,
    work: usize,
}

impl Graph {
    pub fn constant(&mut self, value: f64) -> Node {
        self.node(Kind::Constant(value.to_bits()), Vec::new(), Shape::Number)
    }

    pub fn constant_array(&mut self, array: &Array) -> Node {
        if array.shape == Shape::Number {
            return self.constant(array.values[0]);
        }
        let known = self.arrays.iter().position(|values| *values == array.values);
        let index = known.unwrap_or_else(|| {
            self.arrays.push(array.values.clone());
            self.arrays.len() - 1
        });
        self.node(Kind::ConstantArray(index), Vec::new(), array.shape)
    }

    pub fn input(&mut self, first: usize, shape: Shape) -> Node {
        self.largest_input = self.largest_input.max(shape.size());
        self.node(Kind::Input(first), Vec::new(), shape)
    }

    pub fn column(&mut self, index: usize) -> Node {
        self.node(Kind::Column(index), Vec::new(), Shape::Number)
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
            _ => self.entrywise(Kind::Apply(op), vec![a, b]),
        }
    }

    /// `yes` where the condition is not 0, and else `no`. The one that is not chosen may have no value.
    pub fn choose(&mut self, condition: Node, yes: Node, no: Node) -> Node {
        let chosen = self.number(condition).map(|truth| if truth == 0.0 { no } else { yes });
        let same_shape = self.shape(yes) == self.shape(no);
        chosen.filter(|_| same_shape).unwrap_or_else(|| self.entrywise(Kind::If, vec![condition, yes, no]))
    }

    fn entrywise(&mut self, kind: Kind, operands: Vec<Node>) -> Node {
        let shape = operands.iter().map(|operand| self.shape(*operand)).find(|shape| *shape != Shape::Number);
        self.node(kind, operands, shape.unwrap_or(Shape::Number))
    }

    /// The node's value, if it is a constant number.
    pub fn number(&self, node: Node) -> Option<f64> {
        if let Kind::Constant(bits) = self.kind(node) { Some(f64::from_bits(bits)) } else { None }
    }

    pub fn shape(&self, node: Node) -> Shape {
        self.definitions[node.0].shape
    }

    /// Whether it has a value for each row of the data, and not one that all rows share.
    pub fn is_per_row(&self, node: Node) -> bool {
        self.per_row[node.0]
    }

    /// The columns that the node's value is computed from.
    pub fn columns_under(&self, node: Node) -> Vec<usize> {
        let column = |node: Node| if let Kind::Column(index) = self.kind(node) { Some(index) } else { None };
        self.under(&[node]).into_iter().filter_map(column).collect()
    }

    /// The inputs that the node's value is computed from, each as the place of its first entry.
    pub fn inputs_under(&self, node: Node) -> Vec<usize> {
        let input = |node: Node| if let Kind::Input(first) = self.kind(node) { Some(first) } else { None };
        self.under(&[node]).into_iter().filter_map(input).collect()
    }

    /// Whether `node` is `part`, or is computed from it.
    pub fn uses(&self, node: Node, part: Node) -> bool {
        self.under(&[node]).contains(&part)
    }

    /// The left and right sides of each matrix product that the node is computed from.
    pub fn products_under(&self, node: Node) -> Vec<[Node; 2]> {
        let products = self.under(&[node]).into_iter().filter(|node| self.kind(*node) == Kind::Product);
        products.map(|node| [self.operands(node)[0], self.operands(node)[1]]).collect()
    }

    /// The most numbers that the node, or any that it is computed from, has for each row.
    pub fn widest_row(&self, node: Node) -> usize {
        let per_row = self.under(&[node]).into_iter().filter(|node| self.is_per_row(*node));
        per_row.map(|node| self.shape(node).size()).max().unwrap_or(1)
    }

    pub(in crate::formula) fn kind(&self, node: Node) -> Kind {
        self.definitions[node.0].kind
    }

    pub(in crate::formula) fn operands(&self, node: Node) -> &[Node] {
        &self.definitions[node.0].operands
    }

    pub(in crate::formula) fn array(&self, index: usize) -> &[f64] {
        &self.arrays[index]
    }

    pub(in crate::formula) fn largest_input(&self) -> usize {
        self.largest_input
    }

    /// Roughly the operations on single numbers that all nodes take, for a small block of rows.
    pub(in crate::formula) fn work(&self) -> usize {
        self.work
    }

    /// The nodes that the roots are computed from, the roots too, operands first.
    pub(in crate::formula) fn under(&self, roots: &[Node]) -> Vec<Node> {
        let mut needed = vec![false; roots.iter().max().map_or(0, |last| last.0 + 1)];
        for root in roots {
            needed[root.0] = true;
        }
        for index in (0..needed.len()).rev() {
            if needed[index] {
                self.operands(Node(index)).iter().for_each(|operand| needed[operand.0] = true);
            }
        }
        (0..needed.len()).filter(|index| needed[*index]).map(Node).collect()
    }

    pub(super) fn node(&mut self, kind: Kind, operands: Vec<Node>, shape: Shape) -> Node {
        let per_row = match kind {
            Kind::Column(_) => true,
            Kind::SumRows => false,
            _ => operands.iter().any(|operand| self.is_per_row(*operand)),
        };
        // A product's multiplications go several times as fast as operations that each pass through memory.
        let repeats = if kind == Kind::Product { self.shape(operands[0]).sides()[1].div_ceil(16) } else { 1 };
        let (index, is_new) = self.definitions.insert_full(Definition { kind, operands, shape });
        if is_new {
            self.per_row.push(per_row);
            self.work = self.work.saturating_add(shape.size().saturating_mul(repeats * if per_row { 8 } else { 1 }));
        }
        Node(index)
    }
}
