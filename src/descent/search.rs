//! The methods that ask the whole cost more than its gradient before they move.

use super::{Search, Settings};

/// A step as it was tried.
pub(super) struct Tried {
    pub to: Vec<f64>,
    pub rate: f64,
    /// How many points were refused on the way. Only double-halve ends on a refusal, and then it stays put.
    pub refused: u32,
}

impl Search {
    /// Tries a step from θ, with gradient `g`, at the rate η. `None` where the update has no value.
    pub(super) fn step(
        self,
        settings: &Settings,
        (theta, g, cost): (&[f64], &[f64], f64),
        mut rate: f64,
        mut cost_at: impl FnMut(&[f64]) -> f64,
    ) -> Option<Tried> {
        g.iter().all(|slope| slope.is_finite()).then_some(())?;
        // A point with no value counts as a rise.
        let mut cost_at = |point: &[f64]| Some(cost_at(point)).filter(|cost| cost.is_finite()).unwrap_or(f64::INFINITY);
        match self {
            Self::Newton => {
                let direction = settings.objective.newton_direction(theta, g)?;
                Some(Tried { to: settings.stepped(theta, &direction, rate), rate, refused: 0 })
            }
            Self::DoubleHalve => {
                let to = settings.stepped(theta, g, rate);
                Some(Tried { refused: u32::from(cost_at(&to) >= cost), to, rate })
            }
            Self::Backtracking => (0..).find_map(|refused| {
                let to = settings.stepped(theta, g, rate);
                if to == theta || cost_at(&to) <= cost - Self::enough(theta, g, &to) {
                    return Some(Tried { to, rate, refused });
                }
                rate /= 2.0;
                None
            }),
        }
    }

    /// The fall in cost that backtracking asks of a step: 10⁻⁴ η‖g‖², less whatever part of the step a bound cuts off.
    pub fn enough(theta: &[f64], g: &[f64], to: &[f64]) -> f64 {
        1e-4 * g.iter().zip(theta.iter().zip(to)).map(|(g, (from, to))| g * (from - to)).sum::<f64>()
    }

    /// Double-halve's rate after a try at `rate`.
    pub(super) fn doubled_or_halved(rate: f64, refused: u32) -> f64 {
        if refused == 0 { (rate * 2.0).min(f64::MAX) } else { rate / 2.0 }
    }
}
