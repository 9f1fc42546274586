//! Looks for the bottom of the dip that a point is in, by stronger methods than a descent's own.

use nalgebra::{DMatrix, DVector};

use super::axes::Axes;
use super::line::{LineEnd, LineProbe};
use super::probe::{Point, Probe};
use crate::tutor::vector::{between, scaled};

/// A search is done when a round gains under this share of what all the rounds have.
const DONE: f64 = 1e-14;
/// A bottom is strict if Newton's next step is under this share of each parameter's scale.
const SETTLED: f64 = 1e-6;
/// The ellipsoid method's work grows with the fourth power of the parameters, so it takes no more than these.
const MOST_WITH_CORNERS: usize = 10;
/// The radius of its first ellipsoid as a share of each scale, and the share of the gain that it may leave.
const FIRST_RADIUS: f64 = 1e-2;
const ELLIPSOID_DONE: f64 = 1e-7;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum SearchEnd {
    /// The slope is 0, and the cost clearly curves up in every direction.
    StrictBottom,
    /// It finds no way further down, which alone proves nothing.
    Level,
    /// It ends as its last line did.
    Line(LineEnd),
}

#[derive(Clone, Debug)]
pub struct Search {
    pub lowest: Point,
    pub end: SearchEnd,
}

const UNFINISHED: SearchEnd = SearchEnd::Line(LineEnd::Unknown);

impl Search {
    /// `scales` has a typical move for each parameter.
    pub fn new(probe: &mut Probe, from: &Point, scales: &[f64]) -> Self {
        let has_corners = probe.objective.has_corners();
        if has_corners && from.theta.len() <= MOST_WITH_CORNERS {
            Self::by_ellipsoids(probe, from, scales)
        } else if !has_corners && Axes::nanos(probe).is_some_and(|nanos| 2 * nanos <= probe.nanos_left) {
            Self::by_newton(probe, from, scales)
        } else {
            Self::against_gradient(probe, from, scales)
        }
    }

    /// The nanoseconds that are enough to confirm a bottom that is very near.
    pub fn nanos_to_confirm(probe: &Probe) -> usize {
        match probe.objective.names().len() {
            size if probe.objective.has_corners() => 60 * size.pow(2) * probe.gradient_nanos.min(2000),
            _ => 4 * Axes::nanos(probe).unwrap_or(0),
        }
    }

    fn by_newton(probe: &mut Probe, from: &Point, scales: &[f64]) -> Self {
        let (mut lowest, mut idle_rounds) = (from.clone(), 0);
        while !probe.is_spent() {
            let Some(axes) = Axes::at(probe, &lowest) else { return Self::against_gradient(probe, &lowest, scales) };
            let step = axes.step_down();
            let is_settled =
                |entry: usize| step[entry].abs() <= SETTLED * scales[entry].max(1e-3 * lowest.theta[entry].abs());
            let is_strict = axes.all_curve_up() && (0..step.len()).all(is_settled);
            if is_strict && axes.height_from_level() <= lowest.rounding() {
                return Self { lowest: probe.along(&lowest.theta, &step, 1.0).0, end: SearchEnd::StrictBottom };
            }
            let line = LineProbe::new(probe, &lowest, &step);
            let is_idle = lowest.cost - line.lowest.cost <= lowest.rounding() + DONE * (from.cost - lowest.cost);
            idle_rounds = if is_idle { idle_rounds + 1 } else { 0 };
            // Near a strict bottom one step goes all the way, which on x⁴ it does not.
            let has_landed = is_idle || line.distance == 1.0;
            lowest = line.lowest;
            match line.end {
                LineEnd::Turns if is_strict && has_landed => return Self { lowest, end: SearchEnd::StrictBottom },
                // One idle round may only have brought a parameter to its bound.
                LineEnd::Turns if idle_rounds > 1 => return Self { lowest, end: SearchEnd::Level },
                LineEnd::Turns => {}
                end => return Self { lowest, end: SearchEnd::Line(end) },
            }
        }
        Self { lowest, end: UNFINISHED }
    }

