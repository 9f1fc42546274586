//! A round of practice: a lesson made of other lessons' exercises, whose results go to those lessons' records.

use std::ops::Range;
use std::sync::Arc;

use crate::lesson::{Course, Exercise, Lesson};
use crate::notebook::Notebook;
use crate::progress::{self, Candidate, Change, CourseProgress, Edit, Judge, Outcome, Practice, RecordRef, Time};

pub struct Round {
    items: Vec<Item>,
}

struct Item {
    candidate: Candidate,
    record: Arc<RecordRef>,
    /// The cell's key in its own lesson.
    key: String,
    /// Whether how it went has been saved. Only the first go counts.
    is_saved: bool,
}

impl Round {
    /// The round, its lesson, and where each of its exercises comes from. `None` if no exercise has been tried.
    pub fn new(
        course: &Course,
        lessons: Range<usize>,
        progress: &CourseProgress,
    ) -> Option<(Self, Lesson, Vec<String>)> {
        let of_lesson = |index: usize| {
            let record = progress.record(index)?;
            Some(progress::candidates(index, &Judge::of_file(course.file(index))?, record))
        };
        let (mut items, mut cells, mut origins) = (Vec::new(), Vec::new(), Vec::new());
        for candidate in progress::round(lessons.filter_map(of_lesson).flatten().collect(), Time::now()) {
            let Ok(lesson) = course.open(candidate.lesson) else { continue };
            let Some((cell, outline)) = lesson.cells.get(candidate.cell).zip(lesson.outline.cells.get(candidate.cell))
            else {
                continue;
            };
            cells.push((cell.clone(), outline.clone()));
            origins.push(format!("lesson {}, {}", candidate.lesson + 1, lesson.title));
            let record = progress.reference(candidate.lesson);
            items.push(Item { candidate, record, key: outline.key.clone(), is_saved: false });
        }
        (!items.is_empty())
            .then(|| (Self { items }, Lesson::gathered("Practice", cells, &Notebook::end_of_practice()), origins))
    }

    /// What the learner has done since the last call, as changes to the lessons' own records.
    pub fn changes(&mut self, notebook: &mut Notebook) -> Vec<Change> {
        let mut changes = Vec::new();
        for edit in notebook.take_edits() {
            let Edit::History { cell, history } = edit else { continue };
            let outline = &notebook.lesson().outline;
            let Some((index, item)) = outline.position(&cell).and_then(|at| Some((at, self.items.get_mut(at)?))) else {
                continue;
            };
            let is_challenge = matches!(outline.cells[index].exercise, Some(Exercise::Challenge { .. }));
            let went_well = progress::went_well(notebook.outcome(index), history.hints, is_challenge);
            if let Some(is_right) = went_well.filter(|_| !item.is_saved) {
                item.candidate.practice = item.candidate.practice.after(is_right, Time::now());
                item.is_saved = true;
            }
            // An exercise that is still open in its lesson is the same exercise here: solving it counts, and so does
            // being shown the answer.
            if item.candidate.outcome == Outcome::Tried {
                changes.push(Change::new(&item.record, Edit::History { cell: item.key.clone(), history }));
            }
            // This comes last, so that the teacher's watch can tell practice from work in the lesson.
            let practice = Practice { asked: Time::now(), ..item.candidate.practice };
            changes.push(Change::new(&item.record, Edit::Practise { cell: item.key.clone(), practice }));
        }
        changes
    }
}
