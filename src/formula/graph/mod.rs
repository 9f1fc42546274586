//! Formulas as a graph of operations on arrays, and what can be worked out from it: values, derivatives and bounds.

mod activations;
mod arrays;
mod derivative;
mod evaluate;
mod nodes;
mod printer;
mod properties;
mod range;
mod rounding;

pub use activations::Activation;
pub use evaluate::Breakdown;
pub(super) use evaluate::choose;
pub(super) use nodes::Kind;
pub use nodes::{Graph, Node};
pub use range::Range;
