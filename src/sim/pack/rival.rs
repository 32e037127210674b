//! A computer driver in a pack. Each has its own line and habits, and drives by the same input as a player.

use bevy::{
    math::{DVec2, DVec3, Vec3Swizzles},
    prelude::*,
};
use serde::Serialize;

use super::{Circuit, POINTS_PER_TICK, Racer};
use crate::{
    content::{car::Class, planar::Tuning, rivals::Habits},
    sim::{
        CarRef, Input, Motion, TICK_SECONDS,
        driver::{Driver, Skill, lapse::Lapses, pilot::Pilot, stuck::StuckTimer},
        kart::{Hazard, Hazards, Pocket, tactics},
        planar::{Car, Field, lift},
        state::EntityKind,
        ticks_in,
    },
    world::{arena::finish_point, city::moving_hazards::Mover, rng::Rng, route::SPACING},
};

/// How far sideways its aim can move in a tick.
const SWERVE_METRES: f64 = 0.04;
/// It steers round jam from this far away.
const JAM_SIGHT_METRES: f64 = 22.0;
/// This far from its last route point, it searches its whole route for the nearest.
const LOST_METRES: f64 = 30.0;
/// It steers round a moving hazard that it will reach within this time, and swerves this many times as fast for it.
const MOVER_SIGHT_SECONDS: f64 = 1.6;
const MOVER_URGENCY: f64 = 2.0;
/// From this pushiness up, it moves over on a car that is alongside or just behind.
const FIGHTING_PUSHINESS: f64 = 0.5;

#[derive(Component, Clone, Serialize, Reflect)]
pub struct Rival {
    pilot: Pilot,
    /// While its pilot's route takes a short cut, one that keeps to the road. A respawn is on the road, so this takes over.
    #[serde(skip)]
    road_pilot: Option<Pilot>,
    habits: Habits,
    /// How far to the right of the racing line it likes to be, and now aims.
    preferred_offset: f64,
    aim_offset: f64,
    /// In a kart, it waits for the start before it presses the throttle.
    times_its_launch: bool,
    stuck: StuckTimer,
    lapses: Lapses,
}

/// All that a driver can see.
pub(in crate::sim) struct Surroundings<'a> {
    /// Its own car's position in the field.
    pub index: usize,
    pub field: &'a [Car],
    pub motion: &'a Motion,
    pub racer: &'a Racer,
    /// In a race with items.
    pub pocket: Option<&'a Pocket>,
    pub hazards: &'a [Hazard],
    pub movers: &'a [Mover],
    pub tuning: &'a Tuning,
    pub tick: u32,
}

impl Surroundings<'_> {
    pub fn car(&self) -> &Car {
        &self.field[self.index]
    }

    /// Where a place is from the car: `x` is to its right and `y` ahead.
    pub fn relative(&self, place: DVec2) -> DVec2 {
        let ahead = self.car().forward();
        let offset = place - self.car().position;
        DVec2::new(offset.dot(ahead.perp()), offset.dot(ahead))
    }

    /// The other cars on its own level.
    pub fn others(&self) -> impl Iterator<Item = &Car> {
        let others = self.field.iter().enumerate();
        others
            .filter(|&(index, other)| {
                index != self.index && (other.height - self.car().height).abs() < 3.0
            })
            .map(|(_, other)| other)
    }
}

impl Rival {
    /// A rival's own driver. For a player's car it is a steady one.
    pub(super) fn for_car(car: CarRef) -> Self {
        let setup = &car.race.setup;
        // The first seat's tuning sets the levels for everybody.
        let shared: &Tuning = car.race.car(0).tuning();
        let level = (shared.rivals.as_ref()).and_then(|levels| setup.rivals.level(levels));
        let (Some(number), Some(rival), Some(level)) =
            (car.rival_number(), &car.entrant().rival, level)
        else {
            return Self::steady(car, Skill::GOOD, setup.seed);
        };

        let habits = rival.character.habits;
        let mut rng = Rng::new(setup.seed.wrapping_mul(16).wrapping_add(number as u64));
        let mut skill = Skill::of_rival(number, level, &habits, &mut rng);
        skill.drifts |= rng.chance(shared.rivalry.drifters as f32);
        let steady = Self::steady(car, skill, rng.seed());
        let is_kart = steady.pilot.drifts_for_boosts;
        Self {
            habits,
            preferred_offset: f64::from(rng.signed())
                * shared.rivalry.line_spread
                * shared.body.width,
            times_its_launch: is_kart && rng.chance(skill.daring as f32),
            lapses: Lapses::new(level.mistakes * habits.clumsiness, rng.seed()),
            ..steady
        }
    }

