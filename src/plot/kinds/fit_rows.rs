//! The rows that a chart of a fit shows, and models' values, both in the data's own units.

use crate::descent::{Feature, Fit, Loss};
use crate::formula::Array;
use crate::notation::{Line, Role, count};
use crate::plot::chart::{Chart, Panel, Point, Symbol};
use crate::plot::runs::{PlottedRun, PlottedRuns};
use crate::plot::scale::Extent;

/// The most rows of a batch that are picked out.
const MOST_PICKED: usize = 64;

pub struct FitRows<'a> {
    pub fit: Fit<'a>,
    /// All of the rows, or an even sample.
    pub shown: Vec<u32>,
    /// The rows that the last step used, if it did not use them all.
    pub picked: &'a [u32],
    focus: PlottedRun<'a>,
}

impl<'a> FitRows<'a> {
    pub fn new(focus: PlottedRun<'a>, fit: Fit<'a>, most: usize) -> Self {
        let batch = focus.run.last_step().and_then(|step| step.rows.as_deref()).unwrap_or_default();
        let shown = even_sample(fit.targets().len(), most).map(|row| row as u32).collect();
        Self { fit, shown, picked: &batch[..batch.len().min(MOST_PICKED)], focus }
    }

    pub fn feature(&self, feature: usize, row: u32) -> f64 {
        self.unstandardized(feature, self.fit.column(feature)[row as usize])
    }

    pub fn unstandardized(&self, feature: usize, value: f64) -> f64 {
        self.fit.features()[feature].scale.map_or(value, |scale| scale.undo(value))
    }

    pub fn target(&self, row: u32) -> f64 {
        self.fit.targets()[row as usize]
    }

    pub fn name(&self, feature: usize, panel: Panel) -> String {
        panel.symbol(&self.fit.features()[feature].name)
    }

    pub fn extent(&self, feature: usize) -> Extent {
        let range = self.fit.ranges()[feature];
        Extent::of([range.low, range.high].map(|end| self.unstandardized(feature, end)))
    }

    pub fn target_extent(&self) -> Extent {
        let range = self.fit.ranges()[self.fit.features().len()];
        Extent::of([range.low, range.high])
    }

    /// The extent of the targets and, unless they are far off, of the first predictions, so that the model is seen to
    /// come in from where it starts.
    pub fn prediction_extent(&self) -> Extent {
        let few: Vec<u32> = even_sample(self.shown.len(), 64).map(|index| self.shown[index]).collect();
        let first = Extent::of(self.fit.predictions(self.focus.settings().start(), &few));
        let near = self.target_extent().opened().padded(1.0);
        self.target_extent().union(Extent::of([first.low, first.high].into_iter().filter(|end| near.holds(*end))))
    }

    /// Says in the title if some rows are left out.
    pub fn note_sample(&self, chart: &mut Chart, panel: Panel) {
        let (shown, all) = (self.shown.len() as u64, self.fit.targets().len() as u64);
        match panel.columns {
            _ if shown == all => {}
            ..60 => chart.note("sample"),
            _ => chart.note(format!("{} of {} rows", count(shown), count(all))),
        }
    }

    /// Picks out the rows that the last step used.
    pub fn draw_picked(&self, chart: &mut Chart, place: impl Fn(u32) -> Point) {
        self.picked.iter().for_each(|row| chart.symbol(place(*row), Symbol::Picked, Role::Highlight));
        if let Some(batching) = self.focus.settings().batching {
            chart.explain_symbol(
                Symbol::Picked,
                Role::Highlight,
                if batching.size == 1 { "row used" } else { "batch" },
            );
        }
    }

    /// Draws each row as the symbol of its class.
    pub fn draw_classes(&self, chart: &mut Chart, place: impl Fn(u32) -> Point) {
        for row in &self.shown {
            let class = self.target(*row) as usize;
            chart.symbol(place(*row), Symbol::Class(class), class_role(class));
        }
    }
}

pub fn class_role(class: usize) -> Role {
    Role::Class((class % 256) as u8)
}

/// The name of each of a classifier's classes, cut to so many columns.
pub fn class_names(fit: Fit, columns: usize, panel: Panel) -> Vec<String> {
    match fit.classes() {
        [] => vec!["0".to_owned(), "1".to_owned()],
        names => names.iter().map(|name| Line::plain(name).fitted(columns.max(1), panel.charset()).text()).collect(),
    }
}

/// At most so many indices below `all`, each from its own stretch, at an offset that no period in the data follows.
pub fn even_sample(all: usize, most: usize) -> impl Iterator<Item = usize> {
    let stretch = (all as f64 / most.max(1) as f64).max(1.0);
    (0..all.min(most)).map(move |index| {
        let offset = if stretch > 1.0 { (index as f64 * 0.618_033_988_749_895).fract() } else { 0.0 };
        (((index as f64 + offset) * stretch) as usize).min(all - 1)
    })
}

/// The runs whose models predict the same thing from the same columns.
pub fn sharing_the_data<'a>(runs: &PlottedRuns<'a>, fit: Fit) -> PlottedRuns<'a> {
    runs.only(|other| {
        other.run.objective().fit().is_some_and(|own| {
            other.settings().keys.data == runs.focus.settings().keys.data
                && own.target_name() == fit.target_name()
                && (own.loss() == Loss::Logistic) == (fit.loss() == Loss::Logistic)
                && own.classes() == fit.classes()
                && own.features().iter().all(|own| fit.features().iter().any(|feature| feature.name == own.name))
        })
    })
}

/// A run's model with these parameters, as a function of the features of `shared` in their own units.
pub fn model<'a>(plotted: PlottedRun<'a>, theta: &[f64], shared: Fit<'a>) -> impl FnMut(&[f64]) -> f64 + use<'a> {
    let fit = plotted.run.objective().fit().unwrap_or(shared);
    let mut predict = fit.predictor(theta);
    let position = |name: &str| shared.features().iter().position(|feature| feature.name == name).unwrap_or(0);
    let sources: Vec<_> = fit.features().iter().map(|feature| (position(&feature.name), feature.scale)).collect();
    let mut inputs = vec![0.0; sources.len()];
    move |features| {
        for (input, (source, scale)) in inputs.iter_mut().zip(&sources) {
            *input = scale.map_or(features[*source], |scale| scale.apply(features[*source]));
        }
        predict(&inputs)
    }
}

/// A run's scores, or a defined name's values, with a row for each of some points. The points are given as a column for
/// each feature of `shared`, in its own units.
pub fn values_at(plotted: PlottedRun, name: Option<&str>, shared: Fit, points: &[Vec<f64>]) -> Option<Array> {
    let fit = plotted.run.objective().fit()?;
    let column = |feature: &Feature| {
        let own = &points[shared.features().iter().position(|other| other.name == feature.name)?];
        Some(own.iter().map(|value| feature.scale.map_or(*value, |scale| scale.apply(*value))).collect())
    };
    fit.values_at(name, plotted.run.parameters(), fit.features().iter().map(column).collect::<Option<_>>()?)
}
