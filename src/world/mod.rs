//! Content made ready for use: geometry, textures, collision and routes.

pub mod arena;
pub mod asset_cache;
pub mod backdrop;
pub mod city;
pub mod curve;
pub mod gate;
pub mod highway;
pub mod light;
pub mod mesh;
pub mod model;
pub mod painter;
pub mod rally;
pub mod rng;
pub mod route;
pub mod scenery;
pub mod stage;
pub mod stunt;
pub mod texture;

use std::sync::Arc;

use serde::{Deserialize, Serialize};

use crate::content::{
    Loader, Name, Result,
    font::Font,
    map::{Card, Map, MapFile},
    medals::Measure,
};

/// A map with all that it names, ready to be raced and drawn.
pub struct Course {
    pub card: Card,
    pub fingerprints: Fingerprints,
    pub gates: Vec<gate::Gate>,
    pub laps: u32,
    /// The name of its tuning file.
    pub tuning: Name,
    pub font: Font,
    pub terrain: Terrain,
}

/// The part of a course that is particular to its mode.
pub enum Terrain {
    Stunt(Arc<stunt::Track>),
    Highway(Arc<highway::Highway>),
    City(Arc<city::Town>),
    Rally(Arc<rally::RallyWorld>),
}

/// Hashes of all that affects driving, and of nothing else.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Fingerprints {
    pub map: u64,
    pub tuning: u64,
}

impl Course {
    pub fn build(loader: &Loader, file: &MapFile) -> Result<Arc<Self>> {
        let course = match &file.map {
            Map::Stunt(map) => stunt::build(loader, file, map)?,
            Map::Highway(stage) => highway::build_stage(loader, file, stage)?,
            Map::City(city) => city::build_city(loader, file, city)?,
            Map::Shift(shift) => city::build_shift(loader, file, shift)?,
            Map::Circuit(circuit) => city::build_circuit(loader, file, circuit)?,
            Map::Rally(map) => rally::build(loader, file, map)?,
            Map::Trip(trip) => highway::build_trip(loader, file, trip)?,
            Map::Endless(endless) => highway::build_endless(loader, file, endless)?,
        };
        Ok(Arc::new(course))
    }

    /// Opens and builds `MODE/NAME` or a path.
    pub fn load(loader: &Loader, map: &str) -> Result<Arc<Self>> {
        Self::build(loader, &MapFile::open(loader, map)?)
    }

    /// Whether it is raced to a finish, and has none.
    pub fn lacks_a_finish(&self) -> bool {
        self.card.ends
            && self.card.measure == Measure::Time
            && self.gates.len() == self.checkpoints()
    }

    /// The way round, in the modes that have one.
    pub fn route(&self) -> Option<&route::Route> {
        let route = match &self.terrain {
            Terrain::Stunt(track) => &track.route,
            Terrain::Rally(rally_world) if rally_world.route.closed => &rally_world.route,
            Terrain::City(town) => {
                if let city::Game::Karts(route) = &town.game {
                    route
                } else {
                    return None;
                }
            }
            Terrain::Highway(_) | Terrain::Rally(_) => return None,
        };
        Some(route)
    }

    pub fn checkpoints(&self) -> usize {
        self.gates
            .iter()
            .filter(|gate| gate.kind == gate::Kind::Checkpoint)
            .count()
    }
}

/// A hash of a value's contents, the same on every machine.
pub fn fingerprint<T: Serialize>(value: &T) -> u64 {
    let bytes = postcard::to_stdvec(value).expect("plain data always serialises");
    xxhash_rust::xxh3::xxh3_64(&bytes)
}
