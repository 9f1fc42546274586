//! The rows that a chart of a fit shows, and models' values, both in the data's own units.

use super::chart::{Chart, Point, Room, Symbol};
use super::extent::Extent;
use super::scene::{Actor, Cast};
use crate::descent::{Fit, Loss};
use crate::notation::{Role, count};

/// The most rows of a batch that are picked out.
const MOST_PICKED: usize = 64;

pub struct Rows<'a> {
    pub fit: Fit<'a>,
    /// All of the rows, or an even sample.
    pub shown: Vec<u32>,
    /// The rows that the last step used, if it did not use them all.
    pub picked: &'a [u32],
}

impl<'a> Rows<'a> {
    pub fn new(focus: Actor<'a>, fit: Fit<'a>, most: usize) -> Self {
        let batch = focus.run.last_step().and_then(|step| step.rows.as_deref()).unwrap_or_default();
        Self {
            fit,
            shown: spread(fit.targets().len(), most).map(|row| row as u32).collect(),
            picked: &batch[..batch.len().min(MOST_PICKED)],
        }
    }

    pub fn feature(&self, feature: usize, row: u32) -> f64 {
        self.raw(feature, self.fit.column(feature)[row as usize])
    }

    /// A feature's value as it was before any standardizing.
    pub fn raw(&self, feature: usize, value: f64) -> f64 {
        self.fit.features()[feature].scale.map_or(value, |scale| scale.undo(value))
    }

    pub fn target(&self, row: u32) -> f64 {
        self.fit.targets()[row as usize]
    }

    pub fn name(&self, feature: usize) -> &'a str {
        &self.fit.features()[feature].name
    }

    pub fn extent(&self, feature: usize) -> Extent {
        let range = self.fit.ranges()[feature];
        Extent::of([range.low, range.high].map(|end| self.raw(feature, end)))
    }

    /// The extent of the targets and, unless they are far off, of the first predictions, so that the model is seen to
    /// come in from where it starts.
    pub fn heights(&self, focus: Actor) -> Extent {
        let range = self.fit.ranges()[self.fit.features().len()];
        let targets = Extent::of([range.low, range.high]);
        let few: Vec<u32> = spread(self.shown.len(), 64).map(|index| self.shown[index]).collect();
        let first = Extent::of(self.fit.predictions(focus.settings().start(), &few));
        let near = targets.opened().padded(1.0);
        targets.union(Extent::of([first.low, first.high].into_iter().filter(|end| near.holds(*end))))
    }

    /// Says in the title if some rows are left out.
    pub fn admit_sample(&self, chart: &mut Chart, room: Room) {
        let (shown, all) = (self.shown.len() as u64, self.fit.targets().len() as u64);
        if shown < all {
            chart.caution(&if room.columns < 60 {
                "sample".to_owned()
            } else {
                format!("{} of {} rows", count(shown), count(all))
            });
        }
    }

    /// Picks out the rows that the last step used.
    pub fn pick(&self, chart: &mut Chart, focus: Actor, room: Room, place: impl Fn(u32) -> Point) {
        self.picked.iter().for_each(|row| chart.symbol(place(*row), Symbol::Picked, Role::Highlight));
        if let Some(batching) = focus.settings().batching {
            chart.legend.push(room.key(
                Symbol::Picked,
                Role::Highlight,
                if batching.size == 1 { "row used" } else { "batch" },
            ));
        }
    }
}

/// At most so many indices below `all`, each from its own stretch, at an offset that no period in the data follows.
pub fn spread(all: usize, most: usize) -> impl Iterator<Item = usize> {
    let stretch = (all as f64 / most.max(1) as f64).max(1.0);
    (0..all.min(most)).map(move |index| {
        let offset = if stretch > 1.0 { (index as f64 * 0.618_033_988_749_895).fract() } else { 0.0 };
        (((index as f64 + offset) * stretch) as usize).min(all - 1)
    })
}

/// The runs whose models predict the same thing from the same columns.
pub fn sharing<'a>(cast: &Cast<'a>, fit: Fit) -> Cast<'a> {
    cast.only(|actor| {
        actor.run.objective().fit().is_some_and(|own| {
            actor.settings().keys.data == cast.focus.settings().keys.data
                && own.target_name() == fit.target_name()
                && (own.loss() == Loss::Logistic) == (fit.loss() == Loss::Logistic)
                && own.features().iter().all(|own| fit.features().iter().any(|feature| feature.name == own.name))
        })
    })
}

/// A run's model as it now stands, as a function of the features of `shared` in their own units.
pub fn model<'a>(actor: Actor<'a>, shared: Fit<'a>) -> impl FnMut(&[f64]) -> f64 + use<'a> {
    let fit = actor.run.objective().fit().unwrap_or(shared);
    let mut predict = fit.predictor(actor.run.parameters());
    let place = |name: &str| shared.features().iter().position(|feature| feature.name == name).unwrap_or(0);
    let sources: Vec<_> = fit.features().iter().map(|feature| (place(&feature.name), feature.scale)).collect();
    let mut inputs = vec![0.0; sources.len()];
    move |raw| {
        for (input, (place, scale)) in inputs.iter_mut().zip(&sources) {
            *input = scale.map_or(raw[*place], |scale| scale.apply(raw[*place]));
        }
        Some(predict(&inputs)).filter(|value| value.is_finite()).unwrap_or(f64::NAN)
    }
}
