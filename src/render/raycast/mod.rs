//! The raycast renderer. One ray for each column walks the cells from near to far and paints what
//! it meets under a mask of what is already there. Columns are kept in strips of 16, each column
//! along memory, and are then turned and laid over the floor and the sky, which are drawn by rows.

mod column;
mod floor;
mod horizon;
mod ray;
mod things;

use std::cell::RefCell;

use bevy::math::{DVec3, Vec2, Vec3Swizzles};
use fearless_simd::{dispatch, prelude::*};
use fearless_simd_macros::simd;
use rayon::prelude::*;

use self::{column::Column, things::Sighting};
use super::{
    Target,
    colours::Reducer,
    lanes::{Block, LANES, Words, update},
};
use crate::{
    content::Colour,
    scene::{camera::Camera, city::View},
};

/// Nothing further away is drawn, however thin the fog.
const MAX_METRES: f32 = 600.0;

#[derive(Default)]
pub struct Raycaster {
    strips: Vec<Strip>,
    /// Near to far.
    sightings: Vec<Sighting>,
}

#[derive(Default)]
struct Strip {
    /// Each of 16 columns, top to bottom. A pixel that nothing has covered is 0.
    blocks: Vec<Block>,
    /// The blocks down each column that may hold anything.
    used: std::ops::Range<usize>,
}

/// The camera, fitted to the frame.
struct Eye<'a> {
    view: &'a View<'a>,
    width: usize,
    height: usize,
    focal: f32,
    middle: f32,
    horizon: f32,
    textures: bool,
    fog: Colour,
    /// Where the fog is whole.
    far: f32,
}

impl Eye<'_> {
    /// A column's ray, which goes one metre deeper for each of its lengths.
    fn ray(&self, x: f32) -> Vec2 {
        self.view.forward + self.view.forward.perp() * ((x + 0.5 - self.middle) / self.focal)
    }

    /// As (to the right, ahead).
    fn relative(&self, at: Vec2) -> Vec2 {
        let offset = at - self.view.eye.xz();
        Vec2::new(offset.dot(self.view.forward.perp()), offset.dot(self.view.forward))
    }

    /// In 256ths.
    #[inline]
    fn fog_at(&self, depth: f32) -> u32 {
        (depth * (256.0 / self.far)).min(256.0) as i32 as u32
    }
}

thread_local! {
    static TEXELS: RefCell<Vec<Block>> = RefCell::default();
}

impl Raycaster {
    pub fn draw(&mut self, view: &View, target: Target) {
        let (width, height, level) = (target.frame.width, target.frame.height, target.level);
        let focal = Camera::looking(DVec3::ZERO, DVec3::NEG_Z, DVec3::Y, view.spread).focal_length(width, height);
        let environment = &view.town.environment;
        let (fog, far) = (environment.sky.colours[0], environment.fog_metres.min(MAX_METRES));
        let eye = Eye {
            view,
            width,
            height,
            focal,
            middle: width as f32 * target.centre,
            horizon: (height as f32 / 2.0 - 0.1 * focal).round(),
            textures: target.textures,
            fog,
            far,
        };
        things::sight(&mut self.sightings, &eye);
        self.strips.resize_with(width.div_ceil(LANES), Strip::default);
        self.strips.par_iter_mut().with_max_len(2).enumerate().for_each(|(number, strip)| {
            TEXELS.with_borrow_mut(|texels| dispatch!(level, simd => cast_strip(simd, &eye, &self.sightings, number * LANES, texels, strip)));
        });
        target.frame.pixels.par_chunks_mut(width * LANES).with_max_len(1).enumerate().for_each(|(band, pixels)| {
            TEXELS.with_borrow_mut(|texels| dispatch!(level, simd => compose_band(simd, &eye, &self.strips, band, target.reducer, texels, pixels)));
        });
    }
}

#[simd]
fn cast_strip<S: Simd>(
    simd: S,
    eye: &Eye,
    sightings: &[Sighting],
    left: usize,
    texels: &mut Vec<Block>,
    strip: &mut Strip,
) {
    let bands = eye.height.div_ceil(LANES);
    if strip.blocks.len() != LANES * bands {
        *strip = Strip { blocks: vec![Block::default(); LANES * bands], used: 0..0 };
    }
    texels.resize(texels.len().max(bands), Block::default());
    let stale = std::mem::replace(&mut strip.used, bands..0);
    let here: arrayvec::ArrayVec<&Sighting, { crate::scene::city::MAX_THINGS }> = sightings
        .iter()
        .filter(|sighting| sighting.columns.start < left + LANES && sighting.columns.end > left)
        .collect();
    for (x, blocks) in (left..).zip(strip.blocks.chunks_exact_mut(bands)) {
        for block in blocks.get_mut(stale.clone()).unwrap_or_default() {
            Words::splat(simd, 0).store_array(&mut block.0);
        }
        if x < eye.width {
            let mut column = Column::new(blocks, texels, eye.height, x);
            ray::cast(simd, eye, &here, &mut column);
            horizon::paint(simd, eye, &mut column);
            strip.used = strip.used.start.min(column.touched.start)..strip.used.end.max(column.touched.end);
        }
    }
}

#[simd]
fn compose_band<S: Simd>(
    simd: S,
    eye: &Eye,
    strips: &[Strip],
    band: usize,
    reducer: &Reducer,
    texels: &mut Vec<Block>,
    pixels: &mut [u32],
) {
    let (width, bands) = (eye.width, eye.height.div_ceil(LANES));
    for (y, row) in (band * LANES..).zip(pixels.chunks_exact_mut(width)) {
        floor::paint_row(simd, eye, y, texels, row);
    }
    floor::paint_pools(simd, eye, band * LANES, pixels);
    for (number, strip) in strips.iter().enumerate().filter(|(_, strip)| strip.used.contains(&band)) {
        let mut tile = [Words::splat(simd, 0); LANES];
        for (column, lanes) in tile.iter_mut().enumerate() {
            *lanes = Words::load_array_ref(simd, &strip.blocks[column * bands + band].0);
        }
        for (row, lanes) in pixels.chunks_exact_mut(width).zip(transposed(tile)) {
            update(
                simd,
                row,
                number * LANES,
                #[inline(always)]
                |behind| lanes.simd_eq(0).select(behind, lanes),
            );
        }
    }
    for (y, row) in (band * LANES..).zip(pixels.chunks_exact_mut(width)) {
        reducer.reduce(simd, row, y);
    }
}

/// Four perfect shuffles turn columns into rows.
#[inline(always)]
fn transposed<S: Simd>(mut tile: [Words<S>; LANES]) -> [Words<S>; LANES] {
    for _ in 0..4 {
        let before = tile;
        for index in 0..LANES / 2 {
            (tile[2 * index], tile[2 * index + 1]) = before[index].interleave(before[index + LANES / 2]);
        }
    }
    tile
}
