//! Turns the keys that say what is minimised into an [`Objective`], or into the faults in them.

use std::sync::{Arc, Mutex, OnceLock};

use super::cost::{Data, Feature, Model, Objective, Problem, UsedColumns};
use super::formulas::{Formulas, Tables};
use super::observations::{Observations, Scale, read_column};
use super::scope::{CostScope, Source};
use super::targets::{Target, label};
use super::term::Term;
use crate::data::{MAX_VALUES, Table};
use crate::descent::FEW_PARAMETERS;
use crate::descent::fault::Fault;
use crate::descent::keys::{Changes, Holdout, Loss};
use crate::descent::parameters::Start;
use crate::formula::{Formula, Function, Graph, Leaf, Node, Op, Precision, Program, RowUse, Scope, Shape, TermKind};
use crate::notation::count;

/// Only what an objective depends on, so that a change to any other key can keep it.
pub fn problem(keys: &Changes, start: &Start) -> Problem {
    let mut keys = Changes { method_keys: Default::default(), ..keys.clone() };
    for key in ["start", "bounds", "method", "update", "rate", "batch", "order", "seed", "steps", "tolerance"] {
        keys.clear(key);
    }
    Problem { keys, parameters: start.parameters.clone() }
}

pub fn build(keys: &Changes, start: &Start, tables: &Tables) -> Result<Objective, Vec<Fault>> {
    let formulas = Formulas::new(keys, start, tables)?;
    let mut graph = Graph::default();
    let inputs: Vec<Node> = start.parameters.iter().map(|own| graph.input(own.first, own.shape)).collect();
    let scope = CostScope::new(&start.parameters, &start.constants, &formulas.defined, formulas.table.as_deref());
    let mut builder = Builder { keys, start, formulas: &formulas, graph, inputs, scope };

    let data = formulas.table.as_ref().map(|table| builder.data(table)).transpose()?;
    let whole = builder.whole()?;
    let Builder { mut graph, inputs, mut scope, .. } = builder;
    formulas.defined.keys().try_for_each(|name| scope.define(&mut graph, name))?;

    let entries =
        start.parameters.iter().flat_map(|own| (0..own.shape.size()).map(|at| own.shape.entry_name(&own.name, at)));
    Ok(Objective {
        problem: problem(keys, start),
        names: entries.collect(),
        graph: Arc::new(graph),
        inputs,
        defined: scope.defined,
        whole,
        data,
        exact: OnceLock::new(),
        curvature: OnceLock::new(),
        start: Mutex::default(),
        is_usually_defined: OnceLock::new(),
        separable: OnceLock::new(),
    })
}

struct Builder<'a> {
    keys: &'a Changes,
    start: &'a Start,
    formulas: &'a Formulas,
    graph: Graph,
    inputs: Vec<Node>,
    scope: CostScope<'a>,
}

