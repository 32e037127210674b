//! The smooth shapes of figures and props, which the full picture draws in place of their voxels.

use bevy::math::{Mat3, Vec2, Vec3};
use rustc_hash::FxHashMap;

use super::voxels::{BrakeLights, surface_of};
use crate::{
    content::{Colour, model::Finish},
    world::{mesh::Polygon, model::Model, texture::Texture},
};

/// How many polygons are projected at once.
pub const BLOCK_POLYGONS: usize = 16;

pub struct Mesh {
    /// Its polygons have plain colours, and brake lights that are either on or off.
    pub model: Model,
    pub still: Vec<PolygonBlock>,
    /// The polygons that move, for when they are too small to be worth posing.
    pub at_rest: Vec<PolygonBlock>,
    /// For each of those, in order, whether it shows from behind too.
    pub moving_sheets: Vec<bool>,
    /// The least and greatest corner of a box that holds it in every pose.
    pub bounds: [Vec3; 2],
}

/// A prop that no wall has cut into.
#[derive(Clone, Copy)]
pub struct StandingMesh {
    /// Its index among the props' meshes.
    pub mesh: usize,
    pub at: Vec2,
    /// Its facing and scale.
    pub transform: Mat3,
    /// How far it reaches from `at` on the ground plan, in metres.
    pub radius: f32,
}

/// Up to 16 polygons, as a structure of arrays.
#[derive(Clone, Default)]
pub struct PolygonBlock {
    /// As `corners[corner][axis][polygon]`.
    pub corners: [[[f32; BLOCK_POLYGONS]; 3]; 4],
    pub paints: [Colour; BLOCK_POLYGONS],
    pub finishes: [Finish; BLOCK_POLYGONS],
    /// A bit for each polygon that shows from behind too.
    pub sheets: u16,
    pub count: usize,
}

impl PolygonBlock {
    /// Adds a polygon to the last of the blocks from `first`, or to a new one.
    pub fn append(blocks: &mut Vec<Self>, first: usize, polygon: &Polygon, is_sheet: bool) {
        let has_room = blocks[first..]
            .last()
            .is_some_and(|block| block.count < BLOCK_POLYGONS);
        if !has_room {
            blocks.push(Self::default());
        }
        let last = blocks.len() - 1;
        let block = &mut blocks[last];
        let index = block.count;
        for (axes, corner) in block.corners.iter_mut().zip(polygon.corners) {
            for (values, value) in axes.iter_mut().zip(corner.to_array()) {
                values[index] = value;
            }
        }
        block.paints[index] = polygon.paint;
        block.finishes[index] = polygon.finish;
        block.sheets |= u16::from(is_sheet) << index;
        block.count += 1;
    }
}

impl Mesh {
    pub fn new(model: &Model, textures: &[Texture], brake_lights: BrakeLights) -> Self {
        let mut model = model.clone();
        model.distant = Vec::new();
        for polygon in &mut model.polygons {
            (polygon.paint, polygon.finish) = surface_of(polygon, textures, brake_lights);
            polygon.skin = None;
        }

        let mut still = Vec::new();
        let mut at_rest = Vec::new();
        let mut moving_sheets = Vec::new();
        for (polygon, is_sheet) in model.polygons.iter().zip(find_sheets(&model.polygons)) {
            if polygon.moves {
                PolygonBlock::append(&mut at_rest, 0, polygon, is_sheet);
                moving_sheets.push(is_sheet);
            } else {
                PolygonBlock::append(&mut still, 0, polygon, is_sheet);
            }
        }
        Self {
            bounds: model.bounds_in_motion(),
            model,
            still,
            at_rest,
            moving_sheets,
        }
    }
}

/// For each polygon, whether it has an edge that no other shares, and so is not part of a closed skin.
/// A voxel shows from every side, so such a sheet must too.
fn find_sheets(polygons: &[Polygon]) -> Vec<bool> {
    /// Corners that round to the same step are taken to be one.
    const STEPS_PER_METRE: f32 = 2000.0;

    let edges_of = |polygon: &Polygon| {
        let corners = polygon
            .corners
            .map(|corner| (corner * STEPS_PER_METRE).round().as_ivec3().to_array());
        (0..4)
            .map(move |index| [corners[index], corners[(index + 1) % 4]])
            .filter(|[from, to]| from != to)
            .map(|[from, to]| [from.min(to), from.max(to)])
    };
    let mut uses = FxHashMap::<_, u32>::default();
    for edge in polygons.iter().flat_map(edges_of) {
        *uses.entry(edge).or_default() += 1;
    }
    let is_sheet = |polygon| edges_of(polygon).any(|edge| uses[&edge] == 1);
    polygons.iter().map(is_sheet).collect()
}
