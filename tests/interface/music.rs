//! Loading tunes.
//!
//! `tone.ogg` is thirty seconds of 441 Hz at half of full scale, on the left alone. `half_hour.ogg`
//! and `too_long.ogg` are 1800 s and 1801 s of silence, at 200 samples a second.

#[cfg(target_os = "linux")]
mod speakers;

use std::{f32::consts::TAU, fs};

use bevy::math::{Vec2, ops};
use bevy_kira_audio::prelude::Frame;
use overdraw::{
    content::Result,
    game::{
        Launch,
        audio::{sounds::Sounds, tune::DecodedTune},
    },
    store::save,
};
use proptest::prelude::*;

use super::Rig;

const TONE: &[u8] = include_bytes!("music/tone.ogg");
const HALF_HOUR: &[u8] = include_bytes!("music/half_hour.ogg");
const TOO_LONG: &[u8] = include_bytes!("music/too_long.ogg");

fn decode(bytes: &[u8]) -> Result<DecodedTune> {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("tone.ogg");
    fs::write(&path, bytes).unwrap();
    DecodedTune::from_ogg(&path)
}

/// Also gives the most bytes that were allocated at once.
fn decode_and_measure(bytes: &[u8]) -> (Result<DecodedTune>, usize) {
    let mut result = None;
    let counts = allocation_counter::measure(|| result = Some(decode(bytes)));
    (result.unwrap(), counts.bytes_max as usize)
}

#[test]
fn an_ogg_file_is_decoded_whole_and_is_in_memory_once() {
    let (tune, bytes) = decode_and_measure(TONE);
    let tune = tune.unwrap();

    assert_eq!(tune.seconds(), 30.0);
    for (index, frame) in tune.frames().iter().enumerate() {
        let wanted = 0.5 * ops::sin((index % 100) as f32 / 100.0 * TAU);
        assert!((frame.left - wanted).abs() < 0.1 && frame.right.abs() < 0.1);
    }
    assert!(bytes < size_of_val(tune.frames()) * 6 / 5, "{bytes}");
}

#[test]
fn half_an_hour_plays_and_a_second_more_is_refused_before_it_takes_the_memory() {
    let longest = decode(HALF_HOUR).unwrap();
    assert_eq!(longest.seconds(), 1800.0);

    let (refused, bytes) = decode_and_measure(TOO_LONG);
    let error = refused.err().unwrap().to_string();
    assert!(error.contains("limit of 30 minutes"), "{error}");
    assert!(bytes < size_of_val(longest.frames()), "{bytes}");
}

#[test]
fn a_score_plays_sample_for_sample() {
    let track: Vec<_> = (0..600_000)
        .map(|index| Vec2::new(index as f32 / 1e6, -0.5))
        .collect();
    let tune = DecodedTune::from_track("ramp".into(), track.clone());
    let wanted = track.iter().map(|frame| Frame::new(frame.x, frame.y));
    assert!(tune.frames().iter().copied().eq(wanted));
}

#[test]
fn what_cannot_be_played_is_refused_with_the_cause() {
    let chained = TONE.repeat(2);
    for (bytes, cause) in [
        (&b""[..], "not an Ogg"),
        (b"RIFF....WAVE", "not an Ogg"),
        (&chained, "several tunes"),
    ] {
        let error = decode(bytes).err().unwrap().to_string();
        assert!(
            error.contains("tone.ogg") && error.contains(cause),
            "{error}"
        );
    }
}

#[test]
fn a_file_that_was_cut_short_plays_as_far_as_it_goes() {
    let tune = decode(&TONE[..TONE.len() - 10]).unwrap();
    assert!((20.0..30.0).contains(&tune.seconds()), "{}", tune.seconds());

    let last_cycles = &tune.frames()[tune.frames().len() - 200..];
    assert!(last_cycles.iter().any(|frame| frame.left > 0.45));
}

#[test]
fn a_bad_file_is_named_and_passed_over_and_a_replaced_one_reloads() {
    let home = tempfile::tempdir().unwrap();
    let path = |name: &str| home.path().join(format!("music/{name}.ogg"));
    for (name, bytes) in [
        ("a_good_one", TONE),
        ("bad", &[]),
        ("endless", TOO_LONG),
        ("last", TONE),
    ] {
        save(&path(name), bytes).unwrap();
    }
    let mut rig = Rig::new(home.path(), Launch::Title);
    let tune = |rig: &Rig| rig.get::<Sounds>().tune.clone();

    let scores = fs::read_dir(crate::support::root().join("assets/music"))
        .unwrap()
        .count();
    let next_tune = |rig: &mut Rig| rig.app.world_mut().resource_mut::<Sounds>().next_tune();
    let plays = |rig: &Rig, title: &str| tune(rig).is_some_and(|tune| tune.title == title);
    for _ in 0..scores {
        next_tune(&mut rig);
    }
    rig.until("the first file", |rig| plays(rig, "a good one"));

    next_tune(&mut rig);
    rig.until("the empty file", |rig| rig.has_said("bad.ogg"));
    rig.until("the long file", |rig| rig.has_said("endless.ogg"));
    rig.until("the last file", |rig| plays(rig, "last"));

    save(&path("last"), HALF_HOUR).unwrap();
    rig.until("the new file", |rig| tune(rig).unwrap().seconds() == 1800.0);
}

proptest! {
    #![proptest_config(crate::support::seeded(12))]

    #[test]
    fn a_file_with_a_hole_ends_or_says_why(start in 0..TONE.len(), length in 1..TONE.len()) {
        let bytes = [&TONE[..start], &TONE[TONE.len().min(start + length)..]].concat();
        match decode(&bytes) {
            Ok(tune) => prop_assert!(tune.frames().iter().all(|frame| frame.left.is_finite())),
            Err(error) => prop_assert!(error.to_string().contains("tone.ogg")),
        }
    }
}
