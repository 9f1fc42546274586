//! Finds advice by trying it. Each remedy is run to its end at several rates, and the simplest that gains most of
//! what the best does is offered, if it clearly helps. The budget counts estimated work and not time, so every
//! machine gives the same advice.

mod ladder;
mod remedy;
#[cfg(test)]
mod tests;
mod wording;

use std::collections::VecDeque;
use std::sync::Arc;

use self::ladder::Ladder;
use self::remedy::Remedy;
use super::vector::{length, scaled};
use super::{Diagnosis, Kind, diagnose};
use crate::descent::{Changes, Objective, RateKey, Run, SLICE, Settings};
use crate::formula::Range;

/// With no terminal, trials get the first of these nanoseconds after a run of under the second, and else a share of
/// what the run took. A run that is at a minimum has little to gain, and gets less.
const AFTER_SHORT_RUN: usize = 120_000_000;
const SHORT_RUN: usize = 20_000_000;
const SHARE_OF_LONG_RUN: usize = 50;
const AT_A_MINIMUM: usize = 2_000_000;
/// Trials are cut short so that the budget holds so many, but never to fewer steps than these.
const FEWEST_TRIALS: usize = 8;
const FEWEST_STEPS: u64 = 100;
/// Advice must close this share of the gap to the lowest cost known.
const CLEAR_HELP: f64 = 1.0 / 3.0;
/// A simpler remedy is preferred if it gains this share of what the best does.
const MOST: f64 = 0.9;
/// A difference in cost does not show if it is under this share of the cost.
const UNSEEN: f64 = 0.01;
/// A trial has run away if it ends so many times further out than its start and any known bottom.
const FAR: f64 = 1e6;

#[derive(Clone, Debug, PartialEq)]
pub struct Advice {
    pub changes: Changes,
    /// Where the run ends with them.
    pub cost: f64,
    pub text: String,
}

/// The advice for a run that stands at its end, at a price that suits a command with no terminal.
pub fn advise(run: &Run, diagnosis: &Diagnosis) -> Option<Advice> {
    let taken = estimated_nanos(run.settings(), run.step());
    let budget = match diagnosis.kind {
        Kind::LocalMinimum => AT_A_MINIMUM,
        _ if taken <= SHORT_RUN => AFTER_SHORT_RUN,
        _ => taken / SHARE_OF_LONG_RUN,
    };
    let mut adviser = Adviser::new(run, diagnosis, budget, |_| true);
    while adviser.has_work() {
        adviser.work();
    }
    adviser.advice()
}

/// The trials for one run, done a slice at a time.
pub struct Adviser {
    base: Arc<Settings>,
    waiting: VecDeque<(Remedy, Changes)>,
    current: Option<Attempt>,
    /// The best trial of each remedy, in order.
    results: Vec<Trial>,
    may_change_rate: bool,
    /// The steps of each trial, if the run's own are too many.
    fewer_steps: Option<u64>,
    nanos_left: usize,
    first_cost: f64,
    /// The lower of the run's first and last costs, which advice must beat.
    to_beat: f64,
    /// Where the run has that cost.
    place_to_beat: Vec<f64>,
    /// The run's held-out loss, which advice must not make clearly worse.
    holdout: Option<f64>,
    diagnosis: Diagnosis,
}

/// One remedy while its rates are tried.
struct Attempt {
    changes: Changes,
    settings: Settings,
    ladder: Ladder,
    running: Option<(RateKey, Run)>,
    best: Option<(Trial, Run)>,
}

struct Trial {
    changes: Changes,
    cost: f64,
    /// The worse of its last two costs, so that a lucky last step does not count.
    score: f64,
    /// Whether a badly scaled column still holds it back.
    is_badly_scaled: bool,
}

impl Adviser {
    /// The run stands at its end. `allows` says whether advice may change a key, or a part such as `start.x`.
    pub fn new(run: &Run, diagnosis: &Diagnosis, nanos: usize, allows: impl Fn(&str) -> bool) -> Self {
        let base = run.settings().clone();
        let affordable = (nanos / FEWEST_TRIALS / base.step_nanos()).max(1) as u64;
        let fewer_steps = (affordable < base.steps).then(|| 10_u64.pow(affordable.ilog10()));
        let fewer_steps = fewer_steps.filter(|steps| *steps >= FEWEST_STEPS && allows("steps"));
        let is_allowed = |changes: &Changes| changes.entries().keys().all(|key| allows(key));
        let remedies =
            Remedy::for_kind(diagnosis.kind).into_iter().filter_map(|remedy| Some((remedy, remedy.changes(run)?)));
        let first_cost = run.history()[0].start.cost(run.objective());
        let reads_rate = base.rule().is_none_or(|rule| rule.mentions("rate") || rule.mentions("η"));
        let is_possible =
            |remedy: Remedy| !matches!(remedy, Remedy::Rate | Remedy::Decay) || (reads_rate && allows("rate"));
        Self {
            waiting: remedies.filter(|(remedy, changes)| is_possible(*remedy) && is_allowed(changes)).collect(),
            current: None,
            results: Vec::new(),
            may_change_rate: allows("rate"),
            fewer_steps,
            nanos_left: nanos,
            first_cost,
            to_beat: first_cost.min(run.cost()),
            place_to_beat: if run.cost() < first_cost { run.parameters() } else { base.start() }.to_vec(),
            holdout: run.state().holdout(run.objective()),
            diagnosis: diagnosis.clone(),
            base,
        }
    }

