//! The rivals of a highway stage. Each is a route follower, with its character's pace and habits.

use arrayvec::ArrayVec;
use bevy::prelude::*;

use super::{
    car::Car,
    follower::{Follower, Road},
    journey::Journey,
    traffic::Vehicle,
};
use crate::{
    content::highway::tuning::Tuning,
    sim::{
        Input, MAX_SEATS, Race,
        driver::Skill,
        progress::Progress,
        race::{Clock, CoursePart, LiveTuning, Phase},
        state::{EntityKind, Roster, Slot},
    },
    world::{highway::Highway, rng::Rng},
};

pub(super) fn install(race: &mut Race) {
    race.state.component::<Follower>();
    let course = race.course.clone();
    let level = (course.field.levels.as_ref()).and_then(|levels| race.setup.rivals.level(levels));
    for index in race.seat_count()..race.car_count() {
        let car = race.car(index);
        if let (Some(number), Some(rival), Some(level)) =
            (car.rival_number(), &car.entrant().rival, level)
        {
            let habits = rival.character.habits;
            let mut rng = Rng::new(race.setup.seed.wrapping_mul(16).wrapping_add(number as u64));
            let skill = Skill::of_rival(number, level, &habits, &mut rng);
            let driver = Follower::new(skill, habits, level.mistakes, rng.seed());
            race.equip(index, driver);
        }
    }
    race.schedule
        .add_systems(steer.before(super::drive).in_set(Phase::Move));
}

#[expect(
    clippy::too_many_arguments,
    reason = "a driver looks at everything on the road"
)]
fn steer(
    highway: Res<CoursePart<Highway>>,
    roster: Res<Roster>,
    clock: Res<Clock>,
    tunings: Res<LiveTuning<Tuning>>,
    slots: Query<&Slot<Vehicle>>,
    cars: Query<(&Car, &Journey, &Progress)>,
    mut rivals: Query<(&mut Follower, &mut Input)>,
    mut traffic: Local<Vec<Vehicle>>,
) {
    let in_order = slots.iter_many(roster.of_kind(EntityKind::Traffic));
    traffic.clear();
    traffic.reserve(roster.of_kind(EntityKind::Traffic).len());
    traffic.extend(in_order.filter_map(|slot| slot.0));

    let field: ArrayVec<_, MAX_SEATS> = cars.iter_many(roster.cars()).collect();
    for (index, &entity) in roster.cars().iter().enumerate() {
        let Ok((mut driver, mut input)) = rivals.get_mut(entity) else {
            continue;
        };
        let (car, journey, progress) = field[index];
        let road = Road {
            highway: &highway,
            tuning: tunings.of(index),
            car,
            journey,
            tick: clock.0,
        };
        let racers = field.iter().enumerate();
        let racers = racers
            .filter(|&(other, (.., progress))| other != index && !progress.is_over())
            .map(|(_, &(car, ..))| car);
        *input = if progress.is_over() {
            Input::PARKED
        } else {
            driver.decide(&road, traffic.iter(), racers)
        };
    }
}
