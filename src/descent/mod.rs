//! Gradient descent. `keys` are checked into [`Settings`]: an `objective` to minimise, and a `rule` or a search to
//! step by. A [`Run`] is a pure function of those, and `stepping` takes its steps.

mod facts;
mod fault;
mod keys;
mod methods;
mod objective;
mod parameters;
mod rate;
mod rule;
mod settings;
mod stepping;
#[cfg(test)]
pub(crate) mod tests;

pub use facts::Measure;
pub use fault::Fault;
pub use keys::{Batch, Changes, Given, Holdout, Key, Loss, LossKey, Order, RateKey, Reduce, choose_from, word};
pub use methods::{MethodName, Search};
pub use objective::{ChainTerm, Network, PassValue, Passes, ValueKind};
pub use objective::{Curvature, Evaluator, Exact, Feature, Fit, NoExact, Objective, Picture, Scale, Tables};
pub use parameters::{Parameter, Start};
pub use rate::{Rate, rung_below};
pub use rule::{Rule, RuleInputs, Worked};
pub use settings::{Batching, Method, SLICE, Settings};
pub use stepping::{Bucket, Ending, Failure, Run, State, Status, Step};

/// The most numbers in a descent's parameters.
pub const MAX_PARAMETERS: usize = 50_000;
/// Up to this many have their second derivatives worked out, and their own extremes kept in a run's history.
pub const FEW_PARAMETERS: usize = 100;
pub const MAX_STEPS: u64 = 1_000_000_000;
/// A run has diverged when a parameter would pass this size.
pub const MAX_SIZE: f64 = 1e100;
