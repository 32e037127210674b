//! A town: a city or a kart circuit, made of cells.

mod blocks;
mod builder;
pub mod cells;
mod chunking;
mod circuit;
pub mod convex;
pub mod decks;
mod district;
mod edges;
mod facade;
pub mod figure;
mod filling;
pub mod floor;
pub mod floor_edges;
pub mod frontages;
pub mod items;
pub mod levels;
mod lighting;
mod loading;
pub mod loose;
mod lots;
pub mod meshes;
pub mod moving_hazards;
mod octagon;
mod passage;
mod roadway;
mod sites;
mod solids;
mod stacking;
pub mod streets;
mod strokes;
mod trackside;
mod voxels;

use std::sync::Arc;

use bevy::math::{DVec2, Vec2};
use serde::Serialize;

pub(super) use self::loading::{build_circuit, build_city, build_shift};
use self::{
    cells::{CELLS_PER_METRE, CellKinds, Grid},
    convex::ConvexPolygon,
    decks::Deck,
    figure::Figure,
    floor::Floor,
    frontages::Frontages,
    items::ItemKit,
    loose::LooseProps,
    meshes::{Mesh, StandingMesh},
    moving_hazards::Mover,
    streets::{LinkId, Streets},
};
use super::{
    arena::{self, Arena},
    field::Tunings,
    fingerprint,
    light::Light,
    route::Route,
    texture::Texture,
};
use crate::content::{
    city::{character::FareCharacter, map::Form},
    environment::Environment,
    planar::{Ground, Tuning},
};

pub struct Town {
    pub geometry: CityGeometry,
    pub loose: LooseProps,
    pub environment: Environment,
    pub tuning: Tunings<Tuning>,
    /// In metres.
    pub size: Vec2,
    /// The figures of each entrant's car, running and braking.
    pub racers: Vec<[u16; 2]>,
    /// The same for each kind of traffic.
    pub traffic: Vec<[u16; 2]>,
    /// The figure that smoke is made of: a cube one metre a side.
    pub puff: u16,
    /// The figure of a car's shadow on a deck or a roof.
    pub shadow: u16,
    pub game: TownRules,
    /// A kart circuit has them.
    pub items: Option<ItemKit>,
    pub movers: Vec<Mover>,
}

/// What a town is made of.
pub struct CityGeometry {
    pub grid: Grid,
    /// For the full picture: the grid without the props that it draws as meshes, and those props.
    pub bare_grid: Grid,
    pub props: Vec<StandingMesh>,
    pub prop_meshes: Vec<Mesh>,
    pub kinds: CellKinds,
    pub floor: Floor,
    /// The walls' pictures.
    pub facades: Vec<Facade>,
    pub frontages: Frontages,
    pub decks: Vec<Deck>,
    pub deck_textures: Vec<Texture>,
    /// In metres.
    size: DVec2,
    /// The shapes of everything that moves.
    pub figures: Vec<Figure>,
    pub light: Light,
    /// The collision outlines of each of the grid's chunks.
    edges: Vec<Vec<edges::Line>>,
}

/// What is played in a town.
pub enum TownRules {
    Taxi(Box<TaxiWorld>),
    Karts(Arc<Route>),
}

/// What taxi work needs of a city.
pub struct TaxiWorld {
    pub streets: Streets,
    /// What lies within each block's kerb, and what stands there.
    pub blocks: Vec<(ConvexPolygon, Form)>,
    pub landmarks: Vec<Destination>,
    /// The index of the landmark at which the taxi starts.
    pub start: usize,
    /// `None` for a free drive.
    pub shift: Option<ShiftRules>,
    /// The figures of the pedestrians.
    pub people: Vec<u16>,
    /// The figures of the buses, and of the tram.
    pub buses: Vec<u16>,
    pub tram: Option<u16>,
    /// The figures of a traffic light at red and at green.
    pub signals: [u16; 2],
    /// The figure of the marker over a fare.
    pub marker: u16,
    /// The characters who hail a cab, and the figure of each.
    pub characters: Vec<FareCharacter>,
    pub character_figures: Vec<u16>,
}

/// A landmark that fares ask to be taken to.
pub struct Destination {
    pub name: String,
    /// Where it stands.
    pub at: DVec2,
    /// The street where they get out, which has it on its right, and the middle of that.
    pub link: LinkId,
    pub stop: DVec2,
}

#[derive(Clone, Copy, Serialize)]
pub struct ShiftRules {
    pub seconds: u32,
    pub target_dollars: u32,
}

pub struct Facade {
    pub texture: Texture,
    pub has_holes: bool,
    /// If it has signs, the width of the bays into which it can be cut without cutting one.
    pub bay_metres: Option<f32>,
}

impl Arena for Town {
    fn floor(&self, at: DVec2, height: f64) -> arena::Floor {
        self.geometry.floor_under(at, height)
    }

    fn nearest_wall(&self, at: DVec2, height: f64, reach: f64) -> Option<DVec2> {
        self.geometry.nearest_obstacle(at, height, reach)
    }

    fn clearance(&self, at: DVec2, height: f64, radius: f64) -> arena::Clearance {
        self.geometry.clearance(at, height, radius)
    }
}

impl CityGeometry {
    pub fn ground(&self, at: DVec2) -> Ground {
        let cell = (at * f64::from(CELLS_PER_METRE)).floor().as_ivec2();
        self.floor.ground(cell)
    }

    /// The vector to `at` from the nearest point of what stops a car on the floor, if that is within `reach`.
    pub fn nearest_wall(&self, at: DVec2, reach: f64) -> Option<DVec2> {
        self.nearest_obstacle(at, 0.0, reach)
    }

    /// The same, leaving out decks.
    fn nearest_outline(&self, at: DVec2, reach: f64) -> Option<DVec2> {
        let mut nearest = None;
        let mut nearest_squared = reach * reach;
        for (chunk, corner) in self.chunks_near(at, reach) {
            for &line in &self.edges[chunk] {
                let away = edges::away_from(line, at - corner);
                if away.length_squared() < nearest_squared {
                    nearest_squared = away.length_squared();
                    nearest = Some(away);
                }
            }
        }
        nearest
    }

    /// A hash of the walls and the ground, and of any `extras` that the town has.
    fn fingerprint(&self, extras: impl Iterator<Item = u64>) -> u64 {
        let chunk_hashes: Vec<u64> = self.edges.iter().map(fingerprint).collect();
        let places = self.grid.places.iter();
        let walls = places.map(|place| chunk_hashes[place.chunk as usize]);
        let mut hashes: Vec<u64> = walls.chain(self.floor.ground_hashes()).collect();
        // Heights matter only where a car can leave the floor.
        if self.has_decks() {
            hashes.extend(self.height_hashes());
        }
        hashes.extend(extras);
        fingerprint(&hashes)
    }
}
