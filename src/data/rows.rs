//! Splits text into rows and fields, each with its place.
//!
//! Quoting is RFC 4180's. The `csv` crate cannot do this job: it reports no field's place, splits on no run of
//! spaces, and lets an unclosed quote swallow the rest of the file in silence.

use std::borrow::Cow;
use std::ops::Range;

use memchr::{memchr, memchr2};

use super::MAX_COLUMNS;
use super::number::Kind;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Separator {
    Byte(u8),
    /// Any run of spaces and tabs.
    Spaces,
    /// A tab, or two spaces or more, so that a name may hold single spaces.
    WideSpaces,
}

impl Separator {
    pub fn is_space(self) -> bool {
        !matches!(self, Self::Byte(_))
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Quotes {
    None,
    Closed,
    Unclosed,
}

#[derive(Clone, Debug)]
pub struct Field<'a> {
    /// Without padding or enclosing quotes.
    pub text: Cow<'a, str>,
    pub span: Range<usize>,
    pub quotes: Quotes,
}

impl Field<'_> {
    pub fn kind(&self) -> Kind {
        Kind::of(&self.text)
    }
}

#[derive(Clone, Debug, Default)]
pub struct Row<'a> {
    /// At least one, and at most one more than a table may have.
    pub fields: Vec<Field<'a>>,
    /// The number of fields up to the last that is not empty.
    pub filled: usize,
    /// Where the next line starts.
    pub end: usize,
}

impl Row<'_> {
    pub fn span(&self) -> Range<usize> {
        self.fields[0].span.start..self.fields[self.filled.saturating_sub(1)].span.end
    }

    /// Whether the row has this many fields, give or take empty ones at its end.
    pub fn fits(&self, width: usize) -> bool {
        (self.filled..=self.fields.len()).contains(&width)
    }

    pub fn has_number(&self) -> bool {
        self.fields.iter().any(|field| field.kind() == Kind::Number)
    }

    /// Whether it holds nothing but separators, or a rule such as `----`.
    fn is_blank(&self) -> bool {
        let is_rule = |text: &str| text.len() > 2 && text.bytes().all(|byte| matches!(byte, b'-' | b'=' | b'+' | b':'));
        self.fields.iter().all(|field| field.text.is_empty() || is_rule(&field.text))
    }
}

/// Reads through text whose lines end in LF or CRLF.
#[derive(Clone)]
pub struct Splitter<'a> {
    text: &'a str,
    separator: Separator,
    /// Where the next row or field starts.
    pub at: usize,
}

impl<'a> Splitter<'a> {
    pub fn new(text: &'a str, separator: Separator, at: usize) -> Self {
        Self { text, separator, at }
    }

    /// Fills `row` with the next row, and says whether there was one. Blank rows are passed over, and so are lines that
    /// start with `# ` or `##`.
    pub fn read_row(&mut self, row: &mut Row<'a>) -> bool {
        loop {
            self.at = self.past_padding(self.at);
            match &self.text.as_bytes()[self.at..] {
                [] => return false,
                [b'\n', ..] => self.at += 1,
                rest @ [b'#', b' ' | b'#', ..] => self.at += memchr(b'\n', rest).unwrap_or(rest.len()),
                _ => {
                    self.split_row(row);
                    if !row.is_blank() {
                        return true;
                    }
                }
            }
        }
    }

    fn split_row(&mut self, row: &mut Row<'a>) {
        row.fields.clear();
        let mut ended = false;
        while !ended && row.fields.len() <= MAX_COLUMNS {
            let (field, ends_row) = self.read_field();
            row.fields.push(field);
            ended = ends_row;
        }
        row.filled = row.fields.iter().rposition(|field| !field.text.is_empty()).map_or(0, |last| last + 1);
        row.end = self.at;
    }

    /// The next field, and whether it ends its row.
    #[inline]
    pub fn read_field(&mut self) -> (Field<'a>, bool) {
        let start = self.past_padding(self.at);
        let (quotes, end) = match self.text.as_bytes().get(start) {
            Some(b'"') => self.end_of_quoted(start),
            _ => (Quotes::None, self.end_of_unquoted(start)),
        };
        let written = self.text[start..end].trim_ascii_end();
        let text = match quotes {
            Quotes::Closed => match trim(&written[1..written.len() - 1]) {
                inner if inner.contains('"') => inner.replace("\"\"", "\"").into(),
                inner => inner.into(),
            },
            _ => trim(written).into(),
        };
        let (next, ends_row) = self.boundary(end).unwrap_or((end, true));
        self.at = next;
        (Field { text, span: start..start + written.len(), quotes }, ends_row)
    }

    fn end_of_quoted(&self, start: usize) -> (Quotes, usize) {
        let bytes = self.text.as_bytes();
        let mut end = start + 1;
        while let Some(distance) = memchr(b'"', &bytes[end..]) {
            end += distance + 1;
            match bytes.get(end) {
                Some(b'"') => end += 1,
                _ if self.boundary(end).is_some() => return (Quotes::Closed, end),
                // This quote opens a field of a later row.
                _ if bytes[start..end].contains(&b'\n') => break,
                // As in `"Big" Bob`, the quotes are part of the text.
                _ => return (Quotes::None, self.end_of_unquoted(end)),
            }
        }
        (Quotes::Unclosed, self.end_of_unquoted(start))
    }

    fn end_of_unquoted(&self, start: usize) -> usize {
        let bytes = self.text.as_bytes();
        let end = match self.separator {
            Separator::Byte(separator) => memchr2(separator, b'\n', &bytes[start..]).map(|length| start + length),
            _ => (start..bytes.len()).find(|at| bytes[*at].is_ascii_whitespace() && self.boundary(*at).is_some()),
        };
        end.unwrap_or(bytes.len())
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
            (_, Separator::WideSpaces) if next > at + 1 || bytes[at] == b'\t' => Some((next, false)),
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

#[inline]
fn trim(text: &str) -> &str {
    text.trim_matches(|c: char| c.is_whitespace() || matches!(c, '\0' | '\u{200b}' | '\u{feff}'))
}
