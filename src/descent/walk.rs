//! The one descent loop.

use std::sync::OnceLock;

use super::batches::Pass;
use super::evaluator::{Evaluator, Scratch};
use super::ground::{AnyRows, Batches, Function, Ground, LinearRows, OneRow};
use super::state::distance;
use super::{Loss, MAX_SIZE, Method, Order, Rate, Reach, Reduce, Search, Settings, State};
use crate::formula::{Range, Tape};

/// Why the loop stopped early. The state is left as that last step made it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Stop {
    Converged,
    Failed,
}

/// A small table's first steps use the plain sum, whose digits are those that a learner gets by hand. Later steps
/// use the quicker factored form where there is one. This step starts a bucket, so no walk passes over it.
const PLAIN_STEPS: u64 = 4096;

/// The room that steps are taken in. It holds nothing that affects them.
#[derive(Clone, Debug, Default)]
pub(super) struct Walker {
    pub pass: Pass,
    scratch: Scratch,
}

/// Calls the loop with its width fixed at compile time where that is small, so that θ lives in registers.
macro_rules! by_width {
    ([$($width:literal)*], $settings:expr, $ground:expr, $state:expr, $until:expr, $reach:expr) => {
        match $state.parameters.len() {
            $($width => descend::<[f64; $width], _>($settings, $ground, $state, $until, $reach),)*
            _ => descend::<Vec<f64>, _>($settings, $ground, $state, $until, $reach),
        }
    };
}

impl Walker {
    /// Takes steps up to `until`, within one bucket. `reach` takes in each state that is left behind. A batched step
    /// does not look where it lands: the caller judges that from `reach`.
    pub fn walk(&mut self, settings: &Settings, state: &mut State, until: u64, reach: &mut Reach) -> Option<Stop> {
        let objective = &*settings.objective;
        let is_bare = settings.method == Method::PLAIN && settings.rate.fixed().is_some() && settings.bounds.is_none();
        while state.step < until {
            let stop = match (settings.batching, objective.function()) {
                (Some(batching), _) => {
                    let (size, width) = (batching.size, state.parameters.len());
                    let mut rest = self.pass.rest(batching, state.step);
                    rest = &rest[..rest.len().min(size.saturating_mul((until - state.step) as usize))];
                    let design = objective.design();
                    if let Some(design) = design.filter(|_| batching.order != Order::Cycle) {
                        rest = &rest[..design.fetch(rest, size, width)];
                    }
                    let (until, batches) = (state.step + rest.len().div_ceil(size) as u64, Batches { rest, size });
                    let penalty = objective.whole.as_ref().map(|term| (&term.gradient, term.gradient.registers()));
                    match design {
                        Some(design) if is_bare && size == 1 && design.loss == Loss::Squared && penalty.is_none() => {
                            let ground = OneRow { design, rows: rest.iter() };
                            by_width!([1 2 3 4 5 6 7 8 9 10 11 12 13 14 15 16], settings, ground, state, until, reach)
                        }
                        Some(design) => {
                            let mean = objective.reduce() == Reduce::Mean;
                            let ground = LinearRows { design, mean, batches, penalty };
                            by_width!([2 3 4 5 6 7 8 9 10 11 12], settings, ground, state, until, reach)
                        }
                        None => {
                            let ground = AnyRows { objective, scratch: &mut self.scratch, batches };
                            by_width!([], settings, ground, state, until, reach)
                        }
                    }
                }
                (None, Some(tape)) if is_bare => {
                    let ground = Function::<true> { tape, registers: tape.registers() };
                    by_width!([1 2 3], settings, ground, state, until, reach)
                }
                (None, Some(tape)) => {
                    let ground = Function::<false> { tape, registers: tape.registers() };
                    by_width!([1 2], settings, ground, state, until, reach)
                }
                (None, None) => {
                    let ground =
                        if state.step < PLAIN_STEPS { Evaluator::new(objective) } else { Evaluator::quick(objective) };
                    by_width!([], settings, ground, state, until, reach)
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

/// Takes steps up to `until`, which for a batched ground is within the current pass.
#[inline(never)]
fn descend<V: Vector, G: Ground>(
    settings: &Settings,
    mut ground: G,
    state: &mut State,
    until: u64,
    reach: &mut Reach,
) -> Option<Stop> {
    let load = |values: &[f64]| V::of(values.iter().copied());
    let (mut theta, mut gradient) = (load(&state.parameters), load(&state.gradient));
    let (mut velocity, mut squares) = (load(&state.velocity), load(&state.squares));
    let mut extremes = (theta.clone(), theta.clone());
    let (mut step, mut rate, mut refused) = (state.step, state.rate, state.refused);
    let mut cost = state.cost.get().copied().unwrap_or(f64::NAN);
    let mut schedule = Schedule::new(settings, step, G::BATCHED);
    let width = theta.as_ref().len();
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
        if !G::BARE {
            reach.rate = reach.rate.with(rate);
            rate = schedule.rate(step, rate, refused);
        }
        step += 1;
        if G::BATCHED {
            ground.feel(theta.as_ref(), gradient.as_mut());
        }
        let mut tried = None;
        match if G::BARE { Method::PLAIN } else { settings.method } {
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
        if !G::BARE {
            settings.clamp(theta.as_mut());
        }

        let mut good = G::BARE || (0.0..f64::INFINITY).contains(&rate);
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

/// Gives each step its rate.
pub(super) enum Schedule<'a> {
    Fixed(f64),
    DoubleHalve,
    /// `epoch` is `None` where it equals `t`.
    Formula {
        tape: &'a Tape,
        registers: Vec<f64>,
        epoch: Option<u64>,
    },
}

impl<'a> Schedule<'a> {
    /// A schedule for the pass that the step is in.
    pub fn new(settings: &'a Settings, step: u64, batched: bool) -> Self {
        match &settings.rate {
            _ if settings.method == Method::Search(Search::DoubleHalve) => Self::DoubleHalve,
            Rate::Fixed(rate) => Self::Fixed(*rate),
            Rate::Formula(tape) => Self::Formula {
                tape,
                registers: tape.registers(),
                epoch: batched.then(|| step / settings.steps_per_pass()),
            },
        }
    }

    /// The rate after `t` steps, of which the last had the rate `last` and refused so many points.
    #[inline(always)]
    pub fn rate(&mut self, t: u64, last: f64, refused: u32) -> f64 {
        match self {
            Self::Fixed(rate) => *rate,
            Self::DoubleHalve if t == 0 => last,
            Self::DoubleHalve => Search::doubled_or_halved(last, refused),
            Self::Formula { tape, registers, epoch } => {
                registers[..2].copy_from_slice(&[t as f64, epoch.unwrap_or(t) as f64]);
                tape.run(registers);
                tape.output(registers, 0)
            }
        }
    }
}
