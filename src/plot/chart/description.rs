//! One chart: its title, scales, fill and marks, in the data's own units.

use std::rc::Rc;

use super::fill::{Fill, Shade};
use super::mark::{GAP, Key, Mark, Point, Stroke, Symbol};
use super::panel::Panel;
use crate::notation::{Role, width};
use crate::plot::scale::{Extent, Length, Scale, Spacing};

#[derive(Clone, Debug)]
pub struct Chart {
    pub title: String,
    /// What the reader must be told even in a narrow title, such as that the scale is logarithmic.
    pub notes: Vec<String>,
    /// In order of need: the last entries are left out of a narrow title.
    pub legend: Vec<Key>,
    /// Entries that the chart cannot be read without. They get a row of their own, under the title.
    pub key_row: Vec<Key>,
    /// The names of the bottom axis and, unless the title says it, the upright one. A 3-D view draws its own axes.
    pub axes: Option<[String; 2]>,
    pub x: Scale,
    pub y: Scale,
    pub fill: Option<Rc<Fill>>,
    /// Later marks lie over earlier ones.
    pub marks: Vec<Mark>,
}

impl Chart {
    pub fn new(title: impl Into<String>, axes: [String; 2], x: Scale, y: Scale) -> Self {
        let notes = Vec::from_iter(y.is_log().then(|| "log".to_owned()));
        Self {
            title: title.into(),
            notes,
            legend: Vec::new(),
            key_row: Vec::new(),
            axes: Some(axes),
            x,
            y,
            fill: None,
            marks: Vec::new(),
        }
    }

    /// A chart on linear scales that cover these extents.
    pub fn linear(title: impl Into<String>, axes: [String; 2], [across, up]: [Extent; 2], panel: Panel) -> Self {
        let y = Scale::new(up, Spacing::Linear, panel.plot_height());
        Self::new(title, axes, Scale::new(across, Spacing::Linear, panel.plot_width(&y)), y)
    }

    /// A chart with no axes, whose points are given in cells from its bottom left corner.
    pub fn without_axes(title: impl Into<String>, panel: Panel) -> Self {
        let [x, y] = [Length::Columns(panel.columns), Length::Rows(panel.rows.saturating_sub(1))].map(Scale::of_cells);
        Self { axes: None, ..Self::new(title, Default::default(), x, y) }
    }

    /// The columns left of the plot.
    pub fn gutter(&self) -> usize {
        if self.axes.is_some() { self.y.gutter() } else { 0 }
    }

    /// What the plot covers along each axis.
    pub fn extents(&self) -> [Extent; 2] {
        [self.x.extent(), self.y.extent()]
    }

    /// The size of a fill for this chart.
    pub fn pixels(&self, panel: Panel) -> [usize; 2] {
        let [across, up] = panel.pixels_per_cell();
        [self.x.cells * across, self.y.cells * up]
    }

    pub fn note(&mut self, text: impl Into<String>) {
        self.notes.push(text.into());
    }

    /// The notes as they follow the title.
    pub fn notes_in_brackets(&self) -> String {
        if self.notes.is_empty() { String::new() } else { format!(" ({})", self.notes.join(", ")) }
    }

    pub fn explain_symbol(&mut self, symbol: Symbol, role: Role, meaning: impl Into<String>) {
        self.legend.push(Key::Symbol(symbol, role, meaning.into()));
    }

    pub fn explain_line(&mut self, stroke: Stroke, role: Role, meaning: impl Into<String>) {
        self.legend.push(Key::Line(stroke, role, meaning.into()));
    }

    /// Says which shade stands for each of two classes.
    pub fn explain_regions(&mut self) {
        for class in [1, 0] {
            let shades = vec![Shade::Class { class, is_sure: true }; 2];
            self.legend.push(Key::Shades(String::new(), shades, format!("says {class}")));
        }
    }

    pub fn path(&mut self, points: impl IntoIterator<Item = Point>, stroke: Stroke, role: Role) {
        self.marks.push(Mark::Path(points.into_iter().collect(), stroke, role));
    }

    pub fn symbol(&mut self, at: Point, symbol: Symbol, role: Role) {
        self.marks.push(Mark::Symbol(at, symbol, role));
    }

    /// Writes the text at the first of the places where there is room.
    pub fn label(&mut self, places: impl IntoIterator<Item = Point>, text: impl Into<String>, role: Role) {
        self.marks.push(Mark::Label(places.into_iter().collect(), text.into(), role));
    }

    /// Writes the text next to the symbol at a point, if there is room.
    pub fn label_beside(&mut self, at: Point, text: &str, role: Role) {
        let ([column, row], half) = (self.cell(at), width(text) as f64 / 2.0);
        let offsets = [(2.0 + half, 0.0), (-1.0 - half, 0.0), (1.0 - half, 1.0), (1.0 - half, -1.0)];
        let places = offsets.map(|(right, up)| self.point([column as f64 + right, row as f64 + 0.5 + up]));
        self.label(places, text, role);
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

    /// Draws a symbol or, if its point is off the chart, an arrow at the edge that points to it.
    pub fn symbol_or_arrow(&mut self, at: Point, symbol: Symbol, role: Role) {
        if self.shows(at) {
            return self.symbol(at, symbol, role);
        }
        let [x, y] = self.place(at);
        let [beyond_x, beyond_y] = [x - x.clamp(0.0, self.x.cells as f64), y - y.clamp(0.0, self.y.cells as f64)];
        let [column, row] = self.cell(at);
        let edge = self.point([column as f64 + 0.5, row as f64 + 0.5]);
        if !(x + y).is_nan() {
            self.symbol(edge, Symbol::Arrow((2.0 * beyond_y).atan2(beyond_x)), role);
        }
    }

    /// The point's place, in cells from the plot's bottom left corner.
    pub fn place(&self, [x, y]: Point) -> Point {
        [self.x.place(x), self.y.place(y)]
    }

    /// The point at a place.
    pub fn point(&self, [x, y]: Point) -> Point {
        [self.x.value(x), self.y.value(y)]
    }

    /// The column and row of the cell that holds the point, or is nearest to it.
    pub fn cell(&self, point: Point) -> [usize; 2] {
        let [x, y] = self.place(point);
        [(x as usize).min(self.x.cells - 1), (y as usize).min(self.y.cells - 1)]
    }

    pub fn shows(&self, point: Point) -> bool {
        self.holds(self.place(point))
    }

    /// The places of those points that lie on the chart.
    pub fn places<'a>(&'a self, points: &'a [Point]) -> impl Iterator<Item = Point> + 'a {
        points.iter().map(|point| self.place(*point)).filter(|place| self.holds(*place))
    }

    fn holds(&self, [x, y]: Point) -> bool {
        (0.0..self.x.cells as f64).contains(&x) && (0.0..self.y.cells as f64).contains(&y)
    }

    /// The parts of a path that lie on the chart, as pairs of places.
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

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_stroke_from_very_far_away_keeps_its_direction() {
        assert_eq!(clip([[1e100, 2e100], [1.0, 1.0]], [10.0, 9.0]), Some([[5.0, 9.0], [1.0, 1.0]]));
        assert_eq!(clip([[-5.0, 4.0], [4.0, -5.0]], [10.0, 9.0]), None);
    }
}
