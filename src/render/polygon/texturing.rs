//! Perspective-correct texture mapping, a tile at a time, with nearest-texel sampling.
//!
//! The inverse depth and the texture coordinates over the depth are stepped down a tile's rows, and divided at every
//! pixel. A tile's footprint then chooses between two paths:
//!
//! - If it shows 64 texels or fewer, they are fetched and lit once, and its pixels pick among them in registers.
//! - Otherwise each pixel fetches its own texel, from a mip level that is chosen separately across and down.

use std::hint::black_box;

use fearless_simd::prelude::*;
use fearless_simd_macros::simd;

use super::{
    canvas::{Canvas, ROWS, TileMask},
    footprint::{FootprintPacket, TileFootprint},
    perspective::along_row,
    shading::{FULL_FOG, TextureMapping},
};
use crate::{
    content::Colour,
    render::{
        lanes::{
            ColourTransform, Floats, LANES, LaneBlock, UnpackedColours, Words, bits,
            gather_in_place, lane_indices, round_low_bits, shuffle_blocks, truncate,
        },
        probe,
    },
    scene::overlay::Overlay,
    world::polygon_world::PolygonWorld,
};

/// The next mip level is used once a pixel spans `2 / MIP_BIAS` texels. A greater bias blurs sooner.
const MIP_BIAS: f32 = 1.6;

/// A block for each row of a tile. Each first holds texel indices, and then the texels fetched by them.
pub type TileTexels = [LaneBlock; ROWS];

/// Textures the pixels in `masks`.
#[simd]
pub fn paint<S: Simd>(
    simd: S,
    world: &PolygonWorld,
    mapping: &TextureMapping,
    masks: &[TileMask],
    texels: &mut TileTexels,
    canvas: &mut Canvas,
) {
    let mapping = *mapping;
    let mut shader = TileShader {
        simd,
        mapping,
        texture: &world.textures[usize::from(mapping.texture)].texels,
        fog: world.fog,
        texels,
        canvas,
    };
    if mapping.fog_per_metre == 0.0 && is_sliver(masks) {
        for mask in masks {
            shader.paint_per_pixel(mask, Some(mapping.grade));
        }
        return;
    }

    let mut masks = masks.iter().peekable();
    while let Some(first) = masks.peek() {
        let footprints = FootprintPacket::new(simd, &mapping, first.tile, shader.canvas.top);
        // This keeps the packet in memory. Reading lanes from there is quicker than taking the vectors apart.
        let footprints = black_box(&footprints);
        while let Some(&mask) = masks.peek()
            && let Some(footprint) = footprints.get(mask.tile)
        {
            shader.paint_tile(mask, &footprint);
            masks.next();
        }
    }
}

/// Whether there are so few pixels that fetching a texel for each is quicker than finding their footprints.
#[inline(always)]
fn is_sliver(masks: &[TileMask]) -> bool {
    const MAX_TILES: usize = 2;
    const MAX_ROWS: usize = 4;

    masks.len() <= MAX_TILES && masks.iter().all(|mask| mask.rows().len() <= MAX_ROWS)
}

struct TileShader<'a, 'b, S: Simd> {
    simd: S,
    mapping: TextureMapping,
    /// With all its mip levels.
    texture: &'a [u32],
    fog: Colour,
    texels: &'a mut TileTexels,
    canvas: &'a mut Canvas<'b>,
}

impl<S: Simd> TileShader<'_, '_, S> {
    #[inline(always)]
    fn paint_tile(&mut self, mask: &TileMask, footprint: &TileFootprint) {
        // The light and fog of the whole tile, unless the fog varies across it.
        let grade = if self.mapping.fog_per_metre == 0.0 {
            Some(self.mapping.grade)
        } else {
            footprint
                .uniform_fog
                .map(|fog| ColourTransform::new(self.mapping.light, self.fog, fog))
        };
        match (grade, footprint.width * footprint.height) {
            (Some(grade), ..=16) => self.paint_magnified::<1>(mask, footprint, &grade),
            (Some(grade), ..=32) => self.paint_magnified::<2>(mask, footprint, &grade),
            (Some(grade), ..=64) => self.paint_magnified::<4>(mask, footprint, &grade),
            _ => self.paint_per_pixel(mask, grade),
        }
    }

