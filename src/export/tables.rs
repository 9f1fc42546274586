//! A lesson's small tables, which a reader needs in order to work its questions by hand.

use indexmap::IndexMap;

use super::Form;
use crate::data::Table;
use crate::lesson::{Cell, Lesson};
use crate::notation::{Line, Role};

const MOST_ROWS: usize = 20;
const MOST_COLUMNS: usize = 8;

/// Each small table with the index of the cell that shows it: the first whose descent uses it, or else the first quiz.
pub fn placed(lesson: &Lesson, form: &dyn Form) -> Vec<(usize, String)> {
    let is_small = |table: &Table| table.rows() <= MOST_ROWS && table.names().count() <= MOST_COLUMNS;
    let mut places: IndexMap<&str, Option<usize>> =
        lesson.tables.iter().filter(|(_, table)| is_small(table)).map(|(name, _)| (name.as_str(), None)).collect();
    for (index, cell) in lesson.cells.iter().enumerate() {
        if places.values().all(Option::is_some) {
            break;
        }
        for name in tables_of(cell) {
            if let Some(place) = places.get_mut(name.as_str()) {
                place.get_or_insert(index);
            }
        }
    }
    let first_quiz = lesson.cells.iter().position(|cell| cell.quiz.is_some());
    let written =
        |(name, place): (&str, Option<usize>)| Some((place.or(first_quiz)?, write(name, &lesson.tables[name], form)));
    places.into_iter().filter_map(written).collect()
}

fn tables_of(cell: &Cell) -> Vec<String> {
    let Some(descent) = cell.descent() else { return Vec::new() };
    descent.runs.iter().flat_map(|run| run.settings.keys.tables()).map(|name| name.to_string()).collect()
}

fn write(name: &str, table: &Table, form: &dyn Form) -> String {
    let rows: Vec<Vec<String>> = (0..table.rows()).map(|row| table.row_as_text(row)).collect();
    form.paragraph(&Line::plain("The table ").and(name, Role::Code).and(":", Role::Plain))
        + &form.table(&table.names().collect::<Vec<_>>(), &rows)
}
