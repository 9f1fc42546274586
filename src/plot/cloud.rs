//! A fit to two columns: the rows as a cloud in a box, and the model as a sheet through it.

use super::camera::Camera;
use super::chart::{Chart, GAP, Point, Room, Stroke, Symbol};
use super::extent::Extent;
use super::rows::{Rows, model};
use super::scene::{Actor, Cast};
use crate::descent::Fit;
use crate::notation::Role;

const TILT: f64 = 0.25;
/// Up to so many rows, each is tied to the sheet by its residual.
const FEW: usize = 20;

/// Rows are symbols and the sheet is lines, so the two never blur. A row's symbol tells its side of the sheet: all of
/// one kind where the model is far off, and a mixture once it runs through the cloud.
pub fn chart<'a>(cast: &Cast<'a>, fit: Fit<'a>, room: Room) -> Chart {
    let rows = Rows::new(cast.focus, fit, (room.columns.min(5 * room.rows) * room.rows / 10).clamp(FEW, 1000));
    let extents = [rows.extent(0), rows.extent(1), rows.heights(cast.focus)];
    let camera = Camera::new(extents, uphill(&rows), cast.scene.turn, TILT, room);
    let mut chart = Chart::unframed(fit.target_name(), room);
    rows.admit_sample(&mut chart, room);
    chart.legend = cast.legend(room);
    chart.legend.push(room.key(Symbol::Datum, Role::Plain, "above"));
    chart.legend.push(room.key(Symbol::Beneath, Role::Plain, "below"));
    camera.draw_box(&mut chart);
    // In a small picture the far edges would be taken for part of the sheet.
    if room.rows * room.grain() >= 32 {
        camera.draw_far_edges(&mut chart);
    }
    camera.label(&mut chart, [rows.name(0), rows.name(1)], room);

    let mut predict = model(cast.focus, fit);
    let mut stems = |listed: &[u32]| -> Vec<[Point; 3]> {
        let stem = |row: &u32| {
            let [x, y] = [0, 1].map(|feature| rows.feature(feature, *row));
            [camera.project([x, y, rows.target(*row)]), camera.project([x, y, predict(&[x, y])]), GAP]
        };
        listed.iter().map(stem).collect()
    };
    let shown = stems(&rows.shown);
    let is_few = fit.targets().len() <= FEW;
    if is_few {
        chart.path(shown.concat(), Stroke::Line, Role::Faint);
    }
    // The sheet hides the rows behind it, unless they are too few to spare.
    let is_below = |[row, sheet, _]: &[Point; 3]| row[1] < sheet[1];
    let mark = |chart: &mut Chart, in_front: bool| {
        for stem in shown.iter().filter(|stem| in_front == (is_few || !is_below(stem))) {
            chart.symbol(stem[0], if is_below(stem) { Symbol::Beneath } else { Symbol::Datum }, Role::Plain);
        }
    };
    mark(&mut chart, false);
    let wires = if cast.is_comparison() { 1 } else { (1 + room.rows * room.grain() / 40).min(4) };
    let inner: Vec<f64> = (1..wires).map(|wire| wire as f64 / wires as f64).collect();
    cast.focus.path(&mut chart, sheet(cast.focus, &rows, &camera, &inner), Stroke::Line);
    for actor in &cast.actors {
        let edge = sheet(*actor, &rows, &camera, &[0.0, 1.0]);
        actor.path(&mut chart, edge.iter().copied(), if cast.is_comparison() { Stroke::Line } else { Stroke::Bold });
        if cast.is_comparison() || chart.places(&edge).next().is_none() {
            actor.head(&mut chart, edge[edge.len() - 2]);
        }
    }
    mark(&mut chart, true);
    chart.path(stems(rows.picked).concat(), Stroke::Line, Role::Highlight);
    rows.pick(&mut chart, cast.focus, room, |row| {
        camera.project([rows.feature(0, row), rows.feature(1, row), rows.target(row)])
    });
    chart
}

/// The direction on the floor in which the targets rise. Seen square to that, the cloud is a thin band, and how far the
/// sheet is from it shows at a glance.
fn uphill(rows: &Rows) -> f64 {
    let mean = rows.shown.iter().map(|row| rows.target(*row)).sum::<f64>() / rows.shown.len() as f64;
    let [x, y] = [0, 1].map(|feature| {
        let extent = rows.extent(feature).opened();
        rows.shown.iter().map(|row| extent.share(rows.feature(feature, *row)) * (rows.target(*row) - mean)).sum::<f64>()
    });
    Some(y.atan2(x)).filter(|angle| angle.is_finite()).unwrap_or(0.5)
}

/// The model over the data's ranges, as wires each way at these shares of the way across.
fn sheet<'a>(actor: Actor<'a>, rows: &Rows<'a>, camera: &Camera, wires: &[f64]) -> Vec<Point> {
    let mut predict = model(actor, rows.fit);
    let extents = [0, 1].map(|feature| rows.extent(feature).opened());
    let mut points = Vec::new();
    for (axis, fixed) in [0, 1].into_iter().flat_map(|axis| wires.iter().map(move |fixed| (axis, *fixed))) {
        points.extend(Extent::of([0.0, 1.0]).spread(17).map(|along| {
            let [x, y] = [0, 1].map(|side| extents[side].at(if side == axis { along } else { fixed }));
            camera.project([x, y, predict(&[x, y])])
        }));
        points.push(GAP);
    }
    points
}
