//! Each finding in words. A headline and its reason fit one line, and hold no number that changes at every step.

use super::finding::{Bounce, Cause, Finding, Heading, Manner, ModelFinding, Overshoot, Proof};
use super::landscape::Point;
use crate::descent::{Ending, Failure, NoExact, Run};
use crate::notation::{count, digits, short};
use crate::tutor::brief;

/// A point's parameters are listed if they are no more than these.
const MOST_LISTED: usize = 4;

/// What any finding may quote.
pub struct Facts<'a> {
    pub run: &'a Run,
    pub first_cost: f64,
    /// A clearly lower point ahead.
    pub lower: Option<&'a Point>,
}

pub struct Words {
    pub headline: &'static str,
    pub reason: String,
    pub evidence: Vec<String>,
}

fn say(headline: &'static str, reason: impl Into<String>) -> Words {
    Words { headline, reason: reason.into(), evidence: Vec::new() }
}

impl Words {
    fn since(mut self, sentence: impl Into<String>) -> Self {
        self.evidence.extend(Some(sentence.into()).filter(|sentence| !sentence.is_empty()));
        self
    }
}

/// The largest stable rate, and where it holds.
pub enum StableRate {
    Everywhere(f64),
    AtStart(f64),
    InDip(f64),
}

impl StableRate {
    pub fn sentence(self) -> String {
        match self {
            Self::Everywhere(limit) => format!("Rates below {} are stable.", short(limit)),
            Self::AtStart(limit) => format!("The start needs a rate below about {}.", digits(limit, 2)),
            Self::InDip(limit) => format!("This dip needs a rate below about {}.", digits(limit, 2)),
        }
    }
}

