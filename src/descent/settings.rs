//! A descent's keys, checked and ready to run.

use std::sync::Arc;

use indexmap::IndexMap;

use super::fault::Fault;
use super::keys::{Batch, Changes, Order, RateKey};
use super::methods::{BuiltIn, MethodKeys, Search, methods_with};
use super::objective::{self, Exact, NoExact, Objective, Tables};
use super::parameters::{Constants, Parameter, Start};
use super::rate::Rate;
use super::rule::{Context, Rule, built_in_text};
use super::{FEW_PARAMETERS, MAX_STEPS};
use crate::diagnostic::Diagnostic;
use crate::formula::{Array, Range, Shape, quoted};
use crate::notation::{count, short};

/// The nanoseconds of work that are done between looks at the keyboard.
pub const SLICE: usize = 1_000_000;

#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Settings {
    /// The keys as they were given.
    pub keys: Changes,
    pub tables: Arc<Tables>,
    pub objective: Arc<Objective>,
    pub constants: Constants,
    pub method: Method,
    pub rate: Rate,
    /// `None` where each step uses all of the rows.
    pub batching: Option<Batching>,
    pub steps: u64,
    pub tolerance: Option<f64>,
    /// The range of each entry of θ, if any of them is bounded.
    pub bounds: Option<Vec<Range>>,
    start: Vec<f64>,
    /// The cost and the gradient there.
    pub(super) at_start: (f64, Vec<f64>),
    step_nanos: usize,
}

#[derive(Clone, Debug)]
pub enum Method {
    /// Needs only the gradient, and so works with batches.
    Rule(Arc<Rule>),
    Search(Search),
}

/// Steps that each use fewer than all of the rows.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Batching {
    pub size: usize,
    pub rows: usize,
    pub order: Order,
    pub seed: u64,
}

impl Batching {
    /// The steps in one pass, whose last batch is short if rows are left.
    pub fn steps_per_pass(self) -> u64 {
        self.rows.div_ceil(self.size) as u64
    }
}

impl Settings {
    pub fn new(keys: Changes, tables: Arc<Tables>) -> Result<Self, Vec<Fault>> {
        Self::sharing(keys, tables, &[])
    }

    /// These settings with some keys changed. A parameter or a definition that the cost no longer uses is dropped.
    pub fn changed(&self, changes: &Changes) -> Result<Self, Vec<Fault>> {
        Self::sharing(self.keys_with(changes), self.tables.clone(), std::slice::from_ref(&self.objective))
    }

    fn keys_with(&self, changes: &Changes) -> Changes {
        let mut keys = self.keys.with(changes);
        if let (Some(old), Some(new)) = (self.keys.names_in_cost(), keys.names_in_cost()) {
            let is_kept = |name: &String| new.contains(name) || !old.contains(name);
            keys.start.iter_mut().for_each(|start| start.retain(|name, _| is_kept(name)));
            keys.bounds.iter_mut().for_each(|bounds| bounds.retain(|name, _| is_kept(name)));
            keys.define.iter_mut().for_each(|define| define.retain(|name, _| is_kept(name)));
        }
        keys
    }

    /// Takes its objective from among the `known` ones, made from the same tables, if it is there.
    pub fn sharing(keys: Changes, tables: Arc<Tables>, known: &[Arc<Objective>]) -> Result<Self, Vec<Fault>> {
        let mut faults = key_faults(&keys);
        let start = Start::new(&keys).map_err(|more| [faults.clone(), more].concat())?;
        let problem = objective::problem(&keys, &start);
        let objective = match known.iter().find(|known| known.problem == problem) {
            Some(known) => Some(known.clone()),
            None => objective::build(&keys, &start, &tables).map(Arc::new).map_err(|more| faults.extend(more)).ok(),
        };
        let rate = rate(&keys, &start.constants).map_err(|more| faults.extend(more)).ok();
        let bounds = bounds(&keys, &start).map_err(|more| faults.extend(more)).ok();
        let Some(objective) = objective else { return Err(faults) };

        let (order, seed) = (keys.order.unwrap_or_default(), keys.seed.unwrap_or(0));
        let batching = match (keys.batch, objective.rows()) {
            (Some(Batch::Rows(size @ 1..)), Some(rows)) if size < rows as u64 => {
                Some(Batching { size: size as usize, rows, order, seed })
            }
            _ => None,
        };
        let method = method(&keys, &objective, &start.constants, batching).map_err(|more| faults.extend(more)).ok();
        let (Some(rate), Some(bounds), Some(method), true) = (rate, bounds, method, faults.is_empty()) else {
            return Err(faults);
        };
        let at_start = objective.at_start(&start.theta);
        if !at_start.0.is_finite() {
            return Err(start_fault(&objective, &start.theta).into());
        }
        let gradient_nanos = objective.estimated_nanos(batching.map(|batching| batching.size));
        Ok(Self {
            step_nanos: match &method {
                Method::Rule(rule) => gradient_nanos + rule.estimated_nanos(),
                Method::Search(Search::Newton) => gradient_nanos * (8 + start.theta.len()),
                Method::Search(_) => gradient_nanos * 10,
            },
            steps: keys.steps.unwrap_or(100),
            tolerance: keys.tolerance.filter(|tolerance| *tolerance > 0.0),
            start: start.theta,
            constants: start.constants,
            at_start,
            batching,
            bounds,
            keys,
            tables,
            objective,
            method,
            rate,
        })
    }

