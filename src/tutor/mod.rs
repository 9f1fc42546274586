//! What a teacher would say beside a run: its diagnosis, its arithmetic, and what went wrong in a guess.

mod kind;

pub use kind::Kind;

use crate::descent::{Ending, Run, Status, Step};
use crate::diagnostic::Diagnostic;
use crate::notation::{Charset, Line, operand, short};

#[derive(Clone, Debug, PartialEq)]
pub struct Diagnosis {
    pub kind: Kind,
    /// What is happening and why. It opens with a headline that ends at the first colon, and names no keys.
    pub text: String,
    /// What to press. It may be empty.
    pub advice: String,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Mistake {
    WrongSign,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Verdict {
    pub right: bool,
    pub mistake: Option<Mistake>,
    pub text: String,
}

pub fn diagnose(run: &Run) -> Diagnosis {
    let (kind, text) = match run.ending().map(Ending::status) {
        Some(Status::Undefined) => (Kind::Undefined, "Undefined: the next step has no value."),
        _ if run.cost() > run.history()[0].start.cost(run.objective()) => {
            (Kind::Diverging, "Diverging: the cost has risen.")
        }
        _ => (Kind::Descending, "Descending: each step goes against the slope."),
    };
    Diagnosis { kind, text: text.to_owned(), advice: String::new() }
}

pub fn arithmetic(run: &Run, rows: usize, columns: usize, charset: Charset) -> Vec<Line> {
    let lines = |step| updates(run, step).map(|(sum, to)| Line::plain(format!("{sum} = {}", short(to))));
    run.last_step().into_iter().flat_map(lines).take(rows).map(|line| line.fitted(columns, charset)).collect()
}

pub fn prompt(run: &Run, rows: usize, columns: usize, charset: Charset) -> Vec<Line> {
    let lines = |step| updates(run, step).map(|(sum, _)| Line::plain(sum).fitted(columns, charset));
    run.next_step().into_iter().flat_map(lines).take(rows).collect()
}

fn updates<'a>(run: &'a Run, step: &'a Step) -> impl Iterator<Item = (String, f64)> + 'a {
    run.settings().names().iter().enumerate().map(|(index, name)| {
        let (from, slope) = (short(step.before.parameters[index]), operand(step.gradient()[index]));
        (format!("{name} ← {from} − {} × {slope}", short(step.after.rate)), step.after.parameters[index])
    })
}

pub fn judge(run: &Run, typed: &[String]) -> Result<Verdict, (usize, Diagnostic)> {
    let mut right = true;
    let wanted = run.next_step().map_or(run.parameters(), |step| &step.after.parameters);
    for (index, (text, want)) in typed.iter().zip(wanted).enumerate().filter(|(_, (text, _))| !text.trim().is_empty()) {
        right &= (crate::formula::calculate(text).map_err(|fault| (index, fault))? - want).abs() <= 1e-3 * want.abs();
    }
    Ok(Verdict { right, mistake: None, text: if right { "Right." } else { "Not quite." }.to_owned() })
}
