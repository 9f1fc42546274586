//! Reads a formula into a tree of terms.
//!
//! ```text
//! formula    = both { "or" both }
//! both       = comparison { "and" comparison }
//! comparison = name ("==" | "!=") text | text ("==" | "!=") name | sum [ ("<" | "<=" | …) sum ]
//! sum        = product { ("+" | "-") product }
//! product    = signed { ("*" | "/" | "@") signed | power }      a bare power multiplies: 2x, 2(x + 1)
//! signed     = ("+" | "-") signed | power
//! power      = atom { "[" formulas "]" } { raised } [ "^" signed ]
//! atom       = number | name | function "(" formulas ")" | "(" formula ")" | "[" formulas "]"
//! formulas   = formula { "," formula }
//! ```

use std::ops::Range;

use super::functions::{self, Function, is_function, unknown_function};
use super::paper::as_on_paper;
use super::token::{RAISED, Token, Tokens, tokens};
use super::tree::{Formula, Leaf, Term, TermKind};
use crate::diagnostic::{Diagnostic, closest};
use crate::formula::{MAX_CHARACTERS, MAX_LEVELS, Op};
use crate::notation::{count, plural};

impl Formula {
    pub fn parse(text: &str) -> Result<Self, Diagnostic> {
        Self::parse_among(text, &|_| false)
    }

    /// `is_own` says whether the user has given a name a meaning, which may hide a function.
    pub fn parse_among(text: &str, is_own: &dyn Fn(&str) -> bool) -> Result<Self, Diagnostic> {
        Self::parse_tokens(text, is_own, |tokens| tokens)
    }

    /// Parses a learner's answer, which may write these names as on paper: `θ₀` for `theta0`, and `wx` for `w*x`.
    pub fn parse_answer(text: &str, names: &[&str]) -> Result<Self, Diagnostic> {
        Self::parse_tokens(text, &|name| names.contains(&name), |tokens| as_on_paper(tokens, names))
    }

    fn parse_tokens(
        text: &str,
        is_own: &dyn Fn(&str) -> bool,
        respell: impl FnOnce(Tokens) -> Tokens,
    ) -> Result<Self, Diagnostic> {
        if let Some((past, _)) = text.char_indices().nth(MAX_CHARACTERS) {
            let message = format!("a formula may have at most {} characters", count(MAX_CHARACTERS as u64));
            return Err(Diagnostic::error(message).at(past..text.len()).help("shorten it"));
        }
        let mut parser = Parser { text, is_own, tokens: respell(tokens(text)?), at: 0, levels: 0, terms: Vec::new() };
        parser.formula()?;
        parser.expect(&Token::End, 0..0)?;
        Ok(Self { text: text.to_owned(), terms: parser.terms })
    }
}

struct Parser<'a> {
    text: &'a str,
    is_own: &'a dyn Fn(&str) -> bool,
    tokens: Tokens,
    /// The next token.
    at: usize,
    levels: usize,
    terms: Vec<Term>,
}

/// The index of the term that was read.
type Parsed = Result<usize, Diagnostic>;

