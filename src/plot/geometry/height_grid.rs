//! Heights on a grid over two variables, and the lines along which they are level.

use crate::descent::{Evaluator, Objective};
use crate::formula::Array;
use crate::notation::digits;
use crate::plot::chart::{BANDS, GAP, Point};
use crate::plot::runs::budget::{affordable_rows, affordable_sample, estimated_nanos};
use crate::plot::scale::Extent;

/// The nanoseconds that one grid may spend on costs.
const GRID_NANOS: usize = 4_000_000;
/// However slow the cost, a grid has about this many points.
const FEWEST_POINTS: usize = 1200;
/// The heights that are sorted to find a quantile.
const MOST_SORTED: usize = 2000;

pub struct HeightGrid {
    pub extents: [Extent; 2],
    counts: [usize; 2],
    /// Row by row. NaN where there is no value.
    heights: Vec<f64>,
}

/// The rising heights that part one band of terrain from the next.
pub struct Bands(pub Vec<f64>);

/// Lends a function for the cost that is quick enough to call a thousand times or so.
pub fn with_quick_cost<T>(objective: &Objective, work: impl FnOnce(&mut dyn FnMut(&[f64]) -> f64) -> T) -> T {
    let sample = affordable_sample(objective, GRID_NANOS / FEWEST_POINTS);
    let mut evaluator = Evaluator::quick(sample.as_ref().unwrap_or(objective));
    work(&mut |theta| evaluator.cost(theta))
}

/// Whether that function uses only a sample of the rows.
pub fn is_cost_sampled(objective: &Objective) -> bool {
    affordable_rows(objective, GRID_NANOS / FEWEST_POINTS).is_some()
}

impl Bands {
    /// Bands that ring a bowl evenly, whatever its steepness, and whose edges are round numbers.
    pub fn of(grid: &HeightGrid) -> Self {
        let shares = (0..=BANDS).map(|edge| (f64::from(edge) / f64::from(BANDS)).powf(1.55));
        let round = |edges: &[f64]| {
            let slack = (edges[1] - edges[0]).min(edges[2] - edges[1]) / 5.0;
            let mut roundings = (1..8).filter_map(|significant| digits(edges[1], significant).parse::<f64>().ok());
            roundings.find(|rounded| (rounded - edges[1]).abs() <= slack).unwrap_or(edges[1])
        };
        Self(grid.quantiles(shares).windows(3).map(round).collect())
    }

    /// The band that a height is in, counted from the lowest.
    pub fn band(&self, height: f64) -> u8 {
        self.0.iter().filter(|edge| **edge < height).count() as u8
    }
}

impl HeightGrid {
    pub fn new(extents: [Extent; 2], counts: [usize; 2], mut height: impl FnMut(&[f64]) -> f64) -> Self {
        let counts = counts.map(|count| count.max(2));
        let mut heights = Vec::with_capacity(counts[0] * counts[1]);
        for y in extents[1].evenly_spaced(counts[1]) {
            let row = extents[0].evenly_spaced(counts[0]).map(|x| height(&[x, y]));
            heights.extend(row.map(|height| if height.abs() < 1e300 { height } else { f64::NAN }));
        }
        Self { extents, counts, heights }
    }

    /// The first and the second coordinates of a grid's points.
    pub fn points(extents: [Extent; 2], counts: [usize; 2]) -> [Vec<f64>; 2] {
        let across = (0..counts[1]).flat_map(|_| extents[0].evenly_spaced(counts[0]));
        let up = extents[1].evenly_spaced(counts[1]).flat_map(|y| std::iter::repeat_n(y, counts[0]));
        [across.collect(), up.collect()]
    }

    /// A grid for each column of a table that has a row for each of those points.
    pub fn of_columns(extents: [Extent; 2], counts: [usize; 2], table: &Array) -> Vec<Self> {
        let columns = table.shape.sides()[1];
        let grid = |column: usize| {
            let mut heights = table.values.iter().copied().skip(column).step_by(columns).cycle();
            Self::new(extents, counts, |_| heights.next().unwrap_or(f64::NAN))
        };
        (0..columns).map(grid).collect()
    }

