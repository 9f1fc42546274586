//! Works out from a file's first rows how all of it is read: separator, header, names and decimal marks.

use std::collections::HashSet;
use std::ops::Range;

use super::file::fence;
use super::header::{Form, Header};
use super::name::{normal_name, quote};
use super::number::{DecimalMark, Kind, Readings};
use super::rows::{Field, Quotes, Row, Separator, Splitter};
use super::sample::{RowKind, Sample};
use super::{MAX_COLUMNS, ReadOptions};
use crate::diagnostic::Diagnostic;
use crate::notation::{count, plural};

/// Splits no line, since UTF-8 has no such byte: the separator of a file with one column.
const UNSPLIT: Separator = Separator::Byte(0xff);
/// Where two explain a file equally well, the later one is taken.
const SEPARATORS: [Separator; 6] = [
    Separator::WideSpaces,
    Separator::Spaces,
    Separator::Byte(b'|'),
    Separator::Byte(b','),
    Separator::Byte(b';'),
    Separator::Byte(b'\t'),
];

pub struct Layout<'a> {
    pub sample: Sample<'a>,
    pub header: Header<'a>,
    pub columns: Vec<Heading>,
}

/// What the first rows say of one column.
pub struct Heading {
    pub name: String,
    /// Where the header names it.
    pub span: Range<usize>,
    pub decimal_mark: DecimalMark,
}

impl<'a> Layout<'a> {
    pub fn of(text: &'a str, options: ReadOptions) -> Result<Self, Diagnostic> {
        let (sample, header) = best_split(text, options);
        refuse_unreadable_start(&sample, &header)?;
        let marks = decimal_marks(&sample, &header).into_iter().enumerate();
        let mut columns: Vec<Heading> = marks
            .map(|(index, decimal_mark)| Heading { name: format!("c{}", index + 1), span: 0..0, decimal_mark })
            .collect();
        let named = columns.iter_mut().skip(usize::from(header.form == Form::AfterRowNames));
        for (column, field) in named.zip(header.row.iter().flat_map(|row| &row.fields)) {
            if !field.text.is_empty() {
                (column.name, column.span) = (normal_name(&field.text), field.span.clone());
            }
        }
        if let Some(names) = options.names {
            let first_row = header.row.as_ref().unwrap_or(&sample.rows[header.first_data]);
            rename(&mut columns, names).map_err(|fault| fault.at(first_row.span()))?;
        }
        Ok(Self { sample, header, columns })
    }

    /// Whether a row of the file names the columns, and so sets the table's width.
    pub fn has_header(&self) -> bool {
        matches!(self.header.form, Form::Plain | Form::AfterRowNames)
    }

    /// The rows below the header.
    pub fn body(&self) -> Splitter<'a> {
        let start = match &self.header.row {
            Some(row) if self.has_header() => row.end,
            _ => self.sample.rows[self.header.first_data].span().start,
        };
        Splitter::new(self.sample.text, self.sample.separator, start)
    }

    /// Whether a row of the body is data or a comment. Any other row is a fault.
    pub fn is_data(&self, row: &Row) -> Result<bool, Diagnostic> {
        let kind = self.sample.kind_of(row, self.columns.len());
        if kind == RowKind::Comment {
            return Ok(false);
        }
        refuse_unclosed_quote(row)?;
        if kind == RowKind::Unclear {
            return Err(Diagnostic::error("this line could be a comment or a row of data")
                .at(row.fields[0].span.clone())
                .help("for a comment, put a space after the #; for data, put this field in \"quotes\""));
        }
        let fits = row.fits(self.columns.len()) && row.fields.len() <= MAX_COLUMNS;
        if fits { Ok(true) } else { Err(fenced(row).unwrap_or_else(|| self.wrong_width(row))) }
    }

    fn wrong_width(&self, row: &Row) -> Diagnostic {
        let width = self.columns.len();
        let fields = if row.filled > width { row.filled } else { row.fields.len() };
        let others = if self.has_header() { "the header has" } else { "the other rows have" };
        let fault = Diagnostic::error(format!("this row has {}, but {others} {width}", plural(fields as u64, "field")));
        if fields < width {
            let help = "write NA for each missing value, or start the line with `# ` if it is a note";
            return fault.at(row.span()).help(help);
        }
        let value = match self.sample.separator {
            Separator::Byte(b',') => "with a comma, such as \"1,234\"",
            Separator::Byte(_) => "that holds the separator",
            _ => "with a space",
        };
        let fix = if self.sample.width > width { "name every column in the header" } else { "remove the extra field" };
        fault
            .at(row.fields[width].span.start..row.span().end)
            .help(format!("{fix}, or put \"quotes\" around a value {value}"))
    }
}

