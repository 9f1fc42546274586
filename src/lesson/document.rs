//! A lesson's TOML with the place of every key and value, so that a fault can point at it.

use std::ops::Range;

use toml::Spanned;
use toml::de::{DeTable, DeValue};

use crate::data::fence;
use crate::diagnostic::Diagnostic;

pub(super) type Node<'a> = Spanned<DeValue<'a>>;

const LITERAL: &str = "put the text between ''' marks, where a backslash is just a backslash";

/// The document, unless its syntax is too broken to say more, and the faults in that syntax.
pub(super) fn parse(text: &str) -> (Option<Node<'_>>, Vec<Diagnostic>) {
    let (table, errors) = DeTable::parse_recoverable(text);
    let first_error = errors.iter().filter_map(|error| Some(error.span()?.start)).min();
    if let Some(fault) = first_error.and_then(|at| fence_around(text, at)) {
        return (None, vec![fault]);
    }
    // One [cell] makes every later [[cell]] a duplicate, but the slip is its own.
    if let Some(at) = text.find("\n[cell]").filter(|_| errors.iter().any(|error| error.message().contains("duplicate")))
    {
        return (
            None,
            vec![Diagnostic::error("a cell's heading has double brackets").at(at + 1..at + 7).help("write [[cell]]")],
        );
    }
    let mut faults: Vec<Diagnostic> = Vec::new();
    let mut reported_to = 0;
    let mut errors: Vec<_> = errors.iter().map(|error| (error.span().unwrap_or(0..0), error.message())).collect();
    errors.sort_by_key(|(span, _)| span.start);
    // What follows a slip on its own line is only the parser finding its feet.
    for (span, message) in errors {
        let start = text.floor_char_boundary(span.start);
        if faults.len() < 10 && (faults.is_empty() || start > reported_to) {
            reported_to = text[start..].find('\n').map_or(text.len(), |end| start + end);
            faults.push(syntax_fault(text, start..text.ceil_char_boundary(span.end.max(start)), message));
        }
    }
    let whole = faults.iter().all(|fault| fault.help.as_deref() == Some(LITERAL));
    (whole.then(|| Spanned::new(0..0, DeValue::Table(table.into_inner()))), faults)
}

/// A Markdown fence above the first cell, or on the line of the first error. Any other may be part of a cell's text.
fn fence_around(text: &str, first_error: usize) -> Option<Diagnostic> {
    let first_cell = text.find("[[cell]]").unwrap_or(text.len());
    let mut start = 0;
    text.split_inclusive('\n').find_map(|line| {
        let span = start..start + line.trim_end().len();
        start += line.len();
        let is_outside_cells = span.start < first_cell || (span.start..start).contains(&first_error);
        Some(fence(line).filter(|_| is_outside_cells)?.at(span))
    })
}

fn syntax_fault(text: &str, span: Range<usize>, message: &str) -> Diagnostic {
    let (before, after) = text.split_at(span.start);
    let line = text[before.rfind('\n').map_or(0, |at| at + 1)..].lines().next().unwrap_or_default();
    let hex_escape = (message.contains("unicode") || message.contains("hex")).then(|| before.rfind('\\')).flatten();
    if let Some(slash) = before.ends_with('\\').then(|| before.len() - 1).or(hex_escape) {
        let word = command(&text[slash..]);
        return Diagnostic::error(format!("`{word}` cannot stand in a \"…\" string"))
            .at(slash..slash + word.len())
            .help(LITERAL);
    }
    let help = match message {
        _ if after.starts_with(|c: char| c.is_whitespace() && !c.is_ascii())
            || message.contains("key") && line.contains('\u{a0}') =>
        {
            "this line has a no-break space, as word processors leave: type an ordinary space in its place"
        }
        _ if line.contains(['“', '”', '‘', '’']) => "use straight quotes, \" or ', in place of curly ones",
        _ if after.starts_with('.') || after.starts_with("-.") => "a number needs a digit before its point: write 0.5",
        _ if line.contains(':') && (message.contains("key") || message.contains('=')) => {
            "write = between a key and its value, not :"
        }
        _ if after.starts_with(',') && before.ends_with(|c: char| c.is_ascii_digit()) => {
            "write numbers with a decimal point: 0.5"
        }
        _ if ["True", "False", "TRUE", "FALSE"].iter().any(|word| after.starts_with(word)) => {
            "write true or false, in small letters"
        }
        _ if before.ends_with('\'') || (after.starts_with('\n') && line.contains('"')) => {
            "text that holds an apostrophe or a line break goes between ''' marks"
        }

        _ if message.contains("duplicate") && line.starts_with('[') => {
            "a cell has only one of these: start a new cell with [[cell]]"
        }
        _ if message.contains("duplicate") => "keep one of the two",
        _ if message.contains("unquoted key") => "put the name in quotes, as in \"θ0\" = 1",
        _ if message.contains("string") => "text and formulas go between quotes, with the same kind at each end",
        _ => "each line is `key = value` or a [heading]; text goes in quotes, and numbers are like 0.5 or 1e-3",
    };
    Diagnostic::error(format!("this is not valid TOML: {message}")).at(span).help(help)
}