    /// The cost on a grid of so many points, or on a coarser one if that would take too long.
    pub fn of_cost(objective: &Objective, extents: [Extent; 2], counts: [usize; 2]) -> Self {
        let affordable = (GRID_NANOS / estimated_nanos(objective)).max(FEWEST_POINTS);
        let share = (affordable as f64 / (counts[0] * counts[1]).max(1) as f64).sqrt().min(1.0);
        let counts = counts.map(|count| (count as f64 * share) as usize);
        with_quick_cost(objective, |cost| Self::new(extents, counts, cost))
    }

    /// The same grid with other heights. `change` is given each point, as shares of the way along each side.
    #[must_use]
    pub fn map(&self, change: impl Fn(Point, f64) -> f64) -> Self {
        let [columns, rows] = self.counts;
        let at = |index: usize| {
            [(index % columns) as f64 / (columns - 1) as f64, (index / columns) as f64 / (rows - 1) as f64]
        };
        let heights = self.heights.iter().enumerate().map(|(index, height)| change(at(index), *height));
        Self { heights: heights.collect(), ..*self }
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

    /// For each share, the height under which that much of the ground lies. None at all if no height has a value.
    pub fn quantiles(&self, shares: impl IntoIterator<Item = f64>) -> Vec<f64> {
        let every = (self.heights.len() / MOST_SORTED) | 1;
        let mut sorted: Vec<f64> =
            self.heights.iter().copied().step_by(every).filter(|height| !height.is_nan()).collect();
        sorted.sort_unstable_by(f64::total_cmp);
        let last = sorted.len().saturating_sub(1) as f64;
        shares.into_iter().filter_map(|share| sorted.get((share * last) as usize).copied()).collect()
    }

    /// The line at this height, by marching squares, as one path with a gap after each segment.
    pub fn level_line(&self, level: f64) -> Vec<Point> {
        let mut line = Vec::new();
        for row in 0..self.counts[1] - 1 {
            for column in 0..self.counts[0] - 1 {
                let heights = self.corners(column, row);
                let above = heights.iter().filter(|height| **height > level).count();
                if above == 0 || above == 4 || heights.iter().any(|height| height.is_nan()) {
                    continue;
                }
                let mut ends: Vec<Point> =
                    (0..4).filter_map(|side| self.crossing([column, row], side, level)).collect();
                // Where opposite corners are both high, the middle says whether they are joined.
                if ends.len() == 4 && (heights.iter().sum::<f64>() / 4.0 > level) != (heights[0] > level) {
                    ends.rotate_left(1);
                }
                line.extend(ends.chunks_exact(2).flat_map(|ends| [ends[0], ends[1], GAP]));
            }
        }
        line
    }

    /// Where one side of a square passes the level, if it does.
    fn crossing(&self, square: [usize; 2], side: usize, level: f64) -> Option<Point> {
        const CORNERS: [Point; 4] = [[0.0, 0.0], [1.0, 0.0], [1.0, 1.0], [0.0, 1.0]];
        let (heights, from, to) = (self.corners(square[0], square[1]), side, (side + 1) % 4);
        let share = (level - heights[from]) / (heights[to] - heights[from]);
        let along = |axis: usize| {
            let within = CORNERS[from][axis] + share * (CORNERS[to][axis] - CORNERS[from][axis]);
            self.extents[axis].at((square[axis] as f64 + within) / (self.counts[axis] - 1) as f64)
        };
        ((heights[from] > level) != (heights[to] > level)).then(|| [along(0), along(1)])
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
        let grid = HeightGrid::new([Extent::of([-2.0, 2.0]); 2], [40, 40], |at| at[0] * at[0] + at[1] * at[1]);
        let lines = grid.level_line(1.0);
        assert!(lines.iter().all(|[x, y]| x.is_nan() || (x.hypot(*y) - 1.0).abs() < 0.005));
        let length: f64 = lines.chunks(3).map(|ends| (ends[0][0] - ends[1][0]).hypot(ends[0][1] - ends[1][1])).sum();
        assert!((length - std::f64::consts::TAU).abs() < 0.03, "{length}");
    }
}
