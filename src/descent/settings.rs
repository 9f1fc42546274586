//! A descent's keys, checked and ready to run.

use std::sync::Arc;

use indexmap::IndexMap;

use super::Search;
use super::ending::operation;
use super::schedule::Schedule;
use super::typed::word;
use super::{
    Batch, Batching, Changes, Exact, MAX_PARAMETERS, MAX_SIZE, MAX_STEPS, Method, NoExact, Objective, Rate, State,
    problem,
};
use crate::data::Table;
use crate::diagnostic::Diagnostic;
use crate::formula::{Range, quoted};
use crate::notation::{count, short};

/// The nanoseconds of work that are done between looks at the keyboard.
pub const SLICE: usize = 1_000_000;

/// A lesson's tables, by name.
pub type Tables = IndexMap<String, Arc<Table>>;

/// A fault in one key, such as `rate` or `start.x`. Unless it has a source, its span counts in that key's text.
#[derive(Clone, Debug, PartialEq)]
pub struct Fault {
    pub key: String,
    pub diagnostic: Diagnostic,
}

impl Fault {
    pub fn new(key: impl Into<String>, diagnostic: Diagnostic) -> Self {
        Self { key: key.into(), diagnostic }
    }

    pub(super) fn error(key: impl Into<String>, message: impl Into<String>, help: impl Into<String>) -> Self {
        Self::new(key, Diagnostic::error(message).help(help))
    }
}

#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Settings {
    /// The keys as they were given.
    pub keys: Changes,
    pub tables: Arc<Tables>,
    pub objective: Arc<Objective>,
    pub method: Method,
    pub rate: Rate,
    /// `None` where each step uses all of the rows.
    pub batching: Option<Batching>,
    pub steps: u64,
    pub tolerance: Option<f64>,
    /// Each parameter's range, if any of them is bounded.
    pub bounds: Option<Vec<Range>>,
    pub(super) first: State,
}

impl Settings {
    pub fn new(keys: Changes, tables: Arc<Tables>) -> Result<Self, Vec<Fault>> {
        Self::sharing(keys, tables, &[])
    }

    /// These settings with some keys changed. A parameter that a new formula no longer mentions is dropped.
    pub fn changed(&self, changes: &Changes) -> Result<Self, Vec<Fault>> {
        let mut keys = self.keys.with(changes);
        let (old, new) = (self.keys.cost_formulas(), keys.cost_formulas());
        let mentioned =
            |formulas: &[crate::formula::Formula], name: &str| formulas.iter().any(|formula| formula.mentions(name));
        let readable = new.len() == [&keys.function, &keys.model, &keys.penalty].into_iter().flatten().count();
        let kept = |name: &str| !readable || mentioned(&new, name) || !mentioned(&old, name);
        keys.start.iter_mut().for_each(|start| start.retain(|name, _| kept(name)));
        keys.bounds.iter_mut().for_each(|bounds| bounds.retain(|name, _| kept(name)));
        Self::sharing(keys, self.tables.clone(), std::slice::from_ref(&self.objective))
    }

    /// Takes its objective from among the `known` ones, made from the same tables, if it is there.
    pub fn sharing(keys: Changes, tables: Arc<Tables>, known: &[Arc<Objective>]) -> Result<Self, Vec<Fault>> {
        let mut faults = number_faults(&keys);
        let problem = problem::keys(&keys);
        let objective = match known.iter().find(|known| known.problem == problem) {
            _ if keys.start.as_ref().is_some_and(|start| start.len() > MAX_PARAMETERS) => {
                return Err(vec![Fault::error(
                    "start",
                    format!("a descent may have at most {MAX_PARAMETERS} parameters"),
                    "use fewer",
                )]);
            }
            Some(known) => Some(known.clone()),
            None => problem::objective(&keys, &tables).map(Arc::new).map_err(|more| faults.extend(more)).ok(),
        };
        let rate = match &keys.rate {
            Some(rate) => Rate::new(rate, &keys.constants.clone().unwrap_or_default()),
            None => Err(vec![Diagnostic::error("a descent needs a `rate`").help("add `rate = 0.1`")]),
        };
        let rate = rate.map_err(|more| faults.extend(more.into_iter().map(|fault| Fault::new("rate", fault)))).ok();
        let method = Method::new(&keys);
        let size = match keys.batch {
            Some(Batch::Rows(size)) => usize::try_from(size).unwrap_or(usize::MAX),
            _ => usize::MAX,
        };
        if let Method::Search(_) = method {
            let name = word(&keys.method);
            if size != usize::MAX {
                faults.push(Fault::error(
                    "batch",
                    format!("{name} takes no `batch`"),
                    "it needs the whole cost: set `batch` to \"all\"",
                ));
            }
            if let Some(Rate::Formula(_)) = rate {
                faults.push(Fault::error(
                    "rate",
                    format!("{name} takes a constant `rate`"),
                    "give a number, such as 1",
                ));
            }
        }
        let (Some(objective), Some(rate), true) = (objective, rate, faults.is_empty()) else { return Err(faults) };

        let start: Vec<f64> = keys.start.iter().flat_map(|start| start.values().copied()).collect();
        let (cost, gradient) = objective.at_start(&start);
        if !cost.is_finite() {
            return Err(vec![start_fault(&objective, &start)]);
        }
        let bound = |name| keys.bounds.as_ref()?.get(name).map(|&[low, high]| Range { low, high });
        let bounds: Vec<Range> = objective.names().iter().map(|name| bound(name).unwrap_or(Range::ALL)).collect();
        let (order, seed) = (keys.order.unwrap_or_default(), keys.seed.unwrap_or(0));
        Ok(Self {
            first: State::first(start, cost, gradient, rate.at(0, 0)),
            batching: objective.rows().filter(|rows| size < *rows).map(|rows| Batching { size, rows, order, seed }),
            steps: keys.steps.unwrap_or(100),
            tolerance: keys.tolerance.filter(|tolerance| *tolerance > 0.0),
            bounds: bounds.iter().any(|range| *range != Range::ALL).then_some(bounds),
            keys,
            tables,
            objective,
            method,
            rate,
        })
    }

