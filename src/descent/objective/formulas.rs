//! Finds a cost's tables and parses its formulas, reporting every fault in their syntax and their names.

use std::sync::Arc;

use indexmap::IndexMap;

use crate::data::Table;
use crate::descent::fault::Fault;
use crate::descent::keys::{Changes, Holdout, Loss, LossKey, choose_from};
use crate::descent::parameters::Start;
use crate::diagnostic::Diagnostic;
use crate::formula::{Formula, Known, Leaf, quoted};
use crate::notation::list;

const MAX_DEFINITIONS: usize = 100;

/// A lesson's tables, by name.
pub type Tables = IndexMap<String, Arc<Table>>;

pub struct Formulas {
    pub table: Option<Arc<Table>>,
    pub holdout: Option<Arc<Table>>,
    pub defined: IndexMap<String, Formula>,
    /// The function, or the model.
    pub main: Formula,
    /// With a model, these two.
    pub target_and_loss: Option<(Formula, Formula)>,
    pub penalty: Option<Formula>,
}

struct Reader<'a> {
    table: Option<&'a Table>,
    /// Without its table or its parameters, every name in a formula would be reported as unknown.
    checks_names: bool,
    faults: Vec<Fault>,
}

impl Formulas {
    pub fn new(keys: &Changes, start: &Start, tables: &Tables) -> Result<Self, Vec<Fault>> {
        let mut faults = missing_keys(keys);
        let mut find = |key, name: Option<&String>| {
            find_table(tables, name?).map_err(|fault| faults.push(Fault::new(key, fault))).ok()
        };
        let held_out = if let Some(Holdout::Table(name)) = &keys.holdout { Some(name) } else { None };
        let (table, holdout) = (find("data", keys.data.as_ref()), find("holdout", held_out));
        let mut reader = Reader { table: table.as_deref(), checks_names: faults.is_empty(), faults };

        let parameters = start.parameters.iter().map(|parameter| parameter.name.as_str());
        let mut names: Vec<&str> = parameters.chain(start.constants.keys().map(String::as_str)).collect();
        let mut defined = IndexMap::new();
        for (name, text) in keys.define.iter().flatten() {
            let key = format!("define.{name}");
            if names.contains(&name.as_str()) {
                reader.faults.push(Fault::error(&key, format!("`{name}` has a meaning already"), "rename one of them"));
            }
            defined.extend(reader.read(&key, text, &names, true).map(|formula| (name.clone(), formula)));
            names.push(name);
        }
        let function = keys.function.as_ref().and_then(|text| reader.read("function", text, &names, true));
        let model = keys.model.as_ref().and_then(|text| reader.read("model", text, &names, true));
        let target = keys.target.as_ref().filter(|_| keys.model.is_some()).and_then(|text| {
            // A target that is just a column's name needs no backticks.
            let is_column = reader.table.is_some_and(|table| table.column(text).is_some());
            reader.read(
                "target",
                &if is_column { quoted(text) } else { text.clone() },
                &names[start.parameters.len()..],
                true,
            )
        });
        let loss = keys.model.as_ref().and_then(|_| reader.loss(&keys.loss.clone().unwrap_or_default(), &names));
        let penalty = keys.penalty.as_ref().and_then(|text| reader.read("penalty", text, &names, false));

        let faults = reader.faults;
        let (Some(main), true) = (function.or(model), faults.is_empty()) else { return Err(faults) };
        Ok(Self { table, holdout, defined, main, target_and_loss: target.zip(loss), penalty })
    }
}

