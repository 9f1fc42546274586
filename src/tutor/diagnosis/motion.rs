//! How a run that is not at rest is moving.

use super::evidence::Evidence;
use super::finding::{Bounce, Cause, Finding, Heading, Manner, Overshoot};
use super::landscape::{LineEnd, SearchEnd};
use super::trend::{SAMPLES, SOME_TURNS, Trend, Window, spaced_states, state_at};
use crate::descent::{Ending, Failure, State, Status};
use crate::tutor::response::is_plain_descent;
use crate::tutor::vector::{between, dot, moved};

/// Swings are dying down if they shrink to this share from one window to the next, and growing if they double.
const SHRINKING: f64 = 0.5;
const GROWING: f64 = 2.0;
/// One wild row can throw the cost up, so with batches it must grow so much.
const GROWING_IN_BATCHES: f64 = 10.0;
/// Swings, zigzags or noise are the main thing once they make up this share of what is left to gain.
const MAIN_PART: f64 = 0.25;
/// Steps across a dip get no closer if each gains under the first share of its depth, and a window under the second.
const NO_CLOSER: [f64; 2] = [1e-3, 0.05];
/// A run zigzags if this share of so many recent steps went past the bottom.
const ZIGZAG: f64 = 0.65;
const RECENT_STEPS: usize = 12;
/// A rule with memory may swing for so many steps before anything can be told from that.
const LONG_SWING: u64 = 40;

