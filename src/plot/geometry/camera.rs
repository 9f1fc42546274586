//! A box of three axes, seen from the side and from above.

use std::f64::consts::PI;

use crate::notation::{Line, Role, width};
use crate::plot::chart::{Chart, Fill, Panel, Point, Shade, Stroke};
use crate::plot::scale::{Extent, Length, Scale, Spacing, Tick};

/// The angle of one key press.
const TURN: f64 = PI / 12.0;

pub struct Camera {
    /// The two axes of the floor, and the upright one.
    pub extents: [Extent; 3],
    ticks: [Vec<Tick>; 3],
    /// The directions on the floor that run to the right and away from the eye.
    pub right: Point,
    pub away: Point,
    /// The middle of the floor, in cells.
    middle: Point,
    /// The columns for a side of the floor that runs to the right, the rows for one that runs away, and the rows for
    /// the box's height.
    size: [f64; 3],
}

impl Camera {
    /// `heading` is the direction on the floor that runs to the right before any turn, and `floor_share` is how much of
    /// the picture's height the floor takes.
    pub fn new(extents: [Extent; 3], heading: f64, turn: i32, floor_share: f64, panel: Panel) -> Self {
        let (sin, cos) = (heading + f64::from(turn.rem_euclid(24)) * TURN).sin_cos();
        let rows = (panel.rows as f64 - 1.6).max(1.0);
        let height = (rows * (1.0 - floor_share)).round().max(1.0);
        let upright = Scale::new(extents[2], Spacing::Linear, Length::Rows(height.max(3.0) as usize));
        let gutter = upright.ticks.iter().map(|tick| tick.label.len()).max().unwrap_or(0) as f64 + 1.0;
        let free_columns = (panel.columns as f64 - gutter - 1.0).max(1.0);
        let diagonal = sin.abs() + cos.abs();
        let floor = [extents[0].opened(), extents[1].opened()];
        let floor_ticks = |extent: Extent| {
            let ticks = Scale::new(extent, Spacing::Linear, Length::Columns(26)).ticks;
            ticks.into_iter().filter(|tick| extent.padded(0.02).holds(tick.value)).collect()
        };
        Self {
            extents: [floor[0], floor[1], upright.extent()],
            ticks: [floor_ticks(floor[0]), floor_ticks(floor[1]), upright.ticks],
            right: [cos, sin],
            away: [-sin, cos],
            middle: [gutter + 0.5 + free_columns / 2.0, 0.6 + (rows - height) / 2.0],
            size: [free_columns.min(rows * 3.6) / diagonal, (rows - height) / diagonal, height],
        }
    }

    /// Where a point is seen, in cells.
    pub fn project(&self, point: [f64; 3]) -> Point {
        self.project_shares([0, 1, 2].map(|axis| self.extents[axis].share(point[axis]).clamp(-1e100, 1e100)))
    }

    /// The same for a point that lies these shares of the way along each side of the box.
    fn project_shares(&self, [x, y, z]: [f64; 3]) -> Point {
        let along = |direction: Point| (x - 0.5) * direction[0] + (y - 0.5) * direction[1];
        [
            self.middle[0] + along(self.right) * self.size[0],
            self.middle[1] + along(self.away) * self.size[1] + z * self.size[2],
        ]
    }

