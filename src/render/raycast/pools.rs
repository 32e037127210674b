//! Round marks on the floor: shadows, headlights and rings.

use std::ops::Range;

use bevy::math::Vec2;
use fearless_simd::prelude::*;

use super::{Eye, NEAR, panel::Band};
use crate::{
    content::Colour,
    render::{
        brush::{blocks, brightened},
        lanes::{Floats, Split, Words, counting, truncate, update},
    },
    scene::city::{Pool, PoolStyle},
};

pub struct PlacedPool {
    pool: Pool,
    aside: f32,
    depth: f32,
    /// It lies within these.
    rows: Range<usize>,
    columns: [f32; 2],
}

impl PlacedPool {
    pub fn new(pool: &Pool, eye: &Eye) -> Option<Self> {
        let Vec2 { x: aside, y: depth } = eye.relative(pool.at);
        let scales = Vec2::splat(eye.focal)
            / (depth + Vec2::new(pool.radius, -pool.radius)).max(Vec2::splat(NEAR));
        let rows = scales * eye.view.eye.y + eye.horizon;
        let columns = [
            (scales * (aside - pool.radius)).min_element(),
            (scales * (aside + pool.radius)).max_element(),
        ];
        let rows = (rows.x + 0.5) as usize..((rows.y + 0.5) as usize).min(eye.height);
        (!rows.is_empty()).then_some(Self {
            pool: *pool,
            aside,
            depth,
            rows,
            columns: columns.map(|x| x + eye.middle),
        })
    }

    pub fn reaches(&self, columns: &Range<usize>) -> bool {
        self.columns[0] < columns.end as f32 && self.columns[1] > columns.start as f32
    }

    #[inline(always)]
    pub fn paint<S: Simd>(&self, simd: S, eye: &Eye, band: &mut Band) {
        for y in self.rows.start.max(band.rows.start)..self.rows.end.min(band.rows.end) {
            let (depth, radius) = (eye.depth_of(y), self.pool.radius);
            let (scale, deep) = (eye.focal / depth, (depth - self.depth) / radius);
            let (middle, reach, room) = (
                eye.middle + self.aside * scale,
                radius * scale,
                (1.0 - deep * deep).max(0.0),
            );
            let (half, strength) = (
                reach * room.sqrt(),
                self.pool.strength * (256 - eye.fog_at(depth)) as f32,
            );
            let (pixels, middle) = (
                &mut *band.pixels[y - band.rows.start],
                middle - band.left as i32 as f32,
            );
            for x in blocks([middle - half, middle + half], pixels) {
                let across = (counting(simd) + (x as i32 as f32 + 0.5 - middle)) * (1.0 / reach);
                let inside = (-(across * across) + room).max(0.0);
                update(
                    simd,
                    pixels,
                    x,
                    #[inline(always)]
                    |old| self.tint(simd, old, inside, strength),
                );
            }
        }
    }

    /// `inside` is 1 at its middle and 0 at its edge.
    #[inline(always)]
    fn tint<S: Simd>(&self, simd: S, old: Words<S>, inside: Floats<S>, strength: f32) -> Words<S> {
        let (paint, shares) = match self.pool.style {
            PoolStyle::Shade => (
                Split::splat(simd, Colour::hex(0x0c1028)),
                (inside * 2.2).min(1.0),
            ),
            PoolStyle::Light => (brightened(old), (inside * 1.4).min(1.0)),
            PoolStyle::Ring(colour) => (
                Split::splat(simd, colour),
                (inside * 40.0).min(1.0) * (-inside * 12.0 + 3.2).max(0.18).min(1.0),
            ),
        };
        Split::new(old).mix(paint, truncate(shares * strength))
    }
}
