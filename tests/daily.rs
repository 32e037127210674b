//! The daily challenge and its streak.

use overdraw::{
    content::{Loader, medals::Medal},
    sim::{daily, loaded_map::LoadedMap},
    store::career::Career,
    world::daily::Day,
};
use rayon::prelude::*;

use crate::support::{library, rounds, run, succeed};

/// `scripts/soak` goes through a thousand days.
#[test]
fn each_days_challenge_loads_and_is_finished() {
    let first: Day = "2027-01-01".parse().unwrap();
    let library = library();
    (0..rounds(30)).into_par_iter().for_each(|number| {
        // The modes take turns, and this step has no factor in common with their number.
        let day = Day(first.0 + 13 * number);
        let loaded = LoadedMap::load(&Loader::new(&library), &daily::map_name(day)).unwrap();
        let proof = loaded.authors_run.unwrap();
        let card = &loaded.course.card;
        assert_eq!(daily::day_of(&card.id), Some(day));
        assert_eq!(
            card.medal_for(proof.solo().finish_ms.unwrap()),
            Some(Medal::Gold)
        );
        assert_eq!(proof.verify(&loaded.course), Ok(()));
    });
}

#[test]
fn a_friend_can_verify_a_daily_run_with_no_map() {
    let [own, friends] = [(); 2].map(|()| tempfile::tempdir().unwrap());
    let driven = succeed(
        own.path(),
        "drive daily/2027-03-01 --bot --new-player --out day.replay",
    );
    std::fs::copy(
        own.path().join("day.replay"),
        friends.path().join("day.replay"),
    )
    .unwrap();
    assert_eq!(
        succeed(friends.path(), "verify day.replay")[0]["hash"],
        driven[0]["hash"]
    );

    let (status, _, errors) = run(own.path(), "drive daily/2027-02-30 --bot");
    assert!(status == 1 && errors.contains("2027-02-30"), "{errors}");
}

#[test]
fn a_streak_counts_each_day_once_and_ends_with_a_missed_day() {
    let mut career = Career::default();
    for day in [100, 101, 101, 102, 90] {
        career.finish_daily(Day(day));
    }
    assert_eq!(
        [102, 103, 104].map(|day| career.streak_on(Day(day))),
        [3, 3, 0]
    );
    career.finish_daily(Day(104));
    assert_eq!(
        (career.streak_on(Day(104)), career.streak.unwrap().longest),
        (1, 3)
    );
}
