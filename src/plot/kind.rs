//! The charts that a lesson can ask for, and which problems each one suits.

use std::ops::RangeInclusive;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::descent::{Fit, Loss, Picture, Search, Settings};
use crate::notation::plural;

/// A shorter run of columns is too often a square by chance to be drawn as a picture unasked.
const EVIDENT_SIDE: usize = 5;
/// Arrays with more numbers than this are better shown as cells than as a line each.
const MOST_LINES: usize = 5;
/// The most classes that get a region each. No two of them share a colour.
const MOST_REGIONS: usize = 10;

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
    /// The share of the rows that are classed rightly against the step, beside that of any held-out rows.
    Accuracy,
    /// The formulas in `track` against the step.
    Track,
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
    /// Each matrix and vector as coloured cells.
    Weights,
    /// Each hidden unit's value over the model's one or two inputs.
    Units,
    /// Rows as pictures, each with the model's guess, mistakes first.
    Images,
    /// The final cost over the range of one setting, or a map of it over two, as `sweep` gives them.
    Sweep,
}

impl ChartKind {
    pub const ALL: [Self; 15] = [
        Self::Cost,
        Self::Excess,
        Self::Parameters,
        Self::Rate,
        Self::Accuracy,
        Self::Track,
        Self::Curve,
        Self::Contour,
        Self::Paths,
        Self::Surface,
        Self::Weights,
        Self::Units,
        Self::Images,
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
            Self::Accuracy => "accuracy",
            Self::Track => "track",
            Self::Curve => "curve",
            Self::Contour => "contour",
            Self::Paths => "paths",
            Self::Surface => "surface",
            Self::Fit => "fit",
            Self::Weights => "weights",
            Self::Units => "units",
            Self::Images => "images",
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
        let fit = || objective.fit().ok_or("it needs `data`, a `model` and a `target`");
        let require = |holds: bool, reason: &str| if holds { Ok(()) } else { Err(reason.to_owned()) };
        match self {
            Self::Cost | Self::Parameters | Self::Rate | Self::Track | Self::Sweep => Ok(()),
            Self::Excess => settings.exact().map(drop).map_err(|missing| {
                format!("it needs an exact minimum, and {}", missing.reason(objective.rows().is_some()))
            }),
            Self::Curve => needs(1),
            Self::Contour | Self::Paths | Self::Surface => needs(2),
            Self::Fit => require(
                fit()?.scores() == 1 || !fit()?.classes().is_empty(),
                "it needs a model that gives one number, or a score for each class",
            ),
            Self::Accuracy => require(fit()?.has_accuracy(), "it needs `loss` to be \"logistic\" or \"softmax\""),
            Self::Weights => require(objective.has_arrays(), "it needs a parameter that is a vector or a matrix"),
            Self::Units => {
                let (fit, inputs) = (fit()?, fit()?.features().len());
                let reason = "it needs a hidden layer in `define` that the model uses, such as h = \"tanh(W @ x + b)\"";
                require(!fit.hidden_layers().is_empty(), reason)?;
                require((1..=2).contains(&inputs), &format!("it needs a model of one or two columns, not {inputs}"))?;
                require(!fit.has_index(), "it needs columns that are measured, and not used as an index")
            }
            Self::Images => {
                let reason = "it needs a model that reads `columns(first, last)` with a square number of columns";
                require(fit()?.picture().is_some(), reason)?;
                Self::Accuracy.suits(settings)
            }
        }
    }

    /// The charts for a descent that names none, the most telling first.
    pub fn defaults(settings: &Settings) -> Vec<Self> {
        let rate = (settings.search().is_some_and(|search| search != Search::Newton)
            || settings.rate.fixed().is_none())
        .then_some(Self::Rate);
        let has_many = settings.objective.has_arrays() && settings.names().len() > MOST_LINES;
        let parameters = if has_many { Self::Weights } else { Self::Parameters };
        let kinds = match settings.objective.fit() {
            Some(fit) if evident_picture(fit).is_some() && fit.has_accuracy() => {
                vec![Self::Images, Self::Accuracy, Self::Cost, parameters]
            }
            Some(_) => vec![Self::Fit, Self::Cost, Self::Accuracy, Self::Units, parameters, Self::Curve, Self::Contour],
            None => vec![Self::Curve, Self::Contour, Self::Cost, parameters],
        };
        kinds.into_iter().chain(rate).filter(|kind| kind.suits(settings).is_ok()).collect()
    }

    /// Whether the chart is drawn against the step.
    pub fn is_timeline(self) -> bool {
        matches!(self, Self::Cost | Self::Excess | Self::Parameters | Self::Rate | Self::Accuracy | Self::Track)
    }

    /// Whether the chart is a 3-D view, which can be turned.
    pub fn turns(self, settings: &Settings) -> bool {
        match (self, settings.objective.fit()) {
            (Self::Fit, Some(fit)) => self.suits(settings).is_ok() && FitForm::of(fit) == FitForm::Cloud,
            _ => self == Self::Surface && self.suits(settings).is_ok(),
        }
    }
}

/// The model's input, if that is surely a picture.
pub fn evident_picture(fit: Fit) -> Option<Picture> {
    fit.picture().filter(|picture| picture.side >= EVIDENT_SIDE)
}

/// The form that the fit chart takes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum FitForm {
    Curve,
    ProbabilityCurve,
    ClassesAlongColumn,
    Cloud,
    Regions,
    PredictedAgainstActual,
    ProbabilityByClass,
    Confusion,
}

impl FitForm {
    pub fn of(fit: Fit) -> Self {
        // A column that is an index cannot be an axis.
        let axes = if fit.has_index() { 0 } else { fit.features().len() };
        match (axes, fit.loss(), fit.classes().len()) {
            (1, Loss::Logistic, _) => Self::ProbabilityCurve,
            (2, Loss::Logistic, _) | (2, _, 2..=MOST_REGIONS) => Self::Regions,
            (_, Loss::Logistic, _) => Self::ProbabilityByClass,
            (1, _, 0) => Self::Curve,
            (2, _, 0) => Self::Cloud,
            (_, _, 0) => Self::PredictedAgainstActual,
            (1, _, ..=MOST_REGIONS) => Self::ClassesAlongColumn,
            _ => Self::Confusion,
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
