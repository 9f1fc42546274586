//! The cost over its one parameter, with the points visited and the tangent where the run stands.

use super::chart::{Chart, GAP, Point, Room, Stroke};
use super::extent::Extent;
use super::ground::Ground;
use super::scale::{Scale, Spacing};
use super::scene::{Actor, Cast};
use super::trace::Quantity;
use super::window;
use crate::notation::Role;

/// The samples that decide the upright axis.
const SURVEY: usize = 101;
const MOST_HOPS: usize = 8;

pub fn range(cast: &Cast) -> Extent {
    window::range(&sharing(cast), 0, 1.0).opened()
}

/// Runs share the chart if their one parameter is the same, and each brings its own curve.
fn sharing<'a>(cast: &Cast<'a>) -> Cast<'a> {
    cast.only(|actor| actor.settings().names().len() == 1 && actor.counterpart(cast.focus, 0).is_some())
}

pub fn chart(cast: &Cast, room: Room) -> Chart {
    let (across, cast) = (range(cast), sharing(cast));
    let (focus, name) = (cast.focus, &cast.focus.settings().names()[0]);
    let mut owners: Vec<Actor> = Vec::new();
    for actor in cast.actors.iter().rev() {
        if !owners.iter().any(|owner| owner.run.objective().is_same_as(actor.run.objective())) {
            owners.push(*actor);
        }
    }
    let heights = owners.iter().map(|owner| heights(*owner, across, room)).fold(Extent::default(), Extent::union);
    let y = Scale::new(heights, Spacing::Linear, room.up());
    let x = Scale::new(across, Spacing::Linear, room.across(&y));
    let formula = focus.settings().keys.function.as_ref().filter(|formula| {
        owners.len() == 1
            && focus.run.objective().rows().is_none()
            && focus.settings().keys.penalty.is_none()
            && formula.len() + 7 <= room.columns
    });
    let title = formula.map_or("cost".to_owned(), |formula| format!("cost = {}", formula.trim()));
    let mut chart = Chart::new(&title, name, x, y);
    chart.legend = cast.legend(room);

    let (shown, count) = (chart.x.extent(), chart.x.cells * room.grain().max(2) + 1);
    if Ground::is_sampled(focus.run.objective(), count) {
        chart.caution("sampled");
    }
    for owner in owners.iter().rev() {
        let points = owner.study.scenery("curve", (room, [shown; 2], 0), || sample(*owner, shown, count));
        match owners.iter().filter(|owner| owner.index.is_some()).count() {
            1 if owner.index.is_some() => chart.path(points, Stroke::Line, Role::Plain),
            _ => owner.path(&mut chart, points, Stroke::Line),
        }
    }
    window::fence(&mut chart, &cast, room);
    tangent(&mut chart, focus, room);
    let ways: Vec<Vec<Point>> = cast.actors.iter().map(|actor| visited(*actor)).collect();
    let crowded = cast.actors.len() > 3;
    for (actor, way) in cast.actors.iter().zip(&ways).filter(|(actor, _)| !crowded || actor.index == focus.index) {
        hops(&mut chart, *actor, way);
    }
    for (actor, way) in cast.actors.iter().zip(&ways) {
        window::footprints(&mut chart, *actor, way, if cast.is_comparison() { 3.0 } else { 1.5 });
    }
    let minimum = cast.minimum().map(|exact| [exact.parameters[0], exact.cost]);
    window::heads(&mut chart, &cast, &ways, minimum, room);
    chart
}

/// The curve at so many points. It is broken where it leaps across a pole, rather than joined by a false stroke.
fn sample(owner: Actor, across: Extent, count: usize) -> Vec<Point> {
    let points: Vec<Point> = Ground::with_costs(owner.run.objective(), count, |cost| {
        across.spread(count).map(|x| [x, cost(&[x])]).collect()
    });
    let mut curve = Vec::with_capacity(count);
    for (index, point) in points.iter().enumerate() {
        if let Some([a, b, c, d]) = points.get(index.saturating_sub(2)..index + 2) {
            let [before, leap, after] = [b[1] - a[1], c[1] - b[1], d[1] - c[1]];
            let is_pole = before * leap < 0.0
                && after * leap < 0.0
                && leap.abs() > before.abs().max(after.abs())
                && b[1] * c[1] < 0.0;
            curve.extend(is_pole.then_some(GAP));
        }
        curve.push(if point[1].is_finite() { *point } else { GAP });
    }
    curve
}

/// The curve's own extent, but not so far up a pole or a steep wall that the rest goes flat.
fn heights(owner: Actor, across: Extent, room: Room) -> Extent {
    let survey = owner.study.scenery("survey", (room, [across; 2], 0), || {
        let mut points = sample(owner, across, SURVEY);
        points.retain(|point| point[1].is_finite());
        points.sort_by(|a, b| a[1].total_cmp(&b[1]));
        points
    });
    let cost = |share: f64| {
        survey.get((share * survey.len().saturating_sub(1) as f64) as usize).map_or(f64::NAN, |point| point[1])
    };
    let bulk = Extent::of([cost(0.08), cost(0.92)]);
    let own = owner.study.tame(Quantity::Cost, u64::MAX).all;
    let near = bulk.padded(0.5);
    let reached = [own.low, own.high].into_iter().filter(|end| Extent::of([cost(0.0), cost(1.0)]).holds(*end));
    let exact = owner.settings().exact().ok().filter(|exact| across.holds(exact.parameters[0]));
    bulk.with(cost(0.0).max(near.low)).union(Extent::of(reached.chain(exact.map(|exact| exact.cost))))
}

fn visited(actor: Actor) -> Vec<Point> {
    window::heights(actor).map(|(theta, cost)| [theta[0], cost]).collect()
}

/// Joins the ends of the last step, and of the first ones that overshoot.
fn hops(chart: &mut Chart, actor: Actor, way: &[Point]) {
    let turns =
        way.windows(3).take(MOST_HOPS).filter(|three| (three[1][0] - three[0][0]) * (three[2][0] - three[1][0]) < 0.0);
    let last = way.last_chunk::<2>().map(|ends| &ends[..]);
    let long = |ends: &&[Point]| (ends[1][0] - ends[0][0]).abs() > 3.0 * chart.x.unit();
    let chords: Vec<Point> = turns.chain(last).filter(long).flat_map(|ends| [ends[0], ends[1], GAP]).collect();
    chart.path(chords, Stroke::Guide, actor.role());
}

fn tangent(chart: &mut Chart, focus: Actor, room: Room) {
    let gradient = focus.gradient();
    let (Some(&[slope]), &[x]) = (gradient.as_deref(), focus.run.parameters()) else { return };
    let cost = focus.study.cost(focus.run, focus.run.state());
    let columns = 5.0 + chart.x.cells as f64 / 6.0;
    let reach = columns / (1.0 / chart.x.unit()).hypot(2.0 * slope / chart.y.unit());
    chart.path([-reach, reach].map(|run| [x + run, cost + run * slope]), Stroke::Bold, Role::Highlight);
    chart.legend.push(room.line_key(Stroke::Bold, Role::Highlight, "slope"));
}