    /// One that keeps to the racing line and makes no mistakes.
    pub(in crate::sim) fn steady(car: CarRef, skill: Skill, seed: u64) -> Self {
        let circuit = car.race.world.resource::<Circuit>();
        let tuning: &Tuning = car.tuning();
        let line = circuit.racing_line(&circuit.route, circuit.racing_path(skill), tuning, skill);
        let detour = circuit.quickest_detour(&line, tuning, skill);
        let mut pilot = Pilot::new(circuit.route.clone(), line, skill, seed);
        let road_pilot = detour.map(|(route, line)| {
            std::mem::replace(&mut pilot, Pilot::new(route, line, skill, seed))
        });
        pilot.drifts_for_boosts = car.race.course.card.class == Class::Kart;
        Self {
            times_its_launch: pilot.drifts_for_boosts && !skill.keys,
            pilot,
            road_pilot,
            habits: Habits::STEADY,
            preferred_offset: 0.0,
            aim_offset: 0.0,
            stuck: StuckTimer::default(),
            lapses: Lapses::new(0.0, seed),
        }
    }

    /// The place that it steers for.
    pub fn target(&self) -> DVec3 {
        let point = self.pilot.line_at(8.0);
        point.position + point.forward.cross(DVec3::Y) * self.aim_offset
    }

    pub(super) fn decide(&mut self, seen: &Surroundings) -> Input {
        let car = seen.car();
        let tuning = seen.tuning;
        let has_respawned = seen.motion.teleported && seen.tick > 0;
        if has_respawned && let Some(road_pilot) = self.road_pilot.take() {
            self.pilot = road_pilot;
        }
        self.pilot.index = self.route_point(seen);
        self.choose_line(seen);

        let feel = car.feel(seen.motion, tuning);
        let mut decision = self
            .pilot
            .decide(&feel, tuning.chassis(), self.aim_offset, seen.tick);

        // Now and then, in a turn, it keeps its foot down and runs wide. About a third of a lap is turns.
        let risk = if decision.steer().abs() > 0.3 {
            3.0
        } else {
            0.0
        };
        if self
            .lapses
            .update(risk, ticks_in(tuning.rivalry.mistake_seconds))
        {
            decision = Input {
                handbrake: decision.handbrake,
                ..Input::new(tuning.rivalry.mistake_steering * decision.steer(), 1.0, 0.0)
            };
        }
        if self.times_its_launch && seen.tick == 0 {
            decision.throttle = 0;
        }
        decision.boost = tactics::uses_item(seen, &self.pilot, &self.habits);

        let route = &self.pilot.route;
        let is_parking = !route.closed && self.pilot.index > finish_point(route);
        if is_parking {
            decision = self.park(car, decision.steer());
        }
        let is_lost = (car.velocity.length() < 2.0 && !is_parking)
            || self.pilot.is_off_route(car.world_position())
            || seen.racer.missed.is_some();
        let patience_ticks = ticks_in(tuning.rivalry.patience_seconds);
        decision.respawn = self.stuck.gives_up(is_lost, patience_ticks);
        self.pilot.hands.carry_out(decision)
    }

    /// Past a stage's finish, it coasts and brakes so as to stop short of the end of the road.
    fn park(&self, car: &Car, steer: f64) -> Input {
        /// The slowing that it counts on, in m/s².
        const BRAKING: f64 = 6.0;
        const SPARE_METRES: f64 = 20.0;
        /// Any slower, in m/s, and the brake would reverse it.
        const CRAWL: f64 = 1.0;

        let points_left = self.pilot.route.points.len() - self.pilot.index;
        let room = points_left as f64 * SPACING - SPARE_METRES;
        let speed = car.velocity.dot(car.forward());
        let must_brake = speed > CRAWL && speed * speed > 2.0 * BRAKING * room;
        Input::new(steer, 0.0, f64::from(must_brake))
    }

    /// The point of its own route that it is nearest to.
    fn route_point(&self, seen: &Surroundings) -> usize {
        if self.road_pilot.is_none() {
            return seen.racer.index;
        }
        let route = &self.pilot.route;
        let pose = seen.motion.pose;
        let point = route.nearest_from(self.pilot.index, POINTS_PER_TICK as isize, pose.position);
        let is_elsewhere = route.points[point].position.distance(pose.position) > LOST_METRES;
        if seen.motion.teleported || is_elsewhere {
            route.nearest_facing(pose.position, pose.forward())
        } else {
            point
        }
    }

