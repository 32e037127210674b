//! A fixed timestep: real time goes into an accumulator, and whole ticks come out.

use std::time::Duration;

use bevy::prelude::*;

use crate::sim::TICK_MS;

const TICK: Duration = Duration::from_millis(TICK_MS as u64);
/// A longer frame counts as this long, so that the race does not leap ahead after a stall.
const MAX_FRAME: Duration = Duration::from_millis(100);
/// The most that time can be quickened.
const MAX_SPEED: f64 = 8.0;
const REWIND_SPEED: u32 = 2;

const BEATS: u32 = 3;
const FLYOVER_TICKS: u32 = 380;
/// After a flyover, a beat lasts at least this long.
const FIRST_START_BEAT_TICKS: u32 = 70;

#[derive(Clone, Copy, Reflect)]
pub(crate) struct Pacing {
    /// How fast time goes. Real time is 1.
    pub speed: f64,
    pub is_frozen: bool,
    /// Time that no tick has covered yet.
    #[reflect(ignore)]
    accumulator: Duration,
}

impl Default for Pacing {
    fn default() -> Self {
        Self {
            speed: 1.0,
            is_frozen: false,
            accumulator: Duration::ZERO,
        }
    }
}

impl Pacing {
    pub fn is_real_time(&self) -> bool {
        !self.is_frozen && self.speed == 1.0
    }

    pub fn return_to_real_time(&mut self) {
        self.speed = 1.0;
        self.is_frozen = false;
    }

    /// How far the present is from the tick before to the latest, from 0 to 1.
    pub fn interpolation(&self) -> f64 {
        if self.is_frozen {
            1.0
        } else {
            self.accumulator.div_duration_f64(TICK).min(1.0)
        }
    }

    /// How many ticks to play in a frame.
    pub(super) fn ticks_forward(&mut self, frame: Duration) -> u32 {
        // The inspector can set any speed.
        let is_running = !self.is_frozen && self.speed > 0.0;
        let speed = if is_running {
            self.speed.min(MAX_SPEED)
        } else {
            0.0
        };
        self.take_ticks(frame.min(MAX_FRAME).mul_f64(speed))
    }

    /// How many ticks to rewind in a frame.
    pub(super) fn ticks_back(&mut self, frame: Duration) -> u32 {
        self.take_ticks(frame.min(MAX_FRAME) * REWIND_SPEED)
    }

    fn take_ticks(&mut self, time: Duration) -> u32 {
        self.accumulator += time;
        let ticks = (self.accumulator.as_nanos() / TICK.as_nanos()) as u32;
        self.accumulator -= TICK * ticks;
        ticks
    }
}

/// What comes before the start: a flyover if there is one, and then three beats.
#[derive(Clone, Copy, Reflect)]
pub(super) struct Countdown {
    flyover_ticks_left: u32,
    ticks_left: u32,
    beat_ticks: u32,
}

impl Countdown {
    /// A lone player restarts often, and is kept waiting as little as can be.
    pub const QUICK: Self = Self::with_beat(30);
    /// Several players need time to find their views and their keys.
    pub const SLOW: Self = Self::with_beat(100);
    pub const OVER: Self = Self {
        ticks_left: 0,
        ..Self::QUICK
    };

    const fn with_beat(beat_ticks: u32) -> Self {
        Self {
            flyover_ticks_left: 0,
            ticks_left: BEATS * beat_ticks,
            beat_ticks,
        }
    }

    pub fn after_flyover(self) -> Self {
        Self {
            flyover_ticks_left: FLYOVER_TICKS,
            ..Self::with_beat(self.beat_ticks.max(FIRST_START_BEAT_TICKS))
        }
    }

    /// How much of the flyover is over, `share` of the way to the next tick. `None` once it has ended.
    pub fn flyover(self, share: f64) -> Option<f64> {
        let ticks_left = f64::from(self.flyover_ticks_left) - share;
        (self.flyover_ticks_left > 0).then(|| 1.0 - ticks_left / f64::from(FLYOVER_TICKS))
    }

    pub fn skip_flyover(&mut self) {
        self.flyover_ticks_left = 0;
    }

    pub fn has_begun(self) -> bool {
        self.ticks_left < BEATS * self.beat_ticks
    }

    pub fn is_over(self) -> bool {
        self.ticks_left == 0
    }

    /// The present beat is among them.
    pub fn beats_left(self) -> u32 {
        self.ticks_left.div_ceil(self.beat_ticks)
    }

    /// Counts one tick, and returns whether a beat starts on it.
    pub fn tick(&mut self) -> bool {
        if self.flyover_ticks_left > 0 {
            self.flyover_ticks_left -= 1;
            return false;
        }
        let starts_beat = self.ticks_left.is_multiple_of(self.beat_ticks);
        self.ticks_left -= 1;
        starts_beat
    }
}
