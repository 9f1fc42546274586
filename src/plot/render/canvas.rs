//! A chart's plot as character cells. Marks are Braille dots, or ASCII characters chosen for their slant, and a fill
//! is coloured blocks or shading characters.

use ratatui::buffer::Buffer;
use ratatui::layout::Rect;
use ratatui::style::Style;

use super::palette;
use crate::notation::{Charset, Colours, Role, Theme, width};
use crate::plot::chart::{Chart, Fill, INKS, Mark, Point, Shade, Stroke, Symbol};

/// The bit of each Braille dot, by column and then by row from the bottom.
const BRAILLE: [[u8; 4]; 2] = [[0x40, 0x04, 0x02, 0x01], [0x80, 0x20, 0x10, 0x08]];
/// Blocks, each with the pixels that it inks: two bits for each row of a cell, from the bottom.
const BLOCKS: [(char, u8); 4] = [('▄', 0b0000_1111), ('▌', 0b0101_0101), ('▂', 0b0000_0011), ('▆', 0b0011_1111)];
/// A tick is in the middle of a cell, between two dots. Dots are moved by this much, so that a series that settles on a
/// tick does not flicker between the two.
const BIAS: f64 = -0.02;

#[derive(Clone, Copy, Default)]
struct Cell {
    ink: Ink,
    role: Role,
    layer: Layer,
}

#[derive(Clone, Copy, Default, PartialEq)]
enum Ink {
    #[default]
    Blank,
    Dots(u8),
    Glyph(char),
}

/// A cell shows the marks of only one layer: the highest that has any.
#[derive(Clone, Copy, Default, PartialEq, PartialOrd)]
enum Layer {
    #[default]
    Backdrop,
    Data,
    Lines,
    Labels,
    Symbols,
}

pub struct Canvas<'a> {
    chart: &'a Chart,
    charset: Charset,
    theme: Theme,
    /// Row by row, from the bottom.
    cells: Vec<Cell>,
    /// Each label with its first column and its row.
    labels: Vec<([usize; 2], String, Role)>,
}

impl<'a> Canvas<'a> {
    pub fn new(chart: &'a Chart, charset: Charset, theme: Theme) -> Self {
        let cells = vec![Cell::default(); chart.x.cells * chart.y.cells];
        let mut canvas = Self { chart, charset, theme, cells, labels: Vec::new() };
        chart.marks.iter().for_each(|mark| canvas.mark(mark));
        canvas
    }

    /// Draws the plot in an area of just its size.
    pub fn render(&self, area: Rect, buffer: &mut Buffer) {
        let position = |[column, row]: [usize; 2]| (area.x + column as u16, area.bottom() - 1 - row as u16);
        for (at, text, role) in &self.labels {
            let (x, y) = position(*at);
            buffer.set_string(x, y, text, self.theme.style(*role));
        }
        for (index, cell) in self.cells.iter().enumerate() {
            let at = [index % self.chart.x.cells, index / self.chart.x.cells];
            let target = &mut buffer[position(at)];
            let pixels = self.chart.fill.as_ref().map(|fill| pixels(fill, at));
            // Without colour to fill it, a class's region is only dotted, so that its rows stand out.
            let is_shaded = self.theme.fills() || (at[0] + 2 * at[1]).is_multiple_of(4);
            let (glyph, style) = match (cell.ink, pixels) {
                (Ink::Blank, None) => continue,
                (Ink::Blank, Some([Shade::Class { .. }, ..])) if !is_shaded => continue,
                (Ink::Blank, Some(pixels)) => self.shading(pixels),
                (Ink::Glyph(glyph), _) => (glyph, self.style(cell.role, pixels)),
                (Ink::Dots(dots), _) => (braille(dots), self.style(cell.role, pixels)),
            };
            let label = (cell.layer == Layer::Labels).then(|| target.symbol().to_owned());
            target.reset();
            match label {
                Some(label) => target.set_symbol(&label).set_style(style),
                None => target.set_char(glyph).set_style(style),
            };
        }
    }

    /// The style of a mark over these pixels of the fill.
    fn style(&self, role: Role, pixels: Option<[Shade; 8]>) -> Style {
        match pixels.filter(|_| self.theme.fills()) {
            Some(pixels) => {
                let ground = commonest(&pixels, u8::MAX).0;
                let ink = palette::of_mark(role, ground).on_terminal(self.theme.colours);
                swatch(ground, self.charset, self.theme).1.fg(ink)
            }
            // Bold lifts a run's line out of the characters that shade the ground.
            None if pixels.is_some() && matches!(role, Role::Series(_)) => self.theme.style(role).bold(),
            None => self.theme.style(role),
        }
    }

