//! Draws one band of the frame: solid polygons from near to far, then the background, then translucent quads.

use std::cell::RefCell;

use fearless_simd::{Level, dispatch, prelude::*};
use fearless_simd_macros::simd;

use super::{
    FaceSetup, FrameContext, VisibleChunk,
    canvas::{Canvas, ROWS, TileMaskList},
    depth_buffer::{BandPolygon, DepthBuffer},
    perspective::{ScreenPlane, along_row},
    shading::Shading,
    sky,
    texturing::{self, TileTexels},
};
use crate::{
    render::{
        lanes::{Floats, LANES, Stencil, Words, bits, set_bits},
        probe,
        stopwatch::FrameStage,
    },
    scene::overlay::Overlay,
    world::mesh::DepthLayer,
};

/// What a thread draws a band with.
#[derive(Default)]
struct BandBuffers {
    depths: DepthBuffer,
    /// For each textured polygon in turn, and then for the sky.
    masks: TileMaskList,
    sunlit_floor_masks: TileMaskList,
    shaded_floor_masks: TileMaskList,
    texels: TileTexels,
}

thread_local! {
    static BUFFERS: RefCell<BandBuffers> = RefCell::default();
    /// A band that is not a whole number of tiles is drawn here, and then copied to the frame.
    static PADDED_PIXELS: RefCell<Vec<u32>> = RefCell::default();
}

/// `pixels` holds up to 16 rows of the frame, from row `top`.
pub(super) fn draw(level: Level, context: &FrameContext, top: usize, pixels: &mut [u32]) {
    BUFFERS.with_borrow_mut(|buffers| {
        PADDED_PIXELS.with_borrow_mut(|padded| {
            dispatch!(level, simd => draw_band(simd, context, buffers, top, pixels, padded));
        });
    });
}

#[simd]
fn draw_band<S: Simd>(
    simd: S,
    context: &FrameContext,
    buffers: &mut BandBuffers,
    top: usize,
    pixels: &mut [u32],
    padded: &mut Vec<u32>,
) {
    let mut lap = context.post_process.stopwatch.lap();
    let width = context.perspective.width;
    let padded_width = width.next_multiple_of(LANES);
    let is_whole_tiles = pixels.len() == padded_width * ROWS;
    padded.resize(padded_width * ROWS, 0);
    let mut canvas = Canvas::new(top, if is_whole_tiles { pixels } else { padded });
    buffers.depths.clear(canvas.tile_count);
    buffers.masks.make_room(canvas.tile_count);
    buffers.sunlit_floor_masks.make_room(canvas.tile_count);
    buffers.shaded_floor_masks.make_room(canvas.tile_count);

    draw_chunks(simd, context, buffers, &mut canvas);
    lap.end_stage(FrameStage::Polygons);

    draw_background(simd, context, buffers, &mut canvas);
    lap.end_stage(FrameStage::Ground);

    draw_translucent(simd, context, buffers, &mut canvas);
    lap.end_stage(FrameStage::Translucent);

    if !is_whole_tiles {
        for (row, drawn) in pixels
            .chunks_exact_mut(width)
            .zip(padded.chunks_exact(padded_width))
        {
            row.copy_from_slice(&drawn[..width]);
        }
    }
    context.post_process.reduce_band(simd, top, width, pixels);
    lap.end_stage(FrameStage::Colours);
}

#[simd]
fn draw_chunks<S: Simd>(
    simd: S,
    context: &FrameContext,
    buffers: &mut BandBuffers,
    canvas: &mut Canvas,
) {
    const GROUP: usize = u64::BITS as usize;
    let band = (canvas.top / ROWS) as u16;
    for index in context.renderer.chunk_bands.items_in(canvas.top) {
        let chunk = &context.renderer.visible_chunks[index];
        if !buffers
            .depths
            .may_show(simd, canvas.top, &chunk.bounds, chunk.layer)
        {
            continue;
        }
        let setup = context.chunk_setup(simd, chunk);
        for (bands, faces) in setup.bands.chunks(GROUP).zip(setup.faces.chunks(GROUP)) {
            // Testing a group of faces before drawing any of them avoids a mispredicted branch at each.
            let mut faces_in_band = 0_u64;
            for (index, bands) in bands.iter().enumerate() {
                faces_in_band |= u64::from(bands.contains(band)) << index;
            }
            for index in set_bits(faces_in_band) {
                draw_face(simd, context, buffers, chunk, &faces[index], canvas);
            }
        }
    }
}

