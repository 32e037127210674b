//! Adds cars to a town's view, with their shadows and headlights.

use bevy::math::{DVec2, Vec2, Vec3Swizzles};

use super::{Animation, ModelInstance, Pool, PoolStyle, View, karts};
use crate::{
    content::Colour,
    scene::{Moment, ghost::GHOST_OVERLAP_METRES},
    sim::{
        CarRef, Pose,
        planar::{Car, forward, heading_of},
    },
    world::animation::Driving,
};

// A car on the player's tail fades and then goes, so that it never hides the player. In car lengths.
const FADED_LENGTHS_BEHIND: f64 = 0.75;
const HIDDEN_LENGTHS_BEHIND: f64 = 0.95;

const GHOST_COLOUR: Colour = Colour::hex(0x80e0ff);

const SHADOW_STRENGTH: f32 = 0.5;
/// A shadow's radius, in half widths of its car.
const SHADOW_RADIUS: f32 = 1.5;
/// The least distance of each of a car's two shadows from its middle.
const MIN_SHADOW_OFFSET: f32 = 0.2;
/// A car that is higher than this has left the floor, where its headlights' pools lie.
const LIFTED_METRES: f32 = 0.4;
const HEADLIGHT_STRENGTH: f32 = 0.45;

/// One circle of a car's light on the road.
pub struct Headlight {
    /// In metres from the car's nose.
    ahead: f32,
    radius: f32,
}

const fn headlight(ahead: f32, radius: f32) -> Headlight {
    Headlight { ahead, radius }
}

const PLAYER_HEADLIGHTS: &[Headlight] = &[
    headlight(3.0, 3.0),
    headlight(7.0, 4.5),
    headlight(12.0, 6.0),
];
const RIVAL_HEADLIGHTS: &[Headlight] = &[headlight(2.0, 1.8)];
pub const TRAFFIC_HEADLIGHTS: &[Headlight] = &[headlight(3.5, 3.5)];

/// Adds the players and the rivals. `facing` is the direction of the game's own camera.
pub(super) fn add_racers(
    view: &mut View,
    own: CarRef,
    moment: &Moment,
    facing: DVec2,
    own_animation: Animation,
) {
    if !moment.bonnet_camera {
        let mut model = racer_model(view, own, moment);
        model.animation = own_animation;
        add_racer(view, own, model);
    }

    let own_position = position_at(own, moment);
    for racer in own.others() {
        let mut model = racer_model(view, racer, moment);
        if moment.camera.is_none() {
            let metres_behind = (own_position - position_at(racer, moment)).dot(facing);
            let lengths_behind = metres_behind / view.town.tuning.body.length;
            if lengths_behind > HIDDEN_LENGTHS_BEHIND {
                continue;
            }
            model.is_ghost = lengths_behind > FADED_LENGTHS_BEHIND;
        }
        add_racer(view, racer, model);
    }
}

fn racer_model(view: &View, racer: CarRef, moment: &Moment) -> ModelInstance {
    let figures = view.town.racers[racer.entrant_index()];
    let figure = figures[usize::from(racer.input().is_braking())];
    let car: &Car = racer.get();
    let heading = car.heading - car.yaw_rate * moment.lag_seconds();
    let heading = heading + karts::spin_angle(racer);
    let position = racer.motion().position_at(moment.share);
    ModelInstance {
        slope: slope_of(&racer.motion().pose),
        animation: animation_of(car.velocity.length(), car.yaw_rate, moment.seconds),
        ..ModelInstance::new(figure, position.xz(), forward(heading))
            .at_height(position.y as f32 + karts::hop_height(racer))
    }
}

/// The pose of a car of which only this moment is known. Its wheels turn at one rate whenever it moves.
pub(super) fn animation_of(speed: f64, yaw_rate: f64, seconds: f32) -> Animation {
    const WHEEL_SPEED: f32 = 7.0;
    const MIN_ROLLING_SPEED: f64 = 0.5;
    /// In radians a second.
    const YAW_RATE_AT_FULL_LOCK: f64 = 1.6;
    /// In radians, for each m/s² of cornering.
    const ROLL_PER_ACCELERATION: f64 = 0.003;
    const MAX_ROLL: f64 = 0.075;

    Animation {
        clock: None,
        driving: Driving {
            metres: if speed > MIN_ROLLING_SPEED {
                WHEEL_SPEED * seconds
            } else {
                0.0
            },
            steer: (yaw_rate / YAW_RATE_AT_FULL_LOCK).clamp(-1.0, 1.0) as f32,
        },
        roll: (speed * yaw_rate * ROLL_PER_ACCELERATION).clamp(-MAX_ROLL, MAX_ROLL) as f32,
    }
}

