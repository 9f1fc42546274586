//! Works out from a file's first rows how all of it is read: separator, header, names and decimal marks.

use std::collections::HashMap;
use std::ops::Range;

use super::MAX_COLUMNS;
use super::fields::Separator;
use super::header::{self, Form, Header};
use super::name::{normal_name, quote};
use super::number::{Readings, Style};
use super::sample::{Hashed, Kind, Sample, Typed};
use crate::diagnostic::Diagnostic;
use crate::notation::{count, plural};

/// Where two explain a file equally well, the later one is taken.
const SEPARATORS: [Separator; 6] = [
    Separator::Gaps,
    Separator::Spaces,
    Separator::Byte(b'|'),
    Separator::Byte(b','),
    Separator::Byte(b';'),
    Separator::Byte(b'\t'),
];
/// Splits no line: the separator of a file with one column.
const UNSPLIT: Separator = Separator::Byte(0xff);

pub struct Layout {
    pub separator: Separator,
    pub hashed: Hashed,
    pub columns: Vec<Plan>,
    /// Whether a header sets the width, rather than the other rows.
    pub headed: bool,
    /// Whether the names come from a comment, so that `c1`, `c2`, … still serve.
    pub numbered: bool,
    /// Where in the head the rows of data start.
    pub body: usize,
}

/// How one column is read.
pub struct Plan {
    pub name: String,
    /// Where the header names it.
    pub span: Range<usize>,
    pub style: Style,
    /// Text is kept as it is written, even where it looks like a number.
    pub is_text: bool,
}

impl Layout {
    pub fn of(head: &str, names: Option<&[String]>) -> Result<Self, Diagnostic> {
        let (sample, header) = best_split(head, names);
        let body = &sample.rows[header.body..];
        let Some(first) = body.first() else {
            return Err(header.row.iter().fold(no_rows(), |fault, row| fault.at(row.span())));
        };
        if let Some(row) = sample.rows.iter().find(|row| row.fields.len() > MAX_COLUMNS) {
            let message = format!("this row has more columns than the limit of {}", count(MAX_COLUMNS as u64));
            return Err(Diagnostic::error(message).at(row.fields[0].span.clone()).help("keep the columns you need"));
        }
        let mut labels: Vec<(String, Range<usize>)> = Vec::new();
        if let Some(row) = &header.row {
            if let Some(field) = row.fields.iter().find(|field| field.is_unclosed()) {
                return Err(field.unclosed_fault());
            }
            labels.extend((header.form == Form::AfterRowNames).then(Default::default));
            labels.extend(row.fields.iter().map(|field| (normal_name(&field.text), field.span.clone())));
        }
        labels.resize(width(&sample, &header), Default::default());
        if let Some(names) = names {
            rename(&mut labels, names).map_err(|fault| fault.at(header.row.as_ref().unwrap_or(first).span()))?;
        }
        let styles = styles(&sample, body, labels.len());
        let plan = |(index, ((name, span), style)): (usize, ((String, _), _))| Plan {
            name: if name.is_empty() { format!("c{}", index + 1) } else { name },
            span,
            style,
            is_text: sample.numeric.get(index) == Some(&false)
                && body.iter().any(|row| row.kinds.get(index) == Some(&Kind::Text)),
        };
        Ok(Self {
            separator: sample.separator,
            hashed: sample.hashed,
            columns: labels.into_iter().zip(styles).enumerate().map(plan).collect(),
            headed: header.row.is_some() && header.form != Form::Comment,
            numbered: header.form == Form::Comment,
            body: header
                .row
                .as_ref()
                .filter(|_| header.form != Form::Comment)
                .map_or(first.span().start, |row| row.end),
        })
    }
}

pub fn no_rows() -> Diagnostic {
    Diagnostic::error("this file has no rows of data").help("check that all of it was saved")
}

/// The split that makes a table of the most lines, and then the one that leaves the largest share of numbers.
fn best_split<'a>(head: &'a str, names: Option<&[String]>) -> (Sample<'a>, Header<'a>) {
    let split = |separator| {
        let sample = Sample::new(head, separator);
        let header = header::find(&sample, names.is_some());
        (merit(&sample, &header, names), sample, header)
    };
    let occurs = |separator: &Separator| match *separator {
        Separator::Byte(byte) => head.as_bytes().contains(&byte),
        _ => head.contains([' ', '\t']),
    };
    let splits = SEPARATORS.into_iter().filter(occurs).map(split).filter(|(_, sample, _)| sample.width > 1);
    let (_, sample, header) = splits.fold(split(UNSPLIT), |best, next| if next.0 >= best.0 { next } else { best });
    (sample, header)
}

