//! The one limit on how much a map may ask for.
//!
//! A few lines of a file can stand for millions of polygons, texels or voxels. So a loader first
//! counts what it is about to make and charges that to the map's [`Budget`], and builds only once
//! the charge has been accepted.
//!
//! Prices are in bytes. Most are the memory that the item takes. Work that leaves nothing behind is
//! priced by its time: about a byte for 10 ns, or for 2 ns if it is part of the counting itself, so
//! that a refusal comes within a second.

use std::cell::Cell;

pub const MEGABYTE: f64 = 1_000_000.0;
pub const BUDGET_BYTES: f64 = 512.0 * MEGABYTE;

/// Something that a map is charged for.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub enum Item {
    /// A byte of a file that the map names.
    #[default]
    FileByte,
    /// A texel of a texture, with its share of the mip levels.
    Texel,
    /// A texel that one layer of a recipe paints.
    PaintedTexel,
    /// A pixel of a PNG that is decoded, used and dropped.
    DecodedPixel,
    /// A pixel of a picture that is kept.
    Pixel,
    /// A polygon of a model, however often that is placed.
    ModelPolygon,

    /// A cell of a stunt map that is filled, erased or mirrored.
    CellWrite,
    /// A step of a stunt road.
    RoadStep,
    /// A metre of a stunt map's route.
    RouteMetre,
    /// A lit polygon that stands in the world, or its shadow.
    Face,
    /// A polygon of a mover. The price allows for posing and lighting it in every frame.
    MovingPolygon,
    CollisionTriangle,
    /// A collision triangle's entry in one cell of the broad phase.
    BroadPhaseEntry,
    /// A test of whether one thing is in the way of another.
    OverlapTest,

    /// A model that stands beside a highway.
    HighwayProp,

    /// A chunk of a town's grid.
    TownChunk,
    /// A test of one wall or floor stroke against one chunk.
    ChunkTest,
    /// A wall or floor stroke that is rasterised into one chunk.
    ChunkStroke,
    /// A chunk of walls that is like no other.
    WallChunk,
    /// A chunk of floor paint that is like no other.
    PaintChunk,
    /// A chunk of floor light that is like no other.
    LightChunk,
    /// An entry of the table of distances between a city's junctions.
    JunctionPair,
    /// A prop that is loose, or one of a row.
    TownProp,
    /// A slab of a cell in which one piece is stacked on another.
    StackedSlab,
    Voxel,
    /// A point of a polygon that is sampled to find its voxel.
    VoxelSample,

    /// A model, wall or shape of a rally track.
    RallyObject,
    /// Such an object's entry in one cell of a spatial grid. The price allows for drawing it there.
    GridEntry,
    /// A place that is tried for a model.
    PlacementTry,
    /// A node of a rally's heightmap, or a vertex of the mesh that it is drawn by.
    TerrainNode,
    /// A square metre of a sprite that the renderer will bake.
    SpriteArea,
    /// A layer of overlapping tiles that the renderer must paint over the whole frame.
    TileOverdraw,

    /// A tile of a Tiled layer or tileset.
    ImportedTile,
    /// A pixel of a Tiled tile that is cut out, transformed and encoded.
    ImportedPixel,
}

impl Item {
    const COUNT: usize = Self::ImportedPixel as usize + 1;

