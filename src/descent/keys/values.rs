//! The kinds of value that a key takes, as a lesson holds them and as a person types and reads them.

use indexmap::IndexMap;
use schemars::JsonSchema;
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use crate::descent::methods::MethodName;
use crate::diagnostic::Diagnostic;
use crate::formula::{Array, Formula, Shape, calculate};
use crate::notation::{exact, list};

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
    /// For a target that is a class, with the model giving a score for each class.
    Softmax,
    #[serde(skip)]
    Written,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(untagged)]
pub enum LossKey {
    Named(Loss),
    Formula(String),
}

impl LossKey {
    pub fn kind(&self) -> Loss {
        if let Self::Named(loss) = self { *loss } else { Loss::Written }
    }

    /// Each row's loss.
    pub fn formula(&self) -> &str {
        match self {
            Self::Named(Loss::Squared | Loss::Written) => "0.5*(prediction - target)^2",
            Self::Named(Loss::Absolute) => "abs(prediction - target)",
            Self::Named(Loss::Logistic) => "softplus(prediction) - target*prediction",
            Self::Named(Loss::Softmax) => "logsumexp(prediction) - prediction[target]",
            Self::Formula(text) => text,
        }
    }
}

impl Default for LossKey {
    fn default() -> Self {
        Self::Named(Loss::Squared)
    }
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

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(untagged)]
pub enum Holdout {
    Table(String),
    Rows {
        /// With 5, rows 5, 10, 15 and so on are held out.
        every: u64,
    },
}

/// A number, a vector or a matrix, written out or as a formula.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(untagged)]
pub enum Given {
    Number(f64),
    List(Vec<ListEntry>),
    Formula(String),
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(untagged)]
pub enum ListEntry {
    Number(f64),
    Row(Vec<f64>),
}

impl Given {
    pub fn of(shape: Shape, values: &[f64]) -> Self {
        match shape {
            Shape::Number => Self::Number(values[0]),
            Shape::Vector(_) => Self::List(values.iter().copied().map(ListEntry::Number).collect()),
            Shape::Matrix(_, columns) => {
                Self::List(values.chunks(columns).map(|row| ListEntry::Row(row.into())).collect())
            }
        }
    }

    /// The array. `evaluate` gives that of a formula.
    pub fn array(&self, evaluate: impl FnOnce(&str) -> Result<Array, Diagnostic>) -> Result<Array, Diagnostic> {
        let entries = match self {
            Self::Number(value) => return Ok(Array::number(*value)),
            Self::Formula(text) => return evaluate(text),
            Self::List(entries) => entries,
        };
        let row = |entry: &ListEntry| match entry {
            ListEntry::Number(value) => Array::number(*value),
            ListEntry::Row(values) => Array::vector(values.clone()),
        };
        let rows: Vec<Array> = entries.iter().map(row).collect();
        let Some(first) = rows.first().map(|row| row.shape).filter(|shape| shape.size() > 0) else {
            return Err(Diagnostic::error("this list is empty").help("write it like [0, 0], or [[1, 0], [0, 1]]"));
        };
        if let Some((index, other)) = rows.iter().enumerate().find(|(_, row)| row.shape != first) {
            let (first, other) = (first.described(), other.shape.described());
            return Err(Diagnostic::error(format!("this list is ragged: entry 0 {first}, but entry {index} {other}"))
                .help("list only numbers, or only lists of one length"));
        }
        let shape =
            if first == Shape::Number { Shape::Vector(rows.len()) } else { Shape::Matrix(rows.len(), first.size()) };
        Ok(Array { shape, values: rows.into_iter().flat_map(|row| row.values).collect() })
    }
}

/// A key's value.
pub(super) trait Value: Clone + Serialize {
    /// Reads typed text, for the whole key or for one of its parts. A number may be arithmetic.
    fn read(part: Option<&str>, text: &str) -> Result<Self, Diagnostic>;

    /// The value as it would be typed.
    fn show(&self) -> String {
        word(self)
    }

    fn entries(&self, key: &str) -> Vec<(String, String)> {
        vec![(key.to_owned(), self.show())]
    }

    /// What is left when this value is laid over an earlier one.
    fn over(&self, _under: &Self) -> Self {
        self.clone()
    }

    /// The words that it may be.
    fn choices() -> Vec<String> {
        Vec::new()
    }
}

macro_rules! one_of_some_words {
    ($($type:ty),*) => {$(
        impl Value for $type {
            fn read(_: Option<&str>, text: &str) -> Result<Self, Diagnostic> {
                choice(text)
            }

            fn choices() -> Vec<String> {
                words::<Self>()
            }
        }
    )*};
}
one_of_some_words!(Loss, Reduce, Order, MethodName);

impl Value for String {
    fn read(_: Option<&str>, text: &str) -> Result<Self, Diagnostic> {
        Ok(text.to_owned())
    }
}

impl Value for f64 {
    fn read(_: Option<&str>, text: &str) -> Result<Self, Diagnostic> {
        calculate(text)
    }
}

impl Value for u64 {
    fn read(_: Option<&str>, text: &str) -> Result<Self, Diagnostic> {
        if let Some(number) = text.trim().parse::<i64>().ok().and_then(|number| u64::try_from(number).ok()) {
            return Ok(number);
        }
        match calculate(text)? {
            number if number.fract() == 0.0 && (0.0..9e18).contains(&number) => Ok(number as u64),
            _ => Err(wrong(text, "is not a whole number from 0 to 9e18", "write one such as 20")),
        }
    }
}

impl Value for bool {
    fn read(_: Option<&str>, text: &str) -> Result<Self, Diagnostic> {
        match text.trim() {
            "true" | "yes" | "on" => Ok(true),
            "false" | "no" | "off" => Ok(false),
            _ => Err(wrong(text, "is neither true nor false", "write true or false")),
        }
    }

