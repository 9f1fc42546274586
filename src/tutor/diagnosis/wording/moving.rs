//! The words for a run that is on its way, or should be.

use super::{HIGHER, LOWER, MOVE, OTHER, say};
use crate::descent::{Ending, Search};
use crate::notation::{count, digits, list, short};
use crate::tutor::diagnosis::method::{KindOfMethod, Method, Rule};
use crate::tutor::diagnosis::motion::{inertia, is_adaptive};
use crate::tutor::diagnosis::pace::Brake;
use crate::tutor::diagnosis::{Case, Diagnosis};
use crate::tutor::vector::length;
use crate::tutor::{Kind, brief, fits};

const CLAMPED: &str = "Newton's step aims past a bound. Held there, it is the wrong step for the other parameters.";

impl Case<'_> {
    /// A sentence on the largest stable rate, which only plain descent over all rows has. Where the curvature changes
    /// from place to place it is that of the bottom ahead, and is quoted only if `agrees` with what the run does.
    fn limit(&self, agrees: impl Fn(f64) -> bool) -> String {
        let (settings, terrain) = (self.settings(), self.ground.terrain);
        if settings.kind_of_method() != Method::PLAIN || settings.batching.is_some() || terrain.has_corners {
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

    pub(super) fn start(&self) -> String {
        let slope = self.slope();
        match self.settings().kind_of_method() {
            Method::Search(Search::Newton) => {
                format!("At the start: the {slope} and the curvature here set the first step.")
            }
            _ if self.settings().batching.is_some() => {
                format!("At the start: each step will go against the {slope} of just some of the rows.")
            }
            _ => format!("At the start: the {slope} says which way is uphill. Each step goes the other way."),
        }
    }

    pub(super) fn descending(&self) -> String {
        let (settings, slope) = (self.settings(), self.slope());
        if let Some(batching) = settings.batching {
            let rows = if batching.size == 1 { "one row" } else { "one batch" };
            return format!(
                "Descending: each step sees only {rows}, so a step may raise the cost. On average they lead downhill."
            );
        }
        let how = match settings.kind_of_method() {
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
                "each step shrinks the rate until the cost falls enough, so the cost never rises"
            }
            Method::Search(Search::Exact) => "each step goes to the first minimum along the gradient's line",
            Method::Rule(Rule::Other) => "the cost is falling",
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
        let is_plain = settings.kind_of_method() == Method::PLAIN && settings.batching.is_none();
        self.known_growth().filter(|_| is_round && is_plain).and(Some(settings.rate.fixed()? * axes[0].curvature))
    }

    pub(super) fn slow(&self, brake: &Brake) -> Diagnosis {
        let method = self.settings().kind_of_method();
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
            Brake::Saddle => ("the run is near a saddle, not a minimum. The gradient is slight, but the ground curves down in some direction.".to_owned(), MOVE),
            Brake::Corner => ("the search is stuck on a corner. Any step against the slope climbs its other side, so the rate shrinks to nothing.".to_owned(), OTHER),
            Brake::Clamp => (CLAMPED.to_owned(), OTHER),
            Brake::FlatBottom => (
                "the ground is nearly flat, so the slope fades with a long way still to go, and the steps fade with it.".to_owned(),
                HIGHER,
            ),
            Brake::Valley { ratio } => (
                format!(
                    "a narrow valley. Its walls curve over {} times as sharply as its floor; they cap the rate, so the run creeps.",
                    if *ratio < 1e10 { count(*ratio as u64) } else { short(*ratio) }
                ),
                if method == Method::PLAIN { "Press e to try momentum." } else { OTHER },
            ),
            Brake::Scale { features } => (self.badly_scaled(features), "Press e to set it."),
        };
        say(Kind::Slow, format!("Slow: {why}"), advice)
    }

    fn badly_scaled(&self, features: &[usize]) -> String {
        let all = self.run.objective().fit().map_or(&[][..], |fit| fit.features());
        let sentence = |shown: usize| {
            let names = features.iter().take(shown).map(|feature| brief(&all[*feature].name));
            let names = list(names.chain((features.len() > shown).then(|| "others".to_owned())), "and");
            let verb = if features.len() == 1 { "is" } else { "are" };
            format!(
                "{names} {verb} badly scaled, which makes a narrow valley where any stable rate is slow. The cure is standardize."
            )
        };
        (2..=4)
            .rev()
            .map(sentence)
            .find(|why| fits(&format!("Slow: {why} Press e to set it.")))
            .unwrap_or_else(|| sentence(1))
    }

    pub(super) fn stopped_short(&self) -> Diagnosis {
        let distance = digits(length(&self.way.to), 2);
        let left = match self.settings().exact() {
            Ok(_) if !self.ground.terrain.is_sampled() => format!("the minimum is still {distance} away"),
            _ if self.brake() == Brake::Plateau => "this is a plateau, with lower ground further on".to_owned(),
            _ => "the cost goes on falling from here".to_owned(),
        };
        let text = format!("Stopped early: a step was shorter than the tolerance, but {left}. Slow is not done.");
        say(Kind::Slow, text, "Press + or lower the tolerance (e).")
    }

    pub(super) fn overshooting(&self) -> Diagnosis {
        let (method, rate) = (self.settings().kind_of_method(), self.run.rate());
        let what = match method {
            _ if self.is_clamped() => CLAMPED,
            Method::Search(_) if rate > 1.0 => "a rate above 1 takes Newton's step past the bottom that it aims for.",
            Method::Search(_) => {
                "the parabola that Newton's method fits is a poor guide here, so the step goes too far."
            }
            _ if inertia(method) > 0.0 => {
                "momentum carries the run so far past the bottom that its swings have topped the first cost."
            }
            _ if self.is_rate_falling() && self.has_risen() && self.run.cost() > self.first_cost() => {
                "steps land higher than they began. The rate is decaying, and may yet get low enough to close in."
            }
            _ if self.is_rate_falling() => "steps cross the bottom. As the rate decays they get shorter, and close in.",
            Method::Rule(Rule::Adagrad { .. }) => {
                "steps cross the bottom. As the squares add up they get shorter, and close in."
            }
            _ if self.run.step() == 1 && self.run.cost() > self.first_cost() => {
                "the step jumped past the bottom and landed higher than it began."
            }
            _ if self.ground.theta.len() > 1 => "steps zigzag across the valley, yet the cost still comes down.",
            _ if self.known_growth().is_some() => "each step jumps past the bottom, but lands closer than it began.",
            _ => "the steps are long enough to jump past the bottom.",
        };
        // The next rung down is a third of the rate, which does no better than a mild overshoot.
        let is_mild = self.known_growth().is_some_and(|growth| growth < 0.5);
        let advice = if self.is_rate_falling() || is_mild || matches!(method, Method::Rule(Rule::Adagrad { .. })) {
            ""
        } else if self.is_clamped() {
            OTHER
        } else {
            LOWER
        };
        say(
            Kind::Overshooting,
            format!("Overshooting: {what}{}", self.limit(|limit| limit > rate && limit < 2.0 * rate)),
            advice,
        )
    }

    pub(super) fn bouncing(&self) -> Diagnosis {
        let (method, rate) = (self.settings().kind_of_method(), self.run.rate());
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

    pub(super) fn diverging(&self) -> Diagnosis {
        let (settings, terrain) = (self.settings(), self.ground.terrain);
        let has_ended = matches!(self.run.ending(), Some(Ending::Failed(_)));
        let (why, advice) = match settings.kind_of_method() {
            method if inertia(method) >= 1.0 => {
                ("a momentum of 1 or more never loses speed, so the swings grow.", "Press e to lower it.")
            }
            Method::Search(Search::Newton) if self.run.rate() > 2.0 => {
                ("at a rate above 2, Newton's step lands farther from the bottom than it began.", LOWER)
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
            _ if self.run.cost() < self.first_cost() => {
                ("the cost has fallen, but a zigzag across the valley grows with each step.", LOWER)
            }
            _ => ("each step jumps past the bottom and lands farther away than it began.", LOWER),
        };
        let at_start = || {
            let is_plain = settings.kind_of_method() == Method::PLAIN && settings.batching.is_none();
            let limit = is_plain.then(|| terrain.objective().max_stable_rate(settings.start())).flatten();
            let limit = limit.filter(|limit| *limit < settings.rate.at(0, 0))?;
            Some(format!(" The start needed a rate below about {}.", digits(limit, 2)))
        };
        let limit = if settings.objective.is_quadratic() { self.exact_limit() } else { at_start().unwrap_or_default() };
        say(Kind::Diverging, format!("{}: {why}{limit}", if has_ended { "Diverged" } else { "Diverging" }), advice)
    }

    pub(super) fn noisy(&self, is_worse: bool) -> Diagnosis {
        let (text, advice) = match is_worse {
            true => (
                "Noisy: at this rate the rows throw the fit about so hard that at times it is worse than at the start.",
                LOWER,
            ),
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
}

fn percent(share: f64) -> String {
    format!("{}%", digits(100.0 * share, 3))
}
