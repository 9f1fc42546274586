//! A cell's descent: its runs, how they are shown, and its notes.

use std::sync::{Arc, MutexGuard, PoisonError};

use indexmap::IndexMap;

use super::complete::target_in_model;
use super::display::{Display, Hidden};
use super::document::Place;
use super::reader::Reader;
use super::{Challenge, DisplayKeys, MAX_RUNS, PROSE_COLUMNS, PROSE_ROWS, raw};
use crate::descent::{Changes, Fault, Key, Objective, Run, Settings};
use crate::diagnostic::Diagnostic;
use crate::notation::Charset;
use crate::prose::Prose;

#[derive(Debug)]
pub struct Descent {
    /// The main run, and then those compared with it.
    pub runs: Vec<Labelled>,
    pub display: Display,
    /// In order of their steps.
    pub notes: Vec<Note>,
    pub challenge: Option<Challenge>,
}

#[derive(Clone, Debug)]
pub struct Labelled {
    pub label: String,
    pub settings: Arc<Settings>,
}

#[derive(Debug)]
pub struct Note {
    pub step: u64,
    /// The change of settings that it speaks of, and the settings which that gives. `None` for the lesson's own.
    pub when: Option<(Changes, Arc<Settings>)>,
    pub text: Prose,
}

impl Descent {
    /// A descent of one run, with nothing beside it.
    pub fn single(settings: Settings, keys: &DisplayKeys) -> Result<Self, Vec<Fault>> {
        let (display, faults) = Display::new(keys, &[&settings]);
        let runs = vec![Labelled { label: main_label(keys), settings: Arc::new(settings) }];
        if faults.is_empty() { Ok(Self { runs, display, notes: Vec::new(), challenge: None }) } else { Err(faults) }
    }
}

fn main_label(keys: &DisplayKeys) -> String {
    keys.label.clone().unwrap_or_else(|| "main".to_owned())
}

