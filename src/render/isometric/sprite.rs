//! The rally's sprites. Each pixel keeps its height with its colour, so that anything else can hide it pixel by pixel.
//!
//! A *hard* sprite has one sample for each pixel, and a *smooth* one has four, and keeps how many of them it covers.

use std::ops::Range;

use bevy::math::{IRect, IVec2};
use fearless_simd::prelude::*;
use fearless_simd_macros::simd;

use super::{
    face::ProjectedFace,
    heights,
    raster::{LOWEST_METRES, MAX_SAMPLES, Placement, STRIP_ROWS, SampleBuffer, SamplePattern},
};
use crate::{
    content::Colour,
    render::lanes::{Floats, LANES, UnpackedColours, Words},
    world::texture::Texture,
};

/// The lowest two bits of a pixel's red hold its [`Tint`], or in a smooth sprite one less than the samples it covers.
pub const TINT_BITS: u32 = 3;
/// The lowest bit of its green is set if it is on a hard sprite's outline.
pub const OUTLINE_BIT: u32 = 1 << OUTLINE_SHIFT;
/// In a smooth sprite the lowest two bits of green say how much of it is outline, in thirds.
const OUTLINE_SHIFT: u32 = 8;
const OUTLINE_THIRDS: u32 = 3 << OUTLINE_SHIFT;
pub const COLOUR_BITS: u32 = heights::COLOUR_BITS & !TINT_BITS & !OUTLINE_BIT;
/// How much an outline darkens, in 256ths.
const OUTLINE_DARKENING: u32 = 110;

/// Which colour multiplies a pixel of a car as it is painted, so that all liveries share one sprite.
#[derive(Clone, Copy)]
pub enum Tint {
    None,
    Main,
    Trim,
    BrakeLight,
}

/// A picture of a model, with a height code in each pixel's top byte. A clear pixel is 0.
#[derive(Default)]
pub struct HeightSprite {
    /// From the model's foot to its top left pixel.
    pub corner: IVec2,
    pub size: IVec2,
    pub is_smooth: bool,
    /// There are 16 clear pixels before and after each row, so that a load may hang over either end.
    pixels: Vec<u32>,
    /// For each row, the columns outside which it is clear.
    spans: Vec<Range<i32>>,
}

/// Some faces, and how they are to be rasterised.
#[derive(Clone, Copy)]
pub struct Drawing<'a> {
    pub faces: &'a [ProjectedFace],
    pub textures: &'a [Texture],
    pub pattern: SamplePattern,
    /// Its foot is measured as a sprite's corner is, so it is 0 unless the model stands between pixels.
    pub placement: Placement,
}

impl HeightSprite {
    pub fn heap_bytes(&self) -> usize {
        size_of::<u32>() * self.pixels.capacity()
    }

    /// It is empty, and may be reversed, if the row is clear.
    #[inline(always)]
    pub fn span(&self, y: i32) -> Range<i32> {
        self.spans[y as usize].clone()
    }

    /// Sixteen pixels of a row. They may start up to 16 before it.
    #[inline(always)]
    pub fn load<S: Simd>(&self, simd: S, at: IVec2) -> Words<S> {
        Words::from_slice(simd, &self.pixels[self.index(at)..][..LANES])
    }

    /// Replaces sixteen pixels of a row, and widens its span to hold them. Any that are past its end must be clear.
    #[inline(always)]
    pub fn store<S: Simd>(&mut self, at: IVec2, pixels: Words<S>) {
        let index = self.index(at);
        pixels.store_slice(&mut self.pixels[index..][..LANES]);
        let span = &mut self.spans[at.y as usize];
        *span = span.start.min(at.x)..span.end.max(at.x + LANES as i32).min(self.size.x);
    }

    #[inline(always)]
    fn index(&self, at: IVec2) -> usize {
        (at.y * (self.size.x + LANES as i32) + at.x + LANES as i32) as usize
    }

    /// Makes it clear, and gives it these bounds.
    pub fn reset(&mut self, bounds: IRect) {
        self.corner = bounds.min;
        self.size = (bounds.max - bounds.min).max(IVec2::ZERO);
        self.pixels.clear();
        self.pixels
            .resize(self.index(IVec2::Y * self.size.y) + LANES, 0);
        // Reversed, so that any pixels that are added set both ends.
        let clear_row = Range {
            start: self.size.x,
            end: 0,
        };
        self.spans.clear();
        self.spans.resize(self.size.y as usize, clear_row);
    }

