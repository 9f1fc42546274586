//! One named column. A fault in it is reported only when it is used, so what an unused column holds never matters.

use std::borrow::Cow;
use std::collections::BTreeSet;
use std::sync::Arc;

use encoding_rs::Encoding;

use super::file::ENCODING_HELP;
use super::name::{clip, is_name, normal_name, quote};
use super::number::{self, DecimalMark, Kind, is_gap, truth_value};
use super::rows::{Field, Separator, Splitter};
use crate::diagnostic::{Diagnostic, Source, closest};

#[derive(Debug)]
pub struct Column {
    pub(super) name: String,
    /// With NaN for a gap; or else the first row that holds no number.
    pub(super) numbers: Result<Arc<Vec<f64>>, usize>,
    text: Text,
    /// Why it cannot be used under its name.
    pub(super) fault: Option<Box<Diagnostic>>,
}

/// The values as they were written.
#[derive(Debug)]
enum Text {
    /// Not kept, since they are all numbers.
    None,
    /// Typed in a lesson.
    Typed(Vec<Option<Arc<str>>>),
    /// Where each row's field starts in the file. A file within the limit is under 4 GB when decoded.
    InFile(Arc<TextFile>, Vec<u32>),
}

#[derive(Debug)]
pub(super) struct TextFile {
    pub source: Arc<Source>,
    pub separator: Separator,
    pub encoding: &'static Encoding,
}

/// A column of text as classes to predict.
#[derive(Debug)]
pub struct Classes {
    /// The distinct texts, sorted.
    pub names: Vec<String>,
    /// Each row's index in `names`, or NaN for a gap.
    pub numbers: Vec<f64>,
}

impl Column {
    /// NaN marks a gap.
    pub fn from_numbers(name: impl Into<String>, values: Vec<f64>) -> Self {
        Self { name: normal_name(&name.into()), numbers: Ok(Arc::new(values)), text: Text::None, fault: None }
    }

    /// `None` marks a gap.
    pub fn from_text(name: impl Into<String>, values: Vec<Option<impl Into<Arc<str>>>>) -> Self {
        let values: Vec<Option<Arc<str>>> = values.into_iter().map(|value| value.map(Into::into)).collect();
        let numbers = values.iter().position(Option::is_some).map_or(Ok(Arc::new(vec![f64::NAN; values.len()])), Err);
        Self { name: normal_name(&name.into()), numbers, text: Text::Typed(values), fault: None }
    }

    /// Gives the numbers 1 and 0 to a column that holds only True, False and gaps.
    fn with_truth_values(self) -> Self {
        if self.numbers.is_ok() {
            return self;
        }
        let value = |row| match self.text(row, &[]) {
            Some(text) if !is_gap(&text) => truth_value(&text),
            _ => Some(f64::NAN),
        };
        match (0..self.rows()).map(value).collect() {
            Some(values) => Self { numbers: Ok(Arc::new(values)), ..self },
            None => self,
        }
    }

    /// The column as numbers, NaN for a gap; or the first value that is no number, with its place.
    pub fn numbers(&self) -> Result<Arc<Vec<f64>>, Diagnostic> {
        self.check_name()?;
        self.numbers.clone().map_err(|row| self.not_a_number(row))
    }

    /// Whether it holds text, rather than numbers with a mistake among them.
    pub fn is_text(&self) -> bool {
        let is_number = |text: &Cow<str>| Kind::of(text) == Kind::Number;
        let mostly_text = || 2 * self.texts().filter(is_number).count() < self.texts().count();
        self.numbers.is_err() && (matches!(self.text, Text::Typed(_)) || mostly_text())
    }

