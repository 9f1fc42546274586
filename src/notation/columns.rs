//! Lines text up in columns. The cells must be spelled for their character set already, since that changes widths.

use super::markup::{Line, Role};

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

/// Lines of one pattern, such as a sum for each parameter, with each word at the right of its column so that signs
/// stand under signs. The last words start together instead. `None` unless the lines have equally many words.
pub fn aligned_words(lines: &[Line]) -> Option<Vec<Line>> {
    let rows: Vec<Vec<Line>> = lines.iter().map(Line::words).collect();
    let widths = column_widths(rows.iter().map(|row| row.iter().map(Line::width)));
    let align = |words: &Vec<Line>| {
        let (last, others) = words.split_last().filter(|_| words.len() == widths.len())?;
        let mut line = Line::default();
        for (word, width) in others.iter().zip(&widths) {
            line = line.and(" ".repeat(width - word.width()), Role::Plain).join(word).and(" ", Role::Plain);
        }
        Some(line.join(last))
    };
    rows.iter().map(align).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn sums_of_one_pattern_line_up_sign_under_sign() {
        let lines = aligned_words(&["x ← 1 − 0.25 = 0.75", "y ← -1.5 − 2 = -3.5"].map(Line::plain)).unwrap();
        assert_eq!(
            lines.iter().map(Line::text).collect::<Vec<_>>(),
            ["x ←    1 − 0.25 = 0.75", "y ← -1.5 −    2 = -3.5"]
        );
        assert_eq!(aligned_words(&["x ← 1", "y ← 2, held at 1"].map(Line::plain)), None);
    }

    #[test]
    fn columns_line_up_by_display_width_in_rows_of_any_length() {
        let rows = [&["勾配", "a", ""][..], &["x"], &["", "bcd", "e"]].map(|row| row.iter().map(Line::plain).collect());
        assert_eq!(aligned(&rows).iter().map(Line::text).collect::<Vec<_>>(), ["勾配  a", "x", "      bcd  e"]);
    }
}
