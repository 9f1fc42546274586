//! Splits a formula into numbers, names, quoted text and signs.

use std::ops::Range;

use unicode_ident::{is_xid_continue, is_xid_start};

use crate::diagnostic::Diagnostic;
use crate::formula::Op;

#[derive(Clone, Debug, PartialEq)]
pub(super) enum Token {
    Number(f64),
    Name(String),
    Text(String),
    /// A power written as raised digits: `²`.
    Raised(f64),
    Sign(Op),
    /// `@`, the matrix product.
    At,
    Open,
    Close,
    OpenSquare,
    CloseSquare,
    Comma,
    End,
}

/// Longer signs come before the signs that they start with. Those with a dot are MATLAB's.
const SIGNS: [(&str, Op); 25] = [
    (".^", Op::Power),
    (".*", Op::Multiply),
    ("./", Op::Divide),
    ("**", Op::Power),
    ("^", Op::Power),
    ("+", Op::Add),
    ("-", Op::Subtract),
    ("−", Op::Subtract),
    ("–", Op::Subtract),
    ("*", Op::Multiply),
    ("×", Op::Multiply),
    ("·", Op::Multiply),
    ("⋅", Op::Multiply),
    ("∗", Op::Multiply),
    ("/", Op::Divide),
    ("÷", Op::Divide),
    ("<=", Op::AtMost),
    ("≤", Op::AtMost),
    (">=", Op::AtLeast),
    ("≥", Op::AtLeast),
    ("<", Op::Less),
    (">", Op::Greater),
    ("==", Op::Equal),
    ("!=", Op::Unequal),
    ("≠", Op::Unequal),
];
pub const RAISED: [char; 10] = ['⁰', '¹', '²', '³', '⁴', '⁵', '⁶', '⁷', '⁸', '⁹'];

/// Each token with its place in the text.
pub(super) type Tokens = Vec<(Token, Range<usize>)>;

pub(super) fn tokens(text: &str) -> Result<Tokens, Diagnostic> {
    let mut tokens = Vec::new();
    let mut rest = text.trim_start();
    while let Some(first) = rest.chars().next() {
        let start = text.len() - rest.len();
        let (token, length) = next(rest, first).map_err(|fault| {
            let length = fault.span.as_ref().map_or(first.len_utf8(), |span| span.end);
            fault.at(start..start + length)
        })?;
        tokens.push((token, start..start + length));
        rest = rest[length..].trim_start();
    }
    let end = text.trim_end().len();
    tokens.push((Token::End, end..end));
    Ok(tokens)
}

/// A formula or a rule, with each name that `value` gives a text for replaced by that text, in brackets if it needs them.
pub fn replace_names(text: &str, mut value: impl FnMut(&str) -> Option<String>) -> String {
    let (mut replaced, mut rest) = (String::new(), text);
    while let Some(first) = rest.chars().next() {
        let (token, length) = match next(rest, first) {
            _ if first == '#' => (Token::End, rest.find('\n').unwrap_or(rest.len())),
            Ok(read) => read,
            Err(_) => (Token::End, first.len_utf8()),
        };
        let follows_value = replaced.trim_end_matches(' ').ends_with(|c| continues_name(c) || ".)]".contains(c));
        let follows_word = ["and", "or"].iter().any(|word| replaced.trim_end().ends_with(&format!(" {word}")));
        match if let Token::Name(name) = &token { value(name) } else { None } {
            Some(value) if value.starts_with('-') || (follows_value && !follows_word) => {
                replaced += &format!("({value})")
            }
            Some(value) => replaced += &value,
            None => replaced += &rest[..length],
        }
        rest = &rest[length..];
    }
    replaced
}

/// The token that `rest` starts with, and its length.
fn next(rest: &str, first: char) -> Result<(Token, usize), Diagnostic> {
    if let Some((sign, op)) = SIGNS.iter().find(|(sign, _)| rest.starts_with(sign)) {
        return Ok((Token::Sign(*op), sign.len()));
    }
    match first {
        '(' => Ok((Token::Open, 1)),
        ')' => Ok((Token::Close, 1)),
        '[' => Ok((Token::OpenSquare, 1)),
        ']' => Ok((Token::CloseSquare, 1)),
        '@' => Ok((Token::At, 1)),
        ',' => Ok((Token::Comma, 1)),
        '0'..='9' | '.' => number(rest),
        '"' | '\'' => enclosed(rest).map(|text| (Token::Text(text.to_owned()), text.len() + 2)),
        _ if first == '⁻' || RAISED.contains(&first) => raised(rest),
        _ if first == '`' || starts_name(first) => name(rest),
        _ => Err(Diagnostic::error(format!("`{first}` has no meaning in a formula")).help(match first {
            '=' => "write only what follows the `=`, or compare with `==`",
            '{' | '}' => "use round brackets",
            ':' => "there are no slices: `W[0]` is a matrix's first row, and `[v[0], v[1]]` lists some entries",
            '|' => "write `abs(x)` for |x|, and `or` between conditions",
            '&' => "write `and` between conditions",
            '√' => "write `sqrt(x)`",
            '\\' | '$' => "a formula is not LaTeX: write it as for a calculator, such as `theta*x^2/2`",
            _ => "the signs are + - * / ^ @ and comparisons; a column name with other characters goes in backticks",
        })),
    }
}

