//! `tone.ogg` is thirty seconds of 441 Hz at half of full scale, on the left alone.

use bevy::math::{Vec2, ops};
use kira::{Frame, sound::streaming::Decoder};
use overdraw::{
    content::{Result, Source},
    game::{Launch, recording::Recording, sounds::Sounds},
    store::save,
};
use proptest::prelude::*;

use super::Rig;

const TONE: &[u8] = include_bytes!("tone.ogg");
const FRAMES: usize = 30 * 44_100;

fn ogg(bytes: &[u8]) -> Result<Recording> {
    Recording::of_ogg("tone".into(), Source::new("tone.ogg", bytes))
}

/// Twice round, as kira reads it.
fn play(recording: &Recording, mut hear: impl FnMut(usize, Frame)) -> Result<()> {
    let mut needle = recording.needle();
    for _ in 0..2 {
        let mut place = needle.seek(0)?;
        while place < needle.num_frames() {
            for frame in needle.decode()? {
                hear(place, frame);
                place += 1;
            }
        }
    }
    Ok(())
}

#[test]
fn an_ogg_file_plays_whole_in_little_memory() {
    let (mut heard, mut worst) = (0, 0.0_f32);
    let counts = allocation_counter::measure(|| {
        let hear = |place: usize, frame: Frame| {
            let wanted = 0.5 * ops::sin((place % 100) as f32 / 100.0 * std::f32::consts::TAU);
            (heard, worst) = (
                heard + 1,
                worst
                    .max((frame.left - wanted).abs())
                    .max(frame.right.abs()),
            );
        };
        play(&ogg(TONE).unwrap(), hear).unwrap();
    });
    assert_eq!((heard, ogg(TONE).unwrap().seconds()), (2 * FRAMES, 30.0));
    assert!(worst < 0.1, "{worst}");
    assert!(
        counts.bytes_max < (FRAMES * size_of::<Frame>() / 2) as u64,
        "{counts:?}"
    );
}

#[test]
fn a_score_plays_sample_for_sample() {
    let (samples, mut heard) = (
        Vec::from_iter((0..2500).map(|number| Vec2::new(number as f32 / 4096.0, -0.5))),
        Vec::new(),
    );
    let recording = Recording::of_samples("ramp".into(), samples.clone());
    play(&recording, |_, frame| {
        heard.push(Vec2::new(frame.left, frame.right))
    })
    .unwrap();
    assert_eq!(heard, samples.repeat(2));
}

#[test]
fn what_cannot_be_played_is_refused_with_the_cause() {
    let chained = TONE.repeat(2);
    for (bytes, cause) in [
        (&b""[..], "not an Ogg"),
        (b"RIFF....WAVE", "not an Ogg"),
        (&chained, "several tunes"),
    ] {
        let error = ogg(bytes).err().unwrap().to_string();
        assert!(
            error.contains("tone.ogg") && error.contains(cause),
            "{error}"
        );
    }
}

#[test]
fn a_file_that_was_cut_short_plays_as_far_as_it_goes() {
    let (recording, mut loudest) = (ogg(&TONE[..TONE.len() - 10]).unwrap(), 0.0_f32);
    assert!(
        (20.0..30.0).contains(&recording.seconds()),
        "{}",
        recording.seconds()
    );
    play(&recording, |_, frame| loudest = loudest.max(frame.left)).unwrap();
    assert!(loudest > 0.45);
}

#[test]
fn a_bad_file_is_named_and_passed_over() {
    let home = tempfile::tempdir().unwrap();
    for (name, bytes) in [("a_good_one", TONE), ("bad", &[]), ("last", TONE)] {
        save(&home.path().join(format!("music/{name}.ogg")), bytes).unwrap();
    }
    let mut rig = Rig::new(home.path(), Launch::Title);
    let plays = |rig: &Rig, title: &str| {
        rig.get::<Sounds>()
            .tune
            .as_ref()
            .is_some_and(|tune| tune.title == title)
    };
    let scores = std::fs::read_dir(crate::support::root().join("assets/music"))
        .unwrap()
        .count();
    for (presses, title) in [(scores, "a good one"), (1, "last")] {
        (0..presses).for_each(|_| rig.app.world_mut().resource_mut::<Sounds>().next_tune());
        rig.until(title, |rig| plays(rig, title));
    }
    assert!(rig.has_said("bad.ogg"));
}

proptest! {
    #![proptest_config(crate::support::seeded(12))]

    #[test]
    fn a_file_with_a_hole_ends_or_says_why(start in 0..TONE.len(), length in 1..TONE.len()) {
        let bytes = [&TONE[..start], &TONE[TONE.len().min(start + length)..]].concat();
        let result = ogg(&bytes).and_then(|recording| play(&recording, |_, frame| assert!(frame.left.is_finite())));
        prop_assert!(result.err().is_none_or(|error| error.to_string().contains("tone.ogg")));
    }
}
