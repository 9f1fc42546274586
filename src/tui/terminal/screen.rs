//! Remembers what the terminal shows, and works out the bytes that turn it into the next frame.

use ratatui::buffer::{Buffer, Cell, CellWidth};
use ratatui::layout::Rect;
use ratatui::style::Modifier;

use super::brush::{Brush, SHOWN_ON_SPACE};
use super::scroll::Scroll;
use super::theme::Theme;
use crate::notation::{Line, printable, width};

const BLANK: &Line = &Line(Vec::new());

pub struct Screen {
    /// One row. Only rows that change are laid out in cells, so a large terminal costs little time or memory.
    row: Rect,
    theme: Theme,
    shown: Vec<Line>,
    brush: Brush,
}

impl Screen {
    /// A screen whose first frame starts by clearing the terminal.
    pub fn new((columns, rows): (u16, u16), theme: Theme) -> Self {
        let shown = vec![Line::default(); rows.into()];
        Self { row: Rect::new(0, 0, columns, 1), theme, shown, brush: Brush::clearing() }
    }

    pub fn size(&self) -> (u16, u16) {
        (self.row.width, self.shown.len() as u16)
    }

    /// The bytes that show these lines, cut to the screen's size. None at all if nothing has changed.
    pub fn update(&mut self, lines: &[Line], cursor: Option<(usize, usize)>) -> String {
        let page: Vec<Line> = lines.iter().chain(std::iter::repeat(BLANK)).take(self.shown.len()).cloned().collect();
        let mut brush = std::mem::take(&mut self.brush);
        let scroll = Scroll::between(&self.shown, &page);
        brush.cheapest(std::iter::once(None).chain(scroll.map(Some)), |brush, scroll| {
            if let Some(scroll) = &scroll {
                brush.scroll(scroll);
            }
            for (y, new) in page.iter().enumerate() {
                let old = scroll.as_ref().map_or(self.shown.get(y), |scroll| scroll.row(&self.shown, y));
                self.paint_row(brush, y, old.unwrap_or(BLANK), new);
            }
        });
        brush.show_cursor(cursor.filter(|(x, y)| *x < self.row.width.into() && *y < page.len()));
        (self.shown, self.brush) = (page, brush);
        std::mem::take(&mut self.brush.bytes)
    }

    fn paint_row(&self, brush: &mut Brush, y: usize, old: &Line, new: &Line) {
        if old == new {
            return;
        }
        let (mut old, new) = (self.cells(old), self.cells(new));
        // What is left of a wide character that is half overwritten depends on the terminal, so it matches nothing.
        for x in 1..old.content.len() {
            if old.content[x - 1].cell_width() > 1 {
                old.content[x].modifier = Modifier::HIDDEN;
            }
        }
        let changed: Vec<usize> = old.diff_iter(&new).map(|(x, _, _)| x.into()).collect();
        let row = new.content();
        let inked = |x: &usize| row[*x] != Cell::EMPTY;
        let end = (0..row.len()).rfind(inked).map_or(0, |x| x + usize::from(row[x].cell_width()));
        // Erasing can pay where the new text ends, or from the first change if that leaves little to write back.
        let after_text = changed.iter().copied().find(|x| *x >= end);
        let at_once = changed.first().copied().filter(|_| changed.iter().filter(|x| !inked(x)).count() > 3);
        let erasures = [after_text, at_once].into_iter().flatten().map(Some);
        brush.cheapest(std::iter::once(None).chain(erasures), |brush, erased: Option<usize>| {
            for x in changed.iter().take_while(|x| erased.is_none_or(|from| **x < from)) {
                brush.put(*x, y, row);
            }
            if let Some(from) = erased {
                brush.erase(from, y, row);
                (from..end).filter(inked).for_each(|x| brush.put(x, y, row));
            }
        });
    }

