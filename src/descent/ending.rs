//! Why a run ends.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{MAX_SIZE, Method, Search, Settings, Step};
use crate::formula::{Breakdown, Op};
use crate::notation::{operand, short};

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
        super::typed::word(&self)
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
    /// This parameter would pass [`MAX_SIZE`].
    TooLarge { parameter: usize },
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
    /// The update rule itself has no value, as when it divides 0 by an `epsilon` of 0.
    NoUpdate,
}

impl Ending {
    pub fn status(&self) -> Status {
        match self {
            Self::Finished => Status::Finished,
            Self::Converged => Status::Converged,
            Self::Failed(Failure::TooLarge { .. } | Failure::Overflow) => Status::Diverged,
            Self::Failed(_) => Status::Undefined,
        }
    }
}

impl Failure {
    /// Why the step, which is known to be bad, cannot be taken.
    pub(super) fn of(settings: &Settings, step: &Step) -> Self {
        let (objective, rate, landing) = (&settings.objective, step.after.rate, &step.after.parameters);
        let no_value = |cause: Option<(Breakdown, _)>| {
            cause.filter(|(cause, _)| !cause.overflow).map(|(cause, _)| operation(&cause))
        };
        if !(0.0..f64::INFINITY).contains(&rate) {
            Self::NoRate { rate: rate.is_finite().then_some(rate) }
        } else if step.gradient().iter().any(|slope| !slope.is_finite()) {
            no_value(objective.breakdown(&step.before.parameters, true))
                .map_or(Self::Overflow, |operation| Self::NoSlope { operation })
        } else if let Some(parameter) = landing.iter().position(|value| value.abs() > MAX_SIZE) {
            Self::TooLarge { parameter }
        } else if landing.iter().any(|value| value.is_nan()) {
            if settings.method == Method::Search(Search::Newton) { Self::Singular } else { Self::NoUpdate }
        } else {
            no_value(objective.breakdown(landing, false))
                .map_or(Self::Overflow, |operation| Self::NoCost { landing: landing.clone(), operation })
        }
    }
}

/// The operation with its numbers.
pub(super) fn operation(cause: &Breakdown) -> String {
    let [a, b] = cause.operands;
    match cause.op {
        Op::Divide => format!("{}/{}", short(a), operand(b)),
        Op::Power | Op::WholePower => format!("{}^{}", operand(a), operand(b)),
        op => format!("{}({})", op.function_name(), short(a)),
    }
}
