//! The sounds of the highway car.

use super::{Mix, Voice};
use crate::sim::{events::EventKind, highway::car::Car};

pub fn add_loops(mix: &mut Mix, car: &Car) {
    let tyres = if car.is_on_verge {
        "tyres_dirt"
    } else {
        "tyres_concrete"
    };
    mix.loops.push(Voice::new(
        tyres,
        0.75 * (car.speed / 35.0).min(1.0),
        0.7 + car.speed / 110.0,
    ));
    mix.loops.push(Voice::new(
        "skid",
        f64::from(car.drift.is_on() || car.crash.is_some()) * 0.8,
        1.05,
    ));
    mix.loops.push(Voice::new(
        "boost",
        if car.is_boosting {
            0.9
        } else {
            0.3 * f64::from(car.is_in_slipstream)
        },
        0.6 + car.speed / 100.0,
    ));
}

pub fn cue(event: EventKind) -> Option<Voice> {
    match event {
        EventKind::NearMiss => Some(Voice::plain("near_miss")),
        EventKind::Crash => Some(Voice::new("hit", 1.0, 0.7)),
        EventKind::Hit { speed, .. } if speed > 2.0 => {
            Some(Voice::new("hit", 0.1 + speed / 40.0, 1.1))
        }
        _ => None,
    }
}
