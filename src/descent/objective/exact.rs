//! Answers in closed form: the minimum of a quadratic cost, and standardized parameters in their original units.

use rand::Rng;

use super::cost::{Feature, Objective};
use super::curvature::FLAT;
use super::least_squares::Factor;
use super::minimum::{Exact, NoExact};
use crate::data::stream;
use crate::descent::FEW_PARAMETERS;
use crate::formula::Rows;

impl Objective {
    /// The minimum with no regard to bounds.
    pub(in crate::descent) fn exact(&self) -> Result<&Exact, NoExact> {
        let solve = || {
            let parameters = self.minimum()?;
            let cost = self.cost(&parameters);
            // A perfect fit leaves only rounding, which reads better as 0.
            let perfect = self.data.is_some() && cost.abs() < 1e-26 * self.cost(&vec![0.0; parameters.len()]).abs();
            let cost = if perfect { 0.0 } else { cost };
            if cost.is_finite() { Ok(Exact { parameters, cost }) } else { Err(NoExact::NoMinimum) }
        };
        self.exact.get_or_init(solve).as_ref().map_err(NoExact::clone)
    }

    fn minimum(&self) -> Result<Vec<f64>, NoExact> {
        if !self.is_quadratic() {
            return Err(NoExact::NotQuadratic);
        }
        let mut theta = vec![0.0; self.names().len()];
        if theta.len() > FEW_PARAMETERS {
            return Err(NoExact::TooManyParameters);
        }
        let redundant = |indices: Vec<usize>| match indices.is_empty() {
            true => NoExact::NoMinimum,
            false => NoExact::Redundant(indices.into_iter().map(|index| self.names()[index].clone()).collect()),
        };
        if let Some(factor) = self.factor().filter(|_| self.whole.is_none()) {
            return factor.solve().map_err(redundant);
        }
        let curvature = self.curvature(&theta).ok_or(NoExact::NoMinimum)?;
        let balanced = curvature.balanced().ok_or(NoExact::NoMinimum)?;
        let flat = FLAT * balanced.greatest().abs();
        if balanced.least() <= flat {
            let gradient = self.gradient(&theta);
            let size = gradient.iter().fold(0.0, |size, slope| slope.abs().max(size));
            let tilted = |(value, direction): (&f64, &Vec<f64>)| {
                *value <= FLAT * curvature.greatest().abs()
                    && direction.iter().zip(&gradient).map(|(part, slope)| part * slope).sum::<f64>().abs()
                        > 1e-9 * size
            };
            if balanced.least() < -flat || curvature.values.iter().zip(&curvature.directions).any(tilted) {
                return Err(NoExact::NoMinimum);
            }
            return Err(redundant(
                (0..theta.len()).filter(|index| balanced.directions[0][*index].abs() > 1e-6).collect(),
            ));
        }
        // One Newton step lands on the minimum; two more remove its rounding.
        for _ in 0..3 {
            let step = curvature.divide(&self.gradient(&theta)).ok_or(NoExact::NoMinimum)?;
            theta.iter_mut().zip(step).for_each(|(value, step)| *value -= step);
        }
        Ok(theta)
    }

    /// After `standardize`, the parameters that give the same predictions from the raw columns, where the model is
    /// linear in its parameters and such values exist.
    pub fn original_units(&self, theta: &[f64]) -> Option<Vec<f64>> {
        let fit = self.fit().filter(|_| self.problem.keys.standardize == Some(true))?;
        let (mut linear, features) = (fit.linear()?, fit.features());
        // Two linear models that agree at this many scattered points agree everywhere.
        let (points, mut scatter) = (2 * theta.len() + 16, stream(0, 0));
        let mut column = |feature: usize| {
            let (range, values) = (fit.ranges()[feature], fit.column(feature));
            let value = |_| match f64::from(scatter.next_u32()) / f64::from(u32::MAX) {
                share if features[feature].scale.is_some() => range.low + (range.high - range.low) * share,
                share => values[(share * (values.len() - 1) as f64).round() as usize],
            };
            (0..points).map(value).collect::<Vec<f64>>()
        };
        let scaled: Vec<Vec<f64>> = (0..features.len()).map(&mut column).collect();
        let undone = |(feature, values): (&Feature, &Vec<f64>)| {
            values
                .iter()
                .map(|value| feature.scale.map_or(*value, |scale| scale.undo(*value)))
                .collect::<Vec<f64>>()
                .into()
        };
        let raw: Vec<_> = features.iter().zip(&scaled).map(undone).collect();
        let predictions = fit.values_at(None, theta, scaled)?.values;

        let (mut factor, mut done) = (Factor::new(theta.len()), 0);
        linear.each_block(&raw, Rows::First(points), |entries| {
            factor.add_rows(entries, &predictions[done..]);
            done += entries[0].len();
        });
        factor.solve().ok().filter(|_| factor.misfit() < 1e-7)
    }
}
