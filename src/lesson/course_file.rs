//! `course.toml`, which names a course and lists its lessons.

use std::ops::Range;
use std::path::Path;
use std::sync::Arc;

use indexmap::IndexMap;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use toml::Spanned;

use super::MAX_FILE_BYTES;
use super::document::{parse, swallowed_commands};
use crate::data::read_text;
use crate::diagnostic::{Diagnostic, Source};

pub const COURSE_FILE: &str = "course.toml";
const KEYS: [&str; 4] = ["id", "title", "lessons", "glossary"];
const EXAMPLE: &str = r#"write it like lessons = ["builtin:rolling-downhill", "houses.toml"]"#;

/// A course for downhill, the notebook that teaches gradient descent.
#[derive(Deserialize, JsonSchema)]
#[schemars(rename = "Course")]
pub(super) struct Keys {
    /// What saved progress knows the course by, so that a copy of its folder is still the same course.
    id: Option<String>,
    /// The course's name, in the menu and on a handout.
    title: Option<String>,
    /// The lessons to offer, in order: files, relative to this one, or built-in lessons such as "builtin:momentum".
    #[schemars(with = "Vec<String>")]
    lessons: Vec<Spanned<String>>,
    /// Terms with their meanings, in Markdown. They are added to the notebook's glossary.
    #[schemars(with = "Option<IndexMap<String, String>>")]
    glossary: Option<IndexMap<String, Spanned<String>>>,
}

/// What a course says of itself.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub(super) struct About {
    pub id: Option<String>,
    pub title: Option<String>,
    pub glossary: IndexMap<String, String>,
}

pub(super) struct CourseFile {
    pub about: About,
    /// At least one, each with its place in the source.
    pub lessons: Vec<(String, Range<usize>)>,
    pub source: Arc<Source>,
}

impl CourseFile {
    /// `None` if the folder has no `course.toml`, or has a lesson of that name.
    pub fn read(folder: &Path) -> Result<Option<Self>, Diagnostic> {
        let path = folder.join(COURSE_FILE);
        if path.symlink_metadata().is_err() {
            return Ok(None);
        }
        let source = Source::new(path.display().to_string(), read_text(&path, MAX_FILE_BYTES)?);
        Self::parse(&source).map_err(|fault| fault.within(&source))
    }

    fn parse(source: &Arc<Source>) -> Result<Option<Self>, Diagnostic> {
        let text = &source.text;
        if text.lines().any(|line| line.trim_start().starts_with("[[cell]]")) {
            return Ok(None);
        }
        let (document, faults) = parse(text);
        faults.into_iter().next().map_or(Ok(()), Err)?;
        let Some(table) = document.as_ref().and_then(|document| document.get_ref().as_table()) else { return Ok(None) };
        if table.contains_key("cell") {
            return Ok(None);
        }
        if let Some(key) = table.keys().find(|key| !KEYS.contains(&&**key.get_ref())) {
            let fault = Diagnostic::error(format!("unknown key `{}`", key.get_ref())).at(key.span());
            return Err(fault.help("a course has id, title, lessons and glossary").suggest(key.get_ref(), KEYS));
        }
        if !table.contains_key("lessons") {
            return Err(Diagnostic::error("a course needs `lessons`, above any [heading]").help(EXAMPLE));
        }
        let keys: Keys = toml::from_str(text).map_err(|error| {
            let fault = Diagnostic::error(error.message()).at(error.span().unwrap_or_default());
            fault.help("`lessons` is a list of names in quotes, and every other value is text in quotes")
        })?;
        if keys.lessons.is_empty() {
            return Err(Diagnostic::error("a course needs at least one lesson").help(EXAMPLE));
        }
        let mut glossary = IndexMap::new();
        for (term, meaning) in keys.glossary.unwrap_or_default() {
            swallowed_commands(text, meaning.span()).map_or(Ok(()), Err)?;
            glossary.insert(term, meaning.into_inner());
        }
        let lessons = keys.lessons.iter().map(|name| (name.get_ref().clone(), name.span())).collect();
        Ok(Some(Self { about: About { id: keys.id, title: keys.title, glossary }, lessons, source: source.clone() }))
    }
}

/// The JSON Schema of `course.toml`.
pub fn course_schema() -> serde_json::Value {
    super::raw::schema_of::<Keys>()
}
