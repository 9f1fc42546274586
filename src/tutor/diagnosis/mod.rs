//! Says what a run is doing, and names a cause only where there is a witness for it. `evidence` gathers the facts,
//! `rest`, `motion` and `slow` judge the descent, `network` and `fit` judge the model, and `wording` says it.
//! A diagnosis depends on the settings and the step alone.

mod evidence;
mod finding;
mod fit;
mod landscape;
mod motion;
mod network;
mod rest;
mod slow;
mod terms;
#[cfg(test)]
mod tests;
mod trend;
mod wording;

use self::evidence::Evidence;
use self::finding::{Cause, Finding, ModelFinding};
use self::landscape::{SearchEnd, sample_for};
use self::network::Units;
use self::wording::{Facts, StableRate};
use super::Kind;
use super::response::is_plain_descent;
use crate::descent::{Ending, MAX_SIZE, Network, Run};
use crate::notation::Role;

#[derive(Clone, Debug, PartialEq)]
pub struct Diagnosis {
    pub kind: Kind,
    /// What the descent is doing. It differs from `kind` where that names a fault in the model.
    pub descent_kind: Kind,
    pub role: Role,
    /// Whether it says what is wrong, and not just what happened.
    pub names_a_cause: bool,
    /// Whether that is the place where the run is, such as a plateau, and not how it steps.
    pub blames_the_start: bool,
    /// Whether it is a badly scaled column.
    pub(super) blames_a_column: bool,
    /// Whether the cost falls without limit.
    pub(super) plunges: bool,
    /// These two make one short line: "Slow" and "a narrow valley".
    pub headline: &'static str,
    pub reason: String,
    /// Sentences that give the witnesses.
    pub evidence: Vec<String>,
    /// A sentence on the largest stable rate, which an exercise may want kept back.
    pub limit: Option<String>,
    pub(super) ahead: Ahead,
}

/// What advice needs to know of the lowest point that was found.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) struct Ahead {
    pub cost: f64,
    /// The most that any parameter is from there at the start, or 1 if that is no way at all.
    pub distance: f64,
    pub is_bottom: bool,
}

impl Diagnosis {
    pub fn line(&self) -> String {
        format!("{}: {}.", self.headline, self.reason)
    }

    /// The line, the evidence and the limit, as a paragraph.
    pub fn text(&self) -> String {
        let sentences = [self.line()].into_iter().chain(self.evidence.iter().chain(&self.limit).cloned());
        sentences.collect::<Vec<_>>().join(" ")
    }
}

pub fn diagnose(run: &Run) -> Diagnosis {
    let sample = sample_for(run.objective());
    let mut evidence = Evidence::new(run, sample.as_ref());
    let finding = about_the_descent(&mut evidence);
    let about_model = about_the_model(&mut evidence, &finding);

    let descent_kind = finding.kind();
    let is_minimum = matches!(finding, Finding::Minimum(_));
    let kind = about_model.as_ref().filter(|_| !is_minimum).map_or(descent_kind, ModelFinding::kind);
    let is_spoilt = kind.role() == Role::Good && (about_model.is_some() || evidence.is_above_start());
    let lowest = &evidence.ahead.lowest;
    let facts = Facts {
        run,
        first_cost: evidence.first_cost,
        lower: Some(lowest).filter(|_| evidence.gain() > evidence.here.rounding()),
    };
    let words = facts.words(&finding, about_model.as_ref());
    Diagnosis {
        kind,
        descent_kind,
        names_a_cause: about_model.is_some() || finding.names_a_cause(),
        blames_the_start: finding.blames_the_start()
            || (!is_minimum && about_model.as_ref().is_some_and(ModelFinding::blames_the_start)),
        blames_a_column: matches!(finding, Finding::Slow(Cause::Valley { column: Some(_), .. })),
        plunges: finding == Finding::Plunges,
        role: if is_spoilt { Role::Warning } else { kind.role() },
        headline: words.headline,
        reason: words.reason,
        evidence: words.evidence,
        limit: stable_rate(&evidence, if kind == Kind::Exploding { descent_kind } else { kind })
            .map(StableRate::sentence),
        ahead: ahead(&evidence),
    }
}

