//! The rows that a descent uses: only the columns that its formulas read, and only the rows that have all of them.

use std::sync::{Arc, OnceLock};

use crate::data::Table;
use crate::diagnostic::Diagnostic;
use crate::formula::{Leaf, Range, Rows};

#[derive(Clone, Debug)]
pub struct Observations {
    pub columns: Vec<Arc<Vec<f64>>>,
    pub count: usize,
    pub left_out: usize,
    /// Each row's index in its table, unless that is its own.
    places: Option<Vec<u32>>,
    ranges: OnceLock<Vec<Range>>,
}

/// How a column is standardized.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Scale {
    pub mean: f64,
    pub sd: f64,
}

/// The whole column that a leaf names, with NaN for a gap. `all` has every leaf that is read along with it.
pub fn read_column(table: &Table, leaf: &Leaf, all: &[&Leaf]) -> Result<Arc<Vec<f64>>, Diagnostic> {
    match (table.column(leaf.name()), leaf) {
        (Some(column), Leaf::Matches { column: name, text }) => {
            let compared = all.iter().filter_map(|other| match other {
                Leaf::Matches { column, text } if column == name => Some(text.as_str()),
                _ => None,
            });
            column.matches_among(text, &compared.collect::<Vec<_>>()).map(Arc::new)
        }
        (Some(column), _) => column.numbers(),
        (None, Leaf::Name(name)) if name == "row" => Ok(Arc::new((1..=table.rows()).map(|row| row as f64).collect())),
        (None, _) => Err(Diagnostic::error(format!("this table has no column `{}`", leaf.name()))
            .help("give it the columns that `data` has")
            .suggest(leaf.name(), table.names())),
    }
}

impl Observations {
    /// The rows, of a table with so many, that have a value in each of these columns.
    pub fn complete(columns: Vec<Arc<Vec<f64>>>, count: usize) -> Result<Self, Diagnostic> {
        let all = Self { columns, count, left_out: 0, places: None, ranges: OnceLock::new() };
        let gapped: Vec<_> =
            all.columns.iter().filter(|column| column.iter().fold(false, |gap, value| gap | value.is_nan())).collect();
        let kept = if gapped.is_empty() {
            all
        } else {
            let kept = all.those(|row| gapped.iter().all(|column| !column[row].is_nan()));
            Self { left_out: all.count - kept.count, ..kept }
        };
        match (kept.count, kept.left_out) {
            (0, 0) => Err(Diagnostic::error("this table has no rows").help("add some")),
            (0, _) => Err(Diagnostic::error("no row has a value in every column that is used")
                .help("fill the gaps, or use other columns")),
            _ => Ok(kept),
        }
    }

    pub fn those(&self, is_kept: impl Fn(usize) -> bool) -> Self {
        self.subset((0..self.count as u32).filter(|row| is_kept(*row as usize)).collect())
    }

    pub fn subset(&self, rows: Vec<u32>) -> Self {
        Self {
            columns: self.columns.iter().map(|column| pick(column, &rows)).collect(),
            count: rows.len(),
            left_out: self.left_out,
            places: Some(rows.into_iter().map(|row| self.number(row as usize) as u32 - 1).collect()),
            ranges: OnceLock::new(),
        }
    }

    /// These rows' part of one more column of their table.
    pub fn part_of(&self, column: Arc<Vec<f64>>) -> Arc<Vec<f64>> {
        self.places.as_ref().map_or_else(|| column.clone(), |places| pick(&column, places))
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
        self.ranges.take();
    }
}

fn pick(column: &[f64], rows: &[u32]) -> Arc<Vec<f64>> {
    Arc::new(rows.iter().map(|row| column[*row as usize]).collect())
}

impl Scale {
    /// The standard deviation is over n.
    pub fn of(values: &[f64]) -> Self {
        let count = values.len() as f64;
        let mean = values.iter().sum::<f64>() / count;
        Self { mean, sd: (values.iter().map(|value| (value - mean) * (value - mean)).sum::<f64>() / count).sqrt() }
    }

    /// A column that never varies becomes 0.
    pub fn apply(self, raw: f64) -> f64 {
        if self.sd == 0.0 { 0.0 } else { (raw - self.mean) / self.sd }
    }

    pub fn undo(self, scaled: f64) -> f64 {
        scaled * self.sd + self.mean
    }
}
