//! What is worked out once for a run's settings. Above all that is a preview, a second run that goes ahead of the
//! learner's, so that axes can be chosen once and then hold still.

use std::cell::RefCell;
use std::collections::HashMap;
use std::ops::RangeInclusive;
use std::rc::Rc;
use std::sync::Arc;

use indexmap::IndexMap;

use super::backgrounds::Backgrounds;
use super::budget::{affordable_sample, affordable_values, estimated_nanos};
use super::trace::{KnownValues, Quantity, Reader, Traces, ValueRange};
use crate::descent::{Evaluator, FEW_PARAMETERS, Measure, Objective, Run, SLICE, Settings, State};
use crate::plot::chart::Point;

/// A cost that takes longer than this is estimated from a sample of the rows.
const MOST_COST_NANOS: usize = 10_000;
/// The same for a network. It has no map to draw, and a sample of a hundred rows would misstate its accuracy.
const MOST_NETWORK_NANOS: usize = 6_000_000;
/// The preview takes about a millisecond, and at most so many steps.
const MOST_PREVIEW_STEPS: u64 = 6000;
/// Copying a large state takes longer than a step, so a preview of many parameters keeps at most so many of their values.
const MOST_PREVIEW_NUMBERS: usize = 40_000;
/// The nanoseconds that may be spent on searching a stretch of the preview, for one quantity.
const PREVIEW_SEARCH_NANOS: usize = 1_500_000;
/// A value that takes longer than this is kept.
const SLOW_NANOS: usize = 30_000;
/// The intervals in which a stretch of the preview is searched for its extremes.
const PREVIEW_INTERVALS: u64 = 128;

/// A tracked formula, with the nanoseconds that one value takes.
type TimedMeasure = (Rc<Measure>, usize);

pub struct RunCache {
    pub settings: Arc<Settings>,
    /// The objective or, if its costs are slow, the same on a sample of the rows.
    quick_objective: Arc<Objective>,
    /// `None` where steps are too slow for one.
    preview: Option<Run>,
    /// If the run diverges, the last step that charts should make room for.
    pub diverges_after: Option<u64>,
    traces: RefCell<Traces>,
    previewed: RefCell<HashMap<(Quantity, RangeInclusive<u64>), ValueRange>>,
    known: KnownValues,
    /// By their formulas. `None` for one that means nothing in this run.
    measures: RefCell<IndexMap<String, Option<TimedMeasure>>>,
    pub backgrounds: Backgrounds,
}

impl RunCache {
    pub fn new(settings: &Arc<Settings>) -> Self {
        let sample = affordable_sample(&settings.objective, MOST_COST_NANOS).map(Arc::new);
        let mut preview_settings = Settings::clone(settings);
        if let (Some(sample), None) = (&sample, settings.batching) {
            preview_settings.objective = sample.clone();
        }
        let most_steps = match settings.names().len() {
            ..=FEW_PARAMETERS => MOST_PREVIEW_STEPS,
            many => (MOST_PREVIEW_NUMBERS / many) as u64,
        };
        let steps = preview_settings.steps_per_slice().min(most_steps);
        let preview = (steps > 2).then(|| {
            let mut run = Run::new(Arc::new(preview_settings));
            run.seek(steps);
            run
        });
        let sample = match settings.objective.has_arrays() && settings.names().len() > 2 {
            true => affordable_sample(&settings.objective, MOST_NETWORK_NANOS).map(Arc::new),
            false => sample,
        };
        Self {
            settings: settings.clone(),
            quick_objective: sample.unwrap_or_else(|| settings.objective.clone()),
            diverges_after: preview.as_ref().and_then(|run| last_step_before_divergence(run, settings)),
            preview,
            traces: RefCell::default(),
            previewed: RefCell::default(),
            known: RefCell::default(),
            measures: RefCell::default(),
            backgrounds: Backgrounds::default(),
        }
    }

