//! Cuts a lesson's text into parts that are parsed one at a time, and reads typed-in columns by itself.
//!
//! Parsed whole, a lesson of many small values takes a hundred times the memory of its file. Each part is the same text
//! with the other parts turned to spaces, so a place in a part is that place in the file.

use std::collections::HashMap;
use std::ops::Range;

use toml::de::DeValue;
use toml_parser::lexer::TokenKind;

use super::document::{Place, number, swallowed_commands};
use super::raw::{self, Entry};
use crate::diagnostic::Diagnostic;
use crate::notation::count;

/// A part takes no more cells once it has this many bytes of them.
const PART_BYTES: usize = 1 << 16;

/// The most keys, tables and list entries that are parsed at once. Typed-in columns are read apart from those.
const MAX_ITEMS: usize = 120_000;

fn too_many_items(is_in_cell: bool) -> Diagnostic {
    let place = if is_in_cell { "one cell" } else { "what is under no [[cell]] heading" };
    Diagnostic::error(format!("{place} may have at most {} keys, tables and list entries", count(MAX_ITEMS as u64)))
        .help("split it over several cells, each under its own [[cell]], or keep a wide table in a file")
}

pub(super) struct Parts<'a> {
    text: &'a str,
    /// The stretches of each part. The first part has all that is not a cell, and the first cells.
    parts: Vec<Vec<Range<usize>>>,
    /// Typed-in columns, by where their `[` is. Their part has an empty list in their place.
    columns: HashMap<usize, Vec<Entry>>,
}

impl<'a> Parts<'a> {
    pub fn new(text: &'a str) -> Result<Self, Diagnostic> {
        let (mut parts, mut columns) = (vec![Vec::new()], HashMap::new());
        let mut tokens = significant_tokens(text);
        // The text from `start` on belongs to `part`.
        let (mut part, mut start) = (0, 0);
        let (mut heading, mut bytes_of_cells) = (Heading::default(), 0);
        let (mut depth, mut is_line_start, mut last_key, mut is_in_columns) = (0usize, true, "", false);
        // Those of the current cell, and those outside of the cells.
        let mut items = [0, 0];
        while let Some((kind, span)) = tokens.next() {
            let counted = &mut items[usize::from(heading.table != "cell")];
            *counted += usize::from(
                span.start >= start
                    && matches!(
                        kind,
                        TokenKind::Comma
                            | TokenKind::Equals
                            | TokenKind::LeftSquareBracket
                            | TokenKind::LeftCurlyBracket
                    ),
            );
            if *counted > MAX_ITEMS {
                return Err(too_many_items(heading.table == "cell").at(span));
            }
            match kind {
                TokenKind::LeftSquareBracket if is_line_start && depth == 0 => {
                    bytes_of_cells += if heading.table == "cell" { span.start - heading.start } else { 0 };
                    heading = Heading::read(text, span.start, &mut tokens);
                    items[0] = if heading.starts_cell { 0 } else { items[0] };
                    if heading.starts_cell && bytes_of_cells > PART_BYTES {
                        parts.push(Vec::new());
                        bytes_of_cells = 0;
                    }
                    parts[part].push(start..span.start);
                    (part, start) = (if heading.table == "cell" { parts.len() - 1 } else { 0 }, span.start);
                    is_in_columns = heading.names_columns;
                    continue;
                }
                TokenKind::LeftSquareBracket | TokenKind::LeftCurlyBracket => depth += 1,
                TokenKind::RightSquareBracket | TokenKind::RightCurlyBracket => depth = depth.saturating_sub(1),
                TokenKind::Atom | TokenKind::BasicString | TokenKind::LiteralString => {
                    last_key = unquoted(&text[span.clone()]);
                    is_in_columns |= last_key == "columns";
                }
                _ => {}
            }
            // `names` is a table's only other list.
            let could_be_column = heading.table == "data" && is_in_columns && last_key != "names";
            if kind == TokenKind::LeftSquareBracket
                && could_be_column
                && let Some((entries, length)) = column(&text[span.end..])
            {
                columns.insert(span.start, entries);
                parts[part].push(start..span.end);
                start = span.end + length;
            }
            is_line_start = kind == TokenKind::Newline;
        }
        parts[part].push(start..text.len());
        Ok(Self { text, parts, columns })
    }

