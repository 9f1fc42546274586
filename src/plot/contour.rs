//! A map of the cost over its two parameters, with each run's path and the way downhill.

use super::chart::{Chart, Point, Room, Stroke, Symbol};
use super::extent::Extent;
use super::ground::Ground;
use super::scale::{Scale, Spacing};
use super::scene::{Actor, Cast};
use super::window;
use crate::notation::Role;

/// The two ranges, opened out so that neither is flat. A formula's parameters are taken to be of a kind, so neither
/// of its ranges is a mere sliver of the other.
pub fn squared(ranges: [Extent; 2], cast: &Cast) -> [Extent; 2] {
    let half = ranges[0].span().max(ranges[1].span()) / 8.0;
    [0, 1].map(|axis| {
        let (range, settings) = (ranges[axis], cast.focus.settings());
        let is_free = settings.objective.rows().is_none() && !cast.scene.view.contains_key(&settings.names()[axis]);
        let half = if is_free || range.span() == 0.0 { half } else { 0.0 };
        range.with(range.at(0.5) - half).with(range.at(0.5) + half).opened()
    })
}

pub fn ranges(cast: &Cast) -> [Extent; 2] {
    let cast = cast.on_same_ground();
    squared([0, 1].map(|parameter| window::range(&cast, parameter, 0.3)), &cast)
}

pub fn chart(cast: &Cast, room: Room) -> Chart {
    let cast = cast.on_same_ground();
    let (focus, names) = (cast.focus, cast.focus.settings().names());
    let ([x, y], stretched) = scales(&cast, room);
    let mut chart = Chart::new(&names[1], &names[0], x, y);
    if stretched {
        chart.caution("stretched");
    }
    if Ground::is_sampled(focus.run.objective(), 0) {
        chart.caution("sampled");
    }
    chart.legend = cast.legend(room);

    relief(&mut chart, focus, room);
    window::fence(&mut chart, &cast, room);
    let minimum = cast.minimum().map(|exact| [exact.parameters[0], exact.parameters[1]]);
    let ways: Vec<Vec<Point>> = cast
        .actors
        .iter()
        .map(|actor| window::way(*actor).map(|state| [state.parameters[0], state.parameters[1]]).collect())
        .collect();

    window::paths(&mut chart, &cast, &ways, Stroke::Line);
    arrow(&mut chart, focus, room);
    window::heads(&mut chart, &cast, &ways, minimum, room);
    chart
}

/// The contours, at heights that ring a bowl evenly, and no more of them than the medium can keep apart.
fn relief(chart: &mut Chart, focus: Actor, room: Room) {
    let extents = [chart.x.extent(), chart.y.extent()];
    let lines = focus.study.scenery("contour", (room, extents, 0), || {
        let counts = [chart.x.cells.max(48), (2 * chart.y.cells).max(32)];
        let ground = Ground::of_cost(focus.run.objective(), extents, counts);
        let count = (2 + chart.y.cells * room.grain().min(3) / 7).min(11);
        let shares = (0..count).map(|level| ((level as f64 + 0.75) / (count as f64 + 0.25)).powf(1.8));
        let mut levels = ground.quantiles(shares);
        levels.dedup();
        ground.level_lines(&levels)
    });
    chart.path(lines, Stroke::Backdrop, Role::Faint);
}

/// Equal scales, so that the gradient is square to the contours, unless that would leave the run no room to be seen
/// or stray far from the lesson's `view`. Says whether they are stretched.
fn scales(cast: &Cast, room: Room) -> ([Scale; 2], bool) {
    let [across, up] = ranges(cast);
    let y = Scale::new(up, Spacing::Linear, room.up());
    let x = Scale::new(across, Spacing::Linear, room.across(&y));
    let squeeze = 2.0 * across.span() / (x.cells as f64 - 1.0).max(1.0) / y.unit();
    let tolerance = match cast.focus.settings().names().iter().all(|name| cast.scene.view.contains_key(name)) {
        true => 1.6,
        false if cast.focus.run.objective().rows().is_some() => 20.0,
        false => 1e6,
    };
    if !(1.0 / tolerance..=tolerance).contains(&squeeze) {
        return ([x, y], true);
    }
    let half = squeeze * y.unit() * (y.cells as f64 - 0.4) / 2.0;
    let y = if squeeze > 1.0 {
        Scale::new(up.with(up.at(0.5) - half).with(up.at(0.5) + half), Spacing::Linear, room.up())
    } else {
        y
    };
    ([Scale::matching(across.at(0.5), y.unit() / 2.0, room.across(&y)), y], false)
}

/// An arrow against the gradient. Its length says nothing, and it is left out once the run has arrived.
fn arrow(chart: &mut Chart, focus: Actor, room: Room) {
    let key = room.key(Symbol::Arrow(0.0), Role::Highlight, "downhill");
    chart.legend.push(key);
    let gradient = focus.gradient();
    let (Some(&[across, up]), &[x, y]) = (gradient.as_deref(), focus.run.parameters()) else { return };
    let size = across.abs().max(up.abs());
    let [run, rise] = [-across / size / chart.x.unit(), -2.0 * up / size / chart.y.unit()];
    let [end_x, end_y] = chart.place([0, 1].map(|axis| focus.study.destination()[axis]));
    let [here_x, here_y] = chart.place([x, y]);
    let left = if focus.study.runaway.is_none() { (end_x - here_x).hypot(2.0 * (end_y - here_y)) } else { f64::MAX };
    if size == 0.0 || (left < 2.0 && focus.run.step() > 0) || !chart.shows([x, y]) {
        return;
    }
    let reach = (left - 1.5).max(2.3).min(3.5 + chart.y.cells as f64 / 6.0) / run.hypot(rise);
    let tip = [x - reach * across / size, y - reach * up / size];
    chart.path([[x, y], tip], Stroke::Line, Role::Highlight);
    chart.symbol(tip, Symbol::Arrow(rise.atan2(run)), Role::Highlight);
}
