//! Rows of text under a header, printed as an aligned table, as CSV or as JSON.

use std::io::{self, IsTerminal, Write};

use indexmap::{IndexMap, IndexSet};

use super::results::Format;
use super::{Console, Outcome};
use crate::data::spreadsheet_safe;
use crate::notation::list;
use crate::serve::Columns;

pub struct Sheet {
    pub header: Vec<String>,
    pub rows: Vec<Vec<String>>,
}

impl Sheet {
    pub fn new<const N: usize>(header: [&str; N], rows: impl IntoIterator<Item = [String; N]>) -> Self {
        Self { header: header.map(str::to_owned).into(), rows: rows.into_iter().map(Vec::from).collect() }
    }

    /// `values` has one for each row.
    pub fn add_column(&mut self, heading: impl Into<String>, values: impl Iterator<Item = impl ToString>) {
        self.header.push(heading.into());
        self.rows.iter_mut().zip(values).for_each(|(row, value)| row.push(value.to_string()));
    }

    /// Adds each column that any row's learner has from a gradebook.
    pub fn add_gradebook_columns<'a>(&mut self, learners: impl Iterator<Item = &'a Columns> + Clone) {
        let headings: IndexSet<&String> = learners.clone().flat_map(|columns| columns.0.keys()).collect();
        for heading in headings {
            self.add_column(heading, learners.clone().map(|columns| columns.get(heading).unwrap_or_default()));
        }
    }

    pub fn print(&self, format: Format, console: &mut Console) -> Outcome {
        let all = || [&self.header].into_iter().chain(&self.rows);
        match format {
            Format::Table => console.table(&all().cloned().collect::<Vec<_>>()),
            Format::Csv => {
                let mut writer = csv::Writer::from_writer(Vec::new());
                for row in all() {
                    let fields = row.iter().map(|text| spreadsheet_safe(text).into_owned());
                    writer.write_record(fields).map_err(io::Error::from)?;
                }
                writer.flush()?;
                // Without a byte-order mark, Excel reads a CSV file in the system's own encoding.
                if !writer.get_ref().is_ascii() && !io::stdout().is_terminal() {
                    console.output.write_all("\u{feff}".as_bytes())?;
                }
                Ok(console.output.write_all(writer.get_ref())?)
            }
            Format::Json => {
                let records = self.rows.iter().map(|row| self.header.iter().zip(row).collect::<IndexMap<_, _>>());
                console.json(&records.collect::<Vec<_>>(), false)
            }
        }
    }
}

pub fn texts<const N: usize>(fields: [&dyn ToString; N]) -> [String; N] {
    fields.map(ToString::to_string)
}

/// Learners' names in a sentence. A gradebook's have commas in them, so semicolons part those.
pub fn names<'a>(names: impl IntoIterator<Item = &'a String>) -> String {
    let names: Vec<&str> = names.into_iter().map(String::as_str).collect();
    if names.iter().any(|name| name.contains(',')) { names.join("; ") } else { list(names, "and") }
}
