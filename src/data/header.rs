//! Finds the header among a file's first rows. Only rows above it, or above any number, are ever passed over.

use std::collections::HashSet;

use super::ReadOptions;
use super::name::is_name;
use super::number::{Kind, Readings};
use super::rows::{Quotes, Row, Separator, Splitter};
use super::sample::Sample;

/// The most rows of details, such as `Year,2024`, that may stand above a header.
const MAX_DETAILS: usize = 30;

pub struct Header<'a> {
    pub row: Option<Row<'a>>,
    pub form: Form,
    /// The index, among the sample's rows, of the first row of data.
    pub first_data: usize,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Form {
    Absent,
    Plain,
    /// One name short, since each row starts with a name of its own, as R's `write.table` has it.
    AfterRowNames,
    /// A comment that may name the columns, as NumPy's `savetxt` has it, or may be only a comment.
    Comment,
    /// A row of numbers that could as well be data. Only the user can say.
    Doubtful,
}

impl<'a> Header<'a> {
    fn at(sample: &Sample<'a>, index: usize, form: Form) -> Self {
        Self { row: Some(sample.rows[index].clone()), form, first_data: index + 1 }
    }

    fn absent(first_data: usize) -> Self {
        Self { row: None, form: Form::Absent, first_data }
    }

    pub fn find(sample: &Sample<'a>, options: ReadOptions) -> Self {
        let has_names = options.names.is_some() && options.header != Some(true);
        let found = guess(sample, has_names);
        match (options.header, found.form) {
            (Some(true), Form::Doubtful) => Self { form: Form::Plain, ..found },
            (Some(true), Form::Absent) if !sample.rows.is_empty() => Self::at(sample, found.first_data, Form::Plain),
            (Some(false), Form::Absent | Form::Comment) => Self::absent(found.first_data),
            (Some(false), _) => Self::absent(found.first_data - 1),
            _ => found,
        }
    }
}

/// `has_names` says that the user has named the columns, which suggests that the file does not.
fn guess<'a>(sample: &Sample<'a>, has_names: bool) -> Header<'a> {
    let rows = &sample.rows;
    let plain = |index| Header::at(sample, index, Form::Plain);
    let Some(first_number) = rows.iter().position(Row::has_number) else {
        let first_full = rows.iter().position(|row| is_full(sample, row));
        return first_full.filter(|_| !has_names).map_or(Header::absent(0), plain);
    };
    if !has_names && let Some(index) = below_details(sample) {
        return plain(index);
    }
    let data = rows.iter().position(|row| is_surely_data(sample, row)).unwrap_or(first_number);
    if let Some(index) = best_row_of_words(sample, data) {
        return plain(index);
    }
    if let Some(index) = with_numbers_as_names(sample, data) {
        return Header::at(sample, index, if has_names { Form::Doubtful } else { Form::Plain });
    }
    if could_number_the_columns(sample, data) {
        return Header::at(sample, data, Form::Doubtful);
    }
    let first_data = rows[..first_number].iter().position(|row| is_full(sample, row)).unwrap_or(first_number);
    if has_names {
        return Header::absent(first_data);
    }
    of_another_width(sample, first_data)
        .or_else(|| in_comment(sample, first_data))
        .unwrap_or(Header::absent(first_data))
}

/// Whether the row has the table's width, and is no title.
fn is_full(sample: &Sample, row: &Row) -> bool {
    row.fits(sample.width) && (row.filled > 1 || sample.width == 1)
}

fn is_surely_data(sample: &Sample, row: &Row) -> bool {
    let count = |kind| sample.count(row, kind);
    row.fits(sample.width) && count(Kind::Text) == 0 && count(Kind::Number) > count(Kind::Gap)
}

fn share_a_value(one: &Row, other: &Row) -> bool {
    one.fields.iter().zip(&other.fields).any(|(a, b)| !a.text.is_empty() && a.text == b.text)
}

