//! Finds the terrain that each pixel of a tile shows, by the painter's algorithm on the [`Relief`]'s mesh.
//!
//! The mesh's columns run straight down the picture, so a pixel's column crosses each of its rows at one known place.
//! The strip between two rows is then one upright span in each of 16 columns at once. Strips are painted from far to
//! near, so a hill covers what is behind it.

use std::ops::Range;

use bevy::math::{Vec2, Vec3};
use fearless_simd::prelude::*;
use fearless_simd_macros::simd;

use super::{
    heights,
    tile::{BLOCKS, BLOCKS_PER_ROW, TILE_SIZE, TilePixels},
};
use crate::{
    render::lanes::{
        ColourTransform, Floats, LANES, LaneBlock, UnpackedColours, Words, lane_indices, truncate,
    },
    world::{
        light::Light,
        rally::{
            projection::Projection,
            relief::{CELL_METRES, Relief, Vertex},
        },
    },
};

/// A shadow's edge fades over this depth of shade.
const PENUMBRA_METRES: f32 = 0.5;
/// The share of the shade's light that a slope loses by facing away from the sun.
const AMBIENT_SHADING: f32 = 0.22;

/// The fields of a [`Vertex`], for 16 pixels.
#[derive(Clone, Copy)]
pub struct Slopes<S: Simd> {
    pub height: Floats<S>,
    pub sunlight: Floats<S>,
    pub shade_metres: Floats<S>,
    pub steepness: Floats<S>,
}

/// The terrain at each pixel of a tile.
pub struct SlopeTile {
    /// For each block, the fields of [`Slopes`] in order.
    blocks: [[LaneBlock; 4]; BLOCKS],
}

/// Where a tile is on the mesh.
struct TilePlace<'a> {
    relief: &'a Relief,
    projection: Projection,
    corner: Vec2,
    /// Pixels to a metre of the plane.
    scale: f32,
}

impl Default for SlopeTile {
    fn default() -> Self {
        Self {
            blocks: [[LaneBlock::default(); 4]; BLOCKS],
        }
    }
}

impl SlopeTile {
    /// `corner` is in pixels of the plane, of which there are `scale` to a metre.
    #[simd]
    pub fn rasterise<S: Simd>(
        &mut self,
        simd: S,
        relief: &Relief,
        projection: Projection,
        corner: Vec2,
        scale: f32,
    ) {
        let place = TilePlace {
            relief,
            projection,
            corner,
            scale,
        };
        let columns = place.columns(0..TILE_SIZE.x);
        let rows = place.rows();
        let is_within_mesh = columns.start > 0
            && columns.end < relief.size.x as usize
            && rows.start > 0
            && rows.end < relief.size.y;
        if !is_within_mesh {
            for block in 0..BLOCKS {
                self.store(block, Slopes::splat(simd, &Vertex::LEVEL));
            }
        }

        // The highest pixel row that the last row of the mesh reaches.
        let mut far_top = f32::MAX;
        for row in rows {
            let mut lowest = f32::MAX;
            let mut highest = f32::MIN;
            for vertex in &relief.row(row)[columns.clone()] {
                lowest = lowest.min(vertex.height);
                highest = highest.max(vertex.height);
            }
            if far_top < TILE_SIZE.y as f32 && place.pixel_row(row, lowest) > 0.0 {
                for block_column in 0..BLOCKS_PER_ROW {
                    self.paint_strip(simd, &place, row, block_column);
                }
            }
            far_top = place.pixel_row(row, highest);
        }
    }

    /// Paints the strip that ends at `near_row`, wherever it faces the viewer.
    #[inline(always)]
    fn paint_strip<S: Simd>(
        &mut self,
        simd: S,
        place: &TilePlace,
        near_row: i32,
        block_column: usize,
    ) {
        let far = place.edge(simd, near_row - 1, block_column);
        let near = place.edge(simd, near_row, block_column);
        let top = place.pixel_rows(near_row - 1, far.height);
        let bottom = place.pixel_rows(near_row, near.height);
        let share_a_row = Floats::splat(simd, 1.0) / (bottom - top).max(1e-3);

        let first = (top.reduce_min() as i32).max(0);
        let end = (bottom.reduce_max() as i32 + 1).min(TILE_SIZE.y);
        for y in first..end {
            let middle = y as f32 + 0.5;
            let is_covered = top.simd_le(middle) & bottom.simd_gt(middle);
            let share = (-top + middle) * share_a_row;
            let fields = &mut self.blocks[y as usize * BLOCKS_PER_ROW + block_column];
            for (field, (far, near)) in fields
                .iter_mut()
                .zip(far.fields().into_iter().zip(near.fields()))
            {
                let value: Words<S> = (far + (near - far) * share).bitcast();
                let old = field.load(simd);
                field.store(is_covered.select(value, old));
            }
        }
    }

    #[inline(always)]
    pub fn load<S: Simd>(&self, simd: S, block: usize) -> Slopes<S> {
        let [height, sunlight, shade_metres, steepness] = &self.blocks[block];
        Slopes {
            height: height.load(simd).bitcast(),
            sunlight: sunlight.load(simd).bitcast(),
            shade_metres: shade_metres.load(simd).bitcast(),
            steepness: steepness.load(simd).bitcast(),
        }
    }

    #[inline(always)]
    fn store<S: Simd>(&mut self, block: usize, slopes: Slopes<S>) {
        for (field, values) in self.blocks[block].iter_mut().zip(slopes.fields()) {
            field.store::<S>(values.bitcast());
        }
    }

