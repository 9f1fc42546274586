//! Least squares by one QR factorisation of `[X y]`, folded over blocks of rows. The triangle that is left gives the
//! optimum, the curvature, and a cost and gradient that take no longer for more rows. (XᵀX would be quicker
//! to build, but loses the cost's digits near a good fit.)

use nalgebra::{DMatrix, DVector};

use crate::formula::{add_scaled, dot};

#[derive(Clone, Debug)]
pub struct Factor {
    /// Upper triangular, with a column for each parameter and then one for the target.
    r: DMatrix<f64>,
}

/// Columns count as redundant where some mix of them, each scaled to length 1, is shorter than this.
const REDUNDANT: f64 = 1e-12;

impl Factor {
    pub fn new(parameters: usize) -> Self {
        Self { r: DMatrix::zeros(parameters + 1, parameters + 1) }
    }

    /// Takes in more rows, by column: what multiplies each parameter, and then the model's value at θ = 0.
    pub fn add_rows(&mut self, entries: &[&[f64]], targets: &[f64]) {
        let mut columns: Vec<Vec<f64>> = entries.iter().map(|values| values.to_vec()).collect();
        if let Some(offsets) = columns.last_mut() {
            offsets.iter_mut().zip(targets).for_each(|(offset, target)| *offset = target - *offset);
        }
        self.fold(&mut columns);
    }

    /// Takes in more rows of `[X y]`, given by column, and uses them up. One Householder reflection for each column
    /// moves what is left of it into the triangle's diagonal.
    fn fold(&mut self, mut columns: &mut [Vec<f64>]) {
        for pivot in 0..self.r.ncols() {
            let Some((below, rest)) = columns.split_first_mut() else { return };
            let (top, squares) = (self.r[(pivot, pivot)], dot(below, below));
            if squares != 0.0 {
                let diagonal = -(top * top + squares).sqrt().copysign(top);
                self.r[(pivot, pivot)] = diagonal;
                // The mirror's normal is `head` in the triangle's row, and then `below`.
                let head = top - diagonal;
                for (column, values) in (pivot + 1..).zip(&mut *rest) {
                    let share = (self.r[(pivot, column)] + dot(below, values) / head) / diagonal;
                    self.r[(pivot, column)] += share * head;
                    add_scaled(values, share, below);
                }
            }
            columns = rest;
        }
    }

    /// ½‖Xθ − y‖². Its gradient is written too, unless that is empty.
    pub fn cost(&self, theta: &[f64], gradient: &mut [f64]) -> f64 {
        let (last, mut cost) = (theta.len(), 0.0);
        gradient.fill(0.0);
        for row in 0..=last {
            let error =
                (row..last).map(|column| self.r[(row, column)] * theta[column]).sum::<f64>() - self.r[(row, last)];
            cost += 0.5 * error * error;
            for (column, slope) in gradient.iter_mut().enumerate().skip(row) {
                *slope += self.r[(row, column)] * error;
            }
        }
        cost
    }

    /// XᵀX.
    pub fn hessian(&self) -> DMatrix<f64> {
        let x = self.r.columns(0, self.r.ncols() - 1);
        x.tr_mul(&x)
    }

    /// The share of the target's length that no θ can fit.
    pub fn misfit(&self) -> f64 {
        let target = self.r.column(self.r.ncols() - 1);
        target[target.len() - 1].abs() / target.norm().max(f64::MIN_POSITIVE)
    }

    /// The θ with the least error, or the parameters whose columns are redundant.
    pub fn solve(&self) -> Result<Vec<f64>, Vec<usize>> {
        let parameters = self.r.ncols() - 1;
        let x = self.r.view((0, 0), (parameters, parameters));
        let lengths: Vec<f64> = x.column_iter().map(|column| column.norm()).collect();
        let scaled = DMatrix::from_fn(parameters, parameters, |row, column| {
            x[(row, column)] / lengths[column].max(f64::MIN_POSITIVE)
        });
        // The decomposition would never return from a NaN.
        let finite = self.r.iter().chain(&lengths).all(|value| value.is_finite());
        let svd = finite.then(|| scaled.try_svd(false, true, f64::EPSILON, 10_000)).flatten().ok_or(Vec::new())?;
        let (least, length) = svd.singular_values.argmin();
        if let Some(mixes) = svd.v_t.filter(|_| length < REDUNDANT) {
            return Err((0..parameters).filter(|parameter| mixes[(least, *parameter)].abs() > 1e-6).collect());
        }
        let target = self.r.column(parameters);
        let theta: DVector<f64> = x.solve_upper_triangular(&target.rows(0, parameters)).ok_or(Vec::new())?;
        // What rounding leaves of a true 0 reads better as 0.
        let noise = 4.0 * f64::EPSILON * target.norm();
        Ok(theta
            .iter()
            .zip(lengths)
            .map(|(value, length)| if (value * length).abs() <= noise { 0.0 } else { *value })
            .collect())
    }
}
