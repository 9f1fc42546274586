//! The LaTeX of a Jupyter notebook, read into a `tree` and then written on a line, as a block of lines, or as MathML.
//!
//! On the way in, `macros` are expanded, and the rest is rewritten in the parser's `dialect`.

mod dialect;
mod display;
mod glyphs;
mod linear;
mod macros;
mod mathml;
mod parse;
mod row;
mod scan;
#[cfg(test)]
mod tests;
mod tree;

use crate::diagnostic::Diagnostic;
use crate::notation::{Charset, width};
use glyphs::NO_BREAK_SPACE;
use linear::Linear;
use tree::Node;

pub use dialect::is_environment;
pub use macros::Macros;
pub use scan::{Scanner, has_command};

/// Inline maths up to this wide moves to the next line whole.
const MAX_UNBROKEN_WIDTH: usize = 24;

pub struct Maths(Vec<Node>);

impl Maths {
    /// A fault's span, where it has one, counts from the start of `latex`.
    pub fn parse(latex: &str) -> Result<Self, Diagnostic> {
        parse::parse(latex).map(Self)
    }

    /// One line, whose only plain spaces are good places to break it in a paragraph `columns` wide.
    pub fn inline(&self, columns: usize, charset: Charset) -> String {
        let text = Linear::new(charset).row(&self.0).text;
        if width(&text) <= MAX_UNBROKEN_WIDTH.min(columns) { text.replace(' ', NO_BREAK_SPACE) } else { text }
    }

    /// Lines with matrices, cases and aligned rows laid out in two dimensions, if they fit `columns`.
    pub fn display(&self, columns: usize, charset: Charset) -> Vec<String> {
        display::lines(&self.0, columns, charset)
    }

    pub fn mathml(&self, display: bool) -> String {
        mathml::write(&self.0, display)
    }
}