impl Reader<'_> {
    pub fn descent(&mut self, cell: &raw::Cell, text: &Prose, place: &Place) -> Option<Descent> {
        let (raw, here) = (cell.descent.as_ref()?, place.get("descent"));
        let notes: Vec<_> =
            cell.note.iter().flatten().enumerate().map(|(index, note)| (note, place.get("note").item(index))).collect();
        let texts: Vec<Prose> = notes.iter().map(|(note, place)| self.prose(&note.text, &place.get("text"))).collect();
        self.warn_of_length(text, &place.get("text"));
        let compared = cell.compare.as_deref().unwrap_or_default();
        if compared.len() >= MAX_RUNS {
            self.error(
                &place.get("compare").item(MAX_RUNS - 1),
                format!("a cell may have at most {MAX_RUNS} runs"),
                "split the comparison over two cells",
            );
            return None;
        }
        let solution =
            cell.challenge.iter().flat_map(|challenge| challenge.matches.iter().chain([&challenge.solution]));
        let heirs: Vec<&Changes> = compared.iter().map(|compare| &compare.keys).chain(solution).collect();
        self.report_ignored(&raw.keys, &heirs, &here);
        let main = self.build(None, &raw.keys, &heirs, &here)?;
        let is_outside =
            |entry: usize| main.bounds.as_ref().is_some_and(|bounds| !bounds[entry].contains(main.start()[entry]));
        for own in main.parameters().iter().filter(|own| own.entries().any(is_outside)) {
            let name = &own.name;
            let fault =
                Diagnostic::warning(format!("`{name}` starts outside its bounds, so the first step jumps into them"));
            self.report(&here.get("start").get(name), fault.help("start it within them"));
        }
        let hidden = Hidden::new(&raw.display);
        if hidden.settings && cell.challenge.is_some() {
            let help = "the learner must see the settings to change them: take \"settings\" out, or ask a quiz";
            self.error(&here.get("hide"), "a challenge cannot hide its settings", help);
        }
        let mut runs = vec![Labelled { label: main_label(&raw.display), settings: main.clone() }];
        for (index, compare) in compared.iter().enumerate() {
            let place = place.get("compare").item(index);
            let label = match &compare.label {
                Some(label) => label.clone(),
                None if hidden.settings || cell.challenge.as_ref().is_some_and(|own| own.matches.is_some()) => {
                    format!("run {}", index + 2)
                }
                None => compare.keys.summary(),
            };
            if runs.iter().any(|run| run.label == label) || label.trim().is_empty() {
                self.error(
                    &place.get("label"),
                    "each run needs a `label` of its own",
                    "add one such as label = \"bolder\"",
                );
            }
            runs.extend(self.settings(&main, &compare.keys, &place).map(|settings| Labelled { label, settings }));
        }
        *self.recent_objectives() = runs.iter().map(|run| run.settings.objective.clone()).collect();
        let complete = runs.len() == 1 + compared.len();
        let (display, faults) = Display::new(&raw.display, &runs.iter().map(|run| &*run.settings).collect::<Vec<_>>());
        for fault in faults.into_iter().filter(|_| complete) {
            self.report(&here.dotted(&fault.key), fault.diagnostic);
        }

        let mut started: Vec<Run> =
            runs.iter().filter(|_| self.is_checking()).map(|run| Run::new(run.settings.clone())).collect();
        let mut notes: Vec<Note> = notes
            .iter()
            .zip(texts)
            .filter_map(|((note, place), text)| self.note(note, text, &runs, &mut started, place))
            .collect();
        notes.sort_by_key(|note| note.step);
        for (index, claim) in cell.expect.iter().flatten().enumerate().filter(|_| complete) {
            self.claim(claim, &runs, &mut started, &place.get("expect").item(index));
        }
        let challenge =
            cell.challenge.as_ref().and_then(|challenge| self.challenge(challenge, &main, &place.get("challenge")));
        Some(Descent { runs, display, notes, challenge })
    }

    fn recent_objectives(&self) -> MutexGuard<'_, Vec<Arc<Objective>>> {
        self.lesson.objectives.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// The settings that a change to `base` gives.
    pub fn settings(&mut self, base: &Settings, keys: &Changes, place: &Place) -> Option<Arc<Settings>> {
        self.report_ignored(&base.keys.with(keys), &[], place);
        self.build(Some(base), keys, &[], place)
    }

    /// Reports each key at this place that has no effect among `all`, nor on any run that inherits it.
    fn report_ignored(&mut self, all: &Changes, heirs: &[&Changes], place: &Place) {
        // Where `data`, the cost or the method is missing or faulty, that is the fault to report.
        let has_cost = all.function.is_some() || (all.model.is_some() && all.data.is_some());
        if !has_cost || self.dropped.iter().any(|dropped| matches!(&**dropped, "method" | "model" | "data")) {
            return;
        }
        for key in Key::names().filter(|key| place.get(key).exists()) {
            if let Some(reason) =
                all.ignores(key).filter(|_| heirs.iter().all(|heir| all.with(heir).ignores(key).is_some()))
            {
                let fault = Diagnostic::error(format!("`{key}` has no effect here: {reason}"));
                self.faults.push(place.get(key).at_key(fault.help("remove it, or add what it needs")));
            }
        }
    }

    /// The settings that some keys give, by themselves or as a change to `base`. `heirs` are the changes that build on them.
    fn build(
        &mut self,
        base: Option<&Settings>,
        keys: &Changes,
        heirs: &[&Changes],
        place: &Place,
    ) -> Option<Arc<Settings>> {
        let all = base.map_or_else(|| keys.clone(), |base| base.keys.with(keys));
        if all.tables().any(|table| self.broken_tables.contains(table)) {
            return None;
        }
        let made = match base {
            Some(base) => base.changed(keys),
            None => Settings::sharing(all, self.lesson.tables.clone(), &self.recent_objectives()),
        };
        let settings = match made {
            Ok(settings) => Arc::new(settings),
            Err(faults) => {
                let spoiled = |key: &str| {
                    self.dropped.iter().any(|dropped| {
                        dropped == key || matches!(&**dropped, "model" | "data" | "target" | "constants")
                    })
                };
                let news: Vec<Fault> = faults.into_iter().filter(|fault| self.intact || !spoiled(&fault.key)).collect();
                news.into_iter().for_each(|fault| self.report(&place.dotted(&fault.key), fault.diagnostic));
                return None;
            }
        };
        let rule_warnings =
            settings.rule().into_iter().flat_map(|rule| &rule.warnings).filter(|_| keys.update.is_some());
        rule_warnings.for_each(|warning| self.report(&place.get("update"), warning.clone()));
        if let Some(warning) = target_in_model(&settings, Diagnostic::warning).filter(|_| keys.model.is_some()) {
            self.report(&place.get("model"), warning);
        }
        let mut unused = keys.unused(&settings.keys);
        for heir in heirs {
            unused.retain(|name| keys.unused(&settings.keys.with(heir)).contains(name));
        }
        for (key, name) in unused {
            // In a change, such a name is a slip that would leave the run as it was.
            let fault = if base.is_some() { Diagnostic::error } else { Diagnostic::warning }(format!(
                "no formula uses `{name}`"
            ));
            let known = base
                .into_iter()
                .flat_map(|base| base.keys.start.iter().chain(&base.keys.constants))
                .flat_map(IndexMap::keys);
            let fault = fault
                .help("use it, or remove it")
                .suggest(name, known.map(String::as_str).filter(|known| *known != name));
            self.faults.push(place.get(key).get(name).at_key(fault));
        }
        Some(settings)
    }

    fn note(
        &mut self,
        raw: &raw::Note,
        text: Prose,
        runs: &[Labelled],
        started: &mut [Run],
        place: &Place,
    ) -> Option<Note> {
        self.warn_of_length(&text, &place.get("text"));
        let when = match &raw.when {
            Some(when) => Some((when.clone(), self.settings(&runs[0].settings, when, &place.get("when"))?)),
            None => None,
        };
        let main = when.as_ref().map_or(&runs[0].settings, |(_, settings)| settings);
        let mut last = runs[1..].iter().map(|run| run.settings.steps).fold(main.steps, u64::max);
        if self.is_checking() && raw.step <= last {
            let mut changed = when.as_ref().map(|(_, settings)| Run::new(settings.clone()));
            let others = started.iter_mut().skip(changed.iter().len());
            let reached = changed.iter_mut().chain(others).map(|run| {
                self.seek(run, raw.step);
                run.step()
            });
            last = reached.max().unwrap_or(last);
        }
        if raw.step > last {
            self.error(
                &place.get("step"),
                format!("this note is never shown: the run ends at step {last}"),
                format!("use a step up to {last}, or let the run go further"),
            );
        }
        Some(Note { step: raw.step, when, text })
    }

    /// Warns of text that does not fit above the charts on an 80×24 screen.
    pub fn warn_of_length(&mut self, text: &Prose, place: &Place) {
        if !self.is_checking() {
            return;
        }
        // Wrapping megabytes only to count their lines would take far more memory than the lesson.
        if text.source().len() > 100_000 {
            let fault = Diagnostic::warning(format!(
                "this takes far more than the {PROSE_ROWS} lines that fit above the charts"
            ));
            return self.faults.push(place.at_key(fault.help("move it to a cell of its own")));
        }
        let [unicode, ascii] =
            [Charset::Unicode, Charset::Ascii].map(|charset| text.lines(PROSE_COLUMNS, charset).len());
        if unicode.max(ascii) > PROSE_ROWS {
            let (rows, set) = if unicode > PROSE_ROWS { (unicode, "") } else { (ascii, " in ASCII") };
            let fault = Diagnostic::warning(format!(
                "this takes {rows} lines at 80×24{set}, where {PROSE_ROWS} fit above the charts"
            ));
            self.faults.push(place.at_key(fault.help("shorten it, or move some of it to a cell of its own")));
        }
    }
}
