//! A stunt map: pieces laid in order on a grid of cells.

use std::{collections::BTreeMap, fmt::Display};

use bevy::math::IVec3;
use serde::{Deserialize, Serialize};

use super::{
    block::{Block, Facing, Material, Shape, Transform},
    mover::Mover,
    road::{Road, usual_width},
};
use crate::content::{
    Error, Name, Source, is_default, map::map_file, medals::Medals, number::*, one,
    outline::Outline,
};

pub const MAX_BLOCKS: usize = 1_000_000;

map_file! {
    /// Pieces laid in order on a grid of cells, each 4 m by 4 m and 2 m high. East is +x, up is +y and south is +z.
    #[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
    #[serde(deny_unknown_fields, default)]
    pub struct StuntMap {
        /// Its sky, light and floor: a file in `assets/environments`.
        pub environment: Name,
        /// How the car drives: a file in `assets/tuning`.
        pub tuning: Name,
        /// How the car looks: a file in `assets/models`. A map that names its own model or tuning is driven in that car alone.
        pub car: Name,
        /// The grid's extent in x, y and z. In cells.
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
        /// How many laps a race has.
        #[serde(deserialize_with = "within::<1, 99, _, _>")]
        pub laps: u32,
        /// The times to beat. In seconds.
        #[serde(skip_serializing_if = "is_default")]
        pub medals: Option<Medals>,
        /// Where the car starts. Without one, it starts on the first road.
        #[serde(skip_serializing_if = "is_default")]
        pub start: Option<Start>,
        /// Named lists of pieces, for `Group` to lay.
        #[serde(skip_serializing_if = "is_default")]
        pub groups: BTreeMap<Name, Vec<Piece>>,
        /// What to lay, in order.
        pub pieces: Vec<Piece>,
    }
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
    /// The cell in whose middle the car starts. In cells.
    #[serde(deserialize_with = "within::<0, 255, _, _>")]
    pub at: [i32; 3],
    /// The way that the car faces.
    #[serde(default)]
    pub facing: Facing,
    /// Upside down.
    #[serde(default, skip_serializing_if = "is_default")]
    pub flip: bool,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub enum Piece {
    /// Fills a box with one kind of block.
    Block(Blocks),
    /// Empties a box of blocks.
    Erase {
        /// The box's cell with the least x, y and z. In cells.
        #[serde(deserialize_with = "within::<-256, 256, _, _>")]
        at: [i32; 3],
        /// The box's extent in x, y and z. In cells.
        #[serde(
            default = "single_cell",
            skip_serializing_if = "is_single_cell",
            deserialize_with = "within::<1, 256, _, _>"
        )]
        size: [i32; 3],
        /// Empties only the box's six walls.
        #[serde(default, skip_serializing_if = "is_default")]
        hollow: bool,
    },
    /// Lays its pieces so many times, each one `step` on from the last.
    Repeat {
        /// How many copies there are.
        #[serde(deserialize_with = "within::<1, 256, _, _>")]
        times: u32,
        /// From each copy to the next. In cells.
        #[serde(deserialize_with = "within::<-256, 256, _, _>")]
        step: [i32; 3],
        /// What to repeat.
        pieces: Vec<Piece>,
    },
    /// Reflects the blocks now in a box across these of its faces, and every combination of them.
    Mirror {
        /// The box's cell with the least x, y and z. In cells.
        #[serde(deserialize_with = "within::<-256, 256, _, _>")]
        at: [i32; 3],
        /// The box's extent in x, y and z. In cells.
        #[serde(deserialize_with = "within::<1, 256, _, _>")]
        size: [i32; 3],
        /// The faces to reflect across.
        #[serde(deserialize_with = "counted::<1, 3, _, _>")]
        across: Vec<Direction>,
    },
    /// Lays a group from `groups`, with its cell (0, 0, 0) at `at`.
    Group {
        /// A name from the map's `groups`.
        name: Name,
        /// Where its cell (0, 0, 0) goes. In cells.
        #[serde(deserialize_with = "within::<-256, 256, _, _>")]
        at: [i32; 3],
        /// The way that its north side is turned.
        #[serde(default, skip_serializing_if = "is_default")]
        facing: Facing,
        /// Swaps east and west, before it is turned.
        #[serde(default, skip_serializing_if = "is_default")]
        mirror: bool,
        /// Turns it upside down.
        #[serde(default, skip_serializing_if = "is_default")]
        flip: bool,
    },
    /// A smooth road.
    Road(Road),
    /// Points that carry the route over blocks. In cells.
    Route(#[serde(deserialize_with = "within::<-256, 256, _, _>")] Vec<[f64; 3]>),
    /// A checkpoint's arch.
    Checkpoint(Arch),
    /// A finish's arch.
    Finish(Arch),
    /// A model that the car passes through.
    Prop(Prop),
    /// A solid piece that moves.
    Mover(Mover),
}

