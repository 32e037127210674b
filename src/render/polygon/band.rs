//! Draws the classic picture band by band: solid polygons from near to far, then the background, then translucent quads.

use std::cell::RefCell;

use fearless_simd::{dispatch, prelude::*};
use fearless_simd_macros::simd;
use rayon::prelude::*;

use super::{
    canvas::{Canvas, ROWS, TileMaskList, with_whole_tiles},
    depth_buffer::{BandPolygon, DepthBuffer},
    draw_list::{ChunkSetup, DrawList, Pass, VisibleChunk},
    perspective::{ScreenPlane, along_row},
    setup::{PolygonSetup, set_up_each},
    shading::{Shading, ShadingSetup, TextureMapping},
    sky,
    texturing::{self, TileTexels},
};
use crate::{
    render::{
        PostProcess, Target,
        lanes::{Floats, LANES, Stencil, Words, bits},
        probe,
        stopwatch::FrameStage,
    },
    scene::overlay::Overlay,
    world::mesh::DepthLayer,
};

/// A front face, projected and ready to rasterise.
pub struct FaceSetup {
    polygon: PolygonSetup,
    shading: Shading,
}

/// All that the bands of one frame share.
struct FrameContext<'a> {
    list: &'a DrawList<FaceSetup>,
    pass: Pass<'a>,
    shading_setup: ShadingSetup<'a>,
    sunlit_floor: TextureMapping,
    shaded_floor: TextureMapping,
    post_process: PostProcess<'a>,
}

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
}

pub fn draw(list: &mut DrawList<FaceSetup>, pass: Pass, target: Target) {
    let mut lap = target.post_process.stopwatch.lap();
    let level = target.level;
    list.prepare(level, &pass, target.textures);

    let shading_setup = ShadingSetup::new(pass.world, target.textures);
    let [sunlit_floor, shaded_floor] = &pass.world.floor;
    let context = FrameContext {
        list,
        pass,
        shading_setup,
        sunlit_floor: shading_setup.floor(sunlit_floor, &pass.perspective),
        shaded_floor: shading_setup.floor(shaded_floor, &pass.perspective),
        post_process: target.post_process,
    };
    lap.end_stage(FrameStage::Setup);

    let width = pass.perspective.width;
    let bands = target.frame.pixels.par_chunks_mut(width * ROWS);
    bands
        .with_max_len(1)
        .enumerate()
        .for_each(|(number, pixels)| {
            let top = number * ROWS;
            with_whole_tiles(top, width, pixels, |canvas| {
                BUFFERS.with_borrow_mut(|buffers| {
                    dispatch!(level, simd => draw_band(simd, &context, buffers, canvas));
                });
            });
            dispatch!(level, simd => reduce_colours(simd, &context, top, pixels));
        });
}

#[simd]
fn draw_band<S: Simd>(
    simd: S,
    context: &FrameContext,
    buffers: &mut BandBuffers,
    canvas: &mut Canvas,
) {
    let mut lap = context.post_process.stopwatch.lap();
    buffers.depths.clear(canvas.tile_count);
    buffers.masks.make_room(canvas.tile_count);
    buffers.sunlit_floor_masks.make_room(canvas.tile_count);
    buffers.shaded_floor_masks.make_room(canvas.tile_count);

    draw_chunks(simd, context, buffers, canvas);
    lap.end_stage(FrameStage::Polygons);

    draw_background(simd, context, buffers, canvas);
    lap.end_stage(FrameStage::Ground);

    draw_translucent(simd, context, buffers, canvas);
    lap.end_stage(FrameStage::Translucent);
}

#[simd]
fn reduce_colours<S: Simd>(simd: S, context: &FrameContext, top: usize, pixels: &mut [u32]) {
    let mut lap = context.post_process.stopwatch.lap();
    let width = context.pass.perspective.width;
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
    for chunk in context.list.chunks_in(canvas.top) {
        if !buffers
            .depths
            .may_show(simd, canvas.top, &chunk.bounds, chunk.layer)
        {
            continue;
        }
        let setup = context
            .list
            .chunk_setup(chunk, |setup| set_up_chunk(simd, context, chunk, setup));
        setup.for_each_in_band(
            canvas.top,
            #[inline(always)]
            |face| draw_face(simd, context, buffers, chunk, face, canvas),
        );
    }
}

#[simd]
fn set_up_chunk<S: Simd>(
    simd: S,
    context: &FrameContext,
    chunk: &VisibleChunk,
    setup: &mut ChunkSetup<FaceSetup>,
) {
    let perspective = context.pass.perspective.for_layer(chunk.layer);
    let hides_moving = context.pass.hides_moving_faces(chunk);
    set_up_each(
        simd,
        &perspective,
        context.pass.faces_of(chunk, &mut setup.posed),
        |face| (&face.corners, face.normal_unless_hidden(hides_moving)),
        #[inline(always)]
        |face, polygon| {
            let shading = context
                .shading_setup
                .face(face, &polygon, &perspective, chunk.layer);
            setup.bands.push(polygon.rows.bands());
            setup.faces.push(FaceSetup { polygon, shading });
        },
    );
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
            context.pass.world,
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

    let world = context.pass.world;
    sky::paint(
        simd,
        world,
        &context.pass.perspective,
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
    for quad in context.list.quads_in(canvas.top) {
        quad.blend(simd, &mut buffers.depths, canvas);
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