impl Builder<'_> {
    /// The part of the cost that uses no rows: a function with no data, and the penalty.
    fn whole(&mut self) -> Result<Option<Arc<Term>>, Fault> {
        let function = self.formulas.table.is_none().then_some(("function", &self.formulas.main));
        let mut sum = None;
        for (key, formula) in function.into_iter().chain(self.formulas.penalty.as_ref().map(|text| ("penalty", text))) {
            let part = self.scope.add_number(&mut self.graph, key, formula)?;
            if self.graph.is_per_row(part) {
                let help = "use only parameters and constants, and names defined from those";
                return Err(Fault::error(key, "the penalty cannot depend on the rows", help));
            }
            sum = Some(sum.map_or(part, |sum| self.graph.binary(Op::Add, sum, part)));
        }
        // A penalty that is switched off leaves the fast paths open.
        let sum = sum.filter(|sum| function.is_some() || self.graph.number(*sum) != Some(0.0));
        Ok(sum.map(|sum| Arc::new(Term::new(&mut self.graph, sum, &self.inputs, None))))
    }

    /// The cost of each row, and the rows themselves.
    fn data(&mut self, table: &Arc<Table>) -> Result<Data, Fault> {
        let formulas = self.formulas;
        let (of_row, fitted) = match &formulas.target_and_loss {
            None => (self.scope.add_number(&mut self.graph, "function", &formulas.main)?, None),
            Some((target, loss)) => {
                let prediction = self.prediction()?;
                let features = self.scope.sources.len();
                let target = Target::new(target, formulas, self.start, self.graph.shape(prediction))?;
                (self.loss(loss, prediction)?, Some((prediction, features, target)))
            }
        };
        let target = fitted.as_ref().map(|(_, _, target)| target);
        let scores = fitted.as_ref().map_or(1, |(prediction, ..)| self.graph.shape(*prediction).size());
        let mut rows = self.read("data", table, target, scores)?;
        let mut holdout = match (&self.keys.holdout, &formulas.holdout) {
            (Some(Holdout::Rows { every }), _) => Some(hold_back(&mut rows, *every)?),
            (_, table) => table.as_ref().map(|table| self.read("holdout", table, target, scores)).transpose()?,
        };

        let own_sources: Vec<Source> = self.scope.sources.iter().cloned().collect();
        let mut features = Vec::new();
        for column in 0..fitted.as_ref().map_or(0, |(_, features, _)| *features) {
            let feature = self.feature(column, &rows)?;
            for (rows, scale) in
                [Some(&mut rows), holdout.as_mut()].into_iter().filter_map(|rows| rows.zip(feature.scale))
            {
                rows.standardize(column, scale);
            }
            features.push(feature);
        }
        let target_label = if formulas.main.mentions("y") { "target" } else { "y" };
        let label = |(column, source): (usize, &Source)| match source {
            Source::Table(leaf) => features.get(column).map_or_else(|| label(leaf), Feature::label),
            Source::Target => target_label.to_owned(),
        };
        let labels = own_sources.iter().enumerate().map(label).collect();

        // A rule may use these too, and a definition that the cost does not use may read any column.
        for leaf in target.iter().flat_map(|target| &target.leaves).chain([&Leaf::Name("row".to_owned())]) {
            self.scope.leaf(&mut self.graph, leaf).map_err(|fault| Fault::new("target", fault))?;
        }
        let nodes = self.scope.used.clone();
        formulas.defined.keys().try_for_each(|name| self.scope.define(&mut self.graph, name))?;
        let sources = self.scope.sources.iter().cloned().collect();

        let model =
            fitted.map(|(prediction, _, target)| self.model(prediction, features, target, &rows)).transpose()?;
        Ok(Data {
            term: Arc::new(Term::new(&mut self.graph, of_row, &self.inputs, Some(own_sources.len()))),
            columns: Arc::new(UsedColumns { table: table.clone(), sources, nodes, labels }),
            rows,
            holdout,
            model,
            reduce: self.keys.reduce.unwrap_or_default(),
            share: 1.0,
            factor: OnceLock::new(),
        })
    }

    fn loss_kind(&self) -> Loss {
        self.keys.loss.as_ref().map_or(Loss::Squared, |loss| loss.kind())
    }

    /// The model's value: a vector of scores under softmax loss, and else a number, unless the loss is a formula.
    fn prediction(&mut self) -> Result<Node, Fault> {
        let model = &self.formulas.main;
        let root = self.scope.add(&mut self.graph, "model", model)?;
        let shape = self.graph.shape(root);
        let wrong = |message: String, help: &str| Err(Fault::error("model", message, help));
        match (self.loss_kind(), shape) {
            (Loss::Softmax | Loss::Written, Shape::Vector(2..)) => Ok(root),
            (Loss::Softmax, _) => wrong(
                format!("softmax loss needs a vector with a score for each class, but the model {}", shape.described()),
                "write it like `W @ [x1, x2] + b`, with a row of W for each class",
            ),
            (_, Shape::Vector(2..)) => wrong(
                format!("this loss needs one number for each row, but the model {}", shape.described()),
                "for a score for each class, set `loss` to \"softmax\"; to add products up, use `@`",
            ),
            _ => model.as_number(&mut self.graph, root, "`model`").map_err(|fault| Fault::new("model", fault)),
        }
    }

    fn loss(&mut self, loss: &Formula, prediction: Node) -> Result<Node, Fault> {
        let target = self.scope.column(&mut self.graph, Source::Target);
        self.scope.local = vec![("prediction", prediction), ("target", target)];
        let of_row = self.scope.add_number(&mut self.graph, "loss", loss)?;
        self.scope.local.clear();
        Ok(of_row)
    }

    /// The cost's columns from a table, checked.
    fn read(&self, key: &str, table: &Table, target: Option<&Target>, scores: usize) -> Result<Observations, Fault> {
        fn leaf(source: &Source) -> Option<&Leaf> {
            if let Source::Table(leaf) = source { Some(leaf) } else { None }
        }
        let own: Vec<&Leaf> = self.scope.sources.iter().filter_map(leaf).collect();
        let all: Vec<&Leaf> = own.iter().copied().chain(target.iter().flat_map(|target| &target.leaves)).collect();
        let read = || {
            let mut columns = own.iter().map(|leaf| read_column(table, leaf, &all)).collect::<Result<Vec<_>, _>>()?;
            columns.extend(target.map(|target| target.columns(table, &all)).transpose()?.into_iter().flatten());
            Observations::complete(columns, table.rows())
        };
        let mut rows = read().map_err(|fault| Fault::new(key, fault))?;
        let parameters = self.start.theta.len();
        if parameters <= FEW_PARAMETERS && rows.count * parameters > MAX_VALUES {
            let (rows, limit) = (count(rows.count as u64), count(MAX_VALUES as u64));
            let message = format!("{rows} rows by {parameters} parameters is past the limit of {limit} values");
            return Err(Fault::error(key, message, "use fewer rows or fewer parameters"));
        }
        let target_column = self.scope.sources.get_index_of(&Source::Target);
        if let Some((target, column)) = target.zip(target_column) {
            let targets = target.take_from(&mut rows);
            rows.columns.insert(column, targets);
        }

        let of_table = if key == "holdout" { " of the held-out table" } else { "" };
        let place = |row: usize| format!(" in row {}{of_table}", rows.number(row));
        if let Some((target, column)) = target.zip(target_column) {
            target.check(&rows.columns[column], self.loss_kind(), scores, place)?;
        }
        for (key, index) in self.scope.indices.iter().filter(|(_, index)| self.graph.degree(index.node) == Some(0)) {
            let values = Program::new(&self.graph, 0, &[index.node], RowUse::Each, Precision::Exact)
                .table(&rows.columns, rows.all());
            if let Some(at) = values.iter().position(|value| Op::Index.apply(*value, index.length as f64).is_nan()) {
                return Err(Fault::new(key, index.fault(values[at], &place(at / self.graph.shape(index.node).size()))));
            }
        }
        Ok(rows)
    }

    fn is_index(&self, column: usize) -> bool {
        self.scope.indices.iter().any(|(_, index)| self.graph.columns_under(index.node).contains(&column))
    }

    fn feature(&self, column: usize, rows: &Observations) -> Result<Feature, Fault> {
        let Source::Table(leaf) = &self.scope.sources[column] else { unreachable!("the target follows the features") };
        let is_measured =
            matches!(leaf, Leaf::Name(name) if self.formulas.table.iter().any(|table| table.column(name).is_some()));
        if self.keys.standardize != Some(true) || !is_measured || self.is_index(column) {
            return Ok(Feature { name: label(leaf), scale: None });
        }
        let (values, name) = (&rows.columns[column], label(leaf));
        match Scale::of(values) {
            scale if values.iter().any(|value| *value != values[0]) && scale.sd.is_normal() => {
                Ok(Feature { name, scale: Some(scale) })
            }
            _ if self.scope.in_runs.contains(&column) => {
                Ok(Feature { name, scale: Some(Scale { mean: values[0], sd: 0.0 }) })
            }
            _ => Err(Fault::error(
                "standardize",
                format!("`{name}` is the same in every row, so it cannot be standardized"),
                "take it out of the model",
            )),
        }
    }

    fn model(
        &mut self,
        prediction: Node,
        features: Vec<Feature>,
        target: Target,
        rows: &Observations,
    ) -> Result<Arc<Model>, Fault> {
        let (loss, shape) = (self.loss_kind(), self.graph.shape(prediction));
        if matches!(loss, Loss::Logistic | Loss::Softmax) && self.graph.is_probability(prediction, rows.ranges()) {
            return Err(applied_twice(&self.formulas.main, loss));
        }
        let is_small = shape == Shape::Number && self.start.theta.len() <= FEW_PARAMETERS;
        let numbered = (0..shape.size()).map(|class| class.to_string());
        let is_class = |target: &f64| (0.0..shape.size() as f64).contains(target) && target.fract() == 0.0;
        let has_classes = shape != Shape::Number && rows.columns[features.len()].iter().all(is_class);
        // A class that no row has may still have a score.
        let mut classes = target.classes.unwrap_or_default();
        classes.extend(numbered.skip(classes.len()));
        Ok(Arc::new(Model {
            has_index: (0..features.len()).any(|column| self.is_index(column)),
            features,
            target: target.name,
            classes: if has_classes { classes } else { Vec::new() },
            loss,
            prediction,
            slopes: is_small.then(|| self.graph.gradient(prediction, &self.inputs)),
            is_linear: self.graph.degree(prediction).is_some_and(|degree| degree <= 1),
            programs: Default::default(),
            layers: OnceLock::new(),
        }))
    }
}