    /// It goes round what is in its way, on the side with more room. With nothing there, a pushy one picks a fight.
    fn choose_line(&mut self, seen: &Surroundings) {
        let tuning = seen.tuning;
        let route = &self.pilot.route;
        let point = &route.points[self.pilot.index];
        let right = route.forward(self.pilot.index).xz().perp();
        let offset_of = |place: DVec2| (place - point.position.xz()).dot(right);
        let line_offset = offset_of(self.pilot.line_at(0.0).position.xz());

        let [pushiest, politest] = tuning.rivalry.courtesy_metres;
        let berth = tuning.body.width + politest + (pushiest - politest) * self.habits.pushiness;
        let way_round_mover = self.way_round_mover(seen);
        let wanted = if let Some(offset) = way_round_mover {
            offset
        } else if let Some(obstacle) = obstacle(seen, berth) {
            offset_of(obstacle) - berth.copysign(offset_of(obstacle))
        } else if let Some(challenger) = self.challenger(seen) {
            offset_of(challenger.position)
        } else {
            line_offset + self.preferred_offset
        };

        let room = (point.half_width - tuning.body.width / 2.0 - 0.95).max(0.0);
        let error = wanted.clamp(-room, room) - line_offset - self.aim_offset;
        let swerve = SWERVE_METRES * way_round_mover.map_or(1.0, |_| MOVER_URGENCY);
        self.aim_offset += error.clamp(-swerve, swerve);
    }

    /// The offset from the route's middle at which it will pass the next moving hazard, if that will be on the track.
    fn way_round_mover(&self, seen: &Surroundings) -> Option<f64> {
        let route = &self.pilot.route;
        let speed = seen.car().velocity.length().max(8.0);
        let now = f64::from(seen.tick) * TICK_SECONDS;
        let ways = seen.movers.iter().filter_map(|mover| {
            // Where it is now gives a first guess at when they will meet.
            let seconds_to = |place: DVec2| place.distance(seen.car().position) / speed;
            let seconds = seconds_to(mover.at(now).position);
            if seconds > MOVER_SIGHT_SECONDS {
                return None;
            }
            let place = mover.at(now + seconds).position;
            let reach = (MOVER_SIGHT_SECONDS * speed / SPACING) as isize;
            let index = route.nearest_from(self.pilot.index, reach, lift(place));
            let point = &route.points[index];
            let offset = (place - point.position.xz()).dot(route.forward(index).xz().perp());
            let berth = mover.radius + 1.5 * seen.tuning.body.width;
            let is_in_way = seen.relative(place).y > 0.0
                && place.distance(point.position.xz()) < point.half_width + mover.radius;
            is_in_way.then(|| (seconds, offset - berth.copysign(offset)))
        });
        let (_, offset) = ways.min_by(|a, b| a.0.total_cmp(&b.0))?;
        Some(offset)
    }

    /// The car to lean on or to block. The pushier the driver, the further back it looks.
    fn challenger<'a>(&self, seen: &'a Surroundings) -> Option<&'a Car> {
        if self.habits.pushiness <= FIGHTING_PUSHINESS {
            return None;
        }
        let body = &seen.tuning.body;
        let behind = 3.0 * self.habits.pushiness * body.length;
        seen.others().find(|other| {
            let place = seen.relative(other.position);
            (-behind..0.5).contains(&place.y) && place.x.abs() < 2.0 * body.width
        })
    }
}

/// Where a car that it is catching is, or else jam that it would run over.
fn obstacle(seen: &Surroundings, berth: f64) -> Option<DVec2> {
    let car = seen.car();
    let is_in_way = |place: DVec2, sight: f64| {
        let place = seen.relative(place);
        (0.5..sight).contains(&place.y) && place.x.abs() < berth
    };
    let sight = seen.tuning.rivalry.look_ahead_metres + seen.tuning.body.length;
    let slower_cars = seen
        .others()
        .filter(|other| is_in_way(other.position, sight))
        .filter(|other| (car.velocity - other.velocity).dot(car.forward()) > -0.5)
        .map(|other| other.position);
    let jam = (seen.hazards.iter())
        .filter(|hazard| hazard.chase.is_none() && is_in_way(hazard.position, JAM_SIGHT_METRES))
        .map(|hazard| hazard.position);
    slower_cars.chain(jam).next()
}

/// In a player's seat, it is the route follower of karts and rallies.
impl Driver for Rival {
    fn input(&mut self, car: CarRef) -> Input {
        let race = car.race;
        let field: Field = race.cars().map(|other| *other.get()).collect();
        let hazards: Hazards = race.pooled(EntityKind::Hazard).copied().collect();
        self.decide(&Surroundings {
            index: car.index,
            field: &field,
            motion: car.motion(),
            racer: car.get(),
            pocket: car.try_get(),
            hazards: &hazards,
            movers: race.course.moving_hazards(),
            tuning: car.tuning(),
            tick: race.tick(),
        })
    }
}
