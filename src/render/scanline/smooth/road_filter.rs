//! Filters a row of the road's texture anisotropically, in the texture's own space.
//!
//! Lines along the road slant across a scanline, so a pixel's footprint is several texels wide at the kerbs and less
//! than one under the car. Two rows of texels are blended for the length of road that the scanline covers, and then box
//! filtered across by the slant. What is left for each pixel is one blend of two texels, as sharp as its footprint.

use fearless_simd::{prelude::*, u16x32};

use super::{Boundary, Neighbours, pixel_centres};
use crate::{
    render::{
        lanes::{ColourTransform, LANES, UnpackedColours, Words, load_padded},
        scanline::row::{PlainRoad, TexelRow},
    },
    world::texture::{MAX_SIDE, Texture},
};

/// The filter reaches at most this many texels to each side, and a row has this many spare ones at each end.
const MARGIN: usize = LANES;
const MAX_FILTER_TEXELS: f32 = (2 * MARGIN - 2) as f32;

/// The roads of one row.
#[derive(Clone, Copy)]
pub struct SmoothRoad {
    /// The left edge of each.
    pub lefts: [Boundary; 2],
    /// Each one's width in columns, and how much that grows in a row.
    pub width: f32,
    pub widening: f32,
    /// How many texels it is across.
    pub texels: usize,
    pub surface: SmoothSurface,
}

#[derive(Clone, Copy)]
pub enum SmoothSurface {
    Textured {
        texture: u16,
        rows: [TexelRow; 2],
        /// How much of the second row it takes, in 256ths.
        weight: u32,
        light_and_fog: ColourTransform,
    },
    Plain(PlainRoad),
}

/// Room for a row of texels between its margins.
pub struct RoadTexels {
    lit: Vec<u32>,
    filtered: Vec<u32>,
}

impl Default for RoadTexels {
    fn default() -> Self {
        let row = vec![0; MAX_SIDE + 3 * MARGIN];
        Self {
            lit: row.clone(),
            filtered: row,
        }
    }
}

/// One road's texels, ready to be stretched over a row.
pub struct RoadSampler<'a> {
    texels: &'a [u32],
    count: usize,
    left: Boundary,
    texels_per_pixel: f32,
    slant_per_column: f32,
}

impl SmoothRoad {
    #[inline(always)]
    pub fn sampler<'a, S: Simd>(
        &self,
        simd: S,
        side: usize,
        textures: &[Texture],
        buffers: &'a mut RoadTexels,
    ) -> RoadSampler<'a> {
        let count = self.texels;
        let lit = &mut buffers.lit[..];
        self.light(simd, textures, &mut lit[MARGIN..]);
        let [first, last] = [lit[MARGIN], lit[MARGIN + count - 1]];
        lit[..MARGIN].fill(first);
        lit[MARGIN + count..][..2 * MARGIN].fill(last);

        let mut sampler = RoadSampler {
            texels: &[],
            count,
            left: self.lefts[side],
            texels_per_pixel: count as i32 as f32 / self.width,
            slant_per_column: self.widening / self.width,
        };
        let pixels_per_texel = self.width / count as i32 as f32;
        for x in (0..count).step_by(LANES) {
            let middle = (x + LANES / 2) as i32 as f32 * pixels_per_texel;
            let texels = box_filter(simd, &lit[x..], sampler.footprint(middle));
            texels.store_slice(&mut buffers.filtered[x..][..LANES]);
        }
        sampler.texels = &buffers.filtered;
        sampler
    }

    #[inline(always)]
    fn light<S: Simd>(&self, simd: S, textures: &[Texture], lit: &mut [u32]) {
        match self.surface {
            SmoothSurface::Textured {
                texture,
                rows,
                weight,
                light_and_fog,
            } => {
                let texels = &textures[usize::from(texture)].texels;
                for x in (0..self.texels).step_by(LANES) {
                    let first = load_padded(simd, &texels[rows[0].first as usize + x..]);
                    let second = load_padded(simd, &texels[rows[1].first as usize + x..]);
                    let blend = UnpackedColours::new(first)
                        .mix(UnpackedColours::new(second), Words::splat(simd, weight));
                    UnpackedColours::new(blend)
                        .transformed(simd, &light_and_fog)
                        .store_slice(&mut lit[x..][..LANES]);
                }
            }
            SmoothSurface::Plain(plain) => {
                let width = self.texels as f32;
                plain.paint(simd, [0.0, width], [0.0, width], lit);
            }
        }
    }
}

impl RoadSampler<'_> {
    /// How many texels across a pixel covers, so many columns from the road's left edge.
    #[inline(always)]
    fn footprint(&self, from_left: f32) -> f32 {
        let slant = self.left.slant + self.slant_per_column * from_left;
        slant.abs().max(1.0) * self.texels_per_pixel
    }

    /// The sixteen pixels from column `x`.
    #[inline(always)]
    pub fn colours<S: Simd>(&self, simd: S, x: usize) -> Words<S> {
        let middle = (x + LANES / 2) as i32 as f32 - self.left.column;
        let sharpness = (1.0 / self.footprint(middle)).max(1.0);
        let places = (pixel_centres(simd, x) - self.left.column) * self.texels_per_pixel - 0.5;
        let places = places.max(0.0).min((self.count - 1) as i32 as f32);
        Neighbours::of(simd, self.texels, places, self.texels_per_pixel).blended(sharpness)
    }
}

/// The sixteen texels after the first [`MARGIN`], each averaged over a box that is `width` texels wide.
#[inline(always)]
fn box_filter<S: Simd>(simd: S, texels: &[u32], width: f32) -> Words<S> {
    let texels = &texels[..2 * MARGIN + LANES];
    let middle = Words::from_slice(simd, &texels[MARGIN..][..LANES]);
    if width <= 1.0 {
        return middle;
    }
    let width = width.min(MAX_FILTER_TEXELS);
    // The box holds whole texels out to `radius`, and part of the next on each side. The middle takes up any rounding.
    let radius = ((width - 1.0) / 2.0) as i32 as usize;
    let whole = (256.0 / width) as u16;
    let spare = 256_u16.saturating_sub(whole * (2 * radius as u16 + 1));

    let middle: u16x32<S> = middle.bitcast();
    let mut red_blue = (middle & 0xff) * (whole + spare % 2);
    let mut green_alpha = (middle >> 8) * (whole + spare % 2);
    for distance in 1..radius + 2 {
        let weight = if distance > radius { spare / 2 } else { whole };
        let left = Words::from_slice(simd, &texels[MARGIN - distance..][..LANES]);
        let right = Words::from_slice(simd, &texels[MARGIN + distance..][..LANES]);
        let left: u16x32<S> = left.bitcast();
        let right: u16x32<S> = right.bitcast();
        red_blue += ((left & 0xff) + (right & 0xff)) * weight;
        green_alpha += ((left >> 8) + (right >> 8)) * weight;
    }
    ((red_blue >> 8) | (green_alpha & 0xff00)).bitcast()
}
