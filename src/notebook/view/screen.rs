//! Puts our marked-up lines into ratatui's widgets, in the terminal's character set and colours.

use ratatui::Frame;
use ratatui::layout::{Constraint, Layout, Rect};
use ratatui::symbols::border;
use ratatui::text;
use ratatui::widgets::{
    Block, Borders, Paragraph, Row, Scrollbar, ScrollbarOrientation, ScrollbarState, Table, TableState,
};

use crate::notation::{Charset, GUTTER, Line, Role, Theme, column_widths, width};
use crate::notebook::field::Field;

pub struct Screen<'a, 'b> {
    pub frame: &'a mut Frame<'b>,
    pub charset: Charset,
    pub theme: Theme,
}

/// How far some lines can scroll in their area.
#[derive(Clone, Copy, Default)]
pub struct Scrolling {
    /// The lines that do not fit.
    pub hidden: usize,
    pub page: usize,
}

impl Scrolling {
    pub fn new(lines: usize, area: Rect) -> Self {
        let rows = usize::from(area.height);
        Self { hidden: if rows == 0 { 0 } else { lines.saturating_sub(rows) }, page: rows.saturating_sub(1).max(1) }
    }

    /// Moves an offset by so many lines, or a page at most, and says whether it has moved.
    pub fn scroll(self, offset: &mut usize, lines: isize) -> bool {
        let (from, page) = (self.hidden.min(*offset), self.page as isize);
        *offset = from.saturating_add_signed(lines.clamp(-page, page)).min(self.hidden);
        *offset != from
    }
}

