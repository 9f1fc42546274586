//! Charts. The [`Charts`] widget shows a [`Scene`] on a terminal, and a [`ChartRenderer`] also draws it as SVG.
//!
//! | Folder | Holds |
//! |---|---|
//! | `kinds` | One function for each kind of chart, from runs to a description |
//! | `chart` | That description: a title, two scales, a fill and marks |
//! | `render` | A description as character cells, or as SVG |
//! | `runs` | The runs to plot, and what is worked out about them and kept |
//! | `sweep` | The trials behind the sweep chart |
//! | `scale` | Ranges and ticks |
//! | `geometry` | Grids of heights, and the camera for views in three dimensions |

mod chart;
mod geometry;
mod kind;
mod kinds;
mod layout;
mod render;
mod renderer;
mod runs;
mod scale;
mod scene;
mod sweep;
#[cfg(test)]
mod tests;
mod widget;

pub use chart::marker;
pub use kind::{Axis, ChartKind, Overlay};
pub use renderer::ChartRenderer;
pub use scene::{Scene, Shown};
pub use sweep::Sweep;
pub use widget::Charts;
