//! Finds the header among a file's first rows. Only rows above it, or above any number, are ever passed over.

use super::fields::{Cursor, Quotes, Row, Separator};
use super::sample::{Kind, Sample, Typed};

const UNITS: &str = "mm cm m km ft mi mg g kg lb lbs oz ms s sec min hr hrs yr yrs ml mol kpa hz kw kwh deg rad \
    usd eur gbp m2 m3 m² m³ m/s km/h mph seconds minutes hours days years metres meters grams dollars euros percent";
const MOST_DETAILS: usize = 30;

pub struct Header<'a> {
    pub row: Option<Row<'a>>,
    pub form: Form,
    /// The index, among the sample's rows, of the first row of data.
    pub body: usize,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Form {
    Plain,
    /// One name short, since each row starts with a name of its own, as R's `write.table` has it.
    AfterRowNames,
    /// A comment that may name the columns, as NumPy's `savetxt` has it, or may be only a comment.
    Comment,
}

/// `named` says that the user has named the columns, and so that a doubtful row is data.
pub fn find<'a>(sample: &Sample<'a>, named: bool) -> Header<'a> {
    let Sample { rows, width, .. } = sample;
    let at = |index: usize, form| Header { row: Some(Row::clone(&rows[index])), form, body: index + 1 };
    let count = |row, kind| sample.in_numeric_columns(row).filter(|field| field.1 == kind).count();
    let is_data = |row| count(row, Kind::Text) == 0 && count(row, Kind::Number) > count(row, Kind::Gap);
    let is_title = |row: &Typed| *width > 1 && row.filled == 1;
    let could_head = |row: &Typed| row.fits(*width) && !is_title(row);

    if !rows.iter().any(Typed::has_number) {
        return match rows.iter().position(could_head) {
            Some(index) if !named => at(index, Form::Plain),
            _ => Header { row: None, form: Form::Plain, body: 0 },
        };
    }
    if let Some(index) = below_details(sample).filter(|_| !named) {
        return at(index, Form::Plain);
    }
    let first_number = rows.iter().position(Typed::has_number).unwrap_or(0);
    let data = rows.iter().position(|row| row.fits(*width) && is_data(row)).unwrap_or(first_number);

    // Of several rows of words, titles come first, and units or a faulty row of data after the names.
    let is_words = |row| count(row, Kind::Number) == 0 && count(row, Kind::Text) > 0;
    let merit = |index: &usize| {
        let row = &rows[*index];
        let names = sample.in_numeric_columns(row).any(|(text, kind)| kind == Kind::Text && is_name(text));
        let like_data = row.fields.iter().any(|field| field.text == "NA") || shares_text(row, &rows[data]);
        (names && !like_data, row.fields[1..].iter().filter(|field| !field.text.is_empty()).count())
    };
    if let Some(index) =
        (0..data).filter(|index| could_head(&rows[*index]) && is_words(&rows[*index])).max_by_key(merit)
    {
        return at(index, Form::Plain);
    }

    if !named {
        if rows.get(data + 1).is_some_and(|next| counts_columns(sample, &rows[data], next)) {
            return at(data, Form::Plain);
        }
        let mixed = |row: &Typed| could_head(row) && row.kinds[0] == Kind::Text && row.has_number();
        if let Some(index) = rows[..data].iter().rposition(|row| mixed(row) && count(row, Kind::Text) > 0) {
            return at(index, Form::Plain);
        }
    }

    let is_gaps = |row: &Typed| !is_title(row) && row.fits(*width);
    let body = rows[..first_number].iter().position(is_gaps).unwrap_or(first_number);
    if let Some(index) = body.checked_sub(1).filter(|_| !named) {
        let above = &rows[index];
        if above.filled + 1 == *width && has_row_names(sample, above, &rows[body..]) {
            return at(index, Form::AfterRowNames);
        }
        // A header of the wrong width is reported, with the first row that disagrees with it.
        let is_split = matches!(sample.separator, Separator::Byte(_)) || above.filled.abs_diff(*width) == 1;
        if above.filled > 1 && is_split && adjoins(sample, body) {
            return at(index, Form::Plain);
        }
    }
    let row = comment_above(sample, &rows[body]).filter(|_| !named);
    Header { form: if row.is_some() { Form::Comment } else { Form::Plain }, row, body }
}