    /// The keys that have an effect, with every default spelled out.
    pub fn spelled_out(&self) -> Changes {
        let [momentum, smoothing, epsilon] = self.method.keys();
        let (keys, fits, has_data) = (&self.keys, self.keys.model.is_some(), self.keys.data.is_some());
        Changes {
            target: keys.target.clone().filter(|_| fits),
            loss: fits.then(|| keys.loss.unwrap_or_default()),
            standardize: fits.then(|| keys.standardize.unwrap_or_default()),
            reduce: has_data.then(|| keys.reduce.unwrap_or_default()),
            method: Some(keys.method.unwrap_or_default()),
            momentum,
            smoothing,
            epsilon,
            batch: has_data.then(|| keys.batch.unwrap_or(Batch::ALL)),
            order: self.batching.map(|batching| batching.order),
            seed: self.batching.map(|batching| batching.seed),
            steps: Some(self.steps),
            ..keys.clone()
        }
    }

    pub fn names(&self) -> &[String] {
        self.objective.names()
    }

    pub fn start(&self) -> &[f64] {
        &self.first.parameters
    }

    /// The closed-form minimum, where there is just one and it lies within the bounds.
    pub fn exact(&self) -> Result<&Exact, NoExact> {
        let exact = self.objective.exact()?;
        let within = self.bounds.iter().flatten().zip(&exact.parameters).all(|(range, value)| range.contains(*value));
        if within { Ok(exact) } else { Err(NoExact::OutOfBounds) }
    }

    /// The rate that the step after this state starts from. For backtracking, the one that the last step settled on.
    pub fn rate_at(&self, state: &State) -> f64 {
        let next = Schedule::default().rate(self, state.step, state.rate, state.refused);
        if next.is_finite() && self.method != Method::Search(Search::Backtracking) { next } else { state.rate }
    }

    pub fn steps_per_pass(&self) -> u64 {
        self.batching.map_or(1, Batching::steps_per_pass)
    }

    /// The rows that so many steps read. A step with no data counts as one row.
    pub fn rows_read(&self, steps: u64) -> u64 {
        let (rows, size) =
            (self.objective.rows().unwrap_or(1) as u64, self.batching.map_or(0, |batching| batching.size as u64));
        (steps / self.steps_per_pass()).saturating_mul(rows).saturating_add(steps % self.steps_per_pass() * size)
    }

    /// The most steps that read no more than so many rows.
    pub fn steps_within(&self, rows_read: u64) -> u64 {
        let rows = self.objective.rows().unwrap_or(1) as u64;
        rows_read / rows * self.steps_per_pass()
            + self.batching.map_or(0, |batching| rows_read % rows / batching.size as u64)
    }

    /// Roughly the nanoseconds that a step takes.
    pub fn step_work(&self) -> usize {
        let repeats = if let Method::Search(_) = self.method { 8 + self.start().len() } else { 1 };
        repeats * self.objective.work(self.batching.map(|batching| batching.size))
    }

    /// Roughly how many steps take a [`SLICE`], for callers that must bound their work.
    pub fn steps_per_slice(&self) -> u64 {
        (SLICE / self.step_work()).max(1) as u64
    }