    fn cells(&self, line: &Line) -> Buffer {
        let mut cells = Buffer::empty(self.row);
        let mut x = 0;
        for span in &line.0 {
            let (text, start) = (printable(&span.text), x);
            (x, _) = cells.set_stringn(x, 0, &text, usize::MAX, self.theme.style(span.role));
            // A wide character may not fit the last column, which what follows it must not then take.
            if x + 1 == self.row.width && usize::from(x - start) < width(&text) {
                break;
            }
        }
        // A space is the same in any colour, and so never needs sending for a change of colour.
        let blank = |cell: &&mut Cell| cell.symbol() == " " && !cell.modifier.intersects(SHOWN_ON_SPACE);
        cells.content[..x.into()].iter_mut().filter(blank).for_each(Cell::reset);
        cells
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    use super::*;
    use crate::notation::Role;

    fn emulator(columns: u16, rows: u16) -> vt100::Parser {
        vt100::Parser::new(rows.try_into().unwrap(), columns.try_into().unwrap(), 0)
    }

    fn page(rows: &[&str]) -> Vec<Line> {
        rows.iter().map(Line::plain).collect()
    }

    /// The bytes that turn one page into another.
    fn change(old: &[Line], new: &[Line]) -> String {
        let mut screen = Screen::new((80, 24), Theme::Coloured);
        screen.update(old, None);
        screen.update(new, None)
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
    fn control_characters_never_reach_the_terminal() {
        assert_eq!(change(&[], &page(&["\x1b]0;x\x07\u{9b}\n!"])), "?]0;x?? !");
    }

    #[test]
    fn the_colourless_theme_keeps_attributes() {
        let line = Line::new("a", Role::Series(0)).and("b", Role::Bad).and("c", Role::Selected);
        assert!(Screen::new((9, 1), Theme::Colourless).update(&[line], None).ends_with("a\x1b[1mb\x1b[;7mc"));
    }

    /// Each role with the sequence that ECMA-48 gives for its look.
    const ROLES: [(Role, &str); 7] = [
        (Role::Plain, "0"),
        (Role::Strong, "0;1"),
        (Role::Heading, "0;1;94"),
        (Role::Faint, "0;2"),
        (Role::Emphasis, "0;4"),
        (Role::Selected, "0;7"),
        (Role::Bad, "0;31"),
    ];
    const SYMBOLS: [&str; 8] = ["a", "b", " ", " ", " ", "⣀", "勾", "e\u{301}"];
    const COLUMNS: u16 = 14;
    const ROWS: u16 = 6;

    /// Runs of one symbol: its place in `SYMBOLS`, its place in `ROLES`, and how many.
    type Runs = Vec<(usize, usize, usize)>;

    fn line(runs: &Runs) -> Line {
        runs.iter().fold(Line::default(), |line, (s, role, n)| line.and(SYMBOLS[*s].repeat(*n), ROLES[*role].0))
    }

    /// The rows written out in full on a fresh terminal, with no cleverness.
    fn plainly(rows: &[Runs]) -> vt100::Parser {
        let mut terminal = emulator(COLUMNS, ROWS);
        for (y, runs) in rows.iter().enumerate() {
            terminal.process(format!("\x1b[{};1H", y + 1).as_bytes());
            let mut used = 0;
            for (symbol, role) in runs.iter().flat_map(|(s, role, n)| vec![(SYMBOLS[*s], ROLES[*role].1); *n]) {
                if used + symbol.cell_width() > COLUMNS {
                    break;
                }
                used += symbol.cell_width();
                terminal.process(format!("\x1b[{role}m{symbol}").as_bytes());
            }
        }
        terminal
    }

    fn looks(terminal: &vt100::Parser) -> Vec<String> {
        let look = |cell: &vt100::Cell| match cell.contents().trim() {
            _ if cell.is_wide_continuation() => String::new(),
            "" if !cell.inverse() && !cell.underline() => " ".to_owned(),
            text => format!("{:?}", (text, cell.fgcolor(), cell.bold(), cell.dim(), cell.underline(), cell.inverse())),
        };
        (0..ROWS).map(|y| (0..COLUMNS).map(|x| look(terminal.screen().cell(y, x).unwrap())).collect()).collect()
    }

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), ..ProptestConfig::default() })]

        #[test]
        fn any_series_of_frames_looks_as_if_each_were_drawn_afresh(
            text in prop::collection::vec(prop::collection::vec((0..8usize, 0..7usize, 1..5usize), 0..7), 12),
            frames in prop::collection::vec((0..7usize, 0..12usize, prop::option::of((0..COLUMNS, 0..ROWS))), 1..8),
        ) {
            let mut screen = Screen::new((COLUMNS, ROWS), Theme::Coloured);
            let mut terminal = emulator(COLUMNS, ROWS);
            for (top, footer, cursor) in frames {
                let rows = [&text[top..top + 5], &text[footer..=footer]].concat();
                let lines: Vec<Line> = rows.iter().map(line).collect();
                terminal.process(screen.update(&lines, cursor.map(|(x, y)| (x.into(), y.into()))).as_bytes());
                prop_assert_eq!(looks(&terminal), looks(&plainly(&rows)));
                let (y, x) = terminal.screen().cursor_position();
                prop_assert_eq!((!terminal.screen().hide_cursor()).then_some((x, y)), cursor);
            }
        }
    }
}
