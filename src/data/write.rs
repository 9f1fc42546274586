//! CSV output that a spreadsheet or a terminal takes for nothing but data.

use std::borrow::Cow;
use std::io::{self, Write};

use super::column::Column;
use super::table::Table;
use crate::notation::{exact, printable};

impl Table {
    /// The table as CSV, with numbers at full precision and `NA` for a missing value.
    pub fn write_csv(&self, output: impl Write) -> io::Result<()> {
        let mut writer = csv::Writer::from_writer(output);
        // The writer's own conversion would hide a closed pipe.
        let to_io = |error: csv::Error| match error.into_kind() {
            csv::ErrorKind::Io(error) => error,
            _ => io::ErrorKind::InvalidData.into(),
        };
        writer.write_record(self.names().map(|name| spreadsheet_safe(name).into_owned())).map_err(to_io)?;
        for row in 0..self.rows() {
            let fields = self.row_as_text(row).into_iter().map(|text| spreadsheet_safe(&text).into_owned());
            writer.write_record(fields).map_err(to_io)?;
        }
        writer.flush()
    }

    /// A row's values, written the same way.
    pub fn row_as_text(&self, row: usize) -> Vec<String> {
        let field = |column: &Column| match (column.number(row), column.text(row, &[])) {
            (Some(number), _) => exact(number),
            (None, Some(text)) => text.to_string(),
            (None, None) => "NA".to_owned(),
        };
        self.columns.iter().map(field).collect()
    }
}

/// One field of CSV output, free of control characters, and behind a `'` if a spreadsheet would run it as a formula.
/// Quoting is left to the CSV writer.
pub fn spreadsheet_safe(text: &str) -> Cow<'_, str> {
    let text = printable(text);
    let starts_formula = text.trim_start().starts_with(['=', '+', '-', '@', '＝', '＋', '－', '＠']);
    if starts_formula && !text.parse().is_ok_and(f64::is_finite) { format!("'{text}").into() } else { text }
}
