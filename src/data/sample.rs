//! The first rows of a file, split by one possible separator, and what they show about the table.

use std::cmp::Reverse;
use std::collections::BTreeSet;
use std::ops::Deref;

use super::MAX_COLUMNS;
use super::fields::{Cursor, Quotes, Row, Separator};
use super::number::{Readings, is_spreadsheet_error, means_missing};

const ROWS: usize = 1000;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    Number,
    Gap,
    Text,
}

/// A row, with the kind of each field.
pub struct Typed<'a> {
    row: Row<'a>,
    pub kinds: Vec<Kind>,
}

/// What a row that starts with `#`, and no space after it, is taken for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Hashed {
    Comment,
    Data,
    Unclear,
}

pub struct Sample<'a> {
    pub text: &'a str,
    pub separator: Separator,
    /// Neither blank nor comments.
    pub rows: Vec<Typed<'a>>,
    /// The width that most rows have.
    pub width: usize,
    /// For each column, whether it mostly holds numbers.
    pub numeric: Vec<bool>,
    pub hashed: Hashed,
}

impl<'a> Typed<'a> {
    pub fn new(row: Row<'a>) -> Self {
        let kind = |text: &str| match Readings::of(text).any() {
            Some(_) => Kind::Number,
            None if means_missing(text) || is_spreadsheet_error(text) => Kind::Gap,
            None => Kind::Text,
        };
        Self { kinds: row.fields.iter().map(|field| kind(&field.text)).collect(), row }
    }

    pub fn has_number(&self) -> bool {
        self.kinds.contains(&Kind::Number)
    }
}

impl<'a> Deref for Typed<'a> {
    type Target = Row<'a>;

    fn deref(&self) -> &Row<'a> {
        &self.row
    }
}

impl Hashed {
    /// What this row is, in a table of this width whose hashed rows are taken for `self`.
    pub fn judge(self, row: &Row, width: usize) -> Self {
        let has_number = || row.fields.iter().any(|field| Readings::of(&field.text).any().is_some());
        match self {
            _ if !is_hashed(row) => Self::Data,
            _ if !row.fits(width) || !has_number() => Self::Comment,
            Self::Unclear if row.fields[0].text[1..].starts_with(|c: char| c.is_ascii_digit()) => Self::Data,
            verdict => verdict,
        }
    }
}

fn is_hashed(row: &Row) -> bool {
    let first = &row.fields[0];
    first.quotes == Quotes::None && first.text.starts_with('#') && !is_spreadsheet_error(&first.text)
}

impl<'a> Sample<'a> {
    pub fn new(text: &'a str, separator: Separator) -> Self {
        let mut rows = first_rows(text, separator);
        let width = usual_width(&rows);
        let mut votes = vec![None::<isize>; width];
        for row in rows.iter().filter(|row| row.fits(width) && row.has_number()) {
            for (vote, kind) in votes.iter_mut().zip(&row.kinds).filter(|(_, kind)| **kind != Kind::Gap) {
                *vote.get_or_insert(0) += if *kind == Kind::Number { 1 } else { -1 };
            }
        }
        let numeric: Vec<bool> = votes.into_iter().map(|vote| vote.is_some_and(|vote| vote >= 0)).collect();
        let hashed = match rows.iter().filter(|row| is_hashed(row)).count() {
            _ if numeric[0] => Hashed::Comment,
            hashed if 2 * hashed >= rows.len() => Hashed::Data,
            _ => Hashed::Unclear,
        };
        rows.retain(|row| hashed.judge(row, width) != Hashed::Comment);
        Self { text, separator, rows, width, numeric, hashed }
    }

    /// The texts and kinds of a row's fields in the columns of numbers.
    pub fn in_numeric_columns<'r>(&'r self, row: &'r Typed) -> impl Iterator<Item = (&'r str, Kind)> {
        let fields = row.fields.iter().zip(&row.kinds).zip(&self.numeric);
        fields.filter(|(_, numeric)| **numeric).map(|((field, kind), _)| (&*field.text, *kind))
    }
}

fn first_rows(text: &str, separator: Separator) -> Vec<Typed<'_>> {
    let mut cursor = Cursor::new(text, separator, 0);
    let mut rows: Vec<Typed> = Vec::new();
    let (mut fields, mut plain) = (0, 0);
    while plain < ROWS
        && fields <= MAX_COLUMNS
        && let Some(row) = cursor.next_row().map(Typed::new)
    {
        if row.is_blank() || is_hashed(&row) && !row.has_number() {
            continue;
        }
        if !is_hashed(&row) {
            // Hashed lines above all others are comments, whatever they hold.
            if plain == 0 {
                rows.clear();
            }
            plain += 1;
        }
        fields += row.fields.len();
        rows.push(row);
    }
    rows
}

/// The width that fits the most rows with numbers, and then the most rows.
fn usual_width(rows: &[Typed]) -> usize {
    let with_numbers: Vec<&Typed> = rows.iter().filter(|row| row.has_number()).collect();
    let widths: BTreeSet<usize> = rows.iter().map(|row| row.filled).collect();
    let support = |width: &usize| {
        let numbered = with_numbers.iter().filter(|row| row.fits(*width)).count();
        (numbered, rows.iter().filter(|row| row.fits(*width)).count(), Reverse(*width))
    };
    widths.into_iter().max_by_key(support).unwrap_or(1)
}
