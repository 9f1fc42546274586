//! Reads a lesson's text into a [`Lesson`], finding all of its faults in one go.

use std::collections::HashSet;
use std::path::Path;
use std::sync::Arc;

use serde::Deserialize;
use serde::de::DeserializeOwned;
use serde_json::Value as Schema;
use toml::de::ValueDeserializer;

use super::conform::Conformer;
use super::document::{Node, Place, parse};
use super::outline::{Locate, OutlineBuilder};
use super::parts::Parts;
use super::reader::{Depth, Reader, Shared};
use super::references::References;
use super::{Cell, FORMAT, Lesson, digest, raw};
use crate::diagnostic::{Diagnostic, Source};
use crate::prose::Macros;

/// Past this many faults, more would only bury the first.
pub(super) const MAX_FAULTS: usize = 100;

pub struct Reading {
    /// `None` if any fault is an error.
    pub lesson: Option<Lesson>,
    /// In the order of the file.
    pub faults: Vec<Diagnostic>,
    /// How many claims and solutions were tested.
    pub claims: usize,
    /// The data files that it names, whether or not they could be read.
    pub files: Vec<std::path::PathBuf>,
}

struct CellsRead {
    cells: Vec<Cell>,
    outline: OutlineBuilder,
    /// The digests of their ids.
    ids: HashSet<u64>,
}

/// Data files are relative to `folder`.
pub fn read(name: &str, text: &str, folder: &Path, depth: Depth) -> Reading {
    read_with(name, text, &|file| folder.join(file), References::default(), depth)
}

pub(super) fn read_with(name: &str, text: &str, locate: Locate, references: References, depth: Depth) -> Reading {
    let source = Source::new(name, text.replace("\r\n", "\n").replace('\r', "\n"));
    let mut reader = Reader::new(depth, Arc::new(Shared { references, ..Shared::default() }), Macros::default());
    let lesson = reader.lesson(&source.text, locate);
    let mut faults = reader.faults;
    faults.sort_by_key(|fault| fault.span.as_ref().filter(|_| fault.source.is_none()).map(|span| span.start));
    faults.dedup();
    let sound = !faults.iter().any(Diagnostic::is_error);
    if faults.len() > MAX_FAULTS {
        faults.sort_by_key(|fault| !fault.is_error());
        faults.truncate(MAX_FAULTS);
        faults.push(Diagnostic::warning(format!("only the first {MAX_FAULTS} faults are shown")));
    }
    Reading {
        files: lesson.iter().flat_map(|lesson| lesson.outline.table_files.clone()).collect(),
        lesson: lesson.filter(|_| sound),
        faults: faults.into_iter().map(|fault| fault.within(&source)).collect(),
        claims: reader.claims,
    }
}

