//! Holds diagnoses and advice against problems whose truth is known. The truth is worked out here from each shape's own
//! formula and the run's whole path, with none of the tutor's code.

mod problem;

use std::sync::Arc;

use self::problem::{Problem, Shape};
use super::{Diagnosis, Kind, advise, diagnose};
use crate::descent::{Run, Status};

/// A run's path, in the coordinates and heights of its shape.
struct Path<'a> {
    problem: &'a Problem,
    places: Vec<[f64; 2]>,
    heights: Vec<f64>,
    status: Option<Status>,
    was_refused: bool,
}

fn distance(a: [f64; 2], b: [f64; 2]) -> f64 {
    (a[0] - b[0]).hypot(a[1] - b[1])
}

fn highest(heights: &[f64]) -> f64 {
    heights.iter().copied().fold(f64::MIN, f64::max)
}

impl<'a> Path<'a> {
    fn of(problem: &'a Problem, run: &Run) -> Self {
        let places: Vec<[f64; 2]> = run.replay(0..=run.step()).map(|state| problem.place(&state.parameters)).collect();
        let heights = places.iter().map(|place| problem.shape.height(*place)).collect();
        let status = run.ending().map(|ending| ending.status());
        Self { problem, places, heights, status, was_refused: run.state().refused > 0 }
    }

    fn end(&self) -> ([f64; 2], f64) {
        (self.places[self.places.len() - 1], self.heights[self.heights.len() - 1])
    }

    fn lowest(&self) -> Option<f64> {
        self.problem.minimum_near(self.end().0).map(|minimum| self.problem.shape.height(minimum))
    }

    /// It failed, has no minimum to find, or has a hundredth of its first excess left.
    fn went_wrong(&self) -> bool {
        let is_short = |lowest: f64| self.end().1 - lowest > 0.01 * (self.heights[0] - lowest);
        self.status.is_some_and(Status::is_failure) || self.lowest().is_none_or(is_short)
    }

    /// Whether some step from this one on passed through a point lower than where it landed.
    fn crossed_a_dip(&self, from: usize) -> bool {
        self.places[from..].windows(2).any(|ends| {
            let height = |share: f64| {
                self.problem.shape.height([0, 1].map(|at| ends[1][at] + share * (ends[0][at] - ends[1][at])))
            };
            // A long step can cross a dip that is only a speck of its length.

            let mut shares = (1..60).flat_map(|power| [0.7_f64.powi(power), 1.0 - 0.7_f64.powi(power)]);
            let leaps_over =
                ends[0][0] * ends[1][0] + ends[0][1] * ends[1][1] < 0.0 && self.problem.shape == Shape::Plateau;
            leaps_over || shares.any(|share| height(share) < height(0.0))
        })
    }

    fn bears_out(&self, kind: Kind) -> bool {
        let (Problem { shape, has_wall, settings, .. }, (place, height)) = (self.problem, self.end());
        let (steps, first, lowest) = (self.heights.len() - 1, self.heights[0], self.lowest());
        let is_at_minimum = self.problem.minimum_near(place).is_some_and(|minimum| {
            let way = distance(self.places[0], minimum);
            distance(place, minimum) <= 0.02 * way.max(1.0)
                && height - shape.height(minimum) <= 0.01 * (first - shape.height(minimum)).abs()
        });
        let is_on_saddle = *shape == Shape::Saddle && distance(place, [0.0; 2]) < 0.1;
        // The share of its excess that the last quarter of the run kept from the quarter before.
        let kept = lowest.map_or(1.0, |lowest| {
            (highest(&self.heights[steps * 3 / 4..]) - lowest) / (highest(&self.heights[steps / 2..]) - lowest)
        });
        let has_risen = self.heights[steps / 2..].iter().any(|earlier| height > *earlier) || height > first;
        let from_end = |back: usize| distance(place, self.places[steps - back]);
        let is_back_again = steps >= 2 && from_end(2) < 0.01 * from_end(1);
        // RMSProp bounces in bursts, and the latest may only have begun to grow.
        let is_swinging_wider = steps >= 3 && self.heights[steps - 3..].is_sorted_by(|earlier, later| earlier < later);
        match kind {
            Kind::Minimum => is_at_minimum && shape.is_convex(),
            Kind::LocalMinimum => is_at_minimum,
            Kind::Boundary => is_at_minimum && *has_wall,
            Kind::Saddle => is_on_saddle && settings.names().len() == 2,
            Kind::Maximum => is_on_saddle && settings.names().len() == 1,
            Kind::Flat => (*shape == Shape::Plateau && height > 0.999) || (*shape == Shape::Fade && height < 1e-6),
            Kind::Unbounded => lowest.is_none(),
            Kind::Descending => steps == 0 || height < first,
            Kind::Slow => lowest.is_none_or(|lowest| height > lowest) && kept > (-0.1 * steps as f64).exp(),
            Kind::Overshooting => self.crossed_a_dip(0) || self.was_refused,
            Kind::Bouncing => self.crossed_a_dip(steps / 2) && (kept > 0.05 || is_back_again || is_swinging_wider),
            Kind::Diverging => self.status == Some(Status::Diverged) || has_risen,
            Kind::Climbing => has_risen,
            Kind::Noisy => settings.batching.is_some(),
            Kind::Undefined => self.status == Some(Status::Undefined),
            Kind::Unclear => true,
            Kind::Edge
            | Kind::TwinUnits
            | Kind::DeadUnits
            | Kind::Vanishing
            | Kind::Exploding
            | Kind::Overfitting
            | Kind::Underfitting => false,
        }
    }
}

