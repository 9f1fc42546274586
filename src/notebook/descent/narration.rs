//! What stands above the charts: the cell's text, a note or a hint.

use super::state::OpenDescent;
use crate::descent::Settings;
use crate::notebook::notice::Notice;
use crate::notebook::response::Response;
use crate::prose::Prose;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Narration {
    /// The cell's own.
    Text,
    Note(usize),
    Hint(usize),
}

/// Whether a note on the one set of settings suits the other: they differ at most in the spaces in their formulas.
pub(super) fn is_alike(first: &Settings, second: &Settings) -> bool {
    // Writing out a large array is slow, and this is asked for each frame.
    if first.start() != second.start() {
        return false;
    }
    let [first, second] = [first, second].map(|settings| {
        let mut entries = settings.spelled_out().entries();
        entries.values_mut().for_each(|text| *text = text.trim().replace(' ', "").replace('\n', ";"));
        entries
    });
    first == second
}

impl OpenDescent {
    /// A hint if one was asked for, or else the latest note that the runs have reached.
    pub fn narration(&self) -> Narration {
        let note = self.notes_reached().pop().or(self.last_note.filter(|_| self.mode.is_adjusting()));
        self.hint.map(Narration::Hint).or(note.map(Narration::Note)).unwrap_or(Narration::Text)
    }

    /// The words of that narration, given the cell's own.
    pub fn prose<'a>(&'a self, text: &'a Prose) -> &'a Prose {
        match self.narration() {
            Narration::Text => text,
            Narration::Note(note) => &self.descent.notes[note].text,
            Narration::Hint(hint) => &self.hints[hint],
        }
    }

    /// The indices of the notes that were written for the present settings, in the order of their steps.
    fn notes(&self) -> Vec<usize> {
        let applies = |note: &usize| match &self.descent.notes[*note].when {
            Some((_, settings)) => is_alike(settings, self.runs.main().settings()),
            None => !self.is_changed(),
        };
        (0..self.descent.notes.len()).filter(applies).collect()
    }

    fn notes_reached(&self) -> Vec<usize> {
        let mut notes = self.notes();
        notes.retain(|note| self.descent.notes[*note].step <= self.runs.reached());
        notes
    }

    /// The notes that a jump has passed over, and that have not been on the screen since.
    pub fn notes_missed(&self) -> Vec<usize> {
        let mut notes = self.notes_reached();
        // Of two notes for one step, only the later is ever shown.
        notes.reverse();
        notes.dedup_by_key(|note| self.descent.notes[*note].step);
        notes.into_iter().skip(1).rev().filter(|note| !self.notes_seen.contains(note)).collect()
    }

    pub(super) fn mark_note_as_seen(&mut self) {
        self.last_note = if let Narration::Note(note) = self.narration() { Some(note) } else { None };
        self.notes_seen.extend(self.last_note);
    }

    /// A note speaks of its own step, so the runs go there: to the first note that was missed, or else to the next one,
    /// or from the last one back to the first.
    pub(super) fn next_note(&mut self) -> Response {
        let (notes, step_of) = (self.notes(), |note: usize| self.descent.notes[note].step);
        let later = notes.iter().copied().find(|note| step_of(*note) > self.runs.reached() && !self.runs.is_at_end());
        let next = self.notes_missed().first().copied().or(later).or(notes.first().copied());
        let Some(step) = next.map(step_of) else { return Notice::NoNotes.into() };
        self.hint = None;
        self.player.pause();
        self.go_to(step);
        Response::Handled
    }

    /// Goes round the hints, the solution and the cell's own text.
    pub(super) fn next_hint(&mut self) -> Response {
        let Some(challenge) = &self.descent.challenge else { return Notice::NoChallenge.into() };
        self.hint = self.hint.map_or(Some(0), |hint| (hint < challenge.hints.len()).then_some(hint + 1));
        let history = &mut self.record.history;
        match self.hint {
            Some(hint) if hint < challenge.hints.len() => history.give_hints(hint + 1),
            Some(_) => history.show(),
            None => {}
        }
        Response::Handled
    }
}
