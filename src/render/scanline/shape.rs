//! The shapes that are painted over the ground, a row at a time.

use std::ops::Range;

use arrayvec::ArrayVec;
use bevy::math::{Rect, Vec2};
use fearless_simd::prelude::*;
use fearless_simd_macros::simd;

use super::{
    Band,
    baking::HighwaySprites,
    billboard::PlacedOutline,
    halo::PlacedHalo,
    outline::{EdgePacket, Ink, Placement, Signal, sides, twice_area},
    sprite::PlacedSprite,
};
use crate::{
    content::Colour,
    render::{
        bounding_box::bounding_box,
        lanes::{LANES, OPAQUE, UnpackedColours, Words, lane_indices, truncate, update},
        spans::{Quad, blocks, fill},
    },
};

#[derive(Clone, Copy)]
pub enum Shape {
    /// This and the next are the classic picture's.
    Sprite(PlacedSprite),
    Quad(Polygon),
    /// This and the next two are the full picture's.
    Outline(PlacedOutline),
    SmoothQuad(Polygon),
    Halo(PlacedHalo),
    Ellipse(SoftEllipse),
}

#[derive(Clone, Copy)]
pub struct Polygon {
    /// Convex, in either order. A triangle repeats one.
    pub corners: [Vec2; 4],
    pub colour: Colour,
    /// This and the next count only in the full picture.
    pub opacity: f32,
    /// It is painted half a pixel larger all round. Two smooth edges that only met would let through what is behind them.
    pub bleeds: bool,
}

/// An ellipse that fades out towards its edge.
#[derive(Clone, Copy)]
pub struct SoftEllipse {
    pub middle: Vec2,
    pub radii: Vec2,
    pub colour: Colour,
    pub opacity: f32,
    /// It only brightens what is under it, and fades all the way from its middle.
    pub is_light: bool,
}

impl Shape {
    pub fn bounds(&self, sprites: &HighwaySprites) -> Rect {
        match self {
            Self::Sprite(placed) => Rect {
                min: placed.corner,
                max: placed.corner + sprites.runs[placed.id].size * placed.scale,
            },
            Self::Quad(quad) => bounding_box(quad.corners),
            Self::Outline(placed) => placed.bounds(&sprites.outlines[placed.id]),
            Self::SmoothQuad(quad) => bounding_box(quad.corners).inflate(Polygon::BLEED),
            Self::Halo(placed) => placed.bounds(&sprites.halos[placed.id]),
            Self::Ellipse(ellipse) => Rect {
                min: ellipse.middle - ellipse.radii,
                max: ellipse.middle + ellipse.radii,
            },
        }
    }

    /// Whether it paints the pixels that it covers only in part.
    pub fn is_smooth(&self) -> bool {
        matches!(self, Self::Outline(_) | Self::SmoothQuad(_))
    }

    /// `pixels` holds the rows of the band's window, all of which the shape reaches.
    #[inline(always)]
    pub fn paint<S: Simd>(&self, simd: S, band: &mut Band, pixels: &mut [u32]) {
        let rows = band.window.rows.clone();
        let width = band.width;
        let sprites = band.sprites;
        match self {
            Self::Sprite(placed) => {
                sprites.runs[placed.id].paint(simd, placed, &mut band.queue, rows, width, pixels)
            }
            Self::Quad(quad) => quad.paint(simd, rows, width, pixels),
            Self::Outline(placed) => placed.paint(simd, band, pixels),
            Self::SmoothQuad(quad) => quad.paint_smoothly(simd, band, pixels),
            Self::Halo(placed) => placed.paint(simd, band, pixels),
            Self::Ellipse(ellipse) => ellipse.paint(simd, rows, width, pixels),
        }
    }
}

impl Polygon {
    const BLEED: f32 = 0.5;

    pub fn new(corners: [Vec2; 4], colour: Colour) -> Self {
        Self {
            corners,
            colour,
            opacity: 1.0,
            bleeds: false,
        }
    }

