//! The runs on one chart, each with its colour and its cache.

use super::cache::RunCache;
use super::trace::Quantity;
use crate::descent::{Exact, Run, Settings};
use crate::notation::Role;
use crate::plot::chart::{Chart, Key, Point, Stroke, Symbol, series_role};
use crate::plot::scene::Scene;

#[derive(Clone, Copy)]
pub struct PlottedRun<'a> {
    pub label: &'a str,
    pub run: &'a Run,
    pub cache: &'a RunCache,
    /// Its place among the scene's runs, which gives it its colour and marker. The replaced run has none.
    pub index: Option<usize>,
}

#[derive(Clone)]
pub struct PlottedRuns<'a> {
    pub scene: &'a Scene<'a>,
    pub focus: PlottedRun<'a>,
    /// In the order of drawing: the replaced run first and the focus last.
    pub all: Vec<PlottedRun<'a>>,
}

impl<'a> PlottedRun<'a> {
    pub fn settings(self) -> &'a Settings {
        self.run.settings()
    }

    pub fn role(self) -> Role {
        self.index.map_or(Role::Faint, series_role)
    }

    pub fn is_replaced(self) -> bool {
        self.index.is_none()
    }

    pub fn diverges(self) -> bool {
        self.cache.diverges_after.is_some()
    }

    /// The gradient of the whole cost where the run stands, if it has a value. Batched steps never compute that, so on
    /// a large table it is estimated.
    pub fn gradient(self) -> Option<Vec<f64>> {
        if !self.cache.estimates(Quantity::Cost) {
            return self.run.gradient().map(<[f64]>::to_vec);
        }
        let estimate = self.cache.quick_objective().gradient(self.run.parameters());
        estimate.iter().all(|slope| slope.is_finite()).then_some(estimate)
    }

    /// The cost at the run's end, if that is known.
    pub fn final_cost(self) -> Option<f64> {
        self.run.ending().map(|_| self.run.cost()).or_else(|| self.cache.final_cost())
    }

    /// The range that the lesson's `view` gives to a fact such as `cost`, unless a parameter has that name.
    pub fn view_of(self, fact: &str, scene: &Scene) -> Option<[f64; 2]> {
        scene.view.get(fact).copied().filter(|_| !self.settings().names().iter().any(|name| name == fact))
    }

    /// Draws a line in this run's colour.
    pub fn draw_path(self, chart: &mut Chart, points: impl IntoIterator<Item = Point>, stroke: Stroke) {
        chart.path(points, if self.is_replaced() { Stroke::Faded } else { stroke }, self.role());
    }

    /// Draws this run's marker, if it has one.
    pub fn draw_marker(self, chart: &mut Chart, at: Point) {
        if let Some(index) = self.index {
            chart.symbol_or_arrow(at, Symbol::Series(index), self.role());
        }
    }

    /// The index of this run's parameter that means the same as one of `other`'s, if there is such a parameter.
    pub fn counterpart(self, other: Self, parameter: usize) -> Option<usize> {
        let is_standardized = |run: Self| run.settings().keys.standardize == Some(true);
        let name = other.settings().names().get(parameter)?;
        let names = self.settings().names();
        let own =
            if names.get(parameter) == Some(name) { Some(parameter) } else { names.iter().position(|own| own == name) };
        own.filter(|_| is_standardized(self) == is_standardized(other))
    }
}

impl<'a> PlottedRuns<'a> {
    /// The focus, and the other runs that pass the test.
    #[must_use]
    pub fn only(&self, keep: impl Fn(PlottedRun) -> bool) -> Self {
        let kept = self.all.iter().copied().filter(|run| self.is_focus(*run) || keep(*run));
        Self { all: kept.collect(), ..*self }
    }

    /// The runs that descend the focus's own cost.
    #[must_use]
    pub fn with_same_cost(&self) -> Self {
        self.only(|other| other.run.objective().is_same_as(self.focus.run.objective()))
    }

    /// All but the replaced run.
    pub fn current(&self) -> impl Iterator<Item = PlottedRun<'a>> + Clone {
        self.all.iter().copied().filter(|run| !run.is_replaced())
    }

    /// The same, in the lesson's order.
    pub fn in_order(&self) -> Vec<PlottedRun<'a>> {
        let mut runs: Vec<PlottedRun> = self.current().collect();
        runs.sort_by_key(|run| run.index);
        runs
    }

    pub fn is_focus(&self, run: PlottedRun) -> bool {
        run.index == self.focus.index
    }

    /// Whether a chart makes room for this run. One that diverges gets none, unless there is nothing else to see.
    pub fn makes_room_for(&self, run: PlottedRun) -> bool {
        !run.diverges() || (!run.is_replaced() && self.all_diverge())
    }

    pub fn all_diverge(&self) -> bool {
        self.current().all(PlottedRun::diverges)
    }

    pub fn is_comparison(&self) -> bool {
        self.scene.runs.len() > 1
    }

    /// The focus's exact minimum, if it is to be marked.
    pub fn minimum(&self) -> Option<&'a Exact> {
        self.focus.settings().exact().ok().filter(|_| self.scene.reveal)
    }

    /// An entry for each run that needs telling from the others.
    pub fn legend(&self) -> Vec<Key> {
        let mut runs = self.all.clone();
        runs.sort_by_key(|run| run.index.unwrap_or(usize::MAX));
        let key = |run: PlottedRun| match run.index {
            Some(index) => {
                self.is_comparison().then(|| Key::Symbol(Symbol::Series(index), run.role(), run.label.into()))
            }
            None => Some(Key::Line(Stroke::Faded, Role::Faint, run.label.into())),
        };
        let keys: Vec<Key> = runs.into_iter().filter_map(key).collect();
        // A title that names one run of two would seem to say that it is alone.
        if (2..=3).contains(&keys.len()) { vec![Key::Group(keys)] } else { keys }
    }
}
