//! Snapshots and the checksum cover all of a race's state.

use bevy::{
    ecs::resource::IsResource,
    prelude::{AppTypeRegistry, Component, ReflectComponent},
};
use overdraw::{
    sim::{
        Input, MAX_SEATS, Race, Setup,
        city::{fares::WaitingFares, traffic::Vehicle},
        driver::{self, Skill},
        input::SeatInputs,
        pack::rival::Rival,
        rally::LooseProp,
        state::{EntityKind, Id, STATE_VERSION, Slot},
    },
    world::rng::Rng,
};
use proptest::prelude::*;
use rayon::prelude::*;

use crate::support::{ONE_OF_EACH_KIND, course, race, rounds, seeded};

fn random_inputs(seats: usize, rng: &mut Rng) -> SeatInputs {
    let input = |_| Input {
        handbrake: rng.chance(0.1),
        respawn: rng.chance(0.05),
        ..Input::new(rng.signed().into(), 1.0, 0.0)
    };
    (0..seats).map(input).collect()
}

/// Runs a tick, and names each type that is outside the registered state although a tick changes
/// it or a snapshot's entity holds it.
fn step_and_find_unregistered(race: &mut Race, inputs: &[Input]) -> Vec<String> {
    let before = race.world.increment_change_tick();
    race.step(inputs);
    let now = race.world.change_tick();

    let mut unregistered = Vec::new();
    for entity in race.world.iter_entities() {
        for &component in entity.archetype().components() {
            let info = race.world.components().get_info(component).unwrap();
            let type_id = info.type_id().unwrap();
            let is_identity = [
                std::any::TypeId::of::<Id>(),
                std::any::TypeId::of::<IsResource>(),
            ]
            .contains(&type_id);
            let has_changed = entity
                .get_change_ticks_by_id(component)
                .unwrap()
                .is_changed(before, now);
            if (has_changed || entity.contains::<Id>())
                && !is_identity
                && !race.state.contains(type_id)
            {
                unregistered.push(info.name().to_string());
            }
        }
    }
    unregistered
}

/// Drives two copies of a race. One often goes astray on wrong inputs, and is rolled back.
fn roll_back_at_random(map: &str, seats: usize, seed: u64) {
    let course = course(map);
    let setup = Setup::new(&course, seed).with_players(seats);
    let mut drivers = driver::followers(&course, &setup, Skill::GOOD).unwrap();
    let mut truth = Race::new(&course, setup.clone());
    let mut predicted = Race::new(&course, setup);
    // Its first tick sets the schedule up, which adds resources of Bevy's own.
    for race in [&mut truth, &mut predicted] {
        race.step(&vec![Input::default(); seats]);
    }
    let mut snapshot = predicted.snapshot();
    let mut rng = Rng::new(seed);

    while truth.tick() < 4500 {
        predicted.save(&mut snapshot);
        for _ in 0..1 + rng.below(60) {
            let unregistered =
                step_and_find_unregistered(&mut predicted, &random_inputs(seats, &mut rng));
            assert_eq!(unregistered, [""; 0], "{map}");
        }
        assert_ne!(predicted.checksum(), truth.checksum(), "{map}");
        predicted.restore(&snapshot);

        for _ in 0..rng.below(600) {
            let inputs = driver::inputs(&truth, &mut drivers);
            truth.step(&inputs);
            predicted.step(&inputs);
        }
        assert_eq!(
            predicted.checksum(),
            truth.checksum(),
            "{map}, at tick {}",
            truth.tick()
        );
    }
}

proptest! {
    #![proptest_config(seeded(rounds(3)))]

    #[test]
    fn a_race_that_is_rolled_back_at_random_ticks_keeps_its_checksum(seats in 1..=MAX_SEATS, seed in 0..1000_u64) {
        ONE_OF_EACH_KIND.par_iter().for_each(|map| roll_back_at_random(map, seats, seed));
    }
}

#[test]
fn a_component_that_is_left_unregistered_is_found() {
    #[derive(Component)]
    struct Forgotten;

    let mut race = race(&course("stunt/first-light"));
    race.step(&[Input::default()]);
    let car = race.car(0).entity;
    race.world.entity_mut(car).insert(Forgotten);
    assert_eq!(
        step_and_find_unregistered(&mut race, &[Input::default()]).len(),
        1
    );
}