fn number(rest: &str) -> Result<(Token, usize), Diagnostic> {
    let bytes = rest.as_bytes();
    // As in Python, `_` between two digits only groups them.
    let continues = |at: usize, dots: bool| match bytes[at] {
        b'_' => bytes[at - 1].is_ascii_digit() && bytes.get(at + 1).is_some_and(u8::is_ascii_digit),
        byte => byte.is_ascii_digit() || (dots && byte == b'.'),
    };
    let run = |from: usize, dots: bool| (from..bytes.len()).find(|at| !continues(*at, dots)).unwrap_or(bytes.len());
    let length = match bytes[run(0, true)..] {
        [b'e' | b'E', b'0'..=b'9', ..] | [b'e' | b'E', b'+' | b'-', b'0'..=b'9', ..] => run(run(0, true) + 2, false),
        _ => run(0, true),
    };
    let text = &rest[..length];
    let fault = |message: String, help| Err(Diagnostic::error(message).at(0..length).help(help));
    match text.replace('_', "").parse::<f64>() {
        Ok(value) if value.is_finite() => Ok((Token::Number(value), length)),
        Ok(_) => fault(format!("`{text}` is too large a number"), "numbers end near 1e308"),
        Err(_) => fault(format!("`{text}` is not a number"), "write numbers like 12, 0.5 or 2e-3"),
    }
}

fn raised(rest: &str) -> Result<(Token, usize), Diagnostic> {
    let digits = rest.strip_prefix('⁻').unwrap_or(rest);
    let after = digits.trim_start_matches(RAISED);
    let values = digits.chars().map_while(|c| RAISED.iter().position(|digit| *digit == c));
    let power = values.fold(0.0, |power, digit| 10.0 * power + digit as f64);
    if after.len() == digits.len() || !power.is_finite() {
        return Err(Diagnostic::error("this raised power cannot be read").help("write it with `^`, as in `x^-1`"));
    }
    Ok((Token::Raised(if digits.len() < rest.len() { -power } else { power }), rest.len() - after.len()))
}

/// A name is words or backticked text, joined by dots: `w`, `` `Mass (g)` ``, `gradient.w`.
fn name(text: &str) -> Result<(Token, usize), Diagnostic> {
    let (mut name, mut rest) = (String::new(), text);
    loop {
        let (part, length) = if rest.starts_with('`') {
            enclosed(rest).map(|part| (part, part.len() + 2))?
        } else {
            let length = rest.find(|c| !continues_name(c)).unwrap_or(rest.len());
            (&rest[..length], length)
        };
        name.push_str(part);
        rest = &rest[length..];
        match rest.strip_prefix('.') {
            Some(more) if more.starts_with(|c| c == '`' || starts_name(c)) => rest = more,
            _ => break,
        }
        name.push('.');
    }
    let length = text.len() - rest.len();
    let token = match &text[..length] {
        "and" => Token::Sign(Op::And),
        "or" => Token::Sign(Op::Or),
        _ => Token::Name(name),
    };
    Ok((token, length))
}

/// What lies between the quote or backtick that `rest` starts with and the next.
fn enclosed(rest: &str) -> Result<&str, Diagnostic> {
    let (mark, inside) = rest.split_at(1);
    let unclosed = || Diagnostic::error(format!("this {mark} is never closed")).help(format!("add a second {mark}"));
    inside.split_once(mark).map(|(inside, _)| inside).ok_or_else(unclosed)
}

fn starts_name(character: char) -> bool {
    character == '_' || is_xid_start(character)
}

fn continues_name(character: char) -> bool {
    (is_xid_continue(character) && character != '·') || ('₀'..='₉').contains(&character)
}

/// The name as a formula must spell it.
pub fn quoted(name: &str) -> String {
    match tokens(name).as_deref() {
        Ok([(Token::Name(read), _), _]) if read == name => name.to_owned(),
        _ => format!("`{name}`"),
    }
}
