//! Moving the start: by the arrow keys, by a click on the map of the cost, or by dragging the model's line.

use super::mode::{Mode, Moving};
use super::nudge::{multiple_near, round_below};
use super::state::OpenDescent;
use crate::descent::{Loss, Settings};
use crate::notebook::command::{Action, CANCEL, CONFIRM};
use crate::notebook::key::Key;
use crate::notebook::notice::Notice;
use crate::notebook::response::Response;
use crate::plot::ChartKind;

/// About so many presses of an arrow key, or a few more, cross the chart.
const PRESSES_ACROSS: f64 = 20.0;

impl OpenDescent {
    pub(super) fn start_moving(&mut self) -> Response {
        let settings = self.settings().clone();
        let maps = [ChartKind::Curve, ChartKind::Contour];
        let Some(map) = maps.into_iter().find(|kind| kind.suits(&settings).is_ok()) else {
            return Notice::TooManyToMove.into();
        };
        if !(0..settings.names().len()).any(|entry| self.may_move(entry)) {
            return self.permit("start").into();
        }
        self.table = None;
        // A line that is fitted by hand is moved on its own chart, since a map would show where it belongs.
        let first = self.charted().kinds()[0];
        if first != map && !(first == ChartKind::Fit && self.is_by_hand()) {
            self.charts.chosen = Some(map);
        }
        let ranges = self.ranges();
        let amounts = ranges.iter().map(|[low, high]| round_below((high - low) / PRESSES_ACROSS)).collect();
        self.enter_mode(Mode::Moving(Moving { ranges, amounts }));
        Response::Handled
    }

    /// Each parameter's range on a chart that suits the runs as they are now.
    fn ranges(&self) -> Vec<[f64; 2]> {
        self.charts.renderer.ranges(&self.charted().scene())
    }

    fn may_move(&self, entry: usize) -> bool {
        let mut owners = self.settings().parameters().iter().filter(|own| own.entries().contains(&entry));
        owners.all(|own| self.allows(&format!("start.{}", own.name)))
    }

    /// A key that is no arrow ends the moving.
    pub(super) fn moving_key(&mut self, key: Key) -> Response {
        let Mode::Moving(Moving { amounts, .. }) = &self.mode else { return Response::Ignored };
        let (entry, direction) = match key {
            Key::Left => (0, -1.0),
            Key::Right => (0, 1.0),
            Key::Down => (amounts.len() - 1, -1.0),
            Key::Up => (amounts.len() - 1, 1.0),
            _ => {
                self.mode = Mode::Stepping;
                let only_ends = matches!(key, CONFIRM | CANCEL) || Action::of(key) == Some(Action::MoveStart);
                return if only_ends { Response::Handled } else { Response::Ignored };
            }
        };
        let mut start = self.settings().start().to_vec();
        start[entry] = multiple_near(start[entry] + direction * amounts[entry], amounts[entry]);
        let response = self.change(&self.settings().starting_at(&start)).into();
        self.keep_start_in_view();
        response
    }

    fn keep_start_in_view(&mut self) {
        let Mode::Moving(moving) = &mut self.mode else { return };
        for ([low, high], start) in moving.ranges.iter_mut().zip(self.runs.focused().settings().start()) {
            let margin = (*high - *low) / 4.0;
            if *start < *low {
                *low = start - margin;
            } else if *start > *high {
                *high = start + margin;
            }
        }
    }

    /// Sets the start from the chart under the mouse, and the point there in the units of its axes.
    pub fn move_start_to(&mut self, point: Option<(ChartKind, [f64; 2])>) -> Response {
        let (Mode::Moving(Moving { amounts, .. }), Some((kind, point))) = (&self.mode, point) else {
            return Response::Handled;
        };
        let wanted = match kind {
            ChartKind::Curve | ChartKind::Contour | ChartKind::Paths => Some(point[..amounts.len()].to_vec()),
            ChartKind::Fit => line_through(self.settings(), point),
            _ => None,
        };
        let Some(wanted) = wanted else { return Notice::NotAMap.into() };
        let mut start = self.settings().start().to_vec();
        for entry in (0..start.len()).filter(|entry| self.may_move(*entry)) {
            // A cell of the screen is no finer than this, and round numbers are easier to work with.
            start[entry] = multiple_near(wanted[entry], round_below(amounts[entry] / 5.0));
        }
        let response = self.change(&self.settings().starting_at(&start)).into();
        self.keep_start_in_view();
        response
    }
}

/// The start that puts a model's line through a point of the fit chart. With two parameters, the line's far end stays
/// where it is. `None` unless the model reads one column and is linear in its parameters.
fn line_through(settings: &Settings, [x, y]: [f64; 2]) -> Option<Vec<f64>> {
    let fit = settings.objective.fit().filter(|fit| fit.is_linear())?;
    let ([feature], false) = (fit.features(), matches!(fit.loss(), Loss::Logistic | Loss::Softmax)) else {
        return None;
    };
    let x = feature.scale.map_or(x, |scale| (x - scale.mean) / scale.sd);
    let column = fit.ranges()[0];
    let far_end = if x - column.low < column.high - x { column.high } else { column.low };

    let start = settings.start();
    // How much the prediction at a point rises with one unit of a parameter.
    let slope = |entry: usize, at: f64| {
        let mut moved = start.to_vec();
        moved[entry] += 1.0;
        fit.predictor(&moved)(&[at]) - fit.predictor(start)(&[at])
    };
    let direction = if start.len() == 1 { vec![1.0] } else { vec![slope(1, far_end), -slope(0, far_end)] };
    let rise: f64 = direction.iter().enumerate().map(|(entry, part)| part * slope(entry, x)).sum();
    let distance = (y - fit.predictor(start)(&[x])) / rise;
    distance.is_finite().then(|| start.iter().zip(direction).map(|(from, part)| from + distance * part).collect())
}