    /// The block and two colours that come closest to these pixels.
    fn shading(&self, pixels: [Shade; 8]) -> (char, Style) {
        if let ([Shade::Ink(lower), .., Shade::Ink(upper)], false) = (pixels, self.theme.fills())
            && self.charset == Charset::Unicode
        {
            let [lower, upper] = [lower, upper].map(|ink| usize::from(ink >= INKS / 2));
            return ([[' ', '▀'], ['▄', '█']][lower][upper], Style::new());
        }
        let (mut shade, mut most_right) = commonest(&pixels, u8::MAX);
        // With no blocks to split it, a cell that is half covered counts as covered: a blank would read as low ground.
        if self.charset != Charset::Unicode && shade == Shade::Empty && most_right <= 4 {
            shade = pixels.into_iter().find(|pixel| *pixel != Shade::Empty).unwrap_or(shade);
        }
        let mut best = swatch(shade, self.charset, self.theme);
        if most_right < 7 && self.charset == Charset::Unicode && self.theme.fills() {
            let colour = |shade| palette::of_shade(shade).on_terminal(self.theme.colours);
            for (block, inked) in BLOCKS {
                let ((ink, right_ink), (paper, right_paper)) = (commonest(&pixels, inked), commonest(&pixels, !inked));
                if right_ink + right_paper > most_right && colour(ink) != colour(paper) {
                    (best, most_right) =
                        ((block, Style::new().fg(colour(ink)).bg(colour(paper))), right_ink + right_paper);
                }
            }
        }
        best
    }

    fn mark(&mut self, mark: &Mark) {
        let (chart, charset) = (self.chart, self.charset);
        match mark {
            Mark::Path(points, stroke, role) => {
                chart.segments(points).for_each(|ends| self.segment(ends, *stroke, *role));
            }
            Mark::Dots(points, symbol, role) => {
                for place in chart.places(points) {
                    match charset {
                        Charset::Unicode => self.dot(in_dots(place), *role, Layer::Data),
                        Charset::Ascii | Charset::AsciiSymbols => {
                            self.put(place, Ink::Glyph(symbol.glyph(charset)), *role, Layer::Data)
                        }
                    }
                }
            }
            Mark::Symbol(at, symbol, role) if chart.shows(*at) => {
                // A row of data may lie under a line that is drawn later. Any other symbol stays on top.
                let layer = if matches!(symbol, Symbol::Class(_)) { Layer::Lines } else { Layer::Symbols };
                self.put(chart.place(*at), Ink::Glyph(symbol.glyph(charset)), *role, layer);
            }
            Mark::Symbol(..) => {}
            Mark::Label(places, text, role) => self.label(places, charset.spell(text).into_owned(), *role),
        }
    }

    fn cell(&mut self, [x, y]: Point) -> &mut Cell {
        let (columns, rows) = (self.chart.x.cells, self.chart.y.cells);
        &mut self.cells[(y as usize).min(rows - 1) * columns + (x as usize).min(columns - 1)]
    }

    fn put(&mut self, place: Point, ink: Ink, role: Role, layer: Layer) {
        let cell = self.cell(place);
        if layer >= cell.layer {
            *cell = Cell { ink, role, layer };
        }
    }

    /// A cell has one colour, which its last dot gives it. One run's dots clear another's, so that they are not mixed up.
    fn dot(&mut self, [x, y]: Point, role: Role, layer: Layer) {
        let [x, y] = [(x as usize).min(2 * self.chart.x.cells - 1), (y as usize).min(4 * self.chart.y.cells - 1)];
        let place = [(x / 2) as f64, (y / 4) as f64];
        let kept = match *self.cell(place) {
            Cell { role: old @ Role::Series(_), .. } if matches!(role, Role::Series(_)) && old != role => 0,
            Cell { ink: Ink::Dots(dots), layer: old, .. } if old == layer => dots,
            _ => 0,
        };
        self.put(place, Ink::Dots(kept | BRAILLE[x % 2][y % 4]), role, layer);
    }

    fn segment(&mut self, ends: [Point; 2], stroke: Stroke, role: Role) {
        let layer = match stroke {
            Stroke::Backdrop | Stroke::Faded | Stroke::Guide => Layer::Backdrop,
            Stroke::Line | Stroke::Bold | Stroke::Accent => Layer::Lines,
        };
        // A Braille character is three bytes, which is too many for a backdrop on a slow link.
        let charset =
            if stroke == Stroke::Backdrop && !self.theme.has_fast_link { Charset::Ascii } else { self.charset };
        let ends = charset.pick(ends.map(in_dots), ends);
        let [run, rise] = [0, 1].map(|axis| ends[1][axis] - ends[0][axis]);
        let along = usize::from(rise.abs() > run.abs());
        // A short upright stroke is the spread of a noisy series, which is better shown flat.
        let slope = if run == 0.0 && rise.abs() < 1.0 { 0.0 } else { rise / run };
        let accented = (stroke == Stroke::Accent).then_some(ends[1]);
        for at in crossings(ends, along).chain(accented) {
            if stroke == Stroke::Guide && !(at[along] as usize).is_multiple_of(2) {
                continue;
            }
            match (charset, role) {
                (Charset::Unicode, _) => self.dot(at, role, layer),
                // With no colour, each run after the first is drawn in its own letter.
                (Charset::Ascii | Charset::AsciiSymbols, Role::Series(index @ 1..))
                    if self.theme.colours == Colours::None =>
                {
                    self.put(at, Ink::Glyph(Symbol::Visited(index.into()).glyph(Charset::Ascii)), role, layer);
                }
                (Charset::Ascii | Charset::AsciiSymbols, _) => {
                    self.put(at, Ink::Glyph(line_glyph(slope, at[1].fract(), stroke)), role, layer)
                }
            }
        }
    }

