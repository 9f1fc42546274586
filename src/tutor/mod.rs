//! What a teacher would say beside a run: its diagnosis, its arithmetic, and what went wrong in a guess.

mod answer;
mod arithmetic;
mod diagnosis;
#[cfg(test)]
mod fixtures;
mod guess;
mod kind;
mod matching;
mod passes;
mod vector;
mod wording;

pub use answer::{FormulaKey, Mark, NumberKey, Slope, agrees, rule_line_latex};
pub use arithmetic::{arithmetic, formulas, prompt, step_in_full};
pub use diagnosis::{Diagnosis, diagnose};
pub use guess::{Mistake, Verdict, judge};
pub use kind::Kind;
pub use matching::{MATCHED_STEPS, Matching};
pub use passes::{Stage, StageWorking, TableRow, Walk};
use wording::{brief, fits};
