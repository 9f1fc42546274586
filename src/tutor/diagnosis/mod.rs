//! Says what a run is doing and why. The evidence is the ground where it stands, the way down from there and the trend
//! of its cost. None of it depends on how the run came to its step.

mod ground;
mod method;
mod motion;
mod noise;
mod pace;
mod rest;
#[cfg(test)]
mod tests;
mod trend;
mod way;
mod wording;

use self::ground::{Ground, Terrain};
use self::pace::Brake;
use self::rest::Shape;
use self::trend::{Trend, milestone, milestones, state_at};
use self::way::{End, Way};
use super::Kind;
use super::vector::{length, moved, scaled};
use crate::descent::{Ending, Failure, Loss, Run, Search, Settings, State, Status};
use crate::tutor::diagnosis::method::{KindOfMethod, Method};

#[derive(Clone, Debug, PartialEq)]
pub struct Diagnosis {
    pub kind: Kind,
    /// What is happening and why. It opens with a headline that ends at the first colon, and names no keys.
    pub text: String,
    /// What to press. It may be empty.
    pub advice: String,
}

/// A diagnosis before it is put into words.
#[derive(Clone, Debug, PartialEq)]
enum Finding {
    Start,
    Descending,
    /// Descending with a momentum that raises the cost at times.
    Swinging,
    Slow(Brake),
    /// `tolerance` ended the run before it arrived.
    StoppedShort,
    Overshooting,
    Bouncing,
    Diverging,
    /// Newton's method is making for level ground that is no minimum.
    Climbing(Shape),
    Noisy {
        is_worse: bool,
    },
    Rest(Shape),
    Boundary {
        parameter: usize,
    },
    Unbounded(End),
    /// A logistic model has every row right.
    Separated,
    Undefined(Failure),
}

/// A run and the evidence about it.
struct Case<'a> {
    run: &'a Run,
    /// Where the ground was surveyed: here, or with batches at the last milestone, so that noise cannot sway it.
    state: &'a State,
    ground: Ground<'a>,
    way: Way,
}

pub fn diagnose(run: &Run) -> Diagnosis {
    let terrain = Terrain::new(run.settings());
    let is_batched = run.settings().batching.is_some();
    let is_stopped = run.ending().is_some_and(|ending| *ending != Ending::Finished);
    let state = if is_batched && !is_stopped { state_at(run, milestone(run.step(), 3)) } else { run.state() };
    let case = Case::new(run, &terrain, state);
    let mut diagnosis = case.words(&case.finding());
    if let Some(Ending::Failed(
        Failure::TooLarge { line: Some(line), .. } | Failure::InRule { line, operation: None },
    )) = run.ending()
    {
        diagnosis.kind = Kind::Diverging;
        diagnosis.text = format!("Diverging: line {line} of the rule gives a value that is too large to hold.");
    }
    diagnosis
}

impl<'a> Case<'a> {
    fn new(run: &'a Run, terrain: &'a Terrain, state: &'a State) -> Self {
        let known = run.settings().batching.is_none().then(|| state.gradient());
        let gradient = known.map_or_else(|| terrain.objective().gradient(&state.parameters), <[f64]>::to_vec);
        let ground = Ground::new(terrain, &state.parameters, &gradient);
        Self { run, state, way: Way::from(&ground), ground }
    }

    fn settings(&self) -> &Settings {
        self.run.settings()
    }

    fn first_cost(&self) -> f64 {
        self.ground.terrain.cost(&self.run.history()[0].start)
    }

    fn finding(&self) -> Finding {
        if let Some(ending @ Ending::Failed(failure)) = self.run.ending() {
            let has_fallen = self.run.cost() <= self.first_cost();
            return match ending.status() {
                Status::Undefined => Finding::Undefined(failure.clone()),
                _ if has_fallen && self.way.end == End::Plunges => Finding::Unbounded(End::Plunges),
                _ => Finding::Diverging,
            };
        }
        if self.run.step() == 0 {
            return self.rest().unwrap_or(Finding::Start);
        }
        if self.has_separated() {
            return Finding::Separated;
        }
        let moving = if self.settings().batching.is_some() { self.on_batches() } else { self.on_all_rows() };
        match moving.unwrap_or(Finding::Descending) {
            Finding::Descending | Finding::Swinging | Finding::Overshooting | Finding::Slow(_)
                if self.run.ending() == Some(&Ending::Converged) =>
            {
                Finding::StoppedShort
            }
            finding => finding,
        }
    }

    fn on_all_rows(&self) -> Option<Finding> {
        let method = self.settings().kind_of_method();
        let trend = Trend::of(self.run, if motion::inertia(method) > 0.0 { 20 } else { 6 });
        // Plain descent never leaves a bounce, however small. An adaptive method's last tremors are beneath notice.
        let rest = || if method == Method::PLAIN { None } else { self.rest() };
        rest()
            .or_else(|| self.climb())
            .or_else(|| self.unrest(&trend))
            .or_else(|| self.rest())
            .or_else(|| self.endless())
            .or_else(|| self.overshoot(&trend))
            .or_else(|| self.crawl())
    }

