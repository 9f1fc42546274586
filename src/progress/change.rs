//! Changes to a learner's progress. Each says only what one terminal did, so that it can be applied on top of whatever
//! other terminals have saved.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use serde::{Deserialize, Serialize};
use toml::{Table, Value};

use super::identity::Identity;
use super::record::{CellState, History, LessonRecord, Place, Practice, Time};

/// All of a learner's progress, in every course.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Progress {
    /// The digests of the records of format 1 that have been taken in, for as long as their files are there.
    #[serde(skip_serializing_if = "BTreeSet::is_empty")]
    pub migrated: BTreeSet<u32>,
    /// By a key that means nothing in itself: each record's identity says whose it is.
    pub lessons: BTreeMap<String, LessonRecord>,
}

/// Names a lesson's record, with what is needed to start it if it does not exist.
#[derive(Clone, Debug, PartialEq)]
pub struct RecordRef {
    pub key: String,
    pub(super) identity: Identity,
    /// The record's [`LessonRecord::resets`] when it was read.
    pub resets: u32,
}

#[derive(Clone, Debug)]
pub struct Change {
    pub record: Arc<RecordRef>,
    pub at: Time,
    pub edit: Edit,
}

#[derive(Clone, Debug)]
pub enum Edit {
    /// The learner has come to a cell.
    Visit {
        place: Place,
        is_last: bool,
    },
    /// Only what differs between the two is changed.
    State {
        cell: String,
        before: CellState,
        after: CellState,
    },
    History {
        cell: String,
        history: History,
    },
    /// The exercise has been asked in a round of practice.
    Practise {
        cell: String,
        practice: Practice,
    },
    /// The lesson has been edited, renamed or moved, and the record takes its new identity.
    Identify,
    /// The record takes in one of format 1, which has this digest.
    Migrate {
        digest: u32,
        old: Box<LessonRecord>,
    },
    Reset,
}

impl Change {
    pub fn new(record: &Arc<RecordRef>, edit: Edit) -> Self {
        Self { record: record.clone(), at: Time::now(), edit }
    }

    /// Makes this change include the next, if both only move the same cell's state on. Says whether it did.
    pub(super) fn extend(&mut self, next: &Self) -> bool {
        let (Edit::State { cell, after, .. }, Edit::State { cell: next_cell, before, after: next_after }) =
            (&mut self.edit, &next.edit)
        else {
            return false;
        };
        let follows = self.record == next.record && cell == next_cell && after == before;
        if follows {
            (*after, self.at) = (next_after.clone(), next.at);
        }
        follows
    }
}

impl Progress {
    pub fn apply(&mut self, change: &Change) {
        let RecordRef { key, identity, resets } = &*change.record;
        let fresh = |resets| LessonRecord { identity: identity.clone(), resets, ..LessonRecord::default() };
        let record = self.lessons.entry(key.clone()).or_insert_with(|| fresh(*resets));
        match &change.edit {
            Edit::Identify => record.identity = identity.clone(),
            Edit::Reset => *record = fresh(record.resets.saturating_add(1)),
            Edit::Migrate { digest, old } => {
                self.migrated.insert(*digest);
                if record.resets == 0 {
                    record.take_in(old);
                }
            }
            // Practice leaves the learner in the lesson that they were in.
            edit @ Edit::Practise { .. } if record.resets == *resets => record.apply(edit),
            edit if record.resets == *resets => {
                record.active = record.active.max(change.at);
                record.apply(edit);
                if let Edit::History { cell, history: History { hints: 1.., .. } } = edit {
                    record.cells.entry(cell.clone()).or_default().history.hinted.get_or_insert(change.at);
                }
            }
            _ => {}
        }
    }
}

