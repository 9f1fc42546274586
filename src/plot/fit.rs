//! The data against the model, in whichever form suits the number of columns and the loss.

use super::chart::{Chart, GAP, Mark, Point, Room, Stroke, Symbol, series_role};
use super::cloud;
use super::extent::Extent;
use super::ground::Ground;
use super::rows::{Rows, model, sharing, spread};
use super::scale::{Scale, Spacing};
use super::scene::{Actor, Cast};
use crate::descent::{Fit, Loss};
use crate::notation::Role;

pub fn chart<'a>(cast: &Cast<'a>, fit: Fit<'a>, room: Room) -> Chart {
    let cast = sharing(cast, fit);
    let rows = || Rows::new(cast.focus, fit, (room.columns * room.rows).clamp(400, 3000));
    match (fit.features().len(), fit.loss()) {
        (1, _) => curve(&cast, &rows(), room),
        (2, Loss::Logistic) => territories(&cast, &rows(), room),
        (2, _) => cloud::chart(&cast, fit, room),
        _ => agreement(&cast, &rows(), room),
    }
}

fn frame([across, up]: [(&str, Extent); 2], rows: &Rows, room: Room) -> Chart {
    let y = Scale::new(up.1, Spacing::Linear, room.up());
    let mut chart = Chart::new(up.0, across.0, Scale::new(across.1, Spacing::Linear, room.across(&y)), y);
    rows.admit_sample(&mut chart, room);
    chart
}

fn probability(score: f64) -> f64 {
    1.0 / (1.0 + (-score).exp())
}

/// One column: the model's curve through the points, with their residuals. For two classes the curve is the
/// probability of class 1.
fn curve<'a>(cast: &Cast<'a>, rows: &Rows<'a>, room: Room) -> Chart {
    let (fit, focus, is_logistic) = (rows.fit, cast.focus, rows.fit.loss() == Loss::Logistic);
    let held_out: Vec<Point> = fit.held_out().map_or(Vec::new(), |columns| {
        spread(columns[0].len(), rows.shown.len().max(400))
            .map(|row| [rows.raw(0, columns[0][row]), columns[1][row]])
            .collect()
    });
    let own = [rows.extent(0), if is_logistic { Extent::of([0.0, 1.0]) } else { rows.heights(focus) }];
    let [across, up] = [0, 1].map(|axis| own[axis].union(Extent::of(held_out.iter().map(|point| point[axis]))));
    let mut chart = frame([(rows.name(0), across), (fit.target_name(), up)], rows, room);
    chart.legend = cast.legend(room);

    let place = |row: u32| [rows.feature(0, row), rows.target(row)];
    let curve_of = |actor: Actor<'a>| {
        let mut predict = model(actor, fit);
        move |x: f64| [x, if is_logistic { probability(predict(&[x])) } else { predict(&[x]) }]
    };
    let residuals = |listed: &[u32]| -> Vec<Point> {
        let mut on_curve = curve_of(focus);
        listed.iter().map(|row| place(*row)).flat_map(|point| [point, on_curve(point[0]), GAP]).collect()
    };
    if !is_logistic && !cast.is_comparison() && focus.settings().batching.is_none() {
        let stroke = if chart.has_room_for(rows.shown.len()) { Stroke::Line } else { Stroke::Backdrop };
        chart.path(residuals(&spaced(rows, &chart)), stroke, Role::Faint);
    }
    let samples = chart.x.extent().spread(chart.x.cells * room.grain() + 1);
    let curves: Vec<Vec<Point>> =
        cast.actors.iter().map(|actor| samples.clone().map(curve_of(*actor)).collect()).collect();
    if is_logistic {
        chart.path(boundaries(&curves[curves.len() - 1]), Stroke::Guide, Role::Highlight);
        chart.legend.push(room.line_key(Stroke::Guide, Role::Highlight, "boundary"));
    }
    for (actor, points) in cast.actors.iter().zip(&curves) {
        actor.path(&mut chart, points.iter().copied(), Stroke::Line);
    }
    chart.path(residuals(rows.picked), Stroke::Line, Role::Highlight);
    if !held_out.is_empty() {
        let is_dotted = room.grain() > 1 && !chart.has_room_for(held_out.len());
        chart.legend.push(room.key(
            if is_dotted { Symbol::Datum } else { Symbol::Holdout },
            Role::Highlight,
            "held-out rows",
        ));
        chart.scatter(held_out, Symbol::Holdout, Role::Highlight);
    }
    match is_logistic {
        true => classes(&mut chart, rows, place),
        false => chart.scatter(rows.shown.iter().map(|row| place(*row)).collect(), Symbol::Datum, Role::Plain),
    }
    // Each curve is marked near its right end, a little short of the one before; or pointed to, if it is off the chart.
    for (turn, (actor, points)) in cast.actors.iter().zip(&curves).rev().enumerate() {
        let mut shown = points.iter().rev().filter(|point| chart.shows(**point));
        match shown.clone().nth(2 * turn * room.grain()).or(shown.next()).copied() {
            Some(point) if cast.is_comparison() => actor.head(&mut chart, point),
            Some(_) => {}
            None => actor.head(&mut chart, points[points.len() / 2]),
        }
    }
    rows.pick(&mut chart, focus, room, place);
    chart
}

/// Upright lines wherever a curve of probability passes one half.
fn boundaries(curve: &[Point]) -> impl Iterator<Item = Point> {
    let crossings =
        curve.windows(2).filter(|pair| (pair[0][1] > 0.5) != (pair[1][1] > 0.5) && !(pair[0][1] + pair[1][1]).is_nan());
    crossings.map(|pair| pair[0][0].midpoint(pair[1][0])).flat_map(|x| [[x, 0.0], [x, 1.0], GAP])
}

