//! Settings as a person types and reads them, one key at a time. A key may name a part, as `start.x` does.

use indexmap::IndexMap;
use schemars::JsonSchema;
use serde::Serialize;
use serde::de::DeserializeOwned;
use toml::{Table, Value};

use super::{Batch, Changes, Loss, MethodName, Order, RateKey, Reduce};
use crate::diagnostic::Diagnostic;
use crate::formula::calculate;
use crate::notation::{exact, list};

impl Changes {
    pub const KEYS: [&str; 22] = [
        "function",
        "data",
        "model",
        "target",
        "start",
        "constants",
        "loss",
        "reduce",
        "penalty",
        "holdout",
        "standardize",
        "bounds",
        "method",
        "rate",
        "momentum",
        "smoothing",
        "epsilon",
        "batch",
        "order",
        "seed",
        "steps",
        "tolerance",
    ];

    /// The change that sets one key to the typed text. A number may be arithmetic. Spans count in the text.
    pub fn typed(key: &str, text: &str) -> Result<Self, Diagnostic> {
        let (key, part) = key.split_once('.').map_or((key, None), |(key, part)| (key, Some(part)));
        let formula = || Some(text.to_owned());
        let mut changes = Self::default();
        match key {
            "function" => changes.function = formula(),
            "data" => changes.data = formula(),
            "model" => changes.model = formula(),
            "target" => changes.target = formula(),
            "holdout" => changes.holdout = formula(),
            "penalty" => changes.penalty = Some(if is_none(text) { "0" } else { text }.to_owned()),
            "start" => changes.start = Some(parts(part, text, calculate)?),
            "constants" => changes.constants = Some(parts(part, text, calculate)?),
            "bounds" => changes.bounds = Some(parts(part, text, range)?),
            "loss" => changes.loss = Some(choice(text)?),
            "reduce" => changes.reduce = Some(choice(text)?),
            "method" => changes.method = Some(choice(text)?),
            "order" => changes.order = Some(choice(text)?),
            "standardize" => changes.standardize = Some(switch(text)?),
            "rate" => {
                changes.rate = Some(calculate(text).map_or_else(|_| RateKey::Formula(text.to_owned()), RateKey::Number))
            }
            "momentum" => changes.momentum = Some(calculate(text)?),
            "smoothing" => changes.smoothing = Some(calculate(text)?),
            "epsilon" => changes.epsilon = Some(calculate(text)?),
            "tolerance" => changes.tolerance = Some(if is_none(text) { 0.0 } else { calculate(text)? }),
            "batch" if text.trim() == "all" => changes.batch = Some(Batch::ALL),
            "batch" => {
                changes.batch =
                    Some(Batch::Rows(whole(text).map_err(|fault| fault.help("give a number of rows, or all"))?))
            }
            "seed" => changes.seed = Some(whole(text)?),
            "steps" => changes.steps = Some(whole(text)?),
            _ => return Err(Diagnostic::error(format!("there is no setting `{key}`")).suggest(key, Self::KEYS)),
        }
        Ok(changes)
    }

    /// Each key that is set, part by part, with its value as it would be typed.
    pub fn entries(&self) -> IndexMap<String, String> {
        let mut entries = IndexMap::new();
        for (key, value) in Table::try_from(self).unwrap_or_default() {
            match value {
                Value::Table(parts) => {
                    entries.extend(parts.iter().map(|(part, value)| (format!("{key}.{part}"), shown(value))))
                }
                value => entries.extend([(key, shown(&value))]),
            }
        }
        entries
    }

    /// The keys in a few words, such as `rate 0.3, start x 2`.
    pub fn summary(&self) -> String {
        self.entries()
            .iter()
            .map(|(key, value)| format!("{} {value}", key.replacen('.', " ", 1)))
            .collect::<Vec<_>>()
            .join(", ")
    }

    /// The words that a key takes, if it takes only those.
    pub fn choices(key: &str) -> Vec<String> {
        match key {
            "loss" => words::<Loss>(),
            "reduce" => words::<Reduce>(),
            "method" => words::<MethodName>(),
            "order" => words::<Order>(),
            "standardize" => vec!["false".to_owned(), "true".to_owned()],
            _ => Vec::new(),
        }
    }
}

/// A choice as a lesson spells it.
pub(crate) fn word(choice: &impl Serialize) -> String {
    Value::try_from(choice).map(|value| shown(&value)).unwrap_or_default()
}

