//! The class at a glance: learners against lessons, and the questions where most are stuck.

use crate::cli::results::Format;
use crate::cli::sheet::{Sheet, names, texts};
use crate::cli::{Console, Outcome};
use crate::notation::{Charset, Line};
use crate::progress::Tally;
use crate::serve::{LearnerReport, Question, Report};

/// How much of the questions is shown to read at a glance. CSV and JSON hold everything.
const QUESTIONS_SHOWN: usize = 10;
const NAMES_SHOWN: usize = 5;
const ANSWERS_SHOWN: usize = 3;
const COLUMNS: usize = 80;

pub fn print(report: &Report, format: Format, console: &mut Console) -> Outcome {
    if format != Format::Table {
        return learner_rows(report).print(format, console);
    }
    grid(report, console)?;
    console.line("")?;
    hard_questions(report, QUESTIONS_SHOWN, console)
}

pub fn print_questions(report: &Report, format: Format, console: &mut Console) -> Outcome {
    match format {
        Format::Table => hard_questions(report, usize::MAX, console),
        Format::Csv => question_rows(report).print(format, console),
        Format::Json => console.json(&report.questions, false),
    }
}

/// Learners against lessons.
fn grid(report: &Report, console: &mut Console) -> Outcome {
    let progress = |tally: &Tally| match tally {
        Tally { cell: 0, .. } => "-".to_owned(),
        _ if tally.is_complete() => "✓".to_owned(),
        Tally { solved, exercises, .. } => format!("{solved}/{exercises}"),
    };
    let row = |learner: &LearnerReport| {
        let place = learner.lesson.map(|number| format!("{number}.{}", learner.lessons[number - 1].cell.max(1)));
        let first = [learner.label.clone(), place.unwrap_or_else(|| "-".to_owned())];
        first.into_iter().chain(learner.lessons.iter().map(progress)).collect()
    };
    let numbers = (1..=report.lessons.len()).map(|number| number.to_string());
    let header = ["learner", "at"].map(str::to_owned).into_iter().chain(numbers).collect();
    Sheet { header, rows: report.learners.iter().map(row).collect() }.print(Format::Table, console)?;
    console.line("")?;
    console.line("at: lesson.cell   2/3: exercises solved   ✓: all done   -: not started")?;
    print_titles(report, console)
}

/// Says which lesson has which number.
pub fn print_titles(report: &Report, console: &mut Console) -> Outcome {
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
            console.line(&format!("    Stuck: {}", names(stuck.iter().take(NAMES_SHOWN).chain(&others))))?;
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

/// Behind a `'` if a spreadsheet would turn it into a date or a time, as it does `1/2`.
fn not_a_date(answer: &str) -> String {
    let mut parts = answer.split(['/', '-', ':']);
    let is_like_a_date = parts.clone().count() > 1 && parts.all(|part| part.trim().parse::<u32>().is_ok());
    if is_like_a_date { format!("'{answer}") } else { answer.to_owned() }
}

/// A row for each first wrong answer to each question, or one row for a question with none.
fn question_rows(report: &Report) -> Sheet {
    let mut rows = Vec::new();
    for Question { lesson, cell, id, kind, text, tried, stuck, first_wrong_answers } in &report.questions {
        let answers = first_wrong_answers.iter().map(|wrong| (wrong.answer.as_str(), wrong.learners));
        for (answer, learners) in answers.chain(first_wrong_answers.is_empty().then_some(("", 0))) {
            rows.push(texts([lesson, cell, id, kind, text, tried, &stuck.len(), &not_a_date(answer), &learners]));
        }
    }
    Sheet::new(["lesson", "cell", "id", "kind", "text", "tried", "stuck", "first_wrong_answer", "learners"], rows)
}
