//! Lays out a scene's charts and draws them. It keeps only caches, so what it draws depends on the scene alone.

use std::sync::Arc;

use super::chart::{Chart, Medium, Room};
use super::layout::{self, Frame, Want};
use super::scene::{Actor, Cast, Scene, Shown};
use super::study::Study;
use super::{ChartKind, contour, curve, fit, surface, svg, text, timeline, window};
use crate::notation::{Charset, Line};

/// Studies kept of runs that have left the scene, since a learner often goes back to one.
const SPARE_STUDIES: usize = 2;
/// The most parameters that get a chart each.
const MOST_STRIPS: usize = 12;
/// So many kinds are squeezed in if they can be; any more only if each chart still gets so many columns.
const SQUEEZED: (usize, usize) = (3, 22);
/// The same for more than so many runs, whose lines need room to be told apart.
const CROWDED: (usize, (usize, usize)) = (6, (2, 36));

#[derive(Default)]
pub struct Board {
    /// The one most recently used comes last.
    studies: Vec<Study>,
}

impl Board {
    /// Exactly `rows` lines, none wider than `columns`. Kinds that do not suit the focus are passed over, and the last
    /// ones are shed if there is no room for them all.
    pub fn draw(
        &mut self,
        kinds: &[ChartKind],
        scene: &Scene,
        columns: usize,
        rows: usize,
        charset: Charset,
    ) -> Vec<Line> {
        let mut lines = vec![Line::default(); rows];
        let Some(cast) = self.cast(scene).filter(|_| rows > 0 && columns > 0) else { return lines };
        let mut kinds: Vec<ChartKind> =
            kinds.iter().copied().filter(|kind| kind.suits(cast.focus.settings()).is_ok()).collect();
        kinds.truncate(ChartKind::ALL.len());
        if kinds.is_empty() {
            kinds.push(ChartKind::Cost);
        }
        let Arrangement { strips, panels } = arrange(&kinds, &cast, Frame { left: 0, top: 0, columns, rows });
        let mut explained = Vec::new();
        let mut pieces: Vec<(Frame, Vec<Line>)> = Vec::new();
        for (kind, panel, frame) in panels {
            let room = Room { columns: frame.columns, rows: frame.rows, medium: Medium::Text(charset) };
            pieces.push((frame, text::draw(&describe(kind, (panel, strips), &cast, room), room, &mut explained)));
        }
        pieces.sort_by_key(|(frame, _)| frame.left);
        for (frame, piece) in pieces {
            for (line, part) in lines[frame.top..].iter_mut().zip(piece) {
                *line = std::mem::take(line).padded(frame.left);
                line.0.extend(part.0);
            }
        }
        lines
    }

    /// The kind as SVG images: one, or for `parameters` one each if they are few. None if it does not suit the focus.
    pub fn svg(&mut self, kind: ChartKind, scene: &Scene) -> Vec<String> {
        let Some(cast) = self.cast(scene).filter(|cast| kind.suits(cast.focus.settings()).is_ok()) else {
            return Vec::new();
        };
        let count = cast.focus.settings().names().len();
        let strips = if count <= 3 || cast.is_comparison() { count.min(MOST_STRIPS) } else { 1 };
        let room =
            Room { columns: 48, rows: if want(kind, strips) == Want::Picture { 19 } else { 14 }, medium: Medium::Svg };
        (0..panels(kind, strips)).map(|panel| svg::draw(&describe(kind, (panel, strips), &cast, room), room)).collect()
    }

    /// The range of one of the focus's parameters that its curve or contour is sure to show.
    pub fn range(&mut self, scene: &Scene, parameter: usize) -> [f64; 2] {
        let cast = self.cast(scene);
        let range = match cast.as_ref().map(|cast| (cast, cast.focus.settings().names().len())) {
            Some((cast, 1)) if parameter == 0 => curve::range(cast),
            Some((cast, 2)) if parameter < 2 => contour::ranges(cast)[parameter],
            Some((cast, count)) if parameter < count => window::range(cast, parameter, 0.0).opened(),
            _ => return [-1.0, 1.0],
        };
        [range.low, range.high]
    }

