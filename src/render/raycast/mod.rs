//! The city's renderer: a column raycaster over a grid of cells, each a stack of slabs.
//!
//! The camera never pitches or rolls, so one ray across the ground plan serves a whole column of
//! pixels. It walks the grid from front to back, and paints the slabs that it crosses wherever the
//! column is still empty. The floor and the sky then fill what is left, row by row.
//!
//! The frame is divided like this:
//!
//! - A **strip** is 16 columns. Its rays travel together as one [`packet`], a ray to a SIMD lane.
//! - A **panel** is a few strips side by side. One thread draws all of it while it is in the cache.
//! - A **band** is 16 rows of a panel, and a **tile** is 16 rows of a strip.
//!
//! The classic picture draws what moves as voxels (`instances.rs`). The full picture draws that, and the
//! props, as `meshes/`. It then draws the town again, small and from under the floor, as the reflection,
//! and adds that and the bloom in one last pass (`finish.rs`).
//!
//! `panel.rs` has the order of the steps. Distances along rays are depths in metres, measured
//! along the camera's forward axis. Rows count down from the top of the frame.

mod bloom;
mod camera;
mod corners;
mod decals;
mod deck;
mod depth;
mod facade;
mod finish;
mod floor;
mod floor_edges;
mod floor_texels;
mod headlights;
mod horizon;
mod instances;
mod magnifier;
mod meshes;
mod occlusion;
pub mod packet;
mod panel;
mod puffs;
mod resolve;
mod signs;
mod skyline;
mod slabs;
mod strip;
mod sun_glow;
mod town;
mod work_queue;

use std::sync::atomic::AtomicBool;

use arrayvec::ArrayVec;
use bevy::math::{IVec2, Vec2, Vec3};
use fearless_simd::dispatch;
use ndarray::{ArrayViewMut2, Axis};

use self::{
    bloom::Bloom,
    camera::RayCamera,
    decals::Decal,
    finish::Layers,
    floor::BackgroundRow,
    headlights::Headlights,
    instances::Instance,
    magnifier::SmallPicture,
    meshes::Things,
    panel::{FrameSetup, MAX_SAMPLES, Sample},
    puffs::Puff,
    sun_glow::SunGlow,
};
use super::{Quality, Target, stopwatch::FrameStage};
use crate::{content::image::Image, scene::city::View};

/// Where the full picture's samples are, from the middle of a pixel.
const SAMPLE_OFFSETS: [Vec2; MAX_SAMPLES] = [Vec2::splat(-0.25), Vec2::splat(0.25)];
/// The reflection and the bloom have about this many rows to a frame's height.
const SMALL_ROWS: usize = 180;
/// The least and the most pixels of the frame that one of theirs covers, each way.
const CELL_PIXELS: [usize; 2] = [2, 26];

#[derive(Default)]
pub struct Raycaster {
    lists: Lists,
    reflection: Image,
    /// Working space for blurring that.
    spare: Vec<u32>,
    bloom: Bloom,
}

/// The lists that are made again for each picture, kept so that their memory is reused.
#[derive(Default)]
struct Lists {
    background_rows: [Vec<BackgroundRow>; MAX_SAMPLES],
    decals: Vec<Decal>,
    instances: Vec<Instance>,
    things: Things,
    puffs: Vec<Puff>,
}

impl Raycaster {
    pub fn draw(&mut self, view: &View, mut target: Target) {
        let camera = RayCamera::new(
            view,
            target.frame.width,
            target.frame.height,
            target.centre,
            target.quality,
        );
        let reflects = self.lists.draw(camera, &mut target);
        let lamps = view.town.environment.lamps;
        let blooms = target.quality.is_full() && lamps > 0.0;
        if !(reflects || blooms) {
            return;
        }

        let [least, most] = CELL_PIXELS;
        let cell = (camera.height / SMALL_ROWS).clamp(least, most);
        let mirrored = camera.mirrored(cell);
        if reflects {
            let size = IVec2::new(mirrored.width as i32, mirrored.height as i32);
            let mut small_target = Target {
                frame: self.reflection.resized(size),
                ..target
            };
            self.lists.draw(mirrored, &mut small_target);
            dispatch!(target.level, simd => bloom::smear_down(simd, &mut self.reflection, &mut self.spare));
        }

        let mut lap = target.post_process.stopwatch.lap();
        let layers = Layers {
            reflection: reflects.then(|| SmallPicture {
                pixels: &self.reflection.pixels,
                stride: mirrored.width,
                width: mirrored.width,
                height: mirrored.height,
                cell,
            }),
            bloom: blooms.then(|| self.bloom.of(target.level, target.frame, cell, lamps)),
        };
        finish::finish(target.level, &camera, &layers, target.frame);
        lap.end_stage(FrameStage::Bloom);
    }
}

