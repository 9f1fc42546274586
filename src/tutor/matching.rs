//! Tells whether a learner's run takes the same steps as a reference, and if not, where and why they part.
//!
//! The first trial has the cell's own start and rate. The hidden ones change both runs' start, rate or both, so that a
//! rule cannot pass on numbers that suit only the run on the screen.

use std::sync::Arc;

use super::guess::Mistake;
use super::{arithmetic::digits_to_tell, brief};
use crate::data::{draw, stream};
use crate::descent::{Changes, RateKey, Run, Settings, Step};
use crate::formula::Function;
use crate::notation::{Charset, digits, short, symbol};

const MATCHED_STEPS: u64 = 20;
/// Two values agree if they differ by no more than this share of their size.
const TOLERANCE: f64 = 1e-6;
/// A second run of the reference starts this share away. If that grows to a tenth of the tolerance, so could rounding.
const ROUNDING: f64 = 1e-13;

/// For each trial: how far the start may move, as a share of its size, and what the rate is multiplied by.
const TRIALS: [(f64, f64); 7] = [(0.0, 1.0), (0.0, 0.6), (0.7, 1.0), (0.1, 1.0), (3.0, 1.0), (1.5, 0.23), (0.4, 0.071)];

/// The comparison while it goes on. On a large table it takes a while, so it goes a step at a time.
pub struct Matching {
    reference: Arc<Settings>,
    learner: Arc<Settings>,
    /// The index of the trial in hand, and that trial once it has started.
    number: usize,
    trial: Option<Trial>,
}

struct Trial {
    wanted: Run,
    /// The reference again, from a start that differs as rounding would make it.
    nudged: Run,
    given: Run,
    /// The farthest that each entry has been from its start.
    moved: Vec<f64>,
    /// What to say of the first step that differed.
    miss: Option<String>,
}

impl Matching {
    pub fn new(reference: Arc<Settings>, learner: Arc<Settings>) -> Self {
        Self { reference, learner, number: 0, trial: None }
    }

    /// Whether the reference's first step is sound, so that there is something to compare.
    pub fn can_compare(reference: &Settings) -> bool {
        Trial::new(reference, reference, 0, 0.0, 1.0).is_some_and(|mut trial| trial.step())
    }

    /// Roughly the nanoseconds that [`Matching::advance`] takes.
    pub fn estimated_nanos(&self) -> usize {
        20_000 + 2 * self.reference.step_nanos() + self.learner.step_nanos()
    }

    /// Compares one more step. Once it is known, returns that the runs match, or else what to tell the learner.
    pub fn advance(&mut self) -> Option<Result<(), String>> {
        if self.learner.names() != self.reference.names() {
            return Some(Err("Your run has other parameters than the one that it must match.".to_owned()));
        }
        let Some(&(spread, factor)) = TRIALS.get(self.number) else { return Some(Ok(())) };
        if self.trial.is_none() {
            self.trial = Trial::new(&self.reference, &self.learner, self.number as u64, spread, factor);
        }
        let is_sound = self.trial.as_mut().is_some_and(Trial::step);
        let is_over = self.trial.as_ref().is_none_or(|trial| trial.wanted.step() == MATCHED_STEPS);
        let miss = self.trial.as_ref().and_then(|trial| trial.miss.clone());
        // A miss in a hidden trial counts only if the reference is sound to the end of it.
        match miss {
            Some(miss) if self.number == 0 => return Some(Err(miss)),
            Some(miss) if is_sound && is_over => return Some(Err(format!("{} {miss}", hidden_case(spread, factor)))),
            _ if is_sound && !is_over => {}
            _ => (self.number, self.trial) = (self.number + 1, None),
        }
        None
    }
}

fn hidden_case(spread: f64, factor: f64) -> &'static str {
    match (spread == 0.0, factor == 1.0) {
        (true, _) => "It matches here, but not at another rate.",
        (false, true) => "It matches here, but not from another start.",
        (false, false) => "It matches here, but not from another start at another rate.",
    }
}

