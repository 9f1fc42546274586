//! Turns a graph's nodes into instructions. Each result gets a buffer, which has no memory yet.

use std::collections::HashMap;

use super::folding::Folding;
use super::instruction::{Action, Combine, FEW_ENTRIES, Form, Instruction, LANES, Place};
use super::kernels::exact_reciprocal;
use crate::formula::array::Strides;
use crate::formula::graph::Kind;
use crate::formula::{Graph, Node, Op, Shape};

/// What a program does with the rows of data.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum RowUse {
    /// Its outputs are shared by all rows: sums over them, or values that use none.
    Sum,
    /// It gives each output for each row.
    Each,
    /// It is given one row of so many columns, after its inputs. For small arrays that is quicker than a block of one.
    One(usize),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Precision {
    /// Functions come from `libm`, as they do in the plain evaluation.
    Exact,
    /// They are several times quicker, and their last digit may differ.
    Quick,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Buffer {
    Inputs,
    Constants,
    /// So many entries, which the pass over the rows of the stage with this number adds to.
    Sum(usize, usize),
    Shared(usize),
    PerRow(usize),
}

const INPUTS: usize = 0;
pub const CONSTANTS: usize = 1;

pub struct Compiled {
    pub inputs: usize,
    pub constants: Vec<f64>,
    pub buffers: Vec<Buffer>,
    /// For each stage, what is done once and what is done for each block of rows.
    pub stages: Vec<[Vec<Instruction>; 2]>,
    pub outputs: Vec<Place>,
    pub precision: Precision,
}

pub fn compile(graph: &Graph, inputs: usize, outputs: &[Node], rows: RowUse, precision: Precision) -> Compiled {
    let nodes = graph.under(outputs);
    let row_length = if let RowUse::One(columns) = rows { Some(columns) } else { None };
    let mut compiler = Compiler {
        graph,
        row_start: row_length.map(|_| inputs),
        folding: Folding::new(graph, &nodes, outputs, row_length.is_some()),
        places: HashMap::new(),
        tails: HashMap::new(),
        compiled: Compiled {
            inputs: inputs + row_length.unwrap_or(0),
            constants: Vec::new(),
            buffers: vec![Buffer::Inputs, Buffer::Constants],
            stages: Vec::new(),
            outputs: Vec::new(),
            precision,
        },
    };
    // A node's stage is the number of passes over the rows that it waits for.
    let is_sum = |node: Node| graph.kind(node) == Kind::SumRows && row_length.is_none();
    let mut stages: HashMap<Node, usize> = HashMap::new();
    for &node in &nodes {
        let operands = graph.operands(node).iter().map(|operand| stages[operand]).max().unwrap_or(0);
        stages.insert(node, operands + usize::from(is_sum(node)));
    }
    let last = stages.values().copied().max().unwrap_or(0);
    for stage in 0..=last {
        compiler.start_stage();
        for &node in &nodes {
            if stages[&node] == stage && !compiler.is_per_row(node) && !is_sum(node) {
                compiler.add(node);
            }
        }
        let sums: Vec<Node> = nodes.iter().copied().filter(|node| is_sum(*node) && stages[node] == stage + 1).collect();
        for node in graph.under(if stage == last { outputs } else { &sums }) {
            if sums.binary_search(&node).is_ok()
                || (compiler.is_per_row(node) && (stage < last || rows == RowUse::Each))
            {
                compiler.add(node);
            }
        }
    }
    for &output in outputs {
        let place = compiler.place(output);
        let has_own_lines = place.per_row && place.column.is_none();
        let place = if rows == RowUse::Each && !has_own_lines { compiler.copy(place, true) } else { place };
        let place = compiler.in_order(place);
        compiler.compiled.outputs.push(place);
    }
    compiler.compiled
}

fn input(first: usize, shape: Shape) -> Place {
    Place { buffer: INPUTS, strides: Strides::in_order(shape, first), shape, per_row: false, column: None }
}

struct Compiler<'a> {
    graph: &'a Graph,
    /// Where the row is among the inputs, in a program for one row.
    row_start: Option<usize>,
    folding: Folding,
    places: HashMap<Node, Place>,
    /// exp(−|x|) for each node x, which a logistic loss and its slope share.
    tails: HashMap<Node, Place>,
    compiled: Compiled,
}

