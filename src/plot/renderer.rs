//! Chooses the charts that fit and describes each. It keeps only caches, so once its work is done what it draws
//! depends on the scene alone.

use std::cell::{RefCell, RefMut};
use std::rc::Rc;
use std::sync::Arc;

use ratatui::layout::Rect;

use super::chart::{Chart, Medium, Panel};
use super::kind::ChartKind;
use super::kinds::{contour, curve, fit, images, surface, sweep, timeline, units, weights};
use super::layout::{self, Request};
use super::render::svg;
use super::runs::{PlottedRun, PlottedRuns, RunCache};
use super::scene::{Scene, Shown};
use super::sweep::Trials;
use crate::descent::{Run, Settings};

/// Caches kept of runs that have left the scene, since a learner often goes back to one.
const SPARE_CACHES: usize = 2;
/// The sweeps that are kept, for the same reason.
const MOST_SWEEPS: usize = 4;
/// The most parameters that get a chart each.
const MOST_PARAMETER_CHARTS: usize = 12;

#[derive(Default)]
pub struct ChartRenderer {
    /// In each of these, the one most recently used comes last.
    caches: RefCell<Vec<Rc<RunCache>>>,
    sweeps: RefCell<Vec<Trials>>,
}

/// A chart with its place on the screen.
pub(super) struct Placed {
    pub kind: ChartKind,
    pub chart: Chart,
    pub panel: Panel,
    pub area: Rect,
}

/// One chart of a kind. Most kinds have just one, but there may be one for each parameter or run.
#[derive(Clone, Copy)]
struct Part {
    kind: ChartKind,
    index: usize,
    parts: usize,
}

/// How many charts are given to the kinds that can make do with fewer.
#[derive(Clone, Copy)]
struct Shares {
    parameter_charts: usize,
    /// Whether several tracked formulas get a chart for each run, or just one for the focus.
    is_track_by_run: bool,
}

impl ChartRenderer {
    /// The kind as SVG images. None if it does not suit the focus.
    pub fn svg(&self, kind: ChartKind, scene: &Scene) -> Vec<String> {
        let draw = |runs: &PlottedRuns| {
            let count = runs.focus.settings().names().len();
            let parts =
                if count <= 3 || !timeline::can_share_a_scale(runs) { count.min(MOST_PARAMETER_CHARTS) } else { 1 };
            let panel = Panel { columns: 48, rows: if kind.is_timeline() { 14 } else { 19 }, medium: Medium::Svg };
            let parts =
                split(&suitable(&[kind], runs), runs, Shares { parameter_charts: parts, is_track_by_run: true });
            parts.into_iter().map(|part| svg::draw(&self.describe(part, runs, panel), panel)).collect()
        };
        self.when_complete(&[kind], scene, || self.with_runs(scene, draw).unwrap_or_default())
    }

    /// What `draw` gives once the charts have no work left.
    pub(super) fn when_complete<T>(&self, kinds: &[ChartKind], scene: &Scene, draw: impl Fn() -> T) -> T {
        loop {
            let drawn = draw();
            if !self.has_work(kinds, scene) {
                return drawn;
            }
            while self.has_work(kinds, scene) {
                self.work(scene);
            }
        }
    }

    /// Whether one of these charts is a sweep that has trials left to run, or a line was last drawn with a gap.
    pub fn has_work(&self, kinds: &[ChartKind], scene: &Scene) -> bool {
        self.unfinished(scene).is_some()
            || (kinds.contains(&ChartKind::Sweep) && self.trials(scene).is_some_and(|trials| trials.has_work()))
    }

    /// Does about a millisecond of that work.
    pub fn work(&self, scene: &Scene) {
        if let Some((cache, run)) = self.unfinished(scene) {
            cache.work(run);
        } else if let Some(mut trials) = self.trials(scene) {
            trials.work();
        }
    }