/// A header that a blank line sets apart from details such as `Year,2024`, which alone would pass for data.
fn below_details(sample: &Sample) -> Option<usize> {
    let details = sample.rows.iter().take(MAX_DETAILS).take_while(|row| row.fields[0].kind() == Kind::Text).count();
    let index = (1..details).find(|index| !sample.follows_directly(*index))?;
    let (above, [row, below, ..]) = sample.rows.split_at(index) else { return None };
    let is_words =
        row.filled == sample.width && row.fields[..row.filled].iter().all(|field| field.kind() == Kind::Text);
    let is_new = !above.iter().chain([below]).any(|other| share_a_value(row, other));
    (is_words && is_new && below.has_number() && above[index - 1].has_number()).then_some(index)
}

/// Of several rows of words above the data, titles come first, and units or a faulty row of data after the names.
fn best_row_of_words(sample: &Sample, data: usize) -> Option<usize> {
    let rows = &sample.rows;
    let is_words = |row| sample.count(row, Kind::Number) == 0 && sample.count(row, Kind::Text) > 0;
    let score = |row: &Row| {
        let has_name = sample.numeric_fields(row).any(|field| field.kind() == Kind::Text && is_name(&field.text));
        let is_like_data = row.fields.iter().any(|field| field.text == "NA") || share_a_value(row, &rows[data]);
        let filled = row.fields[1..].iter().filter(|field| !field.text.is_empty()).count();
        (has_name && !is_like_data, filled)
    };
    let candidates = (0..data).filter(|index| is_full(sample, &rows[*index]) && is_words(&rows[*index]));
    candidates.max_by_key(|index| score(&rows[*index]))
}

/// The row's numbers, if they are all written as whole numbers from 0 up.
fn whole_numbers(sample: &Sample, row: &Row) -> Option<Vec<u32>> {
    let numbers = sample.numeric_fields(row).filter(|field| field.kind() == Kind::Number);
    numbers.map(|field| field.text.parse().ok()).collect()
}

fn count_from_zero(numbers: &[u32]) -> bool {
    numbers.iter().zip(0..).all(|(number, count)| *number == count)
}

/// Whether the row of this index holds rising years, and the next row holds something else.
fn heads_years(sample: &Sample, index: usize) -> bool {
    let years = |index| {
        let numbers = whole_numbers(sample, sample.rows.get(index)?)?;
        numbers.iter().all(|year| (1800..2200).contains(year)).then_some(numbers)
    };
    let rise = |years: Vec<u32>| years.len() > 1 && years.is_sorted_by(|a, b| a < b);
    years(index).is_some_and(rise) && index + 1 < sample.rows.len() && years(index + 1).is_none()
}

/// A header such as `country,2019,2020` or `dose,10,20`, or pandas' `,0,1` or `0,1,target`.
fn with_numbers_as_names(sample: &Sample, data: usize) -> Option<usize> {
    let rows = &sample.rows;
    let counts = |row| whole_numbers(sample, row).is_some_and(|numbers| count_from_zero(&numbers));
    let corner = &rows[data].fields[0];
    let heads_index = corner.text.is_empty() && rows.get(data + 1).is_some_and(|next| next.fields[0].text == "0");
    if corner.kind() != Kind::Number && heads_years(sample, data) || heads_index && counts(&rows[data]) {
        return Some(data);
    }
    rows[..data].iter().rposition(|row| {
        let is_mixed = is_full(sample, row) && row.has_number() && sample.count(row, Kind::Text) > 0;
        is_mixed && (row.fields[0].kind() == Kind::Text || counts(row))
    })
}

/// Whether the first row of numbers counts 0, 1, 2…, holds years, or rises evenly and is unlike the rows below it.
fn could_number_the_columns(sample: &Sample, data: usize) -> bool {
    let [first, below @ ..] = &sample.rows[data..] else { return false };
    let Some(numbers) = whole_numbers(sample, first).filter(|_| !below.is_empty()) else { return false };
    let is_unlike_the_rest = || {
        let mut columns = (0..first.filled).filter(|column| sample.is_numeric(*column));
        below.len() > 2 && columns.all(|column| stands_apart(first, below, column))
    };
    match numbers[..] {
        [0] => sample.width == 1 && !matches!(&*below[0].fields[0].text, "0" | "1"),
        [] | [_] => false,
        _ if count_from_zero(&numbers) || heads_years(sample, data) => true,
        [one, two] => (one, two) == (1, 2) && is_unlike_the_rest(),
        [one, two, ..] => {
            let rises_evenly = one < two && numbers.windows(2).all(|pair| pair[1].wrapping_sub(pair[0]) == two - one);
            rises_evenly && is_unlike_the_rest()
        }
    }
}

