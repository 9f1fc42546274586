//! A question, with its answer and what is said of wrong ones.

use super::answer::{Answer, Choice, Choices};
use super::document::Place;
use super::raw;
use super::reader::Reader;
use crate::descent::Fault;
use crate::diagnostic::Diagnostic;
use crate::prose::Prose;
use crate::tutor::NumberKey;

#[derive(Debug)]
pub struct Quiz {
    pub question: Prose,
    pub answer: Answer,
    /// The explanation of the answer, which may be empty.
    pub why: Prose,
    pub hints: Vec<Prose>,
    /// The wrong answers that the author has named, in the order that a mark counts them in.
    pub mistakes: Vec<NamedMistake>,
}

#[derive(Debug)]
pub struct NamedMistake {
    /// As it would be typed.
    pub answer: String,
    pub why: Prose,
}

impl Reader<'_> {
    pub fn quiz(&mut self, raw: &raw::Quiz, place: &Place) -> Option<Quiz> {
        let question = self.prose(&raw.question, &place.get("question"));
        let why = self.prose(raw.why.as_deref().unwrap_or_default(), &place.get("why"));
        let hints = self.hints(raw.hints.as_deref(), place);
        let mut whys = Vec::new();
        for (index, mistake) in raw.mistakes.iter().flatten().enumerate() {
            whys.push(self.prose(&mistake.why, &place.get("mistakes").item(index).get("why")));
        }
        let mut choices = Vec::new();
        for (index, choice) in raw.choices.iter().flatten().enumerate() {
            let place = place.get("choices").item(index);
            choices.push(Choice {
                text: self.prose(&choice.text, &place.get("text")),
                correct: choice.correct.unwrap_or(false),
                why: self.prose(choice.why.as_deref().unwrap_or_default(), &place.get("why")),
            });
        }

        let answer = match Answer::with_choices(raw, choices) {
            Ok(answer) => answer,
            Err(fault) => {
                // That a key which was dropped for its own fault is missing is no news.
                if self.intact || !fault.key.is_empty() {
                    self.report(&place.path(&fault.key), fault.diagnostic);
                }
                return None;
            }
        };
        self.report_idle_keys(&answer, place);
        let checked = match &answer {
            Answer::Choices(choices) => self.check_choices(choices, place),
            Answer::Numbers(key) => check_numbers(key),
            Answer::Formula(key) => key.check(),
        };
        match checked {
            Err(fault) => self.report(&place.path(&fault.key), fault.diagnostic),
            Ok(()) => self.claims += usize::from(self.is_checking() && answer.choices().is_none()),
        }
        let mistakes =
            whys.into_iter().enumerate().map(|(index, why)| NamedMistake { answer: answer.mistake_text(index), why });
        Some(Quiz { question, mistakes: mistakes.collect(), answer, why, hints })
    }

    pub fn hints(&mut self, hints: Option<&[String]>, place: &Place) -> Vec<Prose> {
        let each = hints.unwrap_or_default().iter().enumerate();
        each.map(|(index, hint)| self.prose(hint, &place.get("hints").item(index))).collect()
    }

    /// Reports the keys that belong to another kind of answer.
    fn report_idle_keys(&mut self, answer: &Answer, place: &Place) {
        let (kind, own): (&str, &[&str]) = match answer {
            Answer::Choices(_) => ("`choices`", &["select"]),
            Answer::Numbers(_) => ("a number", &["within"]),
            Answer::Formula(_) => ("a formula", &["domain", "define"]),
        };
        for key in ["select", "within", "domain", "define"] {
            if place.get(key).exists() && !own.contains(&key) {
                let fault = Diagnostic::error(format!("`{key}` has no effect on {kind}")).help("remove it");
                self.faults.push(place.get(key).at_key(fault));
            }
        }
    }

    fn check_choices(&mut self, choices: &Choices, place: &Place) -> Result<(), Fault> {
        if !(2..=9).contains(&choices.list.len()) {
            let message = format!("a quiz has two to nine choices, not {}", choices.list.len());
            return Err(Fault::error("choices", message, "the learner chooses with the keys 1 to 9"));
        }
        if choices.correct().next().is_none() && !self.dropped.iter().any(|key| key == "correct") {
            let fault =
                Diagnostic::error("this quiz has no right answer").help("add correct = true to one of its choices");
            self.faults.push(place.get("choices").at_key(fault));
        }
        let right = choices.mistakes().iter().position(|picks| choices.mark(picks).is_right);
        right.map_or(Ok(()), |index| Err(equals_answer(index)))
    }
}

fn check_numbers(key: &NumberKey) -> Result<(), Fault> {
    if key.within.is_some_and(|within| !(0.0..f64::INFINITY).contains(&within)) {
        return Err(Fault::error("within", "`within` must be 0 or more", "give a small number, such as 0.005"));
    }
    for (index, mistake) in key.mistakes.iter().enumerate() {
        if mistake.len() != key.values.len() {
            let message = format!("this has {} numbers, and the answer has {}", mistake.len(), key.values.len());
            return Err(Fault::error(format!("mistakes.{index}.answer"), message, "give as many"));
        }
        if key.accepts(mistake) {
            return Err(equals_answer(index));
        }
    }
    Ok(())
}

fn equals_answer(mistake: usize) -> Fault {
    Fault::error(format!("mistakes.{mistake}.answer"), "this mistake equals the answer", "change it, or remove it")
}
