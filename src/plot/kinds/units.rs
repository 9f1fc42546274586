//! Each hidden unit's value over the model's inputs: a small map for two inputs, and a small curve for one.

use super::fit_rows::{FitRows, values_at};
use super::tiles::{self, Frame, SignedScale, Tile};
use crate::descent::Fit;
use crate::formula::{Array, Op, Shape};
use crate::notation::{Role, digits, plural};
use crate::plot::chart::{Chart, GAP, Key, Panel, Point, Shade, Stroke};
use crate::plot::geometry::HeightGrid;
use crate::plot::runs::PlottedRuns;
use crate::plot::runs::budget::{affordable_grid, affordable_rows};
use crate::plot::scale::Extent;

/// The columns across the smallest tile and the largest.
const SMALLEST: usize = 6;
const LARGEST: usize = 30;
/// The rows on which units are compared take about so many nanoseconds.
const ROWS_NANOS: usize = 6_000_000;
const MOST_ROWS: usize = 2000;
/// Twins differ by no more than this share of their size, on any row.
const TWIN_TOLERANCE: f64 = 1e-6;

struct Unit {
    name: String,
    layer: usize,
    /// Its place in its layer.
    index: usize,
    /// Its value on each row of the data.
    on_rows: Vec<f64>,
    state: UnitState,
}

#[derive(Clone, Copy, PartialEq)]
enum UnitState {
    Working,
    /// It is 0 on every row.
    Dead,
    /// It has the same value on every row as the others in the nth set of twins.
    Twin(usize),
}

pub fn chart<'a>(runs: &PlottedRuns<'a>, fit: Fit<'a>, panel: Panel) -> Chart {
    let most_rows = affordable_rows(runs.focus.run.objective(), ROWS_NANOS).unwrap_or(usize::MAX).min(MOST_ROWS);
    let (rows, layers) = (FitRows::new(runs.focus, fit, most_rows), fit.hidden_layers());
    let at_points = |points: &[Vec<f64>]| -> Vec<Array> {
        layers.iter().filter_map(|(name, _)| values_at(runs.focus, Some(name), fit, points)).collect()
    };
    let inputs = 0..fit.features().len();
    let columns: Vec<Vec<f64>> =
        inputs.clone().map(|input| rows.shown.iter().map(|row| rows.feature(input, *row)).collect()).collect();
    let mut units = units(&layers, &at_points(&columns), panel);
    // A tanh that gives 0 still has a slope, so it is not dead.
    let network = runs.focus.run.objective().network();
    let can_die = network.is_some_and(|network| network.units().iter().any(|unit| unit.activation == Op::Relu));
    let twin_sets = if runs.scene.has_verdicts { find_dead_and_twins(&mut units, can_die) } else { 0 };
    let scale = SignedScale::covering(units.iter().flat_map(|unit| unit.on_rows.iter().copied()));
    let (shown, tiles) = arrange(&units, panel);

    // One input is charted as a grid that is the same all the way up.
    let extents = [0, inputs.end - 1].map(|input| rows.extent(input).opened().padded(0.1));
    let size = tiles.first().map_or([2, 2], |tile| tile.size);
    let wanted = if inputs.len() == 1 { [4 * size[0], 2] } else { size.map(|length| 2 * length) };
    let counts = affordable_grid(runs.focus.run.objective(), wanted);
    let tables = at_points(&HeightGrid::points(extents, counts));
    let grids: Vec<Vec<HeightGrid>> =
        tables.iter().map(|table| HeightGrid::of_columns(extents, counts, table)).collect();
    let value = |tile: usize, at: Point| grids[shown[tile].layer][shown[tile].index].height(at);

    let mut chart = Chart::without_axes("Hidden units", panel);
    let frames = if inputs.len() == 1 {
        let frames = tiles::draw(&mut chart, &tiles, panel, |_, _| Shade::Floor);
        for (tile, frame) in frames.iter().enumerate() {
            draw_curve(&mut chart, *frame, counts[0], |along| value(tile, [along, 0.0]) / scale.end, panel);
        }
        chart.legend.push(Key::Text(format!("{} across, ±{} up", rows.name(0, panel), digits(scale.end, 1))));
        frames
    } else {
        // Any value but 0 has a colour, so that a faint unit is not taken for a dead one.
        let frames = tiles::draw(&mut chart, &tiles, panel, |tile, at| scale.shade(value(tile, at), f64::ceil));
        chart.legend.push(scale.key());
        chart.legend.push(Key::Text(format!("{} across, {} up", rows.name(0, panel), rows.name(1, panel))));
        frames
    };
    chart.legend.splice(0..0, runs.only(|_| false).legend());

    if frames.len() < units.len() {
        chart.note(format!("{} of {}", frames.len(), units.len()));
        count_dead_and_twins(&mut chart, &units);
    }
    name_dead_and_twins(&mut chart, shown.into_iter().zip(frames), twin_sets);
    if units.iter().any(|unit| unit.state != UnitState::Working) {
        rows.note_sample(&mut chart, panel);
    }
    chart
}

