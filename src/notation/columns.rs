//! Lines text up in columns. The cells must be spelled for their character set already, since that changes widths.

use super::markup::Line;

/// The spaces between two columns.
pub const GUTTER: usize = 2;

/// The rows, with each column as wide as its widest cell.
pub fn aligned(rows: &[Vec<Line>]) -> Vec<Line> {
    let widths = column_widths(rows.iter().map(|row| row.iter().map(Line::width)));
    rows.iter().map(|row| in_columns(row, &widths)).collect()
}

/// The greatest width in each column, given the widths of each row's cells.
pub fn column_widths(rows: impl IntoIterator<Item = impl IntoIterator<Item = usize>>) -> Vec<usize> {
    let mut widths: Vec<usize> = Vec::new();
    for row in rows {
        for (column, width) in row.into_iter().enumerate() {
            match widths.get_mut(column) {
                Some(widest) => *widest = width.max(*widest),
                None => widths.push(width),
            }
        }
    }
    widths
}

/// One row, with each cell at the left of its column and no spaces after the last.
pub fn in_columns(cells: &[Line], widths: &[usize]) -> Line {
    let (mut line, mut start) = (Line::default(), 0);
    for (cell, width) in cells.iter().zip(widths) {
        if !cell.0.is_empty() {
            line = line.padded(start).join(cell);
        }
        start += width + GUTTER;
    }
    line
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn columns_line_up_by_display_width_in_rows_of_any_length() {
        let rows = [&["勾配", "a", ""][..], &["x"], &["", "bcd", "e"]].map(|row| row.iter().map(Line::plain).collect());
        assert_eq!(aligned(&rows).iter().map(Line::text).collect::<Vec<_>>(), ["勾配  a", "x", "      bcd  e"]);
    }
}