    /// The keys that have an effect, with every default spelled out.
    pub fn spelled_out(&self) -> Changes {
        let (keys, fits, has_data) = (&self.keys, self.keys.model.is_some(), self.keys.data.is_some());
        let has_draws = Changes { data: None, ..keys.clone() }.ignores("seed").is_none();
        Changes {
            target: keys.target.clone().filter(|_| fits),
            loss: fits.then(|| keys.loss.clone().unwrap_or_default()),
            standardize: fits.then(|| keys.standardize.unwrap_or_default()),
            reduce: has_data.then(|| keys.reduce.unwrap_or_default()),
            method: keys.built_in_method(),
            method_keys: MethodKeys(method_values(keys)),
            batch: has_data.then(|| keys.batch.unwrap_or(Batch::ALL)),
            order: self.batching.map(|batching| batching.order),
            seed: (self.batching.is_some() || has_draws).then(|| keys.seed.unwrap_or(0)),
            steps: Some(self.steps),
            ..keys.clone()
        }
    }

    /// The name of each entry of θ.
    pub fn names(&self) -> &[String] {
        self.objective.names()
    }

    pub fn parameters(&self) -> &[Parameter] {
        self.objective.parameters()
    }

    pub fn start(&self) -> &[f64] {
        &self.start
    }

    /// The change that starts from θ. It names only the parameters that differ.
    pub fn starting_at(&self, theta: &[f64]) -> Changes {
        let moved = self.parameters().iter().filter(|own| theta[own.entries()] != self.start[own.entries()]);
        Changes { start: Some(moved.map(|own| (own.name.clone(), own.given(theta))).collect()), ..Changes::default() }
    }

    /// The built-in method, unless the rule is written out.
    pub fn built_in(&self) -> Option<&'static BuiltIn> {
        self.keys.built_in_method().map(|method| method.built_in())
    }

    /// Whether it is the built-in plain descent.
    pub fn is_plain(&self) -> bool {
        self.keys.built_in_method() == Some(Default::default())
    }

    pub fn rule(&self) -> Option<&Rule> {
        if let Method::Rule(rule) = &self.method { Some(rule) } else { None }
    }

    pub fn search(&self) -> Option<Search> {
        if let Method::Search(search) = self.method { Some(search) } else { None }
    }

    /// The value of one of the method's own keys, such as `momentum`, if it has that key.
    pub fn method_key(&self, key: &str) -> Option<f64> {
        let default = self.built_in()?.keys.get(key)?;
        Some(*self.keys.method_keys.0.get(key).unwrap_or(default))
    }

    /// The rule as `update` would say it. A search has none.
    pub fn update_text(&self) -> Option<String> {
        let is_own = |name: &str| self.keys.own_names().chain(self.objective.column_names()).any(|own| own == name);
        let built_in = self.built_in().filter(|method| method.search.is_none());
        self.keys.update.clone().or_else(|| Some(built_in_text(built_in?, |key| self.method_key(key), is_own)))
    }

    /// Each slip that the built-in method names: the rule that one follows who makes it, and what to tell them.
    pub fn slips(&self) -> Vec<(Rule, &'static str)> {
        let Some((method, rule)) = self.built_in().zip(self.rule()) else { return Vec::new() };
        let constants = as_constants(method_values(&self.keys));
        let context =
            Context { objective: &self.objective, constants: &constants, is_built_in: true, batch_sizes: &[1] };
        method
            .slips
            .iter()
            .filter_map(|slip| Some((rule.with_lines(&slip.lines, context)?, slip.lesson.as_str())))
            .collect()
    }

    /// The closed-form minimum, where there is just one and it lies within the bounds.
    pub fn exact(&self) -> Result<&Exact, NoExact> {
        let exact = self.objective.exact()?;
        let within = self.bounds.iter().flatten().zip(&exact.parameters).all(|(range, value)| range.contains(*value));
        if within { Ok(exact) } else { Err(NoExact::OutOfBounds) }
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
    pub fn step_nanos(&self) -> usize {
        self.step_nanos
    }

    /// Roughly how many steps take a [`SLICE`], for callers that must bound their work.
    pub fn steps_per_slice(&self) -> u64 {
        (SLICE / self.step_nanos).max(1) as u64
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
            theta.iter_mut().zip(bounds).for_each(|(value, range)| *value = value.clamp(range.low, range.high));
        }
    }
}

