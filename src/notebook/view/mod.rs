//! What the screen shows: a title, the cell in focus between its neighbours, and a footer of keys.

mod descent;
mod dialog;
mod editor;
mod footer;
mod numbers;
mod quiz;

use std::ops::Range;

use ratatui::Frame;
use ratatui::layout::Rect;

use super::{Live, Notebook};
use crate::lesson::Activity;
use crate::notation::{Charset, Line, Role, Theme};

pub struct Screen {
    pub lines: Vec<Line>,
    /// The column and row of the cursor, while there is a field to type in.
    pub cursor: Option<(usize, usize)>,
    /// The rows that are left blank for the charts.
    charts: Range<usize>,
}

/// The smallest terminal that a lesson fits: a phone's.
const LEAST: (usize, usize) = (40, 15);
/// Longer lines of prose are hard to read.
const READABLE: usize = 90;
/// The bar beside the cell in focus, and the space after it.
const MARGIN: usize = 2;

/// The room that a cell has.
#[derive(Clone, Copy)]
struct Room {
    columns: usize,
    rows: usize,
    charset: Charset,
}

impl Room {
    fn prose_columns(self) -> usize {
        self.columns.saturating_sub(1).min(READABLE)
    }

    /// The line wrapped into exactly so many rows.
    fn paragraph(self, line: &Line, rows: usize) -> Vec<Line> {
        let mut lines = line.wrapped(self.columns, self.charset);
        if lines.len() > rows && rows > 0 {
            let rest = lines
                .split_off(rows - 1)
                .iter()
                .fold(Line::default(), |all, line| all.join(line).and(" ", Role::Plain));
            lines.push(rest.fitted(self.columns, self.charset));
        }
        lines.resize(rows, Line::default());
        lines
    }
}

impl Screen {
    fn of(lines: Vec<Line>) -> Self {
        Self { lines, cursor: None, charts: 0..0 }
    }

    fn for_charts(rows: usize) -> Self {
        Self { charts: 0..rows, ..Self::of(vec![Line::default(); rows]) }
    }

    fn push_field(&mut self, (line, column): (Line, usize)) {
        self.cursor = Some((column, self.lines.len()));
        self.lines.push(line);
    }

    fn append(&mut self, other: Self) {
        self.cursor = other.cursor.map(|(column, row)| (column, row + self.lines.len())).or(self.cursor);
        if !other.charts.is_empty() {
            self.charts = other.charts.start + self.lines.len()..other.charts.end + self.lines.len();
        }
        self.lines.extend(other.lines);
    }

    /// So many rows of it, after those scrolled past. The last one says so if there are more.
    fn window(mut self, scroll: usize, rows: usize, room: Room) -> Self {
        let scroll = scroll.min(self.lines.len().saturating_sub(rows));
        let more = self.lines.len() > scroll + rows;
        self.lines = self.lines.into_iter().skip(scroll).take(rows).collect();
        self.cursor =
            self.cursor.and_then(|(column, row)| Some((column, row.checked_sub(scroll).filter(|row| *row < rows)?)));
        if let Some(last) = self.lines.last_mut().filter(|_| more) {
            let sign = Line::new(" ↓ more", Role::Key).spelled(room.charset);
            let columns = room.prose_columns().saturating_sub(sign.width());
            *last = last.fitted(columns, room.charset).padded(columns).join(&sign);
        }
        self
    }
}

impl Notebook {
    pub fn render(&mut self, frame: &mut Frame, theme: Theme) {
        let screen = self.view();
        for (line, row) in screen.lines.iter().zip(frame.area().rows()) {
            frame.render_widget(theme.line(line), row);
        }
        if let Live::Descent(experiment) = &self.live {
            let (columns, rows) = (self.room().columns, screen.charts.len());
            let area = Rect::new(MARGIN as u16, screen.charts.start as u16, columns as u16, rows as u16);
            frame.render_widget(&experiment.charts(self.setup.charset, theme), area);
        }
        if let Some((column, row)) = screen.cursor {
            frame.set_cursor_position((column as u16, row as u16));
        }
    }

    pub fn view(&mut self) -> Screen {
        let (columns, rows, charset) = (self.setup.columns, self.setup.rows, self.setup.charset);
        if columns < LEAST.0 || rows < LEAST.1 {
            let plea = Line::plain(format!(
                "Please make this window larger: downhill needs {}×{}. q quits.",
                LEAST.0, LEAST.1
            ));
            return Screen::of(Room { columns, rows, charset }.paragraph(&plea, rows));
        }
        let mut screen = Screen::of(vec![self.title()]);
        let mut body =
            if self.dialog.as_ref().is_some_and(dialog::covers_page) { Screen::of(Vec::new()) } else { self.page() };
        body.lines.resize(rows - 2, Line::default());
        screen.append(self.with_dialog(body));
        // A notice that is too long for the footer borrows the rows above it.
        let footer = self.footer();
        screen.lines.truncate(rows - footer.len());
        screen.charts.end = screen.charts.end.min(screen.lines.len());
        screen.lines.extend(footer);
        screen
    }

    fn room(&self) -> Room {
        Room {
            columns: self.setup.columns.saturating_sub(MARGIN),
            rows: self.setup.rows.saturating_sub(2),
            charset: self.setup.charset,
        }
    }

