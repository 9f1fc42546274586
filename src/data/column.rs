//! One named column. It is judged only when it is used, so what an unused column holds never matters.

use std::borrow::Cow;
use std::fmt;
use std::sync::Arc;

use super::cells::Place;
use super::fields::{Cursor, Field, Separator};
use super::header::is_name;
use super::name::{clip, normal_name, quote};
use super::number::{self, Style};
use crate::diagnostic::{Diagnostic, Source, closest};

#[derive(Debug)]
pub struct Column {
    pub(super) name: String,
    values: Values,
    /// Why it cannot be used under its name.
    pub(super) fault: Option<Box<Diagnostic>>,
}

#[derive(Debug)]
enum Values {
    Numbers(Arc<Vec<f64>>),
    Text(Vec<Option<String>>),
    /// From a file, with text in at least one cell.
    Cells(Vec<f64>, Style, Arc<Sheet>),
}

/// The parts of a file that cells of text point into.
pub(super) struct Sheet {
    pub separator: Separator,
    /// A block that holds only numbers is not kept.
    pub blocks: Vec<Option<Arc<Source>>>,
}

#[derive(Debug, PartialEq)]
pub(super) enum Value<'a> {
    Number(f64),
    Missing,
    Text(Cow<'a, str>),
}

impl Column {
    /// NaN marks a missing value.
    pub fn from_numbers(name: impl Into<String>, values: Vec<f64>) -> Self {
        Self { name: normal_name(&name.into()), values: Values::Numbers(Arc::new(values)), fault: None }
    }

    /// `None` marks a missing value.
    pub fn from_text(name: impl Into<String>, values: Vec<Option<String>>) -> Self {
        Self { name: normal_name(&name.into()), values: Values::Text(values), fault: None }
    }

    pub(super) fn from_cells(
        name: String,
        mut cells: Vec<f64>,
        style: Style,
        sheet: Arc<Sheet>,
        fault: Option<Diagnostic>,
    ) -> Self {
        cells.shrink_to_fit();
        let has_text = sheet.blocks.iter().any(Option::is_some) && cells.iter().any(|cell| Place::of(*cell).is_some());
        let values = if has_text { Values::Cells(cells, style, sheet) } else { Values::Numbers(Arc::new(cells)) };
        Self { name, values, fault: fault.map(Box::new) }
    }

    /// The column as numbers, NaN where a value is missing; or the first value that is no number, with its place.
    pub fn numbers(&self) -> Result<Arc<Vec<f64>>, Diagnostic> {
        self.usable()?;
        let style = match &self.values {
            Values::Numbers(values) => return Ok(values.clone()),
            Values::Text(_) => None,
            Values::Cells(_, style, _) => Some(style),
        };
        let number = |row| match self.value(row) {
            Value::Text(text) => style.and_then(|style| style.read(&text)).ok_or_else(|| self.no_number(row, &text)),
            value => Ok(value.number().unwrap_or(f64::NAN)),
        };
        (0..self.rows()).map(number).collect::<Result<_, _>>().map(Arc::new)
    }

    /// 1 where the column holds this text, 0 where it holds other text, NaN where it is missing.
    pub fn matches(&self, text: &str) -> Result<Vec<f64>, Diagnostic> {
        self.usable()?;
        let name = quote(&self.name);
        if matches!(self.values, Values::Numbers(_)) && self.values().any(|value| value != Value::Missing) {
            return Err(Diagnostic::error(format!("the column {name} holds numbers, so it never equals \"{text}\""))
                .help("compare it with a number, without quotes"));
        }
        let (wanted, number) = (normal_name(text), text.parse().ok());
        let equal = |(row, value)| match value {
            Value::Missing => Ok(f64::NAN),
            Value::Number(value) => Ok(f64::from(Some(value) == number)),
            Value::Text(held) if held.contains(char::REPLACEMENT_CHARACTER) => Err(self.no_number(row, &held)),
            Value::Text(held) => Ok(f64::from(held == text || !held.is_ascii() && normal_name(&held) == wanted)),
        };
        let equal: Vec<f64> = self.values().enumerate().map(equal).collect::<Result<_, _>>()?;
        if !equal.contains(&1.0) {
            let held: Vec<_> = self.values().filter_map(Value::text).take(1000).collect();
            if let Some(near) = closest(&wanted, held.iter().map(|text| &**text)) {
                return Err(Diagnostic::error(format!("no row of the column {name} holds \"{text}\""))
                    .help(format!("did you mean \"{near}\"?")));
            }
        }
        Ok(equal)
    }

