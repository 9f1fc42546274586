//! Learners' work, exercise by exercise.

use crate::cli::results::Format;
use crate::cli::sheet::{Sheet, texts};
use crate::cli::{Console, Outcome};
use crate::lesson::{CellOutline, Course, References};
use crate::notation::{Charset, Line, plural};
use crate::progress::Outcome::NotTried;
use crate::serve::{LearnerReport, Report, Work, plain};

const COLUMNS: usize = 80;

/// A row for each learner and exercise. To read, it has only those that were tried, and fewer columns.
pub fn rows(report: &Report, format: Format) -> Sheet {
    let all = report.learners.iter().flat_map(|learner| exercises(learner).map(move |work| (learner, work)));
    if format == Format::Table {
        let row = |(learner, work): (&LearnerReport, &Work)| {
            let place = format!("{}.{} {}", work.lesson, work.cell, work.id);
            let started = readable(work.started.as_deref());
            texts([&learner.label, &place, &in_words(work), &work.mark, &work.attempts.len(), &work.hints, &started])
        };
        let tried = all.filter(|(_, work)| work.outcome != NotTried);
        return Sheet::new(
            ["learner", "exercise", "outcome", "mark", "attempts", "hints", "started (UTC)"],
            tried.map(row),
        );
    }
    let row = |(learner, work): (&LearnerReport, &Work)| {
        let Work { lesson, cell, id, kind, outcome, by_elimination, mark, hints, attempts, .. } = work;
        let [started, solved, shown] =
            [&work.started, &work.solved, &work.shown].map(|time| time.as_deref().unwrap_or(""));
        // In quotes, a spreadsheet takes no answer for a formula, and no `1/2` for a date.
        let answers: Vec<String> = attempts.iter().map(|attempt| format!("“{}”", attempt.answer)).collect();
        let who = texts([&learner.name, &learner.login, lesson, &report.lessons[lesson - 1], cell, id, kind]);
        let how = texts([&outcome.name(), by_elimination, mark, &attempts.len(), hints, &started, &solved, &shown]);
        who.into_iter().chain(how).chain([answers.join(" ")]).collect()
    };
    let header =
        "name login lesson title cell id kind outcome by_elimination mark attempts hints started solved shown answers";
    Sheet { header: header.split(' ').map(str::to_owned).collect(), rows: all.map(row).collect() }
}

pub fn print_learner(learner: &LearnerReport, course: &Course, console: &mut Console) -> Outcome {
    let (mark, possible) = learner.lessons.iter().fold((0, 0), |sum, it| (sum.0 + it.mark, sum.1 + it.exercises));
    console.line(&format!("{} ({}): mark {mark} of {possible}. Times are in UTC.", learner.name, learner.login))?;
    for (index, tally) in learner.lessons.iter().enumerate() {
        let note = if tally.cell == 0 { ", not started" } else { "" };
        console.line("")?;
        console.line(&format!(
            "{} {}: mark {} of {}{note}",
            index + 1,
            course.title(index),
            tally.mark,
            tally.exercises
        ))?;
        let Some(outline) = course.file(index).outline().filter(|_| tally.cell > 0) else { continue };
        let references = course.references(index);
        for work in exercises(learner).filter(|work| work.lesson == index + 1) {
            print_exercise(work, &outline.cells[work.cell - 1], &references, console)?;
        }
    }
    Ok(())
}

fn print_exercise(work: &Work, outline: &CellOutline, references: &References, console: &mut Console) -> Outcome {
    let Work { lesson, cell, kind, id, mark, .. } = work;
    let hints = if work.hints > 0 { format!(", {}", plural(work.hints as u64, "hint")) } else { String::new() };
    console.line(&format!("  {lesson}.{cell} {kind} `{id}`: mark {mark}, {}{hints}", in_words(work)))?;
    if work.outcome == NotTried {
        return Ok(());
    }
    // The question comes again whenever the learner has taken new numbers.
    let mut numbers = work.attempts.first().map(|first| first.numbers).unwrap_or_default();
    let print_question = |(draw, shown), console: &mut Console| {
        let prompt = outline.prompt_as_drawn(draw, shown).unwrap_or_else(|| outline.prompt.clone());
        let lines = Line::plain(plain(&prompt, references)).wrapped(COLUMNS - 6, Charset::Unicode);
        lines.iter().try_for_each(|line| console.line(&format!("      {}", line.text())))
    };
    print_question(numbers, console)?;
    for index in 0..=work.attempts.len() {
        if work.shown.is_some() && index == work.shown_after {
            console.line(&format!("      {}  the answer is shown", readable(work.shown.as_deref())))?;
        }
        let Some(attempt) = work.attempts.get(index) else { break };
        if attempt.numbers != numbers {
            numbers = attempt.numbers;
            print_question(numbers, console)?;
        }
        let verdict = if attempt.right { "✓" } else { "✗" };
        console.line(&format!("      {}  {verdict} {}", readable(attempt.at.as_deref()), attempt.answer))?;
    }
    Ok(())
}

fn exercises(learner: &LearnerReport) -> impl Iterator<Item = &Work> {
    learner.exercises.iter().flatten()
}

fn in_words(work: &Work) -> String {
    if work.by_elimination { "by elimination".to_owned() } else { work.outcome.name().replace('-', " ") }
}

fn readable(time: Option<&str>) -> String {
    time.map_or("-".to_owned(), |time| time.trim_end_matches('Z').replace('T', " "))
}
