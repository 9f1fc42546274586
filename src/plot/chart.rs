//! The description of one chart: its title, scales and marks, in the data's own units.

use std::f64::consts::FRAC_PI_4;

use super::scale::{Ruler, Scale};
use crate::notation::{Charset, Line, Role};

pub type Point = [f64; 2];

/// Lifts the pen between two points of a path.
pub const GAP: Point = [f64::NAN; 2];

/// What a chart is drawn with, which decides how much detail it can hold.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Medium {
    Text(Charset),
    Svg,
}

/// The space for one chart with its title and axes, in character cells. A cell is twice as tall as it is wide.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Room {
    pub columns: usize,
    pub rows: usize,
    pub medium: Medium,
}

#[derive(Clone, Debug)]
pub struct Chart {
    pub title: String,
    /// What the reader must be told even in a narrow title, such as that the axes are stretched.
    pub cautions: Vec<String>,
    /// In order of need: the last entries are left out of a narrow title.
    pub legend: Vec<Line>,
    /// What runs along the bottom. A 3-D view has none, and draws its own axes.
    pub across: Option<String>,
    pub x: Scale,
    pub y: Scale,
    /// Later marks lie over earlier ones.
    pub marks: Vec<Mark>,
}

#[derive(Clone, Debug)]
pub enum Mark {
    Path(Vec<Point>, Stroke, Role),
    /// Points too many for a symbol each, unless the medium has no dots. They give way to lines, which would be lost among them.
    Dots(Vec<Point>, Symbol, Role),
    /// Dots that are scenery: they shade a region.
    Tint(Vec<Point>, Role),
    Symbol(Point, Symbol, Role),
    /// Text centred on a point, and moved as far as it must to stay on the chart.
    Label(Point, String, Role),
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Stroke {
    /// Scenery, which gives way to whatever is drawn over it.
    Backdrop,
    /// Scenery too: the line of a replaced run.
    Faded,
    /// Dotted: a level to compare with.
    Guide,
    Line,
    /// A line that stands out among others, even in ASCII without colour.
    Bold,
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
    /// A row of class 0 or 1.
    Class(bool),
    /// An arrow's head, at this angle anticlockwise from the right.
    Arrow(f64),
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
            Self::Beneath => charset.pick('◦', 'v'),
            Self::Picked => charset.pick('◉', 'X'),
            Self::Class(false) => charset.pick('○', 'o'),
            Self::Class(true) => '+',
            Self::Arrow(angle) => nth("→↗↑↖←↙↓↘", ">>^<<<v>", (angle / FRAC_PI_4).round().rem_euclid(8.0) as usize),
        }
    }
}

impl Room {
    /// Whether the tick labels have a row of their own, or share the line of the axis.
    pub fn has_label_row(self) -> bool {
        self.rows >= 15
    }

    pub fn up(self) -> Ruler {
        Ruler::Up(self.rows.saturating_sub(2 + usize::from(self.has_label_row())))
    }

    pub fn across(self, y: &Scale) -> Ruler {
        Ruler::Across(self.columns.saturating_sub(gutter(y)))
    }

    /// How many points can be told apart along the width of one cell.
    pub fn grain(self) -> usize {
        match self.medium {
            Medium::Text(charset) => charset.pick(2, 1),
            Medium::Svg => 4,
        }
    }

    pub fn charset(self) -> Charset {
        match self.medium {
            Medium::Text(charset) => charset,
            Medium::Svg => Charset::Unicode,
        }
    }

    /// A legend's entry for a symbol.
    pub fn key(self, symbol: Symbol, role: Role, meaning: &str) -> Line {
        Line::new(symbol.glyph(self.charset()).to_string(), role).and(format!(" {meaning}"), Role::Faint)
    }

    /// A legend's entry for a line.
    pub fn line_key(self, stroke: Stroke, role: Role, meaning: &str) -> Line {
        let sample = match (self.medium, stroke) {
            (Medium::Svg, Stroke::Guide) => "┄",
            (Medium::Svg, _) => "—",
            (Medium::Text(charset), Stroke::Guide) => charset.pick("⠂⠂", ". ."),
            (Medium::Text(charset), Stroke::Faded) => charset.pick("⠒⠒", ".."),
            (Medium::Text(charset), Stroke::Line | Stroke::Backdrop) => charset.pick("⠒⠒", "--"),
            (Medium::Text(charset), Stroke::Bold) => charset.pick("⠒⠒", "=="),
        };
        Line::new(sample, role).and(format!(" {meaning}"), Role::Faint)
    }
}

/// The columns left of the plot: the labels and the axis. It is never very narrow, so that stacked charts line up.
fn gutter(y: &Scale) -> usize {
    y.ticks.iter().map(|tick| tick.label.len()).fold(4, usize::max) + 1
}

impl Chart {
    pub fn new(title: &str, across: &str, x: Scale, y: Scale) -> Self {
        let cautions = y.is_log().then(|| "log".to_owned()).into_iter().collect();
        Self {
            title: title.to_owned(),
            cautions,
            legend: Vec::new(),
            across: Some(across.to_owned()),
            x,
            y,
            marks: Vec::new(),
        }
    }

    /// A chart with no axes, whose points are given in cells from its bottom left corner.
    pub fn unframed(title: &str, room: Room) -> Self {
        let [x, y] = [Ruler::Across(room.columns), Ruler::Up(room.rows.saturating_sub(1))].map(Scale::of_cells);
        Self { across: None, ..Self::new(title, "", x, y) }
    }