    /// The classes in a column that [`Self::is_text`].
    pub fn classes(&self) -> Result<Classes, Diagnostic> {
        self.check_text()?;
        let written: BTreeSet<Cow<str>> = self.texts().collect();
        let names: BTreeSet<String> = written.iter().map(|text| normal_name(text)).collect();
        let names: Vec<String> = names.into_iter().collect();
        let class = |row| names.binary_search(&normal_name(&self.text(row, &[])?)).ok();
        let numbers = (0..self.rows()).map(|row| class(row).map_or(f64::NAN, |class| class as f64)).collect();
        Ok(Classes { names, numbers })
    }

    /// 1 where the column holds this text, 0 where it holds other text, NaN for a gap.
    pub fn matches(&self, text: &str) -> Result<Vec<f64>, Diagnostic> {
        self.matches_among(text, &[text])
    }

    /// The same, where a descent compares the column with each of `compared`. Those are values and never gaps, so that
    /// `region == "NA"` finds North America.
    pub fn matches_among(&self, text: &str, compared: &[&str]) -> Result<Vec<f64>, Diagnostic> {
        self.check_text()?;
        let name = quote(&self.name);
        if matches!(self.text, Text::None) && (0..self.rows()).any(|row| self.number(row).is_some()) {
            return Err(Diagnostic::error(format!("the column {name} holds numbers, so it never equals \"{text}\""))
                .help("compare it with a number, without quotes"));
        }
        let wanted = normal_name(text);
        let is_wanted = |held: Cow<str>| f64::from(held == text || !held.is_ascii() && normal_name(&held) == wanted);
        let equal: Vec<f64> =
            (0..self.rows()).map(|row| self.text(row, compared).map_or(f64::NAN, is_wanted)).collect();
        let held: Vec<Cow<str>> = self.texts().take(1000).collect();
        match closest(&wanted, held.iter().map(|text| &**text)).filter(|_| !equal.contains(&1.0)) {
            Some(near) => Err(Diagnostic::error(format!("no row of the column {name} holds \"{text}\""))
                .help(format!("did you mean \"{near}\"?"))),
            None => Ok(equal),
        }
    }

    pub(super) fn rows(&self) -> usize {
        match &self.text {
            Text::None => self.numbers.as_ref().map_or(0, |numbers| numbers.len()),
            Text::Typed(values) => values.len(),
            Text::InFile(_, starts) => starts.len(),
        }
    }

    /// The row's number, unless it is a gap or the column holds text.
    pub(super) fn number(&self, row: usize) -> Option<f64> {
        Some(self.numbers.as_ref().ok()?[row]).filter(|value| !value.is_nan())
    }

