//! Draws one band of the full picture: visibility, then shading, then what is translucent.

use std::cell::RefCell;

use fearless_simd::{Level, dispatch, prelude::*};
use fearless_simd_macros::simd;

use super::{
    Frame, blending,
    bloom::GlowBand,
    coverage::SampledPolygon,
    light_sources::Influences,
    resolve::{Resolver, TileFaces},
    samples::SampleBuffer,
    shader::{TileBuffers, TilePlace},
    sky::SkyColumn,
    surface::{SampledFace, Surface, set_up_chunk},
};
use crate::{
    render::{
        lanes::LANES,
        polygon::{
            canvas::{Canvas, with_whole_tiles},
            depth_buffer::exact_key,
            draw_list::VisibleChunk,
        },
        probe,
        stopwatch::FrameStage,
    },
    world::mesh::DepthLayer,
};

/// Any more surfaces in a band take one colour each.
const MAX_BAND_SURFACES: usize = 8192;

/// What a thread draws a band with.
#[derive(Default)]
pub struct BandBuffers {
    pub samples: SampleBuffer,
    /// These three have an entry for each tile.
    pub faces: Vec<TileFaces>,
    influences: Vec<Influences>,
    pub glows: Vec<bool>,
    surfaces: Vec<Surface>,
    pub tile: TileBuffers,
}

thread_local! {
    static BUFFERS: RefCell<BandBuffers> = RefCell::default();
}

/// `pixels` holds up to 16 rows of the frame, from row `top`.
pub fn draw(level: Level, frame: &Frame, top: usize, pixels: &mut [u32], mut glow: GlowBand) {
    with_whole_tiles(top, frame.pass.perspective.width, pixels, |canvas| {
        BUFFERS.with_borrow_mut(|buffers| {
            dispatch!(level, simd => buffers.draw(simd, frame, canvas, &mut glow));
        });
    });
}

impl BandBuffers {
    #[simd]
    fn draw<S: Simd>(&mut self, simd: S, frame: &Frame, canvas: &mut Canvas, glow: &mut GlowBand) {
        let mut lap = frame.stopwatch.lap();
        self.clear(canvas.tile_count);
        self.draw_chunks(simd, frame, canvas.top);
        lap.end_stage(FrameStage::Polygons);

        self.resolve(simd, frame, canvas);
        lap.end_stage(FrameStage::Shading);

        blending::draw(simd, frame, self, canvas);
        lap.end_stage(FrameStage::Translucent);

        glow.collect(simd, &self.glows, canvas);
        lap.end_stage(FrameStage::Bloom);
    }

    #[inline(always)]
    fn clear(&mut self, tile_count: usize) {
        self.samples.clear(tile_count);
        // The last view may have been wider, and the next may be again.
        if self.faces.len() < tile_count {
            self.faces.resize_with(tile_count, Default::default);
        }
        for faces in &mut self.faces[..tile_count] {
            faces.clear();
        }
        self.influences.resize(tile_count, Influences::default());
        self.glows.resize(tile_count, false);
        self.surfaces.clear();
        self.surfaces.reserve(MAX_BAND_SURFACES);
    }

    #[simd]
    fn draw_chunks<S: Simd>(&mut self, simd: S, frame: &Frame, top: usize) {
        for chunk in frame.list.chunks_in(top) {
            if !self.may_show(simd, chunk) {
                continue;
            }
            let setup = frame
                .list
                .chunk_setup(chunk, |setup| set_up_chunk(simd, frame, chunk, setup));
            setup.for_each_in_band(
                top,
                #[inline(always)]
                |face| self.draw_face(simd, face, top, chunk.layer),
            );
            self.samples.end_chunk();
        }
    }

    /// Occlusion culling.
    #[inline(always)]
    fn may_show<S: Simd>(&mut self, simd: S, chunk: &VisibleChunk) -> bool {
        let nearest_key = exact_key(1.0 / chunk.bounds.min_depth, chunk.layer);
        let columns = chunk.bounds.columns;
        for tile in usize::from(columns.first) / LANES..usize::from(columns.last) / LANES + 1 {
            if self.samples.may_pass(simd, tile, nearest_key) {
                return true;
            }
        }
        false
    }

    #[inline(always)]
    fn draw_face<S: Simd>(&mut self, simd: S, face: &SampledFace, top: usize, layer: DepthLayer) {
        let polygon = SampledPolygon::new(simd, &face.polygon, top, layer);
        probe::with(simd, |record| {
            // A quad is counted as two triangles, in the band where it starts.
            if usize::from(face.polygon.rows.first) >= top {
                record.counts.triangles += 2;
            }
        });

        let index = self.surfaces.len();
        let surface = face.surface.as_ref().filter(|_| index < MAX_BAND_SURFACES);
        let mut is_surface_used = false;
        for tile in polygon.tiles.clone() {
            let faces = &mut self.faces[tile];
            let Some(number) = faces.next_number() else {
                continue;
            };
            if !self.samples.may_pass(simd, tile, polygon.nearest_key) {
                continue;
            }
            let strip_bits = self.samples.draw(simd, &polygon, tile, number);
            if strip_bits == 0 {
                continue;
            }
            if surface.is_some() && faces.has_room_for_surface() {
                faces.add_surface(index as u16, strip_bits);
                is_surface_used = true;
            } else {
                faces.add_colour(face.colour);
            }
        }
        if is_surface_used {
            self.surfaces.extend(surface);
        }
    }

    #[simd]
    fn resolve<S: Simd>(&mut self, simd: S, frame: &Frame, canvas: &mut Canvas) {
        let top = canvas.top;
        let sources = frame.lighting.sources;
        sources.influences_in_band(top, &mut self.influences);
        let mut resolver = Resolver {
            frame,
            samples: &mut self.samples,
            surfaces: &self.surfaces,
            buffers: &mut self.tile,
            sky_side: SkyColumn::default(),
        };
        for (tile, &influences) in self.influences.iter().enumerate() {
            let place = TilePlace {
                tile,
                top,
                influences,
            };
            self.glows[tile] = resolver.resolve(simd, &self.faces[tile], place, canvas);
        }
    }
}
