//! A cab's or a kart's particles, skid marks, lean and shake. In the classic picture a particle is a
//! small cube. A skid mark is a row of round decals.

use std::collections::VecDeque;

use bevy::math::{Vec2, Vec3, Vec3Swizzles, ops};

use super::{Animation, Cloud, ModelInstance, Pool, PoolStyle, View, cars::animation_of};
use crate::{
    content::planar::{Ground, Tuning},
    scene::{
        Moment,
        interpolation::damp,
        particles::{
            Particles, Sparks,
            kinds::{DEBRIS, DUST, FLAME, SPARK},
            push_bounded,
        },
        tyres::{GroundMotion, RearAxle, SprayTable, Traction},
    },
    sim::{
        CarRef, TICK_SECONDS,
        kart::Kart,
        planar::{Car, lift},
    },
    world::{
        animation::Driving,
        city::{Town, cells::cell_of},
    },
};

const TRACTION: Traction = Traction {
    skid_speed: 4.0,
    max_slip: 0.22,
    lock_speed: 9.0,
    locks_in_reverse: false,
    ..Traction::PERFECT
};
const REAR_AXLE: RearAxle = RearAxle {
    behind: 0.34,
    half_track: 0.42,
};
const SPARKS: Sparks = Sparks {
    kind: &SPARK,
    base_count: 0,
    max_extra: 12,
    inherited_velocity: 1.0,
};
const CHIPS: Sparks = Sparks {
    kind: &DEBRIS,
    max_extra: 8,
    ..SPARKS
};
const SPARK_HEIGHT: f32 = 0.5;

const SPRAY_INTERVAL_TICKS: u32 = 4;
const SPRAY_HEIGHT: f32 = 0.1;
const SPRAY_INHERITED_VELOCITY: f32 = 0.85;

const SKID_INTERVAL_TICKS: u32 = 2;
const MAX_SKIDS: usize = 120;
const SKID_RADIUS: f32 = 0.3;
const SKID_STRENGTH: f32 = 0.35;

/// Only this many of the newest puffs are drawn.
const MAX_CUBES: usize = 60;
/// A cube nearer to the camera than this would hide the road.
const MIN_CUBE_DEPTH: f32 = 2.0;
/// A puff that grows beyond this radius is drawn no larger.
const MAX_CUBE_RADIUS: f32 = 0.35;
/// A cube's scale, for each metre of its puff's radius and of the car's length.
const CUBE_SCALE: f32 = 0.28;
/// A puff beyond this radius is smoke, and translucent.
const SMOKE_RADIUS: f32 = 0.25;
/// How far a cube turns in its life, in radians.
const CUBE_SPIN: f32 = 3.0;
/// A cloud's radius, for each metre of its puff's radius and of the car's length.
const CLOUD_SCALE: f32 = 0.36;

/// The rates at which the front wheels and the body follow the driving, and at which a shake dies away, in 1/s.
const STEER_RATE: f64 = 16.0;
const ROLL_RATE: f64 = 8.0;
const SHAKE_RATE: f64 = 7.0;
/// How far the eye shakes for each m/s of a hit or a landing, and at most, in metres.
const SHAKE_PER_SPEED: f64 = 0.008;
const MAX_SHAKE: f64 = 0.14;
/// A hit or a landing that is gentler than this is not felt, in m/s.
const GENTLE_SPEED: f64 = 3.0;
const LANDING_PUFFS: u32 = 5;

#[derive(Clone)]
pub struct Effects {
    particles: Particles,
    /// Oldest first.
    skids: VecDeque<Vec2>,
    /// How far the car has rolled forwards, in metres.
    rolled: f64,
    steer: f64,
    roll: f64,
    /// In metres.
    shake: f64,
}

impl Default for Effects {
    fn default() -> Self {
        Self {
            particles: Particles::default(),
            skids: VecDeque::with_capacity(MAX_SKIDS),
            rolled: 0.0,
            steer: 0.0,
            roll: 0.0,
            shake: 0.0,
        }
    }
}

/// Maps let sand, shallows and the like drive as grass. The floor's colour tells which of them a car is on.
fn seeming_ground(car: &Car, town: &Town) -> Ground {
    if car.ground != Ground::Grass {
        return car.ground;
    }
    let floor = &town.geometry.floor;
    let colour = floor.plain_colour(cell_of(car.position.as_vec2()));
    let [red, green, blue] = colour.to_array();
    if colour.min_element() > 0.75 {
        Ground::Snow
    } else if blue > 1.3 * red && blue > 0.8 * green {
        Ground::Water
    } else if green > red.max(blue) {
        Ground::Grass
    } else {
        Ground::Dirt
    }
}

