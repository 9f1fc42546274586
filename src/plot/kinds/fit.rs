//! The data against the model, in whichever form suits the number of columns and the loss.

use std::collections::HashMap;
use std::rc::Rc;

use super::fit_rows::{FitRows, even_sample, model, sharing_the_data};
use super::{classes, cloud, regions};
use crate::descent::{Fit, Loss};
use crate::notation::{Role, width};
use crate::plot::chart::{Chart, Fill, GAP, Panel, Point, Shade, Stroke, Symbol};
use crate::plot::kind::FitForm;
use crate::plot::runs::{PlottedRun, PlottedRuns, Quantity};
use crate::plot::scale::{Extent, Scale, Spacing};

const TITLE: &str = "Data and model";
/// A model's swings are shown up to so many times the spread of the targets beyond them.
const MOST_SWING: f64 = 2.0;
/// This leaves room for one more chart on a screen of 80 columns.
const MOST_COLUMNS_FOR_CLASSES: usize = 50;

pub fn chart<'a>(runs: &PlottedRuns<'a>, fit: Fit<'a>, panel: Panel) -> Chart {
    let runs = sharing_the_data(runs, fit);
    let rows = || FitRows::new(runs.focus, fit, (panel.columns * panel.rows).clamp(400, 3000));
    match FitForm::of(fit) {
        FitForm::Curve => curve_through_rows(&runs, &rows(), panel),
        FitForm::ProbabilityCurve => curve_of_probability(&runs, &rows(), panel),
        FitForm::Cloud => cloud::chart(&runs, fit, panel),
        FitForm::Regions => regions::chart(&runs, &rows(), panel),
        FitForm::ProbabilityByClass => probability_by_class(&runs, &rows(), panel),
        FitForm::ClassesAlongColumn if classes::have_room(fit, panel) => {
            classes::along_one_column(&runs, &rows(), panel)
        }
        FitForm::Confusion if classes::have_room(fit, panel) => classes::confusion(&runs, fit, panel),
        FitForm::PredictedAgainstActual | FitForm::ClassesAlongColumn | FitForm::Confusion => {
            predicted_against_actual(&runs, &rows(), panel)
        }
    }
}

/// The columns that the chart needs in order to name the classes, where it has to.
pub fn columns_for_classes(fit: Fit) -> usize {
    let for_keys: usize = fit.classes().iter().map(|name| width(name) + regions::KEY_COLUMNS).sum();
    for_keys.min(MOST_COLUMNS_FOR_CLASSES)
}

fn probability(log_odds: f64) -> f64 {
    1.0 / (1.0 + (-log_odds).exp())
}

/// A model of one column as it is drawn: for logistic loss, as the probability of class 1.
fn curve_of<'a>(plotted: PlottedRun<'a>, fit: Fit<'a>) -> impl FnMut(f64) -> Point + use<'a> {
    let mut predict = model(plotted, plotted.run.parameters(), fit);
    move |x| [x, if fit.loss() == Loss::Logistic { probability(predict(&[x])) } else { predict(&[x]) }]
}

fn held_out(rows: &FitRows) -> Vec<Point> {
    let Some(columns) = rows.fit.held_out() else { return Vec::new() };
    let sample = even_sample(columns[0].len(), rows.shown.len().max(400));
    sample.map(|row| [rows.unstandardized(0, columns[0][row]), columns[1][row]]).collect()
}

/// An empty chart for a model of one column, with room for the held-out rows too.
fn over_one_column(runs: &PlottedRuns, rows: &FitRows, up: Extent, panel: Panel) -> Chart {
    let held_out = held_out(rows);
    let [across, up] = [(0, rows.extent(0)), (1, up)]
        .map(|(axis, own)| own.union(Extent::of(held_out.iter().map(|point| point[axis]))));
    let mut chart =
        Chart::linear(TITLE, [rows.name(0, panel), panel.symbol(rows.fit.target_name())], [across, up], panel);
    rows.note_sample(&mut chart, panel);
    chart.legend = runs.legend();
    if !held_out.is_empty() {
        let is_dotted = panel.points_per_column() > 1 && !chart.has_room_for(held_out.len());
        chart.explain_symbol(if is_dotted { Symbol::Datum } else { Symbol::Holdout }, Role::Highlight, "held-out rows");
    }
    chart
}

