//! Tables of data, and reading them from text as people save it.
//!
//! A file streams through `blocks`. Its first rows give a `sample` for each possible separator, and `layout` takes
//! the one that makes the best table, with its `header`. Then `cells` reads every block by that layout.

mod blocks;
mod cells;
mod column;
mod fields;
mod file;
mod generate;
mod header;
mod layout;
mod name;
mod number;
mod read;
mod sample;
mod table;
#[cfg(test)]
mod tests;
mod totals;
mod write;

pub use column::Column;
pub use file::{decode, read_regular};
pub use generate::{generate, stream};
pub use read::{read_bytes, read_file};
pub use table::Table;
pub use write::spreadsheet_safe;

/// The most values that a table or a design matrix may hold.
pub const MAX_VALUES: usize = 100_000_000;
const MAX_FILE_BYTES: u64 = 1_000_000_000;
const MAX_COLUMNS: usize = 1_000_000;
const MAX_ROW_BYTES: usize = 32_000_000;