impl Effects {
    pub fn update(&mut self, own: CarRef, tuning: &Tuning, town: &Town) {
        self.particles.advance();

        let car: &Car = own.get();
        let tick = own.race.tick();
        let height = car.height as f32;
        let velocity = lift(car.velocity).as_vec3();
        let motion = GroundMotion::of_planar(car);
        let is_sliding = !car.is_flying && TRACTION.is_sliding(motion, own.input());
        // Smoke would hide the sparks that tell a drift's stage.
        let has_sparks = own.try_get::<Kart>().is_some_and(|kart| kart.stage > 0);
        let spray = if has_sparks || car.is_flying {
            None
        } else if car.tyres.boost_seconds > 0.0 {
            Some(&FLAME)
        } else {
            SprayTable::CLOSE_UP.thrown(seeming_ground(car, town), motion.speed, is_sliding)
        };

        for wheel in REAR_AXLE.wheels(car, tuning) {
            if let Some(kind) = spray
                && tick.is_multiple_of(SPRAY_INTERVAL_TICKS)
            {
                let position = lift(wheel).as_vec3().with_y(height + SPRAY_HEIGHT);
                self.particles
                    .emit(kind, position, velocity * SPRAY_INHERITED_VELOCITY);
            }
            if car.landing > GENTLE_SPEED {
                let position = lift(wheel).as_vec3().with_y(height + SPRAY_HEIGHT);
                self.particles.emit_burst(
                    LANDING_PUFFS,
                    &DUST,
                    position,
                    velocity * SPRAY_INHERITED_VELOCITY,
                );
            }
            // Decals lie only on the floor.
            if is_sliding && height == 0.0 && tick.is_multiple_of(SKID_INTERVAL_TICKS) {
                push_bounded(&mut self.skids, wheel.as_vec2(), MAX_SKIDS);
            }
        }

        let nose = lift(car.position + car.forward())
            .as_vec3()
            .with_y(height + SPARK_HEIGHT);
        self.particles
            .emit_sparks(&SPARKS, car.knock, nose, velocity);
        if car.knock > GENTLE_SPEED {
            self.particles
                .emit_sparks(&CHIPS, car.knock, nose, velocity);
        }
        self.follow_driving(own, car);
    }

    fn follow_driving(&mut self, own: CarRef, car: &Car) {
        let unsmoothed = animation_of(car.velocity.length(), car.yaw_rate, 0.0);
        self.rolled += car.velocity.dot(car.forward()) * TICK_SECONDS;
        self.steer = damp(self.steer, own.input().steer(), STEER_RATE);
        self.roll = damp(self.roll, unsmoothed.roll.into(), ROLL_RATE);

        let jolt = SHAKE_PER_SPEED * (car.knock.max(car.landing) - GENTLE_SPEED);
        self.shake = damp(self.shake, 0.0, SHAKE_RATE).max(jolt.min(MAX_SHAKE));
    }

    pub fn own_animation(&self, own: CarRef, moment: &Moment) -> Animation {
        let car: &Car = own.get();
        let metres = self.rolled - car.velocity.dot(car.forward()) * moment.lag_seconds();
        Animation {
            clock: None,
            driving: Driving {
                metres: metres as f32,
                steer: self.steer as f32,
            },
            roll: self.roll as f32,
        }
    }

    /// How far a hit has thrown the eye at this time.
    pub fn shake(&self, seconds: f32) -> Vec3 {
        /// Along each axis, in radians a second.
        const RATES: Vec3 = Vec3::new(61.0, 83.0, 47.0);
        (RATES * seconds).map(ops::sin) * self.shake as f32
    }

    /// Adds the newest first, so that a full view drops the oldest.
    pub fn add_to(&self, view: &mut View) {
        let town = view.town;
        let light = town.geometry.floor.light(view.eye.xz());
        let car_length = town.tuning.body.length as f32;

        for puff in self.particles.puffs.iter().rev().take(MAX_CUBES) {
            let depth = (puff.position - view.eye).xz().dot(view.forward);
            if depth > MIN_CUBE_DEPTH {
                let (colour, radius, opacity) = puff.look(light);
                view.add_model(ModelInstance {
                    figure: town.puff,
                    position: puff.position,
                    forward: Vec2::from_angle(puff.age * CUBE_SPIN),
                    scale: radius.min(MAX_CUBE_RADIUS) * CUBE_SCALE * car_length * puff.fade(),
                    slope: Vec2::ZERO,
                    glow: Some(colour),
                    is_ghost: radius > SMOKE_RADIUS,
                    animation: Animation::default(),
                    cloud: (puff.kind.end_radius > SMOKE_RADIUS).then_some(Cloud {
                        radius: radius * CLOUD_SCALE * car_length,
                        opacity,
                    }),
                });
            }
        }

        for &at in self.skids.iter().rev() {
            view.add_decal(Pool {
                at,
                radius: SKID_RADIUS,
                style: PoolStyle::Shade,
                strength: SKID_STRENGTH,
            });
        }
    }
}
