//! The editor's keys. A typed value is applied when it is confirmed; a nudged one at once.

use super::editor::{Editor, RowState};
use super::mode::Mode;
use super::nudge::Spacing;
use super::state::OpenDescent;
use crate::descent::{Changes, Fault, word};
use crate::diagnostic::Diagnostic;
use crate::lesson::with_new_parameters;
use crate::notation::exact;
use crate::notebook::command::{Action, CANCEL, CONFIRM};
use crate::notebook::key::Key;
use crate::notebook::notice::Notice;
use crate::notebook::response::Response;

impl OpenDescent {
    pub(super) fn open_editor(&mut self) -> Response {
        self.enter_mode(Mode::Editing(Box::new(self.new_editor())));
        Response::Handled
    }

    fn new_editor(&self) -> Editor {
        // The rule is part of the working, unless it is what a challenge asks for.
        let is_rule_hidden = self.hidden().working && self.descent.challenge.is_none();
        let mut editor = Editor::new(self.settings(), |key| self.allows(key) && !(key == "update" && is_rule_hidden));
        for row in editor.rows.iter_mut().filter(|row| row.key == "update" && self.withholds(self.settings())) {
            (row.text, row.summary) = (String::new(), Some("yours to write".to_owned()));
        }
        editor
    }

    /// Lists the settings as they are now, and stays on the same row.
    fn refresh_editor(&mut self, state: RowState) {
        let mut new = self.new_editor();
        let Mode::Editing(editor) = &mut self.mode else { return };
        new.chosen = new.rows.iter().position(|row| row.key == editor.row().key).unwrap_or(0);
        **editor = Editor { state, ..new };
    }

    pub(super) fn editor_key(&mut self, key: Key) -> Response {
        let Mode::Editing(editor) = &mut self.mode else { return Response::Ignored };
        let rows = match key {
            Key::Down | Key::Tab => 1,
            Key::Up | Key::BackTab => -1,
            _ => 0,
        };
        match (key, &mut editor.state) {
            (CANCEL, _) | (CONFIRM, RowState::Nudged(_)) => self.mode = Mode::Stepping,
            (CONFIRM, RowState::Typing(_)) => return self.apply_field(None),
            (_, RowState::Typing(field)) => {
                if !field.key(key) && rows != 0 {
                    return self.apply_field(Some(rows));
                }
            }
            _ if rows != 0 => {
                editor.move_by(rows);
                self.was_sliding = false;
            }
            _ => self.row_key(key),
        }
        Response::Handled
    }

    /// A key on the chosen row, while no field is open.
    fn row_key(&mut self, key: Key) {
        let Mode::Editing(editor) = &mut self.mode else { return };
        let (row, is_step) = (editor.row(), key == Key::Char(' '));
        match key {
            Key::Left | Key::Right if row.can_be_nudged() => self.nudge(key == Key::Right),
            _ if is_step && !row.choices().is_empty() => self.nudge(true),
            CONFIRM if row.takes_only_words() => self.nudge(true),
            _ if is_step || key == CONFIRM => _ = editor.start_typing(true),
            // A letter or a digit replaces the value, and a key that moves or deletes starts from it.
            Key::Char(_) => _ = editor.start_typing(false).map(|field| field.key(key)),
            _ if Action::of(key) == Some(Action::Finish) => self.go_to(u64::MAX),
            _ if Action::of(key) == Some(Action::Start) => self.go_to(0),
            Key::PageDown => editor.move_by((editor.rows.len() - 1 - editor.chosen).min(5) as isize),
            Key::PageUp => editor.move_by(-(editor.chosen.min(5) as isize)),
            _ => _ = editor.start_typing(true).map(|field| field.key(key)),
        }
    }

