//! The shape of a thing that moves: small grids of voxels for the classic picture, and a mesh for the full one.

use std::sync::Arc;

use bevy::math::{IVec2, Vec2};

use super::{
    cells::{CHUNK, CHUNK_CELLS, CellKinds, Chunk, Grid, chunk_cells},
    meshes::Mesh,
    voxels::{BrakeLights, VoxelJob, Voxels},
};
use crate::{
    content::budget::{Budget, Charge},
    world::{model::Model, texture::Texture},
};

/// A figure is at most this many voxels long, and none of them is smaller than this.
const FIGURE_VOXELS: f32 = 64.0;
const FINEST_GRAIN_METRES: f32 = 0.045;
/// How many times as large the voxels are at each level of detail.
const LEVEL_GRAINS: [f32; 5] = [1.0, 1.5, 2.0, 3.0, 5.0];

pub struct Figure {
    /// Its levels of detail, from the finest.
    pub levels: Vec<FigureGrid>,
    /// The corners of what it covers, in metres from its origin.
    pub outline: [Vec2; 2],
    /// A puff has none.
    pub mesh: Option<Mesh>,
}

pub struct FigureGrid {
    pub grid: Grid,
    /// Where the model's origin is in the grid, in cells.
    pub origin: Vec2,
    pub cells_per_metre: f32,
    /// As [`Figure::outline`], for these voxels.
    pub outline: [Vec2; 2],
}

/// A figure that is yet to be made.
pub struct FigureJob {
    pub model: Arc<Model>,
    pub brake_lights: BrakeLights,
}

impl FigureJob {
    pub fn charge(&self, budget: &Budget) -> Charge {
        self.voxel_jobs().try_for_each(|job| job.charge(budget))
    }

    pub fn bake(&self, textures: &[Texture], kinds: &mut CellKinds) -> Figure {
        let levels: Vec<FigureGrid> = self
            .voxel_jobs()
            .map(|job| FigureGrid::new(&job.bake(textures, kinds), kinds))
            .collect();
        Figure {
            outline: levels[0].outline,
            levels,
            mesh: Some(Mesh::new(&self.model, textures, self.brake_lights)),
        }
    }

    fn voxel_jobs(&self) -> impl Iterator<Item = VoxelJob> {
        let length = (self.model.max - self.model.min).max_element();
        let finest = (length / FIGURE_VOXELS).max(FINEST_GRAIN_METRES);
        LEVEL_GRAINS.into_iter().map(move |factor| VoxelJob {
            polygons: self.model.polygons.clone(),
            grain: finest * factor,
            brake_lights: self.brake_lights,
        })
    }
}

impl Figure {
    /// The figure that smoke and sparks are made of: a white cube one metre a side.
    pub fn puff(kinds: &mut CellKinds) -> Self {
        let cube = FigureGrid::new(&Voxels::cube(kinds), kinds);
        Self {
            outline: cube.outline,
            levels: vec![cube],
            mesh: None,
        }
    }

    /// The index of the coarsest level whose voxels are at most this large, or else of the finest.
    pub fn level_for(&self, voxel_metres: f32) -> usize {
        let is_fine_enough = |level: &FigureGrid| level.cells_per_metre * voxel_metres >= 1.0;
        self.levels.iter().rposition(is_fine_enough).unwrap_or(0)
    }
}

impl FigureGrid {
    fn new(voxels: &Voxels, kinds: &CellKinds) -> Self {
        let span = (voxels.size + CHUNK - 1) / CHUNK;
        let chunk_at = |index: i32| {
            let corner = voxels.first + IVec2::new(index % span.x, index / span.x) * CHUNK;
            let mut cells = [0; CHUNK_CELLS];
            for (kind, cell) in cells.iter_mut().zip(chunk_cells()) {
                *kind = voxels.at(corner + cell);
            }
            Chunk::new(&cells, kinds)
        };
        let count = span.element_product();
        let chunks = (0..count).map(chunk_at).collect();
        Self {
            grid: Grid::new(span, (0..count as u32).collect(), chunks),
            origin: -voxels.first.as_vec2(),
            cells_per_metre: 1.0 / voxels.grain,
            outline: [voxels.first, voxels.first + voxels.size]
                .map(|column| column.as_vec2() * voxels.grain),
        }
    }
}
