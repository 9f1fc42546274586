//! Charts against the step: cost, excess, parameters and rate.

use std::collections::HashSet;

use super::time_axis::TimeAxis;
use super::value_axis::{Series, ValueAxis};
use crate::notation::{Role, count, digits, width};
use crate::plot::chart::{Chart, GAP, Key, Panel, Point, Stroke, Symbol, series_role};
use crate::plot::runs::{PlottedRun, PlottedRuns, Quantity};
use crate::plot::scale::{Extent, Scale, Spacing};

/// The most parameters on one chart.
const MOST_PARAMETERS: usize = 12;

/// A series as it is drawn.
struct Curve<'a> {
    run: PlottedRun<'a>,
    quantity: Quantity,
    role: Role,
    /// What marks its end, and what marks its way. The replaced run has neither.
    symbols: Option<[Symbol; 2]>,
    /// What is written beside its end.
    name: Option<String>,
}

impl<'a> Curve<'a> {
    /// In the run's own colour, and named for it once a comparison is over.
    fn of(run: PlottedRun<'a>, quantity: Quantity, runs: &PlottedRuns) -> Self {
        let is_over = runs.is_comparison() && runs.current().all(|plotted| plotted.run.ending().is_some());
        let symbols = run.index.map(|index| [Symbol::Series(index), Symbol::Visited(index)]);
        Self { run, quantity, role: run.role(), symbols, name: is_over.then(|| run.label.to_owned()) }
    }

    fn of_each(runs: &PlottedRuns<'a>, quantity: Quantity) -> Vec<Self> {
        runs.all.iter().map(|run| Self::of(*run, quantity, runs)).collect()
    }
}

pub fn cost(runs: &PlottedRuns, panel: Panel) -> Chart {
    let holdout = |run| Curve {
        role: if runs.is_comparison() { PlottedRun::role(run) } else { Role::Highlight },
        symbols: Some([Symbol::Holdout; 2]),
        name: None,
        ..Curve::of(run, Quantity::Holdout, runs)
    };
    let mut curves: Vec<Curve> =
        runs.current().filter(|run| run.settings().keys.holdout.is_some()).map(holdout).collect();
    let key = curves.last().map(|last| Key::Symbol(Symbol::Holdout, last.role, "held out".into()));
    curves.extend(Curve::of_each(runs, Quantity::Cost));
    let mut chart = plot("Cost", &curves, runs, panel);
    chart.legend.splice(0..0, key);
    chart
}

pub fn excess(runs: &PlottedRuns, panel: Panel) -> Chart {
    let runs = runs.only(|run| run.settings().exact().is_ok());
    plot("Excess cost", &Curve::of_each(&runs, Quantity::Excess), &runs, panel)
}

pub fn rate(runs: &PlottedRuns, panel: Panel) -> Chart {
    plot("Rate", &Curve::of_each(runs, Quantity::Rate), runs, panel)
}

/// One parameter, for every run that has it.
pub fn parameter(index: usize, runs: &PlottedRuns, panel: Panel) -> Chart {
    let runs = runs.only(|run| run.counterpart(runs.focus, index).is_some());
    let curve =
        |run| Some(Curve::of(run, Quantity::Parameter(PlottedRun::counterpart(run, runs.focus, index)?), &runs));
    let curves: Vec<Curve> = runs.all.iter().copied().filter_map(curve).collect();
    plot(&format!("Parameter {}", panel.symbol(&runs.focus.settings().names()[index])), &curves, &runs, panel)
}

/// Whether the parameters can share a chart. Compared runs need the colours for themselves, and of two or three
/// parameters none should be crushed flat by another.
pub fn can_share_a_scale(runs: &PlottedRuns) -> bool {
    let (cache, count) = (runs.focus.cache, runs.focus.settings().names().len());
    let size = |index: usize| {
        let values = cache.previewed_until_divergence(Quantity::Parameter(index), u64::MAX).all;
        values.with(cache.destination()[index]).largest()
    };
    let are_alike = || {
        let sizes = Extent::of((0..count).map(size).filter(|size| *size > 0.0));
        sizes.high <= 30.0 * sizes.low
    };
    !runs.is_comparison() && (count > 3 || are_alike())
}

