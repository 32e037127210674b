//! How terrain carries a planar car: it pulls the car downhill, and lets go of it over a crest.
//!
//! Each tick the car falls freely, and then loses whatever part of its velocity points into the ground. That one
//! projection gives the pull of a hill, the help of a camber, and the speed that a landing gains or loses.

use super::{TICK_SECONDS as DT, planar::Car};
use crate::{content::planar::Tuning, world::arena::Arena};

/// The springs keep the wheels down until the ground falls away at this many times gravity.
const TAKE_OFF_GRAVITIES: f64 = 1.4;
/// A car that is put down further than this above the ground falls to it.
const CLING_METRES: f64 = 0.12;
/// A car slower than this, in m/s, stands still on any slope up to this one.
const PARKING_SPEED: f64 = 0.05;
const PARKING_SLOPE: f64 = 0.4;

pub(super) fn follow_terrain(car: &mut Car, arena: &dyn Arena, tuning: &Tuning) {
    let floor = arena.floor(car.position, car.height);
    let gravity_step = tuning.body.gravity * DT;
    car.climb -= gravity_step;
    car.height += car.climb * DT;

    // How much faster the ground rises under the car than the car does.
    let closing = floor.slope.dot(car.velocity) - car.climb;
    let was_flying = car.is_flying;
    car.is_flying = if was_flying {
        car.height > floor.height || closing < 0.0
    } else {
        let is_thrown = closing < (1.0 - TAKE_OFF_GRAVITIES) * gravity_step;
        is_thrown || car.height > floor.height + CLING_METRES
    };
    car.landing = 0.0;
    if car.is_flying {
        car.height = car.height.max(floor.height);
        return;
    }

    let is_parked = car.velocity.length() < PARKING_SPEED && floor.slope.length() < PARKING_SLOPE;
    if !is_parked {
        car.velocity -= floor.slope * (closing.max(0.0) / (1.0 + floor.slope.length_squared()));
    }
    if was_flying {
        car.landing = closing;
    }
    car.height = floor.height;
    car.climb = floor.slope.dot(car.velocity);
    car.ground = floor.ground;
}