    /// Paints a sheet, from its far side to its near one, so that near parts hide far ones. `sheet` takes a point of the
    /// floor and gives the height there, all as shares of the box, and `shade` colours that point. A solid sheet gets
    /// walls down to the floor.
    pub fn paint(
        &self,
        fill: &mut Fill,
        [across, up]: [usize; 2],
        is_solid: bool,
        sheet: impl Fn(Point) -> f64,
        shade: impl Fn(Point) -> Shade,
    ) {
        for column in 0..fill.size[0] {
            let rightward = ((column as f64 + 0.5) / across as f64 - self.middle[0]) / self.size[0];
            let Some((depths, near_axis)) = self.depths(rightward) else { continue };
            let floor_at = |depth: f64| [0, 1].map(|axis| 0.5 + rightward * self.right[axis] + depth * self.away[axis]);
            let seen = |[x, y]: Point, z: f64| self.project_shares([x, y, z])[1] * up as f64;
            let samples = 2 + (1.5 * depths.span() * self.size[1].max(self.size[2]) * up as f64) as usize;
            let mut farther = f64::NAN;
            for depth in depths.evenly_spaced(samples).rev() {
                let at = floor_at(depth);
                let here = seen(at, sheet(at));
                if (farther.round() - here.round()).abs() >= 1.0 {
                    fill.paint_column(column, [farther, here], shade(at));
                }
                farther = here;
            }
            if is_solid && !farther.is_nan() {
                let is_lit = self.right[near_axis] * self.away[near_axis] > 0.0;
                fill.paint_column(column, [seen(floor_at(depths.low), 0.0), farther], Shade::Wall { is_lit });
            }
        }
    }

    /// The depths at which a line of sight, so far to the right of the middle, passes over the floor; and the axis
    /// whose end it first crosses.
    fn depths(&self, rightward: f64) -> Option<(Extent, usize)> {
        let [x, y] = [0, 1].map(|axis| {
            Extent::of(
                [-0.5, 0.5].map(|edge| ((edge - rightward * self.right[axis]) / self.away[axis]).clamp(-9.0, 9.0)),
            )
        });
        let depths = Extent { low: x.low.max(y.low), high: x.high.min(y.high) };
        (depths.low < depths.high).then_some((depths, usize::from(y.low > x.low)))
    }

    /// Draws an upright at the floor's leftmost corner with its values, and names the floor's two near edges. Those
    /// edges are drawn too, unless a fill in colour shows them.
    pub fn draw_axes(&self, chart: &mut Chart, names: [String; 2], panel: Panel) {
        let [x, y] = self.right.map(|part| f64::from(part < 0.0));
        let upright = |z: f64| {
            let [column, row] = self.project_shares([x, y, z]);
            [column.floor() - 0.25, row]
        };
        chart.path([upright(0.0), upright(1.0)], Stroke::Backdrop, Role::Faint);
        for tick in &self.ticks[2] {
            let [column, row] = upright(self.extents[2].share(tick.value));
            chart.label([[column.floor() - tick.label.len() as f64 / 2.0, row]], &tick.label, Role::Faint);
        }
        for (axis, name) in names.iter().enumerate() {
            if !panel.fills() {
                chart.path([0.0, 1.0].map(|along| self.near_edge(axis, along)), Stroke::Backdrop, Role::Faint);
            }
            let name = Line::plain(name).fitted((panel.columns / 2).saturating_sub(2), panel.charset()).text();
            self.label_edge(chart, axis, name);
        }
    }

    fn label_edge(&self, chart: &mut Chart, axis: usize, name: String) {
        let [start, end] = [0.0, 1.0].map(|along| self.near_edge(axis, along));
        let length = (end[0] - start[0]).abs();
        let outward = (start[0].midpoint(end[0]) - self.middle[0]).signum();
        let slant = (6.0 * (end[1] - start[1]).abs() / length.max(1.0)).min(1.0);
        let beside = |along: f64, text: &str| {
            let [column, row] = self.near_edge(axis, along);
            [column + outward * (1.0 + slant * (0.5 + width(text) as f64 / 2.0)), (row - 0.8).max(0.0)]
        };
        chart.label([beside(0.5, &name)], &name, Role::Plain);
        for tick in self.ticks[axis].iter().filter(|_| length > width(&name) as f64 + 8.0) {
            let along = self.extents[axis].share(tick.value);
            if (along - 0.5).abs() * length > width(&name) as f64 / 2.0 + 3.0 {
                chart.label([beside(along, &tick.label)], &tick.label, Role::Faint);
            }
        }
    }

    /// A point on the nearer of the floor's two edges that run along this axis.
    fn near_edge(&self, axis: usize, along: f64) -> Point {
        let near = f64::from(self.away[1 - axis] < 0.0);
        self.project_shares(if axis == 0 { [along, near, 0.0] } else { [near, along, 0.0] })
    }
}
