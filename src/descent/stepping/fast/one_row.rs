//! Stochastic descent at its plainest: least squares, a row at a time, with no penalty or with a ridge. The model's
//! design matrix is laid out row by row, and θ stays in the processor's registers.

use std::sync::{Arc, Mutex, OnceLock, PoisonError, Weak};

use fearless_simd::prelude::*;
use fearless_simd::{Level, dispatch, f64x4};

use crate::descent::stepping::history::Extremes;
use crate::descent::stepping::state::State;
use crate::descent::stepping::stepper::{Stepper, Stop, converged};
use crate::descent::{Objective, Order, Rate, Settings};
use crate::formula::{Range, Rows};

/// The numbers in a vector.
const LANES: usize = 4;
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

/// For each row: what multiplies each parameter, and then the model's value at θ = 0 less the target. Zeros
/// follow the last row, so that it too can be read in whole vectors.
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
        Some(Self { first_step: PLAIN_STEPS, ridge, design: shared_design(objective) })
    }

    /// Lays out a slice more of the design, and says whether any is left.
    pub fn lay_out(&self, settings: &Settings) -> bool {
        let unfinished = settings.objective.fit().filter(|_| self.design.done.get().is_none());
        let Some((fit, mut linear)) = unfinished.and_then(|fit| Some((fit, fit.linear()?))) else { return false };
        let (width, targets) = (settings.names().len() + 1, fit.targets());
        let values = &mut *self.design.begun.lock().unwrap_or_else(PoisonError::into_inner);
        values.reserve_exact(targets.len() * width + LANES - values.len());
        let rows: Vec<u32> =
            (values.len() / width..targets.len()).take(2 * CACHED / width).map(|row| row as u32).collect();
        let mut more = linear.table(fit.all_columns(), Rows::Listed(&rows));
        more.chunks_exact_mut(width).zip(&rows).for_each(|(values, row)| values[width - 1] -= targets[*row as usize]);
        values.extend(more);
        let is_left = values.len() < targets.len() * width;
        if !is_left {
            values.extend([0.0; LANES]);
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
            let most = if is_scattered { FETCHED } else { usize::MAX };
            let mut count = most.min(rows.len()).min(rates.len()).min((until - state.step) as usize);
            let is_fixed = matches!(settings.rate, Rate::Fixed(_));
            if !is_fixed {
                // A rate that is negative or has no value ends the run, which the plain loop finds out.
                count = rates[..count].iter().take_while(|rate| (0.0..f64::INFINITY).contains(*rate)).count();
            }
            if count == 0 {
                return buffers.steps(settings, state, state.step + 1, extremes);
            }
            let (rows, rates) = (&rows[..count], &rates[..count]);
            if is_scattered {
                fetch(design, rows, state.parameters.len() + 1);
            }
            let earlier_rates = if is_fixed { &[] } else { &rates[..count - 1] };
            extremes.rate = Range::of(earlier_rates.iter().copied()).with(state.rate).join(extremes.rate);
            let work = Work { design, ridge: &self.ridge, rows, rates };
            dispatch!(Level::new(), simd => work.run(simd, state, &mut extremes.parameters));
            (state.step, state.rate) = (state.step + count as u64, rates[count - 1]);
            state.set_cost(None);
            if let Some(stop) = converged(settings, state, None) {
                return Some(stop);
            }
        }
        None
    }
}

/// Runs that differ in their rate alone, as the tutor's trials do, share one design for as long as any of them lasts.
fn shared_design(objective: &Arc<Objective>) -> Arc<Design> {
    static LAST: Mutex<(Weak<Objective>, Weak<Design>)> = Mutex::new((Weak::new(), Weak::new()));
    let mut last = LAST.lock().unwrap_or_else(PoisonError::into_inner);
    let known = last.1.upgrade().filter(|_| last.0.as_ptr() == Arc::as_ptr(objective));
    let design = known.unwrap_or_default();
    *last = (Arc::downgrade(objective), Arc::downgrade(&design));
    design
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

/// Some steps within one pass.
struct Work<'a> {
    design: &'a [f64],
    ridge: &'a [f64],
    rows: &'a [u32],
    rates: &'a [f64],
}

