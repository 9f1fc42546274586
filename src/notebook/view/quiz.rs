//! A quiz's lines: its choices or typed answers, and what the last answer teaches.

use crate::lesson::Answer;
use crate::notation::{Charset, Line, Role, digits};
use crate::notebook::command::{Action, CONFIRM};
use crate::notebook::notice::sentence;
use crate::notebook::quiz::OpenQuiz;
use crate::prose::Prose;

/// The typed answers that stay in view.
const MOST_TYPED: usize = 3;

/// What stands above a descent's charts. The question stays until it is settled, and what the quiz has to say takes
/// the place of the cell's prose. A note that comes later is shown again.
pub fn beside_descent(open: &OpenQuiz, prose: &Prose, is_note: bool, columns: usize, charset: Charset) -> Vec<Line> {
    let feedback = feedback(open, columns, charset);
    let [prose, question] = [prose, &open.quiz.question].map(|text| text.lines(columns, charset).to_vec());
    match (feedback.is_empty(), open.is_over()) {
        (true, _) => [prose, question].concat(),
        (false, false) => [question, feedback].concat(),
        (false, true) => [feedback, if is_note { prose } else { Vec::new() }].concat(),
    }
}

/// The choices, or the typed answers so far with a last line for the next.
pub fn answers(open: &OpenQuiz, columns: usize, charset: Charset) -> Vec<Line> {
    if open.choices().is_some() {
        return choices(open, columns, charset);
    }
    let given = open.submissions();
    let latest = given[given.len().saturating_sub(MOST_TYPED)..].iter();
    let prompt = (open.field.is_some() || !open.is_over()).then(|| prompt(open));
    latest.map(|given| mark(given.is_right, charset).and(&given.text, Role::Plain)).chain(prompt).collect()
}

/// No lines if the answer is typed.
pub fn choices(open: &OpenQuiz, columns: usize, charset: Charset) -> Vec<Line> {
    let Answer::Choices(choices) = &open.quiz.answer else { return Vec::new() };
    let (given, mut lines) = (open.submissions(), Vec::new());
    for (number, choice) in (1..).zip(choices) {
        let is_known =
            given.iter().any(|given| given.number == f64::from(number)) || (open.is_revealed() && choice.correct);
        let lead = if is_known { mark(choice.correct, charset) } else { Line::plain("  ") };
        let text = choice.text.lines(columns.saturating_sub(5), charset);
        lines.push(lead.and(format!("{number}  "), Role::Key).join(text.first().unwrap_or(&Line::default())));
        lines.extend(text.iter().skip(1).map(|line| Line::plain("     ").join(line)));
    }
    lines
}

pub fn field_label() -> Line {
    Line::new("Your answer: ", Role::Warning)
}

/// The place of the field, which says how to open it.
pub fn prompt(open: &OpenQuiz) -> Line {
    let help = if open.field.is_none() { format!("press {CONFIRM} and type it") } else { String::new() };
    field_label().and(help, Role::Faint)
}

/// What there is to say of the last answer, and why.
pub fn feedback(open: &OpenQuiz, columns: usize, charset: Charset) -> Vec<Line> {
    if let Some(fault) = open.field.as_ref().and_then(|field| field.fault()) {
        return Line::new(sentence(fault), Role::Bad).wrapped(columns, charset);
    }
    let given = open.submissions();
    let Some(last) = given.last() else { return Vec::new() };
    let is_told = open.is_revealed() && !given.iter().any(|given| given.is_right);
    let (answer, how_wrong, reason) = match &open.quiz.answer {
        Answer::Choices(choices) => {
            let right = choices.iter().position(|choice| choice.correct).unwrap_or(0);
            ((right + 1).to_string(), "", Some(&choices[if is_told { right } else { last.number as usize - 1 }].why))
        }
        Answer::Number { value, .. } => {
            let how_far = if last.number > *value { " That is too high." } else { " That is too low." };
            (digits(*value, 8), if open.quiz.answer.accepts(-last.number) { " Check the sign." } else { how_far }, None)
        }
    };
    let mut verdict = match last.is_right {
        _ if is_told => Line::new(format!("The answer is {answer}."), Role::Strong),
        true if open.assessment.by_elimination => {
            Line::new("Right.", Role::Good).and(" It was the only choice left, so it earns no mark.", Role::Plain)
        }
        true if open.assessment.outcome.is_solved() => Line::new("Right.", Role::Good),
        true => Line::new("That is the answer.", Role::Strong)
            .and(" It was shown first, so it does not count as solved.", Role::Plain),
        false => Line::new("Not quite.", Role::Bad).and(how_wrong, Role::Plain),
    };
    if !open.is_over() {
        verdict.push(format!(" Try again, or press {} for the answer.", Action::Hint), Role::Plain);
    }
    let reasons = reason.into_iter().chain(open.is_over().then_some(&open.quiz.why));
    verdict
        .wrapped(columns, charset)
        .into_iter()
        .chain(reasons.flat_map(|why| why.lines(columns, charset).to_vec()))
        .collect()
}

fn mark(is_right: bool, charset: Charset) -> Line {
    if is_right { Line::new("✓ ", Role::Good) } else { Line::new("✗ ", Role::Bad) }.spelled(charset)
}