    fn on_batches(&self) -> Option<Finding> {
        self.rest().or_else(|| self.noise()).or_else(|| self.endless()).or_else(|| self.crawl())
    }

    /// Slow, or on ground so nearly level that it might as well be flat.
    fn crawl(&self) -> Option<Finding> {
        let is_steady = self.settings().kind_of_method() == Method::PLAIN && !self.ground.terrain.has_corners;
        let steadied = state_at(self.run, milestone(self.run.step(), 3));
        if !is_steady && steadied.step != self.state.step {
            return Case::new(self.run, self.ground.terrain, steadied).crawl();
        }
        let slow = self.slowness()?;
        let is_unbent = self.ground.sharpest() * length(&self.way.to).powi(2) < 1e-3 * self.way.gain;
        Some(if self.way.steepening > 1e7 && is_unbent { Finding::Rest(Shape::Flat) } else { slow })
    }

    /// The very bottom of the dip ahead, where a few of Newton's steps can find it.
    fn bottom(&self) -> Option<Vec<f64>> {
        let objective = self.ground.terrain.objective();
        let mut theta = moved(self.ground.theta, &self.way.to, 1.0);
        let mut step = (self.way.end == End::Bottom && theta.len() <= 10).then(Vec::new)?;
        for _ in 0..4 {
            step = objective.curvature(&theta)?.divide(&objective.gradient(&theta))?;
            theta = moved(&theta, &step, -1.0);
        }
        self.is_small(&step, 1e-3).then_some(theta)
    }

    fn endless(&self) -> Option<Finding> {
        let end = Some(self.way.end).filter(|end| *end != End::Bottom && !self.ground.terrain.is_sampled())?;
        // The slope of a sigmoid fades too, but from its upper shelf the news is the plateau.
        let plateau = (end == End::Fades && self.way.steepening > 5.0).then(|| self.crawl());
        plateau.unwrap_or(Some(Finding::Unbounded(end)))
    }

    /// Where the ground bends down, Newton's method goes up.
    fn climb(&self) -> Option<Finding> {
        let (least, greatest) = (self.ground.axes.first()?.curvature, self.ground.axes.last()?.curvature);
        let step =
            self.run.last_step().filter(|_| self.settings().kind_of_method() == Method::Search(Search::Newton))?;
        let is_closing_in = length(&self.ground.gradient) < length(step.gradient());
        (least < -1e-9 * greatest.abs() && is_closing_in).then_some(Finding::Climbing(if greatest > 0.0 {
            Shape::Saddle
        } else {
            Shape::Peak
        }))
    }

    /// Whether a logistic model has every row on the right side, so that larger parameters are always better.
    fn has_separated(&self) -> bool {
        let (objective, theta) = (self.run.objective(), self.ground.theta);
        let is_free = !objective.has_penalty() && self.settings().bounds.is_none();
        let Some(fit) = objective.fit().filter(|fit| fit.loss() == Loss::Logistic && is_free) else { return false };
        let is_right = |first: usize| {
            let rows: Vec<u32> = (first..fit.targets().len().min(first + 1024)).map(|row| row as u32).collect();
            let mut scores = fit.predictions(theta, &rows).into_iter().zip(&fit.targets()[first..]);
            scores.all(|(score, target)| score * (target - 0.5) > 0.0)
        };
        let cost = |times| self.ground.terrain.objective().cost(&scaled(theta, times));
        (0..fit.targets().len()).step_by(1024).all(is_right) && cost(8.0) <= cost(1.0) + 1e-12
    }

    fn holdout(&self, state: &State) -> Option<f64> {
        // A longer table would be slow to score, and comes with too much data to overfit.
        const MOST_ROWS: usize = 20_000;
        let objective = self.run.objective();
        objective.fit()?.held_out().filter(|columns| columns.iter().all(|column| column.len() <= MOST_ROWS))?;
        state.holdout(objective)
    }

    /// Whether the held-out loss has fallen a good way, and lately no further.
    fn has_holdout_levelled(&self) -> bool {
        let loss = |step| self.holdout(state_at(self.run, milestone(step, 3)));
        let [first, earlier, now] = [0, self.run.step() * 2 / 3, self.run.step()].map(loss);
        first.zip(earlier).zip(now).is_some_and(|((first, earlier), now)| now < 0.7 * first && now > 0.9 * earlier)
    }

    /// The step at which the held-out loss was lowest, if it has clearly risen since while the cost fell.
    fn overfitted_since(&self) -> Option<u64> {
        self.holdout(self.state)?;
        let states = milestones(self.run.step(), 3).map(|step| state_at(self.run, step));
        let losses: Vec<(&State, f64)> = states.filter_map(|state| Some((state, self.holdout(state)?))).collect();
        let (best, lowest) = losses.iter().min_by(|a, b| a.1.total_cmp(&b.1))?;
        let cost = |state| self.ground.terrain.cost(state);
        let is_worse = |(state, loss): &(&State, f64)| *loss > 1.05 * lowest && state.step > best.step;
        (losses.iter().take(2).all(is_worse) && cost(self.state) < cost(best)).then_some(best.step)
    }
}
