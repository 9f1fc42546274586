//! Finds a column, or `e`, that stands where a parameter would. Which of the two it is cannot be told from the formula.

use super::spelling::stem;
use crate::formula::{Formula, Function, Op, TermKind};

/// What textbooks call a coefficient, with or without a number after it.
const COEFFICIENTS: [&str; 24] = [
    "a",
    "b",
    "c",
    "d",
    "k",
    "m",
    "w",
    "alpha",
    "beta",
    "gamma",
    "theta",
    "lambda",
    "mu",
    "sigma",
    "α",
    "β",
    "γ",
    "θ",
    "λ",
    "μ",
    "bias",
    "slope",
    "intercept",
    "offset",
];

/// What a term of the formula is made from.
#[derive(Clone, Copy, Default)]
struct Contents {
    parameter: bool,
    /// A column that is named as coefficients are, and any other column.
    short_column: bool,
    other_column: bool,
}

impl Contents {
    fn column(self) -> bool {
        self.short_column || self.other_column
    }
}

pub struct Tree<'a> {
    formula: &'a Formula,
    parents: Vec<Option<usize>>,
    contents: Vec<Contents>,
    /// In a model, a column by itself in a sum has no coefficient. In a row's whole cost, that is the target.
    is_model: bool,
}

fn is_coefficient(name: &str) -> bool {
    COEFFICIENTS.contains(&stem(&name.to_lowercase()))
}

impl<'a> Tree<'a> {
    pub fn new(
        formula: &'a Formula,
        is_model: bool,
        is_parameter: impl Fn(&str) -> bool,
        is_column: impl Fn(&str) -> bool,
    ) -> Self {
        let (mut parents, mut contents) = (vec![None; formula.terms().len()], Vec::<Contents>::new());
        for (index, term) in formula.terms().iter().enumerate() {
            let mut own = Contents::default();
            if let TermKind::Leaf(leaf) = &term.kind {
                let (column, is_short) = (is_column(leaf.name()), is_coefficient(leaf.name()));
                own = Contents {
                    parameter: is_parameter(leaf.name()),
                    short_column: column && is_short,
                    other_column: column && !is_short,
                };
            }
            for &operand in &term.operands {
                parents[operand] = Some(index);
                own.parameter |= contents[operand].parameter;
                own.short_column |= contents[operand].short_column;
                own.other_column |= contents[operand].other_column;
            }
            contents.push(own);
        }
        Self { formula, parents, contents, is_model }
    }

    fn uses(&self, name: &str) -> impl Iterator<Item = usize> {
        let is_use = move |term: &usize| matches!(&self.formula.terms()[*term].kind, TermKind::Leaf(leaf) if leaf.name() == name);
        (0..self.parents.len()).filter(is_use)
    }

    /// Whether each use of the name is as in `e^x`.
    pub fn is_only_exponential_base(&self, name: &str) -> bool {
        self.uses(name).all(|term| self.is_exponential_base(term))
    }

    fn is_exponential_base(&self, term: usize) -> bool {
        self.parents[term].map(|parent| &self.formula.terms()[parent]).is_some_and(|parent| {
            let is_raised = parent.kind == TermKind::Sign(Op::Power) && parent.operands[0] == term;
            is_raised && !matches!(self.formula.terms()[parent.operands[1]].kind, TermKind::Number(_))
        })
    }

    /// Whether the column could be meant as a parameter wherever it is used.
    pub fn could_be_parameter(&self, column: &str) -> bool {
        self.uses(column).all(|term| self.stands_as_parameter(term, is_coefficient(column)))
    }

    /// Goes outwards from the column to the first sum or product in which something shows what it is.
    fn stands_as_parameter(&self, leaf: usize, is_short: bool) -> bool {
        let (mut term, mut is_bare) = (leaf, true);
        while let Some(parent) = self.parents[term] {
            let is_sum = match self.formula.terms()[parent].kind {
                TermKind::Sign(Op::Add | Op::Subtract) => true,
                TermKind::Sign(Op::Multiply | Op::Divide) => false,
                TermKind::Sign(Op::Power) if self.contents[parent].parameter => return false,
                ref kind @ (TermKind::Brackets
                | TermKind::Sign(Op::Negate | Op::Power)
                | TermKind::Call(Function::Entrywise(_))) => {
                    is_bare &= matches!(kind, TermKind::Brackets | TermKind::Sign(Op::Negate));
                    term = parent;
                    continue;
                }
                _ => return false,
            };
            let (whole, others) = self.chain(term, is_sum);
            let any = |test: fn(Contents) -> bool| others.iter().any(|other| test(self.contents[*other]));
            let (has_lone_parameter, has_fitted_part) =
                (any(|it| it.parameter && !it.column()), any(|it| it.parameter && it.column()));
            let has_lone_column = any(|it| !it.parameter && it.column());
            match is_sum {
                true if has_fitted_part && self.is_model => return is_bare || is_short,
                true if has_fitted_part => return is_short && (has_lone_column || !is_bare),
                _ if has_lone_parameter => return false,
                _ if has_fitted_part || any(|it| it.other_column) && is_short => return is_short,
                _ => (term, is_bare) = (whole, false),
            }
        }
        false
    }

    /// The whole sum or product that the term is in, and its other terms or factors.
    fn chain(&self, term: usize, is_sum: bool) -> (usize, Vec<usize>) {
        let is_link = |at: usize| match self.formula.terms()[at].kind {
            TermKind::Sign(Op::Add | Op::Subtract) => is_sum,
            TermKind::Sign(Op::Multiply | Op::Divide) => !is_sum,
            _ => false,
        };
        let mut whole = term;
        while let Some(parent) = self.parents[whole].filter(|parent| is_link(*parent)) {
            whole = parent;
        }
        let (mut others, mut unseen) = (Vec::new(), vec![whole]);
        while let Some(next) = unseen.pop() {
            match next {
                _ if next == term => {}
                _ if is_link(next) => unseen.extend(&self.formula.terms()[next].operands),
                _ => others.push(next),
            }
        }
        (whole, others)
    }
}
