//! The arithmetic of throttle, brakes and boost that every car shares. Results are in m/s².

use super::{Input, KMH, TICK_SECONDS};
use crate::content::tuning::{Brakes, Engine};

/// The engine's push at a speed. The brake takes it away.
pub fn engine_push(input: Input, engine: &Engine, kmh: f64) -> f64 {
    input.throttle() * (1.0 - input.brake()) * engine.push_at(kmh)
}

/// The slowing from both brakes.
pub fn braking(input: Input, engine: &Engine, brakes: &Brakes, is_drifting: bool) -> f64 {
    let handbrake = if input.handbrake {
        brakes.handbrake
    } else {
        0.0
    };
    let share = if is_drifting { brakes.drifting } else { 1.0 };
    input.brake().max(handbrake) * share * engine.braking
}

/// The slowing from a lifted throttle.
pub fn coasting(input: Input, engine: &Engine) -> f64 {
    (1.0 - input.throttle()) * engine.coasting
}

/// A boost's push, cut so that one tick of it does not pass `top_kmh`.
pub fn boost_push(push: f64, top_kmh: f64, kmh: f64) -> f64 {
    push.min((top_kmh - kmh).max(0.0) / KMH / TICK_SECONDS)
}

/// The slowing that sheds any speed above `limit_kmh` at `rate`.
pub fn drag_above(limit_kmh: f64, rate: f64, kmh: f64) -> f64 {
    (kmh - limit_kmh).max(0.0) / KMH * rate
}
