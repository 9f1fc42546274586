//! An objective: a cost that is built and ready to evaluate, and what is known about it without evaluating it.

use std::sync::{Arc, Mutex, OnceLock};

use indexmap::IndexMap;

use super::curvature::Curvature;
use super::layers::Layers;
use super::least_squares::Factor;
use super::minimum::{Exact, NoExact};
use super::observations::{Observations, Scale};
use super::scope::Source;
use super::term::Term;
use crate::data::Table;
use crate::descent::keys::{Changes, Loss, Reduce};
use crate::descent::parameters::Parameter;
use crate::formula::{Graph, Leaf, Node, Precision, Program, Range, RowUse, Shape};

/// Most costs have a value wherever θ is no larger than this, so one proof serves a whole run.
const USUAL_SIZE: f64 = 1e6;

/// Everything that an objective is made from.
#[derive(Clone, Debug, PartialEq)]
pub struct Problem {
    pub keys: Changes,
    pub parameters: Vec<Parameter>,
}

#[derive(Debug)]
pub struct Objective {
    pub(in crate::descent) problem: Problem,
    /// The name of each entry of θ.
    pub(super) names: Arc<[String]>,
    pub(super) graph: Arc<Graph>,
    /// The node of each parameter, and of each defined name.
    pub(super) inputs: Vec<Node>,
    pub(super) defined: IndexMap<String, Node>,
    /// The function, or the penalty.
    pub(super) whole: Option<Arc<Term>>,
    pub(super) data: Option<Data>,
    pub(super) exact: OnceLock<Result<Exact, NoExact>>,
    /// The curvature of a quadratic cost, which is the same everywhere.
    pub(super) curvature: OnceLock<Option<Curvature>>,
    /// The start last asked about, with its cost and gradient. Runs that differ in rate or method share them.
    pub(super) start: Mutex<(Vec<f64>, f64, Vec<f64>)>,
    /// Whether the cost is sure to have a value wherever θ is within [`USUAL_SIZE`].
    pub(super) is_usually_defined: OnceLock<bool>,
    /// Whether some θ classes every row rightly. The tutor finds that out, and keeps it here.
    pub separable: OnceLock<bool>,
}

#[derive(Debug)]
pub(super) struct Data {
    pub term: Arc<Term>,
    pub columns: Arc<UsedColumns>,
    /// These have the cost's columns: the features, any target, and any that the loss reads.
    pub rows: Observations,
    pub holdout: Option<Observations>,
    pub model: Option<Arc<Model>>,
    pub reduce: Reduce,
    /// The share of the table that `rows` is, in a sample.
    pub share: f64,
    pub factor: OnceLock<Factor>,
}

/// How the table's columns appear in the graph.
#[derive(Debug)]
pub(super) struct UsedColumns {
    pub table: Arc<Table>,
    /// What each of the graph's columns holds. Those after the cost's own are read only if a formula asks for them.
    pub sources: Vec<Source>,
    /// The node of each use of the table that the cost's formulas make, and of `row`.
    pub nodes: IndexMap<Leaf, Node>,
    /// What arithmetic calls each of the cost's own columns.
    pub labels: Vec<String>,
}

#[derive(Debug)]
pub(super) struct Model {
    pub features: Vec<Feature>,
    pub target: String,
    pub classes: Vec<String>,
    /// Whether a column picks entries of an array, as `user` does in `u[user]`.
    pub has_index: bool,
    pub loss: Loss,
    pub prediction: Node,
    /// The prediction's slope along each parameter, where it is one number and the parameters are few.
    pub slopes: Option<Vec<Node>>,
    pub is_linear: bool,
    /// The programs that give the prediction for each row, and for one.
    pub programs: [OnceLock<Program>; 2],
    pub layers: OnceLock<Layers>,
}

/// A column that the model reads.
#[derive(Clone, Debug)]
pub struct Feature {
    pub name: String,
    /// How it was standardized, if it was.
    pub scale: Option<Scale>,
}

impl Feature {
    /// Its name in arithmetic, where a standardized column must not pass for the raw one.
    pub fn label(&self) -> String {
        if self.scale.is_some() { format!("z({})", self.name) } else { self.name.clone() }
    }
}

