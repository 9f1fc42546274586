//! The built-in methods, as `methods.toml` lists them.

use std::borrow::Cow;
use std::sync::LazyLock;

use indexmap::IndexMap;
use schemars::{JsonSchema, Schema, SchemaGenerator, json_schema};
use serde::{Deserialize, Deserializer, Serialize, Serializer};

static CATALOGUE: LazyLock<Catalogue> =
    LazyLock::new(|| toml::from_str(include_str!("methods.toml")).expect("the tests read this file"));

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Catalogue {
    keys: IndexMap<String, String>,
    method: Vec<BuiltIn>,
}

#[derive(Debug, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct BuiltIn {
    pub name: String,
    pub about: String,
    /// Its own settings, with their defaults.
    pub keys: IndexMap<String, f64>,
    /// Those of them that must be below 1.
    pub shares: Vec<String>,
    /// It has one of these two.
    pub update: String,
    pub search: Option<Search>,
    #[serde(rename = "slip")]
    pub slips: Vec<Slip>,
}

/// A method that asks the whole cost more than its gradient before it moves.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Search {
    Newton,
    DoubleHalve,
    Backtracking,
    Exact,
}

#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Slip {
    pub lines: String,
    pub lesson: String,
}

/// One of the built-in methods. The default is plain descent.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct MethodName(usize);

impl MethodName {
    pub fn all() -> impl Iterator<Item = Self> {
        (0..CATALOGUE.method.len()).map(Self)
    }

    pub fn find(name: &str) -> Option<Self> {
        Self::all().find(|method| method.built_in().name == name)
    }

    pub fn built_in(self) -> &'static BuiltIn {
        &CATALOGUE.method[self.0]
    }
}

/// Each setting that some method adds, with its meaning.
pub fn method_keys() -> impl Iterator<Item = (&'static str, &'static str)> {
    CATALOGUE.keys.iter().map(|(name, meaning)| (name.as_str(), meaning.as_str()))
}

/// The methods that have this setting.
pub fn methods_with(key: &str) -> impl Iterator<Item = &'static BuiltIn> {
    CATALOGUE.method.iter().filter(move |method| method.keys.contains_key(key))
}

/// The values that are given for those settings.
#[derive(Clone, Debug, Default, PartialEq, Serialize)]
pub struct MethodKeys(pub IndexMap<String, f64>);

impl<'de> Deserialize<'de> for MethodKeys {
    /// They stand among a descent's other keys, which are passed over.
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let all = toml::Table::deserialize(deserializer)?;
        let number = |(key, _): (&str, &str)| Some((key.to_owned(), all.get(key)?.clone().try_into()));
        let read = |(key, value): (String, Result<f64, _>)| Ok((key, value.map_err(serde::de::Error::custom)?));
        method_keys().filter_map(number).map(read).collect::<Result<_, _>>().map(Self)
    }
}

impl JsonSchema for MethodKeys {
    fn schema_name() -> Cow<'static, str> {
        "MethodKeys".into()
    }

    fn json_schema(_: &mut SchemaGenerator) -> Schema {
        let property = |(key, meaning): (&str, &str)| {
            let defaults = methods_with(key).map(|method| format!("{:?} for {}", method.keys[key], method.name));
            let description = format!("{meaning} The default is {}.", crate::notation::list(defaults, "and"));
            (key.to_owned(), serde_json::json!({ "description": description, "type": "number" }))
        };
        json_schema!({ "type": "object", "properties": method_keys().map(property).collect::<serde_json::Map<_, _>>() })
    }
}

impl Serialize for MethodName {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.serialize_str(&self.built_in().name)
    }
}

impl<'de> Deserialize<'de> for MethodName {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let name = String::deserialize(deserializer)?;
        Self::find(&name).ok_or_else(|| serde::de::Error::custom(format!("there is no method `{name}`")))
    }
}

impl JsonSchema for MethodName {
    fn schema_name() -> Cow<'static, str> {
        "MethodName".into()
    }

    fn json_schema(_: &mut SchemaGenerator) -> Schema {
        let choice =
            |method: &BuiltIn| json_schema!({ "description": method.about, "type": "string", "const": method.name });
        json_schema!({ "oneOf": CATALOGUE.method.iter().map(choice).collect::<Vec<_>>() })
    }
}
