//! Notices a row of totals under the data, which would be fitted as if it were one more row.

use super::Table;
use super::column::{Column, Value};
use crate::diagnostic::Diagnostic;

const TOTALS: [&str; 15] = [
    "total",
    "totals",
    "grand total",
    "subtotal",
    "sum",
    "summe",
    "gesamt",
    "totale",
    "totaal",
    "somme",
    "suma",
    "итого",
    "合计",
    "合計",
    "합계",
];
/// These may also be values, such as a rating, and then they recur.
const AVERAGES: [&str; 6] = ["mean", "average", "avg", "median", "mittelwert", "moyenne"];
/// Labels are looked for in this many last rows and first columns.
const CORNER: usize = 4;
/// With fewer rows above it, a row may be their sum by chance.
const FEWEST_SUMMED: usize = 4;

/// `at_last_row` gives a fault the place of the table's last row.
pub fn refuse(table: &Table, at_last_row: impl FnOnce(Diagnostic) -> Diagnostic) -> Result<(), Diagnostic> {
    let fault = |cause: &str, otherwise: &str| {
        Diagnostic::error(format!("this row {cause}, and would be fitted as data"))
            .help(format!("delete it, or start the line with `# `; if it is data, {otherwise}"))
    };
    for row in table.rows().saturating_sub(CORNER).max(2)..table.rows() {
        if let Some(column) = table.columns.iter().take(CORNER).find(|column| labels_summary(column, row)) {
            return Err(column.locate(row, fault("looks like totals or averages", "give it another label")));
        }
    }
    if ends_with_sums(table) {
        return Err(at_last_row(fault("holds the totals of the rows above it", "move it up")));
    }
    Ok(())
}

fn labels_summary(column: &Column, row: usize) -> bool {
    let label = column.value(row);
    let Value::Text(text) = &label else { return false };
    let word = text.trim_end_matches([':', ' ']).to_lowercase();
    TOTALS.contains(&&*word) || AVERAGES.contains(&&*word) && (0..row).all(|above| column.value(above) != label)
}

/// Whether every number in the last row is its column's sum. One such number is not enough, unless the row has a gap.
fn ends_with_sums(table: &Table) -> bool {
    let Some(last) = table.rows().checked_sub(1).filter(|last| *last >= FEWEST_SUMMED) else { return false };
    let (mut sums, mut gaps) = (0, 0);
    for column in &table.columns {
        match column.value(last) {
            Value::Number(total) => {
                let above = || (0..last).filter_map(|row| column.value(row).number());
                if (above().sum::<f64>() - total).abs() > 1e-9 * total.abs() {
                    return false;
                }
                sums += usize::from(total != 0.0 && above().filter(|value| *value != 0.0).count() >= FEWEST_SUMMED);
            }
            Value::Missing => gaps += usize::from(column.value(last - 1) != Value::Missing),
            Value::Text(_) => {}
        }
    }
    sums > 1 || sums == 1 && gaps > 0
}
