//! The ladder sweep: the same descent at the rates around the current one.

use std::sync::Arc;

use super::change::sentence;
use super::{Experiment, Mode, Runs};
use crate::descent::{Changes, RateKey};
use crate::lesson::Labelled;
use crate::notation::short;
use crate::notebook::command::Action;
use crate::notebook::{Key, Reply, say};
use crate::plot::Axis;

pub struct Ladder {
    /// By rising rate. Its focus is the learner's choice.
    pub runs: Runs,
}

/// The rungs tried on each side of the current rate.
const EACH_SIDE: usize = 2;

impl Ladder {
    /// The run that ends lowest without failing.
    pub fn best(&self) -> Option<usize> {
        let runs = self.runs.shown();
        let sound = (0..runs.len())
            .filter(|index| runs[*index].run.ending().is_none_or(|ending| !ending.status().is_failure()));
        sound.filter(|_| !self.runs.is_busy()).min_by(|a, b| runs[*a].run.cost().total_cmp(&runs[*b].run.cost()))
    }
}

impl Experiment {
    pub(super) fn open_ladder(&mut self) {
        let settings = self.settings();
        let rungs = |up| {
            std::iter::successors(settings.keys.rate.clone(), move |rate| Some(rate.moved(up))).take(EACH_SIDE + 1)
        };
        let mut rates: Vec<RateKey> = rungs(false).collect();
        rates.reverse();
        rates.extend(rungs(true).skip(1));
        let runs = rates.into_iter().filter_map(|rate| {
            let label = match &rate {
                RateKey::Number(rate) => short(*rate),
                RateKey::Formula(text) => text.clone(),
            };
            Some(Labelled {
                label,
                settings: Arc::new(settings.changed(&Changes { rate: Some(rate), ..Changes::default() }).ok()?),
            })
        });
        let mut runs = Runs::new(runs, Axis::Steps, EACH_SIDE);
        runs.go(u64::MAX);
        (self.mode, self.playing, self.view_state.zoom) = (Mode::Ladder(Box::new(Ladder { runs })), None, false);
    }

    pub(super) fn ladder_key(&mut self, key: Key, action: Option<Action>) -> Reply {
        let Mode::Ladder(ladder) = &mut self.mode else { return Reply::Pass };
        let runs = &mut ladder.runs;
        match (key, action) {
            (Key::Esc, _) | (_, Some(Action::Ladder)) => self.mode = Mode::Stepping,
            (_, Some(Action::Quit | Action::Help | Action::Ascii | Action::Menu)) => return Reply::Pass,
            _ if runs.is_long_at_work() => runs.stop(),
            (Key::Enter | Key::Char(' '), _) => {
                let rate = runs.focused().settings().keys.rate.clone();
                self.mode = Mode::Stepping;
                return self
                    .change(&Changes { rate, ..Changes::default() })
                    .map_or_else(|fault| say(sentence(&fault.diagnostic)), |()| Reply::Done);
            }
            (_, Some(Action::Down | Action::Step | Action::RateUp)) => {
                runs.focus = (runs.focus + 1).min(runs.shown().len() - 1)
            }
            (_, Some(Action::NextRun)) => runs.focus = (runs.focus + 1) % runs.shown().len(),
            (_, Some(Action::Up | Action::Back | Action::RateDown)) => runs.focus = runs.focus.saturating_sub(1),
            _ => {
                self.mode = Mode::Stepping;
                return Reply::Pass;
            }
        }
        Reply::Done
    }
}
