//! Lists what one picture may show: the chunks in the view frustum, from near to far, and the translucent quads.
//!
//! A chunk's faces are set up only when a band finds that the chunk is not hidden.

use std::sync::{RwLock, RwLockReadGuard};

use fearless_simd::{Level, dispatch, prelude::*};
use fearless_simd_macros::simd;

use super::{
    DynamicGeometry, Perspective,
    bounds::{BoundsPacket, Interval, ScreenBounds},
    canvas::ROWS,
    setup::set_up_each,
    translucent::{ProjectedQuad, TranslucentQuad},
};
use crate::{
    render::{
        band_index::BandIndex,
        lanes::{LANES, set_bits},
    },
    world::{
        mesh::{Chunk, DepthLayer, Face, area_vector},
        polygon_world::PolygonWorld,
    },
};

/// A chunk's simpler level of detail, or its pose at rest, is drawn once that moves no edge by more than this many pixels.
const MAX_LOD_ERROR_PIXELS: f32 = 0.7;

/// What one picture is of.
#[derive(Clone, Copy)]
pub struct Pass<'a> {
    pub world: &'a PolygonWorld,
    pub dynamic: &'a DynamicGeometry,
    pub perspective: Perspective,
    pub content: Content,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Content {
    /// Scenery is at rest, and its shadows are polygons on the floor.
    Classic,
    /// Scenery moves, and shadows are left to the shadow maps.
    Full,
    /// As `Full`, with nothing translucent.
    Reflection,
    /// Only the sky and the skyline.
    Backdrop,
}

impl Content {
    fn shows(self, layer: DepthLayer) -> bool {
        match self {
            Self::Classic => true,
            Self::Full | Self::Reflection => layer != DepthLayer::Shadow,
            Self::Backdrop => matches!(layer, DepthLayer::Sky | DepthLayer::Skyline),
        }
    }
}

impl<'a> Pass<'a> {
    /// Chunks are numbered from the world's still ones, through its moving ones. The next number is the dynamic faces'.
    #[inline(always)]
    pub fn chunk(&self, index: usize) -> Option<&'a Chunk> {
        let world = self.world;
        match index.checked_sub(world.chunks.len()) {
            None => world.chunks.get(index),
            Some(index) => world.moving_chunks.get(index),
        }
    }

    /// Whether those of a chunk's faces that move are drawn by another chunk.
    #[inline(always)]
    pub fn hides_moving_faces(&self, chunk: &VisibleChunk) -> bool {
        self.content != Content::Classic && chunk.index < self.world.chunks.len()
    }

    /// A chunk's faces, at the level of detail that suits its distance. A moving prop's are listed in `posed`.
    pub fn faces_of(&self, visible: &VisibleChunk, posed: &'a mut Vec<Face>) -> &'a [Face] {
        let Some(chunk) = self.chunk(visible.index) else {
            return &self.dynamic.faces;
        };
        let error_metres = MAX_LOD_ERROR_PIXELS * visible.bounds.min_depth / self.perspective.focal;
        match &chunk.prop {
            Some(prop) if prop.sweep.travel_metres > error_metres => {
                posed.clear();
                posed.reserve(chunk.faces.len());
                prop.for_each_polygon(self.dynamic.seconds, |polygon| {
                    let to_eye = self.perspective.eye - polygon.corners[0];
                    if area_vector(&polygon.corners).dot(to_eye) > 0.0
                        && let Some(face) =
                            Face::still(&polygon, &self.world.light, &self.world.textures)
                    {
                        face.add_above_floor(posed);
                    }
                });
                posed
            }
            _ => chunk.faces_within(error_metres),
        }
    }
}

/// `F` is a face as one quality sets it up.
pub struct DrawList<F> {
    visible: VisibleSet,
    /// By the chunks' numbers.
    chunk_setups: Vec<RwLock<ChunkSetup<F>>>,
    frame_number: u64,
}

