//! A flag for each key of a descent. They are made from the lesson schema, so the two never drift apart.

use std::sync::Arc;

use clap::{Arg, ArgAction, ArgMatches, Command};
use indexmap::IndexMap;

use super::Failure;
use crate::descent::{Changes, Fault};
use crate::diagnostic::{Diagnostic, Source};
use crate::lesson::{DisplayKeys, schema};

/// Each flag that was given, by its key, with its text.
#[derive(Clone, Debug)]
pub struct Flags(pub IndexMap<String, String>);

/// The keys that `try` takes in another way: a formula by itself, and tables as files.
const OTHERWISE: [&str; 3] = ["function", "data", "holdout"];

fn keys() -> impl Iterator<Item = (&'static String, &'static serde_json::Value)> {
    let descent = &schema()["properties"]["cell"]["items"]["properties"]["descent"]["properties"];
    descent.as_object().into_iter().flatten().filter(|(key, _)| !OTHERWISE.contains(&key.as_str()))
}

impl clap::Args for Flags {
    fn augment_args(command: Command) -> Command {
        command.args(keys().map(|(key, schema)| {
            let described = schema["description"].as_str().unwrap_or_default();
            let (value, help) = match key.as_str() {
                "start" => (
                    "x=1,y=2",
                    "The parameters and their first values. Without it, each name that is no column is one".to_owned(),
                ),
                "constants" => ("k=0.1", described.to_owned()),
                "bounds" => ("m=0..inf", "The range that a parameter is clamped to after each step".to_owned()),
                "view" => ("x=-3..3", "The range charted for a parameter or for the cost".to_owned()),
                "sweep" => {
                    ("rate=0.001..1", "Chart the final cost over one or two settings, constants or starts".to_owned())
                }
                "overlay" => ("NAME", format!("{described} [nudge, curvature, chord]")),
                "charts" => ("cost,fit", described.to_owned()),
                "rate" => ("RATE", format!("{described} Without it, a stable one is chosen")),
                key if Changes::choices(key).len() > 1 && key != "standardize" => {
                    ("NAME", format!("{described} [{}]", Changes::choices(key).join(", ")))
                }
                _ => ("VALUE", described.to_owned()),
            };
            let flag = Arg::new(key)
                .long(key)
                .value_name(value)
                .help(help.trim_end_matches('.').to_owned())
                .help_heading("Settings");
            match (schema["type"].as_str(), key.as_str()) {
                (Some("boolean"), _) => flag.num_args(0..=1).default_missing_value("true").value_name("true|false"),
                (Some("object" | "array"), _) => flag.action(ArgAction::Append),
                _ => flag.allow_hyphen_values(true),
            }
        }))
    }

    fn augment_args_for_update(command: Command) -> Command {
        Self::augment_args(command)
    }
}

impl clap::FromArgMatches for Flags {
    fn from_arg_matches(matches: &ArgMatches) -> Result<Self, clap::Error> {
        let given =
            |key: &String| Some((key.clone(), matches.get_many::<String>(key)?.cloned().collect::<Vec<_>>().join(",")));
        Ok(Self(keys().filter_map(|(key, _)| given(key)).collect()))
    }

    fn update_from_arg_matches(&mut self, matches: &ArgMatches) -> Result<(), clap::Error> {
        Self::from_arg_matches(matches).map(|flags| *self = flags)
    }
}

impl Flags {
    pub fn read(&self) -> Result<(Changes, DisplayKeys), Failure> {
        let (mut keys, mut display) = (Changes::default(), toml::Table::new());
        for (key, text) in &self.0 {
            let wrong = |fault: Diagnostic| Failure::Usage(self.locate(Fault::new(key, fault)));
            if Changes::KEYS.contains(&key.as_str()) {
                keys = keys.with(&Changes::typed(key, text).map_err(wrong)?);
                continue;
            }
            let value = match key.as_str() {
                "view" | "sweep" => toml::Value::try_from(Changes::typed("bounds", text).map_err(wrong)?.bounds).ok(),
                "charts" => Some(text.split(',').map(str::trim).collect::<Vec<_>>().into()),
                "label" => None,
                _ => text.parse().ok(),
            };
            display.insert(key.clone(), value.unwrap_or_else(|| text.as_str().into()));
            display.clone().try_into::<DisplayKeys>().map_err(|error| wrong(Diagnostic::error(error.message())))?;
        }
        Ok((keys, display.try_into().unwrap_or_default()))
    }

    /// The fault, pointing into the flag that it is about.
    pub fn locate(&self, Fault { key, diagnostic }: Fault) -> Diagnostic {
        match self.source(key.split('.').next().unwrap_or_default()) {
            Some(source) if diagnostic.source.is_none() => {
                let span = diagnostic.span.clone().unwrap_or(0..source.text.len());
                diagnostic.at(span).within(&source)
            }
            _ => diagnostic,
        }
    }

    fn source(&self, key: &str) -> Option<Arc<Source>> {
        Some(Source::new(if key == "function" { "formula".to_owned() } else { format!("--{key}") }, self.0.get(key)?))
    }
}
