//! Bold, outlined, slanted lettering and bars, at a scale that follows the frame.

use std::fmt::{Arguments, Write};

use arrayvec::{ArrayString, ArrayVec};
use bevy::math::{IRect, IVec2, Vec2};
use fearless_simd::{Level, dispatch, prelude::*};
use fearless_simd_macros::simd;

use super::{
    brush::Quad,
    colours::Reducer,
    lanes::{LANES, Words, counting, update},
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
    pub fn new(frame: &'a mut Image, font: &'a Font, reducer: &'a Reducer, level: Level, scale: f32) -> Self {
        let unit = (scale * frame.height as f32 / 360.0).min(frame.width as f32 / 480.0);
        Self { frame, font, reducer, level, smudges: ArrayVec::new(), share: 1.0, unit }
    }

    /// The frame's width and height in units.
    pub fn size(&self) -> (f32, f32) {
        (self.share * self.frame.width as f32 / self.unit, self.frame.height as f32 / self.unit)
    }

    fn pixels(&self, units: f32) -> i32 {
        (units * self.unit).round() as i32
    }

    /// `size` is the units to a pixel of the font, and `y` the top of the letters.
    pub fn write(&mut self, (x, y): (f32, f32), align: Align, size: f32, colour: Colour, words: Arguments) {
        let mut text = ArrayString::<64>::new();
        // Words that do not fit are cut short.
        let _ = text.write_fmt(words);
        let (font, scale) = (self.font, self.pixels(size).max(1));
        let edge = self.pixels(size.sqrt() * 0.8).max(1);
        let width = font.width(&text) as i32 * scale;
        let left = self.pixels(x) - [0, width / 2, width + scale][align as usize];
        let top = self.pixels(y);
        let place = |[column, row, length]: [usize; 3]| {
            let slant = if scale > 1 { (ROWS - 1 - row) as i32 * scale / 5 } else { 0 };
            [left + column as i32 * scale + slant, top + row as i32 * scale, length as i32 * scale, scale]
        };
        let [outline, upper, lower] =
            [OUTLINE, colour, colour.lerp(OUTLINE, 0.14)].map(|colour| self.reducer.solid(colour));
        for [x, y, width, height] in font.strokes(&text).map(place) {
            self.fill([x - edge, y - edge, width + 2 * edge, height + 3 * edge], outline);
        }
        for stroke in font.strokes(&text) {
            self.fill(place(stroke), if stroke[1] <= ROWS / 2 { upper } else { lower });
        }
    }

    /// An outlined bar: left, top, width and height.
    pub fn bar(&mut self, rect: [f32; 4], colour: Colour) {
        let [x, y, width, height] = rect.map(|units| self.pixels(units));
        let edge = self.pixels(1.0).max(1);
        let [outline, inside] = [OUTLINE, colour].map(|colour| self.reducer.solid(colour));
        [y - edge, y + height].into_iter().for_each(|y| self.fill([x - edge, y, width + 2 * edge, edge], outline));
        [x - edge, x + width].into_iter().for_each(|x| self.fill([x, y, edge, height], outline));
        self.fill([x, y, width, height], inside);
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
        let (quad, pixel) = (Quad::new(corners.map(|corner| corner * self.unit)), self.reducer.solid(colour));
        let [top, bottom] = corners.iter().fold([i32::MAX, 0], |[top, bottom], corner| {
            [top.min(self.pixels(corner.y)), bottom.max(self.pixels(corner.y))]
        });
        for y in top.max(0)..bottom.min(self.frame.height as i32) {
            let [left, right] = quad.between(y as usize).map(|x| (x + 0.5).clamp(-1.0, 1e5) as i32);
            self.fill([left, y, (right - left).max(0), 1], pixel);
        }
    }

    fn fill(&mut self, rect: [i32; 4], pixel: u32) {
        let (min, is_full) = (IVec2::from_slice(&rect), self.smudges.is_full());
        let own = IRect { min, max: min + IVec2::from_slice(&rect[2..]) };
        match self.smudges.iter_mut().rev().find(|known| is_full || known.inflate(32).contains(min)) {
            Some(known) => *known = known.union(own),
            None => self.smudges.push(own),
        }
        dispatch!(self.level, simd => fill_rect(simd, self.frame, rect, pixel));
    }
}

#[simd]
fn fill_rect<S: Simd>(simd: S, frame: &mut Image, [x, y, width, height]: [i32; 4], pixel: u32) {
    let [left, right] = [x, x + width].map(|x| x.clamp(0, frame.width as i32) as usize);
    let [top, bottom] = [y, y + height].map(|y| y.clamp(0, frame.height as i32) as usize);
    let (paint, stride) = (Words::splat(simd, pixel), frame.width);
    for x in (left..right).step_by(LANES) {
        // A last block that would stick out is moved back, if there is room.
        let (x, count) = if right - left >= LANES { (x.min(right - LANES), LANES) } else { (x, right - left) };
        let inside = counting(simd).simd_lt(count as f32);
        for place in (top..bottom).map(|y| y * stride + x) {
            match &mut frame.pixels[place..] {
                rest if count == LANES => paint.store_slice(&mut rest[..LANES]),
                rest => update(
                    simd,
                    rest,
                    0,
                    #[inline(always)]
                    |old| inside.select(paint, old),
                ),
            }
        }
    }
}
