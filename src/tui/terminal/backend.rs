//! A ratatui backend for slow links. It remembers what the terminal shows, and works out the fewest bytes that turn
//! that into the next frame.

use std::convert::Infallible;
use std::rc::Rc;

use ratatui::backend::{Backend, ClearType, WindowSize};
use ratatui::buffer::{Cell, CellWidth};
use ratatui::layout::{Position, Rect, Size};

use super::encoder::{Encoder, is_bare_space};
use super::scroll::{Row, Scroll};

pub struct CompactBackend {
    blank: Row,
    /// What the terminal shows, and what it will show after the next flush.
    shown: Vec<Row>,
    wanted: Vec<Row>,
    cursor: Position,
    is_cursor_shown: bool,
    encoder: Encoder,
    /// Whether a new page sends its rows of words before those of its charts, which take longest on a slow link.
    pub sends_words_first: bool,
}

impl CompactBackend {
    /// A backend whose first frame starts by clearing the terminal.
    pub fn new(size: Size) -> Self {
        let blank: Row = vec![Cell::EMPTY; size.width.into()].into();
        let rows = vec![blank.clone(); size.height.into()];
        Self {
            blank,
            shown: rows.clone(),
            wanted: rows,
            cursor: Position::ORIGIN,
            is_cursor_shown: false,
            encoder: Encoder::clearing(),
            sends_words_first: false,
        }
    }

    /// The bytes of the frames flushed since the last call. None at all if nothing has changed.
    pub fn take_output(&mut self) -> String {
        std::mem::take(&mut self.encoder.bytes)
    }

    pub fn area(&self) -> Rect {
        Rect::new(0, 0, self.blank.len() as u16, self.wanted.len() as u16)
    }

    fn order_of_rows(&self) -> Vec<usize> {
        let mut order: Vec<usize> = (0..self.wanted.len()).collect();
        let changed = order.iter().filter(|y| !Rc::ptr_eq(&self.shown[**y], &self.wanted[**y])).count();
        if self.sends_words_first && 2 * changed > order.len() {
            let is_in_chart = |cell: &Cell| cell.symbol().starts_with(|c| matches!(c, '│' | '┤' | '⠀'..='⣿'));
            order.sort_by_cached_key(|y| self.wanted[*y].iter().any(is_in_chart));
        }
        order
    }

    fn set(&mut self, Position { x, y }: Position, cell: &Cell) {
        let (x, row) = (usize::from(x), Rc::make_mut(&mut self.wanted[usize::from(y)]));
        // A space is the same in any colour of text, and so never needs sending for a change of that.
        row[x] = if is_bare_space(cell) { Cell::EMPTY } else { cell.clone() };
        row[x].bg = cell.bg;
        // ratatui says nothing of the cell that a wide character covers.
        row.iter_mut().take(x + usize::from(cell.cell_width())).skip(x + 1).for_each(Cell::reset);
    }
}

impl Backend for CompactBackend {
    type Error = Infallible;

    fn draw<'a, I: Iterator<Item = (u16, u16, &'a Cell)>>(&mut self, content: I) -> Result<(), Infallible> {
        content.for_each(|(x, y, cell)| self.set(Position { x, y }, cell));
        Ok(())
    }

    fn flush(&mut self) -> Result<(), Infallible> {
        let scroll = Scroll::between(&self.shown, &self.wanted);
        let order = self.order_of_rows();
        self.encoder.cheapest(std::iter::once(None).chain(scroll.map(Some)), |encoder, scroll| {
            if let Some(scroll) = &scroll {
                encoder.scroll(scroll);
            }
            for y in order.iter().copied() {
                let old = scroll.as_ref().map_or(self.shown.get(y), |scroll| scroll.row(&self.shown, y));
                paint_row(encoder, y, old.unwrap_or(&self.blank), &self.wanted[y]);
            }
        });
        let cursor = Some(self.cursor).filter(|cursor| self.is_cursor_shown && self.area().contains(*cursor));
        self.encoder.show_cursor(cursor.map(|cursor| (cursor.x.into(), cursor.y.into())));
        self.shown.clone_from(&self.wanted);
        Ok(())
    }

    fn hide_cursor(&mut self) -> Result<(), Infallible> {
        self.is_cursor_shown = false;
        Ok(())
    }

    fn show_cursor(&mut self) -> Result<(), Infallible> {
        self.is_cursor_shown = true;
        Ok(())
    }

    fn get_cursor_position(&mut self) -> Result<Position, Infallible> {
        Ok(self.cursor)
    }

    fn set_cursor_position<P: Into<Position>>(&mut self, position: P) -> Result<(), Infallible> {
        self.cursor = position.into();
        Ok(())
    }

    fn clear(&mut self) -> Result<(), Infallible> {
        *self = Self::new(self.area().as_size());
        Ok(())
    }

    /// A terminal that fills the screen only ever clears all of it.
    fn clear_region(&mut self, _: ClearType) -> Result<(), Infallible> {
        self.clear()
    }

    fn size(&self) -> Result<Size, Infallible> {
        Ok(self.area().as_size())
    }

    fn window_size(&mut self) -> Result<WindowSize, Infallible> {
        Ok(WindowSize { columns_rows: self.area().as_size(), pixels: Size::ZERO })
    }
}

