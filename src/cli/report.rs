//! `downhill report`: how far each learner has come, and where the class is stuck.

use std::path::PathBuf;

use super::results::Format;
use super::roster::Folder;
use super::sheet::Sheet;
use super::{Console, Outcome};
use crate::diagnostic::Diagnostic;
use crate::lesson::Course;
use crate::notation::{Charset, Line, list};
use crate::progress::Tally;
use crate::serve::{Class, LearnerReport, Question, Report};

/// How much of the questions is shown to read at a glance. CSV and JSON hold everything.
const QUESTIONS_SHOWN: usize = 10;
const NAMES_SHOWN: usize = 5;
const ANSWERS_SHOWN: usize = 3;
const COLUMNS: usize = 80;

#[derive(clap::Args)]
pub struct Arguments {
    /// A .toml file or a folder of them [default: the course that the class was last served]
    course: Option<PathBuf>,
    #[command(flatten)]
    folder: Folder,
    /// Report only on the questions, and on all of them. In CSV, this is the second table
    #[arg(long)]
    questions: bool,
    #[arg(long, value_enum, default_value_t = Format::Table)]
    format: Format,
}

pub fn main(arguments: Arguments, console: &mut Console) -> Outcome {
    let class = arguments.folder.class()?;
    let course = match &arguments.course {
        Some(path) => Some(path.clone()),
        None => last_served(&class)?,
    };
    let course = match super::serve::own_course(course.as_deref())? {
        Some(path) => class.snapshot(&path).review(&path)?.course,
        None => Course::find(None)?,
    };
    let (report, warnings) = Report::gather(&class, &course)?;
    console.report(&warnings);
    match (arguments.format, arguments.questions) {
        (Format::Json, false) => console.json(&report, false),
        (Format::Json, true) => console.json(&report.questions, false),
        (Format::Csv, false) => learner_rows(&report).print(Format::Csv, console),
        (Format::Csv, true) => question_rows(&report).print(Format::Csv, console),
        (Format::Table, true) => hard_questions(&report, usize::MAX, console),
        (Format::Table, false) => {
            grid(&report, console)?;
            console.line("")?;
            hard_questions(&report, QUESTIONS_SHOWN, console)
        }
    }
}

fn last_served(class: &Class) -> Result<Option<PathBuf>, Diagnostic> {
    match class.course()? {
        Some(path) if !path.exists() => {
            Err(Diagnostic::error(format!("the course is no longer at `{}`", path.display()))
                .help("name its new place, as in `downhill report FOLDER`; the class's progress follows it"))
        }
        path => Ok(path),
    }
}

/// Learners against lessons.
fn grid(report: &Report, console: &mut Console) -> Outcome {
    let mark = |tally: &Tally| match tally {
        Tally { cell: 0, .. } => "-".to_owned(),
        _ if tally.is_complete() => "✓".to_owned(),
        Tally { solved, exercises, .. } => format!("{solved}/{exercises}"),
    };
    let row = |learner: &LearnerReport| {
        let place = learner.lesson.map(|number| format!("{number}.{}", learner.lessons[number - 1].cell.max(1)));
        let first = [learner.name.clone(), place.unwrap_or_else(|| "-".to_owned())];
        first.into_iter().chain(learner.lessons.iter().map(mark)).collect()
    };
    let numbers = (1..=report.lessons.len()).map(|number| number.to_string());
    let header = ["learner", "at"].map(str::to_owned).into_iter().chain(numbers).collect();
    Sheet { header, rows: report.learners.iter().map(row).collect() }.print(Format::Table, console)?;
    console.line("")?;
    console.line("at: lesson.cell   2/3: exercises solved   ✓: all done   -: not started")?;
    let titles =
        report.lessons.iter().zip(1..).map(|(title, number)| format!("{number} {title}").replace(' ', "\u{a0}"));
    let key = Line::plain(titles.collect::<Vec<_>>().join(", "));
    key.wrapped(COLUMNS, Charset::Unicode).iter().try_for_each(|line| console.line(&line.text()))
}

fn hard_questions(report: &Report, most: usize, console: &mut Console) -> Outcome {
    let is_hard = |question: &&Question| !question.stuck.is_empty() || question.wrong_at_first() > 0;
    let hard_questions: Vec<&Question> = report.questions.iter().filter(is_hard).collect();
    console.line(if hard_questions.is_empty() { "Nobody is stuck." } else { "Where most are stuck" })?;
    for question in hard_questions.iter().take(most) {
        let Question { lesson, cell, kind, id, tried, stuck, .. } = question;
        let counts =
            format!("{} stuck, {} wrong at first, of {tried} who tried", stuck.len(), question.wrong_at_first());
        console.line("")?;
        console.line(&format!("{lesson}.{cell} {kind} `{id}`: {counts}"))?;
        let mut detail =
            |text: &str| console.line(&Line::plain(format!("    {text}")).fitted(COLUMNS, Charset::Unicode).text());
        detail(&question.text)?;
        for wrong in question.first_wrong_answers.iter().take(ANSWERS_SHOWN) {
            detail(&format!("{} first answered: {}", wrong.learners, wrong.answer))?;
        }
        if !stuck.is_empty() {
            let others = (stuck.len() > NAMES_SHOWN).then(|| format!("{} more", stuck.len() - NAMES_SHOWN));
            console.line(&format!("    Stuck: {}", list(stuck.iter().take(NAMES_SHOWN).chain(&others), "and")))?;
        }
    }
    if hard_questions.len() > most {
        console.line("")?;
        console.line(&format!("`--questions` shows all {}.", hard_questions.len()))?;
    }
    Ok(())
}

/// A row for each learner in each lesson.
fn learner_rows(report: &Report) -> Sheet {
    let rows = report.learners.iter().flat_map(|LearnerReport { name, login, lessons, .. }| {
        lessons.iter().zip(&report.lessons).zip(1..).map(move |((tally, title), lesson)| {
            let Tally { cell, cells, finished, solved, exercises, .. } = tally;
            texts([name, login, &lesson, title, cell, cells, finished, solved, exercises])
        })
    });
    Sheet::new(["name", "login", "lesson", "title", "cell", "cells", "finished", "solved", "exercises"], rows)
}

/// A row for each first wrong answer to each question, or one row for a question with none.
fn question_rows(report: &Report) -> Sheet {
    let mut rows = Vec::new();
    for Question { lesson, cell, id, kind, text, tried, stuck, first_wrong_answers } in &report.questions {
        let answers = first_wrong_answers.iter().map(|wrong| (wrong.answer.as_str(), wrong.learners));
        for (answer, learners) in answers.chain(first_wrong_answers.is_empty().then_some(("", 0))) {
            rows.push(texts([lesson, cell, id, kind, text, tried, &stuck.len(), &answer, &learners]));
        }
    }
    Sheet::new(["lesson", "cell", "id", "kind", "text", "tried", "stuck", "first_wrong_answer", "learners"], rows)
}

fn texts<const N: usize>(fields: [&dyn ToString; N]) -> [String; N] {
    fields.map(ToString::to_string)
}
