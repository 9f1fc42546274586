//! A classifier of two columns: the rows in their plane, over regions filled with the class that the model picks.

use std::rc::Rc;

use super::fit_rows::{FitRows, class_role, model};
use crate::plot::chart::{Chart, Fill, Key, Panel, Point, Shade, Stroke, Symbol};
use crate::plot::geometry::HeightGrid;
use crate::plot::runs::{PlottedRun, PlottedRuns};

/// The model is sure of a class whose score leads by so much. Of two classes, that is a probability of 0.8.
const SURE_LEAD: f64 = 1.386;
/// The most points across and up at which the model is computed for one frame.
const MOST_POINTS: [usize; 2] = [80, 50];

/// Each class's score over the plane.
struct Scores(Vec<HeightGrid>);

pub fn chart<'a>(runs: &PlottedRuns<'a>, rows: &FitRows<'a>, panel: Panel) -> Chart {
    let margin = if rows.shown.len() < 20 { 0.2 } else { 0.0 };
    let names = [0, 1].map(|feature| rows.name(feature, panel));
    let extents = [0, 1].map(|feature| rows.extent(feature).padded(margin));
    let mut chart = Chart::linear("Predicted class", names, extents, panel);
    rows.note_sample(&mut chart, panel);

    let scores = Scores::of(runs.focus, rows, &chart);
    chart.fill = Some(Rc::new(Fill::from_fn(chart.pixels(panel), |at| scores.shade(at))));
    let row_key = |class| Key::Symbol(Symbol::Class(class), class_role(class), class.to_string());
    chart.legend.push(Key::Group((0..scores.0.len()).map(row_key).collect()));
    chart.legend.extend(runs.legend());
    chart.explain_regions(scores.0.len());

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

impl Scores {
    /// Under logistic loss, class 0 scores 0 and class 1 scores the model's log-odds.
    fn of<'a>(plotted: PlottedRun<'a>, rows: &FitRows<'a>, chart: &Chart) -> Self {
        let counts = [chart.x.cells.min(MOST_POINTS[0]), (2 * chart.y.cells).min(MOST_POINTS[1])];
        let log_odds = HeightGrid::new(chart.extents(), counts, model(plotted, plotted.run.parameters(), rows.fit));
        Self(vec![HeightGrid::new(chart.extents(), [2, 2], |_| 0.0), log_odds])
    }

    fn shade(&self, at: Point) -> Shade {
        let (mut class, mut best, mut second) = (0, f64::NEG_INFINITY, f64::NEG_INFINITY);
        for (index, score) in self.0.iter().map(|grid| grid.height(at)).enumerate() {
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
