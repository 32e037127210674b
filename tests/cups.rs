//! Cups as events, the campaign's curve, the author's medal and what trophies open.

use overdraw::{
    content::{
        Loader, Name,
        campaign::Campaign,
        medals::{Measure, Medal},
    },
    sim::{Rivals, loaded_map::LoadedMap},
    store::{Saved, career::Career, save},
};

use crate::support::{library, succeed};

#[test]
fn a_new_player_reaches_the_first_podium_and_each_cup_is_harder_than_the_last() {
    let home = tempfile::tempdir().unwrap();
    let rows = succeed(home.path(), "cup --new-player --rivals easy");
    let gap = |row: &serde_json::Value| row["gap_percent"].as_f64().unwrap();
    let cups: Vec<_> = rows.iter().filter(|row| row["cup"].is_string()).collect();
    assert_eq!(cups.len(), 11);
    assert!(cups[0]["place"].as_u64().unwrap() <= 3);
    assert!(
        cups.iter()
            .all(|cup| cup["standings"].as_array().unwrap().len() == 8)
    );
    assert!(
        cups.is_sorted_by(|a, b| gap(a) < gap(b)),
        "{:?}",
        Vec::from_iter(cups.iter().map(|cup| gap(cup)))
    );

    let gap_on = |map: &str| gap(rows.iter().find(|row| row["name"] == map).unwrap());
    assert!(gap_on("city/meadow-ring") < gap(cups[10]));
    assert!(gap_on("stunt/last-light") > gap_on("rally/pine-loop"));
}

#[test]
fn the_authors_medal_is_for_beating_the_authors_run() {
    let library = library();
    for map in [
        "stunt/first-light",
        "city/day-shift",
        "highway/endless",
        "city/meadow-ring",
    ] {
        let loaded = LoadedMap::load(&Loader::new(&library), map).unwrap();
        let card = &loaded.course.card;
        let result = loaded.authors_run.unwrap().score_or_time().unwrap();
        assert_eq!(card.medal_for(result), Some(Medal::Gold), "{map}");
        assert_eq!(
            card.medal_for(card.measure.just_better_than(result)),
            Some(Medal::Author)
        );
    }
}

#[test]
fn only_a_place_on_the_podium_opens_a_cups_car() {
    let library = library();
    let campaign = Campaign::load(&Loader::new(&library)).unwrap();
    let cup = &campaign.cups[0];
    let prize = cup.prize.as_ref().unwrap();
    let mut career = Career::default();
    assert_eq!(career.lock_on(&Name::like("terrier"), &campaign), None);

    career.finish_cup(&cup.title, Rivals::Hard, 4);
    assert_eq!(career.lock_on(prize, &campaign), Some(&*cup.title));
    career.finish_cup(&cup.title, Rivals::Easy, 3);
    career.finish_cup(&cup.title, Rivals::Easy, 8);
    assert_eq!(
        (career.lock_on(prize, &campaign), career.place_in(cup)),
        (None, Some(3))
    );
}

#[test]
fn progress_from_the_first_release_keeps_its_points_and_what_they_opened() {
    let home = tempfile::tempdir().unwrap();
    let old = r#"(version: 1, is_taught: true, season: None, titles: {Easy: 2},
        medals: {"stunt/first-light": Gold, "city/meadow-ring": Silver, "rally/pine-loop": Bronze})"#;
    save(&home.path().join(Career::FILE), old.as_bytes()).unwrap();
    let career = Career::load(home.path()).unwrap();
    assert_eq!(career.points(), 6);

    let library = library();
    let loader = Loader::new(&library);
    let campaign = Campaign::load(&loader).unwrap();
    let cups: Vec<u32> = campaign.cups.iter().map(|cup| cup.points).collect();
    assert_eq!(cups, [0, 3, 6, 9, 13, 18, 23, 28, 40, 48, 55]);
    let liveries = overdraw::content::livery::Liveries::load(&loader).unwrap();
    let liveries: Vec<u32> = liveries.iter().map(|livery| livery.points).collect();
    assert_eq!(liveries, [0, 0, 0, 3, 6, 10, 15, 21, 30, 45, 70]);
    // A podium in the championship counts for its car too.
    assert_eq!(
        career.lock_on(campaign.championship.prize.as_ref().unwrap(), &campaign),
        None
    );
}

#[test]
fn numbers_read_as_a_person_would_write_them() {
    use overdraw::scene::standings::count_of;
    assert_eq!(
        [0, 1, 2].map(|count| count_of(count, "POINT").to_string()),
        ["0 POINTS", "1 POINT", "2 POINTS"]
    );
    let difference = |measure: Measure, score| measure.show_difference(score, 5000).to_string();
    assert_eq!(
        [4875, 5000, 6001].map(|time| difference(Measure::Time, time)),
        ["-0.125", "0.000", "+1.001"]
    );
    assert_eq!(difference(Measure::Money, 2000), "-$3");
}

#[test]
fn every_set_is_drawn_and_each_ending_has_its_own() {
    let home = tempfile::tempdir().unwrap();
    let mut pictures = std::collections::BTreeSet::new();
    for set in [
        "garage",
        "podium",
        "tulip-fields",
        "neon-mile",
        "aurora-pass",
        "magma-run",
        "sundae-drive",
        "countdown-flats",
        "whale-road",
        "giraffe-crossing",
        "serpent-falls",
        "finish",
    ] {
        succeed(
            home.path(),
            &format!("scene {set} --car skate --car boar --size 96x54 --out set.png"),
        );
        assert!(
            pictures.insert(std::fs::read(home.path().join("set.png")).unwrap()),
            "{set}"
        );
    }
}