    pub(super) fn rows(&self) -> usize {
        match &self.values {
            Values::Numbers(values) => values.len(),
            Values::Text(values) => values.len(),
            Values::Cells(cells, ..) => cells.len(),
        }
    }

    #[inline]
    pub(super) fn value(&self, row: usize) -> Value<'_> {
        let number = |value: f64| if value.is_nan() { Value::Missing } else { Value::Number(value) };
        match &self.values {
            Values::Numbers(values) => number(values[row]),
            Values::Text(values) => values[row].as_ref().map_or(Value::Missing, |text| Value::Text(text.into())),
            Values::Cells(cells, _, sheet) => {
                sheet.field(cells[row]).map_or(number(cells[row]), |(field, _)| Value::Text(field.text))
            }
        }
    }

    /// Gives a fault the place of this row's text, if that is in a file.
    pub(super) fn locate(&self, row: usize, fault: Diagnostic) -> Diagnostic {
        let Values::Cells(cells, _, sheet) = &self.values else { return fault };
        let Some((field, block)) = sheet.field(cells[row]) else { return fault };
        fault.at(field.span).within(block)
    }

    fn values(&self) -> impl Iterator<Item = Value<'_>> {
        (0..self.rows()).map(|row| self.value(row))
    }

    fn usable(&self) -> Result<(), Diagnostic> {
        self.fault.as_deref().cloned().map_or(Ok(()), Err)
    }

    fn no_number(&self, row: usize, text: &str) -> Diagnostic {
        let (value, name) = (quote(text), quote(&self.name));
        let is_words = |value: Value| value.text().is_some_and(|text| text.starts_with(char::is_alphabetic));
        let is_number = |value: Value| value.number().is_some();
        let fault = if text.contains(char::REPLACEMENT_CHARACTER) {
            unreadable_text(&format!("this value in the column {name}"))
        } else if text == self.name {
            Diagnostic::error(format!("the name {name} appears again among that column's values"))
                .help("delete this repeat of the header")
        } else if matches!(self.values, Values::Text(_))
            || !self.values().any(is_number) && is_words(self.value(row)) && !text.contains(char::is_numeric)
        {
            let is_bare = self.name.chars().all(|c| c.is_alphanumeric() || c == '_');
            let term = if is_bare { &self.name } else { &name };
            Diagnostic::error(format!("the column {name} holds text, such as {value}, not numbers"))
                .help(format!("use another column, or compare it to get 1 or 0: {term} == \"{}\"", clip(text)))
        } else if row == 0 && !is_name(text) && !text.contains(char::is_numeric) && self.values().any(is_number) {
            number::fault(text, &self.name).help("delete this row if it holds units; a missing value is written NA")
        } else {
            number::fault(text, &self.name)
        };
        self.locate(row, fault)
    }
}

pub(super) fn unreadable_text(what: &str) -> Diagnostic {
    Diagnostic::error(format!("{what} has bytes that are not UTF-8"))
        .help("save the file as UTF-8 (in Excel: Save As, CSV UTF-8)")
}

impl Sheet {
    fn field(&self, cell: f64) -> Option<(Field<'_>, &Arc<Source>)> {
        let place = Place::of(cell)?;
        let block = self.blocks.get(place.block)?.as_ref()?;
        Some((Cursor::new(&block.text, self.separator, place.offset).field(), block))
    }
}

impl fmt::Debug for Sheet {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.debug_struct("Sheet").finish_non_exhaustive()
    }
}

impl<'a> Value<'a> {
    pub fn number(self) -> Option<f64> {
        if let Self::Number(value) = self { Some(value) } else { None }
    }

    fn text(self) -> Option<Cow<'a, str>> {
        if let Self::Text(text) = self { Some(text) } else { None }
    }
}
