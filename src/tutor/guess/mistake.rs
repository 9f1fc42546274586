//! The classic slips in working out a step, and where each would land.

use crate::descent::{Method, Reduce, RuleInputs, Search, Settings, Step};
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
    /// A slip that a built-in rule names, with what to say of it.
    OfTheRule(&'static str),
    /// What the rule remembers was taken to be 0.
    ForgotMemory,
    /// A plain step, where the method does more with the slope.
    PlainStep,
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
    const OF_ANY_RULE: [Self; 21] = [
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
        ForgotMemory,
        PlainStep,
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
        Self::OF_ANY_RULE.iter().take_while(|mistake| **mistake != ForgotBound).any(|mistake| *mistake == self)
    }

    /// Whether it is made in working out the slope, and not in using it.
    pub(in crate::tutor) fn is_in_the_slope(self) -> bool {
        matches!(
            self,
            SumForMean | MeanForSum | ForgotColumn | LostHalf | LostTwo | OneAtATime | ForgotPenalty | AllRows
        )
    }

    /// What was done, and what to do instead. It follows "You get your answer".
    pub(in crate::tutor) fn lesson(self) -> &'static str {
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
            UnhalvedRate => "at the full rate. The cost does not fall enough there, so the rate shrinks until it does.",
            OfTheRule(lesson) => lesson,
            ForgotMemory => "by starting from 0. The rule keeps what it worked out in the last step, and builds on it.",
            PlainStep => "from a plain step. This rule does more than subtract the rate times the slope.",
            ForgotPenalty => "without the penalty. Its slope is added to that of the rows.",
            AllRows => "from all of the rows. This step sees only its own batch.",
            OldRate => "with the last step's rate. The rate has changed since.",
            OldSlope => "with the last step's slope. Take the slope afresh at each new point.",
            SlopeLeftOut => "with a step as long as the rate. The step is the rate times the slope.",
            StepOnly => "by stopping at the step itself. Apply it to the old value to get the new one.",
            SlopeOnly => "by stopping at the slope. Multiply it by the rate, and subtract that from the old value.",
        }
    }

    /// Each slip that could be made in the step, with the parameters that it leads to.
    pub(in crate::tutor) fn all_landings(
        settings: &Settings,
        step: &Step,
        last: Option<&Step>,
    ) -> Vec<(Self, Vec<f64>)> {
        let attempt = Attempt { settings, step, inputs: step.inputs(settings), last };
        let of_any_rule = |mistakes: &[Self]| {
            let landings = |&mistake: &Self| attempt.landings(mistake).into_iter().map(move |to| (mistake, to));
            mistakes.iter().flat_map(landings).collect::<Vec<_>>()
        };
        let named = settings.slips().into_iter().map(|(rule, lesson)| {
            let mut landing = rule.landing(&step.before.parameters, &step.before.memory, &attempt.inputs);
            settings.clamp(&mut landing);
            (OfTheRule(lesson), landing)
        });
        let (first, rest) =
            Self::OF_ANY_RULE.split_at(Self::OF_ANY_RULE.iter().take_while(|other| **other != ForgotMemory).count());
        [of_any_rule(first), named.collect(), of_any_rule(rest)].concat()
    }
}

/// A step, to be taken again with something changed.
struct Attempt<'a> {
    settings: &'a Settings,
    step: &'a Step,
    inputs: RuleInputs<'a>,
    last: Option<&'a Step>,
}

