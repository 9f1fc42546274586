//! The lines, symbols and labels on a chart, and the entries of its legend.

use std::f64::consts::FRAC_PI_4;

use super::fill::Shade;
use crate::notation::{Charset, Line, Role};

pub type Point = [f64; 2];

/// Breaks a path between two of its points.
pub const GAP: Point = [f64::NAN; 2];

#[derive(Clone, Debug)]
pub enum Mark {
    Path(Vec<Point>, Stroke, Role),
    /// Points too many for a symbol each, unless the medium has no dots. They give way to lines.
    Dots(Vec<Point>, Symbol, Role),
    Symbol(Point, Symbol, Role),
    /// Text centred on the first of these points where it covers no line, symbol or other text.
    Label(Vec<Point>, String, Role),
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Stroke {
    /// A thin line that gives way to whatever else is drawn there.
    Backdrop,
    /// The line of a replaced run, which gives way too.
    Faded,
    /// Dotted: a level to compare with.
    Guide,
    Line,
    /// A line that stands out among others, even in ASCII without colour.
    Bold,
    /// Recolours part of a line that is already drawn.
    Accent,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Symbol {
    /// Where the nth run or parameter is now.
    Series(usize),
    /// Where it has been.
    Visited(usize),
    Holdout,
    Minimum,
    /// A row of data.
    Datum,
    /// A row that lies under the model, in 3-D.
    Beneath,
    /// A row that the last step used.
    Picked,
    /// A row of the nth class.
    Class(usize),
    /// An arrow's head, at this angle anticlockwise from the right.
    Arrow(f64),
}

/// An entry in a legend.
#[derive(Clone, Debug, PartialEq)]
pub enum Key {
    Symbol(Symbol, Role, String),
    Line(Stroke, Role, String),
    /// Some shades in a row, with the words before and after them.
    Shades(String, Vec<Shade>, String),
    Text(String),
    /// Entries that are shown all together or not at all.
    Group(Vec<Key>),
}

impl Symbol {
    pub fn glyph(self, charset: Charset) -> char {
        let nth = |unicode: &str, ascii: &str, index: usize| {
            let glyphs = charset.pick(unicode, ascii).chars();
            glyphs.clone().nth(index % glyphs.count()).unwrap_or('?')
        };
        match self {
            Self::Series(index) => nth("●■▲◆▼FGHJKLM", "@BCDEFGHJKLM", index),
            Self::Visited(index) => nth("○□△◇▽fghjklm", "obcdefghjklm", index),
            Self::Holdout => charset.pick('×', 'x'),
            Self::Minimum => charset.pick('★', '*'),
            Self::Datum => charset.pick('•', 'o'),
            Self::Beneath => charset.pick('○', 'v'),
            Self::Picked => charset.pick('◉', 'X'),
            Self::Class(class) => nth("○+△×□56789", "o+^x456789", class),
            Self::Arrow(angle) => nth("→↗↑↖←↙↓↘", ">>^<<<v>", (angle / FRAC_PI_4).round().rem_euclid(8.0) as usize),
        }
    }
}

/// The colour of the nth run or parameter.
pub fn series_role(index: usize) -> Role {
    Role::Series((index % 12) as u8)
}

/// The marker of the nth run, in its colour.
pub fn marker(run: usize, charset: Charset) -> Line {
    Line::new(Symbol::Series(run).glyph(charset).to_string(), series_role(run))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn twelve_runs_have_twelve_markers() {
        for charset in [Charset::Unicode, Charset::Ascii] {
            let markers: std::collections::HashSet<_> = (0..12).map(|run| marker(run, charset).text()).collect();
            assert_eq!(markers.len(), 12);
        }
    }
}
