//! The systems of taxi work: the cabs, the traffic and people round them, and their fares.

use std::sync::Arc;

use bevy::{math::DVec2, prelude::*};

use super::{
    fares::{Cab, WaitingFares},
    mood::Felt,
    people::{self, Person},
    scatter,
    traffic::{self, TrafficRng, Vehicle},
};
use crate::{
    content::planar::{Ground, Tuning},
    sim::{
        Input, Motion, Race, TICK_MS, TICKS_PER_SECOND,
        events::{EventKind, Events},
        planar::{self, Car, Field},
        progress::Progress,
        race::{Clock, CoursePart, LiveTuning, Phase, Rules},
        state::{EntityKind, Id, Pool, Roster, Slot},
    },
    world::{
        city::{TaxiWorld, Town, TownRules, streets::reverse},
        rng::Rng,
    },
};

/// A score is in thousandths of a dollar, as a time is in thousandths of a second.
pub const SCORE_PER_DOLLAR: u32 = 1000;
/// How far short of the starting landmark the first cab stands.
const START_METRES: f64 = 16.0;
/// A cab that is higher than this passes over the traffic.
const TRAFFIC_HEIGHT_METRES: f64 = 1.6;

pub(super) const RULES: Rules = Rules {
    physics_version: 2,
    adapt,
};

pub(super) fn taxi_world_of(town: &Town) -> &TaxiWorld {
    match &town.game {
        TownRules::Taxi(taxi_world) => taxi_world,
        TownRules::Karts(_) => unreachable!("taxi work is set up only in a town that has it"),
    }
}

pub(super) fn install(race: &mut Race, town: &Arc<Town>) {
    let taxi_world = taxi_world_of(town);
    planar::install(race, &town.tuning);
    race.world.insert_resource(CoursePart(town.clone()));
    race.state
        .component::<Cab>()
        .component::<Slot<Vehicle>>()
        .component::<Slot<Person>>()
        .resource::<TrafficRng>()
        .resource::<WaitingFares>();

    for seat in 0..race.seat_count() {
        let slot = race.setup.grid_slot(seat);
        let car = start(taxi_world, slot, &town.tuning);
        race.equip(seat, (car, car.placed()));
        let mut progress = race.car_mut::<Progress>(seat);
        progress.score = Some(0);
        progress.ticks_left = taxi_world
            .shift
            .map(|shift| shift.seconds * TICKS_PER_SECOND);
    }
    populate(race, town);
    race.schedule.add_systems((
        (respawn, drive, walk).chain().in_set(Phase::Move),
        work.in_set(Phase::Rules),
    ));
}

/// The streets and landmarks may have moved, so the traffic and the fares start afresh.
fn adapt(race: &mut Race, old: &Race) {
    scatter::adapt(race, old);
    if !race.drives_like(old) {
        let town = race.world.resource::<CoursePart<Town>>().0.clone();
        populate(race, &town);
    }
}

/// Cabs line up two abreast, with the first in the middle of the street and the landmark ahead on its left.
fn start(taxi_world: &TaxiWorld, slot: usize, tuning: &Tuning) -> Car {
    let link = reverse(taxi_world.landmarks[taxi_world.start].link);
    let street = taxi_world.streets.links[link].line;
    // In a short street they start nearer, so that the last is not in a wall.
    let first = (street.length / 2.0 - START_METRES).max(START_METRES.min(street.length / 2.0));
    let back = (slot / 2) as f64 * (tuning.body.length + 1.0);
    let aside = (slot % 2) as f64 * (tuning.body.width + 0.8);
    Car::standing(street.offset(aside).point(first - back), street.direction)
}

