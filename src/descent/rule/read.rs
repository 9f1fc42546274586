//! Reads a rule's text, and finds the faults in its names.

use super::scope::{Context, NUMBERS, OTHER_NAMES, THETA};
use crate::descent::methods::BuiltIn;
use crate::diagnostic::{Diagnostic, closest};
use crate::formula::{Known, Leaf, Statement};
use crate::notation::exact;

const EXAMPLE: &str = "add a line such as `theta = theta - rate*g`";

/// The rule's lines, each of whose names is known, or all of their faults.
pub fn read(text: &str, context: Context) -> Result<Vec<Statement>, Vec<Diagnostic>> {
    let lines = Statement::parse_all(text, &|name| context.is_own(name)).map_err(|fault| vec![fault])?;
    let gradients: Vec<String> = context.parameters().iter().map(|own| format!("gradient.{}", own.name)).collect();
    let columns: Vec<&str> = context.names_from_cost().collect();
    let mut values: indexmap::IndexSet<&str> = ["theta", "g"].into_iter().chain(NUMBERS).collect();
    values.extend(context.own_names().filter(|name| !columns.contains(name)));
    values.extend(lines.iter().map(|line| line.name.as_str()).chain(gradients.iter().map(String::as_str)));
    let values: Vec<&str> = values.into_iter().chain(["θ", "gradient", "η"]).collect();
    let known = Known { values: &values, columns: &columns, advice: Some("a fixed number goes in `constants`") };

    let mut faults = Vec::new();
    for line in &lines {
        faults.extend(unassignable(line, context));
        faults.extend(known.faults(&line.target).into_iter().map(|fault| line.locate_in_target(fault)));
        faults.extend(known.faults(&line.value).into_iter().map(|fault| line.locate(fault)));
    }
    if faults.is_empty() && lines.iter().all(|line| context.parameter(&line.name).is_none()) {
        let parameters = || context.parameters().iter().map(|own| own.name.as_str()).chain(["theta"]);
        let misspelt = lines.iter().find(|line| closest(&line.name, parameters()).is_some()).or(lines.last());
        let fault = Diagnostic::error("this rule assigns no parameter, so nothing would move").help(EXAMPLE);
        faults.push(match misspelt {
            Some(line) => fault.at(line.target_span.clone()).suggest(&line.name, parameters()),
            None => fault.at(0..text.len()),
        });
    }
    if faults.is_empty() { Ok(lines) } else { Err(faults) }
}

fn unassignable(line: &Statement, context: Context) -> Option<Diagnostic> {
    let name = line.name.as_str();
    let what = match name {
        _ if context.parameter(name).is_some() => return None,
        _ if context.constants.contains_key(name) => "a constant",
        _ if context.is_own(name) => "a name from the cost",
        _ if NUMBERS.contains(&name) || OTHER_NAMES.contains(&name) || name.starts_with("gradient.") => {
            "given to the rule"
        }
        _ => return None,
    };
    let fault = Diagnostic::error(format!("`{name}` is {what}, so it cannot be assigned")).at(line.target_span.clone());
    Some(fault.help(format!("give the new value a name of its own, such as `new_{}`", name.replace('.', "_"))))
}

/// What is allowed, but is likely not what the author meant.
pub fn warnings(lines: &[Statement], context: Context) -> Vec<Diagnostic> {
    let mut warnings = Vec::new();
    for (index, line) in lines.iter().enumerate() {
        let name = line.name.as_str();
        let is_first = lines[..index].iter().all(|earlier| earlier.name != name);
        let is_read = lines.iter().any(|other| other.name != name && other.reads(name));
        if is_first && !is_read && context.parameter(name).is_none() {
            let fault = Diagnostic::warning(format!("`{name}` is assigned, but no other line reads it"));
            warnings.push(fault.at(line.target_span.clone()).help("use it, or remove it"));
        }
    }
    // A lone parameter called theta is all of the parameters, so nothing is hidden.
    let is_harmless = |name: &str| THETA.contains(&name) && matches!(context.parameters(), [only] if only.name == name);
    let built_in = THETA.into_iter().chain(NUMBERS).chain(OTHER_NAMES);
    for name in built_in.filter(|name| context.is_own(name) && !is_harmless(name)) {
        let fault = Diagnostic::warning(format!("your own `{name}` hides the one that a rule is given"));
        let place = |line: &Statement| {
            Some(line.locate(fault.clone().at(line.value.leaves().find(|(leaf, _)| leaf.name() == name)?.1)))
        };
        warnings.push(lines.iter().find_map(place).unwrap_or(fault).help("rename yours, if the rule needs the other"));
    }
    warnings
}

/// A built-in rule as a user's own `update` would say it: with its keys' values, and with no name that `is_own` hides.
pub fn built_in_text(method: &BuiltIn, key: impl Fn(&str) -> Option<f64>, is_own: impl Fn(&str) -> bool) -> String {
    let respelled = |name: &str| match (key(name), name) {
        (Some(value), _) => exact(value),
        (None, _) if !is_own(name) => name.to_owned(),
        (None, "theta") => "θ".to_owned(),
        (None, "g") => "gradient".to_owned(),
        (None, "rate") => "η".to_owned(),
        (None, "t") => "t".to_owned(),
        (None, _) => format!("{name}_"),
    };
    let line = |line: Statement| {
        let mut value = line.value.text().to_owned();
        for (leaf, span) in line.value.leaves().collect::<Vec<_>>().into_iter().rev() {
            if let Leaf::Name(name) = leaf {
                value.replace_range(span, &respelled(name));
            }
        }
        format!("{} = {value}", respelled(&line.name))
    };
    Statement::parse_all(&method.update, &|_| false).into_iter().flatten().map(line).collect::<Vec<_>>().join("\n")
}
