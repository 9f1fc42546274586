//! The runs on a chart, and what is worked out about them once and kept.

mod backgrounds;
pub mod budget;
mod cache;
mod plotted;
mod trace;

pub use backgrounds::Backgrounds;
pub use cache::RunCache;
pub use plotted::{PlottedRun, PlottedRuns};
pub use trace::{Quantity, ValueRange};
