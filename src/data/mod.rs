//! Tables of data, and reading them from text as people save it.
//!
//! `file` turns a file into text. Each possible separator splits its first `rows` into a `sample`, and `layout` takes
//! the sample that makes the best table, with its `header`. Then `read` goes through all rows once, by that layout.

mod column;
mod file;
mod generate;
mod header;
mod layout;
mod name;
mod number;
mod plain;
mod read;
mod rows;
mod sample;
mod table;
#[cfg(test)]
mod tests;
mod totals;
mod write;

pub use column::Column;
pub use encoding_rs::Encoding;
pub use file::{decode, encoding, fence, read_regular, read_text};
pub use generate::{draw, generate, stream};
pub use read::{read_bytes, read_file};
pub use table::Table;
pub use write::spreadsheet_safe;

/// The most values that a table or a design matrix may hold.
pub const MAX_VALUES: usize = 100_000_000;
const MAX_FILE_BYTES: u64 = 1_000_000_000;
const MAX_COLUMNS: usize = 1_000_000;
const MAX_LINE_BYTES: usize = 32_000_000;

/// What may be said about a file. The default works everything out from the file.
#[derive(Clone, Copy, Debug, Default)]
pub struct ReadOptions<'a> {
    /// The columns' names, which replace any header.
    pub names: Option<&'a [String]>,
    /// Whether the first row holds names.
    pub header: Option<bool>,
    /// The default is UTF-8. A byte-order mark overrules it.
    pub encoding: Option<&'static Encoding>,
    /// The byte between fields, where it is known. Trying each takes most of a small table's time.
    pub separator: Option<u8>,
}
