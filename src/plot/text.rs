//! A chart as lines of text: the title with its legend, the axes, and the canvas between them.

use super::canvas::Canvas;
use super::chart::{Chart, Room};
use crate::notation::{Charset, Line, Role, width};

/// Exactly as many lines as the room has rows, none of them too wide. `explained` holds the legend's entries that the
/// screen already shows, which are not repeated.
pub fn draw(chart: &Chart, room: Room, explained: &mut Vec<Line>) -> Vec<Line> {
    let charset = room.charset();
    let gutter = chart.gutter();
    let mut lines = vec![title(chart, room, explained)];
    if room.rows > 2 && room.columns > gutter {
        let canvas = Canvas::of(chart, charset);
        for row in (0..chart.y.cells).rev() {
            let mut line = match chart.y.ticks.iter().find(|tick| tick.cell == row) {
                _ if gutter == 0 => Line::default(),
                Some(tick) => {
                    Line::new(format!("{:>gutter$}", tick.label.clone() + charset.pick("┤", "+")), Role::Faint)
                }
                None => Line::new(format!("{:>gutter$}", charset.pick("│", "|")), Role::Faint),
            };
            canvas.write(row, &mut line);
            lines.push(line);
        }
        lines.extend(chart.across.iter().flat_map(|name| bottom_axis(chart, name, room)));
    }
    lines.resize(room.rows, Line::default());
    lines
}

fn title(chart: &Chart, room: Room, explained: &mut Vec<Line>) -> Line {
    let charset = room.charset();
    let mut title = chart.title.fitted(room.columns, charset);
    for entry in &chart.legend {
        let spelled = entry.spelled(charset);
        if !explained.contains(entry) && title.width() + 2 + spelled.width() <= room.columns {
            title = title.and("  ", Role::Plain).join(&spelled);
            explained.push(entry.clone());
        }
    }
    let indent = chart.gutter().min(room.columns - title.width());
    Line::plain(" ".repeat(indent)).join(&title)
}

/// The axis with its name in it, just before the last tick; and the labels, under it or, to save a row, in it too.
fn bottom_axis(chart: &Chart, name: &str, room: Room) -> Vec<Line> {
    let charset = room.charset();
    let gutter = chart.gutter();
    let start = |cell: usize, label: &str| {
        (gutter + cell).saturating_sub(label.len() / 2).min(room.columns.saturating_sub(label.len()))
    };
    let mut labels: Vec<(usize, String)> =
        chart.x.ticks.iter().map(|tick| (start(tick.cell, &tick.label), tick.label.clone())).collect();
    let mut inset = if room.has_label_row() {
        chart.x.ticks.iter().map(|tick| (gutter + tick.cell, charset.pick("┬", "+").to_owned())).collect()
    } else {
        let spaced = |(start, label): (usize, String)| match start.saturating_sub(1) {
            before if before < gutter => (start.max(gutter), format!("{label} ")),
            before => (before, format!(" {label} ")),
        };
        labels.drain(..).map(spaced).collect::<Vec<_>>()
    };
    let after = |(start, text): &(usize, String)| start + width(text);
    let (first, last) = (inset.first().map_or(gutter, after), inset.last().map_or(room.columns, |last| last.0));
    let tail = inset.last().map_or(gutter, after);
    let name = Line::plain(name).fitted(last.saturating_sub(first + 2).max(6), charset).text();
    let name = format!(" {name} ");
    let end = if tail + width(&name) <= room.columns { room.columns } else { last };
    if let Some(start) = end.checked_sub(width(&name)).filter(|start| *start >= first) {
        inset.retain(|piece| after(piece) <= start + 1 || piece.0 >= end);
        inset.push((start, name));
        inset.sort();
    }
    inset.insert(0, (0, format!("{:>gutter$}", charset.pick("└", "+"))));
    let axis = strung(&inset, charset.pick("─", "-"), room.columns, charset);
    std::iter::once(axis).chain(room.has_label_row().then(|| strung(&labels, " ", room.columns, charset))).collect()
}

/// Each piece at its column, with the filler between them. Two pieces may share a space.
fn strung(pieces: &[(usize, String)], filler: &str, columns: usize, charset: Charset) -> Line {
    let mut text = String::new();
    for (start, piece) in pieces {
        if width(&text) > *start {
            text.truncate(text.trim_end().len());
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