impl Work<'_> {
    /// A short θ is an array, whose length the compiler knows, so that it stays in registers.
    #[inline(always)]
    fn run<S: Simd>(&self, simd: S, state: &mut State, ranges: &mut [Range]) {
        let zero = f64x4::splat(simd, 0.0);
        match state.parameters.len() / LANES + 1 {
            1 => self.run_in(simd, [zero; 1], state, ranges),
            2 => self.run_in(simd, [zero; 2], state, ranges),
            3 => self.run_in(simd, [zero; 3], state, ranges),
            vectors => self.run_in(simd, vec![zero; vectors], state, ranges),
        }
    }

    /// θ is followed by a 1, which multiplies the row's last number, and then by zeros. Neither of those moves.
    #[inline(always)]
    fn run_in<S: Simd, V>(&self, simd: S, zeros: V, state: &mut State, ranges: &mut [Range])
    where
        V: AsRef<[f64x4<S>]> + AsMut<[f64x4<S>]> + Clone,
    {
        let (size, vectors) = (state.parameters.len(), zeros.as_ref().len());
        let (mut theta, ridge) = (filled(simd, &zeros, &state.parameters, 1.0), filled(simd, &zeros, self.ridge, 0.0));
        let is_parameter = f64x4::from_fn(simd, |lane| f64::from(lane < size % LANES));
        let (mut low, mut high, mut before, mut error) = (theta.clone(), theta.clone(), zeros, 0.0);
        for (step, (row, rate)) in self.rows.iter().zip(self.rates).enumerate() {
            if step + 1 == self.rows.len() {
                before = theta.clone();
            }
            let row = self.design[*row as usize * (size + 1)..][..vectors * LANES].as_chunks::<LANES>().0;
            let (theta, low, high) = (theta.as_mut(), &mut low.as_mut()[..vectors], &mut high.as_mut()[..vectors]);
            // Two running sums shorten the chain of additions. Adding to −0 costs nothing.
            let mut sums = (f64x4::splat(simd, -0.0), f64x4::splat(simd, -0.0));
            for at in 0..vectors {
                sums = (sums.1, sums.0 + f64x4::load_array_ref(simd, &row[at]) * theta[at]);
            }
            error = (sums.0 + sums.1).reduce_sum();
            for at in 0..vectors {
                (low[at], high[at]) = (low[at].min(theta[at]), high[at].max(theta[at]));
                if !self.ridge.is_empty() {
                    theta[at] -= ridge.as_ref()[at] * *rate * theta[at];
                }
                let rates = if at + 1 < vectors { f64x4::splat(simd, *rate) } else { is_parameter * *rate };
                theta[at] -= f64x4::load_array_ref(simd, &row[at]) * rates * error;
            }
        }

        let last_row = &self.design[self.rows[self.rows.len() - 1] as usize * (size + 1)..];
        let [theta, low, high, before] = [theta, low, high, before];
        for (entry, range) in ranges[..size].iter_mut().enumerate() {
            let of = |vectors: &V| vectors.as_ref()[entry / LANES][entry % LANES];
            *range = range.with(of(&low)).with(of(&high));
            state.parameters[entry] = of(&theta);
            state.gradient[entry] =
                error * last_row[entry] + self.ridge.get(entry).map_or(0.0, |own| own * of(&before));
        }
    }
}

/// The values, then one more, and then zeros.
#[inline(always)]
fn filled<S: Simd, V: AsMut<[f64x4<S>]> + Clone>(simd: S, zeros: &V, values: &[f64], next: f64) -> V {
    let (mut vectors, mut numbers) = (zeros.clone(), values.iter().copied().chain([next]));
    for vector in vectors.as_mut() {
        *vector = f64x4::from_fn(simd, |_| numbers.next().unwrap_or(0.0));
    }
    vectors
}
