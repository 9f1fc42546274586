//! The whole screen, and the questions that input asks about it.

use ratatui::Frame;
use ratatui::layout::{Position, Rect};

use super::layout::{self, DescentAreas, indented};
use super::screen::{Screen, Scrolling};
use super::{descent, dialog, footer, inspector, reading, title};
use crate::notation::{Line, Theme};
use crate::notebook::command::Action;
use crate::notebook::dialog::{Dialog, Page};
use crate::notebook::state::Notebook;
use crate::plot::ChartKind;

/// The smallest terminal that a lesson fits: a phone's.
const LEAST: (u16, u16) = (40, 15);

impl Notebook {
    pub fn render(&self, frame: &mut Frame, theme: Theme) {
        let (area, (columns, rows)) = (frame.area(), LEAST);
        let screen = &mut Screen { frame, charset: self.setup.charset, theme };
        if area.width < columns || area.height < rows {
            let plea =
                format!("Please make this window larger: downhill needs {columns}×{rows}. {} quits.", Action::Quit);
            return screen.wrapped(&Line::plain(plea), area);
        }
        let [top, body, bottom] = layout::page(area);
        // Faults leave the last good version in sight under them.
        let mut has_more = false;
        if matches!(self.dialog, None | Some(Dialog::Text { page: Page::Faults(_), .. })) {
            title::render(self, top, screen);
            has_more = match &self.open.descent {
                Some(open) => descent::render(self, open, body, screen),
                None => reading::render(self, body, screen),
            };
        }
        if let Some(dialog) = &self.dialog {
            has_more = dialog::render(self, dialog, top, body, screen);
        }
        footer::render(self, has_more, bottom, screen);
    }
}

fn body(notebook: &Notebook) -> Rect {
    layout::page(Rect::new(0, 0, notebook.setup.columns as u16, notebook.setup.rows as u16))[1]
}

pub fn prose_scrolling(notebook: &Notebook) -> Scrolling {
    let Some(open) = &notebook.open.descent else {
        let area = indented(body(notebook));
        return Scrolling::new(reading::lines(notebook, area).len(), area);
    };
    let area = DescentAreas::new(notebook, open, body(notebook)).prose;
    Scrolling::new(descent::prose(notebook, open, area).len(), area)
}

/// `None` unless the inspector is on show.
pub fn inspector_scrolling(notebook: &Notebook) -> Option<Scrolling> {
    let open = notebook.open.descent.as_ref()?;
    let inspector = open.inspector.as_ref()?;
    let area = DescentAreas::new(notebook, open, body(notebook)).panel;
    (!area.is_empty()).then(|| inspector::scrolling(open, inspector, area, notebook.setup.charset))
}

pub fn dialog_scrolling(notebook: &Notebook) -> Scrolling {
    let lines = match &notebook.dialog {
        Some(Dialog::Text { page, .. }) => dialog::lines(notebook, page, body(notebook)).len(),
        _ => 0,
    };
    Scrolling::new(lines, body(notebook))
}

/// The chart under a cell of the screen, and the point there in the units of its axes.
pub fn point_at(notebook: &Notebook, position: Position, theme: Theme) -> Option<(ChartKind, [f64; 2])> {
    let open = notebook.open.descent.as_ref()?;
    let area = DescentAreas::new(notebook, open, body(notebook)).charts;
    descent::charts(open, notebook.setup.charset, theme).point_at(area, position)
}
