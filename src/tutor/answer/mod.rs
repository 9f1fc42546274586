//! Marks what a learner types in answer to a question: numbers, or a formula.
//!
//! An answer that cannot be marked, for a typing error or for too few digits, is a fault. It costs no attempt.

mod comparison;
mod formula;
mod latex;
mod number;
mod slope;
#[cfg(test)]
mod tests;

pub use formula::{FormulaKey, Slope};
pub use latex::rule_line_latex;
pub use number::{NumberKey, agrees, rounding_of};

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Mark {
    pub is_right: bool,
    /// What the tutor can tell of the answer, in plain sentences. It may be empty.
    pub remark: String,
    /// The index of the author's named mistake that it is.
    pub mistake: Option<usize>,
}

impl Mark {
    pub fn right() -> Self {
        Self { is_right: true, ..Self::default() }
    }

    pub fn wrong(remark: impl Into<String>) -> Self {
        Self { remark: remark.into(), ..Self::default() }
    }
}
