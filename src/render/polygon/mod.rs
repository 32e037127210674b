//! The polygon renderer: a tile-based rasteriser with a hierarchical depth buffer.
//!
//! The world is a list of chunks of faces. Those in the view frustum are sorted from near to far. The frame is then
//! drawn in bands of 16 rows, which threads share out, and each band is finished while it is in the cache:
//!
//! 1. Chunks that the band's depth buffer already hides are skipped (`depth_buffer`).
//! 2. The first band to need a chunk projects its faces (`setup`) and works out how to colour them (`shading`).
//! 3. Each face is depth-tested in tiles of 16 by 16 pixels, and painted only where it passes (`texturing`).
//! 4. The floor and the sky fill what is left (`sky`), and translucent quads are blended on top (`translucent`).
//!
//! `band` runs those steps.

mod band;
mod bounds;
mod canvas;
mod depth_buffer;
mod footprint;
mod perspective;
mod setup;
mod shading;
mod sky;
mod texturing;
mod translucent;

use std::sync::{RwLock, RwLockReadGuard};

use bevy::math::Vec2;
use fearless_simd::{dispatch, prelude::*};
use fearless_simd_macros::simd;
use rayon::prelude::*;

use self::{
    bounds::{BoundsPacket, Interval, ScreenBounds},
    canvas::ROWS,
    setup::{PolygonSetup, set_up_each},
    shading::{Shading, ShadingSetup, TextureMapping},
    translucent::ProjectedQuad,
};
pub use self::{perspective::Perspective, translucent::TranslucentQuad};
use super::{
    PostProcess, Target,
    band_index::BandIndex,
    lanes::{LANES, set_bits},
    stopwatch,
};
use crate::{
    scene::camera::Camera,
    world::{
        mesh::{DepthLayer, Face, LowDetail, area_vector},
        polygon_world::PolygonWorld,
    },
};

/// A chunk's simpler level of detail is drawn once it moves no edge by more than this many pixels.
const MAX_LOD_ERROR_PIXELS: f32 = 0.7;

/// What moves, and so is listed afresh for each frame.
#[derive(Default)]
pub struct DynamicGeometry {
    pub faces: Vec<Face>,
    /// Blended in this order.
    pub translucent: Vec<TranslucentQuad>,
}

impl DynamicGeometry {
    pub fn clear(&mut self) {
        self.faces.clear();
        self.translucent.clear();
    }
}

/// Holds buffers that are reused from frame to frame.
#[derive(Default)]
pub struct PolygonRenderer {
    /// In drawing order.
    visible_chunks: Vec<VisibleChunk>,
    chunk_bands: BandIndex<ROWS>,
    /// One for each chunk of the world, and a last one for the dynamic faces.
    chunk_setups: Vec<RwLock<ChunkSetup>>,
    translucent: Vec<ProjectedQuad>,
    translucent_bands: BandIndex<ROWS>,
    frame_number: u64,
    /// While culling is frozen, whether to draw each chunk.
    frozen_culling: Option<Vec<bool>>,
}

/// A chunk that is in the view frustum.
struct VisibleChunk {
    /// Into `chunk_setups`.
    index: usize,
    bounds: ScreenBounds,
    layer: DepthLayer,
}

/// A chunk's front faces, projected and ready to rasterise.
#[derive(Default)]
struct ChunkSetup {
    /// The frame that it was worked out for.
    frame_number: u64,
    /// The bands that each face crosses. They are kept apart from `faces` so that a band can scan them quickly.
    bands: Vec<Interval>,
    faces: Vec<FaceSetup>,
}

struct FaceSetup {
    polygon: PolygonSetup,
    shading: Shading,
}

/// All that the bands of one frame share.
struct FrameContext<'a> {
    renderer: &'a PolygonRenderer,
    world: &'a PolygonWorld,
    dynamic: &'a DynamicGeometry,
    perspective: Perspective,
    shading_setup: ShadingSetup<'a>,
    sunlit_floor: TextureMapping,
    shaded_floor: TextureMapping,
    post_process: PostProcess<'a>,
}

impl PolygonRenderer {
    pub fn draw(
        &mut self,
        world: &PolygonWorld,
        dynamic: &DynamicGeometry,
        camera: &Camera,
        target: Target,
    ) {
        let width = target.frame.width;
        let height = target.frame.height;
        let focal = camera.focal_length(width, height);
        let principal_point = Vec2::new(width as f32 * target.centre, height as f32 / 2.0) - 0.5;
        let perspective = Perspective::new(camera, focal, principal_point, width, height);
        self.draw_through(world, dynamic, perspective, target);
    }

    /// As [`Self::draw`], through any perspective that has the frame's size.
    pub fn draw_through(
        &mut self,
        world: &PolygonWorld,
        dynamic: &DynamicGeometry,
        perspective: Perspective,
        target: Target,
    ) {
        let mut lap = target.post_process.stopwatch.lap();
        let level = target.level;
        self.frame_number += 1;
        dispatch!(level, simd => self.project_translucent(simd, dynamic, &perspective, target.textures));
        dispatch!(level, simd => self.cull_and_sort_chunks(simd, world, &perspective));

        let shading_setup = ShadingSetup::new(world, target.textures);
        let [sunlit_floor, shaded_floor] = &world.floor;
        let context = FrameContext {
            renderer: self,
            world,
            dynamic,
            perspective,
            shading_setup,
            sunlit_floor: shading_setup.floor(sunlit_floor, &perspective),
            shaded_floor: shading_setup.floor(shaded_floor, &perspective),
            post_process: target.post_process,
        };
        lap.end_stage(stopwatch::FrameStage::Setup);

        let bands = target.frame.pixels.par_chunks_mut(perspective.width * ROWS);
        bands
            .with_max_len(1)
            .enumerate()
            .for_each(|(number, pixels)| band::draw(level, &context, number * ROWS, pixels));
    }

