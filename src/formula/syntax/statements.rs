//! Reads lines that each assign a formula to a name, as an update rule has them.
//!
//! ```text
//! statements = statement { (";" | line break) statement }        "#" starts a comment
//! statement  = name [ "[" formulas "]" ] ("=" | "←" | "<-" | "+=" | "-=" | "*=" | "/=") formula
//! ```

use std::ops::Range;

use super::tree::{Formula, Leaf, TermKind};
use crate::diagnostic::Diagnostic;
use crate::formula::{MAX_CHARACTERS, Op};
use crate::notation::count;

const MAX_STATEMENTS: usize = 100;

/// Each way to assign, with the operation that it applies to the old value.
const SIGNS: [(&str, Option<Op>); 9] = [
    ("←", None),
    ("<-", None),
    (":=", None),
    ("+=", Some(Op::Add)),
    ("-=", Some(Op::Subtract)),
    ("−=", Some(Op::Subtract)),
    ("*=", Some(Op::Multiply)),
    ("/=", Some(Op::Divide)),
    ("=", None),
];

#[derive(Clone, Debug)]
pub struct Statement {
    /// Its line in the text, from 1.
    pub line: usize,
    /// The name that it assigns.
    pub name: String,
    /// That name, perhaps with an index.
    pub target: Formula,
    /// The new value. `x -= a` has become `x - (a)`.
    pub value: Formula,
    /// Where `target` and the written formula are in the text.
    pub target_span: Range<usize>,
    pub value_span: Range<usize>,
    /// Where the written formula starts in `value`.
    offset: usize,
}

impl Statement {
    /// The statements of a text. `is_own` says whether the user has given a name a meaning.
    pub fn parse_all(text: &str, is_own: &dyn Fn(&str) -> bool) -> Result<Vec<Self>, Diagnostic> {
        if let Some((past, _)) = text.char_indices().nth(MAX_CHARACTERS) {
            let message = format!("a rule may have at most {} characters", count(MAX_CHARACTERS as u64));
            return Err(Diagnostic::error(message).at(past..text.len()).help("shorten it"));
        }
        let code = without_comments(text);
        let spans = split(&code);
        if let Some(past) = spans.get(MAX_STATEMENTS) {
            let message = format!("a rule may have at most {MAX_STATEMENTS} lines");
            return Err(Diagnostic::error(message).at(past.clone()).help("shorten it"));
        }
        spans.into_iter().map(|span| Self::parse(&code, span, is_own)).collect()
    }

    fn parse(code: &str, span: Range<usize>, is_own: &dyn Fn(&str) -> bool) -> Result<Self, Diagnostic> {
        let Some((at, sign, op)) = find_sign(&code[span.clone()]) else {
            return Err(Diagnostic::error("this line assigns nothing")
                .at(span)
                .help("write a name, `=` and its new value, as in `theta = theta - rate*g`"));
        };
        let target_span = trimmed(code, span.start..span.start + at);
        let value_span = trimmed(code, span.start + at + sign.len()..span.end);
        let not_a_name = || {
            let place = if target_span.is_empty() { span.clone() } else { target_span.clone() };
            Diagnostic::error("only one name can be assigned here").at(place).help("write each on a line of its own")
        };
        let target = Formula::parse_among(&code[target_span.clone()], is_own).map_err(|_| not_a_name())?;
        let root = &target.terms()[target.root()];
        let named = if root.kind == TermKind::Index { &target.terms()[root.operands[0]] } else { root };
        let TermKind::Leaf(Leaf::Name(name)) = named.kind.clone() else { return Err(not_a_name()) };

        let written = &code[value_span.clone()];
        let line = 1 + code[..span.start].matches('\n').count();
        let value = Formula::parse_among(written, is_own).map_err(|fault| shifted(fault, value_span.start))?;
        let (value, offset) = match op {
            None => (value, 0),
            Some(op) => {
                let (open, close) = if needs_brackets(op, &value) { ("(", ")") } else { ("", "") };
                let before = format!("{} {} {open}", target.text(), sign.trim_end_matches('='));
                let whole = Formula::parse_among(&format!("{before}{written}{close}"), is_own);
                (whole.map_err(|fault| fault.at(value_span.clone()))?, before.len())
            }
        };
        Ok(Self { line, name, target, value, target_span, value_span, offset })
    }

