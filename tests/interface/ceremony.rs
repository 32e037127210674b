//! From the flyover to the podium, and the garage and the daily challenge.

use bevy::prelude::KeyCode::{ArrowLeft, ArrowRight, ArrowUp, Enter, Escape, KeyR, KeyW, Space};
use overdraw::{
    content::{Name, car::Class},
    game::{
        Screen,
        bindings::Control::{Button, Key},
        cutscene::Cutscene,
        podium::Podium,
        series::Party,
    },
    scene::hud::Banner,
    sim::{daily, planar::Car},
    store::{Saved, career::Career, save},
};

use super::{
    Rig, legible_home, race_on,
    together::{home_with_cup, joining, pad_and_keys_in_the_cup, race_with, wait_for_start},
};

fn banner(rig: &Rig) -> Option<Banner> {
    rig.session().scenes().views[0].hud?.banner
}

fn wait_for_set(rig: &mut Rig, cars: &[&str]) {
    rig.until("the set", |rig| {
        rig.get::<Cutscene>()
            .tableau
            .as_ref()
            .is_some_and(|tableau| {
                let shown = tableau.course.field.entrants.iter();
                shown
                    .map(|entrant| &entrant.car.title)
                    .take(cars.len())
                    .eq(cars)
            })
    });
}

#[test]
fn a_first_start_has_a_flyover_that_a_key_skips_and_a_retry_has_none() {
    let home = legible_home();
    let mut rig = Rig::new(home.path(), race_on("stunt/sprint"));
    rig.frames(100);
    assert_eq!(
        rig.session().scenes().views[0].title_card.unwrap().title,
        "sprint"
    );

    rig.keys(&[Space]);
    assert_eq!(banner(&rig), Some(Banner::Countdown(3)));
    wait_for_start(&mut rig);
    rig.keys(&[KeyR]);
    assert_eq!(rig.session().tick(), 0);
    rig.frames(100);
    assert!(rig.session().tick() > 0);
}

#[test]
fn a_throttle_just_before_the_green_launches_a_kart_and_one_held_all_along_does_not() {
    let home = legible_home();
    for (frames_after_last_light, launches) in [(0, false), (60, true)] {
        let mut rig = Rig::new(home.path(), race_on("city/meadow-ring"));
        rig.keys(&[Enter]);
        rig.until("the last light", |rig| {
            banner(rig) == Some(Banner::Countdown(1))
        });
        rig.frames(frames_after_last_light);
        rig.set(Key(ArrowUp), 1.0);
        rig.until("the start", |rig| rig.session().tick() > 5);
        assert_eq!(
            rig.session().car().get::<Car>().tyres.boost_seconds > 0.0,
            launches
        );
    }
}

#[test]
fn a_car_that_pushes_at_a_wall_is_offered_the_way_back() {
    let home = legible_home();
    let map =
        "Stunt(size: (8, 4, 8), walled: true, start: (at: (4, 0, 1), facing: North), pieces: [])";
    save(&home.path().join("maps/stunt/box.ron"), map.as_bytes()).unwrap();
    let mut rig = Rig::racing(home.path(), "stunt/box");
    rig.frames(400);
    assert_eq!(banner(&rig), None);
    rig.set(Key(ArrowUp), 1.0);
    rig.frames(250);
    assert_eq!(banner(&rig), None);
    rig.frames(200);
    assert_eq!(banner(&rig), Some(Banner::Stuck));
}

#[test]
fn a_cup_is_played_through_to_a_podium_whose_trophy_opens_a_car() {
    let home = home_with_cup();
    // The Wisp is the quickest off the line.
    save(
        &home.path().join("settings.ron"),
        br#"(music: false, rivals: Easy, cars: {Stunt: "wisp"})"#,
    )
    .unwrap();
    let mut rig = Rig::in_menu(home.path(), "CAMPAIGN");
    rig.click("RACE THE WHOLE CUP");
    for button in ["NEXT RACE", "THE PODIUM"] {
        rig.until("the race", |rig| rig.screen() == Screen::Race);
        rig.sprint();
        assert_eq!(rig.session().placings.len(), 8);
        assert!(rig.shows("Vesper") && !rig.shows("RETRY"));
        rig.keys(&[KeyR]);
        assert_eq!(rig.screen(), Screen::Results);
        rig.keys(&[Enter]);
        assert_eq!(rig.screen(), Screen::Standings);
        rig.frames(90);
        rig.click(button);
    }

    assert_eq!(rig.screen(), Screen::Podium);
    assert_eq!(rig.get::<Podium>().standings[0].points, 20);
    wait_for_set(&mut rig, &["Wisp"]);
    rig.frames(200);
    assert!(rig.shows("NEW IN THE GARAGE: THE Anvil"));
    assert!(
        Career::load(home.path()).unwrap().cups["Short Cup"]
            .values()
            .all(|&place| place <= 3)
    );
    rig.click("CONTINUE");
    assert_eq!(rig.screen(), Screen::Cups);
    assert!(rig.get::<Cutscene>().tableau.is_none());
}

