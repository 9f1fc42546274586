//! A goal that the learner reaches by changing some of a descent's settings.

use std::ops::Range;
use std::sync::Arc;

use indexmap::IndexSet;

use super::document::Place;
use super::raw;
use super::reader::Reader;
use crate::descent::{Changes, Fault, Key, Measure, Run, SLICE, Settings};
use crate::diagnostic::Diagnostic;
use crate::formula::{Formula, TermKind};
use crate::notation::{count, list};
use crate::prose::Prose;
use crate::tutor::Matching;

/// Each held step may take a pass over all the rows to judge.
const MAX_HOLD: u64 = 10_000;
/// To forbid one name of a pair is to forbid both.
const SAME_NAMES: [[&str; 2]; 3] = [["theta", "θ"], ["rate", "η"], GRADIENT];
const GRADIENT: [&str; 2] = ["g", "gradient"];
/// The keys whose formulas `forbid` guards.
const GUARDED_KEYS: [&str; 6] = ["update", "function", "model", "penalty", "loss", "define"];

#[derive(Debug)]
pub struct Challenge {
    pub goal: Goal,
    /// The keys, or parts of keys, that the learner may change.
    pub adjust: Vec<String>,
    /// The names that the learner's rule and formulas may not use.
    pub forbid: Vec<String>,
    pub hints: Vec<Prose>,
    pub solution: Changes,
}

#[derive(Debug)]
pub enum Goal {
    /// The condition must hold on so many last steps of the run.
    Condition { condition: Measure, hold: u64 },
    /// The run must take the steps that the reference takes.
    Matches {
        reference: Arc<Settings>,
        /// Whether it differs from the cell's settings only in its method.
        is_method_alone: bool,
        /// Whether its rule is the one that the cell writes out for the learner to start from.
        has_given_rule: bool,
    },
}

/// The judging of one run. On a large table it may take seconds, so it goes a step at a time.
pub enum GoalCheck {
    /// `steps` are the held steps that are still to be judged, on a copy of the run.
    Replaying {
        copy: Box<Run>,
        steps: Range<u64>,
    },
    Matching(Box<Matching>),
    /// Whether the goal is met.
    Done(bool),
    /// It is not met, for this reason.
    Missed(String),
}

impl GoalCheck {
    pub fn verdict(&self) -> Option<bool> {
        match self {
            Self::Replaying { .. } | Self::Matching(_) => None,
            Self::Done(is_met) => Some(*is_met),
            Self::Missed(_) => Some(false),
        }
    }
}

impl Challenge {
    /// Whether the learner may change this key, or this part of one.
    pub fn allows(&self, key: &str) -> bool {
        self.adjust
            .iter()
            .any(|allowed| allowed == key || key.split_once('.').is_some_and(|(whole, _)| allowed == whole))
    }

    /// The settings that a learner's changes give, unless they do not fit the descent or are not the learner's to make.
    pub fn settings_after(&self, given: &Settings, changes: &Changes) -> Option<Settings> {
        let own = given.spelled_out().entries();
        let is_allowed = changes.entries().iter().all(|(key, value)| self.allows(key) || own.get(key) == Some(value));
        given.changed(changes).ok().filter(|_| is_allowed)
    }

    /// What must be matched, in words that do not give it away.
    pub fn matched_name(&self) -> &str {
        let Goal::Matches { reference, is_method_alone: true, .. } = &self.goal else { return "the intended run" };
        match reference.built_in().filter(|_| self.adjust == ["update"]) {
            Some(_) if reference.is_plain() => "plain descent",
            Some(method) => &method.name,
            None => "the intended run",
        }
    }

    pub fn forbidden_in_words(&self) -> String {
        let names =
            self.forbid.iter().map(|name| if GRADIENT.contains(&name.as_str()) { "the built-in slope" } else { name });
        list(names.collect::<IndexSet<_>>(), "or")
    }

    /// The first use of a forbidden name in a rule or a formula that is the learner's to write.
    pub fn forbidden_name(&self, settings: &Settings) -> Option<Fault> {
        if self.forbid.is_empty() {
            return None;
        }
        let rule = settings.rule().filter(|_| self.allows("update"));
        let in_rule = rule
            .into_iter()
            .flat_map(|rule| &rule.lines)
            .find_map(|line| Some(Fault::new("update", line.locate(self.forbidden_in(&line.value, "rule")?))));
        in_rule.or_else(|| {
            let keys = &settings.keys;
            let of_cost = keys.cost_formulas().map(|(key, text)| (key.to_owned(), text));
            let defined = keys.define.iter().flatten().map(|(name, text)| (format!("define.{name}"), text.as_str()));
            let mut adjustable = of_cost.chain(defined).filter(|(key, _)| self.allows(key));
            adjustable
                .find_map(|(key, text)| Some(Fault::new(key, self.forbidden_in(&keys.formula(text)?, "formula")?)))
        })
    }

