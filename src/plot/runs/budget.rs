//! How long a chart may spend computing costs, and how it spends less on a large table. Times are estimates and never
//! measurements, so that a chart looks the same on any machine.

use crate::descent::{Loss, Objective};

/// The nanoseconds that one series of one run may spend on costs.
const SERIES_NANOS: usize = 500_000;
/// A series has about so many values, unless they would take longer than `SLOW_SERIES_NANOS`.
const USUAL_VALUES: usize = 128;
const SLOW_SERIES_NANOS: usize = 400_000_000;
const FEWEST_VALUES: usize = 16;
/// The nanoseconds that one chart may spend on its lines while a frame is drawn. The rest is worked out between keys.
pub const FRAME_NANOS: usize = 4_000_000;
/// The nanoseconds that one chart may spend on a model's values over its inputs.
const GRID_NANOS: usize = 8_000_000;
const FEWEST_ROWS: usize = 100;

/// Roughly how long the cost at one point takes.
pub fn estimated_nanos(objective: &Objective) -> usize {
    if is_least_squares(objective) { 20 + objective.names().len().pow(2) } else { objective.estimated_nanos(None) }
}

/// The number of values that one series may ask for, if each takes so long.
pub fn affordable_values(nanos: usize) -> usize {
    (SERIES_NANOS / nanos).max((SLOW_SERIES_NANOS / nanos).clamp(FEWEST_VALUES, USUAL_VALUES))
}

/// So many points across and up at which to compute a model, or fewer if that would take too long.
pub fn affordable_grid(objective: &Objective, counts: [usize; 2]) -> [usize; 2] {
    let nanos_per_point = objective.estimated_nanos(None) as f64 / objective.rows().unwrap_or(1) as f64;
    let share = (GRID_NANOS as f64 / nanos_per_point / (counts[0] * counts[1]) as f64).sqrt().min(1.0);
    counts.map(|count| ((count as f64 * share) as usize).max(count.min(12)).max(2))
}

/// The number of rows on which one cost takes about so long, if on all of them it takes longer.
pub fn affordable_rows(objective: &Objective, nanos: usize) -> Option<usize> {
    let rows = objective.rows().filter(|_| !is_least_squares(objective))?;
    let affordable = (rows.saturating_mul(nanos) / estimated_nanos(objective)).max(FEWEST_ROWS);
    (affordable < rows).then_some(affordable)
}

/// The objective on a sample of that many rows.
pub fn affordable_sample(objective: &Objective, nanos: usize) -> Option<Objective> {
    objective.sample(affordable_rows(objective, nanos)?)
}

/// Least squares is factored once, after which a cost takes the same time however many rows there are.
fn is_least_squares(objective: &Objective) -> bool {
    objective.fit().is_some_and(|fit| fit.is_linear() && fit.loss() == Loss::Squared)
}
