//! What happens when a highway car comes close to traffic or to another player: slipstream, near
//! misses and collisions. Both bodies have already moved in this tick.

use super::{
    Traveller,
    car::{Car, HALF_LENGTH, HALF_WIDTH, Incident},
    journey::Journey,
    traffic::Vehicle,
};
use crate::{
    content::highway::tuning::Tuning,
    sim::{TICK_SECONDS as DT, drift::Drift},
    world::highway::Highway,
};

/// How far behind a vehicle its slipstream reaches.
const SLIPSTREAM_METRES: f64 = 45.0;
const NEAR_MISS_METRES: f64 = 1.3;
/// An overlap across the road of less than this is a side-swipe, even from behind.
const GLANCING_METRES: f64 = 0.25;
/// How fast a side-swipe throws the car away, and the share of its speed that it keeps.
const SWIPE_SPEED: f64 = 7.0;
const SWIPE_SPEED_SHARE: f64 = 0.92;
/// The share that it keeps at each further tick of rubbing.
const RUB_SPEED_SHARE: f64 = 0.998;

pub(super) struct Obstacle {
    metres: f64,
    speed: f64,
    length: f64,
    width: f64,
    /// The car has touched it before, so it gives no near miss and costs less to touch again.
    was_hit: bool,
    is_player: bool,
}

impl Obstacle {
    pub fn of_vehicle(vehicle: &Vehicle, seat: usize, highway: &Highway) -> Self {
        let size = &highway.vehicles[vehicle.kind].0;
        Self {
            metres: vehicle.metres,
            speed: vehicle.speed,
            length: size.length,
            width: size.width,
            was_hit: vehicle.was_hit[seat],
            is_player: false,
        }
    }
}

/// Players tow each other and trade paint, which costs both little.
pub(super) fn meet_player(
    car: &mut Car,
    before: &Car,
    journey: &Journey,
    other: Traveller,
    tuning: &Tuning,
) {
    if other.car.crash.is_some() {
        return;
    }
    let obstacle = Obstacle {
        metres: other.car.metres,
        speed: other.car.speed,
        length: 2.0 * HALF_LENGTH,
        width: 2.0 * HALF_WIDTH,
        was_hit: true,
        is_player: true,
    };
    let offset = || journey.offset_from(other.journey, other.car.metres, other.car.offset);
    meet(car, before, &obstacle, offset, tuning);
}

/// Returns whether they touched. `offset` gives the obstacle's, and is asked only if that is near.
pub(super) fn meet(
    car: &mut Car,
    before: &Car,
    obstacle: &Obstacle,
    offset: impl FnOnce() -> f64,
    tuning: &Tuning,
) -> bool {
    let ahead = obstacle.metres - car.metres;
    // From middle to middle, when nose and tail touch.
    let reach = obstacle.length / 2.0 + HALF_LENGTH;
    if car.crash.is_some() || !(-reach..SLIPSTREAM_METRES + reach).contains(&ahead) {
        return false;
    }
    let across = car.offset - offset();
    let clearance = across.abs() - obstacle.width / 2.0 - HALF_WIDTH;
    let was_ahead = obstacle.metres - obstacle.speed * DT - before.metres;
    let is_alongside = ahead < reach;

    if !is_alongside {
        // A player is as fast as the car behind, which is towed even if it is not gaining.
        let is_towed = car.speed > obstacle.speed * if obstacle.is_player { 0.9 } else { 1.0 };
        if clearance < 0.0 && is_towed {
            car.is_in_slipstream = true;
            car.boost += tuning.boost.slipstream * DT;
        }
    } else if clearance >= 0.0 {
        let has_just_passed = was_ahead > 0.0 && ahead <= 0.0;
        if has_just_passed && clearance < NEAR_MISS_METRES && !obstacle.was_hit {
            car.boost += tuning.boost.near_miss;
            car.incident.get_or_insert(Incident::NearMiss);
        }
    } else if was_ahead >= reach - 1e-6 && clearance < -GLANCING_METRES {
        run_into_tail(car, before, obstacle, reach, tuning);
    } else if obstacle.is_player && was_ahead <= 1e-6 - reach && clearance < -GLANCING_METRES {
        // Shunted from behind.
        let speed = (obstacle.speed - car.speed).max(0.0);
        car.incident = Some(Incident::Hit { side: 0.0, speed });
        car.speed += 0.5 * speed;
    } else {
        side_swipe(car, obstacle, across, clearance);
    }
    car.boost = car.boost.min(1.0);
    is_alongside && clearance < 0.0
}

fn run_into_tail(car: &mut Car, before: &Car, obstacle: &Obstacle, reach: f64, tuning: &Tuning) {
    let speed = car.speed - obstacle.speed;
    let share_kept = if obstacle.is_player {
        0.97
    } else {
        tuning.crash.rear_end
    };
    car.incident = Some(Incident::Hit { side: 0.0, speed });
    car.metres = (obstacle.metres - reach).max(before.metres);
    car.speed = car.speed.min(obstacle.speed * share_kept);
    car.drift = Drift::default();
}

fn side_swipe(car: &mut Car, obstacle: &Obstacle, across: f64, clearance: f64) {
    let away = 1.0_f64.copysign(across);
    car.incident = Some(Incident::Hit {
        side: -away,
        speed: 6.0,
    });
    car.offset -= away * clearance.max(-0.4);
    car.sideways = away * SWIPE_SPEED;
    car.speed *= if obstacle.was_hit {
        RUB_SPEED_SHARE
    } else {
        SWIPE_SPEED_SHARE
    };
}