/// A number's value, and the same as an integer if it is whole.
pub(super) fn number(value: &DeValue) -> Option<(f64, Option<i64>)> {
    match value {
        DeValue::Integer(whole) => {
            let whole = i128::from_str_radix(whole.as_str(), whole.radix()).ok()?;
            Some((whole as f64, i64::try_from(whole).ok()))
        }
        DeValue::Float(float) => {
            let float: f64 = float.as_str().parse().ok()?;
            Some((float, (float.fract() == 0.0 && float.abs() < 9e18).then_some(float as i64)))
        }
        _ => None,
    }
}

/// The backslash that the text starts with, and the letters after it.
fn command(text: &str) -> &str {
    &text[..1 + text[1..].bytes().take_while(u8::is_ascii_alphabetic).count()]
}

/// The LaTeX commands in a string's source that TOML has silently read as a control character and some letters.
pub(super) fn swallowed_commands(text: &str, span: Range<usize>) -> Option<Diagnostic> {
    const COMMON: [&str; 9] =
        ["\\theta", "\\times", "\\tau", "\\text", "\\tan", "\\tanh", "\\tilde", "\\top", "\\nabla"];
    const IN_MATHS: [&str; 6] = ["\\ne", "\\neq", "\\nu", "\\not", "\\neg", "\\notin"];
    let source = text.get(span.clone()).filter(|source| source.starts_with('"'))?;
    let (mut in_maths, mut characters) = (false, source.char_indices());
    while let Some((at, character)) = characters.next() {
        in_maths ^= character == '$' && !source[..at].ends_with('$');
        if character != '\\' {
            continue;
        }
        let word = command(&source[at..]);
        let swallowed = match characters.next().map(|(_, letter)| letter) {
            _ if COMMON.contains(&word) => true,
            Some('b' | 'f' | 'r' | 'e') => word.len() > 2,
            Some('t') => word.len() > 2 && in_maths,
            _ => in_maths && IN_MATHS.contains(&word),
        };
        if swallowed {
            let message =
                format!("in a \"…\" string, `{word}` is read as a control character and then `{}`", &word[2..]);
            return Some(Diagnostic::error(message).at(span.start + at..span.start + at + word.len()).help(LITERAL));
        }
    }
    None
}

/// A key in the document or, where that key is missing, the nearest thing around it.
#[derive(Clone)]
pub(super) struct Place<'a> {
    text: &'a str,
    node: Option<&'a Node<'a>>,
    /// The value as it is read, where `vary` has written numbers into it.
    rewritten: Option<&'a toml::Value>,
    key: Range<usize>,
    span: Range<usize>,
}

impl<'a> Place<'a> {
    pub fn root(text: &'a str, node: &'a Node<'a>) -> Self {
        Self { text, node: Some(node), rewritten: None, key: 0..0, span: 0..0 }
    }

