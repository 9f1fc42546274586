//! A box of three axes, seen from the side and a little above.

use std::f64::consts::{FRAC_PI_2, PI};

use super::chart::{Chart, Mark, Point, Room, Stroke};
use super::extent::Extent;
use super::scale::{Ruler, Scale, Spacing, Tick};
use crate::notation::{Line, Role, width};

/// The angle of one key press.
const TURN: f64 = PI / 12.0;

pub struct Camera {
    /// The two axes of the floor, and the upright one.
    extents: [Extent; 3],
    ticks: [Vec<Tick>; 3],
    /// The directions on the floor that run to the right and away from the eye.
    right: Point,
    away: Point,
    /// The middle of the floor, in cells.
    middle: Point,
    /// The columns for a unit to the right, and the rows for a unit away and for the box's height.
    size: [f64; 3],
}

impl Camera {
    /// `heading` is the direction on the floor that runs to the right before any turn, and `tilt` is the share of the
    /// picture's height that the floor takes.
    pub fn new(extents: [Extent; 3], heading: f64, turn: i32, tilt: f64, room: Room) -> Self {
        // The first view is never square to a side, where the floor would lose its depth.
        let quarter = (heading / FRAC_PI_2).floor() * FRAC_PI_2;
        let heading = heading.clamp(quarter + 0.4, quarter + FRAC_PI_2 - 0.4);
        let (sin, cos) = (heading + f64::from(turn.rem_euclid(24)) * TURN).sin_cos();
        let rows = (room.rows as f64 - 1.7).max(1.0);
        let height = (rows * (1.0 - tilt)).round().max(1.0);
        let up = Scale::new(extents[2], Spacing::Linear, Ruler::Up(height.max(3.0) as usize));
        let gutter = up.ticks.iter().map(|tick| tick.label.len()).max().unwrap_or(0) as f64 + 1.0;
        let free = (room.columns as f64 - gutter - 1.0).max(1.0);
        let (columns, diagonal) = (free.min(rows * 4.5), sin.abs() + cos.abs());
        let floor = [0, 1].map(|axis| extents[axis].opened().padded(0.02));
        let side = |axis: usize| {
            let ticks = Scale::new(floor[axis], Spacing::Linear, Ruler::Across(26)).ticks.into_iter();
            ticks.filter(|tick| floor[axis].holds(tick.value)).collect()
        };
        Self {
            extents: [floor[0], floor[1], up.extent()],
            ticks: [side(0), side(1), up.ticks],
            right: [cos, sin],
            away: [-sin, cos],
            middle: [gutter + 0.5 + free / 2.0, 1.2 + (rows - height) / 2.0],
            size: [columns / diagonal, (rows - height) / diagonal, height],
        }
    }

    pub fn extent(&self, axis: usize) -> Extent {
        self.extents[axis]
    }

    pub fn project(&self, point: [f64; 3]) -> Point {
        self.project_shares([0, 1, 2].map(|axis| self.extents[axis].share(point[axis]).clamp(-1e100, 1e100)))
    }

    /// The place of a point that lies these shares of the way along each side of the box.
    pub fn project_shares(&self, [x, y, z]: [f64; 3]) -> Point {
        let along = |direction: Point| (x - 0.5) * direction[0] + (y - 0.5) * direction[1];
        [
            self.middle[0] + along(self.right) * self.size[0],
            self.middle[1] + along(self.away) * self.size[1] + z * self.size[2],
        ]
    }

    /// The change in a point's shares that takes it one unit of floor towards the eye, and leaves it where it is seen.
    pub fn towards_eye(&self) -> [f64; 3] {
        [-self.away[0], -self.away[1], self.size[1] / self.size[2]]
    }

    /// Draws the floor's near edges, and an upright at its leftmost corner.
    pub fn draw_box(&self, chart: &mut Chart) {
        for axis in [0, 1] {
            chart.path([0.0, 1.0].map(|along| self.near_edge(axis, along)), Stroke::Backdrop, Role::Faint);
        }
        let [x, y] = self.leftmost();
        chart.path([0.0, 1.0].map(|z| self.project_shares([x, y, z])), Stroke::Backdrop, Role::Faint);
    }

    /// Names the floor's two near edges, and gives each axis some round values.
    pub fn label(&self, chart: &mut Chart, names: [&str; 2], room: Room) {
        let [x, y] = self.leftmost();
        for tick in &self.ticks[2] {
            let [column, row] = self.project_shares([x, y, self.extents[2].share(tick.value)]);
            chart.marks.push(Mark::Label(
                [column.floor() - 0.5 - tick.label.len() as f64 / 2.0, row],
                tick.label.clone(),
                Role::Faint,
            ));
        }
        for axis in [0, 1] {
            let edge = |along: f64| self.near_edge(axis, along);
            let (length, side) = ((edge(1.0)[0] - edge(0.0)[0]).abs(), (edge(0.5)[0] - self.middle[0]).signum());
            let slant = ((edge(1.0)[1] - edge(0.0)[1]).abs() / length.max(1.0) * 6.0).min(1.0);
            let mut put = |along: f64, text: String, role: Role| {
                let [column, row] = edge(along);
                chart.marks.push(Mark::Label(
                    [column + side * (1.0 + slant * (0.5 + width(&text) as f64 / 2.0)), row - 0.9],
                    text,
                    role,
                ));
            };
            let name =
                Line::plain(names[axis]).fitted(room.columns / 2 - room.columns.min(4) / 2, room.charset()).text();
            let (has_room, clear) = (length > width(&name) as f64 + 10.0, width(&name) as f64 / 2.0 + 3.0);
            put(0.5, name, Role::Plain);
            for tick in self.ticks[axis]
                .iter()
                .filter(|tick| has_room && (self.extents[axis].share(tick.value) - 0.5).abs() * length > clear)
            {
                put(self.extents[axis].share(tick.value), tick.label.clone(), Role::Faint);
            }
        }
    }

    /// Draws the floor's far edges, for a scene that does not hide them.
    pub fn draw_far_edges(&self, chart: &mut Chart) {
        let [x, y] = self.away.map(|part| f64::from(part >= 0.0));
        let corners = [[1.0 - x, y, 0.0], [x, y, 0.0], [x, 1.0 - y, 0.0]];
        chart.path(corners.map(|corner| self.project_shares(corner)), Stroke::Faded, Role::Faint);
    }

    /// A point on the nearer of the floor's two edges that run along this axis.
    fn near_edge(&self, axis: usize, along: f64) -> Point {
        let near = f64::from(self.away[1 - axis] < 0.0);
        self.project_shares(if axis == 0 { [along, near, 0.0] } else { [near, along, 0.0] })
    }

    fn leftmost(&self) -> Point {
        self.right.map(|part| f64::from(part < 0.0))
    }
}