    /// The row's text, unless it is a gap that is not among `compared`, or the column holds only numbers.
    pub(super) fn text(&self, row: usize, compared: &[&str]) -> Option<Cow<'_, str>> {
        match &self.text {
            Text::None => None,
            Text::Typed(values) => values[row].as_deref().map(Cow::from),
            Text::InFile(file, starts) => {
                let text = file.field(starts[row]).text;
                // Among words, these two are as likely to be a kind of thing: no garage, the null genotype.
                let is_word = self.numbers.is_err() && matches!(&*text, "None" | "null");
                (!is_gap(&text) || is_word || compared.contains(&&*text)).then_some(text)
            }
        }
    }

    /// Every text that is no gap.
    fn texts(&self) -> impl Iterator<Item = Cow<'_, str>> {
        (0..self.rows()).filter_map(|row| self.text(row, &[]))
    }

    /// Gives a fault the place of this row's text, if that is in a file.
    pub(super) fn locate(&self, row: usize, fault: Diagnostic) -> Diagnostic {
        let Text::InFile(file, starts) = &self.text else { return fault };
        fault.at(file.field(starts[row]).span).within(&file.source)
    }

    fn check_name(&self) -> Result<(), Diagnostic> {
        self.fault.as_deref().cloned().map_or(Ok(()), Err)
    }

    fn check_text(&self) -> Result<(), Diagnostic> {
        self.check_name()?;
        (0..self.rows()).find_map(|row| self.undecodable(row)).map_or(Ok(()), Err)
    }

    fn undecodable(&self, row: usize) -> Option<Diagnostic> {
        let Text::InFile(file, _) = &self.text else { return None };
        self.text(row, &[]).filter(|text| text.contains(char::REPLACEMENT_CHARACTER))?;
        Some(self.locate(row, file.undecodable(&format!("this value in the column {}", quote(&self.name)))))
    }

    fn not_a_number(&self, row: usize) -> Diagnostic {
        let (text, name) = (self.text(row, &[]).unwrap_or_default(), quote(&self.name));
        let has_numbers = self.texts().any(|text| Kind::of(&text) == Kind::Number);
        let has_digits = text.contains(char::is_numeric);
        let fault = if let Some(fault) = self.undecodable(row) {
            return fault;
        } else if text == self.name {
            Diagnostic::error(format!("the name {name} appears again among that column's values"))
                .help("delete this repeat of the header")
        } else if matches!(self.text, Text::Typed(_))
            || !has_numbers && !has_digits && text.starts_with(char::is_alphabetic)
        {
            let is_bare = self.name.chars().all(|c| c.is_alphanumeric() || c == '_');
            let term = if is_bare { &self.name } else { &name };
            // Of two classes, the one that sorts last is the usual 1: yes, pass, positive.
            let last = self.texts().max().unwrap_or_default();
            Diagnostic::error(format!("the column {name} holds text, such as {}, not numbers", quote(&text)))
                .help(format!("use another column, or compare it to get 1 or 0: {term} == \"{}\"", clip(&last)))
        } else if row == 0 && has_numbers && !has_digits && !is_name(&text) {
            number::fault(&text, &self.name).help("delete this row if it holds units; a missing value is written NA")
        } else {
            number::fault(&text, &self.name)
        };
        self.locate(row, fault)
    }
}

impl TextFile {
    fn field(&self, start: u32) -> Field<'_> {
        Splitter::new(&self.source.text, self.separator, start as usize).read_field().0
    }

    pub fn undecodable(&self, what: &str) -> Diagnostic {
        Diagnostic::error(format!("{what} has bytes that are not {}", self.encoding.name())).help(ENCODING_HELP)
    }
}

/// A column while its file is being read.
pub(super) struct ColumnBuilder {
    decimal_mark: DecimalMark,
    numbers: Result<Vec<f64>, usize>,
    starts: Vec<u32>,
    /// Whether any field is text that a formula could ask for.
    has_text: bool,
}

impl ColumnBuilder {
    pub fn new(decimal_mark: DecimalMark, rows: usize) -> Self {
        Self { decimal_mark, numbers: Ok(Vec::with_capacity(rows)), starts: Vec::with_capacity(rows), has_text: false }
    }

    #[inline]
    pub fn push(&mut self, field: &Field) {
        self.starts.push(field.span.start as u32);
        let Ok(numbers) = &mut self.numbers else { return };
        if let Some(number) = self.decimal_mark.read(&field.text) {
            return numbers.push(number);
        }
        self.has_text |= !matches!(&*field.text, "" | "NA");
        if is_gap(&field.text) { numbers.push(f64::NAN) } else { self.numbers = Err(numbers.len()) }
    }

    /// Adds a field that starts here and is known to hold this number.
    #[inline]
    pub fn push_number(&mut self, start: usize, number: f64) {
        self.starts.push(start as u32);
        if let Ok(numbers) = &mut self.numbers {
            numbers.push(number);
        }
    }

    pub fn is_numeric(&self) -> bool {
        self.numbers.is_ok()
    }

    /// The file stays in memory only while a column with text points into it.
    pub fn finish(self, name: String, file: &Arc<TextFile>, fault: Option<Diagnostic>) -> Column {
        let text = if self.has_text { Text::InFile(file.clone(), self.starts) } else { Text::None };
        Column { name, numbers: self.numbers.map(Arc::new), text, fault: fault.map(Box::new) }.with_truth_values()
    }
}
