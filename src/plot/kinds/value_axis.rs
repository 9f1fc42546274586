//! What the upright axis of a timeline covers, and whether it is logarithmic.

use super::time_axis::TimeAxis;
use crate::plot::chart::Point;
use crate::plot::runs::{PlottedRun, PlottedRuns, Quantity, ValueRange};
use crate::plot::scale::{Extent, Spacing};

/// A series gets a log scale when its largest value is so many times its least.
const LOG_RATIO: f64 = 50.0;
/// A held-out loss gets one sooner, since what it has to tell lies in small turns long after the first fall.
const HOLDOUT_LOG_RATIO: f64 = 10.0;
/// The cost of a lone formula gets one later, so that a beginner first sees it level off.
const LONE_FORMULA_LOG_RATIO: f64 = 1e4;
/// A series that goes so many decades beyond the rest runs off the chart, lest it flatten the differences between them.
const OUTLYING_DECADES: f64 = 12.0;

/// One quantity of one run, with its values so far.
pub struct Series<'a> {
    pub run: PlottedRun<'a>,
    pub quantity: Quantity,
    pub points: Vec<Point>,
}

pub struct ValueAxis {
    /// On a log scale, in decades.
    pub extent: Extent,
    pub spacing: Spacing,
    /// Where the bottom axis should start, if the first fall is left out so that the noise after it shows.
    pub zoomed_from: Option<f64>,
}

/// The values that some series take.
#[derive(Default)]
struct Values {
    /// Those to come, up to any divergence.
    expected: ValueRange,
    /// Those to come in a divergence that is small enough for a log scale.
    diverging: ValueRange,
    seen: ValueRange,
    /// The least positive value that each series is expected to take, in decades.
    depths: Vec<f64>,
}

impl Series<'_> {
    /// The value at the exact minimum.
    pub fn best(&self) -> Option<f64> {
        let exact = || self.run.settings().exact().ok();
        match self.quantity {
            Quantity::Cost => exact().map(|exact| exact.cost),
            Quantity::Parameter(index) => exact().map(|exact| exact.parameters[index]),
            _ => None,
        }
    }
}

impl ValueAxis {
    pub fn of(series: &[Series], runs: &PlottedRuns, time: TimeAxis) -> Self {
        if matches!(series[0].quantity, Quantity::Accuracy | Quantity::HoldoutAccuracy) {
            let shares = runs.focus.view_of("accuracy", runs.scene).unwrap_or([0.0, 1.0]);
            return Self::new(Extent::of(shares.map(|share| 100.0 * share)), Spacing::Linear);
        }
        Self::from_view(series, runs)
            .or_else(|| Self::around_noise(series, runs, time))
            .unwrap_or_else(|| Self::covering(series, runs, time))
    }

    fn new(extent: Extent, spacing: Spacing) -> Self {
        Self { extent, spacing, zoomed_from: None }
    }

    /// The range that the lesson's `view` gives to all of these series, if it does.
    fn from_view(series: &[Series], runs: &PlottedRuns) -> Option<Self> {
        let view = |series: &Series| match series.quantity {
            Quantity::Parameter(index) => runs.scene.view.get(&series.run.settings().names()[index]).copied(),
            Quantity::Cost | Quantity::Holdout => series.run.view_of("cost", runs.scene),
            _ => None,
        };
        let views: Vec<[f64; 2]> = series.iter().map(view).collect::<Option<_>>()?;
        let extent = Extent::of(views.into_iter().flatten());
        Some(match series[0].quantity {
            Quantity::Cost | Quantity::Holdout if extent.low > 0.0 && extent.high >= LOG_RATIO * extent.low => {
                Self::new(extent.decades(), Spacing::Log)
            }
            _ => Self::new(extent, Spacing::Linear),
        })
    }

