//! 2D drawing for the HUD: outlined, slanted text in a bitmap font, and bars, lines and quads.
//!
//! Everything is turned into solid rectangles of pixels. Layout is in *units*, which scale with the
//! frame, so the HUD keeps its proportions at any resolution.

use std::fmt::{self, Display, Write};

use arrayvec::{ArrayString, ArrayVec};
use bevy::math::{IRect, IVec2, Vec2};
use fearless_simd::{Level, dispatch, prelude::*};
use fearless_simd_macros::simd;

use super::{
    Quality,
    colours::Quantiser,
    coverage,
    hud::PLATE,
    lanes::Words,
    spans::{Quad, fill_span},
};
use crate::content::{
    Colour,
    font::{Font, ROWS},
    icon::Icon,
    image::Image,
};

pub const OUTLINE: Colour = Colour::hex(0x10142a);
/// At the usual scale, a frame is at least this many units wide and high.
const MIN_WIDTH_UNITS: f32 = 480.0;
const MIN_HEIGHT_UNITS: f32 = 360.0;
/// The same for a view of a split screen.
const COMPACT_UNITS: Vec2 = Vec2::new(300.0, 170.0);
/// Text is cut short past this many bytes, so that formatting it allocates nothing. A Japanese letter
/// takes three.
const MAX_TEXT_BYTES: usize = 256;
/// Letters lean one pixel to the right for each this many pixels of height.
const SLANT_RISE: i32 = 5;
/// The lower half of each letter is blended this far towards the outline's colour.
const LOWER_HALF_SHADE: f32 = 0.14;
/// In units.
const HAIRLINE_WIDTH: f32 = 1.2;
/// Rectangles are filled this many at a time, to share the cost of choosing an instruction set.
const BATCH_LENGTH: usize = 64;
const MAX_DIRTY_RECTS: usize = 64;
/// A new dirty rectangle is merged into one that is within this many pixels.
const DIRTY_MERGE_PIXELS: i32 = 32;

#[derive(Clone, Copy)]
enum Align {
    Left,
    Centre,
    Right,
}

#[derive(Clone, Copy)]
pub struct TextStyle {
    align: Align,
    /// The units to one pixel of the font, whose letters are 7 pixels high.
    size: f32,
    colour: Colour,
}

impl TextStyle {
    pub fn left(size: f32, colour: Colour) -> Self {
        Self {
            align: Align::Left,
            size,
            colour,
        }
    }

    pub fn centred(size: f32, colour: Colour) -> Self {
        Self {
            align: Align::Centre,
            size,
            colour,
        }
    }

    pub fn right(size: f32, colour: Colour) -> Self {
        Self {
            align: Align::Right,
            size,
            colour,
        }
    }
}

/// Draws over a finished frame. Positions and sizes are in units, from the top left.
pub struct Pen<'a> {
    frame: &'a mut Image,
    font: &'a Font,
    quantiser: &'a Quantiser,
    level: Level,
    /// Dirty rectangles that cover all it has drawn, for a renderer that reuses its last frame.
    pub dirty_rects: ArrayVec<IRect, MAX_DIRTY_RECTS>,
    /// The fraction of the frame's width, from the left, in which things are laid out.
    pub width_fraction: f32,
    /// In the full picture, slanting edges are smooth.
    pub quality: Quality,
    pixels_per_unit: f32,
}

impl<'a> Pen<'a> {
    /// `scale` is how large the HUD is, where 1 is usual.
    pub fn new(
        frame: &'a mut Image,
        font: &'a Font,
        quantiser: &'a Quantiser,
        level: Level,
        scale: f32,
    ) -> Self {
        let wanted = scale * frame.height as f32 / MIN_HEIGHT_UNITS;
        let most_that_fits = frame.width as f32 / MIN_WIDTH_UNITS;
        Self {
            frame,
            font,
            quantiser,
            level,
            dirty_rects: ArrayVec::new(),
            width_fraction: 1.0,
            quality: Quality::Classic,
            pixels_per_unit: wanted.min(most_that_fits),
        }
    }

    /// For a view of a split screen. Its units are larger, so that text is as easy to read as in a whole frame, and
    /// they are whole pixels, so that letters keep their proportions.
    pub fn compact(
        frame: &'a mut Image,
        font: &'a Font,
        quantiser: &'a Quantiser,
        level: Level,
        scale: f32,
    ) -> Self {
        /// A large view has no need of all the room.
        const USUAL_SHARE: f32 = 0.75;

        let most_that_fits = (frame.size().as_vec2() / COMPACT_UNITS).min_element();
        let wanted = (USUAL_SHARE * scale * most_that_fits).round();
        Self {
            pixels_per_unit: wanted
                .min(most_that_fits.floor())
                .max(most_that_fits.min(1.0)),
            ..Self::new(frame, font, quantiser, level, scale)
        }
    }

