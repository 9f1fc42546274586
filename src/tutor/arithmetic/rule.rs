//! A method in symbols.

use super::clause::Clause;
use super::typeset::typeset;
use crate::descent::{Method, Search, Settings};
use crate::formula::{Leaf, Statement, TermKind};
use crate::notation::{Role, short};
use crate::tutor::brief;

/// The method, one assignment after another.
pub fn in_symbols(settings: &Settings, role: Role) -> Vec<Clause> {
    let (name, is_alone) = (name_of_theta(settings), settings.names().len() == 1);
    let step = |direction: &str| vec![format!("{name} ← {name} − rate × {direction}")];
    let lines = match &settings.method {
        _ if settings.is_plain() && !is_alone => step("slope, for each parameter θ, all at once"),
        Method::Rule(rule) => rule.lines.iter().map(|line| assignment(settings, line)).collect(),
        Method::Search(Search::Newton) if is_alone => step("slope/curvature"),
        Method::Search(Search::Newton) => step("H⁻¹g, for curvature H and gradient g"),
        Method::Search(Search::DoubleHalve) => step("slope if that lowers the cost; else it stays"),
        Method::Search(Search::Backtracking) => step("slope, shrinking the rate until the cost falls"),
        Method::Search(Search::Exact) => step("slope, at the rate that gives the lowest cost"),
    };
    lines.into_iter().map(|line| Clause::text(line, role)).collect()
}

/// A written rule keeps its author's names. A built-in one says "slope", and shows the values of its keys.
fn assignment(settings: &Settings, line: &Statement) -> String {
    let shown = |name: &str| match (settings.built_in(), name) {
        (None, _) => None,
        (_, "theta") => Some(name_of_theta(settings)),
        (_, "g") => Some("slope".to_owned()),
        (_, key) => settings.method_key(key).map(short),
    };
    let replace = |term: usize| match &line.value.terms()[term].kind {
        TermKind::Leaf(Leaf::Name(name)) => shown(name),
        _ => None,
    };
    let target = shown(&line.name).unwrap_or_else(|| line.target.text().to_owned());
    format!("{target} ← {}", typeset(&line.value, " × ", &replace))
}

fn name_of_theta(settings: &Settings) -> String {
    if let [name] = settings.names() { brief(name) } else { "θ".to_owned() }
}
