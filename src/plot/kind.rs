//! The charts that a lesson can ask for, and which problems each one suits.

use std::ops::RangeInclusive;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::descent::{Loss, Search, Settings};
use crate::notation::plural;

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
    /// The same map once for each compared run, side by side, where paths on one map would hide each other.
    Paths,
    /// The cost as a landscape over its two parameters, with the path on it.
    Surface,
    /// The data against the model: a curve for one column, a 3-D view for two, predicted against actual for more.
    Fit,
    /// The final cost over the range of one setting, or a map of it over two, as `sweep` gives them.
    Sweep,
}

impl ChartKind {
    pub const ALL: [Self; 10] = [
        Self::Cost,
        Self::Excess,
        Self::Parameters,
        Self::Rate,
        Self::Curve,
        Self::Contour,
        Self::Paths,
        Self::Surface,
        Self::Fit,
        Self::Sweep,
    ];

    /// The name that a lesson uses.
    pub fn name(self) -> &'static str {
        match self {
            Self::Cost => "cost",
            Self::Excess => "excess",
            Self::Parameters => "parameters",
            Self::Rate => "rate",
            Self::Curve => "curve",
            Self::Contour => "contour",
            Self::Paths => "paths",
            Self::Surface => "surface",
            Self::Fit => "fit",
            Self::Sweep => "sweep",
        }
    }

    /// `Err` holds, as a clause, the reason that this chart cannot be drawn for the problem.
    pub fn suits(self, settings: &Settings) -> Result<(), String> {
        let (objective, count) = (&settings.objective, settings.names().len());
        let needs = |wanted: usize| match count == wanted {
            true => Ok(()),
            false => Err(format!("it needs exactly {}, not {count}", plural(wanted as u64, "parameter"))),
        };
        match self {
            Self::Cost | Self::Parameters | Self::Rate | Self::Sweep => Ok(()),
            Self::Excess => settings.exact().map(drop).map_err(|missing| {
                format!("it needs an exact minimum, and {}", missing.reason(objective.rows().is_some()))
            }),
            Self::Curve => needs(1),
            Self::Contour | Self::Paths | Self::Surface => needs(2),
            Self::Fit => objective.fit().map(drop).ok_or("it needs `data`, a `model` and a `target`".to_owned()),
        }
    }

    /// The charts for a descent that names none, the most telling first.
    pub fn defaults(settings: &Settings) -> Vec<Self> {
        let rate = (settings.search().is_some_and(|search| search != Search::Newton)
            || settings.rate.fixed().is_none())
        .then_some(Self::Rate);
        let kinds = match settings.objective.fit() {
            Some(_) => &[Self::Fit, Self::Cost, Self::Parameters, Self::Curve, Self::Contour][..],
            None => &[Self::Curve, Self::Contour, Self::Cost, Self::Parameters],
        };
        kinds.iter().copied().chain(rate).filter(|kind| kind.suits(settings).is_ok()).collect()
    }

    /// Whether the chart is drawn against the step.
    pub fn is_timeline(self) -> bool {
        matches!(self, Self::Cost | Self::Excess | Self::Parameters | Self::Rate)
    }

    /// Whether the chart is a 3-D view, which can be turned.
    pub fn turns(self, settings: &Settings) -> bool {
        match (self, settings.objective.fit()) {
            (Self::Fit, Some(fit)) => fit.features().len() == 2 && fit.loss() != Loss::Logistic,
            _ => self == Self::Surface && self.suits(settings).is_ok(),
        }
    }
}

/// What the curve chart adds to the curve, where the run stands.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum Overlay {
    /// A small move along the curve, with the rise that it gives. The learner shrinks it until it matches the tangent.
    Nudge,
    /// The parabola with the same slope and curvature as the curve.
    Curvature,
    /// A straight line to another point on the curve, which the learner moves. On a convex curve it never dips below.
    Chord,
}

impl Overlay {
    /// The turns that change it, if any do. A nudge only shrinks, and stops before rounding would spoil its slope.
    pub fn turns(self) -> Option<RangeInclusive<i32>> {
        match self {
            Self::Nudge => Some(-15..=0),
            Self::Chord => Some(i32::MIN..=i32::MAX),
            Self::Curvature => None,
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
