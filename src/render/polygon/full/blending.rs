//! Blends translucent quads over a resolved band, by the share of each pixel's samples at which they show.
//!
//! Shells come last. They are drawn into the visibility buffer as a second layer, so that only the nearest shows.

use std::hint::black_box;

use fearless_simd::prelude::*;
use fearless_simd_macros::simd;

use super::{
    Frame,
    band::BandBuffers,
    channels::{Channels, ONE, Weights},
    coverage::{SAMPLES, STRIP_ROWS, STRIPS, SampledPolygon},
    resolve::average,
    samples::SampleBuffer,
};
use crate::{
    content::Colour,
    render::{
        lanes::{Floats, OPAQUE, Stencil, Words, mask},
        polygon::{
            canvas::{Canvas, ROWS},
            translucent::{Blend, ProjectedQuad},
        },
    },
    world::mesh::DepthLayer,
};

#[simd]
pub fn draw<S: Simd>(simd: S, frame: &Frame, buffers: &mut BandBuffers, canvas: &mut Canvas) {
    let mut has_shells = false;
    for quad in frame.list.quads_in(canvas.top) {
        if matches!(quad.blend, Blend::Shell { .. }) {
            has_shells = true;
            continue;
        }
        let polygon = SampledPolygon::new(simd, &quad.polygon, canvas.top, DepthLayer::Solid);
        for tile in polygon.tiles.clone() {
            if buffers.samples.may_pass(simd, tile, quad.nearest_key()) {
                blend_tile(simd, quad, &polygon, tile, &mut buffers.samples, canvas);
                buffers.glows[tile] |= quad.glow > 0;
            }
        }
    }
    if has_shells {
        draw_shells(simd, frame, buffers, canvas);
    }
}

#[inline(always)]
fn blend_tile<S: Simd>(
    simd: S,
    quad: &ProjectedQuad,
    polygon: &SampledPolygon<S>,
    tile: usize,
    samples: &mut SampleBuffer,
    canvas: &mut Canvas,
) {
    let top = canvas.top;
    let paint = Channels::splat(simd, quad.colour.0 & !OPAQUE | u32::from(!quad.glow) << 24);
    let inverse_depths = polygon.plane.in_tile(simd, tile);
    let is_shadow = matches!(quad.blend, Blend::Shadow { .. });
    for strip in polygon.strips.clone() {
        let coverage = polygon.coverage(simd, tile, strip);
        if coverage.simd_eq(0).all_true() {
            continue;
        }
        let coverage = coverage.to_array();
        // This keeps it in memory. Reading lanes from there is quicker than taking the vector apart.
        let coverage = black_box(&coverage);
        let keys = &samples.keys(simd, tile)[strip % STRIPS];
        canvas.paint(
            simd,
            tile,
            strip * STRIP_ROWS..(strip + 1) * STRIP_ROWS,
            Stencil::all(simd, true),
            #[inline(always)]
            |row, behind| {
                let first = row % STRIP_ROWS * SAMPLES;
                let own_keys: Words<S> = inverse_depths(row).bitcast();
                let fragments =
                    quad.fragments(simd, tile, top + row, own_keys, keys[first].load(simd));
                let sample_weight = fragments.opacity.max(0.0).min(1.0) * (ONE / SAMPLES as f32);
                let mut weights = Floats::splat(simd, 0.0);
                for sample in 0..SAMPLES {
                    let is_shown = if is_shadow {
                        fragments.is_shown
                    } else {
                        let own = inverse_depths(row) + polygon.depth_offset(sample);
                        own.simd_gt(keys[first + sample].load(simd).bitcast::<Floats<S>>())
                    };
                    let is_covered = mask(simd, coverage[first + sample] as u16);
                    weights = (is_shown & is_covered).select(weights + sample_weight, weights);
                }
                Channels::unpack(behind)
                    .lerp(paint, Weights::new(weights))
                    .pack()
            },
        );
    }
}

#[simd]
fn draw_shells<S: Simd>(simd: S, frame: &Frame, buffers: &mut BandBuffers, canvas: &mut Canvas) {
    let all_faces = &mut buffers.faces[..canvas.tile_count];
    for faces in all_faces.iter_mut() {
        faces.forget_colours();
    }

    for quad in frame.list.quads_in(canvas.top) {
        let Blend::Shell { opacity } = quad.blend else {
            continue;
        };
        // The top byte is the opacity, and the other channels are multiplied by it.
        let share = (opacity * 255.0) as u32;
        let colour = Colour(0).mix(quad.colour, share).0 & !OPAQUE | share << 24;
        let polygon = SampledPolygon::new(simd, &quad.polygon, canvas.top, DepthLayer::Solid);
        for tile in polygon.tiles.clone() {
            if let Some(number) = all_faces[tile].next_number()
                && buffers.samples.draw(simd, &polygon, tile, number) != 0
            {
                all_faces[tile].add_colour(colour);
            }
        }
    }

    for (tile, faces) in all_faces.iter().enumerate() {
        if !faces.has_colours {
            continue;
        }
        faces.sum_colours(simd, &mut buffers.samples, tile, &mut buffers.tile);
        canvas.paint(
            simd,
            tile,
            0..ROWS,
            Stencil::all(simd, true),
            #[inline(always)]
            |row, behind| {
                let shell = average(simd, &buffers.tile, row);
                let opacity = Weights::of_words(shell.alpha() >> 1);
                let through = Channels::unpack(behind).lerp(Channels::splat(simd, 0), opacity);
                through.plus(shell).saturated().pack() & !OPAQUE | behind & OPAQUE
            },
        );
    }
}