/// A header that a blank line sets apart from details such as `Year,2024`, which alone would pass for data.
fn below_details(sample: &Sample) -> Option<usize> {
    let details = sample.rows.iter().take(MOST_DETAILS).take_while(|row| row.kinds[0] == Kind::Text).count();
    let index = (1..details).find(|index| !adjoins(sample, *index))?;
    let (above, [row, below, ..]) = sample.rows.split_at(index) else { return None };
    let is_names = row.filled == sample.width && row.kinds[..row.filled].iter().all(|kind| *kind == Kind::Text);
    let is_new = !above.iter().chain([below]).any(|other| shares_text(row, other));
    (is_names && is_new && below.has_number() && above[index - 1].has_number()).then_some(index)
}

/// Whether no line lies between the row of this index and the one before it.
fn adjoins(sample: &Sample, index: usize) -> bool {
    !sample.text[sample.rows[index - 1].end..sample.rows[index].span().start].contains('\n')
}

fn shares_text(one: &Row, other: &Row) -> bool {
    one.fields.iter().zip(&other.fields).any(|(a, b)| !a.text.is_empty() && a.text == b.text)
}

/// Whether the text could name a column, unlike `(cm)`, `$` or `kg`.
pub fn is_name(text: &str) -> bool {
    text.starts_with(char::is_alphabetic) && !UNITS.split_whitespace().any(|unit| text.eq_ignore_ascii_case(unit))
}

/// Whether the row's numbers are names: `country,2019,2020`, or `,0,1` from pandas.
fn counts_columns(sample: &Sample, row: &Typed, next: &Typed) -> bool {
    let wholes = |row| -> Option<Vec<u32>> {
        let filled = sample.in_numeric_columns(row).filter(|(text, _)| !text.is_empty());
        filled.map(|(text, _)| text.parse().ok()).collect()
    };
    let are_years = |numbers: &[u32]| numbers.iter().all(|year| (1800..2200).contains(year));
    wholes(row).filter(|numbers| numbers.len() > 1).is_some_and(|numbers| {
        let years = are_years(&numbers) && numbers.is_sorted_by(|a, b| a < b) && row.kinds[0] != Kind::Number;
        let positions = row.fields[0].text.is_empty() && numbers.iter().copied().eq(0..numbers.len() as u32);
        years && !wholes(next).is_some_and(|next| are_years(&next)) || positions && next.fields[0].text == "0"
    })
}

/// In a file of commas, only quotes tell row names from an unquoted `1,234` in every row.
fn has_row_names(sample: &Sample, header: &Row, body: &[Typed]) -> bool {
    let quoted = |row: &Row| row.fields[0].quotes == Quotes::Closed;
    let counts_from =
        |first| body.iter().zip(first..).all(|(row, number): (_, usize)| row.fields[0].text.parse() == Ok(number));
    quoted(header) && body.iter().all(|row| quoted(row))
        || sample.separator != Separator::Byte(b',') && header.filled > 1 && (counts_from(0) || counts_from(1))
}

fn comment_above<'a>(sample: &Sample<'a>, first: &Row) -> Option<Row<'a>> {
    let above = sample.text[..first.span().start].trim_end();
    let line = above.rsplit('\n').next()?.trim_start().strip_prefix('#')?;
    let row = Typed::new(Cursor::new(above, sample.separator, above.len() - line.len()).row());
    (row.filled == sample.width && sample.width > 1 && !row.has_number()).then(|| Row::clone(&row))
}
