//! Notices that part of the page has moved up or down, which the terminal can do without being sent it again.

use std::ops::Range;
use std::rc::Rc;

use ratatui::buffer::Cell;

/// A row of the screen. Frames share the rows that they have in common.
pub type Row = Rc<[Cell]>;

/// The columns at the left that are ignored in matching rows: the mark of the focus moves as the page scrolls. So does
/// a scrollbar, in the last column.
const MARGIN: usize = 2;

#[derive(Debug, PartialEq, Eq)]
pub struct Scroll {
    pub rows: Range<usize>,
    pub distance: usize,
    pub up: bool,
}

impl Scroll {
    /// The scroll that puts the most text in its new place, if any does. Both pages have the same number of rows.
    pub fn between(old: &[Row], new: &[Row]) -> Option<Self> {
        let [old, new] = [old, new].map(|page| page.iter().map(|row| text(row)).collect::<Vec<_>>());
        let changed: Vec<usize> = (0..new.len()).filter(|y| !new[*y].is_empty() && new[*y] != old[*y]).collect();
        let candidate = |(distance, up): (usize, bool)| {
            let source = |y: usize| if up { old.get(y + distance) } else { old.get(y.checked_sub(distance)?) };
            let moved = changed.iter().copied().filter(|y| source(*y) == Some(&new[*y]));
            let (first, last) = (moved.clone().next()?, moved.clone().next_back()?);
            let rows = if up { first..last + distance + 1 } else { first - distance..last + 1 };
            Some((moved.map(|y| new[y].len()).sum::<usize>(), Self { rows, distance, up }))
        };
        let moves = (1..new.len()).flat_map(|distance| [(distance, true), (distance, false)]);
        moves.filter_map(candidate).max_by_key(|(saved, _)| *saved).map(|(_, scroll)| scroll)
    }

    /// What the page's row shows after the scroll. Nothing, if it has just come into view.
    pub fn row<'a>(&self, page: &'a [Row], y: usize) -> Option<&'a Row> {
        if !self.rows.contains(&y) {
            return page.get(y);
        }
        let source = if self.up { y + self.distance } else { y.checked_sub(self.distance)? };
        page.get(source).filter(|_| self.rows.contains(&source))
    }
}

fn text(row: &[Cell]) -> String {
    let row = &row[..row.len().saturating_sub(1)];
    let end = row.iter().rposition(|cell| cell.symbol() != " ").map_or(0, |last| last + 1);
    row[..end].iter().skip(MARGIN).map(Cell::symbol).collect()
}
