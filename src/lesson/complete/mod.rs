//! Fills in what a quick experiment leaves out: which names are parameters, where they start, and a stable rate.

mod ambiguity;
mod names;
mod rate;
mod spelling;
mod start;

use std::sync::Arc;

pub use self::names::names_in_words;
use self::names::{Reading, parameters};
use self::rate::{rated, with_stable_rate};
use self::spelling::stem;
use self::start::with_start;
use crate::descent::{Changes, Fault, Given, Settings, Tables};
use crate::diagnostic::Diagnostic;

/// The settings that the keys give, with a `start` and a `rate` chosen where they have none.
pub fn complete(keys: Changes, tables: Arc<Tables>) -> Result<Settings, Vec<Fault>> {
    let needs_rate = keys.rate.is_none();
    let keys = rated(1.0).with(&keys);
    let settings = if keys.start.is_some() {
        Settings::new(keys, tables)?
    } else {
        let table = keys.data.as_ref().and_then(|name| tables.get(name));
        with_start(&parameters(&keys, table.map(|table| &**table))?, &keys, &tables, needs_rate)?
    };
    if let Some((key, name)) = settings.keys.unused(&settings.keys).first() {
        return Err(Fault::new(
            *key,
            Diagnostic::error(format!("no formula uses `{name}`")).help("use it, or remove it"),
        )
        .into());
    }
    if let Some(fault) = target_in_model(&settings, Diagnostic::error) {
        return Err(Fault::new("model", fault).into());
    }
    Ok(if needs_rate { with_stable_rate(settings) } else { settings })
}

/// The fault in a model that reads the very column that it is meant to predict.
pub(super) fn target_in_model(settings: &Settings, severity: fn(String) -> Diagnostic) -> Option<Diagnostic> {
    let fit = settings.objective.fit()?;
    let target = fit.features().iter().map(|feature| &feature.name).find(|name| *name == fit.target_name())?;
    let fault = severity(format!("the model reads its own target, `{target}`, so it is given the answer"));
    Some(fault.help(format!(
        "leave the column out of the model; if `{target}` is meant as a parameter there, name it in the start"
    )))
}

/// A change of formula, with a start for each name in it that is plainly a new parameter: a short one such as `y`, or
/// one that is numbered like an old one. Any other unknown name is left to be reported.
pub fn with_new_parameters(settings: &Settings, mut changes: Changes) -> Changes {
    let table = settings.keys.data.as_ref().map(|name| &*settings.tables[name]);
    let text = changes.model.as_ref().or(changes.function.as_ref());
    let Some(reading) = text.and_then(|text| Reading::new(text, &settings.keys, table).ok()) else { return changes };
    let is_plain =
        |name: &str| name.chars().count() <= 2 || settings.keys.own_names().any(|old| stem(old) == stem(name));
    let first_value = Given::Number(if changes.model.is_some() { 0.0 } else { 1.0 });
    for name in reading.free.keys().filter(|name| is_plain(name) && reading.meant(name).is_none()) {
        changes.start.get_or_insert_default().insert(name.clone(), first_value.clone());
    }
    changes
}