fn merit(sample: &Sample, header: &Header, names: Option<&[String]>) -> impl Ord + use<> {
    let body = &sample.rows[header.body..];
    let is_whole = |row: &&Typed| match sample.separator {
        Separator::Byte(_) => row.fits(sample.width),
        _ => row.fits(sample.width) && !row.fields.iter().any(|field| field.text.ends_with([',', ';', '|'])),
    };
    let heads = header.row.as_ref().is_some_and(|row| header.form == Form::AfterRowNames || row.fits(sample.width));
    let lines = body.iter().filter(is_whole).filter(|row| row.has_number()).count() + usize::from(heads);
    let kinds = || body.iter().flat_map(|row| &row.kinds).filter(|kind| **kind != Kind::Gap);
    let share = 1000 * kinds().filter(|kind| **kind == Kind::Number).count() / kinds().count().max(1);

    // Any file is one column of whole lines, and `1,2` is a number. It takes a name above them to read it so.
    let is_bare_name = header.row.as_ref().is_some_and(|row| !row.fields[0].text.contains([',', ';', '\t', '|']));
    let is_one_column = share > 500 && (is_bare_name && names.is_none() || names.is_some_and(|names| names.len() == 1));
    if sample.separator == UNSPLIT && !is_one_column {
        return (0, 0, 0);
    }
    (lines, share, body.iter().filter(is_whole).count())
}

/// Past the header's last name, a column counts if it holds notes or is mostly filled. A stray number there is more
/// likely the end of a ragged row.
fn width(sample: &Sample, header: &Header) -> usize {
    let Some(row) = header.row.as_ref().filter(|_| header.form == Form::Plain) else { return sample.width };
    let body = &sample.rows[header.body..];
    let is_column = |index: &usize| {
        let kinds = || body.iter().filter_map(|row| row.kinds.get(*index));
        kinds().any(|kind| *kind == Kind::Text)
            || 2 * kinds().filter(|kind| **kind == Kind::Number).count() > body.len()
    };
    (row.filled..row.fields.len().min(sample.width)).rfind(is_column).map_or(row.filled, |last| last + 1)
}

fn rename(labels: &mut [(String, Range<usize>)], names: &[String]) -> Result<(), Diagnostic> {
    if names.len() != labels.len() {
        let (columns, given) = (plural(labels.len() as u64, "column"), plural(names.len() as u64, "name"));
        return Err(Diagnostic::error(format!("this file has {columns}, but `names` gives {given}"))
            .help("give one name for each column"));
    }
    let names: Vec<String> = names.iter().map(|name| normal_name(name)).collect();
    let mut places = HashMap::new();
    for (index, name) in names.iter().enumerate().filter(|(_, name)| !name.is_empty()) {
        if places.insert(name, index).is_some() {
            return Err(Diagnostic::error(format!("`names` gives {} twice", quote(name))).help("rename one of them"));
        }
    }
    let moved = |(label, name): &(&(String, _), &String)| label.0 != **name && places.contains_key(&label.0);
    if let Some(((label, _), _)) = labels.iter().zip(&names).find(moved) {
        return Err(Diagnostic::error(format!("this header and `names` put {} in different columns", quote(label)))
            .help("leave out `names`, which is for a file with no header"));
    }
    labels.iter_mut().zip(names).for_each(|(label, name)| label.0 = name);
    Ok(())
}

/// How many of a column's numbers can be read in only one way.
#[derive(Clone, Copy, Default)]
struct Proofs {
    point: usize,
    comma: usize,
}

/// A column's own numbers show its decimal mark; failing that the other columns' do, and then the separator.
fn styles(sample: &Sample, body: &[Typed], width: usize) -> Vec<Style> {
    let mut proofs = vec![Proofs::default(); width];
    let mut commas_group = sample.separator != Separator::Byte(b';');
    for row in body {
        for ((field, proofs), _) in row.fields.iter().zip(&mut proofs).zip(&sample.numeric).filter(|(_, is)| **is) {
            match Readings::of(&field.text) {
                Readings { point: Some(_), comma: None } => {
                    proofs.point += 1;
                    commas_group |= field.text.contains(',');
                }
                Readings { point: None, comma: Some(_) } => proofs.comma += 1,
                _ => {}
            }
        }
    }
    let point = if commas_group { Style::Point } else { Style::LikelyPoint };
    let own = |proofs: &Proofs| match *proofs {
        Proofs { point: 0, comma: 0 } => None,
        Proofs { point: points, comma: commas } => Some(if commas > points { Style::Comma } else { point }),
    };
    let shown = |style| proofs.iter().any(|proofs| own(proofs) == Some(style));
    let shared = match (shown(point), shown(Style::Comma), sample.separator) {
        (true, false, _) => point,
        (false, true, _) => Style::Comma,
        (true, true, _) | (_, _, Separator::Byte(b';')) => Style::Unknown,
        (_, _, Separator::Byte(b',')) => Style::Point,
        _ => Style::LikelyPoint,
    };
    proofs.iter().map(|proofs| own(proofs).unwrap_or(shared)).collect()
}
