//! The route follower's plan: a racing line within the route, and a speed for each point of it.

use bevy::math::DVec3;

use crate::{
    content::tuning::Chassis,
    sim::{KMH, driver::Skill},
    world::route::{Route, SPACING},
};

#[derive(Clone, Copy, Debug)]
pub struct Mark {
    pub position: DVec3,
    pub forward: DVec3,
    /// The bend within the road's surface, in radians a metre, positive to the right.
    pub curvature: f64,
    pub speed: f64,
}

/// `grip` gives the surface's grip at each point that is not in the air. The line keeps `margin` metres from the edges.
pub fn plan(
    route: &Route,
    tuning: Chassis,
    grip: impl Fn(usize) -> Option<f64>,
    margin: f64,
    skill: Skill,
) -> Vec<Mark> {
    along(route, &smooth(route, margin), tuning, grip, skill)
}

/// As [`plan`], for a line that has been smoothed already.
pub fn along(
    route: &Route,
    positions: &[DVec3],
    tuning: Chassis,
    grip: impl Fn(usize) -> Option<f64>,
    skill: Skill,
) -> Vec<Mark> {
    let mut marks: Vec<Mark> = (0..positions.len())
        .map(|index| {
            let [behind, here, ahead] = [-3, 0, 3].map(|step| positions[route.ahead(index, step)]);
            let forward = (ahead - behind).normalize_or(DVec3::NEG_Z);
            let turn = (ahead - here)
                .try_normalize()
                .zip((here - behind).try_normalize())
                .map_or(DVec3::ZERO, |(after, before)| after - before);
            let point = &route.points[index];
            let curvature =
                turn.dot(forward.cross(point.up)) * 2.0 / ahead.distance(behind).max(SPACING);
            let cornering = if skill.drifts {
                tuning.drift.grip * 0.9
            } else {
                tuning.steering.grip
            };
            let grip = grip(index).map_or(f64::MAX, |grip| grip * cornering * skill.daring);
            // Slowing down upside down would be worse than any corner.
            let grip = if point.up.y < 0.3 {
                grip.max(tuning.steering.grip)
            } else {
                grip
            };
            let speed = (grip / curvature.abs().max(1e-5))
                .sqrt()
                .min(point.pace_kmh.unwrap_or(500.0) / KMH);
            Mark {
                position: here,
                forward,
                curvature,
                speed,
            }
        })
        .collect();
    // Brake in time. A closed route needs a second pass, to carry that back over the line.
    for index in (0..marks.len()).rev().chain((0..marks.len()).rev()) {
        let grip = grip(index).unwrap_or(0.0);
        // Less of the brakes can be used in a bend.
        let bending = (marks[index].curvature.abs() * marks[index].speed * marks[index].speed
            / tuning.steering.grip)
            .min(1.0);
        let braking = tuning.engine.braking * grip * (0.75 - 0.45 * bending) * skill.daring;
        let next = marks[route.ahead(index, 1)].speed;
        marks[index].speed = marks[index]
            .speed
            .min((next * next + 2.0 * braking * SPACING).sqrt());
    }
    marks
}

/// Pulls the line as straight as the road allows, first over long reaches and then over short ones.
pub fn smooth(route: &Route, margin: f64) -> Vec<DVec3> {
    let room = room(route, margin);
    let rights: Vec<DVec3> = (0..room.len())
        .map(|index| route.forward(index).cross(route.points[index].up))
        .collect();
    let mut line: Vec<DVec3> = route.points.iter().map(|point| point.position).collect();
    for reach in [12, 8, 5, 3, 2, 1]
        .into_iter()
        .flat_map(|reach| [reach; 24])
    {
        for index in 0..line.len() {
            let at = |step: isize| line[route.ahead(index, step * reach)];
            let smoothest = ((at(-1) + at(1)) * 4.0 - at(-2) - at(2)) / 6.0;
            let middle = route.points[index].position;
            let offset = (line[index].lerp(smoothest, 0.6) - middle).dot(rights[index]);
            line[index] = middle + rights[index] * offset.clamp(-room[index], room[index]);
        }
    }
    line
}

/// How far from the middle the line may run. Jumps, loops and walls are taken down the middle.
fn room(route: &Route, margin: f64) -> Vec<f64> {
    const TAPER: f64 = 0.2;
    let near_gap = |index: usize| {
        (-4..12).any(|step| route.points[route.ahead(index, step)].surface.is_none())
    };
    let mut room: Vec<f64> = (0..route.points.len())
        .map(|index| {
            let point = &route.points[index];
            let is_tricky = near_gap(index) || point.up.y < 0.7 || (index < 8 && !route.closed);
            if is_tricky {
                0.0
            } else {
                (point.half_width - margin - if point.railed { 0.0 } else { 0.8 }).max(0.0)
            }
        })
        .collect();
    for (index, step) in (0..room.len())
        .map(|index| (index, -1))
        .chain((0..room.len()).rev().map(|index| (index, 1)))
    {
        room[index] = room[index].min(room[route.ahead(index, step)] + TAPER);
    }
    room
}
