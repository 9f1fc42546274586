//! Stochastic descent at its plainest: least squares, a row at a time, with no penalty or with a ridge. The model's
//! design matrix is laid out row by row, and θ stays in the processor's registers.

use std::sync::{Arc, Mutex, OnceLock, PoisonError};

use wide::f64x2;

use crate::descent::stepping::history::Extremes;
use crate::descent::stepping::state::State;
use crate::descent::stepping::stepper::{Stepper, Stop, converged};
use crate::descent::{Order, Settings};
use crate::formula::{Range, Rows};

/// A design of more values than this does not fit a processor's own cache.
const CACHED: usize = 1 << 17;
/// The rows that are fetched from memory together.
const FETCHED: usize = 512;
/// The first steps read too few rows to pay for a design, and are the ones that a learner works by hand.
const PLAIN_STEPS: u64 = 8192;

#[derive(Clone, Debug)]
pub struct OneRow {
    pub first_step: u64,
    /// The penalty's slope along each parameter, for a θ of ones. It is empty where there is no penalty.
    ridge: Vec<f64>,
    design: Arc<Design>,
}

/// For each row: what multiplies each parameter, and then the model's value at θ = 0 less the target.
#[derive(Debug, Default)]
struct Design {
    begun: Mutex<Vec<f64>>,
    done: OnceLock<Vec<f64>>,
}

impl OneRow {
    pub fn new(settings: &Settings) -> Option<Self> {
        let objective = &settings.objective;
        let is_one_row = settings.batching?.size == 1 && settings.is_plain() && settings.bounds.is_none();
        (is_one_row
            && settings.steps > PLAIN_STEPS
            && objective.is_least_squares()
            && objective.has_quadratic_penalty())
        .then_some(())?;

        // A ridge's slope along each parameter is a multiple of that parameter alone.
        let size = settings.names().len();
        let slopes_at =
            |entry: usize| objective.penalty_gradient(&(0..size).map(|at| f64::from(at == entry)).collect::<Vec<_>>());
        let mut ridge = Vec::new();
        for (entry, slopes) in (0..=size).map_while(|entry| Some((entry, slopes_at(entry)?))) {
            slopes.iter().enumerate().all(|(other, slope)| other == entry || *slope == 0.0).then_some(())?;
            ridge.extend(slopes.get(entry));
        }
        Some(Self { first_step: PLAIN_STEPS, ridge, design: Arc::default() })
    }

    /// Lays out a slice more of the design, and says whether any is left.
    pub fn lay_out(&self, settings: &Settings) -> bool {
        let unfinished = settings.objective.fit().filter(|_| self.design.done.get().is_none());
        let Some((fit, mut linear)) = unfinished.and_then(|fit| Some((fit, fit.linear()?))) else { return false };
        let (width, targets) = (settings.names().len() + 1, fit.targets());
        let values = &mut *self.design.begun.lock().unwrap_or_else(PoisonError::into_inner);
        values.reserve_exact(targets.len() * width - values.len());
        let rows: Vec<u32> =
            (values.len() / width..targets.len()).take(2 * CACHED / width).map(|row| row as u32).collect();
        let mut more = linear.table(fit.all_columns(), Rows::Listed(&rows));
        more.chunks_exact_mut(width).zip(&rows).for_each(|(values, row)| values[width - 1] -= targets[*row as usize]);
        values.extend(more);
        let is_left = values.len() < targets.len() * width;
        if !is_left {
            self.design.done.get_or_init(|| std::mem::take(values));
        }
        is_left
    }

    pub fn steps(
        &self,
        buffers: &mut Stepper,
        settings: &Settings,
        state: &mut State,
        until: u64,
        extremes: &mut Extremes,
    ) -> Option<Stop> {
        while state.step < until {
            while self.lay_out(settings) {}
            let (design, batching) = (self.design.done.get()?, settings.batching?);
            let (rows, rates) =
                (buffers.pass.rest(batching, state.step), buffers.schedule.rates_from(settings, state.step));
            let is_scattered = design.len() > CACHED && batching.order != Order::Cycle;
            let count =
                rows.len().min(rates.len()).min(if is_scattered { FETCHED } else { (until - state.step) as usize });
            let count = count.min((until - state.step) as usize);
            // A rate that is negative or has no value ends the run, which the plain loop finds out.
            let count = rates[..count].iter().take_while(|rate| (0.0..f64::INFINITY).contains(*rate)).count();
            if count == 0 {
                return buffers.steps(settings, state, state.step + 1, extremes);
            }
            let (rows, rates) = (&rows[..count], &rates[..count]);
            if is_scattered {
                fetch(design, rows, state.parameters.len() + 1);
            }
            extremes.rate = Range::of(rates[..count - 1].iter().copied()).with(state.rate).join(extremes.rate);
            let work = Work { design, ridge: &self.ridge, rows, rates, ranges: &mut extremes.parameters };
            macro_rules! by_size {
                ($($size:literal)*) => {
                    match state.parameters.len() {
                        $($size => work.run::<[f64; $size]>(state),)*
                        _ => work.run::<Vec<f64>>(state),
                    }
                };
            }
            by_size!(1 2 3 4 5 6 7 8 9 10 11 12);
            (state.step, state.rate) = (state.step + count as u64, rates[count - 1]);
            state.set_cost(None);
            if let Some(stop) = converged(settings, state, None) {
                return Some(stop);
            }
        }
        None
    }
}

