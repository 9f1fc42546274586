//! Builds a formula into a graph, checking that its shapes fit.

use std::ops::Range;

use super::graph::{Graph, Node};
use super::syntax::{Formula, Function, Leaf, TermKind, constant};
use super::{MAX_ENTRIES, MAX_ENTRIES_IN_A_ROW, MAX_WORK, Op, Shape};
use crate::diagnostic::Diagnostic;
use crate::notation::{count, short};

const ROUND_BRACKETS: &str = "square brackets make a list: use round ones to group";

/// What a formula's leaves mean in the place where it stands.
pub trait Scope {
    /// The leaf's value. `None` leaves `pi` and `e` their usual ones.
    fn leaf(&mut self, graph: &mut Graph, leaf: &Leaf) -> Result<Option<Node>, Diagnostic>;

    /// Fresh draws: between 0 and 1 for `uniform`, and with mean 0 and standard deviation 1 for `normal`.
    fn draws(&mut self, _graph: &mut Graph, _function: Function, _shape: Shape) -> Result<Node, Diagnostic> {
        Err(Diagnostic::error("random draws exist only in `generate`, `start` and `vary`")
            .help("generate a column of draws under [data], and use that"))
    }

    /// Whether `sum`, `mean` and their like take a single number, which they leave as it is.
    fn reduces_numbers(&self) -> bool {
        false
    }

    /// The length of a column, where a column is a whole vector and not one row's number.
    fn column_length(&self) -> Option<usize> {
        None
    }
}

/// A scope that is just names.
impl<F: FnMut(&mut Graph, &str) -> Option<Node>> Scope for F {
    fn leaf(&mut self, graph: &mut Graph, leaf: &Leaf) -> Result<Option<Node>, Diagnostic> {
        Ok(self(graph, leaf.name()))
    }
}

/// A formula's place in a graph.
#[derive(Clone, Debug)]
pub struct Built {
    /// The node of each term.
    pub nodes: Vec<Node>,
    /// The indices whose values are not known until the formula is evaluated.
    pub indices: Vec<Index>,
}

#[derive(Clone, Debug)]
pub struct Index {
    pub node: Node,
    /// The number of entries or rows that it chooses from, and the array that has them, as it was written.
    pub length: usize,
    pub array: String,
    pub span: Range<usize>,
}

impl Built {
    pub fn root(&self) -> Node {
        self.nodes[self.nodes.len() - 1]
    }
}

impl Index {
    /// The fault in an index with this value, which is not one of its array's.
    pub fn fault(&self, value: f64, place: &str) -> Diagnostic {
        let (array, last) = (&self.array, self.length - 1);
        let help = match value == self.length as f64 {
            true => format!("indices count from 0: subtract 1, or make {array} longer"),
            false => format!("use a whole number from 0 to {last}"),
        };
        let message = format!("this index is {}{place}, but those of {array} run from 0 to {last}", short(value));
        Diagnostic::error(message).at(self.span.clone()).help(help)
    }
}

impl Formula {
    pub fn build(&self, graph: &mut Graph, scope: &mut dyn Scope) -> Result<Built, Diagnostic> {
        let built = Built { nodes: Vec::with_capacity(self.terms().len()), indices: Vec::new() };
        let mut builder = Builder { formula: self, graph, scope, built };
        for (index, term) in self.terms().iter().enumerate() {
            let locate = |fault: Diagnostic| if fault.span.is_some() { fault } else { fault.at(term.span.clone()) };
            let node = builder.term(index).and_then(|node| builder.within_limits(node)).map_err(locate)?;
            builder.built.nodes.push(node);
        }
        Ok(builder.built)
    }

    /// The formula's value as a single number. `what` names it in the fault where it is an array.
    pub fn as_number(&self, graph: &mut Graph, root: Node, what: &str) -> Result<Node, Diagnostic> {
        self.refuse_grouping(self.root())?;
        match graph.shape(root) {
            shape if shape.size() == 1 => Ok(graph.reshape(root, Shape::Number)),
            shape => Err(Diagnostic::error(format!("{what} must be one number, but this {}", shape.described()))
                .at(self.terms()[self.root()].span.clone())
                .help("reduce it with `sum(…)`, `mean(…)` or `norm(…)`, or pick an entry with `[0]`")),
        }
    }

    /// Refuses a term such as `[x + 1]` that is used as a number would be.
    pub fn refuse_grouping(&self, term: usize) -> Result<(), Diagnostic> {
        let term = &self.terms()[term];
        match (&term.kind, &term.operands[..]) {
            (TermKind::List, [only]) if !matches!(self.terms()[*only].kind, TermKind::Number(_) | TermKind::List) => {
                Err(Diagnostic::error("this is a list of one value").at(term.span.clone()).help(ROUND_BRACKETS))
            }
            _ => Ok(()),
        }
    }
}