/// Takes rows 5, 10, 15 and so on out of the rows, for an `every` of 5, and returns them.
fn hold_back(rows: &mut Observations, every: u64) -> Result<Observations, Fault> {
    let is_held = |row: usize| (rows.number(row) as u64).is_multiple_of(every);
    let (held, kept) = (rows.those(is_held), rows.those(|row| !is_held(row)));
    if held.count == 0 || kept.count == 0 {
        let message =
            format!("`every` = {every} leaves no rows to {}", if kept.count == 0 { "fit" } else { "hold out" });
        return Err(Fault::error("holdout", message, "use a number from 2 up to the table's rows, such as 5"));
    }
    *rows = kept;
    Ok(held)
}

/// The fault in a model that gives probabilities to a loss that expects scores.
fn applied_twice(model: &Formula, loss: Loss) -> Fault {
    let (name, function) = if loss == Loss::Logistic { ("logistic", "sigmoid") } else { ("softmax", "softmax") };
    let root = &model.terms()[model.root()];
    let help = match root.kind {
        TermKind::Call(Function::Entrywise(Op::Sigmoid) | Function::Softmax) => {
            format!("write just `{}`", model.source(root.operands[0]))
        }
        _ => format!("write just the score that goes into the {function}, such as `w*x + b`"),
    };
    Fault::error(
        "model",
        format!("this model gives a probability, and {name} loss would apply the {function} again"),
        help,
    )
}
