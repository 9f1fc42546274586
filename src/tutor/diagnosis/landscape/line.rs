//! Follows the cost along one line, downhill, until it turns up.

use super::axes::{Axes, Axis};
use super::probe::{Point, Probe};
use crate::descent::MAX_SIZE;
use crate::tutor::vector::scaled;

/// A dip's bottom is found once the slope is this share of the first, or its place is known to this share.
const LEVEL_ENOUGH: f64 = 0.1;
const NEAR_ENOUGH: f64 = 1e-3;
/// The cost has levelled off if it changes by under this share of its fall, while the line grows by this factor.
const NO_CHANGE: f64 = 1e-9;
const FAR: f64 = 1e3;
/// So many points are placed with care, and the rest far apart. No line has more than the last.
const CAREFUL_POINTS: usize = 50;
const MOST_POINTS: usize = 200;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum LineEnd {
    /// It turns up, or meets a bound.
    Turns,
    /// It is still falling where numbers become too large to hold.
    Plunges,
    /// It falls ever more gently, and never turns up.
    Levels,
    /// It falls right up to where it has no value.
    Edge,
    /// The budget ran out.
    Unknown,
}

pub struct LineProbe {
    pub lowest: Point,
    /// How far along that is, in lengths of the direction.
    pub distance: f64,
    pub end: LineEnd,
    /// The steepest slope on the way, over the first.
    pub steepening: f64,
}

#[derive(Clone)]
struct Sample {
    point: Point,
    distance: f64,
    slope: f64,
}

struct Line<'a, 'b> {
    probe: &'a mut Probe<'b>,
    direction: &'a [f64],
    first: Sample,
    steepest: f64,
}

impl LineProbe {
    pub fn new(probe: &mut Probe, from: &Point, direction: &[f64]) -> Self {
        let is_blocked = |entry: usize| {
            let (bound, value) = (probe.bound(entry), from.theta[entry]);
            if direction[entry] < 0.0 { value <= bound.low } else { value >= bound.high }
        };
        let free = (0..direction.len()).filter(|entry| !is_blocked(*entry));
        let slope: f64 = free.map(|entry| from.gradient[entry] * direction[entry]).sum();
        let first = Sample { point: from.clone(), distance: 0.0, slope };
        let mut line = Line { probe, direction, first, steepest: slope };
        let (last, end) = if slope < 0.0 { line.follow() } else { (line.first, LineEnd::Turns) };
        let steepening = if slope < 0.0 { line.steepest / slope } else { 1.0 };
        Self { lowest: last.point, distance: last.distance, end, steepening }
    }

    /// The line along which the cost curves down most, if it does along any.
    pub fn curving_down(probe: &mut Probe, from: &Point) -> Option<Self> {
        let axes = Axes::if_affordable(probe, from).filter(Axes::any_curves_down)?;
        let Axis { direction, curvature, slope } = &axes.axes[0];
        Some(Self::new(probe, from, &scaled(direction, slope / curvature)))
    }

    pub fn is_endless(&self) -> bool {
        matches!(self.end, LineEnd::Plunges | LineEnd::Levels)
    }
}

impl Line<'_, '_> {
    fn sample(&mut self, distance: f64) -> Sample {
        let (point, slope) = self.probe.along(&self.first.point.theta, self.direction, distance);
        Sample { point, distance, slope }
    }

    /// How far the nearest bound is, taken a hair long so that a point there rests on it.
    fn to_bound(&self) -> f64 {
        let to_own = |(entry, (value, part)): (usize, (&f64, &f64))| {
            let bound = self.probe.bound(entry);
            (if *part < 0.0 { bound.low } else { bound.high } - value) / part * (1.0 + 1e-12)
        };
        let distances = self.first.point.theta.iter().zip(self.direction).enumerate().map(to_own);
        distances.filter(|distance| *distance > 0.0).fold(f64::INFINITY, f64::min)
    }

