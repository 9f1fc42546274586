//! A box of three axes, seen from the side and a little above.

use super::chart::{Chart, Mark, Point, Room, Stroke};
use super::extent::Extent;
use super::scale::{Ruler, Scale, Spacing};
use crate::notation::{Line, Role, width};

/// The angle of one key press.
const TURN: f64 = std::f64::consts::PI / 12.0;
const FLOOR: [Point; 4] = [[0.0, 0.0], [1.0, 0.0], [1.0, 1.0], [0.0, 1.0]];

pub struct Camera {
    /// The two axes of the floor, and the upright one.
    scales: [Scale; 3],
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
        let (sin, cos) = (heading + f64::from(turn.rem_euclid(24)) * TURN).sin_cos();
        let rows = (room.rows as f64 - 2.4).max(1.0);
        let up = Scale::new(extents[2], Spacing::Linear, Ruler::Up((rows * (1.0 - tilt)).max(5.0) as usize));
        let gutter = up.ticks.iter().map(|tick| tick.label.len()).max().unwrap_or(0) as f64 + 1.0;
        let free = (room.columns as f64 - gutter - 1.0).max(1.0);
        let (columns, diagonal) = (free.min(rows * 5.0), sin.abs() + cos.abs());
        let floor = |axis: usize| Scale::new(extents[axis], Spacing::Linear, Ruler::Across(24)).thinned();
        Self {
            scales: [floor(0), floor(1), up],
            right: [cos, sin],
            away: [-sin, cos],
            middle: [gutter + 0.5 + free / 2.0, 1.2 + rows * tilt / 2.0],
            size: [columns / diagonal, rows * tilt / diagonal, rows * (1.0 - tilt)],
        }
    }

    pub fn extent(&self, axis: usize) -> Extent {
        self.scales[axis].extent()
    }

    /// How far along each side of the box the point lies.
    pub fn shares(&self, point: [f64; 3]) -> [f64; 3] {
        [0, 1, 2].map(|axis| self.scales[axis].place(point[axis]) / self.scales[axis].cells as f64)
    }

    pub fn project(&self, point: [f64; 3]) -> Point {
        self.project_shares(self.shares(point))
    }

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

    /// Draws the floor, and an upright at its leftmost corner.
    pub fn draw_box(&self, chart: &mut Chart) {
        chart.path((0..5).map(|corner| self.on_floor(FLOOR[corner % 4])), Stroke::Backdrop, Role::Faint);
        let [x, y] = self.leftmost();
        chart.path([0.0, 1.0].map(|z| self.project_shares([x, y, z])), Stroke::Backdrop, Role::Faint);
    }

    /// Names the floor's two near edges, and gives each axis some round values.
    pub fn label(&self, chart: &mut Chart, names: [&str; 2], room: Room) {
        let [x, y] = self.leftmost();
        let share = |axis: usize, cell: usize| (cell as f64 + 0.5) / self.scales[axis].cells as f64;
        for tick in &self.scales[2].ticks {
            let [column, row] = self.project_shares([x, y, share(2, tick.cell)]);
            chart.marks.push(Mark::Label(
                [column.floor() - 0.5 - tick.label.len() as f64 / 2.0, row],
                tick.label.clone(),
                Role::Faint,
            ));
        }
        for axis in [0, 1] {
            let near = f64::from(self.away[1 - axis] < 0.0);
            let edge = |along: f64| self.on_floor(if axis == 0 { [along, near] } else { [near, along] });
            let (length, side) = ((edge(1.0)[0] - edge(0.0)[0]).abs(), (edge(0.5)[0] - self.middle[0]).signum());
            let slant = ((edge(1.0)[1] - edge(0.0)[1]).abs() / length.max(1.0) * 6.0).min(1.0);
            let mut put = |along: f64, text: String, role: Role| {
                let [column, row] = edge(along);
                chart.marks.push(Mark::Label(
                    [column + side * slant * (1.0 + width(&text) as f64 / 2.0), row - 0.9],
                    text,
                    role,
                ));
            };
            let name =
                Line::plain(names[axis]).fitted(room.columns / 2 - room.columns.min(4) / 2, room.charset()).text();
            let has_room = length > width(&name) as f64 + 10.0;
            put(0.5, name, Role::Plain);
            for tick in self.scales[axis].ticks.iter().filter(|_| has_room) {
                put(share(axis, tick.cell), tick.label.clone(), Role::Faint);
            }
        }
    }

    fn on_floor(&self, [x, y]: Point) -> Point {
        self.project_shares([x, y, 0.0])
    }

    fn leftmost(&self) -> Point {
        self.right.map(|part| f64::from(part < 0.0))
    }
}
