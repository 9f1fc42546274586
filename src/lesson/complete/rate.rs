//! Picks a rate for an experiment that gives none.

use std::sync::Arc;

use crate::descent::{Changes, Order, RateKey, Run, Search, Settings, rung_below};
use crate::tutor::{is_plain_descent, step_per_slope};

pub fn rated(rate: f64) -> Changes {
    Changes { rate: Some(RateKey::Number(rate)), ..Changes::default() }
}

/// The settings at the highest rung, from a first estimate down, on which a short trial run behaves.
pub fn with_stable_rate(settings: Settings) -> Settings {
    let objective = &settings.objective;
    let ceiling = if objective.is_quadratic() { f64::INFINITY } else { 1.0 };
    let sample = objective.sample(2000).filter(|_| !objective.is_quadratic());
    let first = match settings.search() {
        Some(Search::Newton | Search::Backtracking | Search::Exact) => return settings,
        // A rule that divides by the gradient's size takes steps about as long as its rate.
        None if step_per_slope(&settings).is_none() => 0.1,
        // Half the limit is the highest rate that never overshoots.
        _ => sample
            .as_ref()
            .unwrap_or(objective)
            .max_stable_rate(settings.start())
            .map_or(0.1, |limit| rung_below((limit / 2.0).min(ceiling))),
    };
    let rungs = std::iter::successors(Some(first), |rate| Some(rung_below(*rate))).take(16);
    let mut candidates = rungs.filter_map(|rate| settings.changed(&rated(rate)).ok());
    let fallback = candidates.clone().next();
    candidates.find(behaves).or(fallback).unwrap_or(settings)
}

fn behaves(settings: &Settings) -> bool {
    // Rows in file order may hide their worst until late, so the trial shuffles.
    let trial = Changes { order: Some(Order::Shuffle), tolerance: Some(0.0), ..Changes::default() };
    let mut run = Run::new(Arc::new(settings.changed(&trial).unwrap_or_else(|_| settings.clone())));
    let (start, steps) = (run.cost(), (20 * settings.steps_per_slice()).clamp(2, 200));
    let plain = is_plain_descent(settings);
    let mut lowest = start;
    let calm = (1..=10).all(|tenth| {
        run.seek(if tenth <= 3 { tenth.min(steps) } else { (steps * tenth / 10).max(run.step()) });
        lowest = lowest.min(run.cost());
        // Plain descent may only jitter at the bottom; other methods may climb for a while.
        run.cost() <= if plain { lowest + 0.05 * (start - lowest) } else { start + start.abs() }
    });
    calm && run.cost() <= start && run.ending().is_none_or(|ending| !ending.status().is_failure())
}
