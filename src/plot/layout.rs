//! Shares an area among charts. A picture gets a column to itself. Timelines, and small charts that come several of a
//! kind, are stacked where there is the height.

use ratatui::layout::Rect;

/// The columns between two charts.
const GAP: u16 = 2;
/// A stacked chart has six rows of plot at least, between its title and its axis.
const LEAST_ROWS: u16 = 8;
/// Charts are stacked so as to come near to so many columns for each of their rows.
const IDEAL_SHAPE: f64 = 4.0;
/// How much wider a picture is than a timeline, and the first chart than it would otherwise be.
const PICTURE_WEIGHT: f64 = 1.5;
const FIRST_WEIGHT: f64 = 1.15;

/// What one chart asks of the layout.
#[derive(Clone, Copy, Debug)]
pub struct Request {
    pub is_timeline: bool,
    /// Whether it is one of several of a kind, which are all given one size so that they have the same scales.
    pub is_multiple: bool,
    pub least_columns: u16,
}

impl Request {
    fn stacks(self) -> bool {
        self.is_timeline || self.is_multiple
    }
}

/// An area for each chart, in order; or `None` if they do not all fit.
pub fn arrange(requests: &[Request], area: Rect) -> Option<Vec<Rect>> {
    let misshapenness = |areas: &Vec<Rect>| -> f64 {
        let stacked = requests.iter().zip(areas).filter(|(request, _)| request.stacks());
        stacked.map(|(_, area)| (f64::from(area.width) / f64::from(area.height) / IDEAL_SHAPE).ln().powi(2)).sum()
    };
    let stacks = 1..=(area.height / LEAST_ROWS).min(requests.len() as u16);
    let arrangements = stacks.filter_map(|stack| in_columns(requests, stack, area));
    arrangements.min_by(|a, b| misshapenness(a).total_cmp(&misshapenness(b)))
}

/// The areas with up to `stack` charts to a column.
fn in_columns(requests: &[Request], stack: u16, area: Rect) -> Option<Vec<Rect>> {
    let groups = requests.chunk_by(|a, b| a.stacks() && b.stacks());
    let columns: Vec<&[Request]> = groups.flat_map(|group| group.chunks(stack.into())).collect();
    let (mut areas, mut x) = (Vec::new(), area.x);
    for (column, width) in columns.iter().zip(widths(&columns, area.width)?) {
        let has_small_picture = column.iter().any(|request| request.is_multiple && !request.is_timeline);
        let height = area.height / if has_small_picture { stack } else { column.len() as u16 };
        areas.extend((0..column.len() as u16).map(|index| Rect::new(x, area.y + index * height, width, height)));
        x += width + GAP;
    }
    Some(areas)
}

/// Each column starts at its least width. The rest is handed out a cell at a time, to whichever has least for its weight.
fn widths(columns: &[&[Request]], total: u16) -> Option<Vec<u16>> {
    let least = |column: &&[Request]| column.iter().map(|request| request.least_columns).max().unwrap_or(0);
    let mut widths: Vec<u16> = columns.iter().map(least).collect();
    let spare = (total + GAP).checked_sub(widths.iter().map(|width| width + GAP).sum())?;
    let weight = |index: usize| {
        let Request { is_timeline, is_multiple, .. } = columns[index][0];
        let kind = if is_timeline { 1.0 } else { PICTURE_WEIGHT };
        if index == 0 && !is_multiple { kind * FIRST_WEIGHT } else { kind }
    };
    for _ in 0..spare {
        let share = |index: &usize| f64::from(widths[*index]) / weight(*index);
        let narrowest = (0..widths.len()).min_by(|a, b| share(a).total_cmp(&share(b)))?;
        widths[narrowest] += 1;
    }
    for index in 1..widths.len() {
        let (left, right) = (columns[index - 1][0], columns[index][0]);
        if left.is_multiple && right.is_multiple && widths[index - 1] == widths[index] + 1 {
            let wider = widths[index - 1];
            widths[..index].iter_mut().rev().take_while(|width| **width == wider).for_each(|width| *width -= 1);
        }
    }
    Some(widths)
}
