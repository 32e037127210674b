//! Floor casting: draws the floor, and the sky's gradient, row by row behind the walls.
//!
//! The camera is level, so a row of pixels shows a straight line on the floor, all at one depth,
//! with one mip level and one fog. That line crosses far fewer texels than the row has pixels. So
//! the texels along it are listed, fetched and lit once each, and then stretched over the pixels.
//!
//! Listing them needs no stepping. Mirror the line so that it runs up both axes. Each texel that it
//! enters is then one further along x or one further along z, so the texel at `(i, j)` from the
//! first is number `i + j` on the line. Both ways between numbers and places are plain formulas.

use std::ops::Range;

use bevy::math::{IVec2, Vec2};
use fearless_simd::{i32x16, prelude::*};
use fearless_simd_macros::simd;

use super::{camera::RayCamera, mip_level, panel::MAX_STRIPS, strip::BAND_ROWS};
use crate::{
    content::Colour,
    render::{
        lanes::{
            ColourTransform, Floats, LANES, LaneBlock, UnpackedColours, Words, gather_ascending,
            gather_clustered_in_place, gather_in_place, lane_indices, overwrite, truncate,
        },
        spans::fill_span,
    },
    world::{
        backdrop::along,
        city::{
            cells::{CELLS_PER_METRE, CHUNK, CHUNK_BITS},
            floor::{CHUNK_TEXELS, Floor, LEVEL_STARTS},
        },
    },
};

