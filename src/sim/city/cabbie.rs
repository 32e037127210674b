//! The route follower for taxi work. It drives down the middle of the street, between the lanes.

use std::sync::Arc;

use bevy::math::{DVec2, Vec3Swizzles};

use super::{
    fares::{Cab, FareEvent, STOP_METRES, WaitingFares},
    taxi::taxi_world_of,
};
use crate::content::planar::Tuning;
use crate::{
    sim::{
        CarRef, Input,
        driver::{Driver, Skill, pilot::Pilot, racing_line, stuck::StuckTimer},
        events::EventKind,
        planar::Car,
    },
    world::{city::Town, route::Route},
};

const CORNER_METRES: f64 = 9.0;
const PATIENCE_TICKS: u32 = 150;
/// It plans again once it is this far from its route.
const ASTRAY_METRES: f64 = 9.0;
/// A fare that another free cab is nearer to counts as this much further away.
const CONTESTED_METRES: f64 = 150.0;
/// It steers this far aside for a cab that it would reach within this time, or that is this near.
const SWERVE_METRES: f64 = 2.2;
const SWERVE_SECONDS: f64 = 1.5;
const SWERVE_NEAR_METRES: f64 = 8.0;
const ARRIVAL_KMH: f64 = 12.0;

pub struct Cabbie {
    town: Arc<Town>,
    pilot: Pilot,
    /// Where its route leads.
    goal: DVec2,
    /// Whether that route was planned with a fare aboard.
    has_fare: bool,
    stuck: StuckTimer,
}

impl Cabbie {
    pub fn new(town: &Arc<Town>, skill: Skill, seed: u64) -> Self {
        Self {
            town: town.clone(),
            pilot: Pilot::new(Arc::default(), Vec::new(), skill, seed),
            goal: DVec2::ZERO,
            has_fare: false,
            stuck: StuckTimer::default(),
        }
    }

    fn needs_a_plan(&self, own: CarRef, waiting: &WaitingFares) -> bool {
        let route = &self.pilot.route;
        let position = own.get::<Car>().position;
        let is_astray = route.is_empty()
            || route.points[self.pilot.index]
                .position
                .xz()
                .distance(position)
                > ASTRAY_METRES;
        let is_goal_current = self.has_fare == own.get::<Cab>().ride.is_some()
            && (self.has_fare || waiting.fares.iter().any(|fare| fare.stop == self.goal));
        let has_picked_up = own
            .events()
            .any(|event| event == EventKind::Fare(FareEvent::Aboard));
        own.motion().teleported || is_astray || has_picked_up || !is_goal_current
    }

    fn plan(&mut self, own: CarRef, waiting: &WaitingFares) {
        let car: &Car = own.get();
        let cab: &Cab = own.get();
        let taxi_world = taxi_world_of(&self.town);
        let streets = &taxi_world.streets;
        let metres = |car: &Car, to: DVec2| streets.metres(car.position, car.forward(), to);
        let distance = |&to: &DVec2| {
            let own_metres = metres(car, to);
            let is_after_it =
                |other: CarRef| other.get::<Cab>().ride.is_none() && !other.progress().is_over();
            let is_beaten = own
                .others()
                .any(|other| is_after_it(other) && metres(other.get(), to) < own_metres);
            if is_beaten {
                own_metres + CONTESTED_METRES
            } else {
                own_metres
            }
        };
        let stops = waiting.fares.iter().map(|fare| fare.stop);
        self.has_fare = cab.ride.is_some();
        self.goal = match stops.min_by(|a, b| distance(a).total_cmp(&distance(b))) {
            Some(nearest) if !self.has_fare => nearest,
            _ => cab.goal(waiting, taxi_world, car.position),
        };

        // It starts a little behind the car, so that even the shortest route has a direction.
        let (start, way) = streets.snap(car.position, car.forward());
        let mut corners = vec![start - way * 8.0];
        corners.extend(streets.path(car.position, car.forward(), self.goal).skip(1));
        if corners.len() == 1 {
            corners.push(start);
        }
        let mut route = Route::rounding(&blunted(&corners), CORNER_METRES, 0.0, false);
        for point in route.points.iter_mut().rev().take(2) {
            point.pace_kmh = Some(ARRIVAL_KMH);
        }
        let line = racing_line::plan(
            &route,
            own.tuning::<Tuning>().chassis(),
            |_| Some(1.0),
            0.0,
            self.pilot.skill,
        );
        self.pilot.reroute(route, line);
    }
}

impl Driver for Cabbie {
    fn input(&mut self, own: CarRef) -> Input {
        let car: &Car = own.get();
        let waiting = own.race.world.resource::<WaitingFares>();
        if self.needs_a_plan(own, waiting) {
            self.plan(own, waiting);
        }
        let position = own.motion().pose.position;
        self.pilot.index = self.pilot.route.nearest_from(self.pilot.index, 6, position);

        let tuning: &Tuning = own.tuning();
        let speed = car.velocity.length();
        let feel = car.feel(own.motion(), tuning);
        let mut decision = self
            .pilot
            .decide(&feel, tuning.chassis(), swerve(own), own.race.tick());
        let is_too_fast_to_stop = speed > tuning.rides.stop_speed - 1.0;
        if self.goal.distance(car.position) < STOP_METRES && is_too_fast_to_stop {
            decision = Input::new(0.0, 0.0, 1.0);
        }
        decision.respawn = self.stuck.gives_up(speed < 1.5, PATIENCE_TICKS);
        self.pilot.hands.carry_out(decision)
    }
}

/// Cuts each corner that is sharper than a right angle into two, since no cab could turn so tightly.
fn blunted(corners: &[DVec2]) -> Vec<DVec2> {
    const CUT_METRES: f64 = 12.0;

    let mut line = vec![corners[0]];
    for &[before, corner, after] in corners.array_windows() {
        let [back, on] = [before, after].map(|end| (end - corner).normalize_or_zero());
        if back.dot(on) > 0.5 {
            let cut =
                |end: DVec2| corner.move_towards(end, CUT_METRES.min(0.7 * corner.distance(end)));
            line.extend([cut(before), cut(after)]);
        } else {
            line.push(corner);
        }
    }
    line.extend(corners.last());
    line
}

/// How far to the right of its route to drive. Two cabs that meet head on both keep right.
fn swerve(own: CarRef) -> f64 {
    let car: &Car = own.get();
    let is_in_the_way = |other: CarRef| {
        let other: &Car = other.get();
        let to_other = other.position - car.position;
        let closing_speed = (car.velocity - other.velocity).dot(car.forward());
        let reach = SWERVE_NEAR_METRES + SWERVE_SECONDS * closing_speed.max(0.0);
        let is_ahead = (0.0..reach).contains(&to_other.dot(car.forward()));
        is_ahead && to_other.perp_dot(car.forward()).abs() < 2.0 * SWERVE_METRES
    };
    if own.others().any(is_in_the_way) {
        SWERVE_METRES
    } else {
        0.0
    }
}
