//! Which charts a descent shows, and how.

use std::ops::RangeInclusive;

use super::runs::Runs;
use crate::descent::Settings;
use crate::lesson::{Display, Hidden};
use crate::plot::{ChartKind, ChartRenderer, Overlay, Scene};

#[derive(Default)]
pub struct ChartView {
    pub renderer: ChartRenderer,
    /// The chart that the learner has brought forward, in place of the lesson's.
    pub chosen: Option<ChartKind>,
    pub is_zoomed: bool,
    /// The key presses by which a 3-D chart is turned, or an overlay is widened.
    pub turn: i32,
}

/// The charts of some runs, as the lesson and the learner want them.
#[derive(Clone, Copy)]
pub struct Charted<'a> {
    pub view: &'a ChartView,
    pub runs: &'a Runs,
    pub display: &'a Display,
    pub hidden: Hidden,
}

impl<'a> Charted<'a> {
    fn settings(self) -> &'a Settings {
        self.runs.focused().settings()
    }

    pub fn scene(self) -> Scene<'a> {
        // A run of no steps has ended before the learner has looked for the minimum.
        let has_run = self.runs.focused().ending().is_some() && self.settings().steps > 0;
        Scene {
            replaced: self.runs.replaced(),
            reveal: self.display.reveal || has_run,
            has_verdicts: !self.hidden.diagnosis,
            turn: self.view.turn,
            ..self.display.scene(self.runs.shown(), self.runs.focus)
        }
    }

    /// The charts on show, the most important first.
    pub fn kinds(self) -> Vec<ChartKind> {
        let own = self.own_kinds();
        let mut kinds = match self.view.chosen.filter(|kind| self.offers(*kind)) {
            Some(ChartKind::Cost) => vec![ChartKind::Cost, ChartKind::Parameters],
            // A point on a map is a line on the fit chart, so the two belong together.
            Some(map @ (ChartKind::Curve | ChartKind::Contour)) if own.first() == Some(&ChartKind::Fit) => {
                vec![map, ChartKind::Fit, ChartKind::Cost]
            }
            Some(kind) => vec![kind, ChartKind::Cost],
            None => own,
        };
        if self.view.is_zoomed {
            kinds.truncate(1);
        }
        kinds
    }

    fn own_kinds(self) -> Vec<ChartKind> {
        let mut settings: Vec<_> = self.runs.shown().iter().map(|shown| &**shown.run.settings()).collect();
        settings.swap(0, self.runs.focus);
        let mut kinds = self.display.charts_for(&settings);
        let has_no_use = |kind: ChartKind| kind.is_timeline() && settings.iter().all(|own| own.steps == 0);
        kinds.retain(|kind| !self.hidden.covers(*kind) && !has_no_use(*kind));
        if kinds.is_empty() { vec![ChartKind::Cost] } else { kinds }
    }

    fn offers(self, kind: ChartKind) -> bool {
        // With only one run, a map for each is the contour again.
        let is_repeat = kind == ChartKind::Paths && self.runs.shown().len() == 1;
        self.display.offers(kind, self.settings()) && !is_repeat && !self.hidden.covers(kind)
    }

    /// The next choice in a round of the lesson's charts and then each other one that suits.
    pub fn next_choice(self) -> Option<ChartKind> {
        let own = self.own_kinds();
        let others = ChartKind::ALL.into_iter().rev().filter(|kind| !own.contains(kind));
        let mut round = own[1..].iter().copied().chain(others).filter(|kind| self.offers(*kind));
        match self.view.chosen {
            Some(current) => round.skip_while(|kind| *kind != current).nth(1),
            None => round.next(),
        }
    }

    /// What the keys that turn a chart do to those on show, in a word, and the turns that they go between.
    pub fn turning(self) -> Option<(&'static str, RangeInclusive<i32>)> {
        let kinds = self.kinds();
        if kinds.iter().any(|kind| kind.turns(self.settings())) {
            return Some(("turn", i32::MIN..=i32::MAX));
        }
        let overlay = self.display.overlay.filter(|_| kinds.contains(&ChartKind::Curve))?;
        Some((if overlay == Overlay::Nudge { "nudge" } else { "slide" }, overlay.turns()?))
    }

    /// Whether a chart that is on show has yet to be filled in.
    pub fn has_work(self) -> bool {
        let kinds = if self.display.sweep.is_some() { self.kinds() } else { Vec::new() };
        self.view.renderer.has_work(&kinds, &self.scene())
    }
}
