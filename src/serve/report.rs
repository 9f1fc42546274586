//! What a class has done, gathered for its teacher. It only ever reads the learners' files.

use std::cmp::Reverse;

use indexmap::IndexMap;
use serde::Serialize;

use super::class::Class;
use crate::diagnostic::Diagnostic;
use crate::formula::calculate;
use crate::lesson::{Answer, Cell, Course};
use crate::notation::{Charset, digits};
use crate::notebook::{CellRecord, LessonRecord};
use crate::progress::{Progress, Store};
use crate::prose::Prose;

#[derive(Debug, Serialize)]
pub struct Report {
    /// Titles, in order.
    pub lessons: Vec<String>,
    pub learners: Vec<Pupil>,
    /// Those that anyone has tried: first where most are stuck, then where most began with a wrong answer.
    pub questions: Vec<Question>,
}

#[derive(Debug, Serialize)]
pub struct Pupil {
    pub name: String,
    pub login: String,
    /// The number of the lesson last open.
    pub lesson: Option<usize>,
    pub lessons: Vec<Standing>,
}

#[derive(Debug, Serialize)]
pub struct Standing {
    /// The number of the cell last in focus, or 0 in a lesson never opened.
    pub cell: usize,
    pub cells: usize,
    /// Whether the last cell has been reached.
    pub finished: bool,
    pub solved: usize,
    pub exercises: usize,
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
    /// The names of those who have tried it, or asked for a hint, and not solved it.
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
    /// The report, and a warning for each learner whose progress cannot be read.
    pub fn gather(class: &Class, course: &Course) -> Result<(Self, Vec<Diagnostic>), Vec<Diagnostic>> {
        let (mut learners, mut progresses, mut warnings) = (Vec::new(), Vec::new(), Vec::new());
        for learner in class.learners().map_err(|fault| vec![fault])? {
            let progress = Store::new(&class.progress_folder(&learner.id), course).read().unwrap_or_else(|error| {
                warnings.push(Diagnostic::warning(format!("{} is shown as not started: {error}", learner.name)));
                Progress::default()
            });
            let lesson = progress.last_open(course).map(|index| index + 1);
            learners.push(Pupil { name: learner.name, login: learner.login, lesson, lessons: Vec::new() });
            progresses.push(progress);
        }
        let mut questions = Vec::new();
        for index in course.all() {
            let (lesson, key) = (course.open(index)?, course.key(index));
            let records: Vec<LessonRecord> = progresses.iter().map(|progress| progress.lesson(&key)).collect();
            for (learner, record) in learners.iter_mut().zip(&records) {
                learner.lessons.push(Standing::new(&lesson.cells, record));
            }
            for (cell, number) in lesson.cells.iter().zip(1..) {
                let work = learners.iter().zip(&records);
                let work = work.filter_map(|(learner, record)| Some((&*learner.name, record.cells.get(&cell.key)?)));
                questions.extend(Question::new((index + 1, number), cell, work));
            }
        }
        questions.sort_by_key(|question| Reverse((question.stuck.len(), question.wrong_at_first())));
        let lessons = course.all().map(|index| course.title(index).to_owned()).collect();
        Ok((Self { lessons, learners, questions }, warnings))
    }
}

impl Standing {
    /// Counts by the lesson as it is now, which may have been edited since the learner was in it.
    fn new(cells: &[Cell], record: &LessonRecord) -> Self {
        let exercises = || cells.iter().filter(|cell| cell.is_exercise());
        let index = cells.iter().position(|cell| cell.key == record.place).unwrap_or(record.index.min(cells.len() - 1));
        Self {
            cell: if record.length == 0 { 0 } else { index + 1 },
            cells: cells.len(),
            finished: record.finished,
            solved: exercises().filter(|cell| record.cells.get(&cell.key).is_some_and(|work| work.solved)).count(),
            exercises: exercises().count(),
        }
    }
}

impl Question {
    fn new<'a>(
        (lesson, number): (usize, usize),
        cell: &Cell,
        work: impl Iterator<Item = (&'a str, &'a CellRecord)>,
    ) -> Option<Self> {
        let tried: Vec<_> =
            work.filter(|(_, work)| work.solved || work.hints > 0 || !work.attempts.is_empty()).collect();
        let (kind, prose) = match (cell.quiz(), cell.challenge()) {
            _ if tried.is_empty() => return None,
            (Some(quiz), _) => ("quiz", &quiz.question),
            (_, Some(_)) => ("challenge", &cell.text),
            _ => ("guess", &cell.text),
        };
        let solved = |work: &CellRecord| work.solved || work.attempts.iter().any(|attempt| attempt.right);
        let mut counts = IndexMap::new();
        for first in tried.iter().filter_map(|(_, work)| work.attempts.first()).filter(|first| !first.right) {
            *counts.entry(as_counted(cell, &first.answer)).or_insert(0) += 1;
        }
        counts.sort_by_key(|_, count| Reverse(*count));
        Some(Self {
            lesson,
            cell: number,
            id: cell.id.clone(),
            kind,
            text: plain(prose),
            tried: tried.len(),
            stuck: tried.iter().filter(|(_, work)| !solved(work)).map(|(name, _)| (*name).to_owned()).collect(),
            first_wrong_answers: counts
                .into_iter()
                .map(|(answer, learners)| WrongAnswer { answer, learners })
                .collect(),
        })
    }

    pub fn wrong_at_first(&self) -> usize {
        self.first_wrong_answers.iter().map(|wrong| wrong.learners).sum()
    }
}

/// A choice as the learner saw it, and a number by its value, so that `.5` and `1/2` count as one answer.
fn as_counted(cell: &Cell, answer: &str) -> String {
    let known = match cell.quiz().map(|quiz| &quiz.answer) {
        Some(Answer::Choices(choices)) => {
            choices.iter().find(|choice| choice.text.source() == answer).map(|choice| plain(&choice.text))
        }
        Some(Answer::Number { .. }) => calculate(answer).ok().map(|value| digits(value, 10)),
        None => None,
    };
    known.unwrap_or_else(|| answer.to_owned())
}

/// Prose on one line, with no markup.
fn plain(prose: &Prose) -> String {
    let text: Vec<String> = prose.lines(200, Charset::Unicode).iter().map(|line| line.text()).collect();
    text.join(" ").split_whitespace().collect::<Vec<_>>().join(" ")
}
