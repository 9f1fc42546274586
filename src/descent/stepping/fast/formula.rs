//! Steps on a short formula of a few parameters, with no data. The rule and the cost are one tape, since going from one
//! program to the other would take longer than their arithmetic. The bits are those of the plain loop.

use crate::descent::stepping::history::Extremes;
use crate::descent::stepping::state::State;
use crate::descent::stepping::stepper::{Stepper, Stop};
use crate::descent::{MAX_SIZE, Settings};
use crate::formula::{Slot, Tape};

#[derive(Clone, Debug)]
pub struct ShortFormula {
    tape: Tape,
    /// The entries of θ, the gradient and the rule's memory, and then the cost.
    carried: Vec<Carried>,
    /// The rule's other inputs: the rate, `t`, `epoch` and the cost.
    numbers: [Slot; 4],
}

/// A number that a step leaves for the next.
#[derive(Clone, Copy, Debug)]
struct Carried {
    before: Slot,
    after: Slot,
    /// The greatest size that it may have.
    limit: f64,
}

impl ShortFormula {
    pub fn new(settings: &Settings) -> Option<Self> {
        let (cost, rule) = (settings.objective.formula_program()?, settings.rule()?);
        let program = rule.sole_program().filter(|program| program.has_separate_outputs())?;
        let (size, mut tape) = (settings.names().len(), Tape::default());
        let (theta, gradient) = (tape.reserve(size)?, tape.reserve(size)?);
        let (numbers, memory): ([Slot; 4], _) = (tape.reserve(4)?.try_into().ok()?, tape.reserve(rule.memory_size())?);

        let moved = tape.append(program, &[&theta[..], &gradient, &numbers, &memory].concat())?;
        let (new_theta, new_memory) = moved.split_at(size);
        let landed = tape.append(cost, new_theta)?;
        let (new_cost, new_gradient) = landed.split_at(1);

        let before = [&theta[..], &gradient, &memory, &numbers[3..]].concat();
        let after = [new_theta, new_gradient, new_memory, new_cost].concat();
        let carried = (0..before.len()).map(|index| Carried {
            before: before[index],
            after: after[index],
            limit: if index < size { MAX_SIZE } else { f64::MAX },
        });
        Some(Self { tape, carried: carried.collect(), numbers })
    }

    /// As [`Stepper::steps`], which takes the last step, and all from the first that leaves the finite numbers.
    pub fn steps(
        &mut self,
        plain: &mut Stepper,
        settings: &Settings,
        state: &mut State,
        until: u64,
        extremes: &mut Extremes,
    ) -> Option<Stop> {
        let Self { tape, carried, numbers: [rate_slot, t_slot, epoch_slot, cost_slot] } = self;
        let values = state.parameters.iter().chain(&state.gradient).chain(&state.memory).chain([&state.known_cost]);
        carried.iter().zip(values).for_each(|(number, value)| tape[number.before] = *value);
        while state.step + 1 < until {
            let (t, rate) = (state.step as f64, plain.schedule.rates_from(settings, state.step)[0]);
            (tape[*rate_slot], tape[*t_slot], tape[*epoch_slot]) = (rate, t, t);
            tape.run();
            let is_sound = carried.iter().all(|number| tape[number.after].abs() <= number.limit);
            if !(is_sound && (0.0..f64::INFINITY).contains(&rate)) {
                break;
            }
            for (range, number) in extremes.parameters.iter_mut().zip(&*carried) {
                *range = range.with(tape[number.before]);
            }
            extremes.cost = extremes.cost.map(|range| range.with(tape[*cost_slot]));
            extremes.rate = extremes.rate.with(state.rate);
            carried.iter().for_each(|number| tape[number.before] = tape[number.after]);
            // The plain loop adds the cost to 0, which turns −0 into 0.
            tape[*cost_slot] += 0.0;
            (state.step, state.rate) = (state.step + 1, rate);
        }
        let values = state.parameters.iter_mut().chain(&mut state.gradient).chain(&mut state.memory);
        values.zip(&*carried).for_each(|(value, number)| *value = tape[number.before]);
        state.set_cost(Some(tape[*cost_slot]));
        plain.steps(settings, state, until, extremes)
    }
}
