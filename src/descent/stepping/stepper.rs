//! The descent loop: what one step is.

use super::batches::Pass;
use super::history::Extremes;
use super::schedule::Schedule;
use super::search::search;
use super::state::{State, Step, distance};
use crate::descent::objective::Programs;
use crate::descent::rule::Applier;
use crate::descent::{Method, RuleInputs, Settings};

/// The first steps have the digits that a learner gets by hand. Later ones use a small table's factored form.
const HAND_STEPS: u64 = 4096;

/// Why a run stops before its steps are used. The state is left as that last step made it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Stop {
    Converged,
    Failed,
}

/// Buffers that are reused between steps. Nothing in them affects a step's result.
#[derive(Clone, Debug, Default)]
pub struct Stepper {
    pub pass: Pass,
    pub schedule: Schedule,
    pub cost: Programs,
    rule: Applier,
}

impl Step {
    /// The step that comes after a state, whether or not the run goes on to take it.
    pub fn after(state: &State, settings: &Settings) -> Self {
        let (mut stepper, mut after) = (Stepper::default(), state.clone());
        stepper.steps(settings, &mut after, state.step + 1, &mut Extremes::of(state, true));
        let rows = stepper.pass.batch(settings.batching, state.step).0.map(<[u32]>::to_vec);
        Self { before: state.clone(), after, rows }
    }
}

impl Stepper {
    /// Takes steps up to `until`. `extremes` takes in each state that is left behind.
    pub fn steps(
        &mut self,
        settings: &Settings,
        state: &mut State,
        until: u64,
        extremes: &mut Extremes,
    ) -> Option<Stop> {
        while state.step < until {
            extremes.include(state);
            if let Some(stop) = self.step(settings, state) {
                return Some(stop);
            }
        }
        None
    }

    /// With all rows, `state` holds the cost and gradient where it stands, and so it does again afterwards. A batched
    /// step never computes the whole cost: `run` makes sure that it has a value.
    #[inline(always)]
    fn step(&mut self, settings: &Settings, state: &mut State) -> Option<Stop> {
        let objective = &*settings.objective;
        self.cost.is_quick = state.step >= HAND_STEPS;
        let (t, rate) = (state.step, self.schedule.rate(settings, state));
        state.rate = rate;

        // The gradient of this step's batch.
        let (batch, epoch) = self.pass.batch(settings.batching, state.step);
        let cost = match (batch, settings.rule()) {
            (Some(batch), Some(rule)) if !rule.uses_cost() => {
                self.cost.batch_gradient(objective, &state.parameters, batch, &mut state.gradient);
                f64::NAN
            }
            (Some(_), _) => self.cost.both(objective, &state.parameters, batch, &mut state.gradient),
            (None, _) => state.known_cost,
        };

        // The move.
        let mut tried_length = None;
        match &settings.method {
            Method::Rule(rule) => {
                let inputs = RuleInputs { gradient: &state.gradient, rate, t, epoch, cost, batch };
                self.rule.apply(rule, &mut state.parameters, &mut state.memory, &inputs);
            }
            Method::Search(method) => tried_length = Some(search(*method, settings, state, &mut self.cost)),
        }
        settings.clamp(&mut state.parameters);
        state.step += 1;

        // The cost and gradient where it lands.
        let cost = batch.is_none().then(|| self.cost.both(objective, &state.parameters, None, &mut state.gradient));
        state.set_cost(cost);
        if !state.is_sound(cost) {
            return Some(Stop::Failed);
        }
        converged(settings, state, tried_length)
    }
}

/// Whether the move since the current pass began, or else the step that a search tried, is within the tolerance.
#[inline(always)]
pub fn converged(settings: &Settings, state: &mut State, tried_length: Option<f64>) -> Option<Stop> {
    let tolerance = settings.tolerance.filter(|_| state.step.is_multiple_of(settings.steps_per_pass()))?;
    let length = tried_length.unwrap_or_else(|| distance(&state.pass_start, &state.parameters));
    state.pass_start.copy_from_slice(&state.parameters);
    (length < tolerance).then_some(Stop::Converged)
}