    /// For a tile whose footprint fits in `BLOCKS` blocks of 16 texels.
    #[inline(always)]
    fn paint_magnified<const BLOCKS: usize>(
        &mut self,
        mask: &TileMask,
        footprint: &TileFootprint,
        grade: &ColourTransform,
    ) {
        let simd = self.simd;
        let left = footprint.left as u32;
        let top = footprint.top as u32;
        let width = footprint.width;
        let full_size = [Words::splat(simd, 0); 2];

        // Fetch the footprint's texels, numbered row by row.
        for block in 0..BLOCKS {
            let numbers = lane_indices(simd) + (block * LANES) as f32;
            let rows = truncate((numbers + 0.5) * (1.0 / width as i32 as f32));
            let columns = truncate(numbers) - rows * width;
            self.texel_indices([columns + left, rows + top], full_size)
                .store_array(&mut self.texels[block].0);
            gather_in_place(simd, self.texture, &mut self.texels[block]);
        }

        // Light and fog them.
        let mut colours = [LaneBlock::default(); BLOCKS];
        for (LaneBlock(colours), LaneBlock(texels)) in colours.iter_mut().zip(&*self.texels) {
            UnpackedColours::new(Words::load_array_ref(simd, texels))
                .transformed(simd, grade)
                .store_array(colours);
        }

        // Give each pixel the colour with its texel's number.
        let mut interpolator = self.interpolator(mask);
        let first_number = top.wrapping_mul(width).wrapping_add(left);
        self.canvas.paint(
            simd,
            mask.tile,
            mask.rows(),
            mask.stencil(simd),
            #[inline(always)]
            |_, _| {
                let RowSample { u, v, .. } = interpolator.next_row();
                let numbers = round_low_bits(v) * width + round_low_bits(u) - first_number;
                shuffle_blocks(simd, &colours, numbers)
            },
        );
        for row in mask.rows() {
            self.probe_mip_levels(mask, row, full_size);
        }
    }

    /// For any other tile. With no grade, each pixel has its own fog.
    #[inline(always)]
    fn paint_per_pixel(&mut self, mask: &TileMask, grade: Option<ColourTransform>) {
        let simd = self.simd;
        let mut interpolator = self.interpolator(mask);
        let mut mips_across = MipSelector::new(&self.mapping, &interpolator, 0);
        let mut mips_down = MipSelector::new(&self.mapping, &interpolator, 1);
        for row in mask.rows() {
            let RowSample { depth, u, v } = interpolator.next_row();
            let levels = [mips_across.next_row(depth), mips_down.next_row(depth)];
            self.texel_indices([round_low_bits(u), round_low_bits(v)], levels)
                .store_array(&mut self.texels[row].0);
            self.probe_mip_levels(mask, row, levels);
        }

        for block in &mut self.texels[mask.rows()] {
            gather_in_place(simd, self.texture, block);
        }
        if grade.is_none() {
            self.light_and_fog_each_texel(mask);
        }

        let texels = &*self.texels;
        let grade = grade.unwrap_or(ColourTransform::NONE);
        self.canvas.paint(
            simd,
            mask.tile,
            mask.rows(),
            mask.stencil(simd),
            #[inline(always)]
            |row, _| {
                UnpackedColours::new(Words::load_array_ref(simd, &texels[row].0))
                    .transformed(simd, &grade)
            },
        );
    }

    #[inline(always)]
    fn light_and_fog_each_texel(&mut self, mask: &TileMask) {
        let simd = self.simd;
        let fog_per_metre = self.mapping.fog_per_metre;
        let mut interpolator = self.interpolator(mask);
        for LaneBlock(block) in &mut self.texels[mask.rows()] {
            let lit = UnpackedColours::new(Words::load_array_ref(simd, block))
                .transformed(simd, &self.mapping.grade);
            let fog = truncate((interpolator.next_row().depth * fog_per_metre).min(FULL_FOG));
            UnpackedColours::new(lit)
                .mix(UnpackedColours::splat(simd, self.fog), fog)
                .store_array(block);
        }
    }

    /// Starts at a mask's first row.
    #[inline(always)]
    fn interpolator(&self, mask: &TileMask) -> RowInterpolator<S> {
        let inverse_depth = self.mapping.inverse_depth;
        let [u, v] = self.mapping.uv_over_depth;
        let y = self.canvas.top + mask.rows().start;
        RowInterpolator {
            inverse_depth: along_row(self.simd, inverse_depth, mask.tile, y),
            inverse_depth_step: inverse_depth.y,
            uv_over_depth: [
                along_row(self.simd, u, mask.tile, y),
                along_row(self.simd, v, mask.tile, y),
            ],
            uv_steps: [u.y, v.y],
        }
    }

