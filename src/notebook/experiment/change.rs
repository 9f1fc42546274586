//! Changing a run's settings: by the rate ladder, the editor, the arrow keys, a solution or a reset.

use std::sync::Arc;

use super::{Editor, Experiment, Mode};
use crate::descent::{Changes, Fault, Settings};
use crate::diagnostic::Diagnostic;
use crate::notation::{count, digits, list};
use crate::notebook::command::Action;
use crate::notebook::{Key, Reply, say};
use crate::plot::ChartKind;

/// In a kiosk: the most slices of work for one key, and the most steps and parameters that an edit may ask for.
pub(super) const KIOSK_SLICES: usize = 5000;
const KIOSK_STEPS: u64 = 10_000_000;
const KIOSK_PARAMETERS: usize = 20;
const KIOSK_CHARACTERS: usize = 500;

pub(super) fn is_same(first: &Settings, second: &Settings) -> bool {
    first.spelled_out() == second.spelled_out()
}

impl Experiment {
    pub(super) fn experiment(&mut self, action: Action) -> Reply {
        let outcome = match action {
            Action::RateUp | Action::RateDown => {
                let rate = self.settings().keys.rate.as_ref().map(|rate| rate.moved(action == Action::RateUp));
                self.change(&Changes { rate, ..Changes::default() })
            }
            Action::Ladder => self.permit("rate").map(|()| self.open_ladder()),
            Action::Edit => {
                (self.mode, self.playing) = (Mode::Editing(Editor::new(self)), None);
                Ok(())
            }
            Action::MoveStart => return self.start_moving(),
            Action::StartHere if self.run().step() == 0 => {
                return say("The run is at its start already. v moves the start.");
            }
            Action::StartHere => {
                self.change(&self.starting_at(self.run().parameters().iter().copied().enumerate())).map(|()| self.go(0))
            }
            Action::UseSolution => return self.use_solution(),
            _ => return self.reset(),
        };
        outcome.map_or_else(|fault| say(sentence(&fault.diagnostic)), |()| Reply::Done)
    }

    /// Whether the learner may change this key or part. A challenge frees only some.
    pub(super) fn permit(&self, key: &str) -> Result<(), Fault> {
        let Some(challenge) = self.descent.challenge.as_ref().filter(|challenge| !challenge.allows(key)) else {
            return Ok(());
        };
        let message = format!(
            "in this challenge you can change only the {}",
            list(challenge.adjust.iter().map(|key| key.replacen('.', " ", 1)), "and")
        );
        Err(Fault::new(key, Diagnostic::error(message).help("press e")))
    }

    /// Changes the run in focus, and leaves the old one drawn.
    pub(super) fn change(&mut self, changes: &Changes) -> Result<(), Fault> {
        let was = self.settings().spelled_out().entries();
        let differing: Vec<String> = changes
            .entries()
            .into_iter()
            .filter(|(key, value)| was.get(key) != Some(value))
            .map(|(key, _)| key)
            .collect();
        differing.iter().try_for_each(|key| self.permit(key))?;
        self.within_kiosk(changes)?;
        let settings = self.settings().changed(changes).map_err(|mut faults| faults.swap_remove(0))?;
        if is_same(&settings, self.settings()) {
            return Ok(());
        }
        let own = &self.descent.runs[self.runs.focus];
        let mut all = self.record.state.changes.remove(&own.label).unwrap_or_default().with(changes);
        all.start.iter_mut().for_each(|start| start.retain(|name, _| settings.names().contains(name)));
        all.bounds.iter_mut().for_each(|bounds| bounds.retain(|name, _| settings.names().contains(name)));
        if !is_same(&settings, &own.settings) {
            self.record.state.changes.insert(own.label.clone(), all);
        }
        let label = match &differing[..] {
            [key] if let Some(value) = was.get(key).filter(|value| value.len() <= 12 && key != "standardize") => {
                format!("was {value}")
            }
            _ => "before".to_owned(),
        };
        // A note that was written for these settings answers the hint that led to them.
        self.hint.take_if(|_| {
            self.descent.notes.iter().flat_map(|note| &note.when).any(|(_, noted)| is_same(noted, &settings))
        });
        let old = self.runs.swap(self.runs.focus, Arc::new(settings));
        // While the start is being moved, the run to compare with is the one from before the first move.
        match &mut self.mode {
            Mode::Moving { moved: true, .. } => {}
            Mode::Moving { moved, .. } => {
                *moved = true;
                self.runs.set_replaced(Some(("before".to_owned(), old)));
            }
            _ => self.runs.set_replaced(Some((label, old))),
        }
        self.forget_verdicts();
        Ok(())
    }

