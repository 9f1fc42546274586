//! Keeps the open lesson's record, and lists each edit to it for the front end to save.

use std::cell::OnceCell;
use std::collections::HashSet;

use crate::lesson::Lesson;
use crate::progress::{Assessment, CellRecord, Edit, Judge, LessonRecord, Outcome, Place};

pub struct Recorder {
    record: LessonRecord,
    judge: Judge,
    /// The cell in focus as this terminal last had it. `record` may hold another terminal's changes to it as well.
    in_focus: CellRecord,
    /// Of each cell, once it is worked out.
    outcomes: Vec<OnceCell<Assessment>>,
    edits: Vec<Edit>,
}

impl Recorder {
    pub fn new(lesson: &Lesson, record: LessonRecord) -> Self {
        Self {
            record,
            judge: Judge::of_lesson(lesson),
            in_focus: CellRecord::default(),
            outcomes: vec![OnceCell::new(); lesson.cells.len()],
            edits: Vec::new(),
        }
    }

    pub fn record(&self) -> &LessonRecord {
        &self.record
    }

    pub fn replace(&mut self, record: LessonRecord) {
        self.record = record;
        self.outcomes.fill(OnceCell::new());
    }

    pub fn take_edits(&mut self) -> Vec<Edit> {
        std::mem::take(&mut self.edits)
    }

    pub fn cell(&self, index: usize) -> CellRecord {
        self.record.cells.get(self.key(index)).cloned().unwrap_or_default()
    }

    pub fn outcome(&self, index: usize) -> Outcome {
        self.assessment(index).outcome
    }

    pub fn assessment(&self, index: usize) -> Assessment {
        let record = self.record.cells.get(self.key(index));
        let judge = || record.map(|record| self.judge.assess(index, &record.history)).unwrap_or_default();
        *self.outcomes[index].get_or_init(judge)
    }

    pub fn visit(&mut self, index: usize) {
        let place = Place { key: self.key(index).to_owned(), index };
        self.edit(Edit::Visit { place, is_last: index + 1 == self.judge.outline().cells.len() });
    }

    /// The record of a cell that is coming into focus.
    pub fn load(&mut self, index: usize) -> CellRecord {
        self.in_focus = self.cell(index);
        self.in_focus.clone()
    }

    /// Records how the cell in focus has changed.
    pub fn keep(&mut self, index: usize, now: CellRecord) {
        if now != self.in_focus {
            let before = std::mem::replace(&mut self.in_focus, now.clone());
            self.edit_cell(index, before, now);
        }
    }

    /// Goes over to a lesson that has just been saved, in which the cells at these indices are new or have changed.
    pub fn follow_edit(&mut self, lesson: &Lesson, edited: &[usize], keeps_changes: bool) {
        let old = std::mem::replace(&mut self.judge, Judge::of_lesson(lesson));
        self.outcomes = vec![OnceCell::new(); lesson.cells.len()];
        let keys: HashSet<&String> = lesson.outline.cells.iter().map(|cell| &cell.key).collect();
        for &index in edited {
            // A cell with no id is known by its text, so after an edit to that it is known by its place.
            let replaced = old.outline().cells.get(index).filter(|old| !keys.contains(&old.key));
            let cells = &self.record.cells;
            let Some(mut record) = cells.get(self.key(index)).or_else(|| cells.get(&replaced?.key)).cloned() else {
                continue;
            };
            // The author wants to see the file's settings, not an earlier experiment laid over them.
            if !keeps_changes {
                record.state.changes.clear();
            }
            self.edit_cell(index, self.cell(index), record);
        }
    }

    fn edit_cell(&mut self, index: usize, before: CellRecord, after: CellRecord) {
        let cell = self.key(index).to_owned();
        if after.history != before.history {
            self.outcomes[index].take();
            self.edit(Edit::History { cell: cell.clone(), history: after.history });
        }
        if after.state != before.state {
            self.edit(Edit::State { cell, before: before.state, after: after.state });
        }
    }

    fn edit(&mut self, edit: Edit) {
        self.record.apply(&edit);
        self.edits.push(edit);
    }

    fn key(&self, index: usize) -> &str {
        &self.judge.outline().cells[index].key
    }
}
