//! Evaluates a graph in the plainest way, for one row. This defines each node's value; a `Program` is the fast way.

use super::nodes::{Graph, Kind, Node};
use crate::formula::{Array, Function, Op};
use crate::notation::{operand, short};

/// The value of each node that some roots are computed from.
pub struct Values(Vec<Option<Array>>);

/// The first operation at which an evaluation left the finite numbers.
#[derive(Clone, Debug, PartialEq)]
pub struct Breakdown {
    pub node: Node,
    /// The operation with its numbers, such as `sqrt(-0.7)`. `None` where it has a value, but one too large to hold.
    pub operation: Option<String>,
}

impl Values {
    pub fn of(&self, node: Node) -> &Array {
        self.0[node.0].as_ref().expect("only the nodes under the evaluated roots are asked for")
    }
}

impl Graph {
    /// A sum over the rows is taken to be over this one row.
    pub fn evaluate(&self, roots: &[Node], inputs: &[f64], row: &[f64]) -> Values {
        let mut values = Values(vec![None; roots.iter().max().map_or(0, |last| last.0 + 1)]);
        for node in self.under(roots) {
            let operands: Vec<&Array> = self.operands(node).iter().map(|operand| values.of(*operand)).collect();
            let entries = self.entries(node, &operands, inputs, row);
            values.0[node.0] = Some(Array { shape: self.shape(node), values: entries });
        }
        values
    }

    /// The node's value, if it uses no input and no column.
    pub fn constant_value(&self, node: Node) -> Option<Array> {
        let is_fixed = |node: &Node| !matches!(self.kind(*node), Kind::Input(_) | Kind::Column(_));
        self.under(&[node]).iter().all(is_fixed).then(|| self.evaluate(&[node], &[], &[]).of(node).clone())
    }

    fn entries(&self, node: Node, operands: &[&Array], inputs: &[f64], row: &[f64]) -> Vec<f64> {
        let shape = self.shape(node);
        let each = |entry: &dyn Fn(usize) -> f64| (0..shape.size()).map(entry).collect::<Vec<f64>>();
        match self.kind(node) {
            Kind::Constant(bits) => vec![f64::from_bits(bits)],
            Kind::ConstantArray(index) => self.array(index).to_vec(),
            Kind::Input(first) => inputs[first..first + shape.size()].to_vec(),
            Kind::Column(index) => vec![row[index]],
            Kind::Apply(op) => each(&|entry| op.apply(operands[0].at(entry), operands[1].at(entry))),
            Kind::If => each(&|entry| choose(operands[0].at(entry), operands[1].at(entry), operands[2].at(entry))),
            Kind::Product => {
                let (a, b, [inner, columns]) = (&operands[0].values, &operands[1].values, operands[1].shape.sides());
                each(&|at| (0..inner).map(|k| a[at / columns * inner + k] * b[k * columns + at % columns]).sum())
            }
            Kind::View(strides) => strides.places(shape).map(|place| operands[0].values[place]).collect(),
            Kind::Spread(strides) => {
                let mut totals = vec![0.0; shape.size()];
                strides.places(operands[0].shape).zip(&operands[0].values).for_each(|(at, value)| totals[at] += value);
                totals
            }
            Kind::Stack => operands.iter().flat_map(|part| part.values.iter().copied()).collect(),
            Kind::Take => {
                let take = |place: &f64| if place.is_nan() { f64::NAN } else { operands[0].values[*place as usize] };
                operands[1].values.iter().map(take).collect()
            }
            Kind::Put => {
                let mut totals = vec![0.0; shape.size()];
                for (value, place) in operands[0].values.iter().zip(&operands[1].values) {
                    totals[*place as usize] += if place.is_nan() { f64::NAN } else { *value };
                }
                totals
            }
            Kind::Greatest => vec![operands[0].values.iter().fold(f64::NEG_INFINITY, |a, b| Op::Max.apply(a, *b))],
            Kind::LogSumExp | Kind::Softmax => operands[1].values.clone(),
            Kind::SumRows => operands[0].values.clone(),
        }
    }

    /// Why some entry of the roots is not finite, if one is not.
    pub fn breakdown(&self, roots: &[Node], inputs: &[f64], row: &[f64]) -> Option<Breakdown> {
        let values = self.evaluate(roots, inputs, row);
        let first_bad = |node: &Node| Some((*node, values.of(*node).values.iter().position(|x| !x.is_finite())?));
        let (mut node, mut entry) = roots.iter().find_map(first_bad)?;
        loop {
            let operands = self.operands(node);
            let at_entry = |position: usize| values.of(operands[position]).at(entry);
            let bad_at_entry = |position: usize| (!at_entry(position).is_finite()).then(|| (operands[position], entry));
            let cause = match self.kind(node) {
                Kind::Apply(_) => bad_at_entry(0).or_else(|| bad_at_entry(1)),
                Kind::If => bad_at_entry(0).or_else(|| bad_at_entry(if at_entry(0) == 0.0 { 2 } else { 1 })),
                _ => operands.iter().find_map(first_bad),
            };
            if let Some(cause) = cause {
                (node, entry) = cause;
                continue;
            }
            let operation = match self.kind(node) {
                Kind::Apply(op) if values.of(node).at(entry).is_nan() => Some(written(op, at_entry(0), at_entry(1))),
                _ => None,
            };
            return Some(Breakdown { node, operation });
        }
    }
}

/// What `if` gives for one entry.
#[inline(always)]
pub fn choose(condition: f64, yes: f64, no: f64) -> f64 {
    let chosen = if condition == 0.0 { no } else { yes };
    if condition.is_nan() { condition } else { chosen }
}

fn written(op: Op, a: f64, b: f64) -> String {
    match op {
        Op::Divide => format!("{}/{}", short(a), operand(b)),
        Op::Power | Op::WholePower => format!("{}^{}", operand(a), operand(b)),
        Op::Index => format!("entry {} of {}", short(a), short(b)),
        op => format!("{}({})", Function::Entrywise(op).name(), short(a)),
    }
}
