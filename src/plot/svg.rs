//! A chart as a self-contained SVG image. Its neutral inks follow the page's text colour, and its hues read on white
//! and on black.

use super::chart::{Chart, GAP, Mark, Point, Room, Stroke, Symbol};
use crate::notation::{Charset, Line, Role, printable, width};

/// The size of one cell, in pixels.
const CELL: Point = [8.0, 16.0];
const MARGIN: f64 = 10.0;
const HUES: [&str; 6] = ["#3b82d9", "#c553b4", "#2f9e55", "#1aa3a0", "#b5860b", "#8a6fe0"];

struct Image<'a> {
    chart: &'a Chart,
    /// The plot's bottom left corner, in pixels.
    origin: Point,
    body: String,
}

pub fn draw(chart: &Chart, room: Room) -> String {
    let titles = title_lines(chart, room);
    let top = (titles.len() as f64 + 0.6) * CELL[1];
    let origin = [MARGIN + chart.gutter() as f64 * CELL[0], top + chart.y.cells as f64 * CELL[1]];
    let mut image = Image { chart, origin, body: String::new() };
    for (row, title) in titles.iter().enumerate() {
        image.text([origin[0], (row as f64 + 0.6) * CELL[1]], "start", title);
    }
    if let Some(name) = &chart.across {
        image.axes(name);
    }
    chart.marks.iter().for_each(|mark| image.mark(mark));
    let width = room.columns as f64 * CELL[0] + 2.0 * MARGIN;
    let height = origin[1] + if chart.across.is_some() { 2.5 * CELL[1] } else { MARGIN };
    format!(
        "<svg xmlns=\"http://www.w3.org/2000/svg\" role=\"img\" viewBox=\"0 0 {width} {height:.0}\" width=\"{width}\" \
         font-family=\"system-ui, sans-serif\" font-size=\"12\" stroke-linecap=\"round\" stroke-linejoin=\"round\">\
         <title>{}</title>{}</svg>",
        escaped(&chart.title),
        image.body
    )
}

/// The title and the whole legend, on as many lines as they need.
fn title_lines(chart: &Chart, room: Room) -> Vec<Line> {
    let mut lines =
        vec![Line::new(&chart.title, Role::Strong).join(&chart.aside()).fitted(room.columns, Charset::Unicode)];
    for entry in &chart.legend {
        match lines.last_mut() {
            Some(last) if last.width() + entry.width() + 2 <= room.columns => {
                *last = std::mem::take(last).and("\u{2003}", Role::Plain).join(entry);
            }
            _ => lines.push(entry.clone()),
        }
    }
    lines
}

