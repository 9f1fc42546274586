//! The notebook in a terminal.

pub mod terminal;