impl Attempt<'_> {
    /// Where the method lands with this gradient, rate and memory, before any bounds.
    fn unbounded(&self, gradient: &[f64], rate: f64, memory: &[f64]) -> Vec<f64> {
        let theta = &self.step.before.parameters;
        match &self.settings.method {
            Method::Rule(rule) => rule.landing(theta, memory, &RuleInputs { gradient, rate, ..self.inputs }),
            Method::Search(Search::Newton) => {
                let divided = self.settings.objective.curvature(theta).and_then(|curvature| curvature.divide(gradient));
                moved(theta, &divided.unwrap_or_else(|| vec![f64::NAN; gradient.len()]), -rate)
            }
            Method::Search(_) => moved(theta, gradient, -rate),
        }
    }

    fn landing(&self, gradient: &[f64], rate: f64, memory: &[f64]) -> Vec<f64> {
        let mut landing = self.unbounded(gradient, rate, memory);
        self.settings.clamp(&mut landing);
        landing
    }

    /// The parameters that a learner who makes this slip arrives at. There may be none, or several.
    fn landings(&self, mistake: Mistake) -> Vec<Vec<f64>> {
        let (settings, step, objective) = (self.settings, self.step, &self.settings.objective);
        let (theta, memory, gradient, rate) =
            (&step.before.parameters, &step.before.memory, step.gradient(), step.after.rate);
        let rows =
            step.rows.as_ref().map(Vec::len).or(objective.rows()).filter(|rows| *rows > 1).map(|rows| rows as f64);
        let with = |gradient: &[f64]| self.landing(gradient, rate, memory);
        let at_rate = |rate| self.landing(gradient, rate, memory);
        // A slip that needs the whole table read again is not one that anybody makes by hand.
        let is_small = objective.estimated_nanos(None) * theta.len() < 1_000_000;
        let landing = match mistake {
            WrongSign => Some(at_rate(-rate)),
            RateLeftOut => Some(at_rate(1.0)),
            SumForMean => rows.filter(|_| objective.reduce() == Reduce::Mean).map(|rows| with(&scaled(gradient, rows))),
            MeanForSum => {
                rows.filter(|_| objective.reduce() == Reduce::Sum).map(|rows| with(&scaled(gradient, 1.0 / rows)))
            }
            ForgotColumn => {
                // The slope of an intercept is the error alone.
                let is_intercept =
                    |entry: &usize| objective.prediction_slope_formula(*entry, 1).is_some_and(|factor| factor == "1");
                (0..theta.len()).find(is_intercept).map(|intercept| with(&vec![gradient[intercept]; theta.len()]))
            }
            LostHalf => Some(with(&scaled(gradient, 2.0))),
            LostTwo => Some(with(&scaled(gradient, 0.5))),
            ValueForSlope => Some(with(&vec![step.before.cost(objective); theta.len()])),
            OneAtATime if is_small && theta.len() > 1 => {
                let update = |mut point: Vec<f64>, entry: usize| {
                    point[entry] = with(&objective.cost_and_gradient(&point, step.rows.as_deref()).1)[entry];
                    point
                };
                return vec![
                    (0..theta.len()).fold(theta.clone(), update),
                    (0..theta.len()).rev().fold(theta.clone(), update),
                ];
            }
            ForgotBound => settings.bounds.as_ref().map(|_| self.unbounded(gradient, rate, memory)),
            RefusedStep => (settings.search() == Some(Search::DoubleHalve)).then(|| step.tried(settings)),
            UnhalvedRate => (settings.search() == Some(Search::Backtracking)).then(|| at_rate(settings.rate.at(0, 0))),
            ForgotMemory => Some(self.landing(gradient, rate, &vec![0.0; memory.len()])),
            PlainStep => (settings.search() != Some(Search::DoubleHalve)).then(|| step.tried(settings)),
            ForgotPenalty => objective.penalty_gradient(theta).map(|penalty| with(&between(&penalty, gradient))),
            AllRows => (is_small && step.rows.is_some()).then(|| with(&objective.gradient(theta))),
            OldRate => self.last.map(|last| at_rate(last.after.rate)),
            OldSlope => self.last.map(|last| with(last.gradient())),
            SlopeLeftOut => {
                settings.is_plain().then(|| with(&gradient.iter().map(|slope| slope.signum()).collect::<Vec<_>>()))
            }
            StepOnly => return vec![between(theta, &step.after.parameters), between(&step.after.parameters, theta)],
            SlopeOnly => Some(gradient.to_vec()),
            OneAtATime | OfTheRule(_) => None,
        };
        Vec::from_iter(landing)
    }
}