/// The slope that a car's base has, from its pitch.
fn slope_of(pose: &Pose) -> Vec2 {
    let nose = pose.forward();
    (nose.xz() * nose.y).as_vec2()
}

fn add_racer(view: &mut View, racer: CarRef, model: ModelInstance) {
    let headlights = if racer.is_player() {
        PLAYER_HEADLIGHTS
    } else {
        RIVAL_HEADLIGHTS
    };
    add_car(view, model, headlights);
    karts::adorn(view, racer, &model);
}

pub(super) fn add_ghosts(view: &mut View, own: CarRef, moment: &Moment) {
    let [figure, _braking] = view.town.racers[0];
    let own_position = position_at(own, moment);
    for ghost in &moment.ghosts {
        let position = ghost.position.xz();
        if position.distance(own_position) > GHOST_OVERLAP_METRES {
            let heading = heading_of(ghost.forward().xz());
            view.add_model(ModelInstance {
                glow: Some(GHOST_COLOUR),
                is_ghost: true,
                slope: slope_of(ghost),
                ..ModelInstance::new(figure, position, forward(heading))
                    .at_height(ghost.position.y as f32)
            });
        }
    }
}

/// Adds a car, a round shadow under each of its ends, and its headlights.
pub fn add_car(view: &mut View, mut car: ModelInstance, headlights: &[Headlight]) {
    // Traffic has no height of its own, so here it is lifted over any hump in its street.
    if car.position.y == 0.0 && view.town.geometry.has_decks() {
        let floor = (view.town.geometry).floor_under(car.position.xz().as_dvec2(), 0.0);
        car.position.y = floor.height as f32;
        car.slope = floor.slope.as_vec2();
    }
    let [min, max] = view.town.geometry.figures[usize::from(car.figure)].outline;
    let [half_width, half_length] = ((max - min) / 2.0).to_array();
    let ahead_by = |metres: f32| car.position.xz() + car.forward * metres;

    add_raised_shadow(view, &car, 2.0 * half_length);
    let shadow_offset = (half_length - half_width).max(MIN_SHADOW_OFFSET);
    for offset in [-shadow_offset, shadow_offset] {
        view.add_decal(Pool {
            at: ahead_by(offset),
            radius: SHADOW_RADIUS * half_width,
            style: PoolStyle::Shade,
            strength: SHADOW_STRENGTH,
        });
    }
    for headlight in headlights.iter().filter(|_| car.position.y < LIFTED_METRES) {
        view.add_decal(Pool {
            at: ahead_by(half_length + headlight.ahead),
            radius: headlight.radius,
            style: PoolStyle::Light,
            strength: HEADLIGHT_STRENGTH * view.town.environment.lamps,
        });
    }
    view.add_model(car);
}

/// Decals lie only on the floor, so on a deck or a roof a shadow is a flat, translucent model.
fn add_raised_shadow(view: &mut View, car: &ModelInstance, length: f32) {
    /// The length of the shadow's model, less the margin by which it should show round a car.
    const MODEL_METRES: f32 = 2.5;
    /// It is this much further from the eye than its car, so that the car is painted over it.
    const SETBACK_METRES: f32 = 0.05;

    if car.position.y <= 0.0 {
        return;
    }
    let at = (car.position.xz() + view.forward * SETBACK_METRES).as_dvec2();
    let floor = view.town.geometry.floor_under(at, car.position.y.into());
    if floor.height > 0.0 {
        view.add_model(ModelInstance {
            scale: length / MODEL_METRES,
            slope: floor.slope.as_vec2(),
            is_ghost: true,
            ..ModelInstance::new(view.town.shadow, at, car.forward.as_dvec2())
                .at_height(floor.height as f32)
        });
    }
}

fn position_at(car: CarRef, moment: &Moment) -> DVec2 {
    car.motion().position_at(moment.share).xz()
}
