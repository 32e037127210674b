//! Paints what moves over the copied tiles.
//!
//! Items hide each other by the painter's algorithm. What stands still hides them by a depth test at each pixel, of
//! their height against the tile window's. The window's shadow map says likewise which of their pixels are in shade.

use std::ops::Range;

use bevy::math::{IRect, IVec2, Vec2};
use fearless_simd::prelude::*;

use super::{
    baking::RallySprites,
    draw_list::SortKey,
    heights,
    lights::LightPool,
    spans::QuadSpans,
    sprite::{OUTLINE_BIT, TINT_BITS, Tint},
    visible::VisibleWindow,
};
use crate::{
    content::Colour,
    render::{
        lanes::{
            ColourTransform, LANES, LaneBlock, UnpackedColours, Words, lane_indices, shuffle,
            update,
        },
        sprite_cache::SpriteId,
    },
};

/// In 256ths, as are all opacities here.
const GHOST_OPACITY: u32 = 140;
/// Only what is this many steps higher than a pixel of a body shades it.
const SHADOW_BIAS: u32 = 4;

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
    /// It fills the item's bounds.
    Disc,
    /// Its corners are in pixels of the frame.
    Quad([Vec2; 4]),
}

pub enum ItemKind {
    Shadow(Shadow),
    Body(Body),
    Light(LightPool),
    /// Dust or spray, which is hidden by whatever is higher than the code `height`; or rain, which nothing hides.
    Puff {
        colour: Colour,
        opacity: u32,
        height: Option<u32>,
    },
    /// Nothing hides it.
    Overhead {
        opacity: u32,
    },
}

/// The shadow of a body.
pub struct Shadow {
    /// The height codes that it falls on, both included.
    pub min_height: u32,
    pub max_height: u32,
    pub grade: ColourTransform,
}

/// A car or a loose prop.
pub struct Body {
    /// Added to each height code of its sprite.
    pub lift: i32,
    /// The elevation of the land under it, in the same steps.
    pub elevation: u32,
    pub tints: TintTable,
    /// From one of its pixels to that of the ground on the same ray from the sun.
    pub to_shadow: IVec2,
    /// Where it is hidden, its outline is painted in this colour.
    pub outline: Option<Colour>,
    pub is_ghost: bool,
}

/// The colour for each [`Tint`] in the sun, and then the same in shadow.
pub struct TintTable(LaneBlock);

impl TintTable {
    const IN_SHADOW: u32 = TINT_BITS + 1;

    pub fn new([main, trim]: [Colour; 2], is_braking: bool, shade: Colour) -> Self {
        let brake_light = if is_braking {
            Colour::WHITE
        } else {
            Colour::hex(0x888888)
        };
        let mut table = LaneBlock::default();
        for (tint, colour) in [
            (Tint::None, Colour::WHITE),
            (Tint::Main, main),
            (Tint::Trim, trim),
            (Tint::BrakeLight, brake_light),
        ] {
            table.0[tint as usize] = colour.0;
            table.0[tint as usize + Self::IN_SHADOW as usize] = colour.times(shade).0;
        }
        Self(table)
    }
}

