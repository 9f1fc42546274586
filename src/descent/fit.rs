//! A model against its data: columns, targets and predictions.

use super::objective::Data;
use super::{Loss, Objective};
use crate::formula::{Graph, Node, Range, Rows, Tape};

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

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Scale {
    pub mean: f64,
    pub sd: f64,
}

impl Scale {
    /// The standard deviation is over n.
    pub fn of(values: &[f64]) -> Self {
        let count = values.len() as f64;
        let mean = values.iter().sum::<f64>() / count;
        Self { mean, sd: (values.iter().map(|value| (value - mean) * (value - mean)).sum::<f64>() / count).sqrt() }
    }

    pub fn apply(self, raw: f64) -> f64 {
        (raw - self.mean) / self.sd
    }

    pub fn undo(self, scaled: f64) -> f64 {
        scaled * self.sd + self.mean
    }
}

#[derive(Debug)]
pub(super) struct Model {
    pub features: Vec<Feature>,
    pub target: String,
    pub loss: Loss,
    pub prediction: Tape,
    /// The prediction's slope along each parameter, in the graph of each row's cost.
    pub slopes: Vec<Node>,
    /// For a model that is linear in its parameters. At θ = 0 it gives what multiplies each parameter, then the
    /// prediction, then the target.
    pub linear: Option<Tape>,
}

impl Model {
    /// The graph's inputs are the parameters, the features and the target.
    pub fn new(
        graph: &mut Graph,
        root: Node,
        parameters: usize,
        features: Vec<Feature>,
        target: String,
        loss: Loss,
    ) -> Self {
        let inputs = parameters + features.len();
        let slopes = graph.gradient(root, parameters);
        let linear = graph.degree(root, parameters).is_some_and(|degree| degree <= 1).then(|| {
            let mut outputs = slopes.clone();
            outputs.extend([root, graph.input(inputs)]);
            graph.compile(inputs + 1, &outputs)
        });
        Self { features, target, loss, prediction: graph.compile(inputs, &[root]), slopes, linear }
    }
}

/// Columns are as the model sees them: standardized where [`Feature::scale`] says so.
#[derive(Clone, Copy, Debug)]
pub struct Fit<'a> {
    pub(super) data: &'a Data,
    pub(super) model: &'a Model,
}

impl Objective {
    /// The model and its data, where the cost is a model's loss.
    pub fn fit(&self) -> Option<Fit<'_>> {
        let data = self.data.as_ref()?;
        Some(Fit { data, model: data.model.as_deref()? })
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

    /// Whether the model is linear in its parameters, though perhaps not in its columns.
    pub fn is_linear(self) -> bool {
        self.model.linear.is_some()
    }

    pub fn column(self, feature: usize) -> &'a [f64] {
        &self.data.rows.columns[feature]
    }

    pub fn targets(self) -> &'a [f64] {
        self.column(self.features().len())
    }

    /// The range of each feature, and then of the target.
    pub fn ranges(self) -> &'a [Range] {
        self.data.rows.ranges()
    }

    /// The held-out table's features, and then its targets.
    pub fn held_out(self) -> Option<Vec<&'a [f64]>> {
        Some(self.data.holdout.as_ref()?.columns.iter().map(|column| column.as_slice()).collect())
    }

    /// The model's value for each of these rows. For logistic loss that is the log-odds.
    pub fn predictions(self, theta: &[f64], rows: &[u32]) -> Vec<f64> {
        self.model.prediction.column(theta, &self.data.rows.columns, Rows::Listed(rows))
    }

    /// The model as a function of its features. It gives NaN where it has no value.
    pub fn predictor(self, theta: &[f64]) -> impl FnMut(&[f64]) -> f64 + use<'a> {
        let (tape, first) = (&self.model.prediction, theta.len());
        let mut registers = tape.registers();
        registers[..first].copy_from_slice(theta);
        move |features| {
            registers[first..][..features.len()].copy_from_slice(features);
            tape.run(&mut registers);
            tape.output(&registers, 0)
        }
    }
}
