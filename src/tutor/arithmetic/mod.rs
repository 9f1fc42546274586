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

use std::ops::Range;

pub(super) use self::clause::digits_to_tell;
use self::page::Page;
pub use self::prompt::prompt;
use crate::descent::Run;
use crate::notation::{Charset, Line};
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

/// The last step with nothing left out, on lines of any length: the rows that it used, and then each of these entries
/// of θ, with a line for its slope and for each line of the rule.
pub fn step_in_full(run: &Run, entries: Range<usize>) -> Vec<Line> {
    run.last_step().map(|step| worked::in_full(run.settings(), step, entries)).unwrap_or_default()
}

/// The cost, its slopes or its definitions, and the rule, as formulas on lines of any length.
pub fn formulas(run: &Run) -> Vec<Line> {
    opening::in_full(run)
}
