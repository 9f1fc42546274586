//! A classifier of two columns: the rows in their plane, over regions filled with the class that the model picks.

use std::rc::Rc;

use super::fit_rows::{FitRows, class_names, class_role, values_at};
use crate::descent::Fit;
use crate::notation::width;
use crate::plot::chart::{Chart, Fill, Key, Panel, Point, Shade, Stroke, Symbol};
use crate::plot::geometry::HeightGrid;
use crate::plot::runs::budget::affordable_grid;
use crate::plot::runs::{PlottedRun, PlottedRuns};
use crate::plot::scale::{Extent, Length, Scale, Spacing};

/// The model is sure of a class whose score leads by so much. Of two classes, that is a probability of 0.8.
const SURE_LEAD: f64 = 1.386;
/// The most points across and up at which the model is computed for one frame.
const MOST_POINTS: [usize; 2] = [80, 50];
/// The columns that a class's entry in the legend takes, besides its name.
pub const KEY_COLUMNS: usize = 4;

/// Each class's score over the plane.
struct Scores(Vec<HeightGrid>);

pub fn chart<'a>(runs: &PlottedRuns<'a>, rows: &FitRows<'a>, panel: Panel) -> Chart {
    let margin = if rows.shown.len() < 20 { 0.2 } else { 0.0 };
    let names = [0, 1].map(|feature| rows.name(feature, panel));
    let extents = [0, 1].map(|feature| rows.extent(feature).padded(margin));
    let mut chart = empty_chart(runs, rows, names, extents, panel);
    rows.note_sample(&mut chart, panel);
    let scores = Scores::of(runs.focus, rows, &chart);
    chart.fill = Some(Rc::new(Fill::from_fn(chart.pixels(panel), |at| scores.shade(at))));

    // In a crowd the boundary lies over the rows, and among a few it lies under them.
    let place = |row: u32| [rows.feature(0, row), rows.feature(1, row)];
    let is_crowded = !chart.has_room_for(rows.shown.len());
    if is_crowded {
        rows.draw_classes(&mut chart, place);
    }
    for run in &runs.all {
        if !runs.is_focus(*run) {
            let boundaries = Scores::of(*run, rows, &chart).boundaries();
            run.draw_path(&mut chart, boundaries, Stroke::Line);
        } else if !panel.fills() || runs.is_comparison() {
            run.draw_path(&mut chart, scores.boundaries(), Stroke::Bold);
        }
    }
    if !is_crowded {
        rows.draw_classes(&mut chart, place);
    }
    rows.draw_picked(&mut chart, place);
    chart
}

/// The scales and the legend. Two numbered classes are explained in the title, and others in a row of their own.
fn empty_chart(runs: &PlottedRuns, rows: &FitRows, axes: [String; 2], extents: [Extent; 2], panel: Panel) -> Chart {
    let classes = rows.fit.classes();
    let fit_whole = classes.iter().map(|name| width(name) + KEY_COLUMNS).sum::<usize>() <= panel.columns;
    let room = if fit_whole { panel.columns } else { (panel.columns / classes.len()).saturating_sub(KEY_COLUMNS) };
    let key = |(class, name)| Key::Symbol(Symbol::Class(class), class_role(class), name);
    let keys: Vec<Key> = class_names(rows.fit, room, panel).into_iter().enumerate().map(key).collect();

    let height = Length::Rows(panel.plot_height().cells() - usize::from(!classes.is_empty()));
    let y = Scale::new(extents[1], Spacing::Linear, height);
    let x = Scale::new(extents[0], Spacing::Linear, panel.plot_width(&y));
    let mut chart = Chart::new(guess_title(rows.fit), axes, x, y);
    chart.legend = runs.legend();
    if classes.is_empty() {
        chart.legend.insert(0, Key::Group(keys));
        chart.explain_regions();
    } else {
        chart.key_row = keys;
    }
    chart
}

/// A written loss may or may not take the highest score as the model's pick.
pub fn guess_title(fit: Fit) -> &'static str {
    if fit.has_accuracy() { "Predicted class" } else { "Highest score" }
}

/// The shade for the class that has the highest of these scores.
pub fn shade_of_highest(scores: impl Iterator<Item = f64>) -> Shade {
    let (mut class, mut best, mut second) = (0, f64::NEG_INFINITY, f64::NEG_INFINITY);
    for (index, score) in scores.enumerate() {
        if score.is_nan() {
            return Shade::Empty;
        } else if score > best {
            (class, best, second) = (index as u8, score, best);
        } else {
            second = second.max(score);
        }
    }
    if best == second { Shade::Empty } else { Shade::Class { class, is_sure: best - second > SURE_LEAD } }
}

impl Scores {
    /// Under logistic loss, class 0 scores 0 and class 1 scores the model's log-odds.
    fn of(plotted: PlottedRun, rows: &FitRows, chart: &Chart) -> Self {
        let wanted = [chart.x.cells.min(MOST_POINTS[0]), (2 * chart.y.cells).min(MOST_POINTS[1])];
        let (extents, counts) = (chart.extents(), affordable_grid(plotted.run.objective(), wanted));
        let table = values_at(plotted, None, rows.fit, &HeightGrid::points(extents, counts));
        let mut grids = table.map(|table| HeightGrid::of_columns(extents, counts, &table)).unwrap_or_default();
        if grids.len() == 1 {
            grids.insert(0, HeightGrid::new(extents, [2, 2], |_| 0.0));
        }
        Self(grids)
    }

    fn shade(&self, at: Point) -> Shade {
        shade_of_highest(self.0.iter().map(|grid| grid.height(at)))
    }

    /// The outline of each region but the first, which the others' outlines give.
    fn boundaries(&self) -> Vec<Point> {
        let outline = |(class, own): (usize, &HeightGrid)| {
            let rivals = self.0.iter().enumerate().filter(|(other, _)| *other != class);
            let best_rival = |at: Point| rivals.clone().map(|(_, grid)| grid.height(at)).fold(f64::MIN, f64::max);
            own.map(|at, score| score - best_rival(at)).level_line(0.0)
        };
        self.0.iter().enumerate().skip(1).flat_map(outline).collect()
    }
}
