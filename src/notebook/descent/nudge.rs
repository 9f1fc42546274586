//! The round numbers that an arrow key goes between.

use crate::descent::{Key, Settings};
use crate::notation::digits;

/// One decade of values that are each about a fifth above the last.
const DECADE: [f64; 12] = [1.0, 1.2, 1.5, 2.0, 2.5, 3.0, 4.0, 5.0, 6.0, 7.0, 8.0, 9.0];
/// Shares such as momentum, whose effect changes fastest near 1.
const SHARES: [f64; 20] =
    [0.0, 0.1, 0.2, 0.3, 0.4, 0.5, 0.6, 0.7, 0.75, 0.8, 0.85, 0.9, 0.92, 0.94, 0.96, 0.98, 0.99, 0.995, 0.999, 0.9999];

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Spacing {
    /// Equal moves of this size, through 0.
    Even(f64),
    /// Moves in proportion to the value, which stays above 0.
    Proportional,
    /// The same in whole numbers, down to 0.
    Whole,
    Share,
}

impl Spacing {
    /// The spacing for a setting that stands at this value.
    pub fn of(key: &str, value: f64, settings: &Settings) -> Self {
        let default = settings.built_in().and_then(|method| method.keys.get(key));
        match Key::find(key).map(|key| key.name) {
            Some("steps" | "batch") => Self::Whole,
            Some("seed") => Self::Even(1.0),
            Some("start" | "constants") if value == 0.0 => Self::Even(0.1),
            // The second digit moves.
            Some("start" | "constants") => Self::Even(10_f64.powf(value.abs().log10().floor() - 1.0)),
            _ if default.is_some_and(|default| *default >= 0.1) => Self::Share,
            _ => Self::Proportional,
        }
    }

    /// The next value above this one, or below it.
    pub fn next(self, value: f64, is_up: bool) -> f64 {
        let rising: Vec<f64> = match self {
            Self::Even(amount) => return multiple_near(if is_up { value + amount } else { value - amount }, amount),
            Self::Proportional if value <= 0.0 => vec![1e-8],
            Self::Proportional => around(value),
            Self::Whole => [0.0].into_iter().chain(around(value.max(1.0)).into_iter().map(f64::round)).collect(),
            Self::Share => SHARES.into(),
        };
        let mut rising = rising.into_iter();
        if is_up { rising.find(|next| *next > value) } else { rising.rfind(|next| *next < value) }.unwrap_or(value)
    }
}

/// The values in this one's decade and in those on each side.
fn around(value: f64) -> Vec<f64> {
    let power = value.log10().floor() as i32;
    let values = (power - 1..=power + 1).flat_map(|power| DECADE.map(|lead| format!("{lead}e{power}").parse().ok()));
    values.flatten().collect()
}

/// The largest of … 0.1, 0.2, 0.5, 1, 2, 5 … that is not above the limit.
pub fn round_below(limit: f64) -> f64 {
    let decade = 10_f64.powf(limit.log10().floor());
    decade * [5.0, 2.0].into_iter().find(|times| decade * times <= limit).unwrap_or(1.0)
}

/// The nearest multiple of the amount, without the stray last digits that binary fractions leave.
pub fn multiple_near(value: f64, amount: f64) -> f64 {
    let multiple = (value / amount).round() * amount;
    digits(multiple, 12).parse().unwrap_or(multiple)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_spacing_has_a_round_neighbour_on_each_side() {
        let cases = [
            (Spacing::Proportional, 0.1, [0.09, 0.12]),
            (Spacing::Proportional, 0.037, [0.03, 0.04]),
            (Spacing::Whole, 1.0, [0.0, 2.0]),
            (Spacing::Whole, 100.0, [90.0, 120.0]),
            (Spacing::Share, 0.9, [0.85, 0.92]),
            (Spacing::Share, 0.9999, [0.999, 0.9999]),
            (Spacing::Even(0.1), 0.2, [0.1, 0.3]),
            (Spacing::Even(0.1), 0.0, [-0.1, 0.1]),
        ];
        for (spacing, value, neighbours) in cases {
            assert_eq!([false, true].map(|is_up| spacing.next(value, is_up)), neighbours);
        }
    }
}
