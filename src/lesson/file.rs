//! One lesson's file. It is read only as far as it is needed: its heading, its outline or the whole lesson.

use std::borrow::Cow;
use std::cell::OnceCell;
use std::path::{Path, PathBuf};
use std::rc::Rc;
use std::sync::Arc;

use include_dir::{Dir, include_dir};

use super::copies::Copies;
use super::digest::short_digest;
use super::outline::Outline;
use super::read::{Reading, read_with};
use super::reader::Depth;
use super::references::References;
use super::{Lesson, MAX_FILE_BYTES};
use crate::data::read_text;
use crate::diagnostic::Diagnostic;
use crate::files::{Stamp, canonical_folder};

pub(super) static BUILT_IN: Dir = include_dir!("$CARGO_MANIFEST_DIR/lessons");

#[derive(Clone, Debug)]
pub struct LessonFile {
    /// `None` for a built-in lesson.
    folder: Option<Rc<Folder>>,
    name: PathBuf,
    /// What is read in place of the file and its tables.
    pub(super) copies: Option<Copies>,
    heading: OnceCell<Heading>,
    outline: OnceCell<Option<Arc<Outline>>>,
    stamp: OnceCell<Option<Stamp>>,
}

#[derive(Debug)]
struct Folder {
    /// As the user named it.
    named: PathBuf,
    canonical: OnceCell<PathBuf>,
}

/// The keys at the top of the file.
#[derive(Clone, Debug, Default, serde::Deserialize)]
#[serde(default)]
struct Heading {
    id: Option<String>,
    title: String,
    summary: String,
    part: Option<String>,
    /// Of the whole text.
    #[serde(skip)]
    digest: u32,
}

impl LessonFile {
    /// The file at a path that is relative to `folder`.
    pub(super) fn new(folder: &Path, path: &Path) -> Self {
        let path = folder.join(path);
        let folder = Folder::new(path.parent().unwrap_or(folder));
        Self::unread_in(Some(folder), path.file_name().unwrap_or_default().into())
    }

    pub(super) fn all_in(folder: &Path, names: Vec<PathBuf>) -> Vec<Self> {
        let folder = Folder::new(folder);
        names.into_iter().map(|name| Self::unread_in(Some(folder.clone()), name)).collect()
    }

    pub(super) fn built_in(name: PathBuf) -> Self {
        Self::unread_in(None, name)
    }

    fn unread_in(folder: Option<Rc<Folder>>, name: PathBuf) -> Self {
        Self { folder, name, copies: None, heading: OnceCell::new(), outline: OnceCell::new(), stamp: OnceCell::new() }
    }

    /// The same file, to be read afresh.
    pub(super) fn unread(&self) -> Self {
        self.with_copies(self.copies.clone())
    }

    pub(super) fn with_copies(&self, copies: Option<Copies>) -> Self {
        Self { copies, ..Self::unread_in(self.folder.clone(), self.name.clone()) }
    }

    pub fn is_built_in(&self) -> bool {
        self.folder.is_none()
    }

    pub(super) fn is_same(&self, other: &Self) -> bool {
        self.name == other.name && self.canonical_folder() == other.canonical_folder()
    }

    /// Whether it stands in for a built-in lesson, by having that one's `id` or the very name of its file.
    pub(super) fn is_copy_of(&self, other: &Self) -> bool {
        other.is_built_in() && (self.name == other.name || self.id() == other.id())
    }

    /// As the user named it. `None` for a built-in lesson.
    pub(super) fn folder(&self) -> Option<&Path> {
        Some(&self.folder.as_ref()?.named)
    }

    /// The folder's absolute path. `None` for a built-in lesson.
    pub fn canonical_folder(&self) -> Option<&Path> {
        let folder = self.folder.as_ref()?;
        Some(folder.canonical.get_or_init(|| canonical_folder(&folder.named)))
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
        Some(self.folder()?.join(&self.name))
    }

    /// A built-in lesson's is its bare name.
    pub fn id(&self) -> Option<&str> {
        if self.is_built_in() { Some(self.bare_name()) } else { self.heading().id.as_deref() }
    }

    /// The title, or the file's name where that cannot be read.
    pub fn title(&self) -> &str {
        let title = &self.heading().title;
        if title.is_empty() { self.stem() } else { title }
    }

    pub fn summary(&self) -> &str {
        &self.heading().summary
    }

    /// The part of the course that starts here, if one does.
    pub fn part(&self) -> Option<&str> {
        self.heading().part.as_deref().filter(|part| !part.trim().is_empty())
    }

    /// A digest of the whole text.
    pub fn digest(&self) -> u32 {
        self.heading().digest
    }

    /// `None` for a built-in lesson, and for a file that is gone.
    pub fn stamp(&self) -> Option<Stamp> {
        *self.stamp.get_or_init(|| match &self.copies {
            Some(copies) => copies.stamp(&self.path()?),
            None => Stamp::of(&self.path()?),
        })
    }

    /// `None` if the file is not TOML in the shape of a lesson.
    pub fn outline(&self) -> Option<&Arc<Outline>> {
        let parse = || Outline::parse(&self.text().ok()?, &|file| self.path_to_read(file.as_ref()));
        self.outline.get_or_init(|| parse().map(Arc::new)).as_ref()
    }

    /// The lesson's own file, and then those of its tables.
    pub fn sources(&self) -> Vec<PathBuf> {
        let Some(own) = self.path() else { return Vec::new() };
        let tables = self.outline().into_iter().flat_map(|outline| outline.table_files.clone());
        [own].into_iter().chain(tables).collect()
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

    pub(super) fn read(&self, references: References, depth: Depth) -> Reading {
        let name = self.path().unwrap_or_else(|| self.name.clone()).display().to_string();
        let depth = if self.is_built_in() && matches!(depth, Depth::Open) { Depth::Trusted } else { depth };
        match self.text() {
            Ok(text) => read_with(&name, &text, &|file| self.path_to_read(file.as_ref()), references, depth),
            Err(fault) => Reading { lesson: None, faults: vec![fault], claims: 0, files: Vec::new() },
        }
    }

    /// The lesson apart from any course, or its errors.
    pub fn open(&self) -> Result<Lesson, Vec<Diagnostic>> {
        self.read(References::default(), Depth::Open).opened()
    }

    /// Where to read a file whose path is relative to the lesson.
    fn path_to_read(&self, file: &Path) -> PathBuf {
        let path = self.folder().unwrap_or(Path::new("")).join(file);
        self.copies.as_ref().and_then(|copies| copies.path(&path)).unwrap_or(path)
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

    pub fn text(&self) -> Result<Cow<'static, str>, Diagnostic> {
        if self.is_built_in() {
            return Ok(BUILT_IN.get_file(&self.name).and_then(|file| file.contents_utf8()).unwrap_or_default().into());
        }
        read_text(&self.path_to_read(&self.name), MAX_FILE_BYTES).map(Cow::Owned)
    }
}

impl Folder {
    fn new(named: &Path) -> Rc<Self> {
        Rc::new(Self { named: named.to_owned(), canonical: OnceCell::new() })
    }
}

impl Reading {
    /// The lesson, or its errors.
    pub fn opened(self) -> Result<Lesson, Vec<Diagnostic>> {
        self.lesson.ok_or_else(|| self.faults.into_iter().filter(Diagnostic::is_error).collect())
    }
}
