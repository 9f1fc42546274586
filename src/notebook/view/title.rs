//! The first row: the lesson's name, and a mark for each of its cells.

use ratatui::layout::Constraint::{Fill, Length};
use ratatui::layout::{Layout, Rect};

use super::screen::Screen;
use crate::notation::{Line, Role};
use crate::notebook::state::Notebook;

pub fn render(notebook: &Notebook, area: Rect, screen: &mut Screen) {
    let (position, cells, focus) = (&notebook.position, notebook.lesson.cells.len(), notebook.focus + 1);
    let number = if position.lessons > 1 { format!("{} ", position.index + 1) } else { String::new() };
    let name = match position.practice.as_ref().map(|origins| origins.get(notebook.focus)) {
        Some(Some(origin)) => Line::new(" Practice", Role::Heading).and(format!(" from {origin}"), Role::Plain),
        Some(None) => Line::new(" Practice", Role::Heading),
        None => Line::new(format!(" {number}{}", notebook.lesson.title), Role::Heading),
    };
    let name = name.spelled(screen.charset);
    let place = if area.width < 60 { format!(" {focus}/{cells} ") } else { format!(" cell {focus} of {cells} ") };

    // The marks are spaced out if there is room, and left out if there is none. Brackets pick out the cell in focus.
    let columns_for_each = usize::from(area.width).saturating_sub(name.width() + place.len() + 4) / cells;
    let mut progress = Line::default();
    for index in (0..=cells).filter(|_| columns_for_each > 0) {
        let gap = if columns_for_each > 1 { " " } else { "" };
        progress.push(
            if index + 1 == focus {
                "["
            } else if index == focus {
                "]"
            } else {
                gap
            },
            Role::Heading,
        );
        progress = if index < cells { progress.join(&mark(notebook, index)) } else { progress };
    }
    let progress = if cells > 1 { progress.and(place, Role::Faint) } else { Line::default() };
    let [left, right] = Layout::horizontal([Fill(1), Length(progress.width() as u16)]).areas(area);
    screen.lines(&[name], left);
    screen.lines(&[progress], right);
}

/// A tick for an exercise that is solved, a ring for one that is not, and a dot for any other cell.
fn mark(notebook: &Notebook, index: usize) -> Line {
    match notebook.lesson.outline.cells[index].exercise {
        Some(_) if notebook.recorder.outcome(index).is_solved() => Line::new("✓", Role::Good),
        Some(_) => Line::plain("○"),
        None => Line::new(
            notebook.setup.charset.pick("•", "."),
            if index <= notebook.focus { Role::Focus } else { Role::Faint },
        ),
    }
}
