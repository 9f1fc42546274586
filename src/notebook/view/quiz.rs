//! A quiz: the question, the choices or a field, and what the last answer teaches.

use super::{Room, Screen};
use crate::lesson::{Answer, Quiz};
use crate::notation::{Line, Role, digits};
use crate::notebook::experiment::sentence;
use crate::notebook::quiz::Answering;
use crate::prose::Prose;

pub(super) fn draw(quiz: &Quiz, answering: &Answering, room: Room) -> Screen {
    let (columns, charset) = (room.prose_columns(), room.charset);
    let mut screen = Screen::of(quiz.question.lines(columns, charset).to_vec());
    screen.lines.push(Line::default());
    let answers: Vec<_> = answering.answers(quiz).collect();
    let mark =
        |right: bool| if right { Line::new("✓ ", Role::Good) } else { Line::new("✗ ", Role::Bad) }.spelled(charset);
    let mut reasons: Vec<&Prose> = Vec::new();
    let mut told = answers.last().map(|(.., right)| match right {
        true if answering.outcome.is_solved() => Line::new("Right.", Role::Good),
        true => Line::new("That is the answer.", Role::Strong)
            .and(" It was shown first, so it does not count as solved.", Role::Plain),
        false => Line::new("Not quite.", Role::Bad),
    });
    let over = answering.is_over(quiz);

    match &quiz.answer {
        Answer::Choices(choices) => {
            for (number, choice) in (1..).zip(choices) {
                let known = answers.iter().any(|(_, given, _)| *given == f64::from(number))
                    || (answering.is_revealed() && choice.correct);
                let lead =
                    if known { mark(choice.correct) } else { Line::plain("  ") }.and(format!("{number}  "), Role::Key);
                let lines = choice.text.lines(columns.saturating_sub(5), charset);
                let leads = [lead].into_iter().chain(std::iter::repeat(Line::plain("     ")));
                screen.lines.extend(
                    leads
                        .zip(lines.iter().chain(lines.is_empty().then_some(&Line::default())))
                        .map(|(lead, line)| lead.join(line)),
                );
            }
            let shown = choices
                .iter()
                .position(|choice| choice.correct)
                .filter(|_| answering.is_revealed() && !answers.iter().any(|(.., right)| *right));
            told = shown.map(|index| Line::new(format!("The answer is {}.", index + 1), Role::Strong)).or(told);
            reasons.extend(
                shown.or(answers.last().map(|(_, number, _)| *number as usize - 1)).map(|index| &choices[index].why),
            );
        }
        Answer::Number { value, .. } => {
            screen.lines.extend(
                answers
                    .iter()
                    .rev()
                    .take(3)
                    .rev()
                    .map(|(text, _, right)| mark(*right).and(text, Role::Plain).fitted(columns, charset)),
            );
            if !over || !answering.typed.is_empty() {
                screen.push_field(answering.typed.line(Line::new("Your answer: ", Role::Warning), columns, charset));
            }
            told = match answers.last() {
                Some((_, given, false)) if quiz.answer.accepts(-given) => {
                    Some(Line::new("Not quite: check the sign.", Role::Bad))
                }
                Some((_, given, false)) => told.map(|told| {
                    told.and(if given > value { " That is too high." } else { " That is too low." }, Role::Plain)
                }),
                _ => told,
            };
            let fault = answering.typed.fault.as_ref().map(|fault| Line::new(sentence(fault), Role::Bad));
            told = fault
                .or(answering
                    .is_revealed()
                    .then(|| Line::new(format!("The answer is {}.", digits(*value, 8)), Role::Strong)))
                .or(told);
        }
    }
    if let Some(told) = told {
        screen.lines.push(Line::default());
        screen.lines.extend(
            told.and(if over { "" } else { " Try again, or press h for the answer." }, Role::Plain)
                .wrapped(columns, charset),
        );
    }
    reasons.extend(over.then_some(&quiz.why));
    screen.lines.extend(reasons.iter().flat_map(|why| why.lines(columns, charset).to_vec()));
    screen
}
