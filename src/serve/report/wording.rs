//! A lesson's questions and a learner's answers as plain text.

use crate::lesson::{Answer, CellOutline, Exercise, References};
use crate::notation::{Charset, digits};
use crate::progress::{Attempt, Judge, picks};
use crate::prose::Prose;

/// `quiz`, `challenge` or `guess`.
pub fn kind(cell: &CellOutline) -> &'static str {
    match cell.exercise {
        Some(Exercise::Quiz(_) | Exercise::VariedQuiz) => "quiz",
        Some(Exercise::Challenge { .. }) => "challenge",
        None => "guess",
    }
}

/// A choice as it is worded now, and anything else as the learner gave it.
pub fn as_given(judge: &Judge, cell: usize, attempt: &Attempt, references: &References) -> String {
    let answer = judge.answer(cell, attempt);
    let Some(choices) = answer.as_deref().and_then(Answer::choices) else { return attempt.text() };
    let worded = |pick: usize| plain(choices.list[pick].text.source(), references);
    picks(choices, attempt)
        .map_or_else(|| attempt.text(), |picks| picks.into_iter().map(worded).collect::<Vec<_>>().join("; "))
}

/// The same, but as a class's answers are counted: a number by its value, so that `.5` and `1/2` are one answer. Where
/// numbers vary, a named mistake goes by its number in the lesson, since each learner's is another value.
pub fn as_counted(judge: &Judge, cell: usize, attempt: &Attempt, references: &References) -> String {
    let (answer, text) = (judge.answer(cell, attempt), attempt.text());
    match answer.as_deref() {
        Some(typed)
            if attempt.draw.is_some()
                && let Some(mistake) = typed.mark(&text).ok().and_then(|mark| mark.mistake) =>
        {
            format!("named mistake {}", mistake + 1)
        }
        Some(Answer::Numbers(key)) if let Some(values) = key.values_of(&text) => {
            values.iter().map(|value| digits(*value, 10)).collect::<Vec<_>>().join(", ")
        }
        Some(Answer::Formula(_)) => text.split_whitespace().collect(),
        _ => as_given(judge, cell, attempt, references),
    }
}

/// Markdown on one line, with no markup.
pub fn plain(markdown: &str, references: &References) -> String {
    let prose = Prose::new(references.written_out(markdown).as_deref().unwrap_or(markdown));
    let text: Vec<String> = prose.lines(10_000, Charset::Unicode).iter().map(|line| line.text()).collect();
    text.join(" ").split_whitespace().collect::<Vec<_>>().join(" ")
}