/// The focus's parameters on one scale, each in a colour of its own. Of many, an even sample is shown.
pub fn parameters(runs: &PlottedRuns, panel: Panel) -> Chart {
    const TITLE: &str = "Parameters";
    let (focus, names) = (runs.focus, runs.focus.settings().names());
    let runs = runs.only(|run| run.is_replaced());
    let shown = names.len().min(MOST_PARAMETERS);
    let chosen: Vec<(usize, String)> =
        (0..shown).map(|nth| nth * names.len() / shown).map(|index| (index, panel.symbol(&names[index]))).collect();
    let legend_width: usize = chosen.iter().map(|(_, name)| width(name) + 4).sum();
    let has_legend = TITLE.len() + legend_width <= panel.columns;

    let mut curves = Vec::new();
    for run in &runs.all {
        for (nth, (index, name)) in chosen.iter().enumerate() {
            let Some(own) = run.counterpart(focus, *index) else { continue };
            let mut curve = Curve::of(*run, Quantity::Parameter(own), &runs);
            if !run.is_replaced() {
                curve.role = series_role(nth);
                curve.symbols = Some([Symbol::Series(nth), Symbol::Visited(nth)]);
                curve.name = (!has_legend).then(|| name.clone());
            }
            curves.push(curve);
        }
    }
    let mut chart = plot(TITLE, &curves, &runs, panel);
    chart.title = TITLE.to_owned();
    let key = |(nth, (_, name))| Key::Symbol(Symbol::Series(nth), series_role(nth), name);
    chart.legend.splice(0..0, chosen.into_iter().enumerate().map(key).filter(|_| has_legend));
    if shown < names.len() {
        chart.note(format!("{shown} of {}", count(names.len() as u64)));
    }
    chart
}

fn plot(subject: &str, curves: &[Curve], runs: &PlottedRuns, panel: Panel) -> Chart {
    let time = TimeAxis::of(runs);
    let intervals = (2 * panel.columns * panel.points_per_column().max(2)).max(128) as u64;
    let series: Vec<Series> = curves
        .iter()
        .map(|&Curve { run, quantity, .. }| Series { run, quantity, points: time.trace(run, quantity, intervals) })
        .collect();
    let values = ValueAxis::of(&series, runs, time);
    let y = Scale::new(values.extent, values.spacing, panel.plot_height());
    let x = Scale::new(
        Extent::of([values.zoomed_from.unwrap_or(0.0), time.end as f64]),
        Spacing::Whole,
        panel.plot_width(&y),
    );
    // Of two words, the subject alone is title enough.
    let title = if subject.contains(' ') { subject.to_owned() } else { format!("{subject} by {}", time.name()) };
    let mut chart = Chart::new(title, [time.name().to_owned(), String::new()], x, y);
    chart.legend = runs.legend();
    if values.zoomed_from.is_some() {
        chart.note("zoom");
    }
    if series.iter().any(|series| series.run.cache.estimates(series.quantity)) {
        chart.note("sampled");
    }

    // A held-out loss lies over the cost, since its turn upward is the thing to see.
    let mut lines: Vec<_> = curves.iter().zip(&series).collect();
    lines.sort_by_key(|(curve, _)| curve.quantity == Quantity::Holdout);
    for (curve, Series { points, .. }) in lines {
        // A diverging run would swing back across the chart again and again, as a fence of strokes.
        let leaves = points.iter().position(|point| !runs.makes_room_for(curve.run) && !chart.shows(*point));
        let stroke = if curve.run.is_replaced() { Stroke::Faded } else { Stroke::Line };
        chart.path(points.iter().copied().take(leaves.map_or(usize::MAX, |index| index + 1)), stroke, curve.role);
    }
    let has_just_risen = !runs.is_comparison() && series.last().is_some_and(|focus| draw_rises(&mut chart, focus));
    if runs.scene.reveal {
        draw_best(&mut chart, series.iter().filter(|series| runs.is_focus(series.run)));
    }
    let marked: Vec<_> = curves.iter().zip(&series).filter(|(curve, _)| curve.symbols.is_some()).collect();
    if marked.len() > if panel.has_colour() { 6 } else { 1 } {
        for (nth, (curve, series)) in marked.iter().enumerate() {
            draw_symbols_along(&mut chart, curve, &series.points, (nth, marked.len()));
        }
    }
    draw_ends(&mut chart, &marked);
    if let Some(end) =
        series.last().and_then(|focus| focus.points.last()).filter(|_| has_just_risen && runs.scene.has_verdicts)
    {
        chart.label_beside(*end, "rose", Role::Highlight);
    }
    chart
}

