//! Charts against the step: cost, excess, accuracy, parameters, rate and tracked formulas.

use std::collections::HashSet;

use super::time_axis::TimeAxis;
use super::value_axis::{Series, ValueAxis};
use crate::descent::Fit;
use crate::notation::{Role, count, digits, width};
use crate::plot::chart::{Chart, GAP, Key, Medium, Panel, Point, Stroke, Symbol, series_role};
use crate::plot::runs::budget::FRAME_NANOS;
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
    /// If not, the chart only makes room for it.
    is_drawn: bool,
}

impl<'a> Curve<'a> {
    /// In the run's own colour, and named for it once a comparison is over.
    fn of(run: PlottedRun<'a>, quantity: Quantity, runs: &PlottedRuns) -> Self {
        let is_over = runs.is_comparison() && runs.current().all(|plotted| plotted.run.ending().is_some());
        let symbols = run.index.map(|index| [Symbol::Series(index), Symbol::Visited(index)]);
        Self { run, quantity, role: run.role(), symbols, name: is_over.then(|| run.label.to_owned()), is_drawn: true }
    }

    fn of_each(runs: &PlottedRuns<'a>, quantity: Quantity) -> Vec<Self> {
        runs.all.iter().map(|run| Self::of(*run, quantity, runs)).collect()
    }
}

pub fn cost(runs: &PlottedRuns, panel: Panel) -> Chart {
    with_held_out("Cost", [Quantity::Cost, Quantity::Holdout], runs, panel)
}

/// A quantity of the rows that are descended, beside the same of those that are held out.
fn with_held_out(subject: &str, [own, held_out]: [Quantity; 2], runs: &PlottedRuns, panel: Panel) -> Chart {
    let held_out = |run| Curve {
        role: held_out_role(run, runs),
        symbols: Some([Symbol::Holdout; 2]),
        name: None,
        ..Curve::of(run, held_out, runs)
    };
    let mut curves: Vec<Curve> =
        runs.current().filter(|run| run.settings().keys.holdout.is_some()).map(held_out).collect();
    let key = curves.last().map(|last| Key::Symbol(Symbol::Holdout, last.role, "held out".into()));
    curves.extend(Curve::of_each(runs, own));
    let mut chart = plot(subject, &curves, runs, panel);
    chart.legend.splice(0..0, key);
    chart
}

fn held_out_role(run: PlottedRun, runs: &PlottedRuns) -> Role {
    if runs.is_comparison() { run.role() } else { Role::Highlight }
}

pub fn accuracy(runs: &PlottedRuns, panel: Panel) -> Chart {
    let runs = runs.only(|run| run.run.objective().fit().is_some_and(Fit::has_accuracy));
    let mut chart = with_held_out("Accuracy", [Quantity::Accuracy, Quantity::HoldoutAccuracy], &runs, panel);
    chart.y.ticks.retain(|tick| (0.0..=100.0).contains(&tick.value));
    chart.y.ticks.iter_mut().for_each(|tick| tick.label.push('%'));
    if !runs.is_comparison() {
        chart.legend = runs.legend();
    }

    // The lines mostly end too close together to be read, so their values are listed in the space under them.
    let listed = runs.in_order().into_iter().filter(|run| runs.scene.runs.len() <= 4 || runs.is_focus(*run));
    let lines: Vec<(String, Role)> = listed.flat_map(|run| accuracies(run, &runs, panel)).collect();
    let [right, top] = [chart.x.cells, chart.y.cells].map(|cells| cells as f64);
    for (nth, (text, role)) in lines.iter().enumerate() {
        let (x, from_top) = (right - width(text) as f64 / 2.0, nth as f64 + 0.5);
        let heights = [lines.len() as f64 - from_top, top - from_top, (top + lines.len() as f64) / 2.0 - from_top];
        // An image does not know where its lines lie, so it is given no choice.
        let choices = if panel.medium == Medium::Svg { 1 } else { heights.len() };
        let places: Vec<Point> = heights[..choices].iter().map(|y| chart.point([x, *y])).collect();
        chart.label(places, text, *role);
    }
    chart
}

/// A run's accuracy now, as lines of text.
fn accuracies(run: PlottedRun, runs: &PlottedRuns, panel: Panel) -> Vec<(String, Role)> {
    let value = |symbol: Symbol, quantity: Quantity| {
        let percentage = run.cache.now(run.run, quantity);
        // One mistake in thousands of rows must not be rounded away.
        let shown = if percentage < 100.0 { format!("{:.1}", percentage.min(99.9)) } else { "100".to_owned() };
        (!percentage.is_nan()).then(|| format!("{} {shown:>4}%", symbol.glyph(panel.charset())))
    };
    let own = value(Symbol::Series(run.index.unwrap_or(0)), Quantity::Accuracy).unwrap_or_default();
    match value(Symbol::Holdout, Quantity::HoldoutAccuracy) {
        None => vec![(own, run.role())],
        Some(held_out) if runs.is_comparison() => vec![(format!("{own}, {held_out}"), run.role())],
        Some(held_out) => vec![(own + " training", run.role()), (held_out + " held out", held_out_role(run, runs))],
    }
}