impl Data {
    /// What a sum over so many rows is divided by.
    pub fn divisor(&self, rows: usize) -> f64 {
        if self.reduce == Reduce::Mean { rows as f64 } else { self.share }
    }
}

impl Objective {
    /// The name of each entry of θ: a parameter's own, or such as `W[0,1]`.
    pub fn names(&self) -> &[String] {
        &self.names
    }

    pub fn parameters(&self) -> &[Parameter] {
        &self.problem.parameters
    }

    /// Whether any parameter is a vector or a matrix.
    pub fn has_arrays(&self) -> bool {
        self.parameters().iter().any(|parameter| parameter.shape != Shape::Number)
    }

    /// Whether the two are the same function of the same parameters.
    pub fn is_same_as(&self, other: &Self) -> bool {
        self.problem == other.problem
    }

    /// The number of rows used, where there is data.
    pub fn rows(&self) -> Option<usize> {
        self.data.as_ref().map(|data| data.rows.count)
    }

    /// The rows left out for a gap in a column that is used.
    pub fn left_out(&self) -> usize {
        self.data.as_ref().map_or(0, |data| data.rows.left_out)
    }

    /// The number, from 1, that a row has in its table.
    pub fn row_number(&self, row: usize) -> usize {
        self.data.as_ref().map_or(row + 1, |data| data.rows.number(row))
    }

    pub fn reduce(&self) -> Reduce {
        self.problem.keys.reduce.unwrap_or_default()
    }

    pub fn has_penalty(&self) -> bool {
        self.data.is_some() && self.whole.is_some()
    }

    /// Whether the cost may have a corner or a jump, as `abs`, `max` and `floor` give it.
    pub fn has_corners(&self) -> bool {
        self.terms().any(|(term, _)| self.graph.has_corners(term.of_row))
    }

    /// Whether the cost is sure never to be below 0.
    pub fn is_never_negative(&self) -> bool {
        self.terms().all(|(term, columns)| self.graph.is_never_negative(term.of_row, columns))
    }

    /// Whether the cost is a polynomial of degree two or less in the parameters.
    pub fn is_quadratic(&self) -> bool {
        self.data
            .iter()
            .map(|data| &data.term)
            .chain(&self.whole)
            .all(|term| term.degree.is_some_and(|degree| degree <= 2))
    }

    /// Whether the cost is sure to have a value while each entry of θ stays within its range, or all within just one.
    pub(in crate::descent) fn is_defined_within(&self, ranges: &[Range]) -> bool {
        let usual = [Range { low: -USUAL_SIZE, high: USUAL_SIZE }];
        let is_usual = ranges.iter().all(|range| range.is_within(USUAL_SIZE));
        is_usual && *self.is_usually_defined.get_or_init(|| self.proves_defined(&usual)) || self.proves_defined(ranges)
    }

    fn proves_defined(&self, ranges: &[Range]) -> bool {
        let of_input = |first: usize| {
            let entries = self.parameters().iter().find(|parameter| parameter.first == first).map(Parameter::entries);
            let own = entries.and_then(|entries| ranges.get(entries)).filter(|_| ranges.len() == self.names.len());
            own.unwrap_or(ranges).iter().copied().fold(Range::EMPTY, Range::join)
        };
        // The margin leaves room for a sum over the most rows that a table can have.
        self.terms().all(|(term, columns)| self.graph.range(term.of_row, of_input, columns).is_within(1e299))
    }

    /// An entry's slope as a formula, if that fits in `room` characters. With data it is one row's slope, without the
    /// penalty, and the target is called `y` (or `target`, where the model has a `y` of its own).
    pub fn slope_formula(&self, entry: usize, room: usize) -> Option<String> {
        let term = self.data.as_ref().map(|data| &data.term).or(self.whole.as_ref()).filter(|_| !self.has_arrays())?;
        if self.data.is_none() {
            return self.print(&self.graph, term.slopes[entry], room);
        }
        let mut graph = (*self.graph).clone();
        let slope = graph.gradient(term.of_row, &self.inputs[entry..=entry])[0];
        self.print(&graph, slope, room)
    }