impl Trial {
    /// `None` if the reference cannot run so.
    fn new(reference: &Settings, learner: &Settings, seed: u64, spread: f64, factor: f64) -> Option<Self> {
        let offsets = offsets(reference, seed, spread);
        let run = |settings: &Settings, nudge: f64| {
            let entries = settings.start().iter().zip(&offsets).zip(self::offsets(reference, !seed, nudge));
            let mut start: Vec<f64> = entries.map(|((start, offset), nudge)| start + offset + nudge).collect();
            if spread > 0.0 {
                reference.clamp(&mut start);
                learner.clamp(&mut start);
            }
            let rate = settings.keys.rate.as_ref().map(|rate| match rate {
                RateKey::Number(rate) => RateKey::Number(factor * rate),
                RateKey::Formula(text) => RateKey::Formula(format!("{factor}*({text})")),
            });
            let (steps, tolerance) = (Some(MATCHED_STEPS), Some(0.0));
            let changed = settings.changed(&Changes { rate, steps, tolerance, ..settings.starting_at(&start) });
            changed.ok().map(|settings| Run::new(Arc::new(settings)))
        };
        let moved = vec![0.0; offsets.len()];
        Some(Self {
            wanted: run(reference, 0.0)?,
            nudged: run(reference, ROUNDING)?,
            given: run(learner, 0.0)?,
            moved,
            miss: None,
        })
    }

    /// Takes a step of each run. Says whether the reference took it, and did so whatever the rounding.
    fn step(&mut self) -> bool {
        let step = self.wanted.step() + 1;
        let before_last = self.wanted.last_step().cloned();
        for run in [&mut self.wanted, &mut self.nudged, &mut self.given] {
            run.seek(step);
        }
        let entries = self.wanted.parameters().iter().zip(self.wanted.settings().start());
        for (moved, (value, start)) in self.moved.iter_mut().zip(entries) {
            *moved = moved.max((value - start).abs());
        }
        let slack = self.slack();
        let first_miss = |run: &Run, share: f64| {
            let is_off = |entry: &usize| {
                (run.parameters()[*entry] - self.wanted.parameters()[*entry]).abs() > share * slack[*entry]
            };
            (0..slack.len()).find(is_off)
        };
        if self.wanted.step() < step || self.nudged.step() < step || first_miss(&self.nudged, 0.1).is_some() {
            return false;
        }
        if self.miss.is_none() && self.given.step() < step {
            let how = self.given.ending().map(|ending| ending.status().name()).unwrap_or_default();
            self.miss = Some(format!("Your run cannot take step {step}: it ends as {how}."));
        } else if let (None, Some(entry)) = (&self.miss, first_miss(&self.given, 1.0)) {
            self.miss = Some(self.describe_miss(entry, &slack, before_last.as_ref()));
        }
        true
    }

    /// How far each entry may be from the reference's. Where the run barely moves, its movement sets the scale.
    fn slack(&self) -> Vec<f64> {
        let farthest = self.moved.iter().copied().fold(0.0, f64::max);
        let slack = |(value, moved): (&f64, &f64)| {
            let size = value.abs().max(*moved).min(100.0 * moved);
            TOLERANCE * (size + 1e-4 * value.abs() + 1e-4 * farthest)
        };
        self.wanted.parameters().iter().zip(&self.moved).map(slack).collect()
    }

