//! What a teacher would say beside a run: its diagnosis, its arithmetic, and what went wrong in a guess.

mod advice;
mod answer;
mod arithmetic;
mod diagnosis;
#[cfg(test)]
mod fixtures;
mod guess;
mod kind;
#[cfg(test)]
mod known_truth;
mod matching;
mod passes;
mod response;
mod vector;
mod wording;

pub use advice::{Advice, Adviser, advise};
pub use answer::{FormulaKey, Mark, NumberKey, Slope, agrees, rule_line_latex};
pub use arithmetic::{arithmetic, formulas, prompt, step_in_full};
pub use diagnosis::{Diagnosis, diagnose};
pub use guess::{Verdict, judge};
pub use kind::Kind;
pub use matching::Matching;
pub use passes::{Stage, StageWorking, TableRow, Walk};
pub use response::{is_plain_descent, step_per_slope};
use wording::{brief, fits};