#[derive(Default)]
struct VisibleSet {
    /// In drawing order.
    chunks: Vec<VisibleChunk>,
    chunk_bands: BandIndex<ROWS>,
    quads: Vec<ProjectedQuad>,
    quad_bands: BandIndex<ROWS>,
    /// While culling is frozen, whether to draw each chunk.
    frozen_culling: Option<Vec<bool>>,
}

/// A chunk that is in the view frustum.
pub struct VisibleChunk {
    /// See [`Pass::chunk`].
    pub index: usize,
    pub bounds: ScreenBounds,
    pub layer: DepthLayer,
}

/// A chunk's front faces, projected and ready to rasterise.
pub struct ChunkSetup<F> {
    /// The frame that it was worked out for.
    frame_number: u64,
    /// The bands that each face crosses. They are kept apart from `faces` so that a band can scan them quickly.
    pub bands: Vec<Interval>,
    pub faces: Vec<F>,
    /// Room for [`Pass::faces_of`].
    pub posed: Vec<Face>,
}

impl<F> Default for DrawList<F> {
    fn default() -> Self {
        Self {
            visible: VisibleSet::default(),
            chunk_setups: Vec::new(),
            frame_number: 0,
        }
    }
}

impl<F> DrawList<F> {
    /// Starts a frame.
    pub fn prepare(&mut self, level: Level, pass: &Pass, has_soft_edges: bool) {
        self.frame_number += 1;
        let chunk_count = pass.world.chunks.len() + pass.world.moving_chunks.len() + 1;
        self.chunk_setups.resize_with(chunk_count, || {
            RwLock::new(ChunkSetup {
                frame_number: 0,
                bands: Vec::new(),
                faces: Vec::new(),
                posed: Vec::new(),
            })
        });

        let quads = match pass.content {
            Content::Classic | Content::Full => &pass.dynamic.translucent[..],
            Content::Reflection | Content::Backdrop => &[],
        };
        let visible = &mut self.visible;
        dispatch!(level, simd => visible.project_quads(simd, quads, &pass.perspective, has_soft_edges));
        dispatch!(level, simd => visible.cull_and_sort_chunks(simd, pass));
    }

    pub fn chunks(&self) -> &[VisibleChunk] {
        &self.visible.chunks
    }

    /// The chunks that cross the band which starts at row `top`, in drawing order.
    #[inline(always)]
    pub fn chunks_in(&self, top: usize) -> impl Iterator<Item = &VisibleChunk> {
        let indices = self.visible.chunk_bands.items_in(top);
        indices.map(|index| &self.visible.chunks[index])
    }

    /// Likewise, the translucent quads.
    #[inline(always)]
    pub(super) fn quads_in(&self, top: usize) -> impl Iterator<Item = &ProjectedQuad> {
        let indices = self.visible.quad_bands.items_in(top);
        indices.map(|index| &self.visible.quads[index])
    }

    /// A chunk's setup for this frame. The first band to ask has `set_up` fill it, and any other spins until then.
    pub fn chunk_setup(
        &self,
        chunk: &VisibleChunk,
        set_up: impl Fn(&mut ChunkSetup<F>),
    ) -> RwLockReadGuard<'_, ChunkSetup<F>> {
        let lock = &self.chunk_setups[chunk.index];
        loop {
            let setup = lock.read().expect("another band panicked");
            if setup.frame_number == self.frame_number {
                return setup;
            }
            drop(setup);

            // Never wait to write: the band that won will go on to hold the lock for reading.
            if let Ok(mut setup) = lock.try_write()
                && setup.frame_number != self.frame_number
            {
                setup.frame_number = self.frame_number;
                setup.bands.clear();
                setup.faces.clear();
                set_up(&mut setup);
            }
        }
    }

    /// From now on, lists only the chunks that were drawn in the last frame.
    pub fn freeze_culling(&mut self) {
        let was_drawn = |setup: &RwLock<ChunkSetup<F>>| {
            setup
                .read()
                .is_ok_and(|setup| setup.frame_number == self.frame_number)
        };
        self.visible.frozen_culling = Some(self.chunk_setups.iter().map(was_drawn).collect());
    }

    pub fn unfreeze_culling(&mut self) {
        self.visible.frozen_culling = None;
    }
}