fn ahead(evidence: &Evidence) -> Ahead {
    let lowest = &evidence.ahead.lowest;
    let distances = evidence.settings.start().iter().zip(&lowest.theta).map(|(from, to)| (to - from).abs());
    let is_lower = lowest.cost < evidence.first_cost && lowest.theta.iter().all(|value| value.abs() < MAX_SIZE.sqrt());
    Ahead {
        cost: lowest.cost,
        distance: Some(distances.fold(0.0, f64::max))
            .filter(|distance| distance.is_normal() && is_lower)
            .unwrap_or(1.0),
        is_bottom: evidence.ahead.end == SearchEnd::StrictBottom && is_lower,
    }
}

fn about_the_descent(evidence: &mut Evidence) -> Finding {
    if let Some(Ending::Failed(failure)) = evidence.run.ending() {
        return evidence.failure(failure);
    }
    if evidence.run.step() == 0 {
        return evidence.rest().unwrap_or(Finding::Start);
    }
    let separable = if evidence.is_above_start() { None } else { evidence.separable() };
    separable.or_else(|| evidence.rest()).unwrap_or_else(|| evidence.motion())
}

fn about_the_model(evidence: &mut Evidence, finding: &Finding) -> Option<ModelFinding> {
    let units = Units::of(evidence.run);
    let neurons = units.as_ref().filter(|_| evidence.objective().network().is_some_and(Network::has_neurons));
    let first_step = evidence.run.history().get(1).filter(|_| neurons.is_some());
    let was_thrown = first_step.is_some_and(|step| evidence.cost(&step.start) > 10.0 * evidence.first_cost);
    let is_thrown = was_thrown || evidence.is_above_start() || finding.kind().role() == Role::Bad;
    if is_thrown && let Some(exploding) = neurons.and_then(Units::exploding) {
        return Some(exploding);
    }
    match finding.kind() {
        _ if evidence.run.step() == 0 => return None,
        Kind::Diverging | Kind::Undefined | Kind::Climbing => return None,
        // It fits its own rows as well as can be.
        Kind::Unbounded => return evidence.overfitting(),
        _ => {}
    }
    let has_levelled =
        matches!(finding, Finding::Minimum(_)) || (!finding.blames_the_start() && evidence.has_levelled());
    let has_stalled =
        has_levelled || matches!(finding.kind(), Kind::Slow | Kind::Flat | Kind::Saddle | Kind::Unclear | Kind::Noisy);
    let struggling = neurons.filter(|_| !evidence.fits_well());
    (struggling.and_then(Units::dead))
        .or_else(|| units.as_ref().and_then(Units::twins))
        .or_else(|| struggling.filter(|_| has_stalled).and_then(Units::vanishing))
        .or_else(|| evidence.overfitting())
        .or_else(|| has_levelled.then(|| evidence.underfitting()).flatten())
}

/// The limit on the rate, which only plain descent on a smooth cost has. Where the curvature varies, it is given only
/// if it explains what the run does.
fn stable_rate(evidence: &Evidence, kind: Kind) -> Option<StableRate> {
    let (objective, settings) = (evidence.objective(), evidence.settings);
    let is_too_high = matches!(kind, Kind::Overshooting | Kind::Bouncing | Kind::Diverging);
    let is_wanted = is_too_high || (objective.is_quadratic() && matches!(kind, Kind::Descending | Kind::Slow));
    if !is_wanted || evidence.run.step() == 0 && !is_too_high || objective.has_corners() || !is_plain_descent(settings)
    {
        return None;
    }
    if objective.is_quadratic() {
        return objective
            .max_stable_rate(settings.start())
            .filter(|_| objective.is_convex())
            .map(StableRate::Everywhere);
    }
    let limit_at = |theta: &[f64]| evidence.probe.objective.max_stable_rate(theta);
    match kind {
        Kind::Diverging => {
            limit_at(settings.start()).filter(|limit| *limit < settings.rate.at(0, 0)).map(StableRate::AtStart)
        }
        _ if evidence.ahead.end != SearchEnd::StrictBottom || settings.bounds.is_some() => None,
        _ => limit_at(&evidence.ahead.lowest.theta)
            .filter(|limit| *limit < 2.0 * evidence.run.rate())
            .map(StableRate::InDip),
    }
}
