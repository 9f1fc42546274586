//! A fit to two columns: the rows as a cloud in a box, and the model as a sheet through it.

use super::camera::Camera;
use super::chart::{Chart, GAP, Mark, Point, Room, Stroke};
use super::extent::Extent;
use super::rows::{Rows, model};
use super::scene::{Actor, Cast};
use crate::descent::Fit;
use crate::notation::Role;

const TILT: f64 = 0.25;
/// How far the first view is turned from looking along the cloud's level lines.
const ASIDE: f64 = 0.0;

pub fn chart<'a>(cast: &Cast<'a>, fit: Fit<'a>, room: Room) -> Chart {
    let rows = Rows::new(cast.focus, fit, (room.columns * room.rows * room.grain().pow(2) / 12).clamp(40, 2000));
    let extents = [rows.extent(0), rows.extent(1), rows.heights(cast.focus)];
    let camera = Camera::new(extents, uphill(&rows) + ASIDE, cast.scene.turn, TILT, room);
    let mut chart = Chart::unframed(fit.target_name(), room);
    rows.admit_sample(&mut chart, room);
    chart.legend = cast.legend(room);
    camera.draw_box(&mut chart);
    camera.label(&mut chart, [rows.name(0), rows.name(1)], room);

    let place = |row: u32| camera.project([rows.feature(0, row), rows.feature(1, row), rows.target(row)]);
    let mut predict = model(cast.focus, fit);
    let mut fitted = |row: u32| {
        let at = [rows.feature(0, row), rows.feature(1, row)];
        [at[0], at[1], predict(&at)]
    };
    let few = rows.are_few(&chart) && rows.shown.len() <= 30;
    let stems = rows.shown.iter().filter(|_| few).flat_map(|row| [place(*row), camera.project(fitted(*row)), GAP]);
    chart.path(stems.collect::<Vec<_>>(), Stroke::Backdrop, Role::Faint);
    if !few {
        chart.marks.push(Mark::Dots(rows.shown.iter().map(|row| place(*row)).collect(), Role::Plain));
    }
    for actor in &cast.actors {
        let wires = if actor.index == cast.focus.index && room.rows * room.grain() >= 30 { 4 } else { 2 };
        sheet(&mut chart, *actor, &rows, &camera, wires, cast.is_comparison());
    }
    if few {
        rows.scatter(&mut chart, place);
    }
    let stems = rows.picked.iter().flat_map(|row| [place(*row), camera.project(fitted(*row)), GAP]);
    chart.path(stems.collect::<Vec<_>>(), Stroke::Line, Role::Highlight);
    rows.pick(&mut chart, cast.focus, room, place);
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

/// The model over the data's ranges, as so many wires each way.
fn sheet<'a>(chart: &mut Chart, actor: Actor<'a>, rows: &Rows<'a>, camera: &Camera, wires: usize, marked: bool) {
    let mut predict = model(actor, rows.fit);
    let mut place = |shares: Point| {
        let at = [0, 1].map(|feature| rows.extent(feature).opened().at(shares[feature]));
        camera.project([at[0], at[1], predict(&at)])
    };
    let unit = Extent::of([0.0, 1.0]);
    for (axis, fixed) in [0, 1].into_iter().flat_map(|axis| unit.spread(wires).map(move |fixed| (axis, fixed))) {
        let wire = unit.spread(17).map(|along| place(if axis == 0 { [along, fixed] } else { [fixed, along] }));
        match fixed == 0.0 || fixed == 1.0 {
            true => actor.path(chart, wire),
            false => chart.path(wire, Stroke::Guide, actor.role()),
        }
    }
    let corner = place([1.0, 1.0]);
    if marked || !chart.shows(place([0.5, 0.5])) {
        actor.head(chart, if marked { corner } else { place([0.5, 0.5]) });
    }
}
