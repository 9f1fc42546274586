//! How long a chart may spend computing costs, and how it spends less on a large table. Times are estimates and never
//! measurements, so that a chart looks the same on any machine.

use crate::descent::{Loss, Objective};

/// The nanoseconds that one series of one run may spend on costs.
const SERIES_NANOS: usize = 500_000;
const FEWEST_COSTS: usize = 128;
const FEWEST_ROWS: usize = 100;

/// Roughly how long the cost at one point takes.
pub fn estimated_nanos(objective: &Objective) -> usize {
    if is_least_squares(objective) { 20 + objective.names().len().pow(2) } else { objective.estimated_nanos(None) }
}

/// The number of costs that one series may ask for.
pub fn affordable_costs(objective: &Objective) -> usize {
    (SERIES_NANOS / estimated_nanos(objective)).max(FEWEST_COSTS)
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