    fn label(&mut self, places: &[Point], text: String, role: Role) {
        let (columns, length) = (self.chart.x.cells, width(&text));
        for [x, y] in self.chart.places(places) {
            let column = (x - length as f64 / 2.0).round().max(0.0) as usize;
            let row = &mut self.cells[y as usize * columns..][..columns];
            let neighbours = &row[column.saturating_sub(1)..(column + length + 1).min(columns)];
            let is_text = |cell: &Cell| matches!(cell.ink, Ink::Glyph(_)) && cell.layer != Layer::Backdrop;
            let touches_text = neighbours.iter().any(|cell| is_text(cell) && cell.layer != Layer::Symbols);
            let Some(cells) = row.get_mut(column..column + length) else { continue };
            if !touches_text && cells.iter().all(|cell| cell.layer == Layer::Backdrop) {
                cells.fill(Cell { ink: Ink::Glyph(' '), role, layer: Layer::Labels });
                return self.labels.push(([column, y as usize], text, role));
            }
        }
    }
}

/// A cell that is all of one shade.
pub fn swatch(shade: Shade, charset: Charset, theme: Theme) -> (char, Style) {
    if theme.fills() {
        return (' ', Style::new().bg(palette::of_shade(shade).on_terminal(theme.colours)));
    }
    let style = match shade {
        Shade::Height(0..=1) | Shade::Lit { band: 0..=1, .. } => theme.style(Role::Series(0)),
        Shade::Sheet { .. } => theme.style(Role::Series(0)).dim(),
        Shade::Class { class, .. } => theme.style(Role::Class(class)),
        Shade::Signed(level) if level != 0 => theme.style(Role::Class(u8::from(level > 0))),
        Shade::Ink(_) => theme.style(Role::Plain),
        _ => theme.style(Role::Faint),
    };
    match palette::character(shade, charset) {
        '░' if !theme.has_fast_link => (':', style),
        character => (character, style),
    }
}

/// A cell's pixels, row by row from the bottom.
fn pixels(fill: &Fill, [column, row]: [usize; 2]) -> [Shade; 8] {
    std::array::from_fn(|pixel| fill.get([2 * column + pixel % 2, 4 * row + pixel / 2]))
}

/// The commonest shade among the pixels whose bits are set, and how many of them have it.
fn commonest(pixels: &[Shade; 8], chosen: u8) -> (Shade, usize) {
    let chosen = || (0..8).filter(move |pixel| chosen >> pixel & 1 == 1).map(|pixel| pixels[pixel]);
    let (mut best, total) = ((Shade::Empty, 0), chosen().count());
    for shade in chosen() {
        let count = chosen().filter(|other| *other == shade).count();
        best = if count > best.1 { (shade, count) } else { best };
        if 2 * count >= total {
            break;
        }
    }
    best
}

fn braille(dots: u8) -> char {
    char::from_u32(0x2800 + u32::from(dots)).unwrap_or(' ')
}

fn in_dots([x, y]: Point) -> Point {
    [(x + BIAS) * 2.0, (y + BIAS) * 4.0]
}

/// Where the segment crosses the middle of each column or row, whichever it runs `along`. That makes a line one mark
/// thick, however finely its path is cut up.
fn crossings([from, to]: [Point; 2], along: usize) -> impl Iterator<Item = Point> {
    let (low, high) = (from[along].min(to[along]), from[along].max(to[along]));
    let (first, last) = ((low - 0.5).ceil() as i64, (high - 0.5).floor() as i64);
    (first..=last).filter(move |_| low < high).map(move |index| {
        let share = (index as f64 + 0.5 - from[along]) / (to[along] - from[along]);
        [0, 1].map(|axis| from[axis] + share * (to[axis] - from[axis]))
    })
}

/// The ASCII character for a line of this slope, in cells, that passes at this height within its cell.
fn line_glyph(slope: f64, height: f64, stroke: Stroke) -> char {
    match (stroke, slope.abs()) {
        (Stroke::Accent, _) => '^',
        (Stroke::Bold, ..0.4) => '=',
        (Stroke::Bold, _) => '#',
        (Stroke::Faded | Stroke::Guide, 0.7..) => ':',
        (Stroke::Faded | Stroke::Guide, _) if height > 0.6 => '\'',
        (Stroke::Faded | Stroke::Guide, _) => '.',
        (_, 3.0..) => '|',
        (_, 0.7..) if slope > 0.0 => '/',
        (_, 0.7..) => '\\',
        _ if height < 0.17 => '_',
        _ if height < 0.38 => '.',
        _ if height < 0.7 => '-',
        _ => '\'',
    }
}
