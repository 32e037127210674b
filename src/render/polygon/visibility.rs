//! Settles which surface is nearest at each pixel of a band.
//!
//! A pixel's key is the bits of its nearness, so the greatest wins. The last ten bits are dropped, and a tie goes to
//! the later polygon, which lets a marking lie in the plane of what it marks.

use std::{hint::black_box, ops::Range};

use bevy::math::Vec3;
use fearless_simd::{i32x16, prelude::*};

use super::{canvas::ROWS, lens::Bounds, outline::Outline};
use crate::{
    render::lanes::{Block, Floats, LANES, Stencil, Words, bits_between, counting, mask, prefetch},
    world::mesh::Layer,
};

/// A polygon is seen edge on if it goes from its nearest to its farthest this many times in a pixel.
const SLIVER: f32 = 6.0;
const KEY_STEP: u32 = 1 << 10;
/// The keys of the floor or the sky, of a patch on the floor, and of the floor in shadow. All others are greater.
const BACKGROUND: u32 = 0;
const PATCH: u32 = 1e-20_f32.to_bits() / KEY_STEP * KEY_STEP;
const SHADOW: u32 = PATCH + KEY_STEP;

#[inline(always)]
fn key(nearness: f32, layer: Layer) -> u32 {
    match layer {
        Layer::Shadow => SHADOW,
        Layer::Patch => PATCH,
        _ => nearness.to_bits(),
    }
}

/// The part of a polygon that is in one band.
pub struct Slice<S: Simd> {
    pub tiles: Range<usize>,
    /// For each row, its first column and the one past its last.
    ends: [i32x16<S>; 2],
    pub plane: Plane,
    /// No key of it is greater.
    pub greatest: u32,
}

/// Nearness, as a function of a column, a row of the band, and 1.
#[derive(Clone, Copy, Default)]
pub struct Plane(Vec3);

impl Plane {
    /// Along each row of a tile in turn.
    #[inline(always)]
    pub fn rows<S: Simd>(self, simd: S, tile: usize) -> impl Fn(usize) -> Floats<S> {
        let along = (counting(simd) + (tile * LANES) as i32 as f32) * self.0.x;
        let lefts = (counting(simd) * self.0.y + self.0.z).to_array();
        #[inline(always)]
        move |row| along + lefts[row % ROWS]
    }
}

#[inline(always)]
pub fn keys_of<S: Simd>(nearness: Floats<S>) -> Words<S> {
    nearness.bitcast::<Words<S>>() & !(KEY_STEP - 1)
}

impl<S: Simd> Slice<S> {
    #[inline(always)]
    pub fn new(simd: S, outline: &Outline, top: usize, layer: Layer) -> Self {
        let (ends, [least, most]) = (
            outline.spans(simd, top),
            outline.nearness_range.map(|nearness| key(nearness, layer)),
        );
        // Where a polygon is seen edge on, its plane would be far out at the middle of a pixel that it only just covers.
        let Vec3 { x, y, z } = outline.nearness;
        let is_flat = x.abs() + y.abs() >= SLIVER * (f32::from_bits(most) - f32::from_bits(least));
        let plane = if is_flat {
            Vec3::Z * f32::from_bits(least)
        } else {
            Vec3::new(x, y, y * top as i32 as f32 + z)
        };
        let mut columns = outline.columns.map(usize::from);
        // A wide polygon may cross the band in only a few of its tiles.
        if columns[1] - columns[0] > 3 * LANES {
            let has_pixels = ends[0].simd_lt(ends[1]);
            let last = has_pixels
                .select(ends[1] - 1, i32x16::splat(simd, 0))
                .reduce_max();
            columns = [
                has_pixels
                    .select(ends[0], i32x16::splat(simd, i32::MAX))
                    .reduce_min() as usize,
                last as usize,
            ];
        }
        Self {
            tiles: columns[0] / LANES..columns[1] / LANES + 1,
            ends,
            plane: Plane(plane),
            greatest: most,
        }
    }

    #[inline(always)]
    fn fills(&self, tile: usize) -> bool {
        (self.ends[0].simd_le((tile * LANES) as i32)
            & self.ends[1].simd_ge(((tile + 1) * LANES) as i32))
        .all_true()
    }

    /// For each row of a tile, a bit for each pixel that it covers.
    #[inline(always)]
    pub fn cover(&self, simd: S, tile: usize) -> Words<S> {
        bits_between(
            simd,
            [
                self.ends[0] - (tile * LANES) as i32,
                self.ends[1] - (tile * LANES) as i32,
            ],
        )
    }
}

/// What a tile has in it. Most are never drawn in twice, so their keys are written only when they are needed.
#[derive(Clone, Copy)]
enum Holding {
    Nothing,
    Plane(Plane),
    Keys,
}

