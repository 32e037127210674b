//! Adds a town's loose props to its view: standing or flying, with their debris and their spouts.
//!
//! It all follows from the race's state, so it has no history.

use bevy::math::{Vec2, Vec3, Vec3Swizzles};

use super::{ModelInstance, View};
use crate::{
    content::Colour,
    scene::Moment,
    sim::{
        Race, TICK_SECONDS,
        city::scatter::{RANGE_METRES, Scattered, Struck},
        planar::{forward, lift},
    },
    world::{city::loose::StandingProp, rng::Rng},
};

/// A prop is seen from this far, plus so many of its own widths, up to a limit.
const SIGHT_METRES: f32 = 50.0;
const SIGHT_WIDTHS: f32 = 16.0;
const MAX_SIGHT_METRES: f32 = RANGE_METRES as f32 - 10.0;
/// From there it grows to its full size over this distance, so that it does not pop in.
const GROWING_METRES: f32 = 15.0;
/// The most that a flying prop tilts, as a slope.
const MAX_TILT: f32 = 0.6;
/// A cube nearer to the camera than this would hide the road.
const MIN_CUBE_DEPTH: f32 = 2.0;
const GRAVITY: f32 = 18.0;

const DEBRIS_SECONDS: f32 = 1.3;
/// A prop throws this many bits, and this many more for each metre of its width.
const DEBRIS_BITS: f64 = 3.0;
const DEBRIS_BITS_PER_METRE: f64 = 5.0;
const MAX_DEBRIS_BITS: usize = 20;

const SPOUT_SECONDS: f32 = 15.0;
const SPOUT_DROPS: u32 = 22;
/// Each drop rises and falls for this long, and then starts again.
const DROP_SECONDS: f32 = 1.4;

pub(super) fn add(view: &mut View, race: &Race, moment: &Moment) {
    let town = view.town;
    let scattered = race.world.resource::<Scattered>();
    if scattered.slots.is_empty() {
        return;
    }
    let lag = moment.lag_seconds();
    for struck in scattered.slots.iter().flatten() {
        add_struck(view, struck, lag);
    }
    for (index, prop) in town
        .loose
        .near(view.eye.xz().as_dvec2(), MAX_SIGHT_METRES.into())
    {
        let model = model_of(
            view,
            prop,
            lift(prop.at).with_y(prop.height).as_vec3(),
            prop.heading,
        );
        if model.scale > 0.0 && !scattered.has(index) {
            view.add_model(model);
        }
    }
    // These go last, so that a full view drops them first.
    for struck in scattered.slots.iter().flatten() {
        let seconds = (f64::from(struck.age_ticks) * TICK_SECONDS - lag).max(0.0) as f32;
        add_debris(view, struck, seconds);
        add_spout(view, &town.loose.standing[struck.index], seconds);
    }
}

fn model_of(view: &View, prop: &StandingProp, position: Vec3, heading: f64) -> ModelInstance {
    let metres = position.xz().distance(view.eye.xz());
    let kind = &view.town.loose.kinds[prop.kind];
    let width = (kind.size.max_element() * prop.scale) as f32;
    let sight = (SIGHT_METRES + SIGHT_WIDTHS * width).min(MAX_SIGHT_METRES);
    let growth = ((sight - metres) / GROWING_METRES).clamp(0.0, 1.0);
    ModelInstance {
        position,
        scale: prop.scale as f32 * growth,
        ..ModelInstance::new(kind.figure, prop.at, forward(heading))
    }
}

fn add_struck(view: &mut View, struck: &Struck, lag_seconds: f64) {
    let prop = &view.town.loose.standing[struck.index];
    let body = &struck.body;
    let position = lift(body.position - body.velocity * lag_seconds).with_y(body.height);
    // The raycaster cannot turn a model over, so it rocks as it spins.
    let tilt = MAX_TILT * libm::sin(2.0 * (body.heading - prop.heading)) as f32;
    let model = model_of(view, prop, position.as_vec3(), body.heading);
    view.add_model(ModelInstance {
        slope: model.forward.perp() * tilt,
        ..model
    });
}

/// Bits in the prop's own colours, which fan out the way that it was hit.
fn add_debris(view: &mut View, struck: &Struck, seconds: f32) {
    if seconds > DEBRIS_SECONDS {
        return;
    }
    let town = view.town;
    let prop = &town.loose.standing[struck.index];
    let kind = &town.loose.kinds[prop.kind];
    let count = (DEBRIS_BITS + DEBRIS_BITS_PER_METRE * kind.size.max_element()) as usize;
    let thrown = lift(struck.first_velocity).as_vec3();
    let force = (thrown.length() / 20.0).min(1.0);

    let mut rng = Rng::new(struck.index as u64);
    for &colour in kind.debris.iter().cycle().take(count.min(MAX_DEBRIS_BITS)) {
        let scatter = Vec3::new(
            6.0 * rng.signed(),
            rng.between(4.0, 11.0),
            6.0 * rng.signed(),
        );
        let velocity = thrown * rng.between(0.5, 0.95) + scatter * force;
        let size = rng.between(0.14, 0.34) * (4.0 * (1.0 - seconds / DEBRIS_SECONDS)).min(1.0);
        add_cube(view, prop, velocity, seconds, size, colour);
    }
}

fn add_spout(view: &mut View, prop: &StandingProp, seconds: f32) {
    let Some(colour) = view.town.loose.kinds[prop.kind].spout else {
        return;
    };
    let pressure = ((SPOUT_SECONDS - seconds) / 3.0).min(1.0);
    if pressure <= 0.0 {
        return;
    }
    for drop in 0..SPOUT_DROPS {
        let clock = seconds / DROP_SECONDS - drop as f32 / SPOUT_DROPS as f32;
        if clock > 0.0 {
            let mut rng = Rng::new(u64::from(clock as u32 * SPOUT_DROPS + drop));
            let velocity = Vec3::new(rng.signed(), GRAVITY * DROP_SECONDS / 2.0, rng.signed());
            let age = clock.fract();
            let size = (0.3 + 0.9 * age * (1.0 - age)) * pressure;
            let colour = colour.lerp(Colour::WHITE, rng.unit());
            add_cube(
                view,
                prop,
                velocity * pressure,
                age * DROP_SECONDS,
                size,
                colour,
            );
        }
    }
}

/// A cube that was thrown from a prop's place so many seconds ago.
fn add_cube(
    view: &mut View,
    from: &StandingProp,
    velocity: Vec3,
    seconds: f32,
    size: f32,
    colour: Colour,
) {
    let rise = (velocity.y - GRAVITY * seconds / 2.0) * seconds;
    let at = from.at.as_vec2() + velocity.xz() * seconds;
    if (at - view.eye.xz()).dot(view.forward) > MIN_CUBE_DEPTH {
        let turned = Vec2::from_angle(velocity.x + velocity.y * seconds);
        view.add_model(ModelInstance {
            scale: size,
            glow: Some(colour),
            ..ModelInstance::new(view.town.puff, at.as_dvec2(), turned.as_dvec2())
                .at_height(from.height as f32 + (rise + 0.4).max(0.0))
        });
    }
}
