//! What the player keeps is never lost.

use std::fs;

use overdraw::store::{Saved, records::Records, settings::Settings};

use crate::support::{SPRINT, build, record};

#[test]
fn only_a_better_finish_replaces_the_record_whichever_game_set_it() {
    let home = tempfile::tempdir().unwrap();
    let course = build(SPRINT);
    let one = Records::new(home.path());
    let other = Records::new(home.path());
    let [unfinished, slow, fast] =
        ["0-1 throttle", "1-9 throttle", "0-9 throttle"].map(|script| record(&course, script));
    let kept = [
        one.offer(&course, &unfinished),
        one.offer(&course, &slow),
        other.offer(&course, &fast),
        one.offer(&course, &slow),
    ];
    assert_eq!(kept.map(Result::unwrap), [false, true, true, false]);
    assert_eq!(one.best(&course).unwrap(), Some(fast));
}

#[test]
fn changing_a_map_destroys_no_old_record() {
    let home = tempfile::tempdir().unwrap();
    let records = Records::new(home.path());
    let old = build(SPRINT);
    let new = build(&SPRINT.replace("(40)", "(20)"));
    records.offer(&old, &record(&old, "0-9 throttle")).unwrap();
    assert_eq!(records.best(&new).unwrap(), None);
    records.offer(&new, &record(&new, "0-9 throttle")).unwrap();
    assert_eq!(records.best(&old).unwrap().unwrap().verify(&old), Ok(()));
}

#[test]
fn files_that_cannot_be_read_are_kept_aside() {
    let home = tempfile::tempdir().unwrap();
    let course = build(SPRINT);
    let records = Records::new(home.path());
    let record_path = records.path(&course, &[]);
    let settings_path = home.path().join("settings.ron");
    overdraw::store::save(&record_path, b"from the future").unwrap();
    fs::write(&settings_path, "(version: 9)").unwrap();
    assert!(records.best(&course).is_err());
    assert!(Settings::load(home.path()).is_err());

    records
        .offer(&course, &record(&course, "0-9 throttle"))
        .unwrap();
    Settings::update(home.path(), |_| {}).unwrap();
    assert_eq!(
        fs::read(record_path.with_extension("unreadable-1")).unwrap(),
        b"from the future"
    );
    assert_eq!(
        fs::read(settings_path.with_extension("unreadable-1")).unwrap(),
        b"(version: 9)"
    );
    assert_eq!(Settings::load(home.path()), Ok(Settings::default()));
}

#[test]
fn a_failed_save_is_an_error_that_names_the_file() {
    let home = tempfile::NamedTempFile::new().unwrap();
    let course = build(SPRINT);
    let error = Records::new(home.path())
        .offer(&course, &record(&course, "0-9 throttle"))
        .unwrap_err()
        .to_string();
    assert!(
        error.contains("test.") && error.contains("cannot save"),
        "{error}"
    );
}
