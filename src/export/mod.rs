//! Handouts. One walk over a lesson decides what they say, and a [`Form`] writes it as Markdown or as a web page.

mod descent;
mod html;
mod markdown;
mod quiz;
mod tables;

use crate::descent::Run;
use crate::lesson::{Cell, Lesson};
use crate::notation::{Charset, Line};
use crate::plot::{ChartKind, ChartRenderer, Scene};
use crate::prose::Prose;

pub use html::Html;
pub use markdown::Markdown;

/// The parts of a handout in one format. Each method gives finished blocks, which may be joined end to end.
pub trait Form {
    /// The whole document, around its lessons' titles and bodies. `course` is the course's own title, if it has one.
    fn document(&self, course: Option<&str>, lessons: &[Chapter]) -> String;
    fn prose(&self, prose: &Prose) -> String;
    fn paragraph(&self, line: &Line) -> String;
    /// Lines whose spacing matters, drawn in the form's character set.
    fn verbatim(&self, draw: &dyn Fn(Charset) -> Vec<Line>) -> String;
    fn settings(&self, settings: &[(String, String)]) -> String;
    fn table(&self, header: &[&str], rows: &[Vec<String>]) -> String;
    fn charts(&self, renderer: &ChartRenderer, charts: &[(ChartKind, Scene)]) -> String;
    /// Blocks, each under a short label.
    fn labelled(&self, entries: &[(Line, String)]) -> String;
    /// Set apart from what follows, which may be the next exercise's text or chart.
    fn exercise(&self, title: &str, body: &str) -> String;
    /// Blocks that stay out of sight until they are asked for.
    fn folded(&self, title: &str, body: &str) -> String;
}

/// One lesson, written out.
pub struct Chapter {
    title: String,
    summary: String,
    body: String,
}

/// Whether a handout has the answers, folded away, or nothing that gives one away.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Answers {
    Folded,
    LeftOut,
}

/// Runs each of the lesson's descents to its end. `watch` hears of each slice of a long run.
pub fn chapter(lesson: &Lesson, form: &dyn Form, answers: Answers, watch: &mut dyn FnMut(&Run)) -> Chapter {
    // Any run may be what a question elsewhere in the lesson asks about.
    let keeps_back_runs = answers == Answers::LeftOut && lesson.cells.iter().any(asks_anything);
    let (mut body, tables) = (String::new(), tables::placed(lesson, form));
    let mut number = 0;
    for (index, cell) in lesson.cells.iter().enumerate() {
        number += usize::from(cell.quiz.is_some() || cell.has_challenge());
        body += &form.prose(&cell.text);
        body.extend(tables.iter().filter(|(place, _)| *place == index).map(|(_, table)| table.as_str()));
        body.extend(cell.descent().map(|own| match keeps_back_runs {
            true => descent::write_problem(&own, number, form, watch),
            false => descent::write(&own, number, form, watch),
        }));
        body.extend(cell.quiz.as_ref().map(|own| quiz::write(own, number, form, answers)));
    }
    Chapter { title: lesson.title.clone(), summary: lesson.summary.clone(), body }
}

fn asks_anything(cell: &Cell) -> bool {
    cell.quiz.is_some() || cell.descent().is_some_and(|own| own.challenge.is_some() || own.display.predict > 0)
}
