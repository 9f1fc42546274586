//! Writes cells in the fewest bytes, by knowing where the cursor is and which attributes are set.
//! Apart from colour, dimming and hiding the cursor, every sequence is one that a VT100 has.

use std::ops::Range;

use ratatui::buffer::{Cell, CellWidth};
use ratatui::style::{Color, Modifier};

use super::scroll::Scroll;

/// The attributes that can be seen on a space.
const SHOWN_ON_SPACE: Modifier = Modifier::REVERSED.union(Modifier::UNDERLINED);

const ATTRIBUTES: [(Modifier, &str); 4] =
    [(Modifier::BOLD, "1"), (Modifier::DIM, "2"), (Modifier::UNDERLINED, "4"), (Modifier::REVERSED, "7")];

/// The colours and attributes that the terminal writes with.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
struct Pen {
    foreground: Color,
    background: Color,
    attributes: Modifier,
}

impl Pen {
    fn of(cell: &Cell) -> Self {
        Self { foreground: cell.fg, background: cell.bg, attributes: cell.modifier }
    }

    /// Whether the cell would look right if written with this pen.
    fn suits(self, cell: &Cell) -> bool {
        let hides_on_a_space = self.background == cell.bg && !self.attributes.intersects(SHOWN_ON_SPACE);
        self == Self::of(cell) || (is_bare_space(cell) && hides_on_a_space)
    }
}

/// Whether nothing of the cell can be seen but its background.
pub fn is_bare_space(cell: &Cell) -> bool {
    cell.symbol() == " " && !cell.modifier.intersects(SHOWN_ON_SPACE)
}

#[derive(Default)]
pub struct Encoder {
    pub bytes: String,
    /// The cursor's column and row, unless terminals disagree about it.
    place: Option<(usize, usize)>,
    pen: Pen,
    cursor_shown: bool,
}

impl Encoder {
    /// An encoder that has emptied the screen, whatever state the terminal was in.
    pub fn clearing() -> Self {
        Self { bytes: "\x1b[?25l\x1b[m\x1b[H\x1b[J".to_owned(), place: Some((0, 0)), ..Self::default() }
    }

    /// Paints in whichever of the ways takes the fewest bytes.
    pub fn cheapest<T>(&mut self, ways: impl IntoIterator<Item = T>, paint: impl Fn(&mut Self, T)) {
        let attempt = |way| {
            let mut encoder = Self { bytes: String::new(), ..*self };
            paint(&mut encoder, way);
            encoder
        };
        if let Some(best) = ways.into_iter().map(attempt).min_by_key(|encoder| encoder.bytes.len()) {
            *self = Self { bytes: std::mem::take(&mut self.bytes) + &best.bytes, ..best };
        }
    }

    /// Writes one cell of a row. The cells to its left must be on the screen already.
    pub fn put(&mut self, x: usize, y: usize, row: &[Cell]) {
        let cell = &row[x];
        self.go(x, y, row);
        self.suit(cell);
        self.bytes.push_str(cell.symbol());
        let next = x + usize::from(cell.cell_width());
        // Terminals differ on where the last column leaves the cursor, and on the width of a cluster.
        self.place = (next < row.len() && !is_cluster(cell)).then_some((next, y));
    }

    /// Empties a row from a column to its end.
    pub fn erase(&mut self, x: usize, y: usize, row: &[Cell]) {
        self.go(x, y, row);
        self.suit(&Cell::EMPTY);
        self.bytes.push_str("\x1b[K");
    }

    pub fn scroll(&mut self, scroll: &Scroll) {
        let Range { start, end } = scroll.rows;
        let (edge, feed) = if scroll.up { (end - 1, "\n") } else { (start, "\x1bM") };
        self.suit(&Cell::EMPTY);
        self.bytes += &format!("\x1b[{};{end}r{}{}\x1b[r", start + 1, jump(0, edge), feed.repeat(scroll.distance));
        self.place = None;
    }

    pub fn show_cursor(&mut self, place: Option<(usize, usize)>) {
        if let Some((x, y)) = place {
            self.go(x, y, &[]);
        }
        if self.cursor_shown != place.is_some() {
            self.cursor_shown = place.is_some();
            self.bytes.push_str(if self.cursor_shown { "\x1b[?25h" } else { "\x1b[?25l" });
        }
    }

