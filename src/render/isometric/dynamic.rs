//! Paints what moves over the copied tiles.
//!
//! Items hide each other by the painter's algorithm. What stands still hides them by a depth test at each pixel, of
//! their height against the tile window's. The window's shadow map says likewise which of their pixels are in shade.

use std::ops::Range;

use bevy::math::{IRect, IVec2, Vec2};
use fearless_simd::prelude::*;
use fearless_simd_macros::simd;

use super::{
    baking::RallySprites,
    blob::Blob,
    body::{Body, Reflection, Shadow},
    draw_list::SortKey,
    lights::LightPool,
    live::LiveId,
    spans::QuadSpans,
    sprite::{HeightSprite, coverage},
    surface::scaled,
    visible::VisibleWindow,
};
use crate::{
    content::Colour,
    render::{
        lanes::{LANES, UnpackedColours, Words, lane_indices, update},
        sprite_cache::SpriteId,
    },
};

/// Above a light's reach, each step of height loses so many 256ths of it.
const DIMMING_PER_STEP: u32 = 10;

pub struct DynamicItem {
    pub sort_key: SortKey,
    /// For the depth overlay.
    pub distance: f32,
    /// In the frame.
    pub bounds: IRect,
    pub shape: ItemShape,
    pub kind: ItemKind,
}

pub enum ItemShape {
    Sprite(SpriteId),
    Live(LiveId),
    /// The whole of the item's bounds.
    Rectangle,
    /// It fills the item's bounds.
    Disc,
    /// Its corners are in pixels of the frame.
    Quad([Vec2; 4]),
}

/// Opacities are in 256ths. Whatever is higher than the code `height` hides an item, and with none, nothing does.
pub enum ItemKind {
    Shadow(Shadow),
    Reflection(Reflection),
    Body(Body),
    /// What is higher above the land than the code `reach` is lit less and less. With none, all is lit alike.
    Light {
        pool: LightPool,
        reach: Option<u32>,
    },
    /// Dust, spray or rain in the classic picture.
    Puff {
        colour: Colour,
        opacity: u32,
        height: Option<u32>,
    },
    Blob {
        blob: Blob,
        height: Option<u32>,
    },
    /// Nothing hides it.
    Overhead {
        opacity: u32,
    },
}

/// Whole rows of the frame.
pub struct Band<'a> {
    pub top: usize,
    pub width: usize,
    pub pixels: &'a mut [u32],
}

impl DynamicItem {
    /// Paints its part of a band. Each kind has a loop of its own.
    #[simd]
    pub fn paint<S: Simd>(
        &self,
        simd: S,
        sprites: &RallySprites,
        window: &VisibleWindow,
        band: Band,
    ) {
        let sprite = match self.shape {
            ItemShape::Sprite(id) => sprites.whole_sprite(id),
            ItemShape::Live(id) => Some(sprites.live.get(id)),
            _ => None,
        };
        match sprite {
            Some(sprite) => self.paint_sprite(simd, sprite, window, band),
            None => self.paint_shape(simd, window, band),
        }
    }

    #[inline(always)]
    fn paint_sprite<S: Simd>(
        &self,
        simd: S,
        sprite: &HeightSprite,
        window: &VisibleWindow,
        band: Band,
    ) {
        let blit = Blit {
            sprite,
            corner: self.bounds.min,
            band,
        };
        match &self.kind {
            ItemKind::Shadow(shadow) if window.is_full() => blit.run(
                simd,
                #[inline(always)]
                |own, old, at| shadow.blend_soft(simd, own, old, window, at),
            ),
            ItemKind::Shadow(shadow) => blit.run(
                simd,
                #[inline(always)]
                |_, old, at| shadow.blend_hard(simd, old, window, at),
            ),
            ItemKind::Body(body) if sprite.is_smooth => blit.run(
                simd,
                #[inline(always)]
                |own, old, at| body.blend_smooth(simd, own, old, window, at),
            ),
            ItemKind::Body(body) => blit.run(
                simd,
                #[inline(always)]
                |own, old, at| body.blend_hard(simd, own, old, window, at),
            ),
            ItemKind::Reflection(reflection) => blit.run(
                simd,
                #[inline(always)]
                |own, old, at| reflection.blend(simd, own, old, window, at),
            ),
            &ItemKind::Overhead { opacity } => blit.run(
                simd,
                #[inline(always)]
                |own, old, _| {
                    let shares = scaled(
                        coverage(simd, own, sprite.is_smooth),
                        Words::splat(simd, opacity),
                    );
                    UnpackedColours::new(old).mix(UnpackedColours::new(own), shares)
                },
            ),
            _ => unreachable!("the other kinds have no sprites"),
        }
    }

