//! How a run over all rows moves: whether its steps settle, bounce or grow.

use super::trend::Trend;
use super::{Case, Finding};
use crate::descent::{Search, Step};
use crate::tutor::diagnosis::method::{KindOfMethod, Method, Rule};
use crate::tutor::vector::{between, dot, length, moved, unit};

/// The share of its velocity that a method keeps from step to step.
pub fn inertia(method: Method) -> f64 {
    match method {
        Method::Rule(Rule::Momentum { momentum } | Rule::Nesterov { momentum } | Rule::Adam { momentum, .. }) => {
            momentum
        }
        _ => 0.0,
    }
}

/// Whether the method divides the slope by its own size, so that the rate limits the length of a step.
pub fn is_adaptive(method: Method) -> bool {
    matches!(method, Method::Rule(Rule::Adagrad { .. } | Rule::Rmsprop { .. } | Rule::Adam { .. }))
}

/// What each step multiplies the distance from a parabola's bottom by in the long run, given rate × curvature.
fn growth(method: Method, push: f64) -> Option<f64> {
    // The distance follows d″ = a·d′ − b·d, and grows as the larger root of z² − a·z + b.
    let (a, b) = match method {
        Method::PLAIN => (1.0 - push, 0.0),
        Method::Rule(Rule::Momentum { momentum }) => (1.0 + momentum - push, momentum),
        Method::Rule(Rule::Nesterov { momentum }) => ((1.0 + momentum) * (1.0 - push), momentum * (1.0 - push)),
        _ => return None,
    };
    Some(if a * a < 4.0 * b { b.sqrt() } else { (a.abs() + (a * a - 4.0 * b).sqrt()) / 2.0 })
}

