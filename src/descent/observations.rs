//! The rows that a descent uses: only the columns that its formulas read, and only the rows that have all of them.

use std::sync::{Arc, OnceLock};

use super::Scale;
use crate::data::Table;
use crate::diagnostic::Diagnostic;
use crate::formula::{Leaf, Range, Rows};

#[derive(Clone, Debug)]
pub(super) struct Observations {
    pub columns: Vec<Arc<Vec<f64>>>,
    pub count: usize,
    pub left_out: usize,
    /// Each row's index in its table, unless that is its own.
    places: Option<Vec<u32>>,
    ranges: OnceLock<Vec<Range>>,
}

impl Observations {
    /// One column for each leaf, which names a column of the table or `row`.
    pub fn read<'a>(table: &Table, leaves: impl Iterator<Item = &'a Leaf>) -> Result<Self, Diagnostic> {
        let leaves: Vec<&Leaf> = leaves.collect();
        let compared_with = |name: &String| -> Vec<&str> {
            let text = |leaf: &&'a Leaf| match leaf {
                Leaf::Matches { column, text } if column == name => Some(text.as_str()),
                _ => None,
            };
            leaves.iter().filter_map(text).collect()
        };
        let read = |leaf: &Leaf| match (leaf.name().and_then(|name| table.column(name)), leaf) {
            (Some(column), Leaf::Matches { column: name, text }) => {
                column.matches_among(text, &compared_with(name)).map(Arc::new)
            }
            (Some(column), _) => column.numbers(),
            (None, Leaf::Name(name)) if name == "row" => {
                Ok(Arc::new((1..=table.rows()).map(|row| row as f64).collect()))
            }
            (None, _) => {
                let name = leaf.name().unwrap_or_default();
                Err(Diagnostic::error(format!("this table has no column `{name}`"))
                    .help("give it the columns that `data` has")
                    .suggest(name, table.names()))
            }
        };
        let columns: Vec<Arc<Vec<f64>>> = leaves.iter().copied().map(read).collect::<Result<_, _>>()?;
        let all = Self { columns, count: table.rows(), left_out: 0, places: None, ranges: OnceLock::new() };
        let gapped: Vec<_> =
            all.columns.iter().filter(|column| column.iter().fold(false, |gap, value| gap | value.is_nan())).collect();
        let kept = if gapped.is_empty() {
            all
        } else {
            let whole = (0..all.count as u32).filter(|row| gapped.iter().all(|column| !column[*row as usize].is_nan()));
            let kept = all.subset(whole.collect());
            Self { left_out: all.count - kept.count, ..kept }
        };
        match (kept.count, kept.left_out) {
            (0, 0) => Err(Diagnostic::error("this table has no rows").help("add some")),
            (0, _) => Err(Diagnostic::error("no row has a value in every column that is used")
                .help("fill the gaps, or use other columns")),
            _ => Ok(kept),
        }
    }

    pub fn subset(&self, rows: Vec<u32>) -> Self {
        Self {
            columns: self
                .columns
                .iter()
                .map(|column| Arc::new(rows.iter().map(|row| column[*row as usize]).collect()))
                .collect(),
            count: rows.len(),
            left_out: self.left_out,
            places: Some(rows.into_iter().map(|row| self.number(row as usize) as u32 - 1).collect()),
            ranges: OnceLock::new(),
        }
    }

    pub fn all(&self) -> Rows<'static> {
        Rows::First(self.count)
    }

    /// The row's number in its table, from 1.
    pub fn number(&self, row: usize) -> usize {
        1 + self.places.as_ref().map_or(row, |places| places[row] as usize)
    }

    pub fn row(&self, row: usize) -> impl Iterator<Item = f64> {
        self.columns.iter().map(move |column| column[row])
    }

    pub fn ranges(&self) -> &[Range] {
        self.ranges.get_or_init(|| self.columns.iter().map(|column| Range::of(column.iter().copied())).collect())
    }

    pub fn standardize(&mut self, column: usize, scale: Scale) {
        self.columns[column] = Arc::new(self.columns[column].iter().map(|value| scale.apply(*value)).collect());
    }
}
