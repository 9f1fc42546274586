//! Turns the keys that say what is minimised into an [`Objective`], or into the faults in them.

use std::sync::{Arc, OnceLock};

use indexmap::IndexMap;

use super::design::Layout;
use super::fit::Model;
use super::objective::{Data, Term};
use super::observations::Observations;
use super::{Changes, Fault, Feature, Loss, Objective, Scale, Tables};
use crate::data::{MAX_VALUES, Table};
use crate::diagnostic::Diagnostic;
use crate::formula::{Formula, Graph, Leaf, Node, Op, quoted};
use crate::notation::{count, list, short};

/// Only the keys that an objective depends on, so that a change to any other can keep it.
pub(super) fn keys(keys: &Changes) -> (Changes, Vec<String>) {
    let Changes {
        function, data, model, target, constants, loss, reduce, penalty, holdout, standardize, start, ..
    } = keys.clone();
    let problem = Changes {
        function,
        data,
        model,
        target,
        constants,
        loss,
        reduce,
        penalty,
        holdout,
        standardize,
        ..Changes::default()
    };
    (problem, start.unwrap_or_default().into_keys().collect())
}

pub(super) fn objective(all_keys: &Changes, tables: &Tables) -> Result<Objective, Vec<Fault>> {
    let problem = keys(all_keys);
    let (keys, names) = &problem;
    let mut faults = shape_faults(keys, names);
    let mut table = |key, name: &Option<String>| {
        find(tables, name.as_ref()?).map_err(|fault| faults.push(Fault::new(key, fault))).ok()
    };
    let (data, holdout) = (table("data", &keys.data), table("holdout", &keys.holdout));

    let constants = keys.constants.clone().unwrap_or_default();
    let fixed: Vec<&str> = constants.keys().map(String::as_str).collect();
    let numbers: Vec<&str> = names.iter().map(String::as_str).chain(fixed.iter().copied()).collect();
    let columns: Vec<&str> = data.iter().flat_map(|table| table.names().chain(["row"])).collect();
    // Without its table or its parameters, every name in a formula would be reported as unknown.
    let names_are_known = faults.is_empty();
    // A target that is just a column's name needs no backticks.
    let target = keys.target.as_ref().filter(|_| keys.model.is_some());
    let target = target
        .map(|text| if data.is_some_and(|table| table.column(text).is_some()) { quoted(text) } else { text.clone() });
    let mut formula = |key, text: Option<&String>, numbers: &[&str], columns: &[&str]| {
        let formula = Formula::parse(text?).map_err(|fault| faults.push(Fault::new(key, fault))).ok()?;
        // A table knows a column by more than one spelling, such as with its accents composed or not.
        let mut spelled = formula
            .leaves()
            .filter_map(|(leaf, _)| leaf.name())
            .filter(|name| !columns.is_empty() && data.is_some_and(|table| table.column(name).is_some()))
            .peekable();
        let help = data
            .filter(|_| !columns.is_empty() && spelled.peek().is_none())
            .and_then(|table| table.help_for_unknown_column());
        let columns: &[&str] =
            &spelled.chain(columns.iter().copied()).collect::<indexmap::IndexSet<_>>().into_iter().collect::<Vec<_>>();
        faults.extend(
            formula
                .unknown(numbers, columns, false)
                .into_iter()
                .filter(|_| names_are_known)
                .map(|fault| Fault::new(key, Diagnostic { help: help.clone().or(fault.help), ..fault })),
        );
        Some(formula)
    };
    let function = formula("function", keys.function.as_ref(), &numbers, &columns);
    let model = formula("model", keys.model.as_ref(), &numbers, &columns);
    let target = formula("target", target.as_ref(), &fixed, &columns);
    let penalty = formula("penalty", keys.penalty.as_ref(), &numbers, &[]);
    for fault in faults.iter_mut().filter(|fault| fault.key != "target") {
        if let Some(help) = fault.diagnostic.help.as_mut().filter(|help| help.starts_with("the names here")) {
            help.push_str("; a new parameter goes in `start`, and a fixed number in `constants`");
        }
    }
    let (Some(cost), true) = (function.or(model), faults.is_empty()) else { return Err(faults) };

    let mut whole = Builder::new(names, &constants, None);
    let mut parts = [data.is_none().then_some(&cost), penalty.as_ref()].into_iter().flatten();
    let root = parts.next().map(|first| parts.fold(whole.add(first), |sum, next| whole.plus(sum, next)));
    // A penalty that is switched off leaves the fast paths open.
    let root = root.filter(|root| data.is_none() || whole.graph.number(*root) != Some(0.0));
    let whole = root.map(|root| whole.term(root, Vec::new()));
    let data = match data {
        Some(table) => Some(
            over_rows(
                keys,
                Builder::new(names, &constants, Some(table)),
                &cost,
                target.as_ref(),
                [Some(table), holdout],
            )
            .map_err(|fault| vec![fault])?,
        ),
        None => None,
    };
    Ok(Objective::new(problem, whole, data))
}

