//! Finds a standing start that does not trap the car, as one on the lip of a ramp would.
//!
//! It tries the start by driving a copy of the car flat out. Only if that copy falls short of a gap
//! which a longer run-up clears is the start moved, so any other respawn stays at its gate.
//! The trials leave out movers, since a driver can wait for those.

use bevy::math::{DMat3, DQuat};

use super::{
    car::{self, Car},
    respawn::is_lost,
};
use crate::{
    content::stunt::tuning::Tuning,
    sim::{Input, Pose, TICKS_PER_SECOND},
    world::{
        route::Route,
        stunt::{
            Track,
            movers::{Mover, MoversAt},
        },
    },
};

/// How many route points ahead a gap is looked for, and how many back a run-up.
const LOOK_AHEAD_POINTS: isize = 100;
const LOOK_BACK_POINTS: isize = 200;
/// From one run-up that is tried to the next.
const STEP_POINTS: usize = 5;
/// Added to the shortest run-up that works, so that it needs no perfect driving.
const MARGIN_POINTS: isize = 10;
const TRIAL_TICKS: u32 = 15 * TICKS_PER_SECOND;
/// With no route, a start is a trap if the car leaves the ground within this distance and never lands.
const LIP_METRES: f64 = 12.0;

/// `start`, or somewhere earlier if the car could not go on from there.
/// `earlier` is the standing start of the gate before.
pub(super) fn safe_start(start: Car, earlier: Car, track: &Track, tuning: &Tuning) -> Car {
    if let Some(index) = point_under(&start, &track.route) {
        return with_run_up(start, index, track, tuning).unwrap_or(start);
    }
    [start, earlier]
        .into_iter()
        .find(|&car| !falls_at_once(car, track, tuning))
        .unwrap_or_else(|| Car::at_start(track))
}

/// The route point that the car stands at, if it is on the route.
fn point_under(car: &Car, route: &Route) -> Option<usize> {
    let index = route.nearest_facing(car.pose.position, car.pose.forward());
    let point = route.points.get(index)?;
    (point.position.distance(car.pose.position) < point.half_width + 3.0).then_some(index)
}

/// A start further back along the route, if the next gap needs one.
fn with_run_up(start: Car, index: usize, track: &Track, tuning: &Tuning) -> Option<Car> {
    let route = &track.route;
    let is_gap = |points: &isize| route.points[route.ahead(index, *points)].surface.is_none();
    let lip = (0..LOOK_AHEAD_POINTS).find(is_gap)?;
    let edge = route.points[route.ahead(index, lip)];
    let is_bridged = |mover: &Mover| mover.may_reach(edge.position, edge.half_width);
    if track.movers.iter().any(is_bridged) {
        return None;
    }
    let landing = (lip..lip + LOOK_AHEAD_POINTS).find(|points| !is_gap(points))?;
    if reaches(start, index, landing, track, tuning) {
        return None;
    }

    let attempt = |back: isize| {
        let from = route.ahead(index, -back);
        // An open route ends at its start, however far back is asked for.
        let back = if route.closed {
            back
        } else {
            (index - from) as isize
        };
        standing_at(from, track).filter(|&car| reaches(car, from, back + landing, track, tuning))
    };
    let shortest = (1..LOOK_BACK_POINTS)
        .step_by(STEP_POINTS)
        .find(|&back| attempt(back).is_some())?;
    attempt(shortest + MARGIN_POINTS).or_else(|| attempt(shortest))
}

/// At rest on a route point, if that is level road.
fn standing_at(index: usize, track: &Track) -> Option<Car> {
    let point = &track.route.points[index];
    if point.surface.is_none() || point.up.y < 0.9 {
        return None;
    }
    let right = track.route.forward(index).cross(point.up).normalize();
    let pose = Pose {
        position: point.position + point.up,
        rotation: DQuat::from_mat3(&DMat3::from_cols(right, point.up, right.cross(point.up))),
    };
    Some(Car::standing(pose, &track.collider))
}

/// Whether a car that follows the route flat out from `index` is on the road again after so many points.
fn reaches(
    mut car: Car,
    mut index: usize,
    mut points_left: isize,
    track: &Track,
    tuning: &Tuning,
) -> bool {
    let route = &track.route;
    for _ in 0..TRIAL_TICKS {
        let target = route.points[route.ahead(index, 8)].position;
        let steer = if car.surface().is_some() {
            car.steer_towards(target)
        } else {
            0.0
        };
        car::step(
            &mut car,
            Input::new(steer, 1.0, 0.0),
            &track.collider,
            MoversAt::default(),
            tuning,
        );
        if is_lost(&car, track) {
            return false;
        }

        let distance = |index: usize| route.points[index].position.distance(car.pose.position);
        while distance(route.ahead(index, 1)) < distance(index) {
            index = route.ahead(index, 1);
            points_left -= 1;
        }
        let point = &route.points[index];
        let is_on_road = car.surface().is_some()
            && (car.pose.position - point.position).dot(point.up) > 0.0
            && distance(index) < point.half_width + 3.0;
        if points_left <= 0 && is_on_road {
            return true;
        }
    }
    false
}

/// Whether a car that drives straight on is lost without getting anywhere.
fn falls_at_once(mut car: Car, track: &Track, tuning: &Tuning) -> bool {
    let start = car.pose.position;
    for _ in 0..TRIAL_TICKS {
        let input = Input::new(0.0, 1.0, 0.0);
        car::step(
            &mut car,
            input,
            &track.collider,
            MoversAt::default(),
            tuning,
        );
        if is_lost(&car, track) {
            return true;
        }
        if car.surface().is_some() && car.pose.position.distance(start) > LIP_METRES {
            return false;
        }
    }
    false
}