/// The built-in method's own keys, with their defaults filled in.
fn method_values(keys: &Changes) -> IndexMap<String, f64> {
    let defaults = keys.built_in_method().into_iter().flat_map(|method| &method.built_in().keys);
    defaults.map(|(key, default)| (key.clone(), *keys.method_keys.0.get(key).unwrap_or(default))).collect()
}

fn as_constants(values: IndexMap<String, f64>) -> Constants {
    values.into_iter().map(|(name, value)| (name, Array::number(value))).collect()
}

fn method(
    keys: &Changes,
    objective: &Objective,
    constants: &Constants,
    batching: Option<Batching>,
) -> Result<Method, Vec<Fault>> {
    let Some(BuiltIn { name, update, search, .. }) = keys.built_in_method().map(|method| method.built_in()) else {
        let sizes =
            batching.map_or([objective.rows().unwrap_or(1), 0], |batches| [batches.size, batches.rows % batches.size]);
        let batch_sizes = if sizes[1] == 0 { &sizes[..1] } else { &sizes[..] };
        let context = Context { objective, constants, is_built_in: false, batch_sizes };
        let rule =
            Rule::new(keys.update.as_deref().unwrap_or_default(), context).map_err(|all| Fault::all("update", all))?;
        if keys.rate.is_none() && (rule.mentions("rate") || rule.mentions("η")) && !constants.contains_key("rate") {
            return Err(missing_rate().into());
        }
        return Ok(Method::Rule(Arc::new(rule)));
    };
    let Some(search) = *search else {
        let constants = &as_constants(method_values(keys));
        let context = Context { objective, constants, is_built_in: true, batch_sizes: &[1] };
        let without_place = |fault| Fault::new("method", Diagnostic { span: None, ..fault });
        let rule = Rule::new(update, context).map_err(|all| all.into_iter().map(without_place).collect::<Vec<_>>())?;
        return Ok(Method::Rule(Arc::new(rule)));
    };
    let mut faults = Vec::new();
    if matches!(keys.batch, Some(Batch::Rows(_))) {
        let help = "it needs the whole cost: set `batch` to \"all\"";
        faults.push(Fault::error("batch", format!("{name} takes no `batch`"), help));
    }
    if let Ok(Rate::Formula(_)) = rate(keys, constants) {
        faults.push(Fault::error("rate", format!("{name} takes a constant `rate`"), "give a number, such as 1"));
    }
    if search == Search::Newton && objective.names().len() > FEW_PARAMETERS {
        let size = count(objective.names().len() as u64);
        let message = format!("newton takes at most {FEW_PARAMETERS} numbers in the parameters, and these have {size}");
        faults.push(Fault::error("method", message, "use a method that needs only the gradient, such as adam"));
    }
    if faults.is_empty() { Ok(Method::Search(search)) } else { Err(faults) }
}

fn missing_rate() -> Fault {
    Fault::error("rate", "a descent needs a `rate`", "add `rate = 0.1`")
}