/// Fills the streets round the first cab. Each further cab adds as many slots again, which start empty.
fn populate(race: &mut Race, town: &Town) {
    let taxi_world = taxi_world_of(town);
    let seats = race.seat_count();
    let seed = race.setup.seed;
    let tuning = &town.tuning;
    let cabs: Field = race.players().map(|car| *car.get()).collect();
    let centre = cabs[0].position;

    let mut rng = Rng::new(seed);
    let has_traffic = !town.traffic.is_empty();
    let vehicles = if has_traffic {
        traffic::populate(taxi_world, &cabs, &tuning.traffic, &mut rng)
    } else {
        Vec::new()
    };
    let people = people::populate(&taxi_world.streets, centre, &tuning.people, &mut rng);
    race.replace_all(EntityKind::Traffic, slots(&vehicles, seats));
    race.replace_all(EntityKind::Person, slots(&people, seats));
    race.world.insert_resource(TrafficRng(rng));

    race.world
        .insert_resource(WaitingFares::new(taxi_world, &tuning.rides, centre, seed));
    for seat in 0..seats {
        race.equip(seat, Cab::default());
    }
}

fn slots<T: Copy + Send + Sync + 'static>(
    members: &[T],
    seats: usize,
) -> impl Iterator<Item = Slot<T>> {
    (0..members.len() * seats).map(|index| Slot(members.get(index).copied()))
}

/// Puts a cab in the nearest lane, if it asks for that or has come down in water.
fn respawn(
    town: Res<CoursePart<Town>>,
    roster: Res<Roster>,
    mut cabs: Query<(&Id, &Input, &mut Car, &mut Motion, &mut Progress)>,
    mut events: ResMut<Events>,
) {
    for &entity in roster.cars() {
        let Ok((_, &input, mut car, mut motion, _)) = cabs.get_mut(entity) else {
            continue;
        };
        let has_sunk = car.landing > 0.0 && car.ground == Ground::Water;
        motion.teleported = car.respawn_button.is_pressed(input) || has_sunk;
        if !motion.teleported {
            continue;
        }

        let others = roster.cars().iter().filter(|&&other| other != entity);
        let others: Field = cabs.iter_many(others).map(|(_, _, car, ..)| *car).collect();
        if let Ok((&id, _, mut car, _, mut progress)) = cabs.get_mut(entity) {
            let (position, way) = clear_place(&town, &car, &others);
            car.put_back(planar::lift(position), way);
            progress.respawns += 1;
            events.emit(id, EventKind::Respawn);
        }
    }
}

/// The nearest place in a lane that has no other cab in it, and the lane's direction.
fn clear_place(town: &Town, car: &Car, others: &[Car]) -> (DVec2, DVec2) {
    let streets = &taxi_world_of(town).streets;
    let (nearest, way) = streets.snap(car.position, car.forward());
    let spacing = town.tuning.body.length + 1.0;
    let is_clear = |at: DVec2| {
        others
            .iter()
            .all(|other| other.position.distance(at) > spacing)
    };
    if is_clear(nearest) {
        return (nearest, way);
    }

    // Each other cab can spoil two places. Those ahead come first, so that a cab gets past what has stopped it.
    let most_steps = 2 * others.len() as i32;
    let steps = (1..=most_steps).chain((-most_steps..0).rev());
    let mut places = steps.map(|step| streets.snap(nearest + way * spacing * f64::from(step), way));
    places
        .find(|&(at, _)| is_clear(at))
        .unwrap_or((nearest, way))
}

