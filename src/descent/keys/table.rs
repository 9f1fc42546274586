//! The one table of a descent's keys. It feeds parsing, the schema, the flags of `try`, the editor and saved progress.

use std::sync::LazyLock;

use indexmap::IndexMap;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::values::{Batch, Given, Holdout, LossKey, Order, RateKey, Reduce, Value};
use crate::descent::methods::{MethodKeys, MethodName, method_keys, methods_with};
use crate::diagnostic::Diagnostic;
use crate::notation::list;

/// What is known of one key.
#[derive(Clone, Copy, Debug)]
pub struct Key {
    pub name: &'static str,
    /// In words that suit both an author and a learner.
    pub meaning: &'static str,
    /// A value as it is typed.
    pub example: &'static str,
    /// Its place in the editor, where what a learner is likeliest to change comes first.
    pub rank: u8,
    /// What it is set to when `none` is typed, if it can be switched off.
    pub off: Option<&'static str>,
    /// The words that it takes.
    pub choices: fn() -> Vec<String>,
    pub needs: Needs,
}

/// What a key needs beside it to have any effect.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Needs {
    Nothing,
    Data,
    DataOrDraws,
    Model,
    ItsMethod,
}

/// Makes [`Changes`] and its table from one row for each key.
macro_rules! keys {
    ($(
        #[doc = $meaning:literal]
        $name:ident: $type:ty, $example:literal, rank $rank:literal, needs $needs:ident $(, off $off:literal)?;
    )*) => {
        #[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
        pub struct Changes {
            $(#[doc = $meaning] pub $name: Option<$type>,)*
            /// The settings that methods add, such as `momentum`.
            #[serde(flatten)]
            pub method_keys: MethodKeys,
        }

        const KEYS: &[Key] = &[$(Key {
            name: stringify!($name),
            meaning: $meaning.trim_ascii(),
            example: $example,
            rank: $rank,
            off: [$(Some($off),)? None][0],
            choices: <$type>::choices,
            needs: Needs::$needs,
        }),*];

        impl Changes {
            fn merged(&self, over: &Self) -> Self {
                Self {
                    $($name: match (&self.$name, &over.$name) {
                        (Some(under), Some(over)) => Some(over.over(under)),
                        (under, over) => over.as_ref().or(under.as_ref()).cloned(),
                    },)*
                    method_keys: MethodKeys(over.method_keys.0.over(&self.method_keys.0)),
                }
            }

            fn set(&mut self, key: &Key, part: Option<&str>, text: &str) -> Result<(), Diagnostic> {
                match key.name {
                    $(stringify!($name) => self.$name = Some(Value::read(part, text)?),)*
                    name => self.method_keys.0 = [(name.to_owned(), f64::read(part, text)?)].into(),
                }
                Ok(())
            }

            /// Unsets a key.
            pub fn clear(&mut self, key: &str) {
                match key {
                    $(stringify!($name) => self.$name = None,)*
                    name => _ = self.method_keys.0.shift_remove(name),
                }
            }

            /// A key's entries: its name or that of each of its parts, with the value as it would be typed.
            fn entries_of(&self, key: &str) -> Vec<(String, String)> {
                match key {
                    $(stringify!($name) => self.$name.iter().flat_map(|value| value.entries(key)).collect(),)*
                    name => self.method_keys.0.get(name).iter().flat_map(|value| value.entries(key)).collect(),
                }
            }
        }
    };
}

keys! {
    /// The cost, as a formula of the parameters. With `data` it is each row's own cost, and may use columns.
    function: String, "x^2", rank 5, needs Nothing;
    /// The name of the table to fit, as in `[data.NAME]`.
    data: String, "NAME", rank 19, needs Nothing;
    /// Named formulas, in order, which the other formulas may use.
    define: IndexMap<String, String>, "h=tanh(W@x+b)", rank 4, needs Nothing;
    /// Each row's prediction, as a formula of parameters and columns.
    model: String, "w*x+b", rank 6, needs Nothing;
    /// What the model should predict: a column, or a formula of columns.
    target: String, "y", rank 18, needs Model;
    /// Where each parameter starts: a number, a list, or a formula such as normal(0, 0.1, [8, 2]).
    start: IndexMap<String, Given>, "x=1,y=2", rank 3, needs Nothing;
    /// Named numbers or lists that the formulas use. A descent never moves them.
    constants: IndexMap<String, Given>, "k=0.1", rank 2, needs Nothing;
    /// What a wrong prediction costs: a name, or a formula of `prediction` and `target`. The default is squared.
    loss: LossKey, "NAME", rank 14, needs Model;
    /// How the rows' losses become one cost. The default is mean.
    reduce: Reduce, "NAME", rank 15, needs Data;
    /// A formula of parameters that is added to the cost. 0.1*w^2 charges for the size of w, and so keeps it small.
    penalty: String, "0.1*w^2", rank 16, needs Nothing, off "0";
    /// Rows whose loss is charted and never descended: a second table, or `{ every = 5 }` for every fifth row.
    holdout: Holdout, "every 5", rank 20, needs Data;
    /// Whether each column in the model is shifted and scaled to mean 0 and standard deviation 1.
    standardize: bool, "true|false", rank 10, needs Model;
    /// The range that a parameter is kept in after each step, such as 0 to inf.
    bounds: IndexMap<String, [f64; 2]>, "m=0..inf", rank 21, needs Nothing, off "..";
    /// A built-in update rule. The default is gd, plain descent.
    method: MethodName, "NAME", rank 7, needs Nothing;
    /// An update rule of your own: lines that give a parameter, or all of them as `theta`, a new value.
    update: String, "theta=theta-rate*g", rank 9, needs Nothing;
    /// Each step is the slope times this: a number, or a formula in `t`, the steps taken so far, such as 1/(t + 10).
    rate: RateKey, "0.1", rank 0, needs Nothing;
    /// The rows that each step uses: a number, or all, which is the default. 1 is stochastic descent.
    batch: Batch, "N", rank 11, needs Data;
    /// How each batch's rows are chosen. The default is shuffle.
    order: Order, "NAME", rank 12, needs Data;
    /// A whole number that picks the random order of the rows, and any draws in `start`. The default is 0.
    seed: u64, "N", rank 13, needs DataOrDraws;
    /// The most steps that the run takes. The default is 100.
    steps: u64, "N", rank 1, needs Nothing;
    /// Stops the run once a step is shorter than this; with `batch`, once a whole pass's net move is.
    tolerance: f64, "1e-8", rank 17, needs Nothing, off "0";
}

impl Key {
    /// Every key, in the order in which a lesson lists them. The methods' own come after `rate`.
    pub fn all() -> &'static [Self] {
        static ALL: LazyLock<Vec<Key>> = LazyLock::new(|| {
            let (example, choices, needs) = ("NUMBER", f64::choices, Needs::ItsMethod);
            let own =
                method_keys().map(|(name, meaning)| Key { name, meaning, example, rank: 8, off: None, choices, needs });
            let (before, after) = KEYS.split_at(KEYS.iter().take_while(|key| key.name != "rate").count() + 1);
            before.iter().copied().chain(own).chain(after.iter().copied()).collect()
        });
        &ALL
    }

    pub fn names<'a>() -> impl Iterator<Item = &'a str> + Clone {
        Self::all().iter().map(|key| key.name)
    }

    /// The key that a name such as `rate` or `start.x` belongs to.
    pub fn find(name: &str) -> Option<&'static Self> {
        let whole = name.split('.').next()?;
        Self::all().iter().find(|key| key.name == whole)
    }
}

