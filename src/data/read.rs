//! Reads a table from a file: one pass over its rows, by the layout that its first rows show.

use std::collections::HashSet;
use std::path::Path;
use std::sync::Arc;

use super::column::{Column, ColumnBuilder, TextFile};
use super::file::{read_regular, table_text};
use super::header::Form;
use super::layout::{Heading, Layout, no_rows};
use super::name::quote;
use super::plain::{self, PlainRow};
use super::rows::Row;
use super::table::Table;
use super::{MAX_FILE_BYTES, MAX_VALUES, ReadOptions, totals};
use crate::diagnostic::{Diagnostic, Source};
use crate::notation::count;

pub fn read_file(path: &Path, options: ReadOptions) -> Result<Table, Diagnostic> {
    read_bytes(&path.display().to_string(), read_regular(path, MAX_FILE_BYTES)?, options)
}

/// The table in a file that is already in memory.
pub fn read_bytes(name: &str, bytes: impl Into<Vec<u8>>, options: ReadOptions) -> Result<Table, Diagnostic> {
    let source = table_text(name, bytes.into(), options.encoding.unwrap_or(encoding_rs::UTF_8))?;
    read_text(&source, options, MAX_VALUES).map_err(|fault| fault.within(&source))
}

pub(super) fn read_text(source: &Arc<Source>, options: ReadOptions, limit: usize) -> Result<Table, Diagnostic> {
    let layout = Layout::of(&source.text, options)?;
    let capacity = most_rows(&layout, limit)?;
    let mut builders: Vec<ColumnBuilder> =
        layout.columns.iter().map(|heading| ColumnBuilder::new(heading.decimal_mark, capacity)).collect();
    let (mut body, mut row, mut last_row) = (layout.body(), Row::default(), None);
    let (mut numbers, mut could_be_plain) = (PlainRow::new(), true);
    loop {
        if could_be_plain && let Some(next) = plain::read_row(&layout, body.at, &mut numbers) {
            builders
                .iter_mut()
                .zip(&numbers)
                .for_each(|(builder, (span, value))| builder.push_number(span.start, *value));
            last_row = numbers.last().map(|(span, _)| body.at..span.end);
            body.at = next;
        } else if !body.read_row(&mut row) {
            break;
        } else if layout.is_data(&row)? {
            builders.iter_mut().zip(&row.fields).for_each(|(builder, field)| builder.push(field));
            last_row = Some(row.span());
            could_be_plain = builders.iter().all(ColumnBuilder::is_numeric);
        }
    }
    let last_row = last_row.ok_or_else(no_rows)?;

    let encoding = options.encoding.unwrap_or(encoding_rs::UTF_8);
    let file = Arc::new(TextFile { source: source.clone(), separator: layout.sample.separator, encoding });
    let mut seen = HashSet::new();
    let mut columns: Vec<Column> = Vec::with_capacity(builders.len());
    for (heading, builder) in layout.columns.iter().zip(builders) {
        let fault = name_fault(heading, !seen.insert(&heading.name), &file);
        columns.push(builder.finish(heading.name.clone(), &file, fault));
    }
    totals::refuse(&columns, last_row)?;
    Ok(Table {
        columns,
        is_headerless: !layout.has_header() && options.names.is_none(),
        is_numbered: layout.header.form == Form::Comment,
    })
}

/// A bound on the rows of data. A table past the limit is refused here, before any of it is kept.
fn most_rows(layout: &Layout, limit: usize) -> Result<usize, Diagnostic> {
    let text = layout.sample.text;
    let lines = memchr::memchr_iter(b'\n', text.as_bytes()).count() + 1;
    let allowed = limit / layout.columns.len();
    if lines <= allowed {
        return Ok(lines.min(text.len() / layout.columns.len() + 1));
    }
    let (mut body, mut row, mut rows) = (layout.body(), Row::default(), 0);
    while body.read_row(&mut row) {
        rows += usize::from(layout.is_data(&row)?);
        if rows > allowed {
            let message = format!("this table has more values than the limit of {}", count(limit as u64));
            return Err(Diagnostic::error(message).help("keep fewer rows or columns"));
        }
    }
    Ok(rows)
}

/// Why a column cannot be used under its name.
fn name_fault(heading: &Heading, is_repeat: bool, file: &TextFile) -> Option<Diagnostic> {
    let fault = if heading.name.contains(char::REPLACEMENT_CHARACTER) {
        file.undecodable("this column's name")
    } else if is_repeat {
        Diagnostic::error(format!("more than one column is named {}", quote(&heading.name)))
            .help("give each column its own name")
    } else {
        return None;
    };
    Some(fault.at(heading.span.clone()).within(&file.source))
}
