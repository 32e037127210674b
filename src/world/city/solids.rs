//! The commands that raise walls and props, and how they are rasterised into cells.

use std::{collections::BTreeMap, sync::Arc};

use bevy::math::{DVec2, IVec2, Mat3, Vec2, Vec3, Vec3Swizzles};
use rayon::prelude::*;

use super::{
    cells::{CELLS_PER_METRE, CHUNK_CELLS, CellKinds, Chunk, Grid, Slab, chunk_cells, to_cells},
    chunking::{Binned, Binner, Binning, Sourced},
    edges,
    meshes::{Mesh, StandingMesh},
    octagon::{Coverage, Octagon},
    stacking::{Insert, Stacker},
    voxels::{BrakeLights, VoxelJob, Voxels},
};
use crate::{
    content::{
        Colour, Name, Result,
        budget::{Item, OverBudget},
        grid::rectangle,
        model::Finish,
    },
    world::{mesh::Polygon, model::Model, origin::Origin, texture::Texture},
};

/// A prop's voxels get coarser until it is at most this many across.
const SMALL_PROP_COLUMNS: f32 = 14.0;
const LARGE_PROP_COLUMNS: f32 = 64.0;
const LARGE_PROP_METRES: f32 = 12.0;
/// A glowing part higher than this makes a prop a lamp.
const LAMP_METRES: f32 = 2.0;
/// About so many of a prop's columns are looked for in the grid, and it is whole if this share of them are found.
const CHECKED_COLUMNS: usize = 48;
const WHOLE_SHARE: f32 = 0.8;

/// All measures are in cells.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum SolidStroke {
    /// Gives every cell of an area one kind, which may be the empty one.
    Wall { area: Octagon, kind: u32 },
    /// Adds slabs to what every cell of an area holds.
    Stack { area: Octagon, insert: Insert },
    /// Stamps the prop with this index, with its origin at a cell.
    Prop { index: usize, at: IVec2 },
}

/// A model with one facing and scale. Its measures are in metres from its origin.
pub struct PropShape {
    pub name: Name,
    model: Arc<Model>,
    transform: Mat3,
    pub job: VoxelJob,
    /// The first cell that it covers, and the one past the last.
    cell_bounds: [IVec2; 2],
    pub shadow: ShadowCaster,
    pub lamp: Option<PropLamp>,
}

/// A box that stands in for a prop to cast its shadow.
#[derive(Clone, Copy)]
pub struct ShadowCaster {
    pub corner: Vec2,
    pub size: Vec2,
    pub heights: [f32; 2],
}

#[derive(Clone, Copy)]
pub struct PropLamp {
    pub at: Vec3,
    pub colour: Colour,
}

impl PropShape {
    pub fn new(name: Name, model: Arc<Model>, transform: Mat3) -> Self {
        let polygons: Vec<Polygon> = model
            .polygons
            .iter()
            .map(|polygon| polygon.moved(transform, Vec3::ZERO))
            .collect();
        let [a, b] = [model.min, model.max].map(|corner| transform * corner);
        let size = (a - b).abs();
        let middle = (a + b) / 2.0;

        let width = size.xz().max_element();
        let columns = if width < LARGE_PROP_METRES {
            SMALL_PROP_COLUMNS
        } else {
            LARGE_PROP_COLUMNS
        };
        let cells_a_column = (width.max(size.y / 4.0) * CELLS_PER_METRE / columns) as u32;
        let grain = cells_a_column.next_power_of_two() as f32 / CELLS_PER_METRE;

        let lamp = PropLamp::among(&polygons);
        let job = VoxelJob {
            polygons,
            grain,
            brake_lights: BrakeLights::Off,
        };
        let [low, high] = job.bounds();
        Self {
            name,
            model,
            transform,
            cell_bounds: [low, high + 1].map(|voxel| voxel.xz() * to_cells(grain)),
            job,
            shadow: ShadowCaster {
                corner: middle.xz() - 0.35 * size.xz(),
                size: 0.7 * size.xz(),
                heights: [0.25 * size.y, 0.75 * size.y],
            },
            lamp,
        }
    }
}

impl PropLamp {
    /// In the middle of the high, glowing polygons, with the colour of the first.
    fn among(polygons: &[Polygon]) -> Option<Self> {
        let glowing: Vec<&Polygon> = polygons
            .iter()
            .filter(|polygon| polygon.finish == Finish::Glow && polygon.corners[0].y > LAMP_METRES)
            .collect();
        let colour = glowing.first()?.paint;
        let sum: Vec3 = glowing.iter().map(|polygon| polygon.corners[0]).sum();
        Some(Self {
            at: sum / glowing.len() as f32,
            colour,
        })
    }
}

