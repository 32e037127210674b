//! The glow round lamps, neon and suns: a small, blurred picture of what a model emits, screened over the frame.
//!
//! It is baked once, and painted in its sprite's place in the draw list, so nearer things hide it. No frame is blurred.

use std::ops::Range;

use bevy::math::{Rect, Vec2, Vec3A, ops};
use fearless_simd::prelude::*;
use fearless_simd_macros::simd;

use super::{
    Band,
    shape::screened,
    smooth::{Mirrors, Neighbours, pixel_centres},
};
use crate::{
    content::{Colour, image::Image},
    render::{
        lanes::{ColourTransform, LANES, UnpackedColours, Words, truncate, update},
        spans::blocks,
        sprite_cache::SpriteId,
    },
    world::polygon_world::PolygonWorld,
};

/// A halo is at most this many texels a side, so that a row's texels can each have a bit of a `u64`.
pub const MAX_TEXELS: usize = 48;
/// It is baked from a picture with this many pixels to a texel, each way.
pub const SUPERSAMPLING: usize = 4;
/// The blur's rate of decay, in e-folds over the halo's reach.
const FOLDS_PER_REACH: f32 = 6.0;
/// The tone curve is `GAIN * x / (x + KNEE)`. It lifts the glow of a thin tube towards that of a whole wall.
const GAIN: f32 = 0.62;
const KNEE: f32 = 0.16;
/// The knee is at most this share of the brightest texel, so that the smallest lamp still glows.
const MAX_KNEE_SHARE: f32 = 0.4;
/// Light that is dimmer than this is cut off, which spares painting it.
const FLOOR: f32 = 0.045;
/// A reflection of a glow is brighter than its mirror's strength would make it, as real lamps outshine their glow.
const REFLECTION_GAIN: f32 = 2.4;
/// Scanlines share one row of light, up to so many of them, for so many steps to a texel.
const MAX_SHARED_ROWS: usize = 8;
const STEPS_PER_TEXEL: f32 = 3.0;
const BLACK: Colour = Colour::hex(0);

/// Its lengths are in metres from its model's origin, with y down.
#[derive(Default)]
pub struct Halo {
    pub bounds: Rect,
    /// The middle of its light, and its average colour at full brightness.
    pub centre: Vec2,
    pub colour: Colour,
    texels_per_metre: f32,
    rows: Vec<HaloRow>,
}

struct HaloRow {
    texels: [u32; MAX_TEXELS],
    /// A bit for each that is not black.
    lit: u64,
}

impl Halo {
    /// `picture` has a border as wide as the glow's reach, and `origin` is the pixel of the model's origin.
    pub fn new(picture: &Image, origin: Vec2, pixels_per_metre: f32, reach_metres: f32) -> Self {
        let texels_per_metre = pixels_per_metre / SUPERSAMPLING as f32;
        let width = (picture.width / SUPERSAMPLING).min(MAX_TEXELS);
        let mut light = shrunk(picture, width);
        let height = light.len();
        let decay = ops::exp(-FOLDS_PER_REACH / (reach_metres * texels_per_metre));
        // Twice over, an exponential blur is nearly round, and keeps a bright core.
        for _ in 0..2 {
            blur(&mut light, width, decay);
        }

        let texels = light.as_flattened().iter();
        let brightest = texels.fold(Vec3A::ZERO, |most, &texel| most.max(texel));
        let knee = KNEE.min(MAX_KNEE_SHARE * brightest.max_element());

        let mut total = Vec3A::ZERO;
        let mut moment = Vec2::ZERO;
        let mut rows = Vec::with_capacity(height);
        for (y, light) in light.iter().enumerate() {
            let mut row = HaloRow {
                texels: [BLACK.0; _],
                lit: 0,
            };
            for (x, &light) in light[..width].iter().enumerate() {
                total += light;
                moment += Vec2::new(x as f32 + 0.5, y as f32 + 0.5) * light.element_sum();
                let to_border = x.min(y).min(width - 1 - x).min(height - 1 - y);
                let window = (to_border as f32 / (0.4 * reach_metres * texels_per_metre)).min(1.0);
                row.texels[x] = toned(light, knee, window).0;
                row.lit |= u64::from(row.texels[x] != BLACK.0) << x;
            }
            rows.push(row);
        }
        if rows.iter().all(|row| row.lit == 0) {
            return Self::default();
        }
        let corner = -origin / pixels_per_metre;
        let size = Vec2::new(width as f32, height as f32) / texels_per_metre;
        Self {
            bounds: Rect::from_corners(corner, corner + size),
            centre: corner + moment / (total.element_sum() * texels_per_metre),
            colour: Colour::from_rgb((total / total.max_element()).into()),
            texels_per_metre,
            rows,
        }
    }