fn shape_faults(keys: &Changes, names: &[String]) -> Vec<Fault> {
    let (function, model) = (keys.function.is_some(), keys.model.is_some());
    let rules = [
        (
            !function && !model,
            "function",
            "a descent needs a `function` or a `model`",
            "add `function = \"x^2\"`, or `data`, `model` and `target`",
        ),
        (function && model, "model", "a descent has a `function` or a `model`, not both", "remove one of them"),
        (
            model && keys.data.is_none(),
            "model",
            "a `model` needs `data`",
            "add `data = \"NAME\"`, naming a table such as [data.NAME]",
        ),
        (
            model && keys.target.is_none(),
            "model",
            "a `model` needs a `target`",
            "add `target = \"y\"`, naming the column to predict",
        ),
        (names.is_empty(), "start", "a descent needs a `start` with at least one parameter", "add `start = { x = 1 }`"),
    ];
    rules.into_iter().filter(|rule| rule.0).map(|(_, key, message, help)| Fault::error(key, message, help)).collect()
}

fn find<'a>(tables: &'a Tables, name: &str) -> Result<&'a Table, Diagnostic> {
    tables.get(name).map(|table| &**table).ok_or_else(|| {
        let others =
            if tables.is_empty() { String::new() } else { format!(", or use {}", list(tables.keys().take(12), "or")) };
        Diagnostic::error(format!("there is no table `{name}`"))
            .help(match name.contains('.') {
 true => format!("`data` names a table: add [data.mine] with file = \"{name}\" under it, and write data = \"mine\"{others}"),
 false => format!("add [data.{name}]{others}"),
})
            .suggest(name, tables.keys().map(String::as_str))
    })
}

/// Builds formulas into one graph, whose inputs are the parameters and then each column as it is met.
struct Builder<'a> {
    graph: Graph,
    names: &'a [String],
    constants: &'a IndexMap<String, f64>,
    table: Option<&'a Table>,
    leaves: Vec<Leaf>,
}

impl<'a> Builder<'a> {
    fn new(names: &'a [String], constants: &'a IndexMap<String, f64>, table: Option<&'a Table>) -> Self {
        Self { graph: Graph::default(), names, constants, table, leaves: Vec::new() }
    }

    fn add(&mut self, formula: &Formula) -> Node {
        formula.build(&mut self.graph, |graph, leaf| {
            if let Leaf::Name(name) = leaf {
                if let Some(index) = self.names.iter().position(|known| known == name) {
                    return Some(graph.input(index));
                }
                if let Some(value) = self.constants.get(name) {
                    return Some(graph.constant(*value));
                }
                self.table.filter(|table| name == "row" || table.column(name).is_some())?;
            }
            let index = self.leaves.iter().position(|known| known == leaf).unwrap_or_else(|| {
                self.leaves.push(leaf.clone());
                self.leaves.len() - 1
            });
            Some(graph.input(self.names.len() + index))
        })
    }

    fn plus(&mut self, sum: Node, formula: &Formula) -> Node {
        let next = self.add(formula);
        self.graph.binary(Op::Add, sum, next)
    }

    /// `columns` names each input after the parameters.
    fn term(self, root: Node, columns: Vec<String>) -> Arc<Term> {
        let labels = [self.names, &columns].concat();
        Arc::new(Term::new(self.graph, root, self.names.len(), labels))
    }
}

fn label(leaf: &Leaf) -> String {
    match leaf {
        Leaf::Matches { column, text } => format!("({column} == \"{text}\")"),
        leaf => leaf.name().unwrap_or_default().to_owned(),
    }
}

