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
pub(super) use evaluate::choose;
pub use evaluate::{Breakdown, Values};
pub(super) use nodes::Kind;
pub use nodes::{Graph, Node};
pub use range::Range;
