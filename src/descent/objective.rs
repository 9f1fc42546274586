//! What is minimised: a formula of the parameters, plus another that is reduced over the rows of a table.

use std::sync::{Arc, Mutex, OnceLock, PoisonError};

use super::design::Layout;
use super::fit::Model;
use super::least_squares::Factor;
use super::observations::Observations;
use super::{Changes, Curvature, Evaluator, Exact, Loss, NoExact, Reduce};
use crate::formula::{Breakdown, Graph, Lanes, Node, Range, Tape};

#[derive(Debug)]
pub struct Objective {
    /// The keys that it was made from, and the parameters' names.
    pub(super) problem: (Changes, Vec<String>),
    /// The function, or the penalty.
    pub(super) whole: Option<Arc<Term>>,
    pub(super) data: Option<Data>,
    pub(super) exact: OnceLock<Result<Exact, NoExact>>,
    /// The curvature of a quadratic cost, which is the same everywhere.
    pub(super) curvature: OnceLock<Option<Curvature>>,
    /// The start last asked about, with its cost and gradient. Runs that differ in rate or method share them.
    start: Mutex<(Vec<f64>, f64, Vec<f64>)>,
}

/// One formula with its derivatives. Its inputs are the parameters and then any columns.
#[derive(Debug)]
pub(super) struct Term {
    graph: Graph,
    root: Node,
    slopes: Vec<Node>,
    labels: Vec<String>,
    pub degree: Option<u32>,
    pub value: Tape,
    pub gradient: Tape,
    /// The value and then the gradient.
    pub both: Tape,
    hessian: OnceLock<Tape>,
}

#[derive(Debug)]
pub(super) struct Data {
    /// Each row's cost.
    pub term: Arc<Term>,
    pub rows: Observations,
    pub holdout: Option<Observations>,
    pub model: Option<Arc<Model>>,
    pub reduce: Reduce,
    /// The share of the table that `rows` is, in a sample.
    pub share: f64,
    pub design: Layout,
    pub factor: OnceLock<Factor>,
}

impl Term {
    pub fn new(mut graph: Graph, root: Node, parameters: usize, labels: Vec<String>) -> Self {
        let (slopes, inputs) = (graph.gradient(root, parameters), labels.len());
        Self {
            degree: graph.degree(root, parameters),
            value: graph.compile(inputs, &[root]),
            gradient: graph.compile(inputs, &slopes),
            both: graph.compile(inputs, &[&[root], &slopes[..]].concat()),
            hessian: OnceLock::new(),
            graph,
            root,
            slopes,
            labels,
        }
    }

    /// The lower triangle of the second derivatives, row by row.
    pub fn hessian(&self) -> &Tape {
        self.hessian.get_or_init(|| {
            let mut graph = self.graph.clone();
            let entries: Vec<Node> =
                self.slopes.iter().enumerate().flat_map(|(row, slope)| graph.gradient(*slope, row + 1)).collect();
            graph.compile(self.labels.len(), &entries)
        })
    }
}

impl Data {
    /// What a sum over so many rows is divided by.
    pub fn divisor(&self, rows: usize) -> f64 {
        if self.reduce == Reduce::Mean { rows as f64 } else { self.share }
    }

    /// The factored least-squares problem, where the cost is one.
    pub fn factor(&self, parameters: usize) -> Option<&Factor> {
        let linear = self.model.as_ref().filter(|model| model.loss == Loss::Squared)?.linear.as_ref()?;
        Some(self.factor.get_or_init(|| Factor::of_rows(linear, parameters, &self.rows)))
    }
}

impl Objective {
    pub(super) fn new(problem: (Changes, Vec<String>), whole: Option<Arc<Term>>, data: Option<Data>) -> Self {
        Self { problem, whole, data, exact: OnceLock::new(), curvature: OnceLock::new(), start: Mutex::default() }
    }

    /// The parameters, in order.
    pub fn names(&self) -> &[String] {
        &self.problem.1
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
        self.problem.0.reduce.unwrap_or_default()
    }

    pub fn has_penalty(&self) -> bool {
        self.data.is_some() && self.whole.is_some()
    }

