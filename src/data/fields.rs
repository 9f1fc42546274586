//! Splits text into rows and fields, each with its place.
//!
//! Quoting is RFC 4180's. The `csv` crate cannot do this job: it reports no field's place, splits on no run of
//! spaces, and lets an unclosed quote swallow the rest of the file in silence.

use std::borrow::Cow;
use std::ops::Range;

use memchr::{memchr, memchr2};

use super::MAX_COLUMNS;
use crate::diagnostic::Diagnostic;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Separator {
    Byte(u8),
    /// Any run of spaces and tabs.
    Spaces,
    /// A tab, or two spaces or more, so that a name may hold single spaces.
    Gaps,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Quotes {
    None,
    Closed,
    /// Opened, and still open at the end of the text.
    Open,
    /// Opened, and followed on a later line by a quote that cannot be its end.
    Mismatched,
}

#[derive(Clone, Debug)]
pub struct Field<'a> {
    /// Without padding or enclosing quotes.
    pub text: Cow<'a, str>,
    pub span: Range<usize>,
    pub quotes: Quotes,
    pub ends_row: bool,
}

#[derive(Clone, Debug)]
pub struct Row<'a> {
    /// Never empty, and cut short one past the most columns that a table may have.
    pub fields: Vec<Field<'a>>,
    /// The number of fields up to the last that is not empty.
    pub filled: usize,
    /// Where the next line starts.
    pub end: usize,
}

/// A place in text whose lines end in LF or CRLF.
#[derive(Clone, Copy, Debug)]
pub struct Cursor<'a> {
    text: &'a str,
    separator: Separator,
    pub at: usize,
}

impl Field<'_> {
    pub fn is_unclosed(&self) -> bool {
        matches!(self.quotes, Quotes::Open | Quotes::Mismatched)
    }

    pub fn unclosed_fault(&self) -> Diagnostic {
        Diagnostic::error("this quote is never closed")
            .at(self.span.start..self.span.start + 1)
            .help("close it at the end of the field; a quote within a quoted field is written twice")
    }
}

impl Row<'_> {
    pub fn span(&self) -> Range<usize> {
        self.fields[0].span.start..self.fields[self.filled.saturating_sub(1)].span.end
    }

    /// Whether the row has this many fields, give or take empty ones at its end.
    pub fn fits(&self, width: usize) -> bool {
        (self.filled..=self.fields.len()).contains(&width)
    }

    /// Whether it holds nothing but separators, or a rule such as `----`.
    pub fn is_blank(&self) -> bool {
        let is_rule = |text: &str| text.len() > 2 && text.chars().all(|c| "-=+:".contains(c));
        self.fields.iter().all(|field| field.text.is_empty() || is_rule(&field.text))
    }
}

impl<'a> Cursor<'a> {
    pub fn new(text: &'a str, separator: Separator, at: usize) -> Self {
        Self { text, separator, at }
    }

    /// Moves past empty lines and those that start with `#` and a space, and says whether a row follows.
    #[inline]
    pub fn find_row(&mut self) -> bool {
        loop {
            self.at = self.past_padding(self.at);
            match self.rest() {
                [] => return false,
                [b'\n', ..] => self.at += 1,
                rest @ [b'#', b' ' | b'#', ..] => self.at += memchr(b'\n', rest).unwrap_or(rest.len()),
                _ => return true,
            }
        }
    }

