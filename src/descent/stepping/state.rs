//! Where a run stands after some steps, and one step between two such states.

use std::sync::OnceLock;

use crate::descent::{FEW_PARAMETERS, MAX_SIZE, Objective, Rate, RuleInputs, Search, Settings};
use crate::formula::range_of;

/// Everything needed to go on from a step.
#[derive(Clone, Debug)]
pub struct State {
    pub step: u64,
    /// θ.
    pub parameters: Vec<f64>,
    /// The rate of the step that led here; at step 0, the first rate.
    pub rate: f64,
    /// The points that a search refused during the step that led here.
    pub refused: u32,
    /// What the rule remembers.
    pub memory: Vec<f64>,
    pub(super) gradient: Vec<f64>,
    /// θ where the current pass began, in a run that has a `tolerance`.
    pub(super) pass_start: Vec<f64>,
    /// The cost, or NaN after a batched step. That never computes it, so it waits until it is asked for.
    pub(super) known_cost: f64,
    later_cost: OnceLock<f64>,
    holdout: OnceLock<Option<f64>>,
}

impl State {
    pub(super) fn first(settings: &Settings) -> Self {
        Self {
            step: 0,
            parameters: settings.start().to_vec(),
            rate: settings.rate.at(0, 0),
            refused: 0,
            memory: vec![0.0; settings.rule().map_or(0, |rule| rule.memory_size())],
            gradient: settings.at_start.1.clone(),
            pass_start: settings.tolerance.map(|_| settings.start().to_vec()).unwrap_or_default(),
            known_cost: settings.at_start.0,
            later_cost: OnceLock::new(),
            holdout: OnceLock::new(),
        }
    }

    /// With all rows, the gradient here. With batches, the gradient of the batch that led here.
    pub fn gradient(&self) -> &[f64] {
        &self.gradient
    }

    /// The gradient here, over all rows.
    pub fn whole_gradient(&self, settings: &Settings) -> Vec<f64> {
        if settings.batching.is_some() { settings.objective.gradient(&self.parameters) } else { self.gradient.clone() }
    }

    /// The cost over all rows. With batches the first call computes it.
    pub fn cost(&self, objective: &Objective) -> f64 {
        if self.known_cost.is_nan() {
            *self.later_cost.get_or_init(|| objective.cost(&self.parameters))
        } else {
            self.known_cost
        }
    }

    /// The loss on the held-out rows, if there are any and the loss has a value. The first call computes it.
    pub fn holdout(&self, objective: &Objective) -> Option<f64> {
        *self.holdout.get_or_init(|| objective.holdout(&self.parameters))
    }

    /// The rate that the next step starts from. For a line search, the one that the last step settled on.
    pub fn next_rate(&self, settings: &Settings) -> f64 {
        let next = match (settings.search(), &settings.rate) {
            (Some(Search::Backtracking | Search::Exact), _) => self.rate,
            (Some(Search::DoubleHalve), _) => self.doubled_or_halved(),
            (_, Rate::Fixed(rate)) => *rate,
            (_, formula) => formula.at(self.step, self.step / settings.steps_per_pass()),
        };
        if next.is_finite() { next } else { self.rate }
    }

    /// Double-halve's next rate.
    pub(super) fn doubled_or_halved(&self) -> f64 {
        match (self.step, self.refused) {
            (0, _) => self.rate,
            (_, 0) => (self.rate * 2.0).min(f64::MAX),
            _ => self.rate / 2.0,
        }
    }

    /// Records the cost after a step, if it was computed, and forgets what was worked out for the point before.
    #[inline(always)]
    pub(super) fn set_cost(&mut self, cost: Option<f64>) {
        (self.known_cost, self.later_cost, self.holdout) = (cost.unwrap_or(f64::NAN), OnceLock::new(), OnceLock::new());
    }

    /// Whether a run can rest here. A slope with no value does not bar that: it stops the step after.
    #[inline(always)]
    pub(super) fn is_sound(&self, cost: Option<f64>) -> bool {
        (0.0..f64::INFINITY).contains(&self.rate)
            && all_within(&self.parameters, MAX_SIZE)
            && all_within(&self.memory, f64::MAX)
            && cost.is_none_or(|cost| cost.is_finite() && !self.gradient.iter().any(|slope| slope.is_infinite()))
    }

    /// The bytes that it takes.
    pub fn bytes(&self) -> usize {
        size_of::<Self>() + 8 * (2 * self.parameters.len() + self.memory.len() + self.pass_start.len())
    }
}

#[inline(always)]
pub(super) fn all_within(values: &[f64], size: f64) -> bool {
    if values.len() <= FEW_PARAMETERS {
        values.iter().all(|value| value.abs() <= size)
    } else {
        range_of(values).is_within(size)
    }
}

#[derive(Clone, Debug)]
pub struct Step {
    pub before: State,
    pub after: State,
    /// The batch, as indices into the objective's rows. `None` for all rows.
    pub rows: Option<Vec<u32>>,
}

impl Step {
    /// The gradient that the step followed, at the parameters before it.
    pub fn gradient(&self) -> &[f64] {
        if self.rows.is_some() { &self.after.gradient } else { &self.before.gradient }
    }

    /// What a rule was given for this step.
    pub fn inputs(&self, settings: &Settings) -> RuleInputs<'_> {
        let (before, batch) = (&self.before, self.rows.as_deref());
        let cost = match batch {
            None => before.known_cost,
            Some(_) => settings.objective.cost_and_gradient(&before.parameters, batch).0,
        };
        let (t, epoch) = (before.step, before.step / settings.steps_per_pass());
        RuleInputs { gradient: self.gradient(), rate: self.after.rate, t, epoch, cost, batch }
    }

    /// Where a plain step at this step's rate lands: the point that double-halve tried, whether or not it moved.
    pub fn tried(&self, settings: &Settings) -> Vec<f64> {
        settings.stepped(&self.before.parameters, self.gradient(), self.after.rate)
    }

    /// How far the parameters moved.
    pub fn length(&self) -> f64 {
        distance(&self.before.parameters, &self.after.parameters)
    }
}

#[inline(always)]
pub(super) fn distance(from: &[f64], to: &[f64]) -> f64 {
    from.iter().zip(to).map(|(from, to)| (to - from) * (to - from)).sum::<f64>().sqrt()
}
