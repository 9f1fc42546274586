//! The forward and the backward pass through a cost, for one row, with every named value and slope kept.
//!
//! Each formula gets a small graph of its own, whose inputs are the names that it reads. Its slopes along those are
//! the factors of the chain rule.

use super::cost::Objective;
use super::scope::Source;
use super::targets::label;
use crate::descent::keys::Changes;
use crate::descent::parameters::Constants;
use crate::diagnostic::Diagnostic;
use crate::formula::{Array, Formula, Graph, Leaf, Node, Op, Scope, Shape};

pub struct Passes {
    /// Each comes after those that it is computed from, and the last is the row's loss, or the cost.
    pub values: Vec<PassValue>,
}

pub struct PassValue {
    pub name: String,
    pub kind: ValueKind,
    pub value: Array,
    /// The slope of the last value along this one, if this one depends on the parameters.
    pub slope: Option<Array>,
}

pub enum ValueKind {
    Parameter,
    /// A constant, or a value from the row.
    Given,
    Computed(Box<Computed>),
}

pub struct Computed {
    pub formula: Formula,
    graph: Graph,
    root: Node,
    /// What the formula reads: each leaf, the index of its value, and its input to the graph.
    operands: Vec<(Leaf, usize, Node)>,
    inputs: Vec<f64>,
}

/// One way in which an entry reaches the loss: through this entry of a value that is computed from it.
pub struct ChainTerm {
    pub through: usize,
    pub entry: usize,
    /// The slope of that entry along this one.
    pub local_slope: f64,
    /// The same as a formula, where that is short.
    pub local_formula: Option<String>,
}

impl Objective {
    /// The passes at θ, for the row with this index. A cost with no data has no use for it.
    pub fn passes(&self, constants: &Constants, theta: &[f64], row: usize) -> Option<Passes> {
        let given = |name: &str, kind, value| PassValue { name: name.to_owned(), kind, value, slope: None };
        let parameters = self.parameters().iter().map(|own| given(&own.name, ValueKind::Parameter, own.array(theta)));
        let mut passes = Passes { values: parameters.collect() };
        let row: Vec<f64> = self.data.iter().flat_map(|data| data.rows.row(row)).collect();
        let from_row = |leaf: &Leaf| {
            let node = *self.data.as_ref()?.columns.nodes.get(leaf)?;
            let is_read = self.graph.columns_under(node).iter().all(|column| *column < row.len());
            is_read.then(|| self.graph.evaluate(&[node], theta, &row).of(node).clone())
        };
        let keys = &self.problem.keys;
        for (name, text) in formulas(keys)? {
            let is_own = |name: &str| passes.find(name).is_some() || constants.contains_key(name);
            let formula = Formula::parse_among(&text, &is_own).ok()?;
            if name == "loss" && keys.model.is_some() {
                let column = self.data.as_ref()?.columns.sources.iter().position(|source| *source == Source::Target)?;
                passes.values.push(given("target", ValueKind::Given, Array::number(row[column])));
            }
            for (leaf, _) in formula.leaves() {
                let value = constants.get(leaf.name()).cloned().or_else(|| from_row(leaf));
                if let (None, Some(value)) = (passes.find(&leaf_name(leaf)), value) {
                    passes.values.push(given(&leaf_name(leaf), ValueKind::Given, value));
                }
            }
            passes.compute(name, formula)?;
        }
        passes.go_backward();
        Some(passes)
    }
}

/// The cost's named formulas in order. With data, the penalty is left out, since it belongs to no row.
fn formulas(keys: &Changes) -> Option<Vec<(&str, String)>> {
    let last = match (&keys.model, &keys.function, &keys.penalty) {
        (Some(model), ..) => {
            vec![("prediction", model.clone()), ("loss", keys.loss.clone().unwrap_or_default().formula().to_owned())]
        }
        (None, Some(function), _) if keys.data.is_some() => vec![("loss", function.clone())],
        (None, Some(function), Some(penalty)) => vec![("cost", format!("({function}) + ({penalty})"))],
        (None, function, _) => vec![("cost", function.clone()?)],
    };
    let used = keys.names_in(last.iter().map(|(_, text)| text.as_str()))?;
    let defined = keys.define.iter().flatten().filter(|(name, _)| used.contains(*name));
    Some(defined.map(|(name, text)| (name.as_str(), text.clone())).chain(last).collect())
}

fn leaf_name(leaf: &Leaf) -> String {
    if let Leaf::Columns { first, last } = leaf { format!("columns({first}, {last})") } else { label(leaf) }
}

impl Passes {
    /// A later value hides an earlier one of the same name, as `x = "x/16"` hides the column.
    fn find(&self, name: &str) -> Option<usize> {
        self.values.iter().rposition(|value| value.name == name)
    }

    fn compute(&mut self, name: &str, formula: Formula) -> Option<()> {
        let (mut graph, mut scope) =
            (Graph::default(), Operands { passes: self, operands: Vec::new(), inputs: Vec::new() });
        let root = formula.build(&mut graph, &mut scope).ok()?.root();
        let Operands { operands, inputs, .. } = scope;
        let value = graph.evaluate(&[root], &inputs, &[]).of(root).clone();
        let kind = ValueKind::Computed(Box::new(Computed { formula, graph, root, operands, inputs }));
        self.values.push(PassValue { name: name.to_owned(), kind, value, slope: None });
        Some(())
    }