    /// Draws with units that are `factor` times as large.
    pub fn zoomed(&mut self, factor: f32, draw: impl FnOnce(&mut Self)) {
        let usual = self.pixels_per_unit;
        self.pixels_per_unit *= factor;
        draw(self);
        self.pixels_per_unit = usual;
    }

    pub fn to_units(&self, pixel: Vec2) -> Vec2 {
        pixel / self.pixels_per_unit
    }

    /// In units.
    pub fn text_width(&self, size: f32, text: &str) -> f32 {
        let pixels = self.font.width(text) as i32 * self.dot_pixels(size);
        pixels as f32 / self.pixels_per_unit
    }

    /// In units. In a small frame it is more than `size` would suggest.
    pub fn text_height(&self, size: f32) -> f32 {
        (ROWS as i32 * self.dot_pixels(size)) as f32 / self.pixels_per_unit
    }

    /// The size of the area in which things are laid out.
    pub fn size(&self) -> Vec2 {
        let width = self.width_fraction * self.frame.width as f32;
        Vec2::new(width, self.frame.height as f32) / self.pixels_per_unit
    }

    /// Writes one line. `anchor` is at the top of the letters, at the side that the style aligns.
    pub fn write(&mut self, anchor: Vec2, style: TextStyle, text: impl Display) {
        self.write_str(anchor, style, &Line::of(text).0);
    }

    /// Writes one line of small text on a dark plate, so that it can be read over any picture.
    pub fn write_on_plate(&mut self, top_left: Vec2, colour: Colour, text: impl Display) {
        const PADDING: Vec2 = Vec2::new(3.0, 2.0);

        let line = Line::of(text);
        let size = Vec2::new(self.text_width(1.0, &line.0) + 2.0, ROWS as f32);
        self.bar(top_left - PADDING, size + 2.0 * PADDING, PLATE);
        self.write_str(top_left, TextStyle::left(1.0, colour), &line.0);
    }

    fn write_str(&mut self, anchor: Vec2, style: TextStyle, text: &str) {
        let font = self.font;
        let scale = self.dot_pixels(style.size);
        let width = font.width(text) as i32 * scale;
        let shift_left = match style.align {
            Align::Left => 0,
            Align::Centre => width / 2,
            // Leave room for the slant.
            Align::Right => width + scale,
        };
        let left = self.to_pixels(anchor.x) - shift_left;
        let top = self.to_pixels(anchor.y);

        // The font gives the text as horizontal runs of pixels.
        let baseline = ROWS as i32 * scale;
        // The slant and the outline go in steps of half a unit, so that letters keep their shape in a large frame.
        let step = ((self.pixels_per_unit / 2.0) as i32).max(1);
        let run_rect = |run: IRect| {
            let rise = baseline - run.max.y;
            let slant = if scale > 1 {
                rise.div_euclid(SLANT_RISE * step) * step
            } else {
                0
            };
            let offset = IVec2::new(left + slant, top);
            IRect {
                min: run.min + offset,
                max: run.max + offset,
            }
        };

        // First the outline, which is twice as thick underneath, like a drop shadow.
        let thickness = self.to_pixels(style.size.sqrt() * 0.8 / step as f32).max(1) * step;
        let outline = self.quantiser.solid(OUTLINE);
        self.fill(font.scaled_runs(text, scale).map(|run| {
            let mut grown = run_rect(run);
            grown.min -= thickness;
            grown.max += IVec2::new(thickness, 2 * thickness);
            SolidRect::new(grown, outline)
        }));

        let lower_half_top = ROWS.div_ceil(2) as i32 * scale;
        let upper_half = self.quantiser.solid(style.colour);
        let lower_half = self
            .quantiser
            .solid(style.colour.lerp(OUTLINE, LOWER_HALF_SHADE));
        self.fill(font.scaled_runs(text, scale).map(|run| {
            let pixel = if run.min.y < lower_half_top {
                upper_half
            } else {
                lower_half
            };
            SolidRect::new(run_rect(run), pixel)
        }));
    }

