//! Gradient descent. [`Changes`] are checked into [`Settings`], and a [`Run`] is a pure function of those.

mod batches;
mod changes;
mod curvature;
mod design;
mod ending;
mod evaluator;
mod exact;
mod fit;
mod ground;
mod history;
mod least_squares;
mod method;
mod objective;
mod observations;
mod problem;
mod rate;
mod run;
mod schedule;
mod search;
mod settings;
mod state;
#[cfg(test)]
mod tests;
mod typed;
mod walk;

pub use batches::Batching;
pub use changes::{Batch, Changes, Loss, MethodName, Order, RateKey, Reduce};
pub use curvature::Curvature;
pub use ending::{Ending, Failure, Status};
pub use evaluator::Evaluator;
pub use exact::{Exact, NoExact};
pub use fit::{Feature, Fit, Scale};
pub use history::{Bucket, Reach};
pub use method::{Method, Rule, Search};
pub use objective::Objective;
pub use rate::{Rate, rung_below};
pub use run::Run;
pub use settings::{Fault, SLICE, Settings, Tables};
pub use state::{State, Step};
pub use typed::choose_from;
pub(crate) use typed::word;

pub const MAX_PARAMETERS: usize = 100;
pub const MAX_STEPS: u64 = 1_000_000_000;
/// A run has diverged when a parameter would pass this size.
pub const MAX_SIZE: f64 = 1e100;
