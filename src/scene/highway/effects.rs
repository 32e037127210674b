//! The highway car's smoke, dust, flames and sparks.

use bevy::math::{DVec3, Vec3};

use crate::{
    content::{Side, planar::Ground},
    scene::{
        particles::{
            Particles, PuffKind, Sparks,
            kinds::{DUST, FLAME, SMOKE, SPARK},
        },
        tyres::{Spray, SprayTable, Traction},
    },
    sim::{
        CarRef, Input,
        events::EventKind,
        highway::car::{Car, HALF_WIDTH},
    },
};

/// This car has no slip, and skids only when it drifts or crashes.
const TRACTION: Traction = Traction {
    wheelspin_speeds: 0.3..12.0,
    ..Traction::PERFECT
};
const SPRAY: SprayTable = SprayTable {
    rolling_speed: 4.0,
    by_ground: |ground| match ground {
        Ground::Tarmac => Spray::hard(&SMOKE),
        _ => Spray::loose(&DUST),
    },
};
const SPRAY_INTERVAL_TICKS: u32 = 3;
const SPARKS: Sparks = Sparks {
    kind: &SPARK,
    base_count: 2,
    max_extra: 20,
    inherited_velocity: 1.0,
};
const CRASH_SPARKS: u32 = 50;

// Where each comes from on the car's right side.
pub(super) const REAR_WHEEL: DVec3 = DVec3::new(0.85, 0.2, 1.4);
const EXHAUST: DVec3 = DVec3::new(0.3, 0.4, 2.2);
pub(super) const DOOR: DVec3 = DVec3::new(HALF_WIDTH, 0.6, 0.0);
/// The share of the car's velocity that spray and flames keep.
const INHERITED_VELOCITY: f32 = 0.97;

/// Advances the particles by a tick, and emits that tick's.
pub fn update(particles: &mut Particles, own: CarRef) {
    particles.advance();

    let car: &Car = own.get();
    let place = |point: DVec3, side: f64| place_on(car, point, side);
    let velocity = Vec3::NEG_Z * car.speed as f32;
    let trailing_velocity = velocity * INHERITED_VELOCITY;

    let is_spray_due = own.race.tick().is_multiple_of(SPRAY_INTERVAL_TICKS);
    for side in Side::BOTH.map(Side::sign) {
        if is_spray_due && let Some(kind) = spray(car, own.input()) {
            particles.emit(kind, place(REAR_WHEEL, side), trailing_velocity);
        }
        if car.is_boosting {
            particles.emit(&FLAME, place(EXHAUST, side), trailing_velocity);
        }
    }

    for event in own.events() {
        match event {
            EventKind::Hit { side, speed } => {
                particles.emit_sparks(&SPARKS, speed, place(DOOR, side), velocity);
            }
            EventKind::Crash => {
                particles.emit_burst(CRASH_SPARKS, &SPARK, place(DVec3::Y, 0.0), velocity);
            }
            _ => {}
        }
    }
}

/// Where a point of the car's right side is among its particles. `side` is -1 for the left, 1 for the right and 0 for
/// the middle.
pub(super) fn place_on(car: &Car, point: DVec3, side: f64) -> Vec3 {
    let mut pose = car.pose();
    pose.position.z = 0.0;
    pose.to_world(point.with_x(point.x * side)).as_vec3()
}

fn spray(car: &Car, input: Input) -> Option<&'static PuffKind> {
    let is_sliding =
        car.drift.is_on() || car.crash.is_some() || TRACTION.is_spinning(car.speed, input);
    let ground = if car.is_on_verge {
        Ground::Dirt
    } else {
        Ground::Tarmac
    };
    SPRAY.thrown(ground, car.speed, is_sliding)
}
