//! The words for a run that has come to an end, or never will.

use super::{LOWER, MOVE, OTHER, say};
use crate::descent::{Ending, Failure, Loss, Reduce, Search};
use crate::notation::short;
use crate::tutor::Kind;
use crate::tutor::diagnosis::method::{KindOfMethod, Method};
use crate::tutor::diagnosis::rest::Shape;
use crate::tutor::diagnosis::way::End;
use crate::tutor::diagnosis::{Case, Diagnosis};

impl Case<'_> {
    pub(super) fn at_rest(&self, shape: Shape) -> Diagnosis {
        let slope = self.slope();
        let level = if self.ground.is_level() { "is 0" } else { "is almost 0" };
        match shape {
            Shape::Bowl if self.ground.terrain.objective().is_convex() => say(
                Kind::Minimum,
                format!("At the minimum: nowhere is noticeably lower. {}", self.remaining_cost()),
                "",
            ),
            Shape::Bowl => say(
                Kind::LocalMinimum,
                format!(
                    "At a local minimum: nowhere nearby is noticeably lower. The {slope} cannot tell if a deeper dip lies elsewhere."
                ),
                "Press e to try another start.",
            ),
            Shape::Saddle => say(
                Kind::Saddle,
                format!(
                    "At a saddle: the {slope} {level}, but this is no minimum. The ground rises one way and falls another."
                ),
                MOVE,
            ),
            Shape::Peak if self.settings().kind_of_method() == Method::Search(Search::Newton) => say(
                Kind::Maximum,
                "At a maximum: Newton's method seeks any point with no slope, and the one it found is a hilltop.",
                MOVE,
            ),
            Shape::Peak => say(
                Kind::Maximum,
                format!(
                    "At a maximum: the {slope} {level} on a hilltop too, so nothing moves, though every way is down."
                ),
                MOVE,
            ),
            Shape::Ledge => say(
                Kind::Flat,
                format!("On a ledge: the {slope} {level}, but this is no minimum. The ground falls away on one side."),
                MOVE,
            ),
            Shape::Flat => say(
                Kind::Flat,
                format!(
                    "On a flat: the {slope} {level} here and nearby, so it shows no way down. That does not prove a minimum."
                ),
                MOVE,
            ),
        }
    }

    /// Why the cost at a minimum is what it is.
    fn remaining_cost(&self) -> &'static str {
        let (objective, terrain) = (self.run.objective(), self.ground.terrain);
        let (cost, first) = (terrain.cost(self.state), self.first_cost());
        let is_zero = (cost - self.way.gain).abs() <= 0.1 * self.way.gain + 1e-20 * first.abs();
        match objective.fit().map(|fit| fit.loss()) {
            Some(_)
                if self.holdout(self.state).is_some_and(|loss| loss > 4.0 * cost + 1e-3 * first)
                    && objective.reduce() == Reduce::Mean =>
            {
                "But the held-out loss is far higher: the fit suits its own rows, not new ones."
            }
            Some(_) if is_zero => "The model fits every row, so the cost goes to 0.",
            None if is_zero && terrain.has_corners => "Every way from here is level or uphill.",
            None if is_zero => "The slope fades to 0 here, and the steps fade with it.",
            Some(_) if objective.has_penalty() => {
                "The cost is not 0: it is the best trade between the errors and the penalty."
            }
            Some(Loss::Logistic) => "The cost is not 0 because the model cannot be sure of every row's class.",
            Some(_) => "The cost is not 0 because no fit of this form passes through every row.",
            None => "The cost need not be 0 at a minimum: it just has no way left to fall.",
        }
    }

    pub(super) fn unbounded(&self, end: End) -> String {
        let why = match (end, self.run.ending()) {
            (_, Some(Ending::Failed(_))) => {
                "the cost fell until the numbers grew too large to hold. No rate can fix that."
            }
            (_, Some(Ending::Converged)) => {
                "a step was shorter than the tolerance, but the cost goes on falling from here."
            }
            (End::Fades, _) => "the cost falls ever more gently and never turns up, so there is nowhere to arrive.",
            _ => "the ground ahead just keeps falling. The method is working, but there is no bottom this way to find.",
        };
        format!("No minimum in sight: {why}")
    }

    pub(super) fn undefined(&self, failure: &Failure) -> Diagnosis {
        let (why, advice) = match failure {
            Failure::NoCost { landing, operation } => {
                let place = match landing[..] {
                    [value] => format!("at {} = {}, ", self.name(0), short(value)),
                    _ => String::new(),
                };
                (
                    format!("the next step lands {place}where the cost needs {operation}, which has no value."),
                    "Press -, or e to set bounds.",
                )
            }
            Failure::NoSlope { operation } => {
                (format!("the slope here needs {operation}, which has no value, so there is no next step."), MOVE)
            }
            Failure::NoRate { rate } => {
                let gives =
                    rate.map_or_else(|| "has no value".to_owned(), |rate| format!("gives {}, below 0,", short(rate)));
                (format!("the rate's formula {gives} at this step."), "Press e to change the rate.")
            }
            Failure::Singular if self.run.cost() > self.first_cost() => {
                ("Newton's steps ran away to where the curvature is 0, and it cannot divide by that.".to_owned(), LOWER)
            }
            Failure::Singular => (
                "Newton's method divides by the curvature, and here that is 0 in some direction (a singular Hessian)."
                    .to_owned(),
                OTHER,
            ),
            Failure::InRule { line, operation: Some(operation) } => {
                (format!("line {line} of the rule needs {operation}, which has no value."), "Press e to change it.")
            }
            Failure::InRule { .. } | Failure::TooLarge { .. } | Failure::Overflow => {
                ("a value is too large to hold.".to_owned(), LOWER)
            }
        };
        say(Kind::Undefined, format!("Undefined: {why}"), advice)
    }
}
