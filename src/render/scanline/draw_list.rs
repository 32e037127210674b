//! Lists all that is painted over the ground, from far to near.

use std::ops::Range;

use bevy::math::Vec2;

use super::{
    baking::{HighwayKey, HighwaySprites},
    cars,
    palette::Palette,
    parallax, particles,
    road::{RoadProjection, RoadSample},
    scenery,
    shape::Shape,
    sprite::PlacedSprite,
    walls,
};
use crate::scene::highway::View;

/// The clip row of something that no crest hides.
pub const UNCLIPPED: f32 = f32::MAX;
/// Things appear gradually over this share of the view's far end, so that none pops in.
const FADE_IN_SHARE: f32 = 0.2;

pub struct DrawItem {
    /// Metres ahead of the car.
    pub distance: f32,
    /// Among those at one distance, the one listed later goes on top.
    sequence: u32,
    /// Those that show.
    pub rows: Range<i32>,
    pub shape: Shape,
}

/// A frame's items, and what is needed to list them.
pub struct DrawList<'a> {
    pub view: &'a View<'a>,
    pub road: &'a RoadProjection,
    pub palette: &'a Palette,
    pub sprites: &'a mut HighwaySprites,
    pub items: &'a mut Vec<DrawItem>,
}

impl DrawList<'_> {
    pub fn build(mut self) {
        self.items.clear();
        parallax::add_layers(&mut self);
        scenery::add_props(&mut self);
        cars::add_cars(&mut self);
        particles::add_puffs(&mut self);
        particles::add_weather(&mut self);
        walls::add_walls(&mut self);
        // A stable sort would allocate.
        self.items.sort_unstable_by(|a, b| {
            b.distance
                .total_cmp(&a.distance)
                .then(a.sequence.cmp(&b.sequence))
        });
    }

    /// Lists a shape, unless it is out of the frame. No part of it shows from `clip_row` down.
    pub fn add(&mut self, distance: f32, clip_row: f32, shape: Shape) {
        let frame_size = self.road.frame_size;
        let bounds = shape.bounds(&self.sprites.cache);
        let top = bounds.min.y.max(0.0);
        let bottom = bounds.max.y.min(clip_row).min(frame_size.y);
        let rows = (top + 0.5) as i32..(bottom + 0.5) as i32;
        if !rows.is_empty() && bounds.max.x > 0.0 && bounds.min.x < frame_size.x {
            self.items.push(DrawItem {
                distance,
                sequence: self.items.len() as u32,
                rows,
                shape,
            });
        }
    }

    /// Finds or bakes a sprite, and places it with its model's origin at a pixel. It has no fog yet.
    pub fn place_sprite(
        &mut self,
        key: HighwayKey,
        origin: Vec2,
        pixels_per_metre: f32,
    ) -> PlacedSprite {
        let id = self
            .sprites
            .get_or_bake(self.view.highway, key, pixels_per_metre);
        let sprite = &self.sprites.cache[id];
        let scale = pixels_per_metre / sprite.pixels_per_metre;
        PlacedSprite {
            id,
            // The origin goes on a whole pixel, so that a distant sprite does not shimmer as it moves.
            corner: origin.round() - sprite.origin * scale,
            scale,
            fog: self.palette.fog(),
            fog_share: 0,
            haze: None,
            is_stippled: false,
        }
    }

    /// Whether something that reaches so many pixels to each side of column `x` can be in the frame.
    pub fn is_in_view(&self, x: f32, reach: f32) -> bool {
        x + reach > 0.0 && x - reach < self.road.frame_size.x
    }

    /// How far something here has appeared: from 0 at the end of the view up to 1.
    pub fn fade_in(&self, sample: &RoadSample) -> f32 {
        ((1.0 - sample.distance / self.road.distances().end) / FADE_IN_SHARE).min(1.0)
    }
}