#[derive(Default)]
struct Outcome {
    faults: Vec<String>,
    went_wrong: bool,
    has_cause: bool,
    has_advice: bool,
}

fn ended(settings: Arc<crate::descent::Settings>) -> Run {
    let mut run = Run::new(settings);
    run.seek(u64::MAX);
    run
}

/// Judges a problem's run a third of the way through, and at its end.
fn judge(seed: u64, with_advice: bool) -> Outcome {
    let (problem, mut outcome) = (Problem::new(seed), Outcome::default());
    let mut run = Run::new(problem.settings.clone());
    let mut check = |step: u64| {
        run.seek(step);
        let (diagnosis, path) = (diagnose(&run), Path::of(&problem, &run));
        let is_green_above_start =
            diagnosis.role == crate::notation::Role::Good && path.end().1 > path.heights[0] + 1e-9;
        if !path.bears_out(diagnosis.kind) || is_green_above_start || !fits_a_line(&diagnosis) {
            let (step, text, end) = (run.step(), diagnosis.text(), path.end());
            outcome
                .faults
                .push(format!("seed {seed}, {:?}, step {step} at {end:?}: {text}\n{}", problem.shape, problem.keys));
        }
        (diagnosis, path)
    };
    check(problem.settings.steps / 3);
    let (diagnosis, path) = check(u64::MAX);
    outcome.went_wrong = path.went_wrong();
    outcome.has_cause = diagnosis.names_a_cause;
    if let Some(advice) = with_advice.then(|| advise(&run, &diagnosis)).flatten() {
        let followed = ended(Arc::new(problem.settings.changed(&advice.changes).unwrap()));
        let (to_beat, height) =
            (path.end().1.min(path.heights[0]), problem.shape.height(problem.place(followed.parameters())));
        let helps = to_beat - height > path.lowest().map_or(0.0, |lowest| 0.25 * (to_beat - lowest));
        if followed.cost() != advice.cost || !helps || followed.ending().is_some_and(|end| end.status().is_failure()) {
            outcome.faults.push(format!(
                "seed {seed}, {:?}, from {to_beat} to {height}: {}\n{}",
                problem.shape, advice.text, problem.keys
            ));
        }
        outcome.has_advice = true;
    }
    outcome
}

fn fits_a_line(diagnosis: &Diagnosis) -> bool {
    diagnosis.line().len() <= 77 && !diagnosis.text().contains("no value to") && !diagnosis.text().contains("inf")
}

fn sweep(problems: u64, advice_every: u64) {
    let outcomes: Vec<Outcome> = (0..problems).map(|seed| judge(seed, seed % advice_every == 0)).collect();
    let count = |counts: fn(&Outcome) -> bool| outcomes.iter().filter(|outcome| counts(outcome)).count();
    let (wrong, named) = (count(|run| run.went_wrong), count(|run| run.went_wrong && run.has_cause));
    let faults: Vec<&str> = outcomes.iter().flat_map(|outcome| &outcome.faults).map(String::as_str).collect();
    let (advised, advised_wrong) = (count(|run| run.has_advice), count(|run| run.went_wrong && run.has_advice));
    println!(
        "{problems} runs, {wrong} went wrong, {named} of those got a cause and {advised_wrong} advice; {advised} pieces of advice"
    );
    assert!(faults.is_empty(), "{} false:\n\n{}", faults.len(), faults.join("\n\n"));
    assert!(10 * named >= 9 * wrong && advised > 0);
}

#[test]
fn no_verdict_is_false_and_all_advice_helps() {
    sweep(2000, 40);
}

/// These are from the larger sweep. Their trials gain only rounding error, or a small part of the way off level ground.
#[test]
fn no_advice_rests_on_a_gain_that_only_seems_large() {
    let seeds =
        [3465, 3909, 4127, 7069, 7169, 8746, 9974, 13_914, 19_076, 20_498, 21_197, 27_268, 27_636, 28_619, 29_067];
    let faults: Vec<String> = seeds.into_iter().flat_map(|seed| judge(seed, true).faults).collect();
    assert!(faults.is_empty(), "{}", faults.join("\n\n"));
}

#[test]
#[ignore = "takes minutes in a debug build"]
fn no_verdict_is_false_in_a_larger_sweep() {
    sweep(30_000, 1);
}