    fn cast<'a>(&'a mut self, scene: &'a Scene) -> Option<Cast<'a>> {
        let others = scene.runs.iter().enumerate().filter(|(index, _)| *index != scene.focus);
        let runs =
            others.chain([(scene.focus, scene.runs.get(scene.focus)?)]).map(|(index, shown)| (Some(index), shown));
        let runs: Vec<(Option<usize>, &Shown)> = scene.replaced.iter().map(|shown| (None, shown)).chain(runs).collect();
        let is_of = |study: &Study, shown: &Shown| Arc::ptr_eq(&study.settings, shown.run.settings());
        for (_, shown) in &runs {
            match self.studies.iter().position(|study| is_of(study, shown)) {
                Some(known) => self.studies[known..].rotate_left(1),
                None => self.studies.push(Study::new(shown.run.settings())),
            }
        }
        self.studies.drain(..self.studies.len().saturating_sub(runs.len() + SPARE_STUDIES));
        let actor = |(index, shown): (Option<usize>, &Shown<'a>)| {
            let study = self.studies.iter().find(|study| is_of(study, shown))?;
            Some(Actor { label: shown.label, run: shown.run, study, index })
        };
        let actors: Vec<Actor> = runs.into_iter().filter_map(actor).collect();
        Some(Cast { scene, focus: *actors.last()?, actors })
    }
}

/// The charts to draw, each with its frame, and the number of them that are for the parameters.
struct Arrangement {
    strips: usize,
    panels: Vec<(ChartKind, usize, Frame)>,
}

/// Fits in as many of the kinds as it can. Parameters share a chart before any kind is shed or squeezed; in a
/// comparison, where each needs its own, the last ones are left out instead.
fn arrange(kinds: &[ChartKind], cast: &Cast, frame: Frame) -> Arrangement {
    let count = cast.focus.settings().names().len();
    let choices =
        (1..=count.min(MOST_STRIPS)).rev().filter(|strips| cast.is_comparison() || [1, count].contains(strips));
    let attempt = |kinds: &[ChartKind], strips: usize| {
        // Pictures sit well side by side, so they come together if one of them leads.
        let mut kinds = kinds.to_vec();
        let leads = want(kinds[0], strips) == Want::Picture;
        kinds.sort_by_key(|kind| leads && want(*kind, strips) != Want::Picture);
        let frames = layout::arrange(&kinds.iter().map(|kind| want(*kind, strips)).collect::<Vec<_>>(), frame)?;
        let panels = kinds.iter().flat_map(|kind| (0..panels(*kind, strips)).map(move |panel| (*kind, panel)));
        Some(Arrangement {
            strips,
            panels: panels.zip(frames).map(|((kind, panel), frame)| (kind, panel, frame)).collect(),
        })
    };
    let (squeezable, ample) = if cast.scene.runs.len() > CROWDED.0 { CROWDED.1 } else { SQUEEZED };
    let best = |kinds: &[ChartKind]| {
        let mut squeezed = None;
        for plan in choices.clone().filter_map(|strips| attempt(kinds, strips)) {
            let is_ample = plan.panels.iter().all(|(.., frame)| frame.columns >= ample);
            if is_ample && (squeezed.is_none() || !cast.is_comparison()) {
                return Some(plan);
            }
            squeezed = squeezed.or(Some(plan).filter(|_| kinds.len() <= squeezable));
        }
        squeezed
    };
    let alone = || Arrangement { strips: 1, panels: vec![(kinds[0], 0, frame)] };
    (1..=kinds.len()).rev().find_map(|kept| best(&kinds[..kept])).unwrap_or_else(alone)
}

fn panels(kind: ChartKind, strips: usize) -> usize {
    if kind == ChartKind::Parameters { strips } else { 1 }
}

fn want(kind: ChartKind, strips: usize) -> Want {
    match kind {
        ChartKind::Curve | ChartKind::Contour | ChartKind::Surface | ChartKind::Fit => Want::Picture,
        _ => Want::Strips(panels(kind, strips)),
    }
}

fn describe(kind: ChartKind, (panel, strips): (usize, usize), cast: &Cast, room: Room) -> Chart {
    let count = cast.focus.settings().names().len();
    match (kind, cast.focus.run.objective().fit()) {
        (ChartKind::Parameters, _) if strips < count && !cast.is_comparison() => timeline::parameters(cast, room),
        (ChartKind::Parameters, _) => {
            let mut chart = timeline::parameter(panel, cast, room);
            if panel + 1 == strips && strips < count {
                chart.caution(&format!("{strips} of {count}"));
            }
            chart
        }
        (ChartKind::Excess, _) => timeline::excess(cast, room),
        (ChartKind::Rate, _) => timeline::rate(cast, room),
        (ChartKind::Curve, _) => curve::chart(cast, room),
        (ChartKind::Contour, _) => contour::chart(cast, room),
        (ChartKind::Surface, _) => surface::chart(cast, room),
        (ChartKind::Fit, Some(model)) => fit::chart(cast, model, room),
        (ChartKind::Cost | ChartKind::Fit, _) => timeline::cost(cast, room),
    }
}
