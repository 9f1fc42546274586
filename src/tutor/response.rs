//! How a rule responds to the slope, found by giving it slopes of different sizes and not from its name.

use super::vector::{between, dot, length, moved, scaled};
use crate::descent::{RuleInputs, Search, Settings};

/// The length of a first step over the rate times the slope, if steps go against the gradient in proportion to it.
/// That is 1 for plain descent, and `None` for a rule that divides by the gradient's size or clips it.
pub fn step_per_slope(settings: &Settings) -> Option<f64> {
    let Some(rule) = settings.rule() else { return (settings.search() != Some(Search::Newton)).then_some(1.0) };
    // Away from 0, a rule that also shrinks the parameters shows itself.
    let start = &settings
        .start()
        .iter()
        .map(|value| value + f64::from(rule.reads_gradient() && *value == 0.0))
        .collect::<Vec<_>>();
    let rows: Option<Vec<u32>> = settings.batching.map(|batching| (0..batching.size as u32).collect());
    let slopes = match rule.reads_gradient() {
        true => (0..start.len()).map(|entry| 1.0 + entry as f64).collect(),
        false => settings.objective.cost_and_gradient(start, rows.as_deref()).1,
    };
    // The rate makes a plain step as long as θ, so that rounding hides nothing.
    let plain_step = scaled(&slopes, -(1.0 + length(start)) / length(&slopes));
    let factor = |size: f64, t: u64| {
        let gradient = scaled(&slopes, if rule.reads_gradient() { size } else { 1.0 });
        let rate = length(&plain_step) / length(&gradient);
        let inputs = RuleInputs { gradient: &gradient, rate, t, epoch: t, cost: size, batch: rows.as_deref() };
        let step = between(start, &rule.landing(start, &vec![0.0; rule.memory_size()], &inputs));
        let factor = dot(&step, &plain_step) / dot(&plain_step, &plain_step);
        (length(&moved(&step, &plain_step, -factor)) < 1e-9 * length(&step)).then_some(factor)
    };
    let (first, later) = (factor(1e-6, 0)?, factor(1e12, 1000)?);
    // A rule that works out its own slopes cannot be given others, so it must match the gradient exactly.
    let expected = if rule.reads_gradient() { first } else { 1.0 };
    (first > 0.0 && (expected - later).abs() < 1e-9 * first).then_some(first)
}

/// Whether each step is θ − rate × g over all rows, however the rule is written.
pub fn is_plain_descent(settings: &Settings) -> bool {
    let forgets = settings.rule().is_some_and(|rule| rule.memory_size() == 0);
    forgets && settings.batching.is_none() && step_per_slope(settings).is_some_and(|factor| (factor - 1.0).abs() < 1e-9)
}
