//! Decides which names in an experiment's formulas are parameters, and refuses where there are two readings.

use std::ops::Range;

use indexmap::IndexMap;

use super::ambiguity::Tree;
use super::spelling::{Spelling, stem};
use crate::data::Table;
use crate::descent::{Changes, Fault, Settings};
use crate::diagnostic::Diagnostic;
use crate::formula::{Formula, Function, Known, Leaf, constant, quoted};
use crate::notation::{list, short};

/// The most names of one kind that a sentence lists.
const MOST_LISTED: usize = 16;

/// One formula, with the names in it that could only be parameters.
pub struct Reading<'a> {
    pub formula: Formula,
    pub free: IndexMap<String, Range<usize>>,
    table: Option<&'a Table>,
    columns: Vec<&'a str>,
    own: Vec<&'a str>,
}

impl<'a> Reading<'a> {
    pub fn new(text: &str, keys: &'a Changes, table: Option<&'a Table>) -> Result<Self, Diagnostic> {
        let own: Vec<&str> = keys.own_names().collect();
        let is_given = |name: &str| {
            own.contains(&name) || table.is_some_and(|table| name == "row" || table.column(name).is_some())
        };
        let free_in = |formula: &Formula| {
            let mut free = IndexMap::new();
            for (leaf, span) in formula.leaves().filter(|(leaf, _)| matches!(leaf, Leaf::Name(_))) {
                let name = leaf.name();
                let has_meaning =
                    is_given(name) || constant(name).is_some() || Function::named(name, |_| true).is_some();
                if !has_meaning && !formula.is_before_bracket(&span) {
                    free.entry(name.to_owned()).or_insert(span);
                }
            }
            free
        };
        // A parameter called `mean` hides the function, so the formula is read again once the parameters are known.
        let free = free_in(&Formula::parse_among(text, &is_given)?);
        let formula = Formula::parse_among(text, &|name| is_given(name) || free.contains_key(name))?;
        let columns = table.iter().flat_map(|table| table.names().chain(["row"])).collect();
        Ok(Self { formula, free, table, columns, own })
    }

    /// What a free name was probably meant to be, unless it looks like a parameter.
    pub fn meant(&self, name: &str) -> Option<String> {
        let values: Vec<&str> = self.free.keys().map(String::as_str).chain(self.own.iter().copied()).collect();
        Spelling { formula: &self.formula, values: &values, columns: &self.columns }.meant(name)
    }

    fn is_column(&self, name: &str) -> bool {
        !self.own.contains(&name) && self.table.is_some_and(|table| table.column(name).is_some())
    }

    /// The first name that may not be what it would be taken for.
    fn doubt(&self, is_model: bool) -> Option<Diagnostic> {
        const IF_PARAMETER: &str = "If it is a parameter, name them all in --start";
        for (name, span) in &self.free {
            let fault = |message: String| Diagnostic::error(message).at(span.clone());
            if let Some(meant) = self.meant(name) {
                let slip =
                    fault(format!("`{}` looks like a slip, not a parameter", &self.formula.text()[span.clone()]));
                return Some(slip.help(format!("did you mean `{meant}`? {IF_PARAMETER}")));
            }
            if name.contains('.') || ["inf", "nan", "infinity"].contains(&name.to_lowercase().as_str()) {
                let help = format!("the built-in numbers are `pi` and `e`. {IF_PARAMETER}");
                return Some(fault(format!("`{name}` has no meaning in a formula")).help(help));
            }
        }
        if let Some((name, span)) = self.lost_column().filter(|_| is_model) {
            let shown = list(
                self.columns[..self.columns.len() - 1].iter().take(MOST_LISTED).map(|column| quoted(column)),
                "and",
            );
            let help = self.table.and_then(Table::help_for_unknown_column);
            let help = help.unwrap_or_else(|| format!("the columns are {shown}. {IF_PARAMETER}"));
            return Some(Diagnostic::error(format!("there is no column `{name}`")).at(span.clone()).help(help));
        }
        self.two_readings(is_model)
    }

    /// Textbooks call every column x, and a model of several numbers that reads no column has surely lost one.
    fn lost_column(&self) -> Option<(&String, &Range<usize>)> {
        let is_data = |name: &str| self.columns.contains(&name) || self.is_column(name) || self.own.contains(&name);
        let reads_none = self.free.len() > 1 && !self.formula.leaves().any(|(leaf, _)| is_data(leaf.name()));
        let called_x = self.free.iter().find(|(name, _)| stem(name) == "x" || *name == "X");
        called_x.or(self.free.iter().max_by_key(|(name, _)| name.len()).filter(|_| reads_none))
    }

