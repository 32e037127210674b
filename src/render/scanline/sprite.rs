//! A sprite, stored as runs of one colour. Scaling one moves only the ends of its runs.

use bevy::math::Vec2;
use fearless_simd::prelude::*;

use crate::{
    content::{Colour, image::Image},
    render::brush::{columns, fill},
    render::lanes::{LANES, Words, counting, update},
    render::probe,
    world::stage::Stage,
};

pub struct Sprite {
    pub size: Vec2,
    /// Where the model's origin is, and how many pixels a metre there covers.
    pub anchor: Vec2,
    pub pixels_a_metre: f32,
    /// Where each row's pieces start, and then where the last row's end.
    rows: Vec<u32>,
    pieces: Vec<Piece>,
    runs: Vec<Run>,
}

/// An opaque part of a row.
struct Piece {
    between: [f32; 2],
    runs: std::ops::Range<u32>,
}

struct Run {
    end: f32,
    colour: Colour,
}

#[derive(Clone, Copy)]
pub struct Placed {
    pub sprite: usize,
    pub corner: Vec2,
    pub scale: f32,
    pub fog: Colour,
    /// In 256ths.
    pub fog_share: u32,
    pub haze: Option<Haze>,
    /// Only every other pixel is drawn.
    pub is_ghost: bool,
}

/// Fog that is whole at the horizon, and thins above it.
#[derive(Clone, Copy)]
pub struct Haze {
    pub horizon: f32,
    /// The rows over which it halves.
    pub depth: f32,
}

impl Sprite {
    pub fn new(picture: &Image, anchor: Vec2, pixels_a_metre: f32) -> Self {
        let size = Vec2::new(picture.width as f32, picture.height as f32);
        let mut sprite = Self { size, anchor, pixels_a_metre, rows: vec![0], pieces: Vec::new(), runs: Vec::new() };
        for row in picture.pixels.chunks_exact(picture.width) {
            let (mut x, mut is_open) = (0, false);
            while let Some(&colour) = row.get(x) {
                let start = x;
                x += row[x..].as_chunks::<8>().0.iter().take_while(|block| **block == [colour; 8]).count() * 8;
                x += row[x..].iter().take_while(|&&pixel| pixel == colour).count();
                if colour != Stage::NOTHING.0 {
                    sprite.add_run([start as f32, x as f32], Colour(colour), is_open);
                }
                is_open = colour != Stage::NOTHING.0;
            }
            sprite.rows.push(sprite.pieces.len() as u32);
        }
        sprite
    }

    fn add_run(&mut self, between: [f32; 2], colour: Colour, joins_last: bool) {
        let index = self.runs.len() as u32;
        self.runs.push(Run { end: between[1], colour });
        match self.pieces.last_mut().filter(|_| joins_last) {
            Some(piece) => (piece.between[1], piece.runs.end) = (between[1], index + 1),
            None => self.pieces.push(Piece { between, runs: index..index + 1 }),
        }
    }

    pub fn bytes(&self) -> usize {
        size_of_val(&*self.rows) + size_of_val(&*self.pieces) + size_of_val(&*self.runs)
    }

    #[inline(always)]
    pub fn paint_row<S: Simd>(&self, simd: S, placed: &Placed, y: usize, row: &mut [u32]) {
        let source = (((y as f32 + 0.5 - placed.corner.y) / placed.scale) as u32 as usize).min(self.rows.len() - 2);
        let thick = placed.haze.map_or(0.0, |haze| haze.depth / (haze.depth + (haze.horizon - y as f32).max(0.0)));
        let fog = placed.fog_share + ((256 - placed.fog_share) as f32 * thick * thick) as u32;
        let place = |x: f32| placed.corner.x + x * placed.scale;
        for piece in &self.pieces[self.rows[source] as usize..self.rows[source + 1] as usize] {
            let span = columns([place(piece.between[0]), place(piece.between[1])], row);
            let runs = &self.runs[piece.runs.start as usize..piece.runs.end as usize];
            if placed.is_ghost || span.end + LANES > row.len() {
                let mut from = place(piece.between[0]);
                for run in runs {
                    let (between, colour) = ([from, place(run.end)], run.colour.mix(placed.fog, fog));
                    if placed.is_ghost {
                        stipple(simd, row, between, colour, y)
                    } else {
                        fill(simd, row, between, colour)
                    }
                    from = between[1];
                }
            } else if !span.is_empty() {
                // Each run spills over into the next, and what the last one spills on is put back.
                let after = Words::from_slice(simd, &row[span.end..span.end + LANES]);
                let mut x = span.start;
                for run in runs {
                    let (end, paint) = (
                        columns([0.0, place(run.end)], row).end,
                        Words::splat(simd, run.colour.mix(placed.fog, fog).0),
                    );
                    loop {
                        paint.store_slice(&mut row[x..x + LANES]);
                        probe::wrote(simd, &row[x..x + LANES]);
                        x += LANES;
                        if x >= end {
                            break;
                        }
                    }
                    x = end;
                }
                after.store_slice(&mut row[span.end..span.end + LANES]);
                probe::wrote(simd, &row[span.end..span.end + LANES]);
            }
        }
    }
}

#[inline(always)]
fn stipple<S: Simd>(simd: S, row: &mut [u32], between: [f32; 2], colour: Colour, y: usize) {
    let span = columns(between, row);
    for x in span.clone().step_by(LANES) {
        let is_even = ((Words::from_fn(simd, |lane| lane as u32) + (x + y) as u32) & 1).simd_eq(0);
        let shown = is_even & counting(simd).simd_lt((span.end - x) as f32);
        update(
            simd,
            row,
            x,
            #[inline(always)]
            |old| shown.select(Words::splat(simd, colour.0), old),
        );
    }
}
