//! Changing a run's settings, and changing them back.

use std::sync::Arc;

use super::kiosk;
use super::narration::is_alike;
use super::state::OpenDescent;
use crate::descent::{Changes, Fault, Settings};
use crate::diagnostic::Diagnostic;
use crate::notation::list;
use crate::notebook::command::Action;
use crate::notebook::notice::Notice;
use crate::notebook::response::Response;

/// The longest old value that labels the run which it gave.
const LONGEST_LABEL: usize = 12;

fn is_same(first: &Settings, second: &Settings) -> bool {
    first.spelled_out() == second.spelled_out()
}

impl OpenDescent {
    /// The fault in changing this key or part, if a challenge has locked it.
    pub(super) fn permit(&self, key: &str) -> Result<(), Fault> {
        let Some(challenge) = self.descent.challenge.as_ref().filter(|challenge| !challenge.allows(key)) else {
            return Ok(());
        };
        let free = list(challenge.adjust.iter().map(|key| key.replacen('.', " ", 1)), "and");
        let fault = Diagnostic::error(format!("in this challenge you can change only the {free}"));
        Err(Fault::new(key, fault.help(format!("press {}", Action::Edit))))
    }

    /// Makes a learner's change to the run in focus, and leaves the old run drawn.
    pub(super) fn change(&mut self, changes: &Changes) -> Result<(), Fault> {
        if self.descent.challenge.is_some() {
            self.old_values(changes).iter().try_for_each(|(key, _)| self.permit(key))?;
        }
        let own = &self.own_run().settings;
        if self.is_kiosk {
            kiosk::check_keys(own, &self.settings().keys.with(changes))?;
        }
        let settings = self.settings().changed(changes).map_err(|mut faults| faults.swap_remove(0))?;
        if self.is_kiosk {
            kiosk::check_rule(own, &settings)?;
        }
        let challenge = self.descent.challenge.as_ref();
        if let Some(fault) = challenge.and_then(|challenge| challenge.forbidden_name(&settings)) {
            return Err(fault);
        }
        if !is_same(&settings, self.settings()) {
            self.replace_run(changes, settings);
        }
        Ok(())
    }

    /// Each key or part that the changes give a new value, with the value that it has now.
    fn old_values(&self, changes: &Changes) -> Vec<(String, Option<String>)> {
        let mut old = self.settings().spelled_out();
        // Writing out a large array is slow, so only those that are changed are looked at.
        let is_changed = |name: &String| changes.start.as_ref().is_some_and(|start| start.contains_key(name));
        old.start.iter_mut().for_each(|start| start.retain(|name, _| is_changed(name)));
        let old = old.entries();
        let differing = changes.entries().into_iter().filter(|(key, value)| old.get(key) != Some(value));
        differing.map(|(key, _)| (key.clone(), old.get(&key).cloned())).collect()
    }

    fn replace_run(&mut self, changes: &Changes, settings: Settings) {
        let label = self.label_before(changes);
        self.record_change(changes, &settings);
        // A note that was written for these settings answers the hint that led to them.
        if self.descent.notes.iter().flat_map(|note| &note.when).any(|(_, noted)| is_alike(noted, &settings)) {
            self.hint = None;
        }
        let old = self.runs.swap(self.runs.focus, Arc::new(settings));
        // Through a drag or a run of nudges, the run to compare with is the one from before the first.
        if !(self.was_sliding && self.mode.is_sliding()) {
            self.runs.set_replaced(Some((label, old)));
        }
        self.was_sliding = self.mode.is_sliding();
        self.forget_verdicts();
    }

    /// The legend's name for the run that these changes replace.
    fn label_before(&self, changes: &Changes) -> String {
        let is_one_value = changes.start.as_ref().is_none_or(|_| self.settings().names().len() == 1);
        let old = if is_one_value && changes.standardize.is_none() { self.old_values(changes) } else { Vec::new() };
        match &old[..] {
            [(_, Some(value))] if value.len() <= LONGEST_LABEL => format!("was {value}"),
            _ => "before".to_owned(),
        }
    }

    /// Adds the changes to those that are saved, apart from any for names that the new settings no longer have.
    fn record_change(&mut self, changes: &Changes, settings: &Settings) {
        let own = self.own_run().clone();
        let mut all = self.record.state.changes.remove(&own.label).unwrap_or_default().with(changes);
        let is_kept = |name: &String| settings.keys.own_names().any(|kept| kept == name);
        all.start.iter_mut().for_each(|start| start.retain(|name, _| is_kept(name)));
        all.bounds.iter_mut().for_each(|bounds| bounds.retain(|name, _| is_kept(name)));
        all.define.iter_mut().for_each(|define| define.retain(|name, _| is_kept(name)));
        if !is_same(settings, &own.settings) {
            self.record.state.changes.insert(own.label, all);
        }
    }

    pub(super) fn move_rate(&mut self, is_up: bool) -> Response {
        let rate = self.settings().keys.rate.as_ref().map(|rate| rate.moved(is_up));
        self.change(&Changes { rate, ..Changes::default() }).into()
    }

    pub(super) fn start_here(&mut self) -> Response {
        if self.run().step() == 0 {
            return Notice::StartsHereAlready.into();
        }
        self.change(&self.settings().starting_at(self.run().parameters())).map(|()| self.go_to(0)).into()
    }

    /// Returns to the lesson's settings or, from those, to the start.
    pub(super) fn reset(&mut self) -> Response {
        let was_changed = self.is_changed();
        self.restore_own_settings();
        if was_changed {
            return Response::Handled;
        }
        self.record.state.guessed = 0;
        self.player.pause();
        self.go_to(0);
        Notice::OwnSettings.into()
    }

    fn restore_own_settings(&mut self) {
        for (index, own) in self.descent.runs.iter().enumerate() {
            if self.record.state.changes.remove(&own.label).is_some() {
                self.runs.swap(index, own.settings.clone());
            }
        }
        self.runs.set_replaced(None);
        self.hint = None;
        self.forget_verdicts();
    }

    /// The solution is the lesson's own, so the kiosk's limits do not hold it back.
    pub(super) fn use_solution(&mut self) -> Response {
        let descent = self.descent.clone();
        let Some(challenge) = &descent.challenge else { return Notice::NoChallenge.into() };
        if self.record.history.shown.is_none() && !self.outcome.is_solved() {
            return Notice::SolutionNotShown.into();
        }
        self.record.history.show();
        self.runs.focus = 0;
        self.restore_own_settings();
        let solved = self.settings().changed(&challenge.solution).map_err(|mut faults| faults.swap_remove(0));
        solved.map(|settings| self.replace_run(&challenge.solution, settings)).into()
    }
}