/// A written rule that never reads the rate needs none.
fn rate(keys: &Changes, constants: &Constants) -> Result<Rate, Vec<Fault>> {
    let unused = keys.update.as_ref().map(|_| &RateKey::Number(1.0));
    Rate::new(keys.rate.as_ref().or(unused).ok_or_else(missing_rate)?, constants).map_err(|all| Fault::all("rate", all))
}

/// A bound on an array holds for each of its entries.
fn bounds(keys: &Changes, start: &Start) -> Result<Option<Vec<Range>>, Vec<Fault>> {
    let (mut ranges, mut faults) = (vec![Range::ALL; start.theta.len()], Vec::new());
    for (name, &[low, high]) in keys.bounds.iter().flatten() {
        let key = format!("bounds.{name}");
        if !(low <= high && low < f64::INFINITY && high > f64::NEG_INFINITY) {
            faults.push(Fault::error(&key, format!("`{key}` must run from low to high"), "write it like [0, inf]"));
        }
        match start.parameters.iter().find(|own| own.name == *name) {
            Some(own) => ranges[own.entries()].fill(Range { low, high }),
            None => {
                let fault =
                    Diagnostic::error(format!("`{name}` is not a parameter")).help("bound only the names in `start`");
                faults.push(Fault::new(key, fault.suggest(name, start.parameters.iter().map(|own| own.name.as_str()))));
            }
        }
    }
    if faults.is_empty() { Ok(ranges.iter().any(|range| *range != Range::ALL).then_some(ranges)) } else { Err(faults) }
}

/// The faults that keys show before any formula is read.
fn key_faults(keys: &Changes) -> Vec<Fault> {
    let mut faults = Vec::new();
    let mut require = |met: bool, key: &str, rule: &str, help: &str| {
        faults.extend((!met).then(|| Fault::error(key, format!("`{key}` {rule}"), help)));
    };
    for (key, value) in &keys.method_keys.0 {
        let is_share = keys.built_in_method().is_some_and(|method| method.built_in().shares.contains(key));
        let (below, rule) =
            if is_share { (1.0, "must be at least 0 and below 1") } else { (f64::INFINITY, "must be 0 or more") };
        let usual = methods_with(key).next().map_or(0.0, |method| method.keys[key]);
        require((0.0..below).contains(value), key, rule, &format!("{} is usual", short(usual)));
    }
    require(keys.method_keys.0.get("shrink") != Some(&0.0), "shrink", "must be above 0", "0.5 is usual");
    let is_size = |size: f64| (0.0..f64::INFINITY).contains(&size);
    require(keys.tolerance.is_none_or(is_size), "tolerance", "must be 0 or more", "give a small number, such as 1e-8");
    require(keys.batch != Some(Batch::Rows(0)), "batch", "must be at least 1", "give a number of rows, or \"all\"");
    let most_steps = format!("may be at most {}", count(MAX_STEPS));
    require(keys.steps.is_none_or(|steps| steps <= MAX_STEPS), "steps", &most_steps, "use fewer");
    require(
        keys.method.is_none() || keys.update.is_none(),
        "update",
        "takes the place of `method`",
        "remove one of them",
    );
    for name in keys.constants.iter().flat_map(IndexMap::keys) {
        if keys.start.as_ref().is_some_and(|start| start.contains_key(name)) {
            let message = format!("`{name}` is both a parameter and a constant");
            faults.push(Fault::error(format!("constants.{name}"), message, "rename one of them"));
        }
    }
    faults
}

fn start_fault(objective: &Objective, start: &[f64]) -> Fault {
    let numbers = objective.parameters().iter().filter(|own| own.shape == Shape::Number).take(6);
    let point: Vec<String> =
        numbers.map(|own| format!("{} = {}", quoted(&own.name), short(start[own.first]))).collect();
    let point = if point.is_empty() { String::new() } else { format!(" ({})", point.join(", ")) };
    let message = match objective.breakdown(start, false).and_then(|(cause, row)| Some((cause.operation?, row))) {
        Some((operation, row)) => {
            let row = row.map(|row| format!(" in row {}", objective.row_number(row))).unwrap_or_default();
            format!("the cost has no value at the start{point}: it needs {operation}{row}")
        }
        None => format!("the cost is too large to hold at the start{point}"),
    };
    let help = match objective.problem.keys.standardize {
        Some(true) => "`standardize` makes about half of each column negative: turn it off, or change the formula",
        _ => "start somewhere else, or change the formula",
    };
    Fault::error("start", message, help)
}
