//! Gives each step its rate.

use std::sync::Arc;

use super::walk::PLAIN_STEPS;
use super::{Method, Rate, Search, Settings};
use crate::formula::{Rows, Tape};

/// The most rates that are worked out together.
const MOST_AHEAD: usize = 1024;

/// The rates of a formula from the step `first` on. Each depends on its step alone, however they are grouped.
#[derive(Clone, Debug, Default)]
pub(super) struct Schedule {
    first: u64,
    rates: Vec<f64>,
}

impl Schedule {
    /// The rate after `t` steps, of which the last had the rate `last` and refused so many points.
    #[inline(always)]
    pub fn rate(&mut self, settings: &Settings, t: u64, last: f64, refused: u32) -> f64 {
        if let Some(rate) = self.rates.get(t.wrapping_sub(self.first) as usize) {
            return *rate;
        }
        match (settings.method, &settings.rate) {
            (Method::Search(Search::DoubleHalve), _) if t == 0 => last,
            (Method::Search(Search::DoubleHalve), _) => Search::doubled_or_halved(last, refused),
            (_, Rate::Fixed(rate)) => *rate,
            _ if t < PLAIN_STEPS => settings.rate.at(t, t / settings.steps_per_pass()),
            (_, Rate::Formula(tape)) => self.work_out(tape, t, settings.steps_per_pass()),
        }
    }

    /// Each call looks twice as far ahead as the last, so that a single step pays for a single rate.
    #[cold]
    fn work_out(&mut self, tape: &Tape, t: u64, steps_per_pass: u64) -> f64 {
        let count = (2 * self.rates.len()).clamp(1, MOST_AHEAD);
        let column = |unit: u64| Arc::new((t..t + count as u64).map(|step| (step / unit) as f64).collect());
        (self.first, self.rates) = (t, tape.quick_column(&[column(1), column(steps_per_pass)], Rows::First(count)));
        self.rates[0]
    }
}