    /// Draws a rectangle, with an outline just outside it.
    pub fn bar(&mut self, top_left: Vec2, size: Vec2, colour: Colour) {
        let x = self.to_pixels(top_left.x);
        let y = self.to_pixels(top_left.y);
        let width = self.to_pixels(size.x);
        let height = self.to_pixels(size.y);
        let border = self.to_pixels(1.0).max(1);

        let above = rect(x - border, y - border, width + 2 * border, border);
        let below = rect(x - border, y + height, width + 2 * border, border);
        let left = rect(x - border, y, border, height);
        let right = rect(x + width, y, border, height);
        let outline = self.quantiser.solid(OUTLINE);
        self.fill([
            SolidRect::new(above, outline),
            SolidRect::new(below, outline),
            SolidRect::new(left, outline),
            SolidRect::new(right, outline),
            SolidRect::new(rect(x, y, width, height), self.quantiser.solid(colour)),
        ]);
    }

    /// Draws an outlined square round a point.
    pub fn square(&mut self, centre: Vec2, side: f32, colour: Colour) {
        self.bar(centre - side / 2.0, Vec2::splat(side), colour);
    }

    /// Draws an icon round a point. `size` is the units to one of its pixels.
    pub fn icon(&mut self, centre: Vec2, size: f32, icon: &Icon) {
        let scale = self.dot_pixels(size);
        let half_side = icon.side() as i32 * scale / 2;
        let left = self.to_pixels(centre.x) - half_side;
        let top = self.to_pixels(centre.y) - half_side;
        let quantiser = self.quantiser;
        self.fill(icon.runs().map(|run| {
            let x = left + run.x as i32 * scale;
            let y = top + run.y as i32 * scale;
            SolidRect::new(
                rect(x, y, run.length as i32 * scale, scale),
                quantiser.solid(run.colour),
            )
        }));
    }

    /// Draws a regular octagon, which passes for a disc.
    pub fn disc(&mut self, centre: Vec2, radius: f32, colour: Colour) {
        /// The tangent of 22.5 degrees.
        const HALF_SIDE: f32 = 0.414;

        let at = |x: f32, y: f32| centre + Vec2::new(x, y) * radius;
        let bands = [
            [(HALF_SIDE, -1.0), (1.0, -HALF_SIDE)],
            [(1.0, -HALF_SIDE), (1.0, HALF_SIDE)],
            [(1.0, HALF_SIDE), (HALF_SIDE, 1.0)],
        ];
        for [(upper_x, upper_y), (lower_x, lower_y)] in bands {
            let corners = [
                at(-upper_x, upper_y),
                at(upper_x, upper_y),
                at(lower_x, lower_y),
                at(-lower_x, lower_y),
            ];
            self.quad(corners, colour);
        }
    }

    /// Draws a line with square caps, at least one pixel wide.
    pub fn line(&mut self, [from, to]: [Vec2; 2], width: f32, colour: Colour) {
        let half_width = (width / 2.0).max(0.5 / self.pixels_per_unit);
        let along = (to - from).normalize_or(Vec2::X) * half_width;
        let across = along.perp();
        let corners = [
            from - along - across,
            to + along - across,
            to + along + across,
            from - along + across,
        ];
        self.quad(corners, colour);
    }

    /// Draws a thin line. Its ends are in pixels, not units, and may be far outside the frame.
    pub fn hairline(&mut self, [from, to]: [Vec2; 2], colour: Colour) {
        let frame_size = self.frame.size().as_vec2();
        let may_show = from.min(to).cmplt(frame_size).all() && from.max(to).cmpgt(Vec2::ZERO).all();
        if may_show {
            let ends = [from, to].map(|end| end / self.pixels_per_unit);
            self.line(ends, HAIRLINE_WIDTH, colour);
        }
    }

    /// Fills a convex quadrilateral.
    pub fn quad(&mut self, corners: [Vec2; 4], colour: Colour) {
        /// Wider than any frame, and small enough that a span's width cannot overflow.
        const MAX_X: f32 = 1e5;

        if self.quality.is_full() {
            self.smooth_quad(corners, colour, 1.0);
            return;
        }
        let mut top = i32::MAX;
        let mut bottom = 0;
        for corner in corners {
            top = top.min(self.to_pixels(corner.y));
            bottom = bottom.max(self.to_pixels(corner.y));
        }
        let rows = top.max(0)..bottom.min(self.frame.height as i32);

        let quad = Quad::new(corners.map(|corner| corner * self.pixels_per_unit));
        let pixel = self.quantiser.solid(colour);
        self.fill(rows.map(|y| {
            let ends = quad.between(y as usize);
            let [left, right] = ends.map(|x| (x + 0.5).clamp(-1.0, MAX_X) as i32);
            SolidRect::new(rect(left, y, (right - left).max(0), 1), pixel)
        }));
    }

