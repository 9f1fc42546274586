//! Batched steps that leave θ and the rule's memory among the inputs of the programs that read them. The plain loop
//! copies them in and out for each step, which tells when a batch is small. The bits are the same.

use crate::descent::stepping::history::Extremes;
use crate::descent::stepping::state::{State, all_within};
use crate::descent::stepping::stepper::{Stepper, Stop};
use crate::descent::{RuleInputs, Settings};
use crate::formula::{Program, add_scaled_quotients, copy, divide};

#[derive(Clone, Debug)]
pub struct InPlace {
    gradient: Program,
    /// Plain descent needs none.
    rule: Option<Program>,
}

impl InPlace {
    pub fn new(settings: &Settings) -> Option<Self> {
        let (rule, batching) = (settings.rule().filter(|rule| !rule.uses_cost())?, settings.batching?);
        let last_size = (batching.rows - 1) % batching.size + 1;
        let gradient = settings.objective.batch_program(batching.size, last_size)?.clone();
        let rule = if rule.is_plain { None } else { Some(rule.sole_program()?.clone()) };
        let can_stay = gradient.has_separate_outputs() && rule.iter().all(Program::has_separate_outputs);
        can_stay.then_some(Self { gradient, rule })
    }

    /// As [`Stepper::steps`], for two steps or more. That takes the last step, so that the state gets that step's gradient.
    pub fn steps(
        &mut self,
        plain: &mut Stepper,
        settings: &Settings,
        state: &mut State,
        until: u64,
        extremes: &mut Extremes,
    ) -> Option<Stop> {
        extremes.include(state);
        self.gradient.set_inputs(0, &state.parameters);
        if let Some(rule) = &mut self.rule {
            rule.set_inputs(0, &state.parameters);
            copy(last(rule.inputs(), state.memory.len()), &state.memory);
        }
        while self.step(plain, settings, state, extremes) && state.step + 1 < until {}
        let size = state.parameters.len();
        copy(&mut state.parameters, &self.gradient.inputs()[..size]);
        if let Some(rule) = &mut self.rule {
            let memory = last(rule.inputs(), state.memory.len());
            copy(&mut state.memory, memory);
        }
        state.set_cost(None);
        if !state.is_sound(None) {
            return Some(Stop::Failed);
        }
        plain.steps(settings, state, until, extremes)
    }

    /// Takes a step, and says whether the run can go on from there. Of the state, only the step and the rate change.
    fn step(&mut self, plain: &mut Stepper, settings: &Settings, state: &mut State, extremes: &mut Extremes) -> bool {
        let (t, size) = (state.step, state.parameters.len());
        let rate = plain.schedule.rate(settings, state);
        let (batch, epoch) = plain.pass.batch(settings.batching, t);
        let divisor = settings.objective.run_on_batch(&mut self.gradient, batch.unwrap_or_default());

        let (inputs, sums) = self.gradient.inputs_and_outputs();
        let theta = &mut inputs[..size];
        let mut is_sound = (0.0..f64::INFINITY).contains(&rate);
        if let Some(rule) = &mut self.rule {
            let (gradient, rest) = rule.inputs()[size..].split_at_mut(size);
            each_part(gradient, sums, |part, sums| divide(part, sums, divisor));
            let numbers = RuleInputs { gradient, rate, t, epoch, cost: f64::NAN, batch }.numbers();
            rest[..numbers.len()].copy_from_slice(&numbers);
            apply(rule, theta, state.memory.len());
            is_sound &= all_within(last(rule.inputs(), state.memory.len()), f64::MAX);
        } else {
            each_part(theta, sums, |part, sums| add_scaled_quotients(part, -rate, sums, divisor));
        }
        (state.step, state.rate) = (t + 1, rate);
        extremes.rate = extremes.rate.with(rate);
        extremes.include_parameters(theta) && is_sound
    }
}

/// Runs a rule's program, and makes the new θ and the new memory its inputs.
fn apply(rule: &mut Program, theta: &mut [f64], memory_size: usize) {
    rule.run_without_data();
    let (inputs, mut outputs) = rule.inputs_and_outputs();
    let new_theta = outputs.next().unwrap_or_default();
    copy(theta, new_theta);
    copy(&mut inputs[..theta.len()], new_theta);
    each_part(last(inputs, memory_size), outputs, copy);
}

/// Visits each output along with its own part of a vector that holds them all.
fn each_part<'a>(mut whole: &mut [f64], outputs: impl Iterator<Item = &'a [f64]>, visit: impl Fn(&mut [f64], &[f64])) {
    for output in outputs {
        let part;
        (part, whole) = whole.split_at_mut(output.len());
        visit(part, output);
    }
}

fn last(values: &mut [f64], count: usize) -> &mut [f64] {
    let first = values.len() - count;
    &mut values[first..]
}
