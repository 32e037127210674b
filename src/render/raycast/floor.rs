//! Floor casting: draws the floor, and the sky's gradient, row by row behind the walls.
//!
//! The camera is level, so a row of pixels shows a straight line on the floor, all at one depth,
//! with one mip level and one fog. That line crosses far fewer texels than the row has pixels. So
//! the texels along it are listed, fetched and lit once each, and then stretched over the pixels.
//!
//! Listing them needs no stepping. Mirror the line so that it runs up both axes. Each texel that it
//! enters is then one further along x or one further along z, so the texel at `(i, j)` from the
//! first is number `i + j` on the line. Both ways between numbers and places are plain formulas.

use bevy::math::{IVec2, Vec2};
use fearless_simd::{i32x16, prelude::*};
use fearless_simd_macros::simd;

use super::{camera::RayCamera, mip_level};
use crate::{
    content::Colour,
    render::{
        Quality,
        lanes::{ColourTransform, Floats, Words, truncate},
    },
    world::{
        backdrop::along,
        city::{
            cells::{CELLS_PER_METRE, CHUNK, CHUNK_BITS},
            floor::LEVEL_STARTS,
        },
    },
};

/// The slope above the horizon at which the sky's gradient reaches its last colour.
const SKY_TOP_SLOPE: f32 = 0.55;
/// A pixel covers far more floor in depth than across. The mip level is chosen for this fraction
/// of that depth, which trades blur against shimmer.
const MIP_BIAS: f32 = 0.6;
const MULTISAMPLED_MIP_BIAS: f32 = 0.33;
/// How much of its reflection the floor shows where it is seen from straight above.
const LEAST_FRESNEL: f32 = 0.3;
/// With the mip level chosen for this step, a pixel moves less than twice as many texels. So 16
/// pixels span at most 16 texels, and one shuffle can stretch them.
const MAX_TEXELS_PER_PIXEL: f32 = 0.45;
/// Keeps shifts by the mip level within an `i32`.
const MAX_MIP_LEVEL: u32 = 24;

/// What one row of the frame shows wherever no ray has painted.
pub enum BackgroundRow {
    /// Also the floor beyond the far plane, which is all fog.
    Sky(Colour),
    Floor(FloorLine),
}

/// Sets up every row of a frame. It is compiled for each instruction set because `f32::floor` is a
/// slow library call in the baseline one.
#[simd]
pub fn list_rows<S: Simd>(
    _simd: S,
    camera: &RayCamera,
    quality: Quality,
    rows: &mut Vec<BackgroundRow>,
) {
    rows.clear();
    for y in 0..camera.height {
        let depth = camera.floor_depth(y);
        if (0.0..camera.far).contains(&depth) && !camera.is_mirrored() {
            rows.push(BackgroundRow::Floor(FloorLine::new(camera, quality, depth)));
        } else {
            let slope = (camera.horizon_row - y as f32) / camera.focal_length;
            let colour = along(&camera.environment().sky.colours, slope / SKY_TOP_SLOPE);
            rows.push(BackgroundRow::Sky(colour));
        }
    }
}

/// The line that a row of pixels traces on the floor: mirrored, and in texels of its mip level.
#[derive(Clone, Copy)]
pub struct FloorLine {
    pub mip_level: u32,
    /// -1 for an axis that is mirrored, and 1 for one that is not.
    pub mirror: Vec2,
    /// The texel under the frame's first column, and where the line starts within it.
    first_texel: IVec2,
    pub start: Vec2,
    /// How far it goes for each pixel. Neither part is negative.
    pub step: Vec2,
    pub fog: ColourTransform,
    /// How much of a texel's reflection shows at this angle and through this fog, in 256ths.
    pub gloss: u32,
}

/// Where 16 texels are in the floor's two-level table.
pub struct TexelAddresses<S: Simd> {
    /// Indices into `Floor::places`, the map of chunks.
    pub chunks: Words<S>,
    /// Indices among the texels of those chunks, including the mip level's offset.
    pub offsets: Words<S>,
}

/// Along one axis: the chunks that 16 texels are in, and their cells within those chunks.
struct ChunkCoordinates<S: Simd> {
    chunks: Words<S>,
    cells: Words<S>,
}

