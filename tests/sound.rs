//! The sound of a race.

use std::collections::BTreeSet;

use overdraw::{
    content::{Loader, Name, map::Mode, sound::Recipe},
    scene::Show,
    sim::{Input, Setup},
    sound::{Mix, load_bank, mixer::Mixer, synth::loudness},
};

use crate::support::{assert_within, build, library, maps_of, shipped};

#[test]
fn a_race_is_about_20_db_below_full_scale_and_never_clips() {
    let bank = load_bank(&Loader::new(&library())).unwrap();
    for id in Mode::ALL.into_iter().flat_map(maps_of) {
        let (course, run) = shipped(&id);
        if course.card.is_free() {
            continue;
        }
        let run = run.unwrap();
        let (mut show, mut mixer) = (Show::new(&course, run.setup.clone()), Mixer::new(&bank));
        for &input in run.inputs.iter().take(4000) {
            show.step(input);
            let mix = Mix::of(&show);
            assert!(mix.loops.iter().chain(&mix.cues).all(|voice| bank.contains_key(voice.name)));
            mixer.add(&mix);
        }
        assert_within(20.0 * libm::log10(loudness(&mixer.track).into()), -23.0, -17.0);
        assert!(mixer.track.iter().all(|sample| sample.abs() < 1.0), "{id}");
    }
}

#[test]
fn loops_join_and_other_sounds_end_without_a_click() {
    let library = library();
    let loader = Loader::new(&library);
    for (name, samples) in load_bank(&loader).unwrap() {
        let (first, last) = (samples[0], samples[samples.len() - 1]);
        let steepest = samples.array_windows().map(|[a, b]| (a - b).abs()).fold(0.0, f32::max);
        let looped = loader.asset::<Recipe>(&Name::like(&name), None).unwrap().0.looped;
        assert!(if looped { (first - last).abs() <= steepest } else { first.abs().max(last.abs()) < 0.01 }, "{name}");
    }
}

fn mixes(ground: &str, ticks: u32) -> Vec<Mix> {
    let course = build(&format!("Stunt(ground: {ground}, size: (9, 9, 256), start: (at: (4, 0, 250)))"));
    let mut show = Show::new(&course, Setup::new(&course, 0));
    let mix = |_| {
        show.step(Input::new(0.0, 1.0, 0.0));
        Mix::of(&show)
    };
    (0..ticks).map(mix).collect()
}

#[test]
fn the_engine_climbs_through_its_gears() {
    let pitches: Vec<f32> = mixes("Concrete", 900).iter().map(|mix| mix.loops[0].pitch).collect();
    assert_eq!(pitches.array_windows().filter(|[a, b, c]| b > a && b > c).count(), 4);
}

#[test]
fn each_material_has_a_sound_of_its_own() {
    let heard = |ground| {
        mixes(ground, 30)[29].loops.iter().filter(|voice| voice.gain > 0.0).map(|voice| voice.name).collect::<Vec<_>>()
    };
    assert_eq!(
        BTreeSet::from(["Concrete", "Grass", "Dirt", "Ice", "Accelerator", "Fan", "Magnet"].map(heard)).len(),
        7
    );
}
