//! Fills in what a quick experiment leaves out: which names are parameters, where they start, and a stable rate.

use std::sync::Arc;

use crate::descent::{Changes, Fault, Method, Order, RateKey, Rule, Run, Search, Settings, Tables, rung_below};
use crate::diagnostic::Diagnostic;
use crate::formula::{Formula, is_function, quoted};
use crate::notation::list;

/// The settings that the keys give, with a `start` and a `rate` chosen where they have none.
pub fn complete(keys: Changes, tables: Arc<Tables>) -> Result<Settings, Vec<Fault>> {
    let needs_rate = keys.rate.is_none();
    let keys = rated(1.0).with(&keys);
    let settings = if keys.start.is_some() { Settings::new(keys, tables)? } else { started(keys, tables)? };
    if let Some((key, name)) = settings.keys.unused(&settings.keys).first() {
        return Err(vec![Fault::new(
            *key,
            Diagnostic::error(format!("no formula uses `{name}`")).help("use it, or remove it"),
        )]);
    }
    Ok(if needs_rate { steadied(settings) } else { settings })
}

/// A change of formula, with a start for each name in it that is plainly a new parameter: a short one such as `y`, or
/// one that is numbered like an old one. Any other unknown name is left to be reported.
pub fn with_new_parameters(settings: &Settings, mut changes: Changes) -> Changes {
    let Some(formula) = changes.model.as_ref().or(changes.function.as_ref()).and_then(|text| Formula::parse(text).ok())
    else {
        return changes;
    };
    let keys = &settings.keys;
    let columns: Vec<&str> = keys.data.iter().flat_map(|name| settings.tables[name].names().chain(["row"])).collect();
    let numbers: Vec<&str> =
        keys.start.iter().chain(&keys.constants).flat_map(|parts| parts.keys()).map(String::as_str).collect();
    let is_plain = |name: &str| name.chars().count() <= 2 || numbers.iter().any(|old| stem(old) == stem(name));
    for (name, _) in formula.free_names(&[&numbers[..], &columns].concat()) {
        if is_plain(name) && slip(name, &formula, &numbers, &columns).is_none() {
            changes
                .start
                .get_or_insert_default()
                .insert(name.to_owned(), if changes.model.is_some() { 0.0 } else { 1.0 });
        }
    }
    changes
}

fn stem(name: &str) -> &str {
    name.trim_end_matches(|c: char| c.is_ascii_digit())
}

fn rated(rate: f64) -> Changes {
    Changes { rate: Some(RateKey::Number(rate)), ..Changes::default() }
}

/// A linear fit starts from 0, and anything else from the first of a few plain points where its cost has a value.
fn started(keys: Changes, tables: Arc<Tables>) -> Result<Settings, Vec<Fault>> {
    let key = if keys.model.is_some() { "model" } else { "function" };
    let fault = |fault| vec![Fault::new(key, fault)];
    let formula =
        Formula::parse(keys.model.as_deref().or(keys.function.as_deref()).unwrap_or_default()).map_err(fault)?;
    let table = keys.data.as_ref().and_then(|name| tables.get(name));
    let columns: Vec<&str> = table.iter().flat_map(|table| table.names().chain(["row"])).collect();
    let constants: Vec<&str> =
        keys.constants.iter().flat_map(|constants| constants.keys()).map(String::as_str).collect();
    let mut free = formula.free_names(&[&columns[..], &constants].concat());
    free.retain(|(name, _)| table.is_none_or(|table| table.column(name).is_none()));
    let names: Vec<&str> = free.iter().map(|(name, _)| *name).collect();
    if let Some((span, meant)) =
        free.iter().find_map(|(name, span)| Some((span, slip(name, &formula, &names, &columns)?)))
    {
        let message = format!("`{}` looks like a slip, not a parameter", &formula.text()[span.clone()]);
        return Err(fault(
            Diagnostic::error(message)
                .at(span.clone())
                .help(format!("did you mean `{meant}`? If it is a parameter, name them all in --start")),
        ));
    }
    // Textbooks call every column x, and a model of several numbers that reads no column has surely lost one.
    let reads_none = names.len() > 1
        && !formula.leaves().any(|(leaf, _)| {
            leaf.name().is_some_and(|name| table.is_some_and(|table| table.column(name).is_some() || name == "row"))
        });
    let lost = free
        .iter()
        .find(|(name, _)| stem(name) == "x")
        .or(free.iter().max_by_key(|(name, _)| name.len()).filter(|_| reads_none));
    if let Some((name, span)) = lost.filter(|_| keys.model.is_some()) {
        let shown =
            list(columns[..columns.len().saturating_sub(1)].iter().take(16).map(|column| quoted(column)), "and");
        let help = format!("the columns are {shown}. If it is a parameter, name them all in --start");
        let help = table.and_then(|table| table.help_for_unknown_column()).unwrap_or(help);
        return Err(fault(Diagnostic::error(format!("there is no column `{name}`")).at(span.clone()).help(help)));
    }
    if names.is_empty() {
        let unknown = formula.unknown(&constants, &columns, false).into_iter().next();
        return Err(fault(unknown.unwrap_or_else(|| {
            Diagnostic::error("this formula has no parameter to descend along").help("add one, such as `w`")
        })));
    }
    let from = |value: f64| {
        let within = |name: &str| {
            keys.bounds
                .as_ref()
                .and_then(|bounds| bounds.get(name))
                .map_or(value, |[low, high]| value.max(*low).min(*high))
        };
        Changes { start: Some(names.iter().map(|name| ((*name).to_owned(), within(name))).collect()), ..keys.clone() }
    };
    let retry = |tried: Result<Settings, Vec<Fault>>, value| match tried {
        Err(faults) if faults.iter().all(|fault| fault.key == "start") => {
            Settings::new(from(value), tables.clone()).or(Err(faults))
        }
        other => other,
    };
    let settings = [0.5, 0.0, 2.0, -1.0, 10.0].into_iter().fold(Settings::new(from(1.0), tables.clone()), retry)?;
    let is_linear = settings.objective.fit().is_some_and(|fit| fit.is_linear());
    Ok(is_linear.then(|| settings.changed(&from(0.0)).ok()).flatten().unwrap_or(settings))
}

