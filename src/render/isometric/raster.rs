//! The scanline rasteriser for models, with a depth buffer and multisampling.
//!
//! It fills a strip of 16 rows at a time, so that a face's spans for the whole strip come from a few vector operations.
//! A face is shaded once for each pixel, and its coverage and height are tested at each of the pixel's samples. The
//! highest face is the nearest. Resolving a block of pixels averages their samples, and clears them for the next strip.
//!
//! The polygon renderer cannot do this job: it needs an eye at a finite distance, keeps no heights, and has no holes
//! in its textures.

use std::ops::Range;

use bevy::math::Vec2;
use fearless_simd::prelude::*;
use fearless_simd_macros::simd;

use super::{
    face::{FaceShader, ProjectedFace},
    sprite::COLOUR_BITS,
};
use crate::{
    render::{
        lanes::{Floats, LANES, Words, bits, lane_indices, set_bits, truncate, vectors::to_floats},
        spans::Quad,
    },
    world::texture::Texture,
};

pub const STRIP_ROWS: usize = LANES;
pub const MAX_SAMPLES: usize = 4;
/// What is lower than this is under the ground.
pub const LOWEST_METRES: f32 = -0.05;
/// The height of a sample that no face covers.
const CLEAR: f32 = f32::MIN;

/// Where a pixel's samples are, from its middle.
pub type SamplePattern = &'static [Vec2];

pub const ONE_SAMPLE: SamplePattern = &[Vec2::ZERO];
/// No two share a row or a column, so an edge that is nearly level or upright has as many shades as any.
pub const ROTATED_GRID: SamplePattern = &[
    Vec2::new(-0.125, -0.375),
    Vec2::new(0.375, -0.125),
    Vec2::new(-0.375, 0.125),
    Vec2::new(0.125, 0.375),
];

/// Where a model stands in a picture.
#[derive(Clone, Copy)]
pub struct Placement {
    /// In pixels from the picture's top left.
    pub foot: Vec2,
    /// Added to its heights.
    pub elevation: f32,
    /// The land's shadow covers it up to this height above its foot.
    pub shade_metres: f32,
}

impl Placement {
    /// On level ground, in the sun.
    pub fn at(foot: Vec2) -> Self {
        Self {
            foot,
            elevation: 0.0,
            shade_metres: -1.0,
        }
    }
}

/// The samples of one strip of a picture. Every span must be resolved before the next strip begins.
#[derive(Default)]
pub struct SampleBuffer {
    pattern: SamplePattern,
    width: usize,
    /// In the picture.
    rows: Range<usize>,
    /// Row by row, and within a row sample by sample, as are the heights.
    colours: Vec<u32>,
    heights: Vec<f32>,
    /// For each row, the columns outside which it is clear.
    starts: [f32; STRIP_ROWS],
    ends: [f32; STRIP_ROWS],
}

/// Sixteen pixels, each from those of its samples that a face covers.
pub struct Resolved<S: Simd> {
    /// How many samples those are.
    pub counts: Words<S>,
    /// Their average. Its top byte is clear.
    pub colours: Words<S>,
    /// Their greatest.
    pub heights: Floats<S>,
}

impl SampleBuffer {
    /// `rows` are at most [`STRIP_ROWS`] rows of a picture that is `width` pixels wide.
    pub fn begin_strip(&mut self, pattern: SamplePattern, width: usize, rows: Range<usize>) {
        self.pattern = pattern;
        self.width = width;
        self.rows = rows;
        self.starts.fill(width as f32);
        self.ends.fill(0.0);
        let length = self.index(STRIP_ROWS, 0, 0);
        if self.heights.len() < length {
            self.colours.resize(length, 0);
            self.heights.resize(length, CLEAR);
        }
    }

    /// The columns of a row of the strip outside which it is clear. It is empty, and may be reversed, if all are.
    #[inline(always)]
    pub fn span(&self, row: usize) -> Range<i32> {
        self.starts[row] as i32..self.ends[row] as i32
    }

    /// Each line of samples has a spare block, so that a vector may hang over its end.
    #[inline(always)]
    fn index(&self, row: usize, sample: usize, x: usize) -> usize {
        (row * self.pattern.len() + sample) * (self.width + LANES) + x
    }

    #[simd]
    pub fn draw<S: Simd>(
        &mut self,
        simd: S,
        faces: &[ProjectedFace],
        textures: &[Texture],
        placement: Placement,
    ) {
        // The strip, as seen from the model's foot.
        let min = Vec2::new(0.0, self.rows.start as f32) - placement.foot;
        let max = Vec2::new(self.width as f32, self.rows.end as f32) - placement.foot;
        let is_filtered = self.pattern.len() > 1;
        for face in faces {
            if face.bounds.max.cmpge(min).all() && face.bounds.min.cmple(max).all() {
                let shader = FaceShader::new(face, textures, is_filtered, placement.shade_metres);
                self.draw_face(simd, face, &shader, placement);
            }
        }
    }