/// Whether only the first row has a whole number in this column, or its number is far outside the others' range.
fn stands_apart(first: &Row, below: &[Row], column: usize) -> bool {
    let fields = || below.iter().filter_map(|row| row.fields.get(column));
    let values = || fields().filter_map(|field| Readings::of(&field.text).any());
    let (low, high) = (values().fold(f64::INFINITY, f64::min), values().fold(f64::NEG_INFINITY, f64::max));
    let is_far = |value: f64| value < low - (high - low) || value > high + (high - low);
    fields().all(|field| field.text.parse::<i64>().is_err()) || first.fields[column].text.parse().is_ok_and(is_far)
}

/// A header just above the data that is not as wide. Unless row names explain that, reading the rows will report it.
fn of_another_width<'a>(sample: &Sample<'a>, first_data: usize) -> Option<Header<'a>> {
    let index = first_data.checked_sub(1)?;
    let row = &sample.rows[index];
    if row.filled + 1 == sample.width && has_row_names(sample, index) {
        return Some(Header::at(sample, index, Form::AfterRowNames));
    }
    // Spaces split a title too.
    let is_split = !sample.separator.is_space() || row.filled.abs_diff(sample.width) == 1;
    (row.filled > 1 && is_split && sample.follows_directly(first_data)).then(|| Header::at(sample, index, Form::Plain))
}

/// Whether each row below the header starts with a name of its own: one in quotes, a word, or a rising count.
fn has_row_names(sample: &Sample, header: usize) -> bool {
    let body = &sample.rows[header + 1..];
    if sample.rows[header..].iter().all(|row| row.fields[0].quotes == Quotes::Closed) {
        return true;
    }
    let firsts = || body.iter().map(|row| &row.fields[0]);
    let counts: Option<Vec<u32>> = firsts().map(|field| field.text.parse().ok()).collect();
    let are_counts = counts.is_some_and(|counts| counts[0] <= 1 && counts.is_sorted_by(|a, b| a < b));
    let mut seen = HashSet::new();
    let are_words = firsts().all(|field| field.kind() == Kind::Text && seen.insert(&field.text));
    let could_be_title = sample.separator.is_space() || !sample.follows_directly(header + 1);
    let splits_numbers = sample.separator == Separator::Byte(b',') && body.iter().all(could_hold_a_split_number);
    sample.rows[header].filled > 1 && (are_counts || are_words && !could_be_title) && !splits_numbers
}

/// Whether two neighbours could be one number that needed quotes: `1,234`, or `2,5` where no number has a point.
fn could_hold_a_split_number(row: &Row) -> bool {
    let has_point = row.fields.iter().any(|field| field.kind() == Kind::Number && field.text.contains('.'));
    row.fields.windows(2).any(|pair| {
        let joined = Readings::of(&format!("{},{}", pair[0].text, pair[1].text));
        joined.point.is_some() || joined.comma.is_some() && !has_point && (1..=3).contains(&pair[1].text.len())
    })
}

fn in_comment<'a>(sample: &Sample<'a>, first_data: usize) -> Option<Header<'a>> {
    let above = sample.text[..sample.rows[first_data].span().start].trim_end();
    let comment = above.rsplit('\n').next()?.trim_start().strip_prefix('#')?;
    let mut row = Row::default();
    Splitter::new(above, sample.separator, above.len() - comment.len()).read_row(&mut row);
    let is_names = row.filled == sample.width && sample.width > 1 && !row.has_number();
    is_names.then_some(Header { row: Some(row), form: Form::Comment, first_data })
}
