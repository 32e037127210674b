//! The surface of all a map's blocks: counted first, and then made into faces and collision triangles.

use bevy::math::Vec3;
use rayon::prelude::*;

use super::{
    bins::cells_covered,
    blocks::{self, BlockQuad},
    collision::Triangle,
    layout::Layout,
};
use crate::{
    content::{
        Result, Source,
        budget::{Budget, Charge, Item},
        stunt::{block::Material, map::piece_error},
    },
    world::{
        asset_cache::{AssetCache, TextureRef},
        mesh::{DepthLayer, Face, Polygon, area_vector},
        polygon_world::PolygonWorldBuilder,
    },
};

/// How many of the grid's chunks the threads work on between two charges or merges.
const BATCH_CHUNKS: usize = 256;
/// Fewer chunks than this are not worth handing to another thread.
const MIN_CHUNKS_PER_THREAD: usize = 32;
/// A face whose normal has more than this of y takes the texture of a top.
const TOP_NORMAL_Y: f32 = 0.3;

pub struct BlockMesh {
    /// The quads of each chunk of the grid.
    chunks: Vec<Vec<BlockQuad>>,
    /// For each material that shows.
    textures: [Option<BlockTextures>; Material::ALL.len()],
}

#[derive(Clone, Copy)]
struct BlockTextures {
    wall: TextureRef,
    /// For undersides too.
    top: TextureRef,
}

impl BlockTextures {
    fn load(assets: &mut AssetCache, material: Material) -> Result<Self> {
        let mut stock = |part: &str| assets.stock(&format!("{part}_{material:?}").to_lowercase());
        let top = stock("block")?;
        let wall = match material {
            Material::Concrete | Material::Grass | Material::Dirt => stock("wall")?,
            _ => top,
        };
        Ok(Self { wall, top })
    }
}

impl BlockMesh {
    /// Finds the quads that show, and charges for what they will become.
    pub fn extract(layout: &Layout, source: &Source, assets: &mut AssetCache) -> Result<Self> {
        let corners: Vec<_> = layout.grid.chunks().collect();
        let mut chunks = Vec::with_capacity(corners.len());
        for batch in corners.chunks(BATCH_CHUNKS) {
            let surfaces: Vec<_> = batch
                .par_iter()
                .with_min_len(MIN_CHUNKS_PER_THREAD)
                .map(|&corner| blocks::surface(&layout.grid, corner))
                .collect();
            for (&corner, quads) in batch.iter().zip(surfaces) {
                charge(&assets.budget, &quads)
                    .map_err(|over| piece_error(source, layout.piece_in(corner), None, over))?;
                chunks.push(quads);
            }
        }

        let mut textures = [None; Material::ALL.len()];
        for &BlockQuad { material, .. } in chunks.iter().flatten() {
            if textures[material as usize].is_none() {
                textures[material as usize] = Some(BlockTextures::load(assets, material)?);
            }
        }
        Ok(Self { chunks, textures })
    }

    /// Adds the faces and their shadows to the world, and returns the collision triangles.
    pub fn build(self, builder: &mut PolygonWorldBuilder) -> Vec<Triangle> {
        let count = self.chunks.iter().flatten().map(triangle_count).sum();
        let mut triangles = Vec::with_capacity(count);
        for batch in self.chunks.chunks(BATCH_CHUNKS) {
            let light = &builder.light;
            let textures = &builder.assets.textures;
            let built: Vec<_> = batch
                .par_iter()
                .with_min_len(MIN_CHUNKS_PER_THREAD)
                .map(|quads| {
                    let faces: Vec<Face> = quads
                        .iter()
                        .filter_map(|quad| Face::still(&self.polygon(quad)?, light, textures))
                        .collect();
                    let solid: Vec<Triangle> = quads
                        .iter()
                        .flat_map(|quad| Triangle::pair(quad.corners, quad.material))
                        .collect();
                    (faces, solid)
                })
                .collect();

            for (faces, solid) in built {
                builder.cast_shadows(faces.iter().map(|face| face.corners));
                builder.add_faces(DepthLayer::Solid, faces, None);
                triangles.extend(solid);
            }
        }
        triangles
    }

    fn polygon(&self, quad: &BlockQuad) -> Option<Polygon> {
        let textures = self.textures[quad.material as usize]?;
        let is_top = area_vector(&quad.corners).normalize().y.abs() > TOP_NORMAL_Y;
        let texture = if is_top { textures.top } else { textures.wall };
        Some(Polygon::projected(quad.corners, texture))
    }
}

fn triangle_count(quad: &BlockQuad) -> usize {
    let is_triangle = quad.corners[2] == quad.corners[3];
    if is_triangle { 1 } else { 2 }
}

fn charge(budget: &Budget, quads: &[BlockQuad]) -> Charge {
    let mut triangles = 0.0;
    let mut entries = 0.0;
    for quad in quads {
        let count = triangle_count(quad) as f64;
        triangles += count;
        entries += count * cells_covered(quad.corners.map(Vec3::as_dvec3));
    }
    // Each quad is kept until its face is made, and may cast a shadow.
    budget.charge(Item::Face, 2.0 * quads.len() as f64)?;
    budget.charge(Item::CollisionTriangle, triangles)?;
    budget.charge(Item::BroadPhaseEntry, entries)
}
