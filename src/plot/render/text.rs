//! A chart in a terminal's buffer: the title with its legend, the axes, and the canvas between them.

use ratatui::buffer::Buffer;
use ratatui::layout::Rect;
use ratatui::style::Style;
use ratatui::text::{self, Span};

use super::canvas::{Canvas, swatch};
use crate::notation::{Charset, Line, Role, Theme, width};
use crate::plot::chart::{Chart, Key, Panel, Stroke};

/// Draws the charts of one screen.
pub struct TextRenderer {
    charset: Charset,
    theme: Theme,
    /// The legend's entries that the screen already shows, which are not repeated.
    explained: Vec<Key>,
}

/// The part of a chart's area that its scales cover. `None` if the area is too small to have one.
pub fn plot_area(chart: &Chart, area: Rect) -> Option<Rect> {
    let gutter = chart.gutter() as u16;
    let has_room = usize::from(area.height) > rows_above(chart) + 1 && area.width > gutter;
    let top = area.y + rows_above(chart) as u16;
    has_room.then(|| Rect::new(area.x + gutter, top, chart.x.cells as u16, chart.y.cells as u16))
}

/// The rows above the plot.
fn rows_above(chart: &Chart) -> usize {
    1 + usize::from(!chart.key_row.is_empty())
}

impl TextRenderer {
    pub fn new(charset: Charset, theme: Theme) -> Self {
        Self { charset, theme, explained: Vec::new() }
    }

    pub fn render(&mut self, chart: &Chart, panel: Panel, area: Rect, buffer: &mut Buffer) {
        let mut unnamed_axis = None;
        if let Some(plot) = plot_area(chart, area) {
            Canvas::new(chart, self.charset, self.theme).render(plot, buffer);
            let keys: text::Line = chart.key_row.iter().flat_map(|key| self.key(key)).collect();
            buffer.set_line(area.x, area.y + 1, &keys, area.width);
            if let Some([name, _]) = &chart.axes {
                self.upright_axis(chart, area, buffer);
                let name = self.charset.spell(name).into_owned();
                let is_named = self.bottom_axis(chart, &name, panel, area, buffer);
                unnamed_axis = (!is_named).then_some(name);
            }
        }
        let title = self.title(chart, unnamed_axis, panel.columns);
        buffer.set_line(area.x, area.y, &title, area.width);
    }

    fn write(&self, text: &str, (column, row): (usize, usize), area: Rect, buffer: &mut Buffer) {
        let (x, y, room) =
            (area.x + column as u16, area.y + row as u16, usize::from(area.width).saturating_sub(column));
        buffer.set_stringn(x, y, text, room, self.theme.style(Role::Faint));
    }

    fn upright_axis(&self, chart: &Chart, area: Rect, buffer: &mut Buffer) {
        let (column, axis_row) = (chart.gutter() - 1, rows_above(chart) + chart.y.cells);
        for row in rows_above(chart)..axis_row {
            self.write(self.charset.pick("│", "|"), (column, row), area, buffer);
        }
        for tick in &chart.y.ticks {
            let text = tick.label.clone() + self.charset.pick("┤", "+");
            self.write(&text, (column - width(&tick.label), axis_row - 1 - tick.cell), area, buffer);
        }
    }

    /// Draws the axis and its labels, which in a short panel sit in the line itself. Says whether its name fitted.
    fn bottom_axis(&self, chart: &Chart, name: &str, panel: Panel, area: Rect, buffer: &mut Buffer) -> bool {
        let (charset, gutter, row) = (self.charset, chart.gutter(), rows_above(chart) + chart.y.cells);
        let corner = charset.pick("└", if panel.has_label_row() { "+" } else { "|" });
        self.write(
            &(corner.to_owned() + &charset.pick("─", "-").repeat(chart.x.cells)),
            (gutter - 1, row),
            area,
            buffer,
        );
        let label_row = row + usize::from(panel.has_label_row());
        // The stretches of the labels' row that no label takes.
        let (mut gaps, mut taken_until) = (Vec::new(), gutter);
        for tick in &chart.x.ticks {
            let length = width(&tick.label);
            let start = (gutter + tick.cell).saturating_sub(length / 2).min(panel.columns.saturating_sub(length));
            let start = if panel.has_label_row() { start } else { start.max(gutter) };
            if start < taken_until && taken_until > gutter || start + length > panel.columns {
                continue;
            }
            if panel.has_label_row() {
                self.write(charset.pick("┬", "+"), (gutter + tick.cell, row), area, buffer);
            }
            let space = usize::from(start > gutter);
            self.write(&format!("{:space$}{} ", "", tick.label), (start - space, label_row), area, buffer);
            gaps.push(taken_until..start - space);
            taken_until = start + length + 1;
        }
        let length = width(name);
        if taken_until + length + 2 <= panel.columns {
            self.write(&format!(" {name}"), (panel.columns - length - 1, label_row), area, buffer);
        } else if length < gutter {
            self.write(name, ((gutter - 2).saturating_sub(length), label_row), area, buffer);
        } else if let Some(gap) = gaps.iter().rfind(|gap| gap.len() >= length + 2) {
            self.write(&format!(" {name} "), (gap.start + (gap.len() - length - 2) / 2, label_row), area, buffer);
        } else {
            return false;
        }
        true
    }

