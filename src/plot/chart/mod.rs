//! The description of a chart, which says what to draw and leaves open whether in Braille, ASCII or SVG.

mod description;
mod fill;
mod mark;
mod panel;

pub use description::Chart;
pub use fill::{BANDS, Fill, INKS, LEVELS, LIGHTS, Shade};
pub use mark::{GAP, Key, Mark, Point, Stroke, Symbol, marker, series_role};
pub use panel::{Medium, Panel};