/// A town's walls and props.
#[derive(Default)]
pub struct Solids {
    pub strokes: Vec<Sourced<SolidStroke>>,
    pub props: Vec<PropShape>,
    /// For each prop, once it has been baked.
    voxels: Vec<Voxels>,
}

impl Binning for Solids {
    type Command = SolidStroke;

    fn bounds(&self, stroke: &SolidStroke) -> [IVec2; 2] {
        match *stroke {
            SolidStroke::Wall { area, .. } | SolidStroke::Stack { area, .. } => area.bounds(),
            SolidStroke::Prop { index, at } => self.props[index].cell_bounds.map(|cell| at + cell),
        }
    }

    fn add(&self, stroke: &SolidStroke, corner: IVec2, list: &mut Vec<SolidStroke>) {
        match *stroke {
            SolidStroke::Prop { index, at } => list.push(SolidStroke::Prop {
                index,
                at: at - corner,
            }),
            SolidStroke::Stack { area, insert } => {
                if let Some(area) = area.measured_from(corner).within_chunk() {
                    list.push(SolidStroke::Stack { area, insert });
                }
            }
            SolidStroke::Wall { area, kind } => {
                if let Some(area) = area.measured_from(corner).within_chunk() {
                    if area == Octagon::WHOLE_CHUNK {
                        list.clear();
                    }
                    list.push(SolidStroke::Wall { area, kind });
                }
            }
        }
    }
}

/// A town as the full picture draws it.
pub struct LiftedProps {
    pub bare_grid: Grid,
    pub props: Vec<StandingMesh>,
    pub meshes: Vec<Mesh>,
}

/// A wall or prop that is in a car's way.
pub struct Obstacle {
    /// What an error calls it.
    pub description: String,
    pub origin: Origin,
}

impl Solids {
    /// Voxelises the props, and makes the grid and the outlines of each of its chunks.
    pub fn bake(
        &mut self,
        binned: Binned<SolidStroke>,
        binner: &Binner,
        textures: &[Texture],
        kinds: &mut CellKinds,
    ) -> Result<(Grid, Vec<Vec<edges::Line>>)> {
        for prop in &self.props {
            self.voxels.push(prop.job.bake(textures, kinds));
        }
        let cells = self.rasterise_all(&binned, binner, kinds)?;
        let (chunks, edges) = cells
            .par_iter()
            .map(|cells| (Chunk::new(cells, kinds), edges::trace(cells, kinds)))
            .unzip();
        Ok((Grid::new(binner.end, binned.indices, chunks), edges))
    }

    /// Parts the props that are whole in `grid` from the rest of it. One that a later piece has cut stays as voxels.
    pub fn lift_props(
        &self,
        grid: &Grid,
        binner: &Binner,
        textures: &[Texture],
        kinds: &mut CellKinds,
    ) -> Result<LiftedProps> {
        let mut others = Vec::new();
        let mut props = Vec::new();
        let mut meshes = Vec::new();
        let mut mesh_indices = BTreeMap::new();
        for stroke in &self.strokes {
            match stroke.command {
                SolidStroke::Prop { index, at } if self.is_whole(index, at, grid, kinds) => {
                    let shape = &self.props[index];
                    let mesh = *mesh_indices.entry(&shape.name).or_insert_with(|| {
                        meshes.push(Mesh::new(&shape.model, textures, BrakeLights::Off));
                        meshes.len() - 1
                    });
                    let [min, max] = meshes[mesh].bounds;
                    let furthest = shape.transform * min.abs().max(max.abs());
                    props.push(StandingMesh {
                        radius: furthest.xz().length(),
                        mesh,
                        at: at.as_vec2() / CELLS_PER_METRE,
                        transform: shape.transform,
                    });
                }
                _ => others.push(*stroke),
            }
        }

        let binned = binner.bin(self, &others, Some(Item::WallChunk))?;
        let cells = self.rasterise_all(&binned, binner, kinds)?;
        let chunks = cells.par_iter().map(|cells| Chunk::new(cells, kinds));
        Ok(LiftedProps {
            bare_grid: Grid::new(binner.end, binned.indices, chunks.collect()),
            props,
            meshes,
        })
    }

