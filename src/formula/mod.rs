//! The formula language. Text is parsed to a [`Formula`], built into a [`Graph`], differentiated there exactly, and
//! compiled to a [`Program`] that runs over blocks of rows.

mod array;
mod build;
mod graph;
mod names;
mod operation;
mod program;
mod syntax;
#[cfg(test)]
mod tests;

pub use array::{Array, Shape};
pub use build::{Built, Index, Scope};
pub use graph::{Activation, Breakdown, Graph, Node, Range};
pub use names::Known;
pub use operation::Op;
pub use program::{
    Columns, Precision, Program, RowUse, Rows, Slot, Tape, add_scaled, add_scaled_quotients, copy, divide, dot,
    range_of,
};
pub use syntax::{Formula, Function, Leaf, Statement, Term, TermKind, constant, quoted, replace_names};

use crate::diagnostic::Diagnostic;

pub const MAX_CHARACTERS: usize = 10_000;
const MAX_LEVELS: usize = 100;
/// The most numbers in an array that a formula computes, and in one that it computes for each row.
const MAX_ENTRIES: usize = 1_000_000;
const MAX_ENTRIES_IN_A_ROW: usize = 50_000;
/// The most operations on single numbers in one evaluation.
const MAX_WORK: usize = 100_000_000;

/// The value of arithmetic with no names in it, such as `1 - 0.1*2`.
pub fn calculate(text: &str) -> Result<f64, Diagnostic> {
    let value = value_of(text, &[])?;
    if value.is_finite() { Ok(value) } else { Err(Diagnostic::error("this has no value").at(0..text.len())) }
}

/// [`calculate`], but a difference that is only what rounding leaves, as in `0.1*3 - 0.3`, is the 0 that a person gets.
pub fn calculate_by_hand(text: &str) -> Result<f64, Diagnostic> {
    let (value, formula, mut graph) = (calculate(text)?, Formula::parse(text)?, Graph::default());
    let built = formula.build(&mut graph, &mut |_: &mut Graph, _: &str| None)?;
    let size = |term: usize| graph.number(built.nodes[term]).map(f64::abs);
    let is_left_by_rounding = |(index, term): &(usize, &Term)| {
        let is_sum = matches!(term.kind, TermKind::Sign(Op::Add | Op::Subtract));
        is_sum && size(*index).zip(size(term.operands[0])).is_some_and(|(sum, part)| sum > 0.0 && sum < 1e-14 * part)
    };
    match formula.terms().iter().enumerate().find(is_left_by_rounding) {
        Some((_, term)) => calculate_by_hand(&format!("{}0{}", &text[..term.span.start], &text[term.span.end..])),
        None => Ok(value),
    }
}

/// A formula's value, given that of each name. It is NaN where it has none.
pub fn value_of(text: &str, values: &[(&str, Array)]) -> Result<f64, Diagnostic> {
    let names: Vec<&str> = values.iter().map(|(name, _)| *name).collect();
    let formula = Known::values(&names).parse(text).map_err(|mut faults| faults.swap_remove(0))?;
    let mut graph = Graph::default();
    let mut scope = |graph: &mut Graph, name: &str| {
        values.iter().find(|(known, _)| *known == name).map(|(_, value)| graph.constant_array(value))
    };
    let root = formula.build(&mut graph, &mut scope)?.root();
    let root = formula.as_number(&mut graph, root, "the value")?;
    Ok(graph.number(root).unwrap_or_else(|| graph.evaluate(&[root], &[], &[]).of(root).values[0]))
}
