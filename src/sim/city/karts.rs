//! Kart races: the grid, the rivals, and who is ahead.

use std::sync::Arc;

use arrayvec::ArrayVec;
use bevy::{
    math::{DVec2, Vec3Swizzles},
    prelude::*,
};

use super::Venue;
use crate::{
    content::city::tuning::Tuning,
    sim::{
        Input, Motion, Race,
        driver::{Driver, Skill},
        hands::Hands,
        line,
        pilot::Pilot,
        planar::{self, Car, forward, lift, shove},
        progress::Progress,
        race::{Event, LiveTuning, Phase},
    },
    world::{
        city::{Game, Town},
        dice::Dice,
        route::Route,
    },
};

pub const KARTS: usize = 8;
const PATIENCE_TICKS: u32 = 130;

/// How far round a kart is.
#[derive(Component, Clone, Copy, Debug, Reflect)]
#[reflect(Component)]
pub struct Racer {
    /// Its place on the route, and how many points that is from the start line, laps and all.
    pub index: usize,
    pub points: i64,
}

/// A computer driver of a kart.
#[derive(Component, Clone)]
pub struct Rival {
    pilot: Pilot,
    /// How far to the right of the racing line it likes to be, and now is.
    liking: f64,
    aside: f64,
    stuck_ticks: u32,
}

impl Rival {
    pub(super) fn new(town: &Town, route: &Arc<Route>, skill: Skill, seed: u64) -> Self {
        let grip = |index: usize| Some(town.tuning.surface(town.fabric.ground(route.points[index].position.xz())).grip);
        let line = line::plan(route, town.tuning.chassis(), grip, if skill.keys { 3.2 } else { 2.2 }, skill).into();
        let pilot = Pilot { route: route.clone(), line, index: 0, skill, hands: Hands::new(skill, seed) };
        Self { pilot, liking: 0.0, aside: 0.0, stuck_ticks: 0 }
    }

    fn decide(
        &mut self,
        (car, motion, racer): (&Car, &Motion, &Racer),
        field: &[Car],
        tuning: &Tuning,
        tick: u32,
    ) -> Input {
        self.pilot.index = racer.index;
        let (ahead, point) = (forward(car.heading), &self.pilot.route.points[racer.index]);
        let right = self.pilot.route.forward(racer.index).xz().perp();
        let line = (self.pilot.line[racer.index].position - point.position).xz().dot(right);
        // It goes round a kart that it is catching, on the side with more room.
        let is_in_way = |other: &&Car| {
            (0.5..9.0).contains(&(other.position - car.position).dot(ahead))
                && (other.position - car.position).dot(ahead.perp()).abs() < 2.2
        };
        let blocker = field.iter().filter(is_in_way).find(|other| (car.velocity - other.velocity).dot(ahead) > -0.5);
        let wanted = blocker.map_or(line + self.liking, |other| {
            let across = (other.position - point.position.xz()).dot(right);
            across - 2.2_f64.copysign(across)
        });
        let room = (point.half_width - 1.6).max(0.0);
        self.aside += (wanted.clamp(-room, room) - line - self.aside).clamp(-0.04, 0.04);

        let is_lost =
            car.velocity.length() < 2.0 || point.position.xz().distance(car.position) > point.half_width + 6.0;
        self.stuck_ticks = if is_lost && self.stuck_ticks < PATIENCE_TICKS { self.stuck_ticks + 1 } else { 0 };
        let decision = self.pilot.decide(&car.seat(motion, tuning), tuning.chassis(), self.aside, tick);
        self.pilot.hands.carry_out(Input { respawn: self.stuck_ticks == PATIENCE_TICKS, ..decision })
    }
}

/// The route follower: a rival in the player's seat.
pub(super) struct Follower {
    pub town: Arc<Town>,
    pub rival: Rival,
}

impl Driver for Follower {
    fn input(&mut self, race: &Race) -> Input {
        let field: ArrayVec<Car, KARTS> = super::cars(race).map(|(_, car)| *car).collect();
        self.rival.decide((race.get(), race.get(), race.get()), &field, &self.town.tuning, race.tick())
    }
}

/// The player starts at the back.
pub(super) fn install(race: &mut Race, town: &Town, route: &Arc<Route>) -> Vec<Entity> {
    let count = if race.setup.event == Event::Race { KARTS } else { 1 };
    let (mut dice, mut cars) = (Dice::new(race.setup.seed), vec![race.player]);
    for number in 1..count {
        // The quickest start at the front.
        let daring = 0.5 + 0.045 * number as f64 + 0.02 * f64::from(dice.signed());
        let mut rival = Rival::new(town, route, Skill { daring, ..Skill::GOOD }, race.setup.seed);
        rival.liking = f64::from(dice.signed());
        cars.push(
            race.world
                .spawn((
                    Name::new(format!("Rival {number}")),
                    rival,
                    Input::default(),
                    Progress::new(&race.course.gates),
                ))
                .id(),
        );
    }
    for (number, &entity) in cars.iter().enumerate() {
        let slot = (count - 1 - number) as isize;
        let (index, side) = (route.ahead(0, -2 - slot), if count == 1 { 0.0 } else { [-0.4, 0.4][slot as usize % 2] });
        let (point, ahead) = (&route.points[index], route.forward(index).xz());
        let car = Car::standing(point.position.xz() + ahead.perp() * (side * point.half_width), ahead);
        race.world.entity_mut(entity).insert((
            car,
            car.motion(car.position, true),
            Racer { index, points: -2 - slot as i64 },
        ));
    }
    race.get_mut::<Progress>().place = (count > 1).then_some(count as u32);
    race.schedule.add_systems(((steer_rivals, drive).chain().in_set(Phase::Move), rank.in_set(Phase::Rules)));
    cars
}

