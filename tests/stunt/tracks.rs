//! The shipped tracks, and the computer drivers on them.

use std::ops::ControlFlow;

use overdraw::{
    content::{map::Mode, medals::Medal},
    sim::{driver::Skill, replay::Replay, stunt::solver::solve},
    world::Course,
};
use rayon::prelude::*;

use super::track;
use crate::support::{build, follow, maps_of, record, shipped};

fn medal(course: &Course, run: &Replay) -> Option<Medal> {
    course.card.medal_for(run.solo().finish_ms?)
}

#[test]
fn there_are_eighteen_tracks_and_the_route_follower_finishes_each() {
    let maps = maps_of(Mode::Stunt);
    assert!(maps.len() >= 18);
    maps.par_iter().map(shipped).for_each(|(course, authors)| {
        let run = follow(&course, Skill::GOOD, 0);
        assert!(
            run.solo().respawns == 0 && medal(&course, &run) >= Some(Medal::Silver),
            "{}",
            course.card.id
        );
        assert_eq!(
            medal(&course, &authors.unwrap()),
            Some(Medal::Gold),
            "{}",
            course.card.id
        );
    });
}

#[test]
fn a_new_player_earns_bronze_on_the_first_four_and_misses_gold_on_the_last_four() {
    let maps = maps_of(Mode::Stunt);
    for (place, id) in maps
        .iter()
        .enumerate()
        .filter(|(place, _)| *place < 4 || place + 4 >= maps.len())
    {
        let (course, _) = shipped(id);
        for seed in 0..4 {
            let medal = medal(&course, &follow(&course, Skill::NEW_PLAYER, seed));
            if place < 4 {
                assert!(medal.is_some(), "{id} with seed {seed}: {medal:?}");
            } else {
                assert!(
                    medal < Some(Medal::Gold),
                    "{id} with seed {seed}: {medal:?}"
                );
            }
        }
    }
}

#[test]
fn leaning_on_the_rails_with_the_throttle_held_earns_no_medal() {
    for (course, _) in maps_of(Mode::Stunt).iter().map(shipped) {
        assert_eq!(
            medal(&course, &record(&course, "0-80 throttle")),
            None,
            "{}",
            course.card.id
        );
    }
}

/// Stops after a set amount of work, so that the test does not depend on the machine's speed.
pub fn solve_for(
    course: &std::sync::Arc<Course>,
    old: Option<&Replay>,
    mut steps_after_finishing: u32,
) -> Option<Replay> {
    let mut steps = 20_000;
    solve(course, track(course), 0, old, |best| {
        steps -= 1;
        if best.is_some() {
            steps_after_finishing = steps_after_finishing.saturating_sub(1);
        }
        if steps == 0 || steps_after_finishing == 0 {
            ControlFlow::Break(())
        } else {
            ControlFlow::Continue(())
        }
    })
}

/// The checkpoint is behind a wall, and the finish on a roof that only a ramp leads to.
fn maze(wall: u32) -> std::sync::Arc<Course> {
    build(&format!(
        "Stunt(size: (24, 12, 24), walled: true, ground: Concrete, start: (at: (2, 0, 22)), pieces: [
            Block(at: (0, 0, 12), size: ({wall}, 6, 1)),
            Block(at: (1, 0, 2), shape: Checkpoint),
            Block(at: (8, 0, 16), size: (5, 2, 3)),
            Repeat(times: 2, step: (-1, 1, 0), pieces: [Block(at: (14, 0, 16), size: (1, 1, 3), shape: Ramp, facing: West)]),
            Block(at: (9, 2, 17), shape: Finish),
        ])"
    ))
}

#[test]
fn the_solver_finds_a_way_with_no_route_shortens_it_and_mends_it_when_the_map_changes() {
    let course = maze(18);
    let first = solve_for(&course, None, 1).unwrap();
    let shortened = solve_for(&course, None, 500).unwrap();
    assert_eq!(shortened.verify(&course), Ok(()));
    assert!(shortened.solo().finish_ms < first.solo().finish_ms);

    let changed = maze(22);
    assert_eq!(shortened.rerun(&changed).solo().finish_ms, None);
    let mended = solve_for(&changed, Some(&shortened), 1).unwrap();
    assert_eq!(mended.verify(&changed), Ok(()));
}