impl Image<'_> {
    fn pixel(&self, [x, y]: Point) -> Point {
        [self.origin[0] + x * CELL[0], self.origin[1] - y * CELL[1]]
    }

    fn axes(&mut self, name: &str) {
        let [left, bottom] = self.origin;
        let [right, top] = self.pixel([self.chart.x.cells as f64, self.chart.y.cells as f64]);
        let mut frame = format!("M{left:.1} {top:.1}V{bottom:.1}H{right:.1}");
        for tick in &self.chart.x.ticks {
            let [x, _] = self.pixel([tick.cell as f64 + 0.5, 0.0]);
            frame += &format!("M{x:.1} {bottom:.1}v4");
            self.text([x, bottom + 13.0], "middle", &Line::new(&tick.label, Role::Faint));
        }
        for tick in &self.chart.y.ticks {
            let [_, y] = self.pixel([0.0, tick.cell as f64 + 0.5]);
            frame += &format!("M{left:.1} {y:.1}h-4");
            self.text([left - 7.0, y], "end", &Line::new(&tick.label, Role::Faint));
        }
        self.text([(left + right) / 2.0, bottom + 29.0], "middle", &Line::new(name, Role::Faint));
        self.stroke(&frame, Role::Faint, "");
    }

    fn mark(&mut self, mark: &Mark) {
        let chart = self.chart;
        match mark {
            Mark::Path(points, stroke, role) => {
                let (mut data, mut pen) = (String::new(), GAP);
                for [from, to] in chart.segments(points) {
                    let [[x0, y0], [x1, y1]] = [from, to].map(|end| self.pixel(end));
                    if from != pen {
                        data += &format!("M{x0:.1} {y0:.1}");
                    }
                    data += &format!("L{x1:.1} {y1:.1}");
                    pen = to;
                }
                let style = match stroke {
                    Stroke::Backdrop | Stroke::Faded => " stroke-width=\".8\"",
                    Stroke::Guide => " stroke-dasharray=\"2 4\"",
                    Stroke::Line => " stroke-width=\"1.6\"",
                    Stroke::Bold => " stroke-width=\"2.4\"",
                };
                self.stroke(&data, *role, style);
            }
            Mark::Dots(points, _, role) | Mark::Tint(points, role) => {
                let dots = chart.places(points).map(|place| self.pixel(place));
                let data: String = dots.map(|[x, y]| format!("M{x:.1} {y:.1}h0")).collect();
                self.stroke(&data, *role, if matches!(mark, Mark::Tint(..)) { "" } else { " stroke-width=\"3\"" });
            }
            Mark::Symbol(at, symbol, role) if chart.shows(*at) => self.symbol(chart.place(*at), *symbol, *role),
            Mark::Symbol(..) => {}
            Mark::Label([x, y], text, role) => {
                let half = width(text) as f64 / 2.0;
                let x = x.min(chart.x.cells as f64 - half).max(half);
                self.text(self.pixel([x, y.clamp(0.0, chart.y.cells as f64)]), "middle", &Line::new(text, *role));
            }
        }
    }

    /// The symbol as a shape, since a font would not centre it on its point.
    fn symbol(&mut self, at: Point, symbol: Symbol, role: Role) {
        let [x, y] = self.pixel(at);
        let circle = |radius: f64| format!("M-{radius} 0a{radius} {radius} 0 1 0 0-.01z");
        let glyph = symbol.glyph(Charset::Unicode);
        let (shape, turn) = match (symbol, glyph) {
            (Symbol::Arrow(angle), _) => ("M3 0L-5 3.5V-3.5z".to_owned(), -angle.to_degrees()),
            (_, '●' | '◉') => (circle(3.5), 0.0),
            (_, '○' | '◦' | '•') => (circle(2.2), 0.0),
            (_, '■' | '□') => ("M-3-3h6v6h-6z".to_owned(), 0.0),
            (_, '◆' | '◇') => ("M-3-3h6v6h-6z".to_owned(), 45.0),
            (_, '▲' | '△') => ("M0-4L4 3H-4z".to_owned(), 0.0),
            (_, '▼' | '▽') => ("M0-4L4 3H-4z".to_owned(), 180.0),
            (_, '★') => ("M0-5L2.9 4L-4.8-1.5H4.8L-2.9 4z".to_owned(), 0.0),
            (_, '+') => ("M-3 0h6M0-3v6".to_owned(), 0.0),
            _ => return self.text([x, y], "middle", &Line::new(glyph.to_string(), role)),
        };
        let ink = ink(role);
        let fill = if "○◦□◇△▽".contains(glyph) { "none" } else { ink };
        self.body += &format!(
            "<path transform=\"translate({x:.1} {y:.1})rotate({turn:.0})\" d=\"{shape}\" fill=\"{fill}\" stroke=\"{ink}\"/>"
        );
    }

    fn stroke(&mut self, data: &str, role: Role, style: &str) {
        if !data.is_empty() {
            self.body += &format!("<path d=\"{data}\" fill=\"none\" stroke=\"{}\"{style}/>", ink(role));
        }
    }

    fn text(&mut self, [x, y]: Point, anchor: &str, line: &Line) {
        self.body += &format!("<text x=\"{x:.1}\" y=\"{:.1}\" text-anchor=\"{anchor}\">", y + 4.0);
        for span in &line.0 {
            let weight = if span.role == Role::Strong { " font-weight=\"600\"" } else { "" };
            self.body += &format!("<tspan fill=\"{}\"{weight}>{}</tspan>", ink(span.role), escaped(&span.text));
        }
        self.body += "</text>";
    }
}

fn ink(role: Role) -> &'static str {
    match role {
        Role::Series(index) => HUES[usize::from(index) % HUES.len()],
        Role::Highlight => "#e0503f",
        Role::Good => "#2f9e55",
        Role::Faint => "#858585",
        _ => "currentColor",
    }
}

fn escaped(text: &str) -> String {
    printable(text).replace('&', "&amp;").replace('<', "&lt;").replace('>', "&gt;")
}
