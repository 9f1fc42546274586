//! Notices a row of totals under the data, which would be fitted as if it were one more row.

use std::ops::Range;

use super::column::Column;
use crate::diagnostic::Diagnostic;

const TOTALS: &str = "total,totals,grand total,subtotal,sum,summe,gesamt,totale,totaal,somme,suma,итого,合计,合計,합계";
/// These may also be values, such as a rating, and then they recur.
const AVERAGES: &str = "mean,average,avg,median,mittelwert,moyenne";
/// Labels are looked for in this many last rows and first columns.
const SEARCHED: usize = 4;

/// `last_row` is the place of the table's last row.
pub fn refuse(columns: &[Column], last_row: Range<usize>) -> Result<(), Diagnostic> {
    let fault = |cause: &str, otherwise: &str| {
        Diagnostic::error(format!("this row {cause}, and would be fitted as data"))
            .help(format!("delete it, or start the line with `# `; if it is data, {otherwise}"))
    };
    let rows = columns[0].rows();
    for row in rows.saturating_sub(SEARCHED).max(2)..rows {
        if let Some(column) = columns.iter().take(SEARCHED).find(|column| has_summary_label(column, row)) {
            return Err(column.locate(row, fault("looks like totals or averages", "give it another label")));
        }
    }
    if rows > 1 && holds_sums(columns, rows - 1) {
        return Err(fault("holds the totals of the rows above it", "move it up").at(last_row));
    }
    Ok(())
}

fn is_one_of(words: &str, text: &str) -> bool {
    let text = text.trim_end_matches([':', ' ']).to_lowercase();
    words.split(',').any(|word| word == text)
}

fn has_summary_label(column: &Column, row: usize) -> bool {
    let Some(label) = column.text(row, &[]) else { return false };
    let is_new = || (0..row).all(|above| column.text(above, &[]).as_ref() != Some(&label));
    is_one_of(TOTALS, &label) || is_one_of(AVERAGES, &label) && is_new()
}

/// Whether every number in the last row is its column's sum, and chance is an unlikely cause.
fn holds_sums(columns: &[Column], last: usize) -> bool {
    let mut sums: Vec<&Column> = Vec::new();
    for column in columns {
        let Some(total) = column.number(last) else { continue };
        let above = || (0..last).filter_map(|row| column.number(row));
        if !are_close(above().sum(), total) {
            return false;
        }
        sums.extend(Some(column).filter(|_| total != 0.0));
    }
    let is_labelled = columns.iter().any(|column| hints_at_totals(column, last));
    let is_set_apart = columns.iter().any(|column| is_blank(column, last) && !is_blank(column, last - 1));
    let unlikely: Vec<&Column> = sums.iter().copied().filter(|column| !could_be_chance(column, last)).collect();
    match unlikely[..] {
        _ if is_labelled => !sums.is_empty(),
        [] => false,
        _ if is_set_apart => true,
        // Where y is a multiple of x, three rows such as x = 2, 3, 5 add up in both columns.
        [first, ref others @ ..] => others.iter().any(|other| last > 2 || !are_proportional(first, other)),
    }
}

/// Whether the last row has a label such as `All` or `Total sales`, which could also be the name of a film.
fn hints_at_totals(column: &Column, last: usize) -> bool {
    let is_hint = |word: &str| is_one_of(TOTALS, word) || is_one_of("all,overall", word);
    column.text(last, &[]).is_some_and(|label| label.split_whitespace().any(is_hint))
}

fn is_blank(column: &Column, row: usize) -> bool {
    column.number(row).is_none() && column.text(row, &[]).is_none()
}

/// Whether a column that ends with its sum is as ordinary as 0, 1, 1 or 1, 2, 3.
fn could_be_chance(column: &Column, last: usize) -> bool {
    let terms: Vec<f64> = (0..last).filter_map(|row| column.number(row)).filter(|term| *term != 0.0).take(3).collect();
    match terms[..] {
        [first, second] => are_close(2.0 * first, second),
        _ => terms.len() < 2,
    }
}

fn are_proportional(one: &Column, other: &Column) -> bool {
    let ratio = |row| Some(one.number(row)? / other.number(row)?);
    ratio(0).zip(ratio(1)).is_some_and(|(first, second)| are_close(first, second))
}

fn are_close(one: f64, other: f64) -> bool {
    (one - other).abs() <= 1e-9 * other.abs()
}
