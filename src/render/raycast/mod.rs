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
//! `panel.rs` has the order of the steps. Distances along rays are depths in metres, measured
//! along the camera's forward axis. Rows count down from the top of the frame.

mod camera;
mod decals;
mod deck;
mod facade;
mod floor;
mod horizon;
mod instances;
mod occlusion;
pub mod packet;
mod panel;
mod skyline;
mod slabs;
mod strip;
mod town;
mod work_queue;

use bevy::math::{Vec2, Vec3};
use fearless_simd::dispatch;
use ndarray::{ArrayViewMut2, Axis};

use self::{
    camera::RayCamera, decals::Decal, floor::BackgroundRow, instances::Instance, panel::FrameSetup,
};
use super::{Target, stopwatch::FrameStage};
use crate::{content::image::Image, scene::city::View};

/// The lists that are made again for each frame, kept so that their memory is reused.
#[derive(Default)]
pub struct Raycaster {
    background_rows: Vec<BackgroundRow>,
    decals: Vec<Decal>,
    instances: Vec<Instance>,
}

impl Raycaster {
    pub fn draw(&mut self, view: &View, target: Target) {
        let mut lap = target.post_process.stopwatch.lap();
        let camera = RayCamera::new(view, target.frame.width, target.frame.height, target.centre);

        instances::list_visible(&camera, &mut self.instances);
        dispatch!(target.level, simd => floor::list_rows(simd, &camera, &mut self.background_rows));
        decals::list_visible(&camera, &mut self.decals);
        let setup = FrameSetup {
            camera,
            is_textured: target.textures,
            instances: &self.instances,
            background_rows: &self.background_rows,
            decals: &self.decals,
            post_process: target.post_process,
            level: target.level,
        };
        lap.end_stage(FrameStage::Setup);

        draw_panels(&setup, target.frame);
    }
}

/// Cuts the frame into panels, and draws them on all threads.
fn draw_panels(setup: &FrameSetup, frame: &mut Image) {
    let panel_width = panel::choose_width(frame.width, rayon::current_num_threads());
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
    RayCamera::new(view, width, height, centre).project(point)
}

/// The mip level at which a pixel that covers this many full-size texels covers from one to two.
#[inline(always)]
fn mip_level(texels_per_pixel: f32) -> u32 {
    (texels_per_pixel as u32).max(1).ilog2()
}
