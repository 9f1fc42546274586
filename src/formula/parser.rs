//! Reads a formula into postfix order.
//!
//! ```text
//! formula    = both { "or" both }
//! both       = comparison { "and" comparison }
//! comparison = name ("==" | "!=") text | text ("==" | "!=") name | sum [ ("<" | "<=" | …) sum ]
//! sum        = product { ("+" | "-") product }
//! product    = signed { ("*" | "/") signed | power }      a bare power multiplies: 2x, 2(x + 1)
//! signed     = ("+" | "-") signed | power
//! power      = atom { raised } [ "^" signed ]
//! atom       = number | name | function "(" formula { "," formula } ")" | "(" formula ")"
//! ```

use std::ops::Range;

use super::names::{Leaf, unknown_function};
use super::operation::FUNCTIONS;
use super::token::{Token, tokens};
use super::{MAX_CHARACTERS, MAX_LEVELS, Op};
use crate::diagnostic::{Diagnostic, closest};
use crate::notation::{count, plural};

/// A formula that is well formed. Its names are not yet known to mean anything.
#[derive(Clone, Debug, PartialEq)]
pub struct Formula {
    pub(super) text: String,
    pub(super) postfix: Vec<Item>,
}

#[derive(Clone, Debug, PartialEq)]
pub(super) enum Item {
    Number(f64),
    Leaf(Leaf, Range<usize>),
    Unary(Op),
    Binary(Op),
}

impl Formula {
    pub fn parse(text: &str) -> Result<Self, Diagnostic> {
        if let Some((past, _)) = text.char_indices().nth(MAX_CHARACTERS) {
            let message = format!("a formula may have at most {} characters", count(MAX_CHARACTERS as u64));
            return Err(Diagnostic::error(message).at(past..text.len()).help("shorten it"));
        }
        let mut parser = Parser { text, tokens: tokens(text)?, at: 0, levels: 0, postfix: Vec::new() };
        parser.formula()?;
        parser.expect(&Token::End, 0..0)?;
        Ok(Self { text: text.to_owned(), postfix: parser.postfix })
    }

    pub fn text(&self) -> &str {
        &self.text
    }
}

struct Parser<'a> {
    text: &'a str,
    tokens: Vec<(Token, Range<usize>)>,
    at: usize,
    levels: usize,
    postfix: Vec<Item>,
}

type Parsed<T = ()> = Result<T, Diagnostic>;