    fn forbidden_in(&self, formula: &Formula, what: &str) -> Option<Diagnostic> {
        let is_forbidden = |used: &str| {
            let spellings = SAME_NAMES.iter().find(|same| same.contains(&used)).map_or(&[][..], |same| &same[..]);
            let whole = used.split('.').next().unwrap_or(used);
            self.forbid.iter().any(|name| name == used || name == whole || spellings.contains(&name.as_str()))
        };
        formula.terms().iter().find_map(|term| {
            let used = match &term.kind {
                TermKind::Leaf(leaf) => leaf.name(),
                TermKind::Call(function) => function.name(),
                _ => return None,
            };
            let fault = || Diagnostic::error(format!("the {what} may not use `{used}`")).at(term.span.clone());
            is_forbidden(used).then(|| fault().help("work it out from the other names"))
        })
    }

    /// Whether these settings have the rule that is to be matched, which the learner must not see until it is solved.
    pub fn withholds(&self, settings: &Settings) -> bool {
        let Goal::Matches { reference, has_given_rule: false, .. } = &self.goal else { return false };
        let is_asked_for = self.allows("update") || self.allows("method");
        is_asked_for
            && (&settings.keys.update, settings.built_in().map(|method| &method.name))
                == (&reference.keys.update, reference.built_in().map(|method| &method.name))
    }

    /// Starts to judge a run that stands at its end.
    pub fn check(&self, run: &Run) -> GoalCheck {
        if let Some(fault) = self.forbidden_name(run.settings()) {
            return GoalCheck::Missed(format!("In this challenge, {}.", fault.diagnostic.message));
        }
        match &self.goal {
            Goal::Matches { reference, .. } => {
                GoalCheck::Matching(Box::new(Matching::new(reference.clone(), run.settings().clone())))
            }
            Goal::Condition { hold, .. } => {
                let has_finished = run.ending().is_some_and(|ending| !ending.status().is_failure());
                let earlier = (run.step() + 1).saturating_sub(*hold)..run.step();
                match has_finished && self.holds_now(run) {
                    true if !earlier.is_empty() => GoalCheck::Replaying { copy: Box::new(run.clone()), steps: earlier },
                    is_met => GoalCheck::Done(is_met),
                }
            }
        }
    }

    /// Takes the check one step further, or one slice towards it. Returns roughly the nanoseconds that this took.
    pub fn advance(&self, check: &mut GoalCheck) -> usize {
        match check {
            GoalCheck::Replaying { copy, steps } => {
                let work = copy.settings().step_nanos() + copy.objective().estimated_nanos(None);
                if !copy.work_towards(steps.start) {
                    return work.max(SLICE);
                }
                steps.start += 1;
                if !self.holds_now(copy) {
                    let (step, standing) = (count(copy.step()), self.standing(copy).unwrap_or_default());
                    *check = GoalCheck::Missed(format!(
                        "The goal holds at the end, but not at step {step}, where {standing}."
                    ));
                } else if steps.is_empty() {
                    *check = GoalCheck::Done(true);
                }
                work
            }
            GoalCheck::Matching(matching) => {
                let work = matching.estimated_nanos();
                if let Some(verdict) = matching.advance() {
                    *check = verdict.map_or_else(GoalCheck::Missed, |()| GoalCheck::Done(true));
                }
                work
            }
            GoalCheck::Done(_) | GoalCheck::Missed(_) => 0,
        }
    }

    /// The whole check, however long it takes.
    pub fn checked(&self, run: &Run) -> GoalCheck {
        let mut check = self.check(run);
        while check.verdict().is_none() {
            self.advance(&mut check);
        }
        check
    }

    /// Whether the goal is a condition that holds where the run stands.
    pub fn holds_now(&self, run: &Run) -> bool {
        matches!(&self.goal, Goal::Condition { condition, .. } if condition.holds(run.settings(), run.state()))
    }

    /// The values that a condition speaks of, where the run stands.
    pub fn standing(&self, run: &Run) -> Option<String> {
        let Goal::Condition { condition, .. } = &self.goal else { return None };
        Some(condition.describe_briefly(run.settings(), run.state()))
    }
}