impl LessonRecord {
    /// Applies something that the learner did in the notebook.
    pub fn apply(&mut self, edit: &Edit) {
        match edit {
            Edit::Visit { place, is_last } => {
                self.place = Some(place.clone());
                self.finished |= is_last;
            }
            Edit::State { cell, before, after } => {
                let state = &mut self.cells.entry(cell.clone()).or_default().state;
                *state = merged(before, after, state).unwrap_or_else(|| after.clone());
            }
            Edit::History { cell, history } => self.cells.entry(cell.clone()).or_default().history.merge(history),
            Edit::Practise { cell, practice } => self.cells.entry(cell.clone()).or_default().practice = Some(*practice),
            Edit::Identify | Edit::Migrate { .. } | Edit::Reset => {}
        }
    }

    /// Adds an older record of the same lesson. Where both have a place or a cell's state, this one's stays.
    fn take_in(&mut self, old: &Self) {
        self.place = self.place.take().or_else(|| old.place.clone());
        self.finished |= old.finished;
        self.active = self.active.max(old.active);
        for (key, cell) in &old.cells {
            self.cells.entry(key.clone()).or_insert_with(|| cell.clone()).history.merge(&cell.history);
        }
    }
}

/// `saved` with what has changed from `before` to `after`, down to single settings such as one parameter's start.
fn merged(before: &CellState, after: &CellState, saved: &CellState) -> Option<CellState> {
    if saved == before {
        return Some(after.clone());
    }
    let mut saved = Table::try_from(saved).ok()?;
    apply_differences(&Table::try_from(before).ok()?, &Table::try_from(after).ok()?, &mut saved);
    saved.try_into().ok()
}

fn apply_differences(before: &Table, after: &Table, saved: &mut Table) {
    let empty = Table::new();
    let removed = before.keys().filter(|key| !after.contains_key(*key));
    for key in after.keys().chain(removed).filter(|key| before.get(*key) != after.get(*key)) {
        let [old, new] = [before, after].map(|table| table.get(key).and_then(Value::as_table).unwrap_or(&empty));
        let is_gone = match (saved.get_mut(key), after.get(key)) {
            (Some(Value::Table(part)), None | Some(Value::Table(_))) => {
                apply_differences(old, new, part);
                part.is_empty()
            }
            (None, Some(Value::Table(_))) => {
                let mut part = Table::new();
                apply_differences(old, new, &mut part);
                let is_empty = part.is_empty();
                saved.insert(key.clone(), part.into());
                is_empty
            }
            (_, Some(value)) => {
                saved.insert(key.clone(), value.clone());
                false
            }
            (_, None) => true,
        };
        if is_gone {
            saved.remove(key);
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn state(text: &str) -> CellState {
        toml::from_str(text).unwrap()
    }

    #[test]
    fn a_change_touches_only_what_its_terminal_changed() {
        // Before, after, what another terminal has saved meanwhile, and the result.
        let cases = [
            ["", "step = 1", "step = 5\nchanges.main.rate = 0.3", "step = 1\nchanges.main.rate = 0.3"],
            ["", "changes.main.start.x = 2", "changes.main.start.y = 3", "changes.main.start = { x = 2, y = 3 }"],
            ["", "changes.main.rate = 1", "changes.main.rate = 0.3", "changes.main.rate = 1"],
            ["changes.main.rate = 1", "", "changes.main = { rate = 1, steps = 7 }", "changes.main.steps = 7"],
            ["changes.main.rate = 1", "", "step = 2\nchanges.main.rate = 1", "step = 2"],
            ["changes.main.rate = 1", "changes.main = { rate = 1, steps = 7 }", "", "changes.main.steps = 7"],
        ];
        for case in cases {
            let [before, after, saved, result] = case.map(state);
            assert_eq!(merged(&before, &after, &saved), Some(result), "{case:?}");
        }
    }

    #[test]
    fn a_change_made_before_a_reset_is_not_applied_after_it() {
        let record = Arc::new(RecordRef { key: "a".to_owned(), identity: Identity::default(), resets: 0 });
        let mut progress = Progress::default();
        progress.apply(&Change::new(&record, Edit::Reset));
        progress.apply(&Change::new(&record, Edit::Visit { place: Place::default(), is_last: true }));
        assert_eq!((&progress.lessons["a"].place, progress.lessons["a"].finished), (&None, false));
    }
}
