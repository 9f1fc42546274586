//! Each finding in words. They fit two lines, and quote few numbers that change from step to step.

use super::motion::{inertia, is_adaptive};
use super::pace::Brake;
use super::rest::Shape;
use super::way::End;
use super::{Case, Diagnosis, Finding};
use crate::descent::{Ending, Failure, Loss, Method, NoExact, Rule, Search};
use crate::notation::{count, digits, short};
use crate::tutor::vector::length;
use crate::tutor::{Kind, brief, fits};

const LOWER: &str = "Press - for a lower rate.";
const HIGHER: &str = "Press + for a higher rate.";
const MOVE: &str = "Press e to move the start.";

fn say(kind: Kind, text: impl Into<String>, advice: &str) -> Diagnosis {
    let text = text.into();
    let advice = if fits(&format!("{text} {advice}")) { advice } else { "" };
    Diagnosis { kind, text, advice: advice.to_owned() }
}

impl Case<'_> {
    pub fn words(&self, finding: &Finding) -> Diagnosis {
        let diagnosis = match finding {
            Finding::Start => say(Kind::Descending, self.start(), ""),
            Finding::Descending => say(Kind::Descending, self.descending(), ""),
            Finding::Swinging => say(
                Kind::Descending,
                "Descending in swings: momentum carries the run past the bottom and back, so the cost rises at \
                 times. That is normal while the swings shrink.",
                "",
            ),
            Finding::Slow(brake) => self.slow(brake),
            Finding::StoppedShort => self.stopped_short(),
            Finding::Overshooting => self.overshooting(),
            Finding::Bouncing => self.bouncing(),
            Finding::Diverging => self.diverging(),
            Finding::Climbing(shape) => {
                let (kind, place) = match shape {
                    Shape::Peak => (Kind::Maximum, "maximum"),
                    _ => (Kind::Saddle, "saddle"),
                };
                let why = "Newton's method seeks any point with no slope, and here the ground curves downward.";
                say(kind, format!("Heading for a {place}: {why}"), MOVE)
            }
            Finding::Noisy { is_worse } => self.noisy(*is_worse),
            Finding::Rest(shape) => self.at_rest(*shape),
            Finding::Boundary { parameter } => {
                let (name, value) = (self.name(*parameter), short(self.ground.theta[*parameter]));
                let why = "The slope is not 0, but the only way down leads out of bounds.";
                say(Kind::Boundary, format!("At a bound: {name} is held at {value}. {why}"), "")
            }
            Finding::Unbounded(end) => say(Kind::Unbounded, self.unbounded(*end), ""),
            Finding::Separated => say(
                Kind::Unbounded,
                "No minimum in sight: every row is on its right side, so larger parameters always cost a little less.",
                "Press e to add a penalty.",
            ),
            Finding::Undefined(failure) => self.undefined(failure),
        };
        self.about_the_problem(diagnosis.kind).unwrap_or(diagnosis)
    }

    /// What matters more than the run's progress: a fit with no single answer, or one that is learning noise.
    fn about_the_problem(&self, kind: Kind) -> Option<Diagnosis> {
        let headline = match kind {
            Kind::Descending if self.run.step() == 0 => "At the start",
            Kind::Descending | Kind::Overshooting => "Descending",
            Kind::Slow => "Slow",
            Kind::Noisy => "Noisy",
            Kind::Minimum | Kind::LocalMinimum => "At a minimum",
            _ => return None,
        };
        if let Some(Err(NoExact::Redundant(names))) =
            (!self.ground.terrain.is_sampled()).then(|| self.settings().exact())
        {
            let reason = |names| NoExact::Redundant(names).reason(self.run.objective().rows().is_some());
            let some = vec![brief(&names[0]), "others".to_owned()];
            let texts = [names.iter().map(|name| brief(name)).collect(), some]
                .map(|names| format!("{headline}: {}.", reason(names)));
            let text = texts.into_iter().find(|text| fits(text));
            return Some(say(
                kind,
                text.unwrap_or_else(|| format!("{}.", reason(vec!["Some parameters".into(), "others".into()]))),
                "",
            ));
        }
        let step = count(self.overfitted_since().filter(|_| kind != Kind::Noisy)?);
        let text = format!(
            "Overfitting: since about step {step} the cost has fallen but the held-out loss has risen. The fit suits \
             only its own rows."
        );
        Some(say(kind, text, "Press e to add a penalty."))
    }

    fn name(&self, parameter: usize) -> String {
        brief(&self.settings().names()[parameter])
    }

    fn slope(&self) -> &'static str {
        if self.ground.theta.len() == 1 { "slope" } else { "gradient" }
    }

    /// A sentence on the largest stable rate, which only plain descent over all rows has. Where the curvature changes
    /// from place to place it is that of the bottom ahead, and is quoted only if `agrees` with what the run does.
    fn limit(&self, agrees: impl Fn(f64) -> bool) -> String {
        let (settings, terrain) = (self.settings(), self.ground.terrain);
        if settings.method != Method::PLAIN || settings.batching.is_some() || terrain.has_corners {
            return String::new();
        }
        if settings.objective.is_quadratic() && !terrain.is_sampled() {
            let limit = settings.objective.max_stable_rate(self.ground.theta);
            return limit.map(|limit| format!(" Rates below {} are stable.", short(limit))).unwrap_or_default();
        }
        let limit = self.bottom().and_then(|bottom| terrain.objective().max_stable_rate(&bottom));
        let limit = limit.filter(|limit| agrees(*limit));
        limit.map(|limit| format!(" This dip needs a rate below about {}.", digits(limit, 2))).unwrap_or_default()
    }

    fn exact_limit(&self) -> String {
        if self.run.objective().is_quadratic() { self.limit(|_| true) } else { String::new() }
    }

    fn start(&self) -> String {
        let slope = self.slope();
        match self.settings().method {
            Method::Search(Search::Newton) => {
                format!("At the start: the {slope} and the curvature here set the first step.")
            }
            _ if self.settings().batching.is_some() => {
                format!("At the start: each step will go against the {slope} of just some of the rows.")
            }
            _ => format!("At the start: the {slope} says which way is uphill. Each step goes the other way."),
        }
    }

    fn descending(&self) -> String {
        let (settings, slope) = (self.settings(), self.slope());
        if let Some(batching) = settings.batching {
            let rows = if batching.size == 1 { "one row" } else { "one batch" };
            return format!(
                "Descending: each step sees only {rows}, so some steps raise the cost. On average they lead downhill."
            );
        }
        let how = match settings.method {
            Method::Rule(Rule::Plain) => return self.plainly_descending(),
            Method::Rule(Rule::Momentum { .. }) => "the velocity adds up past slopes, so a steady slope builds speed",
            Method::Rule(Rule::Nesterov { .. }) => {
                "the velocity adds up past slopes, and each step looks ahead along it, which brakes sooner"
            }
            Method::Rule(Rule::Adagrad { .. }) => {
                "each slope is divided by the size of all its slopes so far, so steep and gentle directions move alike"
            }
            Method::Rule(Rule::Rmsprop { .. }) => {
                "each slope is divided by its recent size, so steep and gentle directions move alike"
            }
            Method::Rule(Rule::Adam { .. }) => {
                "each parameter follows its average slope, divided by that slope's usual size: about the rate per step, \
                 or less"
            }
            Method::Search(Search::Newton) => {
                return format!(
                    "Descending: each step fits a parabola to the {slope} and the curvature, and heads for its bottom."
                );
            }
            Method::Search(Search::DoubleHalve) => {
                "a step that lowers the cost is kept and the rate doubles. Any other is refused and the rate halves"
            }
            Method::Search(Search::Backtracking) => {
                "each step halves the rate until the cost falls enough, so the cost never rises"
            }
        };
        format!("Descending: {how}.")
    }

    fn plainly_descending(&self) -> String {
        let limit = self.exact_limit();
        match (self.steady_pace(), self.ground.pinned.first()) {
            (_, Some(&pinned)) => {
                format!("Descending: a bound holds {}, and the rest go on downhill.", self.name(pinned))
            }
            (Some(pace), _) => format!("Descending: each step covers {} of the way left.{limit}", percent(pace)),
            _ => format!("Descending: each step goes against the {}, and the cost falls.{limit}", self.slope()),
        }
    }

    /// The share of the way left that every step covers, where that is one number for the whole run.
    fn steady_pace(&self) -> Option<f64> {
        let (settings, axes) = (self.settings(), &self.ground.axes);
        let is_round = axes.last()?.curvature - axes.first()?.curvature <= 1e-9 * self.ground.sharpest();
        let is_plain = settings.method == Method::PLAIN && settings.batching.is_none();
        self.known_growth().filter(|_| is_round && is_plain).and(Some(settings.rate.fixed()? * axes[0].curvature))
    }

    fn slow(&self, brake: &Brake) -> Diagnosis {
        let method = self.settings().method;
        let (why, advice) = match brake {
            Brake::SmallRate => {
                let why = match self.steady_pace() {
                    Some(pace) => format!("the rate is so small that each step covers {} of the way left.", percent(pace)),
                    None if is_adaptive(method) => {
                        "this method moves each parameter by about the rate, and there is far to go.".to_owned()
                    }
                    None => "the rate is small for this ground, so each step covers little of the way.".to_owned(),
                };
                (why + &self.exact_limit(), HIGHER)
            }
            Brake::Decay => ("the rate has decayed too soon. The steps are tiny, and there is still a way to go.".to_owned(), "Press + to raise it, or e to change it."),
            Brake::Squares => ("AdaGrad divides by a sum of squared slopes that only grows, so its steps keep shrinking.".to_owned(), HIGHER),
            Brake::Plateau => (
                "this is a plateau, not a minimum. The slope is slight, so the steps are too, but it is steeper further on.".to_owned(),
                "Press + or move the start (e).",
            ),
            Brake::FlatBottom => (
                "the bottom is nearly flat, so the slope fades long before the minimum, and the steps fade with it.".to_owned(),
                HIGHER,
            ),
            Brake::Valley { ratio } => (
                format!(
                    "a narrow valley. Its walls curve over {} times as sharply as its floor; they cap the rate, so the run creeps.",
                    short(*ratio)
                ),
                if method == Method::PLAIN { "Press e to try momentum." } else { "Press e to try another method." },
            ),
            Brake::Scale { features } => (self.badly_scaled(features), "Press e to set it."),
        };
        say(Kind::Slow, format!("Slow: {why}"), advice)
    }

    fn badly_scaled(&self, features: &[usize]) -> String {
        let all = self.run.objective().fit().map_or(&[][..], |fit| fit.features());
        let sentence = |shown: usize| {
            let names = features.iter().take(shown).map(|feature| brief(&all[*feature].name));
            let names =
                crate::notation::list(names.chain((features.len() > shown).then(|| "others".to_owned())), "and");
            let verb = if features.len() == 1 { "is" } else { "are" };
            format!(
                "{names} {verb} badly scaled, which makes a narrow valley that no rate suits. The cure is standardize."
            )
        };
        (2..=4)
            .rev()
            .map(sentence)
            .find(|why| fits(&format!("Slow: {why} Press e to set it.")))
            .unwrap_or_else(|| sentence(1))
    }

    fn stopped_short(&self) -> Diagnosis {
        let distance = digits(length(&self.way.to), 2);
        let left = match self.settings().exact() {
            Ok(_) if !self.ground.terrain.is_sampled() => format!("the minimum is still {distance} away"),
            _ if self.brake() == Brake::Plateau => "this is a plateau, with lower ground further on".to_owned(),
            _ => "the cost goes on falling from here".to_owned(),
        };
        let text = format!("Stopped early: a step was shorter than the tolerance, but {left}. Slow is not done.");
        say(Kind::Slow, text, "Press + or lower the tolerance (e).")
    }

    fn overshooting(&self) -> Diagnosis {
        let (method, rate) = (self.settings().method, self.run.rate());
        let what = match method {
            Method::Search(_) => {
                "the parabola that Newton's method fits is a poor guide here, so the step goes too far."
            }
            _ if self.is_rate_falling() => "steps cross the bottom. As the rate decays they get shorter, and close in.",
            Method::Rule(Rule::Adagrad { .. }) => {
                "steps cross the bottom. As the squares add up they get shorter, and close in."
            }
            _ if self.run.step() == 1 && self.run.cost() > self.run.history()[0].start.cost(self.run.objective()) => {
                "the step jumped past the bottom and landed higher than it began."
            }
            _ if self.ground.theta.len() > 1 => "steps zigzag across the valley, yet the cost still comes down.",
            _ if self.known_growth().is_some() => "each step jumps past the bottom, but lands closer than it began.",
            _ => "the steps are long enough to jump past the bottom.",
        };
        let advice = if self.is_rate_falling() { "" } else { LOWER };
        say(
            Kind::Overshooting,
            format!("Overshooting: {what}{}", self.limit(|limit| limit > rate && limit < 2.0 * rate)),
            advice,
        )
    }

    fn bouncing(&self) -> Diagnosis {
        let (method, rate) = (self.settings().method, self.run.rate());
        let (why, advice) = match method {
            _ if inertia(method) >= 1.0 => {
                ("a momentum of 1 or more never loses speed, so the swings cannot die down.", "Press e to lower it.")
            }
            _ if self.ground.terrain.has_corners && self.ground.sharpest() * rate < 1.0 => (
                "the bottom is a corner, where the slope never fades, so steps keep hopping over it.",
                "Press - for smaller hops, or e to decay the rate.",
            ),
            _ if is_adaptive(method) => {
                ("this method's steps stay about as long as the rate, too long to settle in the bottom.", LOWER)
            }
            _ => ("steps jump to and fro across the bottom and get no closer.", LOWER),
        };
        say(Kind::Bouncing, format!("Bouncing: {why}{}", self.limit(|limit| limit <= rate)), advice)
    }

    fn diverging(&self) -> Diagnosis {
        let (settings, terrain) = (self.settings(), self.ground.terrain);
        let has_ended = matches!(self.run.ending(), Some(Ending::Failed(_)));
        let (why, advice) = match settings.method {
            method if inertia(method) >= 1.0 => {
                ("a momentum of 1 or more never loses speed, so the swings grow.", "Press e to lower it.")
            }
            Method::Search(Search::Newton) => {
                ("the curvature is so slight that Newton's step lands far past the bottom.", LOWER)
            }
            _ if has_ended => ("the rate is too high, and the next step is too large for a number to hold.", LOWER),
            _ if settings.batching.is_some() => {
                ("the rate is too high for these rows: a step overcorrects, and the next more so.", LOWER)
            }
            method if inertia(method) > 0.0 => {
                ("the rate is too high for this momentum, so each swing is wider than the last.", LOWER)
            }
            _ if self.run.cost() < self.run.history()[0].start.cost(self.run.objective()) => {
                ("the cost has fallen, but a zigzag across the valley grows with each step.", LOWER)
            }
            _ => ("each step jumps past the bottom and lands farther away than it began.", LOWER),
        };
        let at_start = || {
            let is_plain = settings.method == Method::PLAIN && settings.batching.is_none();
            let limit = is_plain.then(|| terrain.objective().max_stable_rate(settings.start())).flatten();
            let limit = limit.filter(|limit| *limit < settings.rate.at(0, 0))?;
            Some(format!(" The start needed a rate below about {}.", digits(limit, 2)))
        };
        let limit = if settings.objective.is_quadratic() { self.exact_limit() } else { at_start().unwrap_or_default() };
        say(Kind::Diverging, format!("{}: {why}{limit}", if has_ended { "Diverged" } else { "Diverging" }), advice)
    }

    fn noisy(&self, is_worse: bool) -> Diagnosis {
        let (text, advice) = match is_worse {
            true => {
                ("Noisy: at this rate the rows throw the fit about so hard that it is worse than at the start.", LOWER)
            }
            false if self.is_rate_falling() => (
                "Noisy: near the bottom the rows pull different ways, so a rise in cost is normal. The jitter shrinks \
                 as the rate decays.",
                "",
            ),
            false => (
                "Noisy: this is the noise floor. The rows pull different ways, so a rise in cost is normal.",
                "Press - for less jitter, or e for a larger batch.",
            ),
        };
        say(Kind::Noisy, text, advice)
    }

    fn at_rest(&self, shape: Shape) -> Diagnosis {
        let slope = self.slope();
        let level = if self.ground.is_level() { "is 0" } else { "is almost 0" };
        match shape {
            Shape::Bowl if self.ground.terrain.objective().is_convex() => {
                say(Kind::Minimum, format!("At the minimum: no point is lower. {}", self.remaining_cost()), "")
            }
            Shape::Bowl => say(
                Kind::LocalMinimum,
                format!(
                    "At a local minimum: no point nearby is lower. The {slope} cannot tell if a deeper dip lies elsewhere."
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
            Shape::Peak if self.settings().method == Method::Search(Search::Newton) => say(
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
        let (cost, first) = (terrain.cost(self.state), terrain.cost(&self.run.history()[0].start));
        let is_zero = (cost - self.way.gain).abs() <= 0.1 * self.way.gain + 1e-20 * first.abs();
        match objective.fit().map(|fit| fit.loss()) {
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

    fn unbounded(&self, end: End) -> String {
        let why = match (end, self.run.ending()) {
            (_, Some(Ending::Failed(_))) => {
                "the cost fell until the numbers grew too large to hold. No rate can fix that."
            }
            (_, Some(Ending::Converged)) => {
                "a step was shorter than the tolerance, but the cost goes on falling from here."
            }
            (End::Fades, _) => {
                "the cost falls ever more gently and never turns up, so the steps shrink but never arrive."
            }
            _ => "the ground ahead just keeps falling. The method is working, but there is no bottom this way to find.",
        };
        format!("No minimum in sight: {why}")
    }

    fn undefined(&self, failure: &Failure) -> Diagnosis {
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
            Failure::Singular => (
                "Newton's method divides by the curvature, and here that is 0 in some direction (a singular Hessian)."
                    .to_owned(),
                "Press e to try another method.",
            ),
            _ => (
                "the update divides 0 by 0, since a slope has been 0 and epsilon is 0 too.".to_owned(),
                "Press e to raise epsilon.",
            ),
        };
        say(Kind::Undefined, format!("Undefined: {why}"), advice)
    }
}

fn percent(share: f64) -> String {
    format!("{}%", digits(100.0 * share, 3))
}
