//! The runs on a chart, and what is worked out about them once and kept.

pub mod budget;
mod cache;
mod plotted;
mod trace;

pub use cache::RunCache;
pub use plotted::{PlottedRun, PlottedRuns};
pub use trace::{Quantity, ValueRange};