fn shown(value: &Value) -> String {
    match value {
        Value::String(text) => text.clone(),
        Value::Float(number) => exact(*number),
        Value::Array(ends) => ends.iter().map(shown).collect::<Vec<_>>().join(".."),
        other => other.to_string(),
    }
}

fn is_none(text: &str) -> bool {
    matches!(text.trim(), "" | "none")
}

fn words<T: JsonSchema>() -> Vec<String> {
    let schema = schemars::schema_for!(T).to_value();
    let described = schema["oneOf"].as_array().into_iter().flatten().map(|choice| &choice["const"]);
    let bare = schema["enum"].as_array().into_iter().flatten();
    described.chain(bare).filter_map(|word| word.as_str().map(str::to_owned)).collect()
}

fn choice<T: DeserializeOwned + JsonSchema>(text: &str) -> Result<T, Diagnostic> {
    Value::from(text.trim().to_lowercase()).try_into().map_err(|_| {
        let words = words::<T>();
        let fault = Diagnostic::error(format!("`{text}` is not one of the choices")).at(0..text.len());
        choose_from(fault, text, &words.iter().map(String::as_str).collect::<Vec<_>>())
    })
}

/// Adds the help for a word that is none of those allowed.
pub fn choose_from(fault: Diagnostic, given: &str, words: &[&str]) -> Diagnostic {
    if given.eq_ignore_ascii_case("sgd") && words.contains(&"gd") {
        return fault.help("stochastic descent is the method \"gd\" with `batch` set to 1");
    }
    fault
        .help(format!("use {}", list(words.iter().map(|word| format!("\"{word}\"")), "or")))
        .suggest(given, words.iter().copied())
}

fn switch(text: &str) -> Result<bool, Diagnostic> {
    match text.trim() {
        "true" | "yes" | "on" => Ok(true),
        "false" | "no" | "off" => Ok(false),
        _ => Err(Diagnostic::error(format!("`{text}` is neither true nor false"))
            .at(0..text.len())
            .help("write true or false")),
    }
}

fn whole(text: &str) -> Result<u64, Diagnostic> {
    if let Some(number) = text.trim().parse::<i64>().ok().and_then(|number| u64::try_from(number).ok()) {
        return Ok(number);
    }
    match calculate(text)? {
        number if number.fract() == 0.0 && (0.0..9e18).contains(&number) => Ok(number as u64),
        _ => Err(Diagnostic::error(format!("`{text}` is not a whole number from 0 to 9e18"))
            .at(0..text.len())
            .help("write one such as 20")),
    }
}

/// `low..high`, where an end that is left out or `inf` sets no bound.
fn range(text: &str) -> Result<[f64; 2], Diagnostic> {
    let fault =
        || Diagnostic::error(format!("`{text}` is not a range")).at(0..text.len()).help("write it like 0..1 or 0..inf");
    let (low, high) = if is_none(text) { ("", "") } else { text.split_once("..").ok_or_else(fault)? };
    let end = |text: &str, open: f64| match text.trim() {
        "" => Ok(open),
        text => text.parse().or_else(|_| calculate(text)).map_err(|_| fault()),
    };
    Ok([end(low, f64::NEG_INFINITY)?, end(high, f64::INFINITY)?])
}

/// One part's value, or a list such as `x=1,y=2`.
fn parts<T>(
    part: Option<&str>,
    text: &str,
    read: fn(&str) -> Result<T, Diagnostic>,
) -> Result<IndexMap<String, T>, Diagnostic> {
    if let Some(part) = part {
        return Ok([(part.to_owned(), read(text)?)].into());
    }
    let (mut parts, mut start) = (IndexMap::new(), 0);
    for item in text.split(',') {
        let place = start..start + item.len();
        start = place.end + 1;
        let Some((name, value)) = item.split_once('=') else {
            return Err(Diagnostic::error(format!("`{}` needs a name and a value", item.trim()))
                .at(place)
                .help("write it like x=1,y=0.5"));
        };
        let value = read(value).map_err(|fault| fault.at(place.end - value.len()..place.end))?;
        if parts.insert(name.trim().to_owned(), value).is_some() {
            return Err(Diagnostic::error(format!("`{}` is given twice", name.trim()))
                .at(place)
                .help("keep one of them"));
        }
    }
    Ok(parts)
}
