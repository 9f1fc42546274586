//! What there is to chart. The same scene always gives the same picture.

use indexmap::IndexMap;

use super::Axis;
use super::chart::{Chart, Medium, Point, Room, Stroke, Symbol, series_role};
use super::study::Study;
use super::trace::Quantity;
use crate::descent::{Exact, Run, Settings};
use crate::notation::{Line, Role};

#[derive(Clone, Copy)]
pub struct Shown<'a> {
    pub label: &'a str,
    pub run: &'a Run,
}

#[derive(Clone)]
pub struct Scene<'a> {
    pub runs: Vec<Shown<'a>>,
    /// The run whose step is picked out. Another run joins a chart only where it means the same for both.
    pub focus: usize,
    /// The run from before the last change of settings, drawn faint.
    pub replaced: Option<Shown<'a>>,
    /// The range to chart for a parameter, by its name.
    pub view: &'a IndexMap<String, [f64; 2]>,
    pub axis: Axis,
    /// Whether to mark the exact minimum.
    pub reveal: bool,
    /// How far 3-D views are turned from their default, in key presses.
    pub turn: i32,
}

/// A run, with what has been worked out about it.
#[derive(Clone, Copy)]
pub(super) struct Actor<'a> {
    pub label: &'a str,
    pub run: &'a Run,
    pub study: &'a Study,
    /// Its place among the scene's runs. The replaced run has none.
    pub index: Option<usize>,
}

/// The runs on one chart.
#[derive(Clone)]
pub(super) struct Cast<'a> {
    pub scene: &'a Scene<'a>,
    pub focus: Actor<'a>,
    /// In the order of drawing: the replaced run first and the focus last.
    pub actors: Vec<Actor<'a>>,
}

impl<'a> Actor<'a> {
    pub fn settings(self) -> &'a Settings {
        self.run.settings()
    }

    pub fn role(self) -> Role {
        self.index.map_or(Role::Faint, series_role)
    }

    /// The gradient of the whole cost where the run stands, if it has a value. Batched steps never compute that, so on
    /// a large table it is estimated.
    pub fn gradient(self) -> Option<Vec<f64>> {
        if !self.study.estimates(Quantity::Cost) {
            return self.run.gradient().map(<[f64]>::to_vec);
        }
        Some(self.study.gauge().gradient(self.run.parameters()))
            .filter(|slopes| slopes.iter().all(|slope| slope.is_finite()))
    }

    /// Draws a line of this run's, which for the replaced run is scenery.
    pub fn path(self, chart: &mut Chart, points: impl IntoIterator<Item = Point>, stroke: Stroke) {
        chart.path(points, if self.index.is_some() { stroke } else { Stroke::Faded }, self.role());
    }

    /// Marks where the run stands.
    pub fn head(self, chart: &mut Chart, at: Point) {
        if let Some(index) = self.index {
            chart.head(at, Symbol::Series(index), self.role());
        }
    }

    /// Where its own parameters have the one that is `parameter` to `other`, if they have one that means the same.
    pub fn counterpart(self, other: Self, parameter: usize) -> Option<usize> {
        let scaled = |actor: Self| actor.settings().keys.standardize == Some(true);
        let name = other.settings().names().get(parameter)?;
        self.settings().names().iter().position(|own| own == name).filter(|_| scaled(self) == scaled(other))
    }
}

impl Cast<'_> {
    /// The focus, and the other runs that pass the test.
    #[must_use]
    pub fn only(&self, keep: impl Fn(Actor) -> bool) -> Self {
        let kept = self.actors.iter().copied().filter(|actor| actor.index == self.focus.index || keep(*actor));
        Self { actors: kept.collect(), ..*self }
    }

    /// The runs that descend the focus's own cost.
    #[must_use]
    pub fn on_same_ground(&self) -> Self {
        self.only(|actor| actor.run.objective().is_same_as(self.focus.run.objective()))
    }

    /// Whether a chart makes room for this run. One that flies off is let go, unless there is nothing else to see.
    pub fn follows(&self, actor: Actor) -> bool {
        actor.study.runaway.is_none() || (actor.index.is_some() && self.is_all_flight())
    }

    pub fn is_all_flight(&self) -> bool {
        self.actors.iter().all(|actor| actor.index.is_none() || actor.study.runaway.is_some())
    }

    pub fn is_comparison(&self) -> bool {
        self.scene.runs.len() > 1
    }

    /// The focus's exact minimum, if it is to be marked.
    pub fn minimum(&self) -> Option<&Exact> {
        self.focus.settings().exact().ok().filter(|_| self.scene.reveal)
    }

    /// An entry for each run that needs telling from the others.
    pub fn legend(&self, room: Room) -> Vec<Line> {
        let mut actors = self.actors.clone();
        actors.sort_by_key(|actor| actor.index.unwrap_or(usize::MAX));
        let entry = |actor: Actor| match actor.index {
            Some(index) => self.is_comparison().then(|| room.key(Symbol::Series(index), actor.role(), actor.label)),
            None => Some(room.line_key(Stroke::Faded, Role::Faint, actor.label)),
        };
        let entries: Vec<Line> = actors.into_iter().filter_map(entry).collect();
        // A few runs are named together or not at all, since a title that names one seems to say that it is alone.
        let is_one = room.medium != Medium::Svg && entries.len() <= 3;
        if is_one {
            entries.into_iter().reduce(|all, next| all.and("  ", Role::Plain).join(&next)).into_iter().collect()
        } else {
            entries
        }
    }
}
