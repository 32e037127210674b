//! Finds the strokes of ground that can show in a tile, and measures pixels' distances from them.
//!
//! Places on the ground are in metres: x to the east, and z to the south.

use bevy::math::{DVec2, Vec2};
use fearless_simd::prelude::*;

use super::{COAST_NOISE_METRES, RIM_METRES};
use crate::{
    render::{
        isometric::{
            slopes::SlopeTile,
            tile::{BLOCKS, BLOCKS_PER_ROW, TILE_SIZE},
        },
        lanes::{Floats, LANES, lane_indices},
    },
    world::rally::{
        RallyWorld,
        land::{GroundLayer, Stroke},
    },
};

/// The distance from the nearest of no strokes.
pub const FAR_METRES: f32 = 1e4;

/// Where a tile's pixels lie on the ground.
#[derive(Clone, Copy)]
pub struct GroundRegion<'a> {
    first_pixel: Vec2,
    per_column: Vec2,
    per_row: Vec2,
    /// This and the radius give its bounding circle.
    middle: Vec2,
    pub radius: f32,
    /// With none, the ground is level at 0.
    pub slopes: Option<&'a SlopeTile>,
    /// How far the ground at a pixel is moved by each metre of its height.
    per_height: Vec2,
}

impl<'a> GroundRegion<'a> {
    /// `corner` is in pixels of the plane, of which there are `scale` to a metre.
    pub fn of_tile(world: &RallyWorld, corner: Vec2, scale: f32) -> Self {
        let on_ground = |pixel: Vec2| world.projection.to_ground(pixel / scale);
        let half_tile = TILE_SIZE.as_vec2() / 2.0;
        Self {
            first_pixel: on_ground(corner + 0.5),
            per_column: on_ground(Vec2::X),
            per_row: on_ground(Vec2::Y),
            middle: on_ground(corner + half_tile),
            radius: on_ground(half_tile).length(),
            slopes: None,
            per_height: -world.projection.behind(),
        }
    }

    /// The same pixels on terrain. Ground that is higher is nearer to the viewer.
    #[inline(always)]
    pub fn on_slopes<S: Simd>(self, simd: S, slopes: &'a SlopeTile) -> Self {
        // How far each pixel's ground is towards the viewer, from the level ground at the tile's middle.
        let per_row = self.per_row.length();
        let per_height = self.per_height.length();
        let mut least = Floats::splat(simd, f32::MAX);
        let mut greatest = Floats::splat(simd, f32::MIN);
        for block in 0..BLOCKS {
            let rows = (block / BLOCKS_PER_ROW) as f32 + 0.5 - TILE_SIZE.y as f32 / 2.0;
            let near = slopes.load(simd, block).height * per_height + rows * per_row;
            least = least.min(near);
            greatest = greatest.max(near);
        }
        let least = least.reduce_min();
        let greatest = greatest.reduce_max();
        let width = self.per_column.length() * TILE_SIZE.x as f32;
        Self {
            middle: self.middle + self.per_row / per_row * least.midpoint(greatest),
            radius: Vec2::new(width, greatest - least).length() / 2.0,
            slopes: Some(slopes),
            ..self
        }
    }

    pub fn shifted(self, by: Vec2) -> Self {
        Self {
            first_pixel: self.first_pixel + by,
            middle: self.middle + by,
            ..self
        }
    }

    /// The x and z of the sixteen pixels of one of the tile's blocks.
    #[inline(always)]
    pub fn places<S: Simd>(&self, simd: S, block: usize) -> [Floats<S>; 2] {
        let row_start = self.first_pixel + self.per_row * (block / BLOCKS_PER_ROW) as f32;
        let columns = lane_indices(simd) + (block % BLOCKS_PER_ROW * LANES) as f32;
        let mut x = columns * self.per_column.x + row_start.x;
        let mut z = columns * self.per_column.y + row_start.y;
        if let Some(slopes) = self.slopes {
            let height = slopes.load(simd, block).height;
            x += height * self.per_height.x;
            z += height * self.per_height.y;
        }
        [x, z]
    }
}

