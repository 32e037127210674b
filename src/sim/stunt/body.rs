//! Moves the car's body, a cluster of balls, in steps too short to pass through anything.

use bevy::math::{DMat3, DQuat, DVec3};
use fearless_simd::Simd;

use super::{
    car::{Car, INERTIA, Knock},
    wheels::MAGNET_REACH,
};
use crate::{
    content::stunt::tuning::Tuning,
    sim::TICK_SECONDS,
    world::stunt::{
        bins::Region,
        collision::{Nearby, Surroundings, Touch},
    },
};

pub const RADIUS: f64 = 0.52;
pub const BALLS: [DVec3; 6] = [
    DVec3::new(-0.5, 0.05, -1.45),
    DVec3::new(0.5, 0.05, -1.45),
    DVec3::new(-0.5, 0.05, 1.45),
    DVec3::new(0.5, 0.05, 1.45),
    DVec3::new(-0.5, 0.05, 0.0),
    DVec3::new(0.5, 0.05, 0.0),
];
/// The longest step. With the spin's share, a ball's middle cannot cross a surface in one.
const MAX_STEP: f64 = 0.36;
const MAX_SPEED: f64 = 130.0;
const MAX_SPIN: f64 = 10.0;
/// A surface is a wall if the cosine between it and the car's roof is under this.
const WALL_COSINE: f64 = 0.55;

/// Finds all that the wheels and the body can touch in this tick.
#[inline(always)]
pub fn gather_surroundings<S: Simd>(car: &Car, axes: &DMat3, near: &mut Surroundings<S>) {
    let top = BALLS[0].y + RADIUS;
    let half = DVec3::new(1.05, (top + MAGNET_REACH) / 2.0, 2.0);
    let travel = car.velocity * (TICK_SECONDS / 2.0);
    let centre = car.pose.position + axes.y_axis * (top - half.y) + travel;
    // The margin covers a bounce, which may send the car any way.
    near.gather(centre, axes.abs() * half + travel.abs() + 0.3);
}

#[inline(always)]
pub fn sweep<S: Simd>(car: &mut Car, near: &Surroundings<S>, tuning: &Tuning) {
    car.velocity = car.velocity.clamp_length_max(MAX_SPEED);
    car.spin = car.spin.clamp_length_max(MAX_SPIN);
    car.knock = None;
    let speed = car.velocity.length();
    let steps = (speed * TICK_SECONDS / MAX_STEP) as u32 + 1;
    let seconds = TICK_SECONDS / f64::from(steps);
    let mut close = Nearby::default();
    for _ in 0..steps {
        let start = car.pose.position;
        let half_turn = car.spin * (seconds / 2.0);
        car.pose.position += car.velocity * seconds;
        car.pose.rotation = (DQuat::from_xyzw(half_turn.x, half_turn.y, half_turn.z, 1.0)
            * car.pose.rotation)
            .normalize();
        let axes = DMat3::from_quat(car.pose.rotation);
        let arms = [
            axes.x_axis * BALLS[0].x,
            axes.z_axis * BALLS[0].z,
            DVec3::ZERO,
        ];
        let body = |car: &Car| Region {
            centre: car.pose.position + axes.y_axis * BALLS[0].y,
            arms,
            radius: RADIUS,
        };
        near.sift(&body(car), &mut close);
        if close.is_empty() {
            continue;
        }
        let mut balls = BALLS;
        balls.iter_mut().for_each(|ball| *ball = axes * *ball);
        let mut may_touch = close.may_touch(near.simd, car.pose.position, &balls, RADIUS);
        for (number, arm) in balls.into_iter().enumerate() {
            if may_touch >> number & 1 == 1
                && let Some(touch) = close.ball(car.pose.position + arm, RADIUS)
            {
                rebound(car, &axes, arm, &touch, tuning);
                near.sift(&body(car), &mut close);
                may_touch = u64::MAX;
            }
        }
        keep_out_of_solids(car, start, near);
    }
    // A bend in the road turns the car's path, and should not also act as a brake.
    if car.grounded_ticks > 8 && car.knock.is_some_and(|knock| !knock.is_wall) {
        let left = car.velocity.length().max(1.0);
        car.velocity *= 1.0 + tuning.suspension.carry * (speed / left - 1.0).clamp(0.0, 0.5);
    }
}

