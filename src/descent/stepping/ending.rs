//! Why a run ends.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::state::Step;
use crate::descent::{MAX_SIZE, Settings, word};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum Status {
    /// Its steps are used.
    Finished,
    /// A step was shorter than `tolerance`.
    Converged,
    /// A parameter would pass 1e100 in size, or the cost or gradient would overflow.
    Diverged,
    /// The formula, its slope or the update has no value at the next point.
    Undefined,
}

impl Status {
    pub fn name(self) -> String {
        word(&self)
    }

    pub fn is_failure(self) -> bool {
        matches!(self, Self::Diverged | Self::Undefined)
    }
}

#[derive(Clone, Debug, PartialEq)]
pub enum Ending {
    Finished,
    Converged,
    /// The next step cannot be taken, and the run rests on the last good one.
    Failed(Failure),
}

#[derive(Clone, Debug, PartialEq)]
pub enum Failure {
    /// This entry of θ would pass [`MAX_SIZE`]. In a written rule, this line assigns it.
    TooLarge { parameter: usize, line: Option<usize> },
    /// The cost or its gradient would be too large to hold.
    Overflow,
    /// The cost has no value where the step would land. The operation comes with its numbers: `sqrt(-0.7)`.
    NoCost { landing: Vec<f64>, operation: String },
    /// The slope has no value where the run rests.
    NoSlope { operation: String },
    /// The rate formula gives a negative number, or with `None` no number at all.
    NoRate { rate: Option<f64> },
    /// Newton's method has no curvature to divide by, in some direction.
    Singular,
    /// A line of the rule, counted from 1, needs an operation that has no value, or with `None` overflows.
    InRule { line: usize, operation: Option<String> },
}

impl Ending {
    pub fn status(&self) -> Status {
        match self {
            Self::Finished => Status::Finished,
            Self::Converged => Status::Converged,
            Self::Failed(Failure::TooLarge { .. } | Failure::Overflow | Failure::InRule { operation: None, .. }) => {
                Status::Diverged
            }
            Self::Failed(_) => Status::Undefined,
        }
    }
}

impl Failure {
    /// Why the step, which is known to be bad, cannot be taken.
    pub(super) fn of(settings: &Settings, step: &Step) -> Self {
        let (before, rate, landing) = (&step.before, step.after.rate, &step.after.parameters);
        let no_value = |theta, with_slopes| settings.objective.breakdown(theta, with_slopes)?.0.operation;
        if !(0.0..f64::INFINITY).contains(&rate) {
            return Self::NoRate { rate: rate.is_finite().then_some(rate) };
        }
        if step.gradient().iter().any(|slope| !slope.is_finite()) {
            return no_value(&before.parameters, true).map_or(Self::Overflow, |operation| Self::NoSlope { operation });
        }
        if let Some(rule) = settings.rule()
            && let Some((line, operation)) = rule.breakdown(&before.parameters, &before.memory, &step.inputs(settings))
            && (operation.is_some() || settings.built_in().is_none())
        {
            return Self::InRule { line: rule.lines[line].line, operation };
        }
        if let Some(parameter) = landing.iter().position(|value| value.abs() > MAX_SIZE) {
            let lines = settings
                .rule()
                .filter(|_| settings.built_in().is_none())
                .map(|rule| rule.lines.iter().zip(&rule.assigned));
            let mut assigning =
                lines.into_iter().flatten().filter(|(_, own)| own.iter().any(|own| own.entries().contains(&parameter)));
            return Self::TooLarge { parameter, line: assigning.next_back().map(|(line, _)| line.line) };
        }
        if settings.search().is_some() && landing.iter().any(|value| value.is_nan()) {
            return Self::Singular;
        }
        no_value(landing, false)
            .map_or(Self::Overflow, |operation| Self::NoCost { landing: landing.clone(), operation })
    }
}
