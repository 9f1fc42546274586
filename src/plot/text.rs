//! A chart as lines of text: the title with its legend, the axes, and the canvas between them.

use super::canvas::Canvas;
use super::chart::{Chart, Room};
use crate::notation::{Charset, Line, Role, width};

/// Exactly as many lines as the room has rows, none of them too wide. `explained` holds the legend's entries that the
/// screen already shows, which are not repeated.
pub fn draw(chart: &Chart, room: Room, explained: &mut Vec<Line>) -> Vec<Line> {
    let (charset, gutter) = (room.charset(), chart.gutter());
    let (mut lines, mut heading) = (vec![Line::default()], Line::new(&chart.title, Role::Strong));
    if room.rows > 2 && room.columns > gutter {
        let canvas = Canvas::of(chart, charset);
        for row in (0..chart.y.cells).rev() {
            let edge = match chart.y.ticks.iter().find(|tick| tick.cell == row) {
                _ if gutter == 0 => String::new(),
                Some(tick) => tick.label.clone() + charset.pick("┤", "+"),
                None => charset.pick("│", "|").to_owned(),
            };
            let mut line = Line::new(format!("{edge:>gutter$}"), Role::Faint);
            canvas.write(row, &mut line);
            lines.push(line);
        }
        if let Some(name) = &chart.across {
            let mut axis = BottomAxis::new(chart, room);
            if !axis.name(&charset.spell(name), gutter) {
                heading = heading.and(" vs ", Role::Faint).and(name, Role::Strong);
            }
            lines.extend(axis.lines(room));
        }
    }
    lines[0] = title(heading, chart, room, explained);
    lines.resize(room.rows, Line::default());
    lines
}

fn title(heading: Line, chart: &Chart, room: Room, explained: &mut Vec<Line>) -> Line {
    let charset = room.charset();
    let aside = chart.aside().fitted(room.columns.saturating_sub(4), charset);
    let mut title = heading.fitted(room.columns - aside.width(), charset).join(&aside);
    for entry in &chart.legend {
        let spelled = Line::plain(if title.0.is_empty() { "" } else { "  " }).join(&entry.spelled(charset));
        if !explained.contains(entry) && title.width() + spelled.width() <= room.columns {
            title = title.join(&spelled);
            explained.push(entry.clone());
        }
    }
    let indent = chart.gutter().min(room.columns - title.width());
    Line::plain(" ".repeat(indent)).join(&title)
}

/// Pieces of text, each with its first column.
type Pieces = Vec<(usize, String)>;

/// The line of the axis, and the labels under it. To save a row, the labels may sit in the line itself.
struct BottomAxis {
    line: Pieces,
    labels: Option<Pieces>,
    columns: usize,
}

impl BottomAxis {
    fn new(chart: &Chart, room: Room) -> Self {
        let (charset, gutter) = (room.charset(), chart.gutter());
        let labels = chart.x.ticks.iter().map(|tick| {
            let start = (gutter + tick.cell).saturating_sub(tick.label.len() / 2);
            (start.min(room.columns.saturating_sub(tick.label.len())), tick.label.clone())
        });
        let mut line = vec![
            (0, " ".repeat(gutter - 1)),
            (gutter - 1, charset.pick("└", if room.has_label_row() { "+" } else { "|" }).to_owned()),
        ];
        if room.has_label_row() {
            line.extend(chart.x.ticks.iter().map(|tick| (gutter + tick.cell, charset.pick("┬", "+").to_owned())));
        } else {
            line.extend(labels.clone().map(|(start, label)| match start > gutter {
                true => (start - 1, format!(" {label} ")),
                false => (gutter, format!("{label} ")),
            }));
        }
        Self { line, labels: room.has_label_row().then(|| labels.collect()), columns: room.columns }
    }

    /// Writes the name before the axis or else in it, as far to the right as it finds room. Says whether it did.
    fn name(&mut self, name: &str, gutter: usize) -> bool {
        if width(name) < gutter {
            self.line[0].1 =
                Line::plain(" ".repeat((gutter - 2).saturating_sub(width(name))) + name).padded(gutter - 1).text();
            return true;
        }
        let name = format!(" {name} ");
        let end = |index: usize| self.line.get(index).map_or(self.columns, |(start, _)| *start);
        let fits =
            |index: &usize| self.line[index - 1].0 + width(&self.line[index - 1].1) + width(&name) <= end(*index);
        let Some(index) = (2..=self.line.len()).rev().find(fits) else { return false };
        let (after, end) = (self.line[index - 1].0 + width(&self.line[index - 1].1), end(index));
        self.line.insert(index, ((after + end - width(&name)).div_ceil(2), name));
        true
    }

    fn lines(&self, room: Room) -> impl Iterator<Item = Line> {
        let charset = room.charset();
        let rows = [(Some(&self.line), charset.pick("─", "-")), (self.labels.as_ref(), " ")];
        rows.into_iter().filter_map(move |(pieces, filler)| Some(strung(pieces?, filler, room.columns, charset)))
    }
}

/// Each piece at its column, with the filler between them. Two pieces may share a space.
fn strung(pieces: &[(usize, String)], filler: &str, columns: usize, charset: Charset) -> Line {
    let mut text = String::new();
    for (start, piece) in pieces {
        if width(&text) > *start && text.ends_with(' ') {
            text.pop();
        }
        if let Some(gap) = start.checked_sub(width(&text)) {
            text += &filler.repeat(gap);
            text += piece;
        }
    }
    if width(&text) > columns {
        text.truncate(text.trim_end().len());
    }
    text += &filler.repeat(columns.saturating_sub(width(&text)));
    Line::new(text, Role::Faint).fitted(columns, charset)
}