impl FloorLine {
    #[inline(always)]
    fn new(camera: &RayCamera, quality: Quality, depth: f32) -> Self {
        // At mip level 0, a texel is a cell.
        let cells_per_pixel =
            camera.view.forward.perp() * (depth * CELLS_PER_METRE / camera.focal_length);
        let bias = if quality.is_full() {
            MULTISAMPLED_MIP_BIAS
        } else {
            MIP_BIAS
        };
        let footprint = cells_per_pixel.length() * bias * depth / camera.eye_height();
        let level_for_filtering = mip_level(footprint).min(CHUNK_BITS);
        let level_for_shuffle =
            mip_level(cells_per_pixel.abs().element_sum() / MAX_TEXELS_PER_PIXEL);
        let level = level_for_filtering
            .max(level_for_shuffle)
            .min(MAX_MIP_LEVEL);
        let texels_per_cell = 1.0 / (1 << level) as f32;

        let mirror = cells_per_pixel.signum();
        let start_metres = camera.position() + camera.leftmost_ray() * depth;
        let start = start_metres * CELLS_PER_METRE * texels_per_cell * mirror;
        let first_texel = start.map(f32::floor);
        // Schlick's approximation, with a gentler power.
        let grazing = 1.0 - camera.eye_height() / Vec2::new(depth, camera.eye_height()).length();
        let fresnel = LEAST_FRESNEL + (1.0 - LEAST_FRESNEL) * grazing * grazing * grazing;
        Self {
            gloss: (fresnel * (256 - camera.fog_weight(depth)) as f32) as u32,
            mip_level: level,
            mirror,
            first_texel: first_texel.as_ivec2(),
            start: start - first_texel,
            step: cells_per_pixel.abs() * texels_per_cell,
            fog: ColourTransform::fog(camera.fog_colour, camera.fog_weight(depth)),
        }
    }

    /// The number on the line, `i + j`, of the texel under each of 16 columns.
    #[inline(always)]
    pub fn texel_numbers<S: Simd>(&self, columns: Floats<S>) -> Words<S> {
        let i = truncate(columns * self.step.x + self.start.x);
        let j = truncate(columns * self.step.y + self.start.y);
        i + j
    }

    /// The `i` and `j` of the texels that have these numbers on the line.
    #[inline(always)]
    pub fn places_of<S: Simd>(&self, numbers: Floats<S>) -> [Floats<S>; 2] {
        // The line is inside texel `n` where it crosses that texel's diagonal, x + z = n + 1.
        let travelled = numbers + (1.0 - self.start.element_sum());
        let fraction_along_x = self.step.x / self.step.element_sum();
        let i = (travelled * fraction_along_x + self.start.x).floor();
        [i, numbers - i]
    }

    /// Finds the texels that have these numbers on the line. `span` is the floor's size in chunks.
    #[inline(always)]
    pub fn addresses<S: Simd>(&self, span: IVec2, numbers: Floats<S>) -> TexelAddresses<S> {
        let [i, j] = self.places_of(numbers);
        let x = self.to_chunks(i, self.first_texel.x, self.mirror.x, span.x);
        let z = self.to_chunks(j, self.first_texel.y, self.mirror.y, span.y);

        // A chunk's smallest mip level is one texel. Any level above that skips whole chunks.
        let level = self.mip_level.min(CHUNK_BITS);
        let row_starts = (z.cells >> level) << (CHUNK_BITS - level);
        TexelAddresses {
            chunks: z.chunks * span.x as u32 + x.chunks,
            offsets: row_starts + (x.cells >> level) + LEVEL_STARTS[level as usize],
        }
    }

    /// Converts `i` or `j` to a chunk and a cell. The other arguments are for the same axis.
    #[inline(always)]
    fn to_chunks<S: Simd>(
        self,
        from_first: Floats<S>,
        first_texel: i32,
        mirror: f32,
        span: i32,
    ) -> ChunkCoordinates<S> {
        // Mirroring takes texel t to -t - 1, which is t with every bit inverted.
        let inversion = -i32::from(mirror < 0.0);
        let texels = (from_first.to_int::<i32x16<S>>() + first_texel) ^ inversion;
        let cells = texels << self.mip_level;

        // The floor has a border one chunk wide, which is repeated out to the horizon.
        let chunks = ((cells >> CHUNK_BITS) + 1).max(0).min(span - 1);
        ChunkCoordinates {
            chunks: chunks.bitcast(),
            cells: (cells & (CHUNK - 1)).bitcast(),
        }
    }
}
