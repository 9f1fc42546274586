//! The part of the parameters' space that a curve, contour or surface shows, and a run's way across it.

use super::chart::{Chart, Point, Symbol};
use super::extent::Extent;
use super::scene::{Actor, Cast};
use super::study::price;
use super::trace::Quantity;
use crate::descent::{Evaluator, State};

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
        let way = study.tame(quantity, u64::MAX).all.with(end);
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

/// The same way, as parameters and their cost. A batched run's costs are not known, so it gets only a few if they are
/// dear.
pub fn heights<'a>(actor: Actor<'a>) -> Vec<(&'a [f64], f64)> {
    if actor.settings().batching.is_none() {
        return way(actor).map(|state| (&state.parameters[..], state.cost(actor.run.objective()))).collect();
    }
    let gauge = actor.study.gauge();
    let mut evaluator = Evaluator::quick(gauge);
    let states = way(actor).step_by(1 + price(gauge) / 1000).chain([actor.run.state()]);
    states.map(|state| (&state.parameters[..], evaluator.cost(&state.parameters))).collect()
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

/// How far apart footprints lie on a path, so that the line between them still shows.
pub fn stride(cast: &Cast) -> f64 {
    let noisy = cast.actors.iter().any(|actor| actor.settings().batching.is_some());
    match (cast.is_comparison(), noisy) {
        (false, true) => f64::MAX.sqrt(),
        (false, false) => 4.0,
        (true, _) => 9.0,
    }
}
