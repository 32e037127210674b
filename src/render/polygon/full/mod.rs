//! The full picture: a multisampled visibility buffer, with deferred shading.
//!
//! A frame goes through these steps:
//!
//! 1. The shadow maps are brought up to date, and the lamps in view are listed (`light_sources`).
//! 2. If anything reflects, a small mirror image of the world is drawn (`mirror`).
//! 3. In each band (`band`), faces compete for four samples a pixel (`coverage`, `samples`). Each face is then shaded
//!    once for each pixel in which it has any (`resolve`), and translucent quads are blended on top (`blending`).
//! 4. What glows is blurred, and added to the frame (`bloom`).

mod band;
mod blending;
mod bloom;
mod channels;
mod clipmap;
mod coverage;
mod filtering;
mod light_sources;
mod lighting;
mod mirror;
mod moving_shadow;
mod resolve;
mod samples;
mod shader;
mod shadow_page;
mod sky;
mod surface;

use fearless_simd::dispatch;
use rayon::prelude::*;

use self::{
    bloom::Bloom,
    coverage::SAMPLE_REACH,
    light_sources::LightSources,
    lighting::Lighting,
    mirror::Mirrors,
    surface::{SampledFace, Surface},
};
use super::{
    canvas::ROWS,
    draw_list::{DrawList, Pass},
};
use crate::render::{
    Target,
    stopwatch::{FrameStage, Stopwatch},
};

/// Holds caches, and buffers that are reused from frame to frame.
#[derive(Default)]
pub struct FullRenderer {
    pub list: DrawList<SampledFace>,
    lights: LightSources,
    mirrors: Mirrors,
    bloom: Bloom,
}

/// All that the bands of one frame share.
pub struct Frame<'a> {
    pass: Pass<'a>,
    list: &'a DrawList<SampledFace>,
    lighting: Lighting<'a>,
    mirrors: &'a Mirrors,
    floor: Surface,
    has_textures: bool,
    stopwatch: &'a Stopwatch,
}

impl FullRenderer {
    pub fn draw(&mut self, mut pass: Pass, target: Target) {
        let level = target.level;
        let has_textures = target.textures;
        let stopwatch = target.post_process.stopwatch;
        let mut lap = stopwatch.lap();
        pass.perspective.sample_reach = SAMPLE_REACH;
        self.list.prepare(level, &pass, has_textures);
        dispatch!(level, simd => self.lights.update(simd, &pass));
        lap.end_stage(FrameStage::Setup);

        if has_textures {
            self.mirrors.draw(level, &pass, self.list.chunks());
        }
        lap.end_stage(FrameStage::Ground);

        let frame = Frame {
            pass,
            list: &self.list,
            lighting: Lighting::new(&pass, &self.lights),
            mirrors: &self.mirrors,
            floor: Surface::of_floor(&pass, has_textures),
            has_textures,
            stopwatch,
        };
        let width = pass.perspective.width;
        let glow_bands = self.bloom.begin_frame(width, pass.perspective.height);
        let bands = target.frame.pixels.par_chunks_mut(width * ROWS);
        bands
            .zip(glow_bands)
            .with_max_len(1)
            .enumerate()
            .for_each(|(number, (pixels, glow))| {
                band::draw(level, &frame, number * ROWS, pixels, glow);
            });

        self.bloom
            .add_to(level, target.frame, pass.world.darkness, stopwatch);
    }
}