    /// Whether nearly all of a prop's columns still hold it, or another prop that touches it.
    fn is_whole(&self, index: usize, at: IVec2, grid: &Grid, kinds: &CellKinds) -> bool {
        let voxels = &self.voxels[index];
        let cells_a_column = to_cells(voxels.grain);
        // An odd stride does not keep to the same few rows.
        let stride = (voxels.kinds.len() / CHECKED_COLUMNS) | 1;
        let mut checked = 0.0;
        let mut found = 0.0;
        for (place, &kind) in (0..).zip(&voxels.kinds).step_by(stride) {
            let column = voxels.first + IVec2::new(place % voxels.size.x, place / voxels.size.x);
            let cell = at + column * cells_a_column;
            if kind != 0 && grid.place_of(cell).is_some() {
                let slabs = kinds.slabs(grid.kind_at(cell));
                let is_prop = |slab: &Slab| slab.facade.is_none() && slab.deck.is_none();
                checked += 1.0;
                found += f32::from(!slabs.is_empty() && slabs.iter().all(is_prop));
            }
        }
        checked > 0.0 && found >= WHOLE_SHARE * checked
    }

    /// The cells of each distinct chunk.
    fn rasterise_all(
        &self,
        binned: &Binned<SolidStroke>,
        binner: &Binner,
        kinds: &mut CellKinds,
    ) -> Result<Vec<[u32; CHUNK_CELLS]>> {
        let mut stacker = Stacker::new(binner.budget);
        let mut cells = Vec::with_capacity(binned.lists.len());
        for list in &binned.lists {
            let chunk = self.rasterise(&list.command, kinds, &mut stacker);
            cells.push(chunk.map_err(|over| list.origin.error(binner.source, over))?);
        }
        Ok(cells)
    }

    /// The kind of each cell of a chunk.
    fn rasterise(
        &self,
        strokes: &[SolidStroke],
        kinds: &mut CellKinds,
        stacker: &mut Stacker,
    ) -> std::result::Result<[u32; CHUNK_CELLS], OverBudget> {
        let mut cells = [0; CHUNK_CELLS];
        for stroke in strokes {
            for (old, cell) in cells.iter_mut().zip(chunk_cells()) {
                *old = match *stroke {
                    SolidStroke::Wall { area, kind } => match area.coverage(cell) {
                        Coverage::None => *old,
                        Coverage::Whole => kind,
                        Coverage::Half { is_sum, side } => kinds.cut(*old, is_sum, side, kind),
                    },
                    SolidStroke::Stack { area, insert } => {
                        stacker.cover(kinds, *old, insert, area.coverage(cell))?
                    }
                    SolidStroke::Prop { index, at } => match self.prop_kind(index, cell - at) {
                        0 => *old,
                        kind => kind,
                    },
                };
            }
        }
        Ok(cells)
    }

    /// `cell` is measured from the prop's origin.
    fn prop_kind(&self, index: usize, cell: IVec2) -> u32 {
        let voxels = &self.voxels[index];
        voxels.at(cell >> to_cells(voxels.grain).ilog2())
    }

    /// The last thing laid that is solid at any of these points of the walls' outlines.
    pub fn obstacle_at(&self, contacts: &[DVec2], kinds: &CellKinds) -> Option<Obstacle> {
        let cells: Vec<IVec2> = contacts
            .iter()
            .map(|contact| (contact * f64::from(CELLS_PER_METRE)).round().as_ivec2())
            .flat_map(|corner| rectangle(corner - 1, corner + 1))
            .collect();
        let is_solid = |stroke: SolidStroke, cell: IVec2| match stroke {
            SolidStroke::Wall { area, kind } => {
                kinds.is_solid(kind) && area.coverage(cell) != Coverage::None
            }
            SolidStroke::Stack { area, .. } => area.coverage(cell) != Coverage::None,
            SolidStroke::Prop { index, at } => kinds.is_solid(self.prop_kind(index, cell - at)),
        };
        let culprit = self
            .strokes
            .iter()
            .rfind(|stroke| cells.iter().any(|&cell| is_solid(stroke.command, cell)))?;

        let description = match culprit.command {
            SolidStroke::Stack { insert, .. } if kinds.has_deck(insert.kind) => {
                "this deck or ramp".into()
            }
            SolidStroke::Wall { .. } | SolidStroke::Stack { .. } => "this wall".into(),
            SolidStroke::Prop { index, .. } => format!("the model `{}`", self.props[index].name),
        };
        Some(Obstacle {
            description,
            origin: culprit.origin,
        })
    }
}