    pub fn rest(&self) -> &'a [u8] {
        &self.text.as_bytes()[self.at..]
    }

    pub fn next_row(&mut self) -> Option<Row<'a>> {
        self.find_row().then(|| self.row())
    }

    pub fn row(&mut self) -> Row<'a> {
        let mut fields = Vec::new();
        let mut ended = false;
        while !ended && fields.len() <= MAX_COLUMNS {
            let field = self.field();
            ended = field.ends_row;
            fields.push(field);
        }
        let filled = fields.iter().rposition(|field| !field.text.is_empty()).map_or(0, |last| last + 1);
        Row { fields, filled, end: self.at }
    }

    /// Takes a field that is just a number as programs write them, with whether it ends its row. Finding the end of
    /// the number finds the end of the field, so each byte of a large file is looked at once.
    #[inline]
    pub fn plain_number(&mut self) -> Option<(f64, bool)> {
        // Signs come in no order that a branch could predict, so this takes none on them.
        let minus = usize::from(self.rest().first() == Some(&b'-'));
        let digits = Some(&self.rest()[minus..]).filter(|rest| rest.first().is_some_and(u8::is_ascii_digit))?;
        let (size, length) = fast_float2::parse_partial::<f64, _>(digits).ok()?;
        let (next, ends_row) = self.boundary(self.at + minus + length).filter(|_| size.is_finite())?;
        self.at = next;
        Some((f64::from_bits(size.to_bits() | (minus as u64) << 63), ends_row))
    }

    pub fn field(&mut self) -> Field<'a> {
        let start = self.past_padding(self.at);
        let (quotes, end) = match self.text.as_bytes().get(start) {
            Some(b'"') => self.quoted_end(start),
            _ => (Quotes::None, self.bare_end(start)),
        };
        let written = self.text[start..end].trim_end();
        let text = match quotes {
            Quotes::Closed => match trim(&written[1..written.len() - 1]) {
                inner if inner.contains('"') => inner.replace("\"\"", "\"").into(),
                inner => inner.into(),
            },
            _ => trim(written).into(),
        };
        let (next, ends_row) = self.boundary(end).unwrap_or((end, true));
        self.at = next;
        Field { text, span: start..start + written.len(), quotes, ends_row }
    }

    fn quoted_end(&self, start: usize) -> (Quotes, usize) {
        let bytes = self.text.as_bytes();
        let mut end = start + 1;
        let quotes = loop {
            let Some(distance) = memchr(b'"', &bytes[end..]) else { break Quotes::Open };
            end += distance + 1;
            match bytes.get(end) {
                Some(b'"') => end += 1,
                _ if self.boundary(end).is_some() => return (Quotes::Closed, end),
                _ if bytes[start..end].contains(&b'\n') => break Quotes::Mismatched,
                // As in `"Big" Bob`, the quotes are part of the text.
                _ => return (Quotes::None, self.bare_end(end)),
            }
        };
        (quotes, self.bare_end(start))
    }

    fn bare_end(&self, start: usize) -> usize {
        let bytes = self.text.as_bytes();
        match self.separator {
            Separator::Byte(separator) => memchr2(separator, b'\n', &bytes[start..]).map(|length| start + length),
            _ => (start..bytes.len()).find(|at| bytes[*at].is_ascii_whitespace() && self.boundary(*at).is_some()),
        }
        .unwrap_or(bytes.len())
    }

    /// If a field can end here: where the next one starts, and whether that is in a new row.
    #[inline]
    fn boundary(&self, at: usize) -> Option<(usize, bool)> {
        let bytes = self.text.as_bytes();
        let next = self.past_padding(at);
        match (bytes.get(next), self.separator) {
            (Some(byte), Separator::Byte(separator)) if *byte == separator => Some((next + 1, false)),
            (Some(b'\n'), _) => Some((next + 1, true)),
            (None, _) => Some((next, true)),
            (_, Separator::Spaces) if next > at => Some((next, false)),
            (_, Separator::Gaps) if next > at + 1 || bytes[at] == b'\t' => Some((next, false)),
            _ => None,
        }
    }

    #[inline]
    fn past_padding(&self, mut at: usize) -> usize {
        let pads = |byte: &u8| matches!(byte, b' ' | b'\r' | b'\t') && self.separator != Separator::Byte(*byte);
        while self.text.as_bytes().get(at).is_some_and(pads) {
            at += 1;
        }
        at
    }
}

fn trim(text: &str) -> &str {
    text.trim_matches(|c: char| c.is_whitespace() || matches!(c, '\0' | '\u{200b}' | '\u{feff}'))
}