    /// A change in cost that is too small to count.
    fn no_change(&self, low: &Sample) -> f64 {
        low.point.rounding() + NO_CHANGE * (self.first.point.cost - low.point.cost).abs()
    }

    fn is_past_bottom(&self, next: &Sample, low: &Sample) -> bool {
        let small = self.no_change(low);
        let slope_allowed = small - low.point.rounding();
        !next.point.has_value()
            || next.point.cost > low.point.cost + small
            || next.slope * next.distance > slope_allowed
    }

    /// Whether the cost fell less between two points than either's slope promised, so that a dip may lie between.
    fn may_hide_dip(&self, next: &Sample, low: &Sample) -> bool {
        let gap = next.distance - low.distance;
        let least_promised = -next.slope.max(low.slope) * gap;
        gap > NEAR_ENOUGH * next.distance
            && low.point.cost - next.point.cost < 0.9 * least_promised - self.no_change(low)
    }

    fn follow(&mut self) -> (Sample, LineEnd) {
        let to_bound = self.to_bound();
        let (mut low, mut last_fall, mut distance) = (self.first.clone(), None, to_bound.min(1.0));
        for count in 0..MOST_POINTS {
            let next = self.sample(distance);
            if next.point.cost == f64::NEG_INFINITY {
                return (low, LineEnd::Plunges);
            }
            if self.is_past_bottom(&next, &low) {
                return self.close_in(low, next);
            }
            if count < CAREFUL_POINTS && self.may_hide_dip(&next, &low) {
                distance = low.distance.midpoint(distance);
                continue;
            }
            self.steepest = self.steepest.min(next.slope);
            let has_fallen = next.point.cost < low.point.cost - self.no_change(&low);
            let is_gentle = next.slope >= LEVEL_ENOUGH * self.first.slope;
            if is_gentle && (count == 0 || distance >= to_bound) {
                return (next, LineEnd::Turns);
            }
            if has_fallen || !is_gentle {
                last_fall = Some(next.clone());
            } else if let Some(last) = last_fall.take_if(|last| distance > FAR * last.distance) {
                return (last, LineEnd::Levels);
            }
            if next.point.theta.iter().any(|value| value.abs() > MAX_SIZE) {
                return (next, if has_fallen { LineEnd::Plunges } else { LineEnd::Unknown });
            }
            if self.probe.is_spent() {
                return (next, LineEnd::Unknown);
            }
            // The less the slope has changed, the further the next point can safely be.
            let change = (next.slope / low.slope - 1.0).abs();
            let growth = if count < CAREFUL_POINTS && change > 0.0 { (0.1 / change).clamp(2.0, FAR) } else { FAR };
            distance = if distance < to_bound { to_bound.min(distance * growth) } else { distance * growth };
            low = next;
        }
        (low, LineEnd::Unknown)
    }

    /// Finds the bottom between a point before it and one past it.
    fn close_in(&mut self, mut low: Sample, mut high: Sample) -> (Sample, LineEnd) {
        for _ in 0..CAREFUL_POINTS {
            let is_as_low = high.point.cost <= low.point.cost + low.point.rounding();
            if is_as_low && high.slope.abs() <= -LEVEL_ENOUGH * self.first.slope {
                return (high, LineEnd::Turns);
            }
            if high.distance - low.distance <= NEAR_ENOUGH * low.distance {
                break;
            }
            // Halving the ratio of the distances narrows a gap of many decades quickly.
            let between =
                if low.distance > 0.0 { low.distance.sqrt() * high.distance.sqrt() } else { high.distance / 8.0 };
            let next = self.sample(between);
            if self.is_past_bottom(&next, &low) {
                high = next;
            } else {
                self.steepest = self.steepest.min(next.slope);
                low = next;
            }
            if self.probe.is_spent() {
                return (low, LineEnd::Unknown);
            }
        }
        (low, if high.point.cost.is_nan() { LineEnd::Edge } else { LineEnd::Turns })
    }
}