    /// θ − η × direction, within the bounds.
    pub fn stepped(&self, theta: &[f64], direction: &[f64], rate: f64) -> Vec<f64> {
        let mut to: Vec<f64> = theta.iter().zip(direction).map(|(theta, direction)| theta - rate * direction).collect();
        self.clamp(&mut to);
        to
    }

    #[inline(always)]
    pub fn clamp(&self, theta: &mut [f64]) {
        if let Some(bounds) = &self.bounds {
            let bounds = &bounds[..theta.len()];
            theta.iter_mut().zip(bounds).for_each(|(value, range)| *value = value.clamp(range.low, range.high));
        }
    }
}

/// The faults that a number shows by itself.
fn number_faults(keys: &Changes) -> Vec<Fault> {
    let mut faults = Vec::new();
    let mut require = |met: bool, key: &str, rule: &str, help: &str| {
        faults.extend((!met).then(|| Fault::error(key, format!("`{key}` {rule}"), help)));
    };
    for (key, share) in [("momentum", keys.momentum), ("smoothing", keys.smoothing)] {
        // Adam divides by 1 minus a power of each; the other rules have a meaning, if not a use, at 1 and beyond.
        let below =
            if keys.method == Some(super::MethodName::Adam) || key == "smoothing" { 1.0 } else { f64::INFINITY };
        let rule = if below == 1.0 { "must be at least 0 and below 1" } else { "must be 0 or more" };
        require(share.is_none_or(|share| (0.0..below).contains(&share)), key, rule, "0.9 is usual");
    }
    for (key, size) in [("epsilon", keys.epsilon), ("tolerance", keys.tolerance)] {
        require(
            size.is_none_or(|size| (0.0..f64::INFINITY).contains(&size)),
            key,
            "must be 0 or more",
            "give a small number, such as 1e-8",
        );
    }
    require(keys.batch != Some(Batch::Rows(0)), "batch", "must be at least 1", "give a number of rows, or \"all\"");
    require(
        keys.steps.is_none_or(|steps| steps <= MAX_STEPS),
        "steps",
        &format!("may be at most {}", count(MAX_STEPS)),
        "use fewer",
    );
    for (key, numbers) in [("start", &keys.start), ("constants", &keys.constants)] {
        for (name, value) in numbers.iter().flatten() {
            require(
                value.abs() <= MAX_SIZE,
                &format!("{key}.{name}"),
                "must be a number no larger than 1e100",
                "give an ordinary number",
            );
            require(
                !name.is_empty() && !name.contains(['`']),
                &format!("{key}.{name}"),
                "is not a name that a formula can use",
                "use letters",
            );
        }
    }
    for (name, &[low, high]) in keys.bounds.iter().flatten() {
        let key = format!("bounds.{name}");
        require(
            low <= high && low < f64::INFINITY && high > f64::NEG_INFINITY,
            &key,
            "must run from low to high",
            "write it like [0, inf]",
        );
    }
    let names: Vec<&str> = keys.start.iter().flat_map(|start| start.keys().map(String::as_str)).collect();
    for name in keys.bounds.iter().flat_map(IndexMap::keys).filter(|name| !names.contains(&name.as_str())) {
        let fault = Diagnostic::error(format!("`{name}` is not a parameter")).help("bound only the names in `start`");
        faults.push(Fault::new(format!("bounds.{name}"), fault.suggest(name, names.iter().copied())));
    }
    for name in keys.constants.iter().flat_map(IndexMap::keys).filter(|name| names.contains(&name.as_str())) {
        faults.push(Fault::error(
            format!("constants.{name}"),
            format!("`{name}` is both a parameter and a constant"),
            "rename one of them",
        ));
    }
    faults
}

fn start_fault(objective: &Objective, start: &[f64]) -> Fault {
    let point = objective
        .names()
        .iter()
        .zip(start)
        .take(6)
        .map(|(name, value)| format!("{} = {}", quoted(name), short(*value)));
    let point = point.collect::<Vec<_>>().join(", ");
    let message = match objective.breakdown(start, false).filter(|(cause, _)| !cause.overflow) {
        Some((cause, row)) => {
            let row = row.map(|row| format!(" in row {}", objective.row_number(row))).unwrap_or_default();
            format!("the cost has no value at the start ({point}): it needs {}{row}", operation(&cause))
        }
        None => format!("the cost is too large to hold at the start ({point})"),
    };
    let scaled = objective.problem.0.standardize == Some(true);
    let help = if scaled {
        "`standardize` makes about half of each column negative: turn it off, or change the formula"
    } else {
        "start somewhere else, or change the formula"
    };
    Fault::error("start", message, help)
}