/// The rows whose residuals are drawn: all of a few, or else some that lie far enough apart not to merge in a smear.
fn spaced(rows: &Rows, chart: &Chart) -> Vec<u32> {
    if chart.has_room_for(rows.shown.len()) {
        return rows.shown.clone();
    }
    let mut taken = vec![false; chart.x.cells + 4];
    let mut is_clear = |row: &u32| {
        let column = (chart.x.place(rows.feature(0, *row)) as usize).min(chart.x.cells);
        !taken[column..column + 3].contains(&true) && !std::mem::replace(&mut taken[column + 1], true)
    };
    rows.shown.iter().copied().filter(|row| is_clear(row)).collect()
}

/// Draws each row as the symbol of its class.
fn classes(chart: &mut Chart, rows: &Rows, place: impl Fn(u32) -> Point) {
    for row in &rows.shown {
        let class = rows.target(*row) == 1.0;
        chart.symbol(place(*row), Symbol::Class(class), class_role(class));
    }
}

fn class_role(class: bool) -> Role {
    if class { series_role(2) } else { Role::Plain }
}

/// Two columns and two classes: the rows in their plane, and the line on which the model is undecided.
fn territories<'a>(cast: &Cast<'a>, rows: &Rows<'a>, room: Room) -> Chart {
    let margin = if rows.shown.len() < 20 { 0.2 } else { 0.0 };
    let mut chart = frame([0, 1].map(|feature| (rows.name(feature), rows.extent(feature).padded(margin))), rows, room);
    chart.legend.extend(
        [true, false].map(|class| room.key(Symbol::Class(class), class_role(class), if class { "1" } else { "0" })),
    );
    chart.legend.extend(cast.legend(room));
    chart.legend.push(room.line_key(Stroke::Guide, Role::Faint, "model says 1"));
    chart.legend.push(room.line_key(Stroke::Bold, cast.focus.role(), "boundary"));
    let place = |row: u32| [rows.feature(0, row), rows.feature(1, row)];
    let (extents, counts) =
        ([chart.x.extent(), chart.y.extent()], [chart.x.cells.min(80), (2 * chart.y.cells).min(50)]);
    let mut predict = model(cast.focus, rows.fit);
    let lattice = chart.cells().filter(|([column, row], _)| (column + 2 * row) % 4 == 0).map(|(_, point)| point);
    chart.marks.push(Mark::Tint(lattice.filter(|point| predict(point) > 0.0).collect(), Role::Faint));
    let crowded = !chart.has_room_for(rows.shown.len());
    if crowded {
        classes(&mut chart, rows, place);
    }
    for actor in &cast.actors {
        let boundary = Ground::new(extents, counts, model(*actor, rows.fit)).level_lines(&[0.0]);
        actor.path(&mut chart, boundary, if actor.index == cast.focus.index { Stroke::Bold } else { Stroke::Line });
    }
    if !crowded {
        classes(&mut chart, rows, place);
    }
    rows.pick(&mut chart, cast.focus, room, place);
    chart
}

/// Any number of columns: each row's prediction against its target. A perfect model puts them all on the diagonal; for
/// two classes, on their own sides of the boundary.
fn agreement(cast: &Cast, rows: &Rows, room: Room) -> Chart {
    let (fit, focus) = (rows.fit, cast.focus);
    let listed: Vec<u32> = rows.shown.iter().chain(rows.picked).copied().collect();
    let predictions: std::collections::HashMap<u32, f64> =
        listed.iter().copied().zip(fit.predictions(focus.run.parameters(), &listed)).collect();
    let is_logistic = fit.loss() == Loss::Logistic;
    let place = |row: u32| match is_logistic {
        // Each class is fanned out a little, so that its rows do not all lie on one line.
        true => [probability(predictions[&row]), rows.target(row) + 0.6 * ((f64::from(row) * 0.618).fract() - 0.5)],
        false => [rows.target(row), predictions[&row]],
    };
    let mut chart = if is_logistic {
        let y = Scale::new(Extent::of([-0.3, 1.3]), Spacing::Whole, room.up());
        let x = Scale::new(Extent::of([0.0, 1.0]), Spacing::Linear, room.across(&y));
        let mut chart = Chart::new(fit.target_name(), "probability", x, y);
        rows.admit_sample(&mut chart, room);
        chart.path([[0.5, -1.0], [0.5, 2.0]], Stroke::Line, focus.role());
        chart.legend.push(room.line_key(Stroke::Line, focus.role(), "boundary"));
        classes(&mut chart, rows, place);
        chart
    } else {
        let range = fit.ranges()[fit.features().len()];
        let mut chart = frame(
            [(fit.target_name(), Extent::of([range.low, range.high])), ("predicted", rows.heights(focus))],
            rows,
            room,
        );
        let across = chart.x.extent();
        chart.path([[across.low; 2], [across.high; 2]], Stroke::Line, Role::Good);
        chart.legend.push(room.line_key(Stroke::Line, Role::Good, "perfect"));
        let residuals = rows.picked.iter().map(|row| place(*row)).flat_map(|[x, y]| [[x, y], [x, x], GAP]);
        chart.path(residuals, Stroke::Line, Role::Highlight);
        chart.scatter(rows.shown.iter().map(|row| place(*row)).collect(), Symbol::Datum, Role::Plain);
        if !rows.shown.iter().any(|row| chart.shows(place(*row))) {
            focus.head(&mut chart, place(rows.shown[0]));
        }
        chart
    };
    chart.legend.splice(0..0, cast.only(|_| false).legend(room));
    rows.pick(&mut chart, focus, room, place);
    chart
}
