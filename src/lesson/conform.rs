//! Holds a document to the schema. Serde would stop at the first fault; this reports them all, and repairs each well
//! enough for the rest of the lesson to be judged.

use std::ops::Range;

use serde_json::Value as Schema;
use toml::de::{DeTable, DeValue};
use toml::{Table, Value};

use super::document::{Node, number, swallowed_commands};
use super::raw::schema;
use crate::diagnostic::{Diagnostic, closest};
use crate::notation::list;

/// Names that other tools use, and the keys that they mean here.
const ALIASES: [(&str, &str); 13] = [
    ("epochs", "steps"),
    ("learning_rate", "rate"),
    ("lr", "rate"),
    ("alpha", "rate"),
    ("eta", "rate"),
    ("iterations", "steps"),
    ("max_iter", "steps"),
    ("batch_size", "batch"),
    ("optimizer", "method"),
    ("formula", "function"),
    ("tol", "tolerance"),
    ("options", "choices"),
    ("path", "file"),
];

pub(super) struct Conformer<'a> {
    text: &'a str,
    pub faults: Vec<Diagnostic>,
    /// The keys that were dropped. That one of them is then missing is no news.
    pub dropped: Vec<String>,
}

impl<'a> Conformer<'a> {
    pub fn new(text: &'a str) -> Self {
        Self { text, faults: Vec::new(), dropped: Vec::new() }
    }

    /// The node as a value that the schema allows, or `None` where nothing of it can be kept.
    pub fn value(&mut self, node: &Node, schema: &Schema, name: &str) -> Option<Value> {
        let options = options(schema);
        let of_type = |wanted: &str| options.iter().copied().find(|option| option["type"] == wanted);
        match (node.get_ref(), number(node.get_ref())) {
            (_, Some((number, _))) if of_type("number").is_some() && !number.is_nan() => return Some(number.into()),
            (_, Some((_, Some(whole @ 0..)))) if of_type("integer").is_some() => return Some(whole.into()),
            (DeValue::Boolean(truth), _) if of_type("boolean").is_some() => return Some((*truth).into()),
            (DeValue::String(text), _) if of_type("string").is_some() => {
                return self.string(text, node.span(), &options, name);
            }
            (DeValue::Table(table), _) if let Some(schema) = of_type("object") => {
                return Some(self.table(table, node.span(), schema, name).into());
            }
            (DeValue::Array(items), _)
                if let Some(schema) = of_type("array")
                    .filter(|schema| schema["maxItems"].as_u64().is_none_or(|length| length == items.len() as u64)) =>
            {
                let (each, name) = (&schema["items"], &format!("{name}[…]"));
                return Some(Value::Array(
                    items
                        .iter()
                        .map(|item| self.value(item, each, name).unwrap_or_else(|| placeholder(each)))
                        .collect(),
                ));
            }
            _ => {}
        }
        let source = self.text.get(node.span()).unwrap_or_default();
        let help = match node.get_ref() {
            DeValue::Table(_) if source.starts_with('[') && of_type("array").is_some() => {
                format!("write [{source}], in double brackets")
            }
            DeValue::Array(_) if source.starts_with("[[") && of_type("object").is_some() => {
                "use single brackets for this heading".to_owned()
            }
            DeValue::String(text)
                if of_type("array").is_none() && (text.parse::<f64>().is_ok() || text.parse::<bool>().is_ok()) =>
            {
                "remove the quotes".to_owned()
            }
            _ => format!("write it like {}", example(options[0])),
        };
        self.faults
            .push(Diagnostic::error(format!("`{name}` must be {}", wanted(&options))).at(node.span()).help(help));
        None
    }

    fn string(&mut self, text: &str, span: Range<usize>, options: &[&Schema], name: &str) -> Option<Value> {
        self.faults.extend(swallowed_commands(self.text, span.clone()));
        let words = words(options);
        let takes_any_text = |option: &&Schema| option["type"] == "string" && self::words(&[option]).is_empty();
        if options.iter().any(takes_any_text) || words.contains(&text) {
            return Some(text.into());
        }
        let fault =
            Diagnostic::error(format!("`{name}` cannot be \"{}\"", &text[..text.floor_char_boundary(40)])).at(span);
        self.faults.push(crate::descent::choose_from(fault, text, &words));
        closest(text, words).map(Value::from)
    }

    fn table(&mut self, table: &DeTable, span: Range<usize>, schema: &Schema, name: &str) -> Table {
        let mut kept = Table::new();
        for (key, node) in table {
            let given: &str = key.get_ref();
            let Some(properties) = schema["properties"].as_object() else {
                let each = &schema["additionalProperties"];
                kept.insert(
                    given.to_owned(),
                    self.value(node, each, &format!("{name}.{given}")).unwrap_or_else(|| placeholder(each)),
                );
                continue;
            };
            let known: Vec<&str> = properties.keys().map(String::as_str).collect();
            let meant = if known.contains(&given) { Some(given) } else { self.unknown(given, key.span(), &known) };
            let value = meant
                .filter(|meant| *meant == given || !table.contains_key(*meant))
                .and_then(|key| self.value(node, &properties[key], key));
            match (meant.unwrap_or(given).to_owned(), value) {
                (key, Some(value)) => kept.extend([(key, value)]),
                (key, None) => self.dropped.push(key),
            }
        }
        for key in schema["required"].as_array().into_iter().flatten().filter_map(Schema::as_str) {
            if !kept.contains_key(key) {
                let schema = &schema["properties"][key];
                let help = if key == "cell" {
                    "add [[cell]], and under it text = '…'".to_owned()
                } else {
                    format!("add {key} = {}", example(options(schema)[0]))
                };
                if !self.dropped.iter().any(|dropped| dropped == key) {
                    self.faults.push(
                        Diagnostic::error(format!(
                            "this {} needs `{key}`",
                            name.trim_end_matches("[…]").trim_end_matches('s')
                        ))
                        .at(span.clone())
                        .help(help),
                    );
                }
                kept.insert(key.to_owned(), placeholder(schema));
            }
        }
        kept
    }

