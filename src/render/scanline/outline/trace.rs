//! Vectorises a picture of flat colours.
//!
//! Each row is cut into runs. A boundary between two runs joins a chain from the row above that parts the same two
//! colours, for as long as one straight line can pass through them all (the cone intersection method). A least-squares
//! line through a finished chain is an edge, and lies well within a pixel of the true one.
//!
//! Every boundary belongs to one edge, so the changes of colour along any level line add up to nothing, however well
//! or badly the lines fit. No colour can leak out of a sprite.

use bevy::math::Vec2;

use super::{Edge, Outline, Signal};
use crate::{
    content::{Colour, image::Image},
    render::scanline::sprite::run_length,
};

/// The boundaries along a straight line stray from it by less than this many pixels, measured from the first.
const TOLERANCE: f32 = 0.999;

/// Where two runs of a row meet.
#[derive(Clone, Copy)]
struct Boundary {
    x: f32,
    /// The colours on its left and on its right.
    sides: [Signal; 2],
    /// Where the left run starts, and where the right one ends.
    reach: [f32; 2],
}

impl Boundary {
    /// Whether each of its runs touches the like one of a boundary in the next row.
    fn touches(&self, other: &Self) -> bool {
        self.spans(other.x) && other.spans(self.x)
    }

    fn spans(&self, x: f32) -> bool {
        self.reach[0] <= x && x <= self.reach[1]
    }

    fn limit(&self, x: f32) -> f32 {
        x.clamp(self.reach[0], self.reach[1])
    }
}

/// A boundary in each of some neighbouring rows.
#[derive(Clone, Copy)]
struct Chain {
    first: Boundary,
    last: Boundary,
    top: usize,
    rows: usize,
    /// The least and the greatest columns a row of a line through them all.
    cone: [f32; 2],
    /// Over the boundaries, the sum of x, and that of x times the row. Both count from the first.
    sums: [f64; 2],
}

impl Chain {
    fn new(boundary: Boundary, y: usize) -> Self {
        Self {
            first: boundary,
            last: boundary,
            top: y,
            rows: 1,
            cone: [f32::MIN, f32::MAX],
            sums: [0.0; 2],
        }
    }

    /// The chain with one more boundary, if that carries on its line.
    fn extended(&self, next: Boundary) -> Option<Self> {
        if next.sides != self.last.sides || (self.rows == 1 && !self.last.touches(&next)) {
            return None;
        }
        let row = self.rows as f32;
        let x = next.x - self.first.x;
        let cone = [
            self.cone[0].max((x - TOLERANCE) / row),
            self.cone[1].min((x + TOLERANCE) / row),
        ];
        (cone[0] <= cone[1]).then(|| Self {
            last: next,
            rows: self.rows + 1,
            cone,
            sums: [
                self.sums[0] + f64::from(x),
                self.sums[1] + f64::from(x * row),
            ],
            ..*self
        })
    }

    fn edge(&self) -> Edge {
        let rows = self.rows as f64;
        let middle_row = (rows - 1.0) / 2.0;
        let spread_of_rows = rows * (rows * rows - 1.0) / 12.0;
        let slope = (self.sums[1] - middle_row * self.sums[0]) / spread_of_rows.max(0.5);
        let middle = self.first.x + (self.sums[0] / rows) as f32;
        let half_run = (slope * rows / 2.0) as f32;
        let [left, right] = self.first.sides;
        // An end that overshot its own runs would cross its neighbours.
        Edge {
            top: Vec2::new(self.first.limit(middle - half_run), self.top as f32),
            bottom: Vec2::new(
                self.last.limit(middle + half_run),
                (self.top + self.rows) as f32,
            ),
            change: right - left,
        }
    }
}

/// `origin` is the pixel of the model's origin. `signal_of` gives what each colour is to paint, or nothing.
pub fn trace(
    picture: &Image,
    origin: Vec2,
    pixels_per_metre: f32,
    signal_of: impl Fn(Colour) -> Signal,
) -> Outline {
    let mut edges = Vec::new();
    let mut boundaries = Vec::new();
    // Both are in order from left to right. A chain is taken out of `above` when it is carried on.
    let mut above: Vec<Option<Chain>> = Vec::new();
    let mut below = Vec::new();
    for (y, row) in picture.pixels.chunks_exact(picture.width).enumerate() {
        find_boundaries(row, &signal_of, &mut boundaries);
        let mut first_near = 0;
        for &boundary in &boundaries {
            let is_passed = |chain: Chain| chain.last.reach[1] < boundary.reach[0];
            while above
                .get(first_near)
                .is_some_and(|chain| chain.is_none_or(is_passed))
            {
                first_near += 1;
            }
            let carried_on = carry_on(&mut above[first_near..], boundary);
            below.push(carried_on.or(Some(Chain::new(boundary, y))));
        }
        edges.extend(above.drain(..).flatten().map(|chain| chain.edge()));
        std::mem::swap(&mut above, &mut below);
    }
    edges.extend(above.iter().flatten().map(Chain::edge));
    Outline::new(&mut edges, origin, pixels_per_metre)
}

/// Takes out the first chain that a boundary extends, and returns it extended.
fn carry_on(chains: &mut [Option<Chain>], boundary: Boundary) -> Option<Chain> {
    for slot in chains {
        let Some(chain) = slot else {
            continue;
        };
        if chain.last.reach[0] > boundary.reach[1] {
            break;
        }
        if let Some(extended) = chain.extended(boundary) {
            *slot = None;
            return Some(extended);
        }
    }
    None
}

/// Beyond both ends of the row there is nothing.
fn find_boundaries(
    row: &[u32],
    signal_of: impl Fn(Colour) -> Signal,
    boundaries: &mut Vec<Boundary>,
) {
    boundaries.clear();
    let mut left = Signal::NOTHING;
    let mut left_start = 0;
    let mut x = 0;
    while x <= row.len() {
        let (right, length) = match row.get(x) {
            Some(&pixel) => (signal_of(Colour(pixel)), run_length(&row[x..], pixel)),
            None => (Signal::NOTHING, 1),
        };
        if right != left {
            boundaries.push(Boundary {
                x: x as f32,
                sides: [left, right],
                reach: [left_start as f32, (x + length) as f32],
            });
        }
        left = right;
        left_start = x;
        x += length;
    }
}
