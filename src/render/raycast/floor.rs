//! The rows behind the walls: the sky's gradient, and the floor.

use std::ops::Range;

use bevy::math::{IVec2, Vec2, Vec3Swizzles};
use fearless_simd::{i32x16, prelude::*};
use fearless_simd_macros::simd;

use super::{Eye, panel::MOST_STRIPS, strip::BAND_ROWS};
use crate::{
    content::Colour,
    render::brush::fill_span,
    render::lanes::{
        Block, Floats, Grade, LANES, Split, Words, counting, fetch, fetch_often_nearby, overwrite,
        spread, truncate,
    },
    world::{
        backdrop::along,
        city::{
            cells::{CELLS_A_METRE, CHUNK, CHUNK_BITS},
            floor::{CHUNK_TEXELS, LEVEL_STARTS},
        },
    },
};

impl Eye<'_> {
    pub fn sky(&self, row: f32) -> Colour {
        along(
            &self.view.town.environment.sky.colours,
            (self.horizon - row) / self.focal / 0.55,
        )
    }

    /// Of the floor in a row below the horizon.
    pub fn depth_of(&self, y: usize) -> f32 {
        self.view.eye.y * self.focal / (y as f32 + 0.5 - self.horizon)
    }
}

pub enum Row {
    Sky(Colour),
    Floor(Sweep),
}

/// A row's way over the floor, mirrored so that it runs up both axes. The texel at (i, j) from its first is then
/// number i + j along it.
#[derive(Clone, Copy)]
pub struct Sweep {
    /// How many times the texels are halved.
    level: u32,
    signs: Vec2,
    first: IVec2,
    /// Where it starts within that texel, and how far it goes for each pixel.
    offset: Vec2,
    step: Vec2,
    grade: Grade,
}

/// A row crosses far fewer texels than it has pixels. Those of a band are listed here, lit once, and then spread out.
#[derive(Default)]
pub struct Lines {
    /// For each row, what to add to a texel's number for its place in `paints`.
    shifts: [u32; BAND_ROWS],
    /// Sixteen texels at a time: their paint, their light and their row's fog.
    paints: Vec<Block>,
    lights: Vec<Block>,
    grades: Vec<Grade>,
}

impl Row {
    /// Those of a frame. It is compiled for each processor since `floor` is a slow call on the oldest.
    #[simd]
    pub fn list<S: Simd>(_simd: S, eye: &Eye, rows: &mut Vec<Self>) {
        rows.clear();
        for y in 0..eye.height {
            rows.push(Self::new(eye, y));
        }
    }

    #[inline(always)]
    fn new(eye: &Eye, y: usize) -> Self {
        let depth = eye.depth_of(y);
        if !(0.0..eye.far).contains(&depth) {
            return Self::Sky(eye.sky(y as f32));
        }
        let step = eye.view.forward.perp() * (depth * CELLS_A_METRE / eye.focal);
        // A row covers far more floor in depth than a pixel does across. Half of that is a fair trade of blur and shimmer.
        let blurred = ((step.length() * 0.6 * depth / eye.view.eye.y) as u32)
            .max(1)
            .ilog2()
            .min(CHUNK_BITS);
        // Sixteen pixels must cross no more than sixteen texels.
        let level = blurred
            .max(((step.abs().element_sum() / 0.45) as u32).max(1).ilog2())
            .min(24);
        let (signs, per_texel) = (step.signum(), 1.0 / (1 << level) as f32);
        let start = (eye.view.eye.xz() + eye.ray(0.0) * depth) * CELLS_A_METRE * per_texel * signs;
        let (first, grade) = (
            start.map(f32::floor),
            Grade::fog(eye.fog, eye.fog_at(depth)),
        );
        Self::Floor(Sweep {
            level,
            signs,
            first: first.as_ivec2(),
            offset: start - first,
            step: step.abs() * per_texel,
            grade,
        })
    }
}

