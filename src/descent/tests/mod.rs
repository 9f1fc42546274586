//! Tests of whole runs, and the problems that they share.

mod arrays;
mod methods;
mod rules;

use std::sync::Arc;

use super::{Fault, Run, Settings, Tables};
use crate::data::{Column, Table, generate};

pub fn tables() -> Arc<Tables> {
    let columns = [("hours", [1.0, 2.0, 3.0, 4.0, 5.0]), ("score", [2.1, 3.9, 6.2, 7.8, 10.4]), ("same", [7.0; 5])];
    let study = Table::new(columns.map(|(name, values)| Column::from_numbers(name, values.to_vec())).into());
    let large = generate(3000, 1, [("x", "uniform(0, 3)"), ("y", "3 + x + normal(0, 0.5)")]).unwrap();
    let text = |names: [&str; 6]| names.map(|name| Some(name.to_owned())).to_vec();
    let birds = Table::new(vec![
        Column::from_numbers("bill", vec![3.0, 5.0, 4.0, 3.5, 5.5, 4.5]),
        Column::from_numbers("legs", vec![2.0; 6]),
        Column::from_numbers("nest", vec![0.0, 1.0, 2.0, 0.0, 1.0, 2.0]),
        Column::from_text("kind", text(["wren", "crow", "tit", "wren", "crow", "tit"])),
    ]);
    let tables = [("study", study), ("large", large), ("birds", birds)];
    Arc::new(tables.map(|(name, table)| (name.to_owned(), Arc::new(table))).into())
}

/// Settings from TOML, with `;` for a line break. Within a rule, that is `¦`.
pub fn try_settings(keys: &str) -> Result<Settings, Vec<Fault>> {
    Settings::new(toml::from_str(&keys.replace(';', "\n").replace('¦', ";")).unwrap(), tables())
}

pub fn settings(keys: &str) -> Arc<Settings> {
    Arc::new(try_settings(keys).unwrap_or_else(|faults| panic!("{keys}: {faults:?}")))
}

/// The first fault, in words.
pub fn fault(keys: &str) -> String {
    try_settings(keys).err().unwrap_or_else(|| panic!("{keys} is accepted"))[0].diagnostic.sentence()
}

pub fn ended(keys: &str) -> Run {
    let mut run = Run::new(settings(keys));
    run.seek(u64::MAX);
    run
}

#[track_caller]
pub fn assert_close(got: &[f64], want: &[f64]) {
    assert!(
        got.len() == want.len()
            && got.iter().zip(want).all(|(got, want)| (got - want).abs() <= 1e-9 * want.abs().max(1.0)),
        "{got:?} against {want:?}"
    );
}

pub const BOWL: &str = "function = 'x^2 + 5*y^2 + x*y + sin(x)'; start = { x = 3, y = -2 }";
pub const STUDY: &str = "data = 'study'; model = 'b + w*hours'; target = 'score'; start = { b = 0, w = 0 }";
