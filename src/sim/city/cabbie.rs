//! The route follower for taxi work. It drives down the middle of the street, between the lanes.

use std::sync::Arc;

use bevy::math::{DVec2, Vec3Swizzles};

use super::fares::{Cab, STOP_METRES};
use crate::{
    sim::{
        Input, Race,
        driver::{Driver, Skill},
        hands::Hands,
        line,
        pilot::Pilot,
        planar::{Car, forward},
    },
    world::{
        city::{Game, Rank, Town},
        route::Route,
    },
};

const CORNER_METRES: f64 = 9.0;
const PATIENCE_TICKS: u32 = 150;

pub struct Cabbie {
    town: Arc<Town>,
    pilot: Pilot,
    /// Where its route leads, and whether that was planned with a fare aboard.
    goal: Option<(DVec2, bool)>,
    stuck_ticks: u32,
}

impl Cabbie {
    pub fn new(town: &Arc<Town>, skill: Skill, seed: u64) -> Self {
        let pilot = Pilot {
            route: Arc::default(),
            line: Arc::default(),
            index: 0,
            skill,
            hands: Hands::new(skill, seed),
        };
        Self {
            town: town.clone(),
            pilot,
            goal: None,
            stuck_ticks: 0,
        }
    }

    fn plan(&mut self, car: &Car, cab: &Cab, rank: &Rank) {
        let path = |to: DVec2| rank.streets.path(car.position, forward(car.heading), to);
        let length = |to: &DVec2| rank.streets.metres(car.position, forward(car.heading), *to);
        let nearest = cab
            .waiting
            .iter()
            .map(|fare| fare.stop)
            .min_by(|a, b| length(a).total_cmp(&length(b)));
        let goal = nearest
            .filter(|_| cab.ride.is_none())
            .unwrap_or(cab.goal(rank, car.position));
        // It starts a little behind the car, so that even the shortest route has a direction.
        let (start, way) = rank.streets.snap(car.position, forward(car.heading));
        let mut corners: Vec<DVec2> = [start - way.as_dvec2() * 8.0]
            .into_iter()
            .chain(path(goal).skip(1))
            .collect();
        corners.extend((corners.len() == 1).then_some(start));
        let mut route = Route::rounding(&corners, CORNER_METRES, 0.0, false);
        route
            .points
            .iter_mut()
            .rev()
            .take(2)
            .for_each(|point| point.pace_kmh = Some(12.0));
        self.pilot.line = line::plan(
            &route,
            self.town.tuning.chassis(),
            |_| Some(1.0),
            0.0,
            self.pilot.skill,
        )
        .into();
        (self.pilot.route, self.pilot.index, self.goal) =
            (route.into(), 0, Some((goal, cab.ride.is_some())));
    }
}

impl Driver for Cabbie {
    fn input(&mut self, race: &Race) -> Input {
        let (car, cab, town): (&Car, &Cab, _) = (race.get(), race.get(), self.town.clone());
        let Game::Taxi(rank) = &town.game else {
            return Input::default();
        };
        let is_current = |&(goal, has_ride): &(DVec2, bool)| {
            has_ride == cab.ride.is_some()
                && (has_ride || cab.waiting.iter().any(|fare| fare.stop == goal))
        };
        let route = &self.pilot.route;
        let is_astray = route.is_empty()
            || route.points[self.pilot.index]
                .position
                .xz()
                .distance(car.position)
                > 9.0;
        if race.motion().jumped
            || is_astray
            || cab.news == Some(super::fares::News::Aboard)
            || self.goal.filter(is_current).is_none()
        {
            self.plan(car, cab, rank);
        }
        self.pilot.index =
            self.pilot
                .route
                .nearest_from(self.pilot.index, 6, race.motion().pose.position);
        self.stuck_ticks = if car.velocity.length() < 1.5 && self.stuck_ticks < PATIENCE_TICKS {
            self.stuck_ticks + 1
        } else {
            0
        };
        let mut decision = self.pilot.decide(
            &car.seat(race.motion(), &town.tuning),
            town.tuning.chassis(),
            0.0,
            race.tick(),
        );
        if self
            .goal
            .is_some_and(|(goal, _)| goal.distance(car.position) < STOP_METRES)
            && car.velocity.length() > 3.0
        {
            decision = Input::new(0.0, 0.0, 1.0);
        }
        self.pilot.hands.carry_out(Input {
            respawn: self.stuck_ticks == PATIENCE_TICKS,
            ..decision
        })
    }
}