fn drive(
    town: Res<CoursePart<Town>>,
    roster: Res<Roster>,
    clock: Res<Clock>,
    tunings: Res<LiveTuning<Tuning>>,
    mut rng: ResMut<TrafficRng>,
    mut traffic: Pool<Vehicle>,
    mut cabs: Query<(&Input, &mut Car, &mut Motion, &mut Cab)>,
) {
    let field: Field = cabs
        .iter_many(roster.cars())
        .map(|(_, car, ..)| *car)
        .collect();
    traffic.update(EntityKind::Traffic, |vehicles| {
        traffic::step(
            vehicles,
            taxi_world_of(&town),
            &field,
            clock.0,
            &tunings.traffic,
            &mut rng.0,
        );
        for (seat, &entity) in roster.cars().iter().enumerate() {
            let Ok((&input, mut car, mut motion, mut cab)) = cabs.get_mut(entity) else {
                continue;
            };
            let tuning = tunings.of(seat);
            car.knock = 0.0;
            planar::collide_with_field(&mut car, seat, &field, &tunings);
            cab.had_near_miss = false;
            if car.height < TRAFFIC_HEIGHT_METRES {
                for vehicle in vehicles.iter_mut().flatten() {
                    cab.had_near_miss |= vehicle.collide(&mut car, seat, tuning);
                }
            }
            let from = car.world_position();
            planar::step(&mut car, input, &*town.0, tuning);
            *motion = car.motion(from, motion.teleported);
        }
    });
}

fn walk(
    town: Res<CoursePart<Town>>,
    roster: Res<Roster>,
    clock: Res<Clock>,
    tuning: Res<LiveTuning<Tuning>>,
    cabs: Query<&Car>,
    mut people: Pool<Person>,
) {
    let field: Field = cabs.iter_many(roster.cars()).copied().collect();
    // People never affect a cab. They have a generator of their own, so that they never affect the traffic.
    let mut rng = Rng::new(clock.0.into());
    people.update(EntityKind::Person, |people| {
        people::step(
            people,
            &taxi_world_of(&town).streets,
            &field,
            &tuning.people,
            &mut rng,
        );
    });
}

/// Picks up, tips and drops off, and runs each cab's shift clock.
fn work(
    town: Res<CoursePart<Town>>,
    roster: Res<Roster>,
    clock: Res<Clock>,
    tuning: Res<LiveTuning<Tuning>>,
    mut waiting: ResMut<WaitingFares>,
    mut cabs: Query<(&Id, &Car, &mut Cab, &mut Progress)>,
    mut events: ResMut<Events>,
) {
    let taxi_world = taxi_world_of(&town);
    let at_work: Field = cabs
        .iter_many(roster.cars())
        .filter(|(.., progress)| !progress.is_over())
        .map(|(_, car, ..)| *car)
        .collect();
    waiting.replace_forgotten(taxi_world, &tuning.rides, &at_work);

    // The cabs take turns to go first, so that no seat wins every dead heat for a fare.
    let seats = roster.cars();
    for turn in 0..seats.len() {
        let entity = seats[(turn + clock.0 as usize) % seats.len()];
        let Ok((&id, car, mut cab, mut progress)) = cabs.get_mut(entity) else {
            continue;
        };
        if progress.is_over() {
            continue;
        }
        let event = match &tuning.fares {
            Some(rates) => cab.step(car, &mut waiting, taxi_world, rates, &tuning, clock.0),
            None => None,
        };
        let felt = Felt {
            car,
            event,
            has_smashed: (events.all().iter())
                .any(|event| event.car == id && matches!(event.kind, EventKind::Smash { .. })),
        };
        let fare = cab.ride.map(|ride| ride.fare);
        if let Some(shout) = cab.mood.update(fare, &felt, taxi_world, &tuning) {
            events.emit(id, EventKind::Shout(shout));
        }
        let mut ticks_gained = 0;
        if let Some(event) = event {
            events.emit(id, EventKind::Fare(event));
            cab.count(event);
            let earned = SCORE_PER_DOLLAR * event.dollars();
            progress.score = progress.score.map(|score| score.saturating_add(earned));
            ticks_gained = event.bonus_seconds() * TICKS_PER_SECOND;
        }
        progress.ticks_left = progress.ticks_left.map(|left| left + ticks_gained - 1);

        let has_met_target = taxi_world
            .shift
            .is_some_and(|shift| progress.score >= Some(SCORE_PER_DOLLAR * shift.target_dollars));
        if progress.is_over() && has_met_target {
            progress.finish_ms = Some((clock.0 + 1) * TICK_MS);
        }
    }
}
