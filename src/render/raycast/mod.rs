//! The raycast renderer. One ray for each column walks the cells from near to far and paints what it
//! meets under a mask of what is already there. Rays go in strips of 16, one to each vector lane. A panel
//! of a few strips is then laid over the floor and the sky, which are drawn by rows, while it is in the cache.

pub mod beam;
mod facade;
mod floor;
mod horizon;
mod panel;
mod pools;
mod sharing;
mod slabs;
mod strip;
mod things;
mod town;

use bevy::math::{DVec3, Vec2, Vec3, Vec3Swizzles};
use fearless_simd::{dispatch, prelude::*};
use ndarray::{ArrayViewMut2, Axis};

use self::{floor::Row, panel::Job, pools::PlacedPool, sharing::share_out, things::Sighting};
use super::{
    Target,
    lanes::{Floats, counting},
    stopwatch::Stage,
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
    rows: Vec<Row>,
    pools: Vec<PlacedPool>,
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
    Some(
        Vec2::new(eye.middle, eye.horizon)
            + Vec2::new(aside, view.eye.y - point.y) * (eye.focal / depth),
    )
}

impl<'a> Eye<'a> {
    fn new(view: &'a View<'a>, width: usize, height: usize, centre: f32, textures: bool) -> Self {
        let focal = Camera::looking(DVec3::ZERO, DVec3::NEG_Z, DVec3::Y, view.spread)
            .focal_length(width, height);
        let (middle, horizon) = (
            width as f32 * centre,
            (height as f32 / 2.0 - 0.1 * focal).round(),
        );
        let environment = &view.town.environment;
        let (fog, far) = (
            environment.sky.colours[0],
            environment.fog_metres.min(MAX_METRES),
        );
        Self {
            view,
            width,
            height,
            focal,
            middle,
            horizon,
            textures,
            fog,
            far,
        }
    }

    /// A column's ray, which goes one metre deeper for each of its lengths.
    fn ray(&self, x: f32) -> Vec2 {
        self.view.forward + self.view.forward.perp() * ((x + 0.5 - self.middle) / self.focal)
    }

    /// Those of the strip that starts at a column, as (east, south).
    #[inline(always)]
    fn rays<S: Simd>(&self, simd: S, left: usize) -> [Floats<S>; 2] {
        let (aside, forward) = (
            (counting(simd) + (left as f32 + 0.5 - self.middle)) / self.focal,
            self.view.forward,
        );
        [
            aside * -forward.y + forward.x,
            aside * forward.x + forward.y,
        ]
    }

    #[inline(always)]
    fn floor_rows<S: Simd>(&self, simd: S, depths: Floats<S>) -> Floats<S> {
        Floats::splat(simd, self.focal) / depths * self.view.eye.y + self.horizon
    }

    /// As (to the right, ahead).
    fn relative(&self, at: Vec2) -> Vec2 {
        let offset = at - self.view.eye.xz();
        Vec2::new(
            offset.dot(self.view.forward.perp()),
            offset.dot(self.view.forward),
        )
    }

    /// In 256ths.
    #[inline]
    fn fog_at(&self, depth: f32) -> u32 {
        (depth * (256.0 / self.far)).min(256.0) as i32 as u32
    }
}

impl Raycaster {
    pub fn draw(&mut self, view: &View, target: Target) {
        let (width, height, level) = (target.frame.width, target.frame.height, target.level);
        let (eye, darkroom) = (
            Eye::new(view, width, height, target.centre, target.textures),
            target.darkroom,
        );
        let mut lap = darkroom.stopwatch.lap();
        things::sight(&mut self.sightings, &eye);
        dispatch!(level, simd => Row::list(simd, &eye, &mut self.rows));
        self.pools.clear();
        self.pools.extend(
            view.pools
                .iter()
                .filter_map(|pool| PlacedPool::new(pool, &eye)),
        );
        let job = Job {
            eye,
            sightings: &self.sightings,
            rows: &self.rows,
            pools: &self.pools,
            darkroom,
            level,
        };
        lap.mark(Stage::Setup);

        let mut frame = ArrayViewMut2::from_shape((height, width), &mut target.frame.pixels)
            .expect("a frame is whole");
        let columns = panel::columns(width, rayon::current_num_threads());
        let (count, panels) = (
            width.div_ceil(columns),
            frame.axis_chunks_iter_mut(Axis(1), columns),
        );
        // The middle of the picture has the most in it, so it goes first, and no thread is left with it at the end.
        let (left, right) = panels.split_at(count / 2);
        let (mut left, mut right) = (left.enumerate().rev(), (count / 2..count).zip(right));
        share_out([&mut left, &mut right], |(number, pixels)| {
            job.draw(number * columns, pixels)
        });
    }
}
