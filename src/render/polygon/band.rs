//! Draws one band of the frame.

use std::cell::RefCell;

use fearless_simd::{Level, dispatch, prelude::*};
use fearless_simd_macros::simd;

use super::{
    InView, Job,
    canvas::{Canvas, Marks, ROWS},
    outline::Outline,
    shading::{self, Texels, along_row},
    sky,
    surface::Surface,
    visibility::{Depths, Slice},
};
use crate::{
    render::{
        lanes::{Floats, LANES, Stencil, Words, bits, set_bits},
        probe,
        stopwatch::Stage,
    },
    scene::overlay::Overlay,
    world::mesh::Layer,
};

/// Working space.
#[derive(Default)]
struct Band {
    depths: Depths,
    marks: [Marks; 3],
    texels: Texels,
}

thread_local! {
    /// With the pixels of a band that is not made of whole tiles.
    static BAND: RefCell<(Band, Vec<u32>)> = RefCell::default();
}

pub(super) fn draw(level: Level, job: &Job, top: usize, pixels: &mut [u32]) {
    BAND.with_borrow_mut(
        |(band, aside)| dispatch!(level, simd => draw_band(simd, job, band, top, pixels, aside)),
    );
}

#[simd]
fn draw_band<S: Simd>(
    simd: S,
    job: &Job,
    band: &mut Band,
    top: usize,
    pixels: &mut [u32],
    aside: &mut Vec<u32>,
) {
    let (width, mut lap) = (job.lens.width, job.darkroom.stopwatch.lap());
    let stride = width.next_multiple_of(LANES);
    let is_whole = pixels.len() == stride * ROWS;
    aside.resize(stride * ROWS, 0);
    let mut canvas = Canvas::new(top, if is_whole { pixels } else { aside });
    band.depths.reset(canvas.tiles);
    band.marks
        .iter_mut()
        .for_each(|marks| marks.fit(canvas.tiles));
    add_chunks(simd, job, band, &mut canvas);
    lap.mark(Stage::Polygons);
    add_background(simd, job, band, &mut canvas);
    lap.mark(Stage::Ground);
    add_veils(simd, job, band, &mut canvas);
    lap.mark(Stage::Veils);
    for (y, (row, drawn)) in (top..).zip(
        pixels
            .chunks_exact_mut(width)
            .zip(aside.chunks_exact(stride)),
    ) {
        if !is_whole {
            row.copy_from_slice(&drawn[..width]);
        }
        job.darkroom.reducer.reduce(simd, row, y);
    }
    lap.mark(Stage::Colours);
}

#[simd]
fn add_chunks<S: Simd>(simd: S, job: &Job, band: &mut Band, canvas: &mut Canvas) {
    let number = (canvas.top / ROWS) as u16;
    for entry in &job.polygons.in_view {
        let [first, last] = entry.bounds.rows.map(|row| row / ROWS as u16);
        if number.wrapping_sub(first) > last - first
            || !band
                .depths
                .can_see(simd, canvas.top, &entry.bounds, entry.layer)
        {
            continue;
        }
        let batch = job.batch(simd, entry);
        for (bands, faces) in batch.bands.chunks(64).zip(batch.faces.chunks(64)) {
            // Testing all of them before drawing any saves a wrong guess at each.
            let mut here = 0_u64;
            for (index, &[first, last]) in bands.iter().enumerate() {
                here |= u64::from(number.wrapping_sub(first) <= last - first) << index;
            }
            for index in set_bits(here) {
                add_polygon(simd, job, band, entry, &faces[index], canvas);
            }
        }
    }
}

#[inline(always)]
fn add_polygon<S: Simd>(
    simd: S,
    job: &Job,
    band: &mut Band,
    entry: &InView,
    (outline, surface): &(Outline, Surface),
    canvas: &mut Canvas,
) {
    let (slice, top) = (
        Slice::new(simd, outline, canvas.top, entry.layer),
        canvas.top,
    );
    probe::with(simd, |record| {
        record.counts.triangles += if usize::from(outline.rows[0]) >= top {
            2
        } else {
            0
        }
    });
    for tile in slice.tiles.clone() {
        if !band.depths.is_open(simd, tile, slice.greatest) {
            continue;
        }
        let won = band.depths.claim(simd, &slice, tile);
        match surface {
            _ if entry.layer == Layer::Shadow => continue,
            Surface::Solid(colour) => {
                let paint = Words::splat(simd, colour.0);
                canvas.paint(
                    simd,
                    (tile, 0..ROWS),
                    won,
                    #[inline(always)]
                    |_, _| paint,
                );
            }
            Surface::Textured(_) => band.marks[0].add(tile, won),
        }
        probe::with(simd, |record| {
            for (at, lanes) in (0..ROWS).map(|row| ((tile * LANES, top + row), bits(won.row(row))))
            {
                record.counts.spans += u64::from(lanes != 0);
                record.note(Overlay::Chunks, at, lanes, |_| entry.batch as f32);
                record.note(Overlay::Wireframe, at, lanes, |_| surface.signature());
                record.note(Overlay::Mips, at, lanes, |_| f32::NAN);
            }
        });
    }
    if let (Surface::Textured(textured), marks @ [_, ..]) = (surface, band.marks[0].take()) {
        shading::paint(simd, job.stage, textured, marks, &mut band.texels, canvas);
    }
}

#[simd]
fn add_background<S: Simd>(simd: S, job: &Job, band: &mut Band, canvas: &mut Canvas) {
    let ([sky, floors @ ..], floor) = (&mut band.marks, job.floor[0].nearness);
    for tile in 0..canvas.tiles {
        if let Some([bare, shaded]) = band.depths.background(simd, tile) {
            let below =
                Stencil::where_positive(simd, along_row(simd, floor, tile, canvas.top), floor.y);
            sky.add(tile, Stencil(bare.0 & !below.0));
            floors[0].add(tile, Stencil(bare.0 & below.0));
            floors[1].add(tile, shaded);
        }
        for row in (0..ROWS).filter(|_| probe::is_on(simd)) {
            let solid = Words::load_array_ref(simd, &band.depths.keys(simd, tile)[row].0)
                .bitcast::<Floats<S>>();
            let nearness = solid.max(along_row(simd, floor, tile, canvas.top + row));
            let (at, lanes) = (
                (tile * LANES, canvas.top + row),
                bits(nearness.simd_gt(0.0)),
            );
            probe::with(simd, |record| {
                record.note(Overlay::Depth, at, lanes, |lane| 1.0 / nearness[lane])
            });
        }
    }
    sky::paint(
        simd,
        job.stage,
        &job.lens,
        sky.take(),
        &mut band.texels,
        canvas,
    );
    for (marks, surface) in floors.iter_mut().zip(&job.floor) {
        shading::paint(
            simd,
            job.stage,
            surface,
            marks.take(),
            &mut band.texels,
            canvas,
        );
    }
}

#[simd]
fn add_veils<S: Simd>(simd: S, job: &Job, band: &mut Band, canvas: &mut Canvas) {
    for veil in &job.polygons.veils {
        veil.lay(simd, &mut band.depths, canvas);
    }
}
