//! Heights as a map: bands of colour, dark for low. Without colour it is level lines that carry their heights, or in
//! ASCII, where a line would be taken for a path, characters that grow denser uphill.

use std::rc::Rc;

use crate::notation::{Charset, Role};
use crate::plot::chart::{BANDS, Chart, Fill, Key, Mark, Panel, Point, Shade, Stroke};
use crate::plot::geometry::{Bands, HeightGrid};

pub struct Terrain {
    fill: Rc<Fill>,
    marks: Vec<Mark>,
}

/// What a map is made from.
pub struct Heights<'a> {
    /// Its extents are along the chart's scales, and so in decades on a log scale.
    pub grid: &'a HeightGrid,
    pub bands: Bands,
    /// Ground above this height is shaded as a failure.
    pub ceiling: f64,
    /// Writes a height as the reader should see it.
    pub label: &'a dyn Fn(f64) -> String,
}

pub fn height_key(panel: Panel) -> Key {
    match (panel.fills(), panel.charset()) {
        (false, Charset::Unicode) => Key::Shades(String::new(), vec![Shade::Height(0); 2], "low".into()),
        _ => Key::Shades("low".into(), (0..BANDS).map(Shade::Height).collect(), "high".into()),
    }
}

impl Terrain {
    pub fn new(chart: &Chart, heights: &Heights, panel: Panel) -> Self {
        let extents = chart.extents();
        let shade = |shares: Point| match heights.at([0, 1].map(|axis| extents[axis].at(shares[axis]))) {
            height if height.is_nan() => Shade::Empty,
            height if height > heights.ceiling => Shade::Failed,
            height => Shade::Height(heights.bands.band(height)),
        };
        let marks = match (panel.fills(), panel.charset()) {
            (true, _) => Vec::new(),
            (false, Charset::Unicode) => {
                let levels = heights.bands.0.iter().skip(1).step_by(if chart.y.cells < 20 { 2 } else { 1 });
                levels.flat_map(|level| labelled_line(chart, heights, *level)).collect()
            }
            (false, Charset::Ascii | Charset::AsciiSymbols) => Vec::from_iter(name_low_ground(chart, heights)),
        };
        Self { fill: Rc::new(Fill::from_fn(chart.pixels(panel), shade)), marks }
    }

    pub fn draw(&self, chart: &mut Chart) {
        chart.fill = Some(self.fill.clone());
        chart.marks.extend_from_slice(&self.marks);
    }
}

impl Heights<'_> {
    /// NaN outside the grid.
    fn at(&self, along: Point) -> f64 {
        let shares = [0, 1].map(|axis| self.grid.extents[axis].share(along[axis]));
        if shares.iter().all(|share| (0.0..=1.0).contains(share)) { self.grid.height(shares) } else { f64::NAN }
    }
}

/// A level line, with its height written on it towards the top right.
fn labelled_line(chart: &Chart, heights: &Heights, level: f64) -> [Mark; 2] {
    let in_values = |[x, y]: Point| [chart.x.value_of(x), chart.y.value_of(y)];
    let line: Vec<Point> = heights.grid.level_line(level).into_iter().map(in_values).collect();
    let from_target = |point: &Point| {
        let [x, y] = chart.place(*point);
        (x - 0.75 * chart.x.cells as f64).hypot(y - chart.y.cells as f64)
    };
    let mut places: Vec<Point> = line.iter().copied().step_by(12).collect();
    places.sort_by(|a, b| from_target(a).total_cmp(&from_target(b)));
    [Mark::Path(line, Stroke::Backdrop, Role::Faint), Mark::Label(places, (heights.label)(level), Role::Plain)]
}

/// The word "low" near the lowest cell, and out of the way of a run that ends there.
fn name_low_ground(chart: &Chart, heights: &Heights) -> Option<Mark> {
    let (size, extents) = ([chart.x.cells, chart.y.cells], chart.extents());
    let height = |place: &Point| heights.at([0, 1].map(|axis| extents[axis].at(place[axis] / size[axis] as f64)));
    let middles = (0..size[0] * size[1]).map(|cell| [(cell % size[0]) as f64 + 0.5, (cell / size[0]) as f64 + 0.5]);
    let [x, y] = middles.filter(|place| !height(place).is_nan()).min_by(|a, b| height(a).total_cmp(&height(b)))?;
    let beside = [[x, y + 1.0], [x, y - 1.0], [x + 4.0, y], [x - 4.0, y], [x, y]].into_iter();
    let places = beside.filter(|place| heights.bands.band(height(place)) <= 1).map(|place| chart.point(place));
    Some(Mark::Label(places.collect(), "low".into(), Role::Plain))
}
