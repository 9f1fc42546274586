//! Play: pressing the step key by the clock.

use std::time::Duration;

/// In key presses a second.
const SPEEDS: [u32; 10] = [1, 2, 4, 8, 15, 30, 100, 300, 1000, 10_000];
const FRAMES_A_SECOND: f64 = 30.0;

pub struct Player {
    /// While playing, how much of the next key press has fallen due.
    due: Option<f64>,
    /// An index into [`SPEEDS`].
    speed: usize,
}

impl Player {
    pub fn new() -> Self {
        Self { due: None, speed: 3 }
    }

    pub fn is_playing(&self) -> bool {
        self.due.is_some()
    }

    /// The first press is nearly due, so that something happens at once.
    pub fn play(&mut self) {
        self.due = Some(0.9);
    }

    pub fn pause(&mut self) {
        self.due = None;
    }

    /// Goes up or down the speeds, and returns the new one.
    pub fn change_speed(&mut self, by: isize) -> u64 {
        self.speed = self.speed.saturating_add_signed(by).min(SPEEDS.len() - 1);
        SPEEDS[self.speed].into()
    }

    pub fn next_tick(&self) -> Option<Duration> {
        let seconds = (1.0 - self.due?) / f64::from(SPEEDS[self.speed]);
        Some(Duration::from_secs_f64(seconds.max(1.0 / FRAMES_A_SECOND)))
    }

    /// The presses that fall due in so much time. A long pause in the process is not made up for.
    pub fn presses(&mut self, elapsed: Duration) -> u64 {
        let Some(due) = &mut self.due else { return 0 };
        let total = *due + elapsed.as_secs_f64().min(1.0) * f64::from(SPEEDS[self.speed]);
        *due = total.fract();
        total as u64
    }
}
