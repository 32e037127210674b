//! Gears and revs, for the HUD and the ear. They follow the car's speed and do not affect it.

use crate::sim::{Input, KMH};

/// The share of the top speed at which each gear runs out.
const GEARS: [f64; 6] = [0.27, 0.46, 0.64, 0.81, 1.04, 1.62];

#[derive(Clone, Copy, Debug, Default)]
pub struct Engine {
    /// From 0.
    pub gear: usize,
    /// From 0 at idle to 1 at the limit.
    pub revs: f64,
    /// From 0 when coasting to 1 when pulling.
    pub load: f64,
}

impl Engine {
    pub fn follow(&mut self, speed: f64, top_kmh: f64, input: Input) {
        let pace = speed * KMH / top_kmh.max(1.0);
        if pace > GEARS[self.gear] && self.gear + 1 < GEARS.len() {
            // The driver lifts for the change.
            (self.gear, self.load) = (self.gear + 1, 0.0);
        } else if self.gear > 0 && pace < GEARS[self.gear - 1] * 0.85 {
            self.gear -= 1;
        }
        let wanted = (pace / GEARS[self.gear])
            .max(0.3 * input.throttle())
            .min(1.0);
        self.revs += (wanted - self.revs) * 0.2;
        self.load += (input.throttle() - self.load) * 0.12;
    }
}