    pub fn is_dark(&self) -> bool {
        self.rows.is_empty()
    }

    pub fn heap_bytes(&self) -> usize {
        size_of_val(&*self.rows)
    }
}

/// Averages squares of pixels into `width` texels a row.
fn shrunk(picture: &Image, width: usize) -> Vec<[Vec3A; MAX_TEXELS]> {
    let mut light = vec![[Vec3A::ZERO; MAX_TEXELS]; picture.height / SUPERSAMPLING];
    let rows = picture.pixels.chunks_exact(picture.width);
    for (y, pixels) in rows.enumerate().take(light.len() * SUPERSAMPLING) {
        let texels = &mut light[y / SUPERSAMPLING][..width];
        for (texel, pixels) in texels.iter_mut().zip(pixels.chunks_exact(SUPERSAMPLING)) {
            let is_lit = |&&pixel: &&u32| pixel != PolygonWorld::NOTHING.0 && pixel != BLACK.0;
            for &pixel in pixels.iter().filter(is_lit) {
                *texel += Vec3A::from(Colour(pixel).rgb()) / SUPERSAMPLING.pow(2) as f32;
            }
        }
    }
    light
}

/// A recursive filter, run each way along the rows and then along the columns.
fn blur(light: &mut [[Vec3A; MAX_TEXELS]], width: usize, decay: f32) {
    let step = |last: &mut Vec3A, texel: &mut Vec3A| {
        *last = *texel + (*last - *texel) * decay;
        *texel = *last;
    };
    for row in light.iter_mut() {
        let mut last = Vec3A::ZERO;
        row[..width]
            .iter_mut()
            .for_each(|texel| step(&mut last, texel));
        row[..width]
            .iter_mut()
            .rev()
            .for_each(|texel| step(&mut last, texel));
    }
    let mut last = [Vec3A::ZERO; MAX_TEXELS];
    let height = light.len();
    for y in (0..height).chain((0..height).rev()) {
        for (last, texel) in last.iter_mut().zip(&mut light[y][..width]) {
            step(last, texel);
        }
    }
}

/// Applies the tone curve, and then scales by `window`.
fn toned(light: Vec3A, knee: f32, window: f32) -> Colour {
    let peak = light.max_element().max(1e-6);
    let brightness = (GAIN * peak / (peak + knee) * window - FLOOR).max(0.0);
    Colour::from_rgb((light * (brightness / peak)).into())
}

#[derive(Clone, Copy)]
pub struct PlacedHalo {
    pub id: SpriteId,
    /// The pixel of its model's origin.
    pub origin: Vec2,
    /// Pixels to a metre. A reflection's y is negative.
    pub scale: Vec2,
    /// From 0 to 1.
    pub strength: f32,
    pub is_reflection: bool,
}

impl PlacedHalo {
    pub fn bounds(&self, halo: &Halo) -> Rect {
        let Rect { min, max } = halo.bounds;
        Rect::from_corners(
            self.origin + min * self.scale,
            self.origin + max * self.scale,
        )
    }