fn paint_row(encoder: &mut Encoder, y: usize, old: &Row, new: &Row) {
    if Rc::ptr_eq(old, new) {
        return;
    }
    let changed = changed_columns(old, new);
    let is_inked = |x: &usize| new[*x] != Cell::EMPTY;
    let end = (0..new.len()).rfind(is_inked).map_or(0, |x| x + usize::from(new[x].cell_width()));
    // Erasing can pay where the new text ends, or from the first change if that leaves little to write back.
    let after_text = changed.iter().copied().find(|x| *x >= end);
    let at_once = changed.first().copied().filter(|_| changed.iter().filter(|x| !is_inked(x)).count() > 3);
    let erasures = [after_text, at_once].into_iter().flatten().map(Some);
    encoder.cheapest(std::iter::once(None).chain(erasures), |encoder, erased: Option<usize>| {
        for x in changed.iter().take_while(|x| erased.is_none_or(|from| **x < from)) {
            encoder.put(*x, y, new);
        }
        if let Some(from) = erased {
            encoder.erase(from, y, new);
            (from..end).filter(is_inked).for_each(|x| encoder.put(x, y, new));
        }
    });
}

fn changed_columns(old: &[Cell], new: &[Cell]) -> Vec<usize> {
    let is_covered = |row: &[Cell], x: usize| x > 0 && row[x - 1].cell_width() > 1;
    // What is left of a wide character that is half overwritten depends on the terminal, so it is written again.
    let is_stale = |x: usize| old[x] != new[x] || (x > 0 && old[x - 1] != new[x - 1] && is_covered(old, x));
    (0..new.len()).filter(|x| is_stale(*x) && !is_covered(new, *x)).collect()
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;
    use ratatui::style::{Color, Style};
    use ratatui::text;

    use super::*;
    use crate::notation::{Colours, Line, Role, Theme};

    const COLOURED: Theme = Theme::new(Colours::Sixteen);

    type Screen = ratatui::Terminal<CompactBackend>;

    fn screen(columns: u16, rows: u16) -> Screen {
        Screen::new(CompactBackend::new(Size::new(columns, rows))).unwrap()
    }

    /// The bytes that show these lines.
    fn update(screen: &mut Screen, lines: &[text::Line], cursor: Option<(u16, u16)>) -> String {
        let show = |frame: &mut ratatui::Frame| {
            for (line, row) in lines.iter().zip(frame.area().rows()) {
                frame.render_widget(line, row);
            }
            cursor.into_iter().for_each(|cursor| frame.set_cursor_position(cursor));
        };
        screen.draw(show).unwrap();
        screen.backend_mut().take_output()
    }

    fn emulator(columns: u16, rows: u16) -> vt100::Parser {
        vt100::Parser::new(rows.try_into().unwrap(), columns.try_into().unwrap(), 0)
    }

    fn page(rows: &[&str]) -> Vec<Line> {
        rows.iter().map(Line::plain).collect()
    }

    /// The bytes that turn one page into another.
    fn change(old: &[Line], new: &[Line]) -> String {
        let mut screen = screen(80, 24);
        let [_, change] = [old, new]
            .map(|page| update(&mut screen, &page.iter().map(|line| COLOURED.line(line)).collect::<Vec<_>>(), None));
        change
    }

    #[test]
    fn an_unchanged_frame_costs_nothing_and_neither_does_the_colour_of_a_space() {
        assert_eq!(change(&page(&["a b"]), &page(&["a b"])), "");
        assert_eq!(change(&page(&["a b"]), &[Line::plain("a").and(" ", Role::Bad).and("b", Role::Plain)]), "");
    }

    #[test]
    fn small_changes_take_the_shortest_route() {
        assert_eq!(change(&page(&["step 8"]), &page(&["step 9"])), "\x089");
        assert_eq!(change(&page(&["1 and 2"]), &page(&["3 and 4"])), "\r3\x1b[5C4");
        assert_eq!(change(&page(&["1.5"]), &page(&["2.6"])), "\r2.6");
        assert_eq!(change(&page(&["a long line"]), &page(&["a"])), "\ra \x1b[K");
    }

    #[test]
    fn a_scrolled_page_sends_only_its_new_rows() {
        let text = |row: u8| Line::plain(char::from(b'a' + row).to_string().repeat(70));
        let from = |top: u8| [page(&["title"]), (top..top + 22).map(text).collect(), page(&["footer"])].concat();
        assert!(change(&from(0), &from(1)).len() < 100);
        assert!(change(&from(2), &from(0)).len() < 180);
    }

    #[test]
    fn on_a_slow_link_the_words_of_a_new_page_come_before_its_charts() {
        let mut screen = screen(20, 3);
        screen.backend_mut().sends_words_first = true;
        let sent = update(&mut screen, &["prose", "1┤⣀⠤⠒", "status"].map(text::Line::raw), None);
        assert!(["prose", "status", "⣀"].map(|part| sent.find(part).unwrap()).is_sorted());
    }

    #[test]
    fn control_characters_never_reach_the_terminal() {
        assert_eq!(change(&[], &page(&["\x1b]0;x\x07\u{9b}\n!"])), "?]0;x?? !");
    }

    #[test]
    fn the_colourless_theme_keeps_attributes() {
        let line = Line::new("a", Role::Series(0)).and("b", Role::Bad).and("c", Role::Selected);
        assert!(update(&mut screen(9, 1), &[Theme::PLAIN.line(&line)], None).ends_with("a\x1b[1mb\x1b[;7mc"));
    }

    /// Each style with the sequence that ECMA-48 or xterm gives for it.
    const STYLES: [(Style, &str); 10] = [
        (Style::new(), "0"),
        (Style::new().bold(), "0;1"),
        (Style::new().bold().light_blue(), "0;1;94"),
        (Style::new().dim(), "0;2"),
        (Style::new().underlined(), "0;4"),
        (Style::new().reversed(), "0;7"),
        (Style::new().red(), "0;31"),
        (Style::new().on_blue(), "0;44"),
        (Style::new().fg(Color::Indexed(213)).bg(Color::Indexed(24)), "0;38;5;213;48;5;24"),
        (Style::new().bold().fg(Color::Rgb(1, 2, 3)).bg(Color::Rgb(4, 5, 6)), "0;1;38;2;1;2;3;48;2;4;5;6"),
    ];
    const SYMBOLS: [&str; 8] = ["a", "b", " ", " ", " ", "⣀", "勾", "e\u{301}"];
    const COLUMNS: u16 = 14;
    const ROWS: u16 = 6;

    /// Runs of one symbol: its place in `SYMBOLS`, its place in `STYLES`, and how many.
    type Runs = Vec<(usize, usize, usize)>;

    fn line(runs: &Runs) -> text::Line<'static> {
        runs.iter().map(|(s, style, n)| text::Span::styled(SYMBOLS[*s].repeat(*n), STYLES[*style].0)).collect()
    }

    /// The rows written out in full on a fresh terminal, with no cleverness.
    fn plainly(rows: &[Runs]) -> vt100::Parser {
        let mut terminal = emulator(COLUMNS, ROWS);
        for (y, runs) in rows.iter().enumerate() {
            terminal.process(format!("\x1b[{};1H", y + 1).as_bytes());
            let mut used = 0;
            for (symbol, style) in runs.iter().flat_map(|(s, style, n)| vec![(SYMBOLS[*s], STYLES[*style].1); *n]) {
                if used + symbol.cell_width() > COLUMNS {
                    break;
                }
                used += symbol.cell_width();
                terminal.process(format!("\x1b[{style}m{symbol}").as_bytes());
            }
        }
        terminal
    }

    fn looks(terminal: &vt100::Parser) -> Vec<String> {
        let look = |cell: &vt100::Cell| match cell.contents().trim() {
            _ if cell.is_wide_continuation() => String::new(),
            "" if !cell.inverse() && !cell.underline() => format!("{:?}", cell.bgcolor()),
            text => {
                let attributes = [cell.bold(), cell.dim(), cell.underline(), cell.inverse()];
                format!("{text} {:?} {:?} {attributes:?}", cell.fgcolor(), cell.bgcolor())
            }
        };
        (0..ROWS).map(|y| (0..COLUMNS).map(|x| look(terminal.screen().cell(y, x).unwrap())).collect()).collect()
    }

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), ..ProptestConfig::default() })]

        #[test]
        fn any_series_of_frames_looks_as_if_each_were_drawn_afresh(
            text in prop::collection::vec(prop::collection::vec((0..8usize, 0..STYLES.len(), 1..5usize), 0..7), 12),
            frames in prop::collection::vec((0..7usize, 0..12usize, prop::option::of((0..COLUMNS, 0..ROWS))), 1..8),
        ) {
            let mut screen = screen(COLUMNS, ROWS);
            let mut terminal = emulator(COLUMNS, ROWS);
            for (top, footer, cursor) in frames {
                let rows = [&text[top..top + 5], &text[footer..=footer]].concat();
                let lines: Vec<_> = rows.iter().map(line).collect();
                terminal.process(update(&mut screen, &lines, cursor).as_bytes());
                prop_assert_eq!(looks(&terminal), looks(&plainly(&rows)));
                let (y, x) = terminal.screen().cursor_position();
                prop_assert_eq!((!terminal.screen().hide_cursor()).then_some((x, y)), cursor);
            }
        }
    }
}
