//! Everyday LaTeX: read once into a tree, then written on a line, as a block of lines, or as MathML.

mod display;
mod glyphs;
mod linear;
mod mathml;
mod row;
mod source;
#[cfg(test)]
mod tests;
mod tree;

use crate::diagnostic::Diagnostic;
use crate::notation::{Charset, width};
use linear::Linear;
use tree::Node;

/// A space at which a line does not break.
const TIE: &str = "\u{a0}";
/// Inline maths up to this wide moves to the next line whole.
const UNBROKEN: usize = 24;

pub struct Maths(Vec<Node>);

impl Maths {
    /// A fault's span, where it has one, counts from the start of `latex`.
    pub fn parse(latex: &str) -> Result<Self, Diagnostic> {
        source::parse(latex).map(Self)
    }

    /// One line, whose only plain spaces are good places to break it in a paragraph `columns` wide.
    pub fn inline(&self, columns: usize, charset: Charset) -> String {
        let text = Linear::new(charset).row(&self.0).text;
        if width(&text) <= UNBROKEN.min(columns) { text.replace(' ', TIE) } else { text }
    }

    /// Lines with matrices, cases and aligned rows laid out in two dimensions, if they fit `columns`.
    pub fn display(&self, columns: usize, charset: Charset) -> Vec<String> {
        display::lines(&self.0, columns, charset)
    }

    pub fn mathml(&self, display: bool) -> String {
        mathml::write(&self.0, display)
    }
}
