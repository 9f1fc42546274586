//! One cell of a lesson, and its other draws if its numbers vary.

use std::sync::Arc;

use toml::Value;

use super::descent::Descent;
use super::digest::digest;
use super::document::{Place, parse};
use super::quiz::Quiz;
use super::raw;
use super::reader::{Depth, Reader, Shared};
use super::stored::StoredDescent;
use super::vary::{CHECKED_DRAWS, Draw, FIXED_DRAW};
use crate::diagnostic::{Diagnostic, closest};
use crate::formula::{Formula, constant};
use crate::prose::{Macros, Prose, fill_in};

#[derive(Clone, Debug, Default)]
pub struct Cell {
    pub id: String,
    pub text: Prose,
    pub stored_descent: Option<Arc<StoredDescent>>,
    /// In a cell that has a descent too, it asks about that descent.
    pub quiz: Option<Arc<Quiz>>,
    /// A digest of all of its keys, which tells whether an edit touched it.
    pub digest: u64,
    /// In a cell whose numbers vary, which draw of them this is.
    pub drawn: Option<Drawn>,
}

#[derive(Clone, Debug)]
pub struct Drawn {
    pub seed: u32,
    /// A digest of the numbers that the learner is shown.
    pub shown: u32,
    source: Arc<Source>,
}

/// What another draw is made from.
#[derive(Debug)]
struct Source {
    toml: Box<str>,
    lesson: Arc<Shared>,
    macros: Macros,
}

impl Cell {
    /// Builds its descent, unless that is in use already.
    pub fn descent(&self) -> Option<Arc<Descent>> {
        self.stored_descent.as_ref().map(|descent| descent.get())
    }

    pub fn has_descent(&self) -> bool {
        self.stored_descent.is_some()
    }

    pub fn has_challenge(&self) -> bool {
        self.stored_descent.as_ref().is_some_and(|descent| descent.has_challenge)
    }

    /// The cell with the numbers of this seed, or else of the next seed that makes a sound cell.
    pub fn with_draw(&self, seed: u32) -> Self {
        let Some(Drawn { seed: own_seed, source, .. }) = &self.drawn else { return self.clone() };
        // What is claimed of a descent is known to hold only for the draws that `check` tests.
        let seeds = (0..10).map(|more| seed.wrapping_add(more));
        let mut seeds = seeds.map(|seed| if self.has_descent() { seed % CHECKED_DRAWS } else { seed });
        let read = |seed| {
            if seed == *own_seed {
                return Some(self.clone());
            }
            let (raw, nowhere) = (toml::from_str(&source.toml).ok()?, parse("").0?);
            let mut reader = Reader::new(Depth::Open, source.lesson.clone(), source.macros.clone());
            let cell = reader.draw(&raw, &self.id, seed, source, &Place::root("", &nowhere))?;
            (!reader.faults.iter().any(Diagnostic::is_error)).then_some(Self { digest: self.digest, ..cell })
        };
        seeds.find_map(read).unwrap_or_else(|| self.clone())
    }
}