/// `tables` has each layer's values, with a row for each row of the data.
fn units(layers: &[(&str, Shape)], tables: &[Array], panel: Panel) -> Vec<Unit> {
    let mut units = Vec::new();
    for (layer, ((name, shape), table)) in layers.iter().zip(tables).enumerate() {
        units.extend((0..shape.size()).map(|index| Unit {
            name: shape.entry_name(&panel.symbol(name), index),
            layer,
            index,
            on_rows: table.values.iter().copied().skip(index).step_by(shape.size()).collect(),
            state: UnitState::Working,
        }));
    }
    units
}

/// Sets each unit's state, and returns the number of sets of twins.
fn find_dead_and_twins(units: &mut [Unit], can_die: bool) -> usize {
    let is_close = |(a, b): (&f64, &f64)| (a - b).abs() <= TWIN_TOLERANCE * a.abs().max(b.abs());
    let mut sets = 0;
    for next in 0..units.len() {
        if can_die && units[next].on_rows.iter().all(|value| *value == 0.0) {
            units[next].state = UnitState::Dead;
            continue;
        }
        let is_twin = |other: &usize| units[*other].on_rows.iter().zip(&units[next].on_rows).all(is_close);
        let Some(twin) = (0..next).find(is_twin) else { continue };
        if units[twin].state == UnitState::Working {
            units[twin].state = UnitState::Twin(sets);
            sets += 1;
        }
        units[next].state = units[twin].state;
    }
    sets
}

/// The units that fit, with their tiles: all of them as large as they can be, or else the first few of each layer.
fn arrange(units: &[Unit], panel: Panel) -> (Vec<&Unit>, Vec<Tile>) {
    let attempt = |size: [usize; 2], per_layer: usize, has_line_for_each: bool| {
        let shown: Vec<&Unit> = units.iter().filter(|unit| unit.index < per_layer).collect();
        let starts_line = |unit: &Unit| has_line_for_each && unit.index == 0;
        let tile = |unit: &&Unit| Tile { starts_line: starts_line(unit), ..Tile::new(size, unit.name.clone()) };
        let tiles: Vec<Tile> = shown.iter().map(tile).collect();
        (shown, tiles)
    };
    let smallest = [SMALLEST, 4];
    let capacity = Tile::new(smallest, String::new()).capacity(panel);
    let has_vectors = units.iter().any(|unit| unit.index > 0);
    // A tile may be a little wider than it is high.
    let sizes = (SMALLEST..=LARGEST).rev().flat_map(|side| [side, side * 3 / 4].map(|high| [side, high / 2 * 2]));
    let whole = sizes.filter(|_| units.len() <= capacity).map(|size| attempt(size, usize::MAX, has_vectors));
    let packed =
        (1..=capacity).rev().flat_map(|per_layer| [true, false].map(|apart| attempt(smallest, per_layer, apart)));
    whole.chain(packed).find(|(_, tiles)| tiles::fit(tiles, panel)).unwrap_or_else(|| attempt(smallest, 1, false))
}

/// `height` gives a value for each share of the way across. The curve leaves its tile a little beyond ±1.
fn draw_curve(chart: &mut Chart, frame: Frame, points: usize, height: impl Fn(f64) -> f64, panel: Panel) {
    let point = |along: f64, height: f64| frame.at([0.01 + 0.98 * along, 0.5 + 0.46 * height]);
    chart.path([point(0.0, 0.0), point(1.0, 0.0)], Stroke::Guide, Role::Faint);
    if !panel.fills() {
        chart.path([point(0.0, -1.0), point(0.0, 1.0)], Stroke::Backdrop, Role::Faint);
    }
    let on_curve = |along: f64| Some(height(along)).filter(|up| up.abs() < 1.08).map_or(GAP, |up| point(along, up));
    let curve = Extent::of([0.0, 1.0]).evenly_spaced(points).map(on_curve);
    chart.path(curve, Stroke::Line, Role::Series(0));
}

fn name_dead_and_twins<'a>(chart: &mut Chart, shown: impl Iterator<Item = (&'a Unit, Frame)>, twin_sets: usize) {
    for (unit, frame) in shown {
        let text = match unit.state {
            UnitState::Working => continue,
            UnitState::Dead => "dead".to_owned(),
            UnitState::Twin(set @ ..26) if twin_sets > 1 => format!("twin {}", char::from(b'A' + set as u8)),
            UnitState::Twin(_) => "twin".to_owned(),
        };
        let places = [0.55, 0.8, 0.2, 0.95, 0.05].map(|up| frame.at([0.5, up]));
        chart.label(places, text, Role::Strong);
    }
}

fn count_dead_and_twins(chart: &mut Chart, units: &[Unit]) {
    let dead = units.iter().filter(|unit| unit.state == UnitState::Dead).count();
    let twins = units.iter().filter(|unit| matches!(unit.state, UnitState::Twin(_))).count();
    chart.notes.extend((dead > 0).then(|| format!("{dead} dead")));
    chart.notes.extend((twins > 0).then(|| plural(twins as u64, "twin")));
}
