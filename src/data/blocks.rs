//! A file as a stream of decoded blocks of whole rows, so that it is never in memory all at once.

use std::io::Read;
use std::sync::Arc;

use memchr::{memchr_iter, memrchr};

use super::MAX_ROW_BYTES;
use super::fields::{Cursor, Quotes, Separator};
use super::file::{size, unreadable};
use crate::diagnostic::{Diagnostic, Source};

/// Small enough to stay in a core's cache from the read to the parse.
const BLOCK_BYTES: usize = 1 << 19;
/// The head holds this many lines, unless they are very long.
const HEAD_LINES: usize = 100;

pub struct Blocks<'a, R> {
    name: &'a str,
    input: R,
    decoder: encoding_rs::Decoder,
    bytes: Vec<u8>,
    /// Decoded, and not yet handed out. Its lines end in LF or CRLF.
    text: String,
    first_line: usize,
    ended: bool,
}

impl<'a, R: Read> Blocks<'a, R> {
    pub fn new(name: &'a str, input: R) -> Self {
        let decoder = encoding_rs::UTF_8.new_decoder();
        Self { name, input, decoder, bytes: Vec::new(), text: String::new(), first_line: 1, ended: false }
    }

    /// The first lines of the file, which stay in the stream.
    pub fn head(&mut self) -> Result<Arc<Source>, Diagnostic> {
        self.fill()?;
        self.refuse_other_formats()?;
        let rows = |text: &str| text.lines().filter(|line| !line.is_empty() && !line.starts_with('#')).count();
        let mut found = rows(&self.text);
        while !self.ended && self.text.len() <= MAX_ROW_BYTES && found < HEAD_LINES {
            let unseen = self.last_line_start();
            self.fill()?;
            found += rows(self.whole_lines().get(unseen..).unwrap_or_default());
        }
        Ok(Source::new(self.name, self.whole_lines()))
    }

    /// Drops this many bytes of the head.
    pub fn skip(&mut self, length: usize) {
        self.first_line += memchr_iter(b'\n', &self.text.as_bytes()[..length]).count();
        self.text.drain(..length);
    }

    pub fn next(&mut self, separator: Separator) -> Result<Option<Arc<Source>>, Diagnostic> {
        loop {
            let lines = self.whole_lines();
            let length = match if self.ended { lines.len() } else { whole_rows(lines, separator) } {
                // The quote is never closed, which the reader of this block reports.
                0 if self.text.len() > MAX_ROW_BYTES => lines.len(),
                length => length,
            };
            if length > 0 {
                let block = Source::from_line(self.name, &self.text[..length], self.first_line);
                self.skip(length);
                return Ok(Some(block));
            }
            if self.ended {
                return Ok(None);
            }
            self.fill()?;
        }
    }

    fn whole_lines(&self) -> &str {
        if self.ended { &self.text } else { &self.text[..self.last_line_start()] }
    }

    fn last_line_start(&self) -> usize {
        memrchr(b'\n', self.text.as_bytes()).map_or(0, |end| end + 1)
    }

    fn fill(&mut self) -> Result<(), Diagnostic> {
        self.bytes.clear();
        let read = self.input.by_ref().take(BLOCK_BYTES as u64).read_to_end(&mut self.bytes);
        self.ended = read.map_err(|error| unreadable(self.name, &error))? < BLOCK_BYTES;
        // A CR at the very end may yet be followed by an LF, so it waits for the next bytes.
        let settled = |text: &str| text.len() - usize::from(text.ends_with('\r'));
        let start = settled(&self.text);
        // With the room that the decoder asks for, it takes all of the bytes.
        self.text.reserve(self.decoder.max_utf8_buffer_length(self.bytes.len()).unwrap_or_default());
        let _ = self.decoder.decode_to_string(&self.bytes, &mut self.text, self.ended);

        let new = start..settled(&self.text);
        let is_lone = |at: usize| self.text.as_bytes().get(start + at + 1) != Some(&b'\n');
        if memchr_iter(b'\r', self.text[new.clone()].as_bytes()).any(is_lone) {
            let lines = self.text[new.clone()].replace("\r\n", "\n").replace('\r', "\n");
            self.text.replace_range(new, &lines);
        }

        let line = self.last_line_start();
        if self.text.len() - line > MAX_ROW_BYTES {
            let message = format!("this line is longer than the limit of {}", size(MAX_ROW_BYTES as u64));
            let source = Source::from_line(self.name, std::mem::take(&mut self.text), self.first_line);
            return Err(Diagnostic::error(message).at(line..line + 1).help("give each row a line").within(&source));
        }
        Ok(())
    }

    fn refuse_other_formats(&self) -> Result<(), Diagnostic> {
        let line = self.text.trim_start().lines().next().unwrap_or_default();
        let starts = |marks: &[&str]| marks.iter().any(|mark| line.starts_with(mark));
        let (kind, help) = if starts(&["PK\x03\x04", "\u{fffd}\u{fffd}\x11"]) {
            ("a spreadsheet's binary file or a zip archive", "in the spreadsheet, use Save As and choose CSV UTF-8")
        } else if starts(&["\x1f\u{fffd}"]) {
            ("compressed", "unpack it first")
        } else if starts(&["<!DOCTYPE", "<!doctype", "<html", "<?xml", "%PDF", "{\\rtf"]) {
            ("a web page or a document", "save the table itself as CSV")
        } else if starts(&["{\"", "[{", "[["]) || matches!(line.trim_end(), "{" | "[") {
            ("JSON", "save the table as CSV")
        } else if line.starts_with('\0') || line.trim_end_matches('\0').contains('\0') {
            ("binary, or UTF-16 with no byte-order mark", "save it as CSV in UTF-8")
        } else {
            return Ok(());
        };
        let fault = Diagnostic::error(format!("this file is not a table in plain text: it is {kind}"));
        let start = &line[..line.ceil_char_boundary(12)];
        Err(fault.at(0..start.len()).help(help).within(&Source::new(self.name, start)))
    }
}

/// The length of the rows that end within these lines: all of them, unless a quoted field runs on.
fn whole_rows(lines: &str, separator: Separator) -> usize {
    // A field can be left open only if the last quote is doubled or starts one.
    let ends_word = |at: usize| lines[..at].ends_with(|c: char| c.is_alphanumeric() || ".)".contains(c));
    if memrchr(b'"', lines.as_bytes()).is_none_or(ends_word) {
        return lines.len();
    }
    let mut cursor = Cursor::new(lines, separator, 0);
    let mut end = 0;
    while cursor.find_row() {
        loop {
            let field = cursor.field();
            if field.quotes == Quotes::Open {
                return end;
            }
            if field.ends_row {
                break;
            }
        }
        end = cursor.at;
    }
    lines.len()
}
