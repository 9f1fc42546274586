//! Takes a run's steps. `stepper` defines a step, and `run` stands at any of them. `fast` has quicker ways to take the
//! same steps.

mod batches;
mod ending;
mod fast;
mod history;
mod run;
mod schedule;
mod search;
mod state;
mod stepper;
#[cfg(test)]
mod tests;

pub use ending::{Ending, Failure, Status};
pub use history::Bucket;
pub use run::Run;
pub use state::{State, Step};
