//! Bilinear filtering of ripmaps, sharpened so that a magnified texel keeps its shape.
//!
//! Plain bilinear filtering blends over a whole texel, which would smear a kerb's stripes over half a metre. Here the
//! blend between two texels is only as wide as a pixel. That is a box filter over the pixel, at the mip level whose
//! texels are about a pixel wide, chosen separately across and down.

use fearless_simd::prelude::*;

use super::channels::{Channels, ONE, Weights};
use crate::{
    render::{
        lanes::{
            Floats, LANES, LaneBlock, Words, round_low_bits, round_to_whole, vectors::PowersOfTwo,
        },
        polygon::perspective::ScreenPlane,
    },
    world::texture::Texture,
};

/// The next mip level is used once a pixel spans `2 / MIP_BIAS` texels.
const MIP_BIAS: f32 = 1.5;
/// However large a texel is on the screen, this share of it is blended with the next.
const MIN_BLEND_TEXELS: f32 = 0.2;

/// The four texels round each of sixteen points, and how to blend them.
#[derive(Clone, Copy, Default)]
pub struct Taps {
    /// Of each top left texel.
    indices: LaneBlock,
    /// Across and down, up to [`ONE`].
    weights: [LaneBlock; 2],
    /// Each point's left and right texels, for the upper row and then the lower.
    texels: [[LaneBlock; 2]; 2],
}

impl Taps {
    /// The weights are those of the right texels and of the lower ones. Only `upper_texels` have a row below them.
    #[inline(always)]
    pub fn aim<S: Simd>(
        &mut self,
        indices: Words<S>,
        [across, down]: [Floats<S>; 2],
        upper_texels: usize,
    ) {
        self.indices.store(indices.min(upper_texels as u32 - 2));
        self.weights[0].store(across.bitcast());
        self.weights[1].store(down.bitcast());
    }

    /// Reads them from a picture whose rows are `stride` apart. It takes two loads a point, each of two texels.
    #[inline(always)]
    pub fn fetch(&mut self, texels: &[u32], stride: usize) {
        let lower = &texels[stride..];
        let upper = &texels[..lower.len()];
        let [upper_pairs, lower_pairs]: &mut [[[u32; 2]; LANES]; 2] =
            bytemuck::cast_mut(&mut self.texels);
        for lane in 0..LANES {
            let index = self.indices.0[lane] as usize;
            upper_pairs[lane] = pair_at(upper, index);
            lower_pairs[lane] = pair_at(lower, index);
        }
    }

    #[inline(always)]
    pub fn blend<S: Simd>(&self, simd: S) -> Channels<S> {
        let across = Weights::new(self.weights[0].load(simd).bitcast());
        let down = Weights::new(self.weights[1].load(simd).bitcast());
        let upper = blend_pairs(simd, &self.texels[0], across);
        let lower = blend_pairs(simd, &self.texels[1], across);
        upper.lerp(lower, down)
    }
}

#[inline(always)]
fn pair_at(texels: &[u32], index: usize) -> [u32; 2] {
    let pair = &texels[index..index + 2];
    *pair.first_chunk().expect("it is two long")
}

#[inline(always)]
fn blend_pairs<S: Simd>(simd: S, pairs: &[LaneBlock; 2], weights: Weights<S>) -> Channels<S> {
    let (left, right) = pairs[0].load(simd).deinterleave(pairs[1].load(simd));
    Channels::unpack(left).lerp(Channels::unpack(right), weights)
}

/// How one axis of a texture is filtered in each of sixteen columns of the screen.
#[derive(Clone, Copy)]
pub struct AxisFilter<S: Simd> {
    /// Takes full-size texels to those of the mip level.
    scale: Floats<S>,
    /// The level's size, which is also where it starts in the ripmap.
    size: Words<S>,
    /// How fast the weight changes from one texel's to the next's.
    slope: Floats<S>,
    /// A level of one texel has no next.
    max_weight: Floats<S>,
}

impl<S: Simd> AxisFilter<S> {
    /// A coordinate is `p / w`, where `w` is the inverse depth. By the quotient rule, its derivative is
    /// `(p' w - p w') / w²`. Each of the two is given as its plane and its values.
    #[inline(always)]
    pub fn new(
        simd: S,
        size_bits: u32,
        (p_plane, p): (ScreenPlane, Floats<S>),
        (w_plane, w): (ScreenPlane, Floats<S>),
        depth: Floats<S>,
    ) -> Self {
        let by_x = (w * p_plane.x - p * w_plane.x).abs();
        let by_y = (w * p_plane.y - p * w_plane.y).abs();
        let texels_per_pixel = by_x.max(by_y) * (depth * depth);

        let full_size = 1_u32 << size_bits;
        let level = PowersOfTwo::at_most((texels_per_pixel * MIP_BIAS).min(full_size as f32));
        let scale = level.reciprocals(simd);
        let size = Words::splat(simd, full_size) >> level.exponents();
        let blend_texels = (texels_per_pixel * scale).max(MIN_BLEND_TEXELS).min(1.0);
        let one = Floats::splat(simd, ONE);
        Self {
            scale,
            size,
            slope: one / blend_texels,
            max_weight: size.simd_eq(1).select(Floats::splat(simd, 0.0), one),
        }
    }

    /// For coordinates in full-size texels: the place in the ripmap of the first texel to blend, and the next one's weight.
    #[inline(always)]
    fn locate(&self, coordinates: Floats<S>) -> (Words<S>, Floats<S>) {
        let in_level = coordinates * self.scale;
        let past_border = in_level - round_to_whole(in_level);
        let weights = past_border * self.slope + ONE / 2.0;
        (
            (round_low_bits(in_level) - 1) & (self.size - 1) | self.size,
            weights.max(0.0).min(self.max_weight),
        )
    }
}

/// Aims at texture coordinates, in full-size texels across and down.
#[inline(always)]
pub fn aim_at_ripmap<S: Simd>(
    taps: &mut Taps,
    texture: &Texture,
    filters: &[AxisFilter<S>; 2],
    [u, v]: [Floats<S>; 2],
) {
    let (columns, across) = filters[0].locate(u);
    let (rows, down) = filters[1].locate(v);
    let upper_texels = texture.texels.len() - (2 << texture.width_bits);
    taps.aim(
        rows << (texture.width_bits + 1) | columns,
        [across, down],
        upper_texels,
    );
}
