//! Whether a run has come to rest, and on what: a minimum, a saddle, a maximum, a flat or a bound.

use super::ground::{Axis, Ground};
use super::way::End;
use super::{Case, Finding};
use crate::descent::{Bucket, Ending};
use crate::tutor::diagnosis::method::{KindOfMethod, Method, Rule};
use crate::tutor::vector::{between, dot, length, moved, scaled, unit};

/// A run has arrived when this share of its way is left.
const ARRIVED: f64 = 1e-3;
/// A run lingers by a saddle without ever arriving, so this share is near enough.
const LINGERING: f64 = 0.05;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Shape {
    Bowl,
    Saddle,
    Peak,
    /// It rises on one side and falls on the other, as x³ does at 0.
    Ledge,
    Flat,
}

impl Case<'_> {
    pub fn rest(&self) -> Option<Finding> {
        let (ground, share) = (&self.ground, self.share_left());
        let bottom = moved(ground.theta, &self.way.to, 1.0);
        let shape = if ground.is_level() {
            self.is_calm(ground.theta, share).then(|| shape(ground, ground.theta))?
        } else if self.is_at_bottom(share) && self.is_calm(&bottom, share) {
            if ground.terrain.has_corners { Shape::Bowl } else { shape(ground, &bottom) }
        } else {
            self.unstable_rest()?
        };
        Some(match (ground.pinned.first(), shape) {
            (Some(&parameter), Shape::Bowl | Shape::Flat) => Finding::Boundary { parameter },
            // A smooth convex cost has no flats: its slope has only become too small for a number to hold.
            (_, Shape::Flat)
                if !ground.terrain.has_corners
                    && ground.terrain.objective().is_convex()
                    && ground.terrain.cost(self.state) < self.first_cost() =>
            {
                Finding::Unbounded(End::Fades)
            }
            _ => Finding::Rest(shape),
        })
    }

    /// How much of the way may be left at a minimum. Noise must be finer still before it goes unmentioned.
    fn share_left(&self) -> f64 {
        match self.settings().tolerance.filter(|_| self.run.ending() == Some(&Ending::Converged)) {
            Some(tolerance) if length(&self.way.to) <= 5.0 * tolerance => LINGERING,
            Some(_) => 5.0 * ARRIVED,
            None if self.settings().batching.is_some() => ARRIVED / 10.0,
            None => ARRIVED,
        }
    }

    /// Whether a move is small, both beside the way that the run has come and beside the parameters themselves.
    pub fn is_small(&self, step: &[f64], share: f64) -> bool {
        let come = length(&between(self.settings().start(), self.ground.theta));
        let limit = |value: f64| (share * come.min(value.abs().max(1.0))).max(1e-9 * come).max(1e-13 * value.abs());
        step.iter().zip(self.ground.theta).all(|(part, value)| part.abs() <= limit(*value))
    }

    fn is_at_bottom(&self, share: f64) -> bool {
        let (ground, way, terrain) = (&self.ground, &self.way, self.ground.terrain);
        if way.end != End::Bottom || (terrain.is_sampled() && self.settings().batching.is_some()) {
            return false;
        }
        let cost = terrain.cost(self.state);
        let fallen = self.first_cost() - cost;
        // A search judges by the cost, so it can get no nearer than the cost's last digit shows.
        let is_blind = self.settings().kind_of_method().seeks_its_rate() && way.gain <= 1e-14 * cost.abs();
        let is_near =
            self.is_small(&way.to, 0.0) || (self.is_small(&way.to, share) && way.gain <= share * fallen.abs());
        // A corner blinds a search too, wherever it is met.
        let is_close = |step: Vec<f64>| (is_blind && !terrain.has_corners) || self.is_small(&step, 3.0 * share);
        let is_smooth_bottom = || ground.newton(true).is_some_and(is_close);
        (is_near || is_blind) && (is_smooth_bottom() || self.is_in_a_pit(share))
    }

    /// Whether the slopes just around a corner cancel out. On a crease that still leads down, they do not.
    fn is_in_a_pit(&self, share: f64) -> bool {
        let (terrain, theta) = (self.ground.terrain, self.ground.theta);
        let radius = (3.0 * length(&self.way.to)).max(share * length(theta).max(1e-3));
        let (mut least, slope) = (self.ground.gradient.clone(), length(&self.ground.gradient));
        // Gilbert's algorithm, for the shortest mixture of the gradients nearby.
        for _ in 0..60 {
            let Some(uphill) = unit(&least).filter(|_| length(&least) > 1e-4 * slope) else { return true };
            let mut beyond = moved(theta, &uphill, -radius);
            self.settings().clamp(&mut beyond);
            let towards = between(&least, &terrain.free(&beyond, &terrain.objective().gradient(&beyond)));
            match -dot(&least, &towards) / dot(&towards, &towards) {
                share if share > 0.0 => least = moved(&least, &towards, share.min(1.0)),
                _ => break,
            }
        }
        // Between steep walls even a little slope may be a floor that leads down. Only on a convex cost is a lower
        // point further off sure to be on the same floor.
        let leads_down = || {
            let cost = terrain.cost(self.state);
            let lower = cost - share * (self.first_cost() - cost).abs().min(cost.abs()).max(1e-9);
            let points = [10.0, 100.0, 1000.0].map(|times| moved(theta, &least, -times * radius / length(&least)));
            points.iter().any(|point| terrain.allows(point) && terrain.objective().cost(point) < lower)
        };
        length(&least) <= 0.05 * slope && (terrain.is_sampled() || !terrain.objective().is_convex() || !leads_down())
    }

    /// Whether the run stays by this point, and is not just passing through.
    fn is_calm(&self, point: &[f64], share: f64) -> bool {
        let (settings, lately) = (self.settings(), self.run.step().div_ceil(4));
        let (steps, share) = match settings.kind_of_method() {
            _ if self.run.ending() == Some(&Ending::Converged) => return true,
            _ if settings.batching.is_some() => (lately.min(128), 3.0 * share),
            Method::Search(_) => return true,
            Method::Rule(Rule::Plain | Rule::Adagrad { .. }) if self.ground.is_level() => return true,
            // Steps hop over a corner, and some land near it by luck.
            _ if self.ground.terrain.has_corners => (lately.min(20), share / 10.0),
            Method::PLAIN => return self.is_small(&scaled(&self.ground.gradient, self.run.rate()), 3.0 * share),
            Method::Rule(Rule::Adagrad { .. }) => return true,
            Method::Rule(_) => (lately.min(20), share),
        };
        let strays = |bucket: &Bucket| {
            let ranges =
                (0..point.len()).filter_map(|entry| bucket.extremes.parameter(entry, &bucket.start)).zip(point);
            ranges.map(|(range, value)| (range.high - value).max(value - range.low)).collect::<Vec<_>>()
        };
        self.run.history().iter().rev().take(steps as usize + 1).all(|bucket| self.is_small(&strays(bucket), share))
    }

    /// The saddle or maximum that the run has come close to, or that Newton's method is making for.
    fn unstable_rest(&self) -> Option<Shape> {
        let ground = &self.ground;
        let (least, greatest) = (ground.axes.first()?.curvature, ground.axes.last()?.curvature);
        let (shape, share) = if greatest > 0.0 { (Shape::Saddle, LINGERING) } else { (Shape::Peak, ARRIVED) };
        let step = ground.newton(false).filter(|_| least < -1e-12 * greatest.abs())?;
        let there = moved(ground.theta, &step, 1.0);
        let is_level_there = || {
            let gradient = ground.terrain.free(&there, &ground.terrain.objective().gradient(&there));
            let ahead = Ground::new(ground.terrain, &there, &gradient);
            let keeps_its_bend = ahead.axes.first().is_some_and(|axis| axis.curvature < 0.7 * least);
            keeps_its_bend && ahead.newton(false).is_some_and(|rest| length(&rest) <= 0.2 * length(&step))
        };
        (self.is_small(&step, share) && self.is_calm(&there, share) && !ground.terrain.is_sampled() && is_level_there())
            .then_some(shape)
    }
}