    /// One of the scene's runs whose line has a gap, with its cache.
    fn unfinished<'a>(&self, scene: &Scene<'a>) -> Option<(Rc<RunCache>, &'a Run)> {
        self.caches.borrow().iter().rev().filter(|cache| cache.has_work()).find_map(|cache| {
            let mut runs = scene.runs.iter().chain(&scene.replaced).map(|shown| shown.run);
            Some((cache.clone(), runs.find(|run| Arc::ptr_eq(run.settings(), &cache.settings))?))
        })
    }

    /// The range of each parameter that the focus's curve or contour is sure to show. None if it has neither.
    pub fn ranges(&self, scene: &Scene) -> Vec<[f64; 2]> {
        let ranges = self.with_runs(scene, |runs| match runs.focus.settings().names().len() {
            1 => vec![curve::range(runs)],
            2 => contour::ranges(runs).into(),
            _ => Vec::new(),
        });
        ranges.into_iter().flatten().map(|range| [range.low, range.high]).collect()
    }

    /// Kinds that do not suit the focus are passed over, and the last ones are shed if there is no room for them all.
    pub(super) fn place(&self, kinds: &[ChartKind], scene: &Scene, area: Rect, medium: Medium) -> Vec<Placed> {
        let place_all = |runs: &PlottedRuns| {
            let place = |(part, area): (Part, Rect)| {
                let panel = Panel { columns: area.width.into(), rows: area.height.into(), medium };
                Placed { kind: part.kind, chart: self.describe(part, runs, panel), panel, area }
            };
            arrange(&suitable(kinds, runs), runs, area).into_iter().map(place).collect()
        };
        if area.is_empty() { Vec::new() } else { self.with_runs(scene, place_all).unwrap_or_default() }
    }

    fn describe(&self, Part { kind, index, parts }: Part, runs: &PlottedRuns, panel: Panel) -> Chart {
        let count = runs.focus.settings().names().len();
        match (kind, runs.focus.run.objective().fit()) {
            (ChartKind::Parameters, _) if parts < count && timeline::can_share_a_scale(runs) => {
                timeline::parameters(runs, panel)
            }
            (ChartKind::Parameters, _) => {
                let mut chart = timeline::parameter(index, runs, panel);
                if index + 1 == parts && parts < count {
                    chart.note(format!("{parts} of {count}"));
                }
                chart
            }
            (ChartKind::Excess, _) => timeline::excess(runs, panel),
            (ChartKind::Rate, _) => timeline::rate(runs, panel),
            (ChartKind::Accuracy, _) => timeline::accuracy(runs, panel),
            (ChartKind::Track, _) => {
                timeline::tracked(if parts > 1 { runs.in_order()[index] } else { runs.focus }, runs, panel)
            }
            (ChartKind::Weights, _) => weights::chart(runs, panel),
            (ChartKind::Units, Some(model)) => units::chart(runs, model, panel),
            (ChartKind::Images, Some(model)) if let Some(picture) = model.picture() => {
                images::chart(runs, model, &picture, panel)
            }
            (ChartKind::Curve, _) => curve::chart(runs, panel),
            (ChartKind::Contour, _) => contour::chart(runs, panel),
            (ChartKind::Paths, _) => contour::chart_of_one(mapped(runs)[index], runs, panel),
            (ChartKind::Surface, _) => surface::chart(runs, panel),
            (ChartKind::Fit, Some(model)) => fit::chart(runs, model, panel),
            (ChartKind::Sweep, _) if let Some(trials) = self.trials(runs.scene) => sweep::chart(runs, &trials, panel),
            (ChartKind::Cost | ChartKind::Fit | ChartKind::Units | ChartKind::Images | ChartKind::Sweep, _) => {
                timeline::cost(runs, panel)
            }
        }
    }

    /// Lends the scene's runs, each with its cache. `None` if the scene has no focus.
    fn with_runs<T>(&self, scene: &Scene, work: impl FnOnce(&PlottedRuns) -> T) -> Option<T> {
        let mut in_order: Vec<(Option<usize>, Shown)> = Vec::from_iter(scene.replaced.map(|shown| (None, shown)));
        let others = (0..scene.runs.len()).filter(|index| *index != scene.focus);
        for index in others.chain([scene.focus]) {
            in_order.push((Some(index), *scene.runs.get(index)?));
        }
        let caches: Vec<Rc<RunCache>> = in_order.iter().map(|(_, shown)| self.cache(*shown)).collect();
        let unused = self.caches.borrow().len().saturating_sub(caches.len() + SPARE_CACHES);
        self.caches.borrow_mut().drain(..unused);
        let all: Vec<PlottedRun> = in_order
            .into_iter()
            .zip(&caches)
            .map(|((index, Shown { label, run }), cache)| PlottedRun { label, run, cache, index })
            .collect();
        Some(work(&PlottedRuns { scene, focus: *all.last()?, all }))
    }

    /// The trials of the scene's sweep. They stay as they are when only a swept setting changes.
    fn trials(&self, scene: &Scene) -> Option<RefMut<'_, Trials>> {
        let (sweep, mut sweeps) = (scene.sweep?, self.sweeps.borrow_mut());
        let focus = scene.runs.get(scene.focus)?.run.settings();
        if !sweeps.last().is_some_and(|last| last.sweep == *sweep && Arc::ptr_eq(&last.base, focus)) {
            let settings = swept_settings(scene)?;
            let other_keys = sweep.other_keys(settings);
            let trials = match sweeps.iter().position(|old| old.sweep == *sweep && old.other_keys == other_keys) {
                Some(known) => sweeps.remove(known),
                None => Trials::new(sweep, settings),
            };
            let unused = sweeps.len().saturating_sub(MOST_SWEEPS - 1);
            sweeps.drain(..unused);
            sweeps.push_mut(trials).base = settings.clone();
        }
        RefMut::filter_map(sweeps, |sweeps| sweeps.last_mut()).ok()
    }

    fn cache(&self, shown: Shown) -> Rc<RunCache> {
        let (mut caches, settings) = (self.caches.borrow_mut(), shown.run.settings());
        let cache = match caches.iter().position(|cache| Arc::ptr_eq(&cache.settings, settings)) {
            Some(known) => caches.remove(known),
            None => Rc::new(RunCache::new(settings)),
        };
        caches.push(cache.clone());
        cache
    }
}

