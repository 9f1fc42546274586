//! What a chart pays for the cost at one point, and how it pays less on a large table. Prices are estimates in
//! nanoseconds and never measurements, so that a chart looks the same on any machine.

use crate::descent::{Loss, Objective};

/// What one series of one run may spend on costs.
const SERIES_BUDGET: usize = 500_000;
const FEWEST_COSTS: usize = 128;
const FEWEST_ROWS: usize = 100;

pub fn price(objective: &Objective) -> usize {
    if is_factored(objective) { 20 + objective.names().len().pow(2) } else { objective.work(None) }
}

/// The number of costs that one series may ask for.
pub fn affordable_costs(objective: &Objective) -> usize {
    (SERIES_BUDGET / price(objective)).max(FEWEST_COSTS)
}

/// The rows on which one cost has about this price, if on all of them it has a higher one.
pub fn affordable_rows(objective: &Objective, most: usize) -> Option<usize> {
    let rows = objective.rows().filter(|_| !is_factored(objective))?;
    Some((rows.saturating_mul(most) / price(objective)).max(FEWEST_ROWS)).filter(|affordable| *affordable < rows)
}

/// The objective on a sample of that many rows.
pub fn cheaper(objective: &Objective, most: usize) -> Option<Objective> {
    objective.sample(affordable_rows(objective, most)?)
}

/// Whether it is least squares, whose price does not depend on the number of rows.
fn is_factored(objective: &Objective) -> bool {
    objective.fit().is_some_and(|fit| fit.is_linear() && fit.loss() == Loss::Squared)
}
