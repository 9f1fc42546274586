//! The notebook in a terminal: the only code that reads keys and writes frames.

mod course;
mod practice;
mod session;
pub mod terminal;

pub use session::{Options, Subject, run};