/// Brings scattered rows into the cache. Steps wait on each other, so left to themselves they would wait on memory once
/// for every row.
fn fetch(design: &[f64], rows: &[u32], width: usize) {
    let touch = |seen: u64, row: &u32| {
        let values = &design[*row as usize * width..][..width];
        seen ^ values[0].to_bits() ^ values[width / 2].to_bits() ^ values[width - 1].to_bits()
    };
    std::hint::black_box(rows.iter().fold(0, touch));
}

/// A vector whose length may be known at compile time.
trait Vector: AsRef<[f64]> + AsMut<[f64]> + Clone {
    fn of(values: &[f64]) -> Self;
}

impl<const SIZE: usize> Vector for [f64; SIZE] {
    fn of(values: &[f64]) -> Self {
        std::array::from_fn(|index| values[index])
    }
}

impl Vector for Vec<f64> {
    fn of(values: &[f64]) -> Self {
        values.to_vec()
    }
}

/// Some steps within one pass.
struct Work<'a> {
    design: &'a [f64],
    ridge: &'a [f64],
    rows: &'a [u32],
    rates: &'a [f64],
    ranges: &'a mut [Range],
}

impl Work<'_> {
    #[inline(never)]
    fn run<V: Vector>(self, state: &mut State) {
        let (mut theta, mut gradient) = (V::of(&state.parameters), V::of(&state.gradient));
        let (size, mut extremes) = (theta.as_ref().len(), (theta.clone(), theta.clone()));
        for (row, rate) in self.rows.iter().zip(self.rates) {
            // Hidden from the optimiser, these stay in memory and leave the registers to θ, which each step waits on.
            let (low, high) = std::hint::black_box(&mut extremes);
            for (value, (low, high)) in theta.as_ref().iter().zip(low.as_mut().iter_mut().zip(high.as_mut())) {
                Range { low: *low, high: *high } = Range { low: *low, high: *high }.with(*value);
            }
            row_gradient(&self.design[*row as usize * (size + 1)..][..=size], theta.as_ref(), gradient.as_mut());
            if self.ridge.len() == size {
                (0..size).for_each(|entry| gradient.as_mut()[entry] += self.ridge[entry] * theta.as_ref()[entry]);
            }
            theta.as_mut().iter_mut().zip(gradient.as_ref()).for_each(|(theta, g)| *theta -= rate * g);
        }
        for (entry, range) in self.ranges[..size].iter_mut().enumerate() {
            *range = range.with(extremes.0.as_ref()[entry]).with(extremes.1.as_ref()[entry]);
        }
        state.parameters.copy_from_slice(theta.as_ref());
        state.gradient.copy_from_slice(gradient.as_ref());
    }
}

/// The row's error times its values. The work is spelled out in pairs, which every processor takes at once.
#[inline(always)]
fn row_gradient(row: &[f64], theta: &[f64], gradient: &mut [f64]) {
    let size = theta.len();
    let ((pairs, odd), (theta, odd_theta)) = (row[..size].as_chunks::<2>(), theta.as_chunks::<2>());
    // Several running sums shorten the chain of additions. Adding to −0 costs nothing.
    let mut sums = [f64x2::splat(-0.0); 3];
    sums[2] = f64x2::from([odd.first().map_or(-0.0, |factor| factor * odd_theta[0]), row[size]]);
    for (pair, theta) in pairs.iter().zip(theta) {
        sums = [sums[1], sums[2], sums[0] + f64x2::from(*pair) * f64x2::from(*theta)];
    }
    let halves = sums[0] + sums[1] + sums[2];
    let [left, right] = halves.to_array();
    let error = halves + f64x2::from([right, left]);

    let (slopes, odd_slope) = gradient[..size].as_chunks_mut::<2>();
    slopes.iter_mut().zip(pairs).for_each(|(slopes, pair)| *slopes = (error * f64x2::from(*pair)).to_array());
    odd_slope.iter_mut().zip(odd).for_each(|(slope, factor)| *slope = error.to_array()[0] * factor);
}
