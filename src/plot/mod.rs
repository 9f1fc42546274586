//! Charts. Each is described once, as series, scales and ticks, and drawn in Braille, ASCII or SVG.

mod kind;

pub use kind::{Axis, ChartKind};