    /// From now on, draws only the chunks that were drawn in the last frame.
    pub fn freeze_culling(&mut self) {
        let was_drawn = |setup: &RwLock<ChunkSetup>| {
            setup
                .read()
                .is_ok_and(|setup| setup.frame_number == self.frame_number)
        };
        self.frozen_culling = Some(self.chunk_setups.iter().map(was_drawn).collect());
    }

    pub fn unfreeze_culling(&mut self) {
        self.frozen_culling = None;
    }

    #[simd]
    fn project_translucent<S: Simd>(
        &mut self,
        simd: S,
        dynamic: &DynamicGeometry,
        perspective: &Perspective,
        has_soft_edges: bool,
    ) {
        self.translucent.clear();
        set_up_each(
            simd,
            perspective,
            &dynamic.translucent,
            |quad| {
                (
                    &quad.corners,
                    area_vector(&quad.corners).normalize_or_zero(),
                )
            },
            #[inline(always)]
            |quad, polygon| {
                let projected = ProjectedQuad::new(quad, polygon, perspective, has_soft_edges);
                self.translucent.push(projected);
            },
        );
        let rows = self.translucent.iter().map(ProjectedQuad::rows);
        self.translucent_bands.build(perspective.height, rows);
    }

    /// Lists the chunks in the view frustum, by layer and then from near to far, which is the order that hides most.
    #[simd]
    fn cull_and_sort_chunks<S: Simd>(
        &mut self,
        simd: S,
        world: &PolygonWorld,
        perspective: &Perspective,
    ) {
        self.chunk_setups
            .resize_with(world.chunks.len() + 1, RwLock::default);
        self.visible_chunks.clear();

        // The dynamic faces come first, and are never culled.
        self.visible_chunks.push(VisibleChunk {
            index: world.chunks.len(),
            bounds: ScreenBounds::whole_frame(perspective),
            layer: DepthLayer::Solid,
        });
        for (first, chunks) in (0..).step_by(LANES).zip(world.chunks.chunks(LANES)) {
            let bounds = BoundsPacket::of_chunks(simd, perspective, chunks);
            for lane in set_bits(bounds.visible_lanes()).take_while(|&lane| lane < chunks.len()) {
                self.visible_chunks.push(VisibleChunk {
                    index: first + lane,
                    bounds: bounds.lane(lane),
                    layer: chunks[lane].layer,
                });
            }
        }

        if let Some(is_drawn) = &self.frozen_culling {
            self.visible_chunks.retain(|chunk| is_drawn[chunk.index]);
        }
        self.visible_chunks[1..].sort_unstable_by_key(|chunk| {
            (chunk.layer, chunk.bounds.min_depth.to_bits(), chunk.index)
        });
        let rows = self
            .visible_chunks
            .iter()
            .map(|chunk| chunk.bounds.rows.range());
        self.chunk_bands.build(perspective.height, rows);
    }
}

impl FrameContext<'_> {
    /// A chunk's setup for this frame. The first band to ask for it works it out, and any other spins until then.
    fn chunk_setup<S: Simd>(
        &self,
        simd: S,
        chunk: &VisibleChunk,
    ) -> RwLockReadGuard<'_, ChunkSetup> {
        let lock = &self.renderer.chunk_setups[chunk.index];
        loop {
            let setup = lock.read().expect("another band panicked");
            if setup.frame_number == self.renderer.frame_number {
                return setup;
            }
            drop(setup);

            // Never wait to write: the band that won will go on to hold the lock for reading.
            if let Ok(mut setup) = lock.try_write()
                && setup.frame_number != self.renderer.frame_number
            {
                self.set_up_chunk(simd, chunk, &mut setup);
            }
        }
    }

    #[simd]
    fn set_up_chunk<S: Simd>(&self, simd: S, chunk: &VisibleChunk, setup: &mut ChunkSetup) {
        let perspective = self.perspective.for_layer(chunk.layer);
        setup.frame_number = self.renderer.frame_number;
        setup.bands.clear();
        setup.faces.clear();
        set_up_each(
            simd,
            &perspective,
            self.faces_of(chunk),
            |face| (&face.corners, face.normal),
            #[inline(always)]
            |face, polygon| {
                let shading = self
                    .shading_setup
                    .face(face, &polygon, &perspective, chunk.layer);
                setup.bands.push(polygon.rows.bands());
                setup.faces.push(FaceSetup { polygon, shading });
            },
        );
    }

    /// A chunk's faces, at the level of detail that suits its distance.
    #[inline(always)]
    fn faces_of(&self, visible: &VisibleChunk) -> &[Face] {
        let Some(chunk) = self.world.chunks.get(visible.index) else {
            return &self.dynamic.faces;
        };
        if let Some(LowDetail {
            faces: simpler_faces,
            error_metres,
        }) = &chunk.distant
            && error_metres * self.perspective.focal
                < MAX_LOD_ERROR_PIXELS * visible.bounds.min_depth
        {
            return simpler_faces;
        }
        &chunk.faces
    }
}