impl Changes {
    /// These keys, with those that `over` names replaced. Tables such as `start` are replaced part by part.
    #[must_use]
    pub fn with(&self, over: &Self) -> Self {
        let mut keys = self.merged(over);
        // Each pair is two ways to say one thing, so naming one sets the other aside.
        for (named, other) in [
            (over.function.is_some() && over.model.is_none(), "model"),
            (over.model.is_some() && over.function.is_none(), "function"),
            (over.method.is_some() && over.update.is_none(), "update"),
            (over.update.is_some() && over.method.is_none(), "method"),
        ] {
            if named {
                keys.clear(other);
            }
        }
        keys
    }

    /// The change that sets one key, or one part such as `start.x`, to the typed text. Spans count in the text.
    pub fn typed(name: &str, text: &str) -> Result<Self, Diagnostic> {
        let unknown = || Diagnostic::error(format!("there is no setting `{name}`")).suggest(name, Key::names());
        let (key, mut changes) = (Key::find(name).ok_or_else(unknown)?, Self::default());
        let text = key.off.filter(|_| matches!(text.trim(), "" | "none")).unwrap_or(text);
        changes.set(key, name.split_once('.').map(|(_, part)| part), text)?;
        Ok(changes)
    }

    /// Each key that is set, part by part, with its value as it would be typed.
    pub fn entries(&self) -> IndexMap<String, String> {
        Key::names().flat_map(|key| self.entries_of(key)).collect()
    }

    /// The keys in a few words, such as `rate 0.3, start x 2`.
    pub fn summary(&self) -> String {
        let entry = |(key, value): (String, String)| {
            format!("{} {}", key.replacen('.', " ", 1), value.trim().lines().collect::<Vec<_>>().join("; "))
        };
        self.entries().into_iter().map(entry).collect::<Vec<_>>().join(", ")
    }

    /// The tables that the keys name.
    pub fn tables(&self) -> impl Iterator<Item = &String> {
        let held_out = if let Some(Holdout::Table(name)) = &self.holdout { Some(name) } else { None };
        self.data.iter().chain(held_out)
    }

    /// The built-in method, unless the rule is written out.
    pub fn built_in_method(&self) -> Option<MethodName> {
        self.update.is_none().then(|| self.method.unwrap_or_default())
    }

    /// Whether a start is a formula, which may draw numbers.
    pub fn has_drawn_start(&self) -> bool {
        self.start.iter().flatten().any(|(_, start)| matches!(start, Given::Formula(_)))
    }

    /// Why `key` has no effect beside these keys, if it has none.
    pub fn ignores(&self, key: &str) -> Option<String> {
        let (is_met, reason) = match Key::find(key)?.needs {
            Needs::Nothing => return None,
            Needs::Data => (self.data.is_some(), "it needs `data`".to_owned()),
            Needs::DataOrDraws => {
                (self.data.is_some() || self.has_drawn_start(), "it needs `data`, or a drawn start".to_owned())
            }
            Needs::Model => (self.model.is_some(), "it needs a `model`".to_owned()),
            Needs::ItsMethod => {
                let owners = list(methods_with(key).map(|method| format!("\"{}\"", method.name)), "or");
                let own_rule =
                    if self.update.is_some() { ", and an `update` takes its numbers from `constants`" } else { "" };
                let is_met = self.built_in_method().is_some_and(|method| method.built_in().keys.contains_key(key));
                (is_met, format!("it belongs to `method` = {owners}{own_rule}"))
            }
        };
        (!is_met).then_some(reason)
    }
}
