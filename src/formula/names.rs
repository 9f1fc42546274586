//! Checks that each name in a formula is known, and says what an unknown one was likely meant to be.

use std::ops::Range;

use super::syntax::{Formula, Leaf, constant, is_function, quoted, unknown_function};
use crate::diagnostic::{Diagnostic, closest};
use crate::notation::list;

/// More faults than this in one formula would only bury the first.
const MAX_FAULTS: usize = 10;

/// The names that a formula may use.
#[derive(Clone, Copy, Default)]
pub struct Known<'a> {
    pub values: &'a [&'a str],
    pub columns: &'a [&'a str],
    /// How to add a name, for one that is like none of these.
    pub advice: Option<&'a str>,
}

impl<'a> Known<'a> {
    pub fn values(values: &'a [&'a str]) -> Self {
        Self { values, ..Self::default() }
    }

    pub fn contains(&self, name: &str) -> bool {
        self.values.contains(&name) || self.columns.contains(&name)
    }

    /// Parses a formula that uses only these names.
    pub fn parse(&self, text: &str) -> Result<Formula, Vec<Diagnostic>> {
        let formula = Formula::parse_among(text, &|name| self.contains(name)).map_err(|fault| vec![fault])?;
        let faults = self.faults(&formula);
        if faults.is_empty() { Ok(formula) } else { Err(faults) }
    }

    /// A fault for each name in the formula that is not one of these.
    pub fn faults(&self, formula: &Formula) -> Vec<Diagnostic> {
        let mut faults: Vec<Diagnostic> = Vec::new();
        for fault in formula.leaves().filter_map(|(leaf, span)| self.fault(formula, leaf, span)) {
            if faults.iter().all(|seen| seen.message != fault.message) {
                faults.push(fault);
            }
            if faults.len() == MAX_FAULTS {
                break;
            }
        }
        faults
    }

    fn fault(&self, formula: &Formula, leaf: &Leaf, span: Range<usize>) -> Option<Diagnostic> {
        let missing = |column: &str, kind: &str, help: &str| {
            let fault = || Diagnostic::error(format!("there is no {kind} `{column}`")).at(span.clone()).help(help);
            (!self.columns.contains(&column)).then(|| fault().suggest(column, self.columns.iter().copied()))
        };
        match leaf {
            Leaf::Matches { column, .. } => {
                missing(column, "text column", "only a column of the data can be compared with text")
            }
            Leaf::Columns { first, last } => [first, last]
                .into_iter()
                .find_map(|column| missing(column, "column", "name the first and the last of a run of columns")),
            Leaf::Name(name) if self.contains(name) || constant(name).is_some() => None,
            Leaf::Name(name) if formula.is_before_bracket(&span) => Some(unknown_function(name, span)),
            Leaf::Name(name) => {
                Some(Diagnostic::error(format!("unknown name `{name}`")).at(span).help(self.help(name)))
            }
        }
    }

    fn help(&self, name: &str) -> String {
        let known = [self.values, self.columns].concat();
        let is_value = |part: &str| known.contains(&part) || constant(part).is_some();
        let product = name.char_indices().map(|(at, _)| name.split_at(at)).find(|(a, b)| is_value(a) && is_value(b));
        let transposed = name.strip_suffix(".T").filter(|matrix| known.contains(matrix));
        match (transposed, product, closest(name, known.iter().copied())) {
            _ if is_function(name) => {
                format!("a function needs its bracket straight after it: `{name}(x)`, or `{name}(x)^2`")
            }
            (Some(matrix), ..) => format!("write `transpose({matrix})`"),
            (_, Some((a, b)), _) => format!("did you mean `{a}*{b}`?"),
            (.., Some(word)) if quoted(word) == word => format!("did you mean `{word}`?"),
            (.., Some(word)) => format!("did you mean {}, in backticks?", quoted(word)),
            _ if name.eq_ignore_ascii_case("pi") => "did you mean `pi`?".to_owned(),
            _ if known.is_empty() => self.advice.unwrap_or("only numbers can stand here").to_owned(),
            _ => {
                let more = (known.len() > 16).then(|| "more".to_owned());
                let shown = list(known.iter().take(16).map(|name| quoted(name)).chain(more), "and");
                format!("the names here are {shown}{}", self.advice.map(|how| format!("; {how}")).unwrap_or_default())
            }
        }
    }
}
