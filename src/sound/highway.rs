//! The sounds of the highway car. Speeds are in m/s.

use super::{Mix, Voice};
use crate::sim::{events::EventKind, highway::car::Car};

/// A touch no faster than this is silent.
const HIT_SPEED: f64 = 2.0;

pub fn add_loops(mix: &mut Mix, car: &Car) {
    let tyres = if car.is_on_verge {
        "tyres_dirt"
    } else {
        "tyres_concrete"
    };
    let tyre_gain = 0.75 * (car.speed / 35.0).min(1.0);
    let tyre_pitch = 0.7 + car.speed / 110.0;
    mix.add_loop(tyres, tyre_gain, tyre_pitch);

    let is_skidding = car.drift.is_on() || car.crash.is_some();
    let skid_gain = if is_skidding { 0.8 } else { 0.0 };
    mix.add_loop("skid", skid_gain, 1.05);

    let boost_gain = if car.is_boosting {
        0.9
    } else if car.is_in_slipstream {
        0.3
    } else {
        0.0
    };
    let boost_pitch = 0.6 + car.speed / 100.0;
    mix.add_loop("boost", boost_gain, boost_pitch);
}

pub fn cue(event: EventKind) -> Option<Voice> {
    match event {
        EventKind::NearMiss => Some(Voice::plain("near_miss")),
        EventKind::Crash => Some(Voice::new("hit", 1.0, 0.7)),
        EventKind::Hit { speed, .. } if speed > HIT_SPEED => {
            let gain = 0.1 + speed / 40.0;
            Some(Voice::new("hit", gain, 1.1))
        }
        _ => None,
    }
}
