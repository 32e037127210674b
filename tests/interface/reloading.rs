//! Each kind of file changes under the running game, and then breaks.

use std::{fs, path::Path};

use overdraw::{
    content::image::Image,
    game::{Launch, audio::sounds::Sounds, catalogue::MapCatalogue},
    render::Renderer,
    scene::Presentation,
    store::save,
    world::fingerprint,
};

use super::{Rig, home};
use crate::support::root;

fn picture(rig: &Rig) -> u64 {
    let race = rig.session().race();
    let mut frame = Image::filled(160, 90, 0);
    Renderer::new(Default::default()).draw(
        &Presentation::new(&race.course, race.setup.clone()).scene(0, 1.0),
        &mut frame,
    );
    fingerprint(&frame.bytes())
}

fn driving(rig: &Rig) -> u64 {
    fingerprint(&rig.session().course().fingerprints)
}

/// Saves a file by rename, then breaks it in place, and then removes it.
fn change(rig: &mut Rig, home: &Path, path: &str, bytes: &[u8], effect: impl Fn(&Rig) -> u64) {
    let before = effect(rig);
    let name = path.rsplit('/').next().unwrap();
    save(&home.join(path), bytes).unwrap();
    rig.until(path, |rig| rig.has_said(&format!("Reloaded {name}")));
    rig.until(path, |rig| effect(rig) != before);
    let after = effect(rig);
    fs::write(home.join(path), "(oops").unwrap();
    rig.until("the error", |rig| rig.has_said(&format!("{name}:")));
    assert_eq!(effect(rig), after, "{path}");
    fs::remove_file(home.join(path)).unwrap();
    rig.until("the game's own file", |rig| effect(rig) == before);
}

fn edited(path: &str, old: &str, new: &str) -> Vec<u8> {
    let text = fs::read_to_string(root().join(path)).unwrap();
    assert!(text.contains(old), "{path}");
    text.replacen(old, new, 1).into()
}

#[test]
fn whatever_a_race_is_made_from_reloads() {
    type Case = (&'static str, &'static str, &'static str, fn(&Rig) -> u64);
    let laps = |rig: &Rig| rig.session().course().laps.into();
    let races: [(&str, &[Case]); 4] = [
        (
            "stunt/first-light",
            &[
                (
                    "assets/tuning/stunt.ron",
                    "gravity: 22",
                    "gravity: 20",
                    driving,
                ),
                (
                    "assets/models/comet.ron",
                    "(0.6, 0.2)",
                    "(2.6, 2.2)",
                    picture,
                ),
                ("assets/cars/liveries.ron", "#ff3830", "#2040ff", picture),
                (
                    "assets/textures/road_concrete.ron",
                    "base: \"#8890a8",
                    "base: \"#ff90a8",
                    picture,
                ),
                (
                    "assets/environments/meadow.ron",
                    "floor: \"meadow\"",
                    "floor: \"road_concrete\"",
                    picture,
                ),
                (
                    "maps/stunt/first-light.ron",
                    "Stunt(",
                    "Stunt(laps: 2,",
                    laps,
                ),
            ],
        ),
        (
            "highway/palm-coast",
            &[
                ("assets/themes/coast.ron", "#40b0f8", "#f8b040", picture),
                (
                    "maps/highway/palm-coast.ron",
                    "theme: \"coast\"",
                    "theme: \"canyon\"",
                    picture,
                ),
            ],
        ),
        (
            "city/meadow-ring",
            &[(
                "maps/city/meadow-ring.ron",
                "Circuit(",
                "Circuit(laps: 2,",
                laps,
            )],
        ),
        (
            "rally/pine-loop",
            &[
                (
                    "assets/landscapes/forest.ron",
                    "bearing: 215",
                    "bearing: 90",
                    picture,
                ),
                ("maps/rally/pine-loop.ron", "Rally(", "Rally(laps: 2,", laps),
            ],
        ),
    ];
    for (map, cases) in races {
        let home = home();
        let mut rig = Rig::racing(home.path(), map);
        for &(path, old, new, effect) in cases {
            change(&mut rig, home.path(), path, &edited(path, old, new), effect);
        }
    }
}

#[test]
fn scenery_that_is_saved_over_leaves_the_live_race_and_the_run_can_still_set_a_record() {
    let home = home();
    let map = home.path().join("maps/highway/scenery.ron");
    let case = |name: &str| fs::read(root().join("tests/cases").join(name)).unwrap();
    let mut renderer = Renderer::new(Default::default());
    let mut draw = |presentation: &Presentation| {
        let mut frame = Image::filled(160, 90, 0);
        renderer.draw(&presentation.scene(0, 1.0), &mut frame);
        frame
    };
    save(&map, &case("scenery-before.ron")).unwrap();
    let mut rig = Rig::racing(home.path(), "highway/scenery");
    draw(&rig.session().presentation);

    save(&map, &case("scenery-after.ron")).unwrap();
    rig.until("the reload", |rig| rig.has_said("Reloaded scenery.ron"));

    let live = &rig.session().presentation;
    let mut never_reloaded = Presentation::new(&live.race.course, live.race.setup.clone());
    while never_reloaded.race.tick() < live.race.tick() {
        never_reloaded.step(&[Default::default()]);
    }
    assert!(live.race.tick() > 0 && rig.session().taint.is_none());
    assert!(draw(live) == draw(&never_reloaded));
}

#[test]
fn a_png_takes_the_place_of_a_texture() {
    let home = home();
    let png = Image::filled(8, 8, 0xffff_00ff).to_png().unwrap();
    let mut rig = Rig::racing(home.path(), "stunt/first-light");
    change(
        &mut rig,
        home.path(),
        "assets/textures/road_concrete.png",
        &png,
        picture,
    );
}

#[test]
fn sounds_music_and_the_campaign_reload_and_the_list_of_maps_follows_the_folder() {
    let home = tempfile::tempdir().unwrap();
    let mut rig = Rig::new(home.path(), Launch::Title);
    let home = home.path();
    rig.until("the sounds", |rig| {
        rig.get::<Sounds>().tune.is_some() && !rig.get::<Sounds>().bank.is_empty()
    });
    let mut try_with = |path, old, new, effect: fn(&Rig) -> usize| {
        change(&mut rig, home, path, &edited(path, old, new), |rig| {
            effect(rig) as u64
        })
    };
    try_with("assets/sounds/go.ron", "0.5,", "0.7,", |rig| {
        rig.get::<Sounds>().bank["go"].samples.len()
    });
    try_with(
        "assets/music/blue-fathoms.ron",
        "bpm: 172",
        "bpm: 200",
        |rig| {
            rig.get::<Sounds>()
                .tune
                .as_ref()
                .unwrap()
                .seconds()
                .to_bits() as usize
        },
    );
    try_with("assets/campaigns/campaign.ron", "Rookie", "New", |rig| {
        rig.get::<MapCatalogue>().campaign.cups[0].title.len()
    });

    let lists = |rig: &Rig, name: &str| {
        rig.get::<MapCatalogue>()
            .cards
            .iter()
            .any(|card| &*card.id.name == name)
    };
    let [first, second] =
        ["first", "deuxième"].map(|name| home.join(format!("maps/rally/{name}.ron")));
    save(&first, b"Rally()").unwrap();
    rig.until("the new map", |rig| lists(rig, "first"));
    fs::rename(&first, &second).unwrap();
    rig.until("its new name", |rig| {
        lists(rig, "deuxième") && !lists(rig, "first")
    });
    fs::remove_file(&second).unwrap();
    rig.until("it go", |rig| !lists(rig, "deuxième"));
}
