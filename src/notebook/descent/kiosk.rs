//! The limits on what a learner may ask of a shared server. Each is relative to the lesson's own run, so that a lesson
//! with a large network can be edited as freely as a small one. `docs/class.md` lists them.

use crate::descent::{Changes, Fault, Given, Settings, Start};
use crate::diagnostic::Diagnostic;
use crate::notation::count;

/// The most slices of work for one key.
pub const MOST_SLICES: usize = 5000;
const STEPS: u64 = 10_000_000;
/// Numbers in the parameters, and as many in the constants: so many, or so many times the lesson's own.
const NUMBERS: usize = 200;
const TIMES_OWN: usize = 4;
/// The numbers that a rule may remember for each that the parameters may have.
const MEMORY_FOR_EACH: usize = 4;
/// What may be added to the lesson's own text.
const FORMULA_CHARACTERS: usize = 500;
const RULE_CHARACTERS: usize = 1000;
const RULE_LINES: usize = 20;

/// Checks what can be told from the keys alone, before anything large is built.
pub fn check_keys(own: &Settings, keys: &Changes) -> Result<(), Fault> {
    within(keys.steps.unwrap_or(0) as usize, STEPS.max(own.steps) as usize, "steps")?;
    within(formula_characters(keys), formula_characters(&own.keys) + FORMULA_CHARACTERS, "characters of formulas")?;
    let characters = |rule: &Option<String>| rule.as_ref().map_or(0, |text| text.chars().count());
    within(characters(&keys.update), characters(&own.keys.update) + RULE_CHARACTERS, "characters in the rule")?;
    // A fault in the start is for the settings to report.
    let Ok(start) = Start::new(keys) else { return Ok(()) };
    within(start.theta.len(), most_numbers(own.names().len()), "numbers in the parameters")?;
    let [asked, given] = [&start.constants, &own.constants].map(|all| all.values().map(|one| one.values.len()).sum());
    within(asked, most_numbers(given), "numbers in the constants")
}

/// Checks the rule, whose size is known only once it is compiled.
pub fn check_rule(own: &Settings, asked: &Settings) -> Result<(), Fault> {
    let lines = |settings: &Settings| settings.rule().map_or(0, |rule| rule.lines.len());
    let memory = |settings: &Settings| settings.rule().map_or(0, |rule| rule.memory_size());
    within(lines(asked), lines(own) + RULE_LINES, "lines in the rule")?;
    let most_memory = (MEMORY_FOR_EACH * most_numbers(own.names().len())).max(TIMES_OWN * memory(own));
    within(memory(asked), most_memory, "numbers in the rule's memory")
}

fn most_numbers(own: usize) -> usize {
    NUMBERS.max(TIMES_OWN * own)
}

/// The length of all the formulas but the rule. Lists are counted as numbers instead.
fn formula_characters(keys: &Changes) -> usize {
    let mut keys = Changes { update: None, ..keys.clone() };
    for values in [&mut keys.start, &mut keys.constants].into_iter().flatten() {
        values.retain(|_, value| matches!(value, Given::Formula(_)));
    }
    keys.entries().values().map(|text| text.chars().count()).sum()
}

fn within(asked: usize, limit: usize, what: &str) -> Result<(), Fault> {
    if asked <= limit {
        return Ok(());
    }
    Err(Fault::new("", Diagnostic::error(format!("on this shared server the limit is {} {what}", count(limit as u64)))))
}