    /// Gives each pixel's elevation, in steps of height code, and starts its shadow map with the land's own shadows.
    #[inline(always)]
    pub fn encode<S: Simd>(&self, simd: S, elevations: &mut TilePixels, shadows: &mut TilePixels) {
        for block in 0..BLOCKS {
            let slopes = self.load(simd, block);
            elevations[block].store(truncate(slopes.height * heights::STEPS_PER_METRE + 0.5));
            let code = slopes.shade_metres * heights::STEPS_PER_METRE + heights::MODEL_FOOT as f32;
            shadows[block].store(truncate(code.max(0.0).min(255.0)) << heights::SHIFT);
        }
    }
}

impl TilePlace<'_> {
    /// How many cells across the mesh the middle of a column of the tile's pixels is.
    #[inline(always)]
    fn mesh_column(&self, x: i32) -> f32 {
        ((self.corner.x + x as f32 + 0.5) / self.scale - self.relief.origin.x) / CELL_METRES
    }

    /// The mesh's columns that some columns of pixels lie between.
    #[inline(always)]
    fn columns(&self, pixels: Range<i32>) -> Range<usize> {
        let first = self.mesh_column(pixels.start) as i32;
        let end = self.mesh_column(pixels.end - 1) as i32 + 2;
        let [first, end] = [first, end].map(|column| column.clamp(0, self.relief.size.x) as usize);
        first..end
    }

    /// The mesh's rows that could reach the tile, however high they are.
    #[inline(always)]
    fn rows(&self) -> Range<i32> {
        let Projection { sin, cos } = self.projection;
        let row_at = |y: f32, height: f32| {
            let near = (y / self.scale + height * cos) / sin;
            ((near - self.relief.origin.y) / CELL_METRES) as i32
        };
        let first = row_at(self.corner.y, 0.0) - 1;
        let end = row_at(self.corner.y + TILE_SIZE.y as f32, self.relief.highest) + 3;
        first.max(0)..end.min(self.relief.size.y)
    }

    /// How many pixels down the tile a row of the mesh is, at a height.
    #[inline(always)]
    fn pixel_row(&self, row: i32, height: f32) -> f32 {
        let near = self.relief.origin.y + row as f32 * CELL_METRES;
        let level = near * self.projection.sin * self.scale - self.corner.y;
        level - height * (self.projection.cos * self.scale)
    }

    /// The same at 16 heights.
    #[inline(always)]
    fn pixel_rows<S: Simd>(&self, row: i32, heights: Floats<S>) -> Floats<S> {
        heights * -(self.projection.cos * self.scale) + self.pixel_row(row, 0.0)
    }

    /// A row of the mesh where a block's columns cross it. Each vertex is weighted by a tent as wide as two cells.
    #[inline(always)]
    fn edge<S: Simd>(&self, simd: S, row: i32, block_column: usize) -> Slopes<S> {
        let left = (block_column * LANES) as i32;
        let across =
            lane_indices(simd) * (1.0 / (self.scale * CELL_METRES)) + self.mesh_column(left);
        let vertices = self.relief.row(row);
        let level = Vertex::LEVEL;
        let mut sum = Slopes::splat(simd, &level);
        for column in self.columns(left..left + LANES as i32) {
            let weight = (-(across - column as f32).abs() + 1.0).max(0.0);
            let vertex = &vertices[column];
            sum.height += weight * vertex.height;
            sum.sunlight += weight * (vertex.sunlight - level.sunlight);
            sum.shade_metres += weight * (vertex.shade_metres - level.shade_metres);
            sum.steepness += weight * vertex.steepness;
        }
        sum
    }
}

impl<S: Simd> Slopes<S> {
    #[inline(always)]
    fn splat(simd: S, vertex: &Vertex) -> Self {
        Self {
            height: Floats::splat(simd, vertex.height),
            sunlight: Floats::splat(simd, vertex.sunlight),
            shade_metres: Floats::splat(simd, vertex.shade_metres),
            steepness: Floats::splat(simd, vertex.steepness),
        }
    }

    /// The share of the sun that other land leaves to each pixel.
    #[inline(always)]
    pub fn sunlit_share(self) -> Floats<S> {
        (self.shade_metres * (-1.0 / PENUMBRA_METRES) + 0.4)
            .max(0.0)
            .min(1.0)
    }

    #[inline(always)]
    fn fields(self) -> [Floats<S>; 4] {
        [
            self.height,
            self.sunlight,
            self.shade_metres,
            self.steepness,
        ]
    }
}

/// Lights the ground of terrain.
pub struct SlopeLight {
    /// In 128ths, as a lightmap's texels are.
    shade: Vec3,
    /// What the sun adds on level ground.
    sun: Vec3,
}

impl SlopeLight {
    pub fn new(light: &Light) -> Self {
        Self {
            shade: light.in_shadow() * 128.0,
            sun: (light.on(Vec3::Y) - light.in_shadow()) * 128.0,
        }
    }

    /// `sunlit` is the share of the sun that no shadow takes from each pixel.
    #[inline(always)]
    pub fn apply<S: Simd>(
        &self,
        simd: S,
        pixels: Words<S>,
        slopes: Slopes<S>,
        sunlit: Floats<S>,
    ) -> Words<S> {
        let direct = slopes.sunlight * sunlit;
        let ambient = slopes.sunlight * AMBIENT_SHADING + (1.0 - AMBIENT_SHADING);
        let mut light = Words::splat(simd, 0);
        for channel in 0..3 {
            let level = ambient * self.shade[channel] + direct * self.sun[channel];
            light |= truncate(level.max(0.0).min(255.0)) << (8 * channel as u32);
        }
        UnpackedColours::new(pixels)
            .lit(UnpackedColours::new(light))
            .transformed(simd, &ColourTransform::NONE)
    }
}
