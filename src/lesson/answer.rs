//! A quiz's answer, of any kind, and how what a learner gives is marked against it.

use super::raw::{self, NumberOrFormula, Select};
use crate::descent::Fault;
use crate::diagnostic::Diagnostic;
use crate::formula::{Known, calculate_by_hand};
use crate::notation::exact;
use crate::prose::Prose;
use crate::tutor::{FormulaKey, Mark, NumberKey};

#[derive(Clone, Debug)]
pub enum Answer {
    Choices(Choices),
    Numbers(NumberKey),
    Formula(Box<FormulaKey>),
}

#[derive(Clone, Debug)]
pub struct Choices {
    /// Two to nine, of which at least one is correct.
    pub list: Vec<Choice>,
    /// Whether every correct choice must be picked, and not just one.
    pub needs_all: bool,
    /// The picks that the author has named as mistakes, each in rising order.
    mistakes: Vec<Vec<usize>>,
}

#[derive(Clone, Debug)]
pub struct Choice {
    pub text: Prose,
    pub correct: bool,
    pub why: Prose,
}

impl Answer {
    /// The answer as the file gives it. A fault's key is a path within the quiz, such as `mistakes.0.answer`.
    pub(super) fn new(quiz: &raw::Quiz) -> Result<Self, Fault> {
        let choice = |choice: &raw::Choice| Choice {
            text: Prose::new(&choice.text),
            correct: choice.correct.unwrap_or(false),
            why: Prose::default(),
        };
        Self::with_choices(quiz, quiz.choices.iter().flatten().map(choice).collect())
    }

    /// The same, where the quiz's choices have been read already.
    pub(super) fn with_choices(quiz: &raw::Quiz, list: Vec<Choice>) -> Result<Self, Fault> {
        let mistakes = quiz.mistakes.iter().flatten().enumerate();
        let mistakes = mistakes.map(|(index, mistake)| (format!("mistakes.{index}.answer"), &mistake.answer));
        let is_formula = quiz.formula.is_some() || quiz.slope.is_some();
        match (&quiz.choices, &quiz.answer, is_formula) {
            (Some(choices), None, false) => {
                let mistakes = mistakes.map(|(path, picks)| picked(picks, choices.len(), &path));
                Ok(Self::Choices(Choices {
                    list,
                    needs_all: quiz.select == Some(Select::All),
                    mistakes: mistakes.collect::<Result<_, _>>()?,
                }))
            }
            (None, Some(answer), false) => Ok(Self::Numbers(NumberKey {
                values: numbers(answer, "answer")?,
                within: quiz.within,
                mistakes: mistakes.map(|(path, answer)| numbers(answer, &path)).collect::<Result<_, _>>()?,
            })),
            (None, None, true) => Ok(Self::Formula(Box::new(FormulaKey {
                formula: quiz.formula.clone(),
                slope: quiz.slope.clone(),
                define: quiz.define.clone().unwrap_or_default(),
                domain: quiz.domain.clone().unwrap_or_default(),
                mistakes: mistakes.map(|(_, answer)| formula(answer)).collect(),
            }))),
            _ => Err(Fault::error(
                "",
                "a quiz needs just one of `choices`, `answer`, and `formula` or `slope`",
                "add choices = [{ text = \"…\", correct = true }, …], answer = 0.64, or formula = \"2*x\"",
            )),
        }
    }

    /// Marks typed text. A fault costs the learner no attempt, and its span counts in the text.
    pub fn mark(&self, typed: &str) -> Result<Mark, Diagnostic> {
        match self {
            Self::Choices(_) => Err(Diagnostic::error("this question has choices")),
            Self::Numbers(key) => key.mark(typed),
            Self::Formula(key) => key.mark(typed),
        }
    }

    /// Whether typed text is right. This is quicker than finding what to say of it.
    pub fn accepts(&self, typed: &str) -> bool {
        match self {
            Self::Formula(key) => key.accepts(typed),
            _ => self.mark(typed).is_ok_and(|mark| mark.is_right),
        }
    }

    /// Typed text as maths, where that shows how it will be read.
    pub fn preview(&self, typed: &str) -> Option<String> {
        match self {
            Self::Choices(_) => None,
            Self::Numbers(key) => key.preview(typed),
            Self::Formula(key) => key.preview(typed),
        }
    }