impl Screen<'_, '_> {
    /// The line, cut short with an ellipsis if it is wider than `columns`.
    pub fn text(&self, line: &Line, columns: u16) -> text::Line<'static> {
        let spans = line.fitted(columns.into(), self.charset).0.into_iter();
        spans.map(|span| text::Span::styled(span.text, self.theme.style(span.role))).collect()
    }

    pub fn lines(&mut self, lines: &[Line], area: Rect) {
        let shown: Vec<_> = lines.iter().take(area.height.into()).map(|line| self.text(line, area.width)).collect();
        self.frame.render_widget(Paragraph::new(shown), area);
    }

    /// One line wrapped into the area, with an ellipsis if it needs more rows than that has.
    pub fn wrapped(&mut self, line: &Line, area: Rect) {
        let mut lines = line.wrapped(area.width.into(), self.charset);
        let rest = lines.split_off(lines.len().min(usize::from(area.height).saturating_sub(1)));
        lines.push(rest.iter().fold(Line::default(), |all, line| all.join(line).and(" ", Role::Plain)).trimmed());
        self.lines(&lines, area);
    }

    /// The lines from `offset` on, with a scrollbar in the last column if they do not all fit. Returns how many do not.
    pub fn scrolled(&mut self, lines: &[Line], offset: usize, area: Rect) -> usize {
        let hidden = Scrolling::new(lines.len(), area).hidden;
        let offset = offset.min(hidden);
        self.lines(&lines[offset..], area);
        self.scrollbar(hidden, offset, area);
        hidden
    }

    fn scrollbar(&mut self, hidden: usize, offset: usize, area: Rect) {
        if hidden == 0 {
            return;
        }
        let bar = Scrollbar::new(ScrollbarOrientation::VerticalRight).begin_symbol(None).end_symbol(None);
        let bar = bar.track_symbol(Some(self.charset.pick("│", "|"))).track_style(self.theme.style(Role::Faint));
        let bar = bar.thumb_symbol(self.charset.pick("┃", "#")).thumb_style(self.theme.style(Role::Focus));
        self.frame.render_stateful_widget(bar, area, &mut ScrollbarState::new(hidden + 1).position(offset));
    }

    /// Rows of cells, in as many columns as fit, scrolled to keep one row near the middle. Returns that row's place.
    pub fn table(&mut self, rows: &[Vec<Line>], chosen: usize, area: Rect) -> Rect {
        let hidden = Scrolling::new(rows.len(), area).hidden;
        let mut free = area.width.saturating_sub(if hidden > 0 { 2 } else { 0 });
        let mut widths = Vec::new();
        for wanted in column_widths(rows.iter().map(|row| row.iter().map(|cell| cell.spelled(self.charset).width()))) {
            // Only the first two columns are worth showing in part.
            let width = (wanted as u16).min(if widths.len() < 2 { free } else { u16::MAX });
            let Some(left) = free.checked_sub(width) else { break };
            widths.push(width);
            free = left.saturating_sub(GUTTER as u16);
        }
        let row = |cells: &Vec<Line>| Row::new(cells.iter().zip(&widths).map(|(cell, width)| self.text(cell, *width)));
        let table = Table::new(rows.iter().map(row), widths.clone()).column_spacing(GUTTER as u16);
        let offset = chosen.saturating_sub(usize::from(area.height) / 2).min(hidden);
        self.frame.render_stateful_widget(table, area, &mut TableState::new().with_offset(offset));
        self.scrollbar(hidden, offset, area);
        area.rows().nth(chosen - offset).unwrap_or_default()
    }

    /// A rule with a title on it, and the area under that.
    pub fn panel(&mut self, title: &Line, area: Rect) -> Rect {
        let rule = border::Set { horizontal_top: self.charset.pick("─", "-"), ..border::PLAIN };
        let block = Block::new().borders(Borders::TOP).border_set(rule).border_style(self.theme.style(Role::Faint));
        let title = self.text(&title.clone().and(" ", Role::Plain), area.width);
        let block = block.title(title.patch_style(ratatui::style::Style::new().not_dim()));
        self.frame.render_widget(&block, area);
        block.inner(area)
    }

    /// A label, and a field with the cursor in it and the place of any fault underlined. In one row it scrolls sideways,
    /// and in more it wraps.
    pub fn field(&mut self, label: &Line, field: &Field, area: Rect) {
        let label_width = (label.spelled(self.charset).width() as u16).min(area.width * 3 / 4);
        let [left, right] = Layout::horizontal([Constraint::Length(label_width), Constraint::Fill(1)]).areas(area);
        self.lines(std::slice::from_ref(label), left);
        let last = (right.width.saturating_sub(1), right.height.saturating_sub(1));
        let (lines, (x, y)) = field_lines(field, if area.height > 1 { last.0 } else { u16::MAX }, self.charset);
        let scroll = (y.saturating_sub(last.1), x.saturating_sub(last.0));
        let text: Vec<_> = lines.iter().map(|line| self.theme.line(line)).collect();
        self.frame.render_widget(Paragraph::new(text).scroll(scroll), right);
        self.frame.set_cursor_position((right.x + x - scroll.1, right.y + y - scroll.0));
    }
}

/// The field's text, broken at the column, with the cursor's column and row.
fn field_lines(field: &Field, columns: u16, charset: Charset) -> (Vec<Line>, (u16, u16)) {
    // A fault at the end of a line, where something is missing, underlines the space there.
    let faulty =
        field.fault().and_then(|fault| fault.span.clone()).map(|span| span.start..span.end.max(span.start + 1));
    let (mut lines, mut line, mut x, mut cursor) = (Vec::new(), Line::default(), 0_u16, (0, 0));
    let characters = field.text().char_indices().chain([(field.text().len(), '\n')]);
    for (index, (at, character)) in characters.enumerate() {
        if index == field.cursor() {
            cursor = (x, lines.len() as u16);
        }
        let shown = charset.spell(character.encode_utf8(&mut [0; 4])).into_owned();
        line.push(
            &shown,
            if faulty.as_ref().is_some_and(|span| span.contains(&at)) { Role::Fault } else { Role::Strong },
        );
        x = x.saturating_add(width(&shown) as u16);
        if character == '\n' || x >= columns {
            lines.push(std::mem::take(&mut line));
            x = 0;
        }
    }
    (lines, cursor)
}
