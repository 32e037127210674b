//! A computer driver's plan: a racing line within the route, and a speed for each point of it.

use bevy::math::DVec3;

use super::Skill;
use crate::{
    content::tuning::Chassis,
    sim::KMH,
    world::route::{Route, SPACING},
};

/// The speed of a point that nothing limits.
const FLAT_OUT_KMH: f64 = 500.0;

#[derive(Clone, Copy, Debug)]
pub struct LinePoint {
    pub position: DVec3,
    pub forward: DVec3,
    /// The bend within the road's surface, in radians a metre, positive to the right.
    pub curvature: f64,
    pub speed: f64,
}

/// `grip` gives the surface's grip at each point that is not in the air.
/// The line keeps `margin` metres from the edges.
pub fn plan(
    route: &Route,
    tuning: Chassis,
    grip: impl Fn(usize) -> Option<f64>,
    margin: f64,
    skill: Skill,
) -> Vec<LinePoint> {
    along(route, &smooth(route, margin), tuning, grip, skill)
}

/// As [`plan`], for a path that has been smoothed already.
pub fn along(
    route: &Route,
    path: &[DVec3],
    tuning: Chassis,
    grip: impl Fn(usize) -> Option<f64>,
    skill: Skill,
) -> Vec<LinePoint> {
    let mut line: Vec<LinePoint> = (0..path.len())
        .map(|index| at_cornering_speed(route, path, index, tuning, grip(index), skill))
        .collect();

    // Work backwards, so as to brake in time. The second pass carries that over the start line.
    for _ in 0..2 {
        for index in (0..line.len()).rev() {
            let next_speed = line[route.ahead(index, 1)].speed;
            let point = &mut line[index];
            // Less of the brakes can be used in a bend.
            let cornering =
                (point.curvature.abs() * point.speed * point.speed / tuning.steering.grip).min(1.0);
            let braking = tuning.engine.braking
                * grip(index).unwrap_or(0.0)
                * (0.75 - 0.45 * cornering)
                * skill.daring;
            point.speed = point
                .speed
                .min((next_speed * next_speed + 2.0 * braking * SPACING).sqrt());
        }
    }
    line
}

/// One point of the line, at the most speed that its own bend allows.
fn at_cornering_speed(
    route: &Route,
    path: &[DVec3],
    index: usize,
    tuning: Chassis,
    grip: Option<f64>,
    skill: Skill,
) -> LinePoint {
    let waypoint = &route.points[index];
    let [behind, here, ahead] = [-3, 0, 3].map(|step| path[route.ahead(index, step)]);
    let forward = (ahead - behind).normalize_or(DVec3::NEG_Z);
    let turn = match (
        (ahead - here).try_normalize(),
        (here - behind).try_normalize(),
    ) {
        (Some(after), Some(before)) => after - before,
        _ => DVec3::ZERO,
    };
    let curvature =
        turn.dot(forward.cross(waypoint.up)) * 2.0 / ahead.distance(behind).max(SPACING);

    let full_grip = if skill.drifts {
        tuning.drift.grip * 0.9
    } else {
        tuning.steering.grip
    };
    let mut acceleration = grip.map_or(f64::MAX, |grip| grip * full_grip * skill.daring);
    // Slowing down upside down would be worse than any corner.
    if waypoint.up.y < 0.3 {
        acceleration = acceleration.max(tuning.steering.grip);
    }
    let speed_limit = waypoint.pace_kmh.unwrap_or(FLAT_OUT_KMH) / KMH;
    LinePoint {
        position: here,
        forward,
        curvature,
        speed: (acceleration / curvature.abs().max(1e-5))
            .sqrt()
            .min(speed_limit),
    }
}

/// Pulls the path as straight as the road allows, by relaxation: first over long reaches, and
/// then over short ones.
pub fn smooth(route: &Route, margin: f64) -> Vec<DVec3> {
    const PASSES_PER_REACH: usize = 24;

    let room = room(route, margin);
    let rights: Vec<DVec3> = (0..room.len())
        .map(|index| route.forward(index).cross(route.points[index].up))
        .collect();
    let mut path: Vec<DVec3> = route.points.iter().map(|point| point.position).collect();
    for reach in [12, 8, 5, 3, 2, 1] {
        for _ in 0..PASSES_PER_REACH {
            for index in 0..path.len() {
                let neighbour = |step: isize| path[route.ahead(index, step * reach)];
                // On the cubic through its four neighbours.
                let smoothest =
                    ((neighbour(-1) + neighbour(1)) * 4.0 - neighbour(-2) - neighbour(2)) / 6.0;
                let middle = route.points[index].position;
                let offset = (path[index].lerp(smoothest, 0.6) - middle).dot(rights[index]);
                path[index] = middle + rights[index] * offset.clamp(-room[index], room[index]);
            }
        }
    }
    path
}

/// How far from the middle the line may run at each point. Jumps, loops and walls are taken down the middle.
fn room(route: &Route, margin: f64) -> Vec<f64> {
    /// The most that the room changes from one point to the next.
    const TAPER_METRES: f64 = 0.2;

    let room_at = |index: usize| {
        let point = &route.points[index];
        let is_near_gap =
            (-4..12).any(|step| route.points[route.ahead(index, step)].surface.is_none());
        let is_at_start = index < 8 && !route.closed;
        if is_near_gap || is_at_start || point.up.y < 0.7 {
            return 0.0;
        }
        let caution = if point.railed { 0.0 } else { 0.8 };
        (point.half_width - margin - caution).max(0.0)
    };
    let mut room: Vec<f64> = (0..route.points.len()).map(room_at).collect();
    for index in 0..room.len() {
        room[index] = room[index].min(room[route.ahead(index, -1)] + TAPER_METRES);
    }
    for index in (0..room.len()).rev() {
        room[index] = room[index].min(room[route.ahead(index, 1)] + TAPER_METRES);
    }
    room
}
