//! Picks a start for an experiment that gives none, by trying a few.

use std::sync::Arc;

use super::rate::with_stable_rate;
use crate::data::{draw, stream};
use crate::descent::{Changes, Fault, Given, Objective, Run, Settings, Tables};
use crate::formula::Function;
use crate::tutor::{Diagnosis, Kind, diagnose};

/// The values that all parameters are started at, the plainest first.
const PLAIN: [f64; 8] = [1.0, 0.5, 0.0, 2.0, -1.0, 10.0, 0.1, 0.01];
/// The spreads of the starts that are drawn, which keep hidden units apart.
const SPREADS: [f64; 2] = [0.7, 0.1];
/// A fit with no more parameters than these also tries a start of about the right sizes, found in so many rounds.
const MOST_SIZED: usize = 8;
const ROUNDS: usize = 5;
/// A trial has at most so many rows and steps.
const TRIAL_ROWS: usize = 500;
const TRIAL_STEPS: u64 = 300;
/// No start works that needs a rate below this.
const TINY_RATE: f64 = 1e-12;

/// A linear fit starts from 0, and any other from where a trial ends lowest. A function starts from the first point
/// that works, since the lowest would leave nothing to watch.
pub fn with_start(
    names: &[String],
    keys: &Changes,
    tables: &Arc<Tables>,
    needs_rate: bool,
) -> Result<Settings, Vec<Fault>> {
    let from = |start: &[f64]| {
        let within_bounds = |(name, value): (&String, &f64)| {
            let bounds = keys.bounds.as_ref().and_then(|bounds| bounds.get(name));
            (name.clone(), Given::Number(bounds.map_or(*value, |[low, high]| value.max(*low).min(*high))))
        };
        Changes { start: Some(names.iter().zip(start).map(within_bounds).collect()), ..keys.clone() }
    };
    let mut starts: Vec<Vec<f64>> = PLAIN.iter().map(|value| vec![*value; names.len()]).collect();
    starts.extend(SPREADS.map(|spread| drawn(spread, names.len())));

    let retry = |tried: Result<Settings, Vec<Fault>>, start: &Vec<f64>| match tried {
        Err(faults) if faults.iter().all(|fault| fault.key == "start") => {
            Settings::new(from(start), tables.clone()).or(Err(faults))
        }
        other => other,
    };
    let first = starts[1..].iter().fold(Settings::new(from(&starts[0]), tables.clone()), retry)?;
    let objective = &first.objective;
    let chosen = match objective.fit() {
        Some(fit) if fit.is_linear() => Some(vec![0.0; names.len()]),
        None if objective.is_quadratic() && objective.gradient(first.start()).iter().any(|slope| *slope != 0.0) => None,
        fit => {
            let sample = objective.sample(TRIAL_ROWS).map_or_else(|| objective.clone(), Arc::new);
            if fit.is_some() && names.len() <= MOST_SIZED {
                starts.extend([1.0, 0.01].map(|value| of_right_sizes(&sample, value)));
            }
            let trials = starts.iter().filter_map(|start| {
                let keys = Changes { steps: Some(first.steps.clamp(100, TRIAL_STEPS)), ..from(start) };
                let settings = Settings::sharing(keys, tables.clone(), std::slice::from_ref(&sample)).ok()?;
                let mut run = Run::new(Arc::new(if needs_rate { with_stable_rate(settings) } else { settings }));
                run.seek(u64::MAX);
                Some(run)
            });
            let best = if fit.is_some() { lowest(trials.collect()) } else { first_worth_watching(trials) };
            best.map(|run| run.settings().start().to_vec())
        }
    };
    Ok(chosen.and_then(|start| first.changed(&from(&start)).ok()).unwrap_or(first))
}

fn drawn(spread: f64, count: usize) -> Vec<f64> {
    let mut draws = stream(0, 0);
    (0..count).map(|_| (100.0 * spread * draw(Function::Normal, &mut draws)).round() / 100.0).collect()
}

/// From one value for all, sets each parameter in turn to the round number that costs least, and goes round again.
fn of_right_sizes(objective: &Objective, value: f64) -> Vec<f64> {
    let sizes = (-6..=6).flat_map(|power| [1, 2, 3, 5, -1, -2, -3, -5].map(|digit| format!("{digit}e{power}")));
    let round_numbers: Vec<f64> = sizes.filter_map(|text| text.parse().ok()).collect();
    let (mut theta, mut evaluator, mut lowest) =
        (vec![value; objective.names().len()], objective.evaluator(), f64::MAX);
    for entry in (0..theta.len()).cycle().take(ROUNDS * theta.len()) {
        for number in &round_numbers {
            let kept = std::mem::replace(&mut theta[entry], *number);
            match evaluator.cost(&theta) {
                cost if cost < lowest => lowest = cost,
                _ => theta[entry] = kept,
            }
        }
    }
    theta
}

/// A later trial is preferred only if it ends clearly lower, beside both where they end and where they start.
fn lowest(mut trials: Vec<Run>) -> Option<Run> {
    let working: Vec<Run> = trials.extract_if(.., |run| works(run, &diagnose(run))).collect();
    let lower = |best: Run, next: Run| {
        let is_clear = best.cost() - next.cost()
            > (0.2 * best.cost().abs()).max(1e-3 * first_cost(&best).abs().min(first_cost(&next).abs()));
        if is_clear { next } else { best }
    };
    if working.is_empty() { trials } else { working }.into_iter().reduce(lower)
}

/// The first that works and goes somewhere. If that has no minimum ahead, a later one that finds a minimum is better.
fn first_worth_watching(trials: impl Iterator<Item = Run>) -> Option<Run> {
    let mut moving = trials.filter(|run| run.cost() != first_cost(run)).filter_map(|run| {
        let diagnosis = diagnose(&run);
        works(&run, &diagnosis).then_some((run, diagnosis.kind))
    });
    let (first, kind) = moving.next()?;
    if kind != Kind::Unbounded {
        return Some(first);
    }
    Some(moving.find(|(_, kind)| *kind == Kind::LocalMinimum).map_or(first, |(run, _)| run))
}

fn first_cost(run: &Run) -> f64 {
    run.history()[0].start.cost(run.objective())
}

/// Whether the start is not to blame for how the trial ends.
fn works(run: &Run, diagnosis: &Diagnosis) -> bool {
    let has_no_first_step = run.step() == 0 && run.ending().is_some_and(|ending| ending.status().is_failure());
    !has_no_first_step && run.settings().rate.at(1, 1) >= TINY_RATE && !diagnosis.blames_the_start
}