impl Evidence<'_> {
    pub fn failure(&mut self, failure: &Failure) -> Finding {
        if self.run.ending().map(Ending::status) == Some(Status::Undefined) {
            return self.before_singular(failure).unwrap_or_else(|| Finding::Undefined(failure.clone()));
        }
        let has_plunged =
            self.fall() > self.first_cost.abs() / f64::EPSILON && self.here.cost.abs() > 1.0 / f64::EPSILON;
        if has_plunged || (self.fall() >= 0.0 && self.endless() == Some(Finding::Plunges)) {
            return Finding::Plunges;
        }
        let line = match failure {
            Failure::TooLarge { line, .. } => *line,
            Failure::InRule { line, .. } => Some(*line),
            _ => None,
        };
        Finding::Diverging { heading: self.last_heading(), has_failed: true, line }
    }

    /// Newton's method also runs out of curvature on a level bottom, and far up a side. How it came there is the news.
    fn before_singular(&mut self, failure: &Failure) -> Option<Finding> {
        if *failure != Failure::Singular || self.run.step() == 0 {
            return None;
        }
        let trend = Trend::new(self.run, &mut self.probe, self.here.rounding());
        self.rest().or_else(|| self.rise(&trend))
    }

    pub fn motion(&mut self) -> Finding {
        let trend = Trend::new(self.run, &mut self.probe, self.here.rounding());
        let finding = self
            .rise(&trend)
            .or_else(|| if self.is_batched() { self.noise(&trend) } else { self.bounce(&trend) })
            .or_else(|| self.is_above_start().then(|| self.above_start(&trend)))
            .or_else(|| self.endless())
            .unwrap_or_else(|| self.progress(&trend));
        let is_cut_short = self.run.ending() == Some(&Ending::Converged) && self.gain() > self.here.rounding();
        match finding {
            Finding::Descending(_) | Finding::Slow(Cause::ShortSteps { .. } | Cause::Unknown) if is_cut_short => {
                Finding::Slow(Cause::Tolerance)
            }
            finding => finding,
        }
    }

    /// The lowest cost that is known.
    fn floor(&self, trend: &Trend) -> f64 {
        self.ahead.lowest.cost.min(trend.before.range.low).min(trend.after.range.low)
    }

    /// A cost that is growing, or being led uphill.
    fn rise(&mut self, trend: &Trend) -> Option<Finding> {
        let heading = self.last_heading();
        let diverging = |heading| Finding::Diverging { heading, has_failed: false, line: None };
        let last_rise = self.run.last_step().map_or(0.0, |last| self.here.cost - self.cost(&last.before));
        if !self.is_batched() && last_rise > self.here.rounding() && self.is_past_stable_rate() {
            return Some(diverging(Heading::PastBottom));
        }
        if !self.is_above_start() {
            return None;
        }
        let mean_rise = -self.fall() / self.run.step() as f64;
        let is_speeding_up = !self.is_batched() && trend.falls == 0 && last_rise > 1.01 * mean_rise;
        if self.is_led_uphill(trend) {
            return Some(if is_speeding_up { diverging(Heading::Uphill) } else { Finding::Climbing });
        }
        let (floor, Trend { before, after, .. }) = (self.floor(trend).min(self.first_cost), trend);
        let factor = if self.is_batched() { GROWING_IN_BATCHES } else { GROWING };
        let has_grown = |of: fn(&Window) -> f64| of(after) - floor > factor * (of(before) - floor);
        let is_growing = has_grown(|window| window.range.high) && has_grown(|window| window.typical);
        let is_lasting = before.range.high > self.first_cost && self.here.cost > before.range.high;
        let is_overshooting_more = is_speeding_up && heading == Heading::PastBottom && trend.rises > 1;
        let heading = if heading == Heading::PastBottom { heading } else { Heading::Unknown };
        (is_overshooting_more || (is_growing && is_lasting)).then(|| diverging(heading))
    }

    /// Plain descent on a quadratic cost is sure to diverge past this rate.
    fn is_past_stable_rate(&self) -> bool {
        let is_foreseeable = self.objective().is_quadratic() && self.settings.bounds.is_none();
        let limit = || self.objective().max_stable_rate(&self.here.theta);
        let is_past = |rate: f64| limit().is_some_and(|limit| rate > limit * (1.0 + 1e-9));
        is_foreseeable && self.settings.rate.fixed().is_some_and(is_past) && is_plain_descent(self.settings)
    }

    /// Whether the run has kept to the uphill side of its start, as one that overshoots does not, and is not coming back.
    fn is_led_uphill(&self, trend: &Trend) -> bool {
        let start = &self.run.history()[0].start;
        let height = |state: &State| dot(start.gradient(), &between(&start.parameters, &state.parameters));
        let last = self.run.last_step().into_iter().flat_map(|last| [&last.before, &last.after]);
        let mut late = spaced_states(self.run).take(SAMPLES).chain(last).filter(|state| state.step > 0);
        let is_still_up = match self.is_batched() {
            true => {
                let swing =
                    trend.after.range.high - trend.after.range.low.min(trend.before.range.low.max(self.first_cost));
                let has_stayed = trend.after.range.high - self.here.cost < MAIN_PART * -self.fall();
                let is_rising = trend.falls == 0 || -trend.fall() > MAIN_PART * -self.fall();
                self.run.step() >= SAMPLES as u64 && has_stayed && (is_rising || swing < -self.fall() / 2.0)
            }
            // A run that has stopped is judged by how it set off, as one leap downhill can land it on high ground too.
            false if self.last_heading() == Heading::Unknown => {
                trend.falls == 0 && self.heading(start, state_at(self.run, 1)) == Heading::Uphill
            }
            false => trend.falls == 0 && self.last_heading() == Heading::Uphill,
        };
        is_still_up && late.all(|state| height(state) > 0.0)
    }

    /// The batches' noise holds the run back if the average of its recent points is well below the points themselves.
    fn noise(&mut self, trend: &Trend) -> Option<Finding> {
        if trend.late_costs.len() < SAMPLES {
            return None;
        }
        let add = |sum: Vec<f64>, state: &State| moved(&sum, &state.parameters, 1.0 / SAMPLES as f64);
        let centre = spaced_states(self.run).take(SAMPLES).fold(vec![0.0; self.scales.len()], add);
        // A short cycle of rows can put all of those at one point of it. The last step shows another.
        let last = self.run.last_step()?;
        let halfway = moved(&self.here.theta, &between(&self.here.theta, &last.before.parameters), 0.5);
        let is_aliased = trend.rises + trend.falls == 0;
        let average = self.probe.cost(if is_aliased { &halfway } else { &centre });
        let recent = &trend.late_costs[SAMPLES / 2..];
        let recent = recent.iter().sum::<f64>() / recent.len() as f64;
        let swing = trend.after.range.high - trend.after.range.low;
        let left = recent - self.floor(trend).min(average);
        let is_noise = ((trend.rises > 0 || is_aliased) && recent - average > MAIN_PART * left)
            || (trend.rises >= 2 && swing > left / 2.0 && trend.fall() < swing / 2.0);
        (is_noise && left > self.here.rounding()).then_some(Finding::Noisy { average })
    }

    /// Whether the cost goes up and down by much, beside what is left to gain.
    fn swings(&self, trend: &Trend) -> bool {
        let range = trend.after.range;
        trend.rises > 0 && range.high - range.low > MAIN_PART * (trend.after.typical - self.floor(trend))
    }

    /// The cost halfway along the last step, if that crossed a dip, and how far below its ends that is.
    fn dip_crossed(&mut self) -> Option<(f64, f64)> {
        let last = self.run.last_step().filter(|_| self.last_heading() == Heading::PastBottom)?;
        let halfway =
            self.probe.cost(&moved(&self.here.theta, &between(&self.here.theta, &last.before.parameters), 0.5));
        Some((halfway, self.here.cost.max(self.cost(&last.before)) - halfway))
    }

    fn bounce(&mut self, trend: &Trend) -> Option<Finding> {
        let (floor, Trend { before, after, .. }) = (self.floor(trend), trend);
        let has_shrunk = |of: fn(&Window) -> f64| of(after) - floor < SHRINKING * (of(before) - floor);
        let shrunk = [has_shrunk(|window| window.range.high), has_shrunk(|window| window.typical)];
        // Bursts come and go, so around a known bottom one quiet window proves little.
        let needed = if self.ahead.end == SearchEnd::StrictBottom { 2 } else { 1 };
        // Peaks also fall while bursts even out into a steady bounce, but then the typical cost does not.
        let are_swings_fading = trend.do_peaks_fall(floor) && trend.fall() > 0.0;
        let is_closing_in = shrunk.into_iter().filter(|has| *has).count() >= needed || are_swings_fading;
        let is_too_soon = self.has_memory() && self.run.step() < LONG_SWING;
        let is_unsettled = !is_too_soon && self.swings(trend) && trend.turns >= SOME_TURNS && !is_closing_in;
        if let Some((halfway, depth)) = self.dip_crossed().filter(|(_, depth)| *depth > self.here.rounding()) {
            let is_no_closer = trend.fall() < depth * (NO_CLOSER[0] * trend.steps()).min(NO_CLOSER[1]);
            let is_lasting = self.run.step() > 1 && !is_closing_in && (trend.turns != 1 || !self.has_memory());
            if (is_unsettled || (is_no_closer && is_lasting) || self.is_back_again())
                && self.share_past_bottom() > ZIGZAG
            {
                return Some(Finding::Bouncing(Bounce::AcrossDip { halfway }));
            }
        }
        is_unsettled.then_some(Finding::Bouncing(Bounce::UpAndDown { low: after.range.low, high: after.range.high }))
    }

    /// Whether every second step returns to the same point, however much the cost fell before that.
    fn is_back_again(&self) -> bool {
        let Some(last) = self.run.last_step().filter(|last| last.before.step > 0) else { return false };
        let earlier = state_at(self.run, last.before.step - 1);
        let same_side = if (last.after.step - earlier.step).is_multiple_of(2) { &last.after } else { &last.before };
        let drift = between(&earlier.parameters, &same_side.parameters);
        let step = between(&last.before.parameters, &last.after.parameters);
        drift.iter().zip(&step).all(|(drift, step)| drift.abs() <= NO_CLOSER[0] * step.abs())
    }

    /// The share of the recent steps that went past the bottom. Late in a run, only the last step is known.
    fn share_past_bottom(&self) -> f64 {
        let kept = self.run.history().windows(2).rev().take(RECENT_STEPS).map(|pair| (&pair[0].start, &pair[1].start));
        let steps = kept.take_while(|(from, to)| to.step == from.step + 1 && !self.is_batched());
        let mut headings: Vec<Heading> = steps.map(|(from, to)| self.heading(from, to)).collect();
        if headings.is_empty() {
            headings.push(self.last_heading());
        }
        headings.iter().filter(|heading| **heading == Heading::PastBottom).count() as f64 / headings.len() as f64
    }

    fn above_start(&mut self, trend: &Trend) -> Finding {
        if self.settings.start().iter().enumerate().any(|(entry, value)| !self.probe.bound(entry).contains(*value)) {
            return Finding::Unclear;
        }
        if self.last_heading() == Heading::PastBottom && trend.falls == 0 && trend.rises > 0 {
            return Finding::Overshooting(Overshoot::LandsHigher);
        }
        if self.is_batched() {
            let costs = spaced_states(self.run).step_by(2).map(|state| self.probe.cost(&state.parameters));
            let peak = costs.fold(self.here.cost, f64::max);
            let last = self
                .run
                .last_step()
                .map(|last| dot(last.gradient(), &between(&last.before.parameters, &self.here.theta)));
            let follows_batch = last.is_some_and(|slope| slope <= 0.0) || self.has_memory();
            return if follows_batch { Finding::Overshooting(Overshoot::Earlier { peak }) } else { Finding::Unclear };
        }
        // The cost has overshot if the first step that raised it came downhill, or came with momentum from one that did.
        let history = self.run.history();
        let mut steps = history.windows(2).map(|pair| (&pair[0].start, &pair[1].start));
        let first_over = steps.position(|(_, to)| self.cost(to) > self.first_cost).unwrap_or(0);
        let from = if !self.has_memory() { first_over } else { 0 };
        let headings = history[from..].windows(2).take(first_over - from + 1);
        let peak =
            history.iter().filter_map(|bucket| bucket.extremes.cost).map(|range| range.high).fold(f64::MIN, f64::max);
        match headings.map(|pair| self.heading(&pair[0].start, &pair[1].start)).collect::<Vec<_>>() {
            headings if headings.contains(&Heading::PastBottom) => Finding::Overshooting(Overshoot::Earlier { peak }),
            headings if headings.last() == Some(&Heading::Uphill) => Finding::Climbing,
            _ => Finding::Unclear,
        }
    }

    /// No minimum lies ahead. Unless the cost is convex, the run itself must be going that way.
    fn endless(&mut self) -> Option<Finding> {
        let objective = self.objective();
        let finding = match self.ahead.end {
            SearchEnd::Line(LineEnd::Plunges) => Finding::Plunges,
            // A fit levels off wherever its model saturates, and may well have a minimum elsewhere.
            SearchEnd::Line(LineEnd::Levels) if objective.rows().is_some() && !objective.is_convex() => return None,
            SearchEnd::Line(LineEnd::Levels) if !objective.has_corners() && self.gain() < self.fall() => Finding::Fades,
            _ => return None,
        };
        let is_below_saddle =
            objective.is_quadratic() && self.unstable_nearby().is_some_and(|at| self.here.cost < at.level.cost);
        if objective.is_convex() || is_below_saddle {
            return Some(finding);
        }
        let own = self.own_line();
        if own.is_endless() {
            return Some(finding);
        }
        self.ahead.lowest = own.lowest;
        None
    }

    /// A run that is below its start, and not bouncing.
    fn progress(&mut self, trend: &Trend) -> Finding {
        let is_refused = self.run.state().refused > 0 && self.last_heading() == Heading::Unknown;
        if is_refused && self.fall() == 0.0 {
            return Finding::Overshooting(Overshoot::Refused);
        }
        let is_slow = self.is_slow(trend);
        let is_zigzag_main =
            self.swings(trend) || self.dip_crossed().is_some_and(|(_, depth)| depth > MAIN_PART * self.gain());
        if self.share_past_bottom() > ZIGZAG && (is_zigzag_main || !is_slow) {
            let has_risen = trend.falls == 0 && trend.rises > 0;
            return Finding::Overshooting(if has_risen { Overshoot::LandsHigher } else { Overshoot::LandsLower });
        }
        let is_going_up = trend.falls == 0 && trend.rises as u64 > if self.has_memory() { LONG_SWING } else { 0 };
        match () {
            _ if is_going_up && self.last_heading() == Heading::Uphill => Finding::Climbing,
            _ if !self.is_batched() && self.swings(trend) => Finding::Descending(Manner::InSwings),
            _ if is_slow => Finding::Slow(self.cause_of_slowness()),
            _ if self.is_batched() && (trend.fall() > 0.0 || trend.late_costs.len() < SAMPLES) => {
                Finding::Descending(Manner::InBatches)
            }
            _ if trend.falls == 0 && !is_refused || trend.fall() < 0.0 => Finding::Unclear,
            _ => Finding::Descending(self.steady_share().map_or(Manner::Steadily, Manner::ByShare)),
        }
    }

    /// The share of the remaining way that every step covers, where that never changes.
    fn steady_share(&self) -> Option<f64> {
        let is_parabola = self.scales.len() == 1 && self.objective().is_quadratic() && self.settings.exact().is_ok();
        let rate = self.settings.rate.fixed().filter(|_| is_parabola && is_plain_descent(self.settings))?;
        Some(2.0 * rate / self.objective().max_stable_rate(&self.here.theta)?)
    }
}