/// One column: the model's curve through the points, with their residuals.
fn curve_through_rows<'a>(runs: &PlottedRuns<'a>, rows: &FitRows<'a>, panel: Panel) -> Chart {
    let mut chart = over_one_column(runs, rows, rows.prediction_extent().union(swings(runs, rows)), panel);
    let place = |row: u32| [rows.feature(0, row), rows.target(row)];
    let residuals = |listed: &[u32]| -> Vec<Point> {
        let mut on_curve = curve_of(runs.focus, rows.fit);
        listed.iter().map(|row| place(*row)).flat_map(|point| [point, on_curve(point[0]), GAP]).collect()
    };
    if !runs.is_comparison() && runs.focus.settings().batching.is_none() && chart.has_room_for(rows.shown.len()) {
        chart.path(residuals(&rows.shown), Stroke::Backdrop, Role::Faint);
    }
    let curves = draw_curves(&mut chart, runs, rows, panel);
    chart.path(residuals(rows.picked), Stroke::Line, Role::Highlight);
    chart.scatter(held_out(rows), Symbol::Holdout, Role::Highlight);
    chart.scatter(rows.shown.iter().map(|row| place(*row)).collect(), Symbol::Datum, Role::Plain);
    mark_curves(&mut chart, runs, &curves, panel);
    rows.draw_picked(&mut chart, place);
    chart
}

/// The heights that the models reach between the rows, where their previews end.
fn swings<'a>(runs: &PlottedRuns<'a>, rows: &FitRows<'a>) -> Extent {
    let most = rows.target_extent().padded(MOST_SWING);
    let mut swings = Extent::default();
    let falls = |run: &PlottedRun| {
        let first = run.cache.previewed(Quantity::Cost, 0..=0).all.high;
        !run.diverges() && run.cache.final_cost().is_none_or(|last| last <= first)
    };
    for run in runs.current().filter(falls) {
        let mut predict = model(run, run.cache.preview_end(), rows.fit);
        let heights = rows.extent(0).evenly_spaced(64).map(|x| predict(&[x]).clamp(most.low, most.high));
        swings = swings.union(Extent::of(heights));
    }
    swings
}

/// One column and two classes: the probability of class 1, over the regions in which the model picks each class.
fn curve_of_probability<'a>(runs: &PlottedRuns<'a>, rows: &FitRows<'a>, panel: Panel) -> Chart {
    let mut chart = over_one_column(runs, rows, Extent::of([0.0, 1.0]), panel);
    let mut on_curve = curve_of(runs.focus, rows.fit);
    fill_with_regions(&mut chart, panel, |x| on_curve(x)[1]);
    let curves = draw_curves(&mut chart, runs, rows, panel);
    let place = |row: u32| [rows.feature(0, row), rows.target(row)];
    chart.scatter(held_out(rows), Symbol::Holdout, Role::Highlight);
    rows.draw_classes(&mut chart, place);
    mark_curves(&mut chart, runs, &curves, panel);
    rows.draw_picked(&mut chart, place);
    chart
}

fn region(probability: f64) -> Shade {
    match probability {
        0.5 => Shade::Empty,
        0.0..=1.0 => Shade::Class { class: u8::from(probability > 0.5), is_sure: (probability - 0.5).abs() > 0.3 },
        _ => Shade::Empty,
    }
}

/// `probability` gives that of class 1 at each value along the bottom.
fn fill_with_regions(chart: &mut Chart, panel: Panel, mut probability: impl FnMut(f64) -> f64) {
    let (across, [columns, height]) = (chart.x.extent(), chart.pixels(panel));
    let shade = |column: usize| region(probability(across.at((column as f64 + 0.5) / columns as f64)));
    chart.fill = Some(Rc::new(Fill::of_strip(&(0..columns).map(shade).collect::<Vec<_>>(), height)));
    chart.explain_regions();
}

