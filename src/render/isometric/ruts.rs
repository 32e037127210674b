//! Presses wheel marks into the window. A pixel darkens once, so their order never matters.

use bevy::math::{IVec2, Vec2, Vec3};

use super::window::{TILE, Window, tiles};
use crate::{
    content::Colour,
    render::brush::Quad,
    scene::{
        rally::View,
        ruts::{Rut, Ruts},
    },
};

const HALF_WIDTH: f32 = 0.17;
const STAIN: Colour = Colour::hex(0x281c30);
/// Ruts are filed by the square of the plane that their middle is in. None is longer than a square.
const SQUARE_METRES: f32 = 6.0;
const SQUARES: i32 = 64;
const END: u32 = u32::MAX;

/// The ruts that the window shows, as a linked list for each square. Far squares share lists.
pub struct RutIndex {
    heads: Vec<u32>,
    next: Vec<u32>,
    history: u64,
}

impl Default for RutIndex {
    fn default() -> Self {
        Self {
            heads: vec![END; (SQUARES * SQUARES) as usize],
            next: Vec::with_capacity(Ruts::MOST),
            history: 0,
        }
    }
}

fn square(plane: Vec2) -> IVec2 {
    (plane / SQUARE_METRES).floor().as_ivec2()
}

fn list(square: IVec2) -> usize {
    (square.y.rem_euclid(SQUARES) * SQUARES + square.x.rem_euclid(SQUARES)) as usize
}

/// In the plane.
fn corners(rut: &Rut, view: &View) -> [Vec2; 4] {
    let [from, to] = rut.ends;
    let side = (to - from).normalize_or_zero().perp() * HALF_WIDTH;
    [from - side, to - side, to + side, from + side].map(|at| {
        view.rally_world
            .projection
            .to_plane(Vec3::new(at.x, 0.0, at.y))
    })
}

impl RutIndex {
    /// Adds the new ruts. If those that it knows are not the scene's own, the window starts again.
    pub fn catch_up(&mut self, view: &View, scale: f32, window: &mut Window) {
        let ruts = view.ruts.all();
        if !self.next.is_empty()
            && ruts.get(self.next.len() - 1).map(|rut| rut.history) != Some(self.history)
        {
            self.heads.fill(END);
            self.next.clear();
            window.forget();
        }
        for rut in &ruts[self.next.len()..] {
            let corners = corners(rut, view);
            let head = &mut self.heads[list(square(corners[0].midpoint(corners[2])))];
            self.next
                .push(std::mem::replace(head, self.next.len() as u32));
            self.history = rut.history;
            let [first, last] = [Vec2::min, Vec2::max].map(|pick| {
                (corners.into_iter().fold(corners[0], pick) * scale)
                    .floor()
                    .as_ivec2()
            });
            let [first, last] = [first - 1, last + 1].map(|pixel| pixel.div_euclid(TILE));
            for tile in tiles([first, last]) {
                if window.holds(tile) {
                    press(corners, tile, scale, window);
                }
            }
        }
    }

    /// Lays the ruts on a tile that has just been drawn.
    pub fn press_into(&self, tile: IVec2, view: &View, scale: f32, window: &mut Window) {
        let [first, last] = [(tile, -0.5), (tile + 1, 0.5)]
            .map(|(tile, margin)| square((tile * TILE).as_vec2() / scale + margin * SQUARE_METRES));
        for place in tiles([first, last]) {
            let mut number = self.heads[list(place)];
            while number != END {
                press(
                    corners(&view.ruts.all()[number as usize], view),
                    tile,
                    scale,
                    window,
                );
                number = self.next[number as usize];
            }
        }
    }
}

fn press(corners: [Vec2; 4], tile: IVec2, scale: f32, window: &mut Window) {
    let corners = corners.map(|corner| corner * scale - (tile * TILE).as_vec2());
    let [low, high] = [Vec2::min, Vec2::max].map(|pick| corners.into_iter().fold(corners[0], pick));
    if high.x < 0.0 || low.x > TILE.x as f32 {
        return;
    }
    let quad = Quad::new(corners);
    for y in low.y as usize..((high.y + 1.0) as usize).min(TILE.y as usize) {
        let [from, to] = quad
            .between(y)
            .map(|x| ((x + 0.5) as usize).min(TILE.x as usize));
        window.press(tile, y, from..to.max(from), |pixel| {
            Colour(pixel).mix(STAIN, 56).0
        });
    }
}
