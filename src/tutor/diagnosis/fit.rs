//! How a model suits its rows: whether it can part the classes, is too simple, or has learnt their noise.

use super::evidence::Evidence;
use super::finding::{Finding, ModelFinding};
use super::landscape::{Probe, Search, SearchEnd};
use super::trend::{spaced_states, state_at};
use crate::descent::{FEW_PARAMETERS, Fit, Loss, Network, Objective, Scale};
use crate::tutor::vector::{dot, scaled};

/// So many rows give a first look at a table.
const SOME_ROWS: usize = 256;
/// A model fits well if it classes this share of them rightly, or explains this share of their variance.
const NEARLY_ALL: f64 = 0.9;
/// The most rounds in the search for parameters that class every row rightly, and the nanoseconds for each.
const ROUNDS: usize = 12;
const ROUND_NANOS: usize = 5_000_000;
/// A fit has levelled off if it can change by under these shares of its cost and of its fall.
const LEVELLED: [f64; 2] = [0.03, 0.1];
/// A difference counts if it is so many standard errors.
const SIGNIFICANT: f64 = 3.0;
/// A model is flexible if it has no more rows than these for each parameter.
const ROWS_FOR_EACH: usize = 3;
/// The most nanoseconds that scoring the held-out rows may take at each point.
const HOLDOUT_NANOS: usize = 1_000_000;

fn some_rows(rows: usize) -> Vec<u32> {
    (0..rows as u32).step_by(rows.div_ceil(SOME_ROWS)).collect()
}

fn is_classifier(fit: Fit) -> bool {
    matches!(fit.loss(), Loss::Logistic | Loss::Softmax)
}

fn wrongly_classed(fit: Fit, theta: &[f64], rows: &[u32]) -> Vec<u32> {
    let is_right = |prediction: f64, target: f64| match fit.loss() {
        Loss::Logistic => prediction * (target - 0.5) > 0.0 && target.fract() == 0.0,
        _ => prediction == target,
    };
    let pairs = rows.iter().zip(fit.predictions(theta, rows));
    pairs
        .filter(|(row, prediction)| !is_right(*prediction, fit.targets()[**row as usize]))
        .map(|(row, _)| *row)
        .collect()
}

impl Evidence<'_> {
    /// A classifier that can get every row right has no minimum, since scaling its scores up always costs less.
    pub fn separable(&mut self) -> Option<Finding> {
        let (objective, theta) = (self.objective(), &self.here.theta);
        let is_free = !objective.has_penalty() && self.settings.bounds.is_none();
        let fit = objective.fit().filter(|fit| is_classifier(*fit) && is_free)?;
        let some = some_rows(fit.targets().len());
        let wrong = wrongly_classed(fit, theta, &some).len();
        if wrong == 0 && fit.accuracy(theta) == Some(1.0) && self.gains_by_scaling() {
            return Some(Finding::Separable { is_reached: true });
        }
        let is_promising = wrong as f64 <= (1.0 - NEARLY_ALL) * some.len() as f64;
        let can_search = is_promising && fit.is_linear() && self.scales.len() <= FEW_PARAMETERS;
        let is_separable = can_search && *objective.separable.get_or_init(|| is_separable(objective, fit));
        is_separable.then_some(Finding::Separable { is_reached: false })
    }

    /// Whether much larger weights on the output cost much less.
    fn gains_by_scaling(&self) -> bool {
        let mut larger = scaled(&self.here.theta, 64.0);
        for (index, own) in self.settings.parameters().iter().enumerate() {
            if self.objective().network().is_some_and(|network| network.is_hidden(index)) {
                larger[own.entries()].copy_from_slice(&self.here.theta[own.entries()]);
            }
        }
        self.objective().cost(&larger) <= 0.5 * self.here.cost + 1e3 * f64::EPSILON
    }

    /// The held-out loss was clearly lower at an earlier step, where the cost was higher.
    pub fn overfitting(&mut self) -> Option<ModelFinding> {
        let objective = self.objective();
        let held_out = objective.fit()?.held_out()?.first()?.len();
        let nanos = objective.estimated_nanos(Some(held_out));
        let loss = (nanos <= HOLDOUT_NANOS).then(|| self.run.state().holdout(objective))??;
        let states = spaced_states(self.run).filter(|state| state.step.is_power_of_two() || state.step < 2);
        let earlier = states.chain(spaced_states(self.run).take(12).step_by(3));
        let losses = earlier.filter_map(|state| Some((state, state.holdout(objective)?)));
        let (best, lowest) = losses.min_by(|a, b| a.1.total_cmp(&b.1))?;
        if loss < 1.05 * lowest || self.cost(best) <= self.here.cost {
            return None;
        }
        // Noisy rows can favour some earlier point by chance. Then they disagree among themselves about it.
        let [then, now] = [&best.parameters, &self.here.theta].map(|theta| objective.holdout_losses(theta));
        let rises: Vec<f64> = now?.iter().zip(then?).map(|(now, then)| now - then).collect();
        let Scale { mean, sd } = Scale::of(&rises);
        // A model with few rows for each parameter has the means to learn their noise, so less is asked of it.
        let is_flexible = objective.rows()? <= ROWS_FOR_EACH * self.scales.len() && loss > 1.2 * lowest;
        let is_significant = mean * (held_out as f64 - 1.0).sqrt() > if is_flexible { 1.0 } else { SIGNIFICANT } * sd;
        let has_doubled = held_out >= 10 && loss > 2.0 * lowest;
        ((is_significant && held_out >= 5) || has_doubled).then_some(ModelFinding::Overfitting {
            step: best.step,
            lowest,
            loss,
        })
    }

    pub fn is_classifier_or_network(&self) -> bool {
        let objective = self.objective();
        objective.fit().is_some_and(is_classifier) || objective.network().is_some_and(Network::has_neurons)
    }

    /// Whether neither the last half of the run, nor the lowest point ahead, makes a difference to the fit.
    pub fn has_levelled(&self) -> bool {
        let is_small = |change: f64| change < (LEVELLED[0] * self.here.cost).min(LEVELLED[1] * self.fall());
        let lately = || self.cost(state_at(self.run, self.run.step() / 2)) - self.here.cost;
        let can_tell = self.ahead.end == SearchEnd::StrictBottom || self.is_classifier_or_network();
        can_tell && is_small(self.gain()) && is_small(lately())
    }

    /// The errors in some of the rows, of a model with one output.
    fn errors(&self, fit: Fit, rows: &[u32]) -> Vec<f64> {
        let expected = |score: f64| if fit.loss() == Loss::Logistic { 1.0 / (1.0 + (-score).exp()) } else { score };
        let predictions = fit.predictions(&self.here.theta, rows);
        predictions.into_iter().zip(rows).map(|(score, row)| expected(score) - fit.targets()[*row as usize]).collect()
    }

    /// Whether the model classes nearly all rows rightly, or explains nearly all of the target's variance.
    pub fn fits_well(&self) -> bool {
        let Some(fit) = self.objective().fit() else { return false };
        let rows = some_rows(fit.targets().len());
        let allowed = (1.0 - NEARLY_ALL) * rows.len() as f64;
        if is_classifier(fit) {
            return wrongly_classed(fit, &self.here.theta, &rows).len() as f64 <= allowed;
        }
        let targets: Vec<f64> = rows.iter().map(|row| fit.targets()[*row as usize]).collect();
        let errors = self.errors(fit, &rows);
        dot(&errors, &errors) <= allowed * Scale::of(&targets).sd.powi(2)
    }

    /// The model fits poorly, though each row's error could be told from its neighbour's.
    pub fn underfitting(&self) -> Option<ModelFinding> {
        let has_plain_errors = |fit: &Fit| fit.scores() == 1 && fit.loss() != Loss::Written;
        let fit = self.objective().fit().filter(has_plain_errors)?;
        if self.objective().has_penalty() || self.settings.bounds.is_some() || self.fits_well() {
            return None;
        }
        let rows = some_rows(fit.targets().len());
        let errors = self.errors(fit, &rows);
        let neighbours = nearest_neighbours(fit, &rows)?;
        let Scale { mean, sd } = Scale::of(&errors);
        let shared: f64 = errors.iter().zip(neighbours).map(|(error, row)| (error - mean) * (errors[row] - mean)).sum();
        let correlation = shared / (sd * sd * rows.len() as f64);
        // Rows are often each other's nearest, which doubles the variance that chance gives.
        let by_chance = SIGNIFICANT * (2.0 / rows.len() as f64).sqrt();
        (correlation > by_chance.max(0.5)).then_some(ModelFinding::Underfitting { correlation: correlation.min(1.0) })
    }
}