impl Lines {
    /// Lists the texels that some columns of these rows show. Each step is done for all of them before the next,
    /// so that none waits for its own fetch.
    #[inline(always)]
    pub fn list<S: Simd>(&mut self, simd: S, eye: &Eye, rows: &[Row], columns: Range<usize>) {
        let (floor, room) = (&eye.view.town.geometry.floor, BAND_ROWS * MOST_STRIPS + 1);
        self.paints.resize(room, Block::default());
        self.lights.resize(room, Block::default());
        self.grades.clear();
        let ends = Floats::from_fn(simd, |lane| {
            [columns.start, columns.end - 1][lane % 2] as i32 as f32
        });
        for (row, shift) in rows.iter().zip(&mut self.shifts) {
            let Row::Floor(sweep) = row else { continue };
            let (first, last) = (sweep.numbers(ends)[0], sweep.numbers(ends)[1]);
            *shift = ((self.grades.len() * LANES) as u32).wrapping_sub(first);
            for number in (first..last + 1).step_by(LANES) {
                let (places, within) =
                    sweep.find(floor.span, counting(simd) + number as i32 as f32);
                places.store_array(&mut self.paints[self.grades.len()].0);
                within.store_array(&mut self.lights[self.grades.len()].0);
                self.grades.push(sweep.grade);
            }
        }
        let (paints, lights) = (
            &mut self.paints[..self.grades.len()],
            &mut self.lights[..self.grades.len()],
        );
        paints.iter_mut().for_each(
            #[inline(always)]
            |places| fetch_often_nearby(simd, &floor.places, places),
        );
        for (Block(paint), Block(light)) in paints.iter_mut().zip(&mut *lights) {
            let (chunks, within) = (
                Words::load_array_ref(simd, paint),
                Words::load_array_ref(simd, light),
            );
            ((chunks & 0xffff) * CHUNK_TEXELS as u32 + within).store_array(paint);
            ((chunks >> 16) * CHUNK_TEXELS as u32 + within).store_array(light);
        }
        for (paint, light) in paints.iter_mut().zip(&mut *lights) {
            fetch(simd, &floor.paints[usize::from(!eye.textures)], paint);
            fetch(simd, &floor.lights, light);
        }
        for ((Block(paint), Block(light)), grade) in
            paints.iter_mut().zip(&*lights).zip(&self.grades)
        {
            let light = Split::new(Words::load_array_ref(simd, light));
            Split::new(Words::load_array_ref(simd, paint))
                .lit(light)
                .graded(simd, grade)
                .store_array(paint);
        }
    }

    /// Paints the row that has this number among those listed, from the column `left`.
    #[inline(always)]
    pub fn paint<S: Simd>(
        &self,
        simd: S,
        row: &Row,
        number: usize,
        left: usize,
        pixels: &mut [u32],
    ) {
        let sweep = match *row {
            Row::Sky(colour) => {
                return fill_span(simd, pixels, 0..pixels.len(), Words::splat(simd, colour.0));
            }
            Row::Floor(sweep) => sweep,
        };
        let (colours, shift) = (bytemuck::cast_slice(&self.paints), self.shifts[number]);
        let mut across = counting(simd) + left as i32 as f32;
        overwrite(
            simd,
            pixels,
            #[inline(always)]
            |_| {
                let numbers = sweep.numbers(across);
                across += LANES as f32;
                spread(simd, colours, numbers + shift)
            },
        );
    }
}

impl Sweep {
    /// Of the texels in some columns.
    #[inline(always)]
    fn numbers<S: Simd>(&self, across: Floats<S>) -> Words<S> {
        truncate(across * self.step.x + self.offset.x)
            + truncate(across * self.step.y + self.offset.y)
    }

    /// The places of some texels' chunks, and their own places within those.
    #[inline(always)]
    fn find<S: Simd>(&self, span: IVec2, numbers: Floats<S>) -> (Words<S>, Words<S>) {
        let Self {
            level,
            signs,
            first,
            offset,
            step,
            ..
        } = *self;
        let i = ((numbers + (1.0 - offset.element_sum())) * (step.x / step.element_sum())
            + offset.x)
            .floor();
        let (east, south) = (
            cell(i, first.x, signs.x, level, span.x),
            cell(numbers - i, first.y, signs.y, level, span.y),
        );
        let mip = level.min(CHUNK_BITS);
        let within =
            ((south.1 >> mip) << (CHUNK_BITS - mip)) + (east.1 >> mip) + LEVEL_STARTS[mip as usize];
        (south.0 * span.x as u32 + east.0, within)
    }
}

/// Along one axis: the place of each texel's chunk, with the border first and last, and its cell within that.
#[inline(always)]
fn cell<S: Simd>(
    texels: Floats<S>,
    first: i32,
    sign: f32,
    level: u32,
    span: i32,
) -> (Words<S>, Words<S>) {
    let cells = ((texels.to_int::<i32x16<S>>() + first) ^ -i32::from(sign < 0.0)) << level;
    (
        ((cells >> CHUNK_BITS) + 1).max(0).min(span - 1).bitcast(),
        (cells & (CHUNK - 1)).bitcast(),
    )
}