    pub fn quick_objective(&self) -> &Objective {
        &self.quick_objective
    }

    /// Whether that is on a sample of the rows.
    pub fn is_sampled(&self) -> bool {
        self.quick_objective.rows() != self.settings.objective.rows()
    }

    /// Whether the chart of this quantity is an estimate from that sample.
    pub fn estimates(&self, quantity: Quantity) -> bool {
        self.is_sampled() && self.takes_a_pass(quantity)
    }

    /// Whether each value takes a pass over the rows, since the run itself had no need of it.
    fn takes_a_pass(&self, quantity: Quantity) -> bool {
        match quantity {
            Quantity::Cost | Quantity::Excess => self.settings.batching.is_some(),
            Quantity::Holdout | Quantity::Accuracy | Quantity::HoldoutAccuracy => true,
            Quantity::Parameter(_) | Quantity::Rate | Quantity::Tracked(_) => false,
        }
    }

    /// The quantity that a formula gives. It is read for each run, since their arrays may differ in shape.
    pub fn track(&self, formula: &str) -> Quantity {
        let mut measures = self.measures.borrow_mut();
        Quantity::Tracked(measures.get_index_of(formula).unwrap_or_else(|| {
            let measure = Measure::tracked(formula, &self.settings).ok().map(Rc::new);
            let timed = measure.map(|measure| (measure.clone(), measure.estimated_nanos(&self.settings)));
            measures.insert_full(formula.to_owned(), timed).0
        }))
    }

    fn reader<'a>(&'a self, run: &'a Run, quantity: Quantity) -> Reader<'a> {
        let objective = &*self.quick_objective;
        let (measure, nanos) = match quantity {
            Quantity::Tracked(index) => self.measures.borrow()[index].clone().unzip(),
            _ => (None, self.takes_a_pass(quantity).then(|| estimated_nanos(objective))),
        };
        let known = nanos.is_some_and(|nanos| nanos > SLOW_NANOS).then_some(&self.known);
        Reader { quantity, run, objective, measure, nanos, known, evaluator: None }
    }

    /// Whether a line was last drawn with a gap, for lack of time.
    pub fn has_work(&self) -> bool {
        !self.traces.borrow().unfinished.is_empty()
    }

    /// Spends about a millisecond on closing such a gap.
    pub fn work(&self, run: &Run) {
        let mut traces = self.traces.borrow_mut();
        if let Some((&quantity, &width)) = traces.unfinished.iter().next() {
            traces.extend(&mut self.reader(run, quantity), width, SLICE);
        }
    }

    /// The cost at one of the run's states.
    pub fn cost(&self, run: &Run, state: &State) -> f64 {
        if self.settings.batching.is_none() {
            return state.cost(run.objective());
        }
        let compute = || Evaluator::quick(&self.quick_objective).cost(&state.parameters);
        if state.step == run.step() {
            compute()
        } else {
            *self.known.borrow_mut().entry((Quantity::Cost, state.step)).or_insert_with(compute)
        }
    }

    /// The run's last step, as far as can be told.
    pub fn last_step(&self) -> u64 {
        let ended = self.preview.as_ref().filter(|run| run.ending().is_some());
        ended.map_or(self.settings.steps, Run::step)
    }

    /// The cost at the run's end, if the preview gets that far.
    pub fn final_cost(&self) -> Option<f64> {
        let ended = self.preview.as_ref().filter(|run| run.ending().is_some())?;
        let cost = || self.cost(ended, ended.state());
        Some(*self.known.borrow_mut().entry((Quantity::Cost, ended.step())).or_insert_with(cost))
    }

    /// Where the run is heading: the exact minimum, or else the end of the preview.
    pub fn destination(&self) -> &[f64] {
        self.settings.exact().map_or(self.preview_end(), |exact| &exact.parameters)
    }

    /// The parameters at the end of the preview; or at the start, if the run diverges.
    pub fn preview_end(&self) -> &[f64] {
        self.preview.as_ref().filter(|_| self.diverges_after.is_none()).map_or(self.settings.start(), Run::parameters)
    }

