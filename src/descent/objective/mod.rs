//! What is minimised: a formula of the parameters, plus another that is reduced over the rows of a table.

mod build;
mod cost;
mod curvature;
mod evaluator;
mod exact;
mod fit;
mod formulas;
mod hessian;
mod layers;
mod least_squares;
mod minimum;
mod named;
mod network;
mod observations;
mod passes;
mod scope;
mod targets;
mod term;
mod units;

pub(super) use build::{build, problem};
pub use cost::{Feature, Objective};
pub use curvature::Curvature;
pub use evaluator::Evaluator;
pub(super) use evaluator::Programs;
pub use fit::Fit;
pub use formulas::Tables;
pub use minimum::{Exact, NoExact};
pub(super) use named::NamedValue;
pub use network::Picture;
pub use observations::Scale;
pub use passes::{ChainTerm, PassValue, Passes, ValueKind};
pub use units::Network;