    fn describe_miss(&self, entry: usize, slack: &[f64], before_last: Option<&Step>) -> String {
        let Some(step) = self.wanted.last_step() else { return String::new() };
        let (old, wanted, given) = (&step.before.parameters, self.wanted.parameters(), self.given.parameters());
        let is_at = |point: &[f64], entry: usize| {
            (given[entry] - point[entry]).abs() <= slack[entry].max(1e-9 * point[entry].abs())
        };
        let count = digits_to_tell(given[entry], wanted[entry]);
        let name = brief(&symbol(&self.wanted.settings().names()[entry], Charset::Unicode));
        let [got, want] = [given[entry], wanted[entry]].map(|value| digits(value, count));
        let verb = if is_at(old, entry) { "stays at" } else { "goes to" };
        let opening = format!("At step {}, {name} {verb} {got}, but should go to {want}.", step.after.step);

        // A slip may be made for one parameter and not for another.
        let mut slips = Mistake::all_landings(self.wanted.settings(), step, before_last);
        // A miss that is barely past the slack is also near any slip that makes little difference.
        let miss = (given[entry] - wanted[entry]).abs();
        slips.retain(|(_, point)| (given[entry] - point[entry]).abs() <= 1e-3 * miss);
        let is_slope_given = self.given.settings().rule().is_none_or(|rule| rule.reads_gradient());
        slips.retain(|(mistake, _)| !(is_slope_given && mistake.is_in_the_slope()));
        let in_all = slips.iter().find(|(_, point)| (0..given.len()).all(|entry| is_at(point, entry)));
        let in_part = || {
            slips.iter().find(|(_, point)| (0..given.len()).all(|entry| is_at(point, entry) || is_at(wanted, entry)))
        };
        let ratio = (given[entry] - old[entry]) / (wanted[entry] - old[entry]);
        let scaled: Vec<f64> = old.iter().zip(wanted).map(|(old, new)| old + ratio * (new - old)).collect();
        let is_scaled = given.len() > 1
            && ratio > 0.0
            && short(ratio) != "1"
            && (0..given.len()).all(|entry| is_at(&scaled, entry));
        match in_all.or_else(in_part) {
            _ if is_at(old, entry) => opening,
            _ if let Some(warning) = self.given.settings().rule().and_then(|rule| rule.warnings.first()) => {
                format!("{opening} Note that {}.", warning.message)
            }
            Some((mistake, _)) => format!("{opening} You get that {}", mistake.lesson()),
            None if is_scaled => {
                format!("{opening} Your step points the right way, but is {} times as long.", short(ratio))
            }
            None => opening,
        }
    }
}

