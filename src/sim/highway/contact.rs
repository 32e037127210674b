//! What happens when a highway car comes close to traffic or to another player: slipstream, near
//! misses and collisions. Both bodies have already moved in this tick.

use super::{
    Traveller,
    car::{self, Car, HALF_LENGTH, HALF_WIDTH, Impact, Incident},
    journey::Journey,
    traffic::Vehicle,
};
use crate::{
    content::highway::tuning::Tuning,
    sim::{KMH, TICK_SECONDS as DT, drift::Drift},
    world::highway::Highway,
};

/// A side-swipe shows and sounds as a hit at this speed. In m/s.
const SWIPE_HIT_SPEED: f64 = 6.0;
/// Another racer's slipstream counts from this share of the top speed.
const TOWING_SPEED_SHARE: f64 = 0.7;
/// The furthest that one tick moves a car sideways out of an overlap.
const MAX_PUSH_OUT_METRES: f64 = 0.4;

pub(super) struct Obstacle {
    metres: f64,
    /// Negative if it is oncoming.
    speed: f64,
    length: f64,
    width: f64,
    /// The car has touched it before, so it gives no near miss and costs less to touch again.
    was_hit: bool,
    is_player: bool,
    is_oncoming: bool,
}

impl Obstacle {
    pub fn of_vehicle(vehicle: &Vehicle, seat: usize, highway: &Highway) -> Self {
        let size = &highway.vehicles[vehicle.kind].spec;
        Self {
            metres: vehicle.metres,
            speed: vehicle.velocity(),
            length: size.length,
            width: size.width,
            was_hit: vehicle.was_hit[seat],
            is_player: false,
            is_oncoming: vehicle.is_oncoming,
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
        is_oncoming: false,
    };
    let offset = || journey.offset_from(other.journey, other.car.metres, other.car.offset);
    meet(car, before, journey, &obstacle, offset, tuning);
}

/// Returns whether they touched. `offset` gives the obstacle's position across the road. It is called only if the
/// obstacle is near.
pub(super) fn meet(
    car: &mut Car,
    before: &Car,
    journey: &Journey,
    obstacle: &Obstacle,
    offset: impl FnOnce() -> f64,
    tuning: &Tuning,
) -> bool {
    let ahead = obstacle.metres - car.metres;
    // From middle to middle, when nose and tail touch.
    let reach = obstacle.length / 2.0 + HALF_LENGTH;
    let slipstream_reach = tuning.boosting.slipstream_metres + reach;
    if car.crash.is_some() || !(-reach..slipstream_reach).contains(&ahead) {
        return false;
    }
    let across = car.offset - offset();
    let clearance = across.abs() - obstacle.width / 2.0 - HALF_WIDTH;
    let was_ahead = obstacle.metres - obstacle.speed * DT - before.metres;
    let is_alongside = ahead < reach;
    let is_square_on = clearance < -tuning.collisions.glancing_metres;

    if !is_alongside {
        // A racer is as fast as the car behind, which is towed even if it is not gaining. But a queue of them
        // tows no more than one does, and only at speed, or the back of the grid would be the best place.
        let is_towed = if obstacle.is_player {
            let is_at_speed = car.speed * KMH > TOWING_SPEED_SHARE * tuning.engine.top_kmh();
            is_at_speed
                && !car.is_in_slipstream
                && car.speed > obstacle.speed * tuning.boosting.player_tow
        } else {
            car.speed > obstacle.speed && !obstacle.is_oncoming
        };
        if clearance < 0.0 && is_towed {
            car.is_in_slipstream = true;
            car.boost += tuning.boost.slipstream * DT;
        }
    } else if clearance >= 0.0 {
        let has_just_passed = was_ahead > 0.0 && ahead <= 0.0;
        if has_just_passed && clearance < tuning.boosting.near_miss_metres && !obstacle.was_hit {
            car.boost += tuning.boost.near_miss;
            car.incident.get_or_insert(Incident::NearMiss);
        }
    } else if was_ahead >= reach - 1e-6 && is_square_on {
        if obstacle.is_oncoming {
            car.metres = obstacle.metres - reach;
            car::crash(car, Impact::Square, journey, tuning);
        } else {
            run_into_tail(car, before, obstacle, reach, tuning);
        }
    } else if obstacle.is_player && was_ahead <= 1e-6 - reach && is_square_on {
        // Shunted from behind.
        let speed = (obstacle.speed - car.speed).max(0.0);
        car.incident = Some(Incident::Hit { side: 0.0, speed });
        car.speed += tuning.collisions.player_shunt * speed;
    } else {
        side_swipe(car, obstacle, across, clearance, tuning);
    }
    car.boost = car.boost.min(1.0);
    is_alongside && clearance < 0.0
}

fn run_into_tail(car: &mut Car, before: &Car, obstacle: &Obstacle, reach: f64, tuning: &Tuning) {
    let speed = car.speed - obstacle.speed;
    let share_kept = if obstacle.is_player {
        tuning.collisions.player_rear_end
    } else {
        tuning.crash.rear_end
    };
    car.incident = Some(Incident::Hit { side: 0.0, speed });
    car.metres = (obstacle.metres - reach).max(before.metres);
    car.speed = car.speed.min(obstacle.speed * share_kept);
    car.drift = Drift::default();
}

fn side_swipe(car: &mut Car, obstacle: &Obstacle, across: f64, clearance: f64, tuning: &Tuning) {
    let away = 1.0_f64.copysign(across);
    car.incident = Some(Incident::Hit {
        side: -away,
        speed: SWIPE_HIT_SPEED,
    });
    car.offset -= away * clearance.max(-MAX_PUSH_OUT_METRES);
    car.sideways = away * tuning.collisions.swipe_speed;
    car.speed *= if obstacle.was_hit {
        tuning.collisions.rub_keeps
    } else {
        tuning.collisions.swipe_keeps
    };
}
