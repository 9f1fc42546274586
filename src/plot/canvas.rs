//! A chart's marks as character cells: Braille dots, or ASCII characters chosen for their slant and height.

use unicode_width::UnicodeWidthChar;

use super::chart::{Chart, Mark, Point, Stroke};
use crate::notation::{Charset, Line, Role, width};

/// The bit of each Braille dot, by column and then by row from the bottom.
const BRAILLE: [[u8; 4]; 2] = [[0x40, 0x04, 0x02, 0x01], [0x80, 0x20, 0x10, 0x08]];

/// The middle of a cell falls between Braille dots. Moving everything by this much puts it on one, so that a series
/// that settles on a tick does not flicker between two.
const NUDGE: Point = [-0.24, -0.12];

#[derive(Clone, Copy, Default)]
struct Cell {
    ink: Ink,
    role: Role,
    backdrop: bool,
}

#[derive(Clone, Copy, Default)]
enum Ink {
    #[default]
    Blank,
    Dots(u8),
    Glyph(char),
    /// The second half of a wide character.
    Covered,
}

pub struct Canvas {
    columns: usize,
    rows: usize,
    charset: Charset,
    /// Row by row, from the bottom.
    cells: Vec<Cell>,
}

impl Canvas {
    pub fn of(chart: &Chart, charset: Charset) -> Self {
        let (columns, rows) = (chart.x.cells, chart.y.cells);
        let mut canvas = Self { columns, rows, charset, cells: vec![Cell::default(); columns * rows] };
        for mark in &chart.marks {
            match mark {
                Mark::Path(points, stroke, role) => {
                    chart.segments(points).for_each(|ends| canvas.segment(ends, *stroke, *role));
                }
                Mark::Dots(points, symbol, role) if charset == Charset::Ascii => {
                    let ink = Ink::Glyph(symbol.glyph(charset));
                    chart.places(points).for_each(|at| canvas.put(at, ink, *role, true));
                }
                Mark::Dots(points, _, role) | Mark::Tint(points, role) => {
                    chart.places(points).for_each(|at| canvas.dot(at, *role));
                }
                Mark::Symbol(at, symbol, role) if chart.shows(*at) => {
                    canvas.put(canvas.nudged(chart.place(*at)), Ink::Glyph(symbol.glyph(charset)), *role, false);
                }
                Mark::Symbol(..) => {}
                Mark::Label(at, text, role) => canvas.label(chart.place(*at), &charset.spell(text), *role),
            }
        }
        canvas
    }

    /// Adds one row of cells, counted from the bottom, to the line.
    pub fn write(&self, row: usize, line: &mut Line) {
        for cell in &self.cells[row * self.columns..][..self.columns] {
            let glyph = match (cell.ink, self.charset) {
                (Ink::Covered, _) => continue,
                (Ink::Blank, _) => ' ',
                (Ink::Glyph(glyph), _) => glyph,
                (Ink::Dots(dots), Charset::Unicode) => char::from_u32(0x2800 + u32::from(dots)).unwrap_or(' '),

                (Ink::Dots(_), Charset::Ascii) => '.',
            };
            let role = if glyph == ' ' { Role::Plain } else { cell.role };
            line.push(glyph.encode_utf8(&mut [0; 4]), role);
        }
    }

    fn put(&mut self, [x, y]: Point, ink: Ink, role: Role, backdrop: bool) {
        let cell = &mut self.cells[(y as usize).min(self.rows - 1) * self.columns + (x as usize).min(self.columns - 1)];
        let ink = match (cell.ink, ink) {
            (Ink::Covered, _) => return,
            (Ink::Glyph(glyph), _) if glyph.width() == Some(2) => return,
            (Ink::Blank, _) => ink,
            _ if backdrop && !cell.backdrop => return,
            (Ink::Dots(old), Ink::Dots(new)) if backdrop == cell.backdrop => Ink::Dots(old | new),
            _ => ink,
        };
        *cell = Cell { ink, role, backdrop };
    }

    fn dot(&mut self, at: Point, role: Role) {
        let [x, y] = self.nudged(at);
        self.speck([(x * 2.0) as usize, (y * 4.0) as usize], role, true);
    }

