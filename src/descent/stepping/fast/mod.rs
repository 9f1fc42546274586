//! Quicker ways to take the steps that `stepper` defines. Each is here because a benchmark needs it, and is tested to
//! agree with the plain loop. Which is used depends on the settings and the step alone, so a run still repeats exactly.

mod formula;
mod in_place;
mod one_row;

use self::formula::ShortFormula;
use self::in_place::InPlace;
use self::one_row::OneRow;
use super::history::Extremes;
use super::state::State;
use super::stepper::{Stepper, Stop};
use crate::descent::Settings;

/// Fewer steps than this do not pay for copying the state into a fast path and back.
const LEAST_STEPS: u64 = 4;

/// A [`Stepper`] that takes a fast path where there is one.
#[derive(Clone, Debug)]
pub struct FastStepper {
    pub plain: Stepper,
    path: Option<Path>,
}

#[derive(Clone, Debug)]
enum Path {
    OneRow(OneRow),
    InPlace(InPlace),
    Formula(ShortFormula),
}

impl Path {
    fn new(settings: &Settings) -> Option<Self> {
        if let Some(one_row) = OneRow::new(settings) {
            return Some(Self::OneRow(one_row));
        }
        if settings.bounds.is_some() || settings.tolerance.is_some() {
            return None;
        }
        InPlace::new(settings).map(Self::InPlace).or_else(|| ShortFormula::new(settings).map(Self::Formula))
    }
}

impl FastStepper {
    pub fn new(settings: &Settings) -> Self {
        Self { plain: Stepper::default(), path: Path::new(settings) }
    }

    /// Does a slice of any work that must come before the step after so many, and says whether more is left.
    pub fn prepare(&mut self, settings: &Settings, step: u64) -> bool {
        matches!(&self.path, Some(Path::OneRow(one_row)) if step >= one_row.first_step && one_row.lay_out(settings))
    }

    /// How many times quicker its steps are than the plain loop's, roughly.
    pub fn speed(&self, step: u64) -> u64 {
        if matches!(&self.path, Some(Path::OneRow(one_row)) if step >= one_row.first_step) { 3 } else { 1 }
    }

    /// As [`Stepper::steps`], but a fast path may leave it to the caller to judge the way from `extremes`.
    pub fn steps(
        &mut self,
        settings: &Settings,
        state: &mut State,
        until: u64,
        extremes: &mut Extremes,
    ) -> Option<Stop> {
        let (plain, is_long) = (&mut self.plain, until >= state.step + LEAST_STEPS);
        match &mut self.path {
            Some(Path::OneRow(one_row)) => plain
                .steps(settings, state, until.min(one_row.first_step), extremes)
                .or_else(|| one_row.steps(plain, settings, state, until, extremes)),
            Some(Path::InPlace(in_place)) if is_long => in_place.steps(plain, settings, state, until, extremes),
            Some(Path::Formula(formula)) if is_long => formula.steps(plain, settings, state, until, extremes),
            _ => plain.steps(settings, state, until, extremes),
        }
    }
}
