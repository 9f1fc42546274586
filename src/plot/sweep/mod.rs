//! A sweep: the same descent run to its end many times, over a range of one setting or a grid of two.

mod ranges;
mod trials;

pub use ranges::{Sweep, SweptSetting};
pub use trials::{Outcome, Trials};
