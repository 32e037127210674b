//! The systems of taxi work: the cab, the life of the streets round it, and its fares.

use bevy::{math::DVec2, prelude::*};

use super::{
    LoadedCourse,
    fares::Cab,
    people::{self, Person},
    traffic::{self, Vehicle},
};
use crate::{
    content::planar::Tuning,
    sim::{
        Input, Motion, Race, TICKS_PER_SECOND,
        planar::{self, Car, forward},
        progress::Progress,
        race::{Clock, LiveTuning, Phase},
    },
    world::{
        city::{Game, Rank, Town},
        rng::Rng,
    },
};

/// The traffic and the people. Only those near the cab exist, so a larger city costs no more.
#[derive(Component, Clone, Debug, Reflect)]
#[reflect(Component, from_reflect = false)]
pub struct Life {
    pub vehicles: Vec<Vehicle>,
    pub people: Vec<Person>,
    #[reflect(ignore)]
    rng: Rng,
}

impl Life {
    fn new(town: &Town, rank: &Rank, round: DVec2, seed: u64) -> Self {
        let mut rng = Rng::new(seed);
        let vehicles = traffic::populate(
            rank.streets,
            round,
            if town.cars.len() > 1 {
                traffic::COUNT
            } else {
                0
            },
            &mut rng,
        );
        Self {
            vehicles,
            people: (0..people::COUNT)
                .map(|_| Person::near(rank.streets, round, &mut rng))
                .collect(),
            rng,
        }
    }
}

pub(super) fn install(race: &mut Race, town: &Town, rank: &Rank) {
    let (car, seed) = (
        Car::standing(rank.landmarks[rank.start].1 - DVec2::X * 16.0, DVec2::X),
        race.setup.seed,
    );
    let state = (
        Life::new(town, rank, car.position, seed),
        Cab::new(rank, car.position, seed),
    );
    race.world
        .entity_mut(race.player)
        .insert((car, car.motion(car.place(), true), state));
    let mut progress = race.get_mut::<Progress>();
    (progress.score, progress.ticks_left) = (
        Some(0),
        rank.shift.map(|[seconds, _]| seconds * TICKS_PER_SECOND),
    );
    race.schedule
        .add_systems((drive.in_set(Phase::Move), work.in_set(Phase::Rules)));
    race.world.insert_resource(planar::Cars(vec![race.player]));
    race.world.insert_resource(LiveTuning(town.tuning.clone()));
}

/// The streets and landmarks may have moved, so the traffic and the fares start afresh.
pub(super) fn mend(race: &mut Race, rank: &Rank) {
    let (at, seed, town) = (
        race.get::<Car>().position,
        race.setup.seed,
        race.world.resource::<LoadedCourse>().town.clone(),
    );
    *race.get_mut() = Life::new(&town, rank, at, seed);
    *race.get_mut() = Cab::new(rank, at, seed);
}

fn drive(
    loaded: Res<LoadedCourse>,
    clock: Res<Clock>,
    tuning: Res<LiveTuning<Tuning>>,
    player: Single<(&Input, &mut Car, &mut Motion, &mut Life, &mut Cab)>,
) {
    let (Game::Taxi(rank), (&input, mut car, mut motion, life, mut cab)) =
        (&loaded.town.game, player.into_inner())
    else {
        return;
    };
    let respawns = car.asks_to_respawn(input);
    if respawns {
        let (at, way) = rank.streets.snap(car.position, forward(car.heading));
        car.put_back(planar::lift(at), way.as_dvec2());
    }
    let Life {
        vehicles,
        people,
        rng,
    } = life.into_inner();
    car.knock = 0.0;
    traffic::step(vehicles, rank.streets, &car, clock.0, rng);
    cab.near_misses = vehicles
        .iter_mut()
        .map(|vehicle| u32::from(vehicle.meet(&mut car, &tuning.0)))
        .sum();
    let from = car.place();
    planar::step(&mut car, input, &*loaded.town, &tuning.0);
    *motion = car.motion(from, respawns);
    // People never affect the cab, and have rng of their own so that they never affect the traffic.
    let mut whims = Rng::new(clock.0.into());
    people
        .iter_mut()
        .for_each(|person| person.step(rank.streets, &car, &mut whims));
}

fn work(
    loaded: Res<LoadedCourse>,
    clock: Res<Clock>,
    tuning: Res<LiveTuning<Tuning>>,
    player: Single<(&Car, &mut Cab, &mut Progress)>,
) {
    let (Game::Taxi(rank), (car, mut cab, mut progress)) = (&loaded.town.game, player.into_inner())
    else {
        return;
    };
    cab.news = None;
    if progress.is_over() {
        return;
    }
    let (dollars, ticks) = tuning
        .0
        .fares
        .as_ref()
        .map_or((0, 0), |rates| cab.step(car, rank, rates, clock.0));
    progress.score = progress
        .score
        .map(|score| score.saturating_add(1000 * dollars));
    progress.ticks_left = progress.ticks_left.map(|left| left + ticks - 1);
    if progress.is_over()
        && rank
            .shift
            .is_some_and(|[_, target]| progress.score >= Some(1000 * target))
    {
        progress.finish_ms = Some((clock.0 + 1) * (1000 / TICKS_PER_SECOND));
    }
}
