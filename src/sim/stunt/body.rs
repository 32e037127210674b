//! Moves the car's body, a cluster of spheres, by discrete collision detection in sub-steps.
//!
//! Each sub-step is too short to pass through anything. After it, each sphere that overlaps the
//! track is pushed out, and an impulse takes away the speed into the surface.
//!
//! A mover's shove is a sub-step of its own, as short as any other, and the track is tested after it.
//! So what stands still always has the last word, and no mover can push the car through it.

use bevy::math::{DMat3, DQuat, DVec3};
use fearless_simd::Simd;

use super::{
    car::{Car, INERTIA, Knock},
    movers::NearMovers,
    wheels::MAGNET_REACH,
};
use crate::{
    content::stunt::{block::Material, tuning::Tuning},
    sim::{TICK_SECONDS, ticks_in},
    world::stunt::{
        bins::Region,
        collision::{Nearby, Surroundings, Touch},
    },
};

/// The radius of each sphere.
pub const RADIUS: f64 = 0.52;
/// The centres of the spheres, in the car's own frame. The first is at a corner.
pub const BALLS: [DVec3; 6] = [
    DVec3::new(-0.5, 0.05, -1.45),
    DVec3::new(0.5, 0.05, -1.45),
    DVec3::new(-0.5, 0.05, 1.45),
    DVec3::new(0.5, 0.05, 1.45),
    DVec3::new(-0.5, 0.05, 0.0),
    DVec3::new(0.5, 0.05, 0.0),
];
/// The longest sub-step. With the spin's share, a sphere's centre cannot cross a surface in one.
const MAX_STEP_METRES: f64 = 0.36;
/// In m/s.
pub(super) const MAX_SPEED: f64 = 130.0;
/// In radians a second.
const MAX_SPIN: f64 = 10.0;
/// A surface is a wall if the cosine between its normal and the car's up is under this.
const WALL_COSINE: f64 = 0.55;
/// To a flying car, a surface whose normal rises this much is a floor, however the car is turned.
const FLOOR_NORMAL_Y: f64 = 0.7;
/// A car that has been on the ground for longer than this is driving, not landing.
const LANDING_TICKS: u32 = 8;
/// A car is stranded if its up rises less than this, and it is slower than this many m/s.
const STRANDED_UP_Y: f64 = 0.5;
const STRANDED_SPEED: f64 = 8.0;
/// The spin of the hop that rights a car from its side. From its roof it is twice that. In radians a second.
const RIGHTING_SPIN: f64 = 4.5;

/// The broad phase: finds all that the wheels and the body can touch in this tick.
#[inline(always)]
pub(super) fn gather_surroundings<S: Simd>(
    car: &Car,
    axes: &DMat3,
    movers: &NearMovers,
    near: &mut Surroundings<S>,
) {
    /// Covers a bounce, which may send the car any way.
    const MARGIN_METRES: f64 = 0.3;
    /// Covers a mover's shoves too.
    const SHOVED_MARGIN_METRES: f64 = 5.0;

    let margin = if movers.is_empty() {
        MARGIN_METRES
    } else {
        SHOVED_MARGIN_METRES
    };
    // A box from the roof down to the end of the wheels' rays, swept along the tick's travel.
    let roof = BALLS[0].y + RADIUS;
    let half_size = DVec3::new(1.05, (roof + MAGNET_REACH) / 2.0, 2.0);
    let half_travel = car.velocity * (TICK_SECONDS / 2.0);
    let centre = car.pose.position + axes.y_axis * (roof - half_size.y) + half_travel;
    near.gather(centre, axes.abs() * half_size + half_travel.abs() + margin);
}