impl Reader<'_> {
    fn lesson(&mut self, text: &str, locate: Locate) -> Option<Lesson> {
        let mut parts = Parts::new(text).map_err(|fault| self.faults.push(fault)).ok()?;
        let first_part = parts.text(0);
        let document = self.document(&first_part)?;
        let root = Place::root(text, &document);
        let mut conformer = Conformer::new(text);
        let value = self.value(&mut conformer, &document, raw::schema, "lesson")?;
        if let Some(format) =
            value.get("format").and_then(toml::Value::as_integer).filter(|format| *format != FORMAT as i64)
        {
            let help = if format == 0 { "write `format = 1`" } else { "it needs a newer downhill: upgrade to open it" };
            self.error(
                &root.get("format"),
                format!("this lesson has format {format}, and this downhill reads format {FORMAT}"),
                help,
            );
            return None;
        }
        let mut raw: raw::Lesson = self.typed_value(value, conformer)?;
        let repairs = self.fault_starts(0);
        parts.restore_columns(&mut raw, &root);

        if raw.id.as_ref().is_some_and(|id| id.trim().is_empty()) {
            self.error(&root.get("id"), "an `id` cannot be empty", "give it a short name");
        }
        let mut read = CellsRead { cells: Vec::new(), outline: OutlineBuilder::new(&raw, locate), ids: HashSet::new() };
        let recipes = self.tables(raw.data.unwrap_or_default(), &root.get("data"), locate);
        if raw.cell.is_empty() && self.faults.is_empty() {
            self.error(&root.get("cell"), "a lesson needs at least one cell", "add [[cell]], and under it text = '…'");
        }
        self.cells(raw.cell, &root.get("cell"), parts.end(0), &repairs, &mut read);
        drop(document);
        for part in 1..parts.count() {
            if self.errors_since(0) > MAX_FAULTS {
                break;
            }
            let (part_text, earlier_faults) = (parts.text(part), self.faults.len());
            let document = self.document(&part_text)?;
            let mut conformer = Conformer::new(text);
            let list = document.get_ref().get("cell")?;
            let value = self.value(&mut conformer, list, || &raw::schema()["properties"]["cell"], "cell")?;
            let cells = self.typed_value(value, conformer)?;
            let repairs = self.fault_starts(earlier_faults);
            self.cells(cells, &Place::root(text, &document).get("cell"), parts.end(part), &repairs, &mut read);
        }
        Some(Lesson {
            title: raw.title,
            summary: raw.summary.unwrap_or_default(),
            cells: read.cells,
            outline: Arc::new(read.outline.outline),
            tables: self.lesson.tables.clone(),
            recipes,
        })
    }

    fn document<'t>(&mut self, part: &'t str) -> Option<Node<'t>> {
        let (document, faults) = parse(part);
        self.faults.extend(faults);
        document
    }

    /// The node, held to its schema unless it is trusted. The schema is slow to build, so it is asked for only then.
    fn value(
        &self,
        conformer: &mut Conformer,
        node: &Node,
        schema: fn() -> &'static Schema,
        name: &str,
    ) -> Option<toml::Value> {
        match self.is_trusting() {
            true => toml::Value::deserialize(ValueDeserializer::from(node.clone())).ok(),
            false => conformer.value(node, schema(), name),
        }
    }

    /// Reports what the conformer found, and gives its value a type.
    fn typed_value<T: DeserializeOwned>(&mut self, value: toml::Value, conformer: Conformer) -> Option<T> {
        self.faults.extend(conformer.faults);
        self.dropped.extend(conformer.dropped);
        value.try_into().map_err(|error| self.faults.push(Diagnostic::error(error.message()).at(0..0))).ok()
    }

    fn fault_starts(&self, first: usize) -> Vec<usize> {
        self.faults[first..].iter().filter_map(|fault| Some(fault.span.as_ref()?.start)).collect()
    }

    fn errors_since(&self, first: usize) -> usize {
        self.faults[first..].iter().filter(|fault| fault.is_error()).count()
    }

    /// Reads one part's cells, the last of which ends at `end`. `repairs` are the places that the conformer changed.
    fn cells(&mut self, cells: Vec<raw::Cell>, list: &Place, end: usize, repairs: &[usize], read: &mut CellsRead) {
        let mut errors = self.errors_since(0);
        for (index, raw) in cells.iter().enumerate() {
            if errors > MAX_FAULTS {
                break;
            }
            let (earlier_faults, place, next) = (self.faults.len(), list.item(index), list.item(index + 1));
            let extent = place.span().start..if next.exists() { next.span().start } else { end };
            self.intact = !repairs.iter().any(|at| extent.contains(at));
            let cell = self.cell(raw, read.outline.push(raw).id.clone(), &place);
            if !read.ids.insert(digest(cell.id.as_bytes())) {
                self.error(
                    &place.get("id"),
                    format!("an earlier cell has the id `{}` too", cell.id),
                    "give each cell an id of its own",
                );
            }
            read.cells.push(cell);
            errors += self.errors_since(earlier_faults);
        }
    }
}
