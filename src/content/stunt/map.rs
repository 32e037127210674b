//! A stunt map: pieces laid in order on a grid of cells.

use std::{collections::BTreeMap, fmt::Display};

use bevy::math::IVec3;
use ron::value::RawValue;
use serde::{Deserialize, Serialize};

use super::{
    block::{Block, Facing, Material, Shape, Transform},
    road::{Road, usual_width},
};
use crate::content::{Error, Name, Source, is_default, medals::Medals, number::*, one, source::ron_options};

pub const MAX_BLOCKS: usize = 1_000_000;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields, default)]
pub struct StuntMap {
    pub title: String,
    /// One line on the map's idea.
    #[serde(skip_serializing_if = "is_default")]
    pub about: String,
    /// Its place in the list. Maps without one come last.
    #[serde(skip_serializing_if = "is_default")]
    pub order: Option<u32>,
    pub environment: Name,
    pub tuning: Name,
    pub car: Name,
    #[serde(deserialize_with = "within::<1, 256, _, _>")]
    pub size: [i32; 3],
    /// How the floor drives.
    pub ground: Material,
    /// The floor is water, and a car that falls in goes back to its last gate.
    #[serde(skip_serializing_if = "is_default")]
    pub sea: bool,
    /// Closes the grid with unseen walls and a ceiling.
    #[serde(skip_serializing_if = "is_default")]
    pub walled: bool,
    #[serde(deserialize_with = "within::<1, 99, _, _>")]
    pub laps: u32,
    #[serde(skip_serializing_if = "is_default")]
    pub medals: Option<Medals>,
    /// Without one, the car starts on the first road.
    #[serde(skip_serializing_if = "is_default")]
    pub start: Option<Start>,
    #[serde(skip_serializing_if = "is_default")]
    pub groups: BTreeMap<Name, Vec<Piece>>,
    pub pieces: Vec<Piece>,
}

