//! A flag for each key of a descent. They are made from the lesson schema, so the two never drift apart.

use std::ops::Range;
use std::sync::Arc;

use clap::{Arg, ArgAction, ArgMatches, Command};
use indexmap::IndexMap;

use super::Failure;
use crate::descent::{Changes, Fault, Key};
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
            let (value, more) = match (key.as_str(), Key::find(key)) {
                ("start", Some(own)) => {
                    (own.example, " Without it, each name that is no column is a parameter".to_owned())
                }
                ("rate", Some(own)) => (own.example, " Without it, a stable one is chosen".to_owned()),
                (_, Some(own)) if own.example == "NAME" => (own.example, format!(" [{}]", (own.choices)().join(", "))),
                (_, Some(own)) => (own.example, String::new()),
                ("view", None) => ("x=-3..3", String::new()),
                ("sweep", None) => ("rate=0.001..1", String::new()),
                ("track", None) => ("size=norm(g)", String::new()),
                ("overlay", None) => ("NAME", " [nudge, curvature, chord]".to_owned()),
                ("charts", None) => ("cost,fit", String::new()),
                (_, None) => ("VALUE", String::new()),
            };
            let help = format!("{described}{more}");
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
        if self.0.contains_key("method") && self.0.contains_key("update") {
            return Err(Failure::usage("--update takes the place of --method", "remove one of them"));
        }
        let (mut keys, mut display) = (Changes::default(), toml::Table::new());
        for (key, text) in &self.0 {
            let wrong = |fault: Diagnostic| Failure::Usage(self.locate(Fault::new(key, fault)));
            if Key::find(key).is_some() {
                keys = keys.with(&Changes::typed(key, text).map_err(wrong)?);
                continue;
            }
            let value = match key.as_str() {
                "view" | "sweep" => toml::Value::try_from(Changes::typed("bounds", text).map_err(wrong)?.bounds).ok(),
                "track" => toml::Value::try_from(Changes::typed("define", text).map_err(wrong)?.define).ok(),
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
                // A part's own span counts from the start of its value.
                let part = key
                    .split_once('.')
                    .and_then(|(_, part)| Some(source.text.find(&format!("{part}="))? + part.len() + 1));
                let shifted = |span: Range<usize>| span.start + part.unwrap_or(0)..span.end + part.unwrap_or(0);
                let span = diagnostic.span.clone().map_or(0..source.text.len(), shifted);
                diagnostic.at(span).within(&source)
            }
            _ => diagnostic,
        }
    }

    fn source(&self, key: &str) -> Option<Arc<Source>> {
        Some(Source::new(if key == "function" { "formula".to_owned() } else { format!("--{key}") }, self.0.get(key)?))
    }
}
