//! Reads the learners from a gradebook, as Canvas or Moodle exports it, or from any table with a column of names.

use std::sync::Arc;

use csv::StringRecord;

use super::columns::{is_email, is_identifying};
use super::entry::Entry;
use crate::diagnostic::{Diagnostic, Source};

/// A title or a note may stand above the headings.
const ROWS_ABOVE: usize = 5;
const FULL_NAME: [&str; 4] = ["student", "name", "full name", "student name"];
const FIRST_NAME: [&str; 3] = ["first name", "firstname", "given name"];
const LAST_NAME: [&str; 4] = ["last name", "lastname", "surname", "family name"];
/// What Canvas has in its column of names beside learners: its row of maxima, and the account of its student view.
const NOT_LEARNERS: [&str; 3] = ["Points Possible", "Student, Test", "Test Student"];

/// The learners with the numbers of their lines. `None` if the text has no headings, and so is a plain list.
pub fn read(source: &Arc<Source>) -> Option<Result<Vec<(usize, Entry)>, Diagnostic>> {
    b",;\t".iter().find_map(|delimiter| {
        let mut reader = csv::ReaderBuilder::new();
        reader.delimiter(*delimiter).has_headers(false).flexible(true).trim(csv::Trim::All);
        let rows: Vec<StringRecord> = reader.from_reader(source.text.as_bytes()).into_records().flatten().collect();
        let (above, headings) = (0..rows.len().min(ROWS_ABOVE)).find_map(|at| Some((at, Headings::of(&rows, at)?)))?;
        let entries = rows[above + 1..].iter().filter_map(|row| {
            let line = line_of(row, source);
            let text = || source.text.lines().nth(line - 1).unwrap_or_default();
            let here =
                |fault: Diagnostic| fault.at(0..text().len()).within(&Source::from_line(&source.name, text(), line));
            Some(headings.entry(row).map_err(here).transpose()?.map(|entry| (line, entry)))
        });
        Some(entries.collect())
    })
}

/// The reader counts any blank lines above a row as part of it.
fn line_of(row: &StringRecord, source: &Source) -> usize {
    let Some(position) = row.position() else { return 1 };
    let blank = source.text.bytes().skip(position.byte() as usize).take_while(|byte| *byte == b'\n');
    position.line() as usize + blank.count()
}

struct Headings<'a> {
    row: &'a StringRecord,
    /// The columns that make up a name, in order.
    name: Vec<usize>,
    /// How many of the first columns say who a learner is. The rest hold their marks.
    kept: usize,
}

impl<'a> Headings<'a> {
    /// `None` unless the row at this index has headings.
    fn of(rows: &'a [StringRecord], index: usize) -> Option<Self> {
        let (row, below) = (&rows[index], &rows[index + 1..]);
        let find = |known: &[&str]| row.iter().position(|heading| known.contains(&&*heading.to_lowercase()));
        let email = || below.iter().find_map(|row| row.iter().position(is_email));
        let name = match (find(&FIRST_NAME), find(&LAST_NAME), find(&FULL_NAME)) {
            (Some(first), Some(last), _) => vec![first, last],
            (.., Some(full)) if row.len() > 1 || index == 0 => vec![full],
            // Moodle translates its headings, and always starts with the two names.
            _ if index == 0 && are_translated_headings(row, below.first()?) => vec![0, 1],
            _ => return None,
        };
        let says_who = |column: &usize| is_identifying(&row[*column]) || &row[*column] == "Section";
        let last = (0..row.len()).rfind(says_who).max(email());
        let kept = last.map_or(row.len(), |last| name.iter().fold(last, |last, column| last.max(*column)) + 1);
        Some(Self { row, name, kept })
    }

    /// `None` for a row that is no learner's.
    fn entry(&self, row: &StringRecord) -> Result<Option<Entry>, Diagnostic> {
        let parts: Vec<&str> = self.name.iter().filter_map(|column| row.get(*column)).collect();
        let name = parts.iter().flat_map(|part| part.split_whitespace()).collect::<Vec<_>>().join(" ");
        let is_anonymous = name.is_empty() && row.iter().take(self.kept).all(str::is_empty);
        if is_anonymous || NOT_LEARNERS.contains(&name.as_str()) {
            return Ok(None);
        }
        let mut entry = Entry::parse(&name)?;
        for (column, (heading, value)) in self.row.iter().zip(row).enumerate() {
            match heading.to_lowercase().as_str() {
                "key" | "public key" if !value.is_empty() => entry.set_key(value)?,
                "login" if !value.is_empty() => entry.login = Some(value.to_lowercase()),
                // A list that downhill printed may come back, and a passphrase is never stored.
                "" | "key" | "public key" | "login" | "passphrase" | "logs in with" | "name" => {}
                _ if column < self.kept => drop(entry.columns.0.insert(heading.to_owned(), value.to_owned())),
                _ => {}
            }
        }
        Ok(Some(entry))
    }
}

/// Whether the first row has a word where the second has an e-mail address, after two names.
fn are_translated_headings(first: &StringRecord, second: &StringRecord) -> bool {
    let email = second.iter().position(is_email).filter(|column| *column >= 2);
    email.and_then(|column| first.get(column)).is_some_and(|heading| !heading.is_empty() && !heading.contains('@'))
}