/// Fits a few rows, adds those that the fit gets wrong, and goes on until it gets none wrong or cannot fit the few.
fn is_separable(objective: &Objective, fit: Fit) -> bool {
    let all: Vec<u32> = (0..fit.targets().len() as u32).collect();
    let (mut few, size) = (some_rows(all.len()), objective.names().len());
    for _ in 0..ROUNDS {
        let Some(part) = objective.on_rows(&few) else { break };
        let mut probe = Probe::new(&part, None);
        probe.nanos_left = ROUND_NANOS;
        let start = probe.at(vec![0.0; size]);
        let theta = Search::new(&mut probe, &start, &vec![1.0; size]).lowest.theta;
        if !wrongly_classed(fit, &theta, &few).is_empty() {
            break;
        }
        let wrong = wrongly_classed(fit, &theta, &all);
        if wrong.is_empty() {
            return part.cost(&scaled(&theta, 2.0)) <= part.cost(&theta) + 1e3 * f64::EPSILON;
        }
        few.extend(some_rows(wrong.len()).into_iter().map(|index| wrong[index as usize]));
    }
    false
}

/// For each of the rows, the position of the nearest other one, by standardized columns. Rows have no near neighbours
/// in more than a few columns.
fn nearest_neighbours(fit: Fit, rows: &[u32]) -> Option<Vec<usize>> {
    if !(1..=4).contains(&fit.features().len()) {
        return None;
    }
    let standardized = |feature: usize| {
        let values: Vec<f64> = rows.iter().map(|row| fit.column(feature)[*row as usize]).collect();
        let scale = Scale::of(&values);
        values.into_iter().map(|value| scale.apply(value)).collect::<Vec<f64>>()
    };
    let columns: Vec<Vec<f64>> = (0..fit.features().len()).map(standardized).collect();
    let mut distances = vec![0.0; rows.len()];
    let nearest = |row: usize| {
        distances.fill(0.0);
        distances[row] = f64::INFINITY;
        for column in &columns {
            distances.iter_mut().zip(column).for_each(|(sum, value)| *sum += (value - column[row]).powi(2));
        }
        let least = distances.iter().copied().fold(f64::INFINITY, f64::min);
        distances.iter().position(|distance| *distance == least)
    };
    (0..rows.len()).map(nearest).collect()
}
