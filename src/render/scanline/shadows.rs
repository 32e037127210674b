//! The full picture's shadows: the silhouettes of props, cars and walls, laid on the ground away from the sun.
//!
//! A model's shadow is baked from above, as an outline. Over a short way the road is a plane, so a homography takes that
//! to the screen. All the shadows of a band go into the accumulator together, so where they overlap they are no darker.

use bevy::math::{Mat3, Vec2, Vec3};
use fearless_simd::prelude::*;
use fearless_simd_macros::simd;

use super::{
    Band,
    baking::{HighwayKey, HighwaySprites},
    draw_list::{DrawList, Extent},
    lighting::SHADOW_DEPTH,
    outline::{EdgePacket, Ink, Placement, Signal},
    palette::TO_SUN,
    road::{NEAR_DEPTH, RoadSample},
};
use crate::{
    render::{bounding_box::bounding_box, car::SHADOW_COLOUR, sprite_cache::SpriteId},
    world::highway::leg::Prop,
};

/// A longer shadow is laid in pieces, so that it follows curves and hills.
const PIECE_METRES: f32 = 16.0;
/// How far a point's shadow lies to its right and beyond it, for each metre of its height.
pub const SHADOW_PER_HEIGHT: Vec2 = Vec2::new(-TO_SUN.x / TO_SUN.y, TO_SUN.z / TO_SUN.y);

#[derive(Default)]
pub struct Shadows {
    pieces: Vec<(Extent, Piece)>,
    /// The props' shadows, which can fall on cars.
    casters: Vec<Caster>,
}

enum Piece {
    Outline(SpriteId, Placement),
    Quad([Vec2; 4]),
}

/// A shadow's outline, and where its model stands. In the outline, y goes towards the camera.
#[derive(Clone, Copy)]
struct Caster {
    id: SpriteId,
    offset: f32,
    depth: f32,
    scale: f32,
}

/// `depth` is negative for a prop behind the camera.
pub fn add_prop(list: &mut DrawList, key: HighwayKey, depth: f32, prop: &Prop) {
    // One on the rim of a cliff has no ground under it.
    if depth > SHADOW_DEPTH || prop.height != 0.0 {
        return;
    }
    let caster = Caster {
        id: list.sprites.shadow_for(list.view.highway, key),
        offset: prop.offset,
        depth,
        scale: prop.scale,
    };
    list.shadows.casters.push(caster);
    caster.lay(list);
}

/// `position` is the car's, in road space.
pub fn add_car(list: &mut DrawList, key: HighwayKey, sample: &RoadSample, position: Vec3) {
    let shift = SHADOW_PER_HEIGHT * position.y;
    let depth = list.road.depth_of(sample) + shift.y;
    if depth <= SHADOW_DEPTH {
        let caster = Caster {
            id: list.sprites.shadow_for(list.view.highway, key),
            offset: position.x + shift.x,
            depth,
            scale: 1.0,
        };
        caster.lay(list);
    }
}

/// The shadow of a wall, in pixels. `near` is the road at its nearer end.
pub fn add_quad(list: &mut DrawList, corners: [Vec2; 4], near: &RoadSample, clip_row: f32) {
    if list.road.depth_of(near) <= SHADOW_DEPTH
        && let Some(extent) = list.extent_of(bounding_box(corners), clip_row, true)
    {
        list.shadows.pieces.push((extent, Piece::Quad(corners)));
    }
}

impl Caster {
    fn lay(self, list: &mut DrawList) {
        let road = list.road;
        let bounds = list.sprites.outlines[self.id].bounds;
        let mut near_depth = (self.depth - bounds.max.y * self.scale).max(NEAR_DEPTH);
        let last_depth = (self.depth - bounds.min.y * self.scale).min(SHADOW_DEPTH);
        while near_depth + 0.01 < last_depth {
            let depths = [near_depth, (near_depth + PIECE_METRES).min(last_depth)];
            near_depth = depths[1];
            let [near, far] = depths.map(|depth| road.at_depth(depth));
            let is_facing_camera = far.centre.y < near.centre.y;
            let placement = self.placement(depths, [near.centre, far.centre], road.focal);
            let extent = list.extent_of(placement.bounds_of(bounds), far.clip_row, true);
            if let Some(extent) = extent.filter(|_| is_facing_camera) {
                let piece = Piece::Outline(self.id, placement);
                list.shadows.pieces.push((extent, piece));
            }
        }
    }

    /// Lays it on the plane through the road's middle at two depths, which is at these pixels.
    fn placement(self, depths: [f32; 2], centres: [Vec2; 2], focal: f32) -> Placement {
        // A pixel times its depth is linear over a plane.
        let [near, far] = [0, 1].map(|end| centres[end].extend(1.0) * depths[end]);
        let per_depth = ((far - near) / (depths[1] - depths[0])).with_z(1.0);
        let foot = near + per_depth * (self.depth - depths[0]) + Vec3::X * (self.offset * focal);
        Placement {
            transform: Mat3::from_cols(
                Vec3::X * (self.scale * focal),
                per_depth * -self.scale,
                foot,
            ),
            heights: [depths[1], depths[0]].map(|depth| (self.depth - depth) / self.scale),
        }
    }
}

impl Shadows {
    pub fn clear(&mut self) {
        self.pieces.clear();
        self.casters.clear();
    }

    /// How much of a line across the road the props shade, from 0 to 1.
    pub fn cover_of_line(&self, sprites: &HighwaySprites, depth: f32, offsets: [f32; 2]) -> f32 {
        let mut cover = 0.0;
        for caster in &self.casters {
            let outline = &sprites.outlines[caster.id];
            let y = (caster.depth - depth) / caster.scale;
            let [left, right] = offsets.map(|offset| (offset - caster.offset) / caster.scale);
            let bounds = outline.bounds;
            if bounds.min.y < y && y < bounds.max.y && bounds.min.x < right && left < bounds.max.x {
                cover += outline.cover_of_line(y, [left, right]);
            }
        }
        cover.min(1.0)
    }

    /// The band's window is the whole of it.
    #[simd]
    pub fn paint<S: Simd>(&self, simd: S, band: &mut Band, pixels: &mut [u32]) {
        let window = &mut band.window;
        let accumulator = &mut *band.accumulator;
        let mut has_any = false;
        for (extent, piece) in &self.pieces {
            let rows = &extent.rows;
            if rows.end as usize <= window.rows.start || rows.start as usize >= window.rows.end {
                continue;
            }
            has_any = true;
            window.clip_row = extent.clip_row;
            match piece {
                Piece::Outline(id, placement) => {
                    let packets = &band.sprites.outlines[*id].packets;
                    accumulator.add(simd, window, packets, placement, None);
                }
                Piece::Quad(corners) => {
                    let packet = EdgePacket::of_polygon(corners, Signal::SHADOW);
                    accumulator.add(simd, window, &[packet], &Placement::IN_FRAME, None);
                }
            }
        }
        if has_any {
            let rows = band.rows;
            accumulator.resolve(simd, window, pixels, |y| Ink {
                fog: SHADOW_COLOUR,
                fog_share: 256,
                opacity: rows[y].shadow_opacity,
                is_shadow: true,
                ..Ink::PLAIN
            });
        }
    }
}
