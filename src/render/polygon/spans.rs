//! Fills the spans of a row, left to right. Each may run over its end, since the next one follows.

use std::ops::Range;

use bevy::math::Vec3;
use fearless_simd::{i32x16, prelude::*};

use super::{
    lens::Lens,
    sky,
    surface::{Surface, Surfacer, Textured},
    visibility::{BACKGROUND, Band, NUMBER_MASK, SHADOW},
};
use crate::{
    render::lanes::{Floats, LANES, Split, Words, counting, fetch, round_low_bits, store, truncate},
    world::stage::Stage,
};

/// A smaller copy of the texture is used once a pixel covers 2 / this many of the texels.
const SOFTNESS: f32 = 1.6;

pub struct Shader<'a> {
    stage: &'a Stage,
    lens: Lens,
    /// In the sun, and in shadow.
    floor: [Textured; 2],
}

impl<'a> Shader<'a> {
    pub fn new(stage: &'a Stage, lens: &Lens, surfacer: &Surfacer) -> Self {
        let nearness = lens.along(Vec3::NEG_Y / lens.eye.y.max(0.01));
        Self { stage, lens: *lens, floor: stage.floor.each_ref().map(|face| surfacer.textured(face, nearness, lens)) }
    }

    #[inline(always)]
    pub fn shade_row<S: Simd>(&self, simd: S, band: &mut Band, row: usize, pixels: &mut [u32]) {
        let y = (band.top + row) as f32;
        let count = band.find_spans(simd, row);
        let (horizon, is_floor_first) = self.horizon(y);
        let keys = band.row(row);
        for &[start, end] in band.edges[..=count].array_windows() {
            let (start, end) = (usize::from(start), usize::from(end));
            let (mut span, mut sky_after) = (start..end, 0..0);
            let textured = match keys[start / LANES].0[start % LANES] & NUMBER_MASK {
                BACKGROUND => {
                    let middle = horizon.clamp(start, end);
                    if is_floor_first {
                        (span, sky_after) = (start..middle, middle..end);
                    } else {
                        sky::fill(simd, &self.stage.sky, &self.lens, y, start..middle, pixels);
                        span = middle..end;
                    }
                    &self.floor[0]
                }
                SHADOW => &self.floor[1],
                number => match band.surface(number) {
                    Surface::Textured(textured) => textured,
                    Surface::Solid(colour) => {
                        span.step_by(LANES).for_each(|x| store(Words::splat(simd, colour.0), pixels, x));
                        continue;
                    }
                },
            };
            if !span.is_empty() {
                self.fill_textured(simd, textured, y, span, pixels);
            }
            sky::fill(simd, &self.stage.sky, &self.lens, y, sky_after, pixels);
        }
    }

    /// The column at which a row crosses the horizon, and whether the floor lies before it.
    fn horizon(&self, y: f32) -> (usize, bool) {
        let nearness = self.floor[0].nearness;
        let at_left = nearness.y * y + nearness.z;
        if nearness.x == 0.0 { (0, at_left <= 0.0) } else { ((1.0 - at_left / nearness.x) as usize, nearness.x < 0.0) }
    }

    #[inline(always)]
    fn fill_textured<S: Simd>(&self, simd: S, surface: &Textured, y: f32, span: Range<usize>, pixels: &mut [u32]) {
        let (texels, [width_bits, height_bits]) =
            match surface.texture.map(|index| &self.stage.textures[usize::from(index)]) {
                Some(texture) => (&texture.texels[..], [texture.width_bits, texture.height_bits]),
                None => (&[u32::MAX; 4][..], [0, 0]),
            };
        let (light, fog) = (Split::splat(simd, surface.light), Split::splat(simd, self.stage.fog));
        let (nearness, [u, v]) = (surface.nearness, surface.uv);
        let [nearness_at_left, u_at_left, v_at_left] = [nearness, u, v].map(|plane| plane.y * y + plane.z);
        for x in span.step_by(LANES) {
            let columns = counting(simd) + x as i32 as f32;
            let depth = Floats::splat(simd, 1.0) / (columns * nearness.x + nearness_at_left).max(1e-5);
            let across = mipmapped((columns * u.x + u_at_left) * depth, u, nearness, depth, width_bits);
            let down = mipmapped((columns * v.x + v_at_left) * depth, v, nearness, depth, height_bits);
            let colours = fetch(simd, texels, (down << (width_bits + 1)) | across);
            store(Split::new(colours).lit(light).mix(fog, truncate((depth * surface.fog_rate).min(256.0))), pixels, x);
        }
    }
}

/// A texel's column or row, in the copy of the texture that suits how fast it changes there.
#[inline(always)]
fn mipmapped<S: Simd>(texel: Floats<S>, plane: Vec3, nearness: Vec3, depth: Floats<S>, bits: u32) -> Words<S> {
    let change = (texel * nearness.x - plane.x).abs().max((texel * nearness.y - plane.y).abs()) * (depth * SOFTNESS);
    let level = ((change.bitcast::<i32x16<S>>() >> 23) - 127).max(0).min(bits as i32);
    ((round_low_bits(texel) & ((1 << bits) - 1)) | (1 << bits)) >> level.bitcast::<Words<S>>()
}
