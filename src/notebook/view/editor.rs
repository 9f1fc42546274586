//! The list of settings, with the chosen one's meaning or fault under it.

use ratatui::layout::Constraint::{Fill, Length};
use ratatui::layout::{Layout, Rect};
use ratatui::widgets::Clear;

use super::quiz::read_as;
use super::screen::Screen;
use crate::descent::Key;
use crate::notation::{GUTTER, Line, Role, list};
use crate::notebook::descent::{Editor, OpenDescent, RowState};
use crate::notebook::notice::sentence;
use crate::tutor::rule_line_latex;

pub fn render(open: &OpenDescent, editor: &Editor, area: Rect, screen: &mut Screen) {
    let whose = if open.is_comparison() { format!(" of {}", open.own_run().label) } else { String::new() };
    let area = screen.panel(&Line::new(format!("Settings{whose}"), Role::Heading), area);
    let fault = match &editor.state {
        RowState::Refused { fault, .. } => Some(fault),
        _ => editor.field().and_then(|field| field.fault()),
    };
    let typed_line = editor.field().filter(|field| field.is_multiline()).map(|field| field.line_at_cursor());
    let is_tall = area.height > 14;
    let help = match (fault, typed_line.and_then(rule_line_latex)) {
        (Some(fault), _) => Line::new(sentence(fault), Role::Bad),
        (None, Some(latex)) => read_as(&latex, area.width.into(), screen.charset),
        (None, None) => Line::new(meaning(editor, is_tall), Role::Faint),
    };
    // A tall panel is as high as its list, with a blank row before the help.
    let (gap, help_rows) = if is_tall { (1, 6) } else { (0, if area.height > 5 || fault.is_some() { 2 } else { 1 }) };
    let list_rows = (editor.rows.len() as u16).max(10).min(area.height.saturating_sub(gap + help_rows));
    let [list, _, below] = Layout::vertical([Length(list_rows), Length(gap), Fill(1)]).areas(area);
    screen.wrapped(&help, below);

    let label = |index: usize| {
        let (pointer, role) = if index == editor.chosen { ("▸ ", Role::Strong) } else { ("  ", Role::Plain) };
        let name = editor.rows[index].key.replacen('.', " ", 1);
        Line::new(pointer, Role::Focus).and(name, role).fitted(usize::from(area.width) / 2, screen.charset)
    };
    let rows: Vec<Vec<Line>> = (0..editor.rows.len()).map(|index| vec![label(index), value(editor, index)]).collect();
    let label = label(editor.chosen).padded(rows.iter().map(|row| row[0].width()).max().unwrap_or(0) + GUTTER);
    let row = screen.table(&rows, editor.chosen, list);
    let Some(field) = editor.field() else { return };
    // A field of several rows covers the settings under it, and those above it if it must.
    let columns = usize::from(list.width).saturating_sub(label.width() + 3).max(1);
    let rows: usize = field.text().split('\n').map(|line| line.chars().count() / columns + 1).sum();
    let height = rows.min(list.height.into()) as u16;
    let scrollbar = u16::from(editor.rows.len() > list.height.into());
    let area =
        Rect { y: row.y.min(list.bottom() - height), height, width: list.width.saturating_sub(scrollbar), ..list };
    screen.frame.render_widget(Clear, area);
    // Text that would not fit beside the list's widest name stands beside its own.
    screen.field(&if rows > height.into() { label.trimmed().and("  ", Role::Plain) } else { label }, field, area);
}

fn value(editor: &Editor, index: usize) -> Line {
    let (row, is_chosen) = (&editor.rows[index], index == editor.chosen);
    let text = row.shown().lines().take(20).collect::<Vec<_>>().join("; ");
    match &editor.state {
        _ if !is_chosen => Line::new(text, if row.text.is_empty() { Role::Faint } else { Role::Code }),
        RowState::Refused { value, .. } => Line::new(value, Role::Fault),
        _ => Line::new(text, Role::Selected),
    }
}

/// What the chosen setting means, and the words that it takes. A low panel has room for only one of the two.
fn meaning(editor: &Editor, is_tall: bool) -> String {
    let meaning = Key::find(&editor.row().key).map(|key| key.meaning.replace('`', "")).unwrap_or_default();
    match editor.row().choices() {
        choices if choices.is_empty() => meaning,
        choices if is_tall => format!("{meaning} Choose from {}.", list(choices, "and")),
        choices if editor.row().takes_only_words() => format!("Choose from {}.", list(choices, "and")),
        choices => format!("Type {}.", list(choices.into_iter().chain(["a formula".to_owned()]), "or")),
    }
}