    /// The price of one, in bytes.
    pub const fn price(self) -> f64 {
        match self {
            Self::FileByte => 16.0,
            Self::Texel => 16.0,
            Self::PaintedTexel => 0.5,
            Self::DecodedPixel => 2.0,
            Self::Pixel => 4.0,
            Self::ModelPolygon => 200.0,
            Self::CellWrite => 10.0,
            Self::RoadStep => 8000.0,
            Self::RouteMetre => 2500.0,
            Self::Face => 112.0,
            Self::MovingPolygon => 8000.0,
            Self::CollisionTriangle => 200.0,
            Self::BroadPhaseEntry => 48.0,
            Self::OverlapTest => 0.25,
            Self::HighwayProp => 128.0,
            Self::TownChunk => 100.0,
            Self::ChunkTest => 12.0,
            Self::ChunkStroke => 200.0,
            Self::WallChunk => 8000.0,
            Self::PaintChunk => 16_500.0,
            Self::LightChunk => 7900.0,
            Self::JunctionPair => 10.0,
            Self::TownProp => 2000.0,
            Self::StackedSlab => 100.0,
            Self::Voxel => 8.0,
            Self::VoxelSample => 1.0,
            Self::RallyObject => 250.0,
            Self::GridEntry => 50.0,
            Self::PlacementTry => 32.0,
            Self::TerrainNode => 40.0,
            Self::SpriteArea => 100.0,
            Self::TileOverdraw => 35_000.0,
            Self::ImportedTile => 40.0,
            Self::ImportedPixel => 16.0,
        }
    }

    /// What a designer would call the part of the map that it pays for.
    fn purpose(self) -> &'static str {
        match self {
            Self::FileByte => "the files that it names",
            Self::Texel | Self::PaintedTexel => "textures",
            Self::DecodedPixel | Self::Pixel | Self::ImportedPixel => "pictures",
            Self::ModelPolygon | Self::Face => "polygons",
            Self::MovingPolygon => "movers and their models",
            Self::CellWrite => "repeats, groups and blocks",
            Self::RoadStep => "the steps of roads",
            Self::RouteMetre => "the length of the route",
            Self::CollisionTriangle | Self::BroadPhaseEntry => "solid surfaces",
            Self::OverlapTest | Self::GridEntry | Self::ChunkTest | Self::ChunkStroke => {
                "pieces that are large or lie over each other"
            }
            Self::HighwayProp | Self::PlacementTry => "scenery",
            Self::TownChunk => "its size",
            Self::WallChunk | Self::TownProp => "walls and props",
            Self::StackedSlab => "decks, ramps and stacked walls",
            Self::PaintChunk => "the floor",
            Self::LightChunk => "lamplight and shadows",
            Self::JunctionPair => "its junctions",
            Self::Voxel | Self::VoxelSample => "the voxels of models",
            Self::RallyObject => "models and walls",
            Self::TerrainNode => "the terrain",
            Self::SpriteArea => "the sprites of models",
            Self::TileOverdraw => "tiles that lie over each other",
            Self::ImportedTile => "tiles",
        }
    }
}

/// A refused charge. The caller turns it into an error that points at the piece which asked.
#[derive(Clone, Copy, Debug, thiserror::Error)]
#[error(
    "this takes the map over its budget of {} MB; the largest share goes on {}",
    BUDGET_BYTES / MEGABYTE,
    .costliest.purpose()
)]
pub struct OverBudget {
    costliest: Item,
}

pub type Charge = Result<(), OverBudget>;

/// What one map has been charged so far.
#[derive(Debug)]
pub struct Budget {
    spent: Cell<f64>,
    spent_by_item: [Cell<f64>; Item::COUNT],
    costliest: Cell<Item>,
}

impl Default for Budget {
    fn default() -> Self {
        Self {
            spent: Cell::default(),
            spent_by_item: [const { Cell::new(0.0) }; Item::COUNT],
            costliest: Cell::default(),
        }
    }
}

impl Budget {
    /// Charges for `count` items. Counts are floats so that no product of repeats can overflow.
    pub fn charge(&self, item: Item, count: f64) -> Charge {
        let bytes = item.price() * count;
        self.spent.update(|spent| spent + bytes);

        let on_item = &self.spent_by_item[item as usize];
        on_item.update(|spent| spent + bytes);
        if on_item.get() > self.spent_by_item[self.costliest.get() as usize].get() {
            self.costliest.set(item);
        }

        if self.spent.get() <= BUDGET_BYTES {
            Ok(())
        } else {
            Err(OverBudget {
                costliest: self.costliest.get(),
            })
        }
    }

    pub fn spent_bytes(&self) -> f64 {
        self.spent.get()
    }
}