fn suitable(kinds: &[ChartKind], runs: &PlottedRuns) -> Vec<ChartKind> {
    let suits = |kind: &ChartKind| match kind {
        ChartKind::Sweep => swept_settings(runs.scene).is_some(),
        ChartKind::Track => !runs.scene.track.is_empty(),
        kind => kind.suits(runs.focus.settings()).is_ok(),
    };
    kinds.iter().copied().filter(suits).collect()
}

/// The settings that the scene's sweep varies: the focus's, or else those of the first run that it applies to.
fn swept_settings<'a>(scene: &Scene<'a>) -> Option<&'a Arc<Settings>> {
    let mut settings = scene.runs.get(scene.focus).into_iter().chain(&scene.runs).map(|shown| shown.run.settings());
    settings.find(|settings| scene.sweep.is_some_and(|sweep| sweep.applies_to(settings)))
}

/// The charts for these kinds.
fn split(kinds: &[ChartKind], runs: &PlottedRuns, shares: Shares) -> Vec<Part> {
    let parts_of = |&kind: &ChartKind| {
        let parts = match kind {
            ChartKind::Parameters => shares.parameter_charts,
            ChartKind::Track if shares.is_track_by_run && runs.scene.track.len() > 1 => runs.scene.runs.len(),
            ChartKind::Paths => mapped(runs).len(),
            _ => 1,
        };
        (0..parts).map(move |index| Part { kind, index, parts })
    };
    kinds.iter().flat_map(parts_of).collect()
}

/// The runs that get a map each.
fn mapped<'a>(runs: &PlottedRuns<'a>) -> Vec<PlottedRun<'a>> {
    runs.in_order().into_iter().filter(|run| ChartKind::Paths.suits(run.settings()).is_ok()).collect()
}

/// Fits in as many of the kinds as it can. Parameters share a chart, if they can, before any kind is shed. If they
/// cannot, the last of them are left out, but only when no other kind follows.
fn arrange(kinds: &[ChartKind], runs: &PlottedRuns, area: Rect) -> Vec<(Part, Rect)> {
    let (count, can_share) = (runs.focus.settings().names().len(), timeline::can_share_a_scale(runs));
    for kept in (1..=kinds.len()).rev() {
        let kinds = &kinds[..kept];
        let choices = match kinds.iter().position(|kind| *kind == ChartKind::Parameters) {
            None => vec![1],
            Some(_) if can_share => vec![count, 1],
            Some(index) if index + 1 < kept => vec![count],
            Some(_) => (1..=count.min(MOST_PARAMETER_CHARTS)).rev().collect(),
        };
        for parameter_charts in choices.into_iter().filter(|charts| *charts <= MOST_PARAMETER_CHARTS) {
            // The runs' own charts of what is tracked matter more than the kinds after them.
            let is_track_last = kinds.last() == Some(&ChartKind::Track);
            for is_track_by_run in [true].into_iter().chain(is_track_last.then_some(false)) {
                let parts = split(kinds, runs, Shares { parameter_charts, is_track_by_run });
                let requests: Vec<Request> = parts.iter().map(|part| request(*part, parts.len(), runs)).collect();
                if let Some(areas) = layout::arrange(&requests, area) {
                    return parts.into_iter().zip(areas).collect();
                }
            }
        }
    }
    // Too short an area for a timeline is better spent on a picture.
    let kind = match kinds.iter().find(|kind| !kind.is_timeline()).or(kinds.first()) {
        Some(ChartKind::Paths) => ChartKind::Contour,
        kind => kind.copied().unwrap_or(ChartKind::Cost),
    };
    vec![(Part { kind, index: 0, parts: 1 }, area)]
}

fn request(part: Part, charts: usize, runs: &PlottedRuns) -> Request {
    let least_columns = match part.kind.is_timeline() {
        // The lines of a crowd, and noisy ones, need room to be told apart.
        true if runs.scene.runs.len() > 6 => 36,
        true if part.parts > 1 && runs.focus.settings().batching.is_some() => 30,
        true if charts > 3 || part.parts > 1 => 26,
        true => 21,
        false if part.parts > 1 => 24,
        false if charts > 3 => 40,
        false => 28,
    };
    let needed = match part.kind {
        ChartKind::Fit => runs.focus.run.objective().fit().map_or(0, fit::columns_for_classes),
        ChartKind::Accuracy => 23,
        ChartKind::Track => 30,
        ChartKind::Weights => 35,
        ChartKind::Units => 41,
        ChartKind::Images => 44,
        _ => 0,
    };
    Request {
        is_timeline: part.kind.is_timeline(),
        is_multiple: part.parts > 1,
        least_columns: least_columns.max(needed as u16),
    }
}
