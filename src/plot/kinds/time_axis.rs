//! The bottom axis that a scene's timelines share: steps or rows, and how far it reaches.

use crate::plot::chart::Point;
use crate::plot::kind::Axis;
use crate::plot::runs::{PlottedRun, PlottedRuns, Quantity};

#[derive(Clone, Copy)]
pub struct TimeAxis {
    pub unit: Axis,
    /// Where the axis ends, in steps or rows.
    pub end: u64,
}

impl TimeAxis {
    /// A short run is shown whole from the start. A long one gets room for 30 steps, then 100, 300 and so on. One that
    /// diverges starts with room for 10.
    pub fn of(runs: &PlottedRuns) -> Self {
        let unit = if runs.focus.run.objective().rows().is_some() { runs.scene.axis } else { Axis::Steps };
        let times = |step: fn(PlottedRun) -> u64| runs.current().map(move |run| time(unit, run, step(run)));
        let now = times(|plotted| plotted.run.step()).max().unwrap_or(0);
        let mut last = times(|run| run.cache.last_step().max(run.settings().steps.min(10))).max().unwrap_or(0);
        if last < now {
            last = times(|run| run.settings().steps).max().unwrap_or(now);
        }
        let shortest = times(if runs.all_diverge() { |_| 10 } else { |_| 30 }).min().unwrap_or(0);
        let mut round_ends = (1..19).flat_map(|power| [1, 3].map(|digit| digit * 10u64.pow(power)));
        let round_end = round_ends.find(|end| *end >= now.max(shortest));
        Self { unit, end: round_end.filter(|end| 2 * end < last).unwrap_or(last).max(1) }
    }

    pub fn name(self) -> &'static str {
        if self.unit == Axis::Rows { "rows" } else { "step" }
    }

    /// The run's step at the end of the axis.
    pub fn last_step(self, run: PlottedRun) -> u64 {
        if self.unit == Axis::Rows { run.settings().steps_within(self.end) } else { self.end }
    }

    /// The run's values against this axis, in about so many intervals, as far as so many nanoseconds allow.
    pub fn trace(self, plotted: PlottedRun, quantity: Quantity, intervals: u64, nanos: usize) -> Vec<Point> {
        let last_step = self.last_step(plotted).max(plotted.run.step());
        let mut points = plotted.cache.trace(plotted.run, quantity, last_step, intervals, nanos);
        if self.unit == Axis::Rows {
            points.iter_mut().for_each(|point| point[0] = time(self.unit, plotted, point[0] as u64) as f64);
        }
        points
    }
}

fn time(unit: Axis, run: PlottedRun, step: u64) -> u64 {
    if unit == Axis::Rows { run.settings().rows_read(step) } else { step }
}
