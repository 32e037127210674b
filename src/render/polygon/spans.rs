//! Fills the spans of a row, left to right. Each may run over its end, since the next one follows.

use std::ops::Range;

use bevy::math::Vec3;
use fearless_simd::{i32x16, prelude::*};
use fearless_simd_macros::simd;

use super::{
    lens::Lens,
    sky,
    surface::{Surface, Surfacer, Textured},
    visibility::{BACKGROUND, Band, NUMBER_MASK, SHADOW},
};
use crate::{
    render::lanes::{
        Block, Floats, Grade, LANES, Split, Words, blocks_over, counting, fetch, round_low_bits, truncate,
    },
    world::stage::Stage,
};

/// A smaller copy of the texture is used once a pixel covers 2 / this many of the texels.
const SOFTNESS: f32 = 1.6;

/// A span whose fog changes by less than this many 256ths has the same fog all along.
const FOG_STEP: f32 = 4.0;

pub struct Shader<'a> {
    stage: &'a Stage,
    lens: Lens,
    /// In the sun, and in shadow.
    floor: [Textured; 2],
    /// Mip levels are chosen again after this many blocks, about a 40th of the picture.
    blocks_a_level: usize,
}

impl<'a> Shader<'a> {
    pub fn new(stage: &'a Stage, lens: &Lens, surfacer: &Surfacer) -> Self {
        let nearness = lens.along(Vec3::NEG_Y / lens.eye.y.max(0.01));
        Self {
            stage,
            lens: *lens,
            blocks_a_level: (lens.width / 640).max(1),
            floor: stage.floor.each_ref().map(|face| surfacer.textured(face, nearness, lens)),
        }
    }

    pub fn shade_band<S: Simd>(&self, simd: S, band: &Band, scratch: &mut Scratch, pixels: &mut [u32]) {
        let (width, last) = (band.width, band.rows - 1);
        scratch.fit(width);
        for row in 0..last {
            // A row runs over into the next, unless there is too little left of the band.
            match pixels[row * width..].get_mut(..width + LANES) {
                Some(room) => self.shade_row(simd, band, row, &mut scratch.lists, room),
                None => self.shade_aside(simd, band, row, scratch, pixels),
            }
        }
        self.shade_aside(simd, band, last, scratch, pixels);
    }

    fn shade_aside<S: Simd>(&self, simd: S, band: &Band, row: usize, scratch: &mut Scratch, pixels: &mut [u32]) {
        self.shade_row(simd, band, row, &mut scratch.lists, &mut scratch.row);
        pixels[row * band.width..][..band.width].copy_from_slice(&scratch.row[..band.width]);
    }

    #[simd]
    fn shade_row<S: Simd>(&self, simd: S, band: &Band, row: usize, lists: &mut Lists, pixels: &mut [u32]) {
        let (y, keys) = ((band.top + row) as f32, band.row(row));
        let (horizon, is_floor_first) = self.horizon(y);
        band.find_edges(simd, row, bytemuck::cast_slice_mut(&mut lists.edges));
        lists.edges[band.width / 64] |= 1 << (band.width % 64);
        let (mut start, mut word, mut edges) = (0, 0, lists.edges[0]);
        while start < band.width {
            while edges == 0 {
                word += 1;
                edges = lists.edges[word];
            }
            let end = word * 64 + edges.trailing_zeros() as usize;
            let (mut span, mut sky) = (start..end, 0..0);
            let number = keys[start / LANES].0[start % LANES] & NUMBER_MASK;
            (start, edges) = (end, edges & (edges - 1));
            let textured = match number {
                BACKGROUND => {
                    let middle = horizon.clamp(span.start, end);
                    (span, sky) = if is_floor_first {
                        (span.start..middle, middle..end)
                    } else {
                        (middle..end, span.start..middle)
                    };
                    &self.floor[0]
                }
                SHADOW => &self.floor[1],
                number => match band.surface(number) {
                    Surface::Textured(textured) => textured,
                    Surface::Solid(colour) => {
                        for block in blocks_over(pixels, &span) {
                            Words::splat(simd, colour.0).store_array(block);
                        }
                        continue;
                    }
                },
            };
            if !is_floor_first && !sky.is_empty() {
                sky::fill(simd, &self.stage.sky, &self.lens, y, &sky, &mut lists.texels, pixels);
            }
            if !span.is_empty() {
                self.fill_textured(simd, textured, y, &span, lists, pixels);
            }
            if is_floor_first && !sky.is_empty() {
                sky::fill(simd, &self.stage.sky, &self.lens, y, &sky, &mut lists.texels, pixels);
            }
        }
    }

