//! Charts against the step: cost, excess, parameters and rate.

use std::collections::HashSet;

use super::Axis;
use super::chart::{Chart, Point, Room, Stroke, Symbol, series_role};
use super::clock::Clock;
use super::extent::Extent;
use super::scale::{Scale, Spacing};
use super::scene::{Actor, Cast};
use super::trace::{Quantity, Spread};
use crate::notation::Role;

/// A series gets a log scale when its largest value is so many times its least.
const LOG_RATIO: f64 = 50.0;
/// The cost of a lone formula stays on a plain scale, where it is seen to level off, until it has changed by this factor.
const PATIENCE: f64 = 1e4;
/// A series that plunges so many decades below the rest is let go, lest it flatten the differences between them.
const PLUNGE: f64 = 12.0;

/// One line on a chart.
struct Series<'a> {
    actor: Actor<'a>,
    quantity: Quantity,
    role: Role,
    /// What marks its end, and what marks its way. The replaced run has neither.
    symbols: Option<[Symbol; 2]>,
}

impl<'a> Series<'a> {
    fn of(actor: Actor<'a>, quantity: Quantity) -> Self {
        let symbols = actor.index.map(|index| [Symbol::Series(index), Symbol::Visited(index)]);
        Self { actor, quantity, role: actor.role(), symbols }
    }

    /// The value at the exact minimum.
    fn goal(&self) -> Option<f64> {
        let exact = || self.actor.settings().exact().ok();
        match self.quantity {
            Quantity::Cost => exact().map(|exact| exact.cost),
            Quantity::Parameter(index) => exact().map(|exact| exact.parameters[index]),
            _ => None,
        }
    }
}

pub fn cost(cast: &Cast, room: Room) -> Chart {
    let held_out = cast.actors.iter().filter(|actor| actor.index.is_some() && actor.settings().keys.holdout.is_some());
    let mut series = Vec::from_iter(held_out.map(|actor| Series {
        actor: *actor,
        quantity: Quantity::Holdout,
        role: if cast.is_comparison() { actor.role() } else { Role::Highlight },
        symbols: Some([Symbol::Holdout; 2]),
    }));
    let key = series.last().map(|last| room.key(Symbol::Holdout, last.role, "holdout"));
    series.extend(cast.actors.iter().map(|actor| Series::of(*actor, Quantity::Cost)));
    let mut chart = plot("cost", &series, cast, room);
    chart.legend.splice(0..0, key);
    chart
}

pub fn excess(cast: &Cast, room: Room) -> Chart {
    each_run("excess cost", Quantity::Excess, &cast.only(|actor| actor.settings().exact().is_ok()), room)
}

pub fn rate(cast: &Cast, room: Room) -> Chart {
    each_run("rate", Quantity::Rate, cast, room)
}

/// One parameter, for every run that has it.
pub fn parameter(index: usize, cast: &Cast, room: Room) -> Chart {
    let cast = cast.only(|actor| actor.counterpart(cast.focus, index).is_some());
    let own = |actor: &Actor<'_>| actor.counterpart(cast.focus, index).map(Quantity::Parameter);
    let series: Vec<_> = cast.actors.iter().filter_map(|actor| Some(Series::of(*actor, own(actor)?))).collect();
    plot(&cast.focus.settings().names()[index], &series, &cast, room)
}

/// All of the focus's parameters on one scale.
pub fn parameters(cast: &Cast, room: Room) -> Chart {
    let (focus, names) = (cast.focus, cast.focus.settings().names());
    let cast = cast.only(|actor| actor.index.is_none());
    let mut series = Vec::new();
    for actor in &cast.actors {
        for (index, own) in (0..names.len()).filter_map(|index| Some((index, actor.counterpart(focus, index)?))) {
            let like = Actor { index: actor.index.map(|_| index), ..*actor };
            series.push(Series { actor: *actor, ..Series::of(like, Quantity::Parameter(own)) });
        }
    }
    let mut chart = plot("parameters", &series, &cast, room);
    let keys = names
        .iter()
        .enumerate()
        .take(12)
        .map(|(index, name)| room.key(Symbol::Series(index), series_role(index), name));
    chart.legend.splice(0..0, keys);
    let needed: usize = chart.legend.iter().take(names.len()).map(|key| key.spelled(room.charset()).width() + 2).sum();
    if names.len() <= 3 && chart.title.len() + needed > room.columns {
        chart.title.clear();
    }
    chart
}

