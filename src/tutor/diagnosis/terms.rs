//! What each weight of a linear model multiplies. That may be a column that the formula has already shifted and scaled.

use crate::descent::{Fit, Scale};
use crate::tutor::vector::{between, dot};

/// So many rows, spread over the table, show which column a term follows.
const ROWS: usize = 16;
/// A term follows a column if their correlation is this near to 1.
const ROUNDING: f64 = 1e-9;

pub struct Terms {
    rows: Vec<u32>,
    /// For each weight, its term in those rows.
    values: Vec<Vec<f64>>,
}

impl Terms {
    /// A model with several scores has none.
    pub fn of(fit: Fit, weights: usize) -> Self {
        let all_rows = fit.targets().len();
        let rows: Vec<u32> = (0..all_rows as u32).step_by(all_rows.div_ceil(ROWS)).collect();
        let at_zero = fit.predictions(&vec![0.0; weights], &rows);
        let term = |weight: usize| {
            let only_this: Vec<f64> = (0..weights).map(|entry| f64::from(entry == weight)).collect();
            between(&at_zero, &fit.predictions(&only_this, &rows))
        };
        let values = if fit.scores() == 1 { (0..weights).map(term).collect() } else { Vec::new() };
        Self { rows, values }
    }

    /// The mean and spread of the term that follows this column, or the column's `own` if none does.
    pub fn rescaled(&self, column: &[f64], own: Scale) -> Scale {
        let column: Vec<f64> = self.rows.iter().map(|row| column[*row as usize]).collect();
        let (column_mean, column) = centred(&column);
        for term in &self.values {
            let (term_mean, term) = centred(term);
            let factor = dot(&term, &column) / dot(&column, &column);
            if factor * dot(&term, &column) > (1.0 - ROUNDING) * dot(&term, &term) {
                return Scale { mean: term_mean + factor * (own.mean - column_mean), sd: factor.abs() * own.sd };
            }
        }
        own
    }
}

/// Their mean, and each less that.
fn centred(values: &[f64]) -> (f64, Vec<f64>) {
    let mean = Scale::of(values).mean;
    (mean, values.iter().map(|value| value - mean).collect())
}
