//! A map of the cost over its two parameters, with each run's path and the way downhill.

use super::parameter_space::{self as space, states};
use super::terrain::{Heights, Terrain, height_key};
use crate::notation::{Role, digits, short};
use crate::plot::chart::{Chart, Key, Panel, Point, Stroke, Symbol};
use crate::plot::geometry::{Bands, HeightGrid, is_cost_sampled};
use crate::plot::runs::{PlottedRun, PlottedRuns};
use crate::plot::scale::{Extent, Scale, Spacing};

pub fn ranges(runs: &PlottedRuns) -> [Extent; 2] {
    space::ranges(&runs.with_same_cost(), 0.3)
}

pub fn chart(runs: &PlottedRuns, panel: Panel) -> Chart {
    let runs = runs.with_same_cost();
    let mut chart = empty_map(&runs, panel);
    chart.legend.splice(0..0, [height_key(panel)].into_iter().chain(runs.legend()));
    draw_map(chart, &runs, panel)
}

/// The map for just one of the runs, over the same ranges as those of the others that descend its cost.
pub fn chart_of_one<'a>(run: PlottedRun<'a>, runs: &PlottedRuns<'a>, panel: Panel) -> Chart {
    let keeps_replaced = runs.is_focus(run);
    let runs = PlottedRuns { focus: run, ..runs.clone() }.with_same_cost();
    let mut chart = empty_map(&runs, panel);
    let cost = run.cache.cost(run.run, run.run.state());
    let marker = Symbol::Series(run.index.unwrap_or(0));
    (chart.title, chart.legend) = (run.label.to_owned(), Vec::new());
    chart.explain_symbol(marker, run.role(), format!("cost {}", digits(cost, if cost.abs() < 1e-4 { 1 } else { 2 })));
    chart.legend.push(height_key(panel));
    draw_map(chart, &runs.only(|other| keeps_replaced && other.is_replaced()), panel)
}

fn draw_map(mut chart: Chart, runs: &PlottedRuns, panel: Panel) -> Chart {
    let focus = runs.focus;
    if is_cost_sampled(focus.run.objective()) {
        chart.note("sampled");
    }
    let terrain = focus.cache.backgrounds.get((panel, chart.extents(), 0), || {
        let grid = &HeightGrid::of_cost(focus.run.objective(), chart.extents(), chart.pixels(panel));
        let heights = Heights { grid, bands: Bands::of(grid), ceiling: f64::INFINITY, label: &short };
        Terrain::new(&chart, &heights, panel)
    });
    terrain.draw(&mut chart);
    space::draw_bounds(&mut chart, runs);
    let path = |run: &PlottedRun| states(*run).map(|state| [state.parameters[0], state.parameters[1]]).collect();
    let paths: Vec<Vec<Point>> = runs.all.iter().map(path).collect();
    space::draw_paths(&mut chart, runs, &paths, panel);
    if !runs.is_comparison() {
        draw_arrow(&mut chart, focus);
    }
    space::draw_markers(&mut chart, runs, &paths, runs.minimum().map(|at| [at.parameters[0], at.parameters[1]]));
    chart
}

/// The scales are equal, so that the gradient is square to the contours, unless that would leave the run no room to be
/// seen or stray far from the lesson's `view`.
fn empty_map(runs: &PlottedRuns, panel: Panel) -> Chart {
    let ([across, up], settings) = (ranges(runs), runs.focus.settings());
    let names = [0, 1].map(|axis| panel.symbol(&settings.names()[axis]));
    let title = if panel.columns < 44 { "Cost map" } else { "Map of the cost" };
    let mut chart = Chart::linear(title, names, [across, up], panel);
    // How many times as much a length across would stand for as the same length up.
    let stretch = 2.0 * across.span() / (chart.x.cells as f64 - 1.0).max(1.0) / chart.y.unit();
    let evened_up_to = match settings.names().iter().all(|name| runs.scene.view.contains_key(name)) {
        true => 1.25,
        false if settings.objective.rows().is_some() => 20.0,
        false => 1e6,
    };
    if !(1.0 / evened_up_to..=evened_up_to).contains(&stretch) {
        // With other units on each axis, nobody expects them to be equal.
        if settings.objective.rows().is_none() {
            chart.legend.push(Key::Text("stretched".into()));
        }
        return chart;
    }
    if stretch > 1.0 {
        let span = stretch * chart.y.unit() * (chart.y.cells as f64 - 0.4);
        chart.y = Scale::new(up.at_least(span), Spacing::Linear, panel.plot_height());
    }
    chart.x = Scale::matching(across.middle(), chart.y.unit() / 2.0, panel.plot_width(&chart.y));
    chart
}

/// An arrow against the gradient. Its length says nothing, and it is left out once the run has arrived.
fn draw_arrow(chart: &mut Chart, focus: PlottedRun) {
    chart.explain_symbol(Symbol::Arrow(0.0), Role::Highlight, "downhill");
    let gradient = focus.gradient();
    let (Some(&[across, up]), &[x, y]) = (gradient.as_deref(), focus.run.parameters()) else { return };
    let size = across.abs().max(up.abs());
    let direction = [-across / size, -up / size];
    // Lengths on the screen are in columns, of which a row is two.
    let [run, rise] = [direction[0] / chart.x.unit(), 2.0 * direction[1] / chart.y.unit()];
    let ([here_x, here_y], [end_x, end_y]) =
        (chart.place([x, y]), chart.place([0, 1].map(|axis| focus.cache.destination()[axis])));
    let remaining = if focus.diverges() { f64::MAX } else { (end_x - here_x).hypot(2.0 * (end_y - here_y)) };
    if size == 0.0 || (remaining < 2.0 && focus.run.step() > 0) || !chart.shows([x, y]) {
        return;
    }
    let length = (remaining - 1.5).max(2.3).min(2.5 + chart.y.cells as f64 / 6.0) / run.hypot(rise);
    let tip = [x + length * direction[0], y + length * direction[1]];
    chart.path([[x, y], tip], Stroke::Line, Role::Highlight);
    chart.symbol(tip, Symbol::Arrow(rise.atan2(run)), Role::Highlight);
}