/// Moves the car through one tick.
#[inline(always)]
pub(super) fn sweep<S: Simd>(
    car: &mut Car,
    near: &Surroundings<S>,
    movers: &NearMovers,
    tuning: &Tuning,
) {
    car.velocity = car.velocity.clamp_length_max(MAX_SPEED);
    car.spin = car.spin.clamp_length_max(MAX_SPIN);
    car.knock = None;

    let speed = car.velocity.length();
    // A mover may come the other way, and then send the car off at up to twice its own speed.
    let closing_speed = speed + 2.0 * movers.top_speed();
    let steps = (closing_speed * TICK_SECONDS / MAX_STEP_METRES) as u32 + 1;
    let seconds = TICK_SECONDS / f64::from(steps);
    let mut close = Nearby::default();
    for step in 1..steps + 1 {
        let start = car.pose.position;
        integrate(car, seconds);
        collide_with_track(car, start, near, &mut close, tuning);

        let start = car.pose.position;
        if !movers.is_empty() && movers.shove(car, seconds * f64::from(step), tuning) {
            car.pose.position = start.move_towards(car.pose.position, MAX_STEP_METRES);
            collide_with_track(car, start, near, &mut close, tuning);
        }
    }
    carry_speed(car, speed, tuning);
}

/// Pushes a car that has just moved from `start` out of all that stands still. `close` is working space.
#[inline(always)]
fn collide_with_track<'a, S: Simd>(
    car: &mut Car,
    start: DVec3,
    near: &Surroundings<'a, S>,
    close: &mut Nearby<'a>,
    tuning: &Tuning,
) {
    let axes = DMat3::from_quat(car.pose.rotation);
    near.broad_phase(&bounds(car, &axes), close);
    if close.is_empty() {
        return;
    }

    let mut half_axes = BALLS;
    for arm in &mut half_axes {
        *arm = axes * *arm;
    }
    // A bit for each sphere.
    let mut may_touch = close.may_touch(near.simd, car.pose.position, &half_axes, RADIUS);
    for (number, arm) in half_axes.into_iter().enumerate() {
        if may_touch >> number & 1 == 1
            && let Some(touch) = close.ball(car.pose.position + arm, RADIUS)
        {
            resolve_contact(car, &axes, arm, &touch, tuning);
            // That moved the car, so any of the other spheres may now touch.
            near.broad_phase(&bounds(car, &axes), close);
            may_touch = u64::MAX;
        }
    }
    keep_out_of_solids(car, start, near);
}

#[inline(always)]
fn integrate(car: &mut Car, seconds: f64) {
    let half_turn = car.spin * (seconds / 2.0);
    // The small-angle form of a rotation, which needs no sine.
    let turn = DQuat::from_xyzw(half_turn.x, half_turn.y, half_turn.z, 1.0);
    car.pose.position += car.velocity * seconds;
    car.pose.rotation = (turn * car.pose.rotation).normalize();
}

/// The rounded rectangle that holds all the spheres.
#[inline(always)]
fn bounds(car: &Car, axes: &DMat3) -> Region {
    let corner = BALLS[0];
    Region {
        centre: car.pose.position + axes.y_axis * corner.y,
        half_axes: [axes.x_axis * corner.x, axes.z_axis * corner.z, DVec3::ZERO],
        radius: RADIUS,
    }
}

/// The last defence, for when the spheres are squeezed or a thin edge slips between them.
#[inline(always)]
fn keep_out_of_solids<S: Simd>(car: &mut Car, start: DVec3, near: &Surroundings<S>) {
    const SKIN_METRES: f64 = 0.05;

    let (direction, length) = (car.pose.position - start).normalize_and_length();
    if let Some(touch) = near.ray(start, direction, length + SKIN_METRES) {
        car.pose.position = start;
        car.velocity -= touch.normal * car.velocity.dot(touch.normal).min(0.0);
    }
}

/// Gives back speed that bottoming out in a dip or a loop took, since a bend should not act as a brake.
#[inline(always)]
fn carry_speed(car: &mut Car, speed_before: f64, tuning: &Tuning) {
    let has_bottomed_out = car.knock.is_some_and(|knock| !knock.is_wall);
    if car.grounded_ticks > LANDING_TICKS && has_bottomed_out {
        let speed_left = car.velocity.length().max(1.0);
        let lost = (speed_before / speed_left - 1.0).clamp(0.0, 0.5);
        car.velocity *= 1.0 + tuning.suspension.carry * lost;
    }
}

