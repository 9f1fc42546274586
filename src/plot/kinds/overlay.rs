//! What the curve chart shows at the point where the run stands: the tangent, or the lesson's `overlay`.

use crate::notation::{Role, short};
use crate::plot::chart::{Chart, GAP, Key, Point, Stroke, Symbol};
use crate::plot::geometry::with_quick_cost;
use crate::plot::kind::Overlay;
use crate::plot::runs::PlottedRuns;

/// The colour of a nudge, a chord or a parabola.
const OVERLAY: Role = Role::Good;

pub fn draw(chart: &mut Chart, runs: &PlottedRuns) {
    let (focus, turn) = (runs.focus, runs.scene.turn);
    let here = [focus.run.parameters()[0], focus.cache.cost(focus.run, focus.run.state())];
    let slope = focus.gradient().map(|gradient| gradient[0]);
    with_quick_cost(focus.run.objective(), |cost| match (runs.scene.overlay, slope) {
        (Some(Overlay::Chord), _) => draw_chord(chart, here, turn, cost),
        (Some(Overlay::Nudge), _) => {
            slope.into_iter().for_each(|slope| draw_tangent(chart, here, slope, 1.0));
            draw_nudge(chart, here, turn, cost);
        }
        (Some(Overlay::Curvature), Some(slope)) => {
            if let Some(curvature) = focus.cache.quick_objective().curvature(&here[..1]) {
                draw_parabola(chart, here, slope, curvature.greatest());
            }
        }
        (None, Some(slope)) => draw_tangent(chart, here, slope, 1.0 / 6.0),
        (None | Some(Overlay::Curvature), None) => {}
    });
}

/// A straight line through a point, which reaches so many columns each way.
fn line_through(chart: &Chart, [x, y]: Point, slope: f64, columns: f64) -> [Point; 2] {
    let run = columns / (1.0 / chart.x.unit()).hypot(2.0 * slope / chart.y.unit());
    [-run, run].map(|run| [x + run, y + run * slope])
}

/// It reaches a few columns each way, and this share of the chart's width more.
fn draw_tangent(chart: &mut Chart, here: Point, slope: f64, reach: f64) {
    chart.path(line_through(chart, here, slope, 5.0 + chart.x.cells as f64 * reach), Stroke::Bold, Role::Highlight);
    chart.explain_line(Stroke::Bold, Role::Highlight, "slope");
}

/// The line through this point and one a nudge to its right. Each turn takes the nudge along 1, 0.5, 0.2, 0.1 and so on.
fn draw_nudge(chart: &mut Chart, [x, y]: Point, turn: i32, cost: &mut dyn FnMut(&[f64]) -> f64) {
    let size = |rung: i32| [1.0, 2.0, 5.0][rung.rem_euclid(3) as usize] * 10f64.powi(rung.div_euclid(3));
    let first = (3.0 * (chart.x.extent().span() / 3.0).log10()).floor() as i32;
    let nudge = size(first + Overlay::Nudge.turns().map_or(0, |turns| turn.clamp(*turns.start(), *turns.end())));
    let there = [x + nudge, cost(&[x + nudge])];
    let slope = (there[1] - y) / nudge;
    if !slope.is_finite() {
        return;
    }
    chart.path([[x, y], [there[0], y], there], Stroke::Guide, OVERLAY);
    chart.path(line_through(chart, [x, y], slope, 2.0 * chart.x.cells as f64), Stroke::Line, OVERLAY);
    chart.symbol_or_arrow(there, Symbol::Datum, OVERLAY);
    chart.title = format!("Nudge by {}", short(nudge));
    chart.legend.insert(0, Key::Line(Stroke::Line, OVERLAY, format!("rise/run {}", short(slope))));
}

fn draw_parabola(chart: &mut Chart, [x, y]: Point, slope: f64, curvature: f64) {
    let height = |run: f64| y + slope * run + curvature * run * run / 2.0;
    let points = chart.x.extent().evenly_spaced(2 * chart.x.cells).map(|at| [at, height(at - x)]);
    chart.path(points, Stroke::Bold, OVERLAY);
    chart.legend.insert(0, Key::Line(Stroke::Bold, OVERLAY, format!("curvature {}", short(curvature))));
}

/// The line to a point that starts at the far side of the chart and slides with each turn. Any part of it that dips
/// under the curve is picked out.
fn draw_chord(chart: &mut Chart, here: Point, turn: i32, cost: &mut dyn FnMut(&[f64]) -> f64) {
    let across = chart.x.extent();
    let first = if here[0] > across.middle() { 0.2 } else { 0.8 };
    let far_x = across.at((first + f64::from(turn) / 16.0).rem_euclid(1.0));
    let there = [far_x, cost(&[far_x])];
    let samples = 2 * chart.x.cells;
    let mut under = Vec::new();
    for share in (0..=samples).map(|index| index as f64 / samples as f64) {
        let point = [0, 1].map(|axis| here[axis] + share * (there[axis] - here[axis]));
        under.push(if cost(&point[..1]) > point[1] + 1e-9 * chart.y.unit() { point } else { GAP });
    }
    chart.path([here, there], Stroke::Line, OVERLAY);
    chart.title = "Chord".to_owned();
    let is_convex = under.iter().all(|point| point[0].is_nan());
    let (stroke, role) = if is_convex { (Stroke::Line, OVERLAY) } else { (Stroke::Bold, Role::Highlight) };
    chart.path(under, stroke, role);
    chart.symbol_or_arrow(there, Symbol::Datum, OVERLAY);
    chart.legend.insert(
        0,
        Key::Line(stroke, role, if is_convex { "never under the curve" } else { "dips under the curve" }.into()),
    );
}