    /// What a learner could type that is right. For choices, their numbers.
    pub fn text(&self) -> String {
        match self {
            Self::Choices(choices) => numbered(choices.correct()),
            Self::Numbers(key) => key.text(),
            Self::Formula(key) => key.text().unwrap_or_default(),
        }
    }

    /// The named mistake at this index, as it would be typed.
    pub(super) fn mistake_text(&self, index: usize) -> String {
        match self {
            Self::Choices(choices) => numbered(choices.mistakes[index].iter().copied()),
            Self::Numbers(key) => NumberKey { values: key.mistakes[index].clone(), ..key.clone() }.text(),
            Self::Formula(key) => key.mistakes[index].clone(),
        }
    }

    pub fn choices(&self) -> Option<&Choices> {
        if let Self::Choices(choices) = self { Some(choices) } else { None }
    }
}

impl Choices {
    /// The indices of the correct ones.
    pub fn correct(&self) -> impl Iterator<Item = usize> {
        (0..self.list.len()).filter(|index| self.list[*index].correct)
    }

    /// Marks the picking of the choices at these rising indices.
    pub fn mark(&self, picks: &[usize]) -> Mark {
        let wrong = picks.iter().filter(|pick| !self.list[**pick].correct).count();
        let is_short = self.needs_all && self.correct().any(|index| !picks.contains(&index));
        let remark = match (wrong, is_short) {
            (0, false) if !picks.is_empty() => return Mark::right(),
            _ if !self.needs_all => "",
            (0, _) => "Those are right, but they are not all.",
            (1, _) => "One of those is wrong.",
            _ => "More than one of those is wrong.",
        };
        Mark { mistake: self.mistakes.iter().position(|mistake| mistake == picks), ..Mark::wrong(remark) }
    }

    pub(super) fn mistakes(&self) -> &[Vec<usize>] {
        &self.mistakes
    }
}

fn numbered(indices: impl Iterator<Item = usize>) -> String {
    indices.map(|index| (index + 1).to_string()).collect::<Vec<_>>().join(", ")
}

fn numbers(answer: &raw::Values, path: &str) -> Result<Vec<f64>, Fault> {
    let number = |value: &NumberOrFormula, path: String| match value {
        NumberOrFormula::Number(number) if number.is_finite() => Ok(*number),
        NumberOrFormula::Number(_) => {
            Err(Fault::error(path, "`answer` must be an ordinary number", "write it like 0.64"))
        }
        NumberOrFormula::Formula(text) => {
            let known = Known { advice: Some("add it to `vary`, or ask for a `formula` instead"), ..Known::default() };
            let value = known.parse(text).map_err(|mut faults| faults.swap_remove(0)).and(calculate_by_hand(text));
            value.map_err(|fault| Fault::new(path, fault))
        }
    };
    match answer {
        raw::Values::One(value) => Ok(vec![number(value, path.to_owned())?]),
        raw::Values::Several(values) if (1..=9).contains(&values.len()) => {
            values.iter().enumerate().map(|(index, value)| number(value, format!("{path}.{index}"))).collect()
        }
        raw::Values::Several(_) => {
            Err(Fault::error(path, "an answer is one to nine numbers", "write it like [0.9, 1.3]"))
        }
    }
}

/// The indices of the choices with these numbers.
fn picked(answer: &raw::Values, choices: usize, path: &str) -> Result<Vec<usize>, Fault> {
    let index = |number: f64| (0..choices).find(|index| (index + 1) as f64 == number);
    let picks = numbers(answer, path)?.into_iter().map(index).collect::<Option<std::collections::BTreeSet<usize>>>();
    let fault = || Fault::error(path, "a mistake here is the number of a choice", format!("use 1 to {choices}"));
    picks.map(Vec::from_iter).ok_or_else(fault)
}

fn formula(answer: &raw::Values) -> String {
    let text = |value: &NumberOrFormula| match value {
        NumberOrFormula::Number(number) => exact(*number),
        NumberOrFormula::Formula(text) => text.clone(),
    };
    match answer {
        raw::Values::One(value) => text(value),
        raw::Values::Several(values) => format!("[{}]", values.iter().map(text).collect::<Vec<_>>().join(", ")),
    }
}