impl Parser<'_> {
    fn formula(&mut self) -> Parsed {
        self.chain(&[Op::Or], |parser| parser.chain(&[Op::And], Self::comparison))
    }

    fn comparison(&mut self) -> Parsed {
        let comparison = match self.text_comparison() {
            Some(comparison) => comparison,
            None => {
                let left = self.sum()?;
                let Some(op) = self.sign(Op::is_comparison) else { return Ok(left) };
                let right = self.sum()?;
                self.join(TermKind::Sign(op), left, right)
            }
        };
        match self.peek(0) {
            Token::Sign(op) if op.is_comparison() => {
                Err(self.fault("comparisons cannot be chained").help("join them with `and`: `0 < x and x < 1`"))
            }
            _ => Ok(comparison),
        }
    }

    fn text_comparison(&mut self) -> Option<usize> {
        let (Token::Sign(op @ (Op::Equal | Op::Unequal)), start) = (self.peek(1).clone(), self.span().start) else {
            return None;
        };
        let ((Token::Name(column), Token::Text(text)) | (Token::Text(text), Token::Name(column))) =
            (self.peek(0).clone(), self.peek(2).clone())
        else {
            return None;
        };
        self.at += 3;
        let matches = self.add(TermKind::Leaf(Leaf::Matches { column, text }), Vec::new(), start);
        if op == Op::Equal {
            return Some(matches);
        }
        let zero = self.add(TermKind::Number(0.0), Vec::new(), start);
        Some(self.join(TermKind::Sign(Op::Equal), matches, zero))
    }

    fn sum(&mut self) -> Parsed {
        self.chain(&[Op::Add, Op::Subtract], Self::product)
    }

    fn product(&mut self) -> Parsed {
        let mut product = self.signed()?;
        loop {
            let kind = match self.peek(0) {
                Token::At => TermKind::MatrixProduct,
                Token::Sign(op @ (Op::Multiply | Op::Divide)) => TermKind::Sign(*op),
                _ if self.multiplies() => {
                    product = self.implied_product(product)?;
                    continue;
                }
                _ => return Ok(product),
            };
            self.at += 1;
            let factor = self.signed()?;
            product = self.join(kind, product, factor);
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

    /// Multiplies by a factor that has no sign before it, unless that could be read in another way.
    fn implied_product(&mut self, product: usize) -> Parsed {
        let (before, name_span) = self.tokens[self.at - 1].clone();
        let undecided = self.open_divisor_or_exponent(product);
        if let (Token::Name(name), Token::Open) = (&before, self.peek(0)) {
            let is_index = matches!((self.peek(1), self.peek(2)), (Token::Number(n), Token::Close) if n.fract() == 0.0);
            let is_misspelt_function = !(self.is_own)(name) && closest(name, functions::names()).is_some();
            if is_misspelt_function && (is_index || undecided.is_some()) {
                return Err(unknown_function(name, name_span));
            }
            if is_index {
                return Err(self.index_or_product(name, name_span.start));
            }
        }
        let factor = self.signed()?;
        let Some(undecided) = undecided else { return Ok(self.join(TermKind::Sign(Op::Multiply), product, factor)) };
        let Term { span: outer, operands, .. } = &self.terms[undecided];
        let (inner, factor) = (&self.terms[operands[1]].span, &self.terms[factor].span);
        let [left, middle, right] = [outer.start..inner.start, inner.clone(), factor.clone()].map(|at| &self.text[at]);
        Err(Diagnostic::error(format!("`{}` has two readings", &self.text[outer.start..factor.end]))
            .at(outer.start..factor.end)
            .help(format!("write `({left}{middle})*{right}` or `{left}({middle}*{right})`")))
    }

    /// The fault in `x(1)`, which MATLAB reads as an entry of x.
    fn index_or_product(&self, name: &str, start: usize) -> Diagnostic {
        let (number, end) = (&self.text[self.tokens[self.at + 1].1.clone()], self.tokens[self.at + 2].1.end);
        Diagnostic::error(format!("`{name}({number})` may be an index or a product")).at(start..end).help(format!(
            "write `{name}*{number}` to multiply, or `{name}{number}` for a name of its own; a vector's entries are \
             `{name}[0]`, `{name}[1]` and so on"
        ))
    }

    /// The division or power that a product ends with, as `1/2` and `2^2` do. A factor after it could join either side.
    fn open_divisor_or_exponent(&self, product: usize) -> Option<usize> {
        let (mut term, mut found) = (product, None);
        while let Term { kind: kind @ (TermKind::Sign(_) | TermKind::MatrixProduct), operands, .. } = &self.terms[term]
        {
            let last = *operands.last()?;
            let is_raised = self.text[self.terms[last].span.clone()].starts_with(|c| c == '⁻' || RAISED.contains(&c));
            if matches!(kind, TermKind::Sign(Op::Divide | Op::Power)) && !is_raised {
                found = Some(term);
            }
            term = last;
        }
        found
    }

    fn signed(&mut self) -> Parsed {
        let start = self.span().start;
        let Some(op) = self.sign(|op| matches!(op, Op::Add | Op::Subtract)) else { return self.power() };
        let operand = self.nested(Self::signed)?;
        Ok(if op == Op::Add { operand } else { self.add(TermKind::Sign(Op::Negate), vec![operand], start) })
    }

    fn power(&mut self) -> Parsed {
        let start = self.span().start;
        let mut base = self.atom()?;
        while *self.peek(0) == Token::OpenSquare {
            let indices = self.formulas(&Token::CloseSquare)?;
            base = self.add(TermKind::Index, [vec![base], indices].concat(), start);
        }
        while let Token::Raised(power) = *self.peek(0) {
            let exponent = self.single(TermKind::Number(power));
            base = self.join(TermKind::Sign(Op::Power), base, exponent);
        }
        if self.sign(|op| op == Op::Power).is_none() {
            return Ok(base);
        }
        let exponent = self.nested(Self::signed)?;
        Ok(self.join(TermKind::Sign(Op::Power), base, exponent))
    }

    fn atom(&mut self) -> Parsed {
        const MISSING: &str = "add a number, a name or a bracket";
        let start = self.span().start;
        match self.peek(0).clone() {
            Token::Number(value) => Ok(self.single(TermKind::Number(value))),
            Token::Name(name) => match Function::named(&name, self.is_own) {
                Some(function) if *self.peek(1) == Token::Open => self.call(function, &name),
                Some(_) if self.is_raised_call() => Err(self
                    .fault("a power cannot follow a function's name")
                    .help(format!("write it after the bracket, as in `{name}(x)^2`"))),
                _ => Ok(self.single(TermKind::Leaf(Leaf::Name(name)))),
            },
            Token::Open => self.brackets(),
            Token::OpenSquare => {
                let entries = self.formulas(&Token::CloseSquare)?;
                Ok(self.add(TermKind::List, entries, start))
            }
            Token::Text(_) => Err(self.fault("quoted text is not a number").help(
                "compare it with a column, as in `species == \"Gentoo\"`; a column's own name goes in backticks",
            )),
            Token::End if self.at == 0 => Err(self.fault("the formula is empty").help("write one, such as `x^2`")),
            Token::End => Err(self.fault("the formula ends too soon").help(MISSING)),
            _ => Err(self.fault("a value is missing before this").help(MISSING)),
        }
    }

    /// Whether the name here goes on as in `sin^2(x)` or `sin²(x)`.
    fn is_raised_call(&self) -> bool {
        matches!(
            (self.peek(1), self.peek(2), self.peek(3)),
            (Token::Raised(_), Token::Open, _) | (Token::Sign(Op::Power), Token::Number(_), Token::Open)
        )
    }

    fn brackets(&mut self) -> Parsed {
        let (open, before) = (self.span(), self.at.checked_sub(1).map(|at| self.tokens[at].clone()));
        self.at += 1;
        let inner = self.nested(Self::formula)?;
        if let (Some((Token::Name(name), span)), Token::Comma) = (before, self.peek(0)) {
            return Err(match is_function(&name) {
                true => {
                    Diagnostic::error(format!("your own `{name}` hides the function")).at(span).help("rename yours")
                }
                false => unknown_function(&name, span),
            });
        }
        self.expect(&Token::Close, open.clone())?;
        Ok(self.add(TermKind::Brackets, vec![inner], open.start))
    }

    fn call(&mut self, function: Function, name: &str) -> Parsed {
        let start = self.span().start;
        self.at += 1;
        let arguments = self.formulas(&Token::Close)?;
        let (wanted, example) = function.arguments();
        let fault = |message: String| {
            let whole = start..self.tokens[self.at - 1].1.end;
            Err(Diagnostic::error(message).at(whole).help(format!("write it as `{name}({example})`")))
        };
        if !wanted.contains(&arguments.len()) {
            let nearest = arguments.len().clamp(*wanted.start(), *wanted.end());
            return fault(format!("`{name}` takes {}, not {}", plural(nearest as u64, "value"), arguments.len()));
        }
        if function != Function::Columns {
            return Ok(self.add(TermKind::Call(function), arguments, start));
        }
        let [first, last] = [0, 1].map(|index| self.terms[arguments[index]].kind.clone());
        let (TermKind::Leaf(Leaf::Name(first)), TermKind::Leaf(Leaf::Name(last))) = (first, last) else {
            return fault("`columns` takes the names of two columns".to_owned());
        };
        self.terms.truncate(arguments[0]);
        Ok(self.add(TermKind::Leaf(Leaf::Columns { first, last }), Vec::new(), start))
    }

    /// Reads the bracket that opens here, and the formulas between it and `close`.
    fn formulas(&mut self, close: &Token) -> Result<Vec<usize>, Diagnostic> {
        let (open, mut formulas) = (self.span(), Vec::new());
        while formulas.is_empty() || *self.peek(0) == Token::Comma {
            self.at += 1;
            formulas.push(self.nested(Self::formula)?);
        }
        self.expect(close, open)?;
        Ok(formulas)
    }

    fn chain(&mut self, ops: &[Op], operand: fn(&mut Self) -> Parsed) -> Parsed {
        let mut left = operand(self)?;
        while let Some(op) = self.sign(|op| ops.contains(&op)) {
            let right = operand(self)?;
            left = self.join(TermKind::Sign(op), left, right);
        }
        Ok(left)
    }

    fn nested(&mut self, inner: fn(&mut Self) -> Parsed) -> Parsed {
        if self.levels == MAX_LEVELS {
            return Err(self.fault(format!("a formula may nest at most {MAX_LEVELS} levels deep")).help("flatten it"));
        }
        self.levels += 1;
        let parsed = inner(self);
        self.levels -= 1;
        parsed
    }

    /// Takes the end of the formula, or of the bracket opened at `open`.
    fn expect(&mut self, wanted: &Token, open: Range<usize>) -> Result<(), Diagnostic> {
        let closing = if *wanted == Token::CloseSquare { "add a `]`" } else { "add a `)`" };
        match self.peek(0) {
            found if found == wanted => {
                self.at += 1;
                Ok(())
            }
            Token::Close | Token::CloseSquare if *wanted == Token::End => {
                Err(self.fault("this bracket was never opened").help("remove it, or open it"))
            }
            Token::End | Token::Close | Token::CloseSquare => {
                Err(Diagnostic::error("this bracket is never closed").at(open).help(closing))
            }
            Token::Comma => {
                let help =
                    "write a number like 1234.5, with a decimal point, and a list like [x, y], in square brackets";
                Err(self.fault("a comma cannot stand here").help(help))
            }
            _ => Err(self.fault("a sign such as `*` is missing before this").help(match &self.tokens[self.at - 1].0 {
                _ if *wanted == Token::CloseSquare => "put commas between the entries of a list".to_owned(),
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

    /// Adds a term that is just the next token.
    fn single(&mut self, kind: TermKind) -> usize {
        let start = self.span().start;
        self.at += 1;
        self.add(kind, Vec::new(), start)
    }

    fn join(&mut self, kind: TermKind, left: usize, right: usize) -> usize {
        self.add(kind, vec![left, right], self.terms[left].span.start)
    }

    /// Adds a term that runs from `start` to the last token taken.
    fn add(&mut self, kind: TermKind, operands: Vec<usize>, start: usize) -> usize {
        self.terms.push(Term { kind, operands, span: start..self.tokens[self.at - 1].1.end });
        self.terms.len() - 1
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
