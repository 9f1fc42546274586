//! The formula language: text is parsed to a [`Formula`], built into a [`Graph`], differentiated there exactly, and
//! compiled to a [`Tape`] that is evaluated at one point, over many rows, or over ranges.

mod derivative;
mod elementary;
mod fused;
mod graph;
mod kernels;
mod lanes;
mod names;
mod operation;
mod parser;
mod plan;
mod printer;
mod range;
mod shape;
mod tape;
#[cfg(test)]
mod tests;
mod token;

pub use graph::{Graph, Node};
pub use kernels::{add_scaled, dot};
pub use lanes::{Lanes, Rows};
pub use names::Leaf;
pub use operation::Op;
pub use parser::{Formula, is_function};
pub use range::Range;
pub use tape::{Breakdown, Tape};
pub use token::quoted;

pub const MAX_CHARACTERS: usize = 10_000;
pub const MAX_LEVELS: usize = 100;

/// The value of arithmetic with no names in it, such as `1 - 0.1*2`.
pub fn calculate(text: &str) -> Result<f64, crate::diagnostic::Diagnostic> {
    let value = Formula::parse(text)?.value(&[])?;
    if value.is_finite() {
        Ok(value)
    } else {
        Err(crate::diagnostic::Diagnostic::error("this has no value").at(0..text.len()))
    }
}