    pub fn gutter(&self) -> usize {
        if self.across.is_some() { gutter(&self.y) } else { 0 }
    }

    pub fn caution(&mut self, text: &str) {
        self.cautions.push(text.to_owned());
    }

    /// The cautions as they follow the title.
    pub fn aside(&self) -> Line {
        Line::plain(if self.cautions.is_empty() { String::new() } else { format!(" ({})", self.cautions.join(", ")) })
    }

    pub fn path(&mut self, points: impl IntoIterator<Item = Point>, stroke: Stroke, role: Role) {
        self.marks.push(Mark::Path(points.into_iter().collect(), stroke, role));
    }

    pub fn symbol(&mut self, at: Point, symbol: Symbol, role: Role) {
        self.marks.push(Mark::Symbol(at, symbol, role));
    }

    /// Whether so many points can have a symbol each without crowding the chart.
    pub fn has_room_for(&self, points: usize) -> bool {
        12 * points <= self.x.cells * self.y.cells
    }

    /// Draws the points as symbols if there is room, and else as dots.
    pub fn scatter(&mut self, points: Vec<Point>, symbol: Symbol, role: Role) {
        match self.has_room_for(points.len()) {
            true => points.into_iter().for_each(|point| self.symbol(point, symbol, role)),
            false => self.marks.push(Mark::Dots(points, symbol, role)),
        }
    }

    /// Marks where a series is now. If that is off the chart, an arrow at the edge points to it.
    pub fn head(&mut self, at: Point, symbol: Symbol, role: Role) {
        let [x, y] = self.place(at);
        let [near_x, near_y] = [x.clamp(0.0, self.x.cells as f64), y.clamp(0.0, self.y.cells as f64)];
        let symbol = if self.shows(at) { symbol } else { Symbol::Arrow((2.0 * (y - near_y)).atan2(x - near_x)) };
        self.symbol([self.x.held(at[0]), self.y.held(at[1])], symbol, role);
    }

    /// The middle of each cell, with its column and row.
    pub fn cells(&self) -> impl Iterator<Item = ([usize; 2], Point)> + use<> {
        let axes = [&self.x, &self.y].map(|scale| (scale.extent(), scale.cells));
        let cells = (0..axes[1].1).flat_map(move |row| (0..axes[0].1).map(move |column| [column, row]));
        cells.map(move |cell| {
            (cell, [0, 1].map(|axis| axes[axis].0.at((cell[axis] as f64 + 0.49) / axes[axis].1 as f64)))
        })
    }

    /// The point in cells from the plot's bottom left corner.
    pub fn place(&self, [x, y]: Point) -> Point {
        [self.x.place(x), self.y.place(y)]
    }

    /// The column and row of the cell that holds the point, or is nearest to it.
    pub fn cell(&self, point: Point) -> [usize; 2] {
        let [x, y] = self.place(point);
        [(x as usize).min(self.x.cells - 1), (y as usize).min(self.y.cells - 1)]
    }

    pub fn shows(&self, point: Point) -> bool {
        self.holds(self.place(point))
    }

    /// Those of the points that lie on the chart, in cells.
    pub fn places<'a>(&'a self, points: &'a [Point]) -> impl Iterator<Item = Point> + 'a {
        points.iter().map(|point| self.place(*point)).filter(|place| self.holds(*place))
    }

    fn holds(&self, [x, y]: Point) -> bool {
        (0.0..self.x.cells as f64).contains(&x) && (0.0..self.y.cells as f64).contains(&y)
    }

    /// The parts of a path that lie on the chart, as segments in cells.
    pub fn segments<'a>(&'a self, points: &'a [Point]) -> impl Iterator<Item = [Point; 2]> + 'a {
        let size = [self.x.cells as f64, self.y.cells as f64];
        let mut last = GAP;
        points.iter().filter_map(move |point| {
            let from = std::mem::replace(&mut last, self.place(*point));
            clip([from, last], size)
        })
    }
}

/// The part of the segment between the origin and `size`. Each cut is measured from the nearer end, since the other
/// may be so far off that the whole chart is lost in its rounding.
fn clip(mut ends: [Point; 2], size: Point) -> Option<[Point; 2]> {
    if ends.as_flattened().iter().any(|value| value.is_nan()) {
        return None;
    }
    for (axis, other) in [(0, 1), (1, 0)] {
        let [a, b] = ends;
        if a[axis].max(b[axis]) < 0.0 || a[axis].min(b[axis]) > size[axis] {
            return None;
        }
        for end in &mut ends {
            let edge = end[axis].clamp(0.0, size[axis]);
            if edge != end[axis] {
                let near = if (a[axis] - edge).abs() < (b[axis] - edge).abs() { a } else { b };
                end[other] = near[other] + (edge - near[axis]) / (b[axis] - a[axis]) * (b[other] - a[other]);
                end[axis] = edge;
            }
        }
    }
    Some(ends)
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
    fn a_stroke_from_very_far_away_keeps_its_direction() {
        assert_eq!(clip([[1e100, 2e100], [1.0, 1.0]], [10.0, 9.0]), Some([[5.0, 9.0], [1.0, 1.0]]));
        assert_eq!(clip([[-5.0, 4.0], [4.0, -5.0]], [10.0, 9.0]), None);
    }

    #[test]
    fn twelve_runs_have_twelve_markers() {
        for charset in [Charset::Unicode, Charset::Ascii] {
            let markers: std::collections::HashSet<_> = (0..12).map(|run| marker(run, charset).text()).collect();
            assert_eq!(markers.len(), 12);
        }
    }
}
