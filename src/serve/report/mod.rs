//! What a class has done, gathered for its teacher. It only ever reads the learners' files.

mod members;
mod questions;
mod room;
mod wording;
mod work;

use std::cmp::Reverse;

use serde::Serialize;

pub use members::{Member, find_member, members};
pub use questions::Question;
pub use room::{Room, Seat};
pub use wording::plain;
pub use work::Work;

use super::columns::Columns;
use crate::diagnostic::Diagnostic;
use crate::lesson::{Course, References};
use crate::progress::{Budget, CourseProgress, History, Judge, LessonRecord, Store, Stored, Tally};

#[derive(Debug, Serialize)]
pub struct Report {
    /// Titles, in order.
    pub lessons: Vec<String>,
    pub learners: Vec<LearnerReport>,
    /// Those that anyone has tried: first where most are stuck, then where most began with a wrong answer.
    pub questions: Vec<Question>,
    /// The numbers of the lessons with attempts at an edited challenge that are too long to run again.
    #[serde(skip)]
    not_judged_again: Vec<usize>,
}

#[derive(Debug, Serialize)]
pub struct LearnerReport {
    pub name: String,
    pub login: String,
    #[serde(skip)]
    pub label: String,
    pub columns: Columns,
    /// The number of the lesson last open.
    pub lesson: Option<usize>,
    pub lessons: Vec<Tally>,
    /// Every quiz and challenge of the course, if they were asked for.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub exercises: Option<Vec<Work>>,
    /// Why they may have done more than is shown.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub unreadable: Option<String>,
}

impl Report {
    pub fn gather(members: Vec<Member>, course: &Course, with_exercises: bool) -> Self {
        let (mut learners, mut progresses) = (Vec::new(), Vec::new());
        for Member { learner, label, state_folder, is_homeless } in members {
            let read = Store::new(&state_folder).read();
            let unreadable = match &read {
                _ if is_homeless => Some(format!("there is no home folder `{}`", learner.login)),
                Ok(stored) => stored.unusable.first().map(|file| format!("a {file}")),
                Err(error) => Some(error.to_string()),
            };
            let progress = CourseProgress::new(read.unwrap_or_else(|_| Stored::default()), course);
            learners.push(LearnerReport {
                name: learner.name,
                login: learner.login,
                label,
                columns: learner.columns,
                lesson: progress.last_open().map(|index| index + 1),
                lessons: Vec::new(),
                exercises: with_exercises.then(Vec::new),
                unreadable,
            });
            progresses.push(progress);
        }
        let lessons = course.all().map(|index| course.title(index).to_owned()).collect();
        let mut report = Self { lessons, learners, questions: Vec::new(), not_judged_again: Vec::new() };
        let not_started = LessonRecord::default();
        for index in course.all() {
            let Some(judge) = Judge::of_file(course.file(index)) else {
                report.learners.iter_mut().for_each(|learner| learner.lessons.push(Tally::default()));
                continue;
            };
            let judge = judge.with_budget(Budget::MARKS);
            let records: Vec<_> = progresses.iter().map(|it| it.record(index).unwrap_or(&not_started)).collect();
            report.add_lesson(index, &judge, &course.references(index), &records);
            report.not_judged_again.extend(judge.ran_out_of_work().then_some(index + 1));
        }
        report.questions.sort_by_key(|question| Reverse((question.stuck.len(), question.wrong_at_first())));
        report
    }

    /// A warning for each learner whose progress cannot be read whole, and each lesson whose marks may be out of date.
    pub fn warnings(&self) -> Vec<Diagnostic> {
        let warning = |learner: &LearnerReport| {
            let message =
                format!("{} may have done more than is shown: {}", learner.label, learner.unreadable.as_ref()?);
            Some(Diagnostic::warning(message).help("they are left out of any sheet of marks"))
        };
        let out_of_date = |lesson: &usize| {
            let message = format!("some runs in lesson {lesson} are too long to judge again, so they keep their marks");
            Diagnostic::warning(message).help("a run is judged again when its learner next takes it to its end")
        };
        self.learners.iter().filter_map(warning).chain(self.not_judged_again.iter().map(out_of_date)).collect()
    }

    /// `records` has one for each learner, in order.
    fn add_lesson(&mut self, lesson: usize, judge: &Judge, references: &References, records: &[&LessonRecord]) {
        for (learner, record) in self.learners.iter_mut().zip(records) {
            learner.lessons.push(Tally::new(judge, record));
        }
        let not_tried = History::default();
        for (index, cell) in judge.outline().cells.iter().enumerate() {
            let mut histories = Vec::new();
            for (learner, record) in self.learners.iter_mut().zip(records) {
                let history = record.cells.get(&cell.key).map_or(&not_tried, |work| &work.history);
                if let (Some(exercises), Some(_)) = (&mut learner.exercises, &cell.exercise) {
                    exercises.push(Work::new(lesson, index, judge, references, history));
                }
                histories.push((learner.label.as_str(), history));
            }
            self.questions.extend(Question::new(lesson, index, judge, references, &histories));
        }
    }
}
