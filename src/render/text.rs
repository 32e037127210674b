//! Bold, outlined, slanted lettering and bars, at a scale that follows the frame.

use std::fmt::{Arguments, Write};

use arrayvec::{ArrayString, ArrayVec};
use bevy::math::{IRect, IVec2, Vec2};
use fearless_simd::{Level, dispatch, prelude::*};
use fearless_simd_macros::simd;

use super::{
    brush::{Quad, fill_span},
    colours::Reducer,
    lanes::Words,
};
use crate::content::{
    Colour,
    font::{Font, ROWS},
    image::Image,
};

const OUTLINE: Colour = Colour::hex(0x10142a);

#[derive(Clone, Copy)]
pub enum Align {
    Left,
    Centre,
    Right,
}

/// Draws in units of which a frame is at least 480 wide and 360 high.
pub struct Pen<'a> {
    frame: &'a mut Image,
    font: &'a Font,
    reducer: &'a Reducer,
    level: Level,
    /// Rectangles round all that it has drawn.
    pub smudges: ArrayVec<IRect, 64>,
    /// How much of the width it lays things out in.
    pub share: f32,
    /// Pixels to a unit.
    unit: f32,
}

impl<'a> Pen<'a> {
    pub fn new(
        frame: &'a mut Image,
        font: &'a Font,
        reducer: &'a Reducer,
        level: Level,
        scale: f32,
    ) -> Self {
        let unit = (scale * frame.height as f32 / 360.0).min(frame.width as f32 / 480.0);
        Self {
            frame,
            font,
            reducer,
            level,
            smudges: ArrayVec::new(),
            share: 1.0,
            unit,
        }
    }

    /// The frame's width and height in units.
    pub fn size(&self) -> (f32, f32) {
        (
            self.share * self.frame.width as f32 / self.unit,
            self.frame.height as f32 / self.unit,
        )
    }

    fn pixels(&self, units: f32) -> i32 {
        (units * self.unit).round() as i32
    }

    /// `size` is the units to a pixel of the font, and `y` the top of the letters.
    pub fn write(
        &mut self,
        (x, y): (f32, f32),
        align: Align,
        size: f32,
        colour: Colour,
        words: Arguments,
    ) {
        let mut text = ArrayString::<64>::new();
        // Words that do not fit are cut short.
        let _ = text.write_fmt(words);
        let (font, scale) = (self.font, self.pixels(size).max(1));
        let edge = self.pixels(size.sqrt() * 0.8).max(1);
        let width = font.width(&text) as i32 * scale;
        let left = self.pixels(x) - [0, width / 2, width + scale][align as usize];
        let top = self.pixels(y);
        let place = |[column, row, length]: [usize; 3]| {
            let slant = if scale > 1 {
                (ROWS - 1 - row) as i32 * scale / 5
            } else {
                0
            };
            [
                left + column as i32 * scale + slant,
                top + row as i32 * scale,
                length as i32 * scale,
                scale,
            ]
        };
        let [outline, upper, lower] =
            [OUTLINE, colour, colour.lerp(OUTLINE, 0.14)].map(|colour| self.reducer.solid(colour));
        let grown = |[x, y, width, height]: [i32; 4]| {
            [x - edge, y - edge, width + 2 * edge, height + 3 * edge]
        };
        self.fill(
            font.strokes(&text)
                .map(|stroke| (grown(place(stroke)), outline)),
        );
        self.fill(font.strokes(&text).map(|stroke| {
            (
                place(stroke),
                if stroke[1] <= ROWS / 2 { upper } else { lower },
            )
        }));
    }

    /// An outlined bar: left, top, width and height.
    pub fn bar(&mut self, rect: [f32; 4], colour: Colour) {
        let [x, y, width, height] = rect.map(|units| self.pixels(units));
        let edge = self.pixels(1.0).max(1);
        let [outline, inside] = [OUTLINE, colour].map(|colour| self.reducer.solid(colour));
        let ends = [y - edge, y + height].map(|y| [x - edge, y, width + 2 * edge, edge]);
        let sides = [x - edge, x + width].map(|x| [x, y, edge, height]);
        self.fill(
            ends.into_iter()
                .chain(sides)
                .map(|rect| (rect, outline))
                .chain([([x, y, width, height], inside)]),
        );
    }

    pub fn line(&mut self, [from, to]: [Vec2; 2], width: f32, colour: Colour) {
        let along = (to - from).normalize_or(Vec2::X) * (width / 2.0).max(0.5 / self.unit);
        self.polygon(
            [
                from - along - along.perp(),
                to + along - along.perp(),
                to + along + along.perp(),
                from - along + along.perp(),
            ],
            colour,
        );
    }

    /// Its ends are in pixels, and may be far outside the frame.
    pub fn hairline(&mut self, ends: [Vec2; 2], colour: Colour) {
        let size = self.frame.size().as_vec2();
        if ends[0].min(ends[1]).cmplt(size).all() && ends[0].max(ends[1]).cmpgt(Vec2::ZERO).all() {
            self.line(ends.map(|end| end / self.unit), 1.2, colour);
        }
    }

    /// A convex quad.
    pub fn polygon(&mut self, corners: [Vec2; 4], colour: Colour) {
        let (quad, pixel) = (
            Quad::new(corners.map(|corner| corner * self.unit)),
            self.reducer.solid(colour),
        );
        let [top, bottom] = corners.iter().fold([i32::MAX, 0], |[top, bottom], corner| {
            [
                top.min(self.pixels(corner.y)),
                bottom.max(self.pixels(corner.y)),
            ]
        });
        self.fill((top.max(0)..bottom.min(self.frame.height as i32)).map(|y| {
            let [left, right] = quad
                .between(y as usize)
                .map(|x| (x + 0.5).clamp(-1.0, 1e5) as i32);
            ([left, y, (right - left).max(0), 1], pixel)
        }));
    }

    /// Rectangles, as left, top, width and height, each with its colour.
    fn fill(&mut self, rects: impl Iterator<Item = ([i32; 4], u32)>) {
        let (size, mut own, mut batch) =
            (self.frame.size(), IRect::EMPTY, ArrayVec::<_, 64>::new());
        let mut paint = |batch: &[(IRect, u32)]| dispatch!(self.level, simd => fill_rects(simd, self.frame, batch));
        rects.for_each(|([x, y, width, height], pixel)| {
            let rect = IRect {
                min: IVec2::new(x, y).max(IVec2::ZERO),
                max: IVec2::new(x + width, y + height).min(size),
            };
            if batch.is_full() {
                paint(&batch.take());
            }
            if !rect.is_empty() {
                own = own.union(rect);
                batch.push((rect, pixel));
            }
        });
        paint(&batch);
        let is_full = self.smudges.is_full();
        match self
            .smudges
            .iter_mut()
            .rev()
            .find(|known| is_full || known.inflate(32).contains(own.min))
        {
            Some(known) => *known = known.union(own),
            None => self.smudges.extend((!own.is_empty()).then_some(own)),
        }
    }
}

#[simd]
fn fill_rects<S: Simd>(simd: S, frame: &mut Image, rects: &[(IRect, u32)]) {
    let (stride, pixels) = (frame.width, &mut *frame.pixels);
    for &(IRect { min, max }, pixel) in rects {
        for first in (min.y as usize..max.y as usize).map(|y| y * stride) {
            fill_span(
                simd,
                pixels,
                first + min.x as usize..first + max.x as usize,
                Words::splat(simd, pixel),
            );
        }
    }
}
