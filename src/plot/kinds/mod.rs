//! The kinds of chart. Each turns some runs into a description that fits a panel.

pub mod contour;
pub mod curve;
pub mod fit;
pub mod surface;
pub mod sweep;
pub mod timeline;

mod cloud;
mod fit_rows;
mod overlay;
mod parameter_space;
mod regions;
mod terrain;
mod time_axis;
mod value_axis;