/// Pushes the sphere at `sphere_arm` from the car's middle out of a surface, and applies the impulse.
pub(super) fn resolve_contact(
    car: &mut Car,
    axes: &DMat3,
    sphere_arm: DVec3,
    touch: &Touch,
    tuning: &Tuning,
) {
    let normal = touch.normal;
    let uprightness = normal.dot(axes.y_axis);
    let is_landing = car.grounded_ticks == 0 && normal.y >= FLOOR_NORMAL_Y;
    let is_wall = uprightness.abs() < WALL_COSINE && !is_landing;
    let arm = sphere_arm - normal * RADIUS;
    car.pose.position += normal * touch.distance;

    let contact_velocity = if is_wall {
        car.velocity
    } else {
        car.velocity + car.spin.cross(arm)
    };
    let speed = -contact_velocity.dot(normal);
    if speed <= 0.0 {
        return;
    }

    if is_wall {
        glance_off_wall(car, axes, normal, speed, tuning);
    } else {
        let inverse_mass = 1.0 + arm.cross(normal).length_squared() / INERTIA;
        car.apply_impulse(normal * (speed / inverse_mass), arm);
        let is_on_roof_or_side = uprightness < WALL_COSINE;
        if is_on_roof_or_side {
            apply_friction(car, normal, tuning.recovery.roof_friction * speed);
        }
    }

    let knock = Knock {
        at: car.pose.position + arm,
        speed,
        is_wall,
    };
    if car.knock.is_none_or(|earlier| knock.outranks(&earlier)) {
        car.knock = Some(knock);
    }
}

/// A wall acts at the car's middle, so it never spins it, and then turns the nose to run along it.
fn glance_off_wall(car: &mut Car, axes: &DMat3, normal: DVec3, speed: f64, tuning: &Tuning) {
    car.velocity += normal * (speed * (1.0 + tuning.walls.bounce));
    apply_friction(car, normal, tuning.walls.friction * speed);

    let nose_in = normal.dot(axes.z_axis);
    let forward_speed = -car.velocity.dot(axes.z_axis);
    let yaw_rate = car
        .tyres
        .hit_wall(speed, nose_in, forward_speed, tuning.chassis());
    if yaw_rate > 0.0 {
        let away = axes.y_axis * -normal.dot(axes.x_axis).signum();
        car.spin += away * (yaw_rate - car.spin.dot(away)).max(0.0);
    }
}

/// Takes up to `loss` from the car's speed along a surface.
fn apply_friction(car: &mut Car, normal: DVec3, loss: f64) {
    let along = car.velocity.reject_from_normalized(normal);
    car.velocity += along.move_towards(DVec3::ZERO, loss) - along;
}

/// A car that has lain on its roof or side for a moment hops back on to its wheels.
pub fn right_if_stranded(car: &mut Car, axes: &DMat3, tuning: &Tuning) {
    let up = axes.y_axis;
    let is_stranded = up.y < STRANDED_UP_Y
        && car.velocity.length_squared() < STRANDED_SPEED * STRANDED_SPEED
        && !car.is_on(Material::Magnet);
    if !is_stranded {
        car.stranded_ticks = 0;
        return;
    }

    if car.knock.is_some() {
        car.stranded_ticks += 1;
    }
    let recovery = &tuning.recovery;
    if car.stranded_ticks > ticks_in(recovery.stranded_seconds) {
        let axis = up.cross(DVec3::Y).normalize_or(axes.z_axis);
        car.stranded_ticks = 0;
        car.velocity.y = (2.0 * tuning.gravity * recovery.hop_metres).sqrt();
        car.spin = axis * (RIGHTING_SPIN * (1.0 - up.y));
    }
}