    /// The upright axis's name, the title and its notes, and as much of the legend as fits.
    fn title(&mut self, chart: &Chart, unnamed_axis: Option<String>, columns: usize) -> text::Line<'static> {
        let charset = self.charset;
        let upright = chart.axes.as_ref().map_or("", |[_, name]| name);
        let notes = Line::new(chart.notes_in_brackets(), Role::Faint).fitted(columns.saturating_sub(4), charset);
        let heading = match (upright, unnamed_axis) {
            ("", None) => Line::new(&chart.title, Role::Strong),
            (upright, None) => Line::new(upright, Role::Faint).and("  ", Role::Plain).and(&chart.title, Role::Strong),
            ("", Some(across)) => Line::new(&chart.title, Role::Strong).and(format!(" by {across}"), Role::Faint),
            (upright, Some(across)) => Line::new(format!("{upright} by {across}"), Role::Strong),
        };
        let heading = heading.fitted(columns - notes.width(), charset).join(&notes);
        let mut title: text::Line = heading.0.iter().map(|span| self.span(&span.text, span.role)).collect();
        for key in &chart.legend {
            let entry = text::Line::from(self.key(key));
            if !self.explained.contains(key) && title.width() + entry.width() <= columns {
                title.spans.extend(entry.spans);
                self.explained.push(key.clone());
            }
        }
        // The title lines up with the plot, and the axis's name with the axis, as far as there is room.
        let before_title = if upright.is_empty() { 0 } else { width(&charset.spell(upright)) + 2 };
        let indent = chart.gutter().saturating_sub(before_title).min(columns.saturating_sub(title.width()));
        title.spans.insert(0, Span::raw(" ".repeat(indent)));
        title
    }

    fn span(&self, text: &str, role: Role) -> Span<'static> {
        Span::styled(self.charset.spell(text).into_owned(), self.theme.style(role))
    }

    /// A legend's entry, with the space before it.
    fn key(&self, key: &Key) -> Vec<Span<'static>> {
        let (before, sample, after) = match key {
            Key::Group(keys) => return keys.iter().flat_map(|key| self.key(key)).collect(),
            Key::Text(text) => return vec![self.span(&format!("  {text}"), Role::Faint)],
            Key::Symbol(symbol, role, meaning) => {
                ("", vec![self.span(&symbol.glyph(self.charset).to_string(), *role)], meaning)
            }
            Key::Line(stroke, role, meaning) => {
                ("", vec![self.span(line_sample(*stroke, self.charset), *role)], meaning)
            }
            Key::Shades(before, shades, after) => {
                let mut swatches: Vec<(char, Style)> =
                    shades.iter().map(|shade| swatch(*shade, self.charset, self.theme)).collect();
                if !before.is_empty() {
                    swatches.dedup();
                }
                let sample = swatches.into_iter().map(|(glyph, style)| Span::styled(glyph.to_string(), style));
                (before.as_str(), sample.collect(), after)
            }
        };
        let before = if before.is_empty() { "  ".to_owned() } else { format!("  {before} ") };
        [vec![self.span(&before, Role::Faint)], sample, vec![self.span(&format!(" {after}"), Role::Faint)]].concat()
    }
}

fn line_sample(stroke: Stroke, charset: Charset) -> &'static str {
    match stroke {
        Stroke::Guide => charset.pick("⠂⠂", ". ."),
        Stroke::Faded => charset.pick("⠒⠒", ".."),
        Stroke::Line | Stroke::Backdrop => charset.pick("⠒⠒", "--"),
        Stroke::Bold => charset.pick("⠒⠒", "=="),
        Stroke::Accent => charset.pick("⠔", "^"),
    }
}
