//! A lesson's questions and a learner's answers as plain text.

use crate::lesson::{Answer, CellOutline, Exercise, References};
use crate::notation::{Charset, digits};
use crate::progress::{Attempt, answered_number};
use crate::prose::Prose;

/// `quiz`, `challenge` or `guess`.
pub fn kind(cell: &CellOutline) -> &'static str {
    match cell.exercise {
        Some(Exercise::Quiz(_)) => "quiz",
        Some(Exercise::Challenge { .. }) => "challenge",
        None => "guess",
    }
}

/// A choice as it is worded now, and anything else as the learner gave it.
pub fn as_given(cell: &CellOutline, attempt: &Attempt, references: &References) -> String {
    match &cell.exercise {
        Some(Exercise::Quiz(answer @ Answer::Choices(choices)))
            if let Some(number) = answered_number(answer, attempt) =>
        {
            plain(choices[number as usize - 1].text.source(), references)
        }
        _ => attempt.text(),
    }
}

/// The same, but a number by its value, so that `.5` and `1/2` count as one answer.
pub fn as_counted(cell: &CellOutline, attempt: &Attempt, references: &References) -> String {
    match &cell.exercise {
        Some(Exercise::Quiz(answer @ Answer::Number { .. })) if let Some(number) = answered_number(answer, attempt) => {
            digits(number, 10)
        }
        _ => as_given(cell, attempt, references),
    }
}

/// Markdown on one line, with no markup.
pub fn plain(markdown: &str, references: &References) -> String {
    let prose = Prose::new(references.written_out(markdown).as_deref().unwrap_or(markdown));
    let text: Vec<String> = prose.lines(10_000, Charset::Unicode).iter().map(|line| line.text()).collect();
    text.join(" ").split_whitespace().collect::<Vec<_>>().join(" ")
}
