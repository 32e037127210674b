//! How a car meets movers: they bear its wheels, carry it along, shove its body and may crush it.
//!
//! Each contact is worked out as one with a still surface, at the car's velocity relative to the mover.

use arrayvec::ArrayVec;
use bevy::math::{DMat3, DVec3};

use super::{
    body::{self, BALLS, RADIUS},
    car::Car,
    wheels::WHEEL_REACH,
};
use crate::{
    content::stunt::tuning::Tuning,
    sim::TICK_SECONDS,
    world::stunt::{
        Track,
        collision::Touch,
        movers::{MoversAt, PosedMover},
    },
};

/// The car's body and its wheels' rays lie within this distance of its middle.
const CAR_RADIUS_METRES: f64 = 2.4;
/// A car and a mover cannot close by more than this in a tick.
const CLOSING_METRES: f64 = 2.6;
/// A car meets no more movers than this in one tick.
const MAX_NEAR: usize = 16;

/// A track's movers as a tick begins.
pub fn at_tick(track: &Track, tick: u32) -> MoversAt<'_> {
    track.movers_at(f64::from(tick) * TICK_SECONDS)
}

/// Whether the middle of one of the car's spheres is inside a mover. That happens only when
/// something else stops the car from getting out of the way.
pub fn is_crushed(car: &Car, movers: MoversAt) -> bool {
    let is_crushing = |mover: PosedMover| {
        BALLS.iter().any(|&ball| {
            let touch = mover.ball(car.pose.to_world(ball), RADIUS);
            touch.is_some_and(|touch| touch.distance > RADIUS)
        })
    };
    movers
        .around(car.pose.position, CAR_RADIUS_METRES)
        .any(is_crushing)
}

/// Whether the car stands on a mover.
pub fn is_carried(car: &Car, movers: MoversAt) -> bool {
    Carrier::of(car, movers).is_some()
}

/// The mover that is under the middle of a car.
pub(super) struct Carrier {
    /// How far below the car's middle it is.
    pub distance: f64,
    /// Its velocity there over the last tick, and over the coming one.
    pub last_velocity: DVec3,
    pub next_velocity: DVec3,
}

impl Carrier {
    pub fn of(car: &Car, movers: MoversAt) -> Option<Self> {
        let position = car.pose.position;
        let (touch, mover) = movers.ray(position, -car.pose.up(), WHEEL_REACH)?;
        Some(Self {
            distance: touch.distance,
            last_velocity: mover.velocity_at(position, -TICK_SECONDS),
            next_velocity: mover.velocity_at(position, TICK_SECONDS),
        })
    }
}

/// The movers that a car may touch in this tick, as they are when it begins.
#[derive(Default)]
pub(super) struct NearMovers<'a>(ArrayVec<PosedMover<'a>, MAX_NEAR>);

impl<'a> NearMovers<'a> {
    pub fn gather(&mut self, car: &Car, movers: MoversAt<'a>) {
        let position = car.pose.position;
        let reach = CAR_RADIUS_METRES + CLOSING_METRES;
        let near = movers
            .around(position, reach)
            .filter(|mover| mover.ball(position, reach).is_some());
        self.0.extend(near.take(MAX_NEAR));
    }

    #[inline(always)]
    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    /// In m/s.
    #[inline(always)]
    pub fn top_speed(&self) -> f64 {
        let speeds = self.0.iter().map(|posed| posed.mover.top_speed);
        speeds.fold(0.0, f64::max)
    }

    /// Replaces what each wheel's ray has hit with any mover that is nearer.
    pub fn cast_rays(
        &self,
        mounts: &[DVec3; 4],
        down: DVec3,
        reach: f64,
        touches: &mut [Option<Touch>; 4],
    ) {
        for mover in &self.0 {
            for (&mount, touch) in mounts.iter().zip(&mut *touches) {
                let reach = touch.map_or(reach, |touch| touch.distance);
                *touch = mover.ray(mount, down, reach).or(*touch);
            }
        }
    }

    /// Pushes the car's spheres out of the movers, as those are `seconds` into the tick.
    /// Returns whether any touched.
    pub fn shove(&self, car: &mut Car, seconds: f64, tuning: &Tuning) -> bool {
        let axes = DMat3::from_quat(car.pose.rotation);
        let mut has_touched = false;
        for at_start in &self.0 {
            let mover = at_start.mover.at(at_start.seconds + seconds);
            for ball in BALLS {
                let arm = axes * ball;
                let centre = car.pose.position + arm;
                if let Some(touch) = mover.ball(centre, RADIUS) {
                    let velocity = mover.velocity_at(centre, TICK_SECONDS);
                    car.velocity -= velocity;
                    body::resolve_contact(car, &axes, arm, &touch, tuning);
                    car.velocity += velocity;
                    has_touched = true;
                }
            }
        }
        has_touched
    }
}