impl<F> ChunkSetup<F> {
    /// Visits the faces that cross the band which starts at row `top`.
    #[inline(always)]
    pub fn for_each_in_band(&self, top: usize, mut visit: impl FnMut(&F)) {
        const GROUP: usize = u64::BITS as usize;
        let band = (top / ROWS) as u16;
        for (bands, faces) in self.bands.chunks(GROUP).zip(self.faces.chunks(GROUP)) {
            // Testing a group of faces before drawing any of them avoids a mispredicted branch at each.
            let mut faces_in_band = 0_u64;
            for (index, bands) in bands.iter().enumerate() {
                faces_in_band |= u64::from(bands.contains(band)) << index;
            }
            for index in set_bits(faces_in_band) {
                visit(&faces[index]);
            }
        }
    }
}

impl VisibleSet {
    #[simd]
    fn project_quads<S: Simd>(
        &mut self,
        simd: S,
        quads: &[TranslucentQuad],
        perspective: &Perspective,
        has_soft_edges: bool,
    ) {
        self.quads.clear();
        set_up_each(
            simd,
            perspective,
            quads,
            |quad| {
                (
                    &quad.corners,
                    area_vector(&quad.corners).normalize_or_zero(),
                )
            },
            #[inline(always)]
            |quad, polygon| {
                let projected = ProjectedQuad::new(quad, polygon, perspective, has_soft_edges);
                self.quads.push(projected);
            },
        );
        let rows = self.quads.iter().map(ProjectedQuad::rows);
        self.quad_bands.build(perspective.height, rows);
    }

    /// Lists the chunks in the view frustum, by layer and then from near to far, which is the order that hides most.
    #[simd]
    fn cull_and_sort_chunks<S: Simd>(&mut self, simd: S, pass: &Pass) {
        let Pass {
            world, perspective, ..
        } = pass;
        self.chunks.clear();
        self.add_visible(simd, pass, &world.chunks, 0);
        if matches!(pass.content, Content::Full | Content::Reflection) {
            self.add_visible(simd, pass, &world.moving_chunks, world.chunks.len());
        }
        self.chunks.sort_unstable_by_key(|chunk| {
            (chunk.layer, chunk.bounds.min_depth.to_bits(), chunk.index)
        });

        // The dynamic faces come first, and are never culled.
        if pass.content.shows(DepthLayer::Solid) {
            let dynamic = VisibleChunk {
                index: world.chunks.len() + world.moving_chunks.len(),
                bounds: ScreenBounds::whole_frame(perspective),
                layer: DepthLayer::Solid,
            };
            self.chunks.insert(0, dynamic);
        }
        if let Some(is_drawn) = &self.frozen_culling {
            self.chunks.retain(|chunk| is_drawn[chunk.index]);
        }
        let rows = self.chunks.iter().map(|chunk| chunk.bounds.rows.range());
        self.chunk_bands.build(perspective.height, rows);
    }

    /// `first_index` is the number of the first of the chunks.
    #[simd]
    fn add_visible<S: Simd>(&mut self, simd: S, pass: &Pass, chunks: &[Chunk], first_index: usize) {
        for (first, chunks) in (first_index..).step_by(LANES).zip(chunks.chunks(LANES)) {
            let bounds = BoundsPacket::of_chunks(simd, &pass.perspective, chunks);
            for lane in set_bits(bounds.visible_lanes()).take_while(|&lane| lane < chunks.len()) {
                let layer = chunks[lane].layer;
                if pass.content.shows(layer) {
                    self.chunks.push(VisibleChunk {
                        index: first + lane,
                        bounds: bounds.lane(lane),
                        layer,
                    });
                }
            }
        }
    }
}