/// A dotted line at each value that the exact minimum has.
fn draw_best<'a>(chart: &mut Chart, series: impl Iterator<Item = &'a Series<'a>>) {
    let is_worth_marking = |best: &f64| *best != 0.0 && chart.shows([chart.x.extent().middle(), *best]);
    let values: Vec<f64> = series.take(3).filter_map(Series::best).filter(is_worth_marking).collect();
    let across = chart.x.extent();
    if !values.is_empty() {
        chart.path(values.iter().flat_map(|y| [[across.low, *y], [across.high, *y], GAP]), Stroke::Guide, Role::Faint);
        chart.explain_line(Stroke::Guide, Role::Faint, "best");
    }
}

/// Picks out the steps of a batched run that raised its cost, while they are few enough to see one by one. Says
/// whether the last step was one.
fn draw_rises(chart: &mut Chart, Series { run, quantity, points }: &Series) -> bool {
    let has_every_step = points.len() as u64 == run.run.step() + 1;
    if *quantity != Quantity::Cost || run.settings().batching.is_none() || run.diverges() || !has_every_step {
        return false;
    }
    let is_rise = |pair: &&[Point]| pair[1][1] > pair[0][1] * (1.0 + 1e-3);
    let rises = points.windows(2).filter(is_rise).filter(|pair| chart.shows(pair[1]));
    let path: Vec<Point> = rises.flat_map(|pair| [pair[0], pair[1], GAP]).collect();
    // Many rises are plain to see, and would turn the whole line red.
    if !path.is_empty() && path.len() / 3 <= chart.x.cells {
        chart.path(path, Stroke::Accent, Role::Highlight);
        chart.explain_line(Stroke::Accent, Role::Highlight, "rise");
    }
    points.windows(2).next_back().filter(is_rise).is_some()
}

/// Puts a curve's symbol on it now and then, where colour cannot tell it from the others. The curves take turns, so
/// that they do not hide each other's.
fn draw_symbols_along(chart: &mut Chart, curve: &Curve, points: &[Point], (nth, curves): (usize, usize)) {
    let Some([_, symbol]) = curve.symbols else { return };
    let period = (2 * curves).max(8 + chart.x.cells / 8);
    for column in (3 + nth * period / curves..chart.x.cells).step_by(period) {
        if let Some(point) = point_at(chart, points, chart.x.value(column as f64 + 0.5)) {
            chart.symbol(point, symbol, curve.role);
        }
    }
}

/// Marks and names the end of each curve. Those that end in one cell line up to the left of it, behind the focus.
fn draw_ends(chart: &mut Chart, curves: &[(&Curve, &Series)]) {
    let (mut taken, mut named) = (HashSet::new(), Vec::new());
    for (curve, Series { points, .. }) in curves.iter().rev() {
        let (Some([symbol, _]), Some(last)) = (curve.symbols, points.last()) else { continue };
        let mut spots = (0..4).filter_map(|back| point_at(chart, points, last[0] - f64::from(back) * chart.x.unit()));
        if let Some(spot) = spots.find(|spot| taken.insert(chart.cell(*spot))) {
            chart.symbol_or_arrow(spot, symbol, curve.role);
            let value =
                (curve.run.run.ending().is_some() && is_beside_another_value(chart, spot)).then(|| digits(last[1], 3));
            named.extend(curve.name.clone().or(value).map(|name| (spot, name, curve.role)));
        }
    }
    for (spot, name, role) in named {
        chart.label_beside(spot, &name, role);
    }
}

/// Whether a marker here shares its row with a tick that is not quite its value, and so could be misread.
fn is_beside_another_value(chart: &Chart, point: Point) -> bool {
    let row = chart.cell(point)[1];
    let is_off_centre = (chart.place(point)[1] - (row as f64 + 0.5)).abs() > 0.1;
    chart.shows(point) && is_off_centre && chart.y.ticks.iter().any(|tick| tick.cell == row)
}

/// The point on a line, as it is drawn, at this value along the bottom.
fn point_at(chart: &Chart, points: &[Point], x: f64) -> Option<Point> {
    let after = points.partition_point(|point| point[0] < x);
    let to = *points.get(after)?;
    if to[0] == x {
        return Some(to);
    }
    let from = points[after.checked_sub(1)?];
    let share = (x - from[0]) / (to[0] - from[0]);
    let geometric = from[1].powf(1.0 - share) * to[1].powf(share);
    Some([x, if chart.y.is_log() { geometric } else { from[1] + share * (to[1] - from[1]) }])
}