    /// The slope of the model's prediction along an entry of θ, as a formula, if that fits in `room` characters.
    pub fn prediction_slope_formula(&self, entry: usize, room: usize) -> Option<String> {
        let slopes = self.data.as_ref()?.model.as_ref()?.slopes.as_ref().filter(|_| !self.has_arrays())?;
        self.print(&self.graph, slopes[entry], room)
    }

    fn print(&self, graph: &Graph, node: Node, room: usize) -> Option<String> {
        graph.print(node, &self.names, self.data.as_ref().map_or(&[], |data| &data.columns.labels), room)
    }

    /// For a model that is one number and linear in its few parameters: a program that gives, for each row, what
    /// multiplies each of them and then the model's value at θ = 0.
    pub(in crate::descent) fn linear_program(&self) -> Option<Program> {
        let model = self.data.as_ref()?.model.as_ref().filter(|model| model.is_linear)?;
        let outputs = [&model.slopes.as_ref()?[..], &[model.prediction]].concat();
        Some(Program::new(&self.graph, self.names.len(), &outputs, RowUse::Each, Precision::Exact))
    }

    /// Whether the cost is least squares in a few parameters.
    pub fn is_least_squares(&self) -> bool {
        let model = self.data.as_ref().and_then(|data| data.model.as_ref());
        model.is_some_and(|model| model.loss == Loss::Squared && model.is_linear && model.slopes.is_some())
    }

    /// The factored problem, where the cost is that.
    pub(super) fn factor(&self) -> Option<&Factor> {
        let data = self.data.as_ref().filter(|_| self.is_least_squares())?;
        let target = data.model.as_ref()?.features.len();
        Some(data.factor.get_or_init(|| {
            let (mut factor, mut targets) = (Factor::new(self.names.len()), &data.rows.columns[target][..]);
            if let Some(mut linear) = self.linear_program() {
                linear.each_block(&data.rows.columns, data.rows.all(), |entries| {
                    factor.add_rows(entries, targets);
                    targets = &targets[entries[0].len()..];
                });
            }
            factor
        }))
    }

    /// An objective on about so many evenly spread rows, whose cost estimates this one's. `None` if it has no more.
    pub fn sample(&self, rows: usize) -> Option<Self> {
        let data = self.data.as_ref().filter(|data| data.rows.count > rows && rows > 0)?;
        // Each row comes from its own stretch of the table, at an offset that no period in the data keeps step with.
        let spread = |all: &Observations| {
            let stretch = all.count as f64 / rows as f64;
            let place = |index: usize| (index as f64 + (index as f64 * 0.618_033_988_749_895).fract()) * stretch;
            if stretch <= 1.0 {
                all.clone()
            } else {
                all.subset((0..rows).map(|index| (place(index) as usize).min(all.count - 1) as u32).collect())
            }
        };
        let holdout = data.holdout.as_ref().filter(|_| data.reduce == Reduce::Mean).map(spread);
        Some(self.with_rows(data, spread(&data.rows), holdout))
    }

    /// The same cost on just these rows.
    pub fn on_rows(&self, rows: &[u32]) -> Option<Self> {
        self.data.as_ref().map(|data| self.with_rows(data, data.rows.subset(rows.to_vec()), None))
    }

    fn with_rows(&self, data: &Data, rows: Observations, holdout: Option<Observations>) -> Self {
        let sample = Data {
            term: data.term.clone(),
            columns: data.columns.clone(),
            share: data.share * rows.count as f64 / data.rows.count as f64,
            rows,
            holdout,
            model: data.model.clone(),
            reduce: data.reduce,
            factor: OnceLock::new(),
        };
        Self {
            problem: self.problem.clone(),
            names: self.names.clone(),
            graph: self.graph.clone(),
            inputs: self.inputs.clone(),
            defined: self.defined.clone(),
            whole: self.whole.clone(),
            data: Some(sample),
            exact: OnceLock::new(),
            curvature: OnceLock::new(),
            start: Mutex::default(),
            is_usually_defined: OnceLock::new(),
            separable: OnceLock::new(),
        }
    }

    /// Each term, with the ranges of its columns.
    pub(super) fn terms(&self) -> impl Iterator<Item = (&Term, &[Range])> {
        let summed = self.data.iter().map(|data| (&*data.term, data.rows.ranges()));
        summed.chain(self.whole.iter().map(|term| (&**term, &[][..])))
    }
}