impl Reader<'_> {
    fn read(&mut self, key: &str, text: &str, values: &[&str], has_columns: bool) -> Option<Formula> {
        let table = self.table.filter(|_| has_columns);
        let is_column = |name: &str| table.is_some_and(|table| table.column(name).is_some());
        let parsed = Formula::parse_among(text, &|name| values.contains(&name) || is_column(name));
        let formula = parsed.map_err(|fault| self.faults.push(Fault::new(key, fault))).ok()?;

        // A table knows a column by more than one spelling, such as with its accents composed or not.
        let spelled: Vec<&str> =
            formula.leaves().flat_map(|(leaf, _)| column_names(leaf)).filter(|name| is_column(name)).collect();
        let table_help = table.filter(|_| spelled.is_empty()).and_then(Table::help_for_unknown_column);
        let all = table.iter().flat_map(|table| table.names().chain(["row"]));
        let columns: Vec<&str> =
            spelled.into_iter().chain(all).collect::<indexmap::IndexSet<_>>().into_iter().collect();
        let advice = match key {
            "target" => None,
            _ if key.starts_with("define") => Some("a definition may use only those before it"),
            _ => Some("a new parameter goes in `start`, and a fixed number in `constants`"),
        };
        for fault in (Known { values, columns: &columns, advice }).faults(&formula) {
            let fault = Diagnostic { help: table_help.clone().or(fault.help), ..fault };
            self.faults.extend(self.checks_names.then(|| Fault::new(key, fault)));
        }
        Some(formula)
    }

    fn loss(&mut self, loss: &LossKey, names: &[&str]) -> Option<Formula> {
        let text = loss.formula();
        if loss.kind() != Loss::Written {
            return Formula::parse(text).ok();
        }
        let is_word = text.chars().all(|letter| letter.is_alphanumeric() || " -_".contains(letter));
        if !text.contains("prediction") && !is_word {
            let help = "write it in `prediction` and `target`, as in `abs(prediction - target)`";
            self.faults.push(Fault::error("loss", "this loss does not use the `prediction`", help));
            return None;
        } else if !text.contains("prediction") {
            let fault = Diagnostic::error(format!("`loss` cannot be \"{}\"", &text[..text.floor_char_boundary(40)]));
            self.faults
                .push(Fault::new("loss", choose_from(fault, text, &["squared", "absolute", "logistic", "softmax"])));
            return None;
        }
        self.read("loss", text, &[&["prediction", "target"], names].concat(), true)
    }
}

fn column_names(leaf: &Leaf) -> Vec<&str> {
    if let Leaf::Columns { first, last } = leaf { vec![first, last] } else { vec![leaf.name()] }
}

fn missing_keys(keys: &Changes) -> Vec<Fault> {
    let (function, model, mut faults) = (keys.function.is_some(), keys.model.is_some(), Vec::new());
    if !function && !model {
        let help = "add `function = \"x^2\"`, or `data`, `model` and `target`";
        faults.push(Fault::error("function", "a descent needs a `function` or a `model`", help));
    }
    if function && model {
        faults.push(Fault::error("model", "a descent has a `function` or a `model`, not both", "remove one of them"));
    }
    if model && keys.data.is_none() {
        let help = "add `data = \"NAME\"`, naming a table such as [data.NAME]";
        faults.push(Fault::error("model", "a `model` needs `data`", help));
    }
    if model && keys.target.is_none() {
        let help = "add `target = \"y\"`, naming the column to predict";
        faults.push(Fault::error("model", "a `model` needs a `target`", help));
    }
    if keys.start.as_ref().is_none_or(IndexMap::is_empty) {
        let message = "a descent needs a `start` with at least one parameter";
        faults.push(Fault::error("start", message, "add `start = { x = 1 }`"));
    }
    if keys.define.as_ref().is_some_and(|define| define.len() > MAX_DEFINITIONS) {
        faults.push(Fault::error(
            "define",
            format!("a descent may define at most {MAX_DEFINITIONS} names"),
            "use fewer",
        ));
    }
    faults
}

fn find_table(tables: &Tables, name: &str) -> Result<Arc<Table>, Diagnostic> {
    tables.get(name).cloned().ok_or_else(|| {
        let others =
            if tables.is_empty() { String::new() } else { format!(", or use {}", list(tables.keys().take(12), "or")) };
        let help = match name.contains('.') {
            true => format!(
                "`data` names a table: add [data.mine] with file = \"{name}\" under it, and write data = \"mine\""
            ),
            false => format!("add [data.{name}]"),
        };
        Diagnostic::error(format!("there is no table `{name}`"))
            .help(help + &others)
            .suggest(name, tables.keys().map(String::as_str))
    })
}
