//! The charts that a lesson can ask for, and which problems each one suits.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

/// One chart of a descent.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum ChartKind {
    /// The cost against the step, with the held-out loss beside it if there is one.
    Cost,
    /// How far the cost is above the exact minimum, against the step.
    Excess,
    /// Each parameter against the step.
    Parameters,
    /// The rate against the step.
    Rate,
    /// The cost as a curve over its one parameter, with the tangent at the current point.
    Curve,
    /// A map of the cost over its two parameters, with the path and an arrow against the gradient.
    Contour,
    /// The cost as a landscape over its two parameters, with the path on it.
    Surface,
    /// The data against the model: a curve for one column, a 3-D view for two, predicted against actual for more.
    Fit,
}

impl ChartKind {
    pub const ALL: [Self; 8] =
        [Self::Cost, Self::Excess, Self::Parameters, Self::Rate, Self::Curve, Self::Contour, Self::Surface, Self::Fit];

    /// The name that a lesson uses.
    pub fn name(self) -> &'static str {
        match self {
            Self::Cost => "cost",
            Self::Excess => "excess",
            Self::Parameters => "parameters",
            Self::Rate => "rate",
            Self::Curve => "curve",
            Self::Contour => "contour",
            Self::Surface => "surface",
            Self::Fit => "fit",
        }
    }
}

/// What the charts of a run's history are drawn against.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum Axis {
    /// Steps taken.
    #[default]
    Steps,
    /// Rows read: the fair way to compare batch sizes.
    Rows,
}
