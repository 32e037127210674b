//! `tests/kept` holds a player's folder for each release, as that release wrote it. Every later one must open it whole.

use std::fs;

use overdraw::{
    content::{
        Library, Loader, Source,
        map::{MapId, Mode},
        medals::Medal,
    },
    render::{Colours, Look},
    sim::{race::Rules, replay::Replay},
    store::{
        Saved,
        career::Career,
        files_in,
        records::Records,
        settings::{Action, Settings},
    },
    world::Course,
};

use crate::support::root;

#[test]
fn what_each_release_stored_still_opens() {
    let releases = Vec::from_iter(
        fs::read_dir(root().join("tests/kept"))
            .unwrap()
            .map(|entry| entry.unwrap().path()),
    );
    assert!(
        releases
            .iter()
            .any(|home| home.ends_with(env!("CARGO_PKG_VERSION")))
    );
    for home in releases {
        let settings = Settings::load(&home).unwrap();
        let career = Career::load(&home).unwrap();
        assert!(settings.mph);
        assert_eq!((settings.rows, settings.look()), (None, Look::FULL));
        assert_eq!(&*settings.controls[&Action::Throttle][0], "KeyT");
        assert_eq!(
            career.medal(&MapId::parse("stunt/kept").unwrap()),
            Some(Medal::Gold)
        );
        assert_eq!(career.season.unwrap().points[0], 10);

        let library = Library {
            roots: vec![home.clone(), root().into()],
        };
        let load = |map: &str| {
            Course::load(&Loader::new(&library), map).unwrap_or_else(|error| panic!("{error}"))
        };
        let best = Records::new(&home).best(&load("stunt/kept")).unwrap();
        assert!(best.is_some());

        let (runs, maps): (Vec<_>, Vec<_>) = files_in(&home.join("maps"))
            .unwrap()
            .into_iter()
            .partition(|path| path.extension().unwrap() == "replay");
        let courses = Vec::from_iter(maps.iter().map(|path| load(path.to_str().unwrap())));
        assert!(courses.len() >= 9 && runs.len() >= 4);
        for path in &runs {
            let run = Replay::read(&Source::read(path).unwrap()).unwrap();
            let course = load(&run.setup.map.to_string());
            assert!(run.solo().trajectory.pose_at(1.0).is_some());
            if run.physics_version == Rules::of(&course).physics_version {
                assert_eq!(run.verify(&course), Ok(()));
            } else {
                // It was driven under other rules, so it is only a ghost. The map itself is as it was.
                assert_ne!(course.card.id.mode, Mode::Stunt);
                assert_eq!(run.outdated_by(&course), Some("the game's physics"));
            }
        }
    }
}

#[test]
fn only_the_picture_that_nobody_chose_becomes_automatic() {
    let kept = fs::read_to_string(root().join("tests/kept/0.1.0/settings.ron")).unwrap();
    for (old, new, rows, colours) in [
        ("rows: 360", "rows: 360", None, Colours::Full),
        ("rows: 360", "rows: 240", Some(240), Colours::Full),
        ("rows: 360", "rows: 8192", Some(8192), Colours::Full),
        (
            "colours: Full",
            "colours: Sixteen",
            Some(360),
            Colours::Sixteen,
        ),
    ] {
        let home = tempfile::tempdir().unwrap();
        fs::write(home.path().join(Settings::FILE), kept.replace(old, new)).unwrap();
        let opened = Settings::load(home.path()).unwrap();
        assert_eq!((opened.rows, opened.colours), (rows, colours));

        Settings::update(home.path(), |_| {}).unwrap();
        assert_eq!(Settings::load(home.path()).unwrap(), opened);

        // From then on, 360 rows are a choice.
        Settings::update(home.path(), |settings| {
            settings.rows = Some(360);
            settings.colours = Colours::Full;
        })
        .unwrap();
        assert_eq!(Settings::load(home.path()).unwrap().rows, Some(360));
    }
}
