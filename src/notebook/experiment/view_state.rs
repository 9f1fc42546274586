//! Which charts a descent shows, and how.

use std::ops::RangeInclusive;

use super::{Experiment, Mode, Runs};
use crate::lesson::Display;
use crate::notation::{Charset, Theme, list};
use crate::notebook::command::Action;
use crate::notebook::{Reply, say};
use crate::plot::{ChartKind, Charts, Overlay, Scene};

#[derive(Default)]
pub struct ViewState {
    /// The chart that the learner has brought forward, in place of the lesson's.
    chart: Option<ChartKind>,
    pub zoom: bool,
    pub table: bool,
    /// How far a 3-D chart is turned.
    turn: i32,
    /// The parameters that a wide table is scrolled past.
    pub column: usize,
}

fn scene<'a>(runs: &'a Runs, display: &'a Display, turn: i32) -> Scene<'a> {
    let reveal = display.reveal || runs.focused().ending().is_some();
    Scene { replaced: runs.replaced(), reveal, turn, ..display.scene(runs.shown(), runs.focus) }
}

impl Experiment {
    fn own_charts(&self) -> Vec<ChartKind> {
        let mut settings: Vec<_> = self.runs.shown().iter().map(|shown| &**shown.run.settings()).collect();
        settings.swap(0, self.runs.focus);
        self.descent.display.charts_for(&settings)
    }

    fn kinds(&self) -> Vec<ChartKind> {
        let mut kinds = match self.view_state.chart.filter(|kind| self.offers(*kind)) {
            Some(ChartKind::Cost) => vec![ChartKind::Cost, ChartKind::Parameters],
            Some(kind) => vec![kind, ChartKind::Cost],
            None => self.own_charts(),
        };
        kinds.truncate(if self.view_state.zoom { 1 } else { kinds.len() });
        kinds
    }

    /// With only one run, a map for each is the contour again.
    fn offers(&self, kind: ChartKind) -> bool {
        self.descent.display.offers(kind, self.settings()) && (kind != ChartKind::Paths || self.descent.runs.len() > 1)
    }

    /// What the keys that turn a chart do to those on show, in a word, and the turns that they go between.
    pub fn turning(&self) -> Option<(&'static str, RangeInclusive<i32>)> {
        let kinds = if self.view_state.table { Vec::new() } else { self.kinds() };
        match self.descent.display.overlay.filter(|_| kinds.contains(&ChartKind::Curve)) {
            _ if kinds.iter().any(|kind| kind.turns(self.settings())) => Some(("turn", i32::MIN..=i32::MAX)),
            Some(overlay) => Some((if overlay == Overlay::Nudge { "nudge" } else { "slide" }, overlay.turns()?)),
            None => None,
        }
    }

    /// Whether a sweep that is on show has trials left to run.
    pub(super) fn charts_have_work(&self) -> bool {
        let display = &self.descent.display;
        display.sweep.is_some() && self.renderer.has_work(&self.kinds(), &scene(&self.runs, display, 0))
    }

    pub(super) fn work_on_charts(&self) {
        self.renderer.work(&scene(&self.runs, &self.descent.display, 0));
    }

    pub fn charts(&self, charset: Charset, theme: Theme) -> Charts<'_> {
        let (kinds, runs) = match &self.mode {
            Mode::Ladder(ladder) => (vec![ChartKind::Cost], &ladder.runs),
            _ => (self.kinds(), &self.runs),
        };
        let scene = scene(runs, &self.descent.display, self.view_state.turn);
        Charts { renderer: &self.renderer, kinds, scene, charset, theme }
    }

    /// The range of each parameter that the curve or contour shows.
    pub(super) fn ranges(&self) -> Vec<[f64; 2]> {
        self.renderer.ranges(&scene(&self.runs, &self.descent.display, 0))
    }

    pub(super) fn bring_forward(&mut self, kind: ChartKind) {
        self.view_state.table = false;
        if self.kinds()[0] != kind {
            self.view_state.chart = Some(kind);
        }
    }

    pub(super) fn look(&mut self, action: Action) -> Reply {
        let by = if action == Action::TurnLeft { -1 } else { 1 };
        match action {
            Action::Zoom => self.view_state.zoom = !self.view_state.zoom,
            Action::Table => self.view_state.table = !self.view_state.table,
            Action::Charts if std::mem::take(&mut self.view_state.table) => {}
            Action::Charts => return self.next_chart(),
            _ if self.view_state.table => {
                self.view_state.column =
                    self.view_state.column.saturating_add_signed(by as isize).min(self.settings().names().len() - 1)
            }
            _ if let Some((_, turns)) = self.turning() => {
                self.view_state.turn = self.view_state.turn.saturating_add(by).clamp(*turns.start(), *turns.end())
            }
            _ => return say("No chart here is in 3-D. c shows other charts."),
        }
        Reply::Done
    }

    /// Goes round the lesson's charts and then each other one that suits.
    fn next_chart(&mut self) -> Reply {
        let own = self.own_charts();
        let others = ChartKind::ALL.into_iter().rev().filter(|kind| !own.contains(kind));
        let mut round = own[1..].iter().copied().chain(others).filter(|kind| self.offers(*kind));
        let next = match self.view_state.chart {
            Some(current) => round.skip_while(|kind| *kind != current).nth(1),
            None => round.next(),
        };
        self.view_state.chart = next;
        let names = list(self.kinds().iter().map(|kind| kind.name()), "and");
        say(format!("{}: {names}. c shows others.", if next.is_some() { "Showing" } else { "The lesson's own" }))
    }
}
