//! The cost over its one parameter, with the points visited and the tangent where the run stands.

use super::overlay;
use super::parameter_space::{self as space, states_with_costs};
use crate::notation::{Role, width};
use crate::plot::chart::{Chart, GAP, Panel, Point, Stroke};
use crate::plot::geometry::{is_cost_sampled, with_quick_cost};
use crate::plot::runs::{PlottedRun, PlottedRuns, Quantity};
use crate::plot::scale::Extent;

/// The samples that decide the upright axis.
const SURVEY_POINTS: usize = 101;
/// The most overshooting steps whose ends are joined.
const MOST_JUMPS: usize = 8;

struct CostCurve(Vec<Point>);
/// The costs at even points across the chart, sorted.
struct Survey(Vec<f64>);

pub fn range(runs: &PlottedRuns) -> Extent {
    space::range(&sharing_the_parameter(runs), 0, 1.0).opened()
}

/// Runs share the chart if their one parameter is the same, and each brings its own curve.
fn sharing_the_parameter<'a>(runs: &PlottedRuns<'a>) -> PlottedRuns<'a> {
    runs.only(|run| run.settings().names().len() == 1 && run.counterpart(runs.focus, 0).is_some())
}

pub fn chart(runs: &PlottedRuns, panel: Panel) -> Chart {
    let (across, runs) = (range(runs), sharing_the_parameter(runs));
    let focus = runs.focus;
    let mut distinct: Vec<PlottedRun> = Vec::new();
    for plotted in runs.all.iter().rev() {
        if !distinct.iter().any(|known| known.run.objective().is_same_as(plotted.run.objective())) {
            distinct.push(*plotted);
        }
    }
    let up = distinct.iter().map(|run| cost_range(*run, across, panel)).fold(Extent::default(), Extent::union);
    let axes = [panel.symbol(&focus.settings().names()[0]), String::new()];
    let mut chart = Chart::linear(title(&distinct, panel), axes, [across, up], panel);
    chart.legend = runs.legend();
    if is_cost_sampled(focus.run.objective()) {
        chart.note("sampled");
    }

    let (shown, count) = (chart.x.extent(), chart.x.cells * panel.points_per_column().max(2) + 1);
    let is_one_curve = distinct.iter().filter(|run| !run.is_replaced()).count() == 1;
    for run in distinct.iter().rev() {
        let curve = run.cache.backgrounds.get((panel, [shown; 2], 0), || CostCurve(sample(*run, shown, count)));
        match is_one_curve && !run.is_replaced() {
            true => chart.path(curve.0.iter().copied(), Stroke::Line, Role::Plain),
            false => run.draw_path(&mut chart, curve.0.iter().copied(), Stroke::Line),
        }
    }
    space::draw_bounds(&mut chart, &runs);
    overlay::draw(&mut chart, &runs);
    let visited = |run: &PlottedRun| states_with_costs(*run).map(|(theta, cost)| [theta[0], cost]).collect();
    let paths: Vec<Vec<Point>> = runs.all.iter().map(visited).collect();
    for (run, path) in runs.all.iter().zip(&paths) {
        if runs.all.len() <= 3 || runs.is_focus(*run) {
            draw_jumps(&mut chart, *run, path);
        }
        space::draw_visited(&mut chart, *run, path, if runs.is_comparison() { 3.0 } else { 2.0 });
    }
    space::draw_markers(&mut chart, &runs, &paths, runs.minimum().map(|exact| [exact.parameters[0], exact.cost]));
    chart
}

/// The cost's formula, if there is just one and it is short.
fn title(distinct: &[PlottedRun], panel: Panel) -> String {
    let keys = &distinct[0].settings().keys;
    let is_whole_cost = distinct.len() == 1 && keys.data.is_none() && keys.penalty.is_none();
    let formula = keys.function.as_ref().filter(|_| is_whole_cost).map(|formula| format!("Cost = {}", formula.trim()));
    formula.filter(|title| width(title) <= panel.columns).unwrap_or_else(|| "Curve of the cost".to_owned())
}

/// The curve at so many points. It is broken where it leaps across a pole, rather than joined by a false stroke.
fn sample(plotted: PlottedRun, across: Extent, count: usize) -> Vec<Point> {
    let points: Vec<Point> =
        with_quick_cost(plotted.run.objective(), |cost| across.evenly_spaced(count).map(|x| [x, cost(&[x])]).collect());
    let mut curve = Vec::with_capacity(count);
    for (index, point) in points.iter().enumerate() {
        if let Some([a, b, c, d]) = points.get(index.saturating_sub(2)..index + 2) {
            let [before, leap, after] = [b[1] - a[1], c[1] - b[1], d[1] - c[1]];
            let goes_against_both = before * leap < 0.0 && after * leap < 0.0;
            let is_pole = goes_against_both && leap.abs() > before.abs().max(after.abs()) && b[1] * c[1] < 0.0;
            curve.extend(is_pole.then_some(GAP));
        }
        curve.push(if point[1].is_finite() { *point } else { GAP });
    }
    curve
}

/// The curve's own extent, but not so far up a pole or a steep wall that the rest goes flat.
fn cost_range(run: PlottedRun, across: Extent, panel: Panel) -> Extent {
    let survey = run.cache.backgrounds.get((panel, [across; 2], 0), || {
        let costs = sample(run, across, SURVEY_POINTS).into_iter().map(|[_, cost]| cost);
        let mut costs: Vec<f64> = costs.filter(|cost| cost.is_finite()).collect();
        costs.sort_by(f64::total_cmp);
        Survey(costs)
    });
    let last = survey.0.len().saturating_sub(1) as f64;
    let quantile = |share: f64| survey.0.get((share * last) as usize).copied().unwrap_or(f64::NAN);
    let (bulk, whole) = (Extent::of([quantile(0.08), quantile(0.92)]), Extent::of([quantile(0.0), quantile(1.0)]));
    let own = run.cache.previewed_until_divergence(Quantity::Cost, u64::MAX).all;
    let reached = Extent::of([own.low, own.high].into_iter().filter(|cost| whole.holds(*cost)));
    let minimum = run.settings().exact().ok().filter(|exact| across.holds(exact.parameters[0]));
    bulk.with(quantile(0.0).max(bulk.padded(0.5).low)).union(reached).union(Extent::of(minimum.map(|exact| exact.cost)))
}

/// Joins the ends of the last step, and of the first ones that overshoot.
fn draw_jumps(chart: &mut Chart, run: PlottedRun, path: &[Point]) {
    let turns_back = |three: &&[Point]| (three[1][0] - three[0][0]) * (three[2][0] - three[1][0]) < 0.0;
    let overshoots = path.windows(3).take(MOST_JUMPS).filter(turns_back);
    let last = path.last_chunk::<2>().map(|ends| &ends[..]);
    let is_long = |ends: &&[Point]| (ends[1][0] - ends[0][0]).abs() > 3.0 * chart.x.unit();
    let jumps: Vec<Point> = overshoots.chain(last).filter(is_long).flat_map(|ends| [ends[0], ends[1], GAP]).collect();
    chart.path(jumps, Stroke::Guide, run.role());
}