    /// Bilinear filtering: two rows of texels are blended once, and then interpolated along the scanline. The light changes
    /// so slowly that a few scanlines can share the result.
    #[simd]
    pub fn paint<S: Simd>(&self, simd: S, band: &Band, pixels: &mut [u32]) {
        let halo = &band.sprites.halos[self.id];
        let texels_per_pixel = halo.texels_per_metre / self.scale;
        let pixels_per_texel = self.scale / halo.texels_per_metre;
        // The pixel at the middle of the first texel.
        let corner = self.origin + halo.bounds.min * self.scale + 0.5 * pixels_per_texel;
        let shared_rows = (pixels_per_texel.y.abs() / STEPS_PER_TEXEL + 1.3) as usize;
        let shared_rows = 1_usize << shared_rows.clamp(1, MAX_SHARED_ROWS).ilog2();
        let mut line = Scanlines {
            texels: [0; _],
            lit: 0,
            left: corner.x,
            texels_per_pixel: texels_per_pixel.x,
            mirrors: None,
        };

        let Range { start, end } = band.window.rows;
        for top in (start / shared_rows * shared_rows..end).step_by(shared_rows) {
            let middle = top as i32 as f32 + 0.5 * shared_rows as i32 as f32;
            let place = ((middle - corner.y) * texels_per_pixel.y).max(0.0);
            let index = place as i32;
            let Some([above, below, ..]) = halo.rows.get(index as usize..) else {
                continue;
            };
            if self.is_reflection {
                let mirrors = &band.rows[top].mirrors;
                line.left = corner.x + mirrors.ripple;
                line.mirrors = Some(mirrors);
            }
            line.lit = above.lit | below.lit;
            let first = line.lit.trailing_zeros() as i32 - 1;
            let last = (u64::BITS - line.lit.leading_zeros()) as i32;
            let ends = [first, last].map(|texel| line.left + texel as f32 * pixels_per_texel.x);
            if line.lit != 0 && line.mirrors.is_none_or(|mirrors| mirrors.meet(ends)) {
                line.blend(simd, [above, below], place - index as f32, self.strength);
                let rows = top.max(start) - start..(top + shared_rows).min(end) - start;
                let pixels = &mut pixels[rows.start * band.width..rows.end * band.width];
                line.paint(simd, ends, band.width, pixels);
            }
        }
    }
}

/// The light that some neighbouring scanlines share.
struct Scanlines<'a> {
    /// The spare ones let a load start at any texel.
    texels: [u32; MAX_TEXELS + 2 * LANES],
    lit: u64,
    /// The column at the middle of the first texel.
    left: f32,
    texels_per_pixel: f32,
    /// It is a reflection, and shows only in these.
    mirrors: Option<&'a Mirrors>,
}

impl Scanlines<'_> {
    /// Takes the texels that are `share` of the way from one row to the next.
    #[inline(always)]
    fn blend<S: Simd>(&mut self, simd: S, rows: [&HaloRow; 2], share: f32, strength: f32) {
        let weight = Words::splat(simd, (share * 256.0) as u32);
        let dimming = ColourTransform::fog(BLACK, 256 - (strength * 256.0) as u32);
        for x in (0..MAX_TEXELS).step_by(LANES) {
            let above = Words::from_slice(simd, &rows[0].texels[x..][..LANES]);
            let below = Words::from_slice(simd, &rows[1].texels[x..][..LANES]);
            let between = UnpackedColours::new(above).mix(UnpackedColours::new(below), weight);
            UnpackedColours::new(between)
                .transformed(simd, &dimming)
                .store_slice(&mut self.texels[x..][..LANES]);
        }
    }

    /// Screens whole rows of the frame, between two columns. Blocks with only black texels are skipped.
    #[inline(always)]
    fn paint<S: Simd>(&self, simd: S, ends: [f32; 2], width: usize, pixels: &mut [u32]) {
        let step = self.texels_per_pixel;
        let texels_per_block = (step * LANES as f32 + 3.0) as u32;
        let under_block = u64::MAX >> u64::BITS.saturating_sub(texels_per_block);
        for x in blocks(ends, &pixels[..width]) {
            let first = ((x as i32 as f32 - self.left) * step) as i32;
            if (self.lit >> first.clamp(0, MAX_TEXELS as i32)) & under_block == 0 {
                continue;
            }
            let places = (pixel_centres(simd, x) - self.left) * step;
            let places = places.max(0.0).min(MAX_TEXELS as f32);
            let mut light = Neighbours::of(simd, &self.texels, places, step).blended(1.0);
            if let Some(mirrors) = self.mirrors {
                let weights = mirrors.strengths(simd, x) * (256.0 * REFLECTION_GAIN);
                light = UnpackedColours::splat(simd, BLACK)
                    .mix(UnpackedColours::new(light), truncate(weights.min(256.0)));
            }
            let mut row_start = 0;
            while row_start < pixels.len() {
                update(
                    simd,
                    &mut pixels[row_start..][..width],
                    x,
                    #[inline(always)]
                    |old| screened(old, light),
                );
                row_start += width;
            }
        }
    }
}