    fn within_kiosk(&self, changes: &Changes) -> Result<(), Fault> {
        let own = &self.descent.runs[self.runs.focus].settings;
        let own_texts = own.keys.entries();
        let length = |text: &String| text.chars().count();
        let (steps, parameters) = (KIOSK_STEPS.max(own.steps), KIOSK_PARAMETERS.max(own.names().len()));
        let limit = match self.settings().keys.with(changes) {
            _ if !self.kiosk => return Ok(()),
            keys if keys.steps.is_some_and(|asked| asked > steps) => format!("{} steps", count(steps)),
            keys if keys.start.as_ref().is_some_and(|start| start.len() > parameters) => {
                format!("{parameters} parameters")
            }
            _ if changes
                .entries()
                .iter()
                .any(|(key, text)| length(text) > KIOSK_CHARACTERS + own_texts.get(key).map_or(0, length)) =>
            {
                format!("{KIOSK_CHARACTERS} characters")
            }
            _ => return Ok(()),
        };
        Err(Fault::new("", Diagnostic::error(format!("on this shared server the limit is {limit}"))))
    }

    fn reset(&mut self) -> Reply {
        self.hint = None;
        self.forget_verdicts();
        if !self.is_changed() {
            self.runs.set_replaced(None);
            self.record.state.guessed = 0;
            self.go(0);
            return say("These are the lesson's own settings, from the start.");
        }
        for (index, own) in
            self.descent.runs.iter().enumerate().filter(|(_, own)| self.record.state.changes.contains_key(&own.label))
        {
            self.runs.swap(index, own.settings.clone());
        }
        self.runs.set_replaced(None);
        self.record.state.changes.clear();
        Reply::Done
    }

    fn use_solution(&mut self) -> Reply {
        let descent = self.descent.clone();
        match &descent.challenge {
            None => say("Solutions belong to challenges, and this cell has none."),
            Some(_) if self.record.history.shown.is_none() && !self.is_solved() => {
                say("The solution comes after the last hint. h shows the next.")
            }
            Some(challenge) => {
                self.record.history.show();
                self.runs.focus = 0;
                let own = &descent.runs[0].settings;
                if self.is_changed() {
                    self.runs.swap(0, own.clone());
                    self.record.state.changes.clear();
                }
                self.hint = None;
                self.change(&challenge.solution).map_or_else(|fault| say(sentence(&fault.diagnostic)), |()| Reply::Done)
            }
        }
    }

    fn starting_at(&self, values: impl IntoIterator<Item = (usize, f64)>) -> Changes {
        let mut theta = self.settings().start().to_vec();
        values.into_iter().for_each(|(entry, value)| theta[entry] = value);
        self.settings().starting_at(&theta)
    }

    fn start_moving(&mut self) -> Reply {
        let settings = self.settings().clone();
        let Some(map) = [ChartKind::Curve, ChartKind::Contour].into_iter().find(|kind| kind.suits(&settings).is_ok())
        else {
            return say("Arrows move a start of one or two parameters. e edits any start.");
        };
        let refusals: Vec<Fault> =
            settings.names().iter().filter_map(|name| self.permit(&format!("start.{name}")).err()).collect();
        if refusals.len() == settings.names().len() {
            return say(sentence(&refusals[0].diagnostic));
        }
        self.bring_forward(map);
        // A round amount that takes some tens of presses to cross the chart.
        let amounts = self.ranges().into_iter().map(|[low, high]| {
            let decade = 10_f64.powf(((high - low) / 20.0).log10().floor());
            decade * [5.0, 2.0].into_iter().find(|times| decade * times <= (high - low) / 20.0).unwrap_or(1.0)
        });
        (self.mode, self.playing) = (Mode::Moving { amounts: amounts.collect(), moved: false }, None);
        Reply::Done
    }

    pub(super) fn moving_key(&mut self, key: Key) -> Reply {
        let Mode::Moving { amounts, .. } = &self.mode else { return Reply::Pass };
        let (parameter, direction) = match key {
            Key::Left => (0, -1.0),
            Key::Right => (0, 1.0),
            Key::Down => (amounts.len() - 1, -1.0),
            Key::Up => (amounts.len() - 1, 1.0),
            _ => {
                self.mode = Mode::Stepping;
                return if matches!(key, Key::Enter | Key::Esc | Key::Char('v')) { Reply::Done } else { Reply::Pass };
            }
        };
        let amount = amounts[parameter];
        let moved = ((self.settings().start()[parameter] / amount).round() + direction) * amount;
        let round = digits(moved, 12).parse().unwrap_or(moved);
        self.change(&self.starting_at([(parameter, round)]))
            .map_or_else(|fault| say(sentence(&fault.diagnostic)), |()| Reply::Done)
    }
}

/// A fault as a sentence for the screen.
pub fn sentence(fault: &Diagnostic) -> String {
    let text = fault.sentence();
    let mut characters = text.chars();
    let first = characters.next().into_iter().flat_map(char::to_uppercase);
    first.chain(characters).chain((!text.ends_with('?')).then_some('.')).collect()
}
