//! The way down from a point: how far the cost goes on falling, and what ends its fall.

use super::ground::Ground;
use crate::descent::Evaluator;
use crate::tutor::vector::{between, dot, length, moved, scaled, unit};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum End {
    /// The cost rises again, or a bound or a level stretch stops it.
    Bottom,
    /// The cost falls ever more gently, and never turns.
    Fades,
    /// The cost falls without limit.
    Plunges,
}

pub struct Way {
    pub end: End,
    /// From here to the bottom, or as far as was looked.
    pub to: Vec<f64>,
    /// How much lower the cost is there.
    pub gain: f64,
    /// The steepest slope on the way, as a multiple of the slope here.
    pub steepening: f64,
}

impl Way {
    pub fn from(ground: &Ground) -> Self {
        let terrain = ground.terrain;
        let exact = (!terrain.is_sampled() && ground.pinned.is_empty()).then(|| terrain.settings.exact().ok());
        if let Some(exact) = exact.flatten() {
            let to = between(ground.theta, &exact.parameters);
            return Self { end: End::Bottom, gain: -dot(&ground.gradient, &to) / 2.0, to, steepening: 1.0 };
        }
        let newton = ground.newton(true).filter(|step| !terrain.has_corners || length(step) < 1e6 * scale(ground));
        let guess = newton.unwrap_or_else(|| scaled(&unit(&ground.gradient).unwrap_or_default(), -scale(ground)));
        let Some(way) = Line::new(ground, &guess).map(Line::follow) else {
            return Self { end: End::Bottom, to: vec![0.0; ground.theta.len()], gain: 0.0, steepening: 1.0 };
        };
        // A line that leans ever so little into a valley's wall meets it in the end, so the floor is tried as well.
        let floor = ground.axes.first().filter(|_| way.end == End::Bottom && ground.axes.len() > 1);
        let along_floor = floor.map(|axis| scaled(&axis.direction, dot(&guess, &axis.direction)));
        let along_floor = along_floor.filter(|step| length(step) > 0.9 * length(&guess));
        let other = along_floor.and_then(|step| Line::new(ground, &step)).map(Line::follow);
        other.filter(|other| other.end != End::Bottom).unwrap_or(way)
    }
}

/// A distance that is large at this point.
fn scale(ground: &Ground) -> f64 {
    length(ground.theta).max(1.0)
}

/// The cost along one straight line that starts downhill.
struct Line<'a> {
    ground: &'a Ground<'a>,
    evaluator: Evaluator<'a>,
    direction: Vec<f64>,
    /// The first guess at the distance to the bottom.
    guess: f64,
    start: Point,
    /// What a sample's slope lacks at the start. Adding it makes the sample agree with the whole table there.
    tilt: f64,
}

#[derive(Clone, Copy, Default)]
struct Point {
    distance: f64,
    cost: f64,
    slope: f64,
}

impl<'a> Line<'a> {
    fn new(ground: &'a Ground<'a>, step: &[f64]) -> Option<Self> {
        let (evaluator, direction) = (ground.terrain.objective().evaluator(), unit(step)?);
        let slope = Some(dot(&ground.gradient, &direction)).filter(|slope| *slope < 0.0)?;
        let mut line = Self { ground, evaluator, direction, guess: length(step), start: Point::default(), tilt: 0.0 };
        let start = line.at(0.0);
        line.start = Point { slope, ..start };
        line.tilt = if ground.terrain.is_sampled() { slope - start.slope } else { 0.0 };
        Some(line)
    }

    fn at(&mut self, distance: f64) -> Point {
        let theta = moved(self.ground.theta, &self.direction, distance);
        let mut gradient = theta.clone();
        let cost = self.evaluator.cost_and_gradient(&theta, &mut gradient) + self.tilt * distance;
        let cost = if self.ground.terrain.allows(&theta) { cost } else { f64::NAN };
        Point { distance, cost, slope: dot(&gradient, &self.direction) + self.tilt }
    }

    /// Whether the fall has ended between the two points.
    fn turns(&self, from: Point, to: Point) -> bool {
        let level = self.ground.terrain.has_corners && to.slope >= 0.0;
        let falls = to.cost <= from.cost + 1e-12 * from.cost.abs() && to.slope <= -1e-9 * self.start.slope;
        level || !falls
    }

    /// Doubles the distance until the fall ends. The distances include twice the guess, where x³ has its ledge.
    fn follow(mut self) -> Way {
        let near = 1e-3 * length(self.ground.theta).max(1e-3);
        let mut distance = self.guess / (self.guess / near).log2().ceil().clamp(0.0, 1000.0).exp2();
        let (mut last, mut gentlest, mut steepest) = (self.start, self.start, self.start.slope);
        let mut faded = 0;
        for _ in 0..60 {
            let next = self.at(distance);
            if next.cost == f64::NEG_INFINITY {
                break;
            }
            if gentlest.slope > 0.01 * self.start.slope && next.slope < self.start.slope {
                return self.way(End::Bottom, gentlest, self.start.slope);
            }
            if self.turns(last, next) {
                let bottom = self.narrow(last, next);
                // Ground that steepens right up to where it ends is a cliff, and does not make a plateau of this.
                let is_cliff = bottom.slope < 1.5 * steepest;
                return self.way(End::Bottom, bottom, if is_cliff { self.start.slope } else { steepest });
            }
            steepest = steepest.min(next.slope);
            (last, gentlest) = (next, if next.slope > gentlest.slope { next } else { gentlest });
            faded = if next.slope > 1e-12 * steepest { faded + 1 } else { 0 };
            if faded == 2 {
                return self.way(End::Fades, last, steepest);
            }
            distance *= if distance > 1e4 * scale(self.ground) { 16.0 } else { 2.0 };
            if distance > 1e15 * scale(self.ground) {
                break;
            }
        }
        self.way(End::Plunges, last, steepest)
    }

    /// Halves the gap around the bottom until the distance to it is known to a few parts in a hundred.
    fn narrow(&mut self, mut before: Point, mut past: Point) -> Point {
        for _ in 0..24 {
            if past.distance - before.distance < 0.02 * past.distance {
                break;
            }
            let middle = self.at(before.distance.midpoint(past.distance));
            *(if self.turns(before, middle) { &mut past } else { &mut before }) = middle;
        }
        before
    }

    fn way(&self, end: End, at: Point, steepest: f64) -> Way {
        // Where the fall is lost in the cost's rounding, the slope still tells it.
        let fall = Some(self.start.cost - at.cost).filter(|fall| *fall > 1e-12 * at.cost.abs());
        let gain = fall.unwrap_or(-self.start.slope * at.distance / 2.0);
        Way { end, to: scaled(&self.direction, at.distance), gain, steepening: steepest / self.start.slope }
    }
}
