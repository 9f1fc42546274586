//! The principal axes of the cost's curvature. Each parameter is first put in the unit that makes its own curvature 1,
//! so that a slight curvature means a flat direction, and not a small unit.

use nalgebra::{DMatrix, DVector};

use super::probe::{Point, Probe};
use crate::descent::FEW_PARAMETERS;
use crate::tutor::vector::{dot, moved};

/// Curvatures are near 1 in these units, so one below this is rounding error, and one above that has a sure sign.
const ROUNDING: f64 = 1e-14;
const CLEAR: f64 = 1e-11;

pub struct Axis {
    pub direction: Vec<f64>,
    pub curvature: f64,
    pub slope: f64,
}

pub struct Axes {
    /// From the least curvature to the greatest. They leave out the parameters that a bound holds.
    pub axes: Vec<Axis>,
    hessian: DMatrix<f64>,
}

impl Axes {
    /// Roughly how long they take to work out, if they can be.
    pub fn nanos(probe: &Probe) -> Option<usize> {
        let size = probe.objective.names().len();
        (size <= FEW_PARAMETERS).then(|| 2000 + size * probe.gradient_nanos + 2 * size.pow(3))
    }

    pub fn if_affordable(probe: &mut Probe, point: &Point) -> Option<Self> {
        (Self::nanos(probe)? <= probe.nanos_left && !probe.objective.has_corners()).then(|| Self::at(probe, point))?
    }

    pub fn at(probe: &mut Probe, point: &Point) -> Option<Self> {
        probe.spend(Self::nanos(probe)?);
        let (hessian, size) = (probe.objective.hessian(&point.theta), point.theta.len());
        let free: Vec<usize> = (0..size).filter(|entry| !probe.is_held(point, *entry)).collect();
        let unit_of = |entry: &usize| {
            let sizes = [hessian[(*entry, *entry)].abs(), hessian.row(*entry).amax(), point.gradient[*entry].powi(2)];
            sizes.into_iter().find(|size| size.is_normal()).unwrap_or(1.0).sqrt()
        };
        let units: Vec<f64> = free.iter().map(unit_of).collect();
        let entry = |row: usize, column: usize| hessian[(free[row], free[column])] / units[row] / units[column];
        let balanced = DMatrix::from_fn(free.len(), free.len(), entry);
        let mut found = Self { axes: Vec::new(), hessian };
        if free.is_empty() {
            return Some(found);
        }
        // The decomposition would never return from a NaN.
        balanced.iter().all(|entry| entry.is_finite()).then_some(())?;
        let eigen = balanced.try_symmetric_eigen(f64::EPSILON, 10_000)?;
        for (curvature, parts) in eigen.eigenvalues.iter().zip(eigen.eigenvectors.column_iter()) {
            let mut direction = vec![0.0; size];
            (0..free.len()).for_each(|index| direction[free[index]] = parts[index] / units[index]);
            found.axes.push(Axis { slope: dot(&point.gradient, &direction), curvature: *curvature, direction });
        }
        found.axes.sort_by(|a, b| a.curvature.total_cmp(&b.curvature));
        Some(found)
    }

    pub fn all_curve_up(&self) -> bool {
        self.axes.iter().all(|axis| axis.curvature > CLEAR)
    }

    pub fn any_curves_down(&self) -> bool {
        self.axes.iter().any(|axis| axis.curvature < -CLEAR)
    }

    /// How far rounding may move the cost if its formula takes large terms from each other, as x² − 2x + 1 does.
    pub fn cancellation(&self, theta: &[f64]) -> f64 {
        let terms = theta.iter().enumerate().map(|(entry, value)| self.hessian[(entry, entry)].abs() * value.powi(2));
        f64::EPSILON * terms.sum::<f64>()
    }

    pub fn curvature_along(&self, direction: &[f64]) -> f64 {
        let direction = DVector::from_column_slice(direction);
        direction.dot(&(&self.hessian * &direction))
    }

    /// Newton's step, with each part taken downhill even where the cost curves down.
    pub fn step_down(&self) -> Vec<f64> {
        self.step(f64::abs)
    }

    /// Newton's own step, to where the slope would be 0.
    pub fn step_to_level(&self) -> Vec<f64> {
        self.step(|curvature| curvature)
    }

    /// The changes in cost along each axis on that step, added up whatever their signs.
    pub fn height_from_level(&self) -> f64 {
        self.axes.iter().map(|axis| axis.slope.powi(2) / axis.curvature.abs().max(ROUNDING) / 2.0).sum()
    }

    fn step(&self, divisor: impl Fn(f64) -> f64) -> Vec<f64> {
        let steepest = self.axes.iter().fold(0.0, |steepest, axis| axis.slope.abs().max(steepest));
        let mut step = vec![0.0; self.hessian.nrows()];
        for axis in &self.axes {
            let length = match axis.curvature.abs() > ROUNDING {
                true => axis.slope / divisor(axis.curvature),
                // A straight slope has no bottom to aim for. A slight one may be rounding error.
                false if axis.slope.abs() > CLEAR.sqrt() * steepest => axis.slope,
                false => 0.0,
            };
            step = moved(&step, &axis.direction, -length);
        }
        step
    }
}
