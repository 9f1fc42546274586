//! Which of a descent's own names its formulas use.

use std::collections::HashSet;

use super::table::Changes;
use super::values::{Given, LossKey, RateKey};
use crate::formula::{Formula, Statement};

impl Changes {
    /// The parameters, the constants and the defined names.
    pub fn own_names(&self) -> impl Iterator<Item = &str> + Clone {
        let given = self.start.iter().chain(&self.constants).flat_map(|parts| parts.keys());
        given.chain(self.define.iter().flat_map(|parts| parts.keys())).map(String::as_str)
    }

    /// Reads one of the formulas, in which an own name hides a function of that name.
    pub fn formula(&self, text: &str) -> Option<Formula> {
        Formula::parse_among(text, &|name| self.own_names().any(|own| own == name)).ok()
    }

    /// The names that these formulas use, directly or through `define`. `None` if one of them cannot be read.
    pub fn names_in<'a>(&'a self, texts: impl IntoIterator<Item = &'a str>) -> Option<HashSet<String>> {
        let (mut names, mut unread) = (HashSet::new(), Vec::from_iter(texts));
        while let Some(text) = unread.pop() {
            for (leaf, _) in self.formula(text)?.leaves() {
                if names.insert(leaf.name().to_owned()) {
                    unread.extend(self.define.as_ref().and_then(|define| define.get(leaf.name())).map(String::as_str));
                }
            }
        }
        Some(names)
    }

    /// The formulas that make up the cost, each after its key.
    pub fn cost_formulas(&self) -> impl Iterator<Item = (&'static str, &str)> {
        let loss = self.loss.as_ref().filter(|_| self.model.is_some()).and_then(|loss| match loss {
            LossKey::Formula(text) => Some(text),
            LossKey::Named(_) => None,
        });
        let all = [
            ("function", self.function.as_ref()),
            ("model", self.model.as_ref()),
            ("penalty", self.penalty.as_ref()),
            ("loss", loss),
        ];
        all.into_iter().filter_map(|(key, text)| Some((key, text?.as_str())))
    }

    /// The names that the cost uses.
    pub fn names_in_cost(&self) -> Option<HashSet<String>> {
        self.names_in(self.cost_formulas().map(|(_, text)| text))
    }

    /// The parameters and constants that these keys name and that no formula in `all` uses, each with its key.
    pub fn unused(&self, all: &Self) -> Vec<(&'static str, &str)> {
        let given = all.start.iter().chain(&all.constants).flatten().filter_map(|(_, given)| match given {
            Given::Formula(text) => Some(text),
            Given::Number(_) | Given::List(_) => None,
        });
        let rate = if let Some(RateKey::Formula(text)) = &all.rate { Some(text) } else { None };
        let others = all.define.iter().flat_map(|define| define.values()).chain(given).chain(rate).chain(&all.target);
        let rule = all.update.iter().flat_map(|text| Statement::parse_all(text, &|_| false)).flatten();
        let rule: Vec<Statement> = rule.collect();
        let texts = all
            .cost_formulas()
            .map(|(_, text)| text)
            .chain(others.map(String::as_str))
            .chain(rule.iter().map(|line| line.value.text()));
        // A target may be a column's bare name, which need not read as a formula.
        let used: HashSet<String> = texts.flat_map(|text| all.names_in([text])).flatten().collect();

        let tables = [("start", &self.start), ("constants", &self.constants)].into_iter();
        let named = tables.flat_map(|(key, parts)| parts.iter().flatten().map(move |(name, _)| (key, name.as_str())));
        named.filter(|(_, name)| !used.contains(*name)).collect()
    }
}
