//! An objective's second derivatives.

use nalgebra::DMatrix;

use super::cost::Objective;
use super::curvature::Curvature;
use super::term::{Amount, Term};
use crate::descent::FEW_PARAMETERS;
use crate::formula::{Columns, Rows, Shape};

impl Objective {
    /// The curvature of the cost over all rows, if it has a value here and the parameters are few.
    pub fn curvature(&self, theta: &[f64]) -> Option<Curvature> {
        let compute = || (theta.len() <= FEW_PARAMETERS).then(|| Curvature::new(self.hessian(theta))).flatten();
        if self.is_quadratic() { self.curvature.get_or_init(compute).clone() } else { compute() }
    }

    pub fn max_stable_rate(&self, theta: &[f64]) -> Option<f64> {
        self.curvature(theta)?.max_stable_rate()
    }

    /// Whether the cost is known to be convex, so that any minimum is the lowest.
    pub fn is_convex(&self) -> bool {
        let zeros = vec![0.0; self.names().len()];
        match self.is_quadratic().then(|| self.curvature(&zeros)).flatten() {
            Some(curvature) => curvature.least() >= -1e-12 * curvature.greatest().abs(),
            None => self.terms().all(|(term, columns)| self.graph.is_convex(term.of_row, columns)),
        }
    }

    /// The second derivatives. Their price grows with the square of the parameters.
    pub fn hessian(&self, theta: &[f64]) -> DMatrix<f64> {
        let mut hessian = match &self.whole {
            Some(term) => self.hessian_of(term, theta, &[], Rows::First(1), Amount::Few),
            None => DMatrix::zeros(theta.len(), theta.len()),
        };
        if let Some(data) = &self.data {
            let (rows, amount) = (data.rows.all(), data.term.amount(data.rows.count.max(2)));
            let summed = self.factor().map(|factor| factor.hessian());
            let summed = summed.unwrap_or_else(|| self.hessian_of(&data.term, theta, &data.rows.columns, rows, amount));
            hessian += summed / data.divisor(data.rows.count);
        }
        hessian
    }

    /// Each entry of the gradient is differentiated along the parameters up to its own, which gives the lower triangle.
    fn hessian_of(&self, term: &Term, theta: &[f64], columns: &Columns, rows: Rows, amount: Amount) -> DMatrix<f64> {
        let compile = || {
            let (mut graph, mut outputs) = ((*self.graph).clone(), Vec::new());
            for (index, slopes) in term.slopes.iter().enumerate() {
                for entry in 0..graph.shape(*slopes).size() {
                    let slope = graph.slice(*slopes, entry, Shape::Number);
                    outputs.extend(graph.gradient(slope, &self.inputs[..=index]));
                }
            }
            term.compile(&graph, &outputs, amount)
        };
        let mut program = term.hessian.get_or_init(compile).clone();
        program.inputs().copy_from_slice(theta);
        program.run(columns, rows);

        let (mut hessian, mut output) = (DMatrix::zeros(theta.len(), theta.len()), 0);
        for (index, own) in self.parameters().iter().enumerate() {
            for row in own.entries() {
                for other in &self.parameters()[..=index] {
                    for (column, value) in other.entries().zip(program.output(output)) {
                        (hessian[(row, column)], hessian[(column, row)]) = (*value, *value);
                    }
                    output += 1;
                }
            }
        }
        hessian
    }
}