#[derive(Default)]
pub struct Depths {
    /// For each tile: what it holds, its keys, and the least key in each of its columns.
    holdings: Vec<Holding>,
    keys: Vec<[Block; ROWS]>,
    farthest: Vec<Block>,
}

impl Depths {
    #[inline(always)]
    pub fn reset(&mut self, tiles: usize) {
        self.keys.resize(tiles, Default::default());
        self.holdings.clear();
        self.holdings.resize(tiles, Holding::Nothing);
        self.farthest.clear();
        self.farthest.resize(tiles, Block([BACKGROUND; LANES]));
    }

    /// They may be raised, but never lowered.
    #[inline(always)]
    pub fn keys<S: Simd>(&mut self, simd: S, tile: usize) -> &mut [Block; ROWS] {
        let keys = &mut self.keys[tile];
        let plane = match std::mem::replace(&mut self.holdings[tile], Holding::Keys) {
            Holding::Keys => return keys,
            Holding::Nothing => Plane::default(),
            Holding::Plane(plane) => plane,
        };
        let nearness = plane.rows(simd, tile);
        for (row, Block(keys)) in keys.iter_mut().enumerate() {
            keys_of(nearness(row)).store_array(keys);
        }
        keys
    }

    /// Whether this key could win a pixel of a tile.
    #[inline(always)]
    pub fn is_open<S: Simd>(&self, simd: S, tile: usize, key: u32) -> bool {
        Words::load_array_ref(simd, &self.farthest[tile].0)
            .simd_le(key)
            .any_true()
    }

    /// Whether anything within these bounds could win a pixel of the band that starts at `top`.
    #[inline(always)]
    pub fn can_see<S: Simd>(&self, simd: S, top: usize, bounds: &Bounds, layer: Layer) -> bool {
        let ([first, last], best) = (
            bounds.rows.map(usize::from),
            key(1.0 / bounds.nearest, layer),
        );
        for tile in
            usize::from(bounds.columns[0]) / LANES..usize::from(bounds.columns[1]) / LANES + 1
        {
            if self.is_open(simd, tile, best) {
                let (Holding::Keys, keys) = (self.holdings[tile], &self.keys[tile]) else {
                    return true;
                };
                let mut farthest = Words::splat(simd, u32::MAX);
                for row in top..top + ROWS {
                    farthest = farthest.min(Words::load_array_ref(
                        simd,
                        &keys[row.max(first).min(last) % ROWS].0,
                    ));
                }
                if farthest.simd_le(best).any_true() {
                    return true;
                }
            }
        }
        false
    }

    /// Gives a polygon the pixels of a tile at which it is nearest.
    #[inline(always)]
    pub fn claim<S: Simd>(&mut self, simd: S, slice: &Slice<S>, tile: usize) -> Stencil<S> {
        let nearness = slice.plane.rows(simd, tile);
        if matches!(self.holdings[tile], Holding::Nothing) & slice.fills(tile) {
            self.holdings[tile] = Holding::Plane(slice.plane);
            keys_of(nearness(0).min(nearness(ROWS - 1))).store_array(&mut self.farthest[tile].0);
            return Stencil::all(simd, true);
        }
        // Rows read this from memory, which is quicker than taking the vector apart.
        let cover = slice.cover(simd, tile).to_array();
        let (cover, mut farthest, mut won) = (
            black_box(&cover),
            Words::splat(simd, u32::MAX),
            Stencil::all(simd, false),
        );
        let mut bit = Words::splat(simd, 1);
        for (row, Block(keys)) in self.keys(simd, tile).iter_mut().enumerate() {
            prefetch(keys, ROWS * LANES);
            let (old, own) = (Words::load_array_ref(simd, keys), nearness(row));
            let wins = mask(simd, cover[row] as u16) & own.simd_ge(old.bitcast::<Floats<S>>());
            let new = wins.select(keys_of(own), old);
            new.store_array(keys);
            farthest = farthest.min(new);
            won.0 = wins.select(won.0 | bit, won.0);
            bit += bit;
        }
        farthest.store_array(&mut self.farthest[tile].0);
        won
    }

    /// What no polygon has painted of a tile: out of any shadow, and in one.
    #[inline(always)]
    pub fn background<S: Simd>(&mut self, simd: S, tile: usize) -> Option<[Stencil<S>; 2]> {
        if !self.is_open(simd, tile, SHADOW) {
            return None;
        }
        let is_bare = matches!(self.holdings[tile], Holding::Nothing);
        let [mut bare, mut shaded] = [Stencil::all(simd, is_bare), Stencil::all(simd, false)];
        if !is_bare {
            for (row, Block(keys)) in self.keys(simd, tile).iter().enumerate() {
                bare.add(row, Words::load_array_ref(simd, keys).simd_eq(BACKGROUND));
                shaded.add(row, Words::load_array_ref(simd, keys).simd_eq(SHADOW));
            }
        }
        Some([bare, shaded])
    }
}
