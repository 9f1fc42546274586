//! Answers in closed form: the minimum of a quadratic cost, and standardized parameters in their original units.

use rand::Rng;

use super::Objective;
use super::curvature::FLAT;
use super::least_squares::Factor;
use crate::data::stream;
use crate::notation::list;

#[derive(Clone, Debug, PartialEq)]
pub struct Exact {
    pub parameters: Vec<f64>,
    pub cost: f64,
}

#[derive(Clone, Debug, PartialEq)]
pub enum NoExact {
    NotQuadratic,
    /// The cost falls without end in some direction.
    NoMinimum,
    /// Many points are equally low, since these parameters can make up for each other, or this one has no effect.
    Redundant(Vec<String>),
    OutOfBounds,
}

impl NoExact {
    /// Why there is no exact minimum, as a clause.
    pub fn reason(&self, has_data: bool) -> String {
        match (self, has_data) {
            (Self::NotQuadratic, _) => "the cost is not quadratic, so no formula gives its minimum".to_owned(),
            (Self::NoMinimum, _) => "the cost falls without end in some direction".to_owned(),
            (Self::OutOfBounds, _) => "the cost's own minimum lies outside the bounds".to_owned(),
            (Self::Redundant(names), _) if names.len() == 1 => {
                format!("{} has no effect on the cost, so any value of it is as good", names[0])
            }
            (Self::Redundant(names), true) => {
                format!(
                    "{} can make up for each other (a column is constant or repeats others, or rows are too few), so many fits tie",
                    list(names, "and")
                )
            }
            (Self::Redundant(names), false) => {
                format!("{} can make up for each other, so many points are equally low", list(names, "and"))
            }
        }
    }
}

impl Objective {
    /// The minimum with no regard to bounds.
    pub(super) fn exact(&self) -> Result<&Exact, NoExact> {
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
        let redundant = |indices: Vec<usize>| match indices.is_empty() {
            true => NoExact::NoMinimum,
            false => NoExact::Redundant(indices.into_iter().map(|index| self.names()[index].clone()).collect()),
        };
        if let Some(factor) =
            self.data.as_ref().filter(|_| self.whole.is_none()).and_then(|data| data.factor(theta.len()))
        {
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
        let fit = self.fit().filter(|_| self.problem.0.standardize == Some(true))?;
        let (linear, parameters) = (fit.model.linear.as_ref()?, theta.len());
        // Two linear models that agree at this many scattered points agree everywhere.
        let (mut scatter, mut predict) = (stream(0, 0), fit.predictor(theta));
        let mut point = || {
            let inside = fit.ranges().iter().map(|range| {
                range.low + (range.high - range.low) * f64::from(scatter.next_u32()) / f64::from(u32::MAX)
            });
            let scaled: Vec<f64> = inside.take(fit.features().len()).collect();
            let raw = fit
                .features()
                .iter()
                .zip(&scaled)
                .map(|(feature, value)| feature.scale.map_or(*value, |scale| scale.undo(*value)));
            let mut row = linear.at(&std::iter::repeat_n(0.0, parameters).chain(raw).collect::<Vec<_>>());
            row[parameters] = predict(&scaled) - row[parameters];
            row
        };
        let rows: Vec<Vec<f64>> = (0..2 * parameters + 16).map(|_| point()).collect();
        let mut factor = Factor::new(parameters);
        let column = |index: usize| rows.iter().map(|row| row[index]).collect();
        factor.fold(&mut (0..=parameters).map(column).collect::<Vec<_>>());
        factor.solve().ok().filter(|_| factor.misfit() < 1e-7)
    }
}
