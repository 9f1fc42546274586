//! Tables of data.

mod table;

pub use table::{Column, Table};

/// The most values that a table or a design matrix may hold.
pub const MAX_VALUES: usize = 100_000_000;