    /// Reports a key that does not belong here, and returns the key that was probably meant.
    fn unknown<'k>(&mut self, given: &str, span: Range<usize>, known: &[&'k str]) -> Option<&'k str> {
        // A file that is no lesson at all could have a million of these.
        if self.faults.len() > super::read::MAX_FAULTS {
            return None;
        }
        let mut homes = Vec::new();
        find_homes(schema(), "", given, &mut homes);
        let alias = ALIASES
            .iter()
            .find(|(alias, _)| *alias == given)
            .and_then(|(_, key)| known.iter().copied().find(|known| known == key));
        let plural = known
            .iter()
            .copied()
            .find(|key| key.strip_suffix('s') == Some(given) || given.strip_suffix('s') == Some(key));
        let meant = alias.or(plural).or_else(|| closest(given, known.iter().copied()).filter(|_| homes.is_empty()));
        let (message, help) = match meant {
            Some(meant) => (format!("unknown key `{given}`"), format!("did you mean `{meant}`?")),
            None if homes.is_empty() => {
                (format!("unknown key `{given}`"), format!("the keys here are {}", list(known, "and")))
            }
            None if known.contains(&"cell")
                && homes.iter().any(|home| home == "under [[cell]]")
                && self.text[..span.start].ends_with('[') =>
            {
                (format!("`{given}` belongs to a cell"), format!("write cell.{given} in this heading"))
            }
            None => (format!("`{given}` is under the wrong heading"), format!("move it {}", list(homes, "or"))),
        };
        self.faults.push(Diagnostic::error(message).at(span).help(help));
        meant
    }
}

/// The headings under which a key is at home.
fn find_homes(schema: &Schema, path: &str, key: &str, homes: &mut Vec<String>) {
    let (table, heading) = match options(schema)[0] {
        schema if schema["type"] == "array" => (&schema["items"], format!("under [[{path}]]")),
        schema if schema["additionalProperties"].is_object() => {
            (&schema["additionalProperties"], format!("under [{path}.NAME]"))
        }
        schema if path.is_empty() => (schema, "to the top of the file, before any [heading]".to_owned()),
        schema => (schema, format!("under [{path}]")),
    };
    let Some(properties) = table["properties"].as_object() else { return };
    if properties.contains_key(key) {
        homes.push(heading);
    }
    for (name, inner) in properties.iter().filter(|_| !path.contains('.')) {
        find_homes(inner, format!("{path}.{name}").trim_start_matches('.'), key, homes);
    }
}

/// The plain schemas that a value may match one of.
fn options(schema: &Schema) -> Vec<&Schema> {
    match ["anyOf", "oneOf", "allOf"].iter().find_map(|key| schema.get(key)?.as_array()) {
        Some(choices) => choices.iter().flat_map(options).collect(),
        None => vec![schema],
    }
}

fn words<'s>(options: &[&'s Schema]) -> Vec<&'s str> {
    let each = |option: &&'s Schema| option["enum"].as_array().into_iter().flatten().chain([&option["const"]]);
    options.iter().flat_map(each).filter_map(Schema::as_str).collect()
}

fn wanted(options: &[&Schema]) -> String {
    let describe = |option: &&Schema| match option["type"].as_str() {
        _ if !words(&[option]).is_empty() => words(&[option]).iter().map(|word| format!("\"{word}\"")).collect(),
        Some("array") if option["maxItems"] == 2 => vec!["a pair of numbers".to_owned()],
        Some(kind) => vec![
            match kind {
                "string" => "text in quotes",
                "integer" => "a whole number, 0 or more",
                "boolean" => "true or false",
                "array" => "a list",
                "object" => "a table",
                _ => "a number",
            }
            .to_owned(),
        ],
        None => Vec::new(),
    };
    list(options.iter().flat_map(describe), "or")
}

fn example(schema: &Schema) -> String {
    match schema["type"].as_str() {
        Some("string") => format!("\"{}\"", words(&[schema]).first().unwrap_or(&"…")),
        Some("array") if schema["maxItems"] == 2 => "[0, 1]".to_owned(),
        Some("array") => format!("[{}]", example(options(&schema["items"])[0])),
        Some("object") => match schema["properties"].as_object() {
            Some(keys) if keys.contains_key("rate") => "{ rate = 0.5 }".to_owned(),
            Some(keys) => format!("{{ {} = … }}", keys.keys().next().map_or("", String::as_str)),
            None => format!("{{ x = {} }}", example(options(&schema["additionalProperties"])[0])),
        },
        Some("boolean") => "true".to_owned(),
        Some("integer") => "10".to_owned(),
        _ => "0.5".to_owned(),
    }
}

/// Some value that the schema allows, to stand where a bad one cannot be left out.
fn placeholder(schema: &Schema) -> Value {
    let schema = options(schema)[0];
    match schema["type"].as_str() {
        Some("string") => (*words(&[schema]).first().unwrap_or(&"1")).into(),
        Some("array") if schema["maxItems"] == 2 => vec![-1e100, 1e100].into(),
        Some("array") => Value::Array(Vec::new()),
        Some("object") => {
            let required = schema["required"].as_array().into_iter().flatten().filter_map(Schema::as_str);
            Value::Table(required.map(|key| (key.to_owned(), placeholder(&schema["properties"][key]))).collect())
        }
        Some("boolean") => true.into(),
        _ => 1.into(),
    }
}
