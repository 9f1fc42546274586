//! What a handout says of a quiz: its question, and its hints and answer folded away.

use super::{Answers, Form};
use crate::lesson::{Answer, Choice, Quiz};
use crate::notation::{Line, Role, exact, list};

/// `number` is its place among the lesson's exercises.
pub fn write(quiz: &Quiz, number: usize, form: &dyn Form, answers: Answers) -> String {
    let choices = quiz.answer.choices();
    let offer = |(number, choice): (usize, &Choice)| (Line::plain(format!("({number})")), form.prose(&choice.text));
    let offered: Vec<_> = (1..).zip(choices.iter().flat_map(|choices| &choices.list)).map(offer).collect();
    let mut body = form.prose(&quiz.question);
    if choices.is_some_and(|choices| choices.needs_all) {
        body += &form.paragraph(&Line::plain("Pick all that are right."));
    }
    body += &form.labelled(&offered);
    if answers == Answers::Folded {
        for (number, hint) in (1..).zip(&quiz.hints) {
            body += &form.folded(&format!("Hint {number}"), &form.prose(hint));
        }
        body += &form.folded("Answer", &answer(quiz, form));
    }
    form.exercise(&format!("Question {number}"), &body)
}

fn answer(quiz: &Quiz, form: &dyn Form) -> String {
    let mut reasons = Vec::new();
    let (answer, role) = match &quiz.answer {
        Answer::Formula(_) => (quiz.answer.text(), Role::Code),
        Answer::Numbers(key) => {
            let leeway = key.within.map(|within| format!(", give or take {}", exact(within)));
            (key.text() + &leeway.unwrap_or_default(), Role::Strong)
        }
        Answer::Choices(choices) => {
            for (number, choice) in (1..).zip(&choices.list).filter(|(_, choice)| !choice.why.is_empty()) {
                let (verdict, role) = if choice.correct { ("right", Role::Good) } else { ("wrong", Role::Bad) };
                reasons.push((Line::new(format!("({number}) is {verdict}."), role), form.prose(&choice.why)));
            }
            let right = choices.correct().map(|index| format!("({})", index + 1));
            (list(right, if choices.needs_all { "and" } else { "or" }), Role::Strong)
        }
    };
    for mistake in &quiz.mistakes {
        reasons.push((Line::new(format!("{} is wrong.", mistake.answer), Role::Bad), form.prose(&mistake.why)));
    }
    let answer = form.paragraph(&Line::plain("The answer is ").and(answer, role).and(".", Role::Plain));
    answer + &form.prose(&quiz.why) + &form.labelled(&reasons)
}
