//! The shapes that are painted over the ground, a row at a time.

use std::ops::Range;

use bevy::math::{Rect, Vec2};
use fearless_simd::prelude::*;

use super::{
    run_queue::RunQueue,
    sprite::{PlacedSprite, RunLengthSprite},
};
use crate::{
    content::Colour,
    render::{
        bounding_box::bounding_box,
        lanes::{LANES, UnpackedColours, lane_indices, truncate, update},
        spans::{Quad, blocks, fill},
        sprite_cache::SpriteCache,
    },
};

#[derive(Clone, Copy)]
pub enum Shape {
    Sprite(PlacedSprite),
    /// Convex, with its corners in either order. A triangle repeats one.
    Quad {
        corners: [Vec2; 4],
        colour: Colour,
    },
    Ellipse(SoftEllipse),
}

/// An ellipse that fades out towards its edge.
#[derive(Clone, Copy)]
pub struct SoftEllipse {
    pub middle: Vec2,
    pub radii: Vec2,
    pub colour: Colour,
    pub opacity: f32,
}

impl Shape {
    pub fn bounds(&self, sprites: &SpriteCache<RunLengthSprite>) -> Rect {
        match self {
            Self::Sprite(placed) => Rect {
                min: placed.corner,
                max: placed.corner + sprites[placed.id].size * placed.scale,
            },
            Self::Quad { corners, .. } => bounding_box(*corners),
            Self::Ellipse(ellipse) => Rect {
                min: ellipse.middle - ellipse.radii,
                max: ellipse.middle + ellipse.radii,
            },
        }
    }

    /// `pixels` holds these rows of the frame, all of which the shape reaches.
    #[inline(always)]
    pub fn paint<S: Simd>(
        &self,
        simd: S,
        sprites: &SpriteCache<RunLengthSprite>,
        queue: &mut RunQueue,
        rows: Range<usize>,
        width: usize,
        pixels: &mut [u32],
    ) {
        match *self {
            Self::Sprite(ref placed) => {
                sprites[placed.id].paint(simd, placed, queue, rows, width, pixels)
            }
            Self::Quad { corners, colour } => {
                let quad = Quad::new(corners);
                for first in rows.clone().step_by(LANES) {
                    let [lefts, rights] = quad.between_each(simd, first);
                    let lefts = lefts.to_array();
                    let rights = rights.to_array();
                    for lane in 0..(rows.end - first).min(LANES) {
                        let row = &mut pixels[(first - rows.start + lane) * width..][..width];
                        fill(simd, row, [lefts[lane], rights[lane]], colour);
                    }
                }
            }
            Self::Ellipse(ellipse) => ellipse.paint(simd, rows, width, pixels),
        }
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
        } = self;
        let paint = UnpackedColours::splat(simd, colour);
        for x in blocks([middle.x - half_width, middle.x + half_width], row) {
            let u = (lane_indices(simd) + (x as i32 as f32 + 0.5 - middle.x)) * (1.0 / radii.x);
            let falloff = ((u * u + (v * v - 1.0)) * -Self::HARDNESS)
                .max(0.0)
                .min(1.0);
            let shares = falloff * (opacity * 256.0);
            update(
                simd,
                row,
                x,
                #[inline(always)]
                |old| UnpackedColours::new(old).mix(paint, truncate(shares)),
            );
        }
    }
}