    /// The run so far, at a detail that would give about so many intervals up to `last_step`. It has a gap if it
    /// would take more than about so many nanoseconds.
    pub fn trace(&self, run: &Run, quantity: Quantity, last_step: u64, intervals: u64, nanos: usize) -> Vec<Point> {
        let reader = self.reader(run, quantity);
        let width = interval_width(last_step, intervals, reader.nanos.map(affordable_values));
        self.traces.borrow_mut().points(reader, width, nanos)
    }

    /// The quantity's value where the run stands.
    pub fn now(&self, run: &Run, quantity: Quantity) -> f64 {
        self.reader(run, quantity).read(run.state())
    }

    /// The values that the quantity has taken so far.
    pub fn seen(&self, run: &Run, quantity: Quantity) -> ValueRange {
        ValueRange::of(self.trace(run, quantity, run.step(), 16, usize::MAX).into_iter().map(|[_, value]| value))
    }

    /// The values that the quantity takes over these steps, as far as the preview reaches.
    pub fn previewed(&self, quantity: Quantity, steps: RangeInclusive<u64>) -> ValueRange {
        let Some(preview) = &self.preview else {
            return match quantity {
                Quantity::Parameter(index) => ValueRange::of([self.settings.start()[index]]),
                _ => ValueRange::default(),
            };
        };
        let steps = *steps.start()..=preview.step().min(*steps.end());
        // The preview may be of a sample of the rows, so its values are not kept with the run's own.
        let reader = Reader { known: None, ..self.reader(preview, quantity) };
        let affordable = reader.nanos.map(|nanos| affordable_values(nanos).min(PREVIEW_SEARCH_NANOS / nanos));
        if affordable == Some(0) {
            return ValueRange::default();
        }
        let width = interval_width(*steps.end(), PREVIEW_INTERVALS, affordable);
        let search = || ValueRange::along(reader, width, &steps);
        *self.previewed.borrow_mut().entry((quantity, steps.clone())).or_insert_with(search)
    }

    /// The same from the start, but leaving out the steps in which the run diverges.
    pub fn previewed_until_divergence(&self, quantity: Quantity, last_step: u64) -> ValueRange {
        self.previewed(quantity, 0..=last_step.min(self.diverges_after.unwrap_or(u64::MAX)))
    }
}

/// The steps in each of at most so many intervals: a power of two, so that few widths are ever kept.
fn interval_width(steps: u64, intervals: u64, affordable: Option<usize>) -> u64 {
    let intervals = affordable.map_or(intervals, |most| intervals.min(most as u64));
    (steps / intervals.max(1) + 1).next_power_of_two()
}

/// A run diverges once it is far from its start, and three times as far as it was after half as many steps.
fn last_step_before_divergence(preview: &Run, settings: &Settings) -> Option<u64> {
    let (start, history) = (settings.start(), preview.history());
    let from_start = |to: &[f64]| to.iter().zip(start).map(|(to, from)| (to - from).abs()).fold(0.0, f64::max);
    let to_minimum = settings.exact().map_or(1.0, |exact| from_start(&exact.parameters));
    let far = 5.0 * from_start(&vec![0.0; start.len()]).max(to_minimum);
    let mut farthest: Vec<f64> = Vec::with_capacity(history.len());
    for bucket in history {
        farthest.push(from_start(&bucket.start.parameters).max(farthest.last().copied().unwrap_or(0.0)));
    }
    let is_diverging = |index: usize| {
        let halfway = history.partition_point(|bucket| bucket.start.step <= history[index].start.step / 2) - 1;
        index > 1 && farthest[index] > far && farthest[index] > 3.0 * farthest[halfway]
    };
    let last = (0..history.len()).rfind(|index| !is_diverging(*index))?;
    (last + 1 < history.len()).then(|| history[last].start.step)
}