    /// Replaces the sprite with the part of a drawing that is within `bounds`.
    #[simd]
    pub fn rasterise<S: Simd>(
        &mut self,
        simd: S,
        drawing: Drawing,
        bounds: IRect,
        buffer: &mut SampleBuffer,
    ) {
        self.reset(bounds);
        self.is_smooth = drawing.pattern.len() > 1;
        let placement = Placement {
            foot: drawing.placement.foot - self.corner.as_vec2(),
            ..drawing.placement
        };
        let floor = Floats::splat(simd, LOWEST_METRES);

        for top in (0..self.size.y as usize).step_by(STRIP_ROWS) {
            let rows = top..(top + STRIP_ROWS).min(self.size.y as usize);
            buffer.begin_strip(drawing.pattern, self.size.x as usize, rows.clone());
            buffer.draw(simd, drawing.faces, drawing.textures, placement);
            for y in rows {
                let span = buffer.span(y - top);
                for x in span.clone().step_by(LANES) {
                    let resolved = buffer.resolve(simd, y - top, x as usize, floor);
                    let mut pixels =
                        resolved.colours | heights::codes(resolved.heights) << heights::SHIFT;
                    if self.is_smooth {
                        pixels = pixels & !(TINT_BITS | OUTLINE_THIRDS) | (resolved.counts - 1);
                    }
                    let index = self.index(IVec2::new(x, y as i32));
                    (resolved.counts.simd_eq(0).select(resolved.counts, pixels))
                        .store_slice(&mut self.pixels[index..][..LANES]);
                }
                self.spans[y] = span;
            }
        }
    }

    /// Darkens the pixels that are within `width` of its edge, and marks them as its outline.
    #[simd]
    pub fn add_outline<S: Simd>(&mut self, simd: S, width: i32) {
        // Any further would reach past the clear pixels between rows.
        let width = width.min(LANES as i32);
        for y in 0..self.size.y {
            for x in self.span(y).step_by(LANES) {
                let at = IVec2::new(x, y);
                let mut least = Words::splat(simd, 256);
                for direction in [IVec2::X, IVec2::NEG_X, IVec2::Y, IVec2::NEG_Y] {
                    least = least.min(self.coverage_at(simd, at + direction * width));
                }
                let outline = Words::splat(simd, 256) - least;
                let mark = if self.is_smooth {
                    ((outline * 3 + 128) >> 8) << OUTLINE_SHIFT
                } else {
                    outline & OUTLINE_BIT
                };

                let pixels = self.load(simd, at);
                let darker = UnpackedColours::new(pixels).mix(
                    UnpackedColours::splat(simd, Colour(0)),
                    (outline * OUTLINE_DARKENING) >> 8,
                );
                let colour_bits = if self.is_smooth {
                    COLOUR_BITS & !OUTLINE_THIRDS
                } else {
                    COLOUR_BITS
                };
                let marked = pixels & !colour_bits | darker & colour_bits | mark;
                let index = self.index(at);
                (pixels.simd_eq(0).select(pixels, marked))
                    .store_slice(&mut self.pixels[index..][..LANES]);
            }
        }
    }

    /// The row may be outside it.
    #[inline(always)]
    fn coverage_at<S: Simd>(&self, simd: S, at: IVec2) -> Words<S> {
        if (0..self.size.y).contains(&at.y) {
            coverage(simd, self.load(simd, at), self.is_smooth)
        } else {
            Words::splat(simd, 0)
        }
    }
}

/// How much of each pixel a sprite covers, in 256ths.
#[inline(always)]
pub fn coverage<S: Simd>(simd: S, pixels: Words<S>, is_smooth: bool) -> Words<S> {
    let where_covered = if is_smooth {
        ((pixels & TINT_BITS) + 1) * (256 / MAX_SAMPLES as u32)
    } else {
        Words::splat(simd, 256)
    };
    pixels.simd_eq(0).select(pixels, where_covered)
}

/// How much of each pixel of a smooth sprite is outline, in 256ths.
#[inline(always)]
pub fn outline_shares<S: Simd>(pixels: Words<S>) -> Words<S> {
    // Three thirds come to exactly 256.
    (((pixels & OUTLINE_THIRDS) >> OUTLINE_SHIFT) * 171) >> 1
}
