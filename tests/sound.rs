//! The sound of a race.

use std::collections::BTreeSet;

use bevy::math::Vec2;
use overdraw::{
    content::{Loader, Name, map::Mode, sound::SoundRecipe},
    scene::Presentation,
    sim::{Input, Setup},
    sound::{
        Mix, SAMPLE_RATE, Sound, Voice, balance, load_bank,
        mixer::{
            Mixer,
            limiter::{CEILING, Limiter, PeakEnvelope, soft_clip},
        },
        synth::rms,
    },
};
use proptest::prelude::*;

use crate::support::{assert_within, build, library, maps_of, shipped, succeed};

#[test]
fn a_race_is_about_20_db_below_full_scale_and_never_clips() {
    let bank = load_bank(&Loader::new(&library())).unwrap();
    for id in Mode::ALL.into_iter().flat_map(maps_of) {
        let (course, run) = shipped(&id);
        if course.card.is_free() {
            continue;
        }
        let run = run.unwrap();
        let mut presentation = Presentation::new(&course, run.setup.clone());
        let mut mixer = Mixer::new(&bank);
        for &input in run.solo().inputs.iter().take(4000) {
            presentation.step(&[input]);
            let mix = Mix::of(&presentation, 0);
            assert!(
                mix.loops
                    .iter()
                    .chain(&mix.cues)
                    .all(|voice| bank.contains_key(voice.name))
            );
            mixer.add(&mix);
        }

        let left = Vec::from_iter(mixer.track.iter().map(|sample| sample.x));
        let decibels = 20.0 * libm::log10(rms(&left).into());
        assert_within(decibels, -23.0, -17.0);
        assert!(
            mixer
                .track
                .iter()
                .all(|sample| sample.abs().max_element() < 1.0),
            "{id}"
        );
    }
}

#[test]
fn loops_join_and_other_sounds_end_without_a_click() {
    let library = library();
    let loader = Loader::new(&library);
    for (name, Sound { samples, .. }) in load_bank(&loader).unwrap() {
        let first = samples[0];
        let last = samples[samples.len() - 1];
        let steepest = samples
            .array_windows()
            .map(|[sample, next]| (sample - next).abs())
            .fold(0.0, f32::max);
        let (recipe, _) = loader
            .asset::<SoundRecipe>(&Name::like(&name), None)
            .unwrap();
        if recipe.looped {
            assert!((first - last).abs() <= steepest, "{name}");
        } else {
            assert!(first.abs().max(last.abs()) < 0.01, "{name}");
        }
    }
}

fn mixes(ground: &str, ticks: u32) -> Vec<Mix> {
    let course = build(&format!(
        "Stunt(ground: {ground}, size: (9, 9, 256), start: (at: (4, 0, 250)))"
    ));
    let mut presentation = Presentation::new(&course, Setup::new(&course, 0));
    let mix = |_| {
        presentation.step(&[Input::new(0.0, 1.0, 0.0)]);
        Mix::of(&presentation, 0)
    };
    (0..ticks).map(mix).collect()
}

#[test]
fn the_engine_climbs_through_its_gears() {
    let pitches: Vec<f32> = mixes("Concrete", 900)
        .iter()
        .map(|mix| mix.loops[0].pitch)
        .collect();
    let gear_changes = pitches
        .array_windows()
        .filter(|[before, pitch, after]| pitch > before && pitch > after);
    assert_eq!(gear_changes.count(), 4);
}

#[test]
fn each_material_has_a_sound_of_its_own() {
    let heard = |ground| {
        mixes(ground, 30)[29]
            .loops
            .iter()
            .filter(|voice| voice.gain > 0.0)
            .map(|voice| voice.name)
            .collect::<Vec<_>>()
    };
    let materials = [
        "Concrete",
        "Grass",
        "Dirt",
        "Ice",
        "Accelerator",
        "Fan",
        "Magnet",
    ];
    assert_eq!(BTreeSet::from(materials.map(heard)).len(), 7);
}