    /// Gives the lesson that was read from the first part its columns' entries.
    pub fn restore_columns(&mut self, lesson: &mut raw::Lesson, root: &Place) {
        for (table, recipe) in lesson.data.iter_mut().flatten() {
            let place = root.get("data").get(table).get("columns");
            for (name, entries) in recipe.columns.iter_mut().flatten() {
                if let Some(read) = self.columns.remove(&place.get(name).span().start) {
                    *entries = read;
                }
            }
        }
    }

    pub fn count(&self) -> usize {
        self.parts.len()
    }

    /// The lesson's text up to this part's end, with spaces in place of the other parts.
    pub fn text(&self, part: usize) -> String {
        let mut text = String::new();
        for stretch in &self.parts[part] {
            text += &" ".repeat(stretch.start - text.len());
            text += &self.text[stretch.clone()];
        }
        text
    }

    /// Where the cells of this part end.
    pub fn end(&self, part: usize) -> usize {
        self.parts.get(part + 1).map_or(self.text.len(), |next| next[0].start)
    }
}

/// A line such as `[[cell]]` or `[data.houses]`.
#[derive(Default)]
struct Heading<'a> {
    start: usize,
    /// Its first key.
    table: &'a str,
    starts_cell: bool,
    /// As `[data.houses.columns]` does.
    names_columns: bool,
}

impl<'a> Heading<'a> {
    /// Reads the rest of the line after its first `[`.
    fn read(text: &'a str, start: usize, tokens: &mut impl Iterator<Item = Token>) -> Self {
        let line = tokens.take_while(|(kind, _)| *kind != TokenKind::Newline);
        let words: Vec<&str> = line.map(|(_, span)| unquoted(&text[span])).collect();
        let table = words.iter().find(|word| **word != "[").copied().unwrap_or_default();
        Self { start, table, starts_cell: words == ["[", "cell", "]", "]"], names_columns: words.contains(&"columns") }
    }
}

type Token = (TokenKind, Range<usize>);

fn significant_tokens(text: &str) -> impl Iterator<Item = Token> {
    let tokens =
        toml_parser::Source::new(text).lex().map(|token| (token.kind(), token.span().start()..token.span().end()));
    tokens.filter(|(kind, _)| !matches!(kind, TokenKind::Whitespace | TokenKind::Comment | TokenKind::Eof))
}

fn unquoted(key: &str) -> &str {
    key.trim_matches(['"', '\''])
}

/// The entries of the list whose inside starts the text, and the length of that inside. A list with any fault is left
/// for the TOML parser and the schema to report.
fn column(text: &str) -> Option<(Vec<Entry>, usize)> {
    // A value such as `1.5` is several tokens.
    let (mut entries, mut value) = (Vec::new(), None::<Range<usize>>);
    for (kind, span) in significant_tokens(text) {
        match kind {
            TokenKind::Newline => {}
            TokenKind::Comma => entries.push(entry(&text[value.take()?])?),
            TokenKind::RightSquareBracket => {
                if let Some(last) = value {
                    entries.push(entry(&text[last])?);
                }
                entries.shrink_to_fit();
                return Entry::first_misfit(&entries).is_none().then_some((entries, span.start));
            }
            TokenKind::LeftSquareBracket | TokenKind::LeftCurlyBracket => return None,
            _ => value = Some(value.map_or(span.start, |value| value.start)..span.end),
        }
    }
    None
}

fn entry(source: &str) -> Option<Entry> {
    match DeValue::parse(source).ok()?.into_inner() {
        DeValue::String(text) => {
            swallowed_commands(source, 0..source.len()).is_none().then(|| Entry::Text(text.into()))
        }
        value => number(&value).map(|(number, _)| Entry::Number(number)),
    }
}
