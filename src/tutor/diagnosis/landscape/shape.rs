//! The shape of the cost around a point where its slope is 0.

use super::axes::Axes;
use super::probe::{Point, Probe};
use super::search::Search;
use crate::data::{draw, stream};
use crate::formula::Function;
use crate::tutor::vector::{between, moved, scaled};

/// Each side is tried from the first of these distances to the last, in lengths of the parameters' scales. A side that
/// has no slope at all at the second is level.
const DISTANCES: [f64; 3] = [1e-12, 1e-3, 1e12];
/// The most directions of each sort that are tried.
const DIRECTIONS: usize = 6;
/// A lower point is quoted from far enough away to differ by this share, if it can be.
const PLAIN_TO_SEE: f64 = 0.01;

/// Which ways the cost goes from a point.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct LocalShape {
    pub rises: bool,
    /// A point nearby that is clearly lower.
    pub lower: Option<Point>,
    /// It stays level on both sides along some line, or on just one side.
    pub has_level_line: bool,
    pub has_level_side: bool,
    pub curves_down: bool,
}

enum Side {
    Higher(Point),
    Lower(Point),
    Level,
    /// A bound is in the way, or the cost has no value.
    Closed,
}

impl LocalShape {
    /// Tries lines through the point: along its flattest axes, along parameters, and at random. Each starts well beyond
    /// `error`, which is how far off the point itself may be. `None` if the budget does not reach.
    pub fn at(probe: &mut Probe, point: &Point, scales: &[f64], error: &[f64]) -> Option<Self> {
        let axes = if probe.objective.has_corners() { None } else { Axes::at(probe, point) };
        let noise = |at: &Point| {
            point.rounding() + at.rounding() + axes.as_ref().map_or(0.0, |axes| axes.cancellation(&at.theta))
        };
        let mut shape = Self { curves_down: axes.as_ref().is_some_and(Axes::any_curves_down), ..Self::default() };
        let mut flattest = None;
        for direction in directions(axes.as_ref(), scales) {
            let overlap = |entry: usize| (error[entry] * direction[entry]).abs() / scales[entry].powi(2);
            let nearest = 10.0 * (0..scales.len()).map(overlap).fold(0.0, f64::max);
            let sides = [1.0, -1.0].map(|sign| side(probe, point, &scaled(&direction, sign), nearest, &noise));
            match sides.iter().filter(|side| matches!(side, Side::Level)).count() {
                1 if !sides.iter().any(|side| matches!(side, Side::Closed)) => shape.has_level_side = true,
                1.. => shape.has_level_line = true,
                0 => {}
            }
            for side in sides {
                match side {
                    Side::Higher(higher) => (shape.rises, flattest) = (true, flattest.or(Some(higher))),
                    Side::Lower(lower) => shape.lower = shape.lower.or(Some(lower)),
                    Side::Level | Side::Closed => {}
                }
            }
            if shape.rises && shape.lower.is_some() {
                return Some(shape);
            }
            if probe.is_spent() {
                return None;
            }
        }
        // The way down may be a curve that no straight line follows.
        if let (None, Some(higher)) = (&shape.lower, flattest.filter(Point::has_value)) {
            let lowest = Search::new(probe, &higher, scales).lowest;
            shape.lower =
                (point.cost - lowest.cost > noise(&lowest) + 1e-3 * (higher.cost - point.cost)).then_some(lowest);
        }
        Some(shape)
    }
}

/// Each is one scale long in the parameter that it moves most.
fn directions(axes: Option<&Axes>, scales: &[f64]) -> Vec<Vec<f64>> {
    let mut found: Vec<Vec<f64>> =
        axes.into_iter().flat_map(|axes| &axes.axes).take(DIRECTIONS).map(|axis| axis.direction.clone()).collect();
    let mut draws = stream(0, 0);
    for parameter in 0..scales.len().min(DIRECTIONS) {
        found.push((0..scales.len()).map(|entry| f64::from(entry == parameter)).collect());
        found.push(scales.iter().map(|scale| scale * draw(Function::Normal, &mut draws)).collect());
    }
    let in_scales = |direction: &Vec<f64>| {
        let longest = direction.iter().zip(scales).map(|(part, scale)| (part / scale).abs()).fold(0.0, f64::max);
        scaled(direction, 1.0 / longest)
    };
    found.iter().take(if scales.len() == 1 { 1 } else { usize::MAX }).map(in_scales).collect()
}

/// The first clear change in cost along the direction. The slope there must bear it out, as rounding error would not.
fn side(probe: &mut Probe, from: &Point, direction: &[f64], nearest: f64, noise: &impl Fn(&Point) -> f64) -> Side {
    let [first, level_at, last] = DISTANCES;
    let mut distance = nearest.max(first);
    while distance < last && !probe.is_spent() {
        let (point, slope) = probe.along(&from.theta, direction, distance);
        let change = point.cost - from.cost;
        if change == f64::INFINITY {
            return Side::Higher(point);
        }
        if !point.has_value() || (distance >= level_at && point.theta == from.theta) {
            return Side::Closed;
        }
        if change.abs() > noise(&point) && 4.0 * slope * distance / change > 1.0 {
            return if change > 0.0 { Side::Higher(point) } else { Side::Lower(further(probe, from, point)) };
        }
        if distance >= level_at && slope == 0.0 && (probe.objective.has_corners() || !probe.objective.is_convex()) {
            break;
        }
        distance *= 10.0;
    }
    Side::Level
}

/// A point further the same way, while that is lower still, and until the difference is plain to see.
fn further(probe: &mut Probe, from: &Point, mut lower: Point) -> Point {
    while from.cost - lower.cost < PLAIN_TO_SEE * from.cost.abs().max(PLAIN_TO_SEE) {
        let next = probe.along(&from.theta, &between(&from.theta, &lower.theta), 10.0).0;
        if !(next.has_value() && next.cost < lower.cost) {
            break;
        }
        lower = next;
    }
    lower
}

/// A saddle or a maximum close to some point.
pub struct Unstable {
    pub level: Point,
    /// How far that point is from it, as a change in cost.
    pub height: f64,
}

impl Unstable {
    /// One is there if the cost curves down, and Newton's step lands far closer to a point with no slope, where it
    /// curves down as much. It curves down on a plateau too, and beside the floor of a bent valley, but never steadily.
    pub fn near(probe: &mut Probe, point: &Point) -> Option<Self> {
        let here = Axes::if_affordable(probe, point).filter(Axes::any_curves_down)?;
        let landing = moved(&point.theta, &here.step_to_level(), 1.0);
        let level = probe.along(&landing, &landing, 0.0).0;
        let there = Axes::at(probe, &level).filter(Axes::any_curves_down)?;
        let height = here.height_from_level();
        let has_landed = there.height_from_level()
            <= 1e-3 * height + f64::EPSILON * (level.rounding() + there.cancellation(&level.theta));
        let curves_alike = (there.curvature_along(&here.axes[0].direction) / here.axes[0].curvature - 1.0).abs() < 0.3;
        (has_landed && curves_alike && level.has_value()).then_some(Self { level, height })
    }
}
