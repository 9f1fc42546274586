//! A Markdown table in a terminal: columns where they fit, and else a short list for each row.

use pulldown_cmark::Alignment;

use crate::notation::{Charset, GUTTER, Line, Role, Span, column_widths, in_columns};

/// A column is not squeezed below this.
const NARROWEST: usize = 8;

pub struct Table {
    alignments: Vec<Alignment>,
    /// Row after row, the header first.
    cells: Vec<Line>,
}

impl Table {
    pub fn new(alignments: Vec<Alignment>) -> Self {
        Self { alignments, cells: Vec::new() }
    }

    pub fn push(&mut self, mut cell: Line) {
        if self.cells.len() < self.alignments.len() {
            let plain = |span: &&mut Span| span.role == Role::Plain;
            cell.0.iter_mut().filter(plain).for_each(|span| span.role = Role::Strong);
        }
        self.cells.push(cell);
    }

    pub fn lines(&self, columns: usize, charset: Charset) -> Vec<Line> {
        let Some(widths) = self.widths(columns, charset) else { return self.listed(columns, charset) };
        let mut lines = Vec::new();
        for (index, row) in self.rows().enumerate() {
            let cells: Vec<_> = row.iter().zip(&widths).map(|(cell, width)| cell.wrapped(*width, charset)).collect();
            let height = cells.iter().map(Vec::len).max().unwrap_or(0);
            lines.extend((0..height).map(|level| self.across(&cells, level, &widths)));
            if index == 0 {
                let rules: Vec<_> = widths.iter().map(|width| charset.pick("─", "-").repeat(*width)).collect();
                lines.push(Line::new(rules.join(&" ".repeat(GUTTER)), Role::Faint));
            }
        }
        lines
    }

    fn rows(&self) -> impl Iterator<Item = &[Line]> {
        self.cells.chunks(self.alignments.len().max(1))
    }

    /// Each column's own width, with the widest cut down until all fit.
    fn widths(&self, columns: usize, charset: Charset) -> Option<Vec<usize>> {
        let widths = column_widths(self.rows().map(|row| row.iter().map(|cell| cell.spelled(charset).width().max(1))));
        let widest = widths.iter().copied().max()?.min(columns).max(NARROWEST);
        let total = |cap: usize| widths.iter().map(|width| cap.min(*width) + GUTTER).sum::<usize>() - GUTTER;
        let cap = (NARROWEST..=widest).rev().find(|cap| total(*cap) <= columns)?;
        Some(widths.iter().map(|width| cap.min(*width)).collect())
    }

    /// One line of a row whose cells are wrapped.
    fn across(&self, cells: &[Vec<Line>], level: usize, widths: &[usize]) -> Line {
        let mut parts = Vec::new();
        for ((cell, width), alignment) in cells.iter().zip(widths).zip(&self.alignments) {
            let part = cell.get(level).cloned().unwrap_or_default();
            let spare = if part.0.is_empty() { 0 } else { width.saturating_sub(part.width()) };
            let shift = match alignment {
                Alignment::Right => spare,
                Alignment::Center => spare / 2,
                Alignment::Left | Alignment::None => 0,
            };
            parts.push(Line::default().padded(shift).join(&part));
        }
        in_columns(&parts, widths)
    }

    fn listed(&self, columns: usize, charset: Charset) -> Vec<Line> {
        let header = self.rows().next().unwrap_or_default();
        let labels: Vec<Line> = header.iter().map(|label| label.fitted(columns / 2, charset)).collect();
        let record = |row: &[Line]| -> Vec<Line> {
            let filled = labels.iter().zip(row).filter(|(_, cell)| !cell.0.is_empty());
            filled
                .flat_map(|(label, cell)| label.clone().and(": ", Role::Faint).join(cell).wrapped(columns, charset))
                .collect()
        };
        let records: Vec<_> = self.rows().skip(1).map(record).filter(|lines| !lines.is_empty()).collect();
        records.join(&Line::default())
    }
}
