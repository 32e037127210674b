//! Gears and revs, for the HUD and the engine's sound. They follow the car's speed and do not affect it.

use super::interpolation::lerp;
use crate::sim::{Input, KMH};

/// The share of the top speed at which each gear runs out.
const GEARS: [f64; 6] = [0.27, 0.46, 0.64, 0.81, 1.04, 1.62];
/// It changes down below this share of the lower gear's limit, so that it does not hunt between two.
const DOWNSHIFT_SHARE: f64 = 0.85;
/// The revs at full throttle in a car that stands still.
const STANDING_REVS: f64 = 0.3;
/// The share of the way to their target that the revs cover in a tick.
const REVS_SMOOTHING: f64 = 0.2;
/// The same for the load.
const LOAD_SMOOTHING: f64 = 0.12;

#[derive(Clone, Copy, Debug, Default)]
pub struct Engine {
    /// 0 is first gear.
    pub gear: usize,
    /// From 0 at idle to 1 at the limit.
    pub revs: f64,
    /// From 0 when coasting to 1 when pulling.
    pub load: f64,
}

impl Engine {
    /// Call after each tick, with the car's speed in m/s.
    pub fn follow(&mut self, speed: f64, top_kmh: f64, input: Input) {
        let speed_share = speed * KMH / top_kmh.max(1.0);
        self.change_gear(speed_share);

        let road_revs = speed_share / GEARS[self.gear];
        let target_revs = road_revs.max(STANDING_REVS * input.throttle()).min(1.0);
        self.revs = lerp(self.revs, target_revs, REVS_SMOOTHING);
        self.load = lerp(self.load, input.throttle(), LOAD_SMOOTHING);
    }

    fn change_gear(&mut self, speed_share: f64) {
        if speed_share > GEARS[self.gear] && self.gear + 1 < GEARS.len() {
            self.gear += 1;
            // The driver lifts off the throttle for the change.
            self.load = 0.0;
        } else if self.gear > 0 && speed_share < GEARS[self.gear - 1] * DOWNSHIFT_SHARE {
            self.gear -= 1;
        }
    }
}