/// The cost of each row, and the rows themselves. `formula` is the model if there is a target, else that cost.
fn over_rows(
    keys: &Changes,
    mut builder: Builder,
    formula: &Formula,
    target: Option<&Formula>,
    tables: [Option<&Table>; 2],
) -> Result<Data, Fault> {
    let (parameters, loss) = (builder.names.len(), keys.loss.unwrap_or_default());
    let mut root = builder.add(formula);
    let mut aim = Builder::new(&[], builder.constants, builder.table);
    let aim_tape = target.map(|target| aim.add(target)).map(|root| aim.graph.compile(aim.leaves.len(), &[root]));

    let read = |key: &str, table: &Table| {
        let mut rows = Observations::read(table, builder.leaves.iter().chain(&aim.leaves))
            .map_err(|fault| Fault::new(key, fault))?;
        if rows.count.saturating_mul(parameters) > MAX_VALUES {
            let message = format!(
                "{} rows by {parameters} parameters is past the limit of {} values",
                count(rows.count as u64),
                count(MAX_VALUES as u64)
            );
            return Err(Fault::error(key, message, "use fewer rows or fewer parameters"));
        }
        let sources = rows.columns.split_off(builder.leaves.len());
        if let Some(tape) = &aim_tape {
            let targets = match &sources[..] {
                [column] if tape.size() == 1 => column.clone(),
                _ => Arc::new(tape.column(&[], &sources, rows.all())),
            };
            check_targets(&targets, loss, &rows, key)?;
            rows.columns.push(targets);
        }
        Ok(rows)
    };
    let mut rows = read("data", tables[0].expect("the caller found the table"))?;
    let mut holdout = tables[1].map(|table| read("holdout", table)).transpose()?;

    let mut model = None;
    if let Some(target) = target {
        let mut features = Vec::new();
        for (index, leaf) in builder.leaves.iter().enumerate() {
            let is_column =
                matches!(leaf, Leaf::Name(name) if builder.table.is_some_and(|table| table.column(name).is_some()));
            let scale = (is_column && keys.standardize == Some(true))
                .then(|| scale(&label(leaf), &rows.columns[index]))
                .transpose()?;
            for (rows, scale) in
                [Some(&mut rows), holdout.as_mut()].into_iter().flatten().zip(scale.into_iter().cycle())
            {
                rows.standardize(index, scale);
            }
            features.push(Feature { name: label(leaf), scale });
        }
        let target_name =
            aim.leaves.first().filter(|_| aim_tape.as_ref().is_some_and(|tape| tape.size() == 1)).map(label);
        let target_name = target_name.unwrap_or_else(|| target.text().trim().to_owned());
        model = Some(Arc::new(Model::new(&mut builder.graph, root, parameters, features, target_name, loss)));
        let target = builder.graph.input(parameters + builder.leaves.len());
        root = row_loss(&mut builder.graph, loss, root, target);
    }
    let target_label = if formula.mentions("y") { "target" } else { "y" }.to_owned();
    let labels = match &model {
        Some(model) => model.features.iter().map(Feature::label).chain([target_label]).collect(),
        None => builder.leaves.iter().map(label).collect(),
    };
    let (term, reduce) = (builder.term(root, labels), keys.reduce.unwrap_or_default());
    Ok(Data { term, rows, holdout, model, reduce, share: 1.0, design: Layout::default(), factor: OnceLock::new() })
}

/// The loss of the prediction `f` against the target `y`.
fn row_loss(graph: &mut Graph, loss: Loss, f: Node, y: Node) -> Node {
    let error = graph.binary(Op::Subtract, f, y);
    match loss {
        Loss::Squared => {
            let (half, square) = (graph.constant(0.5), graph.unary(Op::Square, error));
            graph.binary(Op::Multiply, half, square)
        }
        Loss::Absolute => graph.unary(Op::Abs, error),
        Loss::Logistic => {
            let (softplus, product) = (graph.unary(Op::Softplus, f), graph.binary(Op::Multiply, y, f));
            graph.binary(Op::Subtract, softplus, product)
        }
    }
}

fn check_targets(targets: &[f64], loss: Loss, rows: &Observations, key: &str) -> Result<(), Fault> {
    // One test serves both classes, so that the processor need not guess each row's.
    let allowed =
        |target: f64| if loss == Loss::Logistic { target * (1.0 - target) == 0.0 } else { target.is_finite() };
    let Some(row) = targets.iter().position(|target| !allowed(*target)) else { return Ok(()) };
    let place = format!("row {}{}", rows.number(row), if key == "holdout" { " of the held-out table" } else { "" });
    Err(match targets[row] {
        target if target.is_finite() => Fault::error(
            "target",
            format!("logistic loss needs a target of 0 or 1, but it is {} in {place}", short(target)),
            "make it a comparison, such as `score > 50` or `species == \"Gentoo\"`",
        ),
        _ => Fault::error(
            "target",
            format!("the target has no value in {place}"),
            "look for a division by 0, or a root or logarithm of too little",
        ),
    })
}

fn scale(name: &str, values: &[f64]) -> Result<Scale, Fault> {
    let scale = Scale::of(values);
    if values.iter().any(|value| *value != values[0]) && scale.sd.is_normal() {
        return Ok(scale);
    }
    Err(Fault::error(
        "standardize",
        format!("`{name}` is the same in every row, so it cannot be standardized"),
        "take it out of the model",
    ))
}
