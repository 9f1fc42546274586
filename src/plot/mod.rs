//! Charts. A [`Board`] turns a [`Scene`] into descriptions of scales and marks, and draws those in Braille, ASCII or
//! SVG.

mod board;
mod camera;
mod canvas;
mod chart;
mod clock;
mod cloud;
mod contour;
mod curve;
mod extent;
mod fit;
mod ground;
mod kind;
mod layout;
mod price;
mod rows;
mod scale;
mod scene;
mod study;
mod surface;
mod svg;
#[cfg(test)]
mod tests;
mod text;
mod timeline;
mod trace;
mod window;

pub use board::Board;
pub use chart::marker;
pub use kind::{Axis, ChartKind};
pub use scene::{Scene, Shown};
