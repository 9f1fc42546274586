//! The rows and columns that arithmetic may fill, and the ways to set clauses out in them.

use super::clause::Clause;
use crate::notation::{Charset, Line, Role};

/// The columns between two clauses on a line.
const GAP: usize = 2;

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
        let column =
            |index: usize| rows.iter().filter_map(|row| row.get(index)).map(|clause| self.columns_for(clause)).max();
        let widths: Vec<usize> = (0..).map_while(column).map(|width| width + GAP).collect();
        let line = |row: &Vec<Clause>| {
            let (mut line, mut start) = (Line::default(), 0);
            for (clause, width) in row.iter().zip(&widths) {
                line = line.padded(start).join(&clause.line.spelled(self.charset));
                start += width;
            }
            line
        };
        (widths.iter().sum::<usize>() <= self.columns + GAP).then(|| rows.iter().map(line).collect())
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
        let mut lines: Vec<Line> = clauses.take(self.rows).map(|clause| clause.line).collect();
        if let Some(last) = lines.last_mut().filter(|_| more > 0) {
            let counted = last.clone().and(format!("  and {more} more"), Role::Faint);
            if counted.spelled(self.charset).width() <= self.columns {
                *last = counted;
            }
        }
        lines.iter().map(|line| line.fitted(self.columns, self.charset)).collect()
    }
}