    fn speck(&mut self, [x, y]: [usize; 2], role: Role, backdrop: bool) {
        let [x, y] = [x.min(2 * self.columns - 1), y.min(4 * self.rows - 1)];
        self.put([(x / 2) as f64, (y / 4) as f64], Ink::Dots(BRAILLE[x % 2][y % 4]), role, backdrop);
    }

    fn nudged(&self, [x, y]: Point) -> Point {
        self.charset.pick([x + NUDGE[0], y + NUDGE[1]], [x, y])
    }

    fn segment(&mut self, ends: [Point; 2], stroke: Stroke, role: Role) {
        let backdrop = matches!(stroke, Stroke::Backdrop | Stroke::Faded)
            || (stroke, self.charset) == (Stroke::Guide, Charset::Ascii);
        if self.charset == Charset::Ascii {
            let [run, rise] = [0, 1].map(|axis| ends[1][axis] - ends[0][axis]);
            for at in crossings(ends) {
                if stroke != Stroke::Guide || ((at[0] as usize) + (at[1] as usize)).is_multiple_of(2) {
                    self.put(at, Ink::Glyph(line_glyph(rise / run, at[1].fract(), stroke)), role, backdrop);
                }
            }
            return;
        }
        let ends = ends.map(|end| self.nudged(end)).map(|[x, y]| [x * 2.0, y * 4.0]);
        let steep = (ends[1][1] - ends[0][1]).abs() > (ends[1][0] - ends[0][0]).abs();
        for [x, y] in crossings(ends).map(|at| at.map(|along| along as usize)) {
            if stroke != Stroke::Guide || (if steep { y } else { x }).is_multiple_of(2) {
                self.speck([x, y], role, backdrop);
            }
        }
    }

    fn label(&mut self, [x, y]: Point, text: &str, role: Role) {
        let Some(last) = self.columns.checked_sub(width(text)) else { return };
        let mut column = ((x - width(text) as f64 / 2.0).round() as usize).min(last);
        let row = (y as usize).min(self.rows - 1);
        let cells = &self.cells[row * self.columns + column..][..width(text)];
        let taken =
            |cell: &Cell| matches!(cell.ink, Ink::Covered) || matches!(cell.ink, Ink::Glyph(c) if c.is_alphanumeric());
        if cells.iter().any(taken) {
            return;
        }
        for glyph in text.chars() {
            let inks = [Ink::Glyph(glyph), Ink::Covered];
            for ink in inks.into_iter().take(glyph.width().unwrap_or(0)) {
                self.put([column as f64, row as f64], ink, role, false);
                column += 1;
            }
        }
    }
}

/// Where the segment crosses the middle of each column or, if it is steep, of each row. That makes a line
/// one mark thick, however finely its path is cut up.
fn crossings([from, to]: [Point; 2]) -> impl Iterator<Item = Point> {
    let along = usize::from((to[1] - from[1]).abs() > (to[0] - from[0]).abs());
    let (low, high) = (from[along].min(to[along]), from[along].max(to[along]));
    let (first, last) = ((low - 0.5).ceil() as i64, (high - 0.5).floor() as i64);
    (first..=last).filter(move |_| low < high).map(move |index| {
        let share = (index as f64 + 0.5 - from[along]) / (to[along] - from[along]);
        [0, 1].map(|axis| from[axis] + share * (to[axis] - from[axis]))
    })
}

/// The ASCII character for a line of this slope, in cells, that passes at this height within its cell.
fn line_glyph(slope: f64, height: f64, stroke: Stroke) -> char {
    match (stroke, slope.abs()) {
        (Stroke::Bold, ..0.4) => '=',
        (Stroke::Bold, _) => '#',
        (Stroke::Faded | Stroke::Guide, 0.7..) => ':',
        (Stroke::Faded | Stroke::Guide, _) if height > 0.6 => '\'',
        (Stroke::Faded | Stroke::Guide, _) => '.',
        (_, 3.0..) => '|',
        (_, 0.7..) if slope > 0.0 => '/',
        (_, 0.7..) => '\\',
        _ if height < 0.17 => '_',
        _ if height < 0.38 => '.',
        _ if height < 0.7 => '-',
        _ => '\'',
    }
}
