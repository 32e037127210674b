//! The engines of the nearest rivals and traffic, with distance attenuation, panning and the
//! Doppler effect.

use bevy::math::DVec3;

use super::{Mix, Voice};
use crate::{
    sim::{
        CarRef, Motion,
        city::traffic::Vehicle,
        highway::{self, journey::Journey},
        planar::lift,
        state::EntityKind,
    },
    world::Terrain,
};

/// How many other cars are heard at once.
const CHANNELS: usize = 3;
/// In m/s.
const SPEED_OF_SOUND: f64 = 340.0;
/// A car fades to silence at this distance.
const RANGE_METRES: f64 = 45.0;
/// Before that fade, a car's gain halves at this distance.
const HALF_GAIN_METRES: f64 = 14.0;
const MAX_GAIN: f64 = 0.5;
/// A car nearer than this is panned less, so that it does not jump from one side to the other.
const FULL_PAN_METRES: f64 = 4.0;
const MAX_PAN: f64 = 0.9;

/// Another car, as the listener finds it.
#[derive(Clone, Copy)]
struct Emitter {
    sound: &'static str,
    /// From the listener towards it.
    direction: DVec3,
    distance: f64,
    velocity: DVec3,
}

pub fn add_loops(mix: &mut Mix, listener: CarRef) {
    let right = picture_right(listener);

    for (channel, emitter) in (1..).zip(nearest_emitters(listener)) {
        if let Some(emitter) = emitter {
            let pan_width = (emitter.distance / FULL_PAN_METRES).min(MAX_PAN);
            mix.loops.push(Voice {
                channel,
                pan: (emitter.direction.dot(right) * pan_width) as f32,
                ..Voice::new(
                    emitter.sound,
                    emitter.gain(),
                    emitter.pitch(listener.motion()),
                )
            });
        }
    }
}

/// The direction in the world that is to the right in the picture.
fn picture_right(listener: CarRef) -> DVec3 {
    match listener.race.course.terrain {
        Terrain::Rally(_) => DVec3::new(1.0, 0.0, -1.0).normalize(),
        Terrain::Highway(_) => DVec3::X,
        Terrain::Stunt(_) | Terrain::City(_) => listener.motion().pose.rotation * DVec3::X,
    }
}

/// The nearest car in range on each channel. Each car keeps to one channel, so that no voice jumps
/// from car to car as they swap places.
fn nearest_emitters(listener: CarRef) -> [Option<Emitter>; CHANNELS] {
    let race = listener.race;
    let ear = listener.motion().pose.position;

    let mut nearest = [None::<Emitter>; CHANNELS];
    let mut count = 0;
    let mut consider = |sound: &'static str, position: DVec3, velocity: DVec3| {
        let (direction, distance) = (position - ear).normalize_and_length();
        let channel = &mut nearest[count % CHANNELS];
        if distance < channel.map_or(RANGE_METRES, |emitter| emitter.distance) {
            *channel = Some(Emitter {
                sound,
                direction,
                distance,
                velocity,
            });
        }
        count += 1;
    };

    // Other players are heard through their own seats.
    for rival in race
        .cars()
        .filter(|car| !car.is_player() && car.index != listener.index)
    {
        let [pulling, _] = rival.entrant().engine_sounds;
        consider(
            pulling,
            rival.motion().pose.position,
            rival.motion().velocity,
        );
    }
    for vehicle in race.pooled::<Vehicle>(EntityKind::Traffic) {
        consider(
            "traffic",
            lift(vehicle.position),
            lift(vehicle.forward * vehicle.speed),
        );
    }
    if let Some(journey) = listener.try_get::<Journey>() {
        for vehicle in highway::vehicles(race) {
            let position = DVec3::new(vehicle.offset(journey), 0.0, -vehicle.metres);
            consider("traffic", position, DVec3::NEG_Z * vehicle.velocity());
        }
    }
    nearest
}

impl Emitter {
    fn gain(&self) -> f64 {
        let fade = 1.0 - self.distance / RANGE_METRES;
        MAX_GAIN * fade / (1.0 + self.distance / HALF_GAIN_METRES)
    }

    fn pitch(&self, listener: &Motion) -> f64 {
        let engine_pitch = 0.8 + self.velocity.length() / 28.0;
        let doppler = (SPEED_OF_SOUND + listener.velocity.dot(self.direction))
            / (SPEED_OF_SOUND + self.velocity.dot(self.direction));
        engine_pitch * doppler
    }
}
