//! Ranges of values, and the scales that lay them along an axis.

mod extent;
mod ticks;

pub use extent::Extent;
pub use ticks::{Length, Scale, Spacing, Tick};
