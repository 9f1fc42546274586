//! The bottom axis that a scene's charts of history share: steps or rows, and how far it reaches.

use super::Axis;
use super::chart::Point;
use super::scene::{Actor, Cast};
use super::trace::Quantity;

#[derive(Clone, Copy)]
pub struct Clock {
    pub axis: Axis,
    /// Where the axis ends, in steps or rows.
    pub horizon: u64,
}

impl Clock {
    /// A short run is shown whole from the start. A long one gets room for 30 steps, then 100, 300 and so on;
    /// one that flies off, which is decided in its first steps, starts with room for 10.
    pub fn of(cast: &Cast) -> Self {
        let axis = if cast.focus.run.objective().rows().is_some() { cast.scene.axis } else { Axis::Steps };
        let clock = Self { axis, horizon: 0 };
        let times = |step: fn(Actor) -> u64| {
            cast.actors.iter().filter(|actor| actor.index.is_some()).map(move |actor| clock.time(*actor, step(*actor)))
        };
        let now = times(|actor| actor.run.step()).max().unwrap_or(0);
        let end = times(|actor| actor.study.last_step().max(actor.settings().steps.min(10))).max().unwrap_or(0);
        let end = if end < now { times(|actor| actor.settings().steps).max().unwrap_or(now) } else { end };

        let least = now.max(times(if cast.is_all_flight() { |_| 10 } else { |_| 30 }).min().unwrap_or(0));
        let rung = (1..19).flat_map(|power| [1, 3].map(|digit| digit * 10u64.pow(power))).find(|rung| *rung >= least);
        Self { axis, horizon: rung.filter(|rung| 2 * rung < end).unwrap_or(end).max(1) }
    }

    fn time(self, actor: Actor, step: u64) -> u64 {
        if self.axis == Axis::Rows { actor.settings().rows_read(step) } else { step }
    }

    /// The run's step at the horizon.
    pub fn steps(self, actor: Actor) -> u64 {
        if self.axis == Axis::Rows { actor.settings().steps_within(self.horizon) } else { self.horizon }
    }

    /// The run's values against this axis, in about so many slots.
    pub fn trace(self, actor: Actor, quantity: Quantity, slots: u64) -> Vec<Point> {
        let mut points = actor.study.trace(actor.run, quantity, self.steps(actor).max(actor.run.step()), slots);
        if self.axis == Axis::Rows {
            points.iter_mut().for_each(|point| point[0] = self.time(actor, point[0] as u64) as f64);
        }
        points
    }
}
