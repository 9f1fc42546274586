//! The trials of a sweep, run a slice at a time. They fill a coarse grid first and then ever finer ones, down to the
//! finest that the budget allows. The budget counts estimated work and not time, so every machine ends on the same grid.

use std::sync::Arc;

use super::ranges::Sweep;
use crate::descent::{Changes, Run, SLICE, Settings};
use crate::plot::runs::Backgrounds;

/// The nanoseconds that a sweep should take, and the most that even its coarsest grid may.
const BUDGET: f64 = 2e9;
const MOST_NANOS: f64 = 2e10;
/// The gaps between trials along a side of the coarsest grid and of the finest, for one setting and for two.
const GAPS: [[usize; 2]; 2] = [[8, 256], [4, 64]];

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Outcome {
    /// The run ends at this cost, which is no higher than its first.
    Falls(f64),
    /// It ends higher than it began, or diverges, or has no value. The cost is its last.
    Climbs(f64),
    /// The settings are not allowed.
    Refused,
}

pub struct Trials {
    pub sweep: Sweep,
    /// The settings that each trial changes, and what they have in common with any run on the same chart.
    pub base: Arc<Settings>,
    pub other_keys: Changes,
    /// The gaps along a side of the grid being filled, and of the last one.
    gaps: usize,
    finest: usize,
    /// The outcomes so far on that grid, row by row.
    outcomes: Vec<Outcome>,
    /// The last grid that was completed, with its gaps.
    complete: Option<(usize, Vec<Outcome>)>,
    /// The trial under way, with its first cost.
    running: Option<(Run, f64)>,
    pub backgrounds: Backgrounds,
}

impl Trials {
    pub fn new(sweep: &Sweep, base: &Arc<Settings>) -> Self {
        let [coarsest, mut finest] = GAPS[sweep.0.len() - 1];
        // A range of `steps` or `batch` makes the trials at one end slower than those at the other.
        let corners = [[0.0, 0.0], [0.0, 1.0], [1.0, 0.0], [1.0, 1.0]].into_iter().filter(|_| sweep.varies_a_count());
        let corners = corners.filter_map(|shares| sweep.trial(base, shares));
        let each =
            corners.map(|settings| estimated_nanos(sweep, &settings)).fold(estimated_nanos(sweep, base), usize::max);
        let total = |gaps: usize| each as f64 * ((gaps + 1) as f64).powi(sweep.0.len() as i32);
        while finest > coarsest && total(finest) > BUDGET {
            finest /= 2;
        }
        Self {
            sweep: sweep.clone(),
            base: base.clone(),
            other_keys: sweep.other_keys(base),
            gaps: coarsest,
            finest: if total(finest) > MOST_NANOS { 0 } else { finest },
            outcomes: Vec::new(),
            complete: None,
            running: None,
            backgrounds: Backgrounds::default(),
        }
    }

    /// Whether even the coarsest grid would take too long, so that no trial is run.
    pub fn is_too_slow(&self) -> bool {
        self.finest == 0
    }

    pub fn has_work(&self) -> bool {
        self.gaps <= self.finest
    }

    /// The finest grid completed so far: the trials along each side, and their outcomes row by row.
    pub fn grid(&self) -> Option<(usize, &[Outcome])> {
        self.complete.as_ref().map(|(gaps, outcomes)| (gaps + 1, &outcomes[..]))
    }

    /// Does about a [`SLICE`] of work.
    pub fn work(&mut self) {
        let mut spent = 0;
        while spent < SLICE && self.has_work() {
            if let Some(outcome) = self.advance(&mut spent) {
                self.outcomes.push(outcome);
            }
            if self.outcomes.len() == (self.gaps + 1).pow(self.sweep.0.len() as u32) {
                self.complete = Some((self.gaps, std::mem::take(&mut self.outcomes)));
                self.gaps *= 2;
            }
        }
    }

    /// Works on the next trial, and gives its outcome if that is then known.
    fn advance(&mut self, spent: &mut usize) -> Option<Outcome> {
        if let Some((run, first_cost)) = &mut self.running {
            *spent += estimated_nanos(&self.sweep, run.settings()).min(SLICE);
            if !run.work_towards(u64::MAX) {
                return None;
            }
            let has_failed = run.ending().is_some_and(|ending| ending.status().is_failure());
            let has_climbed = has_failed || run.cost() > *first_cost + 1e-9 * first_cost.abs();
            let outcome = if has_climbed { Outcome::Climbs(run.cost()) } else { Outcome::Falls(run.cost()) };
            self.running = None;
            return Some(outcome);
        }
        let [column, row] = [self.outcomes.len() % (self.gaps + 1), self.outcomes.len() / (self.gaps + 1)];
        if let (Some((gaps, coarser)), 0, 0) = (&self.complete, column % 2, row % 2) {
            return Some(coarser[row / 2 * (gaps + 1) + column / 2]);
        }
        *spent += setup_nanos(&self.sweep, &self.base);
        let Some(settings) = self.sweep.trial(&self.base, [column, row].map(|index| index as f64 / self.gaps as f64))
        else {
            return Some(Outcome::Refused);
        };
        let run = Run::unstarted(Arc::new(settings));
        let first_cost = run.cost();
        self.running = Some((run, first_cost));
        None
    }
}

/// Roughly how long it takes to check a trial's settings.
fn setup_nanos(sweep: &Sweep, settings: &Settings) -> usize {
    let compiling = 30_000 + 20 * settings.objective.rows().unwrap_or(0) * settings.names().len();
    10_000 + if sweep.varies_a_constant() { compiling } else { 0 }
}

/// Roughly how long a whole trial takes. Its first steps each leave a record in the run's history.
fn estimated_nanos(sweep: &Sweep, settings: &Settings) -> usize {
    let steps = usize::try_from(settings.steps).unwrap_or(usize::MAX);
    let overhead = setup_nanos(sweep, settings) + 600 * steps.min(1500) + 2 * settings.objective.estimated_nanos(None);
    steps.saturating_mul(settings.step_nanos()).saturating_add(overhead)
}