fn refuse_unreadable_start(sample: &Sample, header: &Header) -> Result<(), Diagnostic> {
    if let Some(row) = sample.rows.iter().find(|row| row.fields.len() > MAX_COLUMNS) {
        let message = format!("this row has more columns than the limit of {}", count(MAX_COLUMNS as u64));
        return Err(Diagnostic::error(message).at(row.fields[0].span.clone()).help("keep the columns you need"));
    }
    if let Some(fault) = sample.rows.iter().find_map(fenced) {
        return Err(fault);
    }
    match &header.row {
        row if header.first_data == sample.rows.len() => {
            Err(Diagnostic { span: row.as_ref().map(Row::span), ..no_rows() })
        }
        Some(row) if header.form == Form::Doubtful => {
            Err(Diagnostic::error("this row could be a header or a row of data").at(row.span()).help(
                "for a header, use --header (in a lesson, header = true); for data, --no-header (header = false)",
            ))
        }
        Some(row) => refuse_unclosed_quote(row),
        None => Ok(()),
    }
}

pub fn no_rows() -> Diagnostic {
    Diagnostic::error("this file has no rows of data").help("check that all of it was saved")
}

fn fenced(row: &Row) -> Option<Diagnostic> {
    let first = &row.fields[0];
    Some(fence(&first.text).filter(|_| row.filled == 1 && first.quotes == Quotes::None)?.at(row.span()))
}

fn refuse_unclosed_quote(row: &Row) -> Result<(), Diagnostic> {
    let Some(field) = row.fields.iter().find(|field| field.quotes == Quotes::Unclosed) else { return Ok(()) };
    Err(Diagnostic::error("this quote is never closed")
        .at(field.span.start..field.span.start + 1)
        .help("close it at the end of the field; a quote within a quoted field is written twice"))
}

fn best_split<'a>(text: &'a str, options: ReadOptions) -> (Sample<'a>, Header<'a>) {
    let split = |separator| {
        let sample = Sample::new(text, separator);
        let header = Header::find(&sample, options);
        (Score::of(&sample, &header, options), sample, header)
    };
    if let Some(byte) = options.separator {
        let (_, sample, header) = split(Separator::Byte(byte));
        return (sample, header);
    }
    let splits = SEPARATORS.into_iter().map(split).filter(|(_, sample, _)| sample.width > 1);
    let (_, sample, header) = splits.fold(split(UNSPLIT), |best, next| if next.0 >= best.0 { next } else { best });
    (sample, header)
}

/// How well a separator explains a file. The first field counts most.
#[derive(Default, PartialEq, Eq, PartialOrd, Ord)]
struct Score {
    /// The header and the rows that fit. Rows with no number count only if every row fits.
    lines_explained: usize,
    numbers_per_thousand_values: usize,
    fitting_rows: usize,
}

impl Score {
    fn of(sample: &Sample, header: &Header, options: ReadOptions) -> Self {
        let body = &sample.rows[header.first_data..];
        // Fields such as `"1` and `a,` are what the wrong separator leaves of `"1,5"` and `a, b`.
        let is_split_wrongly = |field: &Field| {
            field.quotes == Quotes::None && field.text.starts_with('"') && field.text.matches('"').count() % 2 == 1
                || sample.separator.is_space() && field.text.ends_with([',', ';', '|'])
        };
        let fits = |row: &&Row| row.fits(sample.width) && !row.fields.iter().any(is_split_wrongly);
        let fitting_rows = body.iter().filter(fits).count();
        let header_fits = header.form == Form::AfterRowNames || header.row.iter().any(|row| row.fits(sample.width));
        let rows_explained = match header_fits && fitting_rows == body.len() && sample.separator != UNSPLIT {
            true => fitting_rows,
            false => body.iter().filter(fits).filter(|row| row.has_number()).count(),
        };
        let kinds = body.iter().flat_map(|row| &row.fields).map(|field| field.kind());
        let values: Vec<Kind> = kinds.filter(|kind| *kind != Kind::Gap).collect();
        let numbers = values.iter().filter(|kind| **kind == Kind::Number).count();

        // Any file is one column of whole lines, and `1,2` is a number. It takes one name above them to read it so.
        let has_one_name = match options.names {
            Some(names) => names.len() == 1,
            None => header.row.iter().any(|row| !row.fields[0].text.contains([',', ';', '\t', '|'])),
        };
        if sample.separator == UNSPLIT && !(has_one_name && 2 * numbers > values.len()) {
            return Self::default();
        }
        Self {
            lines_explained: rows_explained + usize::from(header_fits),
            numbers_per_thousand_values: 1000 * numbers / values.len().max(1),
            fitting_rows,
        }
    }
}

