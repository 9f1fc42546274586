//! Tables of data.

mod file;
mod read;
mod table;
mod write;

pub use file::{decode, read_regular};
pub use read::{read_bytes, read_file};
pub use table::{Column, Table};
pub use write::spreadsheet_safe;

/// The most values that a table or a design matrix may hold.
pub const MAX_VALUES: usize = 100_000_000;

/// The size of the largest data file.
pub const MAX_FILE_BYTES: u64 = 1_000_000_000;