pub(super) fn mend(race: &mut Race, route: &Arc<Route>) {
    for (car, mut racer) in race.world.query::<(&Car, &mut Racer)>().iter_mut(&mut race.world) {
        racer.index = route.nearest_facing(lift(car.position), lift(forward(car.heading)));
    }
    let town = race.world.resource::<Venue>().town.clone();
    for mut rival in race.world.query::<&mut Rival>().iter_mut(&mut race.world) {
        *rival = Rival::new(&town, route, rival.pilot.skill, 0);
    }
}

fn steer_rivals(
    (venue, clock, tuning): (Res<Venue>, Res<crate::sim::race::Clock>, Res<LiveTuning<Tuning>>),
    cars: Query<(&Car, &Motion, &Racer)>,
    mut rivals: Query<(Entity, &mut Rival, &mut Input)>,
) {
    let field: ArrayVec<Car, KARTS> = cars.iter_many(&venue.cars).map(|(car, ..)| *car).collect();
    for (entity, mut rival, mut input) in &mut rivals {
        *input = cars.get(entity).map_or(*input, |own| rival.decide(own, &field, &tuning.0, clock.0));
    }
}

fn drive(
    venue: Res<Venue>,
    tuning: Res<LiveTuning<Tuning>>,
    mut cars: Query<(&Input, &mut Car, &mut Motion, &mut Racer)>,
) {
    let (Game::Karts(route), tuning) = (&venue.town.game, &tuning.0) else { return };
    let field: ArrayVec<Car, KARTS> = cars.iter_many(&venue.cars).map(|(_, car, ..)| *car).collect();
    for (number, &entity) in venue.cars.iter().enumerate() {
        let Ok((&input, mut car, mut motion, mut racer)) = cars.get_mut(entity) else { continue };
        let respawns = car.asks_to_respawn(input);
        if respawns {
            car.put_back(clear_spot(route, racer.index, &field, number), route.forward(racer.index).xz());
        }
        car.knock = 0.0;
        for other in field.iter().enumerate().filter(|(other, _)| *other != number && !respawns).map(|(_, other)| other)
        {
            bump(&mut car, &field[number], other, tuning);
        }
        let from = car.position;
        planar::step(&mut car, input, &venue.town.fabric, tuning);
        *motion = car.motion(from, respawns);
        let index = route.nearest_from(racer.index, 4, motion.pose.position);
        let count = route.points.len() as i64;
        racer.points += (index as i64 - racer.index as i64 + count / 2).rem_euclid(count) - count / 2;
        racer.index = index;
    }
}

/// Across the route at a point, as far as can be from the other karts.
fn clear_spot(route: &Route, index: usize, field: &[Car], own: usize) -> DVec2 {
    let point = &route.points[index];
    let spots = [0.45, -0.45, 0.0]
        .map(|side| point.position.xz() + route.forward(index).xz().perp() * (side * point.half_width));
    let room = |spot: &DVec2| {
        field
            .iter()
            .enumerate()
            .filter(|(number, _)| *number != own)
            .map(|(_, car)| car.position.distance(*spot))
            .fold(4.0, f64::min)
    };
    spots.into_iter().max_by(|a, b| room(a).total_cmp(&room(b))).unwrap_or_default()
}

/// Both karts work from how they were at the start of the tick, so each gets the opposite of the other.
fn bump(car: &mut Car, before: &Car, other: &Car, tuning: &Tuning) {
    if before.position.distance_squared(other.position) > tuning.body.length * tuning.body.length {
        return;
    }
    let (gap, normal) = before.hull(forward(before.heading), tuning).gap(&other.hull(forward(other.heading), tuning));
    if gap < 0.0 {
        let change = shove(gap, normal, before.velocity - other.velocity);
        car.velocity += change;
        car.knock = car.knock.max(change.length());
    }
}

fn rank(venue: Res<Venue>, mut cars: Query<(&Racer, &mut Progress)>) {
    let standing = |(racer, progress): (&Racer, &Progress)| {
        (progress.finish_ms.unwrap_or(u32::MAX), std::cmp::Reverse((progress.splits_ms.len(), racer.points)))
    };
    let field: ArrayVec<_, KARTS> = cars.iter_many(&venue.cars).map(standing).collect();
    for (number, &entity) in venue.cars.iter().enumerate().filter(|_| field.len() > 1) {
        let ahead =
            field.iter().enumerate().filter(|&(other, theirs)| (theirs, number) < (&field[number], other)).count();
        cars.get_mut(entity).into_iter().for_each(|(_, mut progress)| progress.place = Some(ahead as u32 + 1));
    }
}