/// Past the header's last name, a column counts if it holds notes or is mostly filled. A stray number there is more
/// likely the end of a row that is too long.
fn width(sample: &Sample, header: &Header) -> usize {
    let Some(names) = header.row.as_ref().filter(|_| header.form == Form::Plain) else { return sample.width };
    let body = &sample.rows[header.first_data..];
    let is_column = |index: &usize| {
        let count =
            |kind| body.iter().filter_map(|row| row.fields.get(*index)).filter(|field| field.kind() == kind).count();
        count(Kind::Text) > 0 || 2 * count(Kind::Number) > body.len()
    };
    (names.filled..names.fields.len().min(sample.width)).rfind(is_column).map_or(names.filled, |last| last + 1)
}

fn rename(columns: &mut [Heading], names: &[String]) -> Result<(), Diagnostic> {
    if names.len() != columns.len() {
        let (held, given) = (plural(columns.len() as u64, "column"), plural(names.len() as u64, "name"));
        return Err(Diagnostic::error(format!("this file has {held}, but `names` gives {given}"))
            .help("give one name for each column"));
    }
    let names: Vec<String> = names.iter().map(|name| normal_name(name)).collect();
    let mut given = HashSet::new();
    if let Some(name) = names.iter().find(|name| !name.is_empty() && !given.insert(*name)) {
        return Err(Diagnostic::error(format!("`names` gives {} twice", quote(name))).help("rename one of them"));
    }
    for (index, (column, name)) in columns.iter_mut().zip(&names).enumerate() {
        let is_in_header = !column.span.is_empty();
        if is_in_header && column.name != *name && given.contains(&column.name) {
            let message = format!("this header and `names` put {} in different columns", quote(&column.name));
            return Err(Diagnostic::error(message).help("leave out `names`, which is for a file with no header"));
        }
        column.name = if name.is_empty() { format!("c{}", index + 1) } else { name.clone() };
    }
    Ok(())
}

/// A column's own numbers show its decimal mark; failing that the other columns' do, and then the separator.
fn decimal_marks(sample: &Sample, header: &Header) -> Vec<DecimalMark> {
    let width = width(sample, header);
    // For each column, how many numbers can only have a decimal point, and how many only a decimal comma.
    let (mut points, mut commas) = (vec![0; width], vec![0; width]);
    let mut commas_group_thousands = sample.separator != Separator::Byte(b';');
    for row in &sample.rows[header.first_data..] {
        for (column, field) in
            row.fields.iter().take(width).enumerate().filter(|(column, _)| sample.is_numeric(*column))
        {
            match Readings::of(&field.text) {
                Readings { point: Some(_), comma: None } => {
                    points[column] += 1;
                    commas_group_thousands |= field.text.contains(',');
                }
                Readings { point: None, comma: Some(_) } => commas[column] += 1,
                _ => {}
            }
        }
    }
    let point = if commas_group_thousands { DecimalMark::Point } else { DecimalMark::LikelyPoint };
    let own = |column: usize| match (points[column], commas[column]) {
        (0, 0) => None,
        (points, commas) => Some(if commas > points { DecimalMark::Comma } else { point }),
    };
    let is_shown = |mark| (0..width).any(|column| own(column) == Some(mark));
    let shared = match (is_shown(point), is_shown(DecimalMark::Comma), sample.separator) {
        (true, false, _) => point,
        (false, true, _) => DecimalMark::Comma,
        (true, true, _) | (_, _, Separator::Byte(b';')) => DecimalMark::Unknown,
        (_, _, Separator::Byte(b',')) => DecimalMark::Point,
        _ => DecimalMark::LikelyPoint,
    };
    (0..width).map(|column| own(column).unwrap_or(shared)).collect()
}
