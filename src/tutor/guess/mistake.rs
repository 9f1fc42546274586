//! The classic slips in working out a step, and where each would land.

use crate::descent::{Method, Reduce, Rule, Search, Settings, Step};
use crate::tutor::vector::{between, moved, scaled};

/// In the order in which they are suspected, where two land on the same place.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Mistake {
    WrongSign,
    RateLeftOut,
    SumForMean,
    MeanForSum,
    /// Each slope is the error alone, not the error times what the parameter multiplies.
    ForgotColumn,
    /// The slope is twice what it should be.
    LostHalf,
    /// The slope is half of what it should be.
    LostTwo,
    ValueForSlope,
    /// One parameter was updated before the next one's slope was taken.
    OneAtATime,
    ForgotBound,
    /// The point that double-halve tried and refused.
    RefusedStep,
    /// Backtracking's first try, which it refused.
    UnhalvedRate,
    ForgotVelocity,
    ForgotLookAhead,
    ForgotCorrection,
    /// A plain step, where the method divides the slope by its size or by the curvature.
    ForgotToDivide,
    ForgotPenalty,
    AllRows,
    /// The last step's rate, where the rate changes.
    OldRate,
    /// The last step's slope.
    OldSlope,
    /// A step as long as the rate.
    SlopeLeftOut,
    /// The change, not the new value.
    StepOnly,
    SlopeOnly,
}

use Mistake::*;

impl Mistake {
    pub(super) const ALL: [Self; 23] = [
        WrongSign,
        RateLeftOut,
        SumForMean,
        MeanForSum,
        ForgotColumn,
        LostHalf,
        LostTwo,
        ValueForSlope,
        OneAtATime,
        ForgotBound,
        RefusedStep,
        UnhalvedRate,
        ForgotVelocity,
        ForgotLookAhead,
        ForgotCorrection,
        ForgotToDivide,
        ForgotPenalty,
        AllRows,
        OldRate,
        OldSlope,
        SlopeLeftOut,
        StepOnly,
        SlopeOnly,
    ];

    /// Whether it is so common that a guess must have the digits to rule it out.
    pub(super) fn is_classic(self) -> bool {
        Self::ALL.iter().take_while(|mistake| **mistake != ForgotBound).any(|mistake| *mistake == self)
    }

