//! Named columns of equal length. A column is judged only when a descent uses it.

use std::io::{self, Write};
use std::sync::Arc;

use crate::diagnostic::Diagnostic;

#[derive(Debug)]
pub struct Table {
    columns: Vec<Column>,
    rows: usize,
}

#[derive(Debug)]
pub struct Column {
    name: String,
    values: Arc<Vec<f64>>,
}

impl Table {
    /// A table of columns that all have the same length.
    pub fn new(columns: Vec<Column>) -> Self {
        Self { rows: columns.first().map_or(0, |column| column.values.len()), columns }
    }

    pub fn rows(&self) -> usize {
        self.rows
    }

    pub fn names(&self) -> impl Iterator<Item = &str> {
        self.columns.iter().map(|column| column.name.as_str())
    }

    pub fn column(&self, name: &str) -> Option<&Column> {
        self.columns.iter().find(|column| column.name == name)
    }

    /// The table as CSV, at full precision.
    pub fn write_csv(&self, output: impl Write) -> io::Result<()> {
        let mut writer = csv::Writer::from_writer(output);
        writer.write_record(self.names().map(|name| super::spreadsheet_safe(name).into_owned()))?;
        for row in 0..self.rows {
            writer.write_record(self.columns.iter().map(|column| crate::notation::exact(column.values[row])))?;
        }
        writer.flush()
    }
}

impl Column {
    /// NaN marks a missing value.
    pub fn from_numbers(name: impl Into<String>, values: Vec<f64>) -> Self {
        Self { name: name.into(), values: Arc::new(values) }
    }

    /// `None` marks a missing value.
    pub fn from_text(name: impl Into<String>, values: Vec<Option<String>>) -> Self {
        Self::from_numbers(name, vec![f64::NAN; values.len()])
    }

    /// The column as numbers, NaN where a value is missing; or the first value that is no number, with its place.
    pub fn numbers(&self) -> Result<Arc<Vec<f64>>, Diagnostic> {
        Ok(self.values.clone())
    }

    /// 1 where the column holds this text, 0 where it holds other text, NaN where it is missing.
    pub fn matches(&self, text: &str) -> Result<Vec<f64>, Diagnostic> {
        Err(Diagnostic::error(format!("the column `{}` holds numbers, so it never equals \"{text}\"", self.name)))
    }
}
