//! A `goal` or a `holds`: a formula over the facts of a run at some step.

use crate::descent::{Settings, State};
use crate::diagnostic::Diagnostic;
use crate::formula::{Formula, Graph, Tape};

#[derive(Debug)]
pub(super) struct Condition {
    formula: Formula,
    /// The facts that it uses, which are the tape's inputs.
    facts: Vec<String>,
    tape: Tape,
}

impl Condition {
    pub fn new(text: &str, settings: &Settings) -> Result<Self, Vec<Diagnostic>> {
        let formula = Formula::parse(text).map_err(|fault| vec![fault])?;
        let of_run = ["cost", "step", "rate", "rows", "holdout", "max_stable_rate", "exact.cost"].map(str::to_owned);
        let of_parameters = ["", "gradient.", "exact.", "original."]
            .into_iter()
            .flat_map(|kind| settings.names().iter().map(move |name| format!("{kind}{name}")));
        let constants = settings.keys.constants.iter().flat_map(|constants| constants.keys().cloned());
        let known: Vec<String> = of_run.into_iter().chain(of_parameters).chain(constants).collect();
        let faults = formula.unknown(&known.iter().map(String::as_str).collect::<Vec<_>>(), &[], false);
        if !faults.is_empty() {
            return Err(faults);
        }
        let (mut graph, mut facts) = (Graph::default(), indexmap::IndexSet::new());
        let root = formula.build(&mut graph, |graph, leaf| {
            let name = known.iter().find(|name| leaf.name() == Some(name))?;
            Some(graph.input(facts.insert_full(name.clone()).0))
        });
        Ok(Self { tape: graph.compile(facts.len(), &[root]), facts: facts.into_iter().collect(), formula })
    }

    pub fn text(&self) -> &str {
        self.formula.text()
    }

    /// A fact with no value, such as `exact.cost` where there is none, makes it false.
    pub fn holds(&self, settings: &Settings, state: &State) -> bool {
        let inputs: Vec<f64> = self.facts(settings, state).map(|(_, value)| value.unwrap_or(f64::NAN)).collect();
        self.tape.at(&inputs)[0].abs() > 0.0
    }

    /// Each fact that it uses, with its value.
    pub fn facts<'a>(
        &'a self,
        settings: &'a Settings,
        state: &'a State,
    ) -> impl Iterator<Item = (&'a str, Option<f64>)> {
        self.facts.iter().map(|name| (name.as_str(), fact(name, settings, state).filter(|value| value.is_finite())))
    }
}

fn fact(name: &str, settings: &Settings, state: &State) -> Option<f64> {
    let (objective, theta) = (&*settings.objective, &state.parameters);
    let index = |name: &str| settings.names().iter().position(|known| known == name);
    let own = index(name).map(|index| theta[index]).or_else(|| settings.keys.constants.as_ref()?.get(name).copied());
    own.or_else(|| match (name, name.split_once('.')) {
        ("cost", _) => Some(state.cost(objective)),
        ("step", _) => Some(state.step as f64),
        ("rate", _) => Some(settings.rate_at(state)),
        ("rows", _) => objective.rows().map(|rows| rows as f64),
        ("holdout", _) => state.holdout(objective),
        ("max_stable_rate", _) => objective.max_stable_rate(theta),
        ("exact.cost", _) => Some(settings.exact().ok()?.cost),
        (_, Some(("exact", name))) => Some(settings.exact().ok()?.parameters[index(name)?]),
        (_, Some(("gradient", name))) => Some(objective.gradient(theta)[index(name)?]),
        (_, Some(("original", name))) => Some(objective.original_units(theta)?[index(name)?]),
        _ => None,
    })
}

/// The facts as `name = value`, with `show` writing each value.
pub(super) fn describe<'a>(facts: impl Iterator<Item = (&'a str, Option<f64>)>, show: fn(f64) -> String) -> String {
    let each = facts.map(|(name, value)| {
        value.map_or_else(|| format!("{name} has no value"), |value| format!("{name} = {}", show(value)))
    });
    each.collect::<Vec<_>>().join(", ")
}