impl Case<'_> {
    /// The growth along the most sharply curved direction in play, where the cost is a parabola and the rate fixed.
    pub fn known_growth(&self) -> Option<f64> {
        let settings = self.settings();
        let is_known = settings.objective.is_quadratic() && settings.bounds.is_none();
        let rate = settings.rate.fixed().filter(|_| is_known && !self.ground.terrain.is_sampled())?;
        let axis = if inertia(settings.kind_of_method()) > 0.0 {
            self.ground.axes.last()
        } else {
            self.ground.tilted().last()
        };
        growth(
            settings.kind_of_method(),
            rate * self.batch_share() * axis.filter(|axis| axis.curvature > 0.0)?.curvature,
        )
    }

    /// A run that will not settle, if this is one.
    pub fn unrest(&self, trend: &Trend) -> Option<Finding> {
        let method = self.settings().kind_of_method();
        let step = self.run.last_step()?;
        if method.seeks_its_rate() {
            return None;
        }
        let travel = between(&step.before.parameters, &step.after.parameters);
        if trend.rises == 0 && self.is_small(&travel, 0.0) {
            return None;
        }
        match self.known_growth() {
            Some(growth) if growth > 1.0 + 1e-9 => return Some(Finding::Diverging),
            Some(growth) if growth > 1.0 - 1e-9 && (inertia(method) >= 1.0 || self.crossing() > 0.0) => {
                return Some(Finding::Bouncing);
            }
            Some(_) => return None,
            None => {}
        }
        if self.is_diverging(trend) {
            return Some(Finding::Diverging);
        }
        let is_rounding = trend.rise < 1e-20 * (trend.before.high - trend.recent.low) && self.is_small(&travel, 1e-7);
        (!is_rounding && self.is_bouncing(trend)).then_some(Finding::Bouncing)
    }

    fn is_diverging(&self, trend: &Trend) -> bool {
        let (method, step) = (self.settings().kind_of_method(), self.run.step());
        if is_adaptive(method) || (self.is_rate_falling() && !self.stays_unstable()) {
            return false;
        }
        let (first, second) = (self.first_cost(), self.run.history()[1].start.cost(self.run.objective()));
        let depth = (first - trend.before.join(trend.recent).low).max(first.abs());
        if inertia(method) > 0.0 && trend.recent.high > (first + 3.0 * depth).max(trend.before.high) {
            return true;
        }
        // One or two steps uphill prove little, unless the ground gets steeper with them.
        let is_steeper = |step: &Step| length(&self.ground.gradient) > 1.001 * length(step.gradient());
        let grows =
            step > 2 || self.run.last_step().is_some_and(is_steeper) || method == Method::Search(Search::Newton);
        trend.is_running_away() && grows && (step > 4 || second > first || self.run.cost() > first + 100.0 * depth)
    }

    /// Whether a falling rate is still too high for this ground long after the run's last step.
    fn stays_unstable(&self) -> bool {
        let (settings, late) = (self.settings(), 1000 * self.settings().steps);
        growth(settings.kind_of_method(), settings.rate.at(late, late) * self.ground.sharpest())
            .is_some_and(|growth| growth > 1.0)
    }

    fn is_bouncing(&self, trend: &Trend) -> bool {
        let (method, Trend { before, earlier, recent, .. }) = (self.settings().kind_of_method(), trend);
        let has_same_peaks = recent.high >= earlier.high - 0.05 * (earlier.high - recent.low);
        if inertia(method) > 0.0 {
            let is_warm = self.run.step() as f64 * (1.0 - inertia(method)) >= 4.0 || inertia(method) >= 1.0;
            let is_level = recent.high - recent.low < 1e-3 * self.way.gain;
            return is_warm && ((has_same_peaks && trend.rises >= 3) || (is_level && self.is_mirrored()));
        }
        if self.is_rate_falling() || matches!(method, Method::Rule(Rule::Adagrad { .. })) {
            return false;
        }
        // On a line, a step that rises past a corner will do so again and again.
        let is_at_corner =
            self.ground.terrain.has_corners && self.ground.theta.len() == 1 && self.ground.sharpest() == 0.0;
        self.is_mirrored()
            || (is_at_corner && trend.rises > 0)
            || (self.run.step() >= 6 && trend.rises >= 2 && before.low - recent.low < 0.5 * trend.rise)
    }

    /// Whether the last step landed on a slope that is the mirror image of the one it left.
    fn is_mirrored(&self) -> bool {
        self.run.last_step().zip(self.run.gradient()).is_some_and(|(step, gradient)| {
            step.length() > 0.0 && length(&moved(gradient, step.gradient(), 1.0)) < 1e-3 * length(gradient)
        })
    }

    /// The slope that the last step ran into, over the slope that it set out down. It is above 0 past the bottom.
    pub fn crossing(&self) -> f64 {
        let ratio = self.run.last_step().and_then(|step| {
            let heading = unit(&between(&step.before.parameters, &step.after.parameters))?;
            Some(dot(&self.ground.gradient, &heading) / dot(step.gradient(), &heading).abs())
        });
        ratio.unwrap_or(0.0)
    }

    /// Whether the rate is a formula that has come down since the start, or is about to.
    pub fn is_rate_falling(&self) -> bool {
        let (rate, step) = (&self.settings().rate, self.run.step());
        rate.at(2 * step + 1, 2 * step / self.settings().steps_per_pass() + 1) < 0.99 * rate.at(0, 0)
    }

    /// Whether the last step raised the cost.
    pub fn has_risen(&self) -> bool {
        self.run.last_step().is_some_and(|step| step.before.cost(self.run.objective()) < self.run.cost())
    }

    /// Whether a bound holds one of the parameters that Newton's step moves together.
    pub fn is_clamped(&self) -> bool {
        self.settings().kind_of_method() == Method::Search(Search::Newton) && !self.ground.pinned.is_empty()
    }

    /// Steps that cross the bottom and yet make headway, if these do.
    pub fn overshoot(&self, trend: &Trend) -> Option<Finding> {
        let (method, rose) = (self.settings().kind_of_method(), self.has_risen());
        match method {
            Method::Search(Search::Newton) => (rose || self.crossing() > 0.5).then_some(Finding::Overshooting),
            Method::Search(_) => None,
            _ if inertia(method) > 0.0 && trend.recent.high > self.first_cost() => Some(Finding::Overshooting),
            _ if inertia(method) > 0.0 => (trend.rises > 0).then_some(Finding::Swinging),
            // Among corners, a single step's crossing is luck.
            _ if self.ground.terrain.has_corners => (trend.rises > 0).then_some(Finding::Overshooting),
            _ => {
                // In a valley the best rate crosses the floor a little, and the zigzag is gone in a step or two.
                let is_round =
                    self.ground.axes.first().is_none_or(|floor| floor.curvature.abs() > 0.5 * self.ground.sharpest());
                let crosses = self.crossing() > if is_round || self.ground.theta.len() == 1 { 0.01 } else { 0.35 };
                (trend.rises >= 2 || rose || crosses).then_some(Finding::Overshooting)
            }
        }
    }
}