/// The shape of level ground. Where the curvature is too slight to tell, the cost on either side does.
fn shape(ground: &Ground, level: &[f64]) -> Shape {
    let terrain = ground.terrain;
    let is_convex = terrain.objective().is_convex();
    if is_convex && (terrain.has_corners || ground.sharpest() > 0.0) {
        return Shape::Bowl;
    }
    let is_clear = |curvature: f64| curvature.abs() > 0.01 * ground.sharpest();
    // On a bound, the way that curves down may be out of reach.
    let is_fenced = |axis: &Axis| {
        axis.curvature < 0.0 && [1e-9, -1e-9].iter().all(|by| !terrain.allows(&moved(level, &axis.direction, *by)))
    };
    let (mut sides, mut unclear) = (Vec::new(), Vec::new());
    for axis in &ground.axes {
        // Just short of a ledge the curvature is clear too, but it is gone on arrival.
        if is_clear(axis.curvature) && (ground.is_level() || ground.axes.len() > 2) && !is_fenced(axis) {
            sides.extend([axis.curvature.signum(); 2]);
        } else if unclear.len() < 3 {
            unclear.push(axis.direction.clone());
        }
    }
    if ground.axes.is_empty() {
        let along = |parameter| (0..level.len()).map(|index| f64::from(index == parameter)).collect();
        unclear.extend((0..level.len()).take(3).map(along));
    }
    if let [first, second, ..] = &unclear[..] {
        unclear.extend([moved(first, second, 1.0), moved(first, second, -1.0)]);
    }
    let mut evaluator = terrain.objective().evaluator();
    let (cost, nearest) = (evaluator.cost(level), 10.0 * length(&between(ground.theta, level)));
    // A sample slopes where the whole table is level, and that slope is no part of the shape.
    let tilt = if terrain.is_sampled() { terrain.objective().gradient(level) } else { vec![0.0; level.len()] };
    for (direction, sign) in unclear.iter().flat_map(|direction| [(direction, 1.0), (direction, -1.0)]) {
        let distances = [1e-6, 1e-4, 1e-2, 0.1].map(|share| (share * length(level).max(1.0)).max(nearest));
        let points = distances.into_iter().map(|distance| moved(level, direction, sign * distance));
        let mut rises = points
            .filter(|point| terrain.allows(point))
            .map(|point| evaluator.cost(&point) - cost - dot(&tilt, &between(level, &point)));
        let noise = 1e-12 * cost.abs() + 1e-4 * ground.sharpest() * nearest * nearest * f64::from(level.len() > 1);
        sides.extend(rises.find(|rise| rise.abs() > noise).map(f64::signum));
    }
    match (sides.contains(&1.0), sides.contains(&-1.0)) {
        (true, false) => Shape::Bowl,
        (false, true) if sides.len() > 1 => Shape::Peak,
        (true, true) if level.len() > 1 => Shape::Saddle,
        (true, true) => Shape::Ledge,
        _ => Shape::Flat,
    }
}