impl Parser<'_> {
    fn formula(&mut self) -> Parsed {
        self.chain(&[Op::Or], |parser| parser.chain(&[Op::And], Self::comparison))
    }

    fn comparison(&mut self) -> Parsed {
        if !self.text_comparison() {
            self.sum()?;
            let Some(op) = self.sign(Op::is_comparison) else { return Ok(()) };
            self.sum()?;
            self.postfix.push(Item::Binary(op));
        }
        match self.peek(0) {
            Token::Sign(op) if op.is_comparison() => {
                Err(self.fault("comparisons cannot be chained").help("join them with `and`: `0 < x and x < 1`"))
            }
            _ => Ok(()),
        }
    }

    fn text_comparison(&mut self) -> bool {
        let (column, text, op, place) = match (self.peek(0), self.peek(1), self.peek(2)) {
            (Token::Name(column), Token::Sign(op @ (Op::Equal | Op::Unequal)), Token::Text(text)) => {
                (column, text, op, 0)
            }
            (Token::Text(text), Token::Sign(op @ (Op::Equal | Op::Unequal)), Token::Name(column)) => {
                (column, text, op, 2)
            }
            _ => return false,
        };
        let (leaf, negated) = (Leaf::Matches { column: column.clone(), text: text.clone() }, *op == Op::Unequal);
        self.postfix.push(Item::Leaf(leaf, self.tokens[self.at + place].1.clone()));
        if negated {
            self.postfix.extend([Item::Number(0.0), Item::Binary(Op::Equal)]);
        }
        self.at += 3;
        true
    }

    fn sum(&mut self) -> Parsed {
        self.chain(&[Op::Add, Op::Subtract], Self::product)
    }

    fn product(&mut self) -> Parsed {
        let mut exponent = self.signed()?;
        let mut divisor = None;
        loop {
            let op = match self.sign(|op| matches!(op, Op::Multiply | Op::Divide)) {
                Some(op) => op,
                None if self.multiplies() => match exponent.or(divisor) {
                    Some(start) => return Err(self.two_readings(start)),
                    None => Op::Multiply,
                },
                None => return Ok(()),
            };
            divisor = (op == Op::Divide).then_some(self.at);
            exponent = self.signed()?;
            self.postfix.push(Item::Binary(op));
        }
    }

    /// Whether what comes next multiplies with no sign. Two plain names do not: they are likelier one name, mistyped.
    fn multiplies(&self) -> bool {
        match (&self.tokens[self.at - 1].0, self.peek(0), self.peek(1)) {
            (_, Token::Open, _) | (_, Token::Name(_), Token::Open) => true,
            (before, Token::Name(_), _) => !matches!(before, Token::Name(_)),
            _ => false,
        }
    }

    /// The fault in `1/2x` and `2^2x`, where the divisor or exponent starts at the token `start`.
    fn two_readings(&mut self, start: usize) -> Diagnostic {
        let (text, inner, factor) = (self.text, self.tokens[start].1.start, self.span().start);
        if let (Token::Name(name), span) = &self.tokens[self.at - 1]
            && closest(name, FUNCTIONS.map(|(known, _)| known)).is_some()
        {
            return unknown_function(name, span.clone());
        }
        let outer = self.operand_start(start - 1);
        if let Err(fault) = self.signed() {
            return fault;
        }
        let end = self.tokens[self.at - 1].1.end;
        let (left, middle, right) = (&text[outer..inner], text[inner..factor].trim(), &text[factor..end]);
        Diagnostic::error(format!("`{}` has two readings", &text[outer..end]))
            .at(outer..end)
            .help(format!("write `({left}{middle})*{right}` or `{left}({middle}*{right})`"))
    }

    /// Where the operand that ends before the token `sign` starts.
    fn operand_start(&self, sign: usize) -> usize {
        let mut depth = 0;
        for (token, span) in self.tokens[..sign].iter().rev() {
            match token {
                Token::Close => depth += 1,
                Token::Open | Token::Comma if depth == 0 => return span.end,
                Token::Open => depth -= 1,
                Token::Sign(op) if depth == 0 && *op != Op::Power => {
                    return self.text.len() - self.text[span.end..].trim_start().len();
                }
                _ => {}
            }
        }
        self.tokens[0].1.start
    }

    /// Returns the token at which an exponent starts, if the operand ends with one.
    fn signed(&mut self) -> Parsed<Option<usize>> {
        let Some(op) = self.sign(|op| matches!(op, Op::Add | Op::Subtract)) else { return self.power() };
        let exponent = self.nested(Self::signed)?;
        self.postfix.extend((op == Op::Subtract).then_some(Item::Unary(Op::Negate)));
        Ok(exponent)
    }

    fn power(&mut self) -> Parsed<Option<usize>> {
        self.atom()?;
        while let Token::Raised(power) = *self.peek(0) {
            self.postfix.extend([Item::Number(power), Item::Binary(Op::Power)]);
            self.at += 1;
        }
        if self.sign(|op| op == Op::Power).is_none() {
            return Ok(None);
        }
        let exponent = self.at;
        self.nested(Self::signed)?;
        self.postfix.push(Item::Binary(Op::Power));
        Ok(Some(exponent))
    }

    fn atom(&mut self) -> Parsed {
        let span = self.span();
        let item = match self.peek(0).clone() {
            Token::Number(value) => Item::Number(value),
            Token::Name(name) if *self.peek(1) == Token::Open && is_function(&name) => return self.call(&name),
            Token::Name(name) if is_function(&name) && self.is_raised_call() => {
                let help = format!("write it after the bracket, as in `{name}(x)^2`");
                return Err(self.fault("a power cannot follow a function's name").help(help));
            }
            Token::Name(name) => Item::Leaf(Leaf::Name(name), span),
            Token::Open => return self.bracket(),
            Token::Text(_) => {
                let help =
                    "compare it with a column, as in `species == \"Gentoo\"`; a column's own name goes in backticks";
                return Err(self.fault("quoted text is not a number").help(help));
            }
            Token::End if self.at == 0 => {
                return Err(self.fault("the formula is empty").help("write one, such as `x^2`"));
            }
            Token::End => {
                return Err(self.fault("the formula ends too soon").help("add a number, a name or a bracket"));
            }
            _ => return Err(self.fault("a value is missing before this").help("add a number, a name or a bracket")),
        };
        self.postfix.push(item);
        self.at += 1;
        Ok(())
    }

    /// Whether the name here goes on as in `sin^2(x)` or `sin²(x)`.
    fn is_raised_call(&self) -> bool {
        matches!(
            (self.peek(1), self.peek(2), self.peek(3)),
            (Token::Raised(_), Token::Open, _) | (Token::Sign(Op::Power), Token::Number(_), Token::Open)
        )
    }

    fn bracket(&mut self) -> Parsed {
        let (open, before) = (self.span(), self.at.checked_sub(1).map(|at| self.tokens[at].clone()));
        self.at += 1;
        self.nested(Self::formula)?;
        match before {
            Some((Token::Name(name), span)) if *self.peek(0) == Token::Comma => Err(unknown_function(&name, span)),
            _ => self.expect(&Token::Close, open),
        }
    }

    fn call(&mut self, name: &str) -> Parsed {
        let (span, open) = (self.span(), self.tokens[self.at + 1].1.clone());
        self.at += 1;
        let mut arguments = Vec::new();
        while arguments.is_empty() || *self.peek(0) == Token::Comma {
            self.at += 1;
            arguments.push(self.postfix.len());
            self.nested(Self::formula)?;
        }
        self.expect(&Token::Close, open)?;
        let op = FUNCTIONS.iter().find(|(known, _)| *known == name).map(|(_, op)| *op);
        let wanted = if matches!(op, None | Some(Op::Min | Op::Max)) { 2 } else { 1 };
        if arguments.len() != wanted {
            return Err(Diagnostic::error(format!(
                "`{name}` takes {}, not {}",
                plural(wanted as u64, "value"),
                arguments.len()
            ))
            .at(span.start..self.tokens[self.at - 1].1.end)
            .help(format!("write it as `{name}({})`", ["x", "a, b"][wanted - 1])));
        }
        match op {
            Some(op) => self.postfix.push(if wanted == 1 { Item::Unary(op) } else { Item::Binary(op) }),
            None => self.postfix.push(Item::Leaf(if name == "uniform" { Leaf::Uniform } else { Leaf::Normal }, span)),
        }
        Ok(())
    }

    fn chain(&mut self, ops: &[Op], operand: fn(&mut Self) -> Parsed) -> Parsed {
        operand(self)?;
        while let Some(op) = self.sign(|op| ops.contains(&op)) {
            operand(self)?;
            self.postfix.push(Item::Binary(op));
        }
        Ok(())
    }

    fn nested<T>(&mut self, inner: fn(&mut Self) -> Parsed<T>) -> Parsed<T> {
        if self.levels == MAX_LEVELS {
            return Err(self.fault(format!("a formula may nest at most {MAX_LEVELS} levels deep")).help("flatten it"));
        }
        self.levels += 1;
        let parsed = inner(self);
        self.levels -= 1;
        parsed
    }

    /// Takes the end of the formula, or of the bracket opened at `open`.
    fn expect(&mut self, wanted: &Token, open: Range<usize>) -> Parsed {
        match self.peek(0) {
            found if found == wanted => {
                self.at += 1;
                Ok(())
            }
            Token::End => Err(Diagnostic::error("this bracket is never closed").at(open).help("add a `)`")),
            Token::Close => Err(self.fault("this bracket was never opened").help("remove it, or add a `(`")),
            Token::Comma => {
                Err(self.fault("a comma cannot stand here").help("write numbers like 1234.5, with a decimal point"))
            }
            _ => Err(self.fault("a sign is missing before this").help(match &self.tokens[self.at - 1].0 {
                Token::Name(name) if is_function(name) => format!("a function needs brackets: `{name}(x)`"),
                Token::Name(_) => "write `*` to multiply; a column name with spaces goes in backticks".to_owned(),
                _ => "write `*` to multiply".to_owned(),
            })),
        }
    }

    fn sign(&mut self, wanted: impl Fn(Op) -> bool) -> Option<Op> {
        let Token::Sign(op) = *self.peek(0) else { return None };
        wanted(op).then(|| {
            self.at += 1;
            op
        })
    }

    fn peek(&self, ahead: usize) -> &Token {
        self.tokens.get(self.at + ahead).map_or(&Token::End, |(token, _)| token)
    }

    fn span(&self) -> Range<usize> {
        self.tokens[self.at].1.clone()
    }

    fn fault(&self, message: impl Into<String>) -> Diagnostic {
        Diagnostic::error(message).at(self.span())
    }
}

pub fn is_function(name: &str) -> bool {
    matches!(name, "uniform" | "normal") || FUNCTIONS.iter().any(|(known, _)| *known == name)
}
