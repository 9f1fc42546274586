//! Typed answers, a quiz beside a descent, and what `hide` keeps back until it is answered.

use downhill::notebook::{Effect, Key};
use downhill::progress::Outcome;

use super::Learner;

/// Each step multiplies x by −1.2.
const MYSTERY: &str = "descent = { function = 'x^2', start = { x = 1 }, rate = 1.1, steps = 2000, hide = HIDE }\n";
const CHOICE: &str = "quiz = { question = 'What is wrong?', why = 'It overshoots.', choices = [\
    { text = 'Too timid', why = 'The steps grow.' }, { text = 'Too bold', correct = true }] }\n";
const NUMBER: &str = "quiz = { question = 'Where next?', answer = -1.2 }\n";
const NEXT_CELL: &str = "[[cell]]\ntext = 'Onward.'";

fn mystery(hide: &str, quiz: &str) -> Learner {
    Learner::at(&format!("{}{quiz}{NEXT_CELL}", MYSTERY.replace("HIDE", hide)))
}

#[test]
fn enter_never_skips_a_question() {
    for mut learner in [Learner::at(&format!("{NUMBER}{NEXT_CELL}")), mystery("[]", NUMBER)] {
        learner.types("⏎⏎").sees("Nothing was typed").types("⏎⏎⏎⏎").sees("cell 1 of 2").types("↓").sees("cell 2");
    }
    Learner::at(&format!("{CHOICE}{NEXT_CELL}")).types("⏎").sees("from 1 to 2").types("2⏎").sees("cell 2");
}

#[test]
fn an_answers_field_takes_every_key_until_it_is_closed() {
    let mut learner = mystery("[]", NUMBER);
    learner.types("2 ").sees("step 2 ").types("⏎");
    assert_eq!(learner.press(Key::Char('q')), None);
    learner.types(" f↓⏎").sees("step 2 ").sees("Your answer: q f").sees("cell 1");
    assert!(learner.tally().outcomes.is_empty());
    assert_eq!(learner.types("␛").press(Key::Char('q')), Some(Effect::Quit));
    learner.types("⏎1 - 2.2⏎").sees("Right.");
}

#[test]
fn the_choices_take_the_workings_place_until_the_question_is_settled() {
    let mut learner = mystery("[]", CHOICE);
    learner.types(" ").sees("What is wrong?").sees("2  Too bold").never_sees("x ← ");
    learner.types("1").sees("What is wrong?").sees("The steps grow.").sees("✗ 1  Too timid");
    let mut learner = learner.reopened();
    learner.sees("step 1 ").sees("The steps grow.").types("2").sees("It overshoots.").sees("x ← 1 − 1.1 × 2 = -1.2");
    assert_eq!(learner.tally().outcomes["one"], Outcome::SolvedLater);
}

#[test]
fn a_guess_at_a_step_is_no_answer_to_the_quiz() {
    let mut learner = mystery("[]", NUMBER);
    assert!(learner.types("g-1.2⏎").sees("Right:").tally().outcomes.is_empty());
}

#[test]
fn what_is_hidden_is_on_no_screen_until_the_answer_is_found_or_shown() {
    let cases: [(&str, &[&str]); 3] = [
        ("['diagnosis']", &["Diverging", "diverg", "← best"]),
        ("['working']", &["2x", "←  ", "x ←", "rate*g"]),
        ("['settings']", &["1.1", "x ←"]),
    ];
    for (hide, secrets) in cases {
        for keys in ["", " ", "f", "fi", " i", "g", " t", "l", "e↓↓↓↓↓", "fz", "cc", "ccc"] {
            for (columns, rows) in [(80, 24), (160, 60)] {
                let mut learner = mystery(hide, NUMBER);
                learner.resize(columns, rows).types(keys);
                secrets.iter().for_each(|secret| _ = learner.never_sees(secret));
            }
        }
        for ending in ["⏎-1.2⏎", "⏎7⏎h"] {
            mystery(hide, NUMBER).types("f").types(ending).sees("diverged").sees("x ←").sees("rate 1.1");
        }
    }
}