impl Facts<'_> {
    /// A fault in the model is the news, and what the descent is doing follows it.
    pub fn words(&self, finding: &Finding, about_model: Option<&ModelFinding>) -> Words {
        let own = self.descent(finding).since(self.halt(finding)).since(self.redundancy());
        let Some(about_model) = about_model else { return own };
        let mut words = self.model(about_model);
        match finding {
            // Faulty units are why the run is slow, and a second cause would only mislead.
            Finding::Slow(_) if about_model.blames_the_start() => return words.since(self.lower()),
            // Beside any fault, "Descending" would read as praise.
            Finding::Descending(_) => {}
            _ => words = words.since(format!("{}: {}.", own.headline, own.reason)),
        }
        words.evidence.extend(own.evidence);
        words
    }

    fn descent(&self, finding: &Finding) -> Words {
        let slope = if self.run.parameters().len() == 1 { "slope" } else { "gradient" };
        let lower_nearby = |lower: &Point| format!("Nearby the cost is {}.", self.point(lower));
        match finding {
            Finding::Start => say("At the start", format!("the {slope} here says which way is uphill")),
            Finding::Descending(manner) => say("Descending", descending(*manner)).since(self.change()),
            Finding::Slow(cause) => self.slow(cause).since(self.lower()),
            Finding::Overshooting(overshoot) => self.overshooting(*overshoot),
            Finding::Bouncing(Bounce::AcrossDip { halfway }) => {
                say("Bouncing", "steps jump across the dip, and hardly get closer")
                    .since(format!("Halfway along the last step the cost is {}.", short(*halfway)))
            }
            Finding::Bouncing(Bounce::UpAndDown { low, high }) => {
                say("Bouncing", "the run goes to and fro, and does not settle")
                    .since(format!(
                        "Lately the cost has gone up and down between {} and {}.",
                        short(*low),
                        short(*high)
                    ))
                    .since(self.lower())
            }
            Finding::Diverging { heading, has_failed, line } => self.diverging(*heading, *has_failed, *line),
            Finding::Climbing => {
                say("Climbing", "the steps have led uphill, not down").since(self.change()).since(self.lower())
            }
            Finding::Noisy { average } => self.noisy(*average),
            Finding::Minimum(proof) => self.minimum(*proof),
            Finding::Boundary { entry, value } => {
                say("At a bound", format!("{} is held at {}", self.name(*entry), short(*value)))
                    .since(format!("The {slope} is not 0, but the only way down leads out of bounds."))
            }
            Finding::Saddle(lower) => say("At a saddle", "the cost rises one way from here, and falls another")
                .since("The gradient is about 0, but this is no minimum.")
                .since(lower_nearby(lower)),
            Finding::Maximum(lower) => {
                say("At a maximum", format!("the {slope} is about 0 on a hilltop too")).since(lower_nearby(lower))
            }
            Finding::Ledge(lower) => {
                say("On a ledge", format!("the {slope} is about 0, but this is no minimum")).since(lower_nearby(lower))
            }
            Finding::Flat => say("On a flat", format!("the {slope} is about 0, so it shows no way down"))
                .since("No lower point was found nearby, but nor was a rise on every side."),
            Finding::Plunges => say("No minimum in sight", "ahead, the cost falls without end")
                .since("It goes on falling until the numbers are too large to hold."),
            Finding::Fades => say("No minimum in sight", "the cost falls ever more gently, and never turns up"),
            Finding::Separable { is_reached } => {
                let reason = if *is_reached { "every row is classed rightly" } else { "the classes are separable" };
                say("No minimum in sight", reason)
                    .since("Once every row is on its right side, larger weights always cost a little less.")
            }
            Finding::Edge => say("At an edge", "the cost falls right up to where it has no value").since(self.change()),
            Finding::Undefined(failure) => self.undefined(failure),
            Finding::Unclear if self.run.cost() > self.first_cost => {
                say("Above the start", "the cost is higher than it began").since(self.change())
            }
            Finding::Unclear => say("Levelled off", "the cost has all but stopped falling")
                .since(self.change())
                .since(self.lower())
                .since("That does not prove a minimum."),
        }
    }

    fn slow(&self, cause: &Cause) -> Words {
        let slow = |reason: &str| say("Slow", reason);
        match cause {
            Cause::Tolerance => say("Stopped early", "a step was shorter than the tolerance, but slow is not done"),
            Cause::StuckOnCorner => say("Stuck", "the steps have stopped on a corner that is not the bottom"),
            Cause::StuckOnBound => say("Stuck", "the steps have stopped against a bound, short of the bottom"),
            Cause::Frozen(entry) => say("Stuck", format!("{} has a slope, but has never moved", self.name(*entry))),
            Cause::NearSaddle => slow("the run is near a saddle, where the gradient is slight"),
            Cause::Plateau { steepening } => slow("this is a plateau, where the slope is slight")
                .since(format!("Further on it is {} times as steep.", rough(*steepening))),
            Cause::Decay { share } => slow("the rate has decayed too soon")
                .since(format!("It is down to {} of its highest.", percent(*share))),
            Cause::Valley { ratio, column } => {
                let walls = format!("The valley's walls curve about {} times as sharply as its floor.", rough(*ratio));
                let Some(column) = column else { return slow("the run creeps along a narrow valley").since(walls) };
                let (name, [mean, sd]) = (brief(&column.name), [column.mean, column.sd].map(|value| digits(value, 2)));
                slow(&format!("{name} is badly scaled, which makes a narrow valley"))
                    .since(format!("In the model, that column lies around {mean}, give or take {sd}."))
                    .since(walls)
            }
            Cause::FadedSlope { share } => slow("the slope has faded, and the steps with it")
                .since(format!("It is {} of what it was at the start.", percent(*share))),
            Cause::ShrunkSteps { share } => slow("the steps have shrunk faster than the slope")
                .since(format!("For the same slope, they are {} as long as at first.", percent(*share))),
            Cause::ShortSteps { share, is_rate } => slow(if *is_rate {
                "the rate is small, so each step covers little of the way"
            } else {
                "each step covers little of the way"
            })
            .since(format!("Straight on, the cost goes on falling for about {} such steps.", rough(1.0 / share))),
            Cause::Unmoved => say("Stuck", "the steps have stopped, though there is still a slope"),
            Cause::OffCourse if self.run.settings().batching.is_some() => {
                slow("the batches pull different ways, and little progress is left over")
            }
            Cause::OffCourse => slow("the steps lead across the way down, not along it"),
            Cause::Unknown => slow("the cost is hardly falling, though it could"),
        }
    }

    fn overshooting(&self, overshoot: Overshoot) -> Words {
        let reason = match overshoot {
            Overshoot::LandsLower if self.run.parameters().len() > 1 => {
                "steps zigzag across the dip, but the cost comes down"
            }
            Overshoot::LandsLower => "steps jump past the bottom, but close in on it",
            Overshoot::LandsHigher => "the step jumped past the bottom, and landed higher",
            Overshoot::Refused => "the steps tried so far would land higher, so are refused",
            Overshoot::Earlier { peak } => {
                return say("Overshot", "steps threw the cost up, and it is still above its start")
                    .since(self.change())
                    .since(format!("On the way it reached {}.", short(peak)));
            }
        };
        say("Overshooting", reason).since(self.change())
    }

    fn diverging(&self, heading: Heading, has_failed: bool, line: Option<usize>) -> Words {
        let why = match heading {
            Heading::PastBottom => "steps jump past the bottom, and land ever higher",
            Heading::Uphill => "the steps go uphill, ever faster",
            Heading::Downhill | Heading::Unknown => "the cost grows and grows",
        };
        if !has_failed {
            return say("Diverging", why).since(self.change());
        }
        let overflow = match line {
            Some(line) => format!("line {line} of the rule gives a value too large to hold"),
            None => "the next step gives a value too large to hold".to_owned(),
        };
        let words = say("Diverged", overflow).since(self.change());
        match heading {
            Heading::PastBottom => words.since("The last step jumped past the bottom."),
            Heading::Uphill => words.since("The last step went uphill."),
            Heading::Downhill | Heading::Unknown => words,
        }
    }

    fn noisy(&self, average: f64) -> Words {
        let reason = match self.run.cost() > self.first_cost {
            true => "the batches throw the fit about, at times above its start",
            false => "the batches pull different ways, so a rise in cost is normal",
        };
        say("Noisy", reason).since(format!("At the average of the recent points, the cost is {}.", short(average)))
    }

    fn minimum(&self, proof: Proof) -> Words {
        let local = say("At a local minimum", "nowhere nearby is noticeably lower");
        let words = match proof {
            Proof::Convex => say("At the minimum", "nowhere is noticeably lower")
                .since("The cost is convex, so it has no other dip."),
            Proof::Zero => say("At a minimum", "the cost goes to 0 here, and can go no lower"),
            Proof::CurvesUp => local.since("The cost curves up in every direction. A deeper dip may lie elsewhere."),
            Proof::LinesRise => local.since("The cost rises along every line tried. A deeper dip may lie elsewhere."),
        };
        if self.run.cost() > self.first_cost { words.since(self.change()) } else { words }
    }

    fn undefined(&self, failure: &Failure) -> Words {
        let undefined = |reason: String| say("Undefined", reason);
        match failure {
            Failure::NoCost { landing, operation } => {
                undefined(format!("the next step needs {operation}, which has no value"))
                    .since(self.place(landing).map(|place| format!("It would land at {place}.")).unwrap_or_default())
            }
            Failure::NoSlope { operation } => {
                undefined(format!("the slope here needs {operation}, which has no value"))
            }
            Failure::NoRate { rate: Some(rate) } => {
                undefined(format!("the rate's formula gives {}, below 0", short(*rate)))
            }
            Failure::NoRate { rate: None } => undefined("the rate's formula has no value at this step".to_owned()),
            Failure::Singular => undefined("the step divides by a curvature of 0".to_owned())
                .since("The cost is straight in some direction here: its Hessian is singular.")
                .since(self.change()),
            Failure::InRule { line, operation: Some(operation) } => {
                undefined(format!("line {line} of the rule needs {operation}, which has no value"))
            }
            Failure::InRule { .. } | Failure::TooLarge { .. } | Failure::Overflow => {
                undefined("a value is too large to hold".to_owned())
            }
        }
    }

    fn model(&self, finding: &ModelFinding) -> Words {
        match finding {
            ModelFinding::TwinUnits { names: [a, b], count } => {
                say("Twin units", "units that start alike have stayed alike")
                    .since(format!(
                        "The units of {} and {} give the same values, so they count as one.",
                        brief(a),
                        brief(b)
                    ))
                    .since(if *count > 2 { format!("In all, {count} units have a twin.") } else { String::new() })
            }
            ModelFinding::DeadUnits { layer, dead, units } => {
                let give = if *dead == 1 { "gives" } else { "give" };
                say("Dead units", format!("{dead} of the {units} in layer {layer} {give} 0 for every row"))
                    .since("No slope passes back through a ReLU that gives 0.")
            }
            ModelFinding::Vanishing { gain } => say("Vanishing gradient", "hardly any slope reaches the first layer")
                .since(format!("A change there moves the output only {} times as much.", digits(*gain, 1))),
            ModelFinding::Exploding { gain } => {
                say("Exploding gradient", "the layers multiply the slope on its way back").since(format!(
                    "At the start, a change in the first layer moves the output {} times as much.",
                    rough(*gain)
                ))
            }
            ModelFinding::Overfitting { step, lowest, loss } => {
                let (step, lowest, loss) = (count(*step), short(*lowest), short(*loss));
                say("Overfitting", "the cost has fallen, but the held-out loss has risen")
                    .since(format!("It was {lowest} at step {step}, and is now {loss}."))
            }
            ModelFinding::Underfitting { correlation } => {
                let cause = match self.run.objective().is_convex() {
                    true => "The model is too simple for these rows.",
                    false => "The model is too simple for these rows, or the run is stuck short of its best.",
                };
                say("Underfitting", "the fit has levelled off, but misses a pattern in the rows")
                    .since(format!(
                        "Neighbouring rows share their errors, with a correlation of {}.",
                        digits(*correlation, 2)
                    ))
                    .since(cause)
            }
        }
    }

    /// Why Newton's method stopped, where the finding does not say.
    fn halt(&self, finding: &Finding) -> &'static str {
        match (self.run.ending(), finding) {
            (_, Finding::Undefined(_)) => "",
            (Some(Ending::Failed(Failure::Singular)), _) => {
                "The run stopped, as its next step divides by a curvature of 0."
            }
            _ => "",
        }
    }

    fn redundancy(&self) -> String {
        let objective = self.run.objective();
        match self.run.settings().exact() {
            Err(NoExact::Redundant(names)) => {
                let more = (names.len() > MOST_LISTED).then(|| "others".to_owned());
                let names = names.iter().take(MOST_LISTED).map(|name| brief(name)).chain(more).collect();
                format!("No one point is best: {}.", NoExact::Redundant(names).reason(objective.rows().is_some()))
            }
            _ => String::new(),
        }
    }

    fn change(&self) -> String {
        let [first, now] = told_apart(self.first_cost, self.run.cost());
        if first == now { String::new() } else { format!("The cost has gone from {first} to {now}.") }
    }

    fn lower(&self) -> String {
        self.lower.map(|lower| format!("A search finds a cost of {}.", self.point(lower))).unwrap_or_default()
    }

    fn point(&self, point: &Point) -> String {
        let [here, there] = told_apart(self.run.cost(), point.cost);
        let place = self.place(&point.theta).map(|place| format!(" at {place}")).unwrap_or_default();
        format!("{there}{place}, against {here} here")
    }

    fn place(&self, theta: &[f64]) -> Option<String> {
        let named = theta.iter().enumerate().map(|(entry, value)| format!("{} = {}", self.name(entry), short(*value)));
        (theta.len() <= MOST_LISTED).then(|| named.collect::<Vec<_>>().join(", "))
    }

    fn name(&self, entry: usize) -> String {
        brief(&self.run.settings().names()[entry])
    }
}

fn descending(manner: Manner) -> String {
    match manner {
        Manner::Steadily => "the cost is falling".to_owned(),
        Manner::ByShare(share) => format!("each step covers {}% of the remaining way", digits(100.0 * share, 3)),
        Manner::InSwings => "the cost rises at times, but is below its start".to_owned(),
        Manner::InBatches => "one batch may raise the cost, but together they lower it".to_owned(),
    }
}

/// Two numbers, with as many digits as it takes to show that they differ.
fn told_apart(a: f64, b: f64) -> [String; 2] {
    let with = |significant: usize| [a, b].map(|value| digits(value, significant));
    (4..=16).map(with).find(|[a, b]| a != b).unwrap_or_else(|| with(4))
}

/// A large number, to two digits.
fn rough(value: f64) -> String {
    let unit = 10_f64.powi(value.log10() as i32 - 1).max(1.0);
    if value < 1e7 { count(((value / unit).round() * unit) as u64) } else { digits(value, 2) }
}

fn percent(share: f64) -> String {
    format!("{}%", digits(100.0 * share, 2))
}
