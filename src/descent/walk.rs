//! The one descent loop.

use std::mem::take;
use std::sync::OnceLock;

use super::batches::Pass;
use super::evaluator::{Evaluator, Scratch};
use super::ground::{AnyRows, Batches, Function, Ground, LinearRows, OneRow};
use super::schedule::Schedule;
use super::state::distance;
use super::{Loss, MAX_SIZE, Method, Order, Reach, Reduce, Search, Settings, State};
use crate::formula::Range;

/// Why the loop stopped early. The state is left as that last step made it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Stop {
    Converged,
    Failed,
}

/// The first steps have the digits that a learner gets by hand. Later ones use a small table's factored form, and the
/// quicker functions in a rate formula. This step starts a bucket, so no walk passes over it.
pub(super) const PLAIN_STEPS: u64 = 4096;

/// The room that steps are taken in. It holds nothing that affects them.
#[derive(Clone, Debug, Default)]
pub(super) struct Walker {
    pub pass: Pass,
    scratch: Scratch,
    schedule: Schedule,
}

/// The steps of one call of the loop: from `state` up to `until`, which for a batched ground is within the current pass.
struct Leg<'a> {
    settings: &'a Settings,
    state: &'a mut State,
    until: u64,
    reach: &'a mut Reach,
    schedule: &'a mut Schedule,
}

/// Calls the loop with its width fixed at compile time where that is small, so that θ lives in registers.
macro_rules! by_width {
    ([$($width:literal)*], $ground:expr, $leg:expr) => {
        match $leg.state.parameters.len() {
            $($width => descend::<[f64; $width], _>($ground, $leg),)*
            _ => descend::<Vec<f64>, _>($ground, $leg),
        }
    };
}

impl Walker {
    /// Takes steps up to `until`, within one bucket. `reach` takes in each state that is left behind. A batched step
    /// does not look where it lands: the caller judges that from `reach`.
    pub fn walk(&mut self, settings: &Settings, state: &mut State, until: u64, reach: &mut Reach) -> Option<Stop> {
        let objective = &*settings.objective;
        let is_plain = settings.method == Method::PLAIN && settings.bounds.is_none();
        let is_steady = settings.rate.fixed().is_some();
        while state.step < until {
            let mut leg = Leg { settings, state, until, reach, schedule: &mut self.schedule };
            let stop = match (settings.batching, objective.function()) {
                (Some(batching), _) => {
                    let (size, width, step) = (batching.size, leg.state.parameters.len(), leg.state.step);
                    let mut rest = self.pass.rest(batching, step);
                    rest = &rest[..rest.len().min(size.saturating_mul((until - step) as usize))];
                    let design = objective.design(step);
                    if let Some(design) = design.filter(|_| batching.order != Order::Cycle) {
                        rest = &rest[..design.fetch(rest, size, width)];
                    }
                    leg.until = step + rest.len().div_ceil(size) as u64;
                    let batches = Batches { rest, size };
                    let penalty = objective.whole.as_ref().map(|term| (&term.gradient, term.gradient.registers()));
                    let is_one_row = is_plain && size == 1 && penalty.is_none();
                    match design {
                        Some(design) if is_one_row && design.loss == Loss::Squared && is_steady => {
                            let ground = OneRow::<true> { design, rows: rest.iter() };
                            by_width!([1 2 3 4 5 6 7 8 9 10 11 12 13 14 15 16], ground, leg)
                        }
                        Some(design) if is_one_row && design.loss == Loss::Squared => {
                            let ground = OneRow::<false> { design, rows: rest.iter() };
                            by_width!([2 3 4 5 6 7 8 9 10 11 12], ground, leg)
                        }
                        Some(design) => {
                            let mean = objective.reduce() == Reduce::Mean;
                            let ground = LinearRows { design, mean, batches, penalty };
                            by_width!([2 3 4 5 6 7 8 9 10 11 12], ground, leg)
                        }
                        None => {
                            let ground = AnyRows { objective, scratch: &mut self.scratch, batches };
                            by_width!([], ground, leg)
                        }
                    }
                }
                (None, Some(tape)) if is_plain && is_steady => {
                    let ground = Function::<true> { tape, registers: tape.registers() };
                    by_width!([1 2 3], ground, leg)
                }
                (None, Some(tape)) => {
                    let ground = Function::<false> { tape, registers: tape.registers() };
                    by_width!([1 2], ground, leg)
                }
                (None, None) => {
                    let mut evaluator =
                        Evaluator::with(objective, leg.state.step >= PLAIN_STEPS, take(&mut self.scratch));
                    let stop = by_width!([], &mut evaluator, leg);
                    self.scratch = evaluator.scratch;
                    stop
                }
            };
            if stop.is_some() {
                return stop;
            }
        }
        None
    }
}

trait Vector: AsRef<[f64]> + AsMut<[f64]> + Clone {
    fn of(values: impl Iterator<Item = f64>) -> Self;
}

