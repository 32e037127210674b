//! `tone.ogg` is ten seconds of 441 Hz at half of full scale, on the left alone.

use bevy::math::Vec2;
use kira::{Frame, sound::streaming::Decoder};
use overdraw::{
    content::{Result, Source},
    game::recording::Recording,
};
use proptest::prelude::*;

const TONE: &[u8] = include_bytes!("tone.ogg");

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
            let wanted = 0.5 * ((place % 100) as f32 / 100.0 * std::f32::consts::TAU).sin();
            (heard, worst) = (heard + 1, worst.max((frame.left - wanted).abs()).max(frame.right.abs()));
        };
        play(&ogg(TONE).unwrap(), hear).unwrap();
    });
    assert_eq!((heard, ogg(TONE).unwrap().seconds()), (2 * 441_000, 10.0));
    assert!(worst < 0.1, "{worst}");
    assert!(counts.bytes_max < 441_000 * size_of::<Frame>() as u64 / 2, "{counts:?}");
}

#[test]
fn a_score_plays_sample_for_sample() {
    let (samples, mut heard) =
        (Vec::from_iter((0..2500).map(|number| Vec2::new(number as f32 / 4096.0, -0.5))), Vec::new());
    let recording = Recording::of_samples("ramp".into(), samples.clone());
    play(&recording, |_, frame| heard.push(Vec2::new(frame.left, frame.right))).unwrap();
    assert_eq!(heard, samples.repeat(2));
}

#[test]
fn what_is_not_music_is_refused_by_name() {
    for bytes in [&b""[..], b"RIFF....WAVE", &TONE[..100]] {
        let error = ogg(bytes).err().unwrap().to_string();
        assert!(error.contains("tone.ogg") && error.contains("Ogg Vorbis"), "{error}");
    }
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
