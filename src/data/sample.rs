//! The first rows of a file, split by one possible separator, and what they show about the table.

use std::cmp::Reverse;
use std::collections::BTreeSet;

use super::number::Kind;
use super::rows::{Field, Quotes, Row, Separator, Splitter};
use super::{MAX_COLUMNS, MAX_LINE_BYTES};

const SAMPLE_ROWS: usize = 1000;

pub struct Sample<'a> {
    pub text: &'a str,
    pub separator: Separator,
    /// Neither blank nor comments.
    pub rows: Vec<Row<'a>>,
    /// The number of fields that most rows have.
    pub width: usize,
    /// For each column, whether it mostly holds numbers.
    numeric: Vec<bool>,
    /// What a full row such as `#Bo,2,4` is in this table.
    hashed_rows: RowKind,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum RowKind {
    Data,
    Comment,
    Unclear,
}

impl<'a> Sample<'a> {
    pub fn new(text: &'a str, separator: Separator) -> Self {
        let mut rows = first_rows(text, separator);
        let width = usual_width(&rows);
        let with_numbers: Vec<&Row> = rows.iter().filter(|row| row.fits(width) && row.has_number()).collect();
        let numeric: Vec<bool> = (0..width).map(|column| mostly_numbers(&with_numbers, column)).collect();
        let hashed_rows = match rows.iter().filter(|row| starts_with_hash(row)).count() {
            _ if numeric[0] => RowKind::Comment,
            hashed if 2 * hashed >= rows.len() => RowKind::Data,
            _ => RowKind::Unclear,
        };
        let sample = Self { text, separator, rows: Vec::new(), width, numeric, hashed_rows };
        rows.retain(|row| sample.kind_of(row, width) != RowKind::Comment);
        Self { rows, ..sample }
    }

    /// What a row is, in a table of this width.
    pub fn kind_of(&self, row: &Row, width: usize) -> RowKind {
        match self.hashed_rows {
            _ if !starts_with_hash(row) => RowKind::Data,
            _ if !row.fits(width) || !row.has_number() => RowKind::Comment,
            // As in `#12 Elm St`.
            RowKind::Unclear if row.fields[0].text[1..].starts_with(|c: char| c.is_ascii_digit()) => RowKind::Data,
            kind => kind,
        }
    }

    pub fn is_numeric(&self, column: usize) -> bool {
        self.numeric.get(column) == Some(&true)
    }

    /// A row's fields in the columns that mostly hold numbers.
    pub fn numeric_fields<'r>(&self, row: &'r Row<'a>) -> impl Iterator<Item = &'r Field<'a>> {
        row.fields.iter().zip(&self.numeric).filter(|(_, numeric)| **numeric).map(|(field, _)| field)
    }

    /// How many of those fields are of this kind.
    pub fn count(&self, row: &Row<'a>, kind: Kind) -> usize {
        self.numeric_fields(row).filter(|field| field.kind() == kind).count()
    }

    /// Whether no line lies between the row of this index and the one before it.
    pub fn follows_directly(&self, index: usize) -> bool {
        !self.text[self.rows[index - 1].end..self.rows[index].span().start].contains('\n')
    }
}

/// A spreadsheet's `#N/A` is a value, and does not count.
fn starts_with_hash(row: &Row) -> bool {
    let first = &row.fields[0];
    first.text.starts_with('#') && first.quotes == Quotes::None && first.kind() == Kind::Text
}

fn first_rows(text: &str, separator: Separator) -> Vec<Row<'_>> {
    let (mut splitter, mut row) = (Splitter::new(text, separator, 0), Row::default());
    let (mut rows, mut fields, mut unhashed) = (Vec::new(), 0, 0);
    while unhashed < SAMPLE_ROWS && splitter.read_row(&mut row) {
        if !starts_with_hash(&row) {
            // Above all other rows, a line that starts with `#` is a comment whatever it holds.
            if unhashed == 0 {
                rows.clear();
            }
            unhashed += 1;
        } else if !row.has_number() {
            continue;
        }
        fields += row.fields.len();
        rows.push(row.clone());
        // A very wide table is judged by fewer rows.
        if rows.len() > 1 && (fields > MAX_COLUMNS || row.end - rows[0].end > MAX_LINE_BYTES) {
            break;
        }
    }
    rows
}

/// The width that fits the most rows with numbers, and then the most rows.
fn usual_width(rows: &[Row]) -> usize {
    let with_numbers: Vec<&Row> = rows.iter().filter(|row| row.has_number()).collect();
    let widths: BTreeSet<usize> = rows.iter().map(|row| row.filled).collect();
    let support = |width: &usize| {
        let fitting_with_numbers = with_numbers.iter().filter(|row| row.fits(*width)).count();
        (fitting_with_numbers, rows.iter().filter(|row| row.fits(*width)).count(), Reverse(*width))
    };
    widths.into_iter().max_by_key(support).unwrap_or(1)
}

fn mostly_numbers(rows: &[&Row], column: usize) -> bool {
    let count = |kind| rows.iter().filter(|row| row.fields[column].kind() == kind).count();
    let numbers = count(Kind::Number);
    numbers > 0 && (2 * numbers >= rows.len() || numbers >= count(Kind::Text))
}
