//! Presses wheel marks into the tile window, and finds them again by a spatial hash when a tile is repainted.
//!
//! Each sample of a pixel darkens it only once, so the order of the ruts never changes the picture.

use arrayvec::ArrayVec;
use bevy::math::{IVec2, Vec2, Vec3, Vec3Swizzles};

use super::{
    heights,
    raster::{MAX_SAMPLES, ONE_SAMPLE, ROTATED_GRID},
    spans::QuadSpans,
    tile::{TILE_SIZE, tiles_covering},
    window::TileWindow,
};
use crate::{
    content::{Colour, grid::rectangle},
    render::bounding_box::bounding_box,
    scene::{
        rally::View,
        ruts::{Rut, Ruts},
    },
};

const HALF_WIDTH_METRES: f32 = 0.17;
const COLOUR: Colour = Colour::hex(0x281c30);
/// In 256ths.
const OPACITY: u32 = 56;
/// A rut is filed under the cell of the plane that its middle is in. None is longer than a cell.
const CELL_METRES: f32 = 6.0;
/// Cells that are this many apart share a bucket.
const BUCKETS_PER_SIDE: i32 = 64;
/// Land that is this much higher than a rut, at the same pixel, is a hill in front of it.
const HIDING_METRES: f32 = 0.5;
const END_OF_LIST: u32 = u32::MAX;

/// The ruts that the window shows, as a linked list of their indices for each bucket, newest first.
pub struct RutIndex {
    /// The first rut of each bucket.
    heads: Vec<u32>,
    /// For each rut, the next in its bucket.
    next: Vec<u32>,
    /// The last rut's [`Rut::history`].
    history: u64,
}

impl Default for RutIndex {
    fn default() -> Self {
        Self {
            heads: vec![END_OF_LIST; (BUCKETS_PER_SIDE * BUCKETS_PER_SIDE) as usize],
            next: Vec::with_capacity(Ruts::MOST),
            history: 0,
        }
    }
}

impl RutIndex {
    /// Adds the scene's new ruts, and presses them into the tiles that the window holds.
    pub fn catch_up(&mut self, view: &View, scale: f32, window: &mut TileWindow) {
        let ruts = view.ruts.all();
        // A rut cannot be lifted, so after a rewind or a restart every tile is painted again.
        if !self.is_prefix_of(ruts) {
            self.heads.fill(END_OF_LIST);
            self.next.clear();
            window.clear();
        }

        for rut in &ruts[self.next.len()..] {
            let corners = corners_in_plane(rut, view);
            self.push(rut, cell_at(corners[0].midpoint(corners[2])));

            let bounds = bounding_box(corners);
            let first_pixel = (bounds.min * scale).floor().as_ivec2() - 1;
            let last_pixel = (bounds.max * scale).floor().as_ivec2() + 1;
            for tile in tiles_covering(first_pixel, last_pixel) {
                if window.holds(tile) {
                    press(rut, corners, tile, scale, window);
                }
            }
        }
    }

    /// How many ruts it knows.
    pub fn count(&self) -> usize {
        self.next.len()
    }

    /// Presses the known ruts into a tile that has just been stored, and that shows only those before `first_rut`.
    pub fn press_into_new_tile(
        &self,
        tile: IVec2,
        first_rut: usize,
        view: &View,
        scale: f32,
        window: &mut TileWindow,
    ) {
        // A rut reaches half a cell from its middle, at most.
        let first_cell = cell_at((tile * TILE_SIZE).as_vec2() / scale - 0.5 * CELL_METRES);
        let last_cell = cell_at(((tile + 1) * TILE_SIZE).as_vec2() / scale + 0.5 * CELL_METRES);
        for cell in rectangle(first_cell, last_cell + 1) {
            let mut index = self.heads[bucket_of(cell)];
            while index != END_OF_LIST && index as usize >= first_rut {
                let rut = &view.ruts.all()[index as usize];
                press(rut, corners_in_plane(rut, view), tile, scale, window);
                index = self.next[index as usize];
            }
        }
    }

    /// Whether the ruts that it knows are the first of these.
    pub fn is_prefix_of(&self, ruts: &[Rut]) -> bool {
        match self.next.len().checked_sub(1) {
            Some(last) => ruts
                .get(last)
                .is_some_and(|rut| rut.history == self.history),
            None => true,
        }
    }

    fn push(&mut self, rut: &Rut, cell: IVec2) {
        let index = self.next.len() as u32;
        let head = &mut self.heads[bucket_of(cell)];
        self.next.push(*head);
        *head = index;
        self.history = rut.history;
    }
}

fn cell_at(in_plane: Vec2) -> IVec2 {
    (in_plane / CELL_METRES).floor().as_ivec2()
}

fn bucket_of(cell: IVec2) -> usize {
    let wrapped = cell.rem_euclid(IVec2::splat(BUCKETS_PER_SIDE));
    (wrapped.y * BUCKETS_PER_SIDE + wrapped.x) as usize
}

fn corners_in_plane(rut: &Rut, view: &View) -> [Vec2; 4] {
    let [from, to] = rut.ends;
    let across = (to - from).xz().normalize_or_zero().perp() * HALF_WIDTH_METRES;
    let side = Vec3::new(across.x, 0.0, across.y);
    let on_ground = [from - side, to - side, to + side, from + side];
    on_ground.map(|at| view.rally_world.projection.to_plane(at))
}

/// Darkens the part of a rut that is in one tile.
fn press(rut: &Rut, corners: [Vec2; 4], tile: IVec2, scale: f32, window: &mut TileWindow) {
    let in_tile = corners.map(|corner| corner * scale - (tile * TILE_SIZE).as_vec2());
    let pattern = if window.is_full() {
        ROTATED_GRID
    } else {
        ONE_SAMPLE
    };
    let quads: ArrayVec<_, MAX_SAMPLES> = (pattern.iter())
        .map(|&offset| QuadSpans::new(in_tile.map(|corner| corner - offset), TILE_SIZE))
        .collect();
    let rows = quads.iter().flatten().map(|quad| quad.rows.clone());
    let Some(rows) = rows.reduce(|a, b| a.start.min(b.start)..a.end.max(b.end)) else {
        return;
    };

    let [from, to] = rut.ends;
    let highest = heights::steps(from.y.max(to.y) + HIDING_METRES);
    let opacity = OPACITY / pattern.len() as u32;
    for y in rows {
        let spans: ArrayVec<_, MAX_SAMPLES> = (quads.iter())
            .map(|quad| quad.as_ref().map_or(0..0, |quad| quad.columns(y)))
            .collect();
        window.press_rut(tile, y, &spans, highest, |pixel| {
            Colour(pixel).mix(COLOUR, opacity).0
        });
    }
}
