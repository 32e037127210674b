//! The raycast renderer. One ray for each column walks the cells from near to far and paints what it
//! meets under a mask of what is already there. Rays go in strips of 16, one to each vector lane. The
//! strips are then laid over the floor and the sky, which are drawn by rows.

pub mod beam;
mod facade;
mod floor;
mod horizon;
mod slabs;
mod strip;
mod things;
mod town;

use std::cell::RefCell;

use bevy::math::{DVec3, Vec2, Vec3Swizzles};
use fearless_simd::{dispatch, prelude::*};
use fearless_simd_macros::simd;
use rayon::prelude::*;

use self::{
    strip::{Canvas, Strip},
    things::Sighting,
};
use super::{
    Target,
    colours::Reducer,
    lanes::{Floats, LANES, Words, counting, mask, update},
};
use crate::{
    content::Colour,
    scene::{camera::Camera, city::View},
};

const NEAR: f32 = 0.1;
/// Nothing further away is drawn, however thin the fog.
const MAX_METRES: f32 = 600.0;

#[derive(Default)]
pub struct Raycaster {
    strips: Vec<Strip>,
    /// Near to far.
    sightings: Vec<Sighting>,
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

    /// Those of the strip that starts at a column, as (east, south).
    #[inline(always)]
    fn rays<S: Simd>(&self, simd: S, left: usize) -> [Floats<S>; 2] {
        let (aside, forward) = ((counting(simd) + (left as f32 + 0.5 - self.middle)) / self.focal, self.view.forward);
        [aside * -forward.y + forward.x, aside * forward.x + forward.y]
    }

    #[inline(always)]
    fn floor_rows<S: Simd>(&self, simd: S, depths: Floats<S>) -> Floats<S> {
        Floats::splat(simd, self.focal) / depths * self.view.eye.y + self.horizon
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
static SWATCHES: RefCell<facade::Swatches> = RefCell::default();
    static LINE: RefCell<Vec<u32>> = RefCell::default();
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
            SWATCHES.with_borrow_mut(|swatches| dispatch!(level, simd => cast_strip(simd, &eye, &self.sightings, number * LANES, swatches, strip)));
        });
        target.frame.pixels.par_chunks_mut(width * LANES).with_max_len(1).enumerate().for_each(|(band, pixels)| {
            LINE.with_borrow_mut(|line| dispatch!(level, simd => compose_band(simd, &eye, &self.strips, band * LANES, target.reducer, line, pixels)));
        });
    }
}

#[simd]
fn cast_strip<S: Simd>(
    simd: S,
    eye: &Eye,
    sightings: &[Sighting],
    left: usize,
    swatches: &mut facade::Swatches,
    strip: &mut Strip,
) {
    let mut canvas = Canvas::new(simd, strip, eye.height);
    town::cast(simd, eye, sightings, left, swatches, &mut canvas);
    horizon::paint(simd, eye, left, &mut canvas);
}

#[simd]
fn compose_band<S: Simd>(
    simd: S,
    eye: &Eye,
    strips: &[Strip],
    top: usize,
    reducer: &Reducer,
    line: &mut Vec<u32>,
    pixels: &mut [u32],
) {
    let rows = top..top + pixels.len() / eye.width;
    for (y, row) in (top..).zip(pixels.chunks_exact_mut(eye.width)) {
        floor::paint_row(simd, eye, y, line, row);
    }
    floor::paint_pools(simd, eye, top, pixels);
    for (number, strip) in strips.iter().enumerate() {
        let painted = &strip.painted[rows.clone()];
        if painted.iter().fold(0, |any, row| any | row) == 0 {
            continue;
        }
        for ((row, &painted), block) in pixels.chunks_exact_mut(eye.width).zip(painted).zip(&strip.rows[top..]) {
            let front = Words::load_array_ref(simd, &block.0);
            update(
                simd,
                row,
                number * LANES,
                #[inline(always)]
                |behind| mask(simd, painted).select(front, behind),
            );
        }
    }
    for (y, row) in (top..).zip(pixels.chunks_exact_mut(eye.width)) {
        reducer.reduce(simd, row, y);
    }
}