/// The magnitude of the samples' Fourier transform at one frequency.
fn strength(samples: &[f32], hz: f32) -> f32 {
    let turn =
        |index: usize| Vec2::from_angle(index as f32 * hz * std::f32::consts::TAU / 44_100.0);
    samples
        .iter()
        .enumerate()
        .map(|(index, sample)| turn(index) * *sample)
        .sum::<Vec2>()
        .length()
}

#[test]
fn in_each_mode_a_recording_is_neither_silent_nor_clipped_and_its_pitch_follows_the_revs() {
    let folder = tempfile::tempdir().unwrap();
    let bank = load_bank(&Loader::new(&library())).unwrap();
    for id in Mode::ALL.map(|mode| maps_of(mode).remove(0)) {
        succeed(
            folder.path(),
            &format!("render {id} --ticks 0-1500 --out run.wav"),
        );
        let wav = hound::WavReader::open(folder.path().join("run.wav"))
            .unwrap()
            .into_samples::<i16>();
        let left = Vec::from_iter(
            wav.step_by(2)
                .map(|sample| f32::from(sample.unwrap()) / 32767.0),
        );
        assert!(
            rms(&left) > 0.03 && left.iter().all(|sample| sample.abs() < 0.99),
            "{id}"
        );

        let (course, run) = shipped(&id);
        let run = run.unwrap();
        let mut presentation = Presentation::new(&course, Setup::new(&course, 0));
        let engine = &bank[Mix::of(&presentation, 0).loops[0].name].samples;
        let peaks = (80..800)
            .map(|halves| halves as f32 / 2.0)
            .map(|hz| (strength(&engine[..8820], hz), hz));
        let (_, note) = peaks
            .max_by(|(one, _), (other, _)| one.total_cmp(other))
            .unwrap();

        // The recording should be stronger at the engine's pitch than a little to either side.
        let mut in_tune = 0.0_f32;
        let mut flat = 0.0_f32;
        let mut sharp = 0.0_f32;
        for tick in (50..1450).step_by(20) {
            presentation.play_to(&run, tick);
            let heard = &left[(tick as usize - 8) * 441..][..16 * 441];
            let hz = note * Mix::of(&presentation, 0).loops[0].pitch;
            in_tune += strength(heard, hz);
            flat += strength(heard, hz * 0.87);
            sharp += strength(heard, hz * 1.13);
        }
        assert!(
            in_tune > 1.5 * flat.max(sharp),
            "{id}: {in_tune} against {flat} and {sharp}"
        );
    }
}

#[test]
fn the_limiter_leaves_a_quiet_mix_alone_ducks_at_once_and_recovers_slowly() {
    let mut limiter = Limiter::default();
    assert_eq!(limiter.update(Vec2::splat(0.9), 0.01), 1.0);
    assert_eq!(limiter.update(Vec2::new(0.1, 2.0 * CEILING), 0.01), 0.5);
    assert_within(limiter.update(Vec2::ZERO, 0.01).into(), 0.5, 0.55);
    assert_eq!(limiter.update(Vec2::ZERO, 1.0), 1.0);
}

proptest! {
    #![proptest_config(crate::support::seeded(8))]

    #[test]
    fn no_pile_of_sounds_passes_the_ceiling_live_or_in_a_file(
        cues in prop::collection::vec((0..4_usize, 0.5..2.0_f64, -1.0..1.0_f32), 6),
    ) {
        let bank = load_bank(&Loader::new(&library())).unwrap();
        let mut mix = Mix::default();
        let mut peak = Vec2::ZERO;
        for (index, pitch, pan) in cues {
            let name = ["hit", "landing", "finish", "go"][index];
            let frames = bank[name].samples.iter().copied().map(Vec2::splat);
            peak += PeakEnvelope::measure(frames, SAMPLE_RATE).after(0.0) * balance(pan);
            mix.cues.push(Voice { pan, ..Voice::new(name, 1.0, pitch) });
        }
        let gain = Limiter::default().update(peak, 0.01);

        let mut mixer = Mixer::new(&bank);
        mixer.add(&mix);
        for _ in 0..100 {
            mixer.add(&Mix::default());
        }
        for sample in mixer.track.iter().flat_map(Vec2::to_array) {
            prop_assert!((sample * gain).abs() <= CEILING && soft_clip(sample).abs() <= CEILING);
        }
    }
}
