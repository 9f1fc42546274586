//! Quicker ways to take the steps that `stepper` defines. Each is here because a benchmark needs it, and is tested to
//! agree with the plain loop. Which is used depends on the settings and the step alone, so a run still repeats exactly.

mod one_row;

use self::one_row::OneRow;
use super::history::Extremes;
use super::state::State;
use super::stepper::{Stepper, Stop};
use crate::descent::Settings;

/// A [`Stepper`] that takes a fast path where there is one.
#[derive(Clone, Debug)]
pub struct FastStepper {
    pub plain: Stepper,
    one_row: Option<OneRow>,
}

impl FastStepper {
    pub fn new(settings: &Settings) -> Self {
        Self { plain: Stepper::default(), one_row: OneRow::new(settings) }
    }

    /// Does a slice of any work that must come before the step after so many, and says whether more is left.
    pub fn prepare(&mut self, settings: &Settings, step: u64) -> bool {
        self.one_row.as_ref().is_some_and(|one_row| step >= one_row.first_step && one_row.lay_out(settings))
    }

    /// How many times quicker its steps are than the plain loop's, roughly.
    pub fn speed(&self, step: u64) -> u64 {
        if self.one_row.as_ref().is_some_and(|one_row| step >= one_row.first_step) { 3 } else { 1 }
    }

    /// As [`Stepper::steps`], but a fast path may leave it to the caller to judge the way from `extremes`.
    pub fn steps(
        &mut self,
        settings: &Settings,
        state: &mut State,
        until: u64,
        extremes: &mut Extremes,
    ) -> Option<Stop> {
        let Some(one_row) = &self.one_row else { return self.plain.steps(settings, state, until, extremes) };
        self.plain
            .steps(settings, state, until.min(one_row.first_step), extremes)
            .or_else(|| one_row.steps(&mut self.plain, settings, state, until, extremes))
    }
}
