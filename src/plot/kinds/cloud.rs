//! A model of two columns: the rows as a cloud in three dimensions, and the model as a shaded sheet through it.

use std::f64::consts::FRAC_PI_2;
use std::rc::Rc;

use super::fit_rows::{FitRows, model};
use crate::descent::Fit;
use crate::notation::Role;
use crate::plot::chart::{Chart, Fill, GAP, Key, Panel, Point, Shade, Stroke, Symbol};
use crate::plot::geometry::{Camera, HeightGrid};
use crate::plot::runs::{PlottedRun, PlottedRuns};
use crate::plot::scale::Extent;

const FLOOR_SHARE: f64 = 0.3;
/// The angle by which the rising direction of the cloud points away from the eye, and not just to the right.
const SKEW: f64 = 0.45;
/// Up to so many rows, each is tied to the sheet by its residual.
const FEW: usize = 20;
/// The stripes on a sheet that rises from the bottom of the box to its top.
const STRIPES: f64 = 7.0;
/// The points along each side of the sheet at which the model is computed.
const GRID: usize = 17;

const ABOVE: (Symbol, Role) = (Symbol::Datum, Role::Plain);
const BELOW: (Symbol, Role) = (Symbol::Beneath, Role::Class(1));

/// A row's symbol tells its side of the sheet: all of one kind where the model is far off, and a mixture once it runs
/// through the cloud.
pub fn chart<'a>(runs: &PlottedRuns<'a>, fit: Fit<'a>, panel: Panel) -> Chart {
    let most = (panel.columns.min(4 * panel.rows) * panel.rows / 10).clamp(FEW, 1000);
    let (focus, rows) = (runs.focus, FitRows::new(runs.focus, fit, most));
    let extents = [rows.extent(0), rows.extent(1), rows.prediction_extent()];
    let camera = Camera::new(extents, heading(&rows), runs.scene.turn, FLOOR_SHARE, panel);
    let mut chart = Chart::without_axes(format!("Fit of {}", panel.symbol(fit.target_name())), panel);
    rows.note_sample(&mut chart, panel);
    let side_key = |((symbol, role), side): ((Symbol, Role), &str)| Key::Symbol(symbol, role, side.into());
    chart.legend.push(Key::Group([(ABOVE, "over"), (BELOW, "under")].map(side_key).into()));
    chart.legend.extend(runs.legend());

    chart.fill = Some(Rc::new(floor_and_sheet(&chart, &camera, &sheet(focus, fit, &camera), panel)));
    camera.draw_axes(&mut chart, [0, 1].map(|feature| rows.name(feature, panel)), panel);
    for run in &runs.all {
        let edge = edge(&sheet(*run, fit, &camera), &camera);
        if runs.is_comparison() || chart.places(&edge).next().is_none() {
            run.draw_marker(&mut chart, edge[edge.len() / 2]);
        }
        if !runs.is_focus(*run) || !panel.fills() {
            run.draw_path(&mut chart, edge, Stroke::Line);
        }
    }

    let mut predict = model(focus, focus.run.parameters(), fit);
    let mut residual = |row: &u32| {
        let [x, y] = [0, 1].map(|feature| rows.feature(feature, *row));
        [camera.project([x, y, rows.target(*row)]), camera.project([x, y, predict(&[x, y])]), GAP]
    };
    let residuals: Vec<[Point; 3]> = rows.shown.iter().map(&mut residual).collect();
    if fit.targets().len() <= FEW {
        chart.path(residuals.concat(), Stroke::Line, Role::Faint);
    }
    for [row, on_sheet, _] in residuals {
        let (symbol, role) = if row[1] < on_sheet[1] { BELOW } else { ABOVE };
        chart.symbol(row, symbol, role);
    }
    chart.path(rows.picked.iter().flat_map(residual), Stroke::Line, Role::Highlight);
    rows.draw_picked(&mut chart, |row| camera.project([rows.feature(0, row), rows.feature(1, row), rows.target(row)]));
    chart
}

/// The direction to run to the right. The targets rise mostly that way, so the cloud is a band and a gap between it and
/// the sheet shows; and partly away from the eye, so the sheet shows its face.
fn heading(rows: &FitRows) -> f64 {
    let mean = rows.shown.iter().map(|row| rows.target(*row)).sum::<f64>() / rows.shown.len() as f64;
    let [x, y] = [0, 1].map(|feature| {
        let extent = rows.extent(feature).opened();
        rows.shown.iter().map(|row| extent.share(rows.feature(feature, *row)) * (rows.target(*row) - mean)).sum::<f64>()
    });
    let heading = Some(y.atan2(x) - SKEW).filter(|angle| angle.is_finite()).unwrap_or(0.0);
    // Seen square to a side, the floor would lose its depth.
    let square = (heading / FRAC_PI_2).floor() * FRAC_PI_2;
    heading.clamp(square + 0.35, square + FRAC_PI_2 - 0.35)
}

fn sheet<'a>(plotted: PlottedRun<'a>, fit: Fit<'a>, camera: &Camera) -> HeightGrid {
    HeightGrid::new([camera.extents[0], camera.extents[1]], [GRID; 2], model(plotted, plotted.run.parameters(), fit))
}

fn floor_and_sheet(chart: &Chart, camera: &Camera, sheet: &HeightGrid, panel: Panel) -> Fill {
    let (mut fill, per_cell) = (Fill::empty(chart.pixels(panel)), panel.pixels_per_cell());
    camera.paint(&mut fill, per_cell, false, |_| 0.0, |_| Shade::Floor);
    let stripe = |at: Point| (camera.extents[2].share(sheet.height(at)) * STRIPES).floor();
    let shade = |at: Point| Shade::Sheet { is_light: stripe(at).rem_euclid(2.0) == 0.0 };
    camera.paint(&mut fill, per_cell, false, |at| camera.extents[2].share(sheet.height(at)), shade);
    fill
}

/// The sheet's outline, as it is seen.
fn edge(sheet: &HeightGrid, camera: &Camera) -> Vec<Point> {
    let sides: [fn(f64) -> Point; 4] = [|t| [t, 0.0], |t| [1.0, t], |t| [1.0 - t, 1.0], |t| [0.0, 1.0 - t]];
    let around = sides.into_iter().flat_map(|side| Extent::of([0.0, 1.0]).evenly_spaced(GRID).map(side));
    around
        .map(|[x, y]| camera.project([sheet.extents[0].at(x), sheet.extents[1].at(y), sheet.height([x, y])]))
        .collect()
}
