//! The ladder: the same descent at the rates around the current one.

use std::sync::Arc;

use super::runs::Runs;
use crate::descent::{Changes, RateKey, Run, Settings};
use crate::lesson::Labelled;
use crate::notation::short;
use crate::plot::Axis;
use crate::tutor::{Kind, diagnose};

/// The rates tried on each side of the current one.
const EACH_SIDE: usize = 2;
/// Past so many parameters there is one on each side, since each run takes tens of megabytes and is slow to chart.
const MANY_PARAMETERS: usize = 1000;

pub struct Ladder {
    /// By rising rate. Its focus is the learner's choice.
    pub runs: Runs,
    /// The diagnosis of each run. They are made one at a time, once the runs have come to rest.
    pub diagnoses: Vec<Kind>,
}

impl Ladder {
    pub fn new(settings: &Settings) -> Self {
        let each_side = if settings.names().len() > MANY_PARAMETERS { 1 } else { EACH_SIDE };
        let rungs = |up| std::iter::successors(settings.keys.rate.clone(), move |rate| Some(rate.moved(up)));
        let mut rates: Vec<RateKey> = rungs(false).take(each_side + 1).collect();
        rates.reverse();
        rates.extend(rungs(true).skip(1).take(each_side));
        let labelled = |rate: RateKey| {
            let label = match &rate {
                RateKey::Number(rate) => short(*rate),
                RateKey::Formula(text) => text.clone(),
            };
            let settings = settings.changed(&Changes { rate: Some(rate), ..Changes::default() }).ok()?;
            Some(Labelled { label, settings: Arc::new(settings) })
        };
        let mut runs = Runs::new(rates.into_iter().filter_map(labelled).collect(), Axis::Steps, each_side);
        runs.go(u64::MAX);
        Self { runs, diagnoses: Vec::new() }
    }

    pub fn is_busy(&self) -> bool {
        self.runs.is_busy() || self.diagnoses.len() < self.runs.shown().len()
    }

    pub fn diagnose_next(&mut self) {
        if let Some(next) = self.runs.shown().get(self.diagnoses.len()) {
            self.diagnoses.push(diagnose(next.run).kind);
        }
    }

    /// The run that ends lowest without failing.
    pub fn best(&self) -> Option<usize> {
        let runs: Vec<&Run> = self.runs.shown().iter().map(|shown| shown.run).collect();
        let has_failed = |run: &Run| run.ending().is_some_and(|ending| ending.status().is_failure());
        let sound = (0..runs.len()).filter(|index| !self.runs.is_busy() && !has_failed(runs[*index]));
        sound.min_by(|a, b| runs[*a].cost().total_cmp(&runs[*b].cost()))
    }

    pub fn move_by(&mut self, rows: isize) {
        self.runs.focus = self.runs.focus.saturating_add_signed(rows).min(self.runs.shown().len() - 1);
    }
}
