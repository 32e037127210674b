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

use bevy::math::{DVec3, Vec2, Vec3, Vec3Swizzles};
use fearless_simd::{dispatch, prelude::*};
use fearless_simd_macros::simd;
use rayon::prelude::*;

use self::{
    strip::{Canvas, Strip},
    things::Sighting,
};
use super::{
    Darkroom, Target,
    lanes::{Floats, LANES, Words, counting, mask, prefetch, update},
    probe,
    stopwatch::{Lap, Stage},
};
use crate::{
    content::Colour,
    scene::{camera::Camera, city::View, overlay::Overlay},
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

/// Where a point is in a frame.
pub fn project(view: &View, width: usize, height: usize, centre: f32, point: Vec3) -> Option<Vec2> {
    let eye = Eye::new(view, width, height, centre, false);
    let Vec2 { x: aside, y: depth } = Some(eye.relative(point.xz())).filter(|at| at.y > NEAR)?;
    Some(Vec2::new(eye.middle, eye.horizon) + Vec2::new(aside, view.eye.y - point.y) * (eye.focal / depth))
}

impl<'a> Eye<'a> {
    fn new(view: &'a View<'a>, width: usize, height: usize, centre: f32, textures: bool) -> Self {
        let focal = Camera::looking(DVec3::ZERO, DVec3::NEG_Z, DVec3::Y, view.spread).focal_length(width, height);
        let (middle, horizon) = (width as f32 * centre, (height as f32 / 2.0 - 0.1 * focal).round());
        let environment = &view.town.environment;
        let (fog, far) = (environment.sky.colours[0], environment.fog_metres.min(MAX_METRES));
        Self { view, width, height, focal, middle, horizon, textures, fog, far }
    }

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
        let (eye, darkroom) = (Eye::new(view, width, height, target.centre, target.textures), target.darkroom);
        let mut lap = darkroom.stopwatch.lap();
        things::sight(&mut self.sightings, &eye);
        self.strips.resize_with(width.div_ceil(LANES), Strip::default);
        lap.mark(Stage::Setup);
        self.strips.par_iter_mut().with_max_len(2).enumerate().for_each(|(number, strip)| {
            SWATCHES.with_borrow_mut(|swatches| dispatch!(level, simd => cast_strip(simd, &eye, &self.sightings, number * LANES, swatches, strip, darkroom.stopwatch.lap())));
        });
        target.frame.pixels.par_chunks_mut(width * LANES).with_max_len(1).enumerate().for_each(|(band, pixels)| {
            LINE.with_borrow_mut(|line| dispatch!(level, simd => compose_band(simd, &eye, &self.strips, band * LANES, darkroom, line, pixels)));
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
    mut lap: Lap,
) {
    let mut canvas = Canvas::new(simd, strip, eye.height);
    probe::with(simd, |record| (record.strip.0, record.counts.sprites) = (left, sightings.len() as u64));
    town::cast(simd, eye, sightings, left, swatches, &mut canvas);
    lap.mark(Stage::Rays);
    probe::with(simd, |record| record.strip.1 = [1e3; LANES]);
    horizon::paint(simd, eye, left, &mut canvas);
    lap.mark(Stage::Horizon);
}

#[simd]
fn compose_band<S: Simd>(
    simd: S,
    eye: &Eye,
    strips: &[Strip],
    top: usize,
    Darkroom { reducer, stopwatch }: Darkroom,
    line: &mut Vec<u32>,
    pixels: &mut [u32],
) {
    let (rows, mut lap) = (top..top + pixels.len() / eye.width, stopwatch.lap());
    let has_gaps = |strip: &Strip| strip.painted[rows.clone()].iter().fold(!0, |all, row| all & row) != !0;
    let (first, last) = (strips.iter().position(has_gaps), strips.iter().rposition(has_gaps));
    let open = first.map_or(0, |first| first * LANES)..last.map_or(0, |last| eye.width.min((last + 1) * LANES));
    for (y, row) in (top..).zip(pixels.chunks_exact_mut(eye.width)) {
        floor::paint_row(simd, eye, y, &open, line, row);
        probe::with(simd, |record| {
            record
                .note_row(Overlay::Depth, y, |_| Some(eye.depth_of(y)).filter(|depth| *depth > 0.0).unwrap_or(f32::NAN))
        });
    }
    floor::paint_pools(simd, eye, top, pixels);
    lap.mark(Stage::Ground);
    for (number, strip) in strips.iter().enumerate() {
        if let Some(next) = strips.get(number + 2)
            && next.painted[rows.clone()].iter().fold(0, |any, row| any | row) != 0
        {
            rows.clone().for_each(|y| prefetch(&next.rows, y));
        }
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
    lap.mark(Stage::Copy);
    for (y, row) in (top..).zip(pixels.chunks_exact_mut(eye.width)) {
        reducer.reduce(simd, row, y);
    }
    lap.mark(Stage::Colours);
}
