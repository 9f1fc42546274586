//! One lesson's file. It is read only as far as it is needed: its heading, its outline or the whole lesson.

use std::borrow::Cow;
use std::cell::OnceCell;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use include_dir::{Dir, include_dir};

use super::digest::short_digest;
use super::outline::Outline;
use super::read::{Reading, read};
use super::reader::Depth;
use super::{Lesson, MAX_FILE_BYTES};
use crate::data::{decode, read_regular};
use crate::diagnostic::{Diagnostic, Source};
use crate::files::Stamp;

pub(super) static BUILT_IN: Dir = include_dir!("$CARGO_MANIFEST_DIR/lessons");

#[derive(Clone, Debug)]
pub struct LessonFile {
    /// `None` for a built-in lesson.
    folder: Option<Arc<Path>>,
    name: PathBuf,
    heading: OnceCell<Heading>,
    outline: OnceCell<Option<Arc<Outline>>>,
    stamp: OnceCell<Option<Stamp>>,
}

/// The keys at the top of the file.
#[derive(Clone, Debug, Default, serde::Deserialize)]
#[serde(default)]
struct Heading {
    id: Option<String>,
    title: String,
    summary: String,
    /// Of the whole text.
    #[serde(skip)]
    digest: u32,
}

impl LessonFile {
    pub(super) fn new(folder: Option<Arc<Path>>, name: PathBuf) -> Self {
        Self { folder, name, heading: OnceCell::new(), outline: OnceCell::new(), stamp: OnceCell::new() }
    }

    pub fn name(&self) -> &Path {
        &self.name
    }

    /// The name without its extension.
    pub fn stem(&self) -> &str {
        self.name.file_stem().and_then(|stem| stem.to_str()).unwrap_or_default()
    }

    /// The stem without its leading number.
    pub fn bare_name(&self) -> &str {
        self.stem().trim_start_matches(|c: char| c.is_ascii_digit() || "-_. ".contains(c))
    }

    /// `None` for a built-in lesson.
    pub fn path(&self) -> Option<PathBuf> {
        Some(self.folder.as_ref()?.join(&self.name))
    }

    /// A built-in lesson's is its bare name.
    pub fn id(&self) -> Option<&str> {
        if self.folder.is_none() { Some(self.bare_name()) } else { self.heading().id.as_deref() }
    }

    /// The title, or the file's name where that cannot be read.
    pub fn title(&self) -> &str {
        let title = &self.heading().title;
        if title.is_empty() { self.stem() } else { title }
    }

    pub fn summary(&self) -> &str {
        &self.heading().summary
    }

    /// A digest of the whole text.
    pub fn digest(&self) -> u32 {
        self.heading().digest
    }

    /// `None` for a built-in lesson, and for a file that is gone.
    pub fn stamp(&self) -> Option<Stamp> {
        *self.stamp.get_or_init(|| Stamp::of(&self.path()?))
    }

    /// `None` if the file is not TOML in the shape of a lesson.
    pub fn outline(&self) -> Option<&Arc<Outline>> {
        self.outline.get_or_init(|| Outline::parse(&self.text().ok()?, self.folder()).map(Arc::new)).as_ref()
    }

    /// Whether this file, under any name, is the lesson or one of its tables.
    pub fn depends_on(&self, file: &Path) -> bool {
        let is_the_file = |source: &PathBuf| source.is_file() && same_file::is_same_file(file, source).unwrap_or(false);
        if self.path().as_ref().is_some_and(is_the_file) {
            return true;
        }
        match (self.outline(), file.file_name()) {
            (Some(outline), _) => outline.table_files.iter().any(is_the_file),
            // A lesson that cannot be parsed may use any file that it names.
            (None, Some(name)) => self.text().is_ok_and(|text| text.contains(&*name.to_string_lossy())),
            (None, None) => false,
        }
    }

    pub fn read(&self, depth: Depth) -> Reading {
        let name = self.path().unwrap_or_else(|| self.name.clone()).display().to_string();
        match self.text() {
            Ok(text) => read(&name, &text, self.folder(), depth),
            Err(fault) => Reading { lesson: None, faults: vec![fault], claims: 0, files: Vec::new() },
        }
    }

    /// The lesson, or its errors.
    pub fn open(&self) -> Result<Lesson, Vec<Diagnostic>> {
        self.read(Depth::Open).opened()
    }

    fn folder(&self) -> &Path {
        self.folder.as_deref().unwrap_or(Path::new(""))
    }

    fn heading(&self) -> &Heading {
        self.heading.get_or_init(|| {
            let text = self.text().unwrap_or_default();
            // What comes before the first table is quick to parse, and a fault further down does not spoil it.
            let top = text.split("\n[").next().unwrap_or_default();
            let heading = toml::from_str(top).or_else(|_| toml::from_str(&text)).unwrap_or_default();
            Heading { digest: short_digest(text.as_bytes()), ..heading }
        })
    }

    fn text(&self) -> Result<Cow<'static, str>, Diagnostic> {
        let Some(path) = self.path() else {
            return Ok(BUILT_IN.get_file(&self.name).and_then(|file| file.contents_utf8()).unwrap_or_default().into());
        };
        let text = decode(&read_regular(&path, MAX_FILE_BYTES)?).into_owned();
        match text.find(char::REPLACEMENT_CHARACTER) {
            None => Ok(text.into()),
            Some(at) => Err(Diagnostic::error("this file is not UTF-8 text")
                .at(at..at + 3)
                .help("save it as UTF-8")
                .within(&Source::new(path.display().to_string(), text))),
        }
    }
}

impl Reading {
    /// The lesson, or its errors.
    pub fn opened(self) -> Result<Lesson, Vec<Diagnostic>> {
        self.lesson.ok_or_else(|| self.faults.into_iter().filter(Diagnostic::is_error).collect())
    }
}