    /// This place, read as if it held these values.
    pub fn with_values(&self, values: &'a toml::Value) -> Self {
        Self { rewritten: Some(values), ..self.clone() }
    }

    pub fn get(&self, key: &str) -> Self {
        let rewritten = self.rewritten.and_then(|value| value.get(key));
        match self.node.and_then(|node| node.get_ref().as_table()?.get_key_value(key)) {
            Some((key, node)) => {
                Self { text: self.text, node: Some(node), rewritten, key: key.span(), span: node.span() }
            }
            None => Self { node: None, ..self.clone() },
        }
    }

    /// A key that may name a part, as `start.x` does.
    pub fn dotted(&self, key: &str) -> Self {
        key.splitn(2, '.').fold(self.clone(), |place, key| place.get(key))
    }

    /// The keys and indices of a path such as `mistakes.0.answer`, one within another.
    pub fn path(&self, path: &str) -> Self {
        let inner = |place: Self, part: &str| part.parse().map_or_else(|_| place.get(part), |index| place.item(index));
        path.split('.').fold(self.clone(), inner)
    }

    pub fn item(&self, index: usize) -> Self {
        let rewritten = self.rewritten.and_then(|value| value.get(index));
        match self.node.and_then(|node| node.get_ref().as_array()?.get(index)) {
            Some(node) => Self { text: self.text, node: Some(node), rewritten, key: node.span(), span: node.span() },
            None => Self { node: None, ..self.clone() },
        }
    }

    pub fn exists(&self) -> bool {
        self.node.is_some()
    }

    pub fn span(&self) -> Range<usize> {
        self.span.clone()
    }

    /// The fault at this key itself.
    pub fn at_key(&self, fault: Diagnostic) -> Diagnostic {
        fault.at(self.key.clone())
    }

    /// The fault at this value. A span that it has already counts within this string, and a source keeps it as it is.
    pub fn locate(&self, fault: Diagnostic) -> Diagnostic {
        match fault.span.clone().and_then(|inner| self.as_written(inner)) {
            _ if fault.source.is_some() => fault,
            Some(inner) => fault.at(self.in_source(inner.start)..self.in_source(inner.end)),
            None => fault.at(self.span()),
        }
    }

    /// Where a part of this string is in what the author wrote. `None` if that cannot be told, or it is no string.
    fn as_written(&self, part: Range<usize>) -> Option<Range<usize>> {
        let written = self.node?.get_ref().as_str()?;
        let Some(read) = self.rewritten.and_then(toml::Value::as_str).filter(|read| *read != written) else {
            return Some(part);
        };
        let culprit = read.get(part).filter(|culprit| written.matches(culprit).count() == 1)?;
        written.find(culprit).map(|start| start..start + culprit.len())
    }

    /// Where an offset in this string's value lies in the file.
    fn in_source(&self, offset: usize) -> usize {
        let source = &self.text[self.span()];
        let quotes = if source.starts_with("'''") || source.starts_with("\"\"\"") { 3 } else { 1 };
        let mut at = quotes + usize::from(quotes == 3 && source[3..].starts_with('\n'));
        if source.starts_with('\'') {
            return (self.span.start + at + offset).min(self.span.end);
        }
        let value = self.node.and_then(|node| node.get_ref().as_str()).unwrap_or_default();
        let skip_joins = |at: &mut usize| {
            while let Some(rest) = source
                .get(*at..)
                .and_then(|rest| rest.strip_prefix('\\'))
                .filter(|rest| rest.starts_with(char::is_whitespace))
            {
                *at = source.len() - rest.trim_start().len();
            }
        };
        for (_, character) in value.char_indices().take_while(|(index, _)| *index < offset) {
            skip_joins(&mut at);
            at += match source.as_bytes().get(at..at + 2) {
                Some(b"\\x") => 4,
                Some(b"\\u") => 6,
                Some(b"\\U") => 10,
                Some([b'\\', _]) => 2,
                _ => character.len_utf8(),
            };
        }
        skip_joins(&mut at);
        (self.span.start + at).min(self.span.end)
    }
}