fn each_run(title: &str, quantity: Quantity, cast: &Cast, room: Room) -> Chart {
    let series: Vec<_> = cast.actors.iter().map(|actor| Series::of(*actor, quantity)).collect();
    plot(title, &series, cast, room)
}

fn plot(title: &str, series: &[Series], cast: &Cast, room: Room) -> Chart {
    let clock = Clock::of(cast);
    let slots = (room.columns * room.grain().max(2) * 2 / series.len().div_ceil(12).max(1)) as u64;
    let traces: Vec<Vec<Point>> =
        series.iter().map(|series| clock.trace(series.actor, series.quantity, slots)).collect();
    let (extent, spacing) = viewed(series, cast).unwrap_or_else(|| heights(series, &traces, cast, clock));
    let y = Scale::new(extent, spacing, room.up());
    let x = Scale::new(Extent::of([0.0, clock.horizon as f64]), Spacing::Whole, room.across(&y));
    let mut chart = Chart::new(title, if clock.axis == Axis::Rows { "rows" } else { "step" }, x, y);
    chart.legend = cast.legend(room);
    if series.iter().any(|series| series.actor.study.estimates(series.quantity)) {
        chart.caution("sampled");
    }

    let across = chart.x.extent();
    let focused = series.iter().filter(|series| cast.scene.reveal && series.actor.index == cast.focus.index);
    let goals = focused.take(3).filter_map(Series::goal).filter(|goal| *goal != 0.0 && chart.shows([0.0, *goal]));
    for (count, goal) in goals.collect::<Vec<_>>().into_iter().enumerate() {
        chart.path([[across.low, goal], [across.high, goal]], Stroke::Guide, Role::Faint);
        chart.legend.extend((count == 0).then(|| room.line_key(Stroke::Guide, Role::Faint, "best")));
    }
    for (series, trace) in series.iter().zip(&traces) {
        let stroke = if series.symbols.is_some() { Stroke::Line } else { Stroke::Faded };
        // A run that has been let go would swing back across the chart again and again, as a fence of strokes.
        let left = trace.iter().position(|point| !cast.follows(series.actor) && !chart.shows(*point));
        chart.path(trace.iter().copied().take(left.map_or(usize::MAX, |left| left + 1)), stroke, series.role);
    }
    let marked: Vec<_> =
        series.iter().zip(&traces).filter_map(|(series, trace)| Some((series.symbols?, series.role, trace))).collect();
    if (2..=24).contains(&marked.len()) {
        for (turn, ([_, way], role, trace)) in marked.iter().enumerate() {
            signpost(&mut chart, trace, (turn, marked.len()), *way, *role);
        }
    }
    // Series that end in one cell line up to the left of it, behind the focus.
    let mut taken = HashSet::new();
    for ([end, _], role, trace) in marked.into_iter().rev() {
        let last = trace[trace.len() - 1];
        let mut spots = (0..4).filter_map(|back| point_at(&chart, trace, last[0] - f64::from(back) * chart.x.unit()));
        let free = spots.find(|spot| taken.insert(chart.cell(*spot)));
        free.into_iter().for_each(|spot| chart.head(spot, end, role));
    }
    chart
}

/// Puts a series' symbol on its line now and then. The series take turns, so that they do not hide each other's.
fn signpost(chart: &mut Chart, trace: &[Point], (turn, series): (usize, usize), symbol: Symbol, role: Role) {
    let period = (2 * series).max(12 + chart.x.cells / 8);
    for column in (3 + turn * period / series..chart.x.cells).step_by(period) {
        let x = chart.x.extent().at((column as f64 + 0.5) / chart.x.cells as f64);
        point_at(chart, trace, x).into_iter().for_each(|point| chart.symbol(point, symbol, role));
    }
}