fn draw_curves<'a>(chart: &mut Chart, runs: &PlottedRuns<'a>, rows: &FitRows<'a>, panel: Panel) -> Vec<Vec<Point>> {
    let samples = chart.x.extent().evenly_spaced(chart.x.cells * panel.points_per_column().max(2) + 1);
    let curves: Vec<Vec<Point>> =
        runs.all.iter().map(|run| samples.clone().map(curve_of(*run, rows.fit)).collect()).collect();
    for (run, curve) in runs.all.iter().zip(&curves) {
        run.draw_path(chart, curve.iter().copied(), Stroke::Line);
    }
    curves
}

/// Marks each compared curve near its right end, a little short of the one before. One that is off the chart is
/// pointed to.
fn mark_curves(chart: &mut Chart, runs: &PlottedRuns, curves: &[Vec<Point>], panel: Panel) {
    for (nth, (run, curve)) in runs.all.iter().zip(curves).rev().enumerate() {
        let mut shown = curve.iter().rev().filter(|point| chart.shows(**point));
        match shown.clone().nth(2 * nth * panel.points_per_column().max(2)).or(shown.next()).copied() {
            Some(point) if runs.is_comparison() => run.draw_marker(chart, point),
            Some(_) => {}
            None => run.draw_marker(chart, curve[curve.len() / 2]),
        }
    }
}

/// The focus's prediction for each row that is drawn.
fn predictions(runs: &PlottedRuns, rows: &FitRows) -> HashMap<u32, f64> {
    let listed: Vec<u32> = rows.shown.iter().chain(rows.picked).copied().collect();
    listed.iter().copied().zip(rows.fit.predictions(runs.focus.run.parameters(), &listed)).collect()
}

/// Any number of columns. A perfect model puts every row on the diagonal.
fn predicted_against_actual(runs: &PlottedRuns, rows: &FitRows, panel: Panel) -> Chart {
    let predictions = predictions(runs, rows);
    let place = |row: u32| [rows.target(row), predictions[&row]];
    let axes = [panel.symbol(rows.fit.target_name()), String::new()];
    let mut chart =
        Chart::linear("Predicted against actual", axes, [rows.target_extent(), rows.prediction_extent()], panel);
    rows.note_sample(&mut chart, panel);
    chart.legend = runs.only(|_| false).legend();
    let across = chart.x.extent();
    chart.path([[across.low; 2], [across.high; 2]], Stroke::Line, Role::Good);
    chart.explain_line(Stroke::Line, Role::Good, "perfect");
    let residuals = rows.picked.iter().map(|row| place(*row)).flat_map(|[x, y]| [[x, y], [x, x], GAP]);
    chart.path(residuals, Stroke::Line, Role::Highlight);
    chart.scatter(rows.shown.iter().map(|row| place(*row)).collect(), Symbol::Datum, Role::Plain);
    if !rows.shown.iter().any(|row| chart.shows(place(*row))) {
        runs.focus.draw_marker(&mut chart, place(rows.shown[0]));
    }
    rows.draw_picked(&mut chart, place);
    chart
}

/// Any number of columns and two classes. A perfect model puts each class on its own side.
fn probability_by_class(runs: &PlottedRuns, rows: &FitRows, panel: Panel) -> Chart {
    let predictions = predictions(runs, rows);
    let place = |row: u32| [probability(predictions[&row]), rows.target(row) + classes::jitter(row)];
    let y = Scale::new(Extent::of([-0.3, 1.3]), Spacing::Whole, panel.plot_height());
    let x = Scale::new(Extent::of([0.0, 1.0]), Spacing::Linear, panel.plot_width(&y));
    let mut chart = Chart::new("Chance of class 1", ["p".to_owned(), "class".to_owned()], x, y);
    rows.note_sample(&mut chart, panel);
    chart.legend = runs.only(|_| false).legend();
    fill_with_regions(&mut chart, panel, |probability| probability.clamp(0.0, 1.0));
    rows.draw_classes(&mut chart, place);
    rows.draw_picked(&mut chart, place);
    chart
}
