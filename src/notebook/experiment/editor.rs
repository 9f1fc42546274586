//! The list of settings that `e` opens.

use super::{Experiment, Mode};
use crate::descent::{self, Changes, Fault};
use crate::lesson::with_new_parameters;
use crate::notation::list;
use crate::notebook::field::Field;
use crate::notebook::{Key, Reply, say};

pub struct Editor {
    /// Each key or part that may be changed, with its value.
    pub rows: Vec<(String, String)>,
    pub chosen: usize,
    /// The chosen row's new value, once the learner has started on it.
    pub field: Option<Field>,
}

impl Editor {
    pub fn new(experiment: &Experiment) -> Self {
        let settings = experiment.settings();
        let mut entries = settings.spelled_out().entries();
        entries.extend(settings.update_text().map(|text| ("update".to_owned(), text.trim().replace('\n', "; "))));
        entries.entry("method".to_owned()).or_insert_with(|| "your own".to_owned());
        let bounds = settings.parameters().iter().map(|own| format!("bounds.{}", own.name));
        for key in ["penalty", "tolerance"].map(str::to_owned).into_iter().chain(bounds) {
            let value = entries.entry(key).or_default();
            if matches!(value.as_str(), "" | "0" | "-inf..inf") {
                "none".clone_into(value);
            }
        }
        let mut rows: Vec<(String, String)> =
            entries.into_iter().filter(|(key, _)| key != "data" || settings.tables.len() > 1).collect();
        if rows.iter().any(|(key, _)| experiment.permit(key).is_ok()) {
            rows.retain(|(key, _)| experiment.permit(key).is_ok());
        }
        rows.sort_by_key(|(key, _)| descent::Key::find(key).map(|key| key.rank));
        Self { rows, chosen: 0, field: None }
    }

    pub fn key(&self) -> &str {
        &self.rows[self.chosen].0
    }

    fn choices(&self) -> Vec<String> {
        descent::Key::find(self.key()).map_or_else(Vec::new, |key| (key.choices)())
    }

    /// Moves to the next of the words that the chosen row takes, and says whether it takes words.
    fn cycle(&mut self, by: isize) -> bool {
        let choices = self.choices();
        let current = self.field.as_ref().map_or(self.rows[self.chosen].1.as_str(), Field::text);
        let index = choices
            .iter()
            .position(|choice| choice == current)
            .map_or(0, |index| (index as isize + by).rem_euclid(choices.len() as isize));
        choices.get(index as usize).map(|choice| self.field = Some(Field::new(choice))).is_some()
    }
}

impl Experiment {
    pub(super) fn editor_key(&mut self, key: Key) -> Reply {
        let Mode::Editing(editor) = &mut self.mode else { return Reply::Pass };
        let (count, takes_words) = (editor.rows.len(), !editor.choices().is_empty());
        match (key, editor.field.is_some()) {
            (Key::Esc, _) => self.mode = Mode::Stepping,
            (Key::Enter, true) => return self.apply(None),
            (Key::Down | Key::Tab, true) => return self.apply(Some(1)),
            (Key::Up | Key::BackTab, true) => return self.apply(Some(-1)),
            (Key::Down | Key::Tab, false) => editor.chosen = (editor.chosen + 1) % count,
            (Key::Up | Key::BackTab, false) => editor.chosen = (editor.chosen + count - 1) % count,
            (Key::Left | Key::Right | Key::Enter | Key::Char(' '), _) if takes_words => {
                editor.cycle(if key == Key::Left { -1 } else { 1 });
            }
            // Typing replaces the value, and any other key for a field starts from it.
            (_, false) => {
                let mut field = if matches!(key, Key::Char(first) if first != ' ') {
                    Field::default()
                } else {
                    Field::new(&editor.rows[editor.chosen].1)
                };
                editor.field = (matches!(key, Key::Enter | Key::Char(' ')) || field.key(key)).then_some(field);
            }
            (_, true) => {
                editor.field.as_mut().map(|field| field.key(key));
            }
        }
        Reply::Done
    }

    /// Makes the change in the field, and then closes the editor or moves on by a row.
    fn apply(&mut self, then: Option<isize>) -> Reply {
        let Mode::Editing(editor @ Editor { field: Some(field), .. }) = &self.mode else { return Reply::Pass };
        let (key, names) = (editor.key().to_owned(), self.settings().names().to_vec());
        let typed = Changes::typed(&key, field.text()).map_err(|fault| Fault::new(&key, fault));
        let outcome = typed.and_then(|changes| self.change(&with_new_parameters(self.settings(), changes)));
        if let Err(Fault { key: faulty, mut diagnostic }) = outcome {
            diagnostic.span = diagnostic.span.filter(|_| faulty == key && diagnostic.source.is_none());
            self.field().into_iter().for_each(|field| field.fault = Some(diagnostic.clone()));
            return Reply::Done;
        }
        self.mode = then.map_or(Mode::Stepping, |by| {
            let mut editor = Editor::new(self);
            let here = editor.rows.iter().position(|(row, _)| *row == key).unwrap_or(0);
            editor.chosen = (here as isize + by).rem_euclid(editor.rows.len() as isize) as usize;
            Mode::Editing(editor)
        });
        let new: Vec<&String> = self.settings().names().iter().filter(|name| !names.contains(name)).collect();
        if new.is_empty() {
            Reply::Done
        } else {
            say(format!("New parameter: {}. e sets where it starts.", list(new, "and")))
        }
    }
}
