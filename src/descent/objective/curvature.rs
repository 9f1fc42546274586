//! Second derivatives: how sharply the cost bends, and in which directions.

use nalgebra::{DMatrix, DVector};

/// The Hessian at a point, with its eigenvalues and eigenvectors.
#[derive(Clone, Debug)]
pub struct Curvature {
    /// From least to greatest.
    pub values: Vec<f64>,
    /// The direction of each value, at length 1.
    pub directions: Vec<Vec<f64>>,
    hessian: DMatrix<f64>,
}

impl Curvature {
    pub(super) fn new(hessian: DMatrix<f64>) -> Option<Self> {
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
