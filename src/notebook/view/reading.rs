//! A cell of prose or a quiz, with its neighbours faint above and below it.

use ratatui::layout::Constraint::{Fill, Length};
use ratatui::layout::{Layout, Rect};
use ratatui::symbols::border;
use ratatui::widgets::{Block, Borders};

use super::layout::{MARGIN, indented, prose_columns};
use super::quiz;
use super::screen::Screen;
use crate::notation::{Line, Role};
use crate::notebook::command::Action;
use crate::notebook::state::Notebook;

/// A quiz grows downward as it is answered, so it keeps so many rows free and holds still.
const QUIZ_ROWS: usize = 22;

/// The cell in focus, whole.
pub fn lines(notebook: &Notebook, area: Rect) -> Vec<Line> {
    let (columns, charset) = (prose_columns(area), notebook.setup.charset);
    let text = notebook.cell().text.lines(columns, charset).to_vec();
    let Some(open) = &notebook.open.quiz else { return text };
    let (question, feedback) =
        (open.quiz.question.lines(columns, charset).to_vec(), quiz::feedback(open, columns, charset));
    let mut blocks = vec![text, question, quiz::answers(open, columns, charset)];
    blocks.retain(|block| !block.is_empty());
    [blocks.join(&Line::default()), feedback].concat()
}

/// Says whether there is more to scroll to.
pub fn render(notebook: &Notebook, body: Rect, screen: &mut Screen) -> bool {
    let (area, rows) = (indented(body), usize::from(body.height));
    let lines = lines(notebook, area);
    let spare = rows.saturating_sub(lines.len().max(if notebook.open.quiz.is_some() { QUIZ_ROWS } else { 0 }));
    let mut before = notebook.focus.checked_sub(1).map(|index| neighbour(notebook, index, area)).unwrap_or_default();
    before.drain(..before.len().saturating_sub((spare / 2).min(rows / 4).saturating_sub(2)));
    let gap = u16::from(lines.len() < rows);
    let [above_rows, cell_rows] = [before.len(), lines.len().min(rows)].map(|rows| rows as u16);
    let heights = [Length(above_rows.min(1)), Length(above_rows), Length(gap), Length(cell_rows), Fill(1)];
    let [_, above, _, cell, below] = Layout::vertical(heights).areas(area);

    screen.lines(&before, above);
    focus_bar(cell, screen);
    let hidden = screen.scrolled(&lines, notebook.scroll, cell);
    screen.lines(&[vec![Line::default()], after(notebook, area)].concat(), below);
    if let Some(open) = &notebook.open.quiz
        && let Some(field) = &open.field
    {
        // The field is the last of the answers' lines.
        let feedback = quiz::feedback(open, prose_columns(area), screen.charset).len();
        let row = (lines.len() - 1 - feedback).checked_sub(notebook.scroll.min(hidden));
        if let Some(row) = row.and_then(|row| cell.rows().nth(row)) {
            screen.field(&quiz::field_label(), field, Rect { width: row.width - 1, ..row });
        }
    }
    notebook.scroll < hidden
}

/// The bar in the margin beside the cell in focus.
pub fn focus_bar(cell: Rect, screen: &mut Screen) {
    let bar = border::Set { vertical_left: screen.charset.pick("┃", "|"), ..border::PLAIN };
    let block = Block::new().borders(Borders::LEFT).border_set(bar).border_style(screen.theme.style(Role::Focus));
    screen.frame.render_widget(block, Rect { x: cell.x - MARGIN, ..cell });
}

/// What comes after the cell in focus, unless it would give away an answer that the learner is working on.
fn after(notebook: &Notebook, area: Rect) -> Vec<Line> {
    let (next, position) = (notebook.focus + 1, &notebook.position);
    match &position.next {
        _ if notebook.open.open_question().is_some() => Vec::new(),
        _ if next < notebook.lesson.cells.len() => neighbour(notebook, next, area),
        Some(title) => {
            let words = format!(" goes on to lesson {}: {title}", position.index + 2);
            vec![Line::new(Action::Down.to_string(), Role::Key).and(words, Role::Plain)]
        }
        None => Vec::new(),
    }
}

/// A cell that is not in focus: its words, faint, and a line for what else it holds.
fn neighbour(notebook: &Notebook, index: usize, area: Rect) -> Vec<Line> {
    let (cell, columns, charset) = (&notebook.lesson.cells[index], prose_columns(area), notebook.setup.charset);
    let mut lines = cell.text.lines(columns, charset).to_vec();
    if let Some(quiz) = &cell.quiz {
        lines.extend((!lines.is_empty()).then(Line::default));
        lines.extend_from_slice(&quiz.question.lines(columns, charset));
    }
    let kinds = [
        (cell.quiz.is_some(), "[a question]"),
        (cell.has_challenge(), "[a challenge]"),
        (cell.has_descent(), "[a descent]"),
    ];
    lines.extend(kinds.into_iter().find(|(is_held, _)| *is_held).map(|(_, words)| Line::plain(words)));
    lines.iter().map(|line| line.as_role(Role::Faint)).collect()
}