/// One block, or a filled or hollow cuboid of them.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Blocks {
    /// The box's cell with the least x, y and z. In cells.
    #[serde(deserialize_with = "within::<-256, 256, _, _>")]
    pub at: [i32; 3],
    /// The box's extent in x, y and z. In cells.
    #[serde(
        default = "single_cell",
        skip_serializing_if = "is_single_cell",
        deserialize_with = "within::<1, 256, _, _>"
    )]
    pub size: [i32; 3],
    /// Fills only the box's six walls.
    #[serde(default, skip_serializing_if = "is_default")]
    pub hollow: bool,
    /// The form of each block.
    #[serde(default, skip_serializing_if = "is_default")]
    pub shape: Shape,
    /// How the blocks look and drive.
    #[serde(default, skip_serializing_if = "is_default")]
    pub material: Material,
    /// The way that its north side is turned.
    #[serde(default, skip_serializing_if = "is_default")]
    pub facing: Facing,
    /// Swaps east and west, before it is turned.
    #[serde(default, skip_serializing_if = "is_default")]
    pub mirror: bool,
    /// Turns it upside down.
    #[serde(default, skip_serializing_if = "is_default")]
    pub flip: bool,
}

impl Blocks {
    pub fn single(at: [i32; 3], block: Block) -> Self {
        Self {
            at,
            size: single_cell(),
            hollow: false,
            shape: block.shape,
            material: block.material,
            facing: block.transform.facing,
            mirror: block.transform.mirror,
            flip: block.transform.flip,
        }
    }

    /// The block that fills each of its cells.
    pub fn block(&self) -> Block {
        let transform = Transform {
            facing: self.facing,
            mirror: self.mirror,
            flip: self.flip,
        };
        Block {
            shape: self.shape,
            material: self.material,
            transform,
        }
    }
}

/// A gate that stands by itself, to span blocks.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Arch {
    /// The middle of its foot. In cells.
    #[serde(deserialize_with = "within::<-256, 256, _, _>")]
    pub at: [f64; 3],
    /// The way that the road runs through it.
    #[serde(default)]
    pub facing: Facing,
    /// The width that it spans. In metres.
    #[serde(default = "usual_width", deserialize_with = "within::<4, 256, _, _>")]
    pub width: f64,
    /// Hangs it upside down.
    #[serde(default, skip_serializing_if = "is_default")]
    pub flip: bool,
}

/// A model placed as scenery.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Prop {
    /// The model to place.
    pub model: Name,
    /// Where it stands, which may be outside the grid. In cells.
    #[serde(deserialize_with = "within::<-256, 512, _, _>")]
    pub at: [f64; 3],
    /// The way that it faces, clockwise from the north. In degrees.
    #[serde(
        default,
        skip_serializing_if = "is_default",
        deserialize_with = "within::<-360, 360, _, _>"
    )]
    pub heading: f64,
    /// Scales the model.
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
    /// The offset to the next cell in this direction.
    pub fn step(self) -> IVec3 {
        match self {
            Self::North => IVec3::NEG_Z,
            Self::East => IVec3::X,
            Self::South => IVec3::Z,
            Self::West => IVec3::NEG_X,
            Self::Up => IVec3::Y,
            Self::Down => IVec3::NEG_Y,
        }
    }
}

fn single_cell() -> [i32; 3] {
    [1; 3]
}

fn is_single_cell(size: &[i32; 3]) -> bool {
    *size == single_cell()
}

/// An error that points at the map's piece with this index, or at one step of it if it is a road.
pub fn piece_error(
    source: &Source,
    piece: usize,
    step: Option<usize>,
    message: impl Display,
) -> Error {
    let root = Outline::of(&source.text()).unwrap_or_default();
    let pieces = root.field("pieces");
    let Some(entry) = pieces.and_then(|pieces| pieces.parts.get(piece)) else {
        // A packed map has no text to point into.
        return source.error(format!("piece {}: {message}", piece + 1));
    };
    let step_entry = step.and_then(|step| entry.field("steps")?.parts.get(step));
    source.error_at(step_entry.unwrap_or(entry).span.clone(), message)
}