    fn against_gradient(probe: &mut Probe, from: &Point, scales: &[f64]) -> Self {
        let downhill = probe.downhill(from);
        if downhill.iter().all(|part| *part == 0.0) {
            return Self { lowest: from.clone(), end: SearchEnd::Level };
        }
        let reach = downhill.iter().zip(scales).map(|(part, scale)| (part / scale).abs()).sum::<f64>();
        let line = LineProbe::new(probe, from, &scaled(&downhill, 1.0 / reach));
        Self {
            lowest: line.lowest,
            end: if line.end == LineEnd::Turns { UNFINISHED } else { SearchEnd::Line(line.end) },
        }
    }

    /// Searches ever larger ellipsoids, until the lowest point in one is well inside it.
    fn by_ellipsoids(probe: &mut Probe, from: &Point, scales: &[f64]) -> Self {
        let (mut lowest, mut radii) = (from.clone(), scaled(scales, FIRST_RADIUS));
        while !probe.is_spent() {
            let (best, is_done) = lowest_in_ellipsoid(probe, &lowest, &radii, from.cost);
            if is_done {
                return Self { lowest: best, end: SearchEnd::Level };
            }
            let line = LineProbe::new(probe, &best, &between(&from.theta, &best.theta));
            if line.end == LineEnd::Plunges {
                return Self { lowest: line.lowest, end: SearchEnd::Line(line.end) };
            }
            (lowest, radii) = (line.lowest, scaled(&radii, 4.0 * line.distance.sqrt().max(1.0)));
        }
        Self { lowest, end: UNFINISHED }
    }
}

/// The ellipsoid method: the slope at the centre rules out half of the ellipsoid, and a smaller one is put round the
/// other half. Unlike a line search, it cannot jam on a corner. Gives the lowest point, and whether it is the bottom.
fn lowest_in_ellipsoid(probe: &mut Probe, from: &Point, radii: &[f64], first_cost: f64) -> (Point, bool) {
    let size = radii.len() as f64;
    let widening = if size > 1.0 { size / (size * size - 1.0).sqrt() } else { 0.0 };
    let mut shape = DMatrix::from_diagonal(&DVector::from_column_slice(radii));
    let (mut centre, mut best, mut first_depth) = (DVector::from_column_slice(&from.theta), from.clone(), None);
    while !probe.is_spent() {
        let outside = (0..radii.len()).find(|entry| !probe.bound(*entry).contains(centre[*entry]));
        let mut cut = DVector::zeros(radii.len());
        if let Some(entry) = outside {
            probe.spend(probe.gradient_nanos);
            cut[entry] = if centre[entry] < probe.bound(entry).low { -1.0 } else { 1.0 };
        } else {
            let point = probe.at(centre.as_slice().to_vec());
            if !point.has_value() {
                probe.spend(usize::MAX);
                break;
            }
            cut.copy_from_slice(&point.gradient);
            if point.cost < best.cost {
                best = point;
            }
        }
        let offsets = between(&from.theta, &best.theta);
        if offsets.iter().zip(radii).any(|(offset, radius)| offset.abs() > 0.7 * radius) {
            break;
        }
        // On a convex cost, nothing in the ellipsoid is further than this below its centre.
        let normal = shape.tr_mul(&cut);
        let depth = normal.norm();
        let enough = ELLIPSOID_DONE * first_depth.get_or_insert(depth).max(first_cost - best.cost) + best.rounding();
        if outside.is_none() && depth <= enough {
            return (best, true);
        }
        let (reach, normal) = (&shape * &normal / depth, normal / depth);
        centre.axpy(-1.0 / (size + 1.0), &reach, 1.0);
        shape.ger(size / (size + 1.0) - widening, &reach, &normal, widening);
    }
    (best, false)
}