impl<const WIDTH: usize> Vector for [f64; WIDTH] {
    fn of(mut values: impl Iterator<Item = f64>) -> Self {
        std::array::from_fn(|_| values.next().unwrap_or_default())
    }
}

impl Vector for Vec<f64> {
    fn of(values: impl Iterator<Item = f64>) -> Self {
        values.collect()
    }
}

#[inline(never)]
fn descend<V: Vector, G: Ground>(mut ground: G, Leg { settings, state, until, reach, schedule }: Leg) -> Option<Stop> {
    let load = |values: &[f64]| V::of(values.iter().copied());
    let (mut theta, mut gradient) = (load(&state.parameters), load(&state.gradient));
    let (mut velocity, mut squares) = (load(&state.velocity), load(&state.squares));
    let mut extremes = (theta.clone(), theta.clone());
    let (mut step, mut rate, mut refused) = (state.step, state.rate, state.refused);
    let mut cost = state.cost.get().copied().unwrap_or(f64::NAN);
    let (width, mut rates) = (theta.as_ref().len(), reach.rate);
    let mut stop = None;

    while step < until && stop.is_none() {
        // Hidden from the optimiser, these stay in memory and leave the registers to θ, which each step waits on.
        let (low, high) = std::hint::black_box(&mut extremes);
        for (value, (low, high)) in theta.as_ref().iter().zip(low.as_mut().iter_mut().zip(high.as_mut())) {
            Range { low: *low, high: *high } = Range { low: *low, high: *high }.with(*value);
        }
        if !G::BATCHED {
            reach.cost = reach.cost.map(|range| range.with(cost));
        }
        if !G::STEADY {
            rates = rates.with(rate);
            rate = schedule.rate(settings, step, rate, refused);
        }
        step += 1;
        if G::BATCHED {
            ground.feel(theta.as_ref(), gradient.as_mut());
        }
        let mut tried = None;
        match if G::PLAIN { Method::PLAIN } else { settings.method } {
            Method::PLAIN => theta.as_mut().iter_mut().zip(gradient.as_ref()).for_each(|(theta, g)| *theta -= rate * g),
            Method::Rule(rule) => (0..width).for_each(|i| {
                theta.as_mut()[i] -= rate
                    * rule.direction(gradient.as_ref()[i], &mut velocity.as_mut()[i], &mut squares.as_mut()[i], step);
            }),
            Method::Search(_) if G::BATCHED => {}
            Method::Search(search) => {
                let (from, slope) = (theta.clone(), gradient.clone());
                match search.step(settings, (from.as_ref(), slope.as_ref(), cost), rate, |point| ground.cost(point)) {
                    Some(attempt) => {
                        (rate, refused, tried) =
                            (attempt.rate, attempt.refused, Some(distance(from.as_ref(), &attempt.to)));
                        if search != Search::DoubleHalve || refused == 0 {
                            theta = load(&attempt.to);
                        }
                    }
                    None => theta.as_mut().fill(f64::NAN),
                }
            }
        }
        if !G::PLAIN {
            settings.clamp(theta.as_mut());
        }

        let mut good = G::STEADY || (0.0..f64::INFINITY).contains(&rate);
        if !G::BATCHED {
            cost = ground.feel(theta.as_ref(), gradient.as_mut());
            // A slope with no value does not bar the landing; it stops the step after.
            good &= cost.is_finite()
                && (0..width).all(|i| theta.as_ref()[i].abs() <= MAX_SIZE && !gradient.as_ref()[i].is_infinite());
        }
        if !good {
            stop = Some(Stop::Failed);
        } else if !G::BATCHED {
            stop = converged(settings, &mut state.anchor, theta.as_ref(), tried);
        }
    }

    reach.rate = rates;
    for (index, range) in reach.parameters[..width].iter_mut().enumerate() {
        *range = range.with(extremes.0.as_ref()[index]).with(extremes.1.as_ref()[index]);
    }
    for (kept, values) in [
        (&mut state.parameters, theta),
        (&mut state.gradient, gradient),
        (&mut state.velocity, velocity),
        (&mut state.squares, squares),
    ] {
        kept.copy_from_slice(values.as_ref());
    }
    (state.step, state.rate, state.refused, state.holdout) = (step, rate, refused, OnceLock::new());
    state.cost = if G::BATCHED { OnceLock::new() } else { cost.into() };
    if G::BATCHED && stop.is_none() && step.is_multiple_of(settings.steps_per_pass()) {
        stop = converged(settings, &mut state.anchor, &state.parameters, None);
    }
    stop
}

/// At the end of a pass, judges the step that was `tried`, or else the move from `anchor`, which then follows θ.
#[inline(always)]
fn converged(settings: &Settings, anchor: &mut [f64], theta: &[f64], tried: Option<f64>) -> Option<Stop> {
    let (tolerance, anchor) = (settings.tolerance?, &mut anchor[..theta.len()]);
    let length = tried.unwrap_or_else(|| distance(anchor, theta));
    anchor.copy_from_slice(theta);
    (length < tolerance).then_some(Stop::Converged)
}