/// The last defence, for when the balls are squeezed or a thin edge slips between them.
#[inline(always)]
fn keep_out_of_solids<S: Simd>(car: &mut Car, start: DVec3, near: &Surroundings<S>) {
    const SKIN: f64 = 0.05;
    let (direction, length) = (car.pose.position - start).normalize_and_length();
    if let Some(touch) = near.ray(start, direction, length + SKIN) {
        car.pose.position = start;
        car.velocity -= touch.normal * car.velocity.dot(touch.normal).min(0.0);
    }
}

fn rebound(car: &mut Car, axes: &DMat3, arm: DVec3, touch: &Touch, tuning: &Tuning) {
    let normal = touch.normal;
    let uprightness = normal.dot(axes.y_axis);
    let is_wall = uprightness.abs() < WALL_COSINE && (car.grounded_ticks > 0 || normal.y < 0.7);
    let arm = arm - normal * RADIUS;
    car.pose.position += normal * touch.distance;
    let speed = -(if is_wall {
        car.velocity
    } else {
        car.velocity + car.spin.cross(arm)
    })
    .dot(normal);
    if speed <= 0.0 {
        return;
    }
    if is_wall {
        glance(car, axes, normal, speed, tuning);
    } else {
        car.kick(
            normal * (speed / (1.0 + arm.cross(normal).length_squared() / INERTIA)),
            arm,
        );
        if uprightness < WALL_COSINE {
            scrape(car, normal, 0.5 * speed);
        }
    }
    if car
        .knock
        .is_none_or(|knock| (is_wall, speed) > (knock.is_wall, knock.speed))
    {
        car.knock = Some(Knock {
            at: car.pose.position + arm,
            speed,
            is_wall,
        });
    }
}

/// A wall acts at the car's middle, so it never spins it, and then turns the nose to run along it.
fn glance(car: &mut Car, axes: &DMat3, normal: DVec3, speed: f64, tuning: &Tuning) {
    car.velocity += normal * (speed * (1.0 + tuning.walls.bounce));
    scrape(car, normal, tuning.walls.friction * speed);
    let wanted = car.tyres.hit_wall(
        speed,
        normal.dot(axes.z_axis),
        -car.velocity.dot(axes.z_axis),
        tuning.chassis(),
    );
    if wanted > 0.0 {
        let away = axes.y_axis * -normal.dot(axes.x_axis).signum();
        car.spin += away * (wanted - car.spin.dot(away)).max(0.0);
    }
}

fn scrape(car: &mut Car, normal: DVec3, loss: f64) {
    let along = car.velocity.reject_from_normalized(normal);
    car.velocity += along.move_towards(DVec3::ZERO, loss) - along;
}

/// A car that has lain on its roof or side for a moment hops back on to its wheels.
pub fn right_if_stranded(car: &mut Car, axes: &DMat3, tuning: &Tuning) {
    let is_stranded = axes.y_axis.y < 0.5
        && car.velocity.length_squared() < 64.0
        && !car.is_on(crate::content::stunt::block::Material::Magnet);
    if !is_stranded {
        car.stranded_ticks = 0;
    } else if car.knock.is_some() {
        car.stranded_ticks += 1;
    }
    if car.stranded_ticks > 40 {
        car.stranded_ticks = 0;
        car.velocity.y = (2.0 * tuning.gravity * 2.2).sqrt();
        car.spin =
            axes.y_axis.cross(DVec3::Y).normalize_or(axes.z_axis) * (4.5 * (1.0 - axes.y_axis.y));
    }
}
