//! From text to a tree of terms.

mod functions;
mod paper;
mod parser;
mod statements;
mod token;
mod tree;

pub(super) use functions::unknown_function;
pub use functions::{Function, constant, is_function};
pub use statements::Statement;
pub(super) use token::RAISED;
pub use token::{quoted, replace_names};
pub use tree::{Formula, Leaf, Term, TermKind};
