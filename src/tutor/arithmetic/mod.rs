//! The arithmetic of a step with its real numbers. It is worked from the text of the rule, whichever that is.

mod clause;
mod opening;
mod page;
mod prompt;
mod rule;
mod search;
mod slope;
#[cfg(test)]
mod tests;
mod typeset;
mod update;
mod worked;

pub(super) use self::clause::digits_to_tell;
use self::page::Page;
pub use self::prompt::prompt;
use crate::descent::{Run, Settings};
use crate::notation::{Charset, Line, Role};
pub(super) use typeset::typeset;

/// The first steps are the ones done by hand, so they use all the room that their short numbers leave.
const STEPS_BY_HAND: u64 = 2;

/// The last step worked through, in at most so many lines. Before any step, the cost, its slopes and the rule.
pub fn arithmetic(run: &Run, rows: usize, columns: usize, charset: Charset) -> Vec<Line> {
    let page = Page { rows, columns, charset, is_steady: run.step() > STEPS_BY_HAND };
    match run.last_step() {
        Some(step) => worked::lines(run.settings(), step, page),
        None => opening::lines(run, page),
    }
}

/// The last step of one entry of θ, with a line for its slope and for each line of the rule.
pub fn entry_in_full(run: &Run, entry: usize) -> Vec<Line> {
    run.last_step().map(|step| worked::entry(run.settings(), step, entry)).unwrap_or_default()
}

/// The rule as formulas, a line for each.
pub fn rule_lines(settings: &Settings) -> Vec<Line> {
    rule::in_symbols(settings, Role::Maths).into_iter().map(|clause| clause.line).collect()
}