    #[inline(always)]
    fn paint<S: Simd>(&self, simd: S, rows: Range<usize>, width: usize, pixels: &mut [u32]) {
        let quad = Quad::new(self.corners);
        for first in rows.clone().step_by(LANES) {
            let [lefts, rights] = quad.between_each(simd, first);
            let lefts = lefts.to_array();
            let rights = rights.to_array();
            for lane in 0..(rows.end - first).min(LANES) {
                let row = &mut pixels[(first - rows.start + lane) * width..][..width];
                fill(simd, row, [lefts[lane], rights[lane]], self.colour);
            }
        }
    }

    #[simd]
    fn paint_smoothly<S: Simd>(&self, simd: S, band: &mut Band, pixels: &mut [u32]) {
        let inside = Signal::opaque(self.colour);
        let packet = if self.bleeds {
            EdgePacket::of_polygon(&self.grown(), inside)
        } else {
            EdgePacket::of_polygon(&self.corners, inside)
        };
        let ink = Ink {
            opacity: (self.opacity * 256.0) as u32,
            ..Ink::PLAIN
        };
        let accumulator = &mut *band.accumulator;
        accumulator.add(simd, &band.window, &[packet], &Placement::IN_FRAME, None);
        accumulator.resolve(simd, &band.window, pixels, |_| ink);
    }

    /// Its Minkowski sum with a pixel, more or less: each side moves out to where a pixel's corner would take it.
    fn grown(&self) -> ArrayVec<Vec2, 8> {
        let sense = twice_area(&self.corners).signum();
        let mut corners = ArrayVec::new();
        for [from, to] in sides(&self.corners).filter(|[from, to]| from != to) {
            let outwards = (from - to).perp() * sense;
            let shift = outwards.signum() * Self::BLEED;
            corners.extend([from + shift, to + shift]);
        }
        corners
    }
}

impl SoftEllipse {
    /// The opacity is `HARDNESS * (1 - r²)` of the whole, at most, where r goes from 0 in the middle to 1 at the edge.
    const HARDNESS: f32 = 2.2;

    #[inline(always)]
    fn paint<S: Simd>(self, simd: S, rows: Range<usize>, width: usize, pixels: &mut [u32]) {
        let Self { middle, radii, .. } = self;
        for first in rows.clone().step_by(LANES) {
            // `u` and `v` run from -1 to 1 across the ellipse and down it.
            let v = (lane_indices(simd) + (first as i32 as f32 + 0.5) - middle.y) * (1.0 / radii.y);
            let half_widths = ((-(v * v) + 1.0).max(0.0).sqrt() * radii.x).to_array();
            let v = v.to_array();
            for lane in 0..(rows.end - first).min(LANES) {
                let row = &mut pixels[(first - rows.start + lane) * width..][..width];
                self.paint_row(simd, v[lane], half_widths[lane], row);
            }
        }
    }

    #[inline(always)]
    fn paint_row<S: Simd>(self, simd: S, v: f32, half_width: f32, row: &mut [u32]) {
        let Self {
            middle,
            radii,
            colour,
            opacity,
            is_light,
        } = self;
        let paint = Words::splat(simd, colour.0);
        for x in blocks([middle.x - half_width, middle.x + half_width], row) {
            let u = (lane_indices(simd) + (x as i32 as f32 + 0.5 - middle.x)) * (1.0 / radii.x);
            let inside = (-(u * u + (v * v - 1.0))).max(0.0);
            let falloff = if is_light {
                inside * inside * inside
            } else {
                (inside * Self::HARDNESS).min(1.0)
            };
            let shares = truncate(falloff * (opacity * 256.0));
            update(
                simd,
                row,
                x,
                #[inline(always)]
                |old| {
                    let paint = if is_light {
                        screened(old, paint)
                    } else {
                        paint
                    };
                    UnpackedColours::new(old).mix(UnpackedColours::new(paint), shares)
                },
            );
        }
    }
}

/// The screen blend, which adds light but never saturates.
#[inline(always)]
pub fn screened<S: Simd>(pixels: Words<S>, light: Words<S>) -> Words<S> {
    !UnpackedColours::new(!pixels).times(UnpackedColours::new(!light)) | OPAQUE
}