    /// Blends a convex quadrilateral, with anti-aliased edges.
    pub fn smooth_quad(&mut self, corners: [Vec2; 4], colour: Colour, opacity: f32) {
        let corners = corners.map(|corner| corner * self.pixels_per_unit);
        let bounds = coverage::bounds_of(corners, self.frame);
        if !bounds.is_empty() {
            dispatch!(self.level, simd => coverage::blend_quad(simd, self.frame, corners, colour, opacity));
            self.add_dirty_rect(bounds);
        }
    }

    /// The side of one dot of a letter or an icon. It is a whole number of pixels, which keeps them crisp.
    fn dot_pixels(&self, size: f32) -> i32 {
        self.to_pixels(size).max(1)
    }

    fn to_pixels(&self, units: f32) -> i32 {
        (units * self.pixels_per_unit).round() as i32
    }

    /// Clips rectangles to the frame, and fills them in order.
    fn fill(&mut self, rects: impl IntoIterator<Item = SolidRect>) {
        let frame_size = self.frame.size();
        let mut bounds = IRect::EMPTY;
        let mut batch = ArrayVec::<SolidRect, BATCH_LENGTH>::new();
        // The font's runs come from nested iterators, on which `for_each` is quicker than `for`.
        rects.into_iter().for_each(|SolidRect { area, pixel }| {
            let clipped = IRect {
                min: area.min.max(IVec2::ZERO),
                max: area.max.min(frame_size),
            };
            if batch.is_full() {
                self.fill_batch(&batch);
                batch.clear();
            }
            if !clipped.is_empty() {
                bounds = bounds.union(clipped);
                batch.push(SolidRect::new(clipped, pixel));
            }
        });
        self.fill_batch(&batch);

        if !bounds.is_empty() {
            self.add_dirty_rect(bounds);
        }
    }

    fn fill_batch(&mut self, batch: &[SolidRect]) {
        dispatch!(self.level, simd => fill_rects(simd, self.frame, batch));
    }

    /// Merges an area into the latest dirty rectangle that is near it, or else adds it to the list.
    /// Once the list is full, everything is merged into its last.
    fn add_dirty_rect(&mut self, area: IRect) {
        let is_full = self.dirty_rects.is_full();
        for dirty in self.dirty_rects.iter_mut().rev() {
            if is_full || dirty.inflate(DIRTY_MERGE_PIXELS).contains(area.min) {
                *dirty = dirty.union(area);
                return;
            }
        }
        self.dirty_rects.push(area);
    }
}

/// Formatted text. Of a piece that is too long it keeps the start, where an `ArrayString` alone would keep nothing.
#[derive(Default)]
struct Line(ArrayString<MAX_TEXT_BYTES>);

impl Line {
    fn of(text: impl Display) -> Self {
        let mut line = Self::default();
        // It fails only when the line is full, and then what fitted is drawn.
        let _ = write!(line, "{text}");
        line
    }
}

impl Write for Line {
    fn write_str(&mut self, text: &str) -> fmt::Result {
        let end = text.floor_char_boundary(self.0.remaining_capacity());
        self.0.push_str(&text[..end]);
        if end < text.len() {
            return Err(fmt::Error);
        }
        Ok(())
    }
}

/// A rectangle of the frame, and the pixel to fill it with.
#[derive(Clone, Copy)]
struct SolidRect {
    area: IRect,
    pixel: u32,
}

impl SolidRect {
    fn new(area: IRect, pixel: u32) -> Self {
        Self { area, pixel }
    }
}

fn rect(left: i32, top: i32, width: i32, height: i32) -> IRect {
    IRect {
        min: IVec2::new(left, top),
        max: IVec2::new(left + width, top + height),
    }
}

/// The rectangles must lie inside the frame.
#[simd]
fn fill_rects<S: Simd>(simd: S, frame: &mut Image, rects: &[SolidRect]) {
    let stride = frame.width;
    let pixels = &mut *frame.pixels;
    for &SolidRect { area, pixel } in rects {
        for y in area.min.y as usize..area.max.y as usize {
            let row_start = y * stride;
            let span = row_start + area.min.x as usize..row_start + area.max.x as usize;
            fill_span(simd, pixels, span, Words::splat(simd, pixel));
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_title_that_is_too_long_keeps_its_start() {
        let mut line = Line::default();
        let title = "峠".repeat(100);
        assert!(write!(line, "{title}!").is_err());
        assert_eq!(line.0.as_str(), "峠".repeat(85));
    }
}