impl Default for StuntMap {
    fn default() -> Self {
        Self {
            title: String::new(),
            about: String::new(),
            order: None,
            environment: Name::like("meadow"),
            tuning: Name::like("stunt"),
            car: Name::like("comet"),
            size: [64; 3],
            ground: Material::Grass,
            sea: false,
            walled: false,
            laps: 1,
            medals: None,
            start: None,
            groups: BTreeMap::new(),
            pieces: Vec::new(),
        }
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Start {
    /// The cell in whose middle the car starts.
    #[serde(deserialize_with = "within::<0, 255, _, _>")]
    pub at: [i32; 3],
    #[serde(default)]
    pub facing: Facing,
    /// Upside down.
    #[serde(default, skip_serializing_if = "is_default")]
    pub flip: bool,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub enum Piece {
    Block(Blocks),
    Erase {
        #[serde(deserialize_with = "within::<-256, 256, _, _>")]
        at: [i32; 3],
        #[serde(default = "single", skip_serializing_if = "is_single", deserialize_with = "within::<1, 256, _, _>")]
        size: [i32; 3],
        #[serde(default, skip_serializing_if = "is_default")]
        hollow: bool,
    },
    /// Lays its pieces so many times, each one `step` on from the last.
    Repeat {
        #[serde(deserialize_with = "within::<1, 256, _, _>")]
        times: u32,
        #[serde(deserialize_with = "within::<-256, 256, _, _>")]
        step: [i32; 3],
        pieces: Vec<Piece>,
    },
    /// Reflects the blocks now in a box across these of its faces, and every combination of them.
    Mirror {
        #[serde(deserialize_with = "within::<-256, 256, _, _>")]
        at: [i32; 3],
        #[serde(deserialize_with = "within::<1, 256, _, _>")]
        size: [i32; 3],
        #[serde(deserialize_with = "counted::<1, 3, _, _>")]
        across: Vec<Direction>,
    },
    /// Lays a group from `groups`, with its cell (0, 0, 0) at `at`.
    Group {
        name: Name,
        #[serde(deserialize_with = "within::<-256, 256, _, _>")]
        at: [i32; 3],
        #[serde(default, skip_serializing_if = "is_default")]
        facing: Facing,
        #[serde(default, skip_serializing_if = "is_default")]
        mirror: bool,
        #[serde(default, skip_serializing_if = "is_default")]
        flip: bool,
    },
    Road(Road),
    /// Points, in cells, that carry the route over blocks.
    Route(#[serde(deserialize_with = "within::<-256, 256, _, _>")] Vec<[f64; 3]>),
    Checkpoint(Arch),
    Finish(Arch),
    Prop(Prop),
}

/// One block, or a filled or hollow cuboid of them.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Blocks {
    #[serde(deserialize_with = "within::<-256, 256, _, _>")]
    pub at: [i32; 3],
    #[serde(default = "single", skip_serializing_if = "is_single", deserialize_with = "within::<1, 256, _, _>")]
    pub size: [i32; 3],
    #[serde(default, skip_serializing_if = "is_default")]
    pub hollow: bool,
    #[serde(default, skip_serializing_if = "is_default")]
    pub shape: Shape,
    #[serde(default, skip_serializing_if = "is_default")]
    pub material: Material,
    #[serde(default, skip_serializing_if = "is_default")]
    pub facing: Facing,
    #[serde(default, skip_serializing_if = "is_default")]
    pub mirror: bool,
    #[serde(default, skip_serializing_if = "is_default")]
    pub flip: bool,
}

impl Blocks {
    pub fn single(at: [i32; 3], Block { shape, material, transform }: Block) -> Self {
        let Transform { facing, mirror, flip } = transform;
        Self { at, size: single(), hollow: false, shape, material, facing, mirror, flip }
    }

    pub fn block(&self) -> Block {
        let transform = Transform { facing: self.facing, mirror: self.mirror, flip: self.flip };
        Block { shape: self.shape, material: self.material, transform }
    }
}

/// A gate that stands by itself, to span blocks.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Arch {
    /// The middle of its foot, in cells.
    #[serde(deserialize_with = "within::<-256, 256, _, _>")]
    pub at: [f64; 3],
    #[serde(default)]
    pub facing: Facing,
    #[serde(default = "usual_width", deserialize_with = "within::<4, 256, _, _>")]
    pub width: f64,
    #[serde(default, skip_serializing_if = "is_default")]
    pub flip: bool,
}

/// A model placed as scenery.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Prop {
    pub model: Name,
    /// In cells. It may lie outside the grid.
    #[serde(deserialize_with = "within::<-256, 512, _, _>")]
    pub at: [f64; 3],
    /// Degrees clockwise from the north.
    #[serde(default, skip_serializing_if = "is_default", deserialize_with = "within::<-360, 360, _, _>")]
    pub heading: f64,
    #[serde(default = "one", deserialize_with = "positive::<50, _, _>")]
    pub scale: f64,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub enum Direction {
    North,
    East,
    South,
    West,
    Up,
    Down,
}

impl Direction {
    pub fn step(self) -> IVec3 {
        [IVec3::NEG_Z, IVec3::X, IVec3::Z, IVec3::NEG_X, IVec3::Y, IVec3::NEG_Y][self as usize]
    }
}

fn single() -> [i32; 3] {
    [1; 3]
}

fn is_single(size: &[i32; 3]) -> bool {
    *size == single()
}

/// An error that points at the map's piece with this index, or at one step of it if it is a road.
pub fn piece_error(source: &Source, piece: usize, step: Option<usize>, message: impl Display) -> Error {
    #[derive(Deserialize)]
    enum Outline<'a> {
        Stunt {
            #[serde(borrow)]
            pieces: Vec<&'a RawValue>,
        },
        Road {
            #[serde(borrow)]
            steps: Vec<&'a RawValue>,
        },
    }
    fn entry(text: &str, index: usize) -> Option<&str> {
        let (Outline::Stunt { pieces: list } | Outline::Road { steps: list }) = ron_options().from_str(text).ok()?;
        Some(list.get(index)?.trim().get_ron())
    }

    let text = source.text();
    match entry(&text, piece).map(|whole| step.and_then(|step| entry(whole, step)).unwrap_or(whole)) {
        Some(found) => {
            let start = found.as_ptr().addr() - text.as_ptr().addr();
            source.error_at(start..start + found.len(), message)
        }
        None => source.error(format!("piece {}: {message}", piece + 1)),
    }
}
