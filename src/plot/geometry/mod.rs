//! Heights over a plane, views of them in three dimensions, and the outlines of regions.

mod camera;
mod height_grid;
mod outline;

pub use camera::Camera;
pub use height_grid::{Bands, HeightGrid, is_cost_sampled, with_quick_cost};
pub use outline::{outlines, simplified};
