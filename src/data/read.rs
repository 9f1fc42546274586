//! Tables from delimited text: one pass over the file, with its blocks parsed side by side.

use std::collections::{HashSet, VecDeque};
use std::io::Read;
use std::panic::resume_unwind;
use std::path::Path;
use std::sync::Arc;
use std::thread::{self, ScopedJoinHandle};

use super::blocks::Blocks;
use super::cells::Cells;
use super::column::{Sheet, unreadable_text};
use super::fields::Cursor;
use super::file::{open_regular, unreadable};
use super::layout::{Layout, no_rows};
use super::name::quote;
use super::{Column, MAX_FILE_BYTES, MAX_VALUES, Table, totals};
use crate::diagnostic::{Diagnostic, Source};
use crate::notation::count;

/// One thread reads, which keeps about this many parsing.
const BLOCKS_AHEAD: usize = 4;

/// The table in a file. `names` are the columns of a file with no header.
pub fn read_file(path: &Path, names: Option<&[String]>) -> Result<Table, Diagnostic> {
    let open = || open_regular(path, MAX_FILE_BYTES);
    read(&path.display().to_string(), open()?.limit() as usize, open, names, MAX_VALUES)
}

/// The table in a file that is already in memory.
pub fn read_bytes(name: &str, bytes: &[u8], names: Option<&[String]>) -> Result<Table, Diagnostic> {
    read(name, bytes.len(), || Ok(bytes), names, MAX_VALUES)
}

fn read<R: Read>(
    name: &str,
    length: usize,
    open: impl Fn() -> Result<R, Diagnostic>,
    names: Option<&[String]>,
    limit: usize,
) -> Result<Table, Diagnostic> {
    let mut blocks = Blocks::new(name, open()?);
    let head = blocks.head()?;
    let layout = Layout::of(&head.text, names).map_err(|fault| fault.within(&head))?;
    let width = layout.columns.len();

    let mut columns = vec![Vec::new(); width];
    let mut sheet = Sheet { separator: layout.separator, blocks: Vec::new() };
    let (mut last_row, mut unread, mut counted) = (None, length, false);
    each_block(blocks, &layout, limit, |cells| {
        let rows = cells.values.len() / width;
        unread = unread.saturating_sub(cells.block.text.len());
        let rows_to_come = rows + (unread as f64 * rows as f64 / cells.block.text.len() as f64) as usize;
        // A file that looks too large is first counted, keeping nothing, so that refusing it takes little memory.
        if !counted && (columns[0].len() + rows_to_come).saturating_mul(width) > limit {
            let mut again = Blocks::new(name, open()?);
            again.head()?;
            each_block(again, &layout, limit, |_| Ok(()))?;
            counted = true;
        }
        for (index, column) in columns.iter_mut().enumerate() {
            if column.is_empty() {
                column.reserve_exact((rows_to_come + rows_to_come / 16).min(limit / width));
            }
            column.extend(cells.values.chunks_exact(width).map(|row| row[index]));
        }
        if let Some(start) = cells.last_row {
            last_row = Some((cells.block.clone(), start));
        }
        sheet.blocks.push(cells.has_text.then_some(cells.block));
        Ok(())
    })?;

    let Some((block, start)) = last_row else { return Err(no_rows().within(&head)) };
    let last_span = Cursor::new(&block.text, layout.separator, start).row().span();
    let table = assemble(layout, &head, columns, Arc::new(sheet));
    totals::refuse(&table, |fault| fault.at(last_span).within(&block))?;
    Ok(table)
}

/// Hands over the cells of each block in the file's order, while the next blocks are parsed on other threads.
fn each_block<R: Read>(
    mut blocks: Blocks<R>,
    layout: &Layout,
    limit: usize,
    mut take: impl FnMut(Cells) -> Result<(), Diagnostic>,
) -> Result<(), Diagnostic> {
    let mut values = 0;
    let mut take = |cells: Result<Cells, Diagnostic>| {
        let cells = cells?;
        values += cells.values.len();
        if values > limit {
            let message = format!("this table has more values than the limit of {}", count(limit as u64));
            return Err(Diagnostic::error(message).help("keep fewer rows or columns").within(&cells.block));
        }
        take(cells)
    };
    blocks.skip(layout.body);
    // Most files are one block, and need no thread.
    if let Some(block) = blocks.next(layout.separator)? {
        take(Cells::read(block, 0, layout))?;
    }
    thread::scope(|scope| {
        let mut pending = VecDeque::new();
        let mut finish =
            |parsing: ScopedJoinHandle<_>| take(parsing.join().unwrap_or_else(|panic| resume_unwind(panic)));
        let mut index = 0;
        while let Some(block) = blocks.next(layout.separator)? {
            index += 1;
            let name = block.name.clone();
            let parsing = thread::Builder::new().spawn_scoped(scope, move || Cells::read(block, index, layout));
            pending.push_back(parsing.map_err(|error| unreadable(name, &error))?);
            if pending.len() > BLOCKS_AHEAD {
                pending.pop_front().map_or(Ok(()), &mut finish)?;
            }
        }
        pending.into_iter().try_for_each(finish)
    })
}

fn assemble(layout: Layout, head: &Arc<Source>, cells: Vec<Vec<f64>>, sheet: Arc<Sheet>) -> Table {
    let mut seen = HashSet::new();
    let repeats: Vec<bool> = layout.columns.iter().map(|plan| !seen.insert(&plan.name)).collect();
    let columns = layout.columns.into_iter().zip(cells).zip(repeats).map(|((plan, cells), repeats)| {
        let fault = if plan.name.contains(char::REPLACEMENT_CHARACTER) {
            Some(unreadable_text("this column's name"))
        } else {
            let twice = || Diagnostic::error(format!("more than one column is named {}", quote(&plan.name)));
            repeats.then(|| twice().help("give each column its own name"))
        };
        let fault = fault.map(|fault| fault.at(plan.span).within(head));
        Column::from_cells(plan.name, cells, plan.style, sheet.clone(), fault)
    });
    Table { numbered: layout.numbered, columns: columns.collect() }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_limit_counts_values_and_not_blank_lines() {
        let read = |text: &str| read("a.csv", text.len(), || Ok(text.as_bytes()), None, 6);
        assert_eq!(read("x,y\n1,2\n\n\n\n\n3,4\n# note\n5,6\n").unwrap().rows(), 3);
        let fault = read("x,y\n1,2\n3,4\n5,6\n7,8\n").unwrap_err();
        assert_eq!(fault.message, "this table has more values than the limit of 6");
    }
}