/// A flat colour is painted as each tile is tested. A texture is painted once all the tiles have been.
#[inline(always)]
fn draw_face<S: Simd>(
    simd: S,
    context: &FrameContext,
    buffers: &mut BandBuffers,
    chunk: &VisibleChunk,
    face: &FaceSetup,
    canvas: &mut Canvas,
) {
    let top = canvas.top;
    let polygon = BandPolygon::new(simd, &face.polygon, top, chunk.layer);
    probe::with(simd, |record| {
        // A quad is counted as two triangles, in the band where it starts.
        if usize::from(face.polygon.rows.first) >= top {
            record.counts.triangles += 2;
        }
    });

    if polygon.is_empty() {
        return;
    }

    for tile in polygon.tiles.clone() {
        if !buffers.depths.may_pass(simd, tile, polygon.nearest_key) {
            continue;
        }
        let passed = buffers.depths.test_and_write(simd, &polygon, tile);
        // A shadow only leaves its key, by which the floor is painted darker there.
        if chunk.layer == DepthLayer::Shadow {
            continue;
        }
        match face.shading {
            Shading::Flat(colour) => {
                let paint = Words::splat(simd, colour.0);
                canvas.paint(
                    simd,
                    tile,
                    polygon.rows.clone(),
                    passed,
                    #[inline(always)]
                    |_, _| paint,
                );
            }
            Shading::Textured(_) => buffers.masks.add(tile, passed),
        }
        probe_face(simd, chunk, face, tile, top, passed);
    }

    if let Shading::Textured(mapping) = &face.shading
        && let masks @ [_, ..] = buffers.masks.take()
    {
        texturing::paint(
            simd,
            context.world,
            mapping,
            masks,
            &mut buffers.texels,
            canvas,
        );
    }
}

/// Paints the sky and the floor wherever no polygon has been painted.
#[simd]
fn draw_background<S: Simd>(
    simd: S,
    context: &FrameContext,
    buffers: &mut BandBuffers,
    canvas: &mut Canvas,
) {
    let BandBuffers {
        depths,
        masks: sky_masks,
        sunlit_floor_masks,
        shaded_floor_masks,
        texels,
    } = buffers;
    let floor = context.sunlit_floor.inverse_depth;
    for tile in 0..canvas.tile_count {
        if let Some(background) = depths.background(simd, tile) {
            let first_row = along_row(simd, floor, tile, canvas.top);
            let below_horizon = Stencil::where_positive(simd, first_row, floor.y);
            sky_masks.add(tile, Stencil(background.unshaded.0 & !below_horizon.0));
            sunlit_floor_masks.add(tile, Stencil(background.unshaded.0 & below_horizon.0));
            shaded_floor_masks.add(tile, background.shaded);
        }
        if probe::is_on(simd) {
            probe_depths(simd, depths, floor, tile, canvas.top);
        }
    }

    let world = context.world;
    sky::paint(
        simd,
        world,
        &context.perspective,
        sky_masks.take(),
        texels,
        canvas,
    );
    for (mapping, masks) in [
        (&context.sunlit_floor, sunlit_floor_masks),
        (&context.shaded_floor, shaded_floor_masks),
    ] {
        texturing::paint(simd, world, mapping, masks.take(), texels, canvas);
    }
}

#[simd]
fn draw_translucent<S: Simd>(
    simd: S,
    context: &FrameContext,
    buffers: &mut BandBuffers,
    canvas: &mut Canvas,
) {
    let renderer = context.renderer;
    for index in renderer.translucent_bands.items_in(canvas.top) {
        renderer.translucent[index].blend(simd, &mut buffers.depths, canvas);
    }
}

/// Tells the probe which pixels of a tile a face has taken.
#[inline(always)]
fn probe_face<S: Simd>(
    simd: S,
    chunk: &VisibleChunk,
    face: &FaceSetup,
    tile: usize,
    top: usize,
    passed: Stencil<S>,
) {
    probe::with(simd, |record| {
        for row in 0..ROWS {
            let at = (tile * LANES, top + row);
            let lanes = bits(passed.row(row));
            record.counts.spans += u64::from(lanes != 0);
            record.note(Overlay::Chunks, at, lanes, |_| chunk.index as f32);
            record.note(Overlay::Wireframe, at, lanes, |_| face.shading.signature());
            record.note(Overlay::Mips, at, lanes, |_| f32::NAN);
        }
    });
}

/// Tells the probe the depth of each pixel of a tile that is not sky.
#[inline(always)]
fn probe_depths<S: Simd>(
    simd: S,
    depths: &mut DepthBuffer,
    floor: ScreenPlane,
    tile: usize,
    top: usize,
) {
    for row in 0..ROWS {
        let keys = Words::load_array_ref(simd, &depths.keys(simd, tile)[row].0);
        let inverse_depths =
            keys.bitcast::<Floats<S>>()
                .max(along_row(simd, floor, tile, top + row));
        let at = (tile * LANES, top + row);
        let lanes = bits(inverse_depths.simd_gt(0.0));
        probe::with(simd, |record| {
            record.note(Overlay::Depth, at, lanes, |lane| 1.0 / inverse_depths[lane]);
        });
    }
}
