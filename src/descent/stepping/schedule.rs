//! Gives each step its rate.

use std::ops::Range;
use std::sync::Arc;

use super::state::State;
use crate::descent::{Rate, Search, Settings};
use crate::formula::{Precision, Program, RowUse, Rows};

/// The first rates have the digits that a learner gets by hand. Later ones use the quicker functions.
const HAND_STEPS: u64 = 4096;
/// The most rates that are worked out together.
const MOST_AHEAD: usize = 1024;

/// The rates of a formula from the step `first` on. Each depends on its step alone, however they are grouped.
#[derive(Clone, Debug, Default)]
pub struct Schedule {
    first: u64,
    rates: Vec<f64>,
    /// For the first rates, and for the later ones.
    programs: [Option<Program>; 2],
}

impl Schedule {
    /// The rate that the step after this state starts from.
    #[inline(always)]
    pub fn rate(&mut self, settings: &Settings, state: &State) -> f64 {
        match settings.rate {
            _ if settings.search() == Some(Search::DoubleHalve) => state.doubled_or_halved(),
            Rate::Fixed(rate) => rate,
            Rate::Formula(_) => self.rates_from(settings, state.step)[0],
        }
    }

    /// The rates of one or more steps, from the one after so many.
    #[inline(always)]
    pub fn rates_from(&mut self, settings: &Settings, t: u64) -> &[f64] {
        if t.wrapping_sub(self.first) >= self.rates.len() as u64 {
            self.work_out(settings, t);
        }
        &self.rates[(t - self.first) as usize..]
    }

    /// Each call looks twice as far ahead as the last, so that a single step pays for a single rate.
    #[cold]
    fn work_out(&mut self, settings: &Settings, t: u64) {
        let (is_later, count) = (t >= HAND_STEPS, (2 * self.rates.len()).clamp(1, MOST_AHEAD) as u64);
        let steps = t..if is_later { t + count } else { HAND_STEPS.min(t + count) };
        self.first = t;
        self.rates = match &settings.rate {
            Rate::Fixed(rate) => steps.map(|_| *rate).collect(),
            Rate::Formula(formula) => {
                let precision = if is_later { Precision::Quick } else { Precision::Exact };
                let program = self.programs[usize::from(is_later)]
                    .get_or_insert_with(|| formula.program(RowUse::Each, precision));
                let numbers: Vec<f64> = (0..(steps.end - t) as u32).map(|ahead| t as f64 + f64::from(ahead)).collect();
                let rows = Rows::First(numbers.len());
                program.table(&[Arc::new(numbers), Arc::new(epochs(steps, settings.steps_per_pass()))], rows)
            }
        };
    }
}

/// The passes that are done before each step. A division for each would take longer than the rate itself.
fn epochs(steps: Range<u64>, steps_per_pass: u64) -> Vec<f64> {
    let mut epochs = Vec::with_capacity((steps.end - steps.start) as usize);
    for epoch in steps.start / steps_per_pass..steps.end.div_ceil(steps_per_pass) {
        let end = steps.end.min((epoch + 1) * steps_per_pass);
        epochs.resize((end - steps.start) as usize, epoch as f64);
    }
    epochs
}