    /// Changes the pen, if it does not suit the cell.
    fn suit(&mut self, cell: &Cell) {
        if self.pen.suits(cell) {
            return;
        }
        let mut pen = Pen::of(cell);
        if is_bare_space(cell) && cell.bg != Color::Reset && !self.pen.attributes.intersects(SHOWN_ON_SPACE) {
            pen = Pen { background: cell.bg, ..self.pen };
        }
        // A VT100 can only turn all its attributes off at once, with an empty parameter.
        let reset = pen == Pen::default() || !pen.attributes.contains(self.pen.attributes);
        let from = if reset { Pen::default() } else { self.pen };
        let mut codes = Vec::from_iter(reset.then(String::new));
        for (attribute, code) in ATTRIBUTES {
            codes.extend((pen.attributes - from.attributes).contains(attribute).then(|| code.to_owned()));
        }
        codes.extend((pen.foreground != from.foreground).then(|| colour_code(pen.foreground, 30)));
        codes.extend((pen.background != from.background).then(|| colour_code(pen.background, 40)));
        self.bytes.extend(["\x1b[", &codes.join(";"), "m"]);
        self.pen = pen;
    }

    fn go(&mut self, x: usize, y: usize, row: &[Cell]) {
        let route = match self.place.replace((x, y)) {
            None => jump(x, y),
            Some(place) if place == (x, y) => return,
            Some((from_x, from_y)) => {
                let vertical = if y < from_y { steps(from_y - y, "\x1bM", 'A') } else { steps(y - from_y, "\n", 'B') };
                let along = if x < from_x { steps(from_x - x, "\x08", 'D') } else { self.forward(from_x..x, row) };
                shorter(jump(x, y), vertical + &shorter(along, "\r".to_owned() + &self.forward(0..x, row)))
            }
        };
        self.bytes += &route;
    }

    /// Crosses columns to the right. A few cells are cheaper to write again than to step over.
    fn forward(&self, columns: Range<usize>, row: &[Cell]) -> String {
        let step_over = motion(columns.len(), 'C');
        let simple = |cell: &Cell| cell.symbol().len() == 1 && self.pen.suits(cell);
        let mid_character = row.get(columns.start.wrapping_sub(1)).is_some_and(|cell| cell.cell_width() > 1);
        match row.get(columns) {
            Some(cells) if cells.len() < step_over.len() && !mid_character && cells.iter().all(simple) => {
                cells.iter().map(Cell::symbol).collect()
            }
            _ => step_over,
        }
    }
}

/// The parameter that sets a colour. `black` is the one for black: 30 for the foreground and 40 for the background.
fn colour_code(colour: Color, black: u8) -> String {
    let offset = match colour {
        Color::Indexed(index) => return format!("{};5;{index}", black + 8),
        Color::Rgb(red, green, blue) => return format!("{};2;{red};{green};{blue}", black + 8),
        Color::Black => 0,
        Color::Red => 1,
        Color::Green => 2,
        Color::Yellow => 3,
        Color::Blue => 4,
        Color::Magenta => 5,
        Color::Cyan => 6,
        Color::Gray => 7,
        Color::Reset => 9,
        Color::DarkGray => 60,
        Color::LightRed => 61,
        Color::LightGreen => 62,
        Color::LightYellow => 63,
        Color::LightBlue => 64,
        Color::LightMagenta => 65,
        Color::LightCyan => 66,
        Color::White => 67,
    };
    (black + offset).to_string()
}

fn is_cluster(cell: &Cell) -> bool {
    cell.symbol().chars().nth(1).is_some()
}

fn jump(x: usize, y: usize) -> String {
    match (x, y) {
        (0, 0) => "\x1b[H".to_owned(),
        (0, _) => format!("\x1b[{}H", y + 1),
        _ => format!("\x1b[{};{}H", y + 1, x + 1),
    }
}

fn motion(count: usize, direction: char) -> String {
    match count {
        0 => String::new(),
        1 => format!("\x1b[{direction}"),
        _ => format!("\x1b[{count}{direction}"),
    }
}

/// A motion, or so many single steps.
fn steps(count: usize, single: &str, direction: char) -> String {
    if count * single.len() < 4 { single.repeat(count) } else { motion(count, direction) }
}

fn shorter(first: String, second: String) -> String {
    if second.len() < first.len() { second } else { first }
}
