//! Copies a block of rows from each column of the data to a line of `width` numbers, whose padding repeats the last row.

use std::ops::Range;
use std::sync::Arc;

use fearless_simd::prelude::*;
use fearless_simd::{Level, dispatch, f64x8};

use super::instruction::LANES;

/// The data, column by column.
pub type Columns = [Arc<Vec<f64>>];

/// Whole vectors are copied here, since for a short line the call that `copy_from_slice` makes takes most of the time.
pub fn range(columns: &Columns, rows: Range<usize>, width: usize, lines: &mut [f64]) {
    if rows.len() < LANES {
        return few(columns, width, lines, |index| (rows.start + index).min(rows.end - 1));
    }
    dispatch!(Level::new(), simd => {
        for (column, line) in columns.iter().zip(lines.chunks_mut(width)) {
            let (values, count) = (&column[rows.clone()], rows.len());
            for (to, from) in line.as_chunks_mut().0.iter_mut().zip(values.as_chunks().0) {
                f64x8::load_array_ref(simd, from).store_array(to);
            }
            if count < width {
                f64x8::splat(simd, values[count - 1]).store_slice(&mut line[width - LANES..]);
                f64x8::from_slice(simd, &values[count - LANES..]).store_slice(&mut line[count - LANES..count]);
            }
        }
    });
}

pub fn listed(columns: &Columns, rows: &[u32], width: usize, lines: &mut [f64]) {
    if let [row] = rows {
        return lines.iter_mut().zip(columns).for_each(|(value, column)| *value = column[*row as usize]);
    }
    for (column, line) in columns.iter().zip(lines.chunks_mut(width)) {
        let (column, (values, padding)) = (column.as_slice(), line.split_at_mut(rows.len()));
        values.iter_mut().zip(rows).for_each(|(value, row)| *value = column[*row as usize]);
        padding.fill(values[rows.len() - 1]);
    }
}

fn few(columns: &Columns, width: usize, lines: &mut [f64], row: impl Fn(usize) -> usize) {
    for (column, line) in columns.iter().zip(lines.chunks_mut(width)) {
        line.iter_mut().enumerate().for_each(|(index, value)| *value = column[row(index)]);
    }
}
