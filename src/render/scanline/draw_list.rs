//! Lists all that is painted over the ground, from far to near.

use std::ops::Range;

use bevy::math::Rect;

use super::{
    baking::{self, HighwaySprites},
    cars,
    palette::Palette,
    parallax, particles,
    road::{RoadProjection, RoadSample},
    scenery,
    shadows::Shadows,
    shape::{Polygon, Shape},
    smooth::SmoothRow,
    walls,
};
use crate::{render::Quality, scene::highway::View, world::model::Model};

/// The clip row of something that no crest hides.
pub const UNCLIPPED: f32 = f32::MAX;
/// What lies on the ground is sorted as if it were this much further away, which is behind the parallax layers.
const GROUND_DISTANCE: f32 = 2e6;
/// Things appear gradually over this share of the view's far end, so that none pops in.
const FADE_IN_SHARE: f32 = 0.2;

pub struct DrawItem {
    /// Metres ahead of the car.
    pub distance: f32,
    pub extent: Extent,
    pub shape: Shape,
}

/// The part of the frame that something may paint.
#[derive(Clone)]
pub struct Extent {
    pub rows: Range<i32>,
    pub columns: [f32; 2],
    /// No part of it shows from here down.
    pub clip_row: f32,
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
    pub quality: Quality,
    /// The full picture's rows. The classic picture has none here.
    pub rows: &'a [SmoothRow],
    pub shadows: &'a mut Shadows,
    pub sprites: &'a mut HighwaySprites,
    pub items: &'a mut Vec<DrawItem>,
    /// From far to near.
    pub order: &'a mut Vec<SortKey>,
}

impl DrawList<'_> {
    pub fn build(mut self) {
        self.items.clear();
        self.order.clear();
        self.shadows.clear();
        parallax::add_layers(&mut self);
        scenery::add_props(&mut self);
        cars::add_cars(&mut self);
        particles::add_puffs(&mut self);
        particles::add_weather(&mut self);
        walls::add_walls(&mut self);

        // Keys are far quicker to sort than whole items.
        self.order.sort_unstable();
    }

    /// Lists a shape, unless it is out of the frame. No part of it shows from `clip_row` down.
    pub fn add(&mut self, distance: f32, clip_row: f32, shape: Shape) {
        self.add_sorted_at(distance, distance, clip_row, shape);
    }

    /// As [`Self::add`], for a reflection or a light that lies on the ground, and so under all that stands there.
    pub fn add_on_ground(&mut self, distance: f32, clip_row: f32, shape: Shape) {
        self.add_sorted_at(GROUND_DISTANCE + distance, distance, clip_row, shape);
    }

    #[inline(always)]
    fn add_sorted_at(&mut self, sort_distance: f32, distance: f32, clip_row: f32, shape: Shape) {
        let bounds = shape.bounds(self.sprites);
        if let Some(extent) = self.extent_of(bounds, clip_row, shape.is_smooth()) {
            self.order
                .push(SortKey::new(sort_distance, self.items.len()));
            self.items.push(DrawItem {
                distance,
                extent,
                shape,
            });
        }
    }

    /// `None` if it is out of the frame. What is smooth has every row that it touches, and not only those whose middles
    /// it covers.
    pub fn extent_of(&self, bounds: Rect, clip_row: f32, is_smooth: bool) -> Option<Extent> {
        let frame_size = self.road.frame_size;
        let top = bounds.min.y.max(0.0);
        let bottom = bounds.max.y.min(clip_row).min(frame_size.y);
        let rows = if is_smooth {
            top as i32..(bottom + 0.999) as i32
        } else {
            (top + 0.5) as i32..(bottom + 0.5) as i32
        };
        let is_in_frame = !rows.is_empty() && bounds.max.x > 0.0 && bounds.min.x < frame_size.x;
        is_in_frame.then_some(Extent {
            rows,
            columns: [bounds.min.x, bounds.max.x],
            clip_row,
        })
    }

    pub fn shape_of(&self, polygon: Polygon) -> Shape {
        match self.quality {
            Quality::Classic => Shape::Quad(polygon),
            Quality::Full => Shape::SmoothQuad(polygon),
        }
    }

    /// Which frame of its motion a model shows now. In the classic picture, all is at rest.
    pub fn frame_of(&self, model: &Model) -> Option<u16> {
        let moves = self.quality.is_full() && model.has_motion();
        moves.then(|| baking::frame_at(model, self.view.seconds))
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