#[test]
fn a_cup_together_ends_on_a_podium_and_opens_nothing() {
    let home = home_with_cup();
    let mut rig = pad_and_keys_in_the_cup(home.path());
    for button in ["NEXT RACE", "THE PODIUM"] {
        wait_for_start(&mut rig);
        race_with(
            &mut rig,
            &[Key(KeyW), Button(bevy::prelude::GamepadButton::South)],
        );
        rig.click(button);
    }
    wait_for_set(&mut rig, &["Comet", "Comet"]);
    assert!(rig.shows("P2 WINS!"));
    assert!(rig.profile().career.cups.is_empty());
}

#[test]
fn each_player_of_a_split_screen_chooses_their_own_car() {
    let home = home_with_cup();
    let mut rig = joining(home.path());
    // The second player goes up to the car, on through the classes to the stunt cars, and back one car.
    rig.keys(&[
        Space,
        Enter,
        ArrowUp,
        Enter,
        Enter,
        ArrowLeft,
        bevy::prelude::KeyCode::ArrowDown,
        Enter,
        Space,
    ]);
    assert_eq!(
        rig.get::<Party>().players[1].cars[&Class::Stunt],
        Name::like("anvil")
    );
    rig.click("Short Cup");
    wait_for_start(&mut rig);
    let titles: Vec<_> = rig
        .session()
        .race()
        .cars()
        .map(|car| &car.entrant().car.title)
        .collect();
    assert_eq!(titles, ["Comet", "Anvil"]);
}

#[test]
fn the_garage_shows_a_new_file_and_gives_only_open_cars() {
    let home = legible_home();
    let mut rig = Rig::in_menu(home.path(), "GARAGE");
    wait_for_set(&mut rig, &["Comet"]);
    rig.click("Anvil");
    wait_for_set(&mut rig, &["Anvil"]);
    assert!(rig.shows("REACH THE PODIUM") && rig.profile().settings.cars.is_empty());

    let car = r#"Car(title: "Mine", class: Stunt, model: "van", tuning: "licar")"#;
    save(&home.path().join("assets/cars/mine.ron"), car.as_bytes()).unwrap();
    rig.until("the new car", |rig| rig.shows("Mine"));
    rig.click("Mine");
    wait_for_set(&mut rig, &["Mine"]);
    assert!(rig.shows("200 KM/H"));
    assert_eq!(
        rig.profile().settings.cars[&Class::Stunt],
        Name::like("mine")
    );

    rig.click("CLASS");
    rig.keys(&[ArrowRight, ArrowRight]);
    wait_for_set(&mut rig, &["Sprat"]);
    rig.keys(&[Escape]);
    assert_eq!(rig.screen(), Screen::Title);
}

#[test]
fn finishing_the_daily_challenge_begins_a_streak() {
    let home = legible_home();
    let mut rig = Rig::in_menu(home.path(), "DAILY");
    rig.until("the challenge", |rig| rig.shows("MEDALS"));
    rig.click("RACE");
    rig.until("the race", |rig| rig.screen() == Screen::Race);

    let proof = rig.session().loaded.authors_run.clone().unwrap();
    rig.drive_by(&proof.solo().inputs);
    rig.until("the results", |rig| rig.shows("STREAK: 1 DAY"));
    let career = Career::load(home.path()).unwrap();
    assert_eq!((career.streak_on(daily::today()), career.points()), (1, 0));
}

#[test]
fn a_trip_ends_on_its_last_stages_set() {
    let home = legible_home();
    let stage = r#"Highway(title: "Dead End", ending: "All is well.", sections: [(length: 300)])"#;
    save(
        &home.path().join("maps/highway/neon-mile.ron"),
        stage.as_bytes(),
    )
    .unwrap();
    save(
        &home.path().join("maps/highway/hop.ron"),
        br#"Trip(stages: [["neon-mile"]])"#,
    )
    .unwrap();
    let mut rig = Rig::racing(home.path(), "highway/hop");
    rig.sprint();
    assert_eq!(rig.screen(), Screen::Ending);
    wait_for_set(&mut rig, &["Comet GT"]);
    assert_eq!(
        &*rig
            .get::<Cutscene>()
            .tableau
            .as_ref()
            .unwrap()
            .course
            .card
            .id
            .name,
        "neon-mile"
    );
    rig.frames(260);
    assert!(rig.shows("All is well.") && rig.shows("1 Dead End"));
    rig.click("CONTINUE");
    assert_eq!(rig.screen(), Screen::Results);
}

#[test]
fn a_notice_covers_no_button() {
    let home = legible_home();
    let mut rig = Rig::racing(home.path(), "stunt/sprint");
    rig.sprint();
    rig.click("WATCH");
    rig.click("SHARE");
    rig.until("the notice", |rig| rig.has_said("exports/sprint - 0m "));
    let notice = rig.find("Saved");
    for button in ["< STEP", "FASTER", "PNG", "SHARE", "RACE THIS", "BACK"] {
        assert!(!notice.intersects(rig.find(button)), "{button}");
    }
}
