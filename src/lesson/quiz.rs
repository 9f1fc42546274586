//! A question, with choices or with a number for its answer.

use super::claim::agrees;
use super::document::Place;
use super::raw;
use super::reader::Reader;
use crate::diagnostic::Diagnostic;
use crate::formula::calculate;
use crate::prose::Prose;

#[derive(Debug)]
pub struct Quiz {
    pub question: Prose,
    pub answer: Answer,
    /// The explanation of the answer, which may be empty.
    pub why: Prose,
}

#[derive(Debug)]
pub enum Answer {
    /// Two to nine, of which at least one is correct.
    Choices(Vec<Choice>),
    Number {
        value: f64,
        within: Option<f64>,
    },
}

#[derive(Debug)]
pub struct Choice {
    pub text: Prose,
    pub correct: bool,
    pub why: Prose,
}

impl Answer {
    /// The answer as the file gives it, unchecked. `None` if it gives neither kind of answer, or both.
    pub(super) fn new(quiz: &raw::Quiz) -> Option<Self> {
        let choice = |choice: &raw::Choice| Choice {
            text: Prose::new(&choice.text),
            correct: choice.correct.unwrap_or(false),
            why: Prose::new(choice.why.as_deref().unwrap_or_default()),
        };
        match (&quiz.choices, quiz.answer) {
            (Some(choices), None) => Some(Self::Choices(choices.iter().map(choice).collect())),
            (None, Some(value)) => Some(Self::Number { value, within: quiz.within }),
            _ => None,
        }
    }

    /// Whether a number is right: a choice's, counted from 1, or the one that was asked for.
    pub fn accepts(&self, given: f64) -> bool {
        match *self {
            Self::Choices(ref choices) => {
                choices.get((given as usize).wrapping_sub(1)).is_some_and(|choice| choice.correct)
            }
            // The slack lets in an answer at the very edge, which binary fractions might put just outside.
            Self::Number { value, within: Some(within) } => (given - value).abs() <= within + 1e-12 * value.abs(),
            Self::Number { value, within: None } => agrees(given, value),
        }
    }
}

/// The value of a typed answer: arithmetic, or a number with a decimal comma where that cannot be a thousands mark.
pub fn typed_number(text: &str) -> Result<f64, Diagnostic> {
    let has_decimal_comma = text
        .trim()
        .split_once(',')
        .is_some_and(|(whole, rest)| rest.len() != 3 || whole.trim_start_matches('-') == "0");
    calculate(text)
        .or_else(|fault| text.trim().replacen(',', ".", 1).parse().ok().filter(|_| has_decimal_comma).ok_or(fault))
}

impl Reader<'_> {
    pub fn quiz(&mut self, raw: &raw::Quiz, place: &Place) -> Option<Quiz> {
        let question = self.prose(&raw.question, &place.get("question"));
        let why = self.prose(raw.why.as_deref().unwrap_or_default(), &place.get("why"));
        match (&raw.choices, raw.answer) {
            (Some(choices), None) => {
                if raw.within.is_some() {
                    let fault = Diagnostic::error("`within` has no effect on `choices`").help("remove it");
                    self.faults.push(place.get("within").at_key(fault));
                }
                let answer = Answer::Choices(self.choices(choices, &place.get("choices")));
                return Some(Quiz { question, answer, why });
            }
            (None, Some(value)) => self.check_number(value, raw.within, place),
            (None, None) if !self.intact => {}
            _ => self.error(
                place,
                "a quiz needs either `choices` or an `answer`",
                "add choices = [{ text = \"…\", correct = true }, …], or answer = 0.64",
            ),
        }
        Some(Quiz { question, answer: Answer::new(raw)?, why })
    }

    fn check_number(&mut self, value: f64, within: Option<f64>, place: &Place) {
        if !value.is_finite() {
            self.error(&place.get("answer"), "`answer` must be an ordinary number", "write it like 0.64");
        }
        if within.is_some_and(|within| !(0.0..f64::INFINITY).contains(&within)) {
            self.error(&place.get("within"), "`within` must be 0 or more", "give a small number, such as 0.005");
        }
    }

    fn choices(&mut self, raw: &[raw::Choice], place: &Place) -> Vec<Choice> {
        if !(2..=9).contains(&raw.len()) {
            self.error(
                place,
                format!("a quiz has two to nine choices, not {}", raw.len()),
                "the learner chooses with the keys 1 to 9",
            );
        } else if !raw.iter().any(|choice| choice.correct == Some(true))
            && !self.dropped.iter().any(|key| key == "correct")
        {
            self.faults.push(place.at_key(
                Diagnostic::error("this quiz has no right answer").help("add correct = true to one of its choices"),
            ));
        }
        let read = |(index, choice): (usize, &raw::Choice)| Choice {
            text: self.prose(&choice.text, &place.item(index).get("text")),
            correct: choice.correct.unwrap_or(false),
            why: self.prose(choice.why.as_deref().unwrap_or_default(), &place.item(index).get("why")),
        };
        raw.iter().enumerate().map(read).collect()
    }
}
