//! The cameras that open and close a race: the flyover, and the swing round a car that has finished.

use bevy::math::{DVec3, Vec3Swizzles};

use super::camera::Camera;
use crate::{
    sim::{CarRef, pack::Racer, planar::lift},
    world::{
        Terrain,
        arena::Arena,
        curve::smoothstep,
        route::{Route, SPACING},
        stunt::Track,
    },
};

/// How long the camera takes to swing round, and how far it goes. In radians.
const SWING_SECONDS: f64 = 2.2;
pub(super) const SWING_ANGLE: f64 = 2.55;

/// How far up the course each mode's flyover begins. It flies backwards from there, and comes to rest at the grid.
const STREET_METRES: f64 = 130.0;
const RALLY_METRES: f64 = 190.0;
pub(super) const HIGHWAY_METRES: f64 = 420.0;
/// It is higher than a kart, and lower than a gantry.
const STREET_HEIGHT: f64 = 3.3;
/// From this height, a rally is seen at its usual scale.
const RALLY_HEIGHT: f64 = 40.0;
/// A stunt track is first seen from here, in the car's own axes, and last from about where the chase camera is.
const OVERVIEW: DVec3 = DVec3::new(55.0, 50.0, 60.0);
const CHASE: DVec3 = DVec3::new(0.0, 2.6, 7.5);
const SPREAD: f64 = 0.9;

/// The words over a flyover.
#[derive(Clone, Copy)]
pub struct TitleCard<'a> {
    pub title: &'a str,
    pub about: &'a str,
    /// From 0 to 1.
    pub share: f32,
}

/// How far the camera has swung at a time since the start, from 0 to 1.
pub(super) fn swing(own: CarRef, seconds: f64) -> f64 {
    let since = |finish_ms: u32| seconds - f64::from(finish_ms) / 1000.0;
    let finish_ms = own.progress().finish_ms;
    finish_ms.map_or(0.0, |finish_ms| {
        smoothstep(since(finish_ms) / SWING_SECONDS)
    })
}

/// The share of a flyover's path that is still to be flown, `share` of the way through its time.
pub(super) fn way_left(share: f64) -> f64 {
    1.0 - smoothstep(0.15 + 0.85 * share)
}

/// A highway has no free camera, so its own director flies the flyover.
pub(super) fn flyover_camera(own: CarRef, share: f64) -> Option<Camera> {
    let left = way_left(share);
    let pose = own.motion().pose;
    let along_route = |metres: f64| {
        let route = own.race.course.route()?;
        Some(place_on(route, own.try_get::<Racer>()?.index, metres))
    };
    match &own.race.course.terrain {
        Terrain::Highway(_) => None,
        Terrain::Stunt(track) => Some(over_stunt_track(own, track, left)),
        Terrain::Rally(_) => {
            let ground = along_route(left * RALLY_METRES).unwrap_or(pose.position);
            let eye = ground.with_y(RALLY_HEIGHT);
            Some(Camera::looking(eye, DVec3::NEG_Y, DVec3::NEG_Z, SPREAD))
        }
        Terrain::City(town) => {
            let down_street = |metres: f64| pose.position + pose.forward() * metres;
            let is_blocked = |metres: &f64| {
                town.nearest_wall(down_street(*metres).xz(), 0.0, 1.0)
                    .is_some()
            };
            let reach = match own.race.course.route() {
                Some(_) => STREET_METRES,
                None => (0..STREET_METRES as u32)
                    .map(f64::from)
                    .find(is_blocked)
                    .unwrap_or(STREET_METRES),
            };
            let place = |metres: f64| along_route(metres).unwrap_or(down_street(metres));
            let metres = left * reach - CHASE.z;
            let forward = lift((place(metres + 16.0) - place(metres - 4.0)).xz());
            Some(Camera::looking(
                place(metres) + DVec3::Y * STREET_HEIGHT,
                forward,
                DVec3::Y,
                SPREAD,
            ))
        }
    }
}

/// So many metres along a route from one of its points.
fn place_on(route: &Route, start: usize, metres: f64) -> DVec3 {
    let points = metres / SPACING;
    let whole = points.floor();
    let position = |step: isize| route.points[route.ahead(start, whole as isize + step)].position;
    position(0).lerp(position(1), points - whole)
}

/// It looks at the middle of the track, and sinks to the car. It stays short of any wall or roof.
fn over_stunt_track(own: CarRef, track: &Track, left: f64) -> Camera {
    let pose = own.motion().pose;
    let near = pose.to_world(CHASE);
    let (direction, length) = (pose.to_world(OVERVIEW) - near).normalize_and_length();
    let hit = track.collider.ray(near, direction, length);
    let reach = hit.map_or(length, |hit| 0.8 * hit.distance);
    let eye = near + direction * reach * left;

    let ahead = pose.position + pose.forward() * 9.0;
    let gates = &own.race.course.gates;
    let middle = gates
        .iter()
        .map(|gate| gate.centre)
        .fold(ahead, |sum, centre| sum + centre)
        / (gates.len() + 1) as f64;
    let to_ahead = (ahead - eye).normalize();
    let to_middle = (middle - eye).normalize_or(to_ahead);
    Camera::looking(eye, to_ahead.lerp(to_middle, 0.6 * left), pose.up(), SPREAD)
}
