//! How a run on batches moves: whether its progress still stands out from its noise.

use super::ground::Axis;
use super::motion::is_adaptive;
use super::trend::{milestone, milestones, state_at};
use super::way::End;
use super::{Case, Finding};
use crate::descent::Loss;
use crate::tutor::diagnosis::method::KindOfMethod;
use crate::tutor::vector::{between, dot, moved};

/// The costs in one window: as many as there are milestones of five binary digits in a doubling of the steps.
const WINDOW: usize = 16;
/// The windows that are asked, each this many milestones before the last. One that finds noise is enough.
const WINDOWS: usize = 5;
const APART: usize = 4;

impl Case<'_> {
    /// A run that noise or too high a rate has the better of, if this is one.
    pub fn noise(&self) -> Option<Finding> {
        let terrain = self.ground.terrain;
        let steps: Vec<u64> =
            milestones(milestone(self.run.step(), 3), 5).take(WINDOW + (WINDOWS - 1) * APART).collect();
        let costs: Vec<f64> = steps.iter().map(|step| terrain.cost(state_at(self.run, *step))).collect();
        let first = self.first_cost();
        if self.is_blowing_up(&costs, first) {
            return Some(Finding::Diverging);
        }
        // A sample has a best fit of its own, which lies about this far below its cost at the true one.
        let sampled = terrain.objective().rows().filter(|_| terrain.is_sampled());
        let luck = sampled.map_or(0.0, |rows| 3.0 * costs[0].abs() * self.ground.theta.len() as f64 / rows as f64);
        let lowest = costs[0] - self.way.gain + luck;
        // What descent has left to gain no longer shows in the cost's first digits.
        let has_done =
            self.unfinished(self.run.step()).is_some_and(|left| left < 3e-4 * lowest.abs().min(first - lowest));
        let is_noisy = |(window, middle): (&[f64], &u64)| {
            let (recent, earlier) = window.split_at(WINDOW / 2);
            let (excess, progress) = (mean(recent) - lowest, mean(earlier) - mean(recent));
            let rises = window.windows(2).filter(|pair| pair[0] > pair[1]).count();
            let wobble = mean(&recent.windows(2).map(|pair| (pair[0] - pair[1]).abs()).collect::<Vec<_>>());
            match self.unfinished(*middle) {
                // Rows taken in a cycle can put every milestone at the same point of it, and so hide the wobble.
                Some(left) if left < 0.1 * excess && progress < excess => true,
                Some(left) if left > 3.0 * wobble || left > 0.6 * excess => has_done && rises >= 4,
                _ => rises >= 4 && (has_done || (progress < 1.5 * wobble && excess < 20.0 * wobble)),
            }
        };
        let is_noise = costs.windows(WINDOW).zip(steps.iter().skip(WINDOW / 2)).step_by(APART).any(is_noisy);
        let is_worse = || mean(&costs[..costs.len().min(WINDOW)]) - lowest > 3.0 * (first - lowest).abs();
        is_noise.then(|| Finding::Noisy { is_worse: is_worse() })
    }

    /// How far above the bottom the cost would be at the step with no noise at all, where that can be foretold.
    pub fn unfinished(&self, step: u64) -> Option<f64> {
        let (settings, ground) = (self.settings(), &self.ground);
        let is_foreseeable =
            settings.rate.fixed().is_some() && !is_adaptive(settings.kind_of_method()) && !ground.terrain.has_corners;
        ground.axes.first().filter(|floor| is_foreseeable && floor.curvature > 0.0 && self.way.end == End::Bottom)?;
        let whole_way = between(settings.start(), &moved(ground.theta, &self.way.to, 1.0));
        let left = |axis: &Axis| {
            let distance = dot(&whole_way, &axis.direction) * (-self.pull(axis.curvature) * step as f64).exp();
            axis.curvature * distance * distance / 2.0
        };
        Some(ground.axes.iter().map(left).sum())
    }

    /// `costs` runs from the latest back.
    fn is_blowing_up(&self, costs: &[f64], first: f64) -> bool {
        let settings = self.settings();
        let fit = settings.objective.fit();
        let has_bounded_slope = fit.is_some_and(|fit| fit.is_linear() && fit.loss() != Loss::Squared);
        if is_adaptive(settings.kind_of_method()) || (has_bounded_slope && !settings.objective.has_penalty()) {
            return false;
        }
        let now = self.ground.terrain.cost(self.run.state());
        let depth = costs.iter().fold(first.abs(), |depth, cost| depth.max(first - cost));
        let exceeds = |cost: f64, times: f64| cost - first > times * depth;
        let is_unstable = self.known_growth().is_some_and(|growth| growth > 1.0);
        // One wild row can throw the cost up for a step or two, so a moderate rise has to last.
        let has_lasted =
            costs.len() > 4 && costs.iter().take(WINDOW / 2).take(costs.len() / 2).all(|cost| exceeds(*cost, 30.0));
        let is_recovering = self.is_rate_falling() && costs.iter().any(|cost| *cost > 10.0 * now);
        (is_unstable && now > first) || ((has_lasted || exceeds(now, 1e6)) && !is_recovering)
    }
}

fn mean(values: &[f64]) -> f64 {
    values.iter().sum::<f64>() / values.len() as f64
}
