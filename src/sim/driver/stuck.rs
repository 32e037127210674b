//! Notices that a computer driver is getting nowhere.

use bevy::reflect::Reflect;
use serde::Serialize;

#[derive(Clone, Copy, Debug, Default, Serialize, Reflect)]
pub struct StuckTimer {
    ticks: u32,
}

impl StuckTimer {
    /// Call once a tick. It is true for one tick, after `patience_ticks` stuck ones in a row.
    pub fn gives_up(&mut self, is_stuck: bool, patience_ticks: u32) -> bool {
        if is_stuck && self.ticks < patience_ticks {
            self.ticks += 1;
        } else {
            self.ticks = 0;
        }
        self.ticks == patience_ticks
    }
}
