//! What the cost is like around a point, whatever run led there. No test here depends on the parameters' units.

mod axes;
mod line;
mod probe;
mod search;
mod shape;

pub use line::{LineEnd, LineProbe};
pub use probe::{Point, Probe, sample_for};
pub use search::{Search, SearchEnd};
pub use shape::{LocalShape, Unstable};