    #[inline(always)]
    fn draw_face<S: Simd>(
        &mut self,
        simd: S,
        face: &ProjectedFace,
        shader: &FaceShader,
        placement: Placement,
    ) {
        let corners = face.corners.map(|corner| corner + placement.foot);
        let spans = self.find_spans(simd, corners);
        let attributes = &face.attributes;
        let height_gradient = Vec2::new(attributes.per_column.x, attributes.per_row.x);
        let lowest = face.min_height + placement.elevation;
        let highest = face.max_height + placement.elevation;
        let pattern = self.pattern;
        let stride = self.index(0, 1, 0);

        for row in set_bits(spans.rows) {
            let start = spans.start_of_any[row];
            let y = (self.rows.start + row) as i32 as f32;
            let at_start = attributes.at_first_corner
                + attributes.per_row * (y + 0.5 - corners[0].y)
                + attributes.per_column * (start as f32 + 0.5 - corners[0].x);

            for x in (start..spans.end_of_any[row]).step_by(LANES) {
                let steps = lane_indices(simd) + (x - start) as f32;
                let columns = lane_indices(simd) + x as f32;
                let shaded = shader.colours(simd, at_start, steps);
                let is_solid = shaded.simd_ne(0);
                let colours = shaded & COLOUR_BITS | face.tint as u32;
                let at_middle = steps * height_gradient.x + at_start.x + placement.elevation;

                let mut index = self.index(row, 0, x as usize);
                for (offset, [starts, ends]) in pattern.iter().zip(&spans.of_samples) {
                    // The plane of a face that is nearly edge on gives wild heights just outside it.
                    let height = (at_middle + height_gradient.dot(*offset))
                        .max(lowest)
                        .min(highest);
                    let old_colours = &mut self.colours[index..][..LANES];
                    let old_heights = &mut self.heights[index..][..LANES];
                    let old_height = Floats::from_slice(simd, old_heights);
                    let is_shown = is_solid
                        & columns.simd_ge(starts[row])
                        & columns.simd_lt(ends[row])
                        & height.simd_ge(old_height);
                    is_shown
                        .select(colours, Words::from_slice(simd, old_colours))
                        .store_slice(old_colours);
                    is_shown.select(height, old_height).store_slice(old_heights);
                    index += stride;
                }
            }
        }
    }

    /// Also widens the strip's own spans to hold them.
    #[inline(always)]
    fn find_spans<S: Simd>(&mut self, simd: S, corners: [Vec2; 4]) -> FaceSpans {
        let width = self.width as f32;
        let is_in_strip = lane_indices(simd).simd_lt(self.rows.len() as f32);
        let mut of_samples = [[[0.0; STRIP_ROWS]; 2]; MAX_SAMPLES];
        let mut least = Floats::splat(simd, width);
        let mut greatest = Floats::splat(simd, 0.0);
        for (&offset, [starts, ends]) in self.pattern.iter().zip(&mut of_samples) {
            let quad = Quad::new(corners.map(|corner| corner - offset));
            let [left, right] = quad.between_each(simd, self.rows.start);
            let start = (left + 0.5).max(0.0).min(width).floor();
            let end = (right + 0.5).max(0.0).min(width).floor();
            start.store_array(starts);
            end.store_array(ends);
            let has_any = start.simd_lt(end) & is_in_strip;
            least = has_any.select(least.min(start), least);
            greatest = has_any.select(greatest.max(end), greatest);
        }
        (least.min(Floats::load_array(simd, self.starts))).store_array(&mut self.starts);
        (greatest.max(Floats::load_array(simd, self.ends))).store_array(&mut self.ends);
        FaceSpans {
            rows: bits(least.simd_lt(greatest)),
            start_of_any: truncate(least).to_array().map(u32::cast_signed),
            end_of_any: truncate(greatest).to_array().map(u32::cast_signed),
            of_samples,
        }
    }

    /// Takes sixteen pixels from column `x` of a row of the strip, without what is lower than `floor`.
    #[inline(always)]
    pub fn resolve<S: Simd>(
        &mut self,
        simd: S,
        row: usize,
        x: usize,
        floor: Floats<S>,
    ) -> Resolved<S> {
        const RED_AND_BLUE: u32 = 0x00ff_00ff;
        const GREEN: u32 = 0x0000_ff00;
        let none = Words::splat(simd, 0);
        let mut counts = none;
        let mut red_and_blue = none;
        let mut green = none;
        let mut heights = floor;
        for sample in 0..self.pattern.len() {
            let index = self.index(row, sample, x);
            let stored_heights = &mut self.heights[index..][..LANES];
            let height = Floats::from_slice(simd, stored_heights);
            Floats::splat(simd, CLEAR).store_slice(stored_heights);

            let is_covered = height.simd_ge(floor);
            let colours = Words::from_slice(simd, &self.colours[index..][..LANES]);
            let colours = is_covered.select(colours, none);
            counts = is_covered.select(counts + 1, counts);
            red_and_blue += colours & RED_AND_BLUE;
            green += colours & GREEN;
            heights = heights.max(height);
        }

        if self.pattern.len() > 1 {
            // Red and blue have a spare byte between them, so one multiplication serves both.
            let weights = shares_of(Words::splat(simd, 1), counts);
            red_and_blue = ((red_and_blue * weights) >> 8) & RED_AND_BLUE;
            green = ((green * weights) >> 8) & GREEN;
        }
        Resolved {
            counts,
            colours: red_and_blue | green,
            heights,
        }
    }
}

/// The pixels that one face covers in each row of a strip.
struct FaceSpans {
    /// A bit for each row in which it covers any.
    rows: u16,
    start_of_any: [i32; STRIP_ROWS],
    end_of_any: [i32; STRIP_ROWS],
    /// For each sample of the pattern, the starts and the ends.
    of_samples: [[[f32; STRIP_ROWS]; 2]; MAX_SAMPLES],
}

/// Each part's share of its whole, in 256ths. A whole of 0 counts as 1.
#[inline(always)]
pub fn shares_of<S: Simd>(parts: Words<S>, wholes: Words<S>) -> Words<S> {
    let wholes = wholes.max(1);
    truncate(to_floats(parts << 8) / to_floats(wholes))
}