    pub fn has_work(&self) -> bool {
        self.current.is_some() || !self.waiting.is_empty()
    }

    /// Does up to about a [`SLICE`] of work.
    pub fn work(&mut self) {
        let Some(mut attempt) = self.current.take() else { return self.begin_remedy() };
        match attempt.running.take() {
            Some((rate, mut run)) => match run.work_towards(u64::MAX) {
                true => self.record(&mut attempt, rate, run),
                false => attempt.running = Some((rate, run)),
            },
            None if self.begin_trial(&mut attempt) => {}
            None => return self.end_remedy(attempt),
        }
        self.current = Some(attempt);
    }

    fn begin_remedy(&mut self) {
        let Some((remedy, changes)) = self.waiting.pop_front() else { return };
        let changes = Changes { steps: self.fewer_steps.or(changes.steps), ..changes };
        let steps = changes.steps.unwrap_or(self.base.steps);
        let rebuilding =
            changes.standardize.map_or(0, |_| 10 * self.base.objective.rows().unwrap_or(0) * self.base.names().len());
        if (remedy == Remedy::MoreSteps && self.fewer_steps.is_some())
            || estimated_nanos(&self.base, steps) + rebuilding > self.nanos_left
        {
            return;
        }
        self.nanos_left -= rebuilding;
        // A search takes no formula as its rate, so a change of method starts from a plain one.
        let plain_rate = changes.method.filter(|_| self.may_change_rate).map(|_| RateKey::Number(1.0));
        let Ok(settings) = self.base.changed(&Changes { rate: plain_rate, ..changes.clone() }) else { return };
        let reads_rate = settings.rule().is_none_or(|rule| rule.mentions("rate") || rule.mentions("η"));
        let guesses = match self.may_change_rate && reads_rate {
            true => remedy.first_rates(&settings, self.diagnosis.ahead.distance),
            false => vec![self.own_rate()],
        };
        let ladder = Ladder::new(guesses, self.may_change_rate && reads_rate);
        self.current = Some(Attempt { changes, settings, ladder, running: None, best: None });
    }

    fn own_rate(&self) -> RateKey {
        self.base.keys.rate.clone().unwrap_or(RateKey::Number(1.0))
    }

    /// Says whether there was another to begin.
    fn begin_trial(&mut self, attempt: &mut Attempt) -> bool {
        let is_affordable = estimated_nanos(&attempt.settings, attempt.settings.steps) <= self.nanos_left;
        let Some(rate) = attempt.ladder.next_rate().filter(|_| is_affordable) else { return false };
        match attempt.settings.changed(&Changes { rate: Some(rate.clone()), ..Changes::default() }) {
            Ok(settings) => attempt.running = Some((rate, Run::unstarted(Arc::new(settings)))),
            Err(_) => attempt.ladder.record(rate, f64::INFINITY),
        }
        true
    }

    fn record(&mut self, attempt: &mut Attempt, rate: RateKey, run: Run) {
        self.nanos_left = self.nanos_left.saturating_sub(estimated_nanos(run.settings(), run.step()));
        let has_failed = run.ending().is_some_and(|ending| ending.status().is_failure());
        let before = run.last_step().filter(|last| last.before.step > 10).map(|last| last.before.cost(run.objective()));
        let score = before.map_or(run.cost(), |before| before.max(run.cost()));
        let first_cost = run.history()[0].start.cost(run.objective());
        // So far out, a low cost is rounding error, or a fall with no end.
        let ahead = self.diagnosis.ahead;
        let reach = FAR * (length(self.base.start()) + if ahead.is_bottom { ahead.distance } else { 1.0 });
        let overfits = self.holdout.zip(run.state().holdout(run.objective())).is_some_and(|(own, new)| new > 1.1 * own);
        let is_bad = has_failed || overfits || score > first_cost || length(run.parameters()) > reach;
        attempt.ladder.record(rate.clone(), if is_bad { f64::INFINITY } else { score });
        // Of two rates that do as well as each other, the first is kept, as it may be the run's own.
        if !is_bad && attempt.best.as_ref().is_none_or(|(best, _)| !self.is_as_good(best.score, score)) {
            let changes =
                Changes { rate: Some(rate).filter(|rate| *rate != self.own_rate()), ..attempt.changes.clone() };
            attempt.best = Some((Trial { changes, cost: run.cost(), score, is_badly_scaled: false }, run));
        }
        if attempt.best.as_ref().is_some_and(|(best, _)| self.is_cure(best)) {
            attempt.ladder.stop();
        }
    }

