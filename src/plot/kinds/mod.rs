//! The kinds of chart. Each turns some runs into a description that fits a panel.

pub mod contour;
pub mod curve;
pub mod fit;
pub mod images;
pub mod surface;
pub mod sweep;
pub mod timeline;
pub mod units;
pub mod weights;

mod classes;
mod cloud;
mod fit_rows;
mod overlay;
mod parameter_space;
mod regions;
mod terrain;
mod tiles;
mod time_axis;
mod value_axis;
