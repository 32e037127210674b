//! The polygon renderer.
//!
//! The frame is drawn in bands of 16 rows, each finished while it is in the cache. A band first
//! settles which polygon owns each pixel, from near chunks to far ones, and skips the chunks that
//! are already hidden. Then it textures each pixel once, and lays the see-through things on top.

mod lens;
mod outline;
mod plan;
mod sky;
mod spans;
mod surface;
mod veil;
mod visibility;

use std::{cell::RefCell, sync::RwLock};

use bevy::math::{Vec2, Vec3};
use fearless_simd::{dispatch, prelude::*};
use fearless_simd_macros::simd;
use rayon::prelude::*;

pub use self::veil::Veil;
use self::{
    lens::{Bounds, Lens},
    outline::Outline,
    spans::{Scratch, Shader},
    surface::{Surface, Surfacer},
    veil::PlacedVeil,
    visibility::{Band, ROWS},
};
use super::{Darkroom, Target, probe, stopwatch};
use crate::{
    scene::camera::Camera,
    world::{
        mesh::{Face, Layer},
        stage::Stage,
    },
};

/// A chunk is drawn more simply once that moves no edge by more than this many pixels.
const DISTANT_PIXELS: f32 = 0.7;

/// What moves: solid faces, and see-through quads in the order that they are laid.
#[derive(Default)]
pub struct Cast {
    pub faces: Vec<Face>,
    pub veils: Vec<([Vec3; 4], Veil)>,
}

impl Cast {
    pub fn clear(&mut self) {
        self.faces.clear();
        self.veils.clear();
    }
}

/// Working space that lasts from frame to frame.
#[derive(Default)]
pub struct Polygons {
    in_view: Vec<InView>,
    /// One for each chunk of the stage, and a last one for the cast.
    batches: Vec<RwLock<Batch>>,
    veils: Vec<PlacedVeil>,
    frame_number: u64,
    /// Whether to draw each chunk, while culling is frozen.
    pub frozen: Option<Vec<bool>>,
}

struct InView {
    batch: usize,
    bounds: Bounds,
    layer: Layer,
}

/// A chunk's faces as they fall on the frame, worked out by the first band that can see it.
#[derive(Default)]
struct Batch {
    frame_number: u64,
    /// The first and last band of each face.
    bands: Vec<[u16; 2]>,
    faces: Vec<(Outline, Surface)>,
}

/// All that the bands of one frame share.
struct Job<'a> {
    polygons: &'a Polygons,
    stage: &'a Stage,
    cast: &'a Cast,
    lens: Lens,
    surfacer: Surfacer<'a>,
    shader: Shader<'a>,
    darkroom: Darkroom<'a>,
}

thread_local! {
    static BAND: RefCell<(Band, Scratch)> = RefCell::default();
}

impl Polygons {
    pub fn draw(&mut self, stage: &Stage, cast: &Cast, camera: &Camera, target: Target) {
        let (width, height) = (target.frame.width, target.frame.height);
        let middle = Vec2::new(width as f32 * target.centre, height as f32 / 2.0) - 0.5;
        self.draw_through(stage, cast, camera, camera.focal_length(width, height), middle, target);
    }

    /// As [`Self::draw`], with any focal length, and the camera looking straight at any pixel.
    pub fn draw_through(
        &mut self,
        stage: &Stage,
        cast: &Cast,
        camera: &Camera,
        focal: f32,
        middle: Vec2,
        target: Target,
    ) {
        let (width, level, mut lap) = (target.frame.width, target.level, target.darkroom.stopwatch.lap());
        let lens = Lens::new(camera, focal, middle, width, target.frame.height);
        self.frame_number += 1;
        self.cull(stage, &lens);
        self.veils.clear();
        self.veils.extend(cast.veils.iter().filter_map(|(corners, veil)| veil.place(corners, &lens, target.textures)));
        let surfacer = Surfacer::new(stage, target.textures);
        let job = Job {
            polygons: self,
            stage,
            cast,
            lens,
            surfacer,
            shader: Shader::new(stage, &lens, &surfacer),
            darkroom: target.darkroom,
        };
        lap.mark(stopwatch::Stage::Setup);
        target.frame.pixels.par_chunks_mut(width * ROWS).with_max_len(1).enumerate().for_each(|(number, pixels)| {
            BAND.with_borrow_mut(|band| dispatch!(level, simd => draw_band(simd, &job, band, number, pixels)));
        });
    }

    /// From now on, draws only the chunks that were drawn in the last frame.
    pub fn freeze(&mut self) {
        let was_drawn = |batch: &RwLock<Batch>| batch.read().is_ok_and(|batch| batch.frame_number == self.frame_number);
        self.frozen = Some(self.batches.iter().map(was_drawn).collect());
    }

