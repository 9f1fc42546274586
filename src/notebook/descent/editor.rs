//! The editor's list of settings, and what is being done to the chosen one.

use std::collections::HashMap;

use super::nudge::Spacing;
use crate::descent::{Changes, Given, Key, LossKey, Settings};
use crate::diagnostic::Diagnostic;
use crate::notebook::field::Field;

/// An array of more numbers than this is shown by its shape, and is replaced whole.
const MOST_LISTED: usize = 100;

pub struct Editor {
    /// At least one.
    pub rows: Vec<Row>,
    pub chosen: usize,
    pub state: RowState,
}

/// A key, or a part of one such as `start.x`.
pub struct Row {
    pub key: String,
    /// What typing starts from.
    pub text: String,
    /// What the list shows, where that is not the text.
    pub summary: Option<String>,
}

pub enum RowState {
    Idle,
    /// The arrows have been moving its number.
    Nudged(Option<Spacing>),
    /// They have come to a value that cannot be used. The next press goes on from that.
    Refused {
        value: String,
        fault: Diagnostic,
    },
    Typing(Field),
}

impl Editor {
    /// It lists the settings that the learner is allowed to change.
    pub fn new(settings: &Settings, allows: impl Fn(&str) -> bool) -> Self {
        let mut rows = rows(settings);
        if rows.iter().any(|row| allows(&row.key)) {
            rows.retain(|row| allows(&row.key));
        }
        Self { rows, chosen: 0, state: RowState::Idle }
    }

    pub fn row(&self) -> &Row {
        &self.rows[self.chosen]
    }

    pub fn field(&self) -> Option<&Field> {
        if let RowState::Typing(field) = &self.state { Some(field) } else { None }
    }

    pub fn is_nudging(&self) -> bool {
        matches!(self.state, RowState::Nudged(_) | RowState::Refused { .. })
    }

    /// Goes up or down the list, and round at its ends.
    pub fn move_by(&mut self, rows: isize) {
        self.chosen = (self.chosen as isize + rows).rem_euclid(self.rows.len() as isize) as usize;
        self.state = RowState::Idle;
    }

    /// The chosen row's field. One that is not yet open starts from the row's text, or else empty.
    pub fn start_typing(&mut self, keeps_text: bool) -> Option<&mut Field> {
        if self.field().is_none() {
            let text = if keeps_text { &self.row().text } else { "" };
            let field = if self.row().key == "update" { Field::multiline(text) } else { Field::new(text) };
            self.state = RowState::Typing(field);
        }
        if let RowState::Typing(field) = &mut self.state { Some(field) } else { None }
    }
}

impl Row {
    fn new(key: &str, text: &str, summary: Option<&str>) -> Self {
        Self { key: key.to_owned(), text: text.to_owned(), summary: summary.map(str::to_owned) }
    }

    pub fn shown(&self) -> &str {
        self.summary.as_ref().unwrap_or(&self.text)
    }

    /// The words that it takes.
    pub fn choices(&self) -> Vec<String> {
        Key::find(&self.key).map_or_else(Vec::new, |key| (key.choices)())
    }

    /// Whether it takes nothing but those words.
    pub fn takes_only_words(&self) -> bool {
        !self.choices().is_empty() && self.key != "loss"
    }

    /// Whether the arrow keys change it.
    pub fn can_be_nudged(&self) -> bool {
        let is_formula =
            matches!(Key::find(&self.key).map(|key| key.name), Some("function" | "model" | "define" | "target"));
        let is_number = self.text.parse::<f64>().is_ok() && !is_formula;
        is_number || !self.choices().is_empty() || matches!(&*self.key, "rate" | "batch")
    }
}

/// Every setting that has an effect or could be given one, with those that a learner is likeliest to change first.
fn rows(settings: &Settings) -> Vec<Row> {
    let mut keys = settings.spelled_out();
    let long_lists = take_long_lists(settings, &mut keys);
    let mut rows = Vec::new();
    for (key, text) in keys.entries() {
        let summary = long_lists.get(&key).map(String::as_str);
        rows.push(match (key.as_str(), &keys.loss) {
            ("data", _) if settings.tables.len() == 1 => continue,
            ("update", _) => continue,
            ("loss", Some(named @ LossKey::Named(_))) => Row::new(&key, named.formula(), Some(&text)),
            (_, _) if matches!(text.as_str(), "0" | "-inf..inf") && is_optional(&key) => {
                Row::new(&key, "", Some("none"))
            }
            _ => Row::new(&key, &text, summary),
        });
    }
    rows.extend(settings.update_text().map(|text| Row::new("update", text.trim(), None)));

    let bounds = settings.parameters().iter().map(|own| (format!("bounds.{}", own.name), "none"));
    let unset =
        [("method", "your own"), ("penalty", "none"), ("tolerance", "none")].map(|(key, word)| (key.to_owned(), word));
    for (key, word) in unset.into_iter().chain(bounds) {
        if rows.iter().all(|row| row.key != key) {
            rows.push(Row::new(&key, "", Some(word)));
        }
    }
    // The seed belongs with the start that it draws.
    let ranked_as = |key| if key == "seed" && settings.keys.has_drawn_start() { "start" } else { key };
    rows.sort_by_key(|row| Key::find(&row.key).and_then(|key| Key::find(ranked_as(key.name))).map(|key| key.rank));
    rows.extend(["constants", "define"].map(|key| Row::new(key, "", Some("add one, as name = value"))));
    rows
}

/// Empties each long list in the keys, since it is slow to write out, and returns its shape in words.
fn take_long_lists(settings: &Settings, keys: &mut Changes) -> HashMap<String, String> {
    let starts = settings.parameters().iter().map(|own| ("start", &own.name, own.shape));
    let constants = settings.constants.iter().map(|(name, value)| ("constants", name, value.shape));
    let mut shapes = HashMap::new();
    for (key, name, shape) in starts.chain(constants).filter(|(.., shape)| shape.size() > MOST_LISTED) {
        let values = if key == "start" { &mut keys.start } else { &mut keys.constants };
        if let Some(list @ Given::List(_)) = values.as_mut().and_then(|values| values.get_mut(name)) {
            *list = Given::Formula(String::new());
            shapes.insert(format!("{key}.{name}"), format!("{shape} numbers"));
        }
    }
    shapes
}

fn is_optional(key: &str) -> bool {
    Key::find(key).is_some_and(|key| key.off.is_some())
}