    /// Where texels are in the texture, at these mip levels across and down. Coordinates wrap round.
    /// [`crate::world::texture`] explains the layout.
    #[inline(always)]
    fn texel_indices(&self, [u, v]: [Words<S>; 2], levels: [Words<S>; 2]) -> Words<S> {
        let [width_bits, height_bits] = self.mapping.size_bits;
        let width = 1_u32 << width_bits;
        let height = 1_u32 << height_bits;
        let column = (u & (width - 1) | width) >> levels[0];
        let row = (v & (height - 1) | height) >> levels[1];
        row << (u32::from(width_bits) + 1) | column
    }

    #[inline(always)]
    fn probe_mip_levels(&self, mask: &TileMask, row: usize, [across, down]: [Words<S>; 2]) {
        probe::with(self.simd, |record| {
            let at = (mask.tile * LANES, self.canvas.top + row);
            let lanes = bits(mask.stencil(self.simd).row(row));
            record.note(Overlay::Mips, at, lanes, |lane| {
                across[lane].max(down[lane]) as f32
            });
        });
    }
}

/// Steps a texture mapping's three planes down the rows of a tile.
struct RowInterpolator<S: Simd> {
    inverse_depth: Floats<S>,
    inverse_depth_step: f32,
    uv_over_depth: [Floats<S>; 2],
    uv_steps: [f32; 2],
}

/// The depths and texture coordinates along one row of a tile.
struct RowSample<S: Simd> {
    depth: Floats<S>,
    u: Floats<S>,
    v: Floats<S>,
}

impl<S: Simd> RowInterpolator<S> {
    #[inline(always)]
    fn next_row(&mut self) -> RowSample<S> {
        let depth = self.inverse_depth.max(1e-5).recip();
        let [u, v] = self.uv_over_depth;
        self.inverse_depth += self.inverse_depth_step;
        self.uv_over_depth = [u + self.uv_steps[0], v + self.uv_steps[1]];
        RowSample {
            depth,
            u: u * depth,
            v: v * depth,
        }
    }
}

/// Chooses each pixel's mip level along one axis of a texture, from that coordinate's screen-space derivatives.
///
/// A coordinate is `p / w`, where `w` is the inverse depth. By the quotient rule, its derivative is
/// `(p' w - p w') * depth²`. The numerators are linear across the screen, so they are stepped from row to row.
struct MipSelector<S: Simd> {
    /// The numerator of the derivative by x, and its change for each row.
    x_numerator: Floats<S>,
    x_numerator_step: f32,
    /// The magnitude of the numerator of the derivative by y, which is the same in every row.
    y_numerator: Floats<S>,
    /// The scaled derivative that chooses the last level.
    max_derivative: f32,
}

impl<S: Simd> MipSelector<S> {
    #[inline(always)]
    fn new(mapping: &TextureMapping, start: &RowInterpolator<S>, axis: usize) -> Self {
        // Derivatives are scaled by the bias, and doubled for the sake of `next_row`.
        let w_gradient = mapping.inverse_depth * (2.0 * MIP_BIAS);
        let p_gradient = mapping.uv_over_depth[axis] * (2.0 * MIP_BIAS);
        let p = start.uv_over_depth[axis];
        let w = start.inverse_depth;
        Self {
            x_numerator: p * w_gradient.x - w * p_gradient.x,
            x_numerator_step: start.uv_steps[axis] * w_gradient.x
                - start.inverse_depth_step * p_gradient.x,
            y_numerator: (p * w_gradient.y - w * p_gradient.y).abs(),
            max_derivative: (2 << mapping.size_bits[axis]) as f32,
        }
    }

    #[inline(always)]
    fn next_row(&mut self, depth: Floats<S>) -> Words<S> {
        let derivative = self.x_numerator.abs().max(self.y_numerator) * (depth * depth);
        self.x_numerator += self.x_numerator_step;
        // The level is a base-2 logarithm, read from the float's exponent. That of 2.0 is 128, whose low bits are 0.
        derivative
            .max(2.0)
            .min(self.max_derivative)
            .bitcast::<Words<S>>()
            >> 23
            & 31
    }
}
