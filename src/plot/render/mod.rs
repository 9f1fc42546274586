//! A chart's description as character cells or as SVG.

pub mod svg;
pub mod text;

mod canvas;
mod palette;