    #[inline(always)]
    fn paint_shape<S: Simd>(&self, simd: S, window: &VisibleWindow, band: Band) {
        let corner = self.bounds.min;
        let quad = match self.shape {
            ItemShape::Quad(corners) => QuadSpans::new(
                corners.map(|point| point - corner.as_vec2()),
                self.bounds.size(),
            ),
            _ => None,
        };
        band.for_each_block(
            simd,
            self.bounds,
            #[inline(always)]
            |y| match (&self.shape, &quad) {
                (_, Some(quad)) => quad.columns(y),
                (ItemShape::Disc, _) => self.disc_span(y),
                _ => 0..self.bounds.width(),
            },
            #[inline(always)]
            |old, at, end| {
                let is_in_span = lane_indices(simd).simd_lt((end - at.x) as f32);
                is_in_span.select(self.kind.blend_shape(simd, old, window, at), old)
            },
        );
    }

    /// The columns of its disc in a row. Both are counted from the corner of its bounds.
    #[inline(always)]
    fn disc_span(&self, y: i32) -> Range<i32> {
        let radius = self.bounds.width() as f32 / 2.0;
        let below_middle = y as f32 + 0.5 - radius;
        let half_width = (radius * radius - below_middle * below_middle)
            .max(0.0)
            .sqrt();
        (radius - half_width + 0.5) as i32..(radius + half_width + 0.5) as i32
    }
}

impl ItemKind {
    /// The frame's `old` pixels from `at`, with a kind that has no sprite laid over them.
    #[inline(always)]
    fn blend_shape<S: Simd>(
        &self,
        simd: S,
        old: Words<S>,
        window: &VisibleWindow,
        at: IVec2,
    ) -> Words<S> {
        let (blended, height) = match *self {
            Self::Light { ref pool, reach } => {
                let lit = pool.apply(simd, old, at);
                let Some(reach) = reach else {
                    return lit;
                };
                let excess = window.heights(simd, at).max(reach) - reach;
                let unlit = (excess * DIMMING_PER_STEP).min(256);
                return UnpackedColours::new(lit).mix(UnpackedColours::new(old), unlit);
            }
            Self::Puff {
                colour,
                opacity,
                height,
            } => {
                let colours = UnpackedColours::splat(simd, colour);
                (
                    UnpackedColours::new(old).mix(colours, Words::splat(simd, opacity)),
                    height,
                )
            }
            Self::Blob { ref blob, height } => {
                (blob.blend(simd, old, blob.shares(simd, at)), height)
            }
            _ => unreachable!("the other kinds have sprites"),
        };
        match height {
            Some(height) => window.depths(simd, at).simd_le(height).select(blended, old),
            None => blended,
        }
    }
}

impl Band<'_> {
    /// Replaces the pixels of an item, 16 at a time. `span` gives the columns of a row, both from the corner of `bounds`.
    /// `blend` is given the old pixels, their place, and the column of the frame at which the span ends.
    #[inline(always)]
    fn for_each_block<S: Simd>(
        self,
        simd: S,
        bounds: IRect,
        span: impl Fn(i32) -> Range<i32>,
        blend: impl Fn(Words<S>, IVec2, i32) -> Words<S>,
    ) {
        let bottom = self.top + self.pixels.len() / self.width;
        let corner = bounds.min;
        for y in corner.y.max(self.top as i32)..bounds.max.y.min(bottom as i32) {
            let row = &mut self.pixels[(y as usize - self.top) * self.width..][..self.width];
            let span = span(y - corner.y);
            let mut x = (span.start + corner.x).max(0);
            let end = (span.end + corner.x).min(self.width as i32);
            while x < end {
                update(
                    simd,
                    row,
                    x as usize,
                    #[inline(always)]
                    |old| blend(old, IVec2::new(x, y), end),
                );
                x += LANES as i32;
            }
        }
    }
}

/// A sprite, with its corner at a place in the frame.
struct Blit<'a> {
    sprite: &'a HeightSprite,
    corner: IVec2,
    band: Band<'a>,
}

impl Blit<'_> {
    /// `blend` is given the sprite's pixels, the frame's, and their place. It has no effect where the sprite is clear.
    #[inline(always)]
    fn run<S: Simd>(self, simd: S, blend: impl Fn(Words<S>, Words<S>, IVec2) -> Words<S>) {
        let Self {
            sprite,
            corner,
            band,
        } = self;
        band.for_each_block(
            simd,
            IRect::from_corners(corner, corner + sprite.size),
            #[inline(always)]
            |y| sprite.span(y),
            #[inline(always)]
            |old, at, _| {
                let own = sprite.load(simd, at - corner);
                let is_clear = own.simd_eq(0);
                if is_clear.all_true() {
                    return old;
                }
                is_clear.select(old, blend(own, old, at))
            },
        );
    }
}
