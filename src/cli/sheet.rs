//! Rows of text under a header, printed as an aligned table, as CSV or as JSON.

use std::io::Write;

use indexmap::IndexMap;

use super::results::Format;
use super::{Console, Outcome};
use crate::data::spreadsheet_safe;

pub struct Sheet {
    pub header: Vec<String>,
    pub rows: Vec<Vec<String>>,
}

impl Sheet {
    pub fn new<const N: usize>(header: [&str; N], rows: impl IntoIterator<Item = [String; N]>) -> Self {
        Self { header: header.map(str::to_owned).into(), rows: rows.into_iter().map(Vec::from).collect() }
    }

    pub fn print(&self, format: Format, console: &mut Console) -> Outcome {
        let all = || [&self.header].into_iter().chain(&self.rows);
        match format {
            Format::Table => console.table(&all().cloned().collect::<Vec<_>>()),
            Format::Csv => {
                let mut writer = csv::Writer::from_writer(Vec::new());
                for row in all() {
                    let fields = row.iter().map(|text| spreadsheet_safe(text).into_owned());
                    writer.write_record(fields).map_err(std::io::Error::from)?;
                }
                writer.flush()?;
                Ok(console.output.write_all(writer.get_ref())?)
            }
            Format::Json => {
                let records = self.rows.iter().map(|row| self.header.iter().zip(row).collect::<IndexMap<_, _>>());
                console.json(&records.collect::<Vec<_>>(), false)
            }
        }
    }
}