/// A seeded offset for each entry of the start, of up to `spread` times its parameter's size.
fn offsets(settings: &Settings, seed: u64, spread: f64) -> Vec<f64> {
    let mut stream = stream(seed, 0);
    let mut offsets = Vec::new();
    for own in settings.parameters() {
        let largest = settings.start()[own.entries()].iter().fold(0.0, |most, value| value.abs().max(most));
        let size = if largest > 0.0 { largest } else { 1.0 };
        offsets.extend(own.entries().map(|_| spread * size * (2.0 * draw(Function::Uniform, &mut stream) - 1.0)));
    }
    offsets
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::descent::tests::settings;

    const LINE: &str = "data = 'large'\nmodel = 'w*x + b'\ntarget = 'y'\nstart = { w = 0, b = 0 }\nrate = 0.05";
    const VALLEY: &str = "function = '(x^2 + 10*y^2)/2'\nstart = { x = 10, y = 1 }\nrate = 0.05";

    fn verdict(cost: &str, reference: &str, rule: &str) -> Result<(), String> {
        let [reference, learner] = [reference.to_owned(), format!("update = '{}'", rule.replace(';', "¦"))];
        let [reference, learner] = [reference, learner].map(|keys| settings(&format!("{cost}; {keys}")));
        let mut matching = Matching::new(reference, learner);
        std::iter::repeat_with(|| matching.advance()).flatten().next().unwrap()
    }

    #[test]
    fn a_rule_that_takes_the_same_steps_matches_however_it_is_written() {
        let adam = "m = 0.9*m + 0.1*g; v = 0.999*v + 0.001*g*g; n = n + 1; \
                    theta -= rate*(m/(1 - 0.9^n))/(sqrt(v/(1 - 0.999^n)) + 1e-8)";
        let cases = [
            (LINE, "", "error = w*x + b - y; w -= rate*mean(error*x); b -= rate*mean(error)"),
            (VALLEY, "", "x = (1 - rate)*x; y = y - 10*rate*y"),
            (VALLEY, "method = 'momentum'", "step = 0.9*step - rate*g; theta = theta + step"),
            (VALLEY, "method = 'adam'", adam),
            (LINE, "method = 'adam'", adam),
            // At this rate the map is chaotic, and so no trial can run to its end.
            ("function = 'x^4/4 - x^2/2'\nstart = { x = 0.3 }\nrate = 1.9", "", "x = x*(1 + rate) - rate*x*x*x"),
        ];
        for (cost, reference, rule) in cases {
            assert_eq!(verdict(cost, reference, rule), Ok(()), "{rule}");
        }
    }

    #[test]
    fn a_projection_matches_bounds_and_a_tiny_miss_is_blamed_on_no_slip() {
        let bounded = "bounds = { x = [9, 11] }";
        assert_eq!(verdict(VALLEY, bounded, "theta -= rate*g; x = min(11, max(9, x))"), Ok(()));
        let cost = "function = '(x^2 + 10*y^2 + x*y/1e5)/2e3'\nstart = { x = 1, y = 1 }\nrate = 0.05";
        let miss = verdict(cost, "method = 'rmsprop'", "s = 0.99*s + 0.01*g^2; theta -= rate*g/sqrt(s)").unwrap_err();
        assert!(miss.starts_with("At step 1") && !miss.contains("You get that"), "{miss}");
    }

    #[test]
    fn a_rule_that_is_given_its_slope_is_not_blamed_for_working_it_out_wrongly() {
        let miss = verdict(LINE, "update = 'theta -= rate*g*min(1, 9/norm(g))'", "theta -= rate*g*9/norm(g)");
        assert!(miss.as_ref().unwrap_err().contains("points the right way"), "{miss:?}");
    }

    #[test]
    fn a_miss_shows_the_first_step_that_differs_and_names_the_slip() {
        let cases = [
            (
                VALLEY,
                "",
                "theta = theta + rate*g",
                "At step 1, x goes to 10.5, but should go to 9.5. You get that by going with",
            ),
            (VALLEY, "", "x = x - rate*x", "At step 1, y stays at 1, but should go to 0.5."),
            (
                VALLEY,
                "",
                "theta = theta - 0.05*g",
                "It matches here, but not at another rate. At step 1, x goes to 9.5",
            ),
            (VALLEY, "", "x = 10*(1 - rate)^(t + 1); y -= 10*rate*y", "It matches here, but not from another start."),
            (VALLEY, "", "theta = theta - rate*g/t", "Your run cannot take step 1"),
            (
                VALLEY,
                "method = 'momentum'",
                "theta -= rate*g",
                "At step 2, x goes to 9.025, but should go to 8.575. You get that without the old velocity",
            ),
            (VALLEY, "method = 'momentum'", "v = 0.9*v + 0.1*g; theta -= rate*v", "but is 0.1 times as long"),
            (VALLEY, "method = 'momentum'", "v = 0.9*v + g; theta -= rate*g", "no other line reads it"),
            (LINE, "", "e = w*x + b - y; w -= rate*sum(e*x); b -= rate*sum(e)", "by adding up the rows' slopes"),
            (LINE, "", "e = w*x + b - y; w -= rate*mean(e); b -= rate*mean(e)", "with the error alone"),
            (
                LINE,
                "",
                "w -= rate*mean((w*x + b - y)*x); b -= rate*mean(w*x + b - y)",
                "by moving one parameter before",
            ),
            ("function = '1e-7*x'\nstart = { x = 1000 }\nrate = 1", "", "x = x + rate*1e-7", "At step 1"),
        ];
        for (cost, reference, rule, expected) in cases {
            let miss = verdict(cost, reference, rule).unwrap_err();
            assert!(miss.contains(expected), "{rule}: {miss}");
        }
    }
}