/// One formula has a line for each run. Several have a colour each, on a chart of just the run `shown`, whose scale
/// is the same whichever run that is.
pub fn tracked<'a>(shown: PlottedRun<'a>, runs: &PlottedRuns<'a>, panel: Panel) -> Chart {
    let track = runs.scene.track;
    if let (Some((label, formula)), 1) = (track.first(), track.len()) {
        let curves: Vec<Curve> = runs.all.iter().map(|run| Curve::of(*run, run.cache.track(formula), runs)).collect();
        return Chart { title: label.clone(), ..plot("", &curves, runs, panel) };
    }
    let title = if runs.is_comparison() { shown.label } else { "Tracked" };
    let labels: Vec<String> = track.keys().cloned().collect();
    let runs = runs.only(|run| !run.is_replaced() || !runs.is_comparison());
    let quantity = |run: PlottedRun, nth: usize| Some(run.cache.track(&track[nth]));
    coloured_by_name(title, &labels, quantity, shown, &runs, panel)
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
    let (focus, names) = (runs.focus, runs.focus.settings().names());
    let shown = names.len().min(MOST_PARAMETERS);
    let chosen: Vec<usize> = (0..shown).map(|nth| nth * names.len() / shown).collect();
    let labels: Vec<String> = chosen.iter().map(|index| panel.symbol(&names[*index])).collect();
    let quantity = |run: PlottedRun, nth: usize| run.counterpart(focus, chosen[nth]).map(Quantity::Parameter);
    let mut chart =
        coloured_by_name("Parameters", &labels, quantity, focus, &runs.only(|run| run.is_replaced()), panel);
    if runs.is_comparison() {
        chart.legend.extend(runs.only(|_| false).legend());
    }
    if shown < names.len() {
        chart.note(format!("{shown} of {}", count(names.len() as u64)));
    }
    chart
}

/// Several quantities of the run `shown`, over those of any replaced run. The other runs only widen the scale.
fn coloured_by_name<'a>(
    title: &str,
    names: &[String],
    quantity: impl Fn(PlottedRun<'a>, usize) -> Option<Quantity>,
    shown: PlottedRun<'a>,
    runs: &PlottedRuns<'a>,
    panel: Panel,
) -> Chart {
    let legend_width: usize = names.iter().map(|name| width(name) + 4).sum();
    let has_legend = width(title) + " (log)".len() + legend_width <= panel.columns;
    let mut curves = Vec::new();
    for run in &runs.all {
        for (nth, name) in names.iter().enumerate() {
            let Some(quantity) = quantity(*run, nth) else { continue };
            let mut curve = Curve::of(*run, quantity, runs);
            if !run.is_replaced() {
                curve.role = series_role(nth);
                curve.symbols = Some([Symbol::Series(nth), Symbol::Visited(nth)]);
                curve.name = (!has_legend).then(|| name.clone());
                curve.is_drawn = run.index == shown.index;
            }
            curves.push(curve);
        }
    }
    let key = |(nth, name): (usize, &String)| Key::Symbol(Symbol::Series(nth), series_role(nth), name.clone());
    let keys = names.iter().enumerate().map(key).filter(|_| has_legend);
    let replaced = runs
        .all
        .iter()
        .filter(|run| run.is_replaced())
        .map(|run| Key::Line(Stroke::Faded, Role::Faint, run.label.into()));
    Chart { title: title.to_owned(), legend: keys.chain(replaced).collect(), ..plot("", &curves, runs, panel) }
}

fn plot(subject: &str, curves: &[Curve], runs: &PlottedRuns, panel: Panel) -> Chart {
    let time = TimeAxis::of(runs);
    let intervals = (2 * panel.columns * panel.points_per_column().max(2)).max(128) as u64;
    let nanos = FRAME_NANOS / curves.len();
    let series: Vec<Series> = curves
        .iter()
        .map(|&Curve { run, quantity, .. }| Series {
            run,
            quantity,
            points: time.trace(run, quantity, intervals, nanos),
        })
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
    let mut lines: Vec<_> = curves.iter().zip(&series).filter(|(curve, _)| curve.is_drawn).collect();
    lines.sort_by_key(|(curve, _)| curve.quantity.is_held_out());
    for (curve, Series { points, .. }) in lines {
        // A diverging run would swing back across the chart again and again, as a fence of strokes.
        let leaves = points.iter().position(|point| !runs.makes_room_for(curve.run) && !chart.shows(*point));
        let stroke = if curve.run.is_replaced() { Stroke::Faded } else { Stroke::Line };
        chart.path(points.iter().copied().take(leaves.map_or(usize::MAX, |index| index + 1)), stroke, curve.role);
    }
    let has_just_risen = runs.scene.has_verdicts
        && !runs.is_comparison()
        && series.last().is_some_and(|focus| draw_rises(&mut chart, focus));
    if runs.scene.reveal {
        draw_best(&mut chart, series.iter().filter(|series| runs.is_focus(series.run)));
    }
    let marked: Vec<_> =
        curves.iter().zip(&series).filter(|(curve, _)| curve.is_drawn && curve.symbols.is_some()).collect();
    if marked.len() > if panel.has_colour() { 6 } else { 1 } {
        for (nth, (curve, series)) in marked.iter().enumerate() {
            draw_symbols_along(&mut chart, curve, &series.points, (nth, marked.len()));
        }
    }
    draw_ends(&mut chart, &marked);
    if let Some(end) = series.last().and_then(|focus| focus.points.last()).filter(|_| has_just_risen) {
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
        let (Some([symbol, _]), Some(last)) = (curve.symbols, points.last().filter(|last| !last[1].is_nan())) else {
            continue;
        };
        let mut spots = (0..4).filter_map(|back| point_at(chart, points, last[0] - f64::from(back) * chart.x.unit()));
        if let Some(spot) = spots.find(|spot| taken.insert(chart.cell(*spot))) {
            chart.symbol_or_arrow(spot, symbol, curve.role);
            let is_listed = matches!(curve.quantity, Quantity::Accuracy | Quantity::HoldoutAccuracy);
            let has_ended = curve.run.run.ending().is_some();
            let value = (has_ended && !is_listed && is_beside_another_value(chart, spot)).then(|| digits(last[1], 3));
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