    /// A fault in `value`, with its place in the whole text.
    pub fn locate(&self, fault: Diagnostic) -> Diagnostic {
        let in_text = |at: usize| (self.value_span.start + at - self.offset).min(self.value_span.end);
        match fault.span.clone() {
            Some(span) if span.start >= self.offset => fault.at(in_text(span.start)..in_text(span.end)),
            _ => fault.at(self.target_span.start..self.value_span.end),
        }
    }

    /// The same for a fault in `target`.
    pub fn locate_in_target(&self, fault: Diagnostic) -> Diagnostic {
        shifted(fault, self.target_span.start)
    }

    pub fn has_index(&self) -> bool {
        self.target.terms().len() > 1
    }

    /// Whether it uses the value that the name had before.
    pub fn reads(&self, name: &str) -> bool {
        self.value.mentions(name) || (self.has_index() && self.target.mentions(name))
    }
}

/// Whether the formula must be in brackets to keep its meaning after this sign.
fn needs_brackets(op: Op, formula: &Formula) -> bool {
    match formula.terms()[formula.root()].kind {
        TermKind::Sign(Op::Power) => false,
        TermKind::Sign(Op::Multiply | Op::Divide) | TermKind::MatrixProduct => !matches!(op, Op::Add | Op::Subtract),
        TermKind::Sign(_) => true,
        _ => false,
    }
}

fn shifted(fault: Diagnostic, by: usize) -> Diagnostic {
    let span = fault.span.clone().unwrap_or(0..0);
    fault.at(span.start + by..span.end + by)
}

/// Each character that is not within quotes or backticks, with its place.
fn unquoted(text: &str) -> impl Iterator<Item = (usize, char)> {
    let mut open = None;
    text.char_indices().filter(move |&(_, character)| {
        let was_open = open.is_some() && character != '\n';
        open = match open {
            Some(mark) if character != mark && character != '\n' => Some(mark),
            None if "`\"'".contains(character) => Some(character),
            _ => None,
        };
        !was_open
    })
}

/// The text with spaces in place of its comments, so that everything else keeps its place.
fn without_comments(text: &str) -> String {
    let blank = |line: &str| {
        let content = line.trim_end_matches('\n');
        let end = unquoted(content).find(|(_, character)| *character == '#').map_or(content.len(), |(at, _)| at);
        format!("{}{}{}", &content[..end], " ".repeat(content.len() - end), &line[content.len()..])
    };
    text.split_inclusive('\n').map(blank).collect()
}

/// Where each statement is. A line that assigns nothing goes on from the one before, if that one plainly has more.
fn split(code: &str) -> Vec<Range<usize>> {
    let (mut spans, mut start) = (Vec::<Range<usize>>::new(), 0);
    let ends = unquoted(code).filter(|(_, character)| matches!(character, ';' | '\n')).map(|(at, _)| at);
    for end in ends.chain([code.len()]) {
        let span = trimmed(code, start..end);
        start = end + 1;
        let goes_on = |last: &Range<usize>| {
            let (before, next) = (&code[last.clone()], &code[span.clone()]);
            let is_open = before.matches(['(', '[']).count() > before.matches([')', ']']).count();
            let is_joined =
                before.ends_with(['+', '-', '*', '/', '@', '=']) || next.starts_with(['+', '-', '*', '/', '@']);
            (is_open || is_joined) && find_sign(next).is_none() && !code[last.end..span.start].contains(';')
        };
        match spans.last_mut() {
            _ if span.is_empty() => {}
            Some(last) if goes_on(last) => last.end = span.end,
            _ => spans.push(span),
        }
    }
    spans
}

/// The first sign that assigns, with its place.
fn find_sign(statement: &str) -> Option<(usize, &'static str, Option<Op>)> {
    unquoted(statement).find_map(|(at, _)| {
        let (before, rest) = statement.split_at(at);
        let (sign, op) = SIGNS.into_iter().find(|(sign, _)| rest.starts_with(sign))?;
        let is_comparison = sign == "=" && (rest.starts_with("==") || before.ends_with(['=', '<', '>', '!']));
        (!is_comparison).then_some((at, sign, op))
    })
}

fn trimmed(code: &str, span: Range<usize>) -> Range<usize> {
    let text = &code[span.clone()];
    let start = span.end - text.trim_start().len();
    start..start + text.trim().len()
}
