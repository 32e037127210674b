//! The polygon renderer.
//!
//! The frame is drawn in bands of 16 rows, each finished while it is in the cache. A band takes the chunks from
//! near to far, and skips those that are already hidden. Each polygon is drawn in tiles of 16 by 16, and textured
//! only where it is nearest. The floor and the sky fill what is left, and see-through things are laid on top.

mod band;
mod canvas;
mod lens;
mod outline;
mod shading;
mod sky;
mod surface;
mod survey;
mod veil;
mod visibility;

use std::sync::RwLock;

use bevy::math::{Vec2, Vec3};
use fearless_simd::{dispatch, prelude::*};
use fearless_simd_macros::simd;
use rayon::prelude::*;

pub use self::veil::Veil;
use self::{
    canvas::ROWS,
    lens::{Bounds, Lens},
    outline::{Outline, outline_each},
    surface::{Surface, Surfacer, Textured},
    veil::PlacedVeil,
};
use super::{
    Darkroom, Target,
    lanes::{LANES, set_bits},
    stopwatch,
};
use crate::{
    scene::camera::Camera,
    world::{
        mesh::{Face, Layer, area_vector},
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
    /// In the sun, and in shadow.
    floor: [Textured; 2],
    darkroom: Darkroom<'a>,
}

impl Polygons {
    pub fn draw(&mut self, stage: &Stage, cast: &Cast, camera: &Camera, target: Target) {
        let (width, height) = (target.frame.width, target.frame.height);
        let middle = Vec2::new(width as f32 * target.centre, height as f32 / 2.0) - 0.5;
        self.draw_through(
            stage,
            cast,
            camera,
            camera.focal_length(width, height),
            middle,
            target,
        );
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
        let (width, level, mut lap) = (
            target.frame.width,
            target.level,
            target.darkroom.stopwatch.lap(),
        );
        let lens = Lens::new(camera, focal, middle, width, target.frame.height);
        self.frame_number += 1;
        dispatch!(level, simd => self.prepare(simd, stage, cast, &lens, target.textures));
        let surfacer = Surfacer::new(stage, target.textures);
        let job = Job {
            polygons: self,
            stage,
            cast,
            lens,
            surfacer,
            floor: stage
                .floor
                .each_ref()
                .map(|face| surfacer.floor(face, &lens)),
            darkroom: target.darkroom,
        };
        lap.mark(stopwatch::Stage::Setup);
        target
            .frame
            .pixels
            .par_chunks_mut(width * ROWS)
            .with_max_len(1)
            .enumerate()
            .for_each(|(number, pixels)| {
                band::draw(level, &job, number * ROWS, pixels);
            });
    }

    /// From now on, draws only the chunks that were drawn in the last frame.
    pub fn freeze(&mut self) {
        let was_drawn = |batch: &RwLock<Batch>| {
            batch
                .read()
                .is_ok_and(|batch| batch.frame_number == self.frame_number)
        };
        self.frozen = Some(self.batches.iter().map(was_drawn).collect());
    }

    /// Lists the veils in view, and the chunks in the order that hides the most.
    #[simd]
    fn prepare<S: Simd>(
        &mut self,
        simd: S,
        stage: &Stage,
        cast: &Cast,
        lens: &Lens,
        textures: bool,
    ) {
        self.veils.clear();
        outline_each(
            simd,
            lens,
            &cast.veils,
            |(corners, _)| (corners, area_vector(corners).normalize_or_zero()),
            |(corners, veil), outline| {
                self.veils
                    .push(veil.place(corners, outline, lens, textures))
            },
        );
        self.batches
            .resize_with(stage.chunks.len() + 1, RwLock::default);
        self.in_view.clear();
        self.in_view.push(InView {
            batch: stage.chunks.len(),
            bounds: lens.whole_frame(),
            layer: Layer::Solid,
        });
        for (first, chunks) in (0..).step_by(LANES).zip(stage.chunks.chunks(LANES)) {
            let extents = lens.bound_boxes(simd, chunks);
            for lane in set_bits(extents.seen()).take_while(|&lane| lane < chunks.len()) {
                self.in_view.push(InView {
                    batch: first + lane,
                    bounds: extents.of(lane),
                    layer: chunks[lane].layer,
                });
            }
        }
        self.frozen
            .as_ref()
            .inspect(|drawn| self.in_view.retain(|entry| drawn[entry.batch]));
        self.in_view[1..].sort_unstable_by_key(|entry| {
            (entry.layer, entry.bounds.nearest.to_bits(), entry.batch)
        });
    }
}

impl Job<'_> {
    #[simd]
    fn fill_batch<S: Simd>(&self, simd: S, entry: &InView, batch: &mut Batch) {
        let faces = match self.stage.chunks.get(entry.batch) {
            None => &self.cast.faces,
            Some(chunk) => match &chunk.distant {
                Some((faces, error))
                    if error * self.lens.focal < DISTANT_PIXELS * entry.bounds.nearest =>
                {
                    faces
                }
                _ => &chunk.faces,
            },
        };
        let lens = self.lens.for_layer(entry.layer);
        batch.frame_number = self.polygons.frame_number;
        batch.bands.clear();
        batch.faces.clear();
        outline_each(
            simd,
            &lens,
            faces,
            |face| (&face.corners, face.normal),
            #[inline(always)]
            |face, outline| {
                batch.bands.push(outline.rows.map(|row| row / ROWS as u16));
                batch.faces.push((
                    outline,
                    self.surfacer.surface(face, &outline, &lens, entry.layer),
                ));
            },
        );
    }

    fn batch<S: Simd>(&self, simd: S, entry: &InView) -> std::sync::RwLockReadGuard<'_, Batch> {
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
                self.fill_batch(simd, entry, &mut batch);
            }
        }
    }
}
