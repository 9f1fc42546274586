//! What the curve, contour and surface charts share: the ranges that they show, and each run's path across them.

use std::collections::HashSet;

use crate::descent::State;
use crate::notation::Role;
use crate::plot::chart::{Chart, GAP, Panel, Point, Stroke, Symbol};
use crate::plot::runs::budget::estimated_nanos;
use crate::plot::runs::{PlottedRun, PlottedRuns, Quantity};
use crate::plot::scale::Extent;

/// So many first steps are all drawn. Of the later ones that history keeps, only one in `THINNING` is.
const FIRST_STEPS: usize = 256;
const THINNING: usize = 8;

/// The range for one of the focus's parameters: the lesson's own `view`, or else one that holds each run's whole path
/// and some ground beyond its end. `beyond` is how much, as a share of the way there.
pub fn range(runs: &PlottedRuns, parameter: usize, beyond: f64) -> Extent {
    let held = runs.scene.held_ranges.and_then(|ranges| ranges.get(parameter));
    if let Some(view) = held.or(runs.scene.view.get(&runs.focus.settings().names()[parameter])) {
        return Extent::of(*view);
    }
    let (mut expected, mut seen) = (Extent::default(), Extent::default());
    for plotted in &runs.all {
        let Some(own) = plotted.counterpart(runs.focus, parameter) else { continue };
        expected = expected.union(expected_range(runs, *plotted, own, beyond));
        if !plotted.diverges() {
            seen = seen.union(plotted.cache.seen(plotted.run, Quantity::Parameter(own)).all);
        }
    }
    expected.padded(0.06).grown(seen)
}

fn expected_range(runs: &PlottedRuns, run: PlottedRun, parameter: usize, beyond: f64) -> Extent {
    let settings = run.settings();
    let (start, end) = (settings.start()[parameter], run.cache.destination()[parameter]);
    let last_step = if runs.makes_room_for(run) { u64::MAX } else { 0 };
    let path = run.cache.previewed_until_divergence(Quantity::Parameter(parameter), last_step).all.with(end);
    let mut range = path.union(Extent::of([path.low, path.high].map(|far| end + beyond * (end - far))));
    // With no minimum to go by, a formula's features most often lie around 0.
    if settings.objective.rows().is_none() && settings.exact().is_err() && (range.span() == 0.0 || start.abs() < 10.0) {
        range = range.with(-beyond * start);
    }
    match settings.bounds.as_ref().map(|bounds| bounds[parameter]) {
        Some(bounds) => Extent::of([range.low, range.high].map(|end| end.clamp(bounds.low, bounds.high))).with(start),
        None => range,
    }
}

/// The ranges for two parameters. A formula's parameters are taken to be of a kind, so neither of its ranges is a mere
/// sliver of the other.
pub fn ranges(runs: &PlottedRuns, beyond: f64) -> [Extent; 2] {
    let (ranges, settings) = ([0, 1].map(|parameter| range(runs, parameter, beyond)), runs.focus.settings());
    let least = ranges[0].span().max(ranges[1].span()) / 4.0;
    [0, 1].map(|axis| {
        let is_free = settings.objective.rows().is_none() && !runs.scene.view.contains_key(&settings.names()[axis]);
        ranges[axis].at_least(if is_free || ranges[axis].span() == 0.0 { least } else { 0.0 }).opened()
    })
}

/// The states that a run has passed through, thinned out if they are many, and last the one where it stands.
pub fn states<'a>(plotted: PlottedRun<'a>) -> impl Iterator<Item = &'a State> {
    let run = plotted.run;
    let (first, later) = run.history().split_at(FIRST_STEPS.min(run.history().len()));
    let states = first.iter().chain(later.iter().step_by(THINNING)).map(|bucket| &bucket.start);
    states.filter(move |state| state.step < run.step()).chain([run.state()])
}

/// The same, as parameters and their cost. A batched run whose costs are slow is thinned further.
pub fn states_with_costs<'a>(plotted: PlottedRun<'a>) -> impl Iterator<Item = (&'a [f64], f64)> {
    let PlottedRun { run, cache, .. } = plotted;
    let every = if run.settings().batching.is_some() { 1 + estimated_nanos(cache.quick_objective()) / 2000 } else { 1 };
    let kept = states(plotted).enumerate().filter(move |(index, state)| index % every == 0 || state.step == run.step());
    kept.map(move |(_, state)| (&state.parameters[..], cache.cost(run, state)))
}

/// Marks the points that a run has visited, but none within so many columns of the last one marked.
pub fn draw_visited(chart: &mut Chart, run: PlottedRun, points: &[Point], apart: f64) {
    let Some(index) = run.index else { return };
    let mut last = [f64::INFINITY; 2];
    for point in points {
        let [x, y] = chart.place(*point);
        if (x - last[0]).hypot(2.0 * (y - last[1])) >= apart {
            chart.symbol(*point, Symbol::Visited(index), run.role());
            last = [x, y];
        }
    }
}

/// Each run's path. A lone run's steps are marked, to show their length; compared runs get symbols only where colour
/// cannot tell them apart.
pub fn draw_paths(chart: &mut Chart, runs: &PlottedRuns, paths: &[Vec<Point>], panel: Panel) {
    for (run, path) in runs.all.iter().zip(paths) {
        run.draw_path(chart, path.iter().copied(), Stroke::Line);
    }
    for (run, path) in runs.all.iter().zip(paths) {
        match (runs.current().count() > 1, run.settings().batching) {
            (true, _) if !panel.has_colour() => draw_visited(chart, *run, path, 7.0),
            (false, None) if !runs.is_comparison() => draw_visited(chart, *run, path, 5.0),
            _ => draw_visited(chart, *run, &path[..1], 0.0),
        }
    }
}

/// The minimum, and over it each run's marker. Runs that end in one cell stand side by side, so that none is hidden.
pub fn draw_markers(chart: &mut Chart, runs: &PlottedRuns, paths: &[Vec<Point>], minimum: Option<Point>) {
    if let Some(minimum) = minimum {
        chart.symbol(minimum, Symbol::Minimum, Role::Good);
        chart.explain_symbol(Symbol::Minimum, Role::Good, "minimum");
    }
    let mut taken = HashSet::new();
    for (run, path) in runs.all.iter().zip(paths).rev() {
        let Some(&[x, y]) = path.last() else { continue };
        let mut spots = [0.0, -1.0, 1.0].into_iter().map(|columns| [x + columns * chart.x.unit(), y]);
        if let Some(spot) = spots.find(|spot| taken.insert(chart.cell(*spot))) {
            run.draw_marker(chart, spot);
        }
    }
}

/// The focus's bounds, as lines across the chart.
pub fn draw_bounds(chart: &mut Chart, runs: &PlottedRuns) {
    let (extents, mut lines) = (chart.extents(), Vec::new());
    for (axis, range) in runs.focus.settings().bounds.iter().flatten().enumerate() {
        for bound in [range.low, range.high].into_iter().filter(|bound| extents[axis].holds(*bound)) {
            let ends = [extents[1 - axis].low, extents[1 - axis].high];
            lines.extend(ends.map(|end| if axis == 0 { [bound, end] } else { [end, bound] }));
            lines.push(GAP);
        }
    }
    if !lines.is_empty() {
        chart.path(lines, Stroke::Guide, Role::Warning);
        chart.explain_line(Stroke::Guide, Role::Warning, "bound");
    }
}
