//! Second derivatives: how sharply the cost bends, and in which directions.

use nalgebra::{DMatrix, DVector};

use super::Objective;
use crate::formula::Lanes;

/// The Hessian at a point, with its eigenvalues and eigenvectors.
#[derive(Clone, Debug)]
pub struct Curvature {
    /// From least to greatest.
    pub values: Vec<f64>,
    /// The direction of each value, at length 1.
    pub directions: Vec<Vec<f64>>,
    pub(super) hessian: DMatrix<f64>,
}

impl Curvature {
    fn new(hessian: DMatrix<f64>) -> Option<Self> {
        // The decomposition would never return from a NaN.
        hessian.iter().all(|entry| entry.is_finite()).then_some(())?;
        let eigen = hessian.clone().try_symmetric_eigen(f64::EPSILON, 100_000)?;
        let mut order: Vec<usize> = (0..hessian.nrows()).collect();
        order.sort_by(|a, b| eigen.eigenvalues[*a].total_cmp(&eigen.eigenvalues[*b]));
        Some(Self {
            values: order.iter().map(|index| eigen.eigenvalues[*index]).collect(),
            directions: order.iter().map(|index| eigen.eigenvectors.column(*index).iter().copied().collect()).collect(),
            hessian,
        })
    }

    pub fn least(&self) -> f64 {
        self.values[0]
    }

    pub fn greatest(&self) -> f64 {
        self.values[self.values.len() - 1]
    }

    /// The second derivative along two parameters.
    pub fn entry(&self, row: usize, column: usize) -> f64 {
        self.hessian[(row, column)]
    }

    /// The curvature along just these parameters, of which there is at least one, with the others held still.
    pub fn along(&self, parameters: &[usize]) -> Option<Self> {
        Self::new(self.hessian.select_rows(parameters).select_columns(parameters))
    }

    /// 2/λmax: the limit on the rate of plain descent over all rows.
    pub fn max_stable_rate(&self) -> Option<f64> {
        Some(2.0 / self.greatest()).filter(|rate| *rate > 0.0 && rate.is_finite())
    }

    /// The curvature once each parameter is in units that make its own entries near 1, so that a small value means
    /// a flat direction and not a small unit.
    pub(super) fn balanced(&self) -> Option<Self> {
        let size = self.values.len();
        let unit = |index: usize| {
            let (own, row) = (self.entry(index, index).abs(), self.hessian.row(index).amax());
            if own > 1e-30 * row { own.sqrt() } else { row.sqrt().max(1e-150) }
        };
        let units: Vec<f64> = (0..size).map(unit).collect();
        Self::new(DMatrix::from_fn(size, size, |row, column| self.entry(row, column) / units[row] / units[column]))
    }

    /// H⁻¹g, unless the Hessian is singular.
    pub fn divide(&self, gradient: &[f64]) -> Option<Vec<f64>> {
        let balanced = self.balanced()?;
        let largest = balanced.greatest().max(-balanced.least());
        balanced.values.iter().all(|value| value.abs() > FLAT * largest).then_some(())?;
        Some(self.hessian.clone().lu().solve(&DVector::from_column_slice(gradient))?.as_slice().to_vec())
    }
}

/// A balanced curvature this far below the largest is rounding error.
pub(super) const FLAT: f64 = 1e-13;

impl Objective {
    /// The curvature of the cost over all rows, if it has a value here.
    pub fn curvature(&self, theta: &[f64]) -> Option<Curvature> {
        let compute = || Curvature::new(self.hessian(theta));
        if self.is_quadratic() { self.curvature.get_or_init(compute).clone() } else { compute() }
    }

    pub fn max_stable_rate(&self, theta: &[f64]) -> Option<f64> {
        self.curvature(theta)?.max_stable_rate()
    }

    pub(super) fn newton_direction(&self, theta: &[f64], gradient: &[f64]) -> Option<Vec<f64>> {
        self.curvature(theta)?.divide(gradient)
    }

    fn hessian(&self, theta: &[f64]) -> DMatrix<f64> {
        let size = theta.len();
        let from_triangle = |entries: &[f64]| {
            DMatrix::from_fn(size, size, |row, column| {
                entries[row.max(column) * (row.max(column) + 1) / 2 + row.min(column)]
            })
        };
        let mut hessian = self
            .whole
            .as_ref()
            .map_or_else(|| DMatrix::zeros(size, size), |term| from_triangle(&term.hessian().at(theta)));
        if let Some(data) = &self.data {
            let summed = data.factor(size).map(|factor| factor.hessian()).unwrap_or_else(|| {
                let mut entries = vec![0.0; size * (size + 1) / 2];
                Lanes::new(data.term.hessian(), size).sum(theta, &data.rows.columns, data.rows.all(), &mut entries);
                from_triangle(&entries)
            });
            hessian += summed / data.divisor(data.rows.count);
        }
        hessian
    }
}
