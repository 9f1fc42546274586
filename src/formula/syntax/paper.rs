//! Reads names as they are written on paper, where the few names that a formula may use are known.

use super::functions::{constant, is_function};
use super::token::{Token, Tokens};
use crate::formula::Op;
use crate::notation::{Charset, symbol};

/// The tokens, with `θ₀` or `theta_0` as `theta0`, and `wx` or `w x` as `w*x`.
pub fn as_on_paper(tokens: Tokens, names: &[&str]) -> Tokens {
    let mut read = Tokens::new();
    for (token, span) in tokens {
        let word = match &token {
            Token::Name(word) if word.len() == span.len() && (names.contains(&word.as_str()) || !is_function(word)) => {
                word
            }
            _ => {
                read.push((token, span));
                continue;
            }
        };
        let parts = parts(word, names).unwrap_or_default();
        // In `1/wx` and `e^-wx` the second factor could belong to either side, so there the names must be spelled out.
        let mut before =
            read.iter().rev().map(|(token, _)| token).skip_while(|token| **token == Token::Sign(Op::Subtract));
        let is_open = matches!(before.next(), Some(Token::Sign(Op::Divide | Op::Power)));
        if parts.is_empty() || (parts.len() > 1 && is_open) {
            read.push((token, span));
            continue;
        }
        let mut start = span.start;
        for (name, length) in parts {
            if follows_factor(&read, names) {
                read.push((Token::Sign(Op::Multiply), start..start));
            }
            read.push((Token::Name(name.to_owned()), start..start + length));
            start += length;
        }
    }
    read
}

/// Whether the last token is one of the names, and is no divisor or exponent.
fn follows_factor(read: &Tokens, names: &[&str]) -> bool {
    let mut earlier = read.iter().rev().map(|(token, _)| token);
    let is_name =
        matches!(earlier.next(), Some(Token::Name(name)) if names.contains(&name.as_str()) || constant(name).is_some());
    let before = earlier.find(|token| **token != Token::Sign(Op::Subtract));
    is_name && !matches!(before, Some(Token::Sign(Op::Divide | Op::Power)))
}

/// The names that a word is made of, each with its length in the word. The longest that fits is taken first.
fn parts<'a>(mut word: &str, names: &[&'a str]) -> Option<Vec<(&'a str, usize)>> {
    let shown = |name: &str| symbol(&name.replace('_', ""), Charset::Unicode);
    let mut parts = Vec::new();
    while !word.is_empty() {
        let longest = names.iter().map(|name| name.len() + 4).max()?.min(word.len());
        let starts = (1..=longest).rev().filter_map(|length| word.get(..length));
        let named = |start: &str| {
            let spelled_alike = || names.iter().find(|name| shown(name) == shown(start));
            Some((*names.iter().find(|name| **name == start).or_else(spelled_alike)?, start.len()))
        };
        let (name, length) = starts.filter_map(named).next()?;
        parts.push((name, length));
        word = &word[length..];
    }
    Some(parts)
}