impl DynamicItem {
    /// Paints its part of a band. `pixels` holds whole rows of the frame from row `top`.
    #[inline(always)]
    pub fn paint<S: Simd>(
        &self,
        simd: S,
        sprites: &RallySprites,
        window: &VisibleWindow,
        top: usize,
        pixels: &mut [u32],
    ) {
        let width = window.size().x;
        let bottom = top + pixels.len() / width as usize;
        let corner = self.bounds.min;
        let (sprite, quad) = match self.shape {
            ItemShape::Sprite(id) => (sprites.whole_sprite(id), None),
            ItemShape::Disc => (None, None),
            ItemShape::Quad(corners) => {
                let in_bounds = corners.map(|point| point - corner.as_vec2());
                (None, QuadSpans::new(in_bounds, self.bounds.size()))
            }
        };

        for y in corner.y.max(top as i32)..self.bounds.max.y.min(bottom as i32) {
            let row = &mut pixels[(y as usize - top) * width as usize..][..width as usize];
            let span = match (sprite, &quad) {
                (Some(sprite), _) => sprite.span(y - corner.y),
                (None, Some(quad)) => quad.columns(y - corner.y),
                (None, None) => self.disc_span(y - corner.y),
            };
            let start = (span.start + corner.x).clamp(0, width);
            let end = (span.end + corner.x).clamp(0, width);
            for x in (start..end).step_by(LANES) {
                let at = IVec2::new(x, y);
                // Its own pixels, which are 0 where it is clear.
                let own = match sprite {
                    Some(sprite) => sprite.load(simd, at - corner),
                    None => {
                        let is_in_span = lane_indices(simd).simd_lt((end - x) as f32);
                        is_in_span.select(Words::splat(simd, 1), Words::splat(simd, 0))
                    }
                };
                update(
                    simd,
                    row,
                    x as usize,
                    #[inline(always)]
                    |old| {
                        own.simd_eq(0)
                            .select(old, self.kind.blend(simd, own, old, window, at))
                    },
                );
            }
        }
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
    /// The frame's `old` pixels from `at`, with its `own` laid over them.
    #[inline(always)]
    fn blend<S: Simd>(
        &self,
        simd: S,
        own: Words<S>,
        old: Words<S>,
        window: &VisibleWindow,
        at: IVec2,
    ) -> Words<S> {
        match *self {
            Self::Shadow(ref shadow) => shadow.blend(simd, old, window, at),
            Self::Body(ref body) => body.blend(simd, own, old, window, at),
            Self::Light(ref pool) => pool.apply(simd, old, at),
            Self::Puff {
                colour,
                opacity,
                height,
            } => {
                let blended = UnpackedColours::new(old).mix(
                    UnpackedColours::splat(simd, colour),
                    Words::splat(simd, opacity),
                );
                match height {
                    Some(height) => window.depths(simd, at).simd_le(height).select(blended, old),
                    None => blended,
                }
            }
            Self::Overhead { opacity } => UnpackedColours::new(old)
                .mix(UnpackedColours::new(own), Words::splat(simd, opacity)),
        }
    }
}

impl Shadow {
    #[inline(always)]
    fn blend<S: Simd>(
        &self,
        simd: S,
        old: Words<S>,
        window: &VisibleWindow,
        at: IVec2,
    ) -> Words<S> {
        let scenery = window.heights(simd, at);
        let depths = window.depths(simd, at);
        let is_in_range = scenery.simd_gt(heights::CLIFF)
            & depths.simd_ge(self.min_height)
            & depths.simd_le(self.max_height);
        // Ground that is already in shadow gets no darker. Models are never in shadow.
        let is_sunlit = window.shadows(simd, at).simd_le(heights::MODEL_FOOT + 1)
            | scenery.simd_ge(heights::MODEL_FOOT);
        (is_in_range & is_sunlit).select(
            UnpackedColours::new(old).transformed(simd, &self.grade),
            old,
        )
    }
}

impl Body {
    #[inline(always)]
    fn blend<S: Simd>(
        &self,
        simd: S,
        own: Words<S>,
        old: Words<S>,
        window: &VisibleWindow,
        at: IVec2,
    ) -> Words<S> {
        // A falling car's lift is negative. This offset lets its heights be clamped as unsigned numbers.
        const OFFSET: u32 = 1024;
        let lifted = (own >> heights::SHIFT) + (self.lift + OFFSET as i32) as u32;
        let height = lifted.max(OFFSET + heights::CLIFF) - OFFSET;

        let is_shaded = (window.shadows(simd, at + self.to_shadow) + self.elevation)
            .simd_gt(height + SHADOW_BIAS);
        let table_half = is_shaded.select(
            Words::splat(simd, TintTable::IN_SHADOW),
            Words::splat(simd, 0),
        );
        let TintTable(LaneBlock(table)) = &self.tints;
        let tints = shuffle(
            Words::load_array_ref(simd, table),
            (own & TINT_BITS) | table_half,
        );
        let tinted = UnpackedColours::new(own).times(UnpackedColours::new(tints));

        let where_shown = if self.is_ghost {
            UnpackedColours::new(old).mix(
                UnpackedColours::new(tinted),
                Words::splat(simd, GHOST_OPACITY),
            )
        } else {
            tinted
        };
        let where_hidden = match self.outline {
            Some(colour) => (own & OUTLINE_BIT)
                .simd_eq(0)
                .select(old, Words::splat(simd, colour.0 | 0xff00_0000)),
            None => old,
        };
        height
            .simd_ge(window.depths(simd, at))
            .select(where_shown, where_hidden)
    }
}
