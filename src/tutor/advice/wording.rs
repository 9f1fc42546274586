//! Advice in words: what to change, and where the run then ends.

use crate::descent::{Batch, Changes, Given, word};
use crate::notation::{count, digits, short};
use crate::tutor::brief;

/// A start is spelled out if it has no more numbers than these.
const MOST_LISTED: usize = 3;

/// Such as "Standardized, at rate 0.3, this ends at 77,273."
pub fn sentence(changes: &Changes, cost: f64) -> String {
    let batch = |batch| match batch {
        Batch::Rows(rows) => format!("in batches of {}", count(rows)),
        Batch::Word(_) => "with all rows in each step".to_owned(),
    };
    let clauses = [
        changes.standardize.map(|_| "standardized".to_owned()),
        changes.start.as_ref().map(|start| from_start(start.iter())),
        changes.method.map(|method| format!("with the method {}", method.built_in().name)),
        changes.batch.map(batch),
        changes.tolerance.map(|_| "with no tolerance".to_owned()),
        changes.rate.as_ref().map(|rate| format!("at rate {}", word(rate))),
        changes.steps.map(|steps| format!("in {} steps", count(steps))),
    ];
    let cost = if (1e4..1e7).contains(&cost) { count(cost.round() as u64) } else { digits(cost, 4) };
    let mut sentence =
        format!("{}, this ends at {cost}.", clauses.into_iter().flatten().collect::<Vec<_>>().join(", "));
    sentence[..1].make_ascii_uppercase();
    sentence
}

fn from_start<'a>(start: impl ExactSizeIterator<Item = (&'a String, &'a Given)> + Clone) -> String {
    let number = |(name, given): (&String, &Given)| match given {
        Given::Number(value) => Some(format!("{} = {}", brief(name), short(*value))),
        Given::List(_) | Given::Formula(_) => None,
    };
    match start.clone().map(number).collect::<Option<Vec<String>>>() {
        Some(numbers) if numbers.len() <= MOST_LISTED => format!("from {}", numbers.join(", ")),
        _ if start.into_iter().all(|(_, given)| *given == Given::Number(0.0)) => "from a start of zeros".to_owned(),
        _ => "from another start".to_owned(),
    }
}
