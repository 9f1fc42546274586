//! What there is to chart. The same scene always gives the same picture.

use indexmap::IndexMap;

use super::kind::{Axis, Overlay};
use super::sweep::Sweep;
use crate::descent::Run;

#[derive(Clone, Copy)]
pub struct Shown<'a> {
    pub label: &'a str,
    pub run: &'a Run,
}

#[derive(Clone)]
pub struct Scene<'a> {
    pub runs: Vec<Shown<'a>>,
    /// The run that is drawn on top. Another run joins a chart only where the chart means the same for both.
    pub focus: usize,
    /// The run from before the last change of settings, drawn faint.
    pub replaced: Option<Shown<'a>>,
    /// The range to chart for a parameter, by its name, or for the `cost`.
    pub view: &'a IndexMap<String, [f64; 2]>,
    /// Ranges from [`super::ChartRenderer::ranges`] for a curve or contour to keep to, so that it holds still while
    /// the start is dragged across it.
    pub held_ranges: Option<&'a [[f64; 2]]>,
    pub axis: Axis,
    pub overlay: Option<Overlay>,
    pub sweep: Option<&'a Sweep>,
    /// The formulas of the track chart, by their labels.
    pub track: &'a IndexMap<String, String>,
    /// Whether to mark the exact minimum.
    pub reveal: bool,
    /// Whether labels may say in words what went wrong.
    pub has_verdicts: bool,
    /// The key presses by which a 3-D view has been turned, or an overlay widened.
    pub turn: i32,
}
