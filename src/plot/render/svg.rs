//! A chart as a self-contained SVG image. Its neutral inks follow the page's text colour, and its hues read on white
//! and on black.

use std::fmt::Write;

use super::palette;
use crate::notation::{Charset, Role, printable, width};
use crate::plot::chart::{Chart, Fill, Key, Mark, Panel, Point, Shade, Stroke, Symbol};
use crate::plot::geometry::{outlines, simplified};

/// The size of one cell, in pixels.
const CELL: Point = [8.0, 16.0];
const MARGIN: f64 = 10.0;
const SERIES: [&str; 6] = ["#3b82d9", "#c553b4", "#d08000", "#2f9e55", "#808080", "#e0503f"];
const CLASSES: [&str; 10] =
    ["#1a9cc8", "#d08000", "#2f9e55", "#c553b4", "#e0503f", "#808080", "#14a0a0", "#989818", "#7c64e0", "#d84890"];

/// Some text in one colour.
type Span = (String, String);

struct Image<'a> {
    chart: &'a Chart,
    /// The plot's bottom left corner, in pixels.
    origin: Point,
    /// The places of the labels written so far, each with half its width.
    labels: Vec<(Point, f64)>,
    body: String,
}

pub fn draw(chart: &Chart, panel: Panel) -> String {
    let legend = legend_lines(chart, panel.columns - chart.gutter());
    let top = (legend.len() as f64 + 1.6) * CELL[1];
    let origin = [MARGIN + chart.gutter() as f64 * CELL[0], top + chart.y.cells as f64 * CELL[1]];
    let mut image = Image { chart, origin, labels: Vec::new(), body: String::new() };
    let title = [span(&chart.title, Role::Plain), span(&chart.notes_in_brackets(), Role::Faint)];
    image.text([origin[0], 0.6 * CELL[1]], r#"font-weight="600""#, &title);
    for (row, line) in legend.iter().enumerate() {
        image.text([origin[0], (row as f64 + 1.6) * CELL[1]], "", line);
    }
    if let Some(fill) = &chart.fill {
        image.fill(fill);
    }
    if let Some(names) = &chart.axes {
        image.axes(names);
    }
    chart.marks.iter().for_each(|mark| image.mark(mark));
    let width = panel.columns as f64 * CELL[0] + 2.0 * MARGIN;
    let height = origin[1] + 2.5 * CELL[1];
    format!(
        "<svg xmlns=\"http://www.w3.org/2000/svg\" role=\"img\" xml:space=\"preserve\" \
         viewBox=\"0 0 {width} {height:.0}\" width=\"{width}\" \
         font-family=\"system-ui, sans-serif\" font-size=\"12\" stroke-linecap=\"round\" stroke-linejoin=\"round\">\
         <title>{}</title>{}</svg>",
        escaped(&chart.title),
        image.body
    )
}

/// The whole legend, on as many lines as it needs.
fn legend_lines(chart: &Chart, columns: usize) -> Vec<Vec<Span>> {
    let length = |spans: &[Span]| spans.iter().map(|(text, _)| width(text)).sum::<usize>();
    let mut lines: Vec<Vec<Span>> = Vec::new();
    for entry in chart.key_row.iter().chain(&chart.legend).flat_map(legend_entries) {
        match lines.last_mut().filter(|line| length(line) + length(&entry) <= columns) {
            Some(line) => line.extend(entry),
            None => lines.push(entry),
        }
    }
    lines
}

fn legend_entries(key: &Key) -> Vec<Vec<Span>> {
    let (mut spans, meaning) = match key {
        Key::Group(keys) => return keys.iter().flat_map(legend_entries).collect(),
        Key::Text(text) => (Vec::new(), text),
        Key::Symbol(symbol, role, meaning) => (vec![span(&symbol.glyph(Charset::Unicode).to_string(), *role)], meaning),
        Key::Line(stroke, role, meaning) => {
            (vec![span(if *stroke == Stroke::Guide { "┄" } else { "—" }, *role)], meaning)
        }
        Key::Shades(before, shades, after) => {
            let swatches = shades.iter().map(|shade| ("█".to_owned(), hex(palette::of_shade(*shade))));
            ([span(&format!("{before} "), Role::Faint)].into_iter().chain(swatches).collect(), after)
        }
    };
    spans.push(span(&format!(" {meaning}\u{2003}"), Role::Faint));
    vec![spans]
}

impl Image<'_> {
    fn pixel(&self, [x, y]: Point) -> Point {
        [self.origin[0] + x * CELL[0], self.origin[1] - y * CELL[1]]
    }

    fn fill(&mut self, fill: &Fill) {
        let scale = [0, 1]
            .map(|axis| CELL[axis] * [self.chart.x.cells, self.chart.y.cells][axis] as f64 / fill.size[axis] as f64);
        // Lengths are in half pixels of the fill, which makes them whole numbers.
        let ([x, y], [width, height]) = (self.origin, fill.size.map(|pixels| 2 * pixels));
        // The strokes close the cracks between regions, and the inner image cuts them off at the plot's edge.
        let _ = write!(
            self.body,
            "<g transform=\"matrix({:.4} 0 0 -{:.4} {x} {y:.1})\"><svg width=\"{width}\" height=\"{height}\">\
             <path d=\"M0 0H{width}V{height}H0z\" fill=\"{}\"/>",
            scale[0] / 2.0,
            scale[1] / 2.0,
            hex(palette::of_shade(Shade::Empty))
        );
        let seam = if fill.is_blocky { 0.3 } else { 2.4 };
        let doubled = |points: &[Point]| points.iter().map(|[x, y]| [2.0 * x, 2.0 * y]).collect::<Vec<_>>();
        for (shade, loops) in outlines(fill).into_iter().filter(|(shade, _)| *shade != Shade::Empty) {
            let data: String = loops.iter().map(|points| path_data(&doubled(points), 0) + "z").collect();
            let colour = hex(palette::of_shade(shade));
            let _ =
                write!(self.body, "<path d=\"{data}\" fill=\"{colour}\" stroke=\"{colour}\" stroke-width=\"{seam}\"/>");
        }
        self.body += "</svg></g>";
    }

    fn axes(&mut self, [across, upright]: &[String; 2]) {
        let [left, bottom] = self.origin;
        let [right, top] = self.pixel([self.chart.x.cells as f64, self.chart.y.cells as f64]);
        let mut frame = format!("M{left:.1} {top:.1}V{bottom:.1}H{right:.1}");
        for tick in &self.chart.x.ticks {
            let [x, _] = self.pixel([tick.cell as f64 + 0.5, 0.0]);
            frame += &format!("M{x:.1} {bottom:.1}v4");
            self.text([x, bottom + 13.0], CENTRED, &[span(&tick.label, Role::Faint)]);
        }
        for tick in &self.chart.y.ticks {
            let [_, y] = self.pixel([0.0, tick.cell as f64 + 0.5]);
            frame += &format!("M{left:.1} {y:.1}h-4");
            self.text([left - 7.0, y], r#"text-anchor="end""#, &[span(&tick.label, Role::Faint)]);
        }
        self.text([left.midpoint(right), bottom + 29.0], CENTRED, &[span(across, Role::Faint)]);
        self.text(
            [-top.midpoint(bottom), 6.0],
            &format!("{CENTRED} transform=\"rotate(-90)\""),
            &[span(upright, Role::Faint)],
        );
        self.stroke(&frame, &self.ink(Role::Faint, false), "");
    }

    /// The colour of a mark, which is lighter on a fill.
    fn ink(&self, role: Role, is_on_plot: bool) -> String {
        match self.chart.fill.is_some() && is_on_plot {
            true => hex(palette::of_mark(role, Shade::Empty)),
            false => span("", role).1,
        }
    }

    fn mark(&mut self, mark: &Mark) {
        let chart = self.chart;
        match mark {
            Mark::Path(points, stroke, role) => {
                let mut pieces: Vec<Vec<Point>> = Vec::new();
                for [from, to] in chart.segments(points).map(|ends| ends.map(|end| self.pixel(end))) {
                    match pieces.last_mut().filter(|piece| piece.last() == Some(&from)) {
                        Some(piece) => piece.push(to),
                        None => pieces.push(vec![from, to]),
                    }
                }
                let data: String = pieces.iter().map(|piece| path_data(&simplified(piece, 0.1), 1)).collect();
                let style = match stroke {
                    Stroke::Backdrop | Stroke::Faded => " stroke-width=\".8\"",
                    Stroke::Guide => " stroke-dasharray=\"2 4\"",
                    Stroke::Line => " stroke-width=\"1.6\"",
                    Stroke::Bold | Stroke::Accent => " stroke-width=\"2.4\"",
                };
                self.stroke(&data, &self.ink(*role, true), style);
            }
            Mark::Dots(points, _, role) => {
                let data: String =
                    chart.places(points).map(|place| path_data(&[self.pixel(place)], 1) + "h0").collect();
                self.stroke(&data, &self.ink(*role, true), " stroke-width=\"3\"");
            }
            Mark::Symbol(at, symbol, role) if chart.shows(*at) => self.symbol(chart.place(*at), *symbol, *role),
            Mark::Symbol(..) => {}
            Mark::Label(places, text, role) => self.label(places, text, *role),
        }
    }

    fn label(&mut self, places: &[Point], text: &str, role: Role) {
        let half = width(text) as f64 / 2.0;
        let is_clear = |[x, y]: &Point| {
            let overlaps = |([other_x, other_y], other): &(Point, f64)| {
                (x - other_x).abs() < half + other && (y - other_y).abs() < 0.9
            };
            x + half <= self.chart.x.cells as f64 && !self.labels.iter().any(overlaps)
        };
        // The first place is level with a line, which the label would lie on.
        let places: Vec<Point> = self.chart.places(places).filter(is_clear).collect();
        if let Some(&place) = places.get(1).or(places.first()) {
            self.labels.push((place, half));
            self.text(self.pixel([place[0], place[1].max(0.5)]), CENTRED, &[(text.to_owned(), self.ink(role, true))]);
        }
    }

    /// The symbol as a shape, since a font would not centre it on its point.
    fn symbol(&mut self, at: Point, symbol: Symbol, role: Role) {
        let ([x, y], ink) = (self.pixel(at), self.ink(role, true));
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
            (_, '×') => ("M-3.5 0h7M0-3.5v7".to_owned(), 45.0),
            _ => return self.text([x, y], CENTRED, &[(glyph.to_string(), ink)]),
        };
        let fill = if "○◦□◇△▽".contains(glyph) { "none" } else { &ink };
        let _ = write!(
            self.body,
            "<path transform=\"translate({x:.1} {y:.1})rotate({turn:.0})\" d=\"{shape}\" fill=\"{fill}\" stroke=\"{ink}\"/>"
        );
    }

    fn stroke(&mut self, data: &str, ink: &str, style: &str) {
        if !data.is_empty() {
            let _ = write!(self.body, "<path d=\"{data}\" fill=\"none\" stroke=\"{ink}\"{style}/>");
        }
    }

    fn text(&mut self, [x, y]: Point, attributes: &str, spans: &[Span]) {
        let spans = spans.iter().filter(|(text, _)| !text.is_empty());
        let spans: String =
            spans.map(|(text, ink)| format!("<tspan fill=\"{ink}\">{}</tspan>", escaped(text))).collect();
        if !spans.is_empty() {
            let _ = write!(self.body, "<text x=\"{x:.1}\" y=\"{:.1}\" {attributes}>{spans}</text>", y + 4.0);
        }
    }
}

const CENTRED: &str = r#"text-anchor="middle""#;

fn path_data(points: &[Point], decimals: usize) -> String {
    let pairs: Vec<String> = points.iter().map(|[x, y]| format!("{x:.decimals$} {y:.decimals$}")).collect();
    format!("M{}", pairs.join(" "))
}

/// Text on the page's own background.
fn span(text: &str, role: Role) -> Span {
    let ink = match role {
        Role::Series(index) => SERIES[usize::from(index) % SERIES.len()],
        Role::Class(class) => CLASSES[usize::from(class) % CLASSES.len()],
        Role::Highlight | Role::Bad => "#e0503f",
        Role::Warning => "#c553b4",
        Role::Good => "#2f9e55",
        Role::Faint => "#858585",
        _ => "currentColor",
    };
    (text.to_owned(), ink.to_owned())
}

fn hex(colour: palette::Colour) -> String {
    format!("#{:06x}", colour.rgb)
}

fn escaped(text: &str) -> String {
    printable(text).replace('&', "&amp;").replace('<', "&lt;").replace('>', "&gt;")
}
