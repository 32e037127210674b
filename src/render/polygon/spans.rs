//! Turns each row of a band into spans, and works out where their pixels are in their textures.

use std::ops::Range;

use bevy::math::Vec3;
use fearless_simd::{i32x16, prelude::*};
use fearless_simd_macros::simd;

use super::{
    lens::Lens,
    plan::{Lists, Plan},
    sky,
    surface::{Surface, Surfacer, Textured},
    visibility::{BACKGROUND, Band, NUMBER_MASK, SHADOW},
};
use crate::{
    render::{
        lanes::{Floats, Grade, LANES, Words, counting, round_low_bits},
        probe,
    },
    scene::overlay::Overlay,
    world::stage::Stage,
};

/// A smaller copy of the texture is used once a pixel covers 2 / this many of the texels.
const SOFTNESS: f32 = 1.9;

/// A span whose fog changes by less than this many 256ths has the same fog all along.
pub const FOG_STEP: f32 = 4.0;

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
            floor: stage.floor.each_ref().map(|face| surfacer.floor(face, nearness, lens)),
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
        probe::with(simd, |record| record.stand_in(&scratch.row, band.top + row));
        self.shade_row(simd, band, row, &mut scratch.lists, &mut scratch.row);
        pixels[row * band.width..][..band.width].copy_from_slice(&scratch.row[..band.width]);
    }

    #[simd]
    fn shade_row<S: Simd>(
        &self,
        simd: S,
        band: &Band,
        row: usize,
        (edges, lists): &mut (Vec<u64>, Lists),
        pixels: &mut [u32],
    ) {
        let mut plan = lists.plan(pixels);
        self.plan_row(simd, band, row, edges, &mut plan);
        plan.carry_out(simd, self.stage);
    }

    #[inline(always)]
    fn plan_row<S: Simd>(&self, simd: S, band: &Band, row: usize, edges: &mut [u64], plan: &mut Plan) {
        let (y, keys) = ((band.top + row) as f32, band.row(row));
        let (horizon, is_floor_first) = self.horizon(y);
        band.find_edges(simd, row, bytemuck::cast_slice_mut(edges));
        edges[band.width / 64] |= 1 << (band.width % 64);
        let (mut start, mut word, mut ends) = (0, 0, edges[0]);
        while start < band.width {
            while ends == 0 {
                word += 1;
                ends = edges[word];
            }
            let number = keys[start / LANES].0[start % LANES] & NUMBER_MASK;
            let mut end = word * 64 + ends.trailing_zeros() as usize;
            if number == BACKGROUND && (start + 1..end).contains(&horizon) {
                end = horizon;
            } else {
                ends &= ends - 1;
            }
            let span = std::mem::replace(&mut start, end)..end;
            probe::with(simd, |record| record.counts.spans += 1);
            let textured = match number {
                BACKGROUND if (span.start < horizon) != is_floor_first => {
                    sky::plan(simd, self.stage, &self.lens, y, &span, plan);
                    continue;
                }
                BACKGROUND | SHADOW => &self.floor[number as usize],
                number => match band.surface(number) {
                    Surface::Textured(textured) => textured,
                    Surface::Solid(grade) => {
                        let mut x = span.start;
                        while x < end {
                            plan.solid(x, *grade);
                            x += LANES;
                        }
                        continue;
                    }
                },
            };
            self.plan_textured(simd, textured, y, &span, plan);
        }
    }

    /// The column at which a row crosses the horizon, and whether the floor lies before it.
    fn horizon(&self, y: f32) -> (usize, bool) {
        let nearness = self.floor[0].nearness;
        let at_left = nearness.y * y + nearness.z;
        if nearness.x == 0.0 { (0, at_left <= 0.0) } else { ((1.0 - at_left / nearness.x) as usize, nearness.x < 0.0) }
    }

    #[inline(always)]
    fn plan_textured<S: Simd>(&self, simd: S, surface: &Textured, y: f32, span: &Range<usize>, plan: &mut Plan) {
        let (nearness, [u, v], [width_bits, height_bits]) =
            (surface.nearness, surface.uv, surface.size_bits.map(u32::from));
        let at_left = |plane: Vec3| plane.y * y + plane.z;
        let (texture, mut grade, mut is_fading) = (surface.texture, surface.grade, false);
        if surface.fog_rate > 0.0 {
            let [first, last] =
                [span.start, span.end - 1].map(|x| (x as i32 as f32 * nearness.x + at_left(nearness)).max(1e-9));
            if (first - last).abs() * surface.fog_rate <= FOG_STEP * first * last {
                grade = Grade::new(
                    surface.light,
                    self.stage.fog,
                    (2.0 * surface.fog_rate / (first + last)).min(256.0) as i32 as u32,
                );
            } else {
                is_fading = true;
            }
        }
        // Where the depth hardly changes along the row, nor does the scale of the texture.
        let is_steady =
            nearness.x.abs() * (self.lens.width as f32) < span.start as i32 as f32 * nearness.x + at_left(nearness);
        let blocks_a_level = self.blocks_a_level * if is_steady { 4 } else { 1 };
        let mut columns = counting(simd) + span.start as i32 as f32;
        let (mut x, mut levels, mut levels_last) = (span.start, [Words::splat(simd, 0); 2], 0);
        while x < span.end {
            let depth = (columns * nearness.x + at_left(nearness)).max(1e-5).recip();
            let (across, down) = ((columns * u.x + at_left(u)) * depth, (columns * v.x + at_left(v)) * depth);
            if levels_last == 0 {
                levels = [
                    mip_level(across, u, nearness, depth, width_bits),
                    mip_level(down, v, nearness, depth, height_bits),
                ];
                levels_last = blocks_a_level;
            }
            let (across, down) = (wrap(across, width_bits) >> levels[0], wrap(down, height_bits) >> levels[1]);
            probe::with(simd, |record| {
                let inside = u16::MAX >> LANES.saturating_sub(span.end - x);
                record.note(Overlay::Mips, (x, y as usize), inside, |lane| levels[0][lane].max(levels[1][lane]) as f32);
            });
            plan.textured(x, grade, texture, (down << (width_bits + 1)) | across);
            (x, columns, levels_last) = (x + LANES, columns + LANES as f32, levels_last - 1);
        }
        if is_fading {
            plan.fade(
                span.len().div_ceil(LANES),
                [at_left(nearness) / surface.fog_rate, nearness.x / surface.fog_rate],
            );
        }
    }
}

/// How many times to halve the texture along one axis, from how fast the texel changes along it.
#[inline(always)]
fn mip_level<S: Simd>(texel: Floats<S>, plane: Vec3, nearness: Vec3, depth: Floats<S>, bits: u32) -> Words<S> {
    let change = (texel * nearness.x - plane.x).abs().max((texel * nearness.y - plane.y).abs()) * (depth * SOFTNESS);
    ((change.bitcast::<i32x16<S>>() >> 23) - 127).max(0).min(bits as i32).bitcast::<Words<S>>() & 31
}

/// A texel's column or row in the full-size copy of the texture.
#[inline(always)]
fn wrap<S: Simd>(texel: Floats<S>, bits: u32) -> Words<S> {
    (round_low_bits(texel) & ((1 << bits) - 1)) | (1 << bits)
}

/// Working space for one row.
#[derive(Default)]
pub struct Scratch {
    /// A bit for each column at which a span ends, and the row's plan.
    lists: (Vec<u64>, Lists),
    row: Vec<u32>,
}

impl Scratch {
    fn fit(&mut self, width: usize) {
        self.row.resize(width + LANES, 0);
        self.lists.0.clear();
        self.lists.0.resize(width / 64 + 1, 0);
        self.lists.1.fit(width);
    }
}
