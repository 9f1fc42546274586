//! Heights on a grid over two variables, and the lines along which they are level.

use super::chart::{GAP, Point};
use super::extent::Extent;
use super::price::{affordable_rows, cheaper, price};
use crate::descent::{Evaluator, Objective};

/// The nanoseconds that one piece of scenery may spend on costs.
const BUDGET: usize = 5_000_000;
/// However dear the cost, a grid has about this many points.
const FEWEST_POINTS: usize = 1200;

pub struct Ground {
    pub extents: [Extent; 2],
    counts: [usize; 2],
    /// Row by row. NaN where there is no value.
    heights: Vec<f64>,
}

impl Ground {
    pub fn new(extents: [Extent; 2], counts: [usize; 2], mut height: impl FnMut(&[f64]) -> f64) -> Self {
        let counts = counts.map(|count| count.max(2));
        let points = extents[1].spread(counts[1]).flat_map(|y| extents[0].spread(counts[0]).map(move |x| [x, y]));
        let heights =
            points.map(|point| height(&point)).map(|height| if height.abs() < 1e300 { height } else { f64::NAN });
        Self { extents, counts, heights: heights.collect() }
    }

    /// The cost on a grid of so many points, or on a coarser one if that would take too long.
    pub fn of_cost(objective: &Objective, extents: [Extent; 2], counts: [usize; 2]) -> Self {
        let affordable = (BUDGET / price(objective)).max(FEWEST_POINTS);
        let share = (affordable as f64 / (counts[0] * counts[1]).max(1) as f64).sqrt().min(1.0);
        let counts = counts.map(|count| (count as f64 * share) as usize);
        Self::with_costs(objective, FEWEST_POINTS, |cost| Self::new(extents, counts, cost))
    }

    /// Lends a function for the cost that is cheap enough to call so many times.
    pub fn with_costs<T>(
        objective: &Objective,
        calls: usize,
        work: impl FnOnce(&mut dyn FnMut(&[f64]) -> f64) -> T,
    ) -> T {
        let sample = cheaper(objective, BUDGET / calls.max(FEWEST_POINTS));
        let mut evaluator = Evaluator::quick(sample.as_ref().unwrap_or(objective));
        work(&mut |theta| evaluator.cost(theta))
    }

    /// Whether such costs come from a sample of the rows.
    pub fn is_sampled(objective: &Objective, calls: usize) -> bool {
        affordable_rows(objective, BUDGET / calls.max(FEWEST_POINTS)).is_some()
    }

    /// The height at these shares of the way along each side.
    pub fn height(&self, shares: Point) -> f64 {
        let [(column, across), (row, up)] = [0, 1].map(|axis| {
            let along = shares[axis].clamp(0.0, 1.0) * (self.counts[axis] - 1) as f64;
            let index = (along as usize).min(self.counts[axis] - 2);
            (index, along - index as f64)
        });
        let [a, b, c, d] = self.corners(column, row);
        (a + across * (b - a)) * (1.0 - up) + (d + across * (c - d)) * up
    }

    /// For each share, the height under which that much of the ground lies.
    pub fn quantiles(&self, shares: impl Iterator<Item = f64>) -> Vec<f64> {
        let mut sorted: Vec<f64> = self.heights.iter().copied().filter(|height| !height.is_nan()).collect();
        sorted.sort_unstable_by(f64::total_cmp);
        shares
            .filter_map(|share| sorted.get((share * sorted.len().saturating_sub(1) as f64) as usize).copied())
            .collect()
    }

    /// The lines at these heights, by marching squares, as one path with a gap after each piece.
    pub fn level_lines(&self, levels: &[f64]) -> Vec<Point> {
        const CORNERS: [Point; 4] = [[0.0, 0.0], [1.0, 0.0], [1.0, 1.0], [0.0, 1.0]];
        let mut lines = Vec::new();
        for (row, column) in
            (0..self.counts[1] - 1).flat_map(|row| (0..self.counts[0] - 1).map(move |column| (row, column)))
        {
            let heights = self.corners(column, row);
            if heights.iter().any(|height| height.is_nan()) {
                continue;
            }
            let square = Extent::of(heights);
            for level in levels.iter().filter(|level| square.holds(**level)) {
                let crossing = |from: usize| {
                    let to = (from + 1) % 4;
                    let share = (level - heights[from]) / (heights[to] - heights[from]);
                    ((heights[from] > *level) != (heights[to] > *level)).then(|| {
                        [0, 1].map(|axis| {
                            let within = CORNERS[from][axis] + share * (CORNERS[to][axis] - CORNERS[from][axis]);
                            self.extents[axis]
                                .at(([column, row][axis] as f64 + within) / (self.counts[axis] - 1) as f64)
                        })
                    })
                };
                let mut ends: Vec<Point> = (0..4).filter_map(crossing).collect();
                // Where opposite corners are both high, the middle says whether they are joined.
                if ends.len() == 4 && (heights.iter().sum::<f64>() / 4.0 > *level) != (heights[0] > *level) {
                    ends.rotate_left(1);
                }
                lines.extend(ends.chunks_exact(2).flat_map(|ends| [ends[0], ends[1], GAP]));
            }
        }
        lines
    }

    /// One square's heights, anticlockwise from its bottom left.
    fn corners(&self, column: usize, row: usize) -> [f64; 4] {
        let (first, width) = (row * self.counts[0] + column, self.counts[0]);
        [first, first + 1, first + width + 1, first + width].map(|index| self.heights[index])
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_bowls_level_line_is_a_whole_circle() {
        let ground = Ground::new([Extent::of([-2.0, 2.0]); 2], [40, 40], |at| at[0] * at[0] + at[1] * at[1]);
        let lines = ground.level_lines(&[1.0]);
        assert!(lines.iter().all(|[x, y]| x.is_nan() || (x.hypot(*y) - 1.0).abs() < 0.005));
        let length: f64 = lines.chunks(3).map(|ends| (ends[0][0] - ends[1][0]).hypot(ends[0][1] - ends[1][1])).sum();
        assert!((length - std::f64::consts::TAU).abs() < 0.03, "{length}");
    }
}