    /// For evaluating the cost many times.
    pub fn evaluator(&self) -> Evaluator<'_> {
        Evaluator::new(self)
    }

    /// The cost over all rows: NaN where it has no value, and infinite where it overflows.
    pub fn cost(&self, theta: &[f64]) -> f64 {
        self.evaluator().cost(theta)
    }

    pub fn gradient(&self, theta: &[f64]) -> Vec<f64> {
        let mut gradient = theta.to_vec();
        self.evaluator().cost_and_gradient(theta, &mut gradient);
        gradient
    }

    /// The cost and gradient where a run starts.
    pub(super) fn at_start(&self, theta: &[f64]) -> (f64, Vec<f64>) {
        let (known, cost, gradient) = &mut *self.start.lock().unwrap_or_else(PoisonError::into_inner);
        if !known.iter().map(|value| value.to_bits()).eq(theta.iter().map(|value| value.to_bits())) {
            (*known, *gradient) = (theta.to_vec(), theta.to_vec());
            *cost = self.evaluator().cost_and_gradient(theta, gradient);
        }
        (*cost, gradient.clone())
    }

    /// The loss on the held-out table, without the penalty, if there is one and the loss has a value.
    pub fn holdout(&self, theta: &[f64]) -> Option<f64> {
        let data = self.data.as_ref()?;
        let (rows, mut total) = (data.holdout.as_ref()?, [0.0]);
        Lanes::new(&data.term.value, theta.len()).sum(theta, &rows.columns, rows.all(), &mut total);
        Some(total[0] / data.divisor(rows.count)).filter(|loss| loss.is_finite())
    }

    /// A parameter's slope as a formula, if that fits in `room` characters. With data it is one row's slope, without
    /// the penalty, and the target is called `y` (or `target`, where the model has a `y` of its own).
    pub fn slope_formula(&self, parameter: usize, room: usize) -> Option<String> {
        let term = self.data.as_ref().map(|data| &data.term).or(self.whole.as_ref())?;
        term.graph.print(term.slopes[parameter], &term.labels, room)
    }

    /// [`Objective::slope_formula`] of a cost with no data, with these numbers in place of the parameters.
    pub fn slope_arithmetic(&self, parameter: usize, numbers: &[String]) -> Option<String> {
        let term = self.whole.as_ref().filter(|_| self.data.is_none())?;
        term.graph.print_numbers(term.slopes[parameter], numbers)
    }

    /// The slope of the model's prediction along a parameter, as a formula, if that fits in `room` characters.
    pub fn prediction_slope_formula(&self, parameter: usize, room: usize) -> Option<String> {
        let fit = self.fit()?;
        fit.data.term.graph.print(fit.model.slopes[parameter], &fit.data.term.labels, room)
    }

    /// The penalty's part of the gradient, where there is one.
    pub fn penalty_gradient(&self, theta: &[f64]) -> Option<Vec<f64>> {
        self.whole.as_ref().filter(|_| self.has_penalty()).map(|term| term.gradient.at(theta))
    }

    /// Whether the cost may have a corner or a jump, as `abs`, `max` and `floor` give it.
    pub fn has_corners(&self) -> bool {
        self.terms().any(|(term, _)| term.graph.has_corners(term.root, self.names().len()))
    }

    /// Whether the cost is a polynomial of degree two or less in the parameters.
    pub fn is_quadratic(&self) -> bool {
        self.terms().all(|(term, _)| term.degree.is_some_and(|degree| degree <= 2))
    }

    /// Whether the cost is known to be convex, so that any minimum is the lowest.
    pub fn is_convex(&self) -> bool {
        let parameters = self.names().len();
        if self.is_quadratic() {
            return self
                .curvature(&vec![0.0; parameters])
                .is_some_and(|curvature| curvature.least() >= -1e-12 * curvature.greatest().abs());
        }
        self.terms()
            .all(|(term, rows)| term.graph.is_convex(term.root, parameters, rows.map_or(&[], Observations::ranges)))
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
        let sample = Data {
            term: data.term.clone(),
            rows: spread(&data.rows),
            holdout: data.holdout.as_ref().filter(|_| data.reduce == Reduce::Mean).map(spread),
            model: data.model.clone(),
            reduce: data.reduce,
            share: data.share * rows as f64 / data.rows.count as f64,
            design: Layout::default(),
            factor: OnceLock::new(),
        };
        Some(Self::new(self.problem.clone(), self.whole.clone(), Some(sample)))
    }

    /// Roughly the nanoseconds that a gradient takes, over a batch or else over all rows.
    pub fn work(&self, batch: Option<usize>) -> usize {
        let parameters = self.names().len();
        let whole = self.whole.as_ref().map_or(0, |term| 2 * term.both.size());
        let rows = self.data.as_ref().map_or(0, |data| match batch {
            None if Evaluator::is_factored(data, parameters) => parameters * parameters,
            Some(batch) if let Some(row) = self.linear_row_work() => (batch + 1) * row,
            batch => batch.unwrap_or(data.rows.count).saturating_add(24) * data.term.both.size() / 6,
        });
        10 + whole + rows
    }

    /// The cost and gradient, where there is no data.
    pub(super) fn function(&self) -> Option<&Tape> {
        self.whole.as_ref().filter(|_| self.data.is_none()).map(|term| &term.both)
    }

    /// Whether the cost is sure to have a value while each parameter stays within its range.
    pub(super) fn is_defined_within(&self, parameters: &[Range]) -> bool {
        self.terms().all(|(term, rows)| {
            let columns = rows.map_or(&[][..], Observations::ranges);
            // The margin leaves room for a sum over the most rows that a table can have.
            term.value.range(parameters.iter().chain(columns).copied()).is_within(1e299)
        })
    }

    /// The operation, and the row, at which the cost or else its slope stops being finite.
    pub(super) fn breakdown(&self, theta: &[f64], slope: bool) -> Option<(Breakdown, Option<usize>)> {
        self.terms().find_map(|(term, rows)| {
            let tape = if slope { &term.both } else { &term.value };
            let Some(rows) = rows else { return Some((tape.breakdown(theta)?, None)) };
            let mut finite = Vec::with_capacity(rows.count);
            tape.each_block(theta, &rows.columns, rows.all(), |outputs| {
                finite.extend((0..outputs[0].len()).map(|row| outputs.iter().all(|output| output[row].is_finite())));
            });
            let row = finite.iter().position(|finite| !finite)?;
            Some((tape.breakdown(&theta.iter().copied().chain(rows.row(row)).collect::<Vec<_>>())?, Some(row)))
        })
    }

    fn terms(&self) -> impl Iterator<Item = (&Term, Option<&Observations>)> {
        self.data
            .iter()
            .map(|data| (&*data.term, Some(&data.rows)))
            .chain(self.whole.iter().map(|term| (&**term, None)))
    }
}