/// A [`Stroke`] in single precision: a rectangle, grown by a radius.
#[derive(Clone, Copy)]
pub struct NearbyStroke {
    centre: Vec2,
    /// The unit vector along it.
    ahead: Vec2,
    /// Half the rectangle's length, and half its width.
    half_size: Vec2,
    pub radius: f32,
    /// On a road, the metres from the start to its centre.
    pub along: f32,
    pub layer: GroundLayer,
    /// Its signed distance from the tile's middle.
    pub distance: f32,
}

/// Where sixteen places are, as seen from a stroke.
pub struct StrokeOffsets<S: Simd> {
    /// From its edge, and negative within it.
    pub distance: Floats<S>,
    /// From its centre.
    pub ahead: Floats<S>,
    pub right: Floats<S>,
}

impl NearbyStroke {
    fn new(stroke: &Stroke, tile_middle: DVec2) -> Self {
        let shape = &stroke.shape;
        Self {
            centre: shape.centre.as_vec2(),
            ahead: shape.ahead.as_vec2(),
            half_size: shape.half.as_vec2(),
            radius: shape.radius as f32,
            along: stroke.along,
            layer: stroke.layer,
            distance: shape.distance(tile_middle) as f32,
        }
    }

    #[inline(always)]
    pub fn measure<S: Simd>(&self, x: Floats<S>, z: Floats<S>) -> StrokeOffsets<S> {
        let x = x - self.centre.x;
        let z = z - self.centre.y;
        let ahead = x * self.ahead.x + z * self.ahead.y;
        let right = z * self.ahead.x - x * self.ahead.y;
        let past_end = (ahead.abs() - self.half_size.x).max(0.0);
        let past_side = (right.abs() - self.half_size.y).max(0.0);
        StrokeOffsets {
            distance: (past_end * past_end + past_side * past_side).sqrt() - self.radius,
            ahead,
            right,
        }
    }
}

#[derive(Default)]
pub struct NearbyStrokes {
    /// What the broad phase found, as indices of the world's strokes.
    candidates: Vec<u32>,
    /// From the bottom layer to the top.
    strokes: Vec<NearbyStroke>,
}

impl NearbyStrokes {
    /// Keeps the strokes that can be the nearest of their layer to some pixel of a region, and near enough to show.
    pub fn gather(&mut self, world: &RallyWorld, region: &GroundRegion) {
        let bins = &world.land.strokes;
        let middle = region.middle.as_dvec2();
        let reach = DVec2::splat(region.radius.into());
        bins.gather([middle - reach, middle + reach], &mut self.candidates);

        let layer_of = |index: &u32| bins.all[*index as usize].layer;
        let measured = |index: &u32| NearbyStroke::new(&bins.all[*index as usize], middle);
        self.strokes.clear();
        for layer in self.candidates.chunk_by(|a, b| layer_of(a) == layer_of(b)) {
            let least = layer
                .iter()
                .map(|index| measured(index).distance)
                .fold(FAR_METRES, f32::min);
            // From the middle to any pixel, each stroke's distance changes by one radius at most.
            let limit =
                (least + 2.0 * region.radius).min(region.radius + COAST_NOISE_METRES + RIM_METRES);
            self.strokes.extend(
                layer
                    .iter()
                    .map(measured)
                    .filter(|stroke| stroke.distance <= limit),
            );
        }
    }

    /// Those that give the land its outline.
    pub fn of_land(&self) -> &[NearbyStroke] {
        let count = self
            .strokes
            .partition_point(|stroke| stroke.layer <= GroundLayer::Causeway);
        &self.strokes[..count]
    }

    /// Those that are painted on the land.
    pub fn of_surfaces(&self) -> &[NearbyStroke] {
        &self.strokes[self.of_land().len()..]
    }
}