    fn choices() -> Vec<String> {
        vec!["false".to_owned(), "true".to_owned()]
    }
}

/// `low..high`, where an end that is left out or `inf` sets no bound.
impl Value for [f64; 2] {
    fn read(_: Option<&str>, text: &str) -> Result<Self, Diagnostic> {
        let fault = || wrong(text, "is not a range", "write it like 0..1 or 0..inf");
        let (low, high) = text.split_once("..").ok_or_else(fault)?;
        let end = |text: &str, open: f64| match text.trim() {
            "" => Ok(open),
            text => text.parse().or_else(|_| calculate(text)).map_err(|_| fault()),
        };
        Ok([end(low, f64::NEG_INFINITY)?, end(high, f64::INFINITY)?])
    }

    fn show(&self) -> String {
        format!("{}..{}", exact(self[0]), exact(self[1]))
    }
}

impl Value for RateKey {
    fn read(_: Option<&str>, text: &str) -> Result<Self, Diagnostic> {
        Ok(calculate(text).map_or_else(|_| Self::Formula(text.to_owned()), Self::Number))
    }
}

impl Value for LossKey {
    fn read(_: Option<&str>, text: &str) -> Result<Self, Diagnostic> {
        let is_word = text.trim().chars().all(char::is_alphabetic) && text.trim() != "prediction";
        if is_word { choice(text).map(Self::Named) } else { Ok(Self::Formula(text.to_owned())) }
    }

    fn choices() -> Vec<String> {
        Loss::choices()
    }
}

impl Value for Batch {
    fn read(_: Option<&str>, text: &str) -> Result<Self, Diagnostic> {
        match text.trim() {
            "all" => Ok(Self::ALL),
            _ => u64::read(None, text).map(Self::Rows).map_err(|fault| fault.help("give a number of rows, or all")),
        }
    }
}

impl Value for Holdout {
    fn read(_: Option<&str>, text: &str) -> Result<Self, Diagnostic> {
        let count = text.trim().strip_prefix("every").and_then(|rest| rest.trim_start_matches([' ', '=']).parse().ok());
        Ok(count.map_or_else(|| Self::Table(text.to_owned()), |every| Self::Rows { every }))
    }

    fn show(&self) -> String {
        match self {
            Self::Table(name) => name.clone(),
            Self::Rows { every } => format!("every {every}"),
        }
    }
}

impl Value for Given {
    fn read(_: Option<&str>, text: &str) -> Result<Self, Diagnostic> {
        if let Some(list) = text.trim().parse().ok().filter(toml::Value::is_array).and_then(|list| list.try_into().ok())
        {
            return Ok(list);
        }
        calculate(text)
            .map(Self::Number)
            .or_else(|_| Formula::parse(text).map(|_| Self::Formula(text.trim().to_owned())))
    }
}

/// One part's value, or a list such as `x=1,y=2`.
impl<T: Value> Value for IndexMap<String, T> {
    fn read(part: Option<&str>, text: &str) -> Result<Self, Diagnostic> {
        if let Some(part) = part {
            return Ok([(part.to_owned(), T::read(None, text)?)].into());
        }
        let (mut parts, mut start, mut depth) = (Self::new(), 0, 0);
        let is_separator = |character| {
            depth += i32::from("([".contains(character)) - i32::from(")]".contains(character));
            character == ',' && depth <= 0
        };
        for item in text.split(is_separator) {
            let place = start..start + item.len();
            start = place.end + 1;
            let Some((name, value)) = item.split_once('=') else {
                return Err(wrong(item.trim(), "needs a name and a value", "write it like x=1,y=0.5").at(place));
            };
            let value = T::read(None, value).map_err(|fault| fault.at(place.end - value.len()..place.end))?;
            if parts.insert(name.trim().to_owned(), value).is_some() {
                return Err(wrong(name.trim(), "is given twice", "keep one of them").at(place));
            }
        }
        Ok(parts)
    }

    fn entries(&self, key: &str) -> Vec<(String, String)> {
        self.iter().map(|(part, value)| (format!("{key}.{part}"), value.show())).collect()
    }

    fn over(&self, under: &Self) -> Self {
        under.clone().into_iter().chain(self.clone()).collect()
    }
}

fn wrong(text: &str, fault: &str, help: &str) -> Diagnostic {
    Diagnostic::error(format!("`{text}` {fault}")).at(0..text.len()).help(help)
}

/// A value as a lesson spells it, without quotes.
pub fn word(value: &impl Serialize) -> String {
    fn shown(value: &toml::Value) -> String {
        match value {
            toml::Value::String(text) => text.clone(),
            toml::Value::Float(number) => exact(*number),
            toml::Value::Array(entries) => format!("[{}]", entries.iter().map(shown).collect::<Vec<_>>().join(", ")),
            other => other.to_string(),
        }
    }
    toml::Value::try_from(value).map(|value| shown(&value)).unwrap_or_default()
}

fn words<T: JsonSchema>() -> Vec<String> {
    let schema = schemars::schema_for!(T).to_value();
    let described = schema["oneOf"].as_array().into_iter().flatten().map(|choice| &choice["const"]);
    let bare = schema["enum"].as_array().into_iter().flatten();
    described.chain(bare).filter_map(|word| word.as_str().map(str::to_owned)).collect()
}

fn choice<T: DeserializeOwned + JsonSchema>(text: &str) -> Result<T, Diagnostic> {
    toml::Value::from(text.trim().to_lowercase()).try_into().map_err(|_| {
        let words = words::<T>();
        choose_from(
            wrong(text, "is not one of the choices", ""),
            text,
            &words.iter().map(String::as_str).collect::<Vec<_>>(),
        )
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