impl Reader<'_> {
    pub fn cell(&mut self, raw: &raw::Cell, id: String, place: &Place) -> Cell {
        self.check_parts(raw, place);
        let digest = digest(&serde_json::to_vec(raw).unwrap_or_default());
        let cell = match raw.vary {
            None => Some(self.contents(raw, &id, place)),
            Some(_) => self.varied(raw, &id, place),
        };
        Cell { id, digest, ..cell.unwrap_or_default() }
    }

    fn contents(&mut self, raw: &raw::Cell, id: &str, place: &Place) -> Cell {
        let text = self.prose(raw.text.as_deref().unwrap_or_default(), &place.get("text"));
        let quiz = raw.quiz.as_ref().and_then(|quiz| self.quiz(quiz, &place.get("quiz"))).map(Arc::new);
        if let Some(quiz) = quiz.as_ref().filter(|_| raw.descent.is_some()) {
            self.warn_of_length(&quiz.question, &place.get("quiz").get("question"));
        }
        let is_sound =
            if self.is_trusting() { raw.descent.is_some() } else { self.descent(raw, &text, place).is_some() };
        let stored_descent =
            is_sound.then(|| Arc::new(StoredDescent::new(raw, self.lesson.clone(), self.macros.clone())));
        Cell { id: id.to_owned(), text, stored_descent, quiz, digest: 0, drawn: None }
    }

    /// The fixed draw of a cell whose numbers vary. When checking, the others are read too, up to the first fault.
    fn varied(&mut self, raw: &raw::Cell, id: &str, place: &Place) -> Option<Cell> {
        let (vary, earlier_faults) = (raw.vary.as_ref()?, self.faults.len());
        let toml = toml::to_string(raw).unwrap_or_default().into();
        let source = Arc::new(Source { toml, lesson: self.lesson.clone(), macros: self.macros.clone() });
        self.check_names(raw, place);
        if self.faults[earlier_faults..].iter().any(Diagnostic::is_error) {
            return None;
        }
        let cell = self.draw(raw, id, FIXED_DRAW, &source, place);
        let (claims, mut tried) = (self.claims, Vec::from_iter(Draw::new(vary, FIXED_DRAW)));
        for seed in FIXED_DRAW + 1..CHECKED_DRAWS {
            if !self.is_checking() || self.faults.len() > earlier_faults {
                break;
            }
            let draw = Draw::new(vary, seed).ok();
            if draw.as_ref().is_none_or(|draw| !tried.contains(draw)) {
                tried.extend(draw);
                self.draw(raw, id, seed, &source, place);
            }
        }
        self.claims = claims;
        cell
    }

    fn draw(&mut self, raw: &raw::Cell, id: &str, seed: u32, source: &Arc<Source>, place: &Place) -> Option<Cell> {
        let draw = Draw::new(raw.vary.as_ref()?, seed);
        let draw = draw.map_err(|fault| self.report(&place.get("vary").get(&fault.key), fault.diagnostic)).ok()?;
        let (keys, earlier_faults) = (draw.written_into(raw)?, self.faults.len());
        let cell = self.contents(&keys.clone().try_into().ok()?, id, &place.with_values(&keys));
        for fault in &mut self.faults[earlier_faults..] {
            fault.message += &format!(" (with {})", draw.summary());
        }
        Some(Cell { drawn: Some(Drawn { seed, shown: draw.digest_of_shown(raw), source: source.clone() }), ..cell })
    }

    /// Reports a name of `vary` that has another meaning in the cell, and a blank that is nearly one of those names.
    fn check_names(&mut self, raw: &raw::Cell, place: &Place) {
        let names = || raw.vary.iter().flat_map(|vary| vary.keys()).map(String::as_str);
        let in_descent = raw.descent.iter().flat_map(|descent| descent.keys.own_names());
        let in_quiz = raw.quiz.iter().flat_map(|quiz| {
            let tables = quiz.define.iter().flat_map(|define| define.keys());
            tables
                .chain(quiz.domain.iter().flat_map(|domain| domain.keys()))
                .chain(quiz.slope.iter().map(|slope| &slope.by))
        });
        for name in in_descent.chain(in_quiz.map(String::as_str)).filter(|name| names().any(|own| own == *name)) {
            let fault =
                Diagnostic::error(format!("`{name}` has another meaning in this cell")).help("rename one of them");
            self.faults.push(place.get("vary").get(name).at_key(fault));
        }
        if self.is_checking()
            && let Ok(keys) = Value::try_from(raw)
        {
            let names: Vec<&str> = names().collect();
            self.check_blanks(&keys, &names, place);
            raw.quiz.iter().for_each(|quiz| self.check_products(quiz, &names, &place.get("quiz")));
        }
    }

    /// Warns of each `{{blank}}` in the texts under this value that names nothing.
    fn check_blanks(&mut self, value: &Value, names: &[&str], place: &Place) {
        match value {
            Value::Table(table) => {
                table.iter().for_each(|(key, inner)| self.check_blanks(inner, names, &place.get(key)))
            }
            Value::Array(items) => {
                items.iter().enumerate().for_each(|(index, item)| self.check_blanks(item, names, &place.item(index)));
            }
            Value::String(text) => {
                _ = fill_in(text, |name, is_maths| {
                    let is_meant = !is_maths || closest(name, names.iter().copied()).is_some() && name.len() > 1;
                    if is_meant && !names.contains(&name) {
                        let fault =
                            Diagnostic::warning(format!("`vary` has no name `{name}`, so this is shown as it is"));
                        let span = text.find(&format!("{{{{{name}")).map(|start| start + 2..start + 2 + name.len());
                        let fault = Diagnostic { span, ..fault }.help("give it a name in `vary`, and use that");
                        self.report(place, fault.suggest(name, names.iter().copied()));
                    }
                    None
                })
            }
            _ => {}
        }
    }

    /// Warns of a variable such as `kx` in the answer, where `k` varies. Any unknown name there is a variable.
    fn check_products(&mut self, quiz: &raw::Quiz, names: &[&str], place: &Place) {
        let slope = quiz.slope.as_ref().map(|slope| ("slope.of", &slope.of));
        for (key, text) in quiz.formula.iter().map(|text| ("formula", text)).chain(slope) {
            let Ok(formula) = Formula::parse(text) else { continue };
            for (leaf, span) in formula.leaves().filter(|(leaf, _)| !names.contains(&leaf.name())) {
                let name = leaf.name();
                let is_letter = |rest: &&str| rest.len() == 1 && rest.chars().all(char::is_alphabetic);
                let product = names.iter().find_map(|own| Some((own, name.strip_prefix(own).filter(is_letter)?)));
                if let Some((own, letter)) = product.filter(|_| constant(name).is_none()) {
                    let fault = Diagnostic::warning(format!("`{name}` is one variable, so `{own}` does not vary here"));
                    self.report(
                        &place.dotted(key),
                        fault.at(span).help(format!("write `{own}*{letter}`, or rename it")),
                    );
                }
            }
        }
    }

    /// Reports parts that do not go together in one cell.
    fn check_parts(&mut self, raw: &raw::Cell, place: &Place) {
        let extras = [
            ("compare", raw.compare.is_some()),
            ("note", raw.note.is_some()),
            ("expect", raw.expect.is_some()),
            ("challenge", raw.challenge.is_some()),
        ];
        for (key, is_present) in extras {
            if is_present && !place.get("descent").exists() && raw.descent.is_none() {
                let fault = Diagnostic::error(format!("`{key}` needs a descent in its cell"));
                self.faults.push(place.get(key).at_key(fault.help("add [cell.descent] before it")));
            }
        }
        if raw.id.is_none() && !place.get("id").exists() && (raw.quiz.is_some() || raw.challenge.is_some()) {
            let help = "add id = \"some-name\" under [[cell]], so that progress is kept";
            self.error(place, "a cell with a quiz or a challenge needs an `id`", help);
        }
        if raw.id.as_ref().is_some_and(|id| id.trim().is_empty()) {
            self.error(&place.get("id"), "an `id` cannot be empty", "give it a short name");
        }
        if raw.challenge.is_some() && raw.quiz.is_some() {
            let help = "start a new [[cell]] for the quiz";
            self.error(&place.get("quiz"), "a cell has a challenge or a quiz, not both", help);
        }
        if self.intact && raw.text.is_none() && raw.descent.is_none() && raw.quiz.is_none() {
            self.error(place, "this cell is empty", "add text = '…'");
        }
    }
}