    /// Makes the change in the field, and then closes the editor or moves on by a row.
    fn apply_field(&mut self, then_move: Option<isize>) -> Response {
        let Mode::Editing(editor) = &self.mode else { return Response::Ignored };
        let (row, text) = (editor.row(), editor.field().map_or("", |field| field.text()).to_owned());
        let old_names: Vec<String> = self.settings().parameters().iter().map(|own| own.name.clone()).collect();
        // A built-in rule or loss stays built in if its text is left as it was.
        let outcome = if text == row.text { Ok(()) } else { self.set(&row.key.clone(), &text) };
        match (outcome, then_move) {
            (Err(fault), _) => self.mode.field().into_iter().for_each(|field| field.set_fault(fault.clone())),
            (Ok(()), None) => self.mode = Mode::Stepping,
            (Ok(()), Some(rows)) => {
                self.refresh_editor(RowState::Idle);
                if let Mode::Editing(editor) = &mut self.mode {
                    editor.move_by(rows);
                }
            }
        }
        let names = self.settings().parameters().iter().map(|own| own.name.clone());
        let new_names: Vec<String> = names.filter(|name| !old_names.contains(name)).collect();
        if new_names.is_empty() { Response::Handled } else { Notice::NewParameters(new_names).into() }
    }

    /// Sets one key from its text. The fault has a place only if that is in this text.
    fn set(&mut self, key: &str, text: &str) -> Result<(), Diagnostic> {
        let changes = with_new_parameters(self.settings(), Changes::typed(key, text)?);
        self.change(&changes).map_err(|Fault { key: faulty, diagnostic }| {
            let span = diagnostic.span.clone().filter(|_| faulty == key && diagnostic.source.is_none());
            Diagnostic { span, ..diagnostic }
        })
    }

    /// Gives the chosen row its next value, or the one before.
    fn nudge(&mut self, is_up: bool) {
        let Mode::Editing(editor) = &self.mode else { return };
        let (key, was_at_end) = (editor.row().key.clone(), self.runs.is_at_end());
        let (mut value, mut spacing) = self.next_value(editor, is_up);
        let old_value = editor.row().text.parse::<f64>();
        if let Mode::Editing(editor) = &mut self.mode {
            editor.state = RowState::Nudged(spacing);
        }
        let mut outcome = self.set(&key, &value);
        // A constant that gives a shape takes only whole numbers.
        if let (Err(_), Some(Spacing::Even(..1.0)), Ok(old)) = (&outcome, spacing, old_value)
            && key.starts_with("constants.")
            && let whole = exact(Spacing::Even(1.0).next(old, is_up))
            && self.set(&key, &whole).is_ok()
        {
            (outcome, value, spacing) = (Ok(()), whole, Some(Spacing::Even(1.0)));
        }
        if key == "steps" && was_at_end {
            self.go_to(u64::MAX);
        }
        self.refresh_editor(
            outcome.map_or_else(|fault| RowState::Refused { value, fault }, |()| RowState::Nudged(spacing)),
        );
    }

    /// The text that a nudge gives, and the spacing to keep to for the next one.
    fn next_value(&self, editor: &Editor, is_up: bool) -> (String, Option<Spacing>) {
        let (row, settings) = (editor.row(), self.settings());
        let choices = row.choices();
        if !choices.is_empty() {
            let current = if let RowState::Refused { value, .. } = &editor.state { value } else { row.shown() };
            let by = if is_up { 1 } else { choices.len() - 1 };
            let next = choices.iter().position(|choice| choice == current).map_or(0, |index| index + by);
            return (choices[next % choices.len()].clone(), None);
        }
        let all_rows = settings.objective.rows().filter(|_| row.key == "batch").map(|rows| rows as f64);
        let Some(value) = row.text.parse().ok().or(all_rows) else {
            return (settings.keys.rate.as_ref().map(|rate| word(&rate.moved(is_up))).unwrap_or_default(), None);
        };
        let spacing = match editor.state {
            RowState::Nudged(Some(spacing)) => spacing,
            _ => Spacing::of(&row.key, value, settings),
        };
        let next = spacing.next(value, is_up);
        (if all_rows.is_some_and(|rows| next >= rows) { "all".to_owned() } else { exact(next) }, Some(spacing))
    }
}
