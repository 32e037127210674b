//! The nearest other cars: louder as they come, on their own side, and dropping in pitch as they pass.

use arrayvec::ArrayVec;
use bevy::math::DVec3;

use super::{Mix, Voice};
use crate::{
    sim::{
        CarRef,
        city::traffic::Vehicle,
        highway::{journey::Journey, vehicles},
        planar::lift,
        state::Kind,
    },
    world::Terrain,
};

const HEARD: usize = 3;
const SOUND_SPEED: f64 = 340.0;
const REACH_METRES: f64 = 45.0;

pub fn add(mix: &mut Mix, listener: CarRef, engine: &'static str) {
    let race = listener.race;
    let own = listener.motion();
    let (right, name) = match race.course.terrain {
        Terrain::Rally(_) => (DVec3::new(1.0, 0.0, -1.0).normalize(), engine),
        Terrain::Highway(_) => (DVec3::X, "traffic"),
        _ => (
            own.pose.rotation * DVec3::X,
            if race.course.card.has_rivals {
                engine
            } else {
                "traffic"
            },
        ),
    };
    let traffic = race.pooled::<Vehicle>(Kind::Traffic);
    let on_highway = listener
        .try_get::<Journey>()
        .into_iter()
        .flat_map(|journey| {
            vehicles(race).map(|vehicle| {
                (
                    DVec3::new(vehicle.offset(journey), 0.0, -vehicle.metres),
                    DVec3::NEG_Z * vehicle.speed,
                )
            })
        });
    // Other players are heard through their own seats.
    let others = race
        .cars()
        .filter(|car| !car.is_player())
        .map(|car| (car.motion().pose.position, car.motion().velocity));
    let others = others
        .chain(traffic.map(|vehicle| {
            (
                lift(vehicle.position),
                lift(vehicle.forward * vehicle.speed),
            )
        }))
        .chain(on_highway);
    // Each car keeps to one channel, where the nearest wins, so that no voice jumps from car to car as they swap places.
    let mut nearest: ArrayVec<_, HEARD> = [(REACH_METRES, DVec3::ZERO, DVec3::ZERO); HEARD].into();
    for (number, (position, velocity)) in others.enumerate() {
        let (way, metres) = (position - own.pose.position).normalize_and_length();
        if metres < nearest[number % HEARD].0 {
            nearest[number % HEARD] = (metres, way, velocity);
        }
    }
    for (channel, (metres, way, velocity)) in (1..)
        .zip(nearest)
        .filter(|(_, (metres, ..))| *metres < REACH_METRES)
    {
        let doppler = (SOUND_SPEED + own.velocity.dot(way)) / (SOUND_SPEED + velocity.dot(way));
        let voice = Voice::new(
            name,
            0.5 * (1.0 - metres / REACH_METRES) / (1.0 + metres / 14.0),
            (0.8 + velocity.length() / 28.0) * doppler,
        );
        mix.loops.push(Voice {
            channel,
            pan: (way.dot(right) * (metres / 4.0).min(0.9)) as f32,
            ..voice
        });
    }
}
