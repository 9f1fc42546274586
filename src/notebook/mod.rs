//! The state of a notebook, and what each key does to it.

mod key;

pub use key::Key;
