//! A model against its data: columns, targets and predictions.

use std::sync::Arc;

use super::cost::{Data, Feature, Model, Objective};
use super::observations::Observations;
use crate::descent::keys::Loss;
use crate::formula::{Array, Columns, Precision, Program, Range, RowUse, Rows, Shape};

/// Columns are as the model sees them: standardized where [`Feature::scale`] says so.
#[derive(Clone, Copy, Debug)]
pub struct Fit<'a> {
    pub(super) objective: &'a Objective,
    pub(super) data: &'a Data,
    pub(super) model: &'a Model,
}

impl Objective {
    /// The model and its data, where the cost is a model's loss.
    pub fn fit(&self) -> Option<Fit<'_>> {
        let data = self.data.as_ref()?;
        Some(Fit { objective: self, data, model: data.model.as_deref()? })
    }
}

impl<'a> Fit<'a> {
    pub fn features(self) -> &'a [Feature] {
        &self.model.features
    }

    pub fn target_name(self) -> &'a str {
        &self.model.target
    }

    pub fn loss(self) -> Loss {
        self.model.loss
    }

    /// The name of each class, where the model gives a score for each. Otherwise there are none.
    pub fn classes(self) -> &'a [String] {
        &self.model.classes
    }

    /// Whether each row is classed rightly or wrongly, as it is under logistic and softmax loss.
    pub fn has_accuracy(self) -> bool {
        matches!(self.loss(), Loss::Logistic | Loss::Softmax)
    }

    /// Whether a column picks entries of an array, so that the model has no value between its whole numbers.
    pub fn has_index(self) -> bool {
        self.model.has_index
    }

    /// The numbers that the model gives for each row.
    pub fn scores(self) -> usize {
        self.objective.graph.shape(self.model.prediction).size()
    }

    /// Whether the model is linear in its parameters, though perhaps not in its columns.
    pub fn is_linear(self) -> bool {
        self.model.is_linear
    }

    pub(in crate::descent) fn linear(self) -> Option<Program> {
        self.objective.linear_program()
    }

    pub(in crate::descent) fn all_columns(self) -> &'a Columns {
        &self.data.rows.columns
    }

    pub fn column(self, feature: usize) -> &'a [f64] {
        &self.data.rows.columns[feature]
    }

    pub fn targets(self) -> &'a [f64] {
        self.column(self.features().len())
    }

    /// The range of each feature, and then that of the target.
    pub fn ranges(self) -> &'a [Range] {
        self.data.rows.ranges()
    }

    /// The held-out rows' features, and then their targets.
    pub fn held_out(self) -> Option<Vec<&'a [f64]>> {
        Some(self.data.holdout.as_ref()?.columns.iter().map(|column| column.as_slice()).collect())
    }

    /// The model's value for each of these rows. For logistic loss that is the log-odds, and where the model gives
    /// several scores it is the number of the highest.
    pub fn predictions(self, theta: &[f64], rows: &[u32]) -> Vec<f64> {
        self.predict(theta, &self.data.rows.columns, Rows::Listed(rows))
    }

    fn predict(self, theta: &[f64], columns: &Columns, rows: Rows) -> Vec<f64> {
        let precision = if self.objective.has_arrays() { Precision::Quick } else { Precision::Exact };
        let compile =
            || Program::new(&self.objective.graph, theta.len(), &[self.model.prediction], RowUse::Each, precision);
        let (mut program, mut predictions) = (self.model.programs[0].get_or_init(compile).clone(), Vec::new());
        program.set_inputs(0, theta);
        program.each_block(columns, rows, |scores| {
            predictions.extend((0..scores[0].len()).map(|row| prediction(scores.iter().map(|score| score[row]))));
        });
        predictions
    }

    /// The same as a function of one row's features. It gives NaN where it has no value.
    pub fn predictor(self, theta: &[f64]) -> impl FnMut(&[f64]) -> f64 + use<'a> {
        let (first, row) = (theta.len(), RowUse::One(self.features().len()));
        let compile = || Program::new(&self.objective.graph, first, &[self.model.prediction], row, Precision::Exact);
        let mut program = self.model.programs[1].get_or_init(compile).clone();
        program.set_inputs(0, theta);
        move |features| {
            program.set_inputs(first, features);
            program.run_without_data();
            prediction(program.output(0).iter().copied())
        }
    }

    /// The value of a defined name, or else the model's, at some points that are given as a column for each feature.
    /// It has a row for each point. `None` if the name uses other columns.
    pub fn values_at(self, name: Option<&str>, theta: &[f64], features: Vec<Vec<f64>>) -> Option<Array> {
        let graph = &self.objective.graph;
        let node = name.map_or(Some(self.model.prediction), |name| self.objective.defined.get(name).copied())?;
        graph.columns_under(node).iter().all(|column| *column < features.len()).then_some(())?;
        let points = features.first().map_or(1, Vec::len);
        let mut program = Program::new(graph, theta.len(), &[node], RowUse::Each, Precision::Quick);
        program.set_inputs(0, theta);
        let values = program.table(&features.into_iter().map(Arc::new).collect::<Vec<_>>(), Rows::First(points));
        Some(Array { shape: Shape::Matrix(points, graph.shape(node).size()), values })
    }

    /// The share of the rows that are classed rightly, under logistic or softmax loss.
    pub fn accuracy(self, theta: &[f64]) -> Option<f64> {
        self.accuracy_on(&self.data.rows, theta)
    }

    pub fn holdout_accuracy(self, theta: &[f64]) -> Option<f64> {
        self.accuracy_on(self.data.holdout.as_ref()?, theta)
    }

    fn accuracy_on(self, rows: &Observations, theta: &[f64]) -> Option<f64> {
        self.has_accuracy().then_some(())?;
        let pairs = self.guesses_on(rows, theta).into_iter().zip(rows.columns[self.features().len()].iter());
        Some(pairs.filter(|(guess, target)| guess == *target).count() as f64 / rows.count as f64)
    }

    /// The class that a classifier picks for each row.
    pub fn guesses(self, theta: &[f64]) -> Vec<f64> {
        self.guesses_on(&self.data.rows, theta)
    }

    pub fn held_out_guesses(self, theta: &[f64]) -> Option<Vec<f64>> {
        Some(self.guesses_on(self.data.holdout.as_ref()?, theta))
    }

    fn guesses_on(self, rows: &Observations, theta: &[f64]) -> Vec<f64> {
        let predictions = self.predict(theta, &rows.columns, rows.all());
        match self.loss() {
            Loss::Logistic => predictions.into_iter().map(|log_odds| f64::from(log_odds > 0.0)).collect(),
            _ => predictions,
        }
    }
}

/// The one score, or the number of the highest. As in NumPy, the first wins a tie.
fn prediction(scores: impl ExactSizeIterator<Item = f64>) -> f64 {
    let count = scores.len();
    let highest = scores.enumerate().reduce(|best, next| if next.1 > best.1 { next } else { best });
    highest.map_or(f64::NAN, |(class, score)| if count == 1 || score.is_nan() { score } else { class as f64 })
}
