//! Which charts a descent shows, and how.

use super::{Experiment, Mode, Runs};
use crate::lesson::Display;
use crate::notation::{Charset, Theme, list};
use crate::notebook::command::Action;
use crate::notebook::{Reply, say};
use crate::plot::{ChartKind, Charts, Scene};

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
        let mut kinds = match self.view_state.chart.filter(|kind| kind.suits(self.settings()).is_ok()) {
            Some(ChartKind::Cost) => vec![ChartKind::Cost, ChartKind::Parameters],
            Some(kind) => vec![kind, ChartKind::Cost],
            None => self.own_charts(),
        };
        kinds.truncate(if self.view_state.zoom { 1 } else { kinds.len() });
        kinds
    }

    pub fn can_turn(&self) -> bool {
        !self.view_state.table && self.kinds().iter().any(|kind| kind.turns(self.settings()))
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
            _ if self.can_turn() => self.view_state.turn = self.view_state.turn.wrapping_add(by),
            _ => return say("No chart here is in 3-D. c shows other charts."),
        }
        Reply::Done
    }

    /// Goes round the lesson's charts and then each other one that suits.
    fn next_chart(&mut self) -> Reply {
        let own = self.own_charts();
        let others = ChartKind::ALL.into_iter().rev().filter(|kind| !own.contains(kind));
        let mut round = own[1..].iter().copied().chain(others).filter(|kind| kind.suits(self.settings()).is_ok());
        let next = match self.view_state.chart {
            Some(current) => round.skip_while(|kind| *kind != current).nth(1),
            None => round.next(),
        };
        self.view_state.chart = next;
        let names = list(self.kinds().iter().map(|kind| kind.name()), "and");
        say(format!("{}: {names}. c shows others.", if next.is_some() { "Showing" } else { "The lesson's own" }))
    }
}