/// What a name was probably meant to be, if it looks like a misspelt column or like two things run together.
fn slip(name: &str, formula: &Formula, free: &[&str], columns: &[&str]) -> Option<String> {
    let lower = name.to_lowercase();
    let length = name.chars().count();
    let misspelt = |column: &&&str| {
        let (used, other) = (formula.mentions(column), column.to_lowercase());
        let numbered = stem(name) != name && stem(column) != **column;
        match strsim::osa_distance(&lower, &other) {
            _ if **column == "row" => false,
            0 => !used,
            // x3 among x1 and x2 is a column that is not there; w1 beside x1 is its weight.
            _ if numbered && (stem(name).chars().count() == 1 || stem(column).chars().count() == 1) => {
                stem(name) == stem(column)
            }
            // So are w_age and age_weight beside age.
            _ if used
                && (length <= 4
                    || (lower.contains(&other)
                        && length > column.chars().count() + usize::from(lower.starts_with(&other)))) =>
            {
                false
            }
            distance => {
                length >= 3 && (distance <= (length + 2) / 4 || (length >= 5 && !used && other.starts_with(&lower)))
            }
        }
    };
    let nearest = columns
        .iter()
        .filter(|column| column.len() < 200 && length < 200)
        .filter(misspelt)
        .min_by_key(|column| strsim::osa_distance(name, column));
    nearest.map(|column| quoted(column)).or_else(|| {
        name.char_indices().skip(1).map(|(at, _)| name.split_at(at)).find_map(|(first, rest)| {
            let is_value = free.contains(&rest) || columns.contains(&rest);
            let lone_column = first.chars().count() <= 2
                && stem(first).chars().count() == 1
                && rest != "row"
                && columns.contains(&rest)
                && !formula.mentions(rest);
            match is_function(first) {
                true => (is_value || rest == "x").then(|| format!("{first}({rest})")),
                false => (lone_column || (is_value && free.contains(&first))).then(|| format!("{first}*{rest}")),
            }
        })
    })
}

/// The settings at the highest rung, from a first estimate down, on which a short trial run behaves.
fn steadied(settings: Settings) -> Settings {
    let objective = &settings.objective;
    let ceiling = if objective.is_quadratic() { f64::INFINITY } else { 1.0 };
    let sample = objective.sample(2000).filter(|_| !objective.is_quadratic());
    let first = match settings.method {
        Method::Search(Search::Newton | Search::Backtracking) => return settings,
        Method::Rule(Rule::Adagrad { .. } | Rule::Rmsprop { .. } | Rule::Adam { .. }) => 0.1,
        // Half the limit is the highest rate that never overshoots.
        _ => sample
            .as_ref()
            .unwrap_or(objective)
            .max_stable_rate(settings.start())
            .map_or(0.1, |limit| rung_below((limit / 2.0).min(ceiling))),
    };
    let rungs = std::iter::successors(Some(first), |rate| Some(rung_below(*rate))).take(16);
    let mut candidates = rungs.filter_map(|rate| settings.changed(&rated(rate)).ok());
    let fallback = candidates.clone().next();
    candidates.find(behaves).or(fallback).unwrap_or(settings)
}

fn behaves(settings: &Settings) -> bool {
    // Rows in file order may hide their worst until late, so the trial shuffles.
    let trial = Changes { order: Some(Order::Shuffle), tolerance: Some(0.0), ..Changes::default() };
    let mut run = Run::new(Arc::new(settings.changed(&trial).unwrap_or_else(|_| settings.clone())));
    let (start, steps) = (run.cost(), (20 * settings.steps_per_slice()).clamp(2, 200));
    let plain = settings.method == Method::PLAIN && settings.batching.is_none();
    let mut lowest = start;
    let calm = (1..=10).all(|tenth| {
        run.seek(if tenth <= 3 { tenth.min(steps) } else { (steps * tenth / 10).max(run.step()) });
        lowest = lowest.min(run.cost());
        // Plain descent may only jitter at the bottom; other methods may climb for a while.
        run.cost() <= if plain { lowest + 0.05 * (start - lowest) } else { start + start.abs() }
    });
    calm && run.cost() <= start && run.ending().is_none_or(|ending| !ending.status().is_failure())
}