impl Reader<'_> {
    pub fn challenge(&mut self, raw: &raw::Challenge, main: &Arc<Settings>, place: &Place) -> Option<Challenge> {
        let hints = self.hints(raw.hints.as_deref(), place);
        let solved = self.settings(main, &raw.solution, &place.get("solution"));
        let changed: Vec<String> = raw.solution.entries().into_keys().collect();
        let parts = main.keys.with(&raw.solution).entries();
        let bounds: Vec<String> = main.parameters().iter().map(|own| format!("bounds.{}", own.name)).collect();
        let known: Vec<&str> = Key::names().chain(parts.keys().chain(&bounds).map(String::as_str)).collect();
        if let Some((index, key)) =
            raw.adjust.iter().flatten().enumerate().find(|(_, key)| !known.contains(&key.as_str()))
        {
            let fault = Diagnostic::error(format!("there is no setting `{key}` to adjust"))
                .help("name a key such as \"rate\", or a part such as \"start.x\"");
            self.report(&place.get("adjust").item(index), fault.suggest(key, known.iter().copied()));
            return None;
        }
        let challenge = Challenge {
            goal: self.goal(raw, main, place)?,
            adjust: raw.adjust.clone().unwrap_or_else(|| changed.clone()),
            forbid: raw.forbid.clone().unwrap_or_default(),
            hints,
            solution: raw.solution.clone(),
        };
        let is_written = |key: &String| GUARDED_KEYS.contains(&key.split('.').next().unwrap_or(key));
        if raw.forbid.is_some() && !challenge.adjust.iter().any(is_written) {
            let fault = Diagnostic::error("`forbid` has no effect here: the learner writes no rule or formula");
            self.faults.push(place.get("forbid").at_key(fault.help("add \"update\" to `adjust`, or remove it")));
        }
        let given = main.spelled_out().entries();
        for key in changed.iter().filter(|key| !challenge.allows(key) && given.get(*key) != parts.get(*key)) {
            let help = format!("add \"{key}\" to `adjust`, or take it out of the solution");
            self.error(
                &place.get("solution").dotted(key),
                format!("the solution changes `{key}`, which the learner may not adjust"),
                help,
            );
        }
        if let Some(solved) = solved.filter(|_| self.is_checking()) {
            self.prove(&challenge, main.clone(), solved, place);
        }
        Some(challenge)
    }

    fn goal(&mut self, raw: &raw::Challenge, main: &Settings, place: &Place) -> Option<Goal> {
        match (&raw.goal, &raw.matches, raw.hold) {
            (Some(condition), None, hold @ (None | Some(1..=MAX_HOLD))) => {
                let report =
                    |faults: Vec<_>| faults.into_iter().for_each(|fault| self.report(&place.get("goal"), fault));
                let condition = Measure::new(condition, main).map_err(report).ok()?;
                return Some(Goal::Condition { condition, hold: hold.unwrap_or(1) });
            }
            (None, Some(changes), None) => {
                let reference = self.settings(main, changes, &place.get("matches"))?;
                let is_of_method = |key: &String| {
                    key == "method" || reference.built_in().is_some_and(|method| method.keys.contains_key(key))
                };
                let is_method_alone = changes.entries().keys().all(is_of_method);
                let has_given_rule = main.keys.update.is_some() && main.keys.update == reference.keys.update;
                return Some(Goal::Matches { reference, is_method_alone, has_given_rule });
            }
            (Some(_), None, _) => {
                let help = "it is the number of last steps that must meet the goal";
                self.error(&place.get("hold"), "`hold` must be from 1 to 10,000", help);
            }
            (None, Some(_), _) => self.error(&place.get("hold"), "`hold` has no effect on `matches`", "remove it"),
            (None, None, _) if !self.intact => {}
            _ => {
                let help = "add goal = \"cost < 1e-6\", or matches = { method = \"momentum\" }";
                self.error(place, "a challenge needs either a `goal` or `matches`", help);
            }
        }
        None
    }

    fn prove(&mut self, challenge: &Challenge, given: Arc<Settings>, solved: Arc<Settings>, place: &Place) {
        self.claims += 1;
        let [given, solved] = [given, solved].map(|settings| {
            let mut run = Run::new(settings);
            self.seek(&mut run, u64::MAX);
            run
        });
        if let Goal::Matches { reference, .. } = &challenge.goal
            && !Matching::can_compare(reference)
        {
            let message = "this cannot be matched: its very first step fails, or depends on rounding";
            return self.error(&place.get("matches"), message, "change the start or the rate");
        }
        if challenge.checked(&given).verdict() == Some(true) {
            let (key, message, help) = match challenge.standing(&given) {
                Some(standing) => (
                    "goal",
                    format!("the given settings already meet this goal, with {standing}"),
                    "make the goal harder, or the descent's own settings worse",
                ),
                None => ("matches", "the given settings already match this".to_owned(), "give a rule that has a fault"),
            };
            self.error(&place.get(key), message, help);
        }
        let reason = match (challenge.checked(&solved), solved.ending().map(|ending| ending.status())) {
            (GoalCheck::Done(true), _) => return,
            (GoalCheck::Missed(reason), _) => format!("\"{reason}\""),
            (_, Some(status)) if status.is_failure() => {
                format!("its run ends as \"{}\" at step {}", status.name(), solved.step())
            }
            _ => format!("at its last step, {}", challenge.standing(&solved).unwrap_or_default()),
        };
        let message = format!("the solution does not meet the goal: {reason}");
        self.error(&place.get("solution"), message, "change the solution, or ease the goal");
    }
}