/// The slope above the horizon at which the sky's gradient reaches its last colour.
const SKY_TOP_SLOPE: f32 = 0.55;
/// A pixel covers far more floor in depth than across. The mip level is chosen for this fraction
/// of that depth, which trades blur against shimmer.
const MIP_BIAS: f32 = 0.6;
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
pub fn list_rows<S: Simd>(_simd: S, camera: &RayCamera, rows: &mut Vec<BackgroundRow>) {
    rows.clear();
    for y in 0..camera.height {
        let depth = camera.floor_depth(y);
        if (0.0..camera.far).contains(&depth) {
            rows.push(BackgroundRow::Floor(FloorLine::new(camera, depth)));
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
    mip_level: u32,
    /// -1 for an axis that is mirrored, and 1 for one that is not.
    mirror: Vec2,
    /// The texel under the frame's first column, and where the line starts within it.
    first_texel: IVec2,
    start: Vec2,
    /// How far it goes for each pixel. Neither part is negative.
    step: Vec2,
    fog: ColourTransform,
}

/// Where 16 texels are in the floor's two-level table.
struct TexelAddresses<S: Simd> {
    /// Indices into `Floor::places`, the map of chunks.
    chunks: Words<S>,
    /// Indices among the texels of those chunks, including the mip level's offset.
    offsets: Words<S>,
}

/// Along one axis: the chunks that 16 texels are in, and their cells within those chunks.
struct ChunkCoordinates<S: Simd> {
    chunks: Words<S>,
    cells: Words<S>,
}

impl FloorLine {
    #[inline(always)]
    fn new(camera: &RayCamera, depth: f32) -> Self {
        // At mip level 0, a texel is a cell.
        let cells_per_pixel =
            camera.view.forward.perp() * (depth * CELLS_PER_METRE / camera.focal_length);
        let footprint = cells_per_pixel.length() * MIP_BIAS * depth / camera.eye_height();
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
        Self {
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
    fn texel_numbers<S: Simd>(&self, columns: Floats<S>) -> Words<S> {
        let i = truncate(columns * self.step.x + self.start.x);
        let j = truncate(columns * self.step.y + self.start.y);
        i + j
    }

    /// Finds the texels that have these numbers on the line. `span` is the floor's size in chunks.
    #[inline(always)]
    fn addresses<S: Simd>(&self, span: IVec2, numbers: Floats<S>) -> TexelAddresses<S> {
        // The line is inside texel `n` where it crosses that texel's diagonal, x + z = n + 1.
        let travelled = numbers + (1.0 - self.start.element_sum());
        let fraction_along_x = self.step.x / self.step.element_sum();
        let i = (travelled * fraction_along_x + self.start.x).floor();
        let j = numbers - i;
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

/// The shaded floor texels of one band: those along each row's line, one row after another.
#[derive(Default)]
pub struct FloorTexels {
    /// For each row of the band, what to add to a texel's number to get its index in `colours`.
    row_offsets: [u32; BAND_ROWS],
    /// The passes work in place. These go from chunks, to addresses, to texels, to final colours.
    colours: Vec<LaneBlock>,
    /// These go from offsets within chunks, to addresses, to texels of the lightmap.
    lights: Vec<LaneBlock>,
    /// The fog of each block that is in use.
    fogs: Vec<ColourTransform>,
}

impl FloorTexels {
    /// Shades the texels that some columns of a band's rows show.
    ///
    /// Each pass covers the whole band before the next begins, so no load waits for the one before.
    #[inline(always)]
    pub fn shade<S: Simd>(
        &mut self,
        simd: S,
        floor: &Floor,
        is_textured: bool,
        rows: &[BackgroundRow],
        columns: Range<usize>,
    ) {
        self.list_addresses(simd, floor.span, rows, columns);
        let colours = &mut self.colours[..self.fogs.len()];
        let lights = &mut self.lights[..self.fogs.len()];

        // Read the map of chunks. An entry has a chunk of paint in its low half, and one of light
        // in its high half.
        for chunks in &mut *colours {
            gather_clustered_in_place(simd, &floor.places, chunks);
        }
        for (colour, light) in colours.iter_mut().zip(&mut *lights) {
            let entries = colour.load(simd);
            let offsets = light.load(simd);
            colour.store((entries & 0xffff) * CHUNK_TEXELS as u32 + offsets);
            light.store((entries >> 16) * CHUNK_TEXELS as u32 + offsets);
        }

        let [textured, plain] = &floor.paints;
        let paint = if is_textured { textured } else { plain };
        for (colour, light) in colours.iter_mut().zip(&mut *lights) {
            gather_in_place(simd, paint, colour);
            gather_in_place(simd, &floor.lights, light);
        }

        for ((colour, light), fog) in colours.iter_mut().zip(&*lights).zip(&self.fogs) {
            let lit =
                UnpackedColours::new(colour.load(simd)).lit(UnpackedColours::new(light.load(simd)));
            colour.store(lit.transformed(simd, fog));
        }
    }

    /// Lists where the texels under some columns are, in blocks of 16. Each row starts a new block.
    #[inline(always)]
    fn list_addresses<S: Simd>(
        &mut self,
        simd: S,
        span: IVec2,
        rows: &[BackgroundRow],
        columns: Range<usize>,
    ) {
        // The spare block lets a whole vector be loaded from the very last texel.
        const MAX_BLOCKS: usize = BAND_ROWS * MAX_STRIPS + 1;
        self.colours.resize(MAX_BLOCKS, LaneBlock::default());
        self.lights.resize(MAX_BLOCKS, LaneBlock::default());
        self.fogs.clear();

        // The first column in lane 0, and the last in lane 1.
        let ends = [columns.start, columns.end - 1];
        let end_columns = Floats::from_fn(simd, |lane| ends[lane % 2] as i32 as f32);

        for (row, row_offset) in rows.iter().zip(&mut self.row_offsets) {
            let BackgroundRow::Floor(line) = row else {
                continue;
            };
            let end_numbers = line.texel_numbers(end_columns);
            let first = end_numbers[0];
            let last = end_numbers[1];
            *row_offset = ((self.fogs.len() * LANES) as u32).wrapping_sub(first);

            for number in (first..last + 1).step_by(LANES) {
                let addresses = line.addresses(span, lane_indices(simd) + number as i32 as f32);
                let block = self.fogs.len();
                self.colours[block].store(addresses.chunks);
                self.lights[block].store(addresses.offsets);
                self.fogs.push(line.fog);
            }
        }
    }

    /// Paints one row of the band that was last shaded. `pixels` starts at the frame's column `left`.
    #[inline(always)]
    pub fn paint_row<S: Simd>(
        &self,
        simd: S,
        row: &BackgroundRow,
        row_in_band: usize,
        left: usize,
        pixels: &mut [u32],
    ) {
        let line = match *row {
            BackgroundRow::Floor(line) => line,
            BackgroundRow::Sky(colour) => {
                fill_span(simd, pixels, 0..pixels.len(), Words::splat(simd, colour.0));
                return;
            }
        };

        let colours = bytemuck::cast_slice(&self.colours);
        let row_offset = self.row_offsets[row_in_band];
        let mut columns = lane_indices(simd) + left as i32 as f32;
        overwrite(
            simd,
            pixels,
            #[inline(always)]
            |_| {
                let numbers = line.texel_numbers(columns);
                columns += LANES as f32;
                gather_ascending(simd, colours, numbers + row_offset)
            },
        );
    }
}
