//! The rows and columns that arithmetic may fill, and the ways to set clauses out in them.

use super::clause::Clause;
use crate::notation::{Charset, GUTTER, Line, Role, aligned_words, column_widths, in_columns};

#[derive(Clone, Copy)]
pub struct Page {
    pub rows: usize,
    pub columns: usize,
    pub charset: Charset,
    /// Whether to keep room for numbers to grow, so that the next step is likely to be set out as this one is.
    pub is_steady: bool,
}

impl Page {
    fn columns_for(self, clause: &Clause) -> usize {
        clause.columns(self.charset) - if self.is_steady { 0 } else { clause.slack }
    }

    /// The first of the ways to say something that fits on a line.
    pub fn first_fitting(self, ways: impl IntoIterator<Item = Clause>) -> Option<Line> {
        ways.into_iter().find(|way| self.columns_for(way) <= self.columns).map(|way| way.line.spelled(self.charset))
    }

    /// A line for each row of clauses, with the clauses in columns, unless that is too wide.
    pub fn table(self, rows: &[Vec<Clause>]) -> Option<Vec<Line>> {
        let mut widths = column_widths(rows.iter().map(|row| row.iter().map(|clause| self.columns_for(clause))));
        let spare = (self.columns + GUTTER).checked_sub(widths.iter().map(|width| width + GUTTER).sum())?;
        let spelled = |row: &Vec<Clause>| row.iter().map(|clause| clause.line.spelled(self.charset)).collect();
        let mut cells: Vec<Vec<Line>> = rows.iter().map(spelled).collect();
        if let Some(width) = widths.last_mut() {
            *width += spare;
        }
        for (column, width) in widths.iter().enumerate() {
            align_sums(cells.iter_mut().filter_map(|row| row.get_mut(column)).collect(), *width);
        }
        Some(cells.iter().map(|row| in_columns(row, &widths)).collect())
    }

    /// The clauses one after another, on as few lines as they fit, unless one is too wide for any.
    pub fn flow(self, clauses: impl IntoIterator<Item = Clause>) -> Option<Vec<Line>> {
        let mut lines: Vec<Clause> = Vec::new();
        for clause in clauses {
            let longer =
                lines.last().map(|last| last.clone().and(Clause::text(";  ", Role::Faint)).and(clause.clone()));
            match longer.filter(|longer| self.columns_for(longer) <= self.columns) {
                Some(longer) => *lines.last_mut()? = longer,
                None => lines.push(clause),
            }
        }
        lines.into_iter().map(|line| self.first_fitting([line])).collect()
    }

    /// The blocks one under another, if each fitted and they have the rows.
    pub fn stack(self, blocks: impl IntoIterator<Item = Option<Vec<Line>>>) -> Option<Vec<Line>> {
        let lines = blocks.into_iter().collect::<Option<Vec<_>>>()?.concat();
        (lines.len() <= self.rows).then_some(lines)
    }

    /// As many of the clauses as there are rows for, cut to fit, and a count of any others.
    pub fn some(self, clauses: impl ExactSizeIterator<Item = Clause>) -> Vec<Line> {
        let more = clauses.len().saturating_sub(self.rows);
        let mut lines: Vec<Line> = clauses.take(self.rows).map(|clause| clause.line.spelled(self.charset)).collect();
        align_sums(lines.iter_mut().collect(), self.columns);
        if let Some(last) = lines.last_mut().filter(|_| more > 0) {
            let counted = last.clone().and(format!("  and {more} more"), Role::Faint);
            if counted.spelled(self.charset).width() <= self.columns {
                *last = counted;
            }
        }
        lines.iter().map(|line| line.fitted(self.columns, self.charset)).collect()
    }
}

/// Puts sign under sign in lines that differ only in their names and numbers, if that keeps them within `columns`.
fn align_sums(mut lines: Vec<&mut Line>, columns: usize) {
    let signs = |line: &Line| {
        let is_sign = |word: &Line| !word.text().contains(char::is_alphanumeric);
        line.words().into_iter().map(|word| is_sign(&word).then(|| word.text())).collect::<Vec<_>>()
    };
    let patterns: Vec<_> = lines.iter().map(|line| signs(line)).collect();
    let mut first = 0;
    for group in patterns.chunk_by(|a, b| a == b) {
        let group = &mut lines[first..first + group.len()];
        first += group.len();
        let aligned = aligned_words(&group.iter().map(|line| (**line).clone()).collect::<Vec<_>>());
        if let Some(aligned) = aligned.filter(|aligned| aligned.iter().all(|line| line.width() <= columns)) {
            group.iter_mut().zip(aligned).for_each(|(line, new)| **line = new);
        }
    }
}
