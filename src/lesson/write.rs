//! Writes an experiment as a lesson file that reproduces it.

use std::fmt::Write;
use std::path::Path;

use serde::Serialize;
use toml::{Table, Value};

use super::{Display, DisplayKeys, Labelled, Lesson, Recipe};
use crate::descent::Changes;
use crate::diagnostic::Diagnostic;

/// A lesson of one cell with these runs. `lesson` gives its title and its tables. A data file under `folder`, where the
/// lesson will be kept, gets a relative path, so that the two can move together.
pub fn to_toml(
    lesson: &Lesson,
    text: &str,
    runs: &[Labelled],
    display: &Display,
    folder: Option<&Path>,
) -> Result<String, Diagnostic> {
    let mut toml = format!("title = {}\n", Value::from(lesson.title.as_str()));
    let used = |name: &String| runs.iter().any(|run| run.settings.keys.tables().any(|table| table == name));
    for (name, recipe) in lesson.recipes.iter().filter(|(name, _)| used(name)) {
        let file = recipe.path.as_ref().map(|path| path_as_text(path, folder)).transpose()?;
        let recipe = Recipe { file, ..recipe.keys.clone() };
        section(&mut toml, &format!("[data.{}]", key(name)), table(&recipe));
    }
    section(&mut toml, "[[cell]]", Table::from_iter([("text".to_owned(), text.into())]));

    let main = &runs[0].settings;
    let shown = DisplayKeys {
        label: Some(runs[0].label.clone()).filter(|label| label != "main"),
        ..display.keys(&runs.iter().map(|run| &*run.settings).collect::<Vec<_>>())
    };
    section(&mut toml, "[cell.descent]", effective(&main.keys).into_iter().chain(table(&shown)).collect());

    // A compared run inherits what it does not name, so it names each of its settings that would come out otherwise.
    for run in &runs[1..] {
        let (own, inherited) = (&run.settings.keys, table(&main.keys));
        let switched_off = Changes { tolerance: Some(0.0), penalty: Some("0".to_owned()), ..Changes::default() };
        let mut spelled = switched_off.with(&run.settings.spelled_out());
        for name in main.keys.bounds.iter().flat_map(|bounds| bounds.keys()) {
            spelled.bounds.get_or_insert_default().entry(name.clone()).or_insert([f64::NEG_INFINITY, f64::INFINITY]);
        }
        let named = table(own);
        let differs =
            |(key, value): &(String, Value)| inherited.get(key).map_or(named.contains_key(key), |old| old != value);
        let keys = effective(&spelled).into_iter().filter(differs);
        section(
            &mut toml,
            "[[cell.compare]]",
            [("label".to_owned(), run.label.as_str().into())].into_iter().chain(keys).collect(),
        );
    }
    Ok(toml)
}

/// TOML holds only Unicode. Where the absolute path has other bytes, one that starts with `..` may get round them.
fn path_as_text(file: &Path, folder: Option<&Path>) -> Result<String, Diagnostic> {
    let below = folder.and_then(|folder| file.strip_prefix(folder).ok());
    let from_above = || {
        let (folder, file) = (folder?.canonicalize().ok()?, file.canonicalize().ok()?);
        let mut ancestors = folder.ancestors().enumerate();
        let (levels, rest) = ancestors.find_map(|(levels, above)| Some((levels, file.strip_prefix(above).ok()?)))?;
        Some("../".repeat(levels) + rest.to_str()?)
    };
    below.and_then(Path::to_str).or(file.to_str()).map(str::to_owned).or_else(from_above).ok_or_else(|| {
        Diagnostic::error(format!("a lesson cannot name `{}`, whose path is not UTF-8", file.display()))
            .help("write the lesson in that file's folder, or rename what is not UTF-8")
    })
}

/// The keys that have an effect, since a lesson may hold no other.
fn effective(keys: &Changes) -> Table {
    table(keys).into_iter().filter(|(key, _)| keys.ignores(key).is_none()).collect()
}

fn table(keys: &impl Serialize) -> Table {
    Table::try_from(keys).unwrap_or_default()
}

fn section(toml: &mut String, heading: &str, keys: Table) {
    let _ = writeln!(toml, "\n{heading}");
    for (name, value) in keys {
        let _ = writeln!(toml, "{name} = {value}");
    }
}

/// A name as a TOML key, in quotes if it needs them.
pub(super) fn key(name: &str) -> String {
    let bare = !name.is_empty() && name.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"_-".contains(&byte));
    if bare { name.to_owned() } else { serde_json::Value::from(name).to_string() }
}