    /// How many lines of the cell's prose are out of sight, and how many a page moves.
    pub(super) fn scrolling(&self) -> (usize, usize) {
        let room = self.room();
        let (lines, rows) = match &self.live {
            Live::Descent(experiment) => descent::prose_window(experiment, &self.cell().text, room),
            _ => (self.reading(room).lines.len(), room.rows),
        };
        (if rows == 0 { 0 } else { lines.saturating_sub(rows) }, rows.saturating_sub(1).max(1))
    }

    fn title(&self) -> Line {
        let (columns, charset) = (self.setup.columns, self.setup.charset);
        let number = if self.position.lessons > 1 { format!("{} ", self.position.index + 1) } else { String::new() };
        let place = match self.lesson.cells.len() {
            1 => String::new(),
            cells if columns < 60 => format!("{}/{cells}", self.focus + 1),
            cells => format!("cell {} of {cells}", self.focus + 1),
        };
        let room = columns - place.len() - 2;
        Line::new(format!(" {number}{}", self.lesson.title), Role::Heading)
            .fitted(room, charset)
            .padded(room + 1)
            .and(place, Role::Faint)
    }

    /// A cell of prose or a quiz, whole.
    fn reading(&self, room: Room) -> Screen {
        let mut screen = Screen::of(self.cell().text.lines(room.prose_columns(), room.charset).to_vec());
        if let (Live::Quiz(answering), Some(quiz)) = (&self.live, self.cell().quiz()) {
            screen.lines.extend((!screen.lines.is_empty()).then(Line::default));
            screen.append(quiz::draw(quiz, answering, room));
        }
        screen
    }

    fn page(&mut self) -> Screen {
        let room = self.room();
        let cell = match &mut self.live {
            Live::Descent(experiment) => {
                descent::draw(experiment, &self.lesson.cells[self.focus].text, self.scroll, room)
            }
            _ => self.reading(room).window(self.scroll, room.rows, room),
        };
        let spare = room.rows.saturating_sub(cell.lines.len());
        // A quiz grows downward as it is answered, so it keeps that room free and holds still.
        let above = if let Live::Quiz(_) = self.live { room.rows.saturating_sub(22).min(spare) } else { spare } / 2;
        let mut lines = self
            .focus
            .checked_sub(1)
            .filter(|_| above > 2)
            .map(|before| self.neighbour(before, room))
            .unwrap_or_default();
        lines.drain(..lines.len().saturating_sub(above.min(room.rows / 4).saturating_sub(2)));
        if spare > 0 {
            lines.splice(..0, (!lines.is_empty()).then(Line::default));
            lines.push(Line::default());
        }
        let bar = Line::new(room.charset.pick("┃ ", "| "), Role::Focus);
        let mut page = Screen::of(lines);
        let barred = cell.lines.iter().map(|line| bar.clone().join(line)).collect();
        page.append(Screen { lines: barred, cursor: cell.cursor.map(|(column, row)| (column + MARGIN, row)), ..cell });
        page.lines.push(Line::default());
        if page.lines.len() < room.rows {
            page.lines.extend(self.below(room));
        }
        page
    }

    /// What comes after the cell in focus, unless it would give away an answer that the learner is working on.
    fn below(&self, room: Room) -> Vec<Line> {
        let thinking = match (&self.live, self.cell().quiz()) {
            (Live::Quiz(answering), Some(quiz)) => !answering.is_over(quiz),
            (Live::Descent(experiment), _) => !experiment.runs.is_at_end() || experiment.met == Some(false),
            _ => false,
        };
        match (self.lesson.cells.get(self.focus + 1), &self.position.next) {
            (Some(_), _) if thinking => Vec::new(),
            (Some(_), _) => self.neighbour(self.focus + 1, room),
            (None, Some(title)) => {
                let line = Line::new("  ↓", Role::Key)
                    .and(format!(" goes on to lesson {}: {title}", self.position.index + 2), Role::Plain);
                vec![line.fitted(room.columns + MARGIN, room.charset)]
            }
            (None, None) => Vec::new(),
        }
    }

    /// A cell that is not in focus: its words, faint, and a line for what else it holds.
    fn neighbour(&self, index: usize, room: Room) -> Vec<Line> {
        let cell = &self.lesson.cells[index];
        let mut lines = cell.text.lines(room.prose_columns(), room.charset).to_vec();
        let solved = if self.lesson.outline.cells[index].exercise.is_some() && self.recorder.outcome(index).is_solved()
        {
            ", solved"
        } else {
            ""
        };
        let holds = match &cell.activity {
            Activity::Reading => None,
            Activity::Quiz(quiz) => {
                lines.extend((!lines.is_empty()).then(Line::default));
                lines.extend_from_slice(&quiz.question.lines(room.prose_columns(), room.charset));
                Some("a question")
            }
            Activity::Descent(descent) => Some(if descent.has_challenge { "a challenge" } else { "a descent" }),
        };
        lines.extend(holds.map(|holds| Line::plain(format!("[{holds}{solved}]"))));
        lines.iter().map(|line| Line::plain(" ".repeat(MARGIN)).join(&line.as_role(Role::Faint))).collect()
    }
}