    /// Lists the chunks in view, in the order that hides the most.
    fn cull(&mut self, stage: &Stage, lens: &Lens) {
        self.batches.resize_with(stage.chunks.len() + 1, RwLock::default);
        self.in_view.clear();
        self.in_view.push(InView { batch: stage.chunks.len(), bounds: lens.whole_frame(), layer: Layer::Solid });
        for (batch, chunk) in
            stage.chunks.iter().enumerate().filter(|(batch, _)| self.frozen.as_ref().is_none_or(|drawn| drawn[*batch]))
        {
            let bounds = lens.for_layer(chunk.layer).bound_box(chunk.min, chunk.max);
            self.in_view.extend(bounds.map(|bounds| InView { batch, bounds, layer: chunk.layer }));
        }
        self.in_view[1..].sort_unstable_by_key(|entry| (entry.layer, entry.bounds.nearest.to_bits(), entry.batch));
    }
}

impl Job<'_> {
    fn fill_batch(&self, entry: &InView, batch: &mut Batch) {
        let faces = match self.stage.chunks.get(entry.batch) {
            None => &self.cast.faces,
            Some(chunk) => match &chunk.distant {
                Some((faces, error)) if error * self.lens.focal < DISTANT_PIXELS * entry.bounds.nearest => faces,
                _ => &chunk.faces,
            },
        };
        let lens = self.lens.for_layer(entry.layer);
        batch.frame_number = self.polygons.frame_number;
        batch.bands.clear();
        batch.faces.clear();
        for face in faces {
            if let Some(outline) = Outline::new(&face.corners, face.normal, &lens) {
                batch.bands.push(outline.rows.map(|row| row / ROWS as u16));
                batch.faces.push((outline, self.surfacer.surface(face, &outline, &lens, entry.layer)));
            }
        }
    }

    fn batch(&self, entry: &InView) -> std::sync::RwLockReadGuard<'_, Batch> {
        const POISONED: &str = "another band panicked";
        let lock = &self.polygons.batches[entry.batch];
        loop {
            let batch = lock.read().expect(POISONED);
            if batch.frame_number == self.polygons.frame_number {
                return batch;
            }
            drop(batch);
            // Never wait to write: the band that won will go on to hold the lock for reading.
            if let Ok(mut batch) = lock.try_write()
                && batch.frame_number != self.polygons.frame_number
            {
                self.fill_batch(entry, &mut batch);
            }
        }
    }
}

#[simd]
fn draw_band<S: Simd>(simd: S, job: &Job, (band, scratch): &mut (Band, Scratch), number: usize, pixels: &mut [u32]) {
    let (width, mut lap) = (job.lens.width, job.darkroom.stopwatch.lap());
    band.reset(simd, width, number * ROWS, pixels.len() / width);
    settle_visibility(simd, job, band);
    lap.mark(stopwatch::Stage::Visibility);
    probe::with(simd, |record| band.report(record, &job.lens));
    job.shader.shade_band(simd, band, scratch, pixels);
    lap.mark(stopwatch::Stage::Texturing);
    lay_veils(simd, &job.polygons.veils, band, pixels);
    lap.mark(stopwatch::Stage::Veils);
    for (row, pixels) in pixels.chunks_exact_mut(width).enumerate() {
        job.darkroom.reducer.reduce(simd, pixels, band.top + row);
    }
    lap.mark(stopwatch::Stage::Colours);
}

#[simd]
fn settle_visibility<S: Simd>(simd: S, job: &Job, band: &mut Band) {
    let number = (band.top / ROWS) as u16;
    for entry in &job.polygons.in_view {
        if band.can_see(simd, &entry.bounds, entry.layer) {
            let batch = job.batch(entry);
            for (bands, faces) in batch.bands.chunks(64).zip(batch.faces.chunks(64)) {
                // Testing all of them before drawing any saves a wrong guess at each.
                let mut here = 0_u64;
                for (index, &[first, last]) in bands.iter().enumerate() {
                    here |= u64::from(number.wrapping_sub(first) <= last - first) << index;
                }
                while here != 0 {
                    let (outline, surface) = &faces[here.trailing_zeros() as usize];
                    band.add(simd, outline, surface, entry.layer);
                    probe::with(simd, |record| {
                        band.own_by(entry.batch);
                        record.counts.triangles += if outline.rows[0] / ROWS as u16 == number { 2 } else { 0 };
                    });
                    here &= here - 1;
                }
            }
        }
    }
}

#[simd]
fn lay_veils<S: Simd>(simd: S, veils: &[PlacedVeil], band: &mut Band, pixels: &mut [u32]) {
    for veil in veils {
        veil.lay(simd, band, pixels);
    }
}
