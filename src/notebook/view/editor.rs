//! The list of settings, with the chosen one's meaning or fault under it.

use super::{Room, Screen};
use crate::descent::Changes;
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
    let meaning = meaning(editor.key(), experiment.settings().names().last().map_or("w", String::as_str));
    let words = fault.map_or_else(|| Line::new(meaning, Role::Faint), |fault| Line::new(sentence(fault), Role::Bad));
    screen.lines.extend(room.paragraph(&words, below));
    screen.lines.resize(room.rows, Line::default());
    screen
}

/// A setting in a learner's words.
fn meaning(key: &str, parameter: &str) -> String {
    let choices = Changes::choices(key);
    let words = match key.split('.').next().unwrap_or(key) {
        "rate" => {
            "Each step is the slope times this. Type a number, or a formula in t, the steps taken so far, such as 1/(t + 10)."
        }
        "steps" => "The most steps that the run takes.",
        "start" => "Where this parameter starts.",
        "function" => "The cost, as a formula. Press Enter to edit it, or just type a new one.",
        "model" => "Each row's prediction, as a formula. Press Enter to edit it, or just type a new one.",
        "constants" => "A number that the formulas use.",
        "method" => "The update rule.",
        "momentum" => "The share of the velocity that each step keeps, from 0 to just under 1.",
        "smoothing" => "The share of the mean squared gradient that each step keeps, from 0 to just under 1.",
        "epsilon" => "A small number that keeps the method from dividing by 0.",
        "standardize" => "Whether each column is shifted and scaled to mean 0 and standard deviation 1.",
        "batch" => "The rows that each step uses: a number, or all.",
        "order" => "How each batch's rows are chosen.",
        "seed" => "A whole number that picks the random order of the rows.",
        "loss" => "What a wrong prediction costs.",
        "reduce" => "How the rows' losses become one cost.",
        "penalty" => &format!(
            "A formula that is added to the cost, or none. 0.1*{parameter}^2 charges for size, and so keeps it small."
        ),
        "tolerance" => "The run stops at a step shorter than this. With none it uses all of its steps.",
        "target" => "The column, or formula over columns, that the model should predict.",
        "bounds" => "The range that this parameter is kept in, such as 0..inf, or none.",
        _ => "The name of one of the lesson's tables.",
    };
    if choices.is_empty() { words.to_owned() } else { format!("{words} Space goes through {}.", list(choices, "and")) }
}
