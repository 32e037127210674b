//! Content made ready for use: geometry, textures, collision and routes.

pub mod animation;
pub mod arena;
pub mod asset_cache;
pub mod backdrop;
pub mod city;
pub mod curve;
pub mod daily;
pub mod distance_field;
pub mod field;
pub mod gate;
pub mod highway;
pub mod lamp;
pub mod light;
pub mod mesh;
pub mod model;
pub mod moving_prop;
pub mod origin;
pub mod painter;
pub mod polygon_world;
pub mod rally;
pub mod rng;
pub mod route;
pub mod scatter;
pub mod scenery;
pub mod shortcut;
pub mod stunt;
pub mod texture;
pub mod texture_file;

use std::sync::Arc;

use serde::{Deserialize, Serialize};

use crate::content::{
    Loader, Name, Result,
    font::Font,
    map::{Map, MapFile, MapSummary},
    medals::Measure,
};

/// A map with the assets that it names, ready to be raced and drawn.
pub struct Course {
    pub card: MapSummary,
    pub fingerprints: Fingerprints,
    pub gates: Vec<gate::Gate>,
    pub laps: u32,
    pub font: Font,
    pub field: field::Field,
    pub terrain: Terrain,
    /// How much of the [budget](crate::content::budget) it was charged, in bytes.
    pub cost_bytes: f64,
}

/// The part of a course that is particular to its mode.
pub enum Terrain {
    Stunt(Arc<stunt::Track>),
    Highway(Arc<highway::Highway>),
    City(Arc<city::Town>),
    Rally(Arc<rally::RallyWorld>),
}

/// Hashes of everything that affects driving. A change of looks alone leaves them the same.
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

    /// Whether the map is raced to a finish line but has no finish gate.
    pub fn lacks_a_finish(&self) -> bool {
        self.card.ends
            && self.card.measure == Measure::Time
            && self.gates.len() == self.checkpoints()
    }

    /// The route that drivers follow, in the modes that have one.
    pub fn route(&self) -> Option<&route::Route> {
        match &self.terrain {
            Terrain::Stunt(track) => Some(&track.route),
            Terrain::Rally(rally) if rally.has_road() => Some(&rally.route),
            Terrain::City(town) => match &town.game {
                city::TownRules::Karts(route) => Some(route),
                city::TownRules::Taxi(_) => None,
            },
            Terrain::Highway(_) | Terrain::Rally(_) => None,
        }
    }

    /// The paths that leave the route and join it again, in order.
    pub fn shortcuts(&self) -> &[shortcut::Shortcut] {
        match &self.terrain {
            Terrain::Rally(rally) => &rally.shortcuts,
            _ => &[],
        }
    }

    /// The name of the first seat's tuning file.
    pub fn tuning(&self) -> &Name {
        &self.field.seat(0).car.tuning
    }

    /// A kart circuit's.
    pub fn items(&self) -> Option<&city::items::ItemKit> {
        match &self.terrain {
            Terrain::City(town) => town.items.as_ref(),
            _ => None,
        }
    }

    /// Only a kart circuit has any.
    pub fn moving_hazards(&self) -> &[city::moving_hazards::Mover] {
        match &self.terrain {
            Terrain::City(town) => &town.movers,
            _ => &[],
        }
    }

    pub fn checkpoints(&self) -> usize {
        self.gates
            .iter()
            .filter(|gate| gate.kind == gate::GateKind::Checkpoint)
            .count()
    }
}

/// A hash of a value's contents, the same on every machine.
pub fn fingerprint<T: Serialize>(value: &T) -> u64 {
    let bytes = postcard::to_stdvec(value).expect("plain data always serialises");
    xxhash_rust::xxh3::xxh3_64(&bytes)
}