    /// What was done, and what to do instead. It follows "You get your answer".
    pub(super) fn lesson(self) -> &'static str {
        match self {
            WrongSign => "by going with the slope, which is uphill. Subtract the step; a negative slope then adds.",
            RateLeftOut => "with the rate left out. Multiply by the rate before you subtract.",
            SumForMean => "by adding up the rows' slopes. This cost is a mean, so divide by the number of rows.",
            MeanForSum => "by averaging the rows' slopes. This cost is a sum, so just add them up.",
            ForgotColumn => {
                "with the error alone as the slope. Multiply the error by the column that the parameter multiplies."
            }
            LostHalf => "with twice the slope. Did a ½ get lost? The slope of ½u² is u, not 2u.",
            LostTwo => {
                "with half the slope. Did a 2 get lost, or a ½ count twice? A square brings down a 2, which a ½ cancels."
            }
            ValueForSlope => "with the cost in place of its slope. The step depends on how steep it is, not how high.",
            OneAtATime => "by moving one parameter before taking the next one's slope. Take all the slopes first.",
            ForgotBound => "without the bound. A step that would cross a bound stops on it.",
            RefusedStep => "if the step is kept. It does not lower the cost, so it is refused and nothing moves.",
            UnhalvedRate => {
                "at the full rate. The cost does not fall enough there, so the rate is halved until it does."
            }
            ForgotVelocity => "without the old velocity. Momentum keeps a share of it and adds the slope to that.",
            ForgotLookAhead => "with ordinary momentum. Nesterov steps by the slope plus momentum × the new velocity.",
            ForgotCorrection => "without Adam's correction. Its means start at 0, so it scales them up at first.",
            ForgotToDivide => "from a plain step. This method divides the slope first: see the rule's last part.",
            ForgotPenalty => "without the penalty. Its slope is added to that of the rows.",
            AllRows => "from all of the rows. This step sees only its own batch.",
            OldRate => "with the last step's rate. The rate has changed since.",
            OldSlope => "with the last step's slope. Take the slope afresh at each new point.",
            SlopeLeftOut => "with a step as long as the rate. The step is the rate times the slope.",
            StepOnly => "by stopping at the step itself. Apply it to the old value to get the new one.",
            SlopeOnly => "by stopping at the slope. Multiply it by the rate, and subtract that from the old value.",
        }
    }

    /// The parameters that a learner who makes this slip in the step arrives at. There may be none, or several.
    pub(super) fn landings(self, settings: &Settings, step: &Step, last: Option<&Step>) -> Vec<Vec<f64>> {
        let (objective, theta, gradient) = (&settings.objective, &step.before.parameters, step.gradient());
        let (rate, method) = (step.after.rate, settings.method);
        let rows =
            step.rows.as_ref().map(Vec::len).or(objective.rows()).filter(|rows| *rows > 1).map(|rows| rows as f64);
        let by = |method, gradient: &[f64], rate| {
            settings.stepped(theta, &direction(settings, method, step, gradient), rate)
        };
        let with = |gradient: &[f64]| by(method, gradient, rate);
        let gradient_at = |theta: &[f64]| match &step.rows {
            Some(rows) => objective.batch_gradient(theta, rows),
            None => objective.gradient(theta),
        };
        // A slip that needs the whole table read again is not one that anybody makes by hand.
        let is_small = objective.work(None) * theta.len() < 1_000_000;
        let landing = match (self, method) {
            (WrongSign, _) => Some(by(method, gradient, -rate)),
            (RateLeftOut, _) => Some(by(method, gradient, 1.0)),
            (SumForMean, _) => {
                rows.filter(|_| objective.reduce() == Reduce::Mean).map(|rows| with(&scaled(gradient, rows)))
            }
            (MeanForSum, _) => {
                rows.filter(|_| objective.reduce() == Reduce::Sum).map(|rows| with(&scaled(gradient, 1.0 / rows)))
            }
            (ForgotColumn, _) => {
                // The slope of an intercept is the error alone.
                let is_intercept =
                    |index: &usize| objective.prediction_slope_formula(*index, 1).is_some_and(|factor| factor == "1");
                (0..theta.len()).find(is_intercept).map(|intercept| with(&vec![gradient[intercept]; theta.len()]))
            }
            (LostHalf, _) => Some(with(&scaled(gradient, 2.0))),
            (LostTwo, _) => Some(with(&scaled(gradient, 0.5))),
            (ValueForSlope, _) => Some(with(&vec![step.before.cost(objective); theta.len()])),
            (OneAtATime, _) if is_small && theta.len() > 1 => {
                let update = |mut point: Vec<f64>, index: usize| {
                    point[index] = with(&gradient_at(&point))[index];
                    point
                };
                return vec![
                    (0..theta.len()).fold(theta.clone(), update),
                    (0..theta.len()).rev().fold(theta.clone(), update),
                ];
            }
            (ForgotBound, _) if settings.bounds.is_some() => {
                Some(moved(theta, &direction(settings, method, step, gradient), -rate))
            }
            (RefusedStep, Method::Search(Search::DoubleHalve)) => Some(step.tried(settings)),
            (UnhalvedRate, Method::Search(Search::Backtracking)) => Some(by(method, gradient, settings.rate.at(0, 0))),
            (ForgotVelocity, Method::Rule(Rule::Momentum { .. } | Rule::Nesterov { .. })) if step.before.step > 0 => {
                Some(by(Method::PLAIN, gradient, rate))
            }
            (ForgotLookAhead, Method::Rule(Rule::Nesterov { momentum })) => {
                Some(by(Method::Rule(Rule::Momentum { momentum }), gradient, rate))
            }
            (ForgotCorrection, Method::Rule(Rule::Adam { epsilon, .. })) => {
                let means = step.after.velocity.iter().zip(&step.after.squares);
                Some(settings.stepped(
                    theta,
                    &means.map(|(mean, squares)| mean / (squares.sqrt() + epsilon)).collect::<Vec<_>>(),
                    rate,
                ))
            }
            (
                ForgotToDivide,
                Method::Rule(Rule::Adagrad { .. } | Rule::Rmsprop { .. } | Rule::Adam { .. })
                | Method::Search(Search::Newton),
            ) => Some(by(Method::PLAIN, gradient, rate)),
            (ForgotPenalty, _) => objective.penalty_gradient(theta).map(|penalty| with(&between(&penalty, gradient))),
            (AllRows, _) if is_small && step.rows.is_some() => Some(with(&objective.gradient(theta))),
            (OldRate, _) => last.map(|last| by(method, gradient, last.after.rate)),
            (OldSlope, _) => last.map(|last| with(last.gradient())),
            (SlopeLeftOut, Method::PLAIN) => {
                Some(with(&gradient.iter().map(|slope| slope.signum()).collect::<Vec<_>>()))
            }
            (StepOnly, _) => {
                return vec![between(theta, &step.after.parameters), between(&step.after.parameters, theta)];
            }
            (SlopeOnly, _) => Some(gradient.to_vec()),
            _ => None,
        };
        Vec::from_iter(landing)
    }
}

/// What the method would multiply the rate by in this step, given this gradient.
fn direction(settings: &Settings, method: Method, step: &Step, gradient: &[f64]) -> Vec<f64> {
    let before = &step.before;
    match method {
        Method::Rule(rule) => {
            let memory = before.velocity.iter().zip(&before.squares);
            let of = |(g, (velocity, squares)): (&f64, (&f64, &f64))| {
                rule.direction(*g, &mut { *velocity }, &mut { *squares }, step.after.step)
            };
            gradient.iter().zip(memory).map(of).collect()
        }
        Method::Search(Search::Newton) => {
            let divided =
                settings.objective.curvature(&before.parameters).and_then(|curvature| curvature.divide(gradient));
            divided.unwrap_or_else(|| vec![f64::NAN; gradient.len()])
        }
        Method::Search(_) => gradient.to_vec(),
    }
}
