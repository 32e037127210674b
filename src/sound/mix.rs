//! Chooses what one seat hears in a tick: what all modes share, and then its own mode's sounds.
//!
//! Gains and pitches are simple curves of the car's speed in m/s, chosen by ear.

use arrayvec::ArrayVec;

use super::{Voice, highway, others, planar, stunt};
use crate::{
    scene::{Presentation, engine::Engine, hud::News},
    sim::{CarRef, MAX_SEATS, TICKS_PER_SECOND, events::EventKind},
    world::Terrain,
};

/// Two for each seat's engine, and room for all the rest.
const MAX_LOOPS: usize = 2 * MAX_SEATS + 14;
pub(super) const MAX_CUES: usize = 6;
/// A clock that runs down beeps each second from here.
const CLOCK_WARNING_TICKS: u32 = 10 * TICKS_PER_SECOND;

/// What is heard in one tick.
#[derive(Clone, Debug, Default)]
pub struct Mix {
    /// Loops that are not listed are silent.
    pub loops: ArrayVec<Voice, MAX_LOOPS>,
    /// Sounds that start now, and play once.
    pub cues: ArrayVec<Voice, MAX_CUES>,
}

impl Mix {
    /// As the player in one seat hears it.
    pub fn of(presentation: &Presentation, seat: usize) -> Self {
        let own = presentation.race.car(seat);
        let course = &own.race.course;
        let engine_sounds = own.entrant().engine_sounds;

        let mut mix = Self::default();
        mix.add_engine(&presentation.view(seat).engine, engine_sounds);
        mix.add_wind(own.motion().velocity.length());
        match course.terrain {
            Terrain::Stunt(_) => stunt::add_loops(&mut mix, own.get()),
            Terrain::Highway(_) => highway::add_loops(&mut mix, own.get()),
            Terrain::City(_) | Terrain::Rally(_) => planar::add_loops(&mut mix, own.get()),
        }
        others::add_loops(&mut mix, own);
        mix.cues = seat_cues(presentation, seat).take(MAX_CUES).collect();
        mix
    }

    /// Adds a loop of the player's own car.
    pub(super) fn add_loop(&mut self, name: &'static str, gain: f64, pitch: f64) {
        self.loops.push(Voice::new(name, gain, pitch));
    }

    /// The load cross-fades between the engine's two loops, at constant power.
    fn add_engine(&mut self, engine: &Engine, [pulling, coasting]: [&'static str; 2]) {
        let gain = 0.65 + 0.35 * engine.revs;
        let pitch = 0.62 + 1.75 * engine.revs;
        self.add_loop(pulling, gain * engine.load.sqrt(), pitch);
        self.add_loop(coasting, gain * (1.0 - engine.load).sqrt(), pitch);
    }

    fn add_wind(&mut self, speed: f64) {
        const FULL_GAIN_SPEED: f64 = 80.0;

        let speed_share = speed / FULL_GAIN_SPEED;
        let gain = speed_share * speed_share.sqrt();
        let pitch = 0.6 + speed / 70.0;
        self.add_loop("wind", gain, pitch);
    }
}

/// As [`cues`], with those of what the car's HUD has announced.
pub(super) fn seat_cues(presentation: &Presentation, car: usize) -> impl Iterator<Item = Voice> {
    let news = presentation.view(car).news().map(|news| match news {
        News::Overtake => Voice::plain("overtake"),
        News::LastLap => Voice::plain("last_lap"),
    });
    cues(presentation.race.car(car)).chain(news)
}

/// The sounds that the last tick starts for one car.
pub fn cues(own: CarRef) -> impl Iterator<Item = Voice> {
    let terrain = &own.race.course.terrain;
    own.events()
        .filter_map(|event| event_cue(terrain, event))
        .chain(clock_beep(own))
}

fn event_cue(terrain: &Terrain, event: EventKind) -> Option<Voice> {
    match event {
        EventKind::Gate { finished: true, .. } => Some(Voice::plain("finish")),
        EventKind::Gate { .. } => Some(Voice::plain("gate")),
        EventKind::Shout(shout) if let Terrain::City(town) = terrain => {
            planar::shout_cue(town, shout)
        }
        _ => match terrain {
            Terrain::Stunt(_) => stunt::cue(event),
            Terrain::Highway(_) => highway::cue(event),
            Terrain::City(_) | Terrain::Rally(_) => planar::cue(event),
        },
    }
}

fn clock_beep(own: CarRef) -> Option<Voice> {
    let ticks_left = own.progress().ticks_left?;
    let is_running_out = (1..=CLOCK_WARNING_TICKS).contains(&ticks_left);
    if is_running_out && ticks_left.is_multiple_of(TICKS_PER_SECOND) {
        Some(Voice::plain("count"))
    } else {
        None
    }
}
