//! What a class has done, gathered for its teacher. It only ever reads the learners' files.

use std::cmp::Reverse;

use indexmap::IndexMap;
use serde::Serialize;

use super::class::Class;
use crate::diagnostic::Diagnostic;
use crate::lesson::{Answer, CellOutline, Course, Exercise};
use crate::notation::{Charset, digits};
use crate::progress::{
    Attempt, CourseProgress, History, Judge, LessonRecord, Outcome, Store, Stored, Tally, answered_number,
};
use crate::prose::Prose;

#[derive(Debug, Serialize)]
pub struct Report {
    /// Titles, in order.
    pub lessons: Vec<String>,
    pub learners: Vec<LearnerReport>,
    /// Those that anyone has tried: first where most are stuck, then where most began with a wrong answer.
    pub questions: Vec<Question>,
}

#[derive(Debug, Serialize)]
pub struct LearnerReport {
    pub name: String,
    pub login: String,
    /// The number of the lesson last open.
    pub lesson: Option<usize>,
    pub lessons: Vec<Tally>,
}

#[derive(Debug, Serialize)]
pub struct Question {
    pub lesson: usize,
    pub cell: usize,
    pub id: String,
    /// `quiz`, `challenge` or `guess`.
    pub kind: &'static str,
    pub text: String,
    pub tried: usize,
    /// The names of those who have tried it, or asked for a hint, and not solved it. A shown answer is not solved.
    pub stuck: Vec<String>,
    /// The commonest first.
    pub first_wrong_answers: Vec<WrongAnswer>,
}

#[derive(Debug, Serialize)]
pub struct WrongAnswer {
    pub answer: String,
    pub learners: usize,
}

impl Report {
    /// The report, and a warning for each learner's progress and each lesson that cannot be read.
    pub fn gather(class: &Class, course: &Course) -> Result<(Self, Vec<Diagnostic>), Diagnostic> {
        let (mut learners, mut progresses, mut warnings) = (Vec::new(), Vec::new(), Vec::new());
        for learner in class.learners()? {
            let mut warn = |cause| {
                warnings
                    .push(Diagnostic::warning(format!("{} may have done more than is shown: {cause}", learner.name)))
            };
            let stored = Store::new(&class.progress_folder(&learner.id)).read().unwrap_or_else(|error| {
                warn(error.to_string());
                Stored::default()
            });
            stored.unusable.iter().for_each(|file| warn(format!("a {file}")));
            let progress = CourseProgress::new(stored, course);
            let lesson = progress.last_open().map(|index| index + 1);
            learners.push(LearnerReport { name: learner.name, login: learner.login, lesson, lessons: Vec::new() });
            progresses.push(progress);
        }
        let lessons = course.all().map(|index| course.title(index).to_owned()).collect();
        let mut report = Self { lessons, learners, questions: Vec::new() };
        let not_started = LessonRecord::default();
        for index in course.all() {
            let Some(judge) = Judge::of_file(course.file(index)) else {
                warnings.push(
                    Diagnostic::warning(format!("lesson {} has a fault, so it is shown as not started", index + 1))
                        .help("`downhill check` shows where; nobody's progress is lost"),
                );
                report.learners.iter_mut().for_each(|learner| learner.lessons.push(Tally::default()));
                continue;
            };
            let records: Vec<_> = progresses.iter().map(|it| it.record(index).unwrap_or(&not_started)).collect();
            report.add_lesson(index, &judge, &records);
        }
        report.questions.sort_by_key(|question| Reverse((question.stuck.len(), question.wrong_at_first())));
        Ok((report, warnings))
    }

    /// `records` has one for each learner, in order.
    fn add_lesson(&mut self, lesson: usize, judge: &Judge, records: &[&LessonRecord]) {
        for (learner, record) in self.learners.iter_mut().zip(records) {
            learner.lessons.push(Tally::new(judge, record));
        }
        for (index, cell) in judge.outline().cells.iter().enumerate() {
            let mut histories = Vec::new();
            for (learner, record) in self.learners.iter().zip(records) {
                histories.extend(record.cells.get(&cell.key).map(|work| (learner.name.as_str(), &work.history)));
            }
            self.questions.extend(Question::new(lesson, index, judge, &histories));
        }
    }
}

impl Question {
    /// `histories` are by the learners' names. `None` if nobody has tried the cell.
    fn new(lesson: usize, index: usize, judge: &Judge, histories: &[(&str, &History)]) -> Option<Self> {
        let cell = &judge.outline().cells[index];
        let (mut tried, mut stuck, mut wrong_answers) = (0, Vec::new(), IndexMap::new());
        for (name, history) in histories {
            let outcome = judge.outcome(index, history);
            if outcome == Outcome::NotTried {
                continue;
            }
            tried += 1;
            if !outcome.is_solved() {
                stuck.push((*name).to_owned());
            }
            if let Some(first) = history.attempts.first().filter(|first| !judge.is_right(index, first)) {
                *wrong_answers.entry(as_counted(cell, first)).or_insert(0) += 1;
            }
        }
        wrong_answers.sort_by_key(|_, count| Reverse(*count));
        (tried > 0).then(|| Self {
            lesson: lesson + 1,
            cell: index + 1,
            id: cell.id.clone(),
            kind: match cell.exercise {
                Some(Exercise::Quiz(_)) => "quiz",
                Some(Exercise::Challenge { .. }) => "challenge",
                None => "guess",
            },
            text: plain(&Prose::new(&cell.prompt)),
            tried,
            stuck,
            first_wrong_answers: wrong_answers
                .into_iter()
                .map(|(answer, learners)| WrongAnswer { answer, learners })
                .collect(),
        })
    }

    pub fn wrong_at_first(&self) -> usize {
        self.first_wrong_answers.iter().map(|wrong| wrong.learners).sum()
    }
}

/// A choice as it is worded now, and a number by its value, so that `.5` and `1/2` count as one answer.
fn as_counted(cell: &CellOutline, attempt: &Attempt) -> String {
    let Some(Exercise::Quiz(answer)) = &cell.exercise else { return attempt.text() };
    match (answer, answered_number(answer, attempt)) {
        (Answer::Choices(choices), Some(number)) => plain(&choices[number as usize - 1].text),
        (Answer::Number { .. }, Some(number)) => digits(number, 10),
        (_, None) => attempt.text(),
    }
}

/// Prose on one line, with no markup.
fn plain(prose: &Prose) -> String {
    let text: Vec<String> = prose.lines(200, Charset::Unicode).iter().map(|line| line.text()).collect();
    text.join(" ").split_whitespace().collect::<Vec<_>>().join(" ")
}
