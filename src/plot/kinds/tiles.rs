//! A chart that is made of small pictures, each under a caption. They are set out like words on a page.

use std::rc::Rc;

use crate::notation::{Charset, Role, digits, width};
use crate::plot::chart::{Chart, Fill, Key, LEVELS, Panel, Point, Shade};
use crate::plot::scale::{Extent, Length, Scale};

/// The most columns across one entry of an array, or one pixel of a picture.
const LARGEST_ENTRY: usize = 8;

#[derive(Clone)]
pub struct Tile {
    /// In columns and in half rows, which are about as long as each other.
    pub size: [usize; 2],
    /// A text for each row above the picture.
    pub caption: Vec<(String, Role)>,
    pub starts_line: bool,
}

/// Where a tile's picture is on its chart, in cells.
#[derive(Clone, Copy)]
pub struct Frame([Extent; 2]);

impl Tile {
    pub fn new(size: [usize; 2], caption: String) -> Self {
        Self { size, caption: vec![(caption, Role::Plain)], starts_line: false }
    }

    /// The columns and rows that it takes with its caption.
    fn cells(&self, panel: Panel) -> [usize; 2] {
        let captions = self.caption.iter().map(|(text, _)| width(&panel.charset().spell(text)));
        [captions.fold(self.size[0], usize::max), self.caption.len() + self.size[1].div_ceil(2)]
    }

    /// How many like it fit on the chart.
    pub fn capacity(&self, panel: Panel) -> usize {
        let [columns, rows] = self.cells(panel);
        (panel.columns + gap(panel)) / (columns + gap(panel)) * (panel.rows.saturating_sub(1) / rows)
    }
}

impl Frame {
    /// The point at these shares of the way across and up.
    pub fn at(self, shares: Point) -> Point {
        [0, 1].map(|axis| self.0[axis].at(shares[axis]))
    }
}

/// Whether the panel can give the two halves of a cell different colours.
pub fn has_half_rows(panel: Panel) -> bool {
    panel.fills() && panel.charset() == Charset::Unicode
}

/// The sizes that one entry of a grid may have, from the largest. All are square, unless a whole cell is the smallest.
pub fn entry_sizes(has_half_rows: bool) -> Vec<[usize; 2]> {
    let sides = (1..=LARGEST_ENTRY).rev().filter(|side| has_half_rows || side % 2 == 0 || *side == 1);
    sides.map(|side| [side, if has_half_rows { side } else { side.max(2) }]).collect()
}

/// The row and column of the entry at these shares of the way across and up a grid of so many rows and columns.
pub fn entry_at([across, up]: Point, [rows, columns]: [usize; 2]) -> [usize; 2] {
    [((1.0 - up) * rows as f64) as usize, (across * columns as f64) as usize]
}

/// The columns between two tiles. Without colour, nothing else sets them apart.
fn gap(panel: Panel) -> usize {
    if panel.fills() { 1 } else { 2 }
}

pub fn fit(tiles: &[Tile], panel: Panel) -> bool {
    corners(tiles, 0, panel).len() == tiles.len()
}

/// The column and row of each tile's top left corner, for as many as fit with so many blank rows between their lines.
fn corners(tiles: &[Tile], spacing: usize, panel: Panel) -> Vec<[usize; 2]> {
    let (mut corners, mut column, mut top, mut bottom) = (Vec::new(), 0, 0, 0);
    for tile in tiles {
        let [columns, rows] = tile.cells(panel);
        if column > 0 && (tile.starts_line || column + columns > panel.columns) {
            (column, top) = (0, bottom + spacing);
        }
        if column + columns > panel.columns || top + rows >= panel.rows {
            break;
        }
        corners.push([column, top]);
        (column, bottom) = (column + columns + gap(panel), bottom.max(top + rows));
    }
    corners
}

/// Draws as many of the tiles as fit on a chart without axes, which shrinks to hold just them, and says where each
/// is. `shade` is given a tile's
/// number, and shares of the way across and up its picture.
pub fn draw(chart: &mut Chart, tiles: &[Tile], panel: Panel, shade: impl Fn(usize, Point) -> Shade) -> Vec<Frame> {
    let spaced = Some(corners(tiles, 1, panel)).filter(|corners| corners.len() == tiles.len());
    let corners = spaced.unwrap_or_else(|| corners(tiles, 0, panel));
    let end =
        |axis: usize| tiles.iter().zip(&corners).map(|(tile, corner)| corner[axis] + tile.cells(panel)[axis]).max();
    chart.x = Scale::of_cells(Length::Columns(end(0).unwrap_or(1)));
    chart.y = Scale::of_cells(Length::Rows(end(1).unwrap_or(1)));
    let [per_column, per_row] = panel.pixels_per_cell();
    let (mut fill, mut frames) = (Fill::empty(chart.pixels(panel)).blocky(), Vec::new());
    for (index, (tile, [left, top])) in tiles.iter().zip(corners).enumerate() {
        let top = chart.y.cells - top;
        for (line, (text, role)) in tile.caption.iter().enumerate() {
            let middle = left as f64 + width(&panel.charset().spell(text)) as f64 / 2.0;
            chart.label([[middle, (top - line) as f64 - 0.5]], text, *role);
        }
        let (size, top) = ([tile.size[0] * per_column, tile.size[1] * per_row / 2], top - tile.caption.len());
        fill.paste(&Fill::from_fn(size, |at| shade(index, at)), [left * per_column, top * per_row - size[1]]);
        let across = Extent::of([left, left + tile.size[0]].map(|column| column as f64));
        frames.push(Frame([across, Extent::of([top as f64 - tile.size[1] as f64 / 2.0, top as f64])]));
    }
    chart.fill = Some(Rc::new(fill));
    frames
}

/// A scale of colour that runs both ways from 0.
#[derive(Clone, Copy)]
pub struct SignedScale {
    /// The size that gets the brightest colour.
    pub end: f64,
}

impl SignedScale {
    /// A scale that ends at a round number, so that it seldom changes. The largest fiftieth of the values may lie
    /// beyond it, lest they leave the rest grey.
    pub fn covering(values: impl Iterator<Item = f64>) -> Self {
        let mut sizes: Vec<f64> = values.map(f64::abs).filter(|size| size.is_normal()).collect();
        let rank = sizes.len() * 49 / 50;
        let size = if sizes.is_empty() { 1.0 } else { *sizes.select_nth_unstable_by(rank, f64::total_cmp).1 };
        let power = 10f64.powf(size.log10().floor());
        Self { end: [1.0, 2.0, 3.0, 5.0].into_iter().find(|round| round * power >= 0.9 * size).unwrap_or(10.0) * power }
    }

    /// `round` makes a level of a size that lies between two.
    pub fn shade(self, value: f64, round: fn(f64) -> f64) -> Shade {
        let level = round((value.abs() / self.end).min(1.0) * f64::from(LEVELS)).copysign(value);
        if value.is_nan() { Shade::Empty } else { Shade::Signed(level as i8) }
    }

    pub fn key(self) -> Key {
        Key::Shades(digits(-self.end, 1), (-LEVELS..=LEVELS).map(Shade::Signed).collect(), digits(self.end, 1))
    }
}