impl Lists {
    /// Draws what one camera sees, and returns whether any of it is to reflect.
    fn draw(&mut self, camera: RayCamera, target: &mut Target) -> bool {
        let mut lap = target.post_process.stopwatch.lap();
        let quality = target.quality;
        self.list_visible(&camera, quality);

        let offsets = if quality.is_full() {
            &SAMPLE_OFFSETS[..]
        } else {
            &[Vec2::ZERO]
        };
        let mut samples = ArrayVec::<Sample, MAX_SAMPLES>::new();
        for (&offset, rows) in offsets.iter().zip(&mut self.background_rows) {
            let camera = camera.sampling(offset);
            dispatch!(target.level, simd => floor::list_rows(simd, &camera, quality, rows));
            samples.push(Sample {
                camera,
                background_rows: rows,
            });
        }
        let headlights = if quality.is_full() {
            Headlights::of(camera.view)
        } else {
            Headlights::default()
        };
        let setup = FrameSetup {
            camera,
            samples: &samples,
            quality,
            is_textured: target.textures,
            instances: &self.instances,
            decals: &self.decals,
            things: &self.things,
            puffs: &self.puffs,
            headlights: &headlights,
            sun_glow: SunGlow::new(&camera).filter(|_| quality.is_full()),
            reflects: AtomicBool::new(false),
            post_process: target.post_process,
            level: target.level,
        };
        lap.end_stage(FrameStage::Setup);

        draw_panels(&setup, target.frame);
        setup.reflects.into_inner()
    }

    fn list_visible(&mut self, camera: &RayCamera, quality: Quality) {
        self.instances.clear();
        self.decals.clear();
        self.puffs.clear();
        if !camera.is_mirrored() {
            decals::list_visible(camera, &mut self.decals);
        }
        if quality.is_full() {
            self.things.list_visible(camera);
            puffs::list_visible(camera, &mut self.puffs);
        } else {
            instances::list_visible(camera, &mut self.instances);
        }
    }
}

/// Cuts the frame into panels, and draws them on all threads.
fn draw_panels(setup: &FrameSetup, frame: &mut Image) {
    let panel_width = panel::choose_width(frame.width, rayon::current_num_threads(), setup.quality);
    let panel_count = frame.width.div_ceil(panel_width);
    let mut pixels = ArrayViewMut2::from_shape((frame.height, frame.width), &mut frame.pixels)
        .expect("a frame has width x height pixels");
    let panels = pixels.axis_chunks_iter_mut(Axis(1), panel_width);

    // Work from the middle outwards. The middle panels take longest, so if they came last, one
    // thread would still be busy with them while the others sat idle.
    let middle = panel_count / 2;
    let (left_half, right_half) = panels.split_at(middle);
    let mut leftwards = left_half.enumerate().rev();
    let mut rightwards = (middle..panel_count).zip(right_half);
    work_queue::run_on_all_threads([&mut leftwards, &mut rightwards], |(index, pixels)| {
        panel::draw(setup, index * panel_width, pixels)
    });
}

/// Where a point of the world appears in a frame, in pixels; `None` if it is behind the camera.
pub fn project(view: &View, width: usize, height: usize, centre: f32, point: Vec3) -> Option<Vec2> {
    RayCamera::new(view, width, height, centre, Quality::Classic).project(point)
}

/// How far a texture of this size has flowed along each of its axes, within one repeat.
#[inline(always)]
fn flowed_texels(flow: [f32; 2], size: [f32; 2], seconds: f32) -> [f32; 2] {
    [0, 1].map(|axis| {
        let repeats = flow[axis] * seconds;
        (repeats - repeats as i32 as f32) * size[axis]
    })
}

/// The mip level at which a pixel that covers this many full-size texels covers from one to two.
#[inline(always)]
fn mip_level(texels_per_pixel: f32) -> u32 {
    (texels_per_pixel as u32).max(1).ilog2()
}
