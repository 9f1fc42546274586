//! Named columns of equal length.

use super::column::Column;
use super::file::ENCODING_HELP;
use super::name::{is_garbled, normal_name};

#[derive(Debug)]
pub struct Table {
    pub(super) columns: Vec<Column>,
    /// Whether `c1`, `c2`, … serve beside the columns' names.
    pub(super) is_numbered: bool,
    /// Whether it comes from a file with no header, and nobody has named its columns.
    pub(super) is_headerless: bool,
}

impl Table {
    /// A table of columns that all have the same length.
    pub fn new(columns: Vec<Column>) -> Self {
        Self { columns, is_numbered: false, is_headerless: false }
    }

    pub fn rows(&self) -> usize {
        self.columns.first().map_or(0, Column::rows)
    }

    pub fn names(&self) -> impl Iterator<Item = &str> {
        self.columns.iter().map(|column| column.name.as_str())
    }

    /// The column that a user means by this name, however its accents and spaces are encoded. If the header repeats
    /// the name or garbles it, using the column says so.
    pub fn column(&self, name: &str) -> Option<&Column> {
        let name = normal_name(name);
        let by_number = || self.columns.get(name.strip_prefix('c')?.parse::<usize>().ok()?.checked_sub(1)?);
        (self.columns.iter().rfind(|column| column.name == name))
            .or_else(|| self.columns.iter().find(|column| column.fault.is_some() && is_garbled(&column.name, &name)))
            .or_else(|| by_number().filter(|_| self.is_numbered))
    }

    /// Where that column is among the others, from 0.
    pub fn position(&self, name: &str) -> Option<usize> {
        let wanted = self.column(name)?;
        self.columns.iter().position(|column| std::ptr::eq(column, wanted))
    }

    /// The help for a name that is not among the columns, where the likely cause is in the file's header.
    pub fn help_for_unknown_column(&self) -> Option<String> {
        if self.names().any(|name| name.contains(char::REPLACEMENT_CHARACTER)) {
            return Some(format!("the file's header has bytes that cannot be read: {ENCODING_HELP}"));
        }
        let help = "the file has no header, so its columns are c1, c2 and so on. Use those, or name each one, as in \
            --names x,y (in a lesson, names = [\"x\", \"y\"])";
        self.is_headerless.then(|| help.to_owned())
    }
}
