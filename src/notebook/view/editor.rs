//! The list of settings, with the chosen one's meaning or fault under it.

use super::{Room, Screen};
use crate::descent::Key;
use crate::notation::{Line, Role, list, width};
use crate::notebook::experiment::{Editor, Experiment, sentence};

pub(super) fn draw(experiment: &Experiment, editor: &Editor, room: Room) -> Screen {
    let of_run = Some(&experiment.descent.runs)
        .filter(|runs| runs.len() > 1)
        .map(|runs| format!(" of {}", runs[experiment.runs.focus].label));
    let heading = Line::new(format!("Settings{}", of_run.unwrap_or_default()), Role::Heading)
        .and("  Type a new value and press Enter.", Role::Plain);
    let spaced = usize::from(room.rows > 12);
    let mut screen = Screen::of(vec![Line::default(); spaced]);
    screen.lines.push(heading.fitted(room.columns, room.charset));

    let below = 2 + usize::from(room.columns < 70);
    let visible = room.rows.saturating_sub(screen.lines.len() + below + spaced).max(1);
    let first = editor.chosen.saturating_sub(visible.saturating_sub(2)).min(editor.rows.len().saturating_sub(visible));
    let name = |key: &str| room.charset.spell(&key.replacen('.', " ", 1)).into_owned();
    let names = editor.rows.iter().map(|(key, _)| width(&name(key))).max().unwrap_or(0).min(room.columns / 2);
    let mut rows = Screen::of(Vec::new());
    for (index, (key, value)) in editor.rows.iter().enumerate() {
        let chosen = index == editor.chosen;
        let label = Line::new(if chosen { "▸ " } else { "  " }, Role::Focus)
            .and(name(key), if chosen { Role::Strong } else { Role::Plain });
        let label = label.fitted(names + 2, room.charset).padded(names + 4);
        match editor.field.as_ref().filter(|_| chosen) {
            Some(field) => rows.push_field(field.line(label, room.columns, room.charset)),
            None => rows.lines.push(
                label.and(value, if chosen { Role::Selected } else { Role::Code }).fitted(room.columns, room.charset),
            ),
        }
    }
    screen.append(rows.window(first, visible, room));
    screen.lines.extend(vec![Line::default(); spaced]);

    let fault = editor.field.as_ref().and_then(|field| field.fault.as_ref());
    let meaning = meaning(editor.key());
    let words = fault.map_or_else(|| Line::new(meaning, Role::Faint), |fault| Line::new(sentence(fault), Role::Bad));
    screen.lines.extend(room.paragraph(&words, below));
    screen.lines.resize(room.rows, Line::default());
    screen
}

/// What a setting means, and the words that it takes.
fn meaning(key: &str) -> String {
    let Some(key) = Key::find(key) else { return String::new() };
    match (key.choices)() {
        choices if choices.is_empty() => key.meaning.replace('`', ""),
        choices => format!("{} Space goes through {}.", key.meaning.replace('`', ""), list(choices, "and")),
    }
}
