//! How numbers, symbols and styled text are written, in Unicode and in ASCII.

mod charset;
mod columns;
mod markup;
mod name;
mod number;
mod theme;

pub use charset::{Charset, printable};
pub use columns::{GUTTER, aligned, aligned_words, column_widths, in_columns};
pub use markup::{Line, Role, Span, width};
pub use name::{symbol, with_symbols};
pub use number::{count, digits, exact, operand, plural, short};
pub use theme::{Colours, Theme};

/// `a`, `a and b`, `a, b and c`, with `last` as the joining word.
pub fn list<T: AsRef<str>>(items: impl IntoIterator<Item = T>, last: &str) -> String {
    let items: Vec<T> = items.into_iter().collect();
    let items: Vec<&str> = items.iter().map(AsRef::as_ref).collect();
    match items.split_last() {
        None => String::new(),
        Some((only, [])) => (*only).to_owned(),
        Some((end, rest)) => format!("{} {last} {end}", rest.join(", ")),
    }
}
