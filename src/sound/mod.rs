//! Samples, with no audio device: what each sound is, and which are heard at each tick.

mod highway;
pub mod mixer;
mod planar;
mod stunt;
pub mod synth;

use std::collections::BTreeMap;

use arrayvec::ArrayVec;

use crate::{
    content::{Loader, Result, library::Asset, sound::Recipe},
    scene::Show,
    sim::TICKS_PER_SECOND,
    world::Terrain,
};

pub const SAMPLE_RATE: u32 = 44_100;

/// Every sound, by name.
pub type Bank = BTreeMap<String, Vec<f32>>;

pub fn load_bank(loader: &Loader) -> Result<Bank> {
    let names = loader.library.names(Recipe::FOLDER, &["ron"]);
    names.iter().map(|name| Ok((name.to_string(), synth::render(&loader.asset(name, None)?.0)))).collect()
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Voice {
    pub name: &'static str,
    pub gain: f32,
    /// 1 plays it as written.
    pub pitch: f32,
}

impl Voice {
    pub fn new(name: &'static str, gain: f64, pitch: f64) -> Self {
        Self { name, gain: gain.clamp(0.0, 1.0) as f32, pitch: pitch.clamp(0.1, 8.0) as f32 }
    }

    pub fn plain(name: &'static str) -> Self {
        Self::new(name, 1.0, 1.0)
    }
}

/// What is heard in one tick.
#[derive(Clone, Debug, Default)]
pub struct Mix {
    /// Loops that are not listed are silent.
    pub loops: ArrayVec<Voice, 12>,
    /// Sounds that start now, and play once.
    pub cues: ArrayVec<Voice, 6>,
}

impl Mix {
    pub fn of(show: &Show) -> Self {
        let (engine, progress) = (&show.engine, show.race.progress());
        let (pitch, loudness) = (0.62 + 1.75 * engine.revs, 0.65 + 0.35 * engine.revs);
        let speed = show.race.motion().velocity.length();
        let mut mix = Self::default();
        mix.loops.extend([
            Voice::new("engine_pulling", loudness * engine.load.sqrt(), pitch),
            Voice::new("engine_coasting", loudness * (1.0 - engine.load).sqrt(), pitch),
            Voice::new("wind", (speed / 80.0) * (speed / 80.0).sqrt(), 0.6 + speed / 70.0),
        ]);
        if progress.just_passed.is_some() {
            mix.cues.push(Voice::plain(if progress.finish_ms.is_some() { "finish" } else { "gate" }));
        }
        if progress
            .ticks_left
            .is_some_and(|ticks| (1..=1000).contains(&ticks) && ticks.is_multiple_of(TICKS_PER_SECOND))
        {
            mix.cues.push(Voice::plain("count"));
        }
        match show.race.course.terrain {
            Terrain::Stunt(_) => stunt::add(&mut mix, show.race.get()),
            Terrain::Highway(_) => highway::add(&mut mix, show.race.get()),
            Terrain::City(_) | Terrain::Rally(_) => planar::add(&mut mix, &show.race),
        }
        mix
    }
}