    /// Works out each slope, from the last value to the first.
    fn go_backward(&mut self) {
        for index in 0..self.values.len() {
            let varies = match &self.values[index].kind {
                ValueKind::Parameter => true,
                ValueKind::Given => false,
                ValueKind::Computed(own) => {
                    own.operands.iter().any(|(_, operand, _)| self.values[*operand].slope.is_some())
                }
            };
            let (is_last, value) = (index + 1 == self.values.len(), &self.values[index].value);
            let start = Array { shape: value.shape, values: vec![f64::from(is_last); value.values.len()] };
            self.values[index].slope = (varies || is_last).then_some(start);
        }
        for index in (0..self.values.len()).rev() {
            let (earlier, [PassValue { kind: ValueKind::Computed(own), slope: Some(slope), .. }, ..]) =
                self.values.split_at_mut(index)
            else {
                continue;
            };
            let (graph, _, shares) = own.shares();
            let values = graph.evaluate(&shares, &[&own.inputs[..], &slope.values].concat(), &[]);
            for ((_, operand, _), share) in own.operands.iter().zip(&shares) {
                let totals = earlier[*operand].slope.iter_mut().flat_map(|slope| &mut slope.values);
                totals.zip(&values.of(*share).values).for_each(|(total, share)| *total += share);
            }
        }
    }

    /// Whether one value is computed directly from another.
    pub fn reads(&self, reader: usize, index: usize) -> bool {
        let ValueKind::Computed(own) = &self.values[reader].kind else { return false };
        own.operands.iter().any(|(_, operand, _)| *operand == index)
    }

    /// The terms that the chain rule adds up to get the slope along one entry of a value.
    pub fn chain(&self, index: usize, entry: usize) -> Vec<ChainTerm> {
        let mut terms = Vec::new();
        for (through, later) in self.values.iter().enumerate().skip(index + 1) {
            let (ValueKind::Computed(own), Some(slope)) = (&later.kind, &later.slope) else { continue };
            let Some(position) = own.operands.iter().position(|(_, operand, _)| *operand == index) else { continue };
            // A share is linear in the slope that it comes from, so its own slopes along that are the local ones.
            let (mut graph, outer, shares) = own.shares();
            let share = graph.slice(shares[position], entry, Shape::Number);
            let local = graph.gradient(share, &[outer])[0];
            let values = graph.evaluate(&[local], &[&own.inputs[..], &slope.values].concat(), &[]);
            let local_slopes = values.of(local).values.iter().copied().enumerate();
            let mut own_terms: Vec<(usize, f64)> = local_slopes.filter(|(_, slope)| *slope != 0.0).collect();
            if own_terms.is_empty() {
                own_terms.push((if slope.shape == self.values[index].value.shape { entry } else { 0 }, 0.0));
            }
            let local_formula = own.slope_formula(position);
            let term =
                |(entry, local_slope)| ChainTerm { through, entry, local_slope, local_formula: local_formula.clone() };
            terms.extend(own_terms.into_iter().map(term));
        }
        terms
    }
}

impl Computed {
    /// The index of the value that a leaf of the formula stands for.
    pub fn operand(&self, leaf: &Leaf) -> Option<usize> {
        self.operands.iter().find(|(own, ..)| own == leaf).map(|(_, index, _)| *index)
    }

    /// Roughly how far an entry moves if each number that it is computed from is off by its own size.
    pub fn sensitivity(&self, entry: usize) -> f64 {
        let mut graph = self.graph.clone();
        let root = graph.slice(self.root, entry, Shape::Number);
        let slopes = graph.gradient(root, &self.operands.iter().map(|(.., node)| *node).collect::<Vec<_>>());
        let values = graph.evaluate(&slopes, &self.inputs, &[]);
        let slopes = slopes.iter().flat_map(|slope| &values.of(*slope).values);
        slopes.zip(&self.inputs).map(|(slope, input)| (slope * input).abs()).filter(|part| part.is_finite()).sum()
    }

    /// A graph with one more input, the slope along this value; that input; and each operand's share of that slope.
    fn shares(&self) -> (Graph, Node, Vec<Node>) {
        let mut graph = self.graph.clone();
        let outer = graph.input(self.inputs.len(), graph.shape(self.root));
        let weighted = graph.binary(Op::Multiply, outer, self.root);
        let total = graph.sum(weighted);
        let shares = graph.gradient(total, &self.operands.iter().map(|(.., node)| *node).collect::<Vec<_>>());
        (graph, outer, shares)
    }

    fn slope_formula(&self, position: usize) -> Option<String> {
        let is_scalar = self.inputs.len() == self.operands.len() && self.graph.shape(self.root) == Shape::Number;
        let mut graph = is_scalar.then(|| self.graph.clone())?;
        let slope = graph.gradient(self.root, &[self.operands[position].2])[0];
        graph.print(slope, &self.operands.iter().map(|(leaf, ..)| leaf_name(leaf)).collect::<Vec<_>>(), &[], 40)
    }
}

/// Makes each value that a formula reads an input of its graph.
struct Operands<'a> {
    passes: &'a Passes,
    operands: Vec<(Leaf, usize, Node)>,
    inputs: Vec<f64>,
}

impl Scope for Operands<'_> {
    fn leaf(&mut self, graph: &mut Graph, leaf: &Leaf) -> Result<Option<Node>, Diagnostic> {
        let Some(index) = self.passes.find(&leaf_name(leaf)) else { return Ok(None) };
        if let Some((.., node)) = self.operands.iter().find(|(own, ..)| own == leaf) {
            return Ok(Some(*node));
        }
        let value = &self.passes.values[index].value;
        let node = graph.input(self.inputs.len(), value.shape);
        self.inputs.extend(&value.values);
        self.operands.push((leaf.clone(), index, node));
        Ok(Some(node))
    }
}
