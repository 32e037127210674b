//! Races on the shipped tracks.

use std::{collections::BTreeSet, sync::Arc};

use overdraw::{
    content::map::Mode,
    sim::{
        Race, Rivals, Setup,
        driver::{self, Skill},
    },
    world::Course,
};
use rayon::prelude::*;

use super::rally_world;
use crate::support::{assert_within, finishers, maps_of, rounds, shipped};

fn tracks() -> Vec<Arc<Course>> {
    maps_of(Mode::Rally)
        .iter()
        .map(|id| shipped(id).0)
        .collect()
}

#[test]
fn there_are_twelve_tracks_whose_laps_take_25_to_45_seconds_and_stages_45_to_90() {
    let seas = BTreeSet::from_iter(
        tracks()
            .iter()
            .map(|track| rally_world(track).landscape.below.texture.clone()),
    );
    assert!(tracks().len() >= 12 && seas.len() >= 8);
    for (course, run) in maps_of(Mode::Rally).iter().map(shipped) {
        let seconds = f64::from(run.unwrap().solo().finish_ms.unwrap()) / 1000.0;
        if course.route().unwrap().closed {
            assert_eq!(course.laps, 3);
            assert_within(seconds / 3.0, 25.0, 45.0);
        } else {
            assert_within(seconds, 45.0, 90.0);
        }
    }
}

#[test]
fn four_tracks_climb_more_than_12_metres() {
    let climbs = |course: &&Arc<Course>| {
        let points = &course.route().unwrap().points;
        let start = points[0].position.y;
        points.iter().any(|point| point.position.y > start + 12.0)
    };
    assert!(tracks().iter().filter(climbs).count() >= 4);
}

#[test]
fn all_eight_cars_finish_every_track_whatever_the_seed() {
    for course in tracks() {
        (0..rounds(3).min(300)).into_par_iter().for_each(|round| {
            let rivals = [Rivals::Easy, Rivals::Medium, Rivals::Hard][round as usize % 3];
            let setup = Setup::against(&course, rivals, 500 + u64::from(round));
            assert_eq!(finishers(&course, setup.clone(), 24_000), 8, "{setup:?}");
        });
    }
}

#[test]
fn a_new_player_reaches_the_podium_against_easy_rivals_and_not_against_hard_ones() {
    tracks().par_iter().for_each(|course| {
        let [easy, hard] = [Rivals::Easy, Rivals::Hard].map(|rivals| {
            let mut race = Race::new(course, Setup::against(course, rivals, 0));
            driver::drive(
                &mut race,
                &mut [driver::follower(course, Skill::NEW_PLAYER, 0).unwrap()],
                30_000,
                |_| {},
            );
            race.car(0)
                .progress()
                .finish_ms
                .and(race.car(0).progress().place)
                .unwrap()
        });
        assert!(easy <= 3 && hard > 3, "{}: {easy}, {hard}", course.card.id);
    });
}