    /// Once a lone batched run is well into its second half, its cost is charted over that half alone, if the first
    /// fall would otherwise crush the noise into a flat line.
    fn around_noise(series: &[Series], runs: &PlottedRuns, time: TimeAxis) -> Option<Self> {
        let (focus, steps) = (runs.focus, runs.focus.settings().steps);
        let is_noisy_cost =
            |series: &Series| series.quantity == Quantity::Cost && series.run.settings().batching.is_some();
        let is_late = steps >= 50 && time.last_step(focus) == steps && focus.run.step() >= steps / 20 * 11;
        if runs.is_comparison() || focus.diverges() || !is_late || !series.iter().all(is_noisy_cost) {
            return None;
        }
        let (points, zoomed_from) = (&series.last()?.points, time.end as f64 / 2.0);
        let seen = Extent::of(points.iter().filter(|point| point[0] >= zoomed_from).map(|point| point[1]));
        let expected = focus.cache.previewed(Quantity::Cost, steps / 2..=steps).all;
        let is_crushed = expected.low > 0.0 && 3.0 * expected.decades().span() < (points[0][1] / expected.low).log10();
        let extent = expected.padded(0.02).grown(seen);
        is_crushed.then_some(Self { extent, spacing: Spacing::Linear, zoomed_from: Some(zoomed_from) })
    }

    /// All that is expected, and more, by jumps, once a series goes beyond that.
    fn covering(series: &[Series], runs: &PlottedRuns, time: TimeAxis) -> Self {
        let Values { mut expected, diverging, seen, depths } = Values::of(series, runs, time);
        let is_parameter = matches!(series[0].quantity, Quantity::Parameter(_));
        let is_one_name = runs.is_comparison() || series.iter().all(|other| other.quantity == series[0].quantity);
        // The value at the minimum belongs on the chart, unless it is so far off that it would crush the rest.
        let reached = expected.all;
        let is_near = |best: &f64| match is_parameter {
            true => is_one_name || reached.opened().padded(4.0).holds(*best),
            false => reached.low < 0.0 || *best > reached.low / 1e3,
        };
        expected = expected.union(ValueRange::of(series.iter().filter_map(Series::best).filter(is_near)));

        let all = expected.union(diverging).union(seen);
        let spans = |values: ValueRange, ratio: f64| values.positive.high >= ratio * values.positive.low;
        let is_lone_formula = !runs.is_comparison() && runs.focus.run.objective().rows().is_none();
        let is_log = match series[0].quantity {
            Quantity::Parameter(_) => false,
            Quantity::Holdout => spans(all, HOLDOUT_LOG_RATIO),
            Quantity::Cost if is_lone_formula => spans(seen, LONE_FORMULA_LOG_RATIO),
            _ => spans(all, LOG_RATIO),
        };
        if !is_log || all.all.low < 0.0 {
            let Extent { low, high } = expected.all;
            let starts_at_zero = !is_parameter && low > 0.0 && (low < high / 3.0 || high - low <= high / 100.0);
            let extent = if starts_at_zero { expected.all.with(0.0) } else { expected.all };
            return Self::new(extent.grown(seen.all), Spacing::Linear);
        }
        let extent = expected.union(diverging).positive.decades().grown(seen.positive.decades());
        match depth_above_outlier(depths) {
            Some(depth) => {
                Self::new(Extent { low: depth - ((extent.high - depth) / 2.0).max(2.0), ..extent }, Spacing::Log)
            }
            None => Self::new(extent, if all.all.low == 0.0 { Spacing::LogAboveZero } else { Spacing::Log }),
        }
    }
}

impl Values {
    fn of(all: &[Series], runs: &PlottedRuns, time: TimeAxis) -> Self {
        let mut values = Self::default();
        for Series { run, quantity, points } in all {
            let last_step = if runs.makes_room_for(*run) { time.last_step(*run) } else { 0 };
            let expected = run.cache.previewed_until_divergence(*quantity, last_step).with(points[0][1]);
            values.expected = values.expected.union(expected);
            values.depths.push(expected.positive.low.log10());
            if runs.makes_room_for(*run) {
                let whole = run.cache.previewed(*quantity, 0..=last_step);
                if (whole.all.high / expected.all.high).abs().log10() < OUTLYING_DECADES {
                    values.diverging = values.diverging.union(whole);
                }
                values.seen = values.seen.union(ValueRange::of(points.iter().map(|point| point[1])));
            }
        }
        values
    }
}

/// The depth of the last series above a great gap, if at least two series end above it.
fn depth_above_outlier(mut depths: Vec<f64>) -> Option<f64> {
    depths.retain(|depth| depth.is_finite());
    depths.sort_by(|a, b| b.total_cmp(a));
    depths.windows(2).skip(1).find(|pair| pair[0] - pair[1] > OUTLYING_DECADES).map(|pair| pair[0])
}