struct Builder<'a> {
    formula: &'a Formula,
    graph: &'a mut Graph,
    scope: &'a mut dyn Scope,
    built: Built,
}

type Outcome = Result<Node, Diagnostic>;

impl Builder<'_> {
    fn term(&mut self, index: usize) -> Outcome {
        let term = &self.formula.terms()[index];
        let operands = &term.operands[..];
        match &term.kind {
            TermKind::Number(value) => Ok(self.graph.constant(*value)),
            TermKind::Leaf(leaf) => {
                let own = self.scope.leaf(self.graph, leaf)?;
                let usual = || constant(leaf.name()).map(|value| self.graph.constant(value));
                own.or_else(usual).ok_or_else(|| Diagnostic::error(format!("unknown name `{}`", leaf.name())))
            }
            TermKind::Brackets => Ok(self.node(operands[0])),
            TermKind::Sign(op) => self.entrywise(*op, operands),
            TermKind::MatrixProduct => self.matrix_product(operands[0], operands[1]),
            TermKind::List => self.list(operands),
            TermKind::Index => self.index(operands[0], &operands[1..]),
            TermKind::Call(function) => self.call(*function, operands),
        }
    }

    fn call(&mut self, function: Function, arguments: &[usize]) -> Outcome {
        let first = arguments[0];
        match function {
            Function::Entrywise(Op::Max) if arguments.len() == 1 => self.reduce(function, first, Graph::greatest),
            Function::Entrywise(Op::Min) if arguments.len() == 1 => self.reduce(function, first, Graph::least),
            Function::Entrywise(op) => self.entrywise(op, arguments),
            Function::If => {
                let nodes = self.broadcast(arguments)?;
                Ok(self.graph.choose(nodes[0], nodes[1], nodes[2]))
            }
            Function::Sum => self.reduce(function, first, Graph::sum),
            Function::Mean => self.reduce(function, first, Graph::mean),
            Function::Norm => self.reduce(function, first, Graph::norm),
            Function::LogSumExp => self.reduce(function, first, Graph::log_sum_exp),
            Function::Softmax if self.has_row_for_each_row(first) => {
                let message = format!("{}, and `softmax` would mix the batch's rows", self.described(first));
                Err(Diagnostic::error(message).help("take it in `define`, which sees one row at a time"))
            }
            Function::Softmax => self.reduce(function, first, Graph::softmax),
            Function::Transpose => Ok(self.graph.transpose(self.node(first))),
            Function::Zeros => {
                let (shape, zero) = (self.written_shape(first)?, self.graph.constant(0.0));
                Ok(self.graph.broadcast(zero, shape))
            }
            Function::Uniform | Function::Normal => self.draws(function, arguments),
            Function::Integer => self.integer(arguments),
            Function::Choice => self.choice(arguments),
            Function::Columns => Err(Diagnostic::error("`columns` takes the names of two columns")),
        }
    }

    fn has_row_for_each_row(&self, term: usize) -> bool {
        matches!(self.shape(term), Shape::Matrix(rows @ 2.., 2..) if self.scope.column_length() == Some(rows))
    }

    fn entrywise(&mut self, op: Op, operands: &[usize]) -> Outcome {
        let nodes = self.broadcast(operands)?;
        Ok(self.graph.binary(op, nodes[0], nodes[nodes.len() - 1]))
    }

    /// The operands, with any arrays among them stretched to one shape.
    fn broadcast(&mut self, operands: &[usize]) -> Result<Vec<Node>, Diagnostic> {
        let (mut shape, mut largest) = (Shape::Number, operands[0]);
        for &operand in operands {
            self.formula.refuse_grouping(operand)?;
            let joint = shape.broadcast(self.shape(operand)).ok_or_else(|| {
                let both = format!("{}, and {}", self.described(largest), self.described(operand));
                Diagnostic::error(format!("{both}, so they cannot be combined entry by entry"))
                    .help("give them the same shape; a matrix or dot product is written `@`")
            })?;
            if joint != shape {
                (shape, largest) = (joint, operand);
            }
        }
        let stretch = |&operand: &usize| match self.shape(operand) {
            Shape::Number => self.node(operand),
            _ => self.graph.broadcast(self.built.nodes[operand], shape),
        };
        Ok(operands.iter().map(stretch).collect())
    }

    fn matrix_product(&mut self, left: usize, right: usize) -> Outcome {
        if let Some(number) = [left, right].into_iter().find(|side| self.shape(*side) == Shape::Number) {
            return Err(Diagnostic::error(format!("{}, and `@` takes vectors and matrices", self.described(number)))
                .help("multiply by a number with `*`, or make a vector, as in `[1, x]`"));
        }
        let needed = self.shape(left).sides()[1];
        let (given, unit) = match self.shape(right) {
            Shape::Matrix(rows, _) => (rows, "row"),
            other => (other.size(), "value"),
        };
        if needed != given {
            let has = if unit == "row" { self.described(right) } else { format!("{} has {given}", self.brief(right)) };
            let needs = crate::notation::plural(needed as u64, unit);
            return Err(Diagnostic::error(format!("{}, so `@` needs {needs}, and {has}", self.described(left)))
                .help("change one of the shapes, or turn a matrix round with `transpose(…)`"));
        }
        Ok(self.graph.matrix_product(self.node(left), self.node(right)))
    }

    fn list(&mut self, entries: &[usize]) -> Outcome {
        // Beside a whole column, as in `[1, x]`, a number stands for itself in every row.
        if let Some(rows) = self.scope.column_length()
            && entries.iter().any(|entry| self.shape(*entry) == Shape::Vector(rows))
            && entries.iter().all(|entry| [Shape::Number, Shape::Vector(rows)].contains(&self.shape(*entry)))
        {
            let nodes = entries
                .iter()
                .map(|entry| self.graph.broadcast(self.built.nodes[*entry], Shape::Vector(rows)))
                .collect();
            return Ok(self.graph.stack(nodes, Shape::Matrix(entries.len(), rows)));
        }
        let first = self.shape(entries[0]);
        if let Shape::Matrix(..) = first {
            return Err(Diagnostic::error(format!("{}, and a list cannot hold matrices", self.described(entries[0])))
                .help("an array is a vector or a matrix"));
        }
        if let Some(&other) = entries.iter().find(|entry| self.shape(**entry) != first) {
            let both = format!("{}, but {}", self.described(entries[0]), self.described(other));
            return Err(Diagnostic::error(format!("this list is ragged: {both}"))
                .at(self.span(other))
                .help("list only numbers, or only vectors of one length"));
        }
        let shape = match first {
            Shape::Number => Shape::Vector(entries.len()),
            row => Shape::Matrix(entries.len(), row.size()),
        };
        let nodes = entries.iter().map(|entry| self.node(*entry)).collect();
        Ok(self.graph.stack(nodes, shape))
    }

    fn index(&mut self, array: usize, indices: &[usize]) -> Outcome {
        let lengths = match (self.shape(array), indices.len()) {
            (Shape::Vector(length), 1) => vec![length],
            (Shape::Matrix(rows, columns), 1 | 2) => vec![rows, columns],
            (Shape::Number, _) => {
                let message = format!("{}, so it has no entries to index", self.described(array));
                return Err(Diagnostic::error(message).help(ROUND_BRACKETS));
            }
            (_, given) => {
                let message = format!("{}, so it cannot take {given} indices", self.described(array));
                return Err(Diagnostic::error(message).help("a vector takes one, and a matrix one or two"));
            }
        };
        let mut nodes = Vec::new();
        for (&term, length) in indices.iter().zip(lengths) {
            let mut index = Index { node: self.node(term), length, array: self.brief(array), span: self.span(term) };
            match self.graph.number(index.node) {
                // As in NumPy, −1 is the last.
                Some(value) if Op::Index.apply(-1.0 - value, length as f64) >= 0.0 => {
                    index.node = self.graph.constant(value + length as f64);
                }
                Some(value) if Op::Index.apply(value, length as f64).is_nan() => return Err(index.fault(value, "")),
                Some(_) => {}
                None => self.built.indices.push(index.clone()),
            }
            nodes.push(index.node);
        }
        self.graph.index(self.node(array), &nodes).ok_or_else(|| {
            Diagnostic::error("these indices do not fit together").help("use numbers, or vectors of one length")
        })
    }

    fn reduce(&mut self, function: Function, argument: usize, reduce: fn(&mut Graph, Node) -> Node) -> Outcome {
        let node = self.node(argument);
        if self.shape(argument) != Shape::Number || self.scope.reduces_numbers() {
            return Ok(reduce(self.graph, node));
        }
        let message = format!("{}, and `{}` takes a vector or a matrix", self.described(argument), function.name());
        Err(Diagnostic::error(message).help(match function {
            _ if self.graph.is_per_row(node) => {
                "a formula sees one row at a time, and the rows' costs are reduced for you; to centre and scale a \
                 column, use `standardize`"
            }
            Function::Entrywise(_) => "compare two values, as in `max(a, b)`",
            _ => "list the values in square brackets, as in `[a, b]`",
        }))
    }

    fn draws(&mut self, function: Function, arguments: &[usize]) -> Outcome {
        let shape = arguments.get(2).map_or(Ok(Shape::Number), |shape| self.written_shape(*shape))?;
        if let Some(&array) = arguments[..2].iter().find(|argument| self.shape(**argument) != Shape::Number) {
            return Err(Diagnostic::error(format!("{}, where a draw takes a number", self.described(array)))
                .help(format!("write it like `{}(0, 1, [8, 2])`", function.name())));
        }
        let (first, second) = (self.node(arguments[0]), self.node(arguments[1]));
        let draws = self.scope.draws(self.graph, function, shape)?;
        let spread =
            if function == Function::Uniform { self.graph.binary(Op::Subtract, second, first) } else { second };
        let offset = self.graph.binary(Op::Multiply, spread, draws);
        Ok(self.graph.binary(Op::Add, first, offset))
    }

    fn integer(&mut self, ends: &[usize]) -> Outcome {
        let [low, high] =
            [ends[0], ends[1]].map(|end| self.graph.number(self.node(end)).filter(|end| end.fract() == 0.0));
        let Some((low, high)) = low.zip(high).filter(|(low, high)| low <= high) else {
            return Err(Diagnostic::error("`integer` takes two whole numbers, the lower first")
                .help("write it like `integer(2, 9)`, which includes both ends"));
        };
        let (low, offset) = (self.graph.constant(low), self.draw_below(high - low + 1.0)?);
        Ok(self.graph.binary(Op::Add, low, offset))
    }

    fn choice(&mut self, options: &[usize]) -> Outcome {
        let (list, count) = match (options, self.shape(options[0])) {
            ([only], Shape::Vector(length)) => (self.node(*only), length),
            _ => (self.list(options)?, options.len()),
        };
        let index = self.draw_below(count as f64)?;
        self.graph.index(list, &[index]).ok_or_else(|| Diagnostic::error("`choice` takes numbers, or vectors"))
    }

    /// A whole number from 0 up to, but not including, `count`.
    fn draw_below(&mut self, count: f64) -> Outcome {
        let (count, unit) =
            (self.graph.constant(count), self.scope.draws(self.graph, Function::Uniform, Shape::Number)?);
        let scaled = self.graph.binary(Op::Multiply, count, unit);
        Ok(self.graph.unary(Op::Floor, scaled))
    }

    /// The shape that a term such as `[8, 2]` describes.
    fn written_shape(&self, term: usize) -> Result<Shape, Diagnostic> {
        let sides = self.graph.constant_value(self.node(term)).filter(|sides| sides.shape.sides()[0] == 1);
        let is_length = |side: &f64| *side >= 1.0 && side.fract() == 0.0;
        let shape = match sides.as_ref().map(|sides| &sides.values[..]).filter(|sides| sides.iter().all(is_length)) {
            Some([length]) => Shape::Vector(*length as usize),
            Some([rows, columns]) => Shape::Matrix(*rows as usize, *columns as usize),
            _ => {
                return Err(Diagnostic::error("a shape is a list of one or two whole numbers, each at least 1")
                    .at(self.span(term))
                    .help("write it like [8, 2] or [8]; constants may stand for the numbers"));
            }
        };
        too_large(shape, MAX_ENTRIES, "").map_or(Ok(shape), Err)
    }

    fn within_limits(&self, node: Node) -> Outcome {
        let fault = match self.graph.is_per_row(node) {
            true => too_large(self.graph.shape(node), MAX_ENTRIES_IN_A_ROW, " for each row"),
            false => too_large(self.graph.shape(node), MAX_ENTRIES.max(self.graph.largest_input()), ""),
        };
        let too_slow = || {
            let message = format!("this takes more than {} operations to evaluate", count(MAX_WORK as u64));
            (self.graph.work() > MAX_WORK).then(|| Diagnostic::error(message).help("use smaller arrays, or fewer"))
        };
        fault.or_else(too_slow).map_or(Ok(node), Err)
    }

    fn node(&self, term: usize) -> Node {
        self.built.nodes[term]
    }

    fn shape(&self, term: usize) -> Shape {
        self.graph.shape(self.node(term))
    }

    fn span(&self, term: usize) -> Range<usize> {
        self.formula.terms()[term].span.clone()
    }

    /// The term's text, cut short if it is long.
    fn brief(&self, term: usize) -> String {
        let text = self.formula.source(term);
        text.char_indices().nth(30).map_or_else(|| text.to_owned(), |(end, _)| format!("{}…", &text[..end]))
    }

    /// Such as "W is 8×2".
    fn described(&self, term: usize) -> String {
        format!("{} {}", self.brief(term), self.shape(term).described())
    }
}

fn too_large(shape: Shape, limit: usize, of_what: &str) -> Option<Diagnostic> {
    (shape.size() > limit).then(|| {
        let limit = count(limit as u64);
        Diagnostic::error(format!("this {}, past the limit of {limit} numbers in an array{of_what}", shape.described()))
            .help("use a smaller shape")
    })
}