    fn end_remedy(&mut self, attempt: Attempt) {
        let ahead = self.diagnosis.ahead;
        let Some((trial, run)) = attempt.best.filter(|(best, _)| self.helps(best, best.score.min(ahead.cost))) else {
            return;
        };
        let outcome = diagnose(&run);
        if !self.is_real_help(&trial, &run, &outcome) {
            return;
        }
        let trial = Trial { is_badly_scaled: outcome.blames_a_column, ..trial };
        if ahead.is_bottom && self.is_enough(&trial, ahead.cost) {
            self.waiting.clear();
        }
        self.results.push(trial);
    }

    /// A lower cost is no help in a fall that has no end, or if the run is only stuck somewhere else. Nor is it if a
    /// search from there shows it to be a small part of the way, or if it is rounding error.
    fn is_real_help(&self, trial: &Trial, run: &Run, outcome: &Diagnosis) -> bool {
        let is_still_stuck = matches!(outcome.descent_kind, Kind::Saddle | Kind::Maximum)
            || (outcome.blames_the_start && self.diagnosis.blames_the_start);
        let rounding = || jitter(&self.base.objective, &self.place_to_beat) + jitter(run.objective(), run.parameters());
        !outcome.plunges
            && !is_still_stuck
            && self.helps(trial, outcome.ahead.cost.min(trial.score))
            && CLEAR_HELP * (self.to_beat - trial.score) > rounding()
    }

    /// Whether there is no need for a less simple remedy, which reaches `best`.
    fn is_enough(&self, trial: &Trial, best: f64) -> bool {
        let gains_most = self.to_beat - trial.score >= MOST * (self.to_beat - best);
        (gains_most && !trial.is_badly_scaled) || self.is_as_good(trial.score, best)
    }

    /// Whether the trial reaches the bottom that the run was making for, so that no more rates need be tried.
    fn is_cure(&self, trial: &Trial) -> bool {
        let bottom = self.diagnosis.ahead.cost;
        self.diagnosis.ahead.is_bottom && self.helps(trial, bottom) && self.is_as_good(trial.score, bottom)
    }

    fn is_as_good(&self, cost: f64, best: f64) -> bool {
        let gap = (self.to_beat - best).max(0.0);
        // A best cost of 0 gives no size to go by.
        let size = if best.abs() < 1e-6 * gap { 0.1 * gap } else { best.abs() };
        cost - best <= (UNSEEN * size).min(0.05 * gap)
    }

    fn helps(&self, trial: &Trial, lowest: f64) -> bool {
        let (gain, whole_fall) = (self.to_beat - trial.score, self.first_cost - lowest);
        // A large constant in the cost hides any gain, which then counts if it is a good part of the fall to a known bottom.
        let is_good_part =
            self.diagnosis.ahead.is_bottom && gain > 0.1 * whole_fall && gain > 1e-9 * self.to_beat.abs();
        let shows = gain > UNSEEN * self.to_beat.abs() || is_good_part;
        // From a minimum, only another dip is news, and not more digits of this one.
        let is_news = self.diagnosis.descent_kind != Kind::LocalMinimum || gain > UNSEEN * whole_fall;
        shows && is_news && gain >= CLEAR_HELP * (self.to_beat - lowest)
    }

    /// What the trials so far recommend.
    pub fn advice(&self) -> Option<Advice> {
        let best = self.results.iter().map(|trial| trial.score).reduce(f64::min)?;
        let helpful = self.results.iter().filter(|trial| self.helps(trial, best.min(self.diagnosis.ahead.cost)));
        let Trial { changes, cost, .. } = helpful.into_iter().find(|trial| self.is_enough(trial, best))?;
        Some(Advice { changes: changes.clone(), cost: *cost, text: wording::sentence(changes, *cost) })
    }
}

/// How far the cost moves when only the last digits of θ do. That shows the rounding in a formula whose terms cancel,
/// which a fit's losses never do.
fn jitter(objective: &Objective, theta: &[f64]) -> f64 {
    if objective.fit().is_some() {
        return 0.0;
    }
    let cost_at = |nudge: i32| objective.cost(&scaled(theta, 1.0 + f64::from(nudge.pow(3)) * f64::EPSILON));
    let costs = Range::of((-5..=5).map(cost_at));
    costs.high - costs.low
}

/// Roughly how long so many steps take, with their setting up. The first steps each leave a record in the history.
fn estimated_nanos(settings: &Settings, steps: u64) -> usize {
    let steps = usize::try_from(steps).unwrap_or(usize::MAX);
    let overhead = SLICE / 30 + 600 * steps.min(1500) + 3 * settings.objective.estimated_nanos(None);
    steps.saturating_mul(settings.step_nanos()).saturating_add(overhead)
}