    /// The column at which a row crosses the horizon, and whether the floor lies before it.
    fn horizon(&self, y: f32) -> (usize, bool) {
        let nearness = self.floor[0].nearness;
        let at_left = nearness.y * y + nearness.z;
        if nearness.x == 0.0 { (0, at_left <= 0.0) } else { ((1.0 - at_left / nearness.x) as usize, nearness.x < 0.0) }
    }

    /// Three short passes: where each pixel is in the texture, what is there, and its light and fog.
    #[inline(always)]
    fn fill_textured<S: Simd>(
        &self,
        simd: S,
        surface: &Textured,
        y: f32,
        span: &Range<usize>,
        lists: &mut Lists,
        pixels: &mut [u32],
    ) {
        let (texels, [width_bits, height_bits]) =
            match surface.texture.map(|index| &self.stage.textures[usize::from(index)]) {
                Some(texture) => (&texture.texels[..], [texture.width_bits, texture.height_bits]),
                None => (&[u32::MAX; 4][..], [0, 0]),
            };
        let out = blocks_over(pixels, span);
        let (nearness, [u, v]) = (surface.nearness, surface.uv);
        let at_left = |plane: Vec3| plane.y * y + plane.z;
        let mut columns = counting(simd) + span.start as i32 as f32;
        let (mut levels, mut levels_last) = ([Words::splat(simd, 0); 2], 0);
        for indices in &mut lists.texels[..out.len()] {
            let depth = (columns * nearness.x + at_left(nearness)).max(1e-5).recip();
            let (across, down) = ((columns * u.x + at_left(u)) * depth, (columns * v.x + at_left(v)) * depth);
            if levels_last == 0 {
                levels = [
                    mip_level(across, u, nearness, depth, width_bits),
                    mip_level(down, v, nearness, depth, height_bits),
                ];
                levels_last = self.blocks_a_level;
            }
            let (across, down) = (wrap(across, width_bits) >> levels[0], wrap(down, height_bits) >> levels[1]);
            ((down << (width_bits + 1)) | across).store_array(&mut indices.0);
            (columns, levels_last) = (columns + LANES as f32, levels_last - 1);
        }
        fetch(simd, texels, &lists.texels, out);
        let fog_at =
            |x: usize| (surface.fog_rate / (x as i32 as f32 * nearness.x + at_left(nearness)).max(1e-5)).min(256.0);
        let ends = [fog_at(span.start), fog_at(span.end - 1)];
        if (ends[0] - ends[1]).abs() < FOG_STEP {
            let grade = Grade::new(surface.light, self.stage.fog, ((ends[0] + ends[1]) / 2.0) as i32 as u32);
            for block in out {
                Split::new(Words::load_array_ref(simd, block)).graded(simd, &grade).store_array(block);
            }
            return;
        }
        let (grade, haze) = (Grade::new(surface.light, self.stage.fog, 0), Split::splat(simd, self.stage.fog));
        let mut columns = counting(simd) + span.start as i32 as f32;
        for block in out {
            let shares = (Floats::splat(simd, surface.fog_rate) / (columns * nearness.x + at_left(nearness)).max(1e-5))
                .min(256.0);
            let lit = Split::new(Words::load_array_ref(simd, block)).graded(simd, &grade);
            Split::new(lit).mix(haze, truncate(shares)).store_array(block);
            columns += LANES as f32;
        }
    }
}

/// How many times to halve the texture along one axis, from how fast the texel changes along it.
#[inline(always)]
fn mip_level<S: Simd>(texel: Floats<S>, plane: Vec3, nearness: Vec3, depth: Floats<S>, bits: u32) -> Words<S> {
    let change = (texel * nearness.x - plane.x).abs().max((texel * nearness.y - plane.y).abs()) * (depth * SOFTNESS);
    ((change.bitcast::<i32x16<S>>() >> 23) - 127).max(0).min(bits as i32).bitcast()
}

/// A texel's column or row in the full-size copy of the texture.
#[inline(always)]
fn wrap<S: Simd>(texel: Floats<S>, bits: u32) -> Words<S> {
    (round_low_bits(texel) & ((1 << bits) - 1)) | (1 << bits)
}

/// Working space for one row.
#[derive(Default)]
pub struct Scratch {
    lists: Lists,
    row: Vec<u32>,
}

#[derive(Default)]
struct Lists {
    /// A bit for each column at which a span ends.
    edges: Vec<u64>,
    texels: Vec<Block>,
}

impl Scratch {
    fn fit(&mut self, width: usize) {
        self.row.resize(width + LANES, 0);
        self.lists.edges.clear();
        self.lists.edges.resize(width / 64 + 1, 0);
        self.lists.texels.resize(width.div_ceil(LANES), Block::default());
    }
}
