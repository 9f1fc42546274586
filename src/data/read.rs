//! Tables from delimited text.

use std::path::Path;

use super::{Column, MAX_FILE_BYTES, Table, decode, read_regular};
use crate::diagnostic::Diagnostic;

/// The table in a file. `names` are the columns of a file with no header.
pub fn read_file(path: &Path, names: Option<&[String]>) -> Result<Table, Diagnostic> {
    read_bytes(&path.display().to_string(), &read_regular(path, MAX_FILE_BYTES)?, names)
}

/// The table in a file that is already in memory.
pub fn read_bytes(name: &str, bytes: &[u8], names: Option<&[String]>) -> Result<Table, Diagnostic> {
    let text = decode(bytes);
    let fault = |error: csv::Error| Diagnostic::error(format!("{name}: {error}"));
    let mut reader = csv::ReaderBuilder::new().has_headers(names.is_none()).from_reader(text.as_bytes());
    let names = match names {
        Some(names) => names.to_vec(),
        None => reader.headers().map_err(fault)?.iter().map(str::to_owned).collect(),
    };
    let mut columns = vec![Vec::new(); names.len()];
    for record in reader.records() {
        for (column, field) in columns.iter_mut().zip(&record.map_err(fault)?) {
            column.push(field.parse().unwrap_or(f64::NAN));
        }
    }
    Ok(Table::new(names.into_iter().zip(columns).map(|(name, values)| Column::from_numbers(name, values)).collect()))
}
