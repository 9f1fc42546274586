//! A formula as it was written: a tree of terms, each with its place in the text.

use std::ops::Range;

use super::functions::Function;
use crate::formula::Op;

/// A formula that is well formed. Its names are not yet known to mean anything.
#[derive(Clone, Debug, PartialEq)]
pub struct Formula {
    pub(super) text: String,
    pub(super) terms: Vec<Term>,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Term {
    pub kind: TermKind,
    /// Indices of earlier terms.
    pub operands: Vec<usize>,
    pub span: Range<usize>,
}

#[derive(Clone, Debug, PartialEq)]
pub enum TermKind {
    Number(f64),
    Leaf(Leaf),
    /// A sign between two operands, or before one.
    Sign(Op),
    MatrixProduct,
    Call(Function),
    /// `(a)`
    Brackets,
    /// `[a, b]`
    List,
    /// `a[i]` or `a[i, j]`
    Index,
}

/// A value that comes from outside the formula.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Leaf {
    Name(String),
    /// 1 where a text column holds the text, else 0.
    Matches {
        column: String,
        text: String,
    },
    /// A run of the table's columns, as a vector.
    Columns {
        first: String,
        last: String,
    },
}

impl Leaf {
    /// The name, or the first column.
    pub fn name(&self) -> &str {
        match self {
            Self::Name(name) | Self::Matches { column: name, .. } | Self::Columns { first: name, .. } => name,
        }
    }
}

impl Formula {
    pub fn text(&self) -> &str {
        &self.text
    }

    /// Each term comes after its operands, so the last is the whole formula.
    pub fn terms(&self) -> &[Term] {
        &self.terms
    }

    pub fn root(&self) -> usize {
        self.terms.len() - 1
    }

    /// The text of one term.
    pub fn source(&self, term: usize) -> &str {
        &self.text[self.terms[term].span.clone()]
    }

    /// Each use of an outside value, with its place.
    pub fn leaves(&self) -> impl Iterator<Item = (&Leaf, Range<usize>)> {
        self.terms.iter().filter_map(|term| match &term.kind {
            TermKind::Leaf(leaf) => Some((leaf, term.span.clone())),
            _ => None,
        })
    }

    pub fn mentions(&self, name: &str) -> bool {
        self.leaves().any(|(leaf, _)| leaf.name() == name)
    }

    pub fn calls(&self, function: Function) -> bool {
        self.terms.iter().any(|term| term.kind == TermKind::Call(function))
    }

    pub fn is_before_bracket(&self, span: &Range<usize>) -> bool {
        self.text[span.end..].trim_start().starts_with('(')
    }
}
