//! The part of the parameters' space that a curve, contour or surface shows, and a run's way across it.

use super::chart::{Chart, GAP, Point, Room, Stroke, Symbol};
use super::extent::Extent;
use super::price::price;
use super::scene::{Actor, Cast};
use super::trace::Quantity;
use crate::descent::State;
use crate::notation::Role;

/// The first steps are all drawn; of the later ones that history keeps, only one in so many.
const DETAIL: (usize, usize) = (256, 8);

/// The range for one of the focus's parameters: the lesson's own `view`, or else one that holds each run's whole way
/// and some ground beyond its end. `beyond` is how much, as a share of the way there.
pub fn range(cast: &Cast, parameter: usize, beyond: f64) -> Extent {
    if let Some(view) = cast.scene.view.get(&cast.focus.settings().names()[parameter]) {
        return Extent::of(*view);
    }
    let (mut base, mut seen) = (Extent::default(), Extent::default());
    for actor in &cast.actors {
        let Some(own) = actor.counterpart(cast.focus, parameter) else { continue };
        let (study, quantity) = (actor.study, Quantity::Parameter(own));
        let (start, end) = (actor.settings().start()[own], study.destination()[own]);
        let way = study.tame(quantity, if cast.follows(*actor) { u64::MAX } else { 0 }).all.with(end);
        let mut way = way.union(Extent::of([way.low, way.high].map(|far| end + beyond * (end - far))));
        // With no minimum to go by, a formula's features most often lie around 0.
        let is_formula = actor.run.objective().rows().is_none();
        if is_formula && actor.settings().exact().is_err() && (way.span() == 0.0 || start.abs() < 10.0) {
            way = way.with(-beyond * start);
        }
        if let Some(bounds) = &actor.settings().bounds {
            let [low, high] = [way.low, way.high].map(|end| end.clamp(bounds[own].low, bounds[own].high));
            way = Extent::of([low, high, start]);
        }
        base = base.union(way);
        if study.runaway.is_none() {
            seen = seen.union(study.seen(actor.run, quantity).all);
        }
    }
    base.padded(0.06).grown(seen)
}

/// The states that a run has passed through, thinned out if they are many, and last the one where it stands.
pub fn way<'a>(actor: Actor<'a>) -> impl Iterator<Item = &'a State> {
    let (first, later) = actor.run.history().split_at(DETAIL.0.min(actor.run.history().len()));
    let states = first.iter().chain(later.iter().step_by(DETAIL.1)).map(|bucket| &bucket.start);
    states.filter(move |state| state.step < actor.run.step()).chain([actor.run.state()])
}

/// The same way, as parameters and their cost. It is thinned further for a batched run whose costs are dear.
pub fn heights<'a>(actor: Actor<'a>) -> impl Iterator<Item = (&'a [f64], f64)> {
    let every = if actor.settings().batching.is_some() { 1 + price(actor.study.gauge()) / 2000 } else { 1 };
    let kept =
        way(actor).enumerate().filter(move |(index, state)| index % every == 0 || state.step == actor.run.step());
    kept.map(move |(_, state)| (&state.parameters[..], actor.study.cost(actor.run, state)))
}

/// Marks the points that a run has visited, but none within so many columns of the last one marked.
pub fn footprints(chart: &mut Chart, actor: Actor, points: &[Point], apart: f64) {
    let Some(index) = actor.index else { return };
    let mut last = [f64::INFINITY; 2];
    for point in points {
        let [x, y] = chart.place(*point);
        if (x - last[0]).powi(2) + (2.0 * (y - last[1])).powi(2) >= apart * apart {
            chart.symbol(*point, Symbol::Visited(index), actor.role());
            last = [x, y];
        }
    }
}

/// Each run's path, with footprints far enough apart that the line between them still shows. A lone noisy run has
/// one only at its start.
pub fn paths(chart: &mut Chart, cast: &Cast, ways: &[Vec<Point>], stroke: Stroke) {
    for (actor, way) in cast.actors.iter().zip(ways) {
        actor.path(chart, way.iter().copied(), stroke);
    }
    for (actor, way) in cast.actors.iter().zip(ways) {
        match (cast.is_comparison(), actor.settings().batching) {
            (true, _) => footprints(chart, *actor, way, 9.0),
            (false, None) => footprints(chart, *actor, way, 4.0),
            (false, Some(_)) => footprints(chart, *actor, &way[..1], 0.0),
        }
    }
}

/// The minimum, and over it the end of each run's way.
pub fn heads(chart: &mut Chart, cast: &Cast, ways: &[Vec<Point>], minimum: Option<Point>, room: Room) {
    if let Some(minimum) = minimum {
        chart.symbol(minimum, Symbol::Minimum, Role::Good);
        chart.legend.push(room.key(Symbol::Minimum, Role::Good, "minimum"));
    }
    for (actor, way) in cast.actors.iter().zip(ways) {
        actor.head(chart, way[way.len() - 1]);
    }
}

/// The focus's bounds, as lines across the chart.
pub fn fence(chart: &mut Chart, cast: &Cast, room: Room) {
    let extents = [chart.x.extent(), chart.y.extent()];
    let mut lines = Vec::new();
    for (axis, range) in cast.focus.settings().bounds.iter().flatten().enumerate() {
        for bound in [range.low, range.high].into_iter().filter(|bound| extents[axis].holds(*bound)) {
            let ends = [extents[1 - axis].low, extents[1 - axis].high];
            lines.extend(ends.map(|end| if axis == 0 { [bound, end] } else { [end, bound] }));
            lines.push(GAP);
        }
    }
    if !lines.is_empty() {
        chart.path(lines, Stroke::Line, Role::Warning);
        chart.legend.push(room.line_key(Stroke::Line, Role::Warning, "bound"));
    }
}