impl Compiler<'_> {
    fn start_stage(&mut self) {
        self.compiled.stages.push([Vec::new(), Vec::new()]);
        self.places.retain(|_, place| !place.per_row);
        self.tails.clear();
    }

    fn is_per_row(&self, node: Node) -> bool {
        self.graph.is_per_row(node) && self.row_start.is_none()
    }

    /// Where a node's value is. A column is loaded only now, just before its first use.
    fn place(&mut self, node: Node) -> Place {
        if let (None, Kind::Column(column)) = (self.places.get(&node), self.graph.kind(node)) {
            let place = Place { column: Some(column as u32), ..self.buffer(Shape::Number, true) };
            self.emit(Action::Load(column), &[place], place);
            self.places.insert(node, place);
        }
        self.places[&node]
    }

    fn operand(&mut self, node: Node, position: usize) -> Place {
        self.place(self.graph.operands(node)[position])
    }

    /// An operand, with its entries in order.
    fn ordered_operand(&mut self, node: Node, position: usize) -> Place {
        let place = self.operand(node, position);
        self.in_order(place)
    }

    fn add(&mut self, node: Node) {
        let (graph, shape, per_row) = (self.graph, self.graph.shape(node), self.is_per_row(node));
        let place = match graph.kind(node) {
            _ if self.folding.is_folded(node) => return,
            _ if let Some((product, biases)) = self.folding.layer(node) => self.layer(product, biases, shape),
            Kind::Column(column) if let Some(row) = self.row_start => input(row + column, shape),
            Kind::Column(_) => return,
            Kind::Constant(bits) => self.constant(&[f64::from_bits(bits)], shape),
            Kind::ConstantArray(index) => self.constant(graph.array(index), shape),
            Kind::Input(first) => input(first, shape),
            Kind::Apply(op) => self.apply(node, op),
            Kind::If => self.map_nodes(Form::If, graph.operands(node)),
            Kind::Product => self.product(node),
            Kind::View(strides) => self.ordered_operand(node, 0).view(strides, shape),
            Kind::Spread(strides) => {
                let (from, result) = (self.operand(node, 0), self.zeros(shape, per_row));
                self.emit(Action::Move(Combine::Add), &[from], result.view(strides, from.shape));
                result
            }
            Kind::Greatest => {
                let from = self.operand(node, 0);
                let result = self.copy(from.view(Strides::REPEATED, shape), per_row);
                self.emit(Action::Move(Combine::Greater), &[from], result.view(Strides::REPEATED, from.shape));
                result
            }
            Kind::Stack => self.stack(node),
            Kind::Take => {
                let operands = [self.ordered_operand(node, 0), self.ordered_operand(node, 1)];
                let result = self.buffer(shape, per_row);
                self.emit(Action::Take, &operands, result)
            }
            Kind::Put => {
                let result = self.zeros(shape, per_row);
                self.put(node, result)
            }
            Kind::LogSumExp | Kind::Softmax => self.operand(node, 1),
            Kind::SumRows if self.row_start.is_some() => self.operand(node, 0),
            Kind::SumRows => self.sum_rows(graph.operands(node)[0]),
        };
        self.places.insert(node, place);
    }

    fn apply(&mut self, node: Node, op: Op) -> Place {
        let graph = self.graph;
        let [a, b] = [0, 1].map(|position| graph.operands(node)[position]);
        let is_quick = self.compiled.precision == Precision::Quick;
        let is_long = self.is_per_row(node) || graph.shape(node).size() > FEW_ENTRIES;
        let with_product = |product: Node, other: Node| [graph.operands(product), &[other]].concat();
        match op {
            Op::Add if self.folding.is_folded(b) => self.map_nodes(Form::ProductPlus, &with_product(b, a)),
            Op::Add if self.folding.is_folded(a) => self.map_nodes(Form::ProductPlus, &with_product(a, b)),
            Op::Subtract if self.folding.is_folded(b) => self.map_nodes(Form::MinusProduct, &with_product(b, a)),
            Op::Subtract if self.folding.is_folded(a) => self.map_nodes(Form::ProductMinus, &with_product(a, b)),
            Op::Divide if let Some(reciprocal) = graph.number(b).and_then(exact_reciprocal) => {
                let operands = [self.place(a), self.constant(&[reciprocal], Shape::Number)];
                self.map(Form::Product, &operands)
            }
            // A decay such as 0.9^t needs just one logarithm.
            Op::Power if let Some(base) = graph.number(a).filter(|base| is_quick && *base > 0.0 && *base < 1.0) => {
                let operands = [self.place(b), self.constant(&[Op::Ln.apply(base, base)], Shape::Number)];
                let exponent = self.map(Form::Product, &operands);
                self.map(Form::Other(Op::Exp), &[exponent])
            }
            Op::Sigmoid | Op::Softplus if is_quick && is_long => {
                let score = self.place(a);
                let known = self.tails.get(&a).copied();
                let tail = known.unwrap_or_else(|| self.map(Form::Other(Op::Tail), &[score]));
                self.tails.insert(a, tail);
                self.map(Form::Other(op), &[score, tail])
            }
            _ => self.map_nodes(Form::of(op), &[a, b]),
        }
    }

    fn map_nodes(&mut self, form: Form, nodes: &[Node]) -> Place {
        let operands: Vec<Place> = nodes.iter().map(|node| self.place(*node)).collect();
        self.map(form, &operands)
    }

    fn map(&mut self, form: Form, operands: &[Place]) -> Place {
        let per_row = operands.iter().any(|operand| operand.per_row);
        let shape = operands.iter().map(|operand| operand.shape).find(|shape| *shape != Shape::Number);
        let readable = |&operand: &Place| match operand.step() {
            Some(step) if step <= 1 || per_row => operand.as_vector(step),
            _ => self.copy(operand, operand.per_row).as_vector(1),
        };
        let operands: Vec<Place> = operands.iter().map(readable).collect();
        let result = self.buffer(shape.unwrap_or(Shape::Number), per_row);
        self.emit(Action::Map(form), &operands, result)
    }

    fn product(&mut self, node: Node) -> Place {
        let (a, b) = (self.operand(node, 0), self.operand(node, 1));
        // The loop runs along the right side's rows, so a product whose right side is a plain column is turned round.
        let is_turned = !b.per_row && (a.per_row || (b.shape.sides()[1] == 1 && a.transposed().is_in_order()));
        let (a, b) = if is_turned { (b.transposed(), a.transposed()) } else { (a, b) };
        let (action, b) = if a.per_row { (Action::RowProduct, b) } else { (Action::Product, self.in_order(b)) };
        let result = self.buffer(Shape::Matrix(a.shape.sides()[0], b.shape.sides()[1]), b.per_row);
        self.emit(action, &[a, b], result);
        if is_turned { result.transposed() } else { result }
    }

    fn layer(&mut self, product: Node, biases: Node, shape: Shape) -> Place {
        let (weights, x, biases) = (self.operand(product, 0), self.ordered_operand(product, 1), self.place(biases));
        let (biases, result) = (self.in_order(biases), self.buffer(shape, true));
        self.emit(Action::ProductPlus, &[weights, x, biases], result)
    }

    fn stack(&mut self, node: Node) -> Place {
        let (graph, mut filled) = (self.graph, 0);
        let result = self.buffer(graph.shape(node), self.is_per_row(node));
        let follows = |a: &Node, b: &Node| match (graph.kind(*a), graph.kind(*b)) {
            (Kind::Column(a), Kind::Column(b)) => result.per_row && a + 1 == b,
            _ => false,
        };
        for parts in graph.operands(node).chunk_by(follows) {
            let shape = if let [only] = parts { graph.shape(*only) } else { Shape::Vector(parts.len()) };
            let to = result.view(Strides::in_order(shape, filled), shape);
            filled += shape.size();
            if let (Kind::Column(column), true) = (graph.kind(parts[0]), result.per_row) {
                self.emit(Action::Load(column), &[to], to);
            } else {
                let from = self.place(parts[0]);
                self.emit(Action::Move(Combine::Replace), &[from], to);
            }
        }
        result
    }

    fn put(&mut self, node: Node, result: Place) -> Place {
        let operands = [self.ordered_operand(node, 0), self.ordered_operand(node, 1)];
        self.emit(Action::Put, &operands, result)
    }

    fn sum_rows(&mut self, of: Node) -> Place {
        let shape = self.graph.shape(of);
        if !self.folding.is_folded(of) {
            let (from, result) = (self.place(of), self.sum_buffer(shape));
            let from = if from.per_row { self.in_order(from) } else { self.copy(from, true) };
            return self.emit(Action::Sum, &[from], result);
        }
        if self.graph.kind(of) == Kind::Put {
            let result = self.sum_buffer(shape);
            return self.put(of, result);
        }
        let (a, b) = (self.ordered_operand(of, 0), self.ordered_operand(of, 1));
        if self.graph.kind(of) != Kind::Product {
            let result = self.sum_buffer(shape);
            return self.emit(Action::SumProducts, &[a, b], result);
        }
        let padded = b.shape.size().next_multiple_of(LANES);
        let spare = self.buffer(Shape::Vector(padded), true);
        let result = self.sum_buffer(Shape::Matrix(a.shape.size(), padded));
        Place { shape, ..self.emit(Action::SumOuterProducts, &[a, b, spare], result) }
    }

    fn sum_buffer(&mut self, shape: Shape) -> Place {
        self.new_buffer(Buffer::Sum(shape.size(), self.compiled.stages.len() - 1), shape)
    }

    fn in_order(&mut self, place: Place) -> Place {
        if place.is_in_order() { place } else { self.copy(place, place.per_row) }
    }

    fn copy(&mut self, from: Place, per_row: bool) -> Place {
        let result = self.buffer(from.shape, per_row);
        self.emit(Action::Move(Combine::Replace), &[from], result)
    }

    fn zeros(&mut self, shape: Shape, per_row: bool) -> Place {
        let (zero, result) = (self.constant(&[0.0], Shape::Number), self.buffer(shape, per_row));
        self.emit(Action::Map(Form::Copy), &[zero.as_vector(0)], result)
    }

    fn constant(&mut self, values: &[f64], shape: Shape) -> Place {
        let strides = Strides::in_order(shape, self.compiled.constants.len());
        self.compiled.constants.extend_from_slice(values);
        Place { buffer: CONSTANTS, strides, shape, per_row: false, column: None }
    }

    fn buffer(&mut self, shape: Shape, per_row: bool) -> Place {
        self.new_buffer(if per_row { Buffer::PerRow(shape.size()) } else { Buffer::Shared(shape.size()) }, shape)
    }

    fn new_buffer(&mut self, buffer: Buffer, shape: Shape) -> Place {
        self.compiled.buffers.push(buffer);
        let per_row = matches!(buffer, Buffer::PerRow(_));
        let buffer = self.compiled.buffers.len() - 1;
        Place { buffer, strides: Strides::in_order(shape, 0), shape, per_row, column: None }
    }

    /// Adds an instruction to the stage, and returns its result.
    fn emit(&mut self, action: Action, operands: &[Place], result: Place) -> Place {
        let operands = std::array::from_fn(|index| operands[index.min(operands.len() - 1)]);
        let is_for_each_row = result.per_row || operands.iter().any(|operand: &Place| operand.per_row);
        if let Some(stage) = self.compiled.stages.last_mut() {
            stage[usize::from(is_for_each_row)].push(Instruction { action, operands, result });
        }
        result
    }
}
