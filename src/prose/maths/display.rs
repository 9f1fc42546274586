//! Display maths: matrices, cases and aligned equations take the lines that they need.

use super::glyphs::{self, NO_BREAK_SPACE};
use super::linear::Linear;
use super::tree::{Class, GridKind, Node};
use crate::notation::{Charset, width};

/// Holds a grid's place while the rest of the formula is spaced. No symbol is spelled with it.
const PLACEHOLDER: &str = "@@";

pub fn lines(nodes: &[Node], columns: usize, charset: Charset) -> Vec<String> {
    let linear = Linear::new(charset);
    let lines = side_by_side(nodes, linear);
    match nodes {
        _ if lines.len() > 1 && lines.iter().all(|line| width(line) <= columns) => lines,
        [Node::Grid(GridKind::Aligned, rows)] => rows.iter().map(|row| linear.row(&row.concat()).text).collect(),
        _ => vec![linear.row(nodes).text],
    }
}

fn side_by_side(nodes: &[Node], linear: Linear) -> Vec<String> {
    let mut grids = Vec::new();
    let mut hold = |node: &Node| match grid(node, linear) {
        Some(lines) => {
            grids.push(lines);
            Node::Symbol(Class::Text, PLACEHOLDER.to_owned())
        }
        None => node.clone(),
    };
    let text = linear.row(&nodes.iter().map(&mut hold).collect::<Vec<_>>()).text;
    let mut lines = vec![String::new(); grids.iter().map(Vec::len).max().unwrap_or(1)];
    let mut grids = grids.into_iter();
    for between in text.split(PLACEHOLDER) {
        for block in [vec![between.to_owned()], grids.next().unwrap_or_default()] {
            let start = lines.iter().map(|line| width(line)).max().unwrap_or(0);
            let top = lines.len().saturating_sub(block.len()) / 2;
            for (line, part) in lines[top..].iter_mut().zip(block) {
                *line = padded(line, start) + &part;
            }
        }
    }
    lines.iter().map(|line| line.trim_end().replace(' ', NO_BREAK_SPACE)).collect()
}

/// The lines of a grid, with its delimiters.
fn grid(node: &Node, linear: Linear) -> Option<Vec<String>> {
    match node {
        Node::Grid(kind, rows) if rows.len() > 1 => Some(columns(*kind, rows, linear)),
        Node::Fenced(open, inside, close) if inside.len() == 1 => {
            let lines = grid(&inside[0], linear)?;
            let side = |delimiter: Option<char>, level: usize| {
                let part = [level == 0, false, level + 1 == lines.len(), 2 * level + 1 == lines.len()];
                let part = part.iter().position(|is| *is).unwrap_or(1);
                let glyph = delimiter.map(|delimiter| glyphs::tall(delimiter, linear.charset)[part]);
                glyphs::spell(&String::from_iter(glyph), linear.charset)
            };
            let fence = |(level, line)| format!("{} {line} {}", side(*open, level), side(*close, level));
            Some(lines.iter().enumerate().map(fence).collect())
        }
        _ => None,
    }
}

fn columns(kind: GridKind, rows: &[Vec<Vec<Node>>], linear: Linear) -> Vec<String> {
    let cells: Vec<Vec<String>> =
        rows.iter().map(|row| row.iter().map(|cell| linear.row(cell).text).collect()).collect();
    let count = cells.iter().map(Vec::len).max().unwrap_or(0);
    let mut lines = vec![String::new(); cells.len()];
    for column in 0..count {
        let texts = || cells.iter().map(|row| row.get(column).map_or("", String::as_str));
        let widest = texts().map(width).max().unwrap_or(0);
        let (gutter, to_right) = match kind {
            GridKind::Matrix => (2, true),
            GridKind::Cases => (3, false),
            GridKind::Aligned if column % 2 == 1 => (1, false),
            GridKind::Aligned => (4, count > 1),
        };
        for (line, text) in lines.iter_mut().zip(texts()) {
            *line += &" ".repeat(if column == 0 { 0 } else { gutter });
            *line += &if to_right { " ".repeat(widest - width(text)) + text } else { padded(text, widest) };
        }
    }
    lines
}

fn padded(text: &str, columns: usize) -> String {
    format!("{text}{}", " ".repeat(columns.saturating_sub(width(text))))
}