/// The point on a series' line, as it is drawn, at this place along the bottom.
fn point_at(chart: &Chart, trace: &[Point], x: f64) -> Option<Point> {
    let after = trace.partition_point(|point| point[0] < x);
    let to = *trace.get(after)?;
    if to[0] == x {
        return Some(to);
    }
    let from = trace[after.checked_sub(1)?];
    let share = (x - from[0]) / (to[0] - from[0]);
    let geometric = from[1].powf(1.0 - share) * to[1].powf(share);
    Some([x, if chart.y.is_log() { geometric } else { from[1] + share * (to[1] - from[1]) }])
}

/// What the upright axis covers: all that is foreseen, and more, by jumps, once a series goes beyond that. A log axis
/// also has room for a flight to infinity, if it is a short one.
fn heights(series: &[Series], traces: &[Vec<Point>], cast: &Cast, clock: Clock) -> (Extent, Spacing) {
    let is_parameter = series.iter().all(|series| matches!(series.quantity, Quantity::Parameter(_)));
    let ([mut tame, mut flight, mut seen], mut depths) = ([Spread::default(); 3], Vec::new());
    for (series, trace) in series.iter().zip(traces) {
        let (study, followed) = (series.actor.study, cast.follows(series.actor));
        let until = if followed { clock.steps(series.actor) } else { 0 };
        let foreseen = study.tame(series.quantity, until).with(trace[0][1]);
        tame = tame.union(foreseen);
        depths.push(foreseen.positive.low.log10());
        if followed {
            let whole = study.foreseen(series.quantity, until);
            flight = flight.union(if whole.all.high.abs().log10() - foreseen.all.high.abs().log10() < PLUNGE {
                whole
            } else {
                foreseen
            });
            seen = seen.union(Spread::of(trace.iter().map(|point| point[1])));
        }
    }
    // The value at the minimum belongs on the chart, unless it is so far off that it would crush what else is there.
    let is_one_name = series.iter().all(|other| other.quantity == series[0].quantity) || cast.is_comparison();
    let near = |goal: &f64| match (is_parameter, tame.all) {
        (true, reach) => is_one_name || reach.opened().padded(4.0).holds(*goal),
        (false, reach) => reach.low < 0.0 || *goal > reach.low / 1e3,
    };
    let tame = tame.union(Spread::of(series.iter().filter_map(Series::goal).filter(near)));
    let all = tame.union(flight).union(seen);
    let spans = |spread: Spread, ratio: f64| spread.positive.high >= ratio * spread.positive.low;
    let is_lone_formula = !cast.is_comparison() && cast.focus.run.objective().rows().is_none();
    // What a held-out loss has to tell lies in small turns long after the first fall.
    let is_log = match series[0].quantity {
        Quantity::Holdout => spans(all, LOG_RATIO / 5.0),
        Quantity::Cost if is_lone_formula => spans(seen, PATIENCE),
        _ => spans(all, LOG_RATIO),
    };
    if is_parameter || all.all.low < 0.0 || !is_log {
        let Extent { low, high } = tame.all;
        let from_zero = !is_parameter && low > 0.0 && (low < high / 3.0 || high - low <= high / 100.0);
        return (if from_zero { tame.all.with(0.0) } else { tame.all }.grown(seen.all), Spacing::Linear);
    }
    let decades = |extent: Extent| Extent::of([extent.low.log10(), extent.high.log10()]);
    let extent = decades(tame.union(flight).positive).grown(decades(seen.positive));
    depths.retain(|depth| depth.is_finite());
    depths.sort_by(|a, b| b.total_cmp(a));
    match depths.windows(2).skip(1).find(|pair| pair[0] - pair[1] > PLUNGE) {
        Some(pair) => (Extent { low: pair[0] - ((extent.high - pair[0]) / 2.0).max(2.0), ..extent }, Spacing::Log),
        None => (extent, if all.all.low == 0.0 { Spacing::LogAboveZero } else { Spacing::Log }),
    }
}

/// The range that the lesson's `view` gives to all of these series, if it does.
fn viewed(series: &[Series], cast: &Cast) -> Option<(Extent, Spacing)> {
    let view = |series: &Series| match series.quantity {
        Quantity::Parameter(index) => cast.scene.view.get(&series.actor.settings().names()[index]).copied(),
        _ => None,
    };
    let views: Vec<[f64; 2]> = series.iter().map(view).collect::<Option<_>>()?;
    Some((Extent::of(views.into_iter().flatten()), Spacing::Linear))
}
