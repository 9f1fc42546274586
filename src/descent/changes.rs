//! The keys of a descent as people write them. The one type describes a lesson's settings and every change to them:
//! a compared run, a solution, an edit, a flag or saved progress.

use indexmap::IndexMap;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::formula::Formula;

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Changes {
    /// The cost, as a formula over the parameters. With `data` it is each row's own cost, and may use columns.
    pub function: Option<String>,
    /// The name of the table to fit, as in `[data.NAME]`.
    pub data: Option<String>,
    /// Each row's prediction, as a formula over parameters and columns.
    pub model: Option<String>,
    /// What the model should predict: a column, or a formula over columns.
    pub target: Option<String>,
    /// The parameters, in order, and their first values.
    pub start: Option<IndexMap<String, f64>>,
    /// Named numbers that a learner or a comparison can change.
    pub constants: Option<IndexMap<String, f64>>,
    /// What a wrong prediction costs. The default is "squared".
    pub loss: Option<Loss>,
    /// How the rows' losses become one cost. The default is "mean".
    pub reduce: Option<Reduce>,
    /// A formula over parameters and constants, added once to the cost and to each batch's.
    pub penalty: Option<String>,
    /// The name of a second table, whose loss is charted beside the cost and never descended.
    pub holdout: Option<String>,
    /// Whether each column in the model becomes (x - mean)/sd. The target stays as it is.
    pub standardize: Option<bool>,
    /// The range that a parameter is clamped to after each step, such as `{ m = [0, inf] }`.
    pub bounds: Option<IndexMap<String, [f64; 2]>>,
    /// The update rule. The default is "gd", plain descent.
    pub method: Option<MethodName>,
    /// The learning rate: a number above 0, or a formula in `t` (steps taken) and `epoch` (passes completed).
    pub rate: Option<RateKey>,
    /// The share of the velocity that is kept, for momentum, nesterov and adam. The default is 0.9.
    pub momentum: Option<f64>,
    /// The share of the mean square that is kept. The default is 0.99 for rmsprop and 0.999 for adam.
    pub smoothing: Option<f64>,
    /// What adagrad (1e-10), rmsprop and adam (1e-8) add to the root that they divide by.
    pub epsilon: Option<f64>,
    /// The rows used by each step: a number, or "all", which is the default. 1 is stochastic descent.
    pub batch: Option<Batch>,
    /// How each batch's rows are chosen. The default is "shuffle".
    pub order: Option<Order>,
    /// Picks the random order of the rows. The default is 0.
    pub seed: Option<u64>,
    /// The most steps taken. The default is 100.
    pub steps: Option<u64>,
    /// Stops the run once a step is shorter than this; with `batch`, once a whole pass's net move is.
    pub tolerance: Option<f64>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
pub enum Loss {
    /// Half the squared error.
    #[default]
    Squared,
    /// The size of the error.
    Absolute,
    /// For a target of 0 or 1, with the model giving the log-odds.
    Logistic,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
pub enum Reduce {
    #[default]
    Mean,
    Sum,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
pub enum Order {
    /// Every row once, in a new order each pass.
    #[default]
    Shuffle,
    /// In the table's order.
    Cycle,
    /// Drawn with replacement.
    Random,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
pub enum MethodName {
    /// Step against the gradient, by the gradient times the rate.
    #[default]
    Gd,
    /// Follow a velocity that adds up the gradients.
    Momentum,
    /// Momentum that looks one step ahead.
    Nesterov,
    /// Divide by the root of the sum of squared gradients.
    Adagrad,
    /// Divide by the root of a running mean of squared gradients.
    Rmsprop,
    /// Running means of both the gradient and its square.
    Adam,
    /// Divide by the curvature.
    Newton,
    /// Double the rate after a step that lowers the cost; else stay and halve it.
    DoubleHalve,
    /// Halve the rate until the cost falls enough, afresh at each step.
    Backtracking,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(untagged)]
pub enum RateKey {
    Number(f64),
    Formula(String),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(untagged)]
pub enum Batch {
    Rows(u64),
    Word(All),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum All {
    All,
}

impl Batch {
    pub const ALL: Self = Self::Word(All::All);
}

impl Changes {
    /// These keys, with those that `over` names replaced. `start`, `constants` and `bounds` are replaced by part.
    #[must_use]
    pub fn with(&self, over: &Self) -> Self {
        fn either<T: Clone>(under: &Option<T>, over: &Option<T>) -> Option<T> {
            over.as_ref().or(under.as_ref()).cloned()
        }
        fn parts<T: Clone>(
            under: &Option<IndexMap<String, T>>,
            over: &Option<IndexMap<String, T>>,
        ) -> Option<IndexMap<String, T>> {
            under.as_ref().or(over.as_ref()).map(|_| under.iter().chain(over).flat_map(IndexMap::clone).collect())
        }
        Self {
            // A function and a model are two ways to give the cost, so naming one sets the other aside.
            function: over.function.clone().or_else(|| self.function.clone().filter(|_| over.model.is_none())),
            model: over.model.clone().or_else(|| self.model.clone().filter(|_| over.function.is_none())),
            data: either(&self.data, &over.data),
            target: either(&self.target, &over.target),
            start: parts(&self.start, &over.start),
            constants: parts(&self.constants, &over.constants),
            loss: over.loss.or(self.loss),
            reduce: over.reduce.or(self.reduce),
            penalty: either(&self.penalty, &over.penalty),
            holdout: either(&self.holdout, &over.holdout),
            standardize: over.standardize.or(self.standardize),
            bounds: parts(&self.bounds, &over.bounds),
            method: over.method.or(self.method),
            rate: either(&self.rate, &over.rate),
            momentum: over.momentum.or(self.momentum),
            smoothing: over.smoothing.or(self.smoothing),
            epsilon: over.epsilon.or(self.epsilon),
            batch: over.batch.or(self.batch),
            order: over.order.or(self.order),
            seed: over.seed.or(self.seed),
            steps: over.steps.or(self.steps),
            tolerance: over.tolerance.or(self.tolerance),
        }
    }

    /// The formulas that make up the cost, where they parse.
    pub(super) fn cost_formulas(&self) -> Vec<Formula> {
        [&self.function, &self.model, &self.penalty]
            .into_iter()
            .flatten()
            .flat_map(|text| Formula::parse(text))
            .collect()
    }

    /// The parameters and constants that these keys name and that no formula in `all` uses, each with its key.
    pub fn unused(&self, all: &Self) -> Vec<(&'static str, &str)> {
        let rate = if let Some(RateKey::Formula(text)) = &all.rate { Some(text) } else { None };
        let others = [all.target.as_ref(), rate].into_iter().flatten().flat_map(|text| Formula::parse(text));
        let formulas: Vec<Formula> = all.cost_formulas().into_iter().chain(others).collect();
        let named = [("start", &self.start), ("constants", &self.constants)].into_iter();
        let named =
            named.flat_map(|(key, parts)| parts.iter().flat_map(IndexMap::keys).map(move |name| (key, name.as_str())));
        named.filter(|(_, name)| !formulas.iter().any(|formula| formula.mentions(name))).collect()
    }

    /// Why `key` has no effect beside these keys, if it has none.
    pub fn ignores(&self, key: &str) -> Option<String> {
        use MethodName::{Adagrad, Adam, Momentum, Nesterov, Rmsprop};
        let method = self.method.unwrap_or_default();
        let needs = |methods: &[MethodName]| {
            let names = methods.iter().map(|name| format!("\"{}\"", super::typed::word(name)));
            (!methods.contains(&method))
                .then(|| format!("it belongs to `method` = {}", crate::notation::list(names, "or")))
        };
        let unless = |met: bool, reason: &str| (!met).then(|| reason.to_owned());
        match key {
            "momentum" => needs(&[Momentum, Nesterov, Adam]),
            "smoothing" => needs(&[Rmsprop, Adam]),
            "epsilon" => needs(&[Adagrad, Rmsprop, Adam]),
            "target" | "loss" | "standardize" => unless(self.model.is_some(), "it needs a `model`"),
            "reduce" | "holdout" | "batch" | "order" | "seed" => unless(self.data.is_some(), "it needs `data`"),
            _ => None,
        }
    }
}
