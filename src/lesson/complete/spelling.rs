//! Tells a parameter's name from a slip: a misspelt column, or two names with no sign between them.

use crate::formula::{Formula, Function, Op, TermKind, constant, quoted};

/// Short words that people give to parameters, and that are not two or three letters multiplied.
const WORDS: [&str; 26] = [
    "mu", "nu", "xi", "eta", "rho", "tau", "phi", "chi", "psi", "lr", "sd", "std", "var", "amp", "max", "min", "mid",
    "low", "top", "off", "lo", "hi", "loc", "sig", "lam", "eps",
];

/// A formula, with the names that have a meaning in it.
pub struct Spelling<'a> {
    pub formula: &'a Formula,
    /// The parameters and constants.
    pub values: &'a [&'a str],
    pub columns: &'a [&'a str],
}

impl Spelling<'_> {
    /// What the name was probably meant to be, unless it looks like a parameter.
    pub fn meant(&self, name: &str) -> Option<String> {
        let is_raised = self.is_base_of_power(name);
        match name {
            "Pi" | "PI" => Some("pi".to_owned()),
            "E" if is_raised == Some(Exponent::Formula) => Some("e".to_owned()),
            _ => self.misspelt_column(name).or_else(|| self.run_together(name, is_raised.is_some())),
        }
    }

    fn misspelt_column(&self, name: &str) -> Option<String> {
        let comparable =
            self.columns.iter().filter(|column| column.len() < 200 && name.len() < 200 && **column != "row");
        let nearest = comparable.filter(|column| self.is_slip_for(name, column));
        nearest.min_by_key(|column| strsim::osa_distance(name, column)).map(|column| quoted(column))
    }

    fn is_slip_for(&self, name: &str, column: &str) -> bool {
        let (lower, other, is_used) = (name.to_lowercase(), column.to_lowercase(), self.formula.mentions(column));
        let (length, are_numbered) = (name.chars().count(), stem(name) != name && stem(column) != column);
        let names_its_weight =
            lower.contains(&other) && length > column.chars().count() + usize::from(lower.starts_with(&other));
        match strsim::osa_distance(&lower, &other) {
            0 => !is_used,
            // x3 among x1 and x2 is a column that is not there; w1 beside x1 is its weight.
            _ if are_numbered && (stem(name).chars().count() == 1 || stem(column).chars().count() == 1) => {
                stem(name) == stem(column)
            }
            // So are w_age and age_weight beside age.
            _ if is_used && (length <= 4 || names_its_weight) => false,
            distance => {
                length >= 3 && (distance <= (length + 2) / 4 || (length >= 5 && !is_used && other.starts_with(&lower)))
            }
        }
    }

    /// The product, or the call, that a name such as `bx` or `sinx` spells.
    fn run_together(&self, name: &str, is_raised: bool) -> Option<String> {
        let is_known = |part: &str| {
            let is_given = self.values.contains(&part) || (self.columns.contains(&part) && part != "row");
            is_given || (constant(part).is_some() && (part != "e" || is_raised))
        };
        let is_letter = |part: &str| stem(part).chars().count() == 1 && part.starts_with(char::is_alphabetic);
        if WORDS.contains(&name.to_lowercase().as_str()) {
            return None;
        }
        let letters: Vec<String> = name.chars().map(String::from).collect();
        let is_coordinates =
            letters.len() > 1 && letters.iter().all(|letter| ["x", "y", "z"].contains(&letter.as_str()));
        if is_coordinates
            || (letters.len() == 3
                && letters.iter().all(|at| is_letter(at))
                && letters.iter().filter(|at| is_known(at)).count() >= 2)
        {
            return Some(letters.join("*"));
        }
        name.char_indices().skip(1).map(|(at, _)| name.split_at(at)).find_map(|(first, rest)| {
            if Function::named(first, |_| true).is_some() {
                return (is_known(rest) || rest == "x").then(|| format!("{first}({rest})"));
            }
            // In wx*x, the name only says which column its weight belongs to.
            let is_weight = self.multiplies(name, rest) || self.multiplies(name, first);
            let has_one_known =
                (is_letter(first) && is_known(rest)) || (is_known(first) && letters.len() == 2 && is_letter(rest));
            ((is_known(first) && is_known(rest) || has_one_known) && !is_weight).then(|| format!("{first}*{rest}"))
        })
    }

    /// Whether the formula has a product of the name and the column, or of the name and a power of it.
    fn multiplies(&self, name: &str, column: &str) -> bool {
        let terms = self.formula.terms();
        let is = |term: usize, wanted: &str| {
            let base = if terms[term].kind == TermKind::Sign(Op::Power) { terms[term].operands[0] } else { term };
            matches!(&terms[base].kind, TermKind::Leaf(leaf) if leaf.name() == wanted)
        };
        let products = terms.iter().filter(|term| term.kind == TermKind::Sign(Op::Multiply));
        self.columns.contains(&column) && { products }
            .any(|term| [name, column].iter().all(|factor| term.operands.iter().any(|at| is(*at, factor))))
    }

    fn is_base_of_power(&self, name: &str) -> Option<Exponent> {
        let terms = self.formula.terms();
        let power = terms
            .iter()
            .find(|term| term.kind == TermKind::Sign(Op::Power) && self.formula.source(term.operands[0]) == name)?;
        Some(if matches!(terms[power.operands[1]].kind, TermKind::Number(_)) {
            Exponent::Number
        } else {
            Exponent::Formula
        })
    }
}

#[derive(Clone, Copy, PartialEq)]
enum Exponent {
    Number,
    Formula,
}

/// `w` for `w12`.
pub fn stem(name: &str) -> &str {
    name.trim_end_matches(|c: char| c.is_ascii_digit())
}
