//! Makes a computer driver err now and then.

use bevy::reflect::Reflect;
use serde::Serialize;

use crate::{sim::TICKS_PER_SECOND, world::rng::Rng};

#[derive(Clone, Serialize, Reflect)]
pub struct Lapses {
    per_minute: f64,
    ticks_left: u32,
    rng: Rng,
}

impl Lapses {
    pub fn new(per_minute: f64, seed: u64) -> Self {
        Self {
            per_minute,
            ticks_left: 0,
            rng: Rng::new(seed),
        }
    }

    /// Call once a tick, to learn whether a lapse is on. One can begin only while `risk`, which scales its chance,
    /// is above zero.
    pub fn update(&mut self, risk: f64, length_ticks: u32) -> bool {
        let chance = risk * self.per_minute / f64::from(60 * TICKS_PER_SECOND);
        if self.ticks_left == 0 && chance > 0.0 && self.rng.chance(chance as f32) {
            self.ticks_left = length_ticks;
        } else {
            self.ticks_left = self.ticks_left.saturating_sub(1);
        }
        self.ticks_left > 0
    }
}
