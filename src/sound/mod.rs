//! Samples, with no audio device: what each sound is, and which are heard at each tick.

mod highway;
pub mod mixer;
pub mod music;
mod others;
mod planar;
mod stunt;
pub mod synth;

use std::{collections::BTreeMap, sync::Arc};

use arrayvec::ArrayVec;
use bevy::math::Vec2;

use crate::{
    content::{Loader, Name, Result, library::Asset, sound::Recipe},
    scene::Presentation,
    sim::{CarRef, TICKS_PER_SECOND, events::EventKind},
    world::{Terrain, fingerprint},
};

pub const SAMPLE_RATE: u32 = 44_100;

/// Every sound, by name.
pub type Bank = BTreeMap<String, Sound>;

#[derive(Clone)]
pub struct Sound {
    pub samples: Arc<[f32]>,
    /// A hash of its file.
    recipe: u64,
}

pub fn load_bank(loader: &Loader) -> Result<Bank> {
    update_bank(loader, &Bank::new())
}

/// Makes only the sounds whose files differ from those of the old bank.
pub fn update_bank(loader: &Loader, old: &Bank) -> Result<Bank> {
    let sound = |name: Name| {
        let (recipe, source) = loader.asset::<Recipe>(&name, None)?;
        let hash = fingerprint(&source.bytes);
        let kept = old
            .get(&*name)
            .filter(|sound| sound.recipe == hash)
            .cloned();
        Ok((
            name.into(),
            kept.unwrap_or_else(|| Sound {
                samples: synth::render(&recipe).into(),
                recipe: hash,
            }),
        ))
    };
    loader
        .names(Recipe::FOLDER, &["ron"])
        .into_iter()
        .map(sound)
        .collect()
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Voice {
    pub name: &'static str,
    pub gain: f32,
    /// 1 plays it as written.
    pub pitch: f32,
    /// From -1 on the left to 1 on the right.
    pub pan: f32,
    /// Tells apart loops of one sound. The player's own car has 0.
    pub channel: u8,
}

/// The gains on the left and the right for a place between them.
pub fn balance(pan: f32) -> Vec2 {
    (1.0 + Vec2::new(-pan, pan))
        .clamp(Vec2::ZERO, Vec2::splat(2.0))
        .map(f32::sqrt)
}

impl Voice {
    pub fn new(name: &'static str, gain: f64, pitch: f64) -> Self {
        Self {
            name,
            gain: gain.clamp(0.0, 1.0) as f32,
            pitch: pitch.clamp(0.1, 8.0) as f32,
            pan: 0.0,
            channel: 0,
        }
    }

    pub fn key(&self) -> (&'static str, u8) {
        (self.name, self.channel)
    }

    pub fn is_engine(&self) -> bool {
        self.name.starts_with("engine") || self.name == "traffic"
    }

    pub fn plain(name: &'static str) -> Self {
        Self::new(name, 1.0, 1.0)
    }
}

/// What is heard in one tick.
#[derive(Clone, Debug, Default)]
pub struct Mix {
    /// Loops that are not listed are silent.
    pub loops: ArrayVec<Voice, 16>,
    /// Sounds that start now, and play once.
    pub cues: ArrayVec<Voice, 6>,
}

impl Mix {
    /// As the player in one seat hears it.
    pub fn of(presentation: &Presentation, seat: usize) -> Self {
        let own = presentation.race.car(seat);
        let engine = &presentation.views[seat].engine;
        let (pitch, loudness) = (0.62 + 1.75 * engine.revs, 0.65 + 0.35 * engine.revs);
        let speed = own.motion().velocity.length();
        let (mut mix, course) = (Self::default(), &own.race.course);
        let [pulling, coasting] = match course.terrain {
            Terrain::Stunt(_) => ["engine_pulling", "engine_coasting"],
            Terrain::Highway(_) => ["engine_tourer_pulling", "engine_tourer_coasting"],
            Terrain::City(_) if course.card.has_rivals => {
                ["engine_kart_pulling", "engine_kart_coasting"]
            }
            Terrain::City(_) => ["engine_cab_pulling", "engine_cab_coasting"],
            Terrain::Rally(_) => ["engine_rally_pulling", "engine_rally_coasting"],
        };
        mix.loops.extend([
            Voice::new(pulling, loudness * engine.load.sqrt(), pitch),
            Voice::new(coasting, loudness * (1.0 - engine.load).sqrt(), pitch),
            Voice::new(
                "wind",
                (speed / 80.0) * (speed / 80.0).sqrt(),
                0.6 + speed / 70.0,
            ),
        ]);
        match course.terrain {
            Terrain::Stunt(_) => stunt::add_loops(&mut mix, own.get()),
            Terrain::Highway(_) => highway::add_loops(&mut mix, own.get()),
            Terrain::City(_) | Terrain::Rally(_) => planar::add_loops(&mut mix, own.get()),
        }
        others::add(&mut mix, own, pulling);
        mix.cues = cues(own).take(mix.cues.capacity()).collect();
        mix
    }
}

/// The sounds that the last tick starts for one car.
pub fn cues(own: CarRef) -> impl Iterator<Item = Voice> {
    const WARNING_TICKS: u32 = 10 * TICKS_PER_SECOND;

    let of_event = move |event| match event {
        EventKind::Gate { finished: true, .. } => Some(Voice::plain("finish")),
        EventKind::Gate { .. } => Some(Voice::plain("gate")),
        _ => match own.race.course.terrain {
            Terrain::Stunt(_) => stunt::cue(event),
            Terrain::Highway(_) => highway::cue(event),
            Terrain::City(_) | Terrain::Rally(_) => planar::cue(event),
        },
    };
    let clock_beeps = own.progress().ticks_left.is_some_and(|ticks| {
        (1..=WARNING_TICKS).contains(&ticks) && ticks.is_multiple_of(TICKS_PER_SECOND)
    });
    let beep = clock_beeps.then(|| Voice::plain("count"));
    own.events().filter_map(of_event).chain(beep)
}
