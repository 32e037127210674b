//! Notices that a player is getting nowhere.

use bevy::math::DVec3;

use crate::sim::{CarRef, TICKS_PER_SECOND};

/// A car is stuck once it has stayed this near to one place for this long.
const ROOM_METRES: f64 = 3.0;
const PATIENCE_TICKS: u32 = 3 * TICKS_PER_SECOND;

#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Stall {
    place: DVec3,
    ticks: u32,
    /// A car that is only parked is not stuck.
    has_tried: bool,
}

impl Stall {
    /// Call after each tick.
    pub fn update(&mut self, own: CarRef) {
        let place = own.motion().pose.position;
        if own.motion().teleported || place.distance(self.place) > ROOM_METRES {
            *self = Self {
                place,
                ..Self::default()
            };
        }
        self.ticks += 1;
        self.has_tried |= own.input().throttle > 0;
    }

    pub fn is_stuck(&self) -> bool {
        self.has_tried && self.ticks >= PATIENCE_TICKS
    }
}
