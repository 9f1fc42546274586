//! A goal that the learner reaches by changing some of a descent's settings.

use std::ops::Range;
use std::sync::Arc;

use super::document::Place;
use super::raw;
use super::reader::Reader;
use crate::descent::{Changes, Key, Measure, Run, SLICE, Settings};
use crate::diagnostic::Diagnostic;
use crate::notation::short;
use crate::prose::Prose;

/// Each held step may take a pass over all the rows to judge.
const MAX_HOLD: u64 = 10_000;

#[derive(Debug)]
pub struct Challenge {
    goal: Measure,
    pub hold: u64,
    /// The keys, or parts of keys, that the learner may change.
    pub adjust: Vec<String>,
    pub hints: Vec<Prose>,
    pub solution: Changes,
}

/// The judging of one run. With a long `hold` on a large table it takes seconds, so it goes a step at a time.
pub enum GoalCheck {
    /// `steps` are the held steps that are still to be judged, on a copy of the run.
    Replaying { copy: Box<Run>, steps: Range<u64> },
    /// Whether the goal is met.
    Done(bool),
}

impl GoalCheck {
    pub fn verdict(&self) -> Option<bool> {
        if let Self::Done(is_met) = *self { Some(is_met) } else { None }
    }
}

impl Challenge {
    pub fn goal(&self) -> &str {
        self.goal.text()
    }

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

    /// Starts to judge a run that stands at its end. It must not have failed, and must meet the goal on its last steps.
    pub fn check(&self, run: &Run) -> GoalCheck {
        let has_finished = run.ending().is_some_and(|ending| !ending.status().is_failure());
        let earlier = (run.step() + 1).saturating_sub(self.hold)..run.step();
        match has_finished && self.holds_now(run) {
            true if !earlier.is_empty() => GoalCheck::Replaying { copy: Box::new(run.clone()), steps: earlier },
            is_met => GoalCheck::Done(is_met),
        }
    }

    /// Takes the check one held step further, or one slice towards it. Returns roughly the nanoseconds that this took.
    pub fn advance(&self, check: &mut GoalCheck) -> usize {
        let GoalCheck::Replaying { copy, steps } = check else { return 0 };
        let work = copy.settings().step_nanos() + copy.objective().estimated_nanos(None);
        if !copy.work_towards(steps.start) {
            return work.max(SLICE);
        }
        steps.start += 1;
        if !self.holds_now(copy) {
            *check = GoalCheck::Done(false);
        } else if steps.is_empty() {
            *check = GoalCheck::Done(true);
        }
        work
    }

    /// The whole check, however long it takes.
    pub fn is_met(&self, run: &Run) -> bool {
        let mut check = self.check(run);
        while check.verdict().is_none() {
            self.advance(&mut check);
        }
        check.verdict() == Some(true)
    }

    pub fn holds_now(&self, run: &Run) -> bool {
        self.goal.holds(run.settings(), run.state())
    }

    /// The values that the goal speaks of, where the run stands.
    pub fn standing(&self, run: &Run) -> String {
        self.goal.describe(run.settings(), run.state(), short)
    }
}

impl Reader<'_> {
    pub fn challenge(&mut self, raw: &raw::Challenge, main: &Arc<Settings>, place: &Place) -> Option<Challenge> {
        let hints = raw
            .hints
            .iter()
            .flatten()
            .enumerate()
            .map(|(index, hint)| self.prose(hint, &place.get("hints").item(index)))
            .collect();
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
        let hold = raw.hold.unwrap_or(1);
        if !(1..=MAX_HOLD).contains(&hold) {
            self.error(
                &place.get("hold"),
                "`hold` must be from 1 to 10,000",
                "it is the number of last steps that must meet the goal",
            );
            return None;
        }
        let report = |faults: Vec<_>| faults.into_iter().for_each(|fault| self.report(&place.get("goal"), fault));
        let goal = Measure::new(&raw.goal, main).map_err(report).ok()?;
        let challenge = Challenge {
            goal,
            hold,
            adjust: raw.adjust.clone().unwrap_or_else(|| changed.clone()),
            hints,
            solution: raw.solution.clone(),
        };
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

    fn prove(&mut self, challenge: &Challenge, given: Arc<Settings>, solved: Arc<Settings>, place: &Place) {
        self.claims += 1;
        let [given, solved] = [given, solved].map(|settings| {
            let mut run = Run::new(settings);
            self.seek(&mut run, u64::MAX);
            run
        });
        if challenge.is_met(&given) {
            let message = format!("the given settings already meet this goal, with {}", challenge.standing(&given));
            self.error(&place.get("goal"), message, "make the goal harder, or the descent's own settings worse");
        }
        if !challenge.is_met(&solved) {
            let reason = match solved.ending().map(|ending| ending.status()) {
                Some(status) if status.is_failure() => {
                    format!("its run ends as \"{}\" at step {}", status.name(), solved.step())
                }
                _ if challenge.holds_now(&solved) => {
                    format!("the goal holds at the end, but not on all of the last {} steps", challenge.hold)
                }
                _ => format!("at its last step, {}", challenge.standing(&solved)),
            };
            self.error(
                &place.get("solution"),
                format!("the solution does not meet the goal: {reason}"),
                "change the solution, or ease the goal",
            );
        }
    }
}