#[test]
fn a_snapshot_undoes_spawns_and_despawns_and_changes_of_components() {
    let mut race = race(&course("rally/pine-loop"));
    let snapshot = race.snapshot();
    let prop = race.roster().of_kind(EntityKind::Prop)[0];
    let [player, rival] = [0, 1].map(|index| race.car(index).entity);

    race.world.despawn(prop);
    race.world
        .spawn((Id::new(EntityKind::Prop, 9999), LooseProp::default()));
    let mind = race.world.entity_mut(rival).take::<Rival>().unwrap();
    race.world.entity_mut(player).insert(mind);
    assert_ne!(race.checksum(), snapshot.checksum());

    race.restore(&snapshot);
    assert_eq!(race.checksum(), snapshot.checksum());
    let mut untouched = crate::support::race(&race.course);
    for _ in 0..1500 {
        race.step(&[Input::new(0.0, 1.0, 0.0)]);
        untouched.step(&[Input::new(0.0, 1.0, 0.0)]);
    }
    assert_eq!(race.checksum(), untouched.checksum());
}

#[test]
fn the_checksum_sees_traffic_fares_and_the_minds_of_rivals() {
    let changes = |map: &str, change: fn(&mut Race)| {
        let mut race = race(&course(map));
        let before = race.checksum();
        change(&mut race);
        race.checksum() != before
    };
    assert!(changes("city/day-shift", |race| {
        let vehicle = race.roster().of_kind(EntityKind::Traffic)[3];
        race.world
            .get_mut::<Slot<Vehicle>>(vehicle)
            .unwrap()
            .0
            .as_mut()
            .unwrap()
            .speed += 1e-9;
    }));
    assert!(changes("city/day-shift", |race| race
        .world
        .resource_mut::<WaitingFares>()
        .fares[2]
        .to += 1));
    assert!(changes("city/meadow-ring", |race| *race.car_mut(1) =
        race.car(2).get::<Rival>().clone()));
}

#[test]
fn saving_and_restoring_a_snapshot_allocate_nothing() {
    for map in ONE_OF_EACH_KIND {
        let course = course(map);
        let mut race = Race::new(&course, Setup::new(&course, 0).with_players(2));
        let mut drivers = driver::followers(&course, &race.setup, Skill::GOOD).unwrap();
        driver::drive(&mut race, &mut drivers, 2000, |_| {});
        let mut snapshot = race.snapshot();
        let counts = allocation_counter::measure(|| {
            race.save(&mut snapshot);
            race.restore(&snapshot);
        });
        assert_eq!(counts.count_total, 0, "{map}");
    }
}

#[test]
fn the_inspector_can_open_all_of_the_state() {
    for map in ONE_OF_EACH_KIND {
        let race = race(&course(map));
        let types = AppTypeRegistry::default();
        race.state.add_to_inspector(&mut types.write());
        let mut opened = 0;
        for entity in race.world.iter_entities() {
            for &component in entity.archetype().components() {
                let type_id = race
                    .world
                    .components()
                    .get_info(component)
                    .unwrap()
                    .type_id()
                    .unwrap();
                if race.state.contains(type_id) {
                    let types = types.read();
                    let reflect = types.get_type_data::<ReflectComponent>(type_id).unwrap();
                    opened += usize::from(reflect.reflect(entity).is_some());
                }
            }
        }
        assert!(opened >= 7, "{map}");
    }
}

/// If only the state's fields have changed, raise `STATE_VERSION` and pin these again. If the
/// driving has changed, raise the mode's `physics_version`.
#[test]
fn each_kind_of_race_gives_its_pinned_checksum_on_every_machine() {
    let checksums = ONE_OF_EACH_KIND.map(|map| {
        let course = course(map);
        let mut race = Race::new(&course, Setup::new(&course, 1).with_players(2));
        let mut drivers = driver::followers(&course, &race.setup, Skill::GOOD).unwrap();
        format!(
            "{:016x}",
            driver::drive(&mut race, &mut drivers, 3000, |_| {}).checksum
        )
    });
    assert_eq!(STATE_VERSION, 3);
    assert_eq!(
        checksums,
        [
            "4704963b9dd3fd8a",
            "202b3a7099174a68",
            "06bddd26e4ce8e5e",
            "613bb09358fce329",
            "5e3cdc36f29d24cd",
            "cb7d06245523bd46",
            "6b44eb67428983ed"
        ]
    );
}
