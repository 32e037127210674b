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
    /// Those that show.
    pub rows: Range<i32>,
    pub shape: Shape,
}

/// An item's distance and then its index, so that among those at one distance, the one listed later goes on top.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub struct SortKey(u64);

impl SortKey {
    fn new(distance: f32, index: usize) -> Self {
        // A negative float's bits grow as it falls. Flipping all but the sign makes a positive one's do the same.
        let bits = distance.to_bits();
        let far_first = if distance.is_sign_negative() {
            bits
        } else {
            bits ^ (u32::MAX >> 1)
        };
        Self(u64::from(far_first) << 32 | index as u64)
    }

    #[inline(always)]
    pub fn index(self) -> usize {
        self.0 as u32 as usize
    }
}

/// A frame's items, and what is needed to list them.
pub struct DrawList<'a> {
    pub view: &'a View<'a>,
    pub road: &'a RoadProjection,
    pub palette: &'a Palette,
    pub sprites: &'a mut HighwaySprites,
    pub items: &'a mut Vec<DrawItem>,
    /// From far to near.
    pub order: &'a mut Vec<SortKey>,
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

        // Keys are far quicker to sort than whole items.
        self.order.clear();
        let keys = self.items.iter().enumerate();
        self.order
            .extend(keys.map(|(index, item)| SortKey::new(item.distance, index)));
        self.order.sort_unstable();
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