    fn two_readings(&self, is_model: bool) -> Option<Diagnostic> {
        let tree = Tree::new(&self.formula, is_model, |name| self.free.contains_key(name), |name| self.is_column(name));
        let starts = |more: Option<&str>| {
            let names = self.free.keys().map(String::as_str).chain(more);
            format!("--start {}", names.map(|name| format!("{name}=0")).collect::<Vec<_>>().join(","))
        };
        // Among coefficients in the order of the alphabet, e is likely the fifth.
        let has_coefficients = self.table.is_some() || self.free.contains_key("d") || self.free.contains_key("f");
        self.formula.leaves().filter(|(leaf, _)| matches!(leaf, Leaf::Name(_))).find_map(|(leaf, span)| {
            let name = leaf.name();
            let (readings, help) = match (name, self.is_column(name)) {
                ("e", true) if tree.is_only_exponential_base(name) => (
                    "the column or Euler's number",
                    format!("write `exp(…)` for the number; for the column, add {}", starts(None)),
                ),
                ("e", false)
                    if !self.own.contains(&name) && has_coefficients && !tree.is_only_exponential_base(name) =>
                {
                    (
                        "a parameter or Euler's number",
                        format!("for a parameter, add {}; for the number, write `exp(1)`", starts(Some(name))),
                    )
                }
                (_, true) if !self.free.is_empty() && tree.could_be_parameter(name) => (
                    "the column of that name or a parameter",
                    format!("for a parameter, add {}; for the column, add {}", starts(Some(name)), starts(None)),
                ),
                _ => return None,
            };
            Some(Diagnostic::error(format!("`{name}` may be {readings}")).at(span).help(help))
        })
    }
}

/// The parameters of an experiment that names none: each free name in its definitions and its cost, in order.
pub fn parameters(keys: &Changes, table: Option<&Table>) -> Result<Vec<String>, Fault> {
    let main = if keys.model.is_some() { ("model", &keys.model) } else { ("function", &keys.function) };
    let defined = keys.define.iter().flatten().map(|(name, text)| (format!("define.{name}"), text));
    let mut names = indexmap::IndexSet::new();
    for (key, text) in defined.chain(main.1.iter().map(|text| (main.0.to_owned(), text))) {
        let reading = Reading::new(text, keys, table).map_err(|fault| Fault::new(&key, fault))?;
        if let Some(doubt) = reading.doubt(key == "model") {
            return Err(Fault::new(key, doubt));
        }
        names.extend(reading.free.keys().cloned());
        if key == main.0 && names.is_empty() {
            let unknown =
                Known { values: &reading.own, columns: &reading.columns, advice: None }.faults(&reading.formula).pop();
            let none =
                || Diagnostic::error("this formula has no parameter to descend along").help("add one, such as `w`");
            return Err(Fault::new(key, unknown.unwrap_or_else(none)));
        }
    }
    Ok(names.into_iter().collect())
}

/// What each name in the cost is taken for, in a sentence or two.
pub fn names_in_words(settings: &Settings) -> String {
    let used = settings.keys.names_in_cost().unwrap_or_default();
    let is_own = |name: &str| settings.keys.own_names().any(|own| own == name);
    let columns: indexmap::IndexSet<&str> =
        settings.objective.column_names().filter(|name| used.contains(*name) && !is_own(name)).collect();
    let sentence = |kind: &str, names: Vec<&str>| {
        let more = (names.len() > MOST_LISTED).then(|| format!("{} more", names.len() - MOST_LISTED));
        let shown = list(names.iter().take(MOST_LISTED).map(|name| quoted(name)).chain(more), "and");
        (!names.is_empty()).then(|| format!("{kind}{}: {shown}.", if names.len() > 1 { "s" } else { "" }))
    };
    let mut numbers: Vec<&String> =
        used.iter().filter(|name| !is_own(name) && !columns.contains(name.as_str())).collect();
    numbers.sort();
    let numbers = numbers.into_iter().filter_map(|name| Some(format!("{name} is {}.", short(constant(name)?))));
    let parameters = sentence("Parameter", settings.parameters().iter().map(|own| own.name.as_str()).collect());
    parameters
        .into_iter()
        .chain(sentence("Column", columns.iter().copied().collect()))
        .chain(numbers)
        .collect::<Vec<_>>()
        .join(" ")
}
