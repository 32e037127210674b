//! Checks that cars can get along a city's streets and round a circuit's track.

use bevy::math::{DVec2, Vec3Swizzles};

use super::{CityGeometry, builder::BuiltTown, streets::Streets};
use crate::{
    content::{Error, Result, Source},
    world::route::{Route, SPACING},
};

/// Traffic cannot steer, so nothing may stand this near to the middle of a street.
const STREET_CLEARANCE_METRES: f64 = 1.0;
/// Half of the narrowest gap that counts as a way through.
const TRACK_CLEARANCE_METRES: f64 = 0.5;
/// The spacing of the places that are tried on a track, along it and across it.
const STEP_METRES: f64 = 0.25;

pub fn check_streets(town: &BuiltTown, streets: &Streets, source: &Source) -> Result<()> {
    for at in streets.thoroughfare() {
        if let Some(away) = town.geometry.nearest_wall(at, STREET_CLEARANCE_METRES) {
            return Err(blocked(town, "street", at, &[at - away], source));
        }
    }
    Ok(())
}

/// Something may stand on the track, as long as it leaves a way past within the track's width.
///
/// A row of lanes is swept along the route. A lane stays reachable while it is clear, and makes its
/// clear neighbours reachable too. The track is closed where no lane is. Each lane climbs the ramps
/// that it meets and drops off their ends, as a kart would that is too slow to jump.
pub fn check_track(town: &BuiltTown, route: &Route, source: &Source) -> Result<()> {
    let geometry = &town.geometry;
    if is_middle_clear(geometry, route) {
        return Ok(());
    }

    let lanes_per_side = (route.points[0].half_width / STEP_METRES) as i32;
    let mut reachable = vec![true; 2 * lanes_per_side as usize + 1];
    let mut heights = vec![0.0; reachable.len()];
    // Twice round, since the sweep may begin on both sides of something that stands across the start.
    let lap = || cross_sections(route, STEP_METRES);
    for (middle, right) in lap().chain(lap()) {
        // For each lane, the point of a wall that it touches.
        let contacts: Vec<Option<DVec2>> = (-lanes_per_side..=lanes_per_side)
            .map(|lane| middle + right * (f64::from(lane) * STEP_METRES))
            .zip(&mut heights)
            .map(|(at, height)| {
                *height = crawl(geometry, at, *height);
                Some(at - geometry.nearest_obstacle(at, *height, TRACK_CLEARANCE_METRES)?)
            })
            .collect();
        let next = advance(&reachable, &contacts);
        if !next.contains(&true) {
            let stopped = contacts.iter().zip(&reachable).filter(|(_, was)| **was);
            let contacts: Vec<DVec2> = stopped.filter_map(|(contact, _)| *contact).collect();
            return Err(blocked(town, "track", middle, &contacts, source));
        }
        reachable = next;
    }
    Ok(())
}

/// The height at which something that was at `height` comes to rest, having moved a little to `at`.
fn crawl(geometry: &CityGeometry, at: DVec2, height: f64) -> f64 {
    let ledge = geometry.clearance(at, height, TRACK_CLEARANCE_METRES).ledge;
    geometry.floor_under(at, height).higher(ledge).height
}

/// Lifts a closed route onto the ramps and decks that its middle runs over.
pub fn drape(route: &mut Route, geometry: &CityGeometry) {
    let mut height = 0.0;
    // Twice round, since the start may be on a deck.
    for _ in 0..2 {
        for point in &mut route.points {
            height = geometry.floor_under(point.position.xz(), height).height;
            point.position.y = height;
        }
    }
}

/// The quick test, which nearly every circuit passes.
fn is_middle_clear(geometry: &CityGeometry, route: &Route) -> bool {
    let reach = TRACK_CLEARANCE_METRES + SPACING / 2.0;
    (route.points.iter()).all(|point| geometry.nearest_wall(point.position.xz(), reach).is_none())
}

/// The route's middle, and the unit vector to its right, every `step` metres.
fn cross_sections(route: &Route, step: f64) -> impl Iterator<Item = (DVec2, DVec2)> {
    let steps = (SPACING / step) as u32;
    (0..route.points.len()).flat_map(move |index| {
        let ends = [index, route.ahead(index, 1)];
        let [from, to] = ends.map(|end| route.points[end].position.xz());
        let [from_right, to_right] = ends.map(|end| route.forward(end).xz().perp());
        (0..steps).map(move |part| {
            let t = f64::from(part) / f64::from(steps);
            let right = from_right.lerp(to_right, t).normalize_or(to_right);
            (from.lerp(to, t), right)
        })
    })
}

/// The lanes that are reachable one step on: each run of clear lanes that takes in a reachable one.
fn advance(reachable: &[bool], contacts: &[Option<DVec2>]) -> Vec<bool> {
    let mut next = Vec::with_capacity(reachable.len());
    for run in contacts.chunk_by(|a, b| a.is_none() == b.is_none()) {
        let lanes = next.len()..next.len() + run.len();
        let is_entered = run[0].is_none() && reachable[lanes.clone()].contains(&true);
        next.resize(lanes.end, is_entered);
    }
    next
}

fn blocked(town: &BuiltTown, way: &str, at: DVec2, contacts: &[DVec2], source: &Source) -> Error {
    let fault = format!("blocks the {way} at ({:.0}, {:.0})", at.x, at.y);
    match town.solids.obstacle_at(contacts, &town.geometry.kinds) {
        Some(obstacle) => {
            let message = format!("{} {fault}", obstacle.description);
            obstacle.origin.error(source, message)
        }
        None => source.error(format!("something solid {fault}")),
    }
}
