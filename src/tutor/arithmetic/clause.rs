//! One piece of worked arithmetic, with enough digits in it that it adds up as it is shown.

use std::cell::Cell;

use crate::formula::calculate;
use crate::notation::{Charset, Line, Role, digits, width, with_symbols};

/// The significant digits of the screen, and of a float.
pub const FEWEST_DIGITS: usize = 4;
const MOST_DIGITS: usize = 17;
/// Where more digits than this cancel, the result is mostly rounding, and showing where it comes from would teach nothing.
const CANCELLED: usize = 9;
/// The columns that are kept for a number that changes from step to step, so that the layout need not change with it.
const NUMBER_COLUMNS: usize = 7;

/// Writes numbers to some precision, and counts the columns by which they may grow at another step.
pub struct Figures {
    digits: usize,
    slack: Cell<usize>,
}

impl Figures {
    pub fn new(digits: usize) -> Self {
        Self { digits, slack: Cell::new(0) }
    }

    pub fn number(&self, value: f64) -> String {
        self.precise(value, FEWEST_DIGITS)
    }

    /// A number with at least so many digits.
    pub fn precise(&self, value: f64, least: usize) -> String {
        self.keep(digits(value, self.digits.max(least)), NUMBER_COLUMNS + least - FEWEST_DIGITS)
    }

    /// A number that follows an operator.
    pub fn operand(&self, value: f64) -> String {
        let text = self.constant(value);
        self.keep(if value < 0.0 { format!("({text})") } else { text }, NUMBER_COLUMNS + 1)
    }

    /// A number that is the same at every step.
    pub fn constant(&self, value: f64) -> String {
        digits(value, self.digits)
    }

    fn keep(&self, text: String, columns: usize) -> String {
        self.slack.set(self.slack.get() + columns.saturating_sub(width(&text)));
        text
    }
}

/// The digits that show a change from one number to another.
pub fn digits_to_tell(from: f64, to: f64) -> usize {
    let lost = (from.abs().max(to.abs()) / (to - from).abs()).log10().ceil();
    if lost.is_finite() { (lost as usize + 1).clamp(FEWEST_DIGITS, MOST_DIGITS) } else { FEWEST_DIGITS }
}

#[derive(Clone, Debug, Default)]
pub struct Clause {
    pub line: Line,
    /// How much wider it may be at another step.
    pub slack: usize,
}

impl Clause {
    pub fn text(text: impl AsRef<str>, role: Role) -> Self {
        Self { line: Line::new(with_symbols(text.as_ref()), role), slack: 0 }
    }

    pub fn plain(text: impl AsRef<str>) -> Self {
        Self::text(text, Role::Plain)
    }

    pub fn written(digits: usize, role: Role, write: impl Fn(&Figures) -> String) -> Self {
        let figures = Figures::new(digits);
        Self { line: Line::new(write(&figures), role), slack: figures.slack.get() }
    }

    pub fn value(value: f64) -> Self {
        Self::written(FEWEST_DIGITS, Role::Plain, |figures| figures.number(value))
    }

    /// The values, with commas between them.
    pub fn list(values: impl Iterator<Item = f64>) -> Self {
        values.map(Self::value).reduce(|all, next| all.then(", ").and(next)).unwrap_or_default()
    }

    /// `sum = result`, or `None` if no number of digits makes that so. The result has `digits` digits, and the sum as
    /// few as bring it within one of the result's last.
    pub fn checked(result: f64, digits: usize, role: Role, sum: impl Fn(&Figures) -> String) -> Option<Self> {
        let shown: f64 = Figures::new(digits).constant(result).parse().ok()?;
        let last_digit = 10_f64.powf(shown.abs().log10().floor() + 1.0 - digits as f64);
        // Below ten million every whole digit is shown.
        let last_digit = if shown.abs() < 1e7 { last_digit.min(1.0) } else { last_digit };
        let leeway = 1.001 * last_digit + 1e-15 * shown.abs();
        let adds_up = |clause: &Self| {
            calculate(&clause.line.text().replace('√', "sqrt")).is_ok_and(|value| (value - shown).abs() <= leeway)
        };
        let written = |digits| Self::written(digits, Role::Plain, &sum);
        let needed = (FEWEST_DIGITS..=MOST_DIGITS).find(|digits| adds_up(&written(*digits)))?;
        let sum = if needed > digits + CANCELLED { written(digits).then(" ≈ ") } else { written(needed).then(" = ") };
        Some(sum.and(Self::written(FEWEST_DIGITS, role, |figures| figures.precise(result, digits))))
    }

    /// [`Clause::checked`], or else the result alone.
    pub fn sum(result: f64, sum: impl Fn(&Figures) -> String) -> Self {
        Self::checked(result, FEWEST_DIGITS, Role::Plain, sum).unwrap_or_else(|| Self::value(result))
    }

    #[must_use]
    pub fn and(self, other: Self) -> Self {
        Self { line: self.line.join(&other.line), slack: self.slack + other.slack }
    }

    #[must_use]
    pub fn then(self, text: impl AsRef<str>) -> Self {
        self.and(Self::plain(text))
    }

    /// The columns to keep for it.
    pub fn columns(&self, charset: Charset) -> usize {
        self.line.spelled(charset).width() + self.slack
    }
}
