//! Each finding in words. They fit two lines, and quote few numbers that change from step to step.

mod moving;
mod resting;

use super::rest::Shape;
use super::{Case, Diagnosis, Finding};
use crate::descent::NoExact;
use crate::notation::{count, short};
use crate::tutor::{Kind, brief, fits};

const LOWER: &str = "Press - for a lower rate.";
const HIGHER: &str = "Press + for a higher rate.";
const OTHER: &str = "Press e to try another method.";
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
            // Once the held-out loss has stopped falling, more speed would only overfit sooner.
            Finding::Slow(brake) if self.has_holdout_levelled() => {
                Diagnosis { advice: String::new(), ..self.slow(brake) }
            }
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
            let has_data = self.run.objective().rows().is_some();
            let text = |names| format!("{headline}: {}.", NoExact::Redundant(names).reason(has_data));
            let all = text(names.iter().map(|name| brief(name)).collect());
            let some = || text(vec![brief(&names[0]), "others".to_owned()]);
            let fitting = Some(all).filter(|all| fits(all)).or_else(|| Some(some()).filter(|some| fits(some)));
            return Some(say(kind, fitting.unwrap_or_else(|| text(vec!["one".to_owned(), "others".to_owned()])), ""));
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
}
