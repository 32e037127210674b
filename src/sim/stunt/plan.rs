//! The route follower's decision in one tick: the pilot's, in a chosen lane and held back for movers.

use bevy::math::DVec3;

use super::{
    car::Car,
    movers::{self, Carrier},
};
use crate::{
    content::stunt::tuning::Tuning,
    sim::{
        Input,
        driver::pilot::{CarSenses, Pilot, gentle_lock},
    },
    world::{
        route::{Route, SPACING},
        stunt::Track,
    },
};

/// The share of its brakes that the follower counts on, to stop at a hold.
const BRAKING_SHARE: f64 = 0.7;
/// Below this speed it only coasts, since the brake would soon be reverse gear. In m/s.
const CREEPING_SPEED: f64 = 1.0;
/// How many route points on from the last are searched for the nearest.
const SEARCH_POINTS: isize = 8;
/// A car that is this far under the route has fallen from it.
const FALLEN_METRES: f64 = 2.0;

/// The default is to drive on along the racing line.
#[derive(Clone, Copy, Default)]
pub(super) struct Plan {
    /// In metres to the right of the racing line.
    lane: f64,
    hold: Option<Hold>,
}

/// The car is not to pass a route point until a tick.
#[derive(Clone, Copy)]
pub(super) struct Hold {
    pub point: usize,
    pub until: u32,
}

/// A car as a tick begins, in a race or in a rollout.
pub(super) struct Situation<'a> {
    pub track: &'a Track,
    pub tuning: &'a Tuning,
    pub car: &'a Car,
    pub tick: u32,
}

impl Plan {
    pub fn in_lane(lane: f64) -> Self {
        Self { lane, hold: None }
    }

    pub fn holding(hold: Hold) -> Self {
        Self {
            lane: 0.0,
            hold: Some(hold),
        }
    }

    /// Its hold, unless that is over.
    pub fn hold_at(&self, tick: u32) -> Option<Hold> {
        self.hold.filter(|hold| tick < hold.until)
    }

    pub fn decide(&self, pilot: &mut Pilot, now: &Situation) -> Input {
        let Situation { car, tuning, .. } = *now;
        let feel = CarSenses {
            pose: car.pose,
            velocity: car.velocity,
            drift: car.tyres.drift,
            grip: car.surface().map(|material| tuning.surface(material).grip),
        };
        let decision = pilot.decide(&feel, tuning.chassis(), self.lane, now.tick);
        if !self.holds_back(pilot, now) {
            return decision;
        }

        let lock = gentle_lock(tuning.chassis().drift_trigger);
        let brake = f64::from(now.rolling_speed() > CREEPING_SPEED);
        Input::new(decision.steer().clamp(-lock, lock), 0.0, brake)
    }

    /// Whether the car must slow down now, or stay still, to keep to the hold.
    pub fn holds_back(&self, pilot: &Pilot, now: &Situation) -> bool {
        let Some((hold, material)) = self.hold_at(now.tick).zip(now.car.surface()) else {
            return false;
        };
        let route = &now.track.route;
        let pose = now.car.pose;
        let to_nearest = (route.points[pilot.index].position - pose.position).dot(pose.forward());
        let metres_left =
            points_between(route, pilot.index, hold.point) as f64 * SPACING + to_nearest;

        let speed = now.rolling_speed().max(0.0);
        let braking = now.tuning.engine.braking * now.tuning.surface(material).grip * BRAKING_SHARE;
        let stopping_metres = speed * (pilot.hands.delay_seconds() + speed / (2.0 * braking));
        stopping_metres >= metres_left
    }
}

impl Situation<'_> {
    /// The route point that the car is at, given the one that it was at a tick ago.
    pub fn nearest_point(&self, last: usize) -> usize {
        let route = &self.track.route;
        route.nearest_from(last, SEARCH_POINTS, self.car.pose.position)
    }

    /// Whether the car has landed under the route or far from it. A lift may take it there and back.
    pub fn has_left_the_road(&self, pilot: &Pilot) -> bool {
        let position = self.car.pose.position;
        let point = &self.track.route.points[pilot.index];
        let is_below_road = (position - point.position).dot(point.up) < -FALLEN_METRES;
        let is_off = is_below_road || pilot.is_off_route(position);
        is_off && self.car.surface().is_some() && self.carrier().is_none()
    }

    /// The car's speed ahead, over whatever it stands on.
    fn rolling_speed(&self) -> f64 {
        let ground_velocity = self
            .carrier()
            .map_or(DVec3::ZERO, |carrier| carrier.last_velocity);
        (self.car.velocity - ground_velocity).dot(self.car.pose.forward())
    }

    fn carrier(&self) -> Option<Carrier> {
        Carrier::of(self.car, movers::at_tick(self.track, self.tick))
    }
}

/// How many points `to` is on from `from`. On a closed route, it is counted the shorter way round.
pub(super) fn points_between(route: &Route, from: usize, to: usize) -> isize {
    let points = to as isize - from as isize;
    let count = route.points.len() as isize;
    if route.closed {
        (points + count / 2).rem_euclid(count) - count / 2
    } else {
        points
    }
}
